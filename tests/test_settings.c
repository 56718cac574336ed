/* Settings as people type them, and the devices and counters that a context reports. */
#include <ctype.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/values.h"
#include "support/driver.h"

/* Loops with _i from 0 to 2 give a setting in the environment, and then from code. */
static gpuarr_context *context_with(bool from_code, const char *variable, const char *value)
{
    if (!from_code)
        setenv(variable, value, 1);
    gpuarr_context *ctx = gpuarr_context_new();
    unsetenv(variable);
    if (from_code && gpuarr_configure(ctx, variable, value) != GPUARR_OK) {
        gpuarr_context_free(ctx);
        return NULL;
    }
    return ctx;
}

typedef struct typed {
    const char *text;
    int64_t meaning;
} typed;

static void check_meanings(bool from_code, const char *variable, int count, const typed *values,
                           int64_t (*meaning_in)(gpuarr_context *ctx))
{
    for (int i = 0; i < count; i++) {
        gpuarr_context *ctx = context_with(from_code, variable, values[i].text);
        ck_assert_msg(ctx, "%s", gpuarr_last_error());
        const long long meaning = meaning_in(ctx);
        ck_assert_msg(meaning == values[i].meaning, "%s=\"%s\" is read as %lld", variable,
                      values[i].text, meaning);
        gpuarr_context_free(ctx);
    }
}

static int64_t policy_of(gpuarr_context *ctx)
{
    return gpuarr_get_policy(ctx);
}

START_TEST(policies)
{
    static const typed values[] = {
        {"host", GPUARR_POLICY_HOST},
        {"DEVICE", GPUARR_POLICY_DEVICE},
        {" Host\r\n", GPUARR_POLICY_HOST},
        {"\"device\"", GPUARR_POLICY_DEVICE},
        {"Resident", GPUARR_POLICY_RESIDENT},
        {"cost", GPUARR_POLICY_COST},
        {"adaptive ", GPUARR_POLICY_ADAPTIVE},
        {"auto", GPUARR_POLICY_AUTO},
        {"", GPUARR_POLICY_AUTO},
        {" \t", GPUARR_POLICY_AUTO},
    };
    check_meanings(_i, "GPUARR_POLICY", COUNT_OF(values), values, policy_of);
}
END_TEST

static int64_t threshold_of(gpuarr_context *ctx, const char *op_class)
{
    int64_t lower = -1;
    int64_t upper = -1;
    assert_ok(gpuarr_device_get_threshold(gpuarr_preferred_device(ctx), op_class, &lower, &upper));
    ck_assert(lower >= 0 && lower <= upper);
    return upper;
}

static int64_t reduce_threshold_of(gpuarr_context *ctx)
{
    return threshold_of(ctx, "reduce");
}

START_TEST(thresholds)
{
    static const typed values[] = {
        {"1000000", 1000000},
        {"1e6", 1000000},
        {"1.5E+6", 1500000},
        {"1_000_000", 1000000},
        {"1,000,000", 1000000},
        {"1 000 000", 1000000},
        {" 2M ", 2000000},
        {"64Ki", 65536},
        {"0", 0},
        {"matmul=65536,reduce=1e6", 1000000},
        {" Reduce = 1,000 , matmul = 7, ", 1000},
        {"5000,reduce=70", 70},
        {"5000,matmul=70", 5000},
    };
    check_meanings(_i, "GPUARR_THRESHOLD", COUNT_OF(values), values, reduce_threshold_of);
}
END_TEST

static int64_t limit_of(gpuarr_context *ctx)
{
    return gpuarr_device_memory_limit(gpuarr_preferred_device(ctx));
}

START_TEST(memory_limits)
{
    static const typed values[] = {
        {"4194304", 4 << 20},   {"4M", 4 << 20},
        {"4 MiB", 4 << 20},     {"4mib", 4 << 20},
        {"4 MB", 4000000},      {"1.5M", 3 << 19},
        {"4e6", 4000000},       {"512k", 512 << 10},
        {"0.015625G", 1 << 24}, {"4_000_000 bytes", 4000000},
    };
    check_meanings(_i, "GPUARR_MEMORY_LIMIT", COUNT_OF(values), values, limit_of);
}
END_TEST

static int64_t threads_of(gpuarr_context *ctx)
{
    return gpuarr_get_threads(ctx);
}

START_TEST(threads)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    static const typed values[] = {{"3", 3}, {" 16\n", 16}, {"1024", 1024}, {"0", 1}, {"", 1}};
    check_meanings(_i, "GPUARR_THREADS", COUNT_OF(values), values, threads_of);
}
END_TEST

START_TEST(a_bad_value_names_its_variable_and_what_that_takes)
{
    static const char *const bad[][3] = {
        {"GPUARR_POLICY", "fastest", "auto"},
        {"GPUARR_POLICY", "%s%n", "device"},
        {"GPUARR_CALIBRATE", "maybe", "on or off"},
        {"GPUARR_THRESHOLD_SCALE", "0", "0.5"},
        {"GPUARR_THRESHOLD_SCALE", "twice", "0.5"},
        {"GPUARR_THRESHOLD", "lots", "1e6"},
        {"GPUARR_THRESHOLD", "-5", "1e6"},
        {"GPUARR_THRESHOLD", "1,5", "1e6"},
        {"GPUARR_THRESHOLD", "nan", "1e6"},
        {"GPUARR_THRESHOLD", "1e30", "1e6"},
        {"GPUARR_THRESHOLD", "reduce=", "1e6"},
        {"GPUARR_THRESHOLD", "matmull=5", "elementwise"},
        {"GPUARR_MEMORY_LIMIT", "4 gallons", "4G"},
        {"GPUARR_MEMORY_LIMIT", "1,5G", "4G"},
        {"GPUARR_MEMORY_LIMIT", "-1G", "4G"},
        {"GPUARR_THREADS", "2.5", "1024"},
        {"GPUARR_THREADS", "1025", "1024"},
        {"GPUARR_THREADS", "4294967298", "1024"},
        {"GPUARR_MATMUL", "cublas", "clblast"},
        {"GPUARR_KERNEL_SHAPE", "round", "gpu"},
        {"GPUARR_ISA", "mmx", "avx2"},
    };
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_error(!context_with(_i, bad[i][0], bad[i][1]), GPUARR_ERROR_SETTING, bad[i][0],
                     bad[i][2]);
}
END_TEST

START_TEST(a_bad_variable_reaches_the_end_of_an_expression)
{
    setenv("GPUARR_POLICY", "fastest", 1);
    double value = 0;
    const gpuarr *ones = gpuarr_ones(gpuarr_default_context(), GPUARR_F32, SHAPE(3));
    assert_error(gpuarr_item(gpuarr_sum(ones), &value), GPUARR_ERROR_SETTING, "fastest");
    setenv("GPUARR_POLICY", "host", 1);
    ck_assert_int_eq(gpuarr_get_policy(gpuarr_default_context()), GPUARR_POLICY_HOST);
}
END_TEST

START_TEST(a_refused_setting_changes_nothing)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_configure(ctx, "Threshold", "reduce=5"));
    assert_ok(gpuarr_configure(ctx, "gpuarr_threads", "3"));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    const gpuarr_status argument = GPUARR_ERROR_ARGUMENT;

    assert_error(gpuarr_configure(ctx, "threshold", "reduce=9,dot=x"), GPUARR_ERROR_SETTING, "x");
    assert_error(gpuarr_configure(ctx, "polcy", "auto"), GPUARR_ERROR_SETTING, "polcy");
    assert_error(gpuarr_configure(ctx, NULL, "auto"), argument, "NULL");
    assert_error(gpuarr_configure(ctx, "policy", NULL), argument, "NULL");
    assert_error(gpuarr_set_policy(ctx, (gpuarr_policy)77), argument, "77");
    assert_error(gpuarr_set_matmul_kernel(ctx, (gpuarr_matmul_kernel)77), argument, "77");
    assert_error(gpuarr_set_threads(ctx, -1), argument, "-1");
    assert_error(gpuarr_set_threads(ctx, 1025), argument, "1025");
    assert_error(gpuarr_set_memory_limit(ctx, -1), argument, "-1");
    assert_error(gpuarr_set_devices(ctx, NULL), argument, "NULL");
    assert_error(gpuarr_set_cache_dir(ctx, NULL), argument, "NULL");
    assert_error(gpuarr_device_set_threshold(device, "reduce", 9, 8), argument, "9", "8");
    assert_error(gpuarr_device_set_threshold(device, "reduce", -1, 8), argument, "-1");
    assert_error(gpuarr_device_set_threshold(device, "redux", 1, 8), argument, "redux");
    assert_error(gpuarr_device_set_threshold(gpuarr_host_device(ctx), "all", 1, 8), argument,
                 "host");

    ck_assert_int_eq(threshold_of(ctx, "reduce"), 5);
    ck_assert_int_eq(gpuarr_get_threads(ctx), 3);
    ck_assert_int_eq(gpuarr_get_policy(ctx), GPUARR_POLICY_HOST);

    gpuarr_context *other = test_own(gpuarr_context_new());
    assert_ok(gpuarr_configure(ctx, "threshold", ""));
    ck_assert_int_ne(threshold_of(other, "reduce"), 5);
    ck_assert_int_eq(threshold_of(ctx, "reduce"), threshold_of(other, "reduce"));
}
END_TEST

static void check_description(const gpuarr_device *device)
{
    ck_assert_str_ne(gpuarr_device_name(device), "");
    ck_assert_ptr_nonnull(gpuarr_device_vendor(device));
    ck_assert_ptr_nonnull(gpuarr_device_platform(device));
    ck_assert_ptr_nonnull(gpuarr_device_driver(device));
    ck_assert_int_ge(gpuarr_device_memory(device), 1 << 20);
    ck_assert_int_ge(gpuarr_device_compute_units(device), 1);
    ck_assert_int_eq(gpuarr_device_memory_used(device), 0);
}

START_TEST(devices_describe_themselves)
{
    pretend_device.version = "12.34";
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    check_description(gpuarr_host_device(ctx));
    ck_assert_int_eq(gpuarr_device_type_of(gpuarr_host_device(ctx)), GPUARR_DEVICE_HOST);
    ck_assert(gpuarr_device_has_doubles(gpuarr_host_device(ctx)));
    ck_assert_int_eq(test_driver.discoveries, 0);

    const int count = gpuarr_device_count(ctx);
    ck_assert_int_ge(count, 1);
    bool past_the_gpus = false;
    for (int i = 0; i < count; i++) {
        const gpuarr_device *device = gpuarr_device_at(ctx, i);
        check_description(device);
        ck_assert_str_eq(gpuarr_device_driver(device), "12.34");
        ck_assert(!past_the_gpus || gpuarr_device_type_of(device) != GPUARR_DEVICE_GPU);
        past_the_gpus = gpuarr_device_type_of(device) != GPUARR_DEVICE_GPU;
    }
    assert_error(!gpuarr_device_at(ctx, count), GPUARR_ERROR_DEVICE, "device_at");
    assert_error(!gpuarr_device_at(ctx, -1), GPUARR_ERROR_DEVICE, "-1");
    ck_assert_int_eq(gpuarr_counter(ctx, "devices_started"), 0);
}
END_TEST

static gpuarr_device *preferred_for(gpuarr_context *ctx, const char *list)
{
    assert_ok(gpuarr_set_devices(ctx, list));
    return gpuarr_preferred_device(ctx);
}

START_TEST(devices_are_chosen_by_index_type_or_name)
{
    setenv("POCL_DEVICES", "pthread pthread", 1);
    pretend_device.gpu = true;
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    if (gpuarr_device_count(ctx) < 2)
        test_skip("needs two devices");
    const gpuarr_device *first = gpuarr_device_at(ctx, 0);
    char part[6];
    snprintf(part, sizeof part, "%s", gpuarr_device_name(first) + 1);
    for (char *letter = part; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);

    ck_assert_ptr_eq(preferred_for(ctx, " 1 , 0 ,"), gpuarr_device_at(ctx, 1));
    ck_assert_ptr_eq(preferred_for(ctx, ""), first);
    ck_assert_ptr_eq(preferred_for(ctx, "cpu,1"), gpuarr_device_at(ctx, 1));
    ck_assert_ptr_eq(preferred_for(ctx, "GPU"), first);
    ck_assert_ptr_eq(preferred_for(ctx, part), first);
    assert_error(!preferred_for(ctx, "abacus"), GPUARR_ERROR_DEVICE, "GPUARR_DEVICE", "abacus");
    assert_error(!preferred_for(ctx, "99"), GPUARR_ERROR_DEVICE, "GPUARR_DEVICE", "99");
}
END_TEST

START_TEST(counters_are_listed_and_start_at_zero)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    int count = 0;
    for (; gpuarr_counter_name(count); count++)
        ck_assert_int_eq(gpuarr_counter(ctx, gpuarr_counter_name(count)), 0);
    ck_assert_int_ge(count, 12);
    ck_assert_ptr_null(gpuarr_counter_name(-1));
    ck_assert_str_eq(gpuarr_last_error(), "");
    assert_error(gpuarr_counter(ctx, "lunches") == -1, GPUARR_ERROR_ARGUMENT, "lunches");
    assert_error(gpuarr_counter(ctx, NULL) == -1, GPUARR_ERROR_ARGUMENT, "counter");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *text = test_scoped_case(suite, "text");
    tcase_add_loop_test(text, policies, 0, 2);
    tcase_add_loop_test(text, thresholds, 0, 2);
    tcase_add_loop_test(text, memory_limits, 0, 2);
    tcase_add_loop_test(text, threads, 0, 2);
    tcase_add_loop_test(text, a_bad_value_names_its_variable_and_what_that_takes, 0, 2);
    tcase_add_test(text, a_bad_variable_reaches_the_end_of_an_expression);
    tcase_add_test(text, a_refused_setting_changes_nothing);

    TCase *reports = test_scoped_case(suite, "reports");
    tcase_add_test(reports, devices_describe_themselves);
    tcase_add_test(reports, devices_are_chosen_by_index_type_or_name);
    tcase_add_test(reports, counters_are_listed_and_start_at_zero);
    return suite;
}
