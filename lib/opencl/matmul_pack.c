/* Rendering and launching kernels/matmul_pack.cl. */
#include "opencl/matmul_pack.h"

#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/matmul_panel.h"

enum {
    /* A work-item reads ROUNDS chunks at once, of one line of eight. So a work-group
     * takes ROUNDS of k for each work-item, and is as small as covers a short line. */
    ROUNDS = 4,
    LEAST_GROUP = 64,
    GROUP = 256,

    /* As kernels/matmul_packed.cl has them. */
    SQUARE = 8,
    LINE_GRAIN = 256,
    NOTE_BYTES = 8,
    ROW_BYTES = 2 * GPUARR_CL_PACKED_STEP
};

/* All that the source depends on. */
typedef struct variant {
    int parts, halves;
} variant;

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    gpuarr_text_printf(text, "#define PARTS %d\n#define HALVES %d\n#define ROUNDS %d\n", v->parts,
                       v->halves, ROUNDS);
    gpuarr_text_put(text, gpuarr_matmul_packed_cl);
    gpuarr_text_put(text, gpuarr_matmul_pack_cl);
}

gpuarr_status gpuarr_cl_make_room_to_pack(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                          const gpuarr_cl_matmul_plan *plan,
                                          gpuarr_cl_packed *packed, gpuarr_buffer **scratch)
{
    const int64_t steps = gpuarr_div_up(product->k, gpuarr_cl_step_of(&plan->tile));
    for (int side = 0; side < GPUARR_FACTORS; side++) {
        const gpuarr_cl_panel panel = gpuarr_cl_panel_of(product, side);
        const int64_t matrices = gpuarr_cl_matrices_together(product, panel);
        const int64_t bytes = gpuarr_round_up(panel.lines, LINE_GRAIN) *
                              (plan->slices * NOTE_BYTES + steps * ROW_BYTES);
        packed->spacing[side] = matrices > 1 ? bytes : 0;
        packed->memory[side] =
            gpuarr_pool_take_onto(&queue->backend.pool, matrices * bytes, scratch);
        if (!packed->memory[side])
            return gpuarr_failure();
    }
    return GPUARR_OK;
}

void gpuarr_cl_push_packed(gpuarr_cl_args *args, const gpuarr_cl_packed *packed, int side)
{
    gpuarr_cl_push_memory(args, packed->memory[side]);
    gpuarr_cl_push_index(args, packed->spacing[side], true);
}

gpuarr_status gpuarr_cl_pack(gpuarr_cl_queue *queue, const gpuarr_product *product,
                             const gpuarr_cl_matmul_plan *plan, void *const *inputs, int64_t first,
                             const gpuarr_cl_packed *packed)
{
    const variant v = {plan->tile.parts, product->of_halves};
    const int64_t group =
        gpuarr_clamp(gpuarr_pow2_up(plan->slice_depth) / ROUNDS, LEAST_GROUP, GROUP);
    const gpuarr_cl_source source = {.name = "matmul_pack",
                                     .group = group,
                                     .key = gpuarr_hash_bytes(&v, sizeof v),
                                     .render = render,
                                     .variant = &v};
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, product->k, true);
    gpuarr_cl_push_index(&args, plan->slices, false);
    gpuarr_cl_push_index(&args, plan->slice_depth, true);
    gpuarr_cl_push_index(&args, product->batch_shape[product->batch_rank - 1], false);
    int64_t groups = 0;
    for (int side = 0; side < GPUARR_FACTORS; side++) {
        const gpuarr_cl_panel panel = gpuarr_cl_panel_of(product, side);
        gpuarr_cl_push_index(&args, groups, false);
        gpuarr_cl_push_index(&args, panel.lines, true);
        gpuarr_cl_push_panel(&args, product, panel, inputs[side], first);
        gpuarr_cl_push_packed(&args, packed, side);
        groups += gpuarr_cl_matrices_together(product, panel) * plan->slices *
                  gpuarr_div_up(panel.lines, SQUARE);
    }
    return gpuarr_cl_launch(queue, &source, &args, groups);
}
