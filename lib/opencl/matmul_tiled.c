/* The launches of a plan: one that packs the factors if it needs that, one that multiplies, and one
 * that sums the slices if there are several. The last of them runs the epilogue. */
#include "opencl/matmul_tiled.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/log.h"
#include "ir/epilogue.h"
#include "ir/widen.h"
#include "opencl/matmul_pack.h"
#include "opencl/matmul_panel.h"
#include "opencl/matmul_source.h"

enum {
    SUM_GROUP = 256,
    SUM_LEAST_LANES = 16, /* neighbouring results, so that reads are whole lines of the cache */
    SUM_LEAST_TERMS = 4   /* for a work-item */
};

typedef struct job {
    gpuarr_cl_queue *queue;
    const gpuarr_product *product;
    gpuarr_cl_matmul_plan plan;
    void *const *inputs;
    gpuarr_cl_packed packed;
    gpuarr_buffer *scratch;
} job;

static void log_plan(const gpuarr_cl_matmul_plan *plan, bool is_aligned)
{
    static const char *const names[] = {
        [GPUARR_CL_MATMUL_CPU] = "cpu",       [GPUARR_CL_MATMUL_GPU] = "gpu",
        [GPUARR_CL_MATMUL_VECTOR] = "vector", [GPUARR_CL_MATMUL_MMA] = "mma",
        [GPUARR_CL_MATMUL_WGMMA] = "wgmma",   [GPUARR_CL_MATMUL_DIRECT] = "direct"};
    const gpuarr_cl_tile *tile = &plan->tile;
    const char *factors = tile->parts == 2   ? "packed in two parts"
                          : tile->parts == 1 ? "packed in one part"
                          : is_aligned       ? "aligned"
                                             : "any alignment";
    GPUARR_DEBUG("matmul: tiles of %dx%dx%d for %d work-items, %s, kernel %s, slices: %" PRId64,
                 tile->m ? tile->m : (int)plan->rows, tile->n ? tile->n : (int)plan->columns,
                 gpuarr_cl_step_of(tile), tile->group, factors, names[tile->kind], plan->slices);
}

static gpuarr_status multiply_from(const job *work, const gpuarr_cl_source *source,
                                   const gpuarr_cl_epilogue *epilogue, int64_t first)
{
    const gpuarr_product *product = work->product;
    const gpuarr_cl_matmul_plan *plan = &work->plan;
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, product->m, true);
    gpuarr_cl_push_index(&args, product->n, true);
    gpuarr_cl_push_index(&args, product->k, true);
    gpuarr_cl_push_index(&args, plan->rows, false);
    gpuarr_cl_push_index(&args, plan->columns, false);
    gpuarr_cl_push_index(&args, plan->down, false);
    gpuarr_cl_push_index(&args, plan->across, false);
    gpuarr_cl_push_index(&args, plan->slices, false);
    gpuarr_cl_push_index(&args, plan->slice_depth, true);
    gpuarr_cl_push_index(&args, product->batch_shape[product->batch_rank - 1], false);
    gpuarr_cl_push_index(&args, first * plan->slices, true);
    for (int side = 0; side < GPUARR_FACTORS; side++)
        gpuarr_cl_push_panel(&args, product, gpuarr_cl_panel_of(product, side), work->inputs[side],
                             first);
    for (int side = 0; plan->tile.parts > 0 && side < GPUARR_FACTORS; side++)
        gpuarr_cl_push_packed(&args, &work->packed, side);
    gpuarr_cl_push_epilogue(&args, epilogue);
    return gpuarr_cl_launch(work->queue, source, &args,
                            gpuarr_cl_products_together(product) * plan->slices * plan->down *
                                plan->across);
}

static gpuarr_status multiply(job *work, const gpuarr_cl_epilogue *epilogue)
{
    const gpuarr_product *product = work->product;
    const gpuarr_cl_matmul_plan *plan = &work->plan;
    const bool packs = plan->tile.parts > 0;
    if (packs)
        GPUARR_TRY(
            gpuarr_cl_make_room_to_pack(work->queue, product, plan, &work->packed, &work->scratch));
    const gpuarr_cl_matmul_variant variant =
        gpuarr_cl_matmul_variant_for(work->queue->device, product, &plan->tile, epilogue);
    const gpuarr_cl_source source = gpuarr_cl_matmul_source(&variant);
    log_plan(plan, variant.traits.aligned);

    const int64_t count = gpuarr_product_count(product);
    for (int64_t first = 0; first < count; first += gpuarr_cl_products_together(product)) {
        if (packs)
            GPUARR_TRY(
                gpuarr_cl_pack(work->queue, product, plan, work->inputs, first, &work->packed));
        GPUARR_TRY(multiply_from(work, &source, epilogue, first));
    }
    return GPUARR_OK;
}

static gpuarr_status sum_slices(const job *work, void *partials, const gpuarr_cl_epilogue *epilogue)
{
    const int64_t area = work->product->m * work->product->n, slices = work->plan.slices;
    const int64_t results = gpuarr_product_count(work->product) * area;
    const int64_t group =
        gpuarr_cl_group_within(work->queue, SUM_GROUP, gpuarr_dtypes[epilogue->dtype].size);
    const int layer_bits = gpuarr_top_bit(
        gpuarr_most(gpuarr_least(slices / SUM_LEAST_TERMS, group / SUM_LEAST_LANES), 1));
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, partials);
    gpuarr_cl_push_index(&args, results, epilogue->variant.traits.wide);
    gpuarr_cl_push_index(&args, area, epilogue->variant.traits.wide);
    gpuarr_cl_push_index(&args, slices, false);
    gpuarr_cl_push_index(&args, layer_bits, false);
    gpuarr_cl_push_epilogue(&args, epilogue);
    const gpuarr_cl_source source = gpuarr_cl_matmul_sum_source(epilogue, group);
    return gpuarr_cl_launch(work->queue, &source, &args,
                            gpuarr_div_up(results, group >> layer_bits));
}

static gpuarr_status multiply_in_slices(job *work, const gpuarr_cl_epilogue *epilogue)
{
    const gpuarr_product *product = work->product;
    const int64_t rows = gpuarr_product_count(product) * work->plan.slices * product->m;
    gpuarr_error before;
    gpuarr_save_error(&before);
    void *partials = gpuarr_pool_take_onto(&work->queue->backend.pool,
                                           rows * product->n * gpuarr_dtypes[product->dtype].size,
                                           &work->scratch);
    if (!partials) {
        gpuarr_restore_error(&before);
        work->plan = gpuarr_cl_slice_product(product, work->plan, 1);
        return multiply(work, epilogue);
    }
    gpuarr_cl_epilogue plain;
    gpuarr_cl_plain_epilogue(&plain, product->dtype, rows, product->n, &partials);
    GPUARR_TRY(multiply(work, &plain));
    return sum_slices(work, partials, epilogue);
}

gpuarr_status gpuarr_cl_tiled_matmul(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                     const gpuarr_cl_matmul_plan *plan, void *const *inputs,
                                     void *const *outputs)
{
    const bool is_for_cpu = plan->tile.kind == GPUARR_CL_MATMUL_CPU;
    gpuarr_cl_epilogue epilogue;
    if (!gpuarr_cl_product_epilogue(&epilogue, product, inputs, outputs) ||
        (is_for_cpu && product->epilogue))
        return gpuarr_product_in_two_steps(&queue->backend, product, inputs, outputs);
    if (is_for_cpu && product->of_halves)
        return gpuarr_product_widened(&queue->backend, product, inputs, outputs);

    job work = {queue, product, *plan, .inputs = inputs};
    const gpuarr_status status =
        plan->slices > 1 ? multiply_in_slices(&work, &epilogue) : multiply(&work, &epilogue);
    gpuarr_pool_give_all(work.scratch);
    return status;
}
