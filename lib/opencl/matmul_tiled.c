/* Rendering and launching kernels/matmul.cl, and summing the slices that it leaves. */
#include "opencl/matmul_tiled.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/log.h"
#include "ir/epilogue.h"
#include "kernels/embedded.h"
#include "opencl/epilogue.h"
#include "opencl/launch.h"
#include "opencl/routines.h"

/* All that the source depends on. It is hashed, so it has no padding. */
typedef struct variant {
    gpuarr_cl_tile tile;
    int dtype;
    int a_along_k, b_along_k, aligned; /* the CPU's kernel serves every layout, and has 0 here */
} variant;

/* A factor as the kernel sees it: rows of A or columns of B, which run along k. */
typedef struct panel {
    const gpuarr_factor *factor;
    void *memory;
    int64_t lines, line_stride, k_stride;
} panel;

typedef struct kernel {
    variant variant;
    const gpuarr_cl_epilogue *epilogue;
} kernel;

static void render(gpuarr_text *text, const void *what)
{
    const kernel *k = what;
    const variant *v = &k->variant;
    gpuarr_cl_write_epilogue(text, k->epilogue);
    const gpuarr_cl_tile *tile = &v->tile;
    gpuarr_text_printf(text, "#define REAL %s\n#define WIDTH %d\n#define STAGE %d\n",
                       gpuarr_dtypes[v->dtype].opencl, tile->width, tile->stage);
    gpuarr_text_printf(text, "#define TILE_M %d\n#define TILE_N %d\n#define TILE_K %d\n", tile->m,
                       tile->n, tile->k);
    gpuarr_text_printf(text, "#define ITEM_M %d\n#define ITEM_N %d\n", tile->item_m, tile->item_n);
    gpuarr_text_put(text, gpuarr_matmul_cl);
    if (tile->group == 1) {
        gpuarr_text_put(text, gpuarr_matmul_cpu_cl);
        return;
    }
    gpuarr_text_printf(text, "#define A_ALONG_K %d\n#define B_ALONG_K %d\n#define ALIGNED %d\n",
                       v->a_along_k, v->b_along_k, v->aligned);
    gpuarr_text_put(text, gpuarr_matmul_gpu_cl);
}

static bool runs_along_k(const panel *p)
{
    return p->line_stride != 1;
}

/* Whether every run of neighbours in a factor begins and ends at a multiple of `width`. */
static bool is_aligned(const gpuarr_product *product, const panel *p, int width)
{
    int64_t bits = runs_along_k(p) ? product->k | p->line_stride : p->lines | p->k_stride;
    bits |= p->factor->offset;
    for (int axis = 0; axis < product->batch_rank; axis++)
        bits |= p->factor->batch_strides[axis];
    return bits % width == 0;
}

static variant variant_for(const gpuarr_product *product, const gpuarr_cl_tile *tile,
                           const panel *a, const panel *b)
{
    variant v = {.tile = *tile, .dtype = product->dtype};
    if (tile->group > 1) {
        v.a_along_k = runs_along_k(a);
        v.b_along_k = runs_along_k(b);
        v.aligned = is_aligned(product, a, tile->width) && is_aligned(product, b, tile->width);
    }
    return v;
}

/* For a launch that begins at product `first`, and walks the last two axes of the batch. */
static void push_panel(gpuarr_cl_args *args, const gpuarr_product *product, const panel *p,
                       int64_t first)
{
    const int last = product->batch_rank - 1;
    gpuarr_cl_push_memory(args, p->memory);
    gpuarr_cl_push_index(args, gpuarr_factor_offset(product, p->factor, first), true);
    gpuarr_cl_push_index(args, p->line_stride, true);
    gpuarr_cl_push_index(args, p->k_stride, true);
    gpuarr_cl_push_index(args, last > 0 ? p->factor->batch_strides[last - 1] : 0, true);
    gpuarr_cl_push_index(args, p->factor->batch_strides[last], true);
}

static gpuarr_status multiply(gpuarr_cl_queue *queue, const gpuarr_product *product,
                              const gpuarr_cl_matmul_plan *plan, void *const *inputs,
                              const gpuarr_cl_epilogue *epilogue)
{
    const gpuarr_factor *fa = &product->a, *fb = &product->b;
    const panel a = {fa, inputs[0], product->m, fa->row_stride, fa->column_stride};
    const panel b = {fb, inputs[1], product->n, fb->column_stride, fb->row_stride};
    const variant v = variant_for(product, &plan->tile, &a, &b);
    const gpuarr_cl_source source = {
        .name = "matmul",
        .group = plan->tile.group,
        .doubles = product->dtype == GPUARR_F64,
        .key = gpuarr_hash_more(gpuarr_cl_epilogue_key(epilogue), &v, sizeof v),
        .render = render,
        .variant = &(kernel){v, epilogue}};
    GPUARR_DEBUG("matmul: tiles of %dx%dx%d for %d work-items, %s, slices: %" PRId64, v.tile.m,
                 v.tile.n, v.tile.k, v.tile.group, v.aligned ? "aligned" : "any alignment",
                 plan->slices);

    const int last = product->batch_rank - 1;
    const int64_t inner = product->batch_shape[last];
    const int64_t together = last > 0 ? product->batch_shape[last - 1] * inner : inner;
    const int64_t count = gpuarr_product_count(product);
    const int64_t groups = together * plan->slices * plan->down * plan->across;
    for (int64_t first = 0; first < count; first += together) {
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
        gpuarr_cl_push_index(&args, inner, false);
        push_panel(&args, product, &a, first);
        push_panel(&args, product, &b, first);
        gpuarr_cl_push_index(&args, first * plan->slices * product->m, true);
        gpuarr_cl_push_epilogue(&args, epilogue);
        GPUARR_TRY(gpuarr_cl_launch(queue, &source, &args, groups));
    }
    return GPUARR_OK;
}

static gpuarr_status sum_slices(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                int64_t slices, void *partial, void *output)
{
    const int64_t area = product->m * product->n;
    const uint8_t dtype = (uint8_t)product->dtype;
    gpuarr_program sum;
    gpuarr_program_init(&sum, 3, 2, (const int64_t[]){gpuarr_product_count(product), area, slices});
    sum.inputs[sum.input_count++] = (gpuarr_access){.strides = {slices * area, 1, area}};
    gpuarr_program_add(&sum, (gpuarr_step){GPUARR_OP_LOAD, dtype, dtype, {0}, 0});
    sum.outputs[sum.output_count++] = (gpuarr_output){0, GPUARR_REDUCE_SUM};
    gpuarr_program_simplify(&sum);
    return gpuarr_cl_run(&queue->backend, &sum, &partial, &output);
}

/* NULL, and no error, if the pool has no room. */
static gpuarr_buffer *try_take(gpuarr_pool *pool, int64_t bytes)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_buffer *buffer = gpuarr_pool_take(pool, bytes);
    if (!buffer)
        gpuarr_restore_error(&before);
    return buffer;
}

gpuarr_status gpuarr_cl_tiled_matmul(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                     const gpuarr_cl_matmul_plan *plan, void *const *inputs,
                                     void *const *outputs)
{
    gpuarr_cl_epilogue epilogue;
    if (!gpuarr_cl_product_epilogue(&epilogue, product, inputs, outputs) ||
        (product->epilogue && (plan->slices > 1 || plan->tile.group == 1)))
        return gpuarr_product_in_two_steps(&queue->backend, product, inputs, outputs);
    const int64_t rows = gpuarr_product_count(product) * plan->slices * product->m;
    const int64_t bytes = rows * product->n * gpuarr_dtypes[product->dtype].size;
    gpuarr_buffer *partial = plan->slices > 1 ? try_take(&queue->backend.pool, bytes) : NULL;
    if (!partial) {
        gpuarr_cl_matmul_plan whole = *plan;
        whole.slices = 1;
        whole.slice_depth = product->k;
        return multiply(queue, product, &whole, inputs, &epilogue);
    }
    gpuarr_cl_plain_epilogue(&epilogue, product->dtype, rows, product->n, &partial->memory);
    gpuarr_status status = multiply(queue, product, plan, inputs, &epilogue);
    if (status == GPUARR_OK)
        status = sum_slices(queue, product, plan->slices, partial->memory, outputs[0]);
    gpuarr_pool_give(partial);
    return status;
}
