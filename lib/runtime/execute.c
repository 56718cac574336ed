/* When a device is short of memory, its pool releases idle buffers; then other arrays are spilled
 * to the host; and then a program is streamed through it in chunks. */
#include "runtime/execute.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/log.h"
#include "base/system.h"
#include "runtime/devices.h"
#include "runtime/doubt.h"
#include "runtime/residence.h"
#include "runtime/stream.h"

static gpuarr_storage *donor_of(const gpuarr_work *work, int output)
{
    return work->donors ? work->donors[output] : NULL;
}

/* Through an alias, work that is queued elsewhere may still be reading. */
static gpuarr_buffer *donation(const gpuarr_storage *donor, const gpuarr_backend *backend)
{
    for (const gpuarr_buffer *copy = donor->copies; copy; copy = copy->next)
        if (copy->origin == GPUARR_ORIGIN_ALIAS)
            return NULL;
    return gpuarr_storage_reusable(donor, backend);
}

static gpuarr_status start(gpuarr_context *ctx, gpuarr_backend *backend, const gpuarr_work *work,
                           gpuarr_buffer **taken)
{
    void *inputs[GPUARR_MAX_ARRAYS];
    void *outputs[GPUARR_MAX_ARRAYS];
    for (int i = 0; i < work->input_count; i++) {
        const gpuarr_buffer *copy =
            work->inputs[i] ? gpuarr_storage_fetch(ctx, work->inputs[i], backend) : NULL;
        if (work->inputs[i] && !copy)
            return gpuarr_failure();
        inputs[i] = copy ? copy->memory : NULL;
    }
    for (int i = 0; i < work->output_count; i++) {
        gpuarr_storage *output = work->outputs[i];
        gpuarr_buffer *buffer = backend == ctx->host.backend ? output->destination : NULL;
        if (!buffer && donor_of(work, i))
            buffer = donation(donor_of(work, i), backend);
        if (!buffer)
            buffer = taken[i] = gpuarr_pool_take(&backend->pool, output->bytes);
        if (!buffer)
            return gpuarr_failure();
        outputs[i] = buffer->memory;
    }
    GPUARR_DEBUG("%s of size %" PRId64 " runs on %s", gpuarr_class_names[work->op_class].name,
                 work->size, backend->pool.name);
    if (backend != ctx->host.backend || !gpuarr_is_timed(&ctx->services))
        return work->start(backend, work, inputs, outputs);

    /* A device times its own kernels. */
    gpuarr_interval interval = {"kernel", work->name, gpuarr_system_seconds(),
                                0,        "size",     work->size};
    const gpuarr_status status = work->start(backend, work, inputs, outputs);
    interval.end = gpuarr_system_seconds();
    *ctx->services.seconds += interval.end - interval.start;
    gpuarr_trace_interval(NULL, interval);
    return status;
}

static gpuarr_status run_whole(gpuarr_device *device, const gpuarr_work *work)
{
    gpuarr_context *ctx = device->ctx;
    gpuarr_backend *backend = device->backend;
    gpuarr_buffer *taken[GPUARR_MAX_ARRAYS];
    const int count = work->output_count;
    for (int i = 0; i < count; i++)
        taken[i] = NULL;
    const gpuarr_status status = start(ctx, backend, work, taken);
    if (status != GPUARR_OK) {
        for (int i = 0; i < count; i++)
            gpuarr_pool_give_all(taken[i]);
        return status;
    }

    gpuarr_count_launch(device);
    for (int i = 0; i < count; i++) {
        gpuarr_buffer *buffer = taken[i];
        if (!buffer && !device->hardware)
            buffer = work->outputs[i]->destination;
        if (!buffer) {
            buffer = gpuarr_storage_surrender(ctx, donor_of(work, i), backend);
            ctx->services.counters.updates_in_place++;
        }
        buffer->launch = backend->launches;
        gpuarr_storage_add(ctx, work->outputs[i], buffer);
    }
    return GPUARR_OK;
}

/* The bytes that the work needs on a device, or INT64_MAX if one array is too large for it. */
static int64_t footprint(const gpuarr_backend *backend, const gpuarr_work *work)
{
    int64_t total = 0;
    for (int i = 0; i < work->input_count + work->output_count; i++) {
        const bool is_input = i < work->input_count;
        const gpuarr_storage *array =
            is_input ? work->inputs[i] : work->outputs[i - work->input_count];
        bool is_counted = !array || (!is_input && donor_of(work, i - work->input_count));
        for (int earlier = 0; is_input && earlier < i; earlier++)
            is_counted |= work->inputs[earlier] == array;
        if (!is_counted && array->bytes > backend->pool.largest)
            return INT64_MAX;
        total += is_counted ? 0 : array->bytes;
    }
    return total;
}

static void hold_inputs(const gpuarr_work *work, bool held)
{
    for (int i = 0; i < work->input_count; i++)
        if (work->inputs[i])
            work->inputs[i]->is_in_use = held;
}

/* The pool says how much it lacks. A driver that runs out of memory does not. With nothing left to
 * spill there is one more try, since another thread may have freed an array in the meantime. */
static gpuarr_status run_with_spills(gpuarr_device *device, const gpuarr_work *work, int64_t bytes)
{
    gpuarr_pool *pool = &device->backend->pool;
    gpuarr_status status = GPUARR_OK;
    hold_inputs(work, true);
    for (bool trimmed = false, is_last = false;; trimmed = true) {
        pool->shortfall = 0;
        status = run_whole(device, work);
        if (status != GPUARR_ERROR_MEMORY || is_last)
            break;
        const int64_t lacking = pool->shortfall;
        if (lacking > 0 || trimmed)
            is_last = !gpuarr_spill(device, lacking > 0 ? lacking : bytes);
        if (lacking == 0)
            gpuarr_pool_trim(pool);
    }
    hold_inputs(work, false);
    return status;
}

static gpuarr_status run_on_device(gpuarr_device *device, const gpuarr_work *work)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    const int64_t bytes = footprint(device->backend, work);
    gpuarr_status status = GPUARR_ERROR_MEMORY;
    if (bytes <= device->backend->pool.limit)
        status = run_with_spills(device, work, bytes);
    else if (!work->program)
        status =
            run_whole(device, work); /* which fails, unless the device shares the host's memory */
    if (status == GPUARR_ERROR_MEMORY && work->program)
        status = gpuarr_stream(device, work);

    if (status == GPUARR_OK)
        gpuarr_restore_error(&before);
    else if (status == GPUARR_ERROR_DEVICE)
        gpuarr_check_after_failure(device->ctx, device->backend);
    return status;
}

static gpuarr_status admit(gpuarr_device *device, const gpuarr_work *work)
{
    /* A decomposition goes on to the host, which names the library that it lacks. */
    if (!device->hardware && work->needs_device && !work->decomposition)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "%s has no host function, so it needs a device",
                           work->name);
    if (!device->hardware)
        return GPUARR_OK;
    if (work->doubles && !device->info->doubles)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "%s cannot compute in float64", device->info->name);
    return gpuarr_device_start(device);
}

/* The doubts come first, since a donor's go with its memory. */
static gpuarr_status run(gpuarr_device *device, const gpuarr_work *work)
{
    GPUARR_TRY(admit(device, work));
    if (gpuarr_work_is_doubtful(work))
        GPUARR_TRY(gpuarr_raise_doubts(device, work));
    const gpuarr_status status = (device->hardware ? run_on_device : run_whole)(device, work);
    if (status != GPUARR_OK)
        gpuarr_withdraw_doubts(work);
    return status;
}

gpuarr_status gpuarr_execute(gpuarr_device *device, const gpuarr_work *work)
{
    gpuarr_services *services = &device->ctx->services;
    gpuarr_statistics *statistics = &device->statistics[work->op_class];
    const int64_t moved = services->counters.bytes_uploaded + services->counters.bytes_downloaded;
    services->seconds = &statistics->seconds;
    const gpuarr_status status = run(device, work);
    statistics->calls += status == GPUARR_OK;
    statistics->bytes_moved +=
        services->counters.bytes_uploaded + services->counters.bytes_downloaded - moved;
    return status;
}
