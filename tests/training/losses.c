/* The losses and their gradients, against their formulas in plain C. */
#include "suite.h"

enum {
    ROWS = 37,
    MOST_CLASSES = 20000 /* too many to fold */
};

static gpuarr *gradient_of(gpuarr *(*loss)(const gpuarr *, const gpuarr *), gpuarr *a,
                           const gpuarr *b)
{
    gpuarr_tape *tape = gpuarr_tape_begin();
    assert_ok(gpuarr_tape_watch(tape, a));
    gpuarr *gradient = gpuarr_grad(tape, loss(a, b), a);
    assert_ok(gpuarr_tape_end(tape));
    return gradient;
}

START_TEST(squared_error_follows_its_formula)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    test_random random = {1};
    double a[ROWS * 3];
    double b[ROWS * 3];
    double slopes[ROWS * 3];
    gpuarr *predictions = random_array(ctx, &random, GPUARR_F32, a, SHAPE(ROWS, 3));
    const gpuarr *targets = random_array(ctx, &random, GPUARR_F32, b, SHAPE(ROWS, 3));
    double mean = 0;
    for (int i = 0; i < COUNT_OF(a); i++) {
        mean += (a[i] - b[i]) * (a[i] - b[i]) / COUNT_OF(a);
        slopes[i] = 2 * (a[i] - b[i]) / COUNT_OF(a);
    }
    assert_near(gpuarr_mean_squared_error(predictions, targets), &mean, 2e-7);
    assert_near(gradient_of(gpuarr_mean_squared_error, predictions, targets), slopes, 1e-8);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(narrow_types_do_not_overflow)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *halves =
        gpuarr_mean_squared_error(VECTOR(ctx, GPUARR_F16, 1000, -1000), gpuarr_scalar(0));
    ck_assert_int_eq(gpuarr_dtype_of(halves), GPUARR_F32);
    assert_values(halves, 1e6);
    const gpuarr *bytes =
        gpuarr_mean_squared_error(VECTOR(ctx, GPUARR_U8, 0, 7), VECTOR(ctx, GPUARR_U8, 200, 7));
    ck_assert_int_eq(gpuarr_dtype_of(bytes), GPUARR_F64);
    assert_values(bytes, 20000);
}
END_TEST

static void check_entropy(gpuarr_context *ctx, gpuarr_dtype dtype, int classes, double bound)
{
    test_random random = {(uint64_t)classes};
    double *values = test_alloc((int64_t)ROWS * classes, sizeof *values);
    double *slopes = test_alloc((int64_t)ROWS * classes, sizeof *slopes);
    gpuarr *logits = random_array(ctx, &random, dtype, values, SHAPE(ROWS, classes));
    int32_t chosen[ROWS];
    double mean = 0;
    for (ptrdiff_t row = 0; row < ROWS; row++) {
        chosen[row] = (int32_t)test_random_int(&random, 0, classes - 1);
        mean += row_entropy(values + row * classes, classes, chosen[row], slopes + row * classes);
    }
    mean /= ROWS;
    for (int i = 0; i < ROWS * classes; i++)
        slopes[i] /= ROWS;

    const gpuarr *labels = gpuarr_from_host(ctx, chosen, GPUARR_I32, SHAPE(ROWS));
    assert_near(gpuarr_cross_entropy(logits, labels), &mean, bound * (1 + mean));
    const gpuarr *gradient = gradient_of(gpuarr_cross_entropy, logits, labels);
    ck_assert_int_eq(gpuarr_dtype_of(gradient), dtype);
    assert_near(gradient, slopes, (dtype == GPUARR_F16 ? 0x1p-11 : bound) / ROWS);
    free(slopes);
    free(values);
}

START_TEST(entropy_follows_its_formula)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    check_entropy(ctx, GPUARR_F32, 1, 1e-15);
    check_entropy(ctx, GPUARR_F32, 10, 3e-7);
    check_entropy(ctx, GPUARR_F32, MOST_CLASSES, 3e-7);
    check_entropy(ctx, GPUARR_F16, 10, 3e-7);
    if (!test_is_device(_i) || gpuarr_device_has_doubles(gpuarr_preferred_device(ctx)))
        check_entropy(ctx, GPUARR_F64, 10, 1e-15);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(entropy_is_stable)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    gpuarr *logits = gpuarr_reshape(VECTOR(ctx, GPUARR_F32, 1e4, 0, -1e4, 3e38, -3e38, 0, -INFINITY,
                                           5000, -INFINITY, -1e4, -2e4, -3e4),
                                    SHAPE(4, 3));
    const gpuarr *labels = VECTOR(ctx, GPUARR_I32, 2, 0, 1, 0);
    assert_values(gpuarr_cross_entropy(logits, labels), 5000);
    assert_near(gradient_of(gpuarr_cross_entropy, logits, labels),
                (const double[12]){0.25, 0, -0.25}, 0);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(the_gradient_of_entropy_is_one_launch)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *logits = gpuarr_reshape(ramp(ctx, GPUARR_F32, 12), SHAPE(3, 4));
    const gpuarr *gradient = gradient_of(gpuarr_cross_entropy, logits, ramp(ctx, GPUARR_I64, 3));
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(gradient));
    ck_assert_int_eq(test_launches(&before), 1);
}
END_TEST

/* A row of the Hessian is p[0] * (e[0] - p), whatever the label. */
START_TEST(entropy_has_second_derivatives)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *logits = VECTOR(ctx, GPUARR_F64, logl(1), logl(2), logl(5));
    gpuarr_tape *outer = gpuarr_tape_begin();
    assert_ok(gpuarr_tape_watch(outer, logits));
    const gpuarr *slopes = gradient_of(gpuarr_cross_entropy, logits, gpuarr_scalar_int(1));
    assert_near(gpuarr_grad(outer, gpuarr_slice_at(slopes, 0, 0), logits),
                (const double[]){7 / 64.0, -2 / 64.0, -5 / 64.0}, 1e-15);
    assert_ok(gpuarr_tape_end(outer));
}
END_TEST

START_TEST(bad_labels_on_the_host_fail_at_the_call)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *logits = gpuarr_zeros(ctx, GPUARR_F32, SHAPE(2, 300));
    assert_error(!gpuarr_cross_entropy(logits, VECTOR(ctx, GPUARR_I64, 0, 300)), GPUARR_ERROR_SHAPE,
                 "cross_entropy: label 300 is out of range for classes 0 to 299");
    assert_error(!gpuarr_cross_entropy(logits, VECTOR(ctx, GPUARR_I8, -1, 0)), GPUARR_ERROR_SHAPE,
                 "label -1 is");
    assert_error(!gpuarr_cross_entropy(logits, VECTOR(ctx, GPUARR_I64, 0, -7)), GPUARR_ERROR_SHAPE,
                 "label -7 is");
    assert_error(!gpuarr_cross_entropy(logits, gpuarr_full(ctx, -100, GPUARR_I32, SHAPE(2))),
                 GPUARR_ERROR_SHAPE, "label -100 is");

    const gpuarr *all = VECTOR(ctx, GPUARR_U16, 999, 1, 299, 999);
    assert_near(gpuarr_cross_entropy(logits, gpuarr_slice_axis(all, 0, 1, 3, 1)),
                (const double[]){log(300)}, 1e-6);
    assert_error(!gpuarr_cross_entropy(logits, gpuarr_slice_axis(all, 0, 2, 4, 1)),
                 GPUARR_ERROR_SHAPE, "label 999 is");
}
END_TEST

START_TEST(other_bad_labels_fail_at_the_read)
{
    static const struct {
        int label;
        const char *message;
    } cases[] = {{-1, "cross_entropy: index -1 is out of range for axis 1, of extent 3"},
                 {3, "cross_entropy: index 3 is out of range"}};
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        gpuarr *logits = gpuarr_reshape(ramp(ctx, GPUARR_F32, 6), SHAPE(2, 3));
        const gpuarr *labels = gpuarr_flip(VECTOR(ctx, GPUARR_I32, 2, cases[i].label));
        const gpuarr *gradient = gradient_of(gpuarr_cross_entropy, logits, labels);
        assert_ok(gpuarr_eval(gradient));
        float values[6];
        assert_error(gpuarr_to_host(gradient, values, sizeof values), GPUARR_ERROR_SHAPE,
                     cases[i].message);
    }
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(misfits_are_refused)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *logits = gpuarr_zeros(ctx, GPUARR_F32, SHAPE(4, 1));
    const gpuarr *labels = gpuarr_zeros(ctx, GPUARR_I32, SHAPE(4));
    const gpuarr *complex = gpuarr_astype(logits, GPUARR_C64);
    assert_error(!gpuarr_mean_squared_error(logits, labels), GPUARR_ERROR_SHAPE,
                 "mean_squared_error: ", "(4, 1)", "(4,)");
    assert_error(!gpuarr_mean_squared_error(logits, complex), GPUARR_ERROR_TYPE, "complex64");
    assert_error(!gpuarr_cross_entropy(complex, labels), GPUARR_ERROR_TYPE, "complex64");
    assert_error(!gpuarr_cross_entropy(logits, gpuarr_astype(labels, GPUARR_F32)),
                 GPUARR_ERROR_TYPE, "cross_entropy: expected integers as labels, not float32");
    assert_error(!gpuarr_cross_entropy(logits, gpuarr_expand_dims(labels, 1)), GPUARR_ERROR_SHAPE,
                 "need labels of shape (4,), not (4, 1)");
    assert_error(!gpuarr_cross_entropy(gpuarr_zeros(ctx, GPUARR_F32, SHAPE(4, 0)), labels),
                 GPUARR_ERROR_SHAPE, "no classes");
    assert_error(!gpuarr_cross_entropy(gpuarr_reshape(logits, SHAPE(3)), labels),
                 GPUARR_ERROR_SHAPE, "reshape");
    ck_assert(isnan(value_of(gpuarr_cross_entropy(gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0, 3)),
                                                  gpuarr_zeros(ctx, GPUARR_I32, SHAPE(0))))));
}
END_TEST

void add_loss_tests(Suite *suite)
{
    TCase *group = test_scoped_case(suite, "losses");
    add_for_host(group, squared_error_follows_its_formula);
    tcase_add_test(group, narrow_types_do_not_overflow);
    add_for_host(group, entropy_follows_its_formula);
    add_for_host_and_gpu(group, entropy_is_stable);
    tcase_add_test(group, the_gradient_of_entropy_is_one_launch);
    tcase_add_test(group, entropy_has_second_derivatives);
    tcase_add_test(group, bad_labels_on_the_host_fail_at_the_call);
    add_for_host_and_gpu(group, other_bad_labels_fail_at_the_read);
    tcase_add_test(group, misfits_are_refused);
}
