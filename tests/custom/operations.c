/* Element-wise operations from snippets: their types, fusion, host functions and errors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../support/driver.h"
#include "suite.h"

/* It never ends for 0, so it must not be given the lanes past the end of a row. */
static const char collatz[] = "\xEF\xBB\xBF// the steps that a takes to reach 1\r\n"
                              "T steps = 0;\r\n"
                              "for (; a != 1; steps++)\r\n"
                              "    a = a % 2 ? 3 * a + 1 : a / 2;\r\n"
                              "return steps;";

static int collatz_steps(int value)
{
    int steps = 0;
    for (; value != 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

static void collatz_on_host(int64_t count, gpuarr_dtype dtype, void *result,
                            const void *const *operands, void *user)
{
    (void)user;
    for (int64_t i = 0; dtype == GPUARR_I32 && i < count; i++)
        ((int *)result)[i] = collatz_steps(((const int *)operands[0])[i]);
}

/* It gives 7 for true. */
static void between_on_host(int64_t count, gpuarr_dtype dtype, void *result,
                            const void *const *operands, void *user)
{
    (void)user;
    const int *const x[] = {operands[0], operands[1], operands[2]};
    for (int64_t i = 0; dtype == GPUARR_I32 && i < count; i++)
        ((uint8_t *)result)[i] = x[1][i] <= x[0][i] && x[0][i] < x[2][i] ? 7 : 0;
}

static void mix_on_host(int64_t count, gpuarr_dtype dtype, void *result,
                        const void *const *operands, void *weight)
{
    for (int64_t i = 0; i < count; i++) {
        if (dtype == GPUARR_F32)
            ((float *)result)[i] = ((const float *)operands[0])[i] / *(float *)weight +
                                   ((const float *)operands[1])[i];
        else
            ((double *)result)[i] = ((const double *)operands[0])[i] / *(float *)weight +
                                    ((const double *)operands[1])[i];
    }
}

static gpuarr_operation *define(const char *name, int arity, gpuarr_typing typing,
                                const char *snippet, gpuarr_host_loop loop)
{
    static float weight = 4;
    gpuarr_operation *operation = gpuarr_operation_new(name, arity, typing, snippet);
    assert_ok(gpuarr_operation_set_host(operation, loop, &weight));
    return operation;
}

#define APPLY(operation, ...)                                            \
    gpuarr_apply(operation, COUNT_OF(((const gpuarr *[]){__VA_ARGS__})), \
                 (const gpuarr *[]){__VA_ARGS__})

enum {
    ROWS = 3,
    COLUMNS = 1001
};

START_TEST(snippets_fuse_broadcast_and_take_their_operands_types)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    gpuarr_operation *steps = define("steps", 1, GPUARR_TYPING_NUMBER, collatz, collatz_on_host);
    gpuarr_operation *between = define("is between?", 3, GPUARR_TYPING_TEST,
                                       "7 * (b <= a && a < c); // no return", between_on_host);
    gpuarr_operation *mix = define("mix", 2, GPUARR_TYPING_REAL, "a / 4 + b", mix_on_host);
    const gpuarr *x = gpuarr_reshape(gpuarr_arange_int(ctx, 1, ROWS * COLUMNS + 1, 1, GPUARR_I32),
                                     SHAPE(ROWS, COLUMNS));
    const gpuarr *low = gpuarr_reshape(integers(ctx, LIST(10, 20, 30)), SHAPE(ROWS, 1));
    const gpuarr *counted = APPLY(steps, x);
    const gpuarr *results[] = {
        APPLY(between, counted, low, gpuarr_scalar_int(100)),
        APPLY(mix, gpuarr_astype(counted, GPUARR_F32), gpuarr_scalar(0.5)),
        APPLY(mix, gpuarr_add(counted, low), low),
    };
    gpuarr_operation_free(steps);
    gpuarr_operation_free(between);
    gpuarr_operation_free(mix);

    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval_many(COUNT_OF(results), results));
    test_assert_ran_on(&before, _i);
    ck_assert_int_eq(test_launches(&before), 1);
    ck_assert_int_eq(gpuarr_dtype_of(results[0]), GPUARR_BOOL);
    ck_assert_int_eq(gpuarr_dtype_of(results[1]), GPUARR_F32);
    ck_assert_int_eq(gpuarr_dtype_of(results[2]), GPUARR_F64);
    static uint8_t truths[ROWS * COLUMNS];
    static float singles[ROWS * COLUMNS];
    static double doubles[ROWS * COLUMNS];
    assert_ok(gpuarr_to_host(results[0], truths, sizeof truths));
    assert_ok(gpuarr_to_host(results[1], singles, sizeof singles));
    assert_ok(gpuarr_to_host(results[2], doubles, sizeof doubles));
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        const int count = collatz_steps(i + 1);
        const int least = 10 + i / COLUMNS * 10;
        if (truths[i] != (least <= count && count < 100) || singles[i] != count / 4.0 + 0.5 ||
            doubles[i] != (count + least) / 4.0 + least)
            ck_abort_msg("element %d is %d, %g, %g", i, truths[i], singles[i], doubles[i]);
    }
}
END_TEST

START_TEST(a_snippet_fuses_into_a_reduction)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    gpuarr_operation *steps = define("steps", 1, GPUARR_TYPING_NUMBER, collatz, collatz_on_host);
    const gpuarr *sum = gpuarr_sum(APPLY(steps, gpuarr_arange_int(ctx, 1, 1002, 1, GPUARR_I32)));
    gpuarr_operation_free(steps);
    int64_t expected = 0;
    for (int value = 1; value < 1002; value++)
        expected += collatz_steps(value);
    const test_counters before = test_counters_of(ctx);
    int64_t got = 0;
    assert_ok(gpuarr_item_int(sum, &got));
    ck_assert_int_eq(got, expected);
    test_assert_ran_on(&before, _i);
    ck_assert_int_eq(test_launches(&before), 1);
}
END_TEST

static gpuarr *apply_once(const char *snippet, const gpuarr *a)
{
    gpuarr_operation *operation = gpuarr_operation_new("once", 1, GPUARR_TYPING_NUMBER, snippet);
    gpuarr *result = APPLY(operation, a);
    gpuarr_operation_free(operation);
    return result;
}

START_TEST(a_snippet_is_known_by_its_text_and_its_headers)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_set_cache_dir(ctx, test_temp_dir()));
    const char *header = test_path(test_temp_dir(), "factor.h");
    char snippet[4096];
    snprintf(snippet, sizeof snippet, "#include \"%s\"\nFACTOR * a", header);
    const gpuarr *x = integers(ctx, LIST(1, 2));
    for (int turn = 0; turn < 3; turn++) {
        const char *text = turn < 2 ? "#define FACTOR 2" : "#define FACTOR 3";
        test_write_file(header, text, strlen(text));
        assert_integers(apply_once(snippet, x), turn < 2 ? 2 : 3, turn < 2 ? 4 : 6);
    }
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 3);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_error(gpuarr_eval(apply_once("a", x)) != GPUARR_OK, GPUARR_ERROR_DEVICE,
                 "once has no host function");
}
END_TEST

START_TEST(a_snippets_macros_stay_its_own)
{
    gpuarr_context *ctx = test_own(test_context(TEST_CPU_SHAPE));
    const gpuarr *x = integers(ctx, LIST(1, 2));
    const gpuarr *first = apply_once("#define length 10\n#define GROUP 3\na * length + GROUP", x);
    assert_integers(apply_once("const T length = 2;\nif (a > 20)\n    return a * length;", first),
                    0, 46);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 1);
}
END_TEST

START_TEST(more_operations_than_a_kernel_holds_are_split)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *y = gpuarr_zeros(ctx, GPUARR_F64, SHAPE(3));
    double expected = 0;
    for (int i = 0; i < 50; i++) {
        gpuarr_operation *mix = define("mix", 2, GPUARR_TYPING_REAL, "a / 4 + b", mix_on_host);
        y = APPLY(mix, y, gpuarr_scalar(i));
        gpuarr_operation_free(mix);
        expected = expected / 4 + i;
    }
    double got = 0;
    assert_ok(gpuarr_item(gpuarr_max(y), &got));
    ck_assert_double_eq(got, expected);
    ck_assert_int_gt(gpuarr_counter(ctx, "host_launches"), 1);
}
END_TEST

START_TEST(an_operation_follows_its_class_and_a_build_error_has_its_line)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_configure(ctx, "threshold", "sort=3,elementwise=1000"));
    gpuarr_operation *steps =
        define("steps", 1, GPUARR_TYPING_NUMBER, "T n = a;\n\nreturn n + b;", collatz_on_host);
    assert_ok(gpuarr_operation_set_class(steps, "sort"));
    assert_integers(APPLY(steps, integers(ctx, LIST(1, 6))), 0, 8);
    ck_assert_int_eq(test_driver.discoveries, 0);
    assert_error(gpuarr_eval(APPLY(steps, integers(ctx, LIST(1, 6, 7)))) != GPUARR_OK,
                 GPUARR_ERROR_BUILD, "steps:3:");
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 0);
    assert_error(gpuarr_operation_set_class(steps, "scan") != GPUARR_OK, GPUARR_ERROR_ARGUMENT,
                 "steps has been applied");
    gpuarr_operation_free(steps);

    const gpuarr *x = integers(ctx, LIST(1));
    assert_error(gpuarr_eval(apply_once("a +\n oops", x)) != GPUARR_OK, GPUARR_ERROR_BUILD,
                 "once:2:", "oops");
}
END_TEST

START_TEST(no_class_gives_the_host_an_operation_that_it_lacks)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int i = 0; gpuarr_class_name(i); i++) {
        gpuarr_operation *twice = gpuarr_operation_new("twice", 1, GPUARR_TYPING_NUMBER, "2 * a");
        assert_ok(gpuarr_operation_set_class(twice, gpuarr_class_name(i)));
        assert_error(gpuarr_eval(APPLY(twice, integers(ctx, LIST(1, 2)))) != GPUARR_OK,
                     GPUARR_ERROR_DEVICE, "twice has no host function");
        gpuarr_operation_free(twice);
    }
}
END_TEST

START_TEST(bad_definitions_and_operands_are_refused)
{
    const gpuarr_typing real = GPUARR_TYPING_REAL;
    assert_error(!gpuarr_operation_new(" ", 1, real, "a"), GPUARR_ERROR_ARGUMENT,
                 "name is missing");
    assert_error(!gpuarr_operation_new("f", 1, real, NULL), GPUARR_ERROR_ARGUMENT, "snippet");
    assert_error(!gpuarr_operation_new("f", 1, real, " // a\r\n"), GPUARR_ERROR_ARGUMENT, "empty");
    assert_error(!gpuarr_operation_new("f", 4, real, "a"), GPUARR_ERROR_ARGUMENT, "not 4");
    assert_error(!gpuarr_operation_new("f", 1, (gpuarr_typing)3, "a"), GPUARR_ERROR_ARGUMENT,
                 "3 is not a typing");
    assert_error(!gpuarr_operation_new("f", 1, real, "a * 2; a + 1"), GPUARR_ERROR_ARGUMENT,
                 "statements", "return");
    char *huge = memset(test_alloc((1 << 20) + 2, 1), 'a', (1 << 20) + 1);
    assert_error(!gpuarr_operation_new("f", 1, real, huge), GPUARR_ERROR_LIMIT, "1 MiB");
    free(huge);

    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_operation *mix = define("mix", 2, real, "a / 4 + b", mix_on_host);
    assert_error(gpuarr_operation_set_class(mix, "fast") != GPUARR_OK, GPUARR_ERROR_ARGUMENT,
                 "fast");
    const gpuarr *two = integers(ctx, LIST(1, 2));
    assert_error(!APPLY(mix, two), GPUARR_ERROR_ARGUMENT, "mix: expected 2 operands, not 1");
    assert_error(!APPLY(mix, two, integers(ctx, LIST(1, 2, 3))), GPUARR_ERROR_SHAPE,
                 "mix: shapes (2,) and (3,) do not broadcast");
    assert_error(!APPLY(mix, two, gpuarr_reshape(two, SHAPE(3))), GPUARR_ERROR_SHAPE, "reshape: ");

    const gpuarr *none = APPLY(mix, gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0, 1)), two);
    assert_ok(gpuarr_eval(none));
    ck_assert_int_eq(gpuarr_shape(none)[1], 2);
    double got = 0;
    assert_ok(gpuarr_item(APPLY(mix, gpuarr_scalar_int(1), gpuarr_scalar_bool(true)), &got));
    ck_assert_double_eq(got, 1.25);
    gpuarr_operation_free(mix);
}
END_TEST

void add_operation_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "operations");
    tcase_add_loop_test(tcase, snippets_fuse_broadcast_and_take_their_operands_types, TEST_HOST,
                        TEST_BACKENDS);
    tcase_add_loop_test(tcase, a_snippet_fuses_into_a_reduction, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(tcase, a_snippet_is_known_by_its_text_and_its_headers);
    tcase_add_test(tcase, a_snippets_macros_stay_its_own);
    tcase_add_test(tcase, more_operations_than_a_kernel_holds_are_split);
    tcase_add_test(tcase, an_operation_follows_its_class_and_a_build_error_has_its_line);
    tcase_add_test(tcase, no_class_gives_the_host_an_operation_that_it_lacks);
    tcase_add_test(tcase, bad_definitions_and_operands_are_refused);
}
