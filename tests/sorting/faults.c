/* Fails each allocation of an expression in turn. It must report that, and leak nothing. */
#include "../harness/values.h"
#include "../support/heap.h"

static const struct {
    const char *text;
    int64_t answer;
} cases[] = {
    {"sort(astype(-arange(70000), int16))[0]", INT16_MIN},
    {"argsort([[2j, 0], [1j, 0]], axis=0)[0, 0]", 1},
    {"top_k(arange(100), 2)[0][1]", 98},
    {"unique([4, 3, 4], True, True, True)[2][0]", 1},
    {"unique([4, 3, 4], return_counts=True)[1][1]", 2},
    {"astype(median([1, 9, 3]) + percentile([0, 8], [25])[0], int64)", 5},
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
        assert_ok(gpuarr_set_threads(ctx, 2));
        countdown = target;
        gpuarr *result = gpuarr_expr(ctx, cases[_i].text, 0, NULL, NULL);
        int64_t got = 0;
        const gpuarr_status status = gpuarr_item_int(result, &got);
        has_struck = countdown < 0;
        countdown = -1;
        ck_assert_msg(status == GPUARR_OK ? got == cases[_i].answer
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
    Suite *suite = suite_create("sorting without memory");
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(cases));
    return suite;
}
