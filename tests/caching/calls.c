/* The calls of gpuarr/cache.h. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "suite.h"

static void check_info(gpuarr_context *ctx, gpuarr_cache_state state, int64_t entries,
                       int64_t bytes)
{
    gpuarr_cache_state found = GPUARR_CACHE_OFF;
    int64_t numbers[3];
    assert_ok(gpuarr_cache_info(ctx, &found, &numbers[0], &numbers[1], &numbers[2]));
    ck_assert_int_eq(found, state);
    ck_assert_int_eq(numbers[0], entries);
    ck_assert_int_eq(numbers[1], bytes);
}

START_TEST(info_follows_the_folder_and_loads_no_driver)
{
    const char *folder = test_path(test_temp_dir(), "a cache");
    setenv("GPUARR_CACHE_DIR", folder, 1);
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_cache_clear(ctx));
    check_info(ctx, GPUARR_CACHE_MISSING, 0, 0);
    char path[PATH_MAX];
    assert_ok(gpuarr_cache_folder(ctx, path, sizeof path));
    ck_assert_str_eq(path, folder);
    assert_error(gpuarr_cache_folder(ctx, path, strlen(folder)), GPUARR_ERROR_ARGUMENT, "room");

    expect_miss();
    const char *entry = only_entry(folder);
    struct stat file;
    ck_assert_int_eq(stat(entry, &file), 0);
    check_info(ctx, GPUARR_CACHE_PRIVATE, 1, file.st_size);
    assert_ok(gpuarr_cache_share(ctx));
    check_info(ctx, GPUARR_CACHE_SHARED, 1, file.st_size);
    ck_assert_uint_eq(mode_of(folder), 0755);
    ck_assert_uint_eq(mode_of(entry), 0644);

    obey_permissions();
    ck_assert_int_eq(chmod(folder, 0555), 0);
    assert_error(gpuarr_cache_clear(ctx), GPUARR_ERROR_IO, "cache_clear", entry, "denied");
    check_info(ctx, GPUARR_CACHE_READ_ONLY, 1, file.st_size);
    ck_assert_int_eq(chmod(folder, 0700), 0);
    assert_ok(gpuarr_set_cache_limit(ctx, 0));
    check_info(ctx, GPUARR_CACHE_OFF, 1, file.st_size);
    assert_ok(gpuarr_cache_clear(ctx));
    check_info(ctx, GPUARR_CACHE_OFF, 0, 0);
    ck_assert_int_eq(test_driver.discoveries, 0);
}
END_TEST

static void note_fault(const char *path, const char *fault, void *note)
{
    snprintf(note, PATH_MAX, "%s: %s", path, fault);
}

/* `fault` is NULL if the one entry is sound. */
static void check_verdict(gpuarr_context *ctx, const char *entry, const char *fault)
{
    char note[PATH_MAX] = "";
    int64_t sound = -1;
    int64_t faulty = -1;
    assert_ok(gpuarr_cache_verify(ctx, note_fault, note, &sound, &faulty));
    ck_assert_int_eq(sound, !fault);
    ck_assert_int_eq(faulty, fault != NULL);
    ck_assert_msg(fault ? strstr(note, entry) && strstr(note, fault) : !*note, "told \"%s\"", note);
}

START_TEST(verify_names_each_fault)
{
    const char *folder = use_empty_cache();
    expect_miss();
    const char *entry = only_entry(folder);
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    check_verdict(ctx, entry, NULL);

    static const struct {
        size_t offset;
        const char *fault;
    } flips[] = {{0, "not a cache entry"}, {8, "version"},   {16, "another kernel"},
                 {32, "length"},           {40, "checksum"}, {56, "checksum"}};
    size_t size = 0;
    char *good = test_read_file(entry, &size);
    for (int i = 0; i < COUNT_OF(flips); i++) {
        good[flips[i].offset] ^= 2;
        test_write_file(entry, good, size);
        good[flips[i].offset] ^= 2;
        check_verdict(ctx, entry, flips[i].fault);
    }
    test_write_file(entry, good, 0);
    check_verdict(ctx, entry, "cut short");
    test_write_file(entry, good, size);
    free(good);

    /* Sharing must not make such an entry look safe. */
    ck_assert_int_eq(chmod(entry, 0666), 0);
    assert_ok(gpuarr_cache_share(ctx));
    check_verdict(ctx, entry, "other users");
}
END_TEST

START_TEST(a_folder_that_is_everyones_is_not_taken_over)
{
    const char *folder = use_empty_cache();
    ck_assert_int_eq(chmod(folder, 01777), 0);
    assert_error(gpuarr_cache_share(test_own(gpuarr_context_new())), GPUARR_ERROR_IO, folder,
                 "all users");
    ck_assert_uint_eq(mode_of(folder), 01777);
}
END_TEST

static gpuarr_status warm(gpuarr_context *ctx, const char *text)
{
    const gpuarr *x = ramp(ctx, GPUARR_F32, 10000);
    return gpuarr_cache_warm(ctx, text, 1, (const char *const[]){"x"}, &x);
}

static void warm_twice(void *unused)
{
    (void)unused;
    gpuarr_context *ctx = test_caching_context(TEST_GPU_SHAPE);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_ok(warm(ctx, "x*5 + 1"));
    assert_ok(gpuarr_cache_clear(ctx));
    assert_ok(warm(ctx, "x*5 + 1"));
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 2);
    ck_assert_int_eq(gpuarr_get_policy(ctx), GPUARR_POLICY_HOST);
}

START_TEST(warming_stores_even_a_kernel_that_is_in_memory)
{
    use_empty_cache();
    test_in_process(warm_twice, NULL);
    expect_hit();
}
END_TEST

START_TEST(warming_fails_if_nothing_can_be_stored)
{
    const char *folder = use_empty_cache();
    obey_permissions();
    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
    assert_error(warm(ctx, "x +"), GPUARR_ERROR_SYNTAX, "cache_warm", "column");
    assert_ok(gpuarr_set_cache_limit(ctx, 0));
    assert_error(warm(ctx, "x*5 + 1"), GPUARR_ERROR_SETTING, "GPUARR_CACHE_LIMIT is 0");
    assert_ok(gpuarr_set_cache_limit(ctx, 100));
    assert_error(warm(ctx, "x*5 + 1"), GPUARR_ERROR_LIMIT, "limit of 100");
    assert_ok(gpuarr_configure(ctx, "cache_limit", ""));

    ck_assert_int_eq(chmod(folder, 0500), 0);
    assert_error(warm(ctx, "x*5 + 1"), GPUARR_ERROR_IO, folder, "denied");
    assert_ok(gpuarr_set_cache_dir(ctx, test_path(folder, "deep/inside")));
    assert_error(warm(ctx, "x*5 + 1"), GPUARR_ERROR_IO, "deep/inside", "denied");
    ck_assert_int_eq(chmod(folder, 0700), 0);
    assert_ok(warm(ctx, "x*5 + 1"));
    only_entry(test_path(folder, "deep/inside"));
}
END_TEST

static gpuarr_source *two_kernels(void)
{
    return gpuarr_source_new("two",
                             "kernel void one(global int *x) { x[get_global_id(0)] = 1; }\n"
                             "kernel void two(global int *x) { x[get_global_id(0)] = 2; }\n",
                             "");
}

static void warm_source(void *path)
{
    const char *folder = *(const char **)path;
    obey_permissions();
    gpuarr_context *ctx = test_caching_context(TEST_GPU_SHAPE);
    gpuarr_source *source = two_kernels();
    ck_assert_int_eq(chmod(folder, 0500), 0);
    assert_error(gpuarr_cache_warm_source(ctx, source), GPUARR_ERROR_IO, folder, "denied");
    ck_assert_int_eq(test_driver.sources, 1);
    ck_assert_int_eq(chmod(folder, 0700), 0);
    assert_ok(gpuarr_cache_warm_source(ctx, source));
    ck_assert_int_eq(test_driver.sources, 2);
    ck_assert_int_eq(test_driver.launches, 0);
    gpuarr_source_free(source);
}

START_TEST(the_kernels_of_one_source_share_a_compile_and_a_load)
{
    const char *folder = use_empty_cache();
    test_in_process(warm_source, &folder);
    only_entry(folder);

    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
    gpuarr_source *source = two_kernels();
    for (int value = 1; value <= 2; value++) {
        gpuarr_kernel *kernel = gpuarr_kernel_new(source, value == 1 ? "one" : "two");
        gpuarr *x = gpuarr_zeros(ctx, GPUARR_I32, SHAPE(8));
        gpuarr_launch *launch = gpuarr_launch_begin(kernel);
        gpuarr_launch_output(launch, x);
        assert_ok(gpuarr_launch_end(launch, SHAPE(8)));
        assert_line(x, value, 0);
        gpuarr_kernel_free(kernel);
    }
    gpuarr_source_free(source);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 2);
    ck_assert_int_eq(test_driver.sources, 0);
    ck_assert_int_eq(test_driver.binaries, 1);
}
END_TEST

START_TEST(null_arguments_are_errors)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    int64_t count = 0;
    assert_error(gpuarr_cache_info(ctx, NULL, &count, &count, &count), GPUARR_ERROR_ARGUMENT,
                 "cache_info");
    assert_error(gpuarr_cache_folder(ctx, NULL, 9), GPUARR_ERROR_ARGUMENT, "cache_folder");
    assert_error(gpuarr_cache_verify(ctx, NULL, NULL, &count, NULL), GPUARR_ERROR_ARGUMENT,
                 "cache_verify");
    assert_error(gpuarr_cache_clear(NULL), GPUARR_ERROR_ARGUMENT, "cache_clear");
    assert_error(gpuarr_cache_share(NULL), GPUARR_ERROR_ARGUMENT, "cache_share");
    assert_error(gpuarr_cache_warm(NULL, "1", 0, NULL, NULL), GPUARR_ERROR_ARGUMENT, "cache_warm");
}
END_TEST

void add_call_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "calls");
    tcase_add_test(tcase, info_follows_the_folder_and_loads_no_driver);
    tcase_add_test(tcase, verify_names_each_fault);
    tcase_add_test(tcase, a_folder_that_is_everyones_is_not_taken_over);
    tcase_add_test(tcase, warming_stores_even_a_kernel_that_is_in_memory);
    tcase_add_test(tcase, warming_fails_if_nothing_can_be_stored);
    tcase_add_test(tcase, the_kernels_of_one_source_share_a_compile_and_a_load);
    tcase_add_test(tcase, null_arguments_are_errors);
}
