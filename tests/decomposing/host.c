/* The methods that only the host has. */
#include <math.h>

#include "matrices.h"

START_TEST(qr_factors)
{
    static const int64_t shapes[][3] = {
        {1, 1, 1}, {3, 9, 4}, {3, 4, 9}, {1, 150, 140}, {300, 5, 5}};
    venue v = venue_open(_i);
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        const int64_t count = shapes[s][0], m = shapes[s][1], n = shapes[s][2], k = m < n ? m : n;
        const matrices a = matrices_random(&v, count, m, n);
        gpuarr *left = NULL, *right = NULL;
        assert_ok(gpuarr_qr(matrices_upload(&v, a), &left, &right));
        const matrices q = matrices_download(left, count, m, k);
        const matrices r = matrices_download(right, count, k, n);
        assert_orthonormal(&v, q);
        assert_close(matrices_product(q, r), a, venue_error(&v, m));
        assert_close(matrices_download(gpuarr_triu(right, 0), count, k, n), r, 0);
    }
    venue_close(&v);
}
END_TEST

/* The values come in equal pairs, and the upper triangle holds what would spoil them. */
START_TEST(eigenvalues)
{
    venue v = venue_open(_i);
    for (int64_t n = 1; n < 100; n *= 3) {
        const matrices values = matrices_zeros(2, 1, n);
        for (int64_t i = 0; i < 2 * n; i++)
            values.elements[i] = (double)(i - i % 2) / (double)n - 0.5;
        const matrices a = matrices_with_values(&v, n, n, values, true);
        const gpuarr *given =
            gpuarr_add(gpuarr_tril(matrices_upload(&v, a), 0),
                       gpuarr_triu(matrices_upload(&v, matrices_random(&v, 2, n, n)), 1));
        gpuarr *w = NULL, *columns = NULL;
        assert_ok(gpuarr_eigh(given, &w, &columns));
        const matrices vectors = matrices_download(columns, 2, n, n);
        assert_close(matrices_download(w, 2, 1, n), values, venue_error(&v, n));
        assert_close(matrices_download(gpuarr_eigvalsh(given), 2, 1, n), values,
                     venue_error(&v, n));
        assert_orthonormal(&v, vectors);
        assert_signs(vectors);
        assert_close(matrices_product(a, vectors), matrices_scaled(vectors, values),
                     venue_error(&v, n));
    }
    venue_close(&v);
}
END_TEST

static double complex number_in(const gpuarr *a)
{
    return matrices_download(a, 1, 1, 1).elements[0];
}

static void check_determinant(const venue *v, matrices a, double complex sign, double logarithm)
{
    const gpuarr *array = matrices_upload(v, a);
    gpuarr *unit = NULL, *size = NULL;
    assert_ok(gpuarr_slogdet(array, &unit, &size));
    const double bound = venue_error(v, a.rows);
    ck_assert(cabs(number_in(unit) - sign) <= bound);
    ck_assert_double_eq_tol(creal(number_in(size)), logarithm, bound * fmax(fabs(logarithm), 1));
    if (fabs(logarithm) < 80)
        ck_assert(cabs(number_in(gpuarr_det(array)) / exp(logarithm) - sign) <= bound);
}

START_TEST(determinants)
{
    venue v = venue_open(_i);
    check_determinant(&v, MATRIX(2, 2, 1, 2, 3, 4), -1, log(2));
    check_determinant(&v, MATRIX(3, 3, 0, 2, 0, 0, 0, 3, 5, 0, 0), 1, log(30));
    if (v.is_complex) {
        const matrices a = MATRIX(2, 2, 0, 2, 1, 1);
        AT(a, 0, 1, 0) = 3 + 4 * I;
        check_determinant(&v, a, -0.6 - 0.8 * I, log(10));
    }

    /* The first half of the product overflows any type, and the whole is 1. */
    const matrices diagonal = matrices_identity(1, 40, 40);
    for (int64_t i = 0; i < 40; i++)
        AT(diagonal, 0, i, i) = i < 20 ? 0x1p100 : 0x1p-100;
    check_determinant(&v, diagonal, 1, 0);
    for (int64_t i = 20; i < 40; i++)
        AT(diagonal, 0, i, i) = 1;
    check_determinant(&v, diagonal, 1, 2000 * log(2));

    const gpuarr *singular = matrices_upload(&v, MATRIX(2, 2, 1, 2, 2, 4));
    gpuarr *sign = NULL, *logarithm = NULL;
    assert_ok(gpuarr_slogdet(singular, &sign, &logarithm));
    ck_assert(number_in(gpuarr_det(singular)) == 0 && number_in(sign) == 0);
    ck_assert(creal(number_in(logarithm)) == -INFINITY);
    venue_close(&v);
}
END_TEST

/* With A = U S V' of rank 4, the solution is V inv(S) U' B, whatever the shape. */
START_TEST(least_squares)
{
    static const int64_t shapes[][2] = {{30, 4}, {4, 30}, {60, 40}, {9, 11}, {4, 4}};
    venue v = venue_open(_i);
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const int64_t m = shapes[i][0], n = shapes[i][1];
        const matrices u = matrices_orthonormal(&v, 1, m, 4),
                       right = matrices_orthonormal(&v, 1, n, 4);
        const matrices values = MATRIX(1, 4, 8, 4, 2, 1), b = matrices_random(&v, 1, m, 3);
        const matrices a = matrices_product(matrices_scaled(u, values), matrices_adjoint(right));
        gpuarr *x = NULL, *residuals = NULL, *rank = NULL, *s = NULL;
        assert_ok(gpuarr_lstsq_all(gpuarr_slice_at(matrices_upload(&v, a), 0, 0),
                                   gpuarr_slice_at(matrices_upload(&v, b), 0, 0), 1e-4, &x,
                                   &residuals, &rank, &s));
        const matrices along = matrices_product(matrices_adjoint(u), b);
        const double bound = 8 * venue_error(&v, m + n);
        assert_close(
            matrices_download(x, 1, n, 3),
            matrices_product(matrices_scaled(right, MATRIX(1, 4, 0.125, 0.25, 0.5, 1)), along),
            bound);
        assert_close(matrices_download(gpuarr_slice_axis(s, 0, 0, 4, 1), 1, 1, 4), values, bound);
        int64_t found = 0;
        assert_ok(gpuarr_item_int(rank, &found));
        ck_assert_int_eq(found, 4);

        const matrices whole = matrices_product(matrices_adjoint(b), b);
        const matrices reached = matrices_product(matrices_adjoint(along), along);
        const matrices missed = matrices_zeros(1, 1, 3);
        for (int64_t j = 0; j < 3; j++)
            missed.elements[j] = AT(whole, 0, j, j) - AT(reached, 0, j, j);
        assert_close(matrices_download(residuals, 1, 1, 3), missed, bound * matrices_peak(whole));
    }
    venue_close(&v);
}
END_TEST

/* A cutoff of float32's epsilon times the rows would lose the second column. */
START_TEST(a_long_fit_keeps_small_values)
{
    venue v = venue_open(0);
    const gpuarr *t =
        gpuarr_expr(v.ctx, "astype(arange(100000) % 2, float32) / 256", 0, NULL, NULL);
    const gpuarr *a = GPUARR_EXPR(v.ctx, "stack([ones_like(t), t], 1)", t);
    const gpuarr *x = gpuarr_lstsq(a, GPUARR_EXPR(v.ctx, "3 + 5*t", t));
    ck_assert(gpuarr_dtype_of(x) == GPUARR_F32 && gpuarr_ndim(x) == 1);
    assert_close(matrices_download(x, 1, 1, 2), MATRIX(1, 2, 3, 5), 5 * v.epsilon);
}
END_TEST

/* Under any policy but `device` they go to the host, and their input stays there. */
START_TEST(policies)
{
    static const char *const calls[] = {"det(a)",      "slogdet(a)[1]",  "qr(a)[0]", "eigh(a)[0]",
                                        "eigvalsh(a)", "lstsq(a, a)[0]", "inv(z)",   "svdvals(z)"};
    test_need_lapack();
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const double elements[] = {2, 1, 1, 3, 0, 0, 0, 1};
    const gpuarr *a = gpuarr_from_host(ctx, elements, GPUARR_F64, SHAPE(2, 2));
    const gpuarr *z = gpuarr_from_host(ctx, elements, GPUARR_C128, SHAPE(2, 2));
    assert_error(gpuarr_eval(GPUARR_EXPR(ctx, calls[_i], a, z)) != GPUARR_OK, GPUARR_ERROR_DEVICE,
                 "runs only on the host", "policy is device", _i < 6 ? "" : "complex");

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "linalg=0"));
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(GPUARR_EXPR(ctx, calls[_i], a, z)));
    test_assert_ran_on(&before, TEST_HOST);
    assert_delta(&before, "bytes_uploaded", 0);
}
END_TEST

START_TEST(a_scope_may_force_the_host)
{
    test_need_lapack();
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = gpuarr_from_host(ctx, (const double[]){4, 2, 1, 3}, GPUARR_F64, SHAPE(2, 2));
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_device(scope, gpuarr_host_device(ctx)));
    double got = 0;
    assert_ok(gpuarr_item(gpuarr_scope_end(scope, gpuarr_det(a)), &got));
    ck_assert_double_eq(got, 10);
}
END_TEST

void add_host_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "host");
    tcase_add_loop_test(tests, qr_factors, 0, HOST_VENUES);
    tcase_add_loop_test(tests, eigenvalues, 0, HOST_VENUES);
    tcase_add_loop_test(tests, determinants, 0, HOST_VENUES);
    tcase_add_loop_test(tests, least_squares, 0, HOST_VENUES);
    tcase_add_test(tests, a_long_fit_keeps_small_values);
    tcase_add_loop_test(tests, policies, 0, 8);
    tcase_add_test(tests, a_scope_may_force_the_host);
}
