/* What the runner needs of selection.c. */
#ifndef TESTS_SUPPORT_SELECTION_H
#define TESTS_SUPPORT_SELECTION_H

/* Check has no result for a skip, so the tests' processes count those here. */
typedef struct test_tally {
    int skipped;
    int left_out; /* by GPUARR_TEST_SAMPLE and the like */
} test_tally;

/* Is called once, after test_suite and before any test. Fills in `real_device`. */
const test_tally *test_begin_selection(void);

/* Is called at the start of each test, which it may end. */
void test_begin(void);

#endif
