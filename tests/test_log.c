/* The log: silent until asked, and then by level, to standard error or a callback. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/values.h"
#include "support/driver.h"

/* Finds a device, builds a kernel, runs it, falls back from it, and makes a mistake. */
static void do_a_bit_of_everything(void)
{
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_cache_dir(ctx, test_temp_dir()));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 1000);
    assert_line(affine(x, 2), 1, 2);
    test_driver.launch_error = DRIVER_ALLOCATION_FAILURE;
    assert_line(affine(x, 3), 1, 3);
    test_driver.launch_error = 0;
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);
    assert_error(!gpuarr_reshape(x, SHAPE(7)), GPUARR_ERROR_SHAPE, "reshape");
}

/* What that prints, which the caller frees. */
static char *printed(void)
{
    const char *path = test_path(test_temp_dir(), "output");
    const int file = open(path, O_WRONLY | O_CREAT, 0600);
    ck_assert_int_ge(file, 0);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
    do_a_bit_of_everything();
    fflush(NULL);
    size_t size = 0;
    return test_read_file(path, &size);
}

static void assert_silent(void)
{
    char *text = printed();
    ck_assert_str_eq(text, "");
    free(text);
}

static void forget_the_variable(void)
{
    unsetenv("GPUARR_LOG");
}

START_TEST(nothing_is_printed_unasked)
{
    test_own(gpuarr_context_new());
    ck_assert_int_eq(gpuarr_get_log_level(), GPUARR_LOG_OFF);
    assert_silent();
}
END_TEST

typedef struct transcript {
    char text[GPUARR_LOG_DEBUG + 1][1 << 16];
} transcript;

static void record(gpuarr_log_level level, const char *message, void *user)
{
    char *text = ((transcript *)user)->text[level];
    const size_t used = strlen(text);
    snprintf(text + used, sizeof *((transcript *)user)->text - used, "%s\n", message);
}

START_TEST(a_callback_gets_the_messages_up_to_the_level)
{
    static const char *const words[] = {
        [GPUARR_LOG_ERROR] = "reshape",
        [GPUARR_LOG_WARNING] = "falls back",
        [GPUARR_LOG_INFO] = "compiled",
        [GPUARR_LOG_DEBUG] = "KERNEL",
    };
    static transcript heard;
    setenv("GPUARR_LOG", "debug", 1);
    assert_ok(gpuarr_set_log_level((gpuarr_log_level)_i));
    assert_ok(gpuarr_set_log_callback(record, &heard));
    assert_silent();
    for (int level = GPUARR_LOG_ERROR; level <= GPUARR_LOG_DEBUG; level++)
        ck_assert_msg(level <= _i ? strstr(heard.text[level], words[level]) != NULL
                                  : *heard.text[level] == '\0',
                      "at level %d: \"%.300s\"", level, heard.text[level]);
}
END_TEST

START_TEST(the_variable_prints_to_standard_error)
{
    static transcript heard;
    setenv("GPUARR_LOG", "warning", 1);
    assert_ok(gpuarr_set_log_callback(record, &heard));
    gpuarr_clear_log_callback();
    char *text = printed();
    ck_assert_ptr_nonnull(strstr(text, "gpuarr: error: reshape"));
    ck_assert_ptr_nonnull(strstr(text, "gpuarr: warning: "));
    ck_assert_ptr_null(strstr(text, "gpuarr: info: "));
    ck_assert_str_eq(heard.text[GPUARR_LOG_ERROR], "");
    free(text);
}
END_TEST

START_TEST(levels_as_people_type_them)
{
    static const struct {
        const char *text;
        gpuarr_log_level level;
    } levels[] = {
        {" DEBUG ", GPUARR_LOG_DEBUG}, {"", GPUARR_LOG_OFF},    {"Warn", GPUARR_LOG_WARNING},
        {"0", GPUARR_LOG_OFF},         {"on", GPUARR_LOG_INFO}, {"error", GPUARR_LOG_ERROR},
        {"True", GPUARR_LOG_INFO},     {"off", GPUARR_LOG_OFF},
    };
    for (int i = 0; i < COUNT_OF(levels); i++) {
        setenv("GPUARR_LOG", levels[i].text, 1);
        test_own(gpuarr_context_new());
        ck_assert_int_eq(gpuarr_get_log_level(), levels[i].level);
    }
    setenv("GPUARR_LOG", "loud", 1);
    assert_error(!gpuarr_context_new(), GPUARR_ERROR_SETTING, "GPUARR_LOG", "loud", "debug");
    assert_error(gpuarr_set_log_level((gpuarr_log_level)9), GPUARR_ERROR_ARGUMENT, "9");
    assert_error(gpuarr_set_log_callback(NULL, NULL), GPUARR_ERROR_ARGUMENT, "NULL");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("log");
    TCase *tests = test_scoped_case(suite, "log");
    tcase_add_checked_fixture(tests, forget_the_variable, NULL);
    tcase_add_test(tests, nothing_is_printed_unasked);
    tcase_add_loop_test(tests, a_callback_gets_the_messages_up_to_the_level, GPUARR_LOG_OFF,
                        GPUARR_LOG_DEBUG + 1);
    tcase_add_test(tests, the_variable_prints_to_standard_error);
    tcase_add_test(tests, levels_as_people_type_them);
    return suite;
}
