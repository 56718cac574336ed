/* Transforms on devices that say they have small or odd limits. */
#include "../matmul/pretend.h"
#include "reference.h"

static const struct {
    const char *name;
    pretended_device device;
} devices[] = {
    {"tiny", {.largest_group = 7, .local_memory = 1024}},
    {"serial", {.largest_group = 1}},
    {"odd", {.largest_group = 100, .local_memory = 5000}},
};

/* On the first device even the first of these takes two launches, and scratch between them. */
static const problem problems[] = {
    {IFFT, GPUARR_F32, 3, 160, 1, GPUARR_FFT_BACKWARD, 1},
    {RFFT, GPUARR_F64, 300, 60, 1, GPUARR_FFT_ORTHO, 0},
    {FFT, GPUARR_F32, 2, 300, 17, GPUARR_FFT_BACKWARD, 0},
    {FFT, GPUARR_F32, 300, 67, 1, GPUARR_FFT_BACKWARD, 0},
    {IRFFT, GPUARR_F32, 2, 1200, 1, GPUARR_FFT_BACKWARD, 0},
};

START_TEST(results_are_right)
{
    pretend_device = devices[_i].device;
    gpuarr_context *ctx = context_for_transforms(TEST_GPU_SHAPE);
    for (int i = 0; i < (test_full() ? COUNT_OF(problems) : 1); i++)
        check_problem(ctx, TEST_GPU_SHAPE, problems[i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fft within limits");
    for (int i = 0; i < (test_full() ? COUNT_OF(devices) : 1); i++)
        tcase_add_loop_test(test_scoped_case(suite, devices[i].name), results_are_right, i, i + 1);
    return suite;
}
