/* Each curve is swept twice, some time apart, and a point is the lesser of its two medians. So
 * neither a stray delay nor a busy moment gets into the model. Work goes straight to the back ends,
 * on buffers of its own, and leaves the user's arrays and statistics alone. */
#include "runtime/measure.h"

#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/log.h"
#include "base/system.h"
#include "runtime/calibration.h"
#include "runtime/devices.h"
#include "runtime/probe.h"
#include "runtime/residence.h"

#define POINT_SECONDS 1.5e-3 /* that a point is repeated for */
#define LONGEST_CALL 20e-3   /* after which a curve ends */
#define WAKING_SHARE 0.8F
#define CLOCK_TICK 1e-9

enum {
    SWEEPS = 2,
    SMALL_POINTS = 6,
    FEWEST_CALLS = 3,
    MOST_CALLS = 101,
    ARRAYS = 3,         /* two inputs and an output */
    MEMORY_SHARE = 4,   /* of a place's memory, that the arrays and a copy may take */
    WARMING_COPIES = 3, /* so that a device has set up its staging */
    FLOAT64_POINT = 14  /* of the product that is timed in both types, at most */
};

typedef struct bench {
    gpuarr_device *device;
    gpuarr_backend *backend;
    int points;
    gpuarr_buffer *arrays[ARRAYS];
    gpuarr_buffer *values;  /* on the host */
    gpuarr_buffer lent;     /* one of those, */
    gpuarr_storage fetched; /* as the array that is being copied */
    gpuarr_probe probe;
    gpuarr_class op_class;
    gpuarr_model model;
    gpuarr_curve clblast;
} bench;

typedef struct progress {
    gpuarr_progress_callback callback;
    void *user;
    int places, done;
} progress;

/* One call, at a size, and the wait for it. */
typedef gpuarr_status (*action)(bench *b, int64_t size);

static gpuarr_status compute(bench *b, int64_t size)
{
    (void)size;
    const gpuarr_work *work = &b->probe.work;
    void *const inputs[] = {b->arrays[0]->memory, b->arrays[1]->memory};
    GPUARR_TRY(work->start(b->backend, work, inputs, &b->arrays[2]->memory));
    return b->backend->ops->wait(b->backend);
}

/* As an array would be brought, which on shared memory is no copy at all. */
static gpuarr_status fetch(bench *b, const gpuarr_buffer *from, gpuarr_backend *to, int64_t size)
{
    b->lent = gpuarr_borrowed_buffer(from->pool, from->memory);
    gpuarr_storage_init(&b->fetched, size * GPUARR_POINT_BYTES);
    b->fetched.copies = &b->lent;
    return gpuarr_storage_fetch(b->device->ctx, &b->fetched, to) ? b->backend->ops->wait(b->backend)
                                                                 : gpuarr_failure();
}

static gpuarr_status upload(bench *b, int64_t size)
{
    return fetch(b, b->values, b->backend, size);
}

static gpuarr_status download(bench *b, int64_t size)
{
    return fetch(b, b->arrays[0], b->device->ctx->host.backend, size);
}

/* Letting go of a copy is off the clock, since no work waits for that. */
static gpuarr_status time_call(bench *b, action act, int64_t size, double *seconds)
{
    gpuarr_context *ctx = b->device->ctx;
    const double start = ctx->clock();
    const gpuarr_status status = act(b, size);
    *seconds = ctx->clock() - start;
    if (!b->fetched.copies)
        return status;
    gpuarr_storage_release(ctx, &b->fetched);
    return status == GPUARR_OK ? b->backend->ops->wait(b->backend) : status;
}

/* The first call is not counted. If it builds a kernel from source, it says how long that takes. */
static gpuarr_status time_calls(bench *b, action act, int64_t size, double *median)
{
    const gpuarr_context *ctx = b->device->ctx;
    const int64_t compiled = ctx->services.counters.kernels_compiled;
    double seconds = 0;
    GPUARR_TRY(time_call(b, act, size, &seconds));
    const int64_t kernels = ctx->services.counters.kernels_compiled - compiled;
    if (kernels > 0 && b->op_class == GPUARR_CLASS_ELEMENTWISE)
        b->model.compile = fmax(seconds / (double)kernels, CLOCK_TICK);

    float times[MOST_CALLS];
    int count = 0;
    double total = 0;
    while (count < FEWEST_CALLS || (count < MOST_CALLS && total < POINT_SECONDS)) {
        GPUARR_TRY(time_call(b, act, size, &seconds));
        times[count++] = (float)seconds;
        total += seconds;
    }
    *median = fmax(gpuarr_median_of(times, count), CLOCK_TICK);
    return GPUARR_OK;
}

/* A probe may be a little smaller than its point, so its time past the latency is scaled up. */
static gpuarr_status time_point(bench *b, action act, int point, double latency, double *seconds)
{
    const int64_t size = gpuarr_point_size(point);
    const gpuarr_class_costs *costs = gpuarr_costs_of(b->op_class);
    if (act == compute)
        costs->probe(&b->probe, size);
    if (act == compute && costs->prepare)
        GPUARR_TRY(costs->prepare(&b->probe, b->backend, b->arrays[2]->memory));
    GPUARR_TRY(time_calls(b, act, size, seconds));
    if (act == compute && point > 0)
        *seconds += fmax(*seconds - latency, 0) *
                    (pow((double)size / (double)b->probe.work.size, costs->exponent) - 1);
    return GPUARR_OK;
}

static gpuarr_status sweep(bench *b, action act, gpuarr_curve *curve)
{
    for (int point = 0; point < b->points; point++) {
        double seconds = 0;
        GPUARR_TRY(time_point(b, act, point, curve->seconds[0], &seconds));
        if (point == curve->count || seconds < curve->seconds[point])
            curve->seconds[point] = (float)seconds;
        curve->count = (int)gpuarr_most(curve->count, point + 1);
        if (curve->seconds[point] > LONGEST_CALL)
            break;
    }
    /* Noise only adds time, and among the smallest sizes less work is never really slower. */
    for (int point = (int)gpuarr_least(curve->count, SMALL_POINTS) - 1; point > 0; point--)
        curve->seconds[point - 1] = fminf(curve->seconds[point - 1], curve->seconds[point]);
    return GPUARR_OK;
}

/* CLBlast loses on a CPU, and compiles for many seconds there. One that refuses has no curve. */
static void sweep_clblast(bench *b)
{
    gpuarr_tuning *tuning = &b->device->ctx->services.tuning;
    tuning->matmul = GPUARR_MATMUL_CLBLAST;
    b->op_class = GPUARR_CLASS_MATMUL;
    if (sweep(b, compute, &b->clblast) != GPUARR_OK) {
        gpuarr_write_log(GPUARR_LOG_WARNING, "calibrating without CLBlast: %s",
                         gpuarr_last_error());
        b->clblast.count = 0;
    }
    tuning->matmul = GPUARR_MATMUL_BUILTIN;
}

/* The arrays' bytes are ordinary numbers as float64 too. */
static gpuarr_status time_float64(bench *b)
{
    const gpuarr_curve *floats = &b->model.classes[GPUARR_CLASS_MATMUL];
    const int point = (int)gpuarr_least(floats->count - 2, FLOAT64_POINT);
    if (point < 0 || (b->device->hardware && !b->device->info->doubles))
        return GPUARR_OK;
    double seconds = 0;
    b->op_class = GPUARR_CLASS_MATMUL;
    b->probe.dtype = GPUARR_F64;
    GPUARR_TRY(time_point(b, compute, point, floats->seconds[0], &seconds));
    b->model.float64 = fmax(seconds / floats->seconds[point], 1);
    return GPUARR_OK;
}

static void report(const progress *p, const bench *b, const char *step, double share)
{
    if (p->callback)
        p->callback(b->device, step, (p->done + share) / p->places, p->user);
}

/* In a build without VkFFT or LAPACKE, a class runs on one side only. */
static bool can_run(bench *b)
{
    gpuarr_costs_of(b->op_class)->probe(&b->probe, gpuarr_point_size(0));
    return !(b->device->hardware ? b->probe.work.needs_host : b->probe.work.needs_device);
}

static gpuarr_status sweep_all(bench *b, const progress *p, int round, bool with_clblast)
{
    const int steps = GPUARR_CLASS_COUNT + 1;
    int step = round * steps;
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++) {
        report(p, b, gpuarr_class_names[i].name, (double)step++ / (SWEEPS * steps));
        b->op_class = i;
        if (can_run(b))
            GPUARR_TRY(sweep(b, compute, &b->model.classes[i]));
        else
            b->model.classes[i] = b->device->model.classes[i];
        if (i == GPUARR_CLASS_MATMUL && with_clblast && (round == 0 || b->clblast.count > 0))
            sweep_clblast(b);
    }
    if (!b->device->hardware)
        return GPUARR_OK;
    report(p, b, "copies", (double)step / (SWEEPS * steps));
    double seconds = 0;
    for (int i = 0; round == 0 && i < WARMING_COPIES; i++)
        GPUARR_TRY(time_call(b, upload, gpuarr_point_size(b->points - 1), &seconds));
    GPUARR_TRY(sweep(b, upload, &b->model.upload));
    return sweep(b, download, &b->model.download);
}

static gpuarr_status take_arrays(bench *b)
{
    const int64_t bytes = gpuarr_point_size(b->points - 1) * GPUARR_POINT_BYTES;
    for (int i = 0; i < ARRAYS; i++) {
        if (b->device->hardware)
            gpuarr_make_room(b->device, (ARRAYS + 1 - i) * bytes);
        b->arrays[i] = gpuarr_pool_take(&b->backend->pool, bytes);
        if (!b->arrays[i])
            return gpuarr_failure();
        GPUARR_TRY(b->backend->ops->write(b->backend, b->arrays[i]->memory, b->values->memory,
                                          (size_t)bytes));
    }
    return GPUARR_OK;
}

static int points_within(int64_t array_bytes)
{
    int points = 1;
    while (points < GPUARR_POINTS && gpuarr_point_size(points) * GPUARR_POINT_BYTES <= array_bytes)
        points++;
    return points;
}

/* Starting is timed when it happens. A process pays most of that only once, so the longer holds. */
static void begin_model(bench *b)
{
    const gpuarr_model *old = &b->device->model;
    const double start = b->device->ctx->discovery_seconds + b->device->start_seconds;
    b->model = (gpuarr_model){.is_measured = true,
                              .type = old->type,
                              .float64 = old->float64,
                              .start = start > old->start / 10 ? start : old->start,
                              .compile = old->compile};
}

static gpuarr_status measure_started(bench *b, const progress *p)
{
    gpuarr_tuning *tuning = &b->device->ctx->services.tuning;
    const gpuarr_matmul_kernel setting = tuning->matmul;
    const gpuarr_device_type type = b->device->model.type;
    const bool with_clblast = (setting == GPUARR_MATMUL_AUTO || setting == GPUARR_MATMUL_CLBLAST) &&
                              type != GPUARR_DEVICE_HOST && type != GPUARR_DEVICE_CPU;
    begin_model(b);
    tuning->matmul = GPUARR_MATMUL_BUILTIN;
    gpuarr_status status = take_arrays(b);
    for (int round = 0; status == GPUARR_OK && round < SWEEPS; round++)
        status = sweep_all(b, p, round, with_clblast);
    if (status == GPUARR_OK)
        status = time_float64(b);
    tuning->matmul = setting;
    for (int i = 0; i < ARRAYS; i++)
        gpuarr_pool_give_all(b->arrays[i]);
    gpuarr_pool_trim(&b->backend->pool);
    return status;
}

/* Fetches that come back to back find a CPU device's threads awake, and real ones have to wake
 * them, which is most of what a launch takes. */
static void allow_for_waking(gpuarr_model *model)
{
    const float waking = WAKING_SHARE * model->classes[GPUARR_CLASS_ELEMENTWISE].seconds[0];
    for (int i = 0; model->type == GPUARR_DEVICE_CPU && i < model->download.count; i++)
        model->download.seconds[i] = fmaxf(model->download.seconds[i], waking);
}

/* Changes the device's model only on success. */
static gpuarr_status measure_place(gpuarr_device *device, gpuarr_buffer *values, int points,
                                   const progress *p)
{
    gpuarr_context *ctx = device->ctx;
    gpuarr_info_of(device);
    if (device->hardware) {
        GPUARR_TRY(gpuarr_device_start(device));
        GPUARR_TRY(gpuarr_confirm(ctx, device->backend));
        const int64_t room = gpuarr_limit_of(device) / (ARRAYS + 1) / MEMORY_SHARE;
        points = (int)gpuarr_least(
            points, points_within(gpuarr_least(room, device->backend->pool.largest)));
    }
    bench b = {.device = device, .backend = device->backend, .points = points, .values = values};
    b.probe.dtype = GPUARR_F32;
    GPUARR_TRY(measure_started(&b, p));
    if (device->hardware) {
        allow_for_waking(&b.model);
        gpuarr_derive_clblast(&b.model, &b.clblast);
        gpuarr_complete_thresholds(&b.model, &ctx->host.model);
    }
    device->model = b.model;
    free(device->estimates);
    device->estimates = NULL;
    return GPUARR_OK;
}

/* A device that fails does not stop the others. */
static gpuarr_status measure_places(gpuarr_context *ctx, gpuarr_buffer *values, int points,
                                    progress *p)
{
    GPUARR_TRY(measure_place(&ctx->host, values, points, p));
    gpuarr_error failure = {.status = GPUARR_OK};
    for (int i = 0; i < ctx->chosen_count; i++) {
        p->done++;
        if (measure_place(ctx->chosen[i], values, points, p) != GPUARR_OK)
            gpuarr_save_error(&failure);
    }
    GPUARR_TRY(gpuarr_store_models(ctx));
    if (failure.status != GPUARR_OK)
        gpuarr_restore_error(&failure);
    return failure.status;
}

gpuarr_status gpuarr_measure(gpuarr_context *ctx, gpuarr_progress_callback callback, void *user)
{
    GPUARR_TRY(gpuarr_choose_devices(ctx));
    gpuarr_load_models(ctx);
    const int64_t memory = ctx->memory_limit
                               ? gpuarr_least(ctx->memory_limit, gpuarr_system_memory())
                               : gpuarr_system_memory();
    const int points = points_within(memory / (ARRAYS + 1) / MEMORY_SHARE);
    const int64_t count = gpuarr_point_size(points - 1);
    gpuarr_buffer *values = gpuarr_pool_take(&ctx->host.backend->pool, count * GPUARR_POINT_BYTES);
    if (!values)
        return gpuarr_failure();
    /* Multiples of the golden ratio are spread evenly, and in no order that would help a sort. */
    for (int64_t i = 0; i < count; i++)
        ((float *)values->memory)[i] = 0.5F + (float)((uint32_t)i * 0x9E3779B9U) * 0x1p-32F;

    ctx->services.seconds = NULL;
    const double start = ctx->clock();
    progress p = {callback, user, 1 + ctx->chosen_count, 0};
    const gpuarr_status status = measure_places(ctx, values, points, &p);
    gpuarr_pool_give(values);
    gpuarr_pool_trim(&ctx->host.backend->pool);
    gpuarr_write_log(GPUARR_LOG_INFO, "calibration took %.0f ms", 1e3 * (ctx->clock() - start));
    return status;
}
