/* Statistics, explanations and the trace. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/values.h"
#include "support/driver.h"

static double statistic(const gpuarr_device *device, const char *op_class, gpuarr_statistic which)
{
    double value = -1;
    assert_ok(gpuarr_device_get_statistic(device, op_class, which, &value));
    return value;
}

/* Work of 1000 elements or more goes to the device. */
static gpuarr_context *mixed_context(void)
{
    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1000"));
    return ctx;
}

static void run_line(gpuarr_context *ctx, int64_t count)
{
    assert_line(affine(ramp(ctx, GPUARR_F32, count), 2), 1, 2);
}

static void fall_back(gpuarr_context *ctx)
{
    test_driver.launch_error = DRIVER_OUT_OF_RESOURCES;
    run_line(ctx, 1000);
    test_driver.launch_error = 0;
}

START_TEST(statistics_go_by_device_and_class)
{
    gpuarr_context *ctx = mixed_context();
    const gpuarr_device *device = gpuarr_preferred_device(ctx);
    const gpuarr_device *host = gpuarr_host_device(ctx);
    run_line(ctx, 1000);
    run_line(ctx, 2000);
    run_line(ctx, 4000);
    run_line(ctx, 8);
    ck_assert(value_of(gpuarr_sum(ramp(ctx, GPUARR_F32, 5))) == 10);

    ck_assert(statistic(device, "elementwise", GPUARR_STATISTIC_CALLS) == 3);
    ck_assert(statistic(device, "elementwise", GPUARR_STATISTIC_SHARE) == 0.75);
    ck_assert(statistic(device, "elementwise", GPUARR_STATISTIC_BYTES_MOVED) == 28000);
    ck_assert(statistic(device, "reduce", GPUARR_STATISTIC_CALLS) == 0);
    ck_assert(statistic(device, "matmul", GPUARR_STATISTIC_SHARE) == 0);
    ck_assert(statistic(host, "reduce", GPUARR_STATISTIC_SHARE) == 1);
    ck_assert(statistic(host, "all", GPUARR_STATISTIC_CALLS) == 2);
    ck_assert(statistic(device, "all", GPUARR_STATISTIC_SECONDS) == 0);

    fall_back(ctx);
    ck_assert(statistic(device, "elementwise", GPUARR_STATISTIC_FALLBACKS) == 1);
    ck_assert(statistic(device, "elementwise", GPUARR_STATISTIC_CALLS) == 3);
    ck_assert(statistic(host, "elementwise", GPUARR_STATISTIC_CALLS) == 2);

    assert_ok(gpuarr_reset_statistics(ctx));
    for (gpuarr_statistic which = 0; which <= GPUARR_STATISTIC_FALLBACKS; which++)
        ck_assert(statistic(device, "all", which) == 0 && statistic(host, "all", which) == 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 3);
}
END_TEST

/* By events, and by the host's clock on a device that had started. */
START_TEST(time_adds_up_while_timing_is_on)
{
    gpuarr_context *ctx = mixed_context();
    if (_i == 1)
        run_line(ctx, 1000);
    assert_ok(gpuarr_set_timing(ctx, true));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 1000);
    for (int i = 0; i < 1500; i++)
        assert_ok(gpuarr_eval(affine(x, 2)));
    run_line(ctx, 999);
    const gpuarr_device *device = gpuarr_preferred_device(ctx);
    const double seconds = statistic(device, "elementwise", GPUARR_STATISTIC_SECONDS);
    ck_assert(seconds > 0);
    ck_assert(statistic(device, "all", GPUARR_STATISTIC_SECONDS) == seconds);
    ck_assert(statistic(gpuarr_host_device(ctx), "elementwise", GPUARR_STATISTIC_SECONDS) > 0);

    assert_ok(gpuarr_set_timing(ctx, false));
    run_line(ctx, 1000);
    ck_assert(statistic(device, "elementwise", GPUARR_STATISTIC_SECONDS) == seconds);
}
END_TEST

START_TEST(bad_questions_are_errors)
{
    const gpuarr_device *host = gpuarr_host_device(gpuarr_default_context());
    double value = 0;
    assert_error(gpuarr_device_get_statistic(host, "fused", GPUARR_STATISTIC_CALLS, &value),
                 GPUARR_ERROR_ARGUMENT, "device_get_statistic", "fused", "matmul");
    assert_error(gpuarr_device_get_statistic(host, "all", 9, &value), GPUARR_ERROR_ARGUMENT, "9");
    assert_error(gpuarr_device_get_statistic(host, "all", GPUARR_STATISTIC_CALLS, NULL),
                 GPUARR_ERROR_ARGUMENT, "NULL");
    for (int i = 0; gpuarr_class_name(i); i++)
        ck_assert(statistic(host, gpuarr_class_name(i), GPUARR_STATISTIC_CALLS) == 0);
    ck_assert_str_eq(gpuarr_class_name(0), "elementwise");
}
END_TEST

static char explanation[1 << 16];

static void keep_explanation(const char *text, void *user)
{
    ck_assert_ptr_eq(user, explanation);
    strncat(explanation, text, sizeof explanation - strlen(explanation) - 1);
}

static int occurrences(const char *text, const char *word)
{
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

#define assert_has(text, word, count) \
    ck_assert_msg(occurrences(text, word) == (count), "\"%s\" in: %.1500s", word, text)

START_TEST(a_kernel_is_explained_with_all_that_is_fused_into_it)
{
    gpuarr_context *ctx = mixed_context();
    assert_ok(gpuarr_set_explain_callback(ctx, true, keep_explanation, explanation));
    const gpuarr *a = ramp(ctx, GPUARR_F32, 4);
    const gpuarr *b = VECTOR(ctx, GPUARR_F32, 1, 1, 1, 1);
    ck_assert(value_of(GPUARR_EXPR(ctx, "sum((a - b) * 0.5)", a, b)) == 1);
    assert_has(explanation,
               "reduce (class reduce, size 4)\n"
               "    t2: float32 = subtract(in0, in1)\n"
               "    t4: float32 = multiply(t2, 0.5)\n"
               "    out0 = sum(t4), 4 terms each\n"
               "  goes to the host: ",
               1);
    assert_has(strstr(explanation, "goes to"), "1000", 1);

    const size_t length = strlen(explanation);
    assert_ok(gpuarr_clear_explain_callback(ctx));
    run_line(ctx, 8);
    ck_assert_uint_eq(strlen(explanation), length);
}
END_TEST

START_TEST(source_comes_on_request_for_kernels_in_memory_too)
{
    gpuarr_context *ctx = mixed_context();
    assert_ok(gpuarr_set_explain_callback(ctx, false, keep_explanation, explanation));
    run_line(ctx, 1000);
    assert_has(explanation, gpuarr_device_name(gpuarr_preferred_device(ctx)), 1);
    assert_has(explanation, "KERNEL void map(", 0);
    fall_back(ctx);
    assert_has(explanation, "falls back from", 1);
    assert_has(explanation, "CL_OUT_OF_RESOURCES", 1);

    assert_ok(gpuarr_set_explain_callback(ctx, true, keep_explanation, explanation));
    run_line(ctx, 1000);
    assert_has(explanation, "KERNEL void map(", 1);
}
END_TEST

static char *read_trace(const char *path)
{
    size_t size = 0;
    char *trace = test_read_file(path, &size);
    ck_assert(trace[0] == '[');
    ck_assert_str_eq(trace + size - strlen("}\n]\n"), "}\n]\n");
    assert_has(trace, "]", 1);
    ck_assert_int_eq(occurrences(trace, "},\n{") + 1, occurrences(trace, "\"ph\""));
    return trace;
}

START_TEST(the_trace_has_builds_transfers_and_kernels)
{
    const char *folder = test_temp_dir();
    setenv("GPUARR_TRACE", test_path(folder, "a trace %p.json"), 1);
    char name[64];
    snprintf(name, sizeof name, "a trace %d.json", (int)getpid());
    gpuarr_context *ctx = mixed_context();
    run_line(ctx, 1000);
    run_line(ctx, 8);
    run_line(mixed_context(), 2000);

    char *trace = read_trace(test_path(folder, name));
    ck_assert_int_eq(
        occurrences(trace, "\"cat\":\"compile\"") + occurrences(trace, "\"cat\":\"load\""), 2);
    assert_has(trace, "\"cat\":\"kernel\",\"name\":\"map\"", 3);
    assert_has(trace, "\"name\":\"upload\"", 2);
    assert_has(trace, "\"name\":\"download\"", 2);
    assert_has(trace, "{\"bytes\":8000}", 2);
    assert_has(trace, "{\"size\":8}", 1);
    assert_has(trace, "thread_name", 2);

    assert_ok(gpuarr_set_trace(""));
    run_line(ctx, 1000);
    char *later = read_trace(test_path(folder, name));
    ck_assert_str_eq(later, trace);
    free(later);
    free(trace);
}
END_TEST

static void run_small_line(void *ctx)
{
    run_line(ctx ? ctx : test_own(test_context(TEST_HOST)), 9);
}

START_TEST(a_child_leaves_its_parents_trace_alone)
{
    const char *path = test_path(test_temp_dir(), "trace.json");
    assert_ok(gpuarr_set_trace(path));
    test_in_process(run_small_line, NULL);
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    test_in_process(run_small_line, ctx);
    run_line(ctx, 8);
    char *trace = read_trace(path);
    assert_has(trace, "\"cat\":\"kernel\"", 1);
    free(trace);
}
END_TEST

START_TEST(a_trace_that_cannot_be_written_is_an_error)
{
    const char *path = test_path(test_temp_dir(), "missing/trace.json");
    setenv("GPUARR_TRACE", path, 1);
    assert_error(!gpuarr_context_new(), GPUARR_ERROR_IO, "GPUARR_TRACE", path, "No such file");
    assert_error(gpuarr_set_trace("/dev/full"), GPUARR_ERROR_IO, "set_trace", "No space");
    assert_ok(gpuarr_set_trace(""));
    run_line(test_own(test_context(TEST_HOST)), 8);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("observe");
    TCase *statistics = test_scoped_case(suite, "statistics");
    tcase_add_test(statistics, statistics_go_by_device_and_class);
    tcase_add_loop_test(statistics, time_adds_up_while_timing_is_on, 0, 2);
    tcase_add_test(statistics, bad_questions_are_errors);
    TCase *explain = test_scoped_case(suite, "explain");
    tcase_add_test(explain, a_kernel_is_explained_with_all_that_is_fused_into_it);
    tcase_add_test(explain, source_comes_on_request_for_kernels_in_memory_too);
    TCase *trace = test_scoped_case(suite, "trace");
    tcase_add_test(trace, the_trace_has_builds_transfers_and_kernels);
    tcase_add_test(trace, a_child_leaves_its_parents_trace_alone);
    tcase_add_test(trace, a_trace_that_cannot_be_written_is_an_error);
    return suite;
}
