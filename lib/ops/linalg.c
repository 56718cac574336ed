/* Products. All of them are brought to one form, a batch of matrices times a batch of matrices, by
 * giving the operands other layouts; the result is then viewed in the shape that NumPy gives it. */
#include <gpuarr/linalg.h>

#include <gpuarr/elementwise.h>
#include <inttypes.h>
#include <string.h>

#include "graph/product.h"
#include "graph/record.h"
#include "ops/compose.h"
#include "ops/map.h"
#include "ops/reduce.h"

/* Each layout is over the row-major positions of its node. */
typedef struct factors {
    gpuarr_context *ctx;
    gpuarr_dtype dtype;
    gpuarr_node *nodes[2];
    gpuarr_layout layouts[2];
} factors;

static bool can_read_in_place(const gpuarr_node *view)
{
    gpuarr_layout layout;
    gpuarr_node_layout(view, &layout);
    return view->kind != GPUARR_NODE_CONSTANT &&
           (!gpuarr_is_float(view->dtype) || gpuarr_layout_suits_blas(&layout));
}

/* A factor as a back end can read it. If a copy is needed, it is made before broadcasting. */
static gpuarr_node *prepare(const factors *pair, int side)
{
    gpuarr_node *node = pair->nodes[side];
    if (node->dtype == pair->dtype) {
        gpuarr_node *view = gpuarr_node_view(node, &pair->layouts[side]);
        if (!view || can_read_in_place(view))
            return view;
        gpuarr_node_release(view);
    }
    gpuarr_node *copy = gpuarr_node_cast(pair->ctx, node, pair->dtype);
    gpuarr_node *view = copy ? gpuarr_node_view(copy, &pair->layouts[side]) : NULL;
    gpuarr_node_release(copy);
    return view;
}

/* A product of two vectors is a reduction, into which pending work fuses. */
static gpuarr_node *inner_product(const factors *pair)
{
    const gpuarr_map_call like = {.ctx = pair->ctx,
                                  .working = gpuarr_computing_dtype(pair->dtype),
                                  .rank = 1,
                                  .shape = {pair->nodes[0]->size}};
    gpuarr_node *terms = gpuarr_map_like(&like, GPUARR_OP_MUL, gpuarr_node_retain(pair->nodes[0]),
                                         gpuarr_node_retain(pair->nodes[1]));
    gpuarr_node *sum = terms
                           ? gpuarr_reduce_node(terms, (gpuarr_reduce){GPUARR_REDUCE_SUM, .axes = 1,
                                                                       .working = pair->dtype})
                           : NULL;
    gpuarr_node_release(terms);
    return sum;
}

static gpuarr_node *product_node(const factors *pair, int rank, const int64_t *shape)
{
    gpuarr_node *left = prepare(pair, 0);
    gpuarr_node *right = left ? prepare(pair, 1) : NULL;
    const gpuarr_dtype dtype = gpuarr_computing_dtype(pair->dtype);
    gpuarr_node *node =
        right ? gpuarr_node_routine(pair->ctx, gpuarr_run_product, 2, dtype, rank, shape) : NULL;
    if (node) {
        gpuarr_node_add_operand(node, left);
        gpuarr_node_add_operand(node, right);
    }
    gpuarr_node_release(left);
    gpuarr_node_release(right);
    return node;
}

/* A complex product as four real ones, which is no more work, and has their tuned kernels. */
static gpuarr_node *product_of_parts(const factors *pair, int rank, const int64_t *shape)
{
    factors real = *pair;
    real.dtype = gpuarr_part_dtype(pair->dtype);
    gpuarr_node *parts[2][2];
    for (int i = 0; i < 4; i++)
        parts[i / 2][i % 2] =
            gpuarr_map_cast(gpuarr_map_part(pair->nodes[i / 2], i % 2), real.dtype);
    gpuarr_node *products[2][2];
    for (int i = 0; i < 4; i++) {
        real.nodes[0] = parts[0][i / 2];
        real.nodes[1] = parts[1][i % 2];
        products[i / 2][i % 2] =
            real.nodes[0] && real.nodes[1] ? product_node(&real, rank, shape) : NULL;
    }
    for (int i = 0; i < 4; i++)
        gpuarr_node_release(parts[i / 2][i % 2]);

    gpuarr_map_call like = {.ctx = pair->ctx, .working = real.dtype, .rank = rank};
    memcpy(like.shape, shape, (size_t)rank * sizeof *shape);
    return gpuarr_map_like(&like, GPUARR_OP_COMPLEX,
                           gpuarr_map_like(&like, GPUARR_OP_SUB, products[0][0], products[1][1]),
                           gpuarr_map_like(&like, GPUARR_OP_ADD, products[0][1], products[1][0]));
}

/* The products, in a shape with the elements of (batch..., m, n). */
static gpuarr_node *multiply(const factors *pair, int rank, const int64_t *shape)
{
    if (pair->nodes[0]->rank == 1 && pair->nodes[1]->rank == 1)
        return inner_product(pair);
    if (gpuarr_check_shape("the result", gpuarr_computing_dtype(pair->dtype), rank, shape) !=
        GPUARR_OK)
        return NULL;
    if (pair->nodes[0]->size == 0 || pair->nodes[1]->size == 0)
        return gpuarr_node_constant(pair->ctx, (gpuarr_value){0}, pair->dtype, rank, shape);

    /* With a vector, the one pass of a program is quicker than taking the matrix apart. */
    const int last = pair->layouts[0].rank - 1;
    if (gpuarr_is_complex(pair->dtype) && pair->layouts[0].shape[last - 1] > 1 &&
        pair->layouts[1].shape[last] > 1)
        return product_of_parts(pair, rank, shape);
    return gpuarr_map_cast(product_node(pair, rank, shape), pair->dtype);
}

/* Checks two operands, and lays each out as matrices: a vector as a row on the left, and as a
 * column on the right. */
static gpuarr_status pair_up(factors *pair, const char *operation, const gpuarr *a, const gpuarr *b)
{
    if (!a || !b)
        return gpuarr_pass_error(operation);
    GPUARR_TRY(gpuarr_common_context(operation, 2, (const gpuarr *[]){a, b}, &pair->ctx));
    if (a->node->rank == 0 || b->node->rank == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: an operand is 0-d: the shapes are %s and %s",
                           operation, GPUARR_SHAPE_OF(a->node), GPUARR_SHAPE_OF(b->node));
    pair->dtype = gpuarr_promote(a->node->dtype, b->node->dtype);
    for (int side = 0; side < 2; side++) {
        gpuarr_node *node = pair->nodes[side] = side ? b->node : a->node;
        GPUARR_TRY(gpuarr_check_shape(operation, gpuarr_computing_dtype(pair->dtype), node->rank,
                                      node->shape));
        gpuarr_layout_dense(&pair->layouts[side], node->rank, node->shape);
        if (node->rank == 1)
            gpuarr_layout_insert_axis(&pair->layouts[side], side);
    }
    const int64_t columns = pair->layouts[0].shape[pair->layouts[0].rank - 1];
    const int64_t rows = pair->layouts[1].shape[pair->layouts[1].rank - 2];
    if (columns != rows)
        return GPUARR_FAIL(
            GPUARR_ERROR_SHAPE,
            "%s: shapes %s and %s do not fit: the inner extents are %" PRId64 " and %" PRId64,
            operation, GPUARR_SHAPE_OF(a->node), GPUARR_SHAPE_OF(b->node), columns, rows);
    pair->ctx = gpuarr_context_or_default(pair->ctx);
    return pair->ctx ? GPUARR_OK : gpuarr_failure();
}

/* Gives both layouts the batch axes `shape`, which has room for two more. */
static void broadcast_batches(factors *pair, int rank, int64_t *shape)
{
    for (int side = 0; side < 2; side++) {
        gpuarr_layout *layout = &pair->layouts[side];
        shape[rank] = layout->shape[layout->rank - 2];
        shape[rank + 1] = layout->shape[layout->rank - 1];
        gpuarr_layout_broadcast(layout, rank + 2, shape);
    }
}

gpuarr *gpuarr_matmul(const gpuarr *a, const gpuarr *b)
{
    factors pair;
    if (pair_up(&pair, "matmul", a, b) != GPUARR_OK)
        return NULL;
    int64_t shape[GPUARR_MAX_DIMS];
    int rank = 0;
    for (int side = 0; side < 2; side++)
        if (!gpuarr_shape_broadcast(&rank, shape, pair.layouts[side].rank - 2,
                                    pair.layouts[side].shape))
            return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                    "matmul: the batches of shapes %s and %s do not broadcast",
                                    GPUARR_SHAPE_OF(a->node), GPUARR_SHAPE_OF(b->node));
    broadcast_batches(&pair, rank, shape);
    if (a->node->rank > 1)
        shape[rank++] = a->node->shape[a->node->rank - 2];
    if (b->node->rank > 1)
        shape[rank++] = b->node->shape[b->node->rank - 1];
    const gpuarr_primitive primitive = {"matmul", 2, .inputs = (const gpuarr *[]){a, b}};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, gpuarr_result("matmul", multiply(&pair, rank, shape)));
}

/* All rows of `a` are one matrix, which meets each matrix of `b`. That gives the axes of `b`'s
 * batch first, and a view puts them in their place. */
static gpuarr_node *dot_with_batch(factors *pair)
{
    const gpuarr_node *a = pair->nodes[0];
    const gpuarr_node *b = pair->nodes[1];
    const int leading = a->rank - 1;
    const int batch = b->rank - 2;
    int64_t shape[2 * GPUARR_MAX_DIMS];
    for (int axis = 0; axis < leading + batch; axis++)
        shape[axis] = axis < leading ? a->shape[axis] : b->shape[axis - leading];
    const int64_t n = shape[leading + batch] = b->shape[batch + 1];
    if (gpuarr_check_shape("the result", pair->dtype, leading + batch + 1, shape) != GPUARR_OK)
        return NULL;

    const int64_t m = gpuarr_shape_size(leading, a->shape);
    const int64_t count = gpuarr_shape_size(batch, b->shape);
    const int64_t k = a->shape[leading];
    gpuarr_layout_dense(&pair->layouts[0], 2, (const int64_t[]){m, k});
    gpuarr_layout_dense(&pair->layouts[1], 3, (const int64_t[]){count, k, n});
    broadcast_batches(pair, 1, (int64_t[3]){count});
    gpuarr_node *products = multiply(pair, 3, (const int64_t[]){count, m, n});

    gpuarr_layout layout;
    gpuarr_layout_dense(&layout, leading + batch + 1, shape);
    for (int axis = 0; axis < leading + batch; axis++)
        layout.strides[axis] = axis < leading
                                   ? gpuarr_shape_size(leading - 1 - axis, shape + axis + 1) * n
                                   : layout.strides[axis] * m;
    gpuarr_node *view = products ? gpuarr_node_view(products, &layout) : NULL;
    gpuarr_node_release(products);
    return view;
}

gpuarr *gpuarr_dot(const gpuarr *a, const gpuarr *b)
{
    if (a && b && (a->node->rank == 0 || b->node->rank == 0)) {
        /* NumPy's dot makes arrays of Python's numbers, so they are not weak here. */
        gpuarr *x = gpuarr_astype(a, gpuarr_promote(a->node->dtype, b->node->dtype));
        gpuarr *product = gpuarr_mul(x, b);
        gpuarr_free(x);
        return gpuarr_named("dot", product);
    }
    factors pair;
    if (pair_up(&pair, "dot", a, b) != GPUARR_OK)
        return NULL;
    if (b->node->rank <= 2)
        return gpuarr_matmul(a, b);
    const gpuarr_primitive primitive = {"dot", 2, .inputs = (const gpuarr *[]){a, b}};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, gpuarr_result("dot", dot_with_batch(&pair)));
}
