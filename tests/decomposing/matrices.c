/* Plain loops over double complex, which serve for every type. */
#include "matrices.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

int venues_to_test(void)
{
    return test_full() ? VENUES : VENUES - 2;
}

venue venue_open(int index)
{
    static const struct {
        test_backend backend;
        gpuarr_dtype dtype;
    } list[VENUES] = {{TEST_HOST, GPUARR_F32},      {TEST_HOST, GPUARR_F64},
                      {TEST_HOST, GPUARR_C64},      {TEST_HOST, GPUARR_C128},
                      {TEST_GPU_SHAPE, GPUARR_F32}, {TEST_CPU_SHAPE, GPUARR_F64},
                      {TEST_GPU_SHAPE, GPUARR_F64}, {TEST_CPU_SHAPE, GPUARR_F32}};
    if (index < HOST_VENUES)
        test_need_lapack();
    venue v = {test_own(test_context(list[index].backend)), list[index].backend, list[index].dtype,
               .random = {(uint64_t)index + 1}};
    v.is_complex = v.dtype == GPUARR_C64 || v.dtype == GPUARR_C128;
    v.is_single = v.dtype == GPUARR_F32 || v.dtype == GPUARR_C64;
    v.epsilon = v.is_single ? FLT_EPSILON : DBL_EPSILON;
    v.before = test_counters_of(v.ctx);
    return v;
}

void venue_close(const venue *v)
{
    test_assert_ran_on(&v->before, v->backend);
}

bool venue_is_thorough(const venue *v)
{
    return !test_is_device(v->backend) || test_full();
}

double venue_error(const venue *v, int64_t extent)
{
    return 8 * v->epsilon * sqrt((double)extent + 4);
}

static int64_t size_of(matrices a)
{
    return a.count * a.rows * a.columns;
}

matrices matrices_zeros(int64_t count, int64_t rows, int64_t columns)
{
    return (matrices){count, rows, columns,
                      test_alloc(count * rows * columns + 1, sizeof(double complex))};
}

matrices matrices_identity(int64_t count, int64_t rows, int64_t columns)
{
    const matrices a = matrices_zeros(count, rows, columns);
    for (int64_t index = 0; index < count; index++)
        for (int64_t i = 0; i < rows && i < columns; i++)
            AT(a, index, i, i) = 1;
    return a;
}

matrices matrices_random(venue *v, int64_t count, int64_t rows, int64_t columns)
{
    const matrices a = matrices_zeros(count, rows, columns);
    for (int64_t i = 0; i < size_of(a); i++) {
        a.elements[i] = test_random_real(&v->random, -1, 1);
        if (v->is_complex)
            a.elements[i] += test_random_real(&v->random, -1, 1) * I;
    }
    return a;
}

matrices matrices_of(int64_t rows, int64_t columns, const double *elements)
{
    const matrices a = matrices_zeros(1, rows, columns);
    for (int64_t i = 0; i < size_of(a); i++)
        a.elements[i] = elements[i];
    return a;
}

static double complex column_product(matrices a, int64_t index, int64_t left, int64_t right)
{
    long double complex sum = 0;
    for (int64_t i = 0; i < a.rows; i++)
        sum += conj(AT(a, index, i, left)) * AT(a, index, i, right);
    return (double complex)sum;
}

/* Gram-Schmidt, twice over. */
matrices matrices_orthonormal(venue *v, int64_t count, int64_t rows, int64_t columns)
{
    const matrices a = matrices_random(v, count, rows, columns);
    for (int64_t index = 0; index < count; index++) {
        for (int64_t j = 0; j < columns; j++) {
            for (int64_t step = 0; step < 2 * j; step++) {
                const double complex along = column_product(a, index, step % j, j);
                for (int64_t i = 0; i < rows; i++)
                    AT(a, index, i, j) -= along * AT(a, index, i, step % j);
            }
            const double norm = sqrt(creal(column_product(a, index, j, j)));
            for (int64_t i = 0; i < rows; i++)
                AT(a, index, i, j) /= norm;
        }
    }
    return a;
}

matrices matrices_with_values(venue *v, int64_t rows, int64_t columns, matrices values,
                              bool is_hermitian)
{
    const matrices left = matrices_orthonormal(v, values.count, rows, values.columns);
    const matrices right =
        is_hermitian ? left : matrices_orthonormal(v, values.count, columns, values.columns);
    return matrices_product(matrices_scaled(left, values), matrices_adjoint(right));
}

matrices matrices_product(matrices a, matrices b)
{
    ck_assert(a.count == b.count && a.columns == b.rows);
    const matrices c = matrices_zeros(a.count, a.rows, b.columns);
    for (int64_t index = 0; index < a.count; index++)
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t k = 0; k < a.columns; k++)
                for (int64_t j = 0; j < b.columns; j++)
                    AT(c, index, i, j) += AT(a, index, i, k) * AT(b, index, k, j);
    return c;
}

matrices matrices_adjoint(matrices a)
{
    const matrices turned = matrices_zeros(a.count, a.columns, a.rows);
    for (int64_t index = 0; index < a.count; index++)
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t j = 0; j < a.columns; j++)
                AT(turned, index, j, i) = conj(AT(a, index, i, j));
    return turned;
}

matrices matrices_scaled(matrices a, matrices factors)
{
    const matrices scaled = matrices_zeros(a.count, a.rows, a.columns);
    for (int64_t index = 0; index < a.count; index++)
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t j = 0; j < a.columns; j++)
                AT(scaled, index, i, j) = AT(a, index, i, j) * AT(factors, index, 0, j);
    return scaled;
}

double matrices_peak(matrices a)
{
    double peak = 0;
    for (int64_t i = 0; i < size_of(a) && !isnan(peak); i++)
        peak = cabs(a.elements[i]) <= peak ? peak : cabs(a.elements[i]);
    return peak;
}

gpuarr *matrices_upload(const venue *v, matrices a)
{
    const int parts = 1 + v->is_complex;
    void *data = test_alloc(size_of(a) * parts + 1, sizeof(double));
    for (int64_t i = 0; i < size_of(a) * parts; i++) {
        double *part = (double *)&a.elements[i / parts] + i % parts;
        if (v->is_single)
            *part = ((float *)data)[i] = (float)*part;
        else
            ((double *)data)[i] = *part;
    }
    gpuarr *array = gpuarr_from_host(v->ctx, data, v->dtype, SHAPE(a.count, a.rows, a.columns));
    free(data);
    ck_assert_msg(array, "%s", gpuarr_last_error());
    return array;
}

matrices matrices_download(const gpuarr *a, int64_t count, int64_t rows, int64_t columns)
{
    const matrices got = matrices_zeros(count, rows, columns);
    ck_assert_msg(a, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_size(a), size_of(got));
    const gpuarr_dtype dtype = gpuarr_dtype_of(a);
    const int parts = dtype == GPUARR_C64 || dtype == GPUARR_C128 ? 2 : 1;
    void *data = test_alloc(gpuarr_nbytes(a) + 1, 1);
    assert_ok(gpuarr_to_host(a, data, (size_t)gpuarr_nbytes(a)));
    for (int64_t i = 0; i < size_of(got) * parts; i++)
        ((double *)&got.elements[i / parts])[i % parts] =
            dtype == GPUARR_F32 || dtype == GPUARR_C64 ? ((float *)data)[i] : ((double *)data)[i];
    free(data);
    return got;
}

void matrices_assert_close(const char *what, matrices got, matrices expected, double bound)
{
    ck_assert(got.count == expected.count && got.rows == expected.rows &&
              got.columns == expected.columns);
    for (int64_t i = 0; i < size_of(got); i++) {
        const double complex x = got.elements[i], y = expected.elements[i];
        if (!(cabs(x - y) <= bound))
            ck_abort_msg(
                "%s, %lld of %lld by %lld: element %lld is %.17g%+gi, and not within %g of "
                "%.17g%+gi",
                what, (long long)got.count, (long long)got.rows, (long long)got.columns,
                (long long)i, creal(x), cimag(x), bound, creal(y), cimag(y));
    }
}

void assert_orthonormal(const venue *v, matrices a)
{
    const matrices products = matrices_product(matrices_adjoint(a), a);
    assert_close(products, matrices_identity(a.count, a.columns, a.columns),
                 venue_error(v, a.rows));
}

/* An element within rounding of 99% of the largest may have counted or not. */
void assert_signs(matrices a)
{
    for (int64_t line = 0; line < a.count * a.columns; line++) {
        const int64_t index = line / a.columns, j = line % a.columns;
        double peak = 0;
        for (int64_t i = 0; i < a.rows; i++)
            peak = fmax(peak, cabs(AT(a, index, i, j)));
        for (int64_t i = 0;; i++) {
            const double complex x = AT(a, index, i, j);
            if (creal(x) > 0.98999 * peak && cimag(x) == 0)
                break;
            if (cabs(x) > 0.99001 * peak)
                ck_abort_msg("vector %lld leads with %g%+gi", (long long)line, creal(x), cimag(x));
        }
    }
}
