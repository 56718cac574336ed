/* Choosing a tile and a number of slices, by an estimate of the time that each would take. */
#include "opencl/matmul_plan.h"

#include <math.h>

#include "base/arith.h"

/* Times are in units of one multiply-add by a compute unit at its peak. */
typedef struct candidate {
    int m, n, k, item_m, item_n;
    double cost;  /* of a multiply-add, on a compute unit that has work-groups enough */
    double stall; /* for each k, which only other work-groups can hide */
} candidate;

static const candidate float_tiles[] = {
    {64, 128, 16, 8, 8, 1.3, 4000},
    {64, 64, 16, 8, 4, 1.6, 3000},
    {32, 32, 16, 4, 4, 2.5, 2500},
};

static const candidate double_tiles[] = {
    {64, 128, 8, 8, 8, 1.3, 4000},
    {64, 64, 8, 8, 4, 1.6, 3000},
    {32, 32, 8, 4, 4, 2.5, 2500},
};

enum {
    GPU_VECTOR_BYTES = 16,
    GROUP_DEPTH = 24,
    LAUNCH_COST = 1000000,
    PARTIAL_COST = 100,
    MOST_WASTE = 32,
    LEAST_SLICE = 64
};

static bool fits(const gpuarr_cl_device *device, const gpuarr_cl_tile *tile, int size)
{
    return tile->group <= device->largest_group &&
           (int64_t)tile->stage * size <= device->local_memory;
}

static gpuarr_cl_tile gpu_tile(const candidate *shape, int size)
{
    const int width = GPU_VECTOR_BYTES / size;
    const int group = shape->m / shape->item_m * (shape->n / shape->item_n);
    const int stage = 2 * shape->k * (shape->m + shape->n + 2 * width);
    return (gpuarr_cl_tile){shape->m,      shape->n, shape->k, shape->item_m,
                            shape->item_n, width,    group,    stage};
}

static gpuarr_cl_tile cpu_tile(const gpuarr_cl_device *device, int size)
{
    cl_uint floats = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof floats, &floats, NULL);
    const int width = (int)gpuarr_pow2_down(gpuarr_clamp(floats, 4, 16)) * 4 / size;
    gpuarr_cl_tile tile = {192, 256, 256, floats >= 16 ? 8 : 6, 2 * width, width, 1, 0};
    for (;;) {
        tile.stage = tile.k * (tile.m + tile.item_n);
        if (fits(device, &tile, size) || tile.k <= 16)
            return tile;
        if (tile.m > tile.k && tile.m % (2 * tile.item_m) == 0)
            tile.m /= 2;
        else
            tile.k /= 2;
    }
}

typedef struct search {
    const gpuarr_cl_device *device;
    const gpuarr_product *product;
    gpuarr_cl_matmul_plan *best;
    double time;
} search;

static void consider(search *so_far, gpuarr_cl_tile tile, double cost, double stall)
{
    const gpuarr_product *product = so_far->product;
    if (!fits(so_far->device, &tile, gpuarr_dtypes[product->dtype].size))
        return;
    const int64_t units = gpuarr_most(so_far->device->info.compute_units, 1);
    const int64_t count = gpuarr_product_count(product);
    const int64_t tiles = gpuarr_div_up(product->m, tile.m) * gpuarr_div_up(product->n, tile.n);
    if (count * tiles > INT32_MAX)
        return;
    const double area = tile.m * tile.n;
    for (int64_t each = 0; each <= 8; each++) {
        const int64_t wanted = gpuarr_most(each * units / (tiles * count), 1);
        const int64_t depth = gpuarr_div_up(gpuarr_div_up(product->k, wanted), tile.k) * tile.k;
        const int64_t slices = gpuarr_div_up(product->k, depth);
        const double groups = (double)gpuarr_div_up(count * tiles * slices, units);
        double time = (double)(depth + GROUP_DEPTH) * (groups * area * cost + stall);
        if (slices > 1)
            time += LAUNCH_COST + groups * area * PARTIAL_COST;
        if (time < so_far->time) {
            so_far->time = time;
            *so_far->best = (gpuarr_cl_matmul_plan){tile, tiles, slices, depth};
        }
    }
}

bool gpuarr_cl_plan_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                           gpuarr_cl_matmul_plan *plan)
{
    if (product->m * product->n < MOST_WASTE)
        return false;
    const int size = gpuarr_dtypes[product->dtype].size;
    search so_far = {queue->device, product, plan, INFINITY};
    if (gpuarr_cl_wants_gpu_shape(queue)) {
        const candidate *shapes = product->dtype == GPUARR_F32 ? float_tiles : double_tiles;
        for (int i = 0; i < GPUARR_COUNT_OF(float_tiles); i++)
            consider(&so_far, gpu_tile(&shapes[i], size), shapes[i].cost, shapes[i].stall);
    } else {
        consider(&so_far, cpu_tile(queue->device, size), 1, 0);
    }
    return so_far.time < INFINITY;
}
