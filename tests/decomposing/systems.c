/* Solve, inv and cholesky: their residuals, and the matrices that they must refuse. */
#include <math.h>
#include <stdio.h>

#include "matrices.h"

/* As count, n and sides. On a device: one block and several, a last one of one column, and several
 * tiles each way. The shapes from the sixth on have kernels of their own. */
static const int64_t shapes[][3] = {{1, 32, 1},    {3, 33, 2}, {2, 103, 70}, {50, 17, 3},
                                    {1, 20, 5000}, {1, 1, 1},  {900, 3, 1},  {7, 8, 9},
                                    {5, 13, 2},    {1, 301, 3}};

static int shapes_for(const venue *v)
{
    return venue_is_thorough(v) ? COUNT_OF(shapes) : 5;
}

/* What a backward stable method leaves of A X - B. */
static void assert_solves(const venue *v, matrices a, const gpuarr *solution, matrices b)
{
    const matrices x = matrices_download(solution, b.count, b.rows, b.columns);
    const double scale = matrices_peak(a) * matrices_peak(x) * sqrt((double)a.rows);
    assert_close(matrices_product(a, x), b, venue_error(v, a.rows) * scale);
}

static void check_solve(const venue *v, matrices a, matrices b)
{
    const gpuarr *array = matrices_upload(v, a);
    assert_solves(v, a, gpuarr_solve(array, matrices_upload(v, b)), b);
    assert_solves(v, a, gpuarr_inv(array), matrices_identity(a.count, a.rows, a.rows));
}

START_TEST(random_systems)
{
    venue v = venue_open(_i);
    for (int i = 0; i < shapes_for(&v); i++) {
        const int64_t count = shapes[i][0], n = shapes[i][1];
        check_solve(&v, matrices_random(&v, count, n, n),
                    matrices_random(&v, count, n, shapes[i][2]));
    }
    venue_close(&v);
}
END_TEST

/* Panels with more real4s than a work-group has work-items. */
START_TEST(large_system)
{
    venue v = venue_open(_i);
    const matrices a = matrices_random(&v, 1, 1101, 1101), b = matrices_random(&v, 1, 1101, 1);
    assert_solves(&v, a, gpuarr_solve(matrices_upload(&v, a), matrices_upload(&v, b)), b);
    venue_close(&v);
}
END_TEST

/* Every pivot is off the diagonal, and each wrong one is 0. The scales span more than the
 * precision, and yet nothing is singular. */
START_TEST(scaled_permutations)
{
    enum {
        N = 75
    };
    venue v = venue_open(_i);
    const matrices a = matrices_zeros(3, N, N), inverse = matrices_zeros(3, N, N);
    for (int index = 0; index < 3; index++) {
        for (int i = 0; i < N; i++) {
            const int j = (i * (int[]){1, N - 1, 7}[index] + 1) % N;
            AT(a, index, i, j) = ldexp(1, 2 * (i * 11 % N) - N);
            AT(inverse, index, j, i) = 1 / AT(a, index, i, j);
        }
    }
    assert_close(matrices_download(gpuarr_inv(matrices_upload(&v, a)), 3, N, N), inverse, 0);
    venue_close(&v);
}
END_TEST

/* The factor is known, and the upper triangle holds what would spoil it. */
START_TEST(cholesky_factors)
{
    venue v = venue_open(_i);
    for (int s = 0; s < shapes_for(&v); s++) {
        const int64_t count = shapes[s][0], n = shapes[s][1];
        const matrices lower = matrices_random(&v, count, n, n);
        for (int64_t line = 0; line < count * n; line++) {
            double complex *row = lower.elements + line * n;
            for (int64_t j = line % n; j < n; j++)
                row[j] = j > line % n ? 0 : 2 * sqrt((double)n) + creal(row[j]);
        }
        const matrices a = matrices_product(lower, matrices_adjoint(lower));
        for (int64_t line = 0; line < count * n; line++)
            for (int64_t j = line % n + 1; j < n; j++)
                a.elements[line * n + j] = 1e30;
        const matrices got =
            matrices_download(gpuarr_cholesky(matrices_upload(&v, a)), count, n, n);
        assert_close(got, lower, venue_error(&v, n) * matrices_peak(lower));
        for (int64_t i = 0; i < count * n * n; i++)
            if (i % n > i / n % n && got.elements[i] != 0)
                ck_abort_msg("element %lld is above the diagonal, and not 0", (long long)i);
    }
    venue_close(&v);
}
END_TEST

static bool read_fails(const gpuarr *a)
{
    ck_assert_msg(a, "%s", gpuarr_last_error());
    return gpuarr_to_host(a, test_alloc(gpuarr_nbytes(a), 1), (size_t)gpuarr_nbytes(a)) !=
           GPUARR_OK;
}

/* `corner` at the bottom right of an identity, so that small cases need no kernels of their own. */
static const gpuarr *embedded(const venue *v, matrices corner)
{
    const matrices a = matrices_identity(1, 40, 40);
    for (int64_t i = 0; i < corner.rows; i++)
        for (int64_t j = 0; j < corner.rows; j++)
            AT(a, 0, 40 - corner.rows + i, 40 - corner.rows + j) = AT(corner, 0, i, j);
    return matrices_upload(v, a);
}

START_TEST(singular_matrices)
{
    venue v = venue_open(_i);
    const gpuarr *b = matrices_upload(&v, matrices_random(&v, 1, 40, 1));
    /* Whether rounding leaves the last two a pivot of exactly 0 depends on the arithmetic. */
    const matrices corners[] = {MATRIX(1, 1, 0), MATRIX(2, 2, 1, 2, 2, 4),
                                MATRIX(3, 3, 1, 2, 3, 4, 5, 6, 7, 8, 9),
                                MATRIX(2, 2, 0.1, 0.7, 0.3, 2.1)};
    for (int i = 0; i < COUNT_OF(corners); i++) {
        const gpuarr *a = embedded(&v, corners[i]);
        assert_error(read_fails(gpuarr_solve(a, b)), GPUARR_ERROR_ARGUMENT, "solve: the matrix",
                     "singular", "column 39");
        assert_error(read_fails(gpuarr_inv(a)), GPUARR_ERROR_ARGUMENT, "inv: ", "singular");
    }
    const matrices batch = matrices_random(&v, 9, 40, 40);
    for (int64_t i = 0; i < 40; i++)
        AT(batch, 4, i, 35) = AT(batch, 7, i, 2) = 0;
    assert_error(read_fails(gpuarr_inv(matrices_upload(&v, batch))), GPUARR_ERROR_ARGUMENT,
                 "matrix 4 of the batch is singular", "column 35");

    /* A small row is no reason, and cancellation is one only within the margin. */
    ck_assert(!read_fails(gpuarr_inv(embedded(&v, MATRIX(2, 2, 1, 1, 1e-25, 2e-25)))));
    const double margin = v.epsilon * (v.is_single ? 1 : 64);
    ck_assert(!read_fails(gpuarr_inv(embedded(&v, MATRIX(2, 2, 1, 1, 1, 1 + 2 * margin)))));
    assert_error(read_fails(gpuarr_inv(embedded(&v, MATRIX(2, 2, 1, 1, 1, 1 + margin)))),
                 GPUARR_ERROR_ARGUMENT, "singular");
    venue_close(&v);
}
END_TEST

/* A device has a kernel of its own for these. */
START_TEST(small_systems)
{
    venue v = venue_open(_i);
    check_solve(&v, matrices_random(&v, 300, 7, 7), matrices_random(&v, 300, 7, 2));
    const matrices batch = matrices_identity(70, 5, 5), sides = matrices_zeros(70, 5, 3);
    for (int64_t i = 0; i < 9; i++)
        AT(batch, 66, 1 + i / 3, 1 + i % 3) = (double)i + 1;
    const gpuarr *singular = matrices_upload(&v, batch);
    assert_error(read_fails(gpuarr_inv(singular)), GPUARR_ERROR_ARGUMENT,
                 "matrix 66 of the batch is singular", "column 3");
    AT(sides, 68, 4, 2) = INFINITY;
    assert_error(read_fails(gpuarr_solve(singular, matrices_upload(&v, sides))),
                 GPUARR_ERROR_ARGUMENT, "the right-hand side for matrix 68");
    AT(batch, 69, 2, 4) = AT(batch, 69, 3, 0) = NAN;
    assert_error(read_fails(gpuarr_inv(matrices_upload(&v, batch))), GPUARR_ERROR_ARGUMENT,
                 "matrix 69 of the batch is not finite", "row 2, column 4");
    venue_close(&v);
}
END_TEST

START_TEST(indefinite_matrices)
{
    venue v = venue_open(_i);
    const matrices corners[] = {MATRIX(1, 1, 0), MATRIX(1, 1, -1), MATRIX(2, 2, 1, 1, 1, 1),
                                MATRIX(2, 2, 1, 2, 2, 1)};
    for (int i = 0; i < COUNT_OF(corners); i++)
        assert_error(read_fails(gpuarr_cholesky(embedded(&v, corners[i]))), GPUARR_ERROR_ARGUMENT,
                     "cholesky: the matrix is not positive definite", "order 40 ");
    const matrices batch = matrices_identity(5, 40, 40);
    AT(batch, 2, 6, 6) = AT(batch, 3, 0, 0) = -1;
    assert_error(read_fails(gpuarr_cholesky(matrices_upload(&v, batch))), GPUARR_ERROR_ARGUMENT,
                 "matrix 2 of the batch", "order 7 ");
    venue_close(&v);
}
END_TEST

START_TEST(elements_that_are_not_finite)
{
    static const char *const calls[] = {"svd(a)[0]", "svd(a)[2]",   "svdvals(a)", "solve(a, b)",
                                        "inv(a)",    "cholesky(a)", "det(a)",     "slogdet(a)[0]",
                                        "qr(a)[1]",  "eigh(a)[1]",  "eigvalsh(a)"};
    venue v = venue_open(_i);
    const double flaws[] = {NAN, INFINITY, -INFINITY};
    const gpuarr *b = matrices_upload(&v, matrices_random(&v, 3, 40, 2));
    for (int f = 0; f < COUNT_OF(flaws); f++) {
        const matrices batch = matrices_identity(3, 40, 40);
        ((double *)&AT(batch, 1, 5, 37))[v.is_complex] = flaws[f];
        AT(batch, 1, 6, 0) = AT(batch, 2, 0, 0) = flaws[f];
        const gpuarr *a = matrices_upload(&v, batch);
        for (int i = 0; i < (test_is_device(v.backend) ? 6 : COUNT_OF(calls)); i++) {
            char name[16];
            ck_assert_int_eq(sscanf(calls[i], "%15[a-z]", name), 1);
            assert_error(read_fails(GPUARR_EXPR(v.ctx, calls[i], a, b)), GPUARR_ERROR_ARGUMENT,
                         name, "matrix 1 of the batch is not finite", "row 5, column 37");
        }
        const gpuarr *good = matrices_upload(&v, matrices_identity(3, 40, 40));
        assert_error(read_fails(gpuarr_solve(good, a)), GPUARR_ERROR_ARGUMENT,
                     "the right-hand side for matrix 1 of the batch is not finite");
    }
    venue_close(&v);
}
END_TEST

/* It reaches whoever syncs, once, and spoils neither other results nor later ones. */
START_TEST(an_error_stays_with_its_result)
{
    venue v = venue_open(_i);
    const gpuarr *bad = gpuarr_inv(embedded(&v, MATRIX(1, 1, 0)));
    const gpuarr *good = gpuarr_inv(embedded(&v, MATRIX(1, 1, 2)));
    assert_ok(gpuarr_eval_many(2, (const gpuarr *[]){bad, good}));
    ck_assert(!read_fails(good));
    assert_error(gpuarr_sync(v.ctx) != GPUARR_OK, GPUARR_ERROR_ARGUMENT, "inv: ", "singular");
    assert_ok(gpuarr_sync(v.ctx));
    assert_error(read_fails(gpuarr_svdvals(bad)), GPUARR_ERROR_ARGUMENT, "inv: ", "singular");
    ck_assert(!read_fails(gpuarr_inv(good)));
    venue_close(&v);
}
END_TEST

void add_system_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "systems");
    tcase_add_loop_test(tests, random_systems, 0, venues_to_test());
    if (test_full())
        tcase_add_loop_test(tests, large_system, HOST_VENUES, VENUES - 1);
    tcase_add_loop_test(tests, scaled_permutations, 0, venues_to_test());
    tcase_add_loop_test(tests, cholesky_factors, 0, venues_to_test());

    TCase *flaws = test_scoped_case(suite, "flaws");
    tcase_add_loop_test(flaws, singular_matrices, 0, venues_to_test());
    tcase_add_loop_test(flaws, small_systems, 0, venues_to_test());
    tcase_add_loop_test(flaws, indefinite_matrices, 0, venues_to_test());
    tcase_add_loop_test(flaws, elements_that_are_not_finite, 0, venues_to_test());
    tcase_add_loop_test(flaws, an_error_stays_with_its_result, 0, venues_to_test());
}
