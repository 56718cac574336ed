/* Products of a sparse matrix and a dense one. Back ends multiply float32, float64 and int64, with
 * the sparse matrix on the left. The rest is composed of that. */
#include <gpuarr.h>

#include <stdlib.h>

#include "graph/record.h"
#include "ops/routine.h"
#include "ops/sparse.h"
#include "runtime/dispatch.h"
#include "runtime/sparse_work.h"

/* The node's operands are the routine's inputs. */
static gpuarr_status run_product(gpuarr_node *node)
{
    gpuarr_layout dense;
    gpuarr_node_layout(node->operands[GPUARR_SPARSE_DENSE], &dense);
    gpuarr_sparse_product product = {
        .dtype = node->dtype,
        .is_wide = node->operands[GPUARR_SPARSE_OFFSETS]->dtype == GPUARR_I64,
        .rows = node->shape[0],
        .entries = node->operands[GPUARR_SPARSE_VALUES]->size,
        .width = node->size / node->shape[0],
        .stride = dense.strides[0],
    };
    gpuarr_storage *inputs[GPUARR_SPARSE_INPUTS];
    gpuarr_locate_operands(node, inputs, product.starts);
    gpuarr_storage *output = &node->storage;
    const gpuarr_work work = gpuarr_work_of_sparse_product(&product, inputs, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

/* Rows of the dense input may be anywhere if each is a run. Elements of a vector with gaps between
 * them are copied, since they are read often, and would each take a line of the cache. */
static bool is_read_in_place(const gpuarr_node *operand, int input)
{
    gpuarr_layout layout;
    gpuarr_node_layout(operand, &layout);
    if (operand->kind == GPUARR_NODE_CONSTANT)
        return false;
    if (input != GPUARR_SPARSE_DENSE)
        return gpuarr_layout_is_dense(&layout);
    return layout.rank == 2 && layout.shape[1] > 1 ? layout.strides[1] == 1
                                                   : llabs(layout.strides[0]) <= 1;
}

static gpuarr *product_node(gpuarr_sparsity *s, const gpuarr *values, const gpuarr *b,
                            const int64_t *shape)
{
    const gpuarr *const operands[] = {values, b, s->offsets, s->column_indices, s->splits};
    gpuarr_node *node = gpuarr_node_routine(s->ctx, run_product, GPUARR_SPARSE_INPUTS,
                                            b->node->dtype, b->node->rank, shape);
    if (!node)
        return NULL;
    for (int i = 0; i < GPUARR_SPARSE_INPUTS; i++) {
        gpuarr_node *given = operands[i]->node;
        gpuarr_node *operand = is_read_in_place(given, i)
                                   ? gpuarr_node_retain(given)
                                   : gpuarr_node_cast(s->ctx, given, given->dtype);
        if (!gpuarr_give_operand(node, operand)) {
            gpuarr_node_release(node);
            return NULL;
        }
    }
    return gpuarr_result("sparse_matmul", node);
}

static gpuarr *recorded_product(gpuarr_sparsity *s, const gpuarr *values, const gpuarr *b,
                                const int64_t *shape)
{
    const gpuarr *places = NULL;
    if ((gpuarr_is_followed(values) || gpuarr_is_followed(b)) &&
        !(places = gpuarr_sparsity_wrap(s)))
        return NULL;
    const gpuarr_primitive primitive = {"sparse_matmul", 3,
                                        .inputs = (const gpuarr *[]){values, b, places}};
    gpuarr_primitive_begin();
    gpuarr *product = s->entries == 0 || b->node->size == 0
                          ? gpuarr_zeros(s->ctx, b->node->dtype, b->node->rank, shape)
                          : product_node(s, values, b, shape);
    return gpuarr_primitive_end(&primitive, product);
}

/* In the type that the back ends compute `dtype` in, or its parts. */
static gpuarr *real_product(gpuarr_sparsity *s, const gpuarr *values, const gpuarr *b,
                            gpuarr_dtype dtype)
{
    const gpuarr_dtype working =
        gpuarr_is_inexact(dtype) ? gpuarr_computing_dtype(gpuarr_part_dtype(dtype)) : GPUARR_I64;
    values = gpuarr_as(values, working);
    b = gpuarr_as(b, working);
    if (!values || !b)
        return NULL;
    const int rank = b->node->rank;
    const int64_t shape[] = {s->rows, rank == 2 ? b->node->shape[1] : 1};
    if (gpuarr_check_shape("sparse_matmul", working, rank, shape) != GPUARR_OK)
        return NULL;
    return recorded_product(s, values, b, shape);
}

/* A real operand has no imaginary part to multiply. */
static gpuarr *complex_product(gpuarr_sparsity *s, const gpuarr *values, const gpuarr *b,
                               gpuarr_dtype dtype)
{
    if (!gpuarr_is_complex(values->node->dtype))
        return gpuarr_complex(real_product(s, values, gpuarr_real(b), dtype),
                              real_product(s, values, gpuarr_imag(b), dtype));
    const gpuarr *real = gpuarr_real(values), *imag = gpuarr_imag(values);
    if (!gpuarr_is_complex(b->node->dtype))
        return gpuarr_complex(real_product(s, real, b, dtype), real_product(s, imag, b, dtype));
    const gpuarr *b_real = gpuarr_real(b), *b_imag = gpuarr_imag(b);
    return gpuarr_complex(
        gpuarr_sub(real_product(s, real, b_real, dtype), real_product(s, imag, b_imag, dtype)),
        gpuarr_add(real_product(s, real, b_imag, dtype), real_product(s, imag, b_real, dtype)));
}

gpuarr *gpuarr_sparsity_multiply(gpuarr_sparsity *sparsity, const gpuarr *values, const gpuarr *b)
{
    if (!sparsity || !values || !b)
        return NULL;
    const gpuarr_dtype dtype = gpuarr_promote(values->node->dtype, b->node->dtype);
    return gpuarr_is_complex(dtype)
               ? complex_product(sparsity, values, b, dtype)
               : gpuarr_astype(real_product(sparsity, values, b, dtype), dtype);
}

/* Checks the operands, and opens a scope. */
static gpuarr_scope *begin(const char *operation, const gpuarr_sparse *sparse, const gpuarr *dense,
                           bool sparse_is_left)
{
    if (!sparse || !dense)
        return GPUARR_PASS_NULL(operation);
    const gpuarr_node *node = dense->node;
    if (node->rank != 1 && node->rank != 2)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "%s: the dense operand must be 1-d or 2-d, but has shape %s",
                                operation, GPUARR_SHAPE_OF(node));
    if (sparse_is_left ? sparse->sparsity->columns != node->shape[0]
                       : sparse->sparsity->rows != node->shape[node->rank - 1])
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_SHAPE, "%s: the inner extents of shapes %s and %s differ", operation,
            sparse_is_left ? GPUARR_SPARSE_SHAPE_OF(sparse) : GPUARR_SHAPE_OF(node),
            sparse_is_left ? GPUARR_SHAPE_OF(node) : GPUARR_SPARSE_SHAPE_OF(sparse));
    return gpuarr_compose_begin(operation, 2, (const gpuarr *[]){sparse->sparsity->offsets, dense});
}

gpuarr *gpuarr_sparse_matmul(const gpuarr_sparse *a, const gpuarr *b)
{
    const char *operation = "sparse_matmul";
    gpuarr_scope *scope = begin(operation, a, b, true);
    if (!scope)
        return NULL;
    return gpuarr_compose_end(operation, scope,
                              gpuarr_sparsity_multiply(a->sparsity, a->values, b));
}

gpuarr *gpuarr_matmul_sparse(const gpuarr *a, const gpuarr_sparse *b)
{
    const char *operation = "matmul_sparse";
    gpuarr_scope *scope = begin(operation, b, a, false);
    if (!scope)
        return NULL;
    const gpuarr *values = gpuarr_transposed_values(b);
    const gpuarr *product =
        gpuarr_sparsity_multiply(b->sparsity->transposed, values, gpuarr_transpose(a));
    return gpuarr_compose_end(operation, scope, gpuarr_transpose(product));
}
