/* The SVD of matrices whose values are known, and its properties for those whose values are not. */
#include <math.h>
#include <stdlib.h>

#include "matrices.h"

typedef struct factors {
    matrices u, s, vh;
} factors;

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Checks all that defines an SVD. The last step shows that the values alone are the same. */
static factors decompose(const venue *v, matrices a)
{
    const int64_t k = lesser(a.rows, a.columns);
    const gpuarr *array = matrices_upload(v, a);
    gpuarr *u = NULL, *s = NULL, *vh = NULL;
    assert_ok(gpuarr_svd(array, &u, &s, &vh));
    ck_assert_int_eq(gpuarr_dtype_of(s), v->is_single ? GPUARR_F32 : GPUARR_F64);
    const factors f = {matrices_download(u, a.count, a.rows, k),
                       matrices_download(s, a.count, 1, k),
                       matrices_download(vh, a.count, k, a.columns)};
    for (int64_t i = 0; i < a.count * k; i++)
        if (!(creal(f.s.elements[i]) >= ((i + 1) % k ? creal(f.s.elements[i + 1]) : 0)))
            ck_abort_msg("value %lld is out of order", (long long)i);
    assert_orthonormal(v, f.u);
    assert_orthonormal(v, matrices_adjoint(f.vh));
    assert_signs(matrices_adjoint(f.vh));
    const double bound = venue_error(v, a.rows + a.columns - k) * matrices_peak(f.s);
    /* LAPACK's QR iteration drops an element that is under 50 epsilon times a value. */
    const double dropped = test_is_device(v->backend) ? 0 : 50 * v->epsilon * matrices_peak(f.s);
    assert_close(matrices_product(matrices_scaled(f.u, f.s), f.vh), a, bound + dropped);
    assert_close(matrices_download(gpuarr_svdvals(array), a.count, 1, k), f.s, bound);
    return f;
}

/* Values that fall from `top` by `ratio` each, and are 0 from `rank` on. */
static void check_spectrum(venue *v, const int64_t shape[3], double top, double ratio, int64_t rank)
{
    const int64_t k = lesser(shape[1], shape[2]);
    const matrices values = matrices_zeros(shape[0], 1, k);
    for (int64_t i = 0; i < shape[0] * k; i++)
        values.elements[i] = i % k < rank ? top * pow(ratio, (double)(i % k)) : 0;
    const factors f = decompose(v, matrices_with_values(v, shape[1], shape[2], values, false));
    assert_close(f.s, values, venue_error(v, shape[1] + shape[2] - k) * top);
}

/* On a device: one block and several, a last one of one line, one chunk and several, and lines that
 * end within a real4. The shapes from the seventh on have kernels of their own. */
START_TEST(shapes)
{
    static const int64_t list[][3] = {{1, 32, 32}, {1, 65, 65},  {1, 17, 1301}, {1, 5000, 19},
                                      {9, 41, 33}, {40, 18, 23}, {1, 1, 1},     {3, 1, 7},
                                      {3, 7, 1},   {700, 3, 3},  {5, 8, 13},    {2, 70001, 2},
                                      {4, 16, 9},  {1, 130, 200}};
    venue v = venue_open(_i);
    for (int i = 0; i < (venue_is_thorough(&v) ? COUNT_OF(list) : 6); i++)
        check_spectrum(&v, list[i], 3, 0.97, INT64_MAX);
    venue_close(&v);
}
END_TEST

START_TEST(hard_spectra)
{
    venue v = venue_open(_i);
    const int64_t tall[] = {1, 70, 50}, wide[] = {2, 20, 45};
    check_spectrum(&v, tall, 1, 1, 50);   /* all the same */
    check_spectrum(&v, tall, 1, 0.4, 50); /* far past the precision */
    check_spectrum(&v, tall, 2, 0.9, 7);
    check_spectrum(&v, wide, 2, 1, 1);
    check_spectrum(&v, wide, 0, 1, 0);
    venue_close(&v);
}
END_TEST

/* Rounding leaves these no noise from which vectors for the missing rank could grow. */
START_TEST(exactly_deficient)
{
    venue v = venue_open(_i);
    const matrices ones = matrices_zeros(1, 37, 37), blank = matrices_random(&v, 1, 37, 37);
    const matrices shift = matrices_zeros(1, 37, 37), expected = matrices_zeros(1, 1, 37);
    for (int64_t i = 0; i < 37; i++) {
        for (int64_t j = 0; j < 37; j++) {
            AT(ones, 0, i, j) = 1;
            AT(blank, 0, i, j) *= i % 3 != 0 && j % 5 != 0;
            AT(shift, 0, i, j) = j == i + 1;
        }
    }
    expected.elements[0] = 37;
    assert_close(decompose(&v, ones).s, expected, 37 * venue_error(&v, 37));
    const matrices s = decompose(&v, blank).s;
    ck_assert(creal(s.elements[23]) > 0.01 && creal(s.elements[24]) < 10 * venue_error(&v, 37));
    for (int64_t i = 0; i < 37; i++)
        expected.elements[i] = i < 36;
    assert_close(decompose(&v, shift).s, expected, v.epsilon);
    venue_close(&v);
}
END_TEST

START_TEST(bad_scaling)
{
    venue v = venue_open(_i);
    const int64_t shape[] = {1, 40, 24};
    const double huge = v.is_single ? 1e37 : 1e307;
    check_spectrum(&v, shape, huge, 0.9, 24);
    check_spectrum(&v, shape, 1e6 / huge, 0.9, 24);

    const matrices grades = matrices_zeros(1, 1, 40);
    for (int64_t j = 0; j < 40; j++)
        grades.elements[j] = pow(huge, (double)(j * 7 % 40) / 20 - 1);
    const matrices graded = matrices_scaled(matrices_random(&v, 1, 40, 40), grades);
    decompose(&v, graded);
    decompose(&v, matrices_adjoint(graded));
    venue_close(&v);
}
END_TEST

/* Each matrix of a batch has a scale of its own. */
START_TEST(scales_within_a_batch)
{
    venue v = venue_open(_i);
    const double scales[] = {1e30, 1, 1e-30};
    const matrices values = matrices_zeros(3, 1, 20);
    for (int64_t i = 0; i < 60; i++)
        values.elements[i] = scales[i / 20] * (double)(40 - i % 20);
    const matrices s = decompose(&v, matrices_with_values(&v, 20, 20, values, false)).s;
    for (int64_t i = 0; i < 60; i++)
        ck_assert_double_eq_tol(creal(s.elements[i] / values.elements[i]), 1, venue_error(&v, 20));
    venue_close(&v);
}
END_TEST

/* The vectors of the second difference are sines, whose largest elements tie with opposite signs.
 */
START_TEST(signs_are_the_same_everywhere)
{
    enum {
        N = 18
    };
    venue v = venue_open(_i);
    const matrices a = matrices_zeros(1, N, N), expected = matrices_zeros(1, N, N);
    for (int i = 0; i < N; i++) {
        double sign = 0;
        for (int j = 0; j < N; j++) {
            const double wave = sin(M_PI * (N - i) * (j + 1) / (N + 1));
            if (sign == 0 && fabs(wave) >= 0.99 * cos(M_PI / 2 / (N + 1)))
                sign = copysign(1, wave);
            AT(a, 0, i, j) = i == j ? 2 : abs(i - j) == 1 ? -1 : 0;
            AT(expected, 0, i, j) = wave * sqrt(2.0 / (N + 1));
        }
        for (int j = 0; j < N; j++)
            AT(expected, 0, i, j) *= sign;
    }
    const factors f = decompose(&v, a);
    const double norm_over_gap = 4 / (2 * cos(M_PI / (N + 1)) - 2 * cos(2 * M_PI / (N + 1)));
    assert_close(f.vh, expected, 4 * v.epsilon * norm_over_gap);
    assert_close(matrices_adjoint(f.u), expected, 4 * v.epsilon * norm_over_gap);
    venue_close(&v);
}
END_TEST

void add_svd_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "svd");
    tcase_add_loop_test(tests, shapes, 0, venues_to_test());
    tcase_add_loop_test(tests, hard_spectra, 0, venues_to_test());
    tcase_add_loop_test(tests, exactly_deficient, 0, venues_to_test());
    tcase_add_loop_test(tests, bad_scaling, 0, venues_to_test());
    tcase_add_loop_test(tests, scales_within_a_batch, 0, venues_to_test());
    tcase_add_loop_test(tests, signs_are_the_same_everywhere, 0, venues_to_test());
}
