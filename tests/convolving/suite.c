/* The suite of convolution and pooling, and its tests of scarcity: of a device's means, and memory.
 */
#include "suite.h"

#include "../matmul/pretend.h"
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

static const struct {
    const char *text;
    int64_t answer;
} workloads[] = {
    {"convolve([1, 2, 3], array([1, 10], int8))[1]", 12},
    {"astype(real(correlate([1j, 2, 3], [1j, 1], method='fft'))[0] + 0.5, int64)", 3},
    {"convolve2d([[1, 2, 3]], [[1, 10]], 'same', 'wrap')[0, 0]", 31},
    {"conv2d(ones((2, 2, 3, 3), int32), ones((2, 2, 2, 2), int32), [1, 2])[1, 1, 1, 1]", 10},
    {"max_pool2d(array([[1, 4], [2, 3]], uint32), 2)[0, 0]", 4},
    {"astype(avg_pool2d([[2, 4]], (1, 2), 1, (0, 1), False, False)[0, 2], int64)", 4},
};

static int countdown = -1;

static bool fails(const char *call)
{
    (void)call;
    return countdown-- == 0;
}

START_TEST(each_allocation_fails_cleanly)
{
    test_watch_heap(fails);
    for (int target = 0, has_struck = true; has_struck; target++) {
        const int blocks = test_heap_blocks();
        gpuarr_context *ctx = test_context(TEST_HOST);
        countdown = target;
        gpuarr *result = gpuarr_expr(ctx, workloads[_i].text, 0, NULL, NULL);
        int64_t got = 0;
        const gpuarr_status status = gpuarr_item_int(result, &got);
        has_struck = countdown < 0;
        countdown = -1;
        ck_assert_msg(status == GPUARR_OK ? got == workloads[_i].answer
                                          : has_struck && status == GPUARR_ERROR_MEMORY,
                      "allocation %d: got %lld: %s", target, (long long)got, gpuarr_last_error());
        ck_assert(has_struck || target > 0);
        gpuarr_clear_error();
        gpuarr_free(result);
        gpuarr_context_free(ctx);
        ck_assert_int_eq(test_heap_blocks(), blocks);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("convolution");
    add_filter_tests(suite);
    add_layer_tests(suite);
    add_pooling_tests(suite);
    add_call_tests(suite);
    tcase_add_test(test_scoped_case(suite, "limits"), small_and_odd_limits);
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(workloads));
    return suite;
}
