/* Sparse products on a device: one launch for the pieces, and one that adds their carries. */
#include "ir/sparse_product.h"
#include "kernels/embedded.h"
#include "opencl/launch.h"
#include "opencl/routines.h"

enum {
    TILE_GROUP = 256,
    TILE_RUN = 4,
    MOST_TILED_STRIPS = 3, /* each reads the sparse matrix again */
    GPU_GROUP = 128,
    GPU_STRIP_BYTES = 16,
    CPU_STRIP_BYTES = 64,
    CARRY_LANES = 32,

    /* Pieces are made longer, which leaves fewer carries, while each compute unit still has this
     * many work-items. */
    GPU_ITEMS = 8192,
    CPU_ITEMS = 256
};

/* All that a source depends on, beside its kernel. It is hashed, so it has no padding. */
typedef struct variant {
    int dtype, is_wide;
    int strip; /* columns */
    int run;   /* of sparse_tiles, or else 0 */
} variant;

/* How a product is shared out. */
typedef struct plan {
    variant variant;
    int64_t group, groups;
    int64_t piece_spans, pieces;
} plan;

static void render_path(gpuarr_text *text, const variant *v)
{
    /* Unsigned integers wrap around. */
    const char *value = gpuarr_dtypes[v->dtype == GPUARR_I64 ? GPUARR_U64 : v->dtype].opencl;
    gpuarr_text_printf(text, "#define VALUE %s\n#define STRIP %s%.0d\n", value, value,
                       v->strip > 1 ? v->strip : 0);
    gpuarr_text_printf(text, "#define INDEX %s\n#define SPAN %d\n#define RUN %d\n",
                       v->is_wide ? "ulong" : "uint", GPUARR_SPAN_STEPS, v->run);
    gpuarr_text_put(text, gpuarr_sparse_path_cl);
}

static void render_pieces(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    render_path(text, v);
    gpuarr_text_put(text, v->run ? gpuarr_sparse_tiles_cl : gpuarr_sparse_strips_cl);
}

static void render_carries(gpuarr_text *text, const void *what)
{
    render_path(text, what);
    gpuarr_text_put(text, gpuarr_sparse_carries_cl);
}

/* The widest strips that are all whole and aligned. */
static int strip_for(const gpuarr_cl_queue *queue, const gpuarr_sparse_product *product)
{
    const int bytes = gpuarr_cl_wants_gpu_shape(queue) ? GPU_STRIP_BYTES : CPU_STRIP_BYTES;
    const int64_t sizes = product->width | product->stride | product->starts[GPUARR_SPARSE_DENSE] |
                          bytes / gpuarr_dtypes[product->dtype].size;
    return (int)(sizes & -sizes);
}

/* False if the product is not for sparse_tiles, or the device has no room for a tile of a span. */
static bool plan_tiles(const gpuarr_cl_queue *queue, const gpuarr_sparse_product *product, plan *p)
{
    const int64_t strips = product->width / p->variant.strip;
    const int64_t strip_bytes = (int64_t)p->variant.strip * gpuarr_dtypes[product->dtype].size;
    /* A work-item has its products, their sum, and less than one more as padding. */
    const int64_t group = gpuarr_cl_group_within(queue, TILE_GROUP, (TILE_RUN + 2) * strip_bytes);
    if (!gpuarr_cl_wants_gpu_shape(queue) || strips > MOST_TILED_STRIPS ||
        group * TILE_RUN < GPUARR_SPAN_STEPS)
        return false;
    p->variant.run = TILE_RUN;
    p->piece_spans = group * TILE_RUN / GPUARR_SPAN_STEPS;
    p->pieces = gpuarr_div_up(gpuarr_span_count(product->rows, product->entries), p->piece_spans);
    p->group = group;
    p->groups = p->pieces * strips;
    return true;
}

static void plan_strips(const gpuarr_cl_queue *queue, const gpuarr_sparse_product *product, plan *p)
{
    const bool is_gpu = gpuarr_cl_wants_gpu_shape(queue);
    const int64_t strips = product->width / p->variant.strip;
    const int64_t spans = gpuarr_span_count(product->rows, product->entries);
    const int64_t items =
        (int64_t)queue->device->info.compute_units * (is_gpu ? GPU_ITEMS : CPU_ITEMS);
    p->piece_spans = gpuarr_div_up(spans, gpuarr_most(items / strips, 1));
    p->pieces = gpuarr_div_up(spans, p->piece_spans);
    p->group = is_gpu ? gpuarr_cl_group_within(queue, GPU_GROUP, 0) : 1;
    p->groups = gpuarr_div_up(p->pieces * strips, p->group);
}

static gpuarr_status multiply(gpuarr_cl_queue *queue, const gpuarr_sparse_product *product,
                              const plan *p, void *const *inputs, void *results, void *carries)
{
    const variant *v = &p->variant;
    const gpuarr_cl_source source = {.name = v->run ? "sparse_tiles" : "sparse_strips",
                                     .group = p->group,
                                     .doubles = gpuarr_needs_doubles(product->dtype),
                                     .key = gpuarr_hash_bytes(v, sizeof *v),
                                     .render = render_pieces,
                                     .variant = v};
    gpuarr_cl_args args;
    args.count = 0;
    for (int i = 0; i < GPUARR_SPARSE_INPUTS; i++) {
        gpuarr_cl_push_memory(&args, inputs[i]);
        gpuarr_cl_push_index(&args, product->starts[i] / (i == GPUARR_SPARSE_DENSE ? v->strip : 1),
                             true);
    }
    gpuarr_cl_push_index(&args, product->stride / v->strip, true);
    gpuarr_cl_push_index(&args, product->width / v->strip, true);
    gpuarr_cl_push_index(&args, product->rows + product->entries, true);
    gpuarr_cl_push_index(&args, p->piece_spans, true);
    gpuarr_cl_push_memory(&args, results);
    gpuarr_cl_push_memory(&args, carries);
    return gpuarr_cl_launch(queue, &source, &args, p->groups);
}

static gpuarr_status add_carries(gpuarr_cl_queue *queue, const gpuarr_sparse_product *product,
                                 const plan *p, void *const *inputs, void *results, void *carries)
{
    const int64_t group =
        gpuarr_cl_group_within(queue, GPU_GROUP, gpuarr_dtypes[product->dtype].size);
    const int64_t lanes =
        gpuarr_least(gpuarr_pow2_up(product->width), gpuarr_least(group, CARRY_LANES));
    const variant v = {.dtype = product->dtype, .is_wide = product->is_wide};
    const gpuarr_cl_source source = {.name = "sparse_carries",
                                     .group = group,
                                     .doubles = gpuarr_needs_doubles(product->dtype),
                                     .key = gpuarr_hash_bytes(&v, sizeof v),
                                     .render = render_carries,
                                     .variant = &v};
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, inputs[GPUARR_SPARSE_OFFSETS]);
    gpuarr_cl_push_index(&args, product->starts[GPUARR_SPARSE_OFFSETS], true);
    gpuarr_cl_push_memory(&args, inputs[GPUARR_SPARSE_SPLITS]);
    gpuarr_cl_push_index(&args, product->starts[GPUARR_SPARSE_SPLITS], true);
    gpuarr_cl_push_index(&args, product->width, true);
    gpuarr_cl_push_index(&args, lanes, false);
    gpuarr_cl_push_index(&args, product->rows + product->entries, true);
    gpuarr_cl_push_index(&args, p->piece_spans, true);
    gpuarr_cl_push_memory(&args, results);
    gpuarr_cl_push_memory(&args, carries);
    return gpuarr_cl_launch(queue, &source, &args,
                            gpuarr_div_up(p->pieces - 1, group / lanes) *
                                gpuarr_div_up(product->width, lanes));
}

gpuarr_status gpuarr_cl_sparse(gpuarr_backend *backend, const gpuarr_sparse_product *request,
                               void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    plan p = {.variant = {request->dtype, request->is_wide, .strip = strip_for(queue, request)}};
    if (!plan_tiles(queue, request, &p))
        plan_strips(queue, request, &p);

    gpuarr_buffer *carries = gpuarr_pool_take(
        &backend->pool, p.pieces * request->width * gpuarr_dtypes[request->dtype].size);
    if (!carries)
        return gpuarr_failure();
    gpuarr_status status = multiply(queue, request, &p, inputs, outputs[0], carries->memory);
    if (status == GPUARR_OK && p.pieces > 1)
        status = add_carries(queue, request, &p, inputs, outputs[0], carries->memory);
    gpuarr_pool_give(carries);
    return status;
}
