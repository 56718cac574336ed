/* The suite of tapes, and its helpers. */
#include "suite.h"

gpuarr_context *host(void)
{
    return test_own(test_context(TEST_HOST));
}

gpuarr *vector(gpuarr_context *ctx, int count, const double *elements)
{
    return gpuarr_from_host(ctx, elements, GPUARR_F64, SHAPE(count));
}

gpuarr_tape *tape_on(gpuarr *x)
{
    gpuarr_tape *tape = gpuarr_tape_begin();
    assert_ok(gpuarr_tape_watch(tape, x));
    return tape;
}

void check_elements(const char *file, int line, const char *what, const gpuarr *a, int count,
                    const double *expected)
{
    double found[64];
    ck_assert_msg(gpuarr_to_host(gpuarr_astype(a, GPUARR_F64), found, sizeof found) == GPUARR_OK,
                  "%s:%d: %s", file, line, gpuarr_last_error());
    ck_assert_msg(gpuarr_size(a) == count, "%s:%d: %s has %d elements", file, line, what,
                  (int)gpuarr_size(a));
    for (int i = 0; i < count; i++) {
        const bool is_near =
            isfinite(expected[i])
                ? fabs(found[i] - expected[i]) <= 0x1p-49 * fabs(expected[i])
                : found[i] == expected[i] || (isnan(found[i]) && isnan(expected[i]));
        if (!is_near)
            ck_abort_msg("%s:%d: element %d of %s is %.17g, not %.17g", file, line, i, what,
                         found[i], expected[i]);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("tapes");
    add_tape_tests(suite);
    add_value_tests(suite);
    add_user_tests(suite);
    add_cost_tests(suite);
    return suite;
}
