/* Random matrices, and their products one triplet at a time. */
#include <math.h>
#include <stdlib.h>

#include "suite.h"

static int64_t random_row(test_random *random, spread how, int64_t rows)
{
    switch (how) {
    case SPREAD_SKEWED:
        return (int64_t)(pow(test_random_real(random, 0, 1), 12) * (double)rows) * 7 % rows;
    case SPREAD_ONE_ROW:
        return rows / 2;
    case SPREAD_ENDS:
        return test_random_int(random, 0, 1) * (rows - 1);
    default:
        return test_random_int(random, 0, rows - 1);
    }
}

triplets random_triplets(test_random *random, spread how, int64_t rows, int64_t columns,
                         int64_t count)
{
    triplets t = {rows,
                  columns,
                  count,
                  test_alloc(count, sizeof(int64_t)),
                  test_alloc(count, sizeof(int64_t)),
                  test_alloc(count, sizeof(double))};
    for (int64_t i = 0; i < count; i++) {
        t.row[i] = random_row(random, how, rows);
        t.column[i] = test_random_int(random, 0, columns - 1);
        t.value[i] = (double)test_random_int(random, -9, 9);
    }
    return t;
}

void free_triplets(triplets *t)
{
    free(t->row);
    free(t->column);
    free(t->value);
}

static gpuarr_scope *on_host(void)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_policy(scope, GPUARR_POLICY_HOST));
    return scope;
}

gpuarr_sparse *matrix_of(gpuarr_context *ctx, const triplets *t, gpuarr_dtype dtype)
{
    gpuarr_sparse *a = gpuarr_sparse_from_triplets(
        t->rows, t->columns, gpuarr_from_host(ctx, t->row, GPUARR_I64, 1, &t->count),
        gpuarr_from_host(ctx, t->column, GPUARR_I64, 1, &t->count),
        gpuarr_astype(gpuarr_from_host(ctx, t->value, GPUARR_F64, 1, &t->count), dtype));
    ck_assert_msg(a, "%s", gpuarr_last_error());
    return a;
}

gpuarr_sparse *matrix_from_host(gpuarr_context *ctx, const triplets *t, gpuarr_dtype dtype)
{
    gpuarr_scope *scope = on_host();
    gpuarr_sparse *a = matrix_of(ctx, t, dtype);
    gpuarr_sparse *transposed = gpuarr_sparse_transpose(a);
    assert_ok(gpuarr_eval(gpuarr_sparse_values(transposed)));
    gpuarr_sparse_free(transposed);
    gpuarr_scope_end(scope, NULL);
    return a;
}

gpuarr *random_dense(gpuarr_context *ctx, test_random *random, gpuarr_dtype dtype, int64_t height,
                     int64_t width)
{
    void *data = test_random_data(random, GPUARR_I32, height * (width ? width : 1));
    gpuarr_scope *scope = on_host();
    gpuarr *a = gpuarr_astype(
        gpuarr_from_host(ctx, data, GPUARR_I32, width ? 2 : 1, (const int64_t[]){height, width}),
        dtype);
    assert_ok(gpuarr_eval(a));
    free(data);
    return gpuarr_scope_end(scope, a);
}

double *doubles_of(const gpuarr *a)
{
    assert_ok(gpuarr_eval(a));
    double *elements = test_alloc(gpuarr_size(a), sizeof *elements);
    gpuarr_scope *scope = on_host();
    assert_ok(gpuarr_to_host(gpuarr_astype(a, GPUARR_F64), elements,
                             (size_t)gpuarr_size(a) * sizeof *elements));
    gpuarr_scope_end(scope, NULL);
    return elements;
}

void assert_elements(const gpuarr *a, int64_t count, const double *expected)
{
    double *elements = doubles_of(a);
    ck_assert_int_eq(gpuarr_size(a), count);
    for (int64_t i = 0; i < count; i++)
        if (elements[i] != expected[i])
            ck_abort_msg("element %lld of %lld is %g, not %g", (long long)i, (long long)count,
                         elements[i], expected[i]);
    free(elements);
}

const gpuarr *computed(const gpuarr *product)
{
    gpuarr_context *ctx = gpuarr_context_of(product);
    ck_assert_msg(ctx, "%s", gpuarr_last_error());
    const bool is_for_device = gpuarr_get_policy(ctx) == GPUARR_POLICY_DEVICE;
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(product));
    ck_assert_int_gt(test_delta(&before, is_for_device ? "device_launches" : "host_launches"), 0);
    return product;
}

void assert_holds(gpuarr_context *ctx, const gpuarr_sparse *matrix, const char *text)
{
    gpuarr *truths = gpuarr_expr_sparse(ctx, text, 0, NULL, NULL, matrix != NULL,
                                        (const char *const[]){"A"}, &matrix);
    gpuarr *all = gpuarr_all(truths);
    int64_t holds = 0;
    assert_ok(gpuarr_item_int(all, &holds));
    ck_assert_msg(holds && gpuarr_size(truths) > 0, "%s does not hold", text);
    gpuarr_free(all);
    gpuarr_free(truths);
}

void check_product(const triplets *t, const gpuarr_sparse *a, const gpuarr *b, bool is_transposed)
{
    const int64_t width = gpuarr_ndim(b) == 2 ? gpuarr_shape(b)[1] : 1;
    const int64_t height = is_transposed ? t->columns : t->rows;
    const int64_t *to = is_transposed ? t->column : t->row;
    const int64_t *from = is_transposed ? t->row : t->column;
    double *dense = doubles_of(b);
    double *expected = test_alloc(height * width, sizeof *expected);
    for (int64_t i = 0; i < t->count; i++)
        for (int64_t k = 0; k < width; k++)
            expected[to[i] * width + k] += t->value[i] * dense[from[i] * width + k];

    const gpuarr *product = is_transposed
                                ? gpuarr_transpose(gpuarr_matmul_sparse(gpuarr_transpose(b), a))
                                : gpuarr_sparse_matmul(a, b);
    assert_elements(computed(product), height * width, expected);
    ck_assert_int_eq(gpuarr_ndim(product), gpuarr_ndim(b));
    ck_assert_int_eq(gpuarr_shape(product)[0], height);
    free(dense);
    free(expected);
}
