/* Choosing a kernel, a tile and a number of slices for a GPU, by the time that each would take.
 *
 * Times are nanoseconds on one compute unit. They were fitted to 1,500 timings of sixty shapes
 * on H100s and H200s, and other GPUs are taken to keep the proportions. */
#include <math.h>

#include "base/arith.h"
#include "opencl/matmul_panel.h"

typedef struct times {
    double start; /* a launch */
    double group; /* a work-group's beginning and end */
    double busy;  /* its time for each k, among enough others to hide its latency */
    double alone; /* the same with the unit to itself */
} times;

typedef struct candidate {
    gpuarr_cl_tile tile;
    times times;
} candidate;

#define PORTABLE GPUARR_CL_MATMUL_GPU
#define MMA GPUARR_CL_MATMUL_MMA
#define WGMMA GPUARR_CL_MATMUL_WGMMA
#define DIRECT GPUARR_CL_MATMUL_DIRECT

/* The portable tiles are given for floats. In doubles their steps are half as deep, and take as
 * long. The last four have layers. A direct tile is for the type that makes its width a vector. */
static const candidate candidates[] = {
    /* kind, m, n, k, item_m, item_n, group, stages, parts, width */
    {{PORTABLE, 128, 128, 16, 16, 8, 128, 0, 0, 4}, {1900, 2100, 84.7, 134}},
    {{PORTABLE, 64, 128, 16, 8, 8, 128, 0, 0, 4}, {2700, 700, 45.2, 49}},
    {{PORTABLE, 64, 64, 16, 8, 4, 128, 0, 0, 4}, {2400, 330, 26.7, 39}},
    {{PORTABLE, 32, 32, 16, 4, 4, 64, 0, 0, 4}, {2000, 80, 10.2, 26}},
    {{PORTABLE, 64, 16, 16, 4, 4, 64, 0, 0, 4}, {2000, 75, 12.3, 28}},
    {{PORTABLE, 16, 64, 16, 4, 4, 64, 0, 0, 4}, {2000, 75, 10.0, 27}},
    {{PORTABLE, 16, 16, 16, 4, 4, 16, 0, 0, 4}, {2000, 70, 5.3, 33}},
    {{PORTABLE, 32, 64, 32, 8, 8, 128, 0, 0, 4}, {2100, 630, 14.1, 17}},
    {{PORTABLE, 32, 32, 64, 8, 4, 256, 0, 0, 4}, {2200, 790, 8.6, 12}},
    {{PORTABLE, 16, 32, 64, 4, 4, 256, 0, 0, 4}, {2200, 350, 6.3, 9.4}},
    {{PORTABLE, 16, 16, 128, 4, 4, 256, 0, 0, 4}, {2800, 330, 3.9, 5}},

    {{WGMMA, 128, 128, 16, 8, 8, 256, 6, 2, 4}, {2900, 4700, 16.3, 16.3}},
    {{WGMMA, 64, 128, 16, 8, 8, 128, 4, 2, 4}, {3800, 2100, 8.9, 12.8}},
    {{MMA, 128, 128, 16, 8, 8, 256, 3, 2, 4}, {3800, 4900, 31.8, 31.8}},
    {{WGMMA, 128, 256, 16, 8, 16, 256, 4, 1, 4}, {1000, 5900, 9.2, 9.2}},
    {{WGMMA, 64, 128, 16, 8, 8, 128, 4, 1, 4}, {1700, 1650, 3.6, 4.6}},
    {{MMA, 128, 128, 16, 8, 8, 256, 3, 1, 4}, {2500, 3800, 11.8, 11.8}},

    {{DIRECT, 128, 128, 16, 8, 8, 256, 4, 0, 2}, {2000, 4400, 81, 81}},
    {{DIRECT, 128, 64, 16, 8, 8, 128, 3, 0, 2}, {2000, 1800, 47, 51}},
    {{DIRECT, 64, 64, 16, 4, 8, 128, 3, 0, 2}, {2000, 320, 33, 33}},
    {{DIRECT, 32, 32, 32, 2, 4, 128, 3, 0, 2}, {2300, 230, 16, 16}},

    {{DIRECT, 128, 128, 32, 8, 8, 256, 4, 0, 8}, {1100, 3800, 13.2, 13.2}},
    {{DIRECT, 64, 64, 64, 4, 8, 128, 3, 0, 8}, {2200, 500, 6.4, 6.8}},
    {{DIRECT, 32, 32, 64, 2, 4, 128, 3, 0, 8}, {2500, 170, 3.4, 4.3}},
    {{DIRECT, 16, 64, 64, 2, 4, 128, 4, 0, 8}, {2600, 200, 3.9, 3.9}},
};

static const double UNALIGNED_SLOWDOWN = 1.1;
static const double PROGRAM_TIME = 0.07; /* a multiply-add by a program */
static const double LAUNCH_TIME = 5000;  /* the host's part of any launch after the first */
static const double PACK_TIME = 1400;    /* the launch that packs */
static const double PACK_ELEMENT_TIME = 0.38;
static const double PACK_DEPTH_TIME = 1;  /* each k, if the lines are too few to fill the device */
static const double SUM_TIME = 3000;      /* the launch that sums slices */
static const double PARTIAL_TIME = 0.075; /* writing a byte of a slice, and reading it back */

/* How many work-groups a unit slicing aims for. */
static const int groups_a_unit[] = {1, 2, 3, 4, 6, 8, 16};

enum {
    PROGRAM_OVERHEAD = 4, /* the start and end of a program's result, as so much more k */
    MANY_RESULTS = 128,   /* a work-item; they need most of the 255 registers that NVIDIA allows */
    MANY_RESULTS_DEPTH = 256,

    /* With single halves the tensor cores keep the sum, and truncate it for each 16 of k. Over this
     * depth, that costs less than rounding to 11 bits does. */
    TRUNCATED_DEPTH = 1 << 16,

    /* As its driver reports. It allows more, so only a build can refuse a tile for tensor cores. */
    NVIDIA_LOCAL_MEMORY = 48 << 10,

    /* Compute capabilities. */
    AMPERE = 80,
    DESKTOP_BLACKWELL = 110
};

/* As kernels/matmul_gpu.cl lays out its two sides, and its layers' sums in their place. */
static bool portable_tile_fits(const gpuarr_cl_device *device, const gpuarr_product *product,
                               const gpuarr_cl_tile *tile)
{
    const bool has_layers = tile->group * tile->item_m * tile->item_n > tile->m * tile->n;
    const int64_t sides = 2 * tile->k * (tile->m + tile->n + 2 * tile->width);
    const int64_t layers = has_layers ? tile->group * tile->width * tile->item_n : 0;
    if (tile->item_m * tile->item_n >= MANY_RESULTS &&
        !(device->is_nvidia && product->dtype == GPUARR_F32 && product->k >= MANY_RESULTS_DEPTH))
        return false;
    return gpuarr_most(sides, layers) * gpuarr_dtypes[product->dtype].size <= device->local_memory;
}

/* Only in the chips for data centres do tensor cores take doubles at full rate, and multiply halves
 * so much faster than floats that three products are sooner done than one. */
static bool has_fast_tensor_cores(const gpuarr_cl_device *device)
{
    return device->capability == AMPERE ||
           (device->capability >= GPUARR_CL_HOPPER && device->capability < DESKTOP_BLACKWELL);
}

static bool tensor_tile_suits(const gpuarr_cl_device *device, const gpuarr_product *product,
                              const gpuarr_cl_tile *tile)
{
    if (tile->kind == DIRECT) {
        if (tile->width * gpuarr_dtypes[gpuarr_factor_dtype(product)].size !=
            GPUARR_CL_VECTOR_BYTES)
            return false;
        return product->of_halves
                   ? device->capability >= AMPERE && gpuarr_cl_loads_vectors(product, tile)
                   : has_fast_tensor_cores(device);
    }
    if (product->dtype == GPUARR_F64)
        return false;
    if (tile->kind == WGMMA && device->capability != GPUARR_CL_HOPPER)
        return false;
    if (product->of_halves ||
        (product->has_precision && product->precision == GPUARR_PRECISION_TF32))
        return tile->parts == 1 && device->capability >= AMPERE;
    return tile->parts == 2 && has_fast_tensor_cores(device);
}

/* Makes a candidate one for this product's type, and says whether it can be used. */
static bool adapt(candidate *c, const gpuarr_cl_queue *queue, const gpuarr_product *product)
{
    const gpuarr_cl_device *device = queue->device;
    if (c->tile.group > queue->largest_group)
        return false;
    if (c->tile.kind != PORTABLE)
        return device->local_memory >= NVIDIA_LOCAL_MEMORY &&
               tensor_tile_suits(device, product, &c->tile);
    if (product->dtype == GPUARR_F64) {
        c->tile.k /= 2;
        c->tile.width /= 2;
        c->times.busy *= 2;
        c->times.alone *= 2;
    }
    return portable_tile_fits(device, product, &c->tile);
}

/* What the plans for a product share, and the best of them so far. */
typedef struct question {
    const gpuarr_product *product;
    int64_t units;
    double results, elements; /* of C, and of A and B, for each unit */
    double slowdown;          /* of a kernel that reads the factors as they are */
    gpuarr_cl_matmul_plan *best;
    double least;
} question;

static double packing_time(const question *q, const gpuarr_cl_tile *tile, double depth)
{
    if (tile->parts == 0)
        return 0;
    return LAUNCH_TIME + PACK_TIME + fmax(q->elements * PACK_ELEMENT_TIME, depth * PACK_DEPTH_TIME);
}

static double time_of(const question *q, const times *t, const gpuarr_cl_matmul_plan *plan)
{
    const gpuarr_product *product = q->product;
    const int parts = plan->tile.parts;
    const double share = (double)gpuarr_div_up(gpuarr_cl_matmul_groups(product, plan), q->units);
    const double depth = (double)plan->slice_depth;
    const double each_k = fmax(share * t->busy, t->alone) * (parts > 0 ? 1 : q->slowdown);
    double time =
        packing_time(q, &plan->tile, depth) + t->start + share * t->group + depth * each_k;
    if (plan->slices > 1)
        time +=
            LAUNCH_TIME + SUM_TIME +
            q->results * (double)plan->slices * gpuarr_dtypes[product->dtype].size * PARTIAL_TIME;
    return time;
}

/* A candidate's plan of the fewest slices, and the least time that any more could take. */
typedef struct option {
    gpuarr_cl_matmul_plan whole;
    times times;
    double sliced_floor;
} option;

/* False if a program would be faster. One wastes nothing on matrices that leave most of a tile
 * empty, but needs a launch for an epilogue. */
static bool make_option(const question *q, const candidate *c, option *o)
{
    const gpuarr_product *product = q->product;
    const bool truncates = c->tile.parts == 1 || (c->tile.kind == DIRECT && product->of_halves);
    o->whole = gpuarr_cl_slice_product(
        product, gpuarr_cl_cut_product(product, c->tile, c->tile.m, c->tile.n),
        truncates ? gpuarr_div_up(product->k, TRUNCATED_DEPTH) : 1);
    o->times = c->times;
    const double work = (double)gpuarr_cl_matmul_groups(product, &o->whole) / (double)q->units *
                        (c->times.group + (double)o->whole.slice_depth * c->times.busy);
    o->sliced_floor = c->times.start + work + packing_time(q, &c->tile, 0) + LAUNCH_TIME + SUM_TIME;
    const double program_work = q->results * (double)(product->k + PROGRAM_OVERHEAD) * PROGRAM_TIME;
    return work <= program_work + (product->epilogue ? LAUNCH_TIME : 0);
}

static void weigh(question *q, const times *t, const gpuarr_cl_matmul_plan *plan)
{
    const double time = time_of(q, t, plan);
    if (time < q->least) {
        q->least = time;
        *q->best = *plan;
    }
}

static void weigh_slices(question *q, const option *o)
{
    const int64_t groups = gpuarr_cl_matmul_groups(q->product, &o->whole);
    for (int i = 0; i < GPUARR_COUNT_OF(groups_a_unit) && o->sliced_floor < q->least; i++) {
        const int64_t slices = groups_a_unit[i] * q->units / groups * o->whole.slices;
        if (slices > o->whole.slices) {
            const gpuarr_cl_matmul_plan plan =
                gpuarr_cl_slice_product(q->product, o->whole, slices);
            weigh(q, &o->times, &plan);
        }
    }
}

/* This runs for each product, so whole plans come first: their best rules out most slicing. */
bool gpuarr_cl_plan_gpu_matmul(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                               unsigned barred, gpuarr_cl_matmul_plan *best)
{
    const int64_t units = queue->device->info.compute_units;
    const double count = (double)gpuarr_product_count(product) / (double)units;
    const double m = (double)product->m, n = (double)product->n, k = (double)product->k;
    const gpuarr_cl_tile any = {PORTABLE, .width = GPUARR_CL_VECTOR_BYTES /
                                                   gpuarr_dtypes[product->dtype].size};
    question q = {.product = product,
                  .units = units,
                  .results = count * m * n,
                  .elements = count * (m + n) * k,
                  .slowdown = gpuarr_cl_loads_vectors(product, &any) ? 1 : UNALIGNED_SLOWDOWN,
                  .best = best,
                  .least = INFINITY};
    option options[GPUARR_COUNT_OF(candidates)], *end = options;
    for (int i = 0; i < GPUARR_COUNT_OF(candidates); i++) {
        candidate c = candidates[i];
        if (!(barred >> c.tile.kind & 1) && adapt(&c, queue, product) && make_option(&q, &c, end)) {
            weigh(&q, &end->times, &end->whole);
            end++;
        }
    }
    for (const option *o = options; o < end; o++)
        weigh_slices(&q, o);
    return end > options;
}
