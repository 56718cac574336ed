/* The suite of convolution and pooling, and its tests with a limited device or little memory. */
#include "suite.h"

#include "../support/driver.h"
#include "../support/heap.h"

START_TEST(small_and_odd_limits)
{
    pretend_device = (pretended_device){.largest_group = 24, .local_memory = 3000};
    begin_on(TEST_GPU_SHAPE);
    check_filter(GPUARR_F32, (const int64_t[]){20, 70, 9, 10}, GPUARR_CONVOLVE_FULL,
                 GPUARR_CONVOLVE_DIRECT, 0);
    if (test_full()) {
        check_filter(GPUARR_F64, (const int64_t[]){1, 500, 1, 40}, GPUARR_CONVOLVE_FULL,
                     GPUARR_CONVOLVE_DIRECT, 0);
        check_layer(GPUARR_F32, (problem){2, 3, 3, 3, {9, 3, 2, 1, 1, 0}, {8, 3, 2, 1, 1, 0}}, 1);
    }
    end_test();
}
END_TEST

START_TEST(single_precision_needs_no_doubles)
{
    only_in_full((test_backend)_i);
    pretend_device.lack_doubles = true;
    gpuarr_context *ctx = begin_on((test_backend)_i);
    check_filter(GPUARR_F32, (const int64_t[]){20, 70, 3, 4}, GPUARR_CONVOLVE_SAME,
                 GPUARR_CONVOLVE_DIRECT, 1);
    check_layer(GPUARR_F32, (problem){2, 3, 4, 1, {9, 3, 2, 1, 1, 0}, {8, 3, 2, 1, 1, 0}}, 1);
    const gpuarr *a = gpuarr_from_host(ctx, (const float[]){2, 4, 9}, GPUARR_F32, SHAPE(1, 3));
    expect("means", GPUARR_EXPR(ctx, "avg_pool2d(a, (1, 2), 1, (0, 1), False, False)", a),
           (const double[]){2, 3, 6.5, 9}, 0);
    expect("maxima", GPUARR_EXPR(ctx, "max_pool2d(a, (1, 2), 1)", a), (const double[]){4, 9}, 0);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
    end_test();
}
END_TEST

static const struct {
    const char *text;
    double answer;
} workloads[] = {
    {"convolve([1, 2, 3], array([1, 10], int8))[1]", 12},
    {"astype(real(correlate([1j, 2, 3], [1j, 1], method='fft'))[0] + 0.5, int64)", 3},
    {"convolve2d([[1, 2, 3]], [[1, 10]], 'same', 'wrap')[0, 0]", 31},
    {"conv2d(ones((2, 2, 3, 3), int32), ones((2, 2, 2, 2), int32), [1, 2])[1, 1, 1, 1]", 10},
    {"max_pool2d(array([[1, 4], [2, 3]], uint32), 2)[0, 0]", 4},
    {"astype(avg_pool2d([[2, 4]], (1, 2), 1, (0, 1), False, False)[0, 2], int64)", 4},
};

START_TEST(each_allocation_fails_cleanly)
{
    test_fail_each_allocation_of(workloads[_i].text, workloads[_i].answer);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("convolution");
    add_filter_tests(suite);
    add_layer_tests(suite);
    add_pooling_tests(suite);
    add_call_tests(suite);
    TCase *limits = test_scoped_case(suite, "limits");
    tcase_add_test(limits, small_and_odd_limits);
    tcase_add_loop_test(limits, single_precision_needs_no_doubles, TEST_CPU_SHAPE, TEST_BACKENDS);
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(workloads));
    return suite;
}
