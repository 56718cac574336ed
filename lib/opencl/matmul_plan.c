/* Choosing a tile and a number of slices: for a GPU by an estimate of the time that each would
 * take, and for a CPU by sharing the work evenly. */
#include "opencl/matmul_plan.h"

#include <math.h>

#include "base/arith.h"

/* A tile for GPUs. Times here are nanoseconds on one compute unit of an H100, in floats; other
 * GPUs and doubles are taken to keep the proportions. */
typedef struct gpu_shape {
    int m, n, item_m, item_n;
    double busy;  /* a work-group's time for each k, among enough others to hide its latency */
    double alone; /* the same with the unit to itself */
    int resident; /* work-groups that a unit holds at once, if so few that it matters */
} gpu_shape;

static const gpu_shape gpu_shapes[] = {
    {128, 128, 16, 8, 85.0, 140, 2}, /* huge */
    {64, 128, 8, 8, 44.0, 50, 3},    /* large */
    {64, 64, 8, 4, 27.0, 37, 1},     /* medium */
    {32, 32, 4, 4, 10.3, 21, 1},     /* small */
    {64, 16, 4, 4, 12.0, 36, 1},     /* tall */
    {16, 64, 4, 4, 10.0, 36, 1},     /* wide */
    {16, 16, 4, 4, 5.2, 28, 1},      /* tiny */
};

/* Unlike the table, these are estimates. */
static const double PROGRAM_TIME = 0.1;  /* a multiply-add by a program */
static const double SUM_TIME = 5000;     /* the launch that sums slices */
static const double PARTIAL_TIME = 0.26; /* writing an element of a slice, and reading it back */

/* How many work-groups a unit slicing aims for. */
static const int groups_a_unit[] = {1, 2, 3, 4, 6, 8, 16};

enum {
    GPU_VECTOR_BYTES = 16,
    GPU_STEP_VECTORS = 4,
    GROUP_OVERHEAD = 12,  /* the start and end of a work-group, as so much more k */
    PROGRAM_OVERHEAD = 4, /* likewise, of a program's result */
    MANY_RESULTS = 128,   /* a work-item; they need most of the 255 registers that NVIDIA allows */
    MANY_RESULTS_DEPTH = 256,

    CPU_STRIPS = 32, /* of ITEM_M rows in a tile */
    CPU_COLUMNS = 256,
    CPU_STEP = 256,
    CPU_LEAST_STEP = 16,
    CPU_LEAST_SIDE = 64,
    CPU_GROUPS_A_UNIT = 2,
    CPU_LEAST_WORK = 64 /* multiply-adds in a product; a program does fewer sooner */
};

static int64_t round_up(int64_t value, int64_t multiple)
{
    return gpuarr_div_up(value, multiple) * multiple;
}

static int64_t units_of(const gpuarr_cl_device *device)
{
    return gpuarr_most(device->info.compute_units, 1);
}

static bool fits(const gpuarr_cl_device *device, const gpuarr_cl_tile *tile, int size)
{
    return tile->group <= device->largest_group &&
           (int64_t)tile->stage * size <= device->local_memory;
}

static gpuarr_cl_matmul_plan cut(const gpuarr_product *product, gpuarr_cl_tile tile, int64_t rows,
                                 int64_t columns)
{
    return (gpuarr_cl_matmul_plan){.tile = tile,
                                   .rows = rows,
                                   .columns = columns,
                                   .down = gpuarr_div_up(product->m, rows),
                                   .across = gpuarr_div_up(product->n, columns),
                                   .slices = 1,
                                   .slice_depth = product->k};
}

/* Into at most `slices`, of whole steps. */
static gpuarr_cl_matmul_plan slice(const gpuarr_product *product, gpuarr_cl_matmul_plan plan,
                                   int64_t slices)
{
    plan.slice_depth = round_up(gpuarr_div_up(product->k, slices), plan.tile.k);
    plan.slices = gpuarr_div_up(product->k, plan.slice_depth);
    return plan;
}

static int64_t groups_of(const gpuarr_product *product, const gpuarr_cl_matmul_plan *plan)
{
    return gpuarr_product_count(product) * plan->down * plan->across * plan->slices;
}

static gpuarr_cl_tile gpu_tile(const gpu_shape *shape, int size)
{
    const int width = GPU_VECTOR_BYTES / size, k = GPU_STEP_VECTORS * width;
    return (gpuarr_cl_tile){.m = shape->m,
                            .n = shape->n,
                            .k = k,
                            .item_m = shape->item_m,
                            .item_n = shape->item_n,
                            .width = width,
                            .group = shape->m / shape->item_m * (shape->n / shape->item_n),
                            .stage = 2 * k * (shape->m + width + shape->n + width)};
}

static bool gpu_tile_suits(const gpuarr_cl_device *device, const gpuarr_product *product,
                           const gpuarr_cl_tile *tile)
{
    if (tile->item_m * tile->item_n >= MANY_RESULTS &&
        !(device->is_nvidia && product->dtype == GPUARR_F32 && product->k >= MANY_RESULTS_DEPTH))
        return false;
    return fits(device, tile, gpuarr_dtypes[product->dtype].size);
}

static double gpu_time(const gpuarr_product *product, int64_t units, const gpu_shape *shape,
                       const gpuarr_cl_matmul_plan *plan)
{
    /* A last wave that would half fill every unit is not spread evenly, and fills some. */
    const int64_t share = gpuarr_div_up(groups_of(product, plan), units);
    const int64_t worst = share > shape->resident ? round_up(share, shape->resident) : share;
    const double each_k = fmax((double)(share + worst) / 2 * shape->busy, shape->alone);
    const double time = (double)(plan->slice_depth + GROUP_OVERHEAD) * each_k;
    if (plan->slices == 1)
        return time;
    const int64_t partials = gpuarr_product_count(product) * plan->slices * product->m * product->n;
    return time + SUM_TIME + PARTIAL_TIME * (double)partials / (double)units;
}

static bool plan_for_gpu(const gpuarr_cl_device *device, const gpuarr_product *product,
                         gpuarr_cl_matmul_plan *best)
{
    const int64_t units = units_of(device);
    const double results = (double)(gpuarr_product_count(product) * product->m * product->n);
    const double program_work = results * (double)(product->k + PROGRAM_OVERHEAD) * PROGRAM_TIME;
    double least = INFINITY;
    for (const gpu_shape *shape = gpu_shapes; shape < gpu_shapes + GPUARR_COUNT_OF(gpu_shapes);
         shape++) {
        const gpuarr_cl_tile tile = gpu_tile(shape, gpuarr_dtypes[product->dtype].size);
        const gpuarr_cl_matmul_plan whole = cut(product, tile, tile.m, tile.n);
        const int64_t tiles = groups_of(product, &whole);
        const double work = (double)tiles * (double)(product->k + GROUP_OVERHEAD) * shape->busy;
        if (work > program_work || !gpu_tile_suits(device, product, &tile))
            continue;

        gpuarr_cl_matmul_plan plan = whole;
        for (int i = 0;; i++) {
            const double time = gpu_time(product, units, shape, &plan);
            if (time < least) {
                least = time;
                *best = plan;
            }
            if (i == GPUARR_COUNT_OF(groups_a_unit) || least < SUM_TIME + work / (double)units)
                break;
            plan = slice(product, whole, gpuarr_most(groups_a_unit[i] * units / tiles, 1));
        }
    }
    return least < INFINITY;
}

/* Two vectors across, and as many rows as leave registers for the operands: processors with vectors
 * of 16 floats have 32 registers, and others may have 16. Shrinks to fit the local memory. */
static gpuarr_cl_tile cpu_tile(const gpuarr_cl_device *device, int size)
{
    cl_uint floats = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof floats, &floats, NULL);
    const int width =
        (int)gpuarr_pow2_down(gpuarr_clamp(floats, 4, 16)) * (int)sizeof(float) / size;
    const int item_m = floats >= 16 ? 8 : 6;
    gpuarr_cl_tile tile = {.m = CPU_STRIPS * item_m,
                           .n = CPU_COLUMNS,
                           .k = CPU_STEP,
                           .item_m = item_m,
                           .item_n = 2 * width,
                           .width = width,
                           .group = 1};
    for (;;) {
        tile.stage = tile.k * (tile.m + tile.item_n);
        if (fits(device, &tile, size) || tile.k == CPU_LEAST_STEP)
            return tile;
        if (tile.m > tile.k)
            tile.m /= 2;
        else
            tile.k /= 2;
    }
}

/* The size of the fewest equal parts of `extent` that are at most `most`, in whole `grain`s. */
static int64_t even_part(int64_t extent, int64_t most, int64_t grain)
{
    return round_up(gpuarr_div_up(extent, gpuarr_div_up(extent, most)), grain);
}

static bool plan_for_cpu(const gpuarr_cl_device *device, const gpuarr_product *product,
                         gpuarr_cl_matmul_plan *plan)
{
    const int size = gpuarr_dtypes[product->dtype].size;
    const gpuarr_cl_tile tile = cpu_tile(device, size);
    const double work = (double)(product->m * product->n) * (double)product->k;
    if (work < CPU_LEAST_WORK || !fits(device, &tile, size))
        return false;

    const int64_t wanted = CPU_GROUPS_A_UNIT * units_of(device);
    *plan = cut(product, tile, even_part(product->m, tile.m, tile.item_m),
                even_part(product->n, tile.n, tile.item_n));
    while (groups_of(product, plan) < wanted &&
           gpuarr_most(plan->rows, plan->columns) > CPU_LEAST_SIDE) {
        if (plan->rows > plan->columns)
            *plan = cut(product, tile, round_up(plan->rows / 2, tile.item_m), plan->columns);
        else
            *plan = cut(product, tile, plan->rows, round_up(plan->columns / 2, tile.item_n));
    }
    const int64_t slices = gpuarr_least(wanted / groups_of(product, plan), product->k / tile.k);
    if (slices > 1)
        *plan = slice(product, *plan, slices);
    return true;
}

bool gpuarr_cl_plan_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                           gpuarr_cl_matmul_plan *plan)
{
    const bool planned = gpuarr_cl_wants_gpu_shape(queue)
                             ? plan_for_gpu(queue->device, product, plan)
                             : plan_for_cpu(queue->device, product, plan);
    return planned && groups_of(product, plan) <= INT32_MAX;
}
