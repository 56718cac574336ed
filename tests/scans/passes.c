/* The ways in which a device scans long rows all give the same bits: one pass, several, and one in
 * which some groups never run. The dynamic linker finds the OpenCL function here first. */
#include <dlfcn.h>
#include <gpuarr/opencl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../support/driver.h"
#include "../support/support.h"

#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

static cl_uint stalled_tiles; /* are taken by groups that never get on */
static int fills;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' vary */

/* A single pass begins by clearing its ledger, whose first word counts the tiles handed out. */
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                           const cl_event *wait_list, cl_event *event)
{
    fills++;
    const cl_int code = NEXT(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset,
                                                  size, waits, wait_list, event);
    return code != CL_SUCCESS
               ? code
               : NEXT(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, sizeof stalled_tiles,
                                            &stalled_tiles, 0, NULL, NULL);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

enum {
    SIZE = 4400010,
    TILE = 128 /* for groups of four */
};

/* The sums along rows of values that round at every step. The caller frees them. */
static float *sums_of_rows(int64_t rows)
{
    gpuarr_context *ctx = test_context(TEST_GPU_SHAPE);
    test_random random = {1};
    float *values = test_random_data(&random, GPUARR_F32, SIZE);
    float *sums = test_alloc(SIZE, sizeof *sums);
    const test_counters before = test_counters_of(ctx);
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *a = gpuarr_from_host(ctx, values, GPUARR_F32, SHAPE(rows, SIZE / rows));
    assert_ok(gpuarr_to_host(gpuarr_cumsum_axis(a, 1), sums, SIZE * sizeof *sums));
    gpuarr_scope_end(scope, NULL);
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
    gpuarr_context_free(ctx);

    /* Each of the eight levels of blocks adds at most 32 numbers, which are all under 4096. */
    double exact = 0;
    for (int64_t i = 0; i < SIZE; i++) {
        exact = (i % (SIZE / rows) ? exact : 0) + (double)values[i];
        if (i >= (int64_t)stalled_tiles * TILE &&
            !(fabs((double)sums[i] - exact) < 8 * 32 * 0x1p-13))
            ck_abort_msg("sum %ld is %g, not %g", (long)i, (double)sums[i], exact);
    }
    free(values);
    return sums;
}

typedef struct errand {
    int64_t rows;
    const char *path;
} errand;

static void scan_as_a_stranger(void *argument)
{
    const errand *task = argument;
    pretend_device.is_stranger = true;
    float *sums = sums_of_rows(task->rows);
    ck_assert_int_eq(fills, 0);
    test_write_file(task->path, sums, SIZE * sizeof *sums);
    free(sums);
}

START_TEST(every_way_gives_the_same_bits)
{
    static const int64_t row_counts[] = {3, 1};
    pretend_device.largest_group = 7; /* small tiles make for a ledger of four levels */
    errand task = {row_counts[_i], test_path(test_temp_dir(), "sums")};
    test_in_process(scan_as_a_stranger, &task);
    size_t bytes = 0;
    char *several = test_read_file(task.path, &bytes);

    for (cl_uint turn = 0; turn < 2; turn++) {
        stalled_tiles = turn * (1024 + 2 * 32 + 5);
        float *single = sums_of_rows(task.rows);
        if (fills == 0)
            test_skip("this device does not scan in one pass");
        const size_t skipped = (size_t)stalled_tiles * TILE * sizeof *single;
        ck_assert(memcmp((char *)single + skipped, several + skipped, bytes - skipped) == 0);
        free(single);
    }
    free(several);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scan passes");
    tcase_add_loop_test(test_case(suite, "passes"), every_way_gives_the_same_bits, 0,
                        1 + test_full());
    return suite;
}
