/* gpuarr_expr as a C function: names, ownership, laziness and the locale. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "suite.h"

static gpuarr *pair(gpuarr_context *ctx, float first, float second)
{
    return gpuarr_from_host(ctx, (float[]){first, second}, GPUARR_F32, SHAPE(2));
}

START_TEST(an_expression_is_lazy_and_fuses)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const gpuarr *a = pair(ctx, 1, 2);
    const gpuarr *b = pair(ctx, 3, 4);
    const gpuarr *c = pair(ctx, 5, 6);
    const gpuarr *d = pair(ctx, 2, 4);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *y = GPUARR_EXPR(ctx, "(a*b + c) / d * 2**-1", a, b, c, d);
    ck_assert_int_eq(test_launches(&before), 0);

    float found[2];
    assert_ok(gpuarr_to_host(y, found, sizeof found));
    ck_assert_float_eq(found[0], 2);
    ck_assert_float_eq(found[1], 1.75F);
    ck_assert_int_eq(test_launches(&before), 1);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(arrays_hide_constants_but_not_functions)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *e = pair(ctx, 1, 3);
    const gpuarr *mean = pair(ctx, 10, 20);
    const gpuarr *half = gpuarr_scalar(0.5);
    assert_value("names", GPUARR_EXPR(ctx, "half * mean + mean(e)", e, mean, half),
                 "float32[2] 7 12");
    assert_value("no names", gpuarr_expr(ctx, "arange(2)", 0, NULL, NULL), "int64[2] 0 1");
    assert_value("an empty list", gpuarr_expr_list(ctx, "arange(2)", "", NULL), "int64[2] 0 1");
}
END_TEST

START_TEST(work_on_scalars_stays_in_the_context)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = pair(ctx, 1, 2);
    const gpuarr *two = gpuarr_scalar(2);
    const char *const texts[] = {"a * sum(2.0)", "a * max(sqrt(4))", "a * mean(two)",
                                 "a * (two[None] @ reshape(1, 1))", "dot(a, 2.0)"};
    for (int k = 0; k < COUNT_OF(texts); k++)
        assert_value(texts[k], GPUARR_EXPR(ctx, texts[k], a, two), "float64[2] 2 4");
}
END_TEST

START_TEST(many_arrays_have_names)
{
    enum {
        COUNT = 600
    };
    static char spellings[COUNT][8];
    static char text[COUNT * 8];
    const char *names[COUNT];
    const gpuarr *arrays[COUNT];
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int k = 0, length = 0; k < COUNT; k++) {
        snprintf(spellings[k], sizeof spellings[k], "x%d", k + 1);
        length += sprintf(text + length, "+x%d", k + 1);
        names[k] = spellings[k];
        arrays[k] = pair(ctx, (float)(k + 1), 1);
    }
    assert_value("600 arrays", gpuarr_expr(ctx, text, COUNT, names, arrays),
                 "float32[2] 180300 600");
}
END_TEST

START_TEST(the_result_is_a_handle_of_its_own)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = pair(ctx, 1, 2);
    const char *const texts[] = {"a", "+a", "a[...]", "asarray(a)", "(a, a)[1]"};
    for (int k = 0; k < COUNT_OF(texts); k++) {
        gpuarr *result = GPUARR_EXPR(ctx, texts[k], a);
        assert_value(texts[k], result, "float32[2] 1 2");
        ck_assert_ptr_ne(result, a);
        gpuarr_free(result);
        assert_value("a", a, "float32[2] 1 2");
    }
}
END_TEST

START_TEST(temporaries_are_freed)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr_device *host = gpuarr_host_device(ctx);
    gpuarr *kept = evaluate(ctx, "[[1.5, 2], v[1:]] @ [1, 2]");
    ck_assert_int_gt(gpuarr_device_memory_used(host), 0);
    gpuarr_free(kept);
    ck_assert_ptr_null(evaluate(ctx, "[[1.5, 2], v[1:]] @ [1, 2] + unknown"));
    ck_assert_int_eq(gpuarr_device_memory_used(host), 0);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = pair(ctx, 1, 2);
    const gpuarr *const arrays[] = {a, a};
    const char *const bad_names[] = {"", NULL, "2x", "a b", "None", "and", "\xc2\xb5"};
    for (int k = 0; k < COUNT_OF(bad_names); k++)
        assert_error(!gpuarr_expr(ctx, "1", 1, &bad_names[k], arrays), GPUARR_ERROR_ARGUMENT,
                     "cannot name an array");
    assert_error(!GPUARR_EXPR(ctx, "a", pair(ctx, 1, 2)), GPUARR_ERROR_ARGUMENT, "'pair(ctx'");
    assert_error(!GPUARR_EXPR(ctx, "a", a, a), GPUARR_ERROR_ARGUMENT, "two arrays", "'a'");
    assert_error(!GPUARR_EXPR(ctx, NULL, a), GPUARR_ERROR_ARGUMENT, "text is NULL");
    assert_error(!GPUARR_EXPR(NULL, "a", a), GPUARR_ERROR_ARGUMENT, "NULL");
    assert_error(!gpuarr_expr(ctx, "1", -1, NULL, NULL), GPUARR_ERROR_ARGUMENT, "negative");
    assert_error(!gpuarr_expr(ctx, "1", 1, NULL, arrays), GPUARR_ERROR_ARGUMENT, "names");
    assert_error(!gpuarr_expr_list(ctx, "1", "a", NULL), GPUARR_ERROR_ARGUMENT, "NULL");

    const gpuarr *failed = gpuarr_reshape(a, SHAPE(3));
    assert_error(!GPUARR_EXPR(ctx, "a", a, failed), GPUARR_ERROR_SHAPE, "reshape");
}
END_TEST

START_TEST(a_decimal_comma_changes_nothing)
{
    test_use_german_locale();

    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_value("de_DE", evaluate(ctx, "[2,4]*0.5 + [1,2.5e1]"), "float64[2] 2 27");
    assert_error(!evaluate(ctx, "\xe4"), GPUARR_ERROR_SYNTAX, "unexpected byte");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
END_TEST

void add_call_tests(Suite *suite)
{
    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_loop_test(calls, an_expression_is_lazy_and_fuses, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(calls, arrays_hide_constants_but_not_functions);
    tcase_add_test(calls, work_on_scalars_stays_in_the_context);
    tcase_add_test(calls, many_arrays_have_names);
    tcase_add_test(calls, the_result_is_a_handle_of_its_own);
    tcase_add_test(calls, temporaries_are_freed);
    tcase_add_test(calls, bad_arguments_are_refused);
    tcase_add_test(calls, a_decimal_comma_changes_nothing);
}
