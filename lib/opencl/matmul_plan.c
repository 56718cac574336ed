/* Choosing a tile and a number of slices, for a CPU and for a vector, by sharing the work evenly.
 * matmul_costs.c does it for two matrices on a GPU. */
#include "opencl/matmul_plan.h"

#include "base/arith.h"
#include "opencl/matmul_panel.h"

enum {
    CPU_STRIPS = 32, /* of ITEM_M rows in a tile */
    CPU_COLUMNS = 256,
    CPU_STEP = 256,
    CPU_LEAST_STEP = 16,
    CPU_LEAST_SIDE = 64,
    CPU_GROUPS_A_UNIT = 2,
    CPU_LEAST_WORK = 64, /* multiply-adds in a product; a program does fewer sooner */

    VECTOR_GROUP = 256,
    VECTOR_MOST_ELEMENTS = 1 << 22, /* of a matrix; beside more, a second launch costs little */
    VECTOR_LOADS = 8,               /* that a work-item has in flight */
    VECTOR_MOST_LOADS = 64, /* in all; with more, a program's two launches are sooner done */
    VECTOR_MOST_LAYERS = 64
};

gpuarr_cl_matmul_plan gpuarr_cl_cut_product(const gpuarr_product *product, gpuarr_cl_tile tile,
                                            int64_t rows, int64_t columns)
{
    return (gpuarr_cl_matmul_plan){.tile = tile,
                                   .rows = rows,
                                   .columns = columns,
                                   .down = gpuarr_div_up(product->m, rows),
                                   .across = gpuarr_div_up(product->n, columns),
                                   .slices = 1,
                                   .slice_depth = product->k};
}

gpuarr_cl_matmul_plan gpuarr_cl_slice_product(const gpuarr_product *product,
                                              gpuarr_cl_matmul_plan plan, int64_t slices)
{
    plan.slice_depth =
        gpuarr_round_up(gpuarr_div_up(product->k, slices), gpuarr_cl_step_of(&plan.tile));
    plan.slices = gpuarr_div_up(product->k, plan.slice_depth);
    return plan;
}

int64_t gpuarr_cl_matmul_groups(const gpuarr_product *product, const gpuarr_cl_matmul_plan *plan)
{
    return gpuarr_product_count(product) * plan->down * plan->across * plan->slices;
}

static bool cpu_tile_fits(const gpuarr_cl_device *device, const gpuarr_cl_tile *tile, int size)
{
    return (int64_t)tile->k * (tile->m + tile->item_n) * size <= device->local_memory;
}

/* Two vectors across, and as many rows as leave registers for the operands: processors with vectors
 * of 16 floats have 32 registers, and others may have 16. Shrinks to fit the local memory. */
static gpuarr_cl_tile cpu_tile(const gpuarr_cl_device *device, int size)
{
    const int floats = device->vector_floats;
    const int width =
        (int)gpuarr_pow2_down(gpuarr_clamp(floats, 4, 16)) * (int)sizeof(float) / size;
    const int item_m = floats >= 16 ? 8 : 6;
    gpuarr_cl_tile tile = {.kind = GPUARR_CL_MATMUL_CPU,
                           .m = CPU_STRIPS * item_m,
                           .n = CPU_COLUMNS,
                           .k = CPU_STEP,
                           .item_m = item_m,
                           .item_n = 2 * width,
                           .width = width,
                           .group = 1};
    for (;;) {
        if (cpu_tile_fits(device, &tile, size) || tile.k == CPU_LEAST_STEP)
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
    return gpuarr_round_up(gpuarr_div_up(extent, gpuarr_div_up(extent, most)), grain);
}

static bool plan_for_cpu(const gpuarr_cl_device *device, const gpuarr_product *product,
                         gpuarr_cl_matmul_plan *plan)
{
    const int size = gpuarr_dtypes[product->dtype].size;
    const gpuarr_cl_tile tile = cpu_tile(device, size);
    const double work = (double)(product->m * product->n) * (double)product->k;
    if (work < CPU_LEAST_WORK || !cpu_tile_fits(device, &tile, size))
        return false;

    const int64_t wanted = (int64_t)CPU_GROUPS_A_UNIT * device->info.compute_units;
    *plan = gpuarr_cl_cut_product(product, tile, even_part(product->m, tile.m, tile.item_m),
                                  even_part(product->n, tile.n, tile.item_n));
    while (gpuarr_cl_matmul_groups(product, plan) < wanted &&
           gpuarr_most(plan->rows, plan->columns) > CPU_LEAST_SIDE) {
        if (plan->rows > plan->columns)
            *plan = gpuarr_cl_cut_product(
                product, tile, gpuarr_round_up(plan->rows / 2, tile.item_m), plan->columns);
        else
            *plan = gpuarr_cl_cut_product(product, tile, plan->rows,
                                          gpuarr_round_up(plan->columns / 2, tile.item_n));
    }
    const int64_t slices =
        gpuarr_least(wanted / gpuarr_cl_matmul_groups(product, plan), product->k / tile.k);
    if (slices > 1)
        *plan = gpuarr_cl_slice_product(product, *plan, slices);
    return true;
}

/* A program reads a matrix at the memory's speed. But it needs a second launch for an epilogue, and
 * for lines that lie side by side and are too few to fill the device. This kernel needs none. */
static bool plan_for_vector(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                            gpuarr_cl_matmul_plan *plan)
{
    const bool is_row = product->m == 1;
    const gpuarr_cl_panel matrix = gpuarr_cl_panel_of(product, is_row);
    const bool along_k = gpuarr_cl_runs_along_k(matrix);
    if ((along_k && !product->epilogue) || matrix.lines == 1 ||
        matrix.lines * product->k < VECTOR_GROUP ||
        gpuarr_product_multiplications(product) > VECTOR_MOST_ELEMENTS ||
        gpuarr_cl_group_within(queue, VECTOR_GROUP, GPUARR_CL_VECTOR_BYTES) < VECTOR_GROUP)
        return false;

    const int width = GPUARR_CL_VECTOR_BYTES / gpuarr_dtypes[product->dtype].size;
    const gpuarr_cl_tile tile = {GPUARR_CL_MATMUL_VECTOR, .k = width, .group = VECTOR_GROUP,
                                 .width = width};
    const int load = gpuarr_cl_loads_vectors(product, &tile) ? width : 1;
    const int64_t lane_lines = along_k ? 1 : load, loads = product->k / (along_k ? load : 1);
    const int64_t spare = VECTOR_GROUP / gpuarr_pow2_up(matrix.lines / lane_lines);
    const int64_t layers =
        gpuarr_most(gpuarr_pow2_up(gpuarr_least(loads / VECTOR_LOADS, VECTOR_MOST_LAYERS)), spare);
    const int64_t lines = VECTOR_GROUP / layers * lane_lines;
    *plan = gpuarr_cl_cut_product(product, tile, is_row ? 1 : lines, is_row ? lines : 1);
    return loads / layers <= VECTOR_MOST_LOADS;
}

bool gpuarr_cl_plan_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                           unsigned barred, gpuarr_cl_matmul_plan *plan)
{
    const bool has_vector = product->m == 1 || product->n == 1;
    bool planned = false;
    if (!gpuarr_cl_wants_gpu_shape(queue))
        planned = !has_vector && plan_for_cpu(queue->device, product, plan);
    else if (has_vector)
        planned = plan_for_vector(queue, product, plan);
    else
        planned = gpuarr_cl_plan_gpu_matmul(queue, product, barred, plan);
    return planned && gpuarr_cl_matmul_groups(product, plan) <= INT32_MAX;
}
