/* Decompositions on a device with odd limits, and when memory runs out. */
#include "../support/driver.h"
#include "../support/heap.h"
#include "matrices.h"

/* Smaller blocks and tiles, and groups with fewer work-items than a block has lines. */
START_TEST(small_and_odd_limits)
{
    pretend_device = (pretended_device){.largest_group = 12, .local_memory = 6000, .units = 9};
    venue v = venue_open(HOST_VENUES);
    const matrices values = matrices_zeros(2, 1, 45);
    for (int64_t i = 0; i < 90; i++)
        values.elements[i] = 2 - (double)(i % 45) / 45;
    const matrices a = matrices_with_values(&v, 45, 45, values, true);
    const gpuarr *array = matrices_upload(&v, a);
    const double bound = 2 * venue_error(&v, 45);

    gpuarr *u = NULL, *s = NULL, *vh = NULL;
    assert_ok(gpuarr_svd(array, &u, &s, &vh));
    assert_close(matrices_download(s, 2, 1, 45), values, bound);
    assert_close(matrices_product(matrices_scaled(matrices_download(u, 2, 45, 45), values),
                                  matrices_download(vh, 2, 45, 45)),
                 a, bound);
    const matrices lower = matrices_download(gpuarr_cholesky(array), 2, 45, 45);
    assert_close(matrices_product(lower, matrices_adjoint(lower)), a, bound);
    const matrices q = matrices_orthonormal(&v, 2, 45, 45);
    assert_close(matrices_download(gpuarr_inv(matrices_upload(&v, q)), 2, 45, 45),
                 matrices_adjoint(q), bound);
    venue_close(&v);
}
END_TEST

/* The input and the results fit, and the scratch does not. Under any policy but `device`, the host
 * then takes over. */
START_TEST(scratch_past_the_limit)
{
    static const char *const calls[] = {"svdvals(a)", "solve(a, a[0, 0])", "cholesky(a)"};
    venue v = venue_open(HOST_VENUES);
    assert_ok(gpuarr_set_zero_copy(v.ctx, false));
    assert_ok(gpuarr_set_memory_limit(v.ctx, (_i == 2 ? 10 : 6) * 128 * 128));
    const gpuarr *a = matrices_upload(&v, matrices_identity(1, 128, 128));
    assert_error(gpuarr_eval(GPUARR_EXPR(v.ctx, calls[_i], a)) != GPUARR_OK, GPUARR_ERROR_MEMORY,
                 "limit");

    test_need_lapack();
    assert_ok(gpuarr_set_policy(v.ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(v.ctx, "threshold", "linalg=0"));
    const gpuarr *result = GPUARR_EXPR(v.ctx, calls[_i], a);
    ck_assert(matrices_download(result, 1, 1, gpuarr_size(result)).elements[0] == 1);
    assert_delta(&v.before, "fallbacks", 1);
}
END_TEST

static const struct {
    const char *text;
    double answer;
} cases[] = {
    {"svd([[3, 0], [0, -4], [0, 0]])[1][0]", 4},
    {"svdvals([[2j]])[0]", 2},
    {"solve([[2, 0], [0, 4]], ones((3, 2, 1)))[2, 1, 0]", 0.25},
    {"solve([[[2]], [[4]]], [1])[1, 0]", 0.25},
    {"cholesky([[4, 2], [2, 2]], upper=True)[0, 1]", 1},
    {"slogdet([[-1]])[0] + det(zeros((0, 0)))", 0},
    {"lstsq([[1], [0]], [3, 2])[1][0]", 4},
    {"qr([[2]], 'r')[0, 0] + eigh([[3]], 'U')[0][0]", 5},
};

START_TEST(each_allocation_fails_cleanly)
{
    test_need_lapack();
    test_fail_each_allocation_of(cases[_i].text, cases[_i].answer);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("decompositions at limits");
    TCase *devices = test_scoped_case(suite, "devices");
    if (test_full())
        tcase_add_test(devices, small_and_odd_limits);
    tcase_add_loop_test(devices, scratch_past_the_limit, 0, 3);
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(cases));
    return suite;
}
