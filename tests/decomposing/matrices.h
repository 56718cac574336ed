/* Batches of matrices in plain C, which the tests of decompositions build their problems from and
 * check results with. Their memory lasts until the test's process ends. */
#ifndef TESTS_DECOMPOSING_MATRICES_H
#define TESTS_DECOMPOSING_MATRICES_H

#include <complex.h>

#include "../support/support.h"

typedef struct matrices {
    int64_t count, rows, columns;
    double complex *elements;
} matrices;

#define AT(a, index, row, column) \
    ((a).elements[((index) * (a).rows + (row)) * (a).columns + (column)])

/* Where, and in what type, a test computes. */
typedef struct venue {
    gpuarr_context *ctx;
    test_backend backend;
    gpuarr_dtype dtype;
    bool is_complex, is_single;
    double epsilon;
    test_random random;
    test_counters before;
} venue;

/* The host in each of its types; then the device in each real type and shape of kernel, of which
 * two wait for test_full(). A test's loop goes over some of these. */
enum {
    HOST_VENUES = 4,
    VENUES = 8
};

int venues_to_test(void);

/* Within a scoped test. Closing one checks that all its work ran there. */
venue venue_open(int index);
void venue_close(const venue *v);

/* Whether to run cases that cost the device more kernels. */
bool venue_is_thorough(const venue *v);

matrices matrices_zeros(int64_t count, int64_t rows, int64_t columns);
matrices matrices_identity(int64_t count, int64_t rows, int64_t columns);
matrices matrices_random(venue *v, int64_t count, int64_t rows, int64_t columns);

/* One real matrix. */
#define MATRIX(rows, columns, ...) matrices_of(rows, columns, (const double[]){__VA_ARGS__})
matrices matrices_of(int64_t rows, int64_t columns, const double *elements);

/* With orthonormal columns, of which there are no more than rows. */
matrices matrices_orthonormal(venue *v, int64_t count, int64_t rows, int64_t columns);

/* Q diag(values) Z' for random orthonormal Q and Z, which are the same if `is_hermitian`. `values`
 * has a row for each matrix. */
matrices matrices_with_values(venue *v, int64_t rows, int64_t columns, matrices values,
                              bool is_hermitian);

matrices matrices_product(matrices a, matrices b);
matrices matrices_adjoint(matrices a);

/* `a` times the diagonal matrices that the rows of `factors` give. */
matrices matrices_scaled(matrices a, matrices factors);

/* The largest magnitude, or NaN. */
double matrices_peak(matrices a);

/* A 3-d array of the venue's type. `a` is rounded to what that holds. */
gpuarr *matrices_upload(const venue *v, matrices a);

/* An array that must have this many elements. */
matrices matrices_download(const gpuarr *a, int64_t count, int64_t rows, int64_t columns);

/* Fail unless the shapes are the same, and no two elements are further apart than `bound`. */
#define assert_close(got, expected, bound) matrices_assert_close(#got, got, expected, bound)
void matrices_assert_close(const char *what, matrices got, matrices expected, double bound);

/* Fail unless the columns are orthonormal; and unless each has a real, positive leading element. */
void assert_orthonormal(const venue *v, matrices a);
void assert_signs(matrices a);

/* The usual growth of rounding errors over a matrix with this longer extent, with room to spare. */
double venue_error(const venue *v, int64_t extent);

/* The groups of tests. */
void add_svd_tests(Suite *suite);
void add_system_tests(Suite *suite);
void add_host_tests(Suite *suite);
void add_call_tests(Suite *suite);

#endif
