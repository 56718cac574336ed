/* Sorting in the expression language, the shapes and types of results, and bad calls. */
#include <math.h>

#include "../support/driver.h"
#include "suite.h"

static gpuarr_context *ctx;

static void open_context(void)
{
    ctx = test_own(test_context(TEST_HOST));
}

static gpuarr *eval(const char *text)
{
    return gpuarr_expr(ctx, text, 0, NULL, NULL);
}

START_TEST(the_language_has_numpys_keywords)
{
    assert_values(eval("sort([[3, 1], [0, 2]])"), 1, 3, 0, 2);
    assert_values(eval("sort([[3, 1], [0, 2]], 0, 'stable')"), 0, 1, 3, 2);
    assert_values(eval("sort([[3, 1], [0, 2]], axis=None)"), 0, 1, 2, 3);
    assert_values(eval("sort([1, nan, 3], descending=True)"), 3, 1, NAN);
    assert_values(eval("argsort([1, 3, 1, 3], stable=True, descending=True)"), 1, 3, 0, 2);
    assert_shape(eval("argsort(5)"), 1);
    assert_values(eval("top_k([1, nan, 3, 3], 2)[0]"), NAN, 3);
    assert_values(eval("top_k([[4], [2], [2]], 2, axis=0, mode='smallest')[1]"), 1, 2);
    assert_values(eval("searchsorted([1, 2, 2], [2, 9], side='right')"), 3, 3);
    assert_values(eval("searchsorted([5, 1, 3], 4, sorter=[1, 2, 0])"), 2);
    assert_values(eval("unique([3, 1, 3])"), 1, 3);
    assert_values(eval("unique([3, 1, 3], return_counts=True)[1]"), 1, 2);
    assert_values(eval("unique([3, 1, 3], return_inverse=True)[1]"), 1, 0, 1);
    assert_values(eval("unique([3, 1, 3], True, False, True)[1]"), 1, 0);
    assert_values(eval("median([[1, 9, 2], [4, 4, 0]], axis=1)"), 2, 4);
    assert_values(eval("quantile([0, 10], [0.25, 1], method='linear')"), 2.5, 10);
    assert_values(eval("percentile([0, 10], 75)"), 7.5);
}
END_TEST

START_TEST(the_plain_forms_sort_the_last_axis)
{
    const gpuarr *a = eval("array([[3, 1], [0, 2]])");
    assert_values(gpuarr_sort(a), 1, 3, 0, 2);
    assert_values(gpuarr_argsort(a), 1, 0, 0, 1);
}
END_TEST

START_TEST(quantiles_have_numpys_shapes_and_types)
{
    assert_shape(eval("quantile(ones((2, 3, 4)), [[0.5], [1]], axis=1, keepdims=True)"), 2, 1, 2, 1,
                 4);
    assert_shape(eval("quantile(ones((2, 3)), [], axis=1)"), 0, 2);
    assert_shape(eval("median(ones((2, 3)), keepdims=True)"), 1, 1);
    ck_assert_int_eq(gpuarr_dtype_of(eval("quantile(ones(3, float32), 0.5)")), GPUARR_F32);
    ck_assert_int_eq(gpuarr_dtype_of(eval("quantile(ones(3, float32), [0.5])")), GPUARR_F64);
    ck_assert_int_eq(gpuarr_dtype_of(eval("quantile(ones(3, int32), 1)")), GPUARR_I32);
    assert_values(eval("quantile([9007199254740993, 1], [1, 0])"), 9007199254740993.0L, 1);
    assert_values(eval("quantile(astype([-100, 100], int8), 0.75)"), 50);
    assert_values(eval("median([1, inf, inf])"), INFINITY);
    assert_values(eval("imag(median([3j, 1 + 9j, 2j, -1]))"), 2.5);
    assert_values(eval("median(ones((0, 2)), axis=0)"), NAN, NAN);
    assert_values(eval("quantile(ones((0, 2)), 1, axis=0)"), NAN, NAN);
    assert_values(eval("median(7)"), 7);
}
END_TEST

START_TEST(bad_calls_name_the_operation_and_the_values)
{
    static const struct {
        const char *text;
        gpuarr_status status;
        const char *words;
    } cases[] = {
        {"sort(3)", GPUARR_ERROR_SHAPE, "sort: axis -1 is out of range for shape ()"},
        {"argsort([1], 1)", GPUARR_ERROR_SHAPE, "argsort: axis 1 is out of range for shape (1,)"},
        {"sort([1], 0.5)", GPUARR_ERROR_TYPE, "sort: axis: expected an integer"},
        {"sort([1], kind='fast')", GPUARR_ERROR_ARGUMENT, "'heapsort' or 'stable', not 'fast'"},
        {"top_k([1, 2], 3)", GPUARR_ERROR_ARGUMENT, "top_k: cannot take 3 elements along axis 0"},
        {"top_k([1, 2], -1)", GPUARR_ERROR_ARGUMENT, "top_k: cannot take -1 elements"},
        {"searchsorted([[1]], 1)", GPUARR_ERROR_SHAPE, "must be 1-d, but has shape (1, 1)"},
        {"searchsorted([1], 1, 0)", GPUARR_ERROR_TYPE, "side: expected 'left' or 'right'"},
        {"searchsorted([1, 2], 1, sorter=[0])", GPUARR_ERROR_SHAPE,
         "expected shape (2,), not (1,)"},
        {"median([1], axis=(0, 0))", GPUARR_ERROR_SHAPE, "median: axis 0 is repeated"},
        {"quantile([1], [0, 1.5])", GPUARR_ERROR_ARGUMENT,
         "quantile: q must be from 0 to 1, but is 1.5"},
        {"percentile([1], nan)", GPUARR_ERROR_ARGUMENT, "percentile: q must be from 0 to 100"},
        {"quantile([1j], 0.5)", GPUARR_ERROR_TYPE,
         "quantile: expected real numbers, not complex128"},
        {"quantile([1], 1, method='lower')", GPUARR_ERROR_ARGUMENT,
         "expected 'linear', not 'lower'"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_error(!eval(cases[i].text), cases[i].status, cases[i].words);

    const gpuarr *a = eval("[2, 1]");
    gpuarr *result = NULL;
    assert_error(!gpuarr_searchsorted(a, a, (gpuarr_side)2), GPUARR_ERROR_ARGUMENT, "no side 2");
    assert_error(gpuarr_top_k(a, 1, 0, true, &result, NULL), GPUARR_ERROR_ARGUMENT, "top_k",
                 "NULL");
    assert_error(gpuarr_unique_counts(a, NULL, &result), GPUARR_ERROR_ARGUMENT, "unique", "NULL");
    const gpuarr *foreign = ramp(test_own(test_context(TEST_HOST)), GPUARR_I64, 2);
    assert_error(!gpuarr_searchsorted(a, foreign, GPUARR_SIDE_LEFT), GPUARR_ERROR_ARGUMENT,
                 "searchsorted", "context");
    ck_assert_ptr_null(result);
}
END_TEST

START_TEST(null_passes_the_first_error_on)
{
    const gpuarr *a = eval("[2, 1]");
    const gpuarr *none = gpuarr_slice_at(a, 0, 7);
    gpuarr *result = NULL;
    ck_assert(!gpuarr_sort_axis(none, 0) && !gpuarr_argsort_axis(none, 0) && !gpuarr_unique(none) &&
              !gpuarr_searchsorted(a, none, GPUARR_SIDE_LEFT) && !gpuarr_median(none) &&
              !gpuarr_quantile(a, none) && !gpuarr_percentile(none, a));
    ck_assert_int_eq(gpuarr_top_k(none, 1, 0, true, &result, &result), GPUARR_ERROR_SHAPE);
    ck_assert_int_eq(gpuarr_unique_all(none, &result, &result, &result, &result),
                     GPUARR_ERROR_SHAPE);
    assert_error(!result, GPUARR_ERROR_SHAPE, "7");
    ck_assert_int_eq(gpuarr_unique_counts(NULL, &result, &result), GPUARR_ERROR_ARGUMENT);
    assert_error(!result, GPUARR_ERROR_ARGUMENT, "unique", "NULL");
}
END_TEST

START_TEST(a_device_without_doubles_sorts)
{
    pretend_device.lack_doubles = true;
    test_rig *rig = rig_open(TEST_CPU_SHAPE, 1);
    expect_sorted(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(4, 50)), 1);
    gpuarr *q = gpuarr_scalar(0.25), *a = VECTOR(rig->ctx, GPUARR_F32, 8, 0, 4);
    gpuarr *quartile = gpuarr_quantile(a, q);
    assert_values(quartile, 2);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
    gpuarr_free(quartile);
    gpuarr_free(a);
    gpuarr_free(q);
    rig_close(rig);
}
END_TEST

/* The input and the output fit, but not the scratch. */
START_TEST(a_sort_that_does_not_fit_fails_or_falls_back)
{
    ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_zero_copy(ctx, false));
    assert_ok(gpuarr_set_memory_limit(ctx, 5 << 19));
    const gpuarr *sorted = gpuarr_sort_axis(ramp(ctx, GPUARR_F32, 1 << 18), 0);
    assert_error(gpuarr_eval(sorted), GPUARR_ERROR_MEMORY, "memory");
    ck_assert_int_le(gpuarr_device_memory_used(gpuarr_preferred_device(ctx)), 1 << 20);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_device_set_threshold(gpuarr_preferred_device(ctx), "sort", 0, 0));
    const test_counters before = test_counters_of(ctx);
    assert_line(sorted, 0, 1);
    assert_delta(&before, "fallbacks", 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sorting");
    add_order_tests(suite);
    add_derived_tests(suite);
    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_checked_fixture(calls, open_context, NULL);
    tcase_add_test(calls, the_language_has_numpys_keywords);
    tcase_add_test(calls, the_plain_forms_sort_the_last_axis);
    tcase_add_test(calls, quantiles_have_numpys_shapes_and_types);
    tcase_add_test(calls, bad_calls_name_the_operation_and_the_values);
    tcase_add_test(calls, null_passes_the_first_error_on);
    tcase_add_test(calls, a_sort_that_does_not_fit_fails_or_falls_back);
    tcase_add_test(test_case(suite, "doubles"), a_device_without_doubles_sorts);
    return suite;
}
