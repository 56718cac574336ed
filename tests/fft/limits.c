/* Transforms on devices that say they have small or odd limits. */
#include "../support/driver.h"
#include "reference.h"

static const struct {
    const char *name;
    pretended_device device;
    problem problems[4];
    int count, usual; /* of those, and of those that every run checks */
} devices[] = {
    /* Too small for VkFFT, which would never finish planning the first. */
    {"serial",
     {.largest_group = 1},
     {{IFFT, GPUARR_F32, 3, 160, 1, GPUARR_FFT_BACKWARD, 1},
      {FFT, GPUARR_F32, 2, 90, 17, GPUARR_FFT_ORTHO, 0},
      {FFT, GPUARR_F32, 2, 1009, 1, GPUARR_FFT_BACKWARD, 0},
      {RFFT, GPUARR_F32, 3, 2, 1, GPUARR_FFT_FORWARD, 0}},
     4,
     4},
    {"tiny", {.largest_group = 7}, {{IRFFT, GPUARR_F64, 5, 1200, 1, GPUARR_FFT_BACKWARD, 1}}, 1, 0},
    /* The first takes two launches, and scratch between them. */
    {"narrow",
     {.largest_group = 17, .local_memory = 1024},
     {{IFFT, GPUARR_F32, 3, 160, 1, GPUARR_FFT_BACKWARD, 1},
      {RFFT, GPUARR_F64, 300, 60, 1, GPUARR_FFT_ORTHO, 0}},
     2,
     1},
    /* The first leaves no room for as many columns side by side as VkFFT likes. */
    {"odd",
     {.largest_group = 100, .local_memory = 16000},
     {{FFT, GPUARR_F32, 2, 143, 17, GPUARR_FFT_BACKWARD, 0},
      {IRFFT, GPUARR_F32, 2, 1200, 1, GPUARR_FFT_BACKWARD, 0}},
     2,
     0},
    /* The first plan's kernel is refused, and the plan is made again. */
    {"refusing",
     {.largest_kernel_group = 16},
     {{FFT, GPUARR_F32, 2, 256, 1, GPUARR_FFT_BACKWARD, 0}},
     1,
     1},
};

static int count_for(int device)
{
    return test_full() ? devices[device].count : devices[device].usual;
}

START_TEST(results_are_right)
{
    pretend_device = devices[_i].device;
    gpuarr_context *ctx = context_for_transforms(TEST_GPU_SHAPE);
    for (int i = 0; i < count_for(_i); i++)
        check_problem(ctx, TEST_GPU_SHAPE, devices[_i].problems[i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fft within limits");
    for (int i = 0; i < COUNT_OF(devices); i++)
        if (count_for(i) > 0)
            tcase_add_loop_test(test_scoped_case(suite, devices[i].name), results_are_right, i,
                                i + 1);
    return suite;
}
