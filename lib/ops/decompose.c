/* Decompositions and linear systems: checking their arguments, and bringing them to one form. */
#include <gpuarr.h>

#include <float.h>
#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "ops/decomposing.h"
#include "ops/several.h"

/* As in NumPy, the type is single precision only if that of every operand is. */
static gpuarr_status choose_dtype(gpuarr_decomposition *how, int count,
                                  const gpuarr *const *operands)
{
    how->dtype = GPUARR_F32;
    for (int i = 0; i < count; i++) {
        const gpuarr_dtype dtype = operands[i]->node->dtype;
        if (dtype == GPUARR_F16)
            return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                               "%s: float16 is not supported: convert it to float32",
                               how->operation);
        how->dtype = gpuarr_promote(how->dtype, gpuarr_is_inexact(dtype) ? dtype : GPUARR_F64);
    }
    return GPUARR_OK;
}

static gpuarr_status check_size(const gpuarr_decomposition *how, int rank, const int64_t *shape)
{
    for (int axis = rank > 1 ? rank - 2 : 0; axis < rank; axis++)
        if (shape[axis] > INT32_MAX)
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                               "%s: a matrix may have %d rows or columns, but the shape is %s",
                               how->operation, INT32_MAX, gpuarr_shape_text(rank, shape).text);
    return gpuarr_check_shape(how->operation, how->dtype, rank, shape);
}

/* Checks the operands, of which the first is the matrices, and sets the type of `how`. */
static gpuarr_status check(gpuarr_decomposition *how, int count, const gpuarr *const *operands)
{
    gpuarr_context *ctx = NULL;
    GPUARR_TRY(gpuarr_common_context(how->operation, count, operands, &ctx));
    const gpuarr_node *a = operands[0]->node;
    const bool may_be_oblong =
        how->method == GPUARR_METHOD_SVD || how->method == GPUARR_METHOD_SVDVALS ||
        how->method == GPUARR_METHOD_QR || how->method == GPUARR_METHOD_LSTSQ;
    if (a->rank < 2 || (!may_be_oblong && a->shape[a->rank - 2] != a->shape[a->rank - 1]))
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: expected %smatrices, not shape %s",
                           how->operation, may_be_oblong ? "" : "square ", GPUARR_SHAPE_OF(a));
    GPUARR_TRY(choose_dtype(how, count, operands));
    for (int i = 0; i < count; i++)
        GPUARR_TRY(check_size(how, operands[i]->node->rank, operands[i]->node->shape));
    if (count == 1)
        return GPUARR_OK;

    const gpuarr_node *b = operands[1]->node;
    if (b->rank == 0 || b->shape[gpuarr_most(b->rank - 2, 0)] != a->shape[a->rank - 2])
        return GPUARR_FAIL(
            GPUARR_ERROR_SHAPE,
            "%s: shapes %s and %s do not fit: the right-hand side needs %" PRId64 " rows",
            how->operation, GPUARR_SHAPE_OF(a), GPUARR_SHAPE_OF(b), a->shape[a->rank - 2]);
    return GPUARR_OK;
}

static gpuarr_status give_parts(const char *operation, gpuarr_method method, const gpuarr *a,
                                int count, gpuarr **const *outputs)
{
    gpuarr_decomposition how = {.operation = operation, .method = method};
    GPUARR_TRY(check(&how, 1, &a));
    GPUARR_TRY(gpuarr_check_outputs(operation, count, outputs));
    gpuarr_scope *scope = gpuarr_compose_begin(operation, 1, &a);
    if (!scope)
        return gpuarr_failure();
    gpuarr *parts[3];
    gpuarr_decompose(how, a, NULL, parts);
    const gpuarr *const results[] = {parts[0], parts[1], parts[2]};
    return gpuarr_compose_end_all(operation, scope, count, results, outputs);
}

static gpuarr *give_part(const char *operation, gpuarr_method method, const gpuarr *a)
{
    gpuarr *result = NULL;
    gpuarr **const output = &result;
    give_parts(operation, method, a, 1, &output);
    return result;
}

gpuarr_status gpuarr_svd(const gpuarr *a, gpuarr **u, gpuarr **s, gpuarr **vh)
{
    gpuarr **const outputs[] = {u, s, vh};
    return give_parts("svd", GPUARR_METHOD_SVD, a, 3, outputs);
}

gpuarr *gpuarr_svdvals(const gpuarr *a)
{
    return give_part("svdvals", GPUARR_METHOD_SVDVALS, a);
}

gpuarr *gpuarr_inv(const gpuarr *a)
{
    return give_part("inv", GPUARR_METHOD_INVERSE, a);
}

gpuarr *gpuarr_cholesky(const gpuarr *a)
{
    return give_part("cholesky", GPUARR_METHOD_CHOLESKY, a);
}

gpuarr *gpuarr_det(const gpuarr *a)
{
    return give_part("det", GPUARR_METHOD_DET, a);
}

gpuarr_status gpuarr_slogdet(const gpuarr *a, gpuarr **sign, gpuarr **logarithm)
{
    gpuarr **const outputs[] = {sign, logarithm};
    return give_parts("slogdet", GPUARR_METHOD_SLOGDET, a, 2, outputs);
}

gpuarr_status gpuarr_qr(const gpuarr *a, gpuarr **q, gpuarr **r)
{
    gpuarr **const outputs[] = {q, r};
    return give_parts("qr", GPUARR_METHOD_QR, a, 2, outputs);
}

gpuarr_status gpuarr_eigh(const gpuarr *a, gpuarr **values, gpuarr **vectors)
{
    gpuarr **const outputs[] = {values, vectors};
    return give_parts("eigh", GPUARR_METHOD_EIGH, a, 2, outputs);
}

gpuarr *gpuarr_eigvalsh(const gpuarr *a)
{
    return give_part("eigvalsh", GPUARR_METHOD_EIGVALSH, a);
}

/* One matrix is factored once, with all of `b` side by side. `shape` is the result's. */
static const gpuarr *solve_side_by_side(const gpuarr_decomposition *how, const gpuarr *a,
                                        const gpuarr *b, int rank, const int64_t *shape)
{
    const gpuarr *rows_first = gpuarr_moveaxis(b, -2, 0);
    if (!rows_first)
        return NULL;
    const int64_t n = shape[rank - 2];
    gpuarr *results[3];
    gpuarr_decompose(*how, gpuarr_reshape(a, 2, (const int64_t[]){n, n}),
                     gpuarr_reshape(rows_first, 2, (const int64_t[]){n, b->node->size / n}),
                     results);
    const gpuarr *x = gpuarr_reshape(results[0], rows_first->node->rank, rows_first->node->shape);
    return gpuarr_reshape(gpuarr_moveaxis(x, 0, -2), rank, shape);
}

static const gpuarr *solve_matrices(const gpuarr_decomposition *how, const gpuarr *a,
                                    const gpuarr *b)
{
    if (!b)
        return NULL;
    int64_t shape[GPUARR_MAX_DIMS];
    int rank = a->node->rank - 2;
    memcpy(shape, a->node->shape, (size_t)rank * sizeof *shape);
    if (!gpuarr_shape_broadcast(&rank, shape, b->node->rank - 2, b->node->shape))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "solve: the batches of shapes %s and %s do not broadcast",
                                GPUARR_SHAPE_OF(a->node), GPUARR_SHAPE_OF(b->node));
    const int64_t n = a->node->shape[a->node->rank - 1];
    shape[rank++] = n;
    shape[rank++] = b->node->shape[b->node->rank - 1];
    if (check_size(how, rank, shape) != GPUARR_OK)
        return NULL;
    if (b->node->size > 0 && a->node->size == n * n && b->node->size / n <= INT32_MAX)
        return solve_side_by_side(how, a, b, rank, shape);

    const gpuarr *sides = gpuarr_broadcast_to(b, rank, shape);
    shape[rank - 1] = n;
    if (check_size(how, rank, shape) != GPUARR_OK)
        return NULL;
    gpuarr *results[3];
    gpuarr_decompose(*how, gpuarr_broadcast_to(a, rank, shape), sides, results);
    return results[0];
}

gpuarr *gpuarr_solve(const gpuarr *a, const gpuarr *b)
{
    const gpuarr *const operands[] = {a, b};
    gpuarr_decomposition how = {.operation = "solve", .method = GPUARR_METHOD_SOLVE};
    if (check(&how, 2, operands) != GPUARR_OK)
        return NULL;
    gpuarr_scope *scope = gpuarr_compose_begin("solve", 2, operands);
    if (!scope)
        return NULL;
    const bool is_vector = b->node->rank == 1;
    const gpuarr *x = solve_matrices(&how, a, is_vector ? gpuarr_expand_dims(b, 1) : b);
    return gpuarr_compose_end("solve", scope, is_vector ? gpuarr_slice_at(x, -1, 0) : x);
}

/* The four results of gpuarr_lstsq_all. As in NumPy, the work is in double precision: in single,
 * the default cutoff for a million rows would drop values of a tenth of the largest. */
static void fit(gpuarr_decomposition how, const gpuarr *a, const gpuarr *b, const gpuarr **results)
{
    const gpuarr_dtype dtype = how.dtype, real = gpuarr_part_dtype(dtype);
    how.dtype = gpuarr_promote(dtype, GPUARR_F64);
    const bool is_vector = b->node->rank == 1;
    const gpuarr *sides = is_vector ? gpuarr_expand_dims(b, 1) : b;
    gpuarr *parts[3];
    if (!is_vector && b->node->shape[1] == 0) {
        /* There is still a rank, which LAPACK finds only if it has a side. */
        const int64_t shape[] = {b->node->shape[0], 1};
        gpuarr_decompose(how, a, gpuarr_broadcast_to(gpuarr_scalar(0), 2, shape), parts);
        parts[0] = gpuarr_slice_axis(parts[0], 1, 0, 0, 1);
    } else {
        gpuarr_decompose(how, a, sides, parts);
    }
    const gpuarr *misses = gpuarr_sub(sides, gpuarr_matmul(a, parts[0]));
    const gpuarr *sizes = gpuarr_is_complex(dtype) ? gpuarr_abs(misses) : misses;
    const gpuarr *sums = gpuarr_sum_axes(gpuarr_mul(sizes, sizes), 1, (const int[]){0}, false);
    results[0] = gpuarr_as(is_vector ? gpuarr_slice_at(parts[0], 1, 0) : parts[0], dtype);
    results[1] = gpuarr_as(sums, real);
    results[2] = gpuarr_as(parts[1], GPUARR_I32);
    results[3] = gpuarr_as(parts[2], real);
}

static gpuarr_status least_squares(const gpuarr *a, const gpuarr *b, double rcond, int count,
                                   gpuarr **const *outputs)
{
    const gpuarr *const operands[] = {a, b};
    gpuarr_decomposition how = {.operation = "lstsq", .method = GPUARR_METHOD_LSTSQ};
    GPUARR_TRY(check(&how, 2, operands));
    GPUARR_TRY(gpuarr_check_outputs("lstsq", count, outputs));
    if (a->node->rank > 2 || b->node->rank > 2)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "lstsq: it takes no batch, but the shapes are %s and %s",
                           GPUARR_SHAPE_OF(a->node), GPUARR_SHAPE_OF(b->node));
    if (!(rcond < 1))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "lstsq: rcond must be less than 1, not %g",
                           rcond);
    const double longer = (double)gpuarr_most(a->node->shape[0], a->node->shape[1]);
    how.cutoff = rcond < 0 ? DBL_EPSILON * longer : rcond;

    gpuarr_scope *scope = gpuarr_compose_begin("lstsq", 2, operands);
    if (!scope)
        return gpuarr_failure();
    const gpuarr *results[4];
    fit(how, a, b, results);
    return gpuarr_compose_end_all("lstsq", scope, count, results, outputs);
}

gpuarr *gpuarr_lstsq(const gpuarr *a, const gpuarr *b)
{
    gpuarr *x = NULL;
    gpuarr **const output = &x;
    least_squares(a, b, -1, 1, &output);
    return x;
}

gpuarr_status gpuarr_lstsq_all(const gpuarr *a, const gpuarr *b, double rcond, gpuarr **x,
                               gpuarr **residuals, gpuarr **rank, gpuarr **s)
{
    gpuarr **const outputs[] = {x, residuals, rank, s};
    return least_squares(a, b, rcond, 4, outputs);
}
