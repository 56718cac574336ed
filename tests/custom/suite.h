/* What the tests of users' kernels, operations and OpenCL objects share. */
#ifndef TESTS_CUSTOM_SUITE_H
#define TESTS_CUSTOM_SUITE_H

#include "../support/support.h"

void add_launch_tests(Suite *suite);
void add_argument_tests(Suite *suite);
void add_source_tests(Suite *suite);
void add_operation_tests(Suite *suite);
void add_interop_tests(Suite *suite);

/* The two arguments that give int32 elements: integers(ctx, LIST(1, 2, 3)). */
#define LIST(...) AXES(__VA_ARGS__)

gpuarr *integers(gpuarr_context *ctx, int count, const int *values);

/* Fails unless `a` has exactly these int32 elements. */
#define assert_integers(a, ...) check_integers(__FILE__, __LINE__, a, LIST(__VA_ARGS__))
void check_integers(const char *file, int line, const gpuarr *a, int count, const int *expected);

/* A kernel from the one source that most tests share, to save builds. It is freed when the test's
 * process ends. suite.c has their parameters. */
gpuarr_kernel *shared_kernel(const char *name);

/* The same, for a source that this frees. */
gpuarr_kernel *kernel_of(gpuarr_source *source, const char *name);

/* y += a * x through `kernel`, which has the parameters of the shared "axpy". */
gpuarr_status axpy(gpuarr_kernel *kernel, gpuarr *y, int a, const gpuarr *x);

/* What that does, for the host. It counts its calls in the int at `calls`. */
void axpy_on_host(int ndim, const int64_t *global, void *const *arguments, void *calls);

#endif
