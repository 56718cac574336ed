/* The suite of users' own code, and its helpers. */
#include "suite.h"

#include <stdlib.h>

static const char shared_text[] =
    "kernel void axpy(global int *y, int a, global const int *x)\n"
    "{\n"
    "    y[get_global_id(0)] += a * x[get_global_id(0)];\n"
    "}\n"
    "/* Writes to its input, and needs the old value of `total`. */\n"
    "kernel void split(global int *x, global int *total, global int *half_x, global uchar *odd)\n"
    "{\n"
    "    const size_t i = get_global_id(0);\n"
    "    total[i] += x[i];\n"
    "    odd[i] = 200 * (x[i] & 1);\n"
    "    half_x[i] = x[i] /= 2;\n"
    "}\n"
    "kernel void mirror_tiles(global int *out, constant int *in, local int *tile)\n"
    "{\n"
    "    const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
    "    const size_t own = get_local_id(1) * get_local_size(0) + get_local_id(0);\n"
    "    tile[own] = in[at];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[at] = tile[get_local_size(0) * get_local_size(1) - 1 - own];\n"
    "}\n"
    "__kernel __attribute__((reqd_work_group_size(2, 1, 1))) void numbers(\n"
    "    __global long int *const restrict out, const __global void *maybe, char a,\n"
    "    unsigned short b, unsigned c, long d, float e)\n"
    "{\n"
    "    const long all[] = {!maybe, a, b, c, d, 4 * e};\n"
    "    out[get_global_id(0)] = all[get_global_id(0)];\n"
    "}\n";

gpuarr *integers(gpuarr_context *ctx, int count, const int *values)
{
    return gpuarr_from_host(ctx, values, GPUARR_I32, SHAPE(count));
}

void check_integers(const char *file, int line, const gpuarr *a, int count, const int *expected)
{
    int got[64];
    ck_assert_msg(gpuarr_to_host(a, got, sizeof got) == GPUARR_OK, "%s:%d: %s", file, line,
                  gpuarr_last_error());
    ck_assert_msg(gpuarr_dtype_of(a) == GPUARR_I32 && gpuarr_size(a) == count,
                  "%s:%d: the type or the size is wrong", file, line);
    for (int i = 0; i < count; i++)
        ck_assert_msg(got[i] == expected[i], "%s:%d: element %d is %d, not %d", file, line, i,
                      got[i], expected[i]);
}

static gpuarr_kernel *kernels[64];
static int kernel_count;

static void free_kernels(void)
{
    while (kernel_count > 0)
        gpuarr_kernel_free(kernels[--kernel_count]);
}

gpuarr_kernel *kernel_of(gpuarr_source *source, const char *name)
{
    gpuarr_kernel *kernel = gpuarr_kernel_new(source, name);
    gpuarr_source_free(source);
    ck_assert_msg(kernel, "%s", gpuarr_last_error());
    ck_assert_int_lt(kernel_count, COUNT_OF(kernels));
    if (kernel_count == 0)
        atexit(free_kernels);
    return kernels[kernel_count++] = kernel;
}

gpuarr_kernel *shared_kernel(const char *name)
{
    return kernel_of(gpuarr_source_new("shared.cl", shared_text, ""), name);
}

gpuarr_status axpy(gpuarr_kernel *kernel, gpuarr *y, int a, const gpuarr *x)
{
    gpuarr_launch *launch = gpuarr_launch_begin(kernel);
    gpuarr_launch_inout(launch, y);
    gpuarr_launch_int(launch, a);
    gpuarr_launch_input(launch, x);
    return gpuarr_launch_end(launch, SHAPE(gpuarr_size(x)));
}

void axpy_on_host(int ndim, const int64_t *global, void *const *arguments, void *calls)
{
    int *y = arguments[0];
    const int *a = arguments[1];
    const int *x = arguments[2];
    for (int64_t i = 0; ndim == 1 && i < global[0]; i++)
        y[i] += *a * x[i];
    ++*(int *)calls;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("custom");
    add_launch_tests(suite);
    add_argument_tests(suite);
    add_source_tests(suite);
    add_operation_tests(suite);
    add_interop_tests(suite);
    return suite;
}
