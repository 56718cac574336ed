/* Products with vectors and matrices, on every back end. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../harness/backends.h"
#include "suite.h"

#define CONTEXT_OF(backend) test_own(test_context((test_backend)(backend)))

static bool takes_everything(int backend)
{
    return !test_is_device((test_backend)backend) || test_full();
}

START_TEST(rows_of_every_spread)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    test_random random = {1};
    static const int64_t sizes[][3] = {{1, 1, 1},       {7, 9, 20},         {255, 40, 1},
                                       {3000, 50, 400}, {900, 1100, 30000}, {5, 400000, 300000}};
    for (spread how = 0; how < SPREAD_COUNT; how++) {
        for (int i = 0; i < COUNT_OF(sizes); i++) {
            triplets t = random_triplets(&random, how, sizes[i][0], sizes[i][1], sizes[i][2]);
            gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
            for (int64_t width = 0; width <= 5; width += 5) {
                check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, t.columns, width),
                              false);
                check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, t.rows, width), true);
            }
            gpuarr_sparse_free(a);
            free_triplets(&t);
        }
    }
}
END_TEST

/* A row of `length` ones ends before, at and after the edge of a span, and of a larger piece. */
START_TEST(rows_that_end_at_the_edges_of_pieces)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    test_random random = {2};
    for (int64_t edge = 256; edge <= 8192; edge *= 2) {
        for (int64_t length = edge - 2; length <= edge + 1; length++) {
            triplets t = random_triplets(&random, SPREAD_EVEN, 3, length, 3 * length);
            for (int64_t i = 0; i < t.count; i++) {
                t.row[i] = i / length;
                t.column[i] = i % length;
            }
            gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
            check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, length, 0), false);
            check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, length, 7), false);
            gpuarr_sparse_free(a);
            free_triplets(&t);
        }
    }
}
END_TEST

START_TEST(every_width_and_type)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    test_random random = {3};
    static const gpuarr_dtype dtypes[] = {GPUARR_F64, GPUARR_F32, GPUARR_I64};
    static const int64_t widths[] = {48, 0, 1, 2, 3, 4, 6, 8, 12, 23, 64, 130};
    triplets t = random_triplets(&random, SPREAD_SKEWED, 300, 2000, 12000);
    for (int i = 0; i < (takes_everything(_i) ? COUNT_OF(dtypes) : 1); i++) {
        gpuarr_sparse *a = matrix_from_host(ctx, &t, dtypes[i]);
        for (int k = 0; k < (takes_everything(_i) ? COUNT_OF(widths) : 1); k++)
            check_product(&t, a, random_dense(ctx, &random, dtypes[i], t.columns, widths[k]),
                          false);
        gpuarr_sparse_free(a);
    }
    free_triplets(&t);
}
END_TEST

START_TEST(views)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    test_random random = {4};
    static const char *const texts[] = {
        /* Read in place. */
        "v[3:103]", "v[150:50:-1]", "broadcast_to(v[9], 100)", "m[7:107, 2:7]", "m[199::-2, 1:8]",
        "broadcast_to(m[5, :5], (100, 5))",
        /* Copied, or read in other strips. */
        "v[::2]", "m[:100, 3]", "m[:8, :100].T", "m[:100, ::-1]", "m[:100, 4:20]", "m[:100, 2:6]",
        "broadcast_to(v[:100, None], (100, 4))", "ones(100, float32)", "v[:100] * 2"};
    triplets t = random_triplets(&random, SPREAD_SKEWED, 80, 100, 3000);
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    const gpuarr *v = random_dense(ctx, &random, GPUARR_F32, 200, 0);
    const gpuarr *m = random_dense(ctx, &random, GPUARR_F32, 200, 104);
    for (int i = 0; i < (takes_everything(_i) ? COUNT_OF(texts) : 6); i++)
        check_product(&t, a, GPUARR_EXPR(ctx, texts[i], v, m), false);
    gpuarr_sparse_free(a);
    free_triplets(&t);
}
END_TEST

/* A broadcast is as tall as need be, and takes no memory. */
START_TEST(indices_past_32_bits)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    test_random random = {5};
    triplets t = random_triplets(&random, SPREAD_SKEWED, 50, INT64_C(1) << 40, 20000);
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    ck_assert_int_eq(gpuarr_dtype_of(gpuarr_sparse_column_indices(a)), GPUARR_I64);
    for (int64_t width = 1; width <= (takes_everything(_i) ? 5 : 1); width += 4) {
        const gpuarr *row = random_dense(ctx, &random, GPUARR_F32, 1, width);
        double *factors = doubles_of(row), expected[50 * 5] = {0};
        for (int64_t i = 0; i < t.count * width; i++)
            expected[t.row[i / width] * width + i % width] +=
                t.value[i / width] * factors[i % width];
        assert_elements(
            computed(gpuarr_sparse_matmul(a, gpuarr_broadcast_to(row, SHAPE(t.columns, width)))),
            t.rows * width, expected);
        free(factors);
    }
    gpuarr_sparse_free(a);
    free_triplets(&t);
}
END_TEST

/* Column 0 is the one that idle work-items read. */
START_TEST(places_without_entries_add_nothing)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    const triplets t = {4, 4, 3, (int64_t[]){0, 2, 3}, (int64_t[]){1, 3, 2}, (double[]){2, 1, 5}};
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    const float x[] = {NAN, 3, 4, INFINITY};
    assert_elements(
        computed(gpuarr_sparse_matmul(a, gpuarr_from_host(ctx, x, GPUARR_F32, SHAPE(4)))), 4,
        (double[]){6, 0, INFINITY, 20});
    gpuarr_sparse_free(a);
}
END_TEST

/* Each turn has another number of threads, and finds the last one's buffers in the pool. */
START_TEST(a_loop_repeats_exactly_and_makes_nothing)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    test_random random = {6};
    triplets t = random_triplets(&random, SPREAD_SKEWED, 2000, 90000, 200000);
    for (int64_t i = 0; i < t.count; i++)
        t.value[i] = (float)test_random_real(&random, 0, 1);
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    const gpuarr *x = random_dense(ctx, &random, GPUARR_F32, t.columns, 0);
    const gpuarr *y = random_dense(ctx, &random, GPUARR_F32, t.rows, 0);
    float results[2][2000];
    for (int turn = 0; turn < 5; turn++) {
        assert_ok(gpuarr_set_threads(ctx, 1 + turn));
        const test_counters before = test_counters_of(ctx);
        gpuarr *right = gpuarr_sparse_matmul(a, x), *left = gpuarr_matmul_sparse(y, a);
        assert_ok(gpuarr_eval(left));
        assert_ok(gpuarr_to_host(right, results[turn > 0], sizeof results[0]));
        gpuarr_free(right);
        gpuarr_free(left);
        test_assert_ran_on(&before, (test_backend)_i);
        ck_assert_int_eq(test_launches(&before), 2);
        if (turn == 0)
            continue;
        ck_assert_mem_eq(results[0], results[1], sizeof results[0]);
        assert_steady(&before);
    }
    gpuarr_sparse_free(a);
    free_triplets(&t);
}
END_TEST

/* Added one after another in float32, a million tenths are out by a hundredth of their sum. */
START_TEST(a_long_row_is_summed_accurately)
{
    gpuarr_context *ctx = CONTEXT_OF(_i);
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_policy(scope, GPUARR_POLICY_HOST));
    gpuarr_sparse *a =
        gpuarr_sparse_from_dense(gpuarr_full(ctx, 0.1, GPUARR_F32, SHAPE(1, 1000000)));
    gpuarr_scope_end(scope, NULL);
    const gpuarr *one = gpuarr_from_host(ctx, &(float){1}, GPUARR_F32, 0, NULL);
    const gpuarr *product = gpuarr_sparse_matmul(a, gpuarr_broadcast_to(one, SHAPE(1000000)));
    double sum = 0;
    assert_ok(gpuarr_item(computed(product), &sum));
    ck_assert_double_eq_tol(sum, 1e5, 1e5 * 1e-4);
    gpuarr_sparse_free(a);
}
END_TEST

START_TEST(types_and_empty_operands)
{
    gpuarr_context *ctx = CONTEXT_OF(TEST_HOST);
    static const char *const truths[] = {
        "csr_array([[1j, 0], [2, 3 - 1j]]) @ [2, 1 + 1j] == [2j, 8 + 2j]",
        "csr_array([[1j, 0], [2, 3 - 1j]]) @ [2, 1] == [2j, 7 - 1j]",
        "[1j, 1] @ csr_array([[1, 0], [2, 3]]) == [2 + 1j, 3]",
        "csr_array([[100, 100]], dtype=int8) @ int8([1, 1]) == -56",
        "csr_array([[2**62 + 1, 0]]) @ [1, 1] == 2**62 + 1",
        "csr_array([[True, True], [False, True]]) @ [True, False] == [True, False]",
        "csr_array([[1, 2]]) @ [0.5, 0.25] == 1",
        "csr_array((2, 3)) @ ones(3) == [0, 0]",
        "csr_array((2, 0)) @ ones((0, 1)) == [[0], [0]]",
        "array(shape(csr_array((0, 3)) @ ones((3, 2)))) == [0, 2]",
        "array(shape(csr_array(eye(3)) @ ones((3, 0)))) == [3, 0]",
        "array(shape(ones((0, 3)) @ csr_array(eye(3)))) == [0, 3]",
    };
    for (int i = 0; i < COUNT_OF(truths); i++)
        assert_holds(ctx, NULL, truths[i]);

    for (gpuarr_dtype left = GPUARR_BOOL; left <= GPUARR_C128; left++) {
        const gpuarr *ones = gpuarr_ones(ctx, left, SHAPE(2, 2));
        gpuarr_sparse *a = gpuarr_sparse_from_dense(ones);
        for (gpuarr_dtype right = GPUARR_BOOL; right <= GPUARR_C128; right++) {
            const gpuarr *b = gpuarr_ones(ctx, right, SHAPE(2));
            ck_assert_int_eq(gpuarr_dtype_of(gpuarr_sparse_matmul(a, b)),
                             gpuarr_dtype_of(gpuarr_matmul(ones, b)));
        }
        gpuarr_sparse_free(a);
    }
}
END_TEST

START_TEST(bad_operands)
{
    gpuarr_context *ctx = CONTEXT_OF(TEST_HOST);
    gpuarr_sparse *a = gpuarr_sparse_from_dense(gpuarr_ones(ctx, GPUARR_F32, SHAPE(2, 3)));
    const gpuarr *pair = gpuarr_ones(ctx, GPUARR_F32, SHAPE(2));
    assert_error(!gpuarr_sparse_matmul(a, pair), GPUARR_ERROR_SHAPE, "sparse_matmul",
                 "(2, 3) and (2,)");
    assert_error(!gpuarr_matmul_sparse(gpuarr_ones(ctx, GPUARR_F32, SHAPE(2, 5)), a),
                 GPUARR_ERROR_SHAPE, "matmul_sparse", "(2, 5) and (2, 3)");
    assert_error(!gpuarr_sparse_matmul(a, gpuarr_scalar(1)), GPUARR_ERROR_SHAPE, "1-d or 2-d");
    assert_error(!gpuarr_sparse_matmul(a, gpuarr_ones(ctx, GPUARR_F32, SHAPE(3, 3, 3))),
                 GPUARR_ERROR_SHAPE, "1-d or 2-d", "(3, 3, 3)");
    assert_error(!gpuarr_matmul_sparse(gpuarr_ones(CONTEXT_OF(TEST_HOST), GPUARR_F32, SHAPE(2)), a),
                 GPUARR_ERROR_ARGUMENT, "different contexts");
    assert_error(!gpuarr_sparse_matmul(gpuarr_sparse_from_dense(pair), pair), GPUARR_ERROR_SHAPE,
                 "sparse_from_dense");
    assert_error(!gpuarr_matmul_sparse(NULL, a), GPUARR_ERROR_ARGUMENT, "NULL");

    const gpuarr *pending = gpuarr_matmul_sparse(pair, a);
    gpuarr_sparse_free(a);
    assert_elements(pending, 3, (double[]){2, 2, 2});
}
END_TEST

/* Each tape must see the values being transposed, although an earlier product has done that. */
START_TEST(one_matrix_on_several_tapes)
{
    gpuarr_context *ctx = CONTEXT_OF(TEST_HOST);
    const triplets t = {2, 3, 3, (int64_t[]){0, 1, 1}, (int64_t[]){2, 0, 2}, (double[]){1, 2, 3}};
    gpuarr_sparse *places = matrix_of(ctx, &t, GPUARR_F32);
    gpuarr *values = gpuarr_sparse_values(places);
    gpuarr *x = gpuarr_from_host(ctx, (float[]){10, 100}, GPUARR_F32, SHAPE(2));
    for (int turn = 0; turn < 2; turn++) {
        gpuarr_tape *tape = gpuarr_tape_begin();
        assert_ok(gpuarr_tape_watch(tape, values));
        assert_ok(gpuarr_tape_watch(tape, x));
        gpuarr_sparse *a = gpuarr_sparse_with_values(places, values);
        assert_ok(gpuarr_tape_pause(tape));
        assert_ok(gpuarr_eval(gpuarr_matmul_sparse(x, a)));
        assert_ok(gpuarr_tape_resume(tape));
        const gpuarr *y = gpuarr_sum(gpuarr_matmul_sparse(x, a));
        gpuarr_sparse_free(a);
        if (turn == 1)
            gpuarr_sparse_free(places);
        assert_elements(gpuarr_grad(tape, y, values), 3, (double[]){10, 100, 100});
        assert_elements(gpuarr_grad(tape, y, x), 2, (double[]){1, 5});
        assert_ok(gpuarr_tape_end(tape));
    }
}
END_TEST

typedef struct shared {
    triplets t;
    gpuarr_sparse *matrix;
    const gpuarr *vector;
} shared;

static void multiply_by_transpose(int index, void *argument)
{
    (void)index;
    const shared *s = argument;
    gpuarr_scope *scope = gpuarr_scope_begin();
    check_product(&s->t, s->matrix, s->vector, true);
    gpuarr_scope_end(scope, NULL);
}

START_TEST(threads_race_to_transpose)
{
    gpuarr_context *ctx = CONTEXT_OF(TEST_HOST);
    test_random random = {7};
    shared s = {.t = random_triplets(&random, SPREAD_EVEN, 500, 400, 50000)};
    s.matrix = matrix_of(ctx, &s.t, GPUARR_F64);
    s.vector = random_dense(ctx, &random, GPUARR_F64, s.t.rows, 0);
    test_in_threads(8, 0, multiply_by_transpose, &s);
    gpuarr_sparse_free(s.matrix);
    free_triplets(&s.t);
}
END_TEST

void add_product_tests(Suite *suite)
{
    TCase *everywhere = test_scoped_case(suite, "products");
    const TTest *const tests[] = {rows_of_every_spread,
                                  rows_that_end_at_the_edges_of_pieces,
                                  every_width_and_type,
                                  views,
                                  indices_past_32_bits,
                                  places_without_entries_add_nothing,
                                  a_loop_repeats_exactly_and_makes_nothing,
                                  a_long_row_is_summed_accurately};
    for (int i = 0; i < COUNT_OF(tests); i++)
        tcase_add_loop_test(everywhere, tests[i], TEST_HOST, TEST_BACKENDS);

    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_test(calls, types_and_empty_operands);
    tcase_add_test(calls, bad_operands);
    tcase_add_test(calls, one_matrix_on_several_tapes);
    tcase_add_test(calls, threads_race_to_transpose);
}
