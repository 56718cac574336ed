/* Convolution in the expression language, the shapes and types of results, and bad calls. */
#include <math.h>

#include "../harness/values.h"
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

START_TEST(each_function_has_its_own_middle)
{
    assert_values(eval("convolve([1, 2, 3], [1, 10])"), 1, 12, 23, 30);
    assert_values(eval("convolve([1, 2, 3], [1, 10], 'same')"), 1, 12, 23);
    assert_values(eval("correlate([1, 2, 3], [1, 10])"), 21, 32);
    assert_values(eval("correlate([1, 2, 3], [1, 10], 'same')"), 10, 21, 32);
    assert_values(eval("correlate([1, 10], [1, 2, 3], 'same')"), 32, 21, 10);
    assert_values(eval("convolve2d([[1, 2, 3]], [[1, 10]], 'same')"), 1, 12, 23);
    assert_values(eval("correlate2d([[1, 2, 3]], [[1, 10]], 'same')"), 21, 32, 3);
    assert_values(eval("convolve2d([[1, 2, 3]], [[1, 10]], 'same', 'wrap')"), 31, 12, 23);
    assert_values(eval("correlate2d([[1, 2, 3]], [[1, 10]], 'same', 'symm')"), 21, 32, 33);
    assert_values(eval("convolve2d([[1, 2]], [[1, 10]], fillvalue=5)"), 51, 12, 25);
}
END_TEST

START_TEST(types_are_numpys)
{
    assert_values(eval("convolve(array([100, 100], int8), array([1, 2], int8))"), 100, 44, -56);
    assert_values(eval("convolve([9007199254740993], [1, -1])"), 9007199254740993.0L,
                  -9007199254740993.0L);
    assert_values(eval("convolve(ones(256, bool), ones(256, bool), 'valid')"), 1);
    assert_values(eval("imag(correlate([1j, 2], [3j]))"), 0, -6);
    assert_values(eval("real(convolve([1j, 2], [3j]))"), -3, 0);
    assert_values(eval("convolve(ones(3000, float16), ones(3000, float16), 'valid')"), 3000);
    assert_values(eval("max_pool2d(array([[2**63, 1]], uint64), (1, 2))"), 0x1p63L);
    assert_values(eval("avg_pool2d([[1, 2], [3, 5]], 2)"), 2.75);
    ck_assert_int_eq(gpuarr_dtype_of(eval("convolve(ones(2, float32), 2.0)")), GPUARR_F64);
}
END_TEST

START_TEST(layers_have_pytorchs_keywords)
{
    assert_values(eval("conv2d([[[1, 2, 3]]], [[[[1, 10]]]], [5], padding='same')"), 26, 37, 8);
    assert_shape(eval("conv2d(ones((2, 4, 9, 9)), ones((6, 2, 3, 3)), None, 2, (0, 1), 2, 2)"), 2,
                 6, 3, 4);
    assert_shape(eval("conv2d(ones((0, 2, 4, 4)), ones((3, 2, 1, 1)))"), 0, 3, 4, 4);
    assert_values(eval("conv2d(ones((0, 1, 2)), ones((1, 0, 1, 1)))"), 0, 0);
    assert_values(eval("max_pool2d([[1, 2, 3]], (1, 2), ceil_mode=True)"), 2, 3);
    assert_values(eval("avg_pool2d([[2, 4]], (1, 2), 1, (0, 1))"), 1, 3, 2);
    assert_values(eval("avg_pool2d([[2, 4]], (1, 2), 1, (0, 1), count_include_pad=False)"), 2, 3,
                  4);
}
END_TEST

/* Each window has 2^31 taps or so, and at most four of them are on pixels. */
START_TEST(padding_takes_no_time)
{
    assert_values(eval("max_pool2d([[1, 2], [4, 3]], (2**31 - 1, 1), 1, (2**30 - 1, 0))"), 4, 3, 4,
                  3);
    assert_values(eval("avg_pool2d([[1, 2], [4, 3]], 46339, 1, 23169, False, False)"), 2.5, 2.5,
                  2.5, 2.5);
}
END_TEST

START_TEST(bad_calls_name_the_operation_and_the_values)
{
    static const struct {
        const char *text;
        gpuarr_status status;
        const char *words;
    } cases[] = {
        {"convolve([[1]], [1])", GPUARR_ERROR_SHAPE,
         "convolve: expected two 1-d arrays, not shapes (1, 1) and (1,)"},
        {"correlate([1], [])", GPUARR_ERROR_SHAPE, "correlate: an operand is empty"},
        {"convolve([1], [1], 'half')", GPUARR_ERROR_ARGUMENT, "'same' or 'valid', not 'half'"},
        {"convolve([1], [1], method='fft')", GPUARR_ERROR_TYPE, "cast int64 to a float"},
        {"convolve2d(ones((1, 2)), ones((2, 1)), 'valid')", GPUARR_ERROR_SHAPE,
         "convolve2d: in the valid mode one array must lie within the other"},
        {"correlate2d(ones((2**40, 1)), ones((1, 2**40)))", GPUARR_ERROR_LIMIT,
         "correlate2d: shape (1099511627776, 1099511627776)"},
        {"conv2d(ones((3, 4, 4)), ones((1, 2, 1, 1)))", GPUARR_ERROR_SHAPE,
         "take 2 channels, but images of shape (3, 4, 4) have 3"},
        {"conv2d(ones((4, 4)), ones((1, 1, 1, 1)))", GPUARR_ERROR_SHAPE, "expected 3-d or 4-d"},
        {"conv2d(ones((4, 1, 1)), ones((3, 2, 1, 1)), groups=2)", GPUARR_ERROR_ARGUMENT,
         "2 groups cannot share 4 channels and 3 filters"},
        {"conv2d(ones((1, 4, 4)), ones((1, 1, 3, 3)), dilation=2)", GPUARR_ERROR_SHAPE,
         "a window of (3, 3) with dilation (2, 2) does not fit in (4, 4) pixels"},
        {"conv2d(ones((1, 4, 4)), ones((1, 1, 1, 1)), stride=(1, 0))", GPUARR_ERROR_ARGUMENT,
         "conv2d: the stride must be from 1 to 2147483647, but is (1, 0)"},
        {"conv2d(ones((1, 4, 4)), ones((1, 1, 1, 1)), None, 2, 'same')", GPUARR_ERROR_ARGUMENT,
         "needs a stride of 1"},
        {"conv2d(ones((1, 1, 1)), ones((1, 1, 1, 1)), padding=2**31 - 1)", GPUARR_ERROR_LIMIT,
         "conv2d: shape (1, 1, 4294967295, 4294967295)"},
        {"conv2d(ones((1, 1, 1)), ones((2, 1, 1, 1)), [1])", GPUARR_ERROR_SHAPE,
         "bias: expected shape (2,), not (1,)"},
        {"max_pool2d(ones((4, 4)), 2, padding=2)", GPUARR_ERROR_ARGUMENT, "more than half"},
        {"max_pool2d(ones((4, 4)), 2**30, 1, 2**29)", GPUARR_ERROR_ARGUMENT, "2147483647 taps"},
        {"max_pool2d([[1j]], 1)", GPUARR_ERROR_TYPE, "max_pool2d: expected real numbers"},
        {"avg_pool2d([1], 1)", GPUARR_ERROR_SHAPE, "avg_pool2d: expected at least two axes"},
        {"avg_pool2d(ones((3, 0)), 1)", GPUARR_ERROR_SHAPE, "shape (3, 0) have no pixels"},
        {"avg_pool2d([[1]], (1, 1, 1))", GPUARR_ERROR_ARGUMENT, "one or two integers, not 3"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_error(!eval(cases[i].text), cases[i].status, cases[i].words);

    const gpuarr *a = eval("[[2, 1]]");
    const int64_t ones[] = {1, 1};
    assert_error(!gpuarr_convolve2d(a, a, (gpuarr_convolve_mode)3, GPUARR_CONVOLVE_AUTO),
                 GPUARR_ERROR_ARGUMENT, "convolve2d: there is no mode 3");
    assert_error(!gpuarr_convolve2d(a, a, GPUARR_CONVOLVE_FULL, (gpuarr_convolve_method)-1),
                 GPUARR_ERROR_ARGUMENT, "no method -1");
    assert_error(!gpuarr_avg_pool2d(a, ones, NULL, ones, false, true), GPUARR_ERROR_ARGUMENT,
                 "avg_pool2d: the stride is NULL");
    const gpuarr *foreign = ramp(test_own(test_context(TEST_HOST)), GPUARR_I64, 2);
    assert_error(!gpuarr_conv2d(a, foreign, ones, ones, ones, 1), GPUARR_ERROR_ARGUMENT, "conv2d",
                 "context");
}
END_TEST

START_TEST(null_passes_the_first_error_on)
{
    const gpuarr *a = eval("[2, 1]");
    const gpuarr *none = gpuarr_slice_at(a, 0, 7);
    const int64_t ones[] = {1, 1};
    assert_error(!gpuarr_convolve(a, none, GPUARR_CONVOLVE_FULL, GPUARR_CONVOLVE_AUTO) &&
                     !gpuarr_correlate2d(none, a, GPUARR_CONVOLVE_FULL, GPUARR_CONVOLVE_AUTO) &&
                     !gpuarr_conv2d(a, none, ones, ones, ones, 1) &&
                     !gpuarr_max_pool2d(none, ones, ones, ones, ones, false) &&
                     !gpuarr_avg_pool2d(none, ones, ones, ones, false, false),
                 GPUARR_ERROR_SHAPE, "7");
}
END_TEST

void add_call_tests(Suite *suite)
{
    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_checked_fixture(calls, open_context, NULL);
    tcase_add_test(calls, each_function_has_its_own_middle);
    tcase_add_test(calls, types_are_numpys);
    tcase_add_test(calls, layers_have_pytorchs_keywords);
    tcase_add_test(calls, padding_takes_no_time);
    tcase_add_test(calls, bad_calls_name_the_operation_and_the_values);
    tcase_add_test(calls, null_passes_the_first_error_on);
}
