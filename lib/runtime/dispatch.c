/* Policy `auto` gives work to the first device, in order of preference, whose threshold it reaches.
 */
#include "runtime/dispatch.h"

#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "runtime/devices.h"

typedef struct work {
    gpuarr_class op_class;
    int64_t size;
    bool doubles;
    gpuarr_status (*start)(gpuarr_backend *backend, const void *details, void *const *inputs,
                           void *const *outputs);
    const void *details;
    int input_count, output_count;
    gpuarr_storage *const *inputs, *const *outputs;
} work;

static gpuarr_status start_with_memory(gpuarr_context *ctx, gpuarr_backend *backend,
                                       const work *job)
{
    void *inputs[GPUARR_MAX_INPUTS];
    void *outputs[GPUARR_MAX_OUTPUTS];
    for (int i = 0; i < job->input_count; i++) {
        const gpuarr_buffer *copy =
            job->inputs[i] ? gpuarr_storage_fetch(ctx, job->inputs[i], backend) : NULL;
        if (job->inputs[i] && !copy)
            return gpuarr_failure();
        inputs[i] = copy ? copy->memory : NULL;
    }
    for (int i = 0; i < job->output_count; i++) {
        job->outputs[i]->copies = gpuarr_pool_take(&backend->pool, job->outputs[i]->bytes);
        if (!job->outputs[i]->copies)
            return gpuarr_failure();
        outputs[i] = job->outputs[i]->copies->memory;
    }
    GPUARR_DEBUG("%s of size %" PRId64 " runs on %s", gpuarr_class_names[job->op_class].name,
                 job->size, backend->pool.name);
    return job->start(backend, job->details, inputs, outputs);
}

static gpuarr_status run_on(gpuarr_device *device, const work *job)
{
    gpuarr_counters *counters = &device->ctx->services.counters;
    if (device->hardware) {
        if (job->doubles && !device->info->doubles)
            return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "%s cannot compute in float64",
                               device->info->name);
        GPUARR_TRY(gpuarr_device_start(device));
    }
    const gpuarr_status status = start_with_memory(device->ctx, device->backend, job);
    if (status == GPUARR_OK)
        ++*(device->hardware ? &counters->device_launches : &counters->host_launches);
    for (int i = 0; status != GPUARR_OK && i < job->output_count; i++)
        gpuarr_storage_release(job->outputs[i]);
    return status;
}

/* The share of the inputs' bytes that are on a device already. Without inputs nothing has to be
 * copied, but a device that has not started is still far away. */
static double resident_share(const gpuarr_device *device, const work *job)
{
    if (!device->backend)
        return 0;
    double all = 0;
    double there = 0;
    for (int i = 0; i < job->input_count; i++) {
        const double bytes = job->inputs[i] ? (double)job->inputs[i]->bytes : 0;
        all += bytes;
        there += bytes > 0 && gpuarr_storage_on(job->inputs[i], device->backend) ? bytes : 0;
    }
    return all > 0 ? there / all : 1;
}

static bool is_worth_it(const gpuarr_device *device, const work *job)
{
    const gpuarr_threshold threshold = gpuarr_threshold_of(device, job->op_class);
    if (job->size < threshold.lower || threshold.lower == GPUARR_NEVER)
        return false;
    return job->size >= threshold.upper ||
           (double)(job->size - threshold.lower) >=
               (1 - resident_share(device, job)) * (double)(threshold.upper - threshold.lower);
}

/* Loading the drivers takes longer than most small programs run. Until then no input can be on a
 * device, so the upper thresholds apply. */
static bool could_be_worth_it(const gpuarr_context *ctx, const work *job)
{
    const int64_t chosen = ctx->thresholds[job->op_class];
    return ctx->devices ||
           job->size >= (chosen >= 0
                             ? chosen
                             : gpuarr_default_threshold(GPUARR_DEVICE_GPU, job->op_class).upper);
}

/* A failure here is not the user's to see, if the host then does the work. */
static bool try_devices(gpuarr_context *ctx, const work *job)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    bool done = false;
    bool wanted = gpuarr_choose_devices(ctx) != GPUARR_OK;
    for (int i = 0; !done && i < ctx->chosen_count; i++) {
        gpuarr_device *device = ctx->chosen[i];
        if (!is_worth_it(device, job))
            continue;
        wanted = true;
        if (device->would_not_start)
            continue;
        done = run_on(device, job) == GPUARR_OK;
        if (!done)
            gpuarr_write_log(GPUARR_LOG_WARNING, "%s falls back: %s",
                             gpuarr_class_names[job->op_class].name, gpuarr_last_error());
    }
    ctx->services.counters.fallbacks += wanted && !done;
    gpuarr_restore_error(&before);
    return done;
}

static gpuarr_status dispatch(gpuarr_context *ctx, const work *job)
{
    if (ctx->policy == GPUARR_POLICY_DEVICE) {
        gpuarr_device *device = gpuarr_first_device(ctx);
        return device ? run_on(device, job) : gpuarr_failure();
    }
    if (ctx->policy == GPUARR_POLICY_AUTO && could_be_worth_it(ctx, job) && try_devices(ctx, job))
        return GPUARR_OK;
    return run_on(&ctx->host, job);
}

static gpuarr_status start_program(gpuarr_backend *backend, const void *program,
                                   void *const *inputs, void *const *outputs)
{
    return backend->ops->run(backend, program, inputs, outputs);
}

gpuarr_status gpuarr_dispatch_program(gpuarr_context *ctx, const gpuarr_program *program,
                                      gpuarr_storage *const *inputs, gpuarr_storage *const *outputs)
{
    const work job = {
        .op_class = gpuarr_class_of(program),
        .size = gpuarr_program_size(program),
        .doubles = gpuarr_program_uses(program, GPUARR_F64),
        .start = start_program,
        .details = program,
        .input_count = program->input_count,
        .output_count = program->output_count,
        .inputs = inputs,
        .outputs = outputs,
    };
    return dispatch(ctx, &job);
}

static gpuarr_status start_product(gpuarr_backend *backend, const void *product,
                                   void *const *inputs, void *const *outputs)
{
    return backend->ops->matmul(backend, product, inputs, outputs);
}

gpuarr_status gpuarr_dispatch_product(gpuarr_context *ctx, const gpuarr_product *product,
                                      gpuarr_storage *const inputs[2], gpuarr_storage *output)
{
    /* With a vector, each element is used once, and the work is that of dot products. Otherwise the
     * size is the elements of the square matrix that takes as many multiplications. */
    const bool is_dot = product->m == 1 || product->n == 1;
    const double multiplications = (double)gpuarr_product_count(product) * (double)product->m *
                                   (double)product->n * (double)product->k;
    const double side = cbrt(multiplications);
    const work job = {
        .op_class = is_dot ? GPUARR_CLASS_DOT : GPUARR_CLASS_MATMUL,
        .size = llround(fmin(is_dot ? multiplications : side * side, 0x1p62)),
        .doubles = product->dtype == GPUARR_F64,
        .start = start_product,
        .details = product,
        .input_count = 2,
        .output_count = 1,
        .inputs = inputs,
        .outputs = &output,
    };
    return dispatch(ctx, &job);
}
