/* What gpuarr_matmul and gpuarr_dot compute, on each back end. */
#include <math.h>
#include <stdlib.h>

#include "problem.h"

static const gpuarr_dtype floats[] = {GPUARR_F32, GPUARR_F64};

/* In the GPU's shape nearly every case is a kernel build, so by default it gets only a few here.
 * devices.c takes it through its tiles. */
static bool is_cheap(test_backend backend)
{
    return backend != TEST_GPU_SHAPE || test_full();
}

/* Devices get only the first `always` problems by default, for the same reason. */
static void check_all(test_backend backend, const problem *problems, int count, int always)
{
    gpuarr_context *ctx = test_own(test_context(backend));
    const bool all = backend == TEST_HOST || test_full();
    for (int i = 0; i < (all ? count : always); i++)
        problem_check(ctx, backend, &problems[i]);
}

START_TEST(sizes_around_tile_edges)
{
    static const int64_t sizes[][3] = {{33, 31, 17},   {31, 33, 1},   {63, 65, 15}, {64, 64, 16},
                                       {7, 9, 259},    {257, 35, 33}, {9, 513, 31}, {130, 129, 513},
                                       {64, 64, 1797}, {2, 300, 5},   {300, 2, 5},  {2, 2, 2}};
    gpuarr_context *ctx = test_own(test_context(_i));
    for (int type = 0; type < (is_cheap(_i) ? 2 : 1); type++)
        for (int i = 0; i < (is_cheap(_i) ? COUNT_OF(sizes) : 2); i++)
            problem_check_plain(ctx, _i, floats[type], sizes[i][0], sizes[i][1], sizes[i][2]);
}

START_TEST(views_on_either_side)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const int kinds = is_cheap(_i) ? VIEW_COUNT : VIEW_REVERSED;
    for (int a = 0; a < kinds; a++)
        for (int b = 0; b < kinds; b++)
            problem_check(ctx, _i,
                          &(problem){GPUARR_F32, OPERAND(a, 2, 31, 21), OPERAND(b, 2, 21, 30)});
}

START_TEST(batches_broadcast)
{
    static const problem problems[] = {
        {GPUARR_F32, DENSE(5, 30, 9), DENSE(5, 9, 31)},
        {GPUARR_F32, DENSE(30, 9), DENSE(3, 9, 31)},
        {GPUARR_F32, DENSE(3, 10, 9), DENSE(9, 31)},
        {GPUARR_F32, OPERAND(VIEW_SHIFTED, 3, 30, 9), DENSE(9, 31)},
        {GPUARR_F32, DENSE(3, 1, 30, 9), DENSE(4, 9, 31)},
        {GPUARR_F32, DENSE(2, 1, 3, 30, 9), OPERAND(VIEW_REVERSED_BATCH, 4, 1, 9, 31)},
        {GPUARR_F32, DENSE(500, 3, 3), DENSE(500, 3, 3)},
        {GPUARR_F64, DENSE(3, 1, 30, 9), OPERAND(VIEW_TRANSPOSED, 4, 9, 31)},
        {GPUARR_F32, DENSE(101, 40, 40), DENSE(101, 40, 40)},
    };
    check_all(_i, problems, COUNT_OF(problems), 7);
}

START_TEST(vectors)
{
    static const problem problems[] = {
        {GPUARR_F32, DENSE(37, 101), DENSE(101)},
        {GPUARR_F32, DENSE(101), DENSE(101, 37)},
        {GPUARR_F32, DENSE(1001), DENSE(1001)},
        {GPUARR_F32, DENSE(1, 1), DENSE(1, 1)},
        {GPUARR_F32, DENSE(37, 1), DENSE(1)},
        {GPUARR_F32, DENSE(1), OPERAND(VIEW_SHIFTED_TRANSPOSED, 1, 37)},
        {GPUARR_F32, OPERAND(VIEW_TRANSPOSED, 37, 101), OPERAND(VIEW_EVERY_OTHER, 101)},
        {GPUARR_F32, OPERAND(VIEW_EVERY_OTHER, 101), OPERAND(VIEW_SHIFTED_TRANSPOSED, 101, 37)},
        {GPUARR_F64, OPERAND(VIEW_SHIFTED, 37, 101), OPERAND(VIEW_REVERSED, 101)},
        {GPUARR_F64, OPERAND(VIEW_SHIFTED_TRANSPOSED, 1, 101), OPERAND(VIEW_INSET, 101, 37)},
        {GPUARR_F64, DENSE(37, 101), OPERAND(VIEW_SHIFTED, 101, 1)},
        {GPUARR_F32, OPERAND(VIEW_TRANSPOSED, 3, 37, 11), DENSE(11)},
        {GPUARR_F32, DENSE(11), DENSE(2, 3, 11, 37)},
        {GPUARR_F32, DENSE(50, 1, 11), DENSE(50, 11, 1)},
        {GPUARR_F32, DENSE(300, 2052), DENSE(2052)},
        {GPUARR_F32, OPERAND(VIEW_SHIFTED, 2051), OPERAND(VIEW_INSET, 2051, 300)},
        {GPUARR_F32, DENSE(3, 100000), DENSE(100000)},
        {GPUARR_F64, DENSE(100001), DENSE(100001, 6)},
        {GPUARR_F64, DENSE(5000, 2), DENSE(2)},
        {GPUARR_F32, DENSE(3), DENSE(3, 5000)},
    };
    check_all(_i, problems, COUNT_OF(problems), 3);
}

/* A GPU reads them as they are, and the rest widen them. */
START_TEST(halves)
{
    static const problem problems[] = {
        {GPUARR_F16, OPERAND(VIEW_SHIFTED, 3, 1, 30, 21), OPERAND(VIEW_TRANSPOSED, 2, 21, 31)},
        {GPUARR_F16, DENSE(32, 100), OPERAND(VIEW_INSET, 100, 28)},
        {GPUARR_F16, OPERAND(VIEW_REVERSED_BATCH, 3, 30, 21), OPERAND(VIEW_EVERY_OTHER, 21, 31)},
        {GPUARR_F16, DENSE(30, 1), OPERAND(VIEW_SHIFTED_TRANSPOSED, 1, 31)},
        {GPUARR_F16, DENSE(37, 100), DENSE(100)},
        {GPUARR_F16, OPERAND(VIEW_EVERY_OTHER, 101), DENSE(101, 37)},
        {GPUARR_F16, DENSE(50, 1, 11), DENSE(50, 11, 1)},
    };
    check_all(_i, problems, COUNT_OF(problems), 1);
}

START_TEST(integers_and_booleans)
{
    static const problem problems[] = {
        {GPUARR_I32, DENSE(19, 23), DENSE(23, 21)},
        {GPUARR_BOOL, DENSE(19, 23), DENSE(23, 21)},
        {GPUARR_I64, OPERAND(VIEW_REVERSED, 3, 19, 23), OPERAND(VIEW_TRANSPOSED, 23, 21)},
        {GPUARR_I32, OPERAND(VIEW_EVERY_OTHER, 19, 23), DENSE(23)},
        {GPUARR_BOOL, DENSE(3, 5000), OPERAND(VIEW_TRANSPOSED, 5000, 2)},
    };
    check_all(_i, problems, COUNT_OF(problems), 2);
}

START_TEST(empty_extents)
{
    static const problem problems[] = {
        {GPUARR_F32, DENSE(2, 0), DENSE(0, 3)},       {GPUARR_F32, DENSE(0, 4), DENSE(4, 3)},
        {GPUARR_F64, DENSE(2, 4), DENSE(4, 0)},       {GPUARR_F32, DENSE(0), DENSE(0)},
        {GPUARR_I32, DENSE(0, 2, 4), DENSE(1, 4, 3)},
    };
    check_all(_i, problems, COUNT_OF(problems), COUNT_OF(problems));
}

START_TEST(recycled_nan_stays_out)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    problem_poison_pool(ctx, 37);
    problem_check(ctx, _i, &(problem){GPUARR_F32, DENSE(37, 101), DENSE(101)});
    problem_poison_pool(ctx, 37);
    problem_check(ctx, _i, &(problem){GPUARR_F32, DENSE(101), DENSE(101, 37)});
    problem_poison_pool(ctx, 30 * 31);
    problem_check_plain(ctx, _i, GPUARR_F32, 30, 31, 9);
}

enum {
    SIDE = 31
};

/* Kernels pad a short step with zeros and read an edge's last line again. Neither may spread. */
START_TEST(infinity_and_nan_reach_only_their_lines)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    float a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        a[i / SIDE][i % SIDE] = b[i / SIDE][i % SIDE] = 1;
    a[SIDE - 1][SIDE - 1] = a[3][0] = INFINITY;
    b[SIDE / 2][SIDE - 1] = NAN;
    b[0][5] = 0;
    assert_ok(gpuarr_to_host(gpuarr_matmul(gpuarr_from_host(ctx, a, GPUARR_F32, SHAPE(SIDE, SIDE)),
                                           gpuarr_from_host(ctx, b, GPUARR_F32, SHAPE(SIDE, SIDE))),
                             c, sizeof c));
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int row = i / SIDE, column = i % SIDE;
        const bool nan = column == SIDE - 1 || (row == 3 && column == 5);
        const float expected =
            row == 3 || row == SIDE - 1 ? INFINITY : (float)(SIDE - (column == 5));
        if (nan ? !isnan(c[row][column]) : c[row][column] != expected)
            ck_abort_msg("element %d, %d is %g", row, column, c[row][column]);
    }
    test_assert_ran_on(&before, _i);
}

/* A matrix that moves each row down by one, so its powers are known. */
START_TEST(a_matrix_may_be_replaced_by_its_square)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    float data[SIDE][SIDE] = {{0}};
    for (int i = 0; i < SIDE; i++)
        data[i][(i + 1) % SIDE] = 2;
    gpuarr *a = gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(SIDE, SIDE));
    for (int round = 0; round < 3; round++) {
        gpuarr *square = gpuarr_matmul(a, a);
        assert_ok(gpuarr_assign(a, square));
        gpuarr_free(square);
    }
    assert_ok(gpuarr_to_host(a, data, sizeof data));
    for (int i = 0; i < SIDE * SIDE; i++)
        if (data[i / SIDE][i % SIDE] != (i % SIDE == (i / SIDE + 8) % SIDE ? 256.0f : 0.0f))
            ck_abort_msg("element %d is %g", i, data[i / SIDE][i % SIDE]);
    test_assert_ran_on(&before, _i);
}

START_TEST(broadcast_views_are_operands)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *row = gpuarr_from_host(ctx, (float[]){1, 2, 3}, GPUARR_F32, SHAPE(3));
    const gpuarr *rows = gpuarr_broadcast_to(row, SHAPE(SIDE, 3));
    float c[SIDE * SIDE];
    assert_ok(gpuarr_to_host(gpuarr_matmul(rows, gpuarr_transpose(rows)), c, sizeof c));
    for (int i = 0; i < SIDE * SIDE; i++)
        if (c[i] != 14)
            ck_abort_msg("element %d is %g", i, c[i]);
    test_assert_ran_on(&before, _i);
}

/* The host computes half of such a product. Small integers keep the sums exact. */
START_TEST(a_matrix_by_its_own_transpose)
{
    enum {
        N = 133,
        K = 150
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const bool by_columns = _i % 2;
    int32_t *x = test_random_data(&(test_random){7}, GPUARR_I32, N * K);
    const gpuarr *stored = gpuarr_astype(
        gpuarr_from_host(ctx, x, GPUARR_I32, SHAPE(by_columns ? K : N, by_columns ? N : K)),
        floats[_i / 2]);
    assert_ok(gpuarr_eval(stored));
    const gpuarr *a = by_columns ? gpuarr_transpose(stored) : stored;
    static int32_t c[N * N];
    assert_ok(gpuarr_to_host(gpuarr_astype(gpuarr_matmul(a, gpuarr_transpose(a)), GPUARR_I32), c,
                             sizeof c));
    const int line = by_columns ? 1 : K, step = by_columns ? N : 1;
    for (int i = 0; i < N * N; i++) {
        int32_t sum = 0;
        for (int j = 0; j < K; j++)
            sum += x[i / N * line + j * step] * x[i % N * line + j * step];
        if (c[i] != sum)
            ck_abort_msg("element %d is %d, not %d", i, c[i], sum);
    }
    free(x);
}

START_TEST(any_number_of_threads)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_ok(gpuarr_set_threads(ctx, _i));
    problem_check_plain(ctx, TEST_HOST, GPUARR_F32, 200, 210, 220);
    problem_check(ctx, TEST_HOST, &(problem){GPUARR_F32, DENSE(3, 150, 99), DENSE(3, 99, 140)});
    problem_check(ctx, TEST_HOST, &(problem){GPUARR_F64, DENSE(997, 12, 13), DENSE(997, 13, 14)});
}

static gpuarr_context *host;

static void open_host(void)
{
    host = test_own(test_context(TEST_HOST));
}

START_TEST(types_are_promoted)
{
    static const gpuarr_dtype cases[][3] = {{GPUARR_I32, GPUARR_F32, GPUARR_F64},
                                            {GPUARR_BOOL, GPUARR_F32, GPUARR_F32},
                                            {GPUARR_I64, GPUARR_I32, GPUARR_I64},
                                            {GPUARR_F32, GPUARR_F64, GPUARR_F64}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const gpuarr *c = gpuarr_matmul(gpuarr_ones(host, cases[i][0], SHAPE(2, 5)),
                                        gpuarr_full(host, 3, cases[i][1], SHAPE(5, 4)));
        double total = 0;
        ck_assert_int_eq(gpuarr_dtype_of(c), cases[i][2]);
        assert_ok(gpuarr_item(gpuarr_sum(c), &total));
        ck_assert_double_eq(total, 2 * 4 * 15);
    }
}

START_TEST(integers_wrap_around)
{
    const gpuarr *a =
        gpuarr_from_host(host, (int32_t[]){65536, INT32_MAX, 1}, GPUARR_I32, SHAPE(3));
    const gpuarr *b = gpuarr_from_host(host, (int32_t[]){65536, 1, 1}, GPUARR_I32, SHAPE(3));
    int64_t got = 0;
    assert_ok(gpuarr_item_int(gpuarr_matmul(a, b), &got));
    ck_assert_int_eq(got, INT32_MIN);
}

static const gpuarr *counting(int ndim, const int64_t *shape)
{
    const int64_t size = gpuarr_size(gpuarr_zeros(host, GPUARR_F64, ndim, shape));
    return gpuarr_reshape(gpuarr_arange_int(host, 0, size, 1, GPUARR_F64), ndim, shape);
}

/* Where matmul pairs the matrices of two batches, dot takes every one by every other. */
START_TEST(dot_crosses_batches)
{
    double c[2][3][5][6];
    const gpuarr *dot = gpuarr_dot(counting(SHAPE(2, 3, 4)), counting(SHAPE(5, 4, 6)));
    ck_assert_int_eq(gpuarr_ndim(dot), 4);
    ck_assert_mem_eq(gpuarr_shape(dot), ((int64_t[]){2, 3, 5, 6}), 4 * sizeof(int64_t));
    assert_ok(gpuarr_to_host(dot, c, sizeof c));
    for (int i = 0; i < 2 * 3 * 5 * 6; i++) {
        const int row = i / 30, matrix = i / 6 % 5, column = i % 6;
        int sum = 0;
        for (int j = 0; j < 4; j++)
            sum += (row * 4 + j) * (matrix * 24 + j * 6 + column);
        ck_assert_double_eq(c[row / 3][row % 3][matrix][column], sum);
    }
}

START_TEST(dot_of_vectors_and_scalars)
{
    double one = 0, two[2] = {0}, three[3] = {0};
    assert_ok(gpuarr_item(gpuarr_dot(counting(SHAPE(4)), counting(SHAPE(4))), &one));
    ck_assert_double_eq(one, 14);
    assert_ok(
        gpuarr_to_host(gpuarr_dot(counting(SHAPE(2, 3)), counting(SHAPE(3))), two, sizeof two));
    ck_assert(two[0] == 5 && two[1] == 14);
    assert_ok(
        gpuarr_to_host(gpuarr_dot(counting(SHAPE(2)), counting(SHAPE(2, 3))), three, sizeof three));
    ck_assert(three[0] == 3 && three[1] == 4 && three[2] == 5);
    assert_ok(
        gpuarr_to_host(gpuarr_dot(gpuarr_scalar(3), counting(SHAPE(3))), three, sizeof three));
    ck_assert(three[0] == 0 && three[1] == 3 && three[2] == 6);
}

START_TEST(shapes_that_do_not_fit_are_named)
{
    const gpuarr *a = counting(SHAPE(2, 3));
    assert_error(!gpuarr_matmul(a, counting(SHAPE(4, 5))), GPUARR_ERROR_SHAPE, "matmul", "(2, 3)",
                 "(4, 5)");
    assert_error(!gpuarr_matmul(a, counting(SHAPE(1, 5))), GPUARR_ERROR_SHAPE, "matmul", "(1, 5)");
    assert_error(!gpuarr_matmul(a, counting(SHAPE(2))), GPUARR_ERROR_SHAPE, "matmul", "(2,)");
    assert_error(!gpuarr_matmul(counting(SHAPE(2, 2, 3)), counting(SHAPE(5, 3, 2))),
                 GPUARR_ERROR_SHAPE, "matmul");
    assert_error(!gpuarr_matmul(a, gpuarr_sum(a)), GPUARR_ERROR_SHAPE, "matmul");
    assert_error(!gpuarr_dot(a, a), GPUARR_ERROR_SHAPE, "dot", "(2, 3)");
    assert_error(!gpuarr_matmul(a, NULL), GPUARR_ERROR_ARGUMENT, "matmul");

    const gpuarr *tall = gpuarr_ones(host, GPUARR_F32, SHAPE(INT64_C(1) << 32, 1));
    assert_error(!gpuarr_matmul(tall, gpuarr_transpose(tall)), GPUARR_ERROR_LIMIT, "matmul");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("matmul");
    TCase *everywhere = test_scoped_case(suite, "back ends");
    const TTest *const on_each[] = {sizes_around_tile_edges,
                                    views_on_either_side,
                                    batches_broadcast,
                                    vectors,
                                    halves,
                                    integers_and_booleans,
                                    empty_extents,
                                    recycled_nan_stays_out,
                                    infinity_and_nan_reach_only_their_lines,
                                    a_matrix_may_be_replaced_by_its_square,
                                    broadcast_views_are_operands};
    for (int i = 0; i < COUNT_OF(on_each); i++)
        tcase_add_loop_test(everywhere, on_each[i], TEST_HOST, TEST_BACKENDS);

    TCase *on_host = test_scoped_case(suite, "host");
    tcase_add_loop_test(on_host, a_matrix_by_its_own_transpose, 0, 4);
    tcase_add_loop_test(on_host, any_number_of_threads, 1, 5);

    TCase *rules = test_scoped_case(suite, "rules");
    tcase_add_checked_fixture(rules, open_host, NULL);
    tcase_add_test(rules, types_are_promoted);
    tcase_add_test(rules, integers_wrap_around);
    tcase_add_test(rules, dot_crosses_batches);
    tcase_add_test(rules, dot_of_vectors_and_scalars);
    tcase_add_test(rules, shapes_that_do_not_fit_are_named);
    return suite;
}
