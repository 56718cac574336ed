/* What calibration finds on the synthetic machine, and the file that keeps it. */
#include "config.h"

#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"
#include "runtime/context.h"
#include "runtime/probe.h"

static const char *stored_path(void)
{
    static char path[PATH_MAX];
    assert_ok(gpuarr_calibration_path(machine_context(GPUARR_POLICY_AUTO), path, sizeof path));
    return path;
}

static char *stored_text(void)
{
    size_t bytes = 0;
    return test_read_file(stored_path(), &bytes);
}

/* Replaces every `old` in the file. */
static void edit(const char *old, const char *new_text)
{
    char *text = stored_text();
    assert_has(text, old);
    FILE *file = fopen(stored_path(), "w");
    const char *rest = text;
    for (const char *found = NULL; (found = strstr(rest, old)); rest = found + strlen(old))
        fprintf(file, "%.*s%s", (int)(found - rest), rest, new_text);
    fputs(rest, file);
    fclose(file);
    free(text);
}

static gpuarr_threshold threshold_of(gpuarr_context *ctx, const char *op_class)
{
    gpuarr_threshold threshold = {0};
    assert_ok(gpuarr_device_get_threshold(gpuarr_device_at(ctx, 0), op_class, &threshold.lower,
                                          &threshold.upper));
    return threshold;
}

static void assert_calibrated(gpuarr_context *ctx)
{
    ck_assert(gpuarr_device_is_calibrated(gpuarr_device_at(ctx, 0)));
    assert_near(threshold_of(ctx, "elementwise").lower, 10000, 0.02);
    assert_near(threshold_of(ctx, "elementwise").upper, 190000, 0.02);
    ck_assert_str_eq(machine.log, "");
}

static void note_progress(const gpuarr_device *device, const char *step, double done, void *user)
{
    double *last = user;
    ck_assert(*gpuarr_device_name(device) && *step && done > *last && done < 1);
    *last = done;
}

START_TEST(calibration_finds_the_machines_speeds)
{
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    gpuarr_device *host = gpuarr_host_device(ctx);
    gpuarr_device *gpu = gpuarr_device_at(ctx, 0);
    ck_assert(!gpuarr_device_is_calibrated(host) && !gpuarr_device_is_calibrated(gpu));
    double done = -1;
    assert_ok(gpuarr_set_memory_limit(ctx, 64 << 20));
    assert_ok(gpuarr_calibrate_with_progress(ctx, note_progress, &done));
    ck_assert_double_gt(done, 0.9);
    assert_calibrated(ctx);
    assert_near(gpuarr_predict_work(gpu, "elementwise", 1), 10e-6, 0.01);
    assert_near(gpuarr_predict_work(host, "elementwise", 123456789), 0.123456789, 0.01);
    assert_near(gpuarr_predict_work(host, "transpose", 300000), 225e-6, 0.01);
    assert_near(gpuarr_predict_work(host, "scan", 300000), 300e-6, 0.01);
    assert_near(gpuarr_predict_work(host, "sort", 300000), 6e-3, 0.01);
    assert_near(gpuarr_predict_work(host, "fft", 300000), 1.5e-3, 0.01);
    assert_near(gpuarr_predict_work(host, "conv", 300000), 2.1e-3, 0.01);
#ifdef HAVE_LAPACKE
    assert_near(gpuarr_predict_work(host, "linalg", 500 * 500), 1.25e-3, 0.01);
#endif
    assert_near(gpuarr_predict_work(host, "sparse", 300000), 0.9e-3, 0.01);
    assert_near(gpuarr_predict_work(gpu, "matmul", 5000 * 5000), 0.125, 0.01);
    assert_near(gpuarr_predict_copy(host, gpu, 1000000), 105e-6, 0.01);

    /* For a sum, 9.9 us / 0.7425 ns and 15.4 us / 0.3025 ns. A product wins from a side of 80.5. */
    assert_near(threshold_of(ctx, "reduce").lower, 13333, 0.02);
    assert_near(threshold_of(ctx, "reduce").upper, 50909, 0.02);
    assert_near(threshold_of(ctx, "matmul").lower, 6480, 0.02);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches") + gpuarr_counter(ctx, "host_launches"),
                     0);
    ck_assert_int_eq(gpuarr_device_memory_used(gpu) + gpuarr_device_memory_pooled(gpu), 0);
}
END_TEST

START_TEST(a_slow_smallest_size_is_not_taken_for_the_latency)
{
    machine.slow_bytes = GPUARR_FIRST_POINT * sizeof(float);
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_AUTO);
    assert_near(gpuarr_predict_copy(gpuarr_device_at(ctx, 0), gpuarr_host_device(ctx), 40), 5e-6,
                0.02);
}
END_TEST

START_TEST(each_row_describes_its_probe)
{
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++) {
        gpuarr_probe probe = {.dtype = GPUARR_F32};
        const gpuarr_class_costs *costs = gpuarr_costs_of(i);
        costs->probe(&probe, 1 << 20);
        ck_assert_int_eq(probe.work.op_class, i);
        ck_assert_int_ge(probe.work.input_count, costs->inputs);
        ck_assert(probe.work.size > 900000 && probe.work.size <= 1 << 20);
        if (probe.work.program)
            ck_assert_double_eq(gpuarr_program_cost(probe.work.program), costs->operations);
    }
}
END_TEST

/* With 100 us more for a launch and half the time a multiplication, it wins from a side of 585. */
START_TEST(clblast_gets_the_sizes_where_it_wins)
{
    if (_i) {
        machine.devices[0].clblast_launch = 110e-6;
        machine.devices[0].clblast_multiplication = 0.0005e-9;
    }
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_AUTO);
    gpuarr_device *gpu = gpuarr_device_at(ctx, 0);
    const gpuarr_range range = gpu->backend->clblast;
    ck_assert(range.is_known && range.end == GPUARR_NEVER);
    assert_near(range.first, _i ? 585 * 585 : GPUARR_NEVER, 0.25);
    assert_near(gpuarr_predict_work(gpu, "matmul", 1024 * 1024), _i ? 647e-6 : 1084e-6, 0.01);
}
END_TEST

START_TEST(reading_a_calibration_loads_no_driver)
{
    machine_calibrate();
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    machine_explain(ctx);
    for (int turn = 0; turn < 999; turn++)
        ck_assert_int_eq(place_of_fresh_add(ctx, 9000), HOST);
    assert_has(machine.reason, "size 9000 is under the lower threshold for a device, 100");
    ck_assert(gpuarr_device_is_calibrated(gpuarr_host_device(ctx)));
    ck_assert_int_eq(machine.discoveries, 0);
    assert_calibrated(ctx);
}
END_TEST

START_TEST(a_changed_machine_is_noticed)
{
    machine_calibrate();
    if (_i == 0)
        machine.devices[0].driver = "1.1";
    else if (_i == 1)
        machine.devices[0].name = "Another GPU";
    else if (_i == 2)
        setenv("GPUARR_THREADS", "3", 1);
    else
        edit("[host]\nname =", "[host]\nname = Not");
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    ck_assert(!gpuarr_device_is_calibrated(gpuarr_device_at(ctx, 0)));
    ck_assert_int_eq(gpuarr_device_is_calibrated(gpuarr_host_device(ctx)), _i < 2);
    assert_has(machine.log, _i < 2 ? "has no calibration for" : "another processor");
}
END_TEST

START_TEST(a_gpu_that_is_fitted_later_is_found)
{
    machine.device_count = 0;
    machine_calibrate();
    machine.device_count = 1;
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    const gpuarr *m = gpuarr_reshape(fresh(ctx, 4096 * 4096), SHAPE(4096, 4096));
    ck_assert_int_eq(place_of(ctx, gpuarr_matmul(m, m)), 0);
}
END_TEST

START_TEST(a_device_that_is_left_out_keeps_its_record)
{
    machine.devices[1] = machine.devices[0];
    machine.devices[1].name = "Second";
    machine.device_count = 2;
    machine_calibrate();
    setenv("GPUARR_DEVICE", _i ? "none" : "second", 1);
    machine_calibrate();
    unsetenv("GPUARR_DEVICE");
    assert_calibrated(machine_context(GPUARR_POLICY_AUTO));
}
END_TEST

START_TEST(the_setting_calibrates_at_first_need_and_once)
{
    setenv("GPUARR_CALIBRATE", "True", 1);
    setenv("GPUARR_MEMORY_LIMIT", "64M", 1);
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000), HOST);
    ck_assert_int_eq(machine.discoveries, 0);
    ck_assert_int_eq(place_of_fresh_add(ctx, 4000000), 0);
    assert_calibrated(ctx);

    const double then = machine.now;
    place_of_fresh_add(machine_context(GPUARR_POLICY_AUTO), 1000000);
    assert_near(machine.now - then, 1e-3, 0.01);
    machine.devices[0].driver = "2.0";
    ctx = machine_context(GPUARR_POLICY_AUTO);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), 0);
    ck_assert(gpuarr_device_is_calibrated(gpuarr_device_at(ctx, 0)));
}
END_TEST

START_TEST(failures_are_reported_and_the_rest_is_used)
{
    machine.devices[1] = machine.devices[0];
    machine.devices[1].name = "Second";
    machine.devices[1].is_broken = true;
    machine.device_count = 2;
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    assert_ok(gpuarr_set_memory_limit(ctx, 64 << 20));
    assert_error(gpuarr_calibrate(ctx), GPUARR_ERROR_DEVICE, "calibrate", "Second is broken");
    ck_assert(gpuarr_device_is_calibrated(gpuarr_device_at(ctx, 0)));
    ck_assert(!gpuarr_device_is_calibrated(gpuarr_device_at(ctx, 1)));

    machine.devices[1].is_broken = false;
    assert_ok(gpuarr_set_cache_dir(ctx, test_path(stored_path(), "under a file")));
    assert_error(gpuarr_calibrate(ctx), GPUARR_ERROR_IO, "under a file");
    ck_assert(gpuarr_device_is_calibrated(gpuarr_device_at(ctx, 1)));
}
END_TEST

static const char *const harmless[][2] = {
    {"\n", "\r\n"},
    {"\n", "\r"},
    {"\n", " \t\n\n"},
    {"# Written", "\xef\xbb\xbf# Written"},
    {" = ", "="},
    {" = ", "\xc2\xa0=\xc2\xa0"},
    {"format = 1", "format = '1'"},
    {"\nelementwise_us =", "\n; a note\n\tElementwise_US\t=\t"},
    {"[device]", " [ Device ] # the card"},
    {"type = gpu", "type = \"GPU\"  # not cpu"},
    {"10.0 ", "10.0, "},
    {"10.0 ", "1e1\t"},
    {"[end]\n", "[end]"},
    {"\nelementwise_thresholds", "\n# elementwise_thresholds"},
};

START_TEST(an_edited_file_reads_the_same)
{
    machine_calibrate();
    edit(harmless[_i][0], harmless[_i][1]);
    assert_calibrated(machine_context(GPUARR_POLICY_AUTO));
}
END_TEST

START_TEST(a_file_in_utf16_reads_the_same)
{
    machine_calibrate();
    char *text = stored_text();
    const size_t length = strlen(text);
    char *wide = test_alloc((int64_t)length + 1, 2);
    wide[_i] = '\xff';
    wide[!_i] = '\xfe';
    for (size_t i = 0; i < length; i++)
        wide[2 + 2 * i + (size_t)_i] = text[i];
    test_write_file(stored_path(), wide, 2 + 2 * length);
    assert_calibrated(machine_context(GPUARR_POLICY_AUTO));
    free(wide);
    free(text);
}
END_TEST

START_TEST(an_edited_threshold_holds)
{
    machine_calibrate();
    edit("\nelementwise_thresholds =", "\nelementwise_thresholds = 1_000 2e3 #");
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    machine_explain(ctx);
    fresh_on(ctx, gpuarr_device_at(ctx, 0), 1);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1999), HOST);
    ck_assert_int_eq(place_of_fresh_add(ctx, 2000), 0);
    assert_has(machine.reason, "size 2000 reaches the upper threshold, 2000");
}
END_TEST

START_TEST(a_class_without_times_gets_the_default_ones)
{
    const double usual = gpuarr_predict_work(
        gpuarr_host_device(machine_context(GPUARR_POLICY_AUTO)), "sort", 300000);
    machine_calibrate();
    edit("\nsort_", "\n# sort_");
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    assert_calibrated(ctx);
    assert_near(gpuarr_predict_work(gpuarr_host_device(ctx), "sort", 300000), usual, 1e-6);
    ck_assert_double_gt(gpuarr_predict_work(gpuarr_device_at(ctx, 0), "sort", 300000), 0);
}
END_TEST

static const char *const harmful[][3] = {
    {"format = 1", "format = 2", "line 3: the format is 2"},
    {"format = 1", "", "expected format"},
    {"[host]", "[device]", "expected [host]"},
    {"[end]", "", "cut short"},
    {"10.0 ", "10,5 ", "positive times"},
    {"10.0 ", "-10 ", "positive times"},
    {"10.0 ", "nan ", "positive times"},
    {"10.0 ", "0 ", "positive times"},
    {"\ndot_us =", "\ndot_us = 1 2 3 4 5 6 7 8 9 10", "1 to 21"},
    {"\ndot_us =", "\ndot_us = #", "1 to 21"},
    {"\nupload_us", "\n#", "lacks upload_us"},
    {"\nupload_us", "\nuplode_us", "no field \"uplode_us\""},
    {"\ndot_thresholds =", "\ndot_thresholds = 9 8 #", "the smaller first"},
};

START_TEST(a_damaged_file_is_ignored_with_a_warning)
{
    machine_calibrate();
    edit(harmful[_i][0], harmful[_i][1]);
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000), HOST);
    ck_assert_str_eq(gpuarr_last_error(), "");
    assert_has(machine.log, stored_path());
    assert_has(machine.log, harmful[_i][2]);
    ck_assert(!gpuarr_device_is_calibrated(gpuarr_host_device(ctx)));
}
END_TEST

START_TEST(no_part_of_a_file_is_taken_for_all_of_it)
{
    machine_calibrate();
    char *text = stored_text();
    const char *path = stored_path();
    for (size_t bytes = 0; bytes < strlen(text) - strlen("d]\n"); bytes += 7) {
        gpuarr_records records;
        test_write_file(path, text, bytes);
        ck_assert(gpuarr_records_read(path, &records) == GPUARR_ERROR_FORMAT && !records.count);
    }
    free(text);
}
END_TEST

START_TEST(a_decimal_comma_changes_nothing)
{
    test_use_german_locale();
    machine_calibrate();
    assert_calibrated(machine_context(GPUARR_POLICY_AUTO));
    setlocale(LC_ALL, "C");
    assert_calibrated(machine_context(GPUARR_POLICY_AUTO));
}
END_TEST

void add_calibration_tests(Suite *suite)
{
    TCase *measuring = test_scoped_case(suite, "measuring");
    tcase_add_test(measuring, calibration_finds_the_machines_speeds);
    tcase_add_test(measuring, a_slow_smallest_size_is_not_taken_for_the_latency);
    tcase_add_test(measuring, each_row_describes_its_probe);
    tcase_add_loop_test(measuring, clblast_gets_the_sizes_where_it_wins, 0, 2);
    tcase_add_test(measuring, the_setting_calibrates_at_first_need_and_once);
    tcase_add_test(measuring, failures_are_reported_and_the_rest_is_used);

    TCase *file = test_scoped_case(suite, "file");
    tcase_add_test(file, reading_a_calibration_loads_no_driver);
    tcase_add_loop_test(file, a_changed_machine_is_noticed, 0, 4);
    tcase_add_test(file, a_gpu_that_is_fitted_later_is_found);
    tcase_add_loop_test(file, a_device_that_is_left_out_keeps_its_record, 0, 2);
    tcase_add_loop_test(file, an_edited_file_reads_the_same, 0, COUNT_OF(harmless));
    tcase_add_loop_test(file, a_file_in_utf16_reads_the_same, 0, 2);
    tcase_add_test(file, an_edited_threshold_holds);
    tcase_add_test(file, a_class_without_times_gets_the_default_ones);
    tcase_add_loop_test(file, a_damaged_file_is_ignored_with_a_warning, 0, COUNT_OF(harmful));
    tcase_add_test(file, no_part_of_a_file_is_taken_for_all_of_it);
    tcase_add_test(file, a_decimal_comma_changes_nothing);
}
