/* Transforms on a device: each way through the back end, and VkFFT's manners. Every
 * length has kernels of its own, so all but a few are left to the full run. */
#include <locale.h>
#include <math.h>

#include "../harness/backends.h"
#include "../support/driver.h"
#include "reference.h"

#define F32 GPUARR_F32
#define F64 GPUARR_F64
#define BACKWARD GPUARR_FFT_BACKWARD
#define ORTHO GPUARR_FFT_ORTHO
#define FORWARD GPUARR_FFT_FORWARD

/* The one that the tests of manners share. */
static const problem plain = {FFT, F32, 3, 12, 1, BACKWARD, 0};

static gpuarr_context *device_context(void)
{
    return context_for_transforms(TEST_GPU_SHAPE);
}

static const problem usual[] = {
    {FFT, F32, 300, 12, 1, FORWARD, 1}, /* chunks of rows, of which the last overlaps */
    {IFFT, F32, 300, 143, 1, ORTHO, 0}, /* our own butterflies */
    {RFFT, F32, 2, 15, 1, ORTHO, 1},    /* VkFFT's real transforms */
    {IRFFT, F32, 2, 8, 1, BACKWARD, 1},
    {RFFT, F32, 2, 1250, 1, FORWARD, 2}, /* in pairs, within a work-group */
    {IRFFT, F32, 2, 1250, 1, BACKWARD, 1},
    {RFFT, F32, 2, 34, 1, BACKWARD, 2}, /* in pairs, round a convolution */
    {IRFFT, F32, 2, 34, 1, ORTHO, 1},
    {RFFT, F32, 2, 17, 1, FORWARD, 1}, /* widened */
    {IRFFT, F32, 2, 17, 1, BACKWARD, 1},
};

START_TEST(each_way_is_right_without_doubles)
{
    pretend_device.lack_doubles = true;
    gpuarr_context *ctx = device_context();
    for (int i = 0; i < COUNT_OF(usual); i++)
        check_problem(ctx, TEST_GPU_SHAPE, usual[i]);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
}
END_TEST

START_TEST(columns_of_doubles_are_right)
{
    check_problem(device_context(), TEST_GPU_SHAPE, (problem){IFFT, F64, 2, 6, 21, BACKWARD, 3});
}
END_TEST

static const struct {
    const char *name;
    problem problems[3];
} unusual[] = {
    {"rows",
     {{FFT, F32, 5, 4096, 1, BACKWARD, 0},
      {IFFT, F64, 257, 1000, 1, ORTHO, 1},
      {FFT, F64, 300, 2, 1, BACKWARD, 0}}},
    {"long",
     {{IFFT, F32, 2, 1 << 17, 1, BACKWARD, 1},
      {FFT, F64, 2, 15015, 1, FORWARD, 0},
      {FFT, F32, 1, 1 << 21, 1, BACKWARD, 0}}},
    {"prime",
     {{FFT, F32, 2, 10007, 1, BACKWARD, 1},
      {IFFT, F64, 3, 4099, 1, BACKWARD, 0},
      {FFT, F32, 300, 101, 1, BACKWARD, 0}}},
    {"columns",
     {{FFT, F32, 2, 4096, 21, BACKWARD, 1},
      {IFFT, F64, 2, 2002, 9, ORTHO, 0},
      {FFT, F32, 1, 2032, 9, BACKWARD, 0}}},
    {"short real",
     {{RFFT, F64, 300, 400, 1, BACKWARD, 1},
      {IRFFT, F64, 300, 105, 1, FORWARD, 1},
      {IRFFT, F32, 3, 2, 1, BACKWARD, 0}}},
    {"paired",
     {{RFFT, F64, 3, 2310, 1, ORTHO, 2},
      {IRFFT, F32, 300, 8192, 1, BACKWARD, 1},
      {RFFT, F32, 3, 2048, 1, BACKWARD, 1}}},
    {"long real",
     {{RFFT, F64, 2, 20000, 1, ORTHO, 0},
      {IRFFT, F64, 2, 20000, 1, BACKWARD, 1},
      {RFFT, F64, 2, 20000, 1, BACKWARD, 1}}},
    {"odd real",
     {{RFFT, F32, 2, 19683, 1, BACKWARD, 0},
      {IRFFT, F32, 2, 19683, 1, BACKWARD, 0},
      {RFFT, F32, 2, 6125, 1, BACKWARD, 0}}},
};

START_TEST(awkward_lengths_are_right)
{
    gpuarr_context *ctx = device_context();
    for (int i = 0; i < COUNT_OF(unusual[_i].problems); i++)
        check_problem(ctx, TEST_GPU_SHAPE, unusual[_i].problems[i]);
}
END_TEST

START_TEST(a_nan_spoils_only_its_line)
{
    gpuarr_context *ctx = device_context();
    float data[300][15] = {[1] = {NAN}};
    _Complex float got[300][8];
    const gpuarr *a = gpuarr_from_host(ctx, data, F32, SHAPE(test_full() ? 300 : 3, 15));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *spectrum = gpuarr_rfft(a);
    assert_ok(gpuarr_to_host(spectrum, got, (size_t)gpuarr_nbytes(spectrum)));
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
    for (int k = 0; k < 8; k++)
        ck_assert(got[0][k] == 0 && isnan(crealf(got[1][k])) && got[2][k] == 0);
}
END_TEST

START_TEST(a_steady_loop_makes_nothing)
{
    gpuarr_context *ctx = device_context();
    const gpuarr *a = noise(ctx, F32, SHAPE(2, 17));
    test_counters before;
    for (int turn = 0; turn < 4; turn++) {
        before = turn < 3 ? test_counters_of(ctx) : before;
        gpuarr *spectrum = gpuarr_rfft(a);
        assert_ok(gpuarr_eval(spectrum));
        gpuarr_free(spectrum);
    }
    assert_delta(&before, "device_launches", 2);
    assert_steady(&before);
}
END_TEST

START_TEST(the_number_of_lines_needs_no_kernel)
{
    gpuarr_context *ctx = device_context();
    for (problem p = plain; p.outer < 2000; p.outer = 3 * p.outer + 1, p.offset++)
        check_problem(ctx, TEST_GPU_SHAPE, p);
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), 2);
    ck_assert_int_eq(test_driver.sources, 2);
}
END_TEST

START_TEST(kernels_come_from_the_disk_cache)
{
    device_context(); /* to skip without VkFFT */
    const char *folder = test_temp_dir();
    for (int turn = 0; turn < 2; turn++) {
        gpuarr_context *ctx = test_caching_context(TEST_GPU_SHAPE);
        assert_ok(gpuarr_set_cache_dir(ctx, folder));
        check_problem(ctx, TEST_GPU_SHAPE, plain);
        ck_assert_int_eq(gpuarr_counter(ctx, "cache_hits"), turn);
        gpuarr_context_free(ctx);
    }
    ck_assert_int_eq(test_driver.sources, 1);
    ck_assert_int_eq(test_driver.holdings, 0);
}
END_TEST

/* A length of 12 has constants in its source, which a comma would break. */
START_TEST(the_locale_is_left_alone)
{
    test_use_german_locale();
    check_problem(device_context(), TEST_GPU_SHAPE, plain);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    ck_assert(uselocale(NULL) == LC_GLOBAL_LOCALE);
}
END_TEST

START_TEST(trimming_gives_the_tables_back)
{
    gpuarr_context *ctx = device_context();
    for (int turn = 0; turn < 2; turn++) {
        check_problem(ctx, TEST_GPU_SHAPE, plain);
        ck_assert_int_gt(test_driver.buffers_made, test_driver.buffers_released);
        assert_ok(gpuarr_trim(ctx));
        ck_assert_int_eq(test_driver.buffers_made, test_driver.buffers_released);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fft on a device");
    TCase *results = test_scoped_case(suite, "results");
    tcase_add_test(results, each_way_is_right_without_doubles);
    tcase_add_test(results, columns_of_doubles_are_right);
    tcase_add_test(results, a_nan_spoils_only_its_line);
    for (int i = 0; test_full() && i < COUNT_OF(unusual); i++)
        tcase_add_loop_test(test_scoped_case(suite, unusual[i].name), awkward_lengths_are_right, i,
                            i + 1);
    TCase *manners = test_scoped_case(suite, "manners");
    tcase_add_test(manners, a_steady_loop_makes_nothing);
    tcase_add_test(manners, the_number_of_lines_needs_no_kernel);
    tcase_add_test(manners, kernels_come_from_the_disk_cache);
    tcase_add_test(manners, the_locale_is_left_alone);
    tcase_add_test(manners, trimming_gives_the_tables_back);
    return suite;
}
