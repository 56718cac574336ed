/* Predictions are read off curves, since caches, threads and staging bend a time in ways that no
 * formula follows. doc/calibration.md says how the defaults were measured. */
#include "runtime/model.h"

#include <math.h>

#include "base/arith.h"

/* A device must beat the host by this much somewhere to get a threshold, and so must CLBlast. */
#define CLEAR_WIN 0.9

/* The defaults, in seconds and in bytes a second. */
#define HOST_CALL 0.1e-6
#define HOST_SHARING 4e-6         /* for each thread, if there are several */
#define HOST_OPERATIONS 131072.0  /* that are worth a thread */
#define HOST_CACHE_BYTES 0x1p25   /* past which memory limits the speed */
#define HOST_CORE_BANDWIDTH 15e9  /* each core's share of that limit */
#define HOST_MOST_BANDWIDTH 180e9 /* and all of it */
#define LAUNCH 10.5e-6
#define COPY_CALL 8e-6
#define COPY_BANDWIDTH 13e9
#define START 0.3
#define COMPILE 0.2

enum {
    BISECTIONS = 8,
    FARTHEST_POINT = GPUARR_POINTS + 4 /* that thresholds are looked for at */
};

static double power(double size, double exponent)
{
    return exponent == 1 ? size : pow(size, exponent);
}

/* Where a time falls, the method has changed at the larger size, so the slope before it holds. */
double gpuarr_curve_at(const gpuarr_curve *curve, double size, double exponent)
{
    const float *seconds = curve->seconds;
    const double points = fmin(size / GPUARR_FIRST_POINT, 0x1p62);
    if (points <= 1)
        return seconds[0];
    const int at = (int)gpuarr_least(gpuarr_top_bit((int64_t)points), curve->count - 1);
    const double beyond = power(points / (double)(INT64_C(1) << at), exponent) - 1;
    const double doubled = power(2, exponent);
    const bool is_last = at == curve->count - 1;
    if (!is_last && seconds[at + 1] >= seconds[at])
        return seconds[at] + (seconds[at + 1] - seconds[at]) * beyond / (doubled - 1);
    if (is_last)
        return seconds[at] + fmaxf(seconds[at] - seconds[0], seconds[at] / 2) * beyond;
    const double rise = at > 0 ? fmaxf(seconds[at] - seconds[at - 1], 0) : 0;
    return seconds[at] + rise * beyond * doubled / (doubled - 1);
}

/* Work that is heavier than its class's typical work takes as long as more of that. A processor's
 * time goes mostly on operations, and a GPU's on bytes. */
double gpuarr_model_seconds(const gpuarr_model *model, const gpuarr_load *load)
{
    const gpuarr_class_costs *costs = gpuarr_costs_of(load->op_class);
    const bool is_cpu = model->type == GPUARR_DEVICE_HOST || model->type == GPUARR_DEVICE_CPU;
    const double operations = costs->operations * (is_cpu ? 2 : 0.1);
    const double weight = (costs->bytes * load->weight[0] +
                           operations * load->weight[1] * (load->doubles ? model->float64 : 1)) /
                          (costs->bytes + operations);
    return gpuarr_curve_at(&model->classes[load->op_class],
                           load->size * power(weight, 1 / costs->exponent), costs->exponent);
}

static double usual_host_seconds(const gpuarr_class_costs *costs, double size, int most_threads)
{
    const double units = power(size, costs->exponent);
    const double threads =
        fmax(fmin(floor(units * costs->operations / HOST_OPERATIONS), most_threads), 1);
    const double bytes = units * costs->bytes;
    const double bandwidth = fmin(threads * HOST_CORE_BANDWIDTH, HOST_MOST_BANDWIDTH);
    return HOST_CALL + (threads > 1 ? threads * HOST_SHARING : 0) +
           fmax(1e-9 * costs->on_host * units / threads,
                bytes > HOST_CACHE_BYTES ? bytes / bandwidth : 0);
}

void gpuarr_model_of_host(gpuarr_model *model, int threads)
{
    *model = (gpuarr_model){.type = GPUARR_DEVICE_HOST, .float64 = 2};
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++) {
        gpuarr_curve *curve = &model->classes[i];
        for (; curve->count < GPUARR_POINTS; curve->count++)
            curve->seconds[curve->count] = (float)usual_host_seconds(
                gpuarr_costs_of(i), (double)gpuarr_point_size(curve->count), threads);
    }
}

static gpuarr_curve line(double fixed, double each, double exponent)
{
    gpuarr_curve curve = {.count = GPUARR_POINTS};
    for (int i = 0; i < GPUARR_POINTS; i++)
        curve.seconds[i] = (float)(fixed + each * power((double)gpuarr_point_size(i), exponent));
    return curve;
}

/* A CPU device has only the cores that the host has too. */
void gpuarr_model_of_device(gpuarr_model *model, gpuarr_device_type type, const gpuarr_model *host)
{
    const bool is_cpu = type == GPUARR_DEVICE_CPU;
    *model = (gpuarr_model){
        .type = type,
        .float64 = is_cpu ? host->float64 : 16,
        .start = START,
        .compile = COMPILE,
        .upload = line(COPY_CALL, GPUARR_POINT_BYTES / COPY_BANDWIDTH, 1),
        .download = line(COPY_CALL, GPUARR_POINT_BYTES / COPY_BANDWIDTH, 1),
    };
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++) {
        const gpuarr_class_costs *costs = gpuarr_costs_of(i);
        gpuarr_curve *curve = &model->classes[i];
        *curve = is_cpu ? host->classes[i] : line(0, 1e-9 * costs->on_gpu, costs->exponent);
        for (int point = 0; point < curve->count; point++)
            curve->seconds[point] +=
                (float)(LAUNCH + 1e-9 * costs->each_row * sqrt((double)gpuarr_point_size(point)));
    }
    gpuarr_complete_thresholds(model, host);
}

typedef struct race {
    const gpuarr_model *device, *host;
    gpuarr_class op_class;
    int uploads;
} race;

/* The device's time over the host's. */
static double ratio_at(const race *r, int64_t size)
{
    const gpuarr_load load = gpuarr_typical_load(r->op_class, (double)size);
    const double copying =
        GPUARR_COPY_PENALTY * r->uploads * gpuarr_curve_at(&r->device->upload, (double)size, 1);
    return (gpuarr_handicap(r->device) * gpuarr_model_seconds(r->device, &load) + copying) /
           gpuarr_model_seconds(r->host, &load);
}

/* The size from which the device wins, on the way up to a point where it does. */
static int64_t crossing_below(const race *r, int point)
{
    while (point > 0 && ratio_at(r, gpuarr_point_size(point - 1)) < 1)
        point--;
    int64_t wins = gpuarr_point_size(point);
    int64_t loses = wins / 2;
    for (int i = 0; point > 0 && i < BISECTIONS; i++) {
        const int64_t middle = (loses + wins + 1) / 2;
        *(ratio_at(r, middle) < 1 ? &wins : &loses) = middle;
    }
    return wins;
}

/* The lower is where the device first wins, and the upper where it wins for good. */
static gpuarr_threshold derive(const gpuarr_model *device, const gpuarr_model *host,
                               gpuarr_class op_class)
{
    gpuarr_threshold threshold = {GPUARR_NEVER, GPUARR_NEVER};
    race r = {device, host, op_class, 0};
    int point = 0;
    while (point <= FARTHEST_POINT && ratio_at(&r, gpuarr_point_size(point)) >= CLEAR_WIN)
        point++;
    if (point > FARTHEST_POINT)
        return threshold;
    threshold.lower = crossing_below(&r, point);
    r.uploads = gpuarr_costs_of(op_class)->inputs;
    if (ratio_at(&r, gpuarr_point_size(FARTHEST_POINT)) < CLEAR_WIN)
        threshold.upper = gpuarr_most(crossing_below(&r, FARTHEST_POINT), threshold.lower);
    return threshold;
}

void gpuarr_complete_thresholds(gpuarr_model *device, const gpuarr_model *host)
{
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++)
        if (device->thresholds[i].upper == 0)
            device->thresholds[i] = derive(device, host, i);
}

/* It gets the last run of points where it wins, and half of the way to those on either side. */
void gpuarr_derive_clblast(gpuarr_model *device, const gpuarr_curve *clblast)
{
    gpuarr_curve *ours = &device->classes[GPUARR_CLASS_MATMUL];
    const int count = (int)gpuarr_least(ours->count, clblast->count);
    int end = count;
    while (end > 0 && clblast->seconds[end - 1] >= CLEAR_WIN * ours->seconds[end - 1])
        end--;
    int first = end;
    for (; first > 0 && clblast->seconds[first - 1] < ours->seconds[first - 1]; first--)
        ours->seconds[first - 1] = clblast->seconds[first - 1];
    if (end > 0 && end == count)
        ours->count = count;
    device->clblast = (gpuarr_range){
        clblast->count > 0,
        end == 0 ? GPUARR_NEVER : gpuarr_point_size(first) * 3 / 4,
        end == 0 || end == count ? GPUARR_NEVER : gpuarr_point_size(end) * 3 / 4,
    };
}
