/* Fails each allocation of an expression in turn. It must report that, and leak nothing. */
#include "../harness/values.h"
#include "../support/heap.h"

static const struct {
    const char *text;
    double answer;
} cases[] = {
    {"sort(astype(-arange(70000), int16))[0]", INT16_MIN},
    {"argsort([[2j, 0], [1j, 0]], axis=0)[0, 0]", 1},
    {"top_k(arange(100), 2)[0][1]", 98},
    {"unique([4, 3, 4], True, True, True)[2][0]", 1},
    {"unique([4, 3, 4], return_counts=True)[1][1]", 2},
    {"astype(median([1, 9, 3]) + percentile([0, 8], [25])[0], int64)", 5},
};

START_TEST(each_allocation_fails_cleanly)
{
    test_fail_each_allocation_of(cases[_i].text, cases[_i].answer);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sorting without memory");
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(cases));
    return suite;
}
