/* The kernel cache on disk. Each use of it here is a process of its own. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    EITHER = -1
};

/* Runs one kernel, which must be compiled once, never, or EITHER. */
static void run_kernel(void *compiles)
{
    gpuarr_context *ctx = test_context(TEST_GPU_SHAPE);
    assert_line(affine(ramp(ctx, GPUARR_F32, 1000), 3), 1, 3);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 1);
    ck_assert_str_eq(gpuarr_last_error(), "");

    const int64_t compiled = gpuarr_counter(ctx, "kernels_compiled");
    ck_assert_int_eq(compiled + gpuarr_counter(ctx, "cache_hits"), 1);
    ck_assert_int_eq(compiled, test_driver.sources);
    if (*(int *)compiles != EITHER)
        ck_assert_int_eq(compiled, *(int *)compiles);
}

static void expect_miss(void)
{
    test_in_process(run_kernel, &(int){1});
}

static void expect_hit(void)
{
    test_in_process(run_kernel, &(int){0});
}

static const char *use_empty_cache(void)
{
    const char *folder = test_temp_dir();
    setenv("GPUARR_CACHE_DIR", folder, 1);
    return folder;
}

static int count_files(const char *folder, const char *pattern)
{
    glob_t found = {0};
    glob(test_path(folder, pattern), GLOB_PERIOD, NULL, &found);
    const int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

static const char *only_entry(const char *folder)
{
    glob_t found = {0};
    glob(test_path(folder, "*.kernel"), 0, NULL, &found);
    ck_assert_uint_eq(found.gl_pathc, 1);
    const char *path = test_path(folder, strrchr(found.gl_pathv[0], '/') + 1);
    globfree(&found);
    return path;
}

START_TEST(a_second_process_compiles_nothing)
{
    const char *folder = use_empty_cache();
    expect_miss();
    only_entry(folder);
    setenv("POCL_CACHE_DIR", test_temp_dir(), 1);
    expect_hit();
    ck_assert_int_eq(count_files(folder, "*.tmp"), 0);
}
END_TEST

START_TEST(a_kernel_in_memory_needs_no_file)
{
    const char *folder = use_empty_cache();
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 1000);
    assert_line(affine(x, 3), 1, 3);
    ck_assert_int_eq(unlink(only_entry(folder)), 0);
    assert_line(affine(x, 4), 1, 4);
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "cache_hits"), 0);
    ck_assert_int_eq(count_files(folder, "*.kernel"), 0);
}
END_TEST

static void run_without_seeing_a_binary(void *unused)
{
    (void)unused;
    run_kernel(&(int){1});
    ck_assert_int_eq(test_driver.binaries, 0);
}

/* A damaged binary can crash the driver, so it must not get that far. */
START_TEST(a_damaged_entry_is_rebuilt)
{
    const char *folder = use_empty_cache();
    expect_miss();
    const char *entry = only_entry(folder);
    size_t size = 0;
    char *good = test_read_file(entry, &size);

    const size_t lengths[] = {0, 7, size / 2, size - 1, size + 1};
    const size_t flips[] = {0, 9, 17, 25, 33, size / 2, size - 1};
    for (int i = 0; i < COUNT_OF(lengths) + COUNT_OF(flips); i++) {
        const bool flipped = i < COUNT_OF(flips);
        char *byte = &good[flipped ? flips[i] : size];
        *byte ^= 0x10;
        test_write_file(entry, good, flipped ? size : lengths[i - COUNT_OF(flips)]);
        *byte ^= 0x10;
        test_in_process(run_without_seeing_a_binary, NULL);
    }
    expect_hit();
    free(good);
}
END_TEST

START_TEST(an_entry_under_another_name_is_not_trusted)
{
    const char *other = use_empty_cache();
    test_driver.version = "another";
    expect_miss();
    test_driver.version = NULL;
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(rename(only_entry(other), only_entry(folder)), 0);
    test_in_process(run_without_seeing_a_binary, NULL);
}
END_TEST

START_TEST(an_entry_that_others_can_write_is_not_trusted)
{
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(chmod(only_entry(folder), 0666), 0);
    test_in_process(run_without_seeing_a_binary, NULL);
    expect_hit();
}
END_TEST

START_TEST(a_binary_that_the_driver_refuses_is_rebuilt)
{
    use_empty_cache();
    expect_miss();
    test_driver.binary_error = DRIVER_INVALID_BINARY;
    expect_miss();
}
END_TEST

START_TEST(another_driver_or_other_options_miss)
{
    const char *folder = use_empty_cache();
    expect_miss();
    test_driver.version = "99.1";
    expect_miss();
    expect_hit();
    test_driver.version = NULL;
    expect_hit();
    ck_assert_int_eq(count_files(folder, "*.kernel"), 2);

    /* Such a device is not asked for correctly rounded division. */
    test_driver.divide_roughly = true;
    expect_miss();
}
END_TEST

static void die(void)
{
    raise(SIGKILL);
}

START_TEST(eight_processes_race_and_one_is_killed)
{
    const char *folder = use_empty_cache();
    test_driver.before_build = die;
    const pid_t victim = test_spawn(run_kernel, &(int){EITHER});
    test_driver.before_build = NULL;

    pid_t others[7];
    for (int i = 0; i < COUNT_OF(others); i++)
        others[i] = test_spawn(run_kernel, &(int){EITHER});
    for (int i = 0; i < COUNT_OF(others); i++)
        ck_assert_int_eq(test_wait(others[i]), 0);
    ck_assert_int_eq(test_wait(victim), 128 + SIGKILL);
    expect_hit();
    only_entry(folder);
    ck_assert_int_eq(count_files(folder, "*.tmp"), 0);
}
END_TEST

START_TEST(the_default_folder_follows_xdg_and_then_home)
{
    const char *home = test_temp_dir();
    const char *xdg = test_path(test_temp_dir(), "not yet made/caché");
    setenv("GPUARR_CACHE_DIR", "", 1);
    setenv("HOME", home, 1);
    setenv("XDG_CACHE_HOME", xdg, 1);
    expect_miss();
    only_entry(test_path(xdg, "gpuarr"));

    setenv("XDG_CACHE_HOME", "", 1);
    expect_miss();
    const char *folder = test_path(home, ".cache/gpuarr");
    only_entry(folder);

    /* Whoever can write an entry can run code in our process. */
    struct stat info;
    ck_assert_int_eq(stat(folder, &info), 0);
    ck_assert_uint_eq(info.st_mode & (S_IWGRP | S_IWOTH), 0);
}
END_TEST

START_TEST(the_folder_can_be_set_from_code)
{
    const char *unused = use_empty_cache();
    const char *folder = test_temp_dir();
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_cache_dir(ctx, folder));
    assert_line(affine(ramp(ctx, GPUARR_F32, 1000), 3), 1, 3);
    only_entry(folder);
    ck_assert_int_eq(count_files(unused, "*.kernel"), 0);
}
END_TEST

START_TEST(without_a_home_there_is_no_disk_cache)
{
    unsetenv("GPUARR_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    expect_miss();
    expect_miss();
}
END_TEST

START_TEST(a_folder_under_a_file_is_no_disk_cache)
{
    const char *file = test_path(test_temp_dir(), "file");
    test_write_file(file, "kept", 4);
    setenv("GPUARR_CACHE_DIR", _i ? file : test_path(file, "cache"), 1);
    expect_miss();
    size_t size = 0;
    char *contents = test_read_file(file, &size);
    ck_assert_str_eq(contents, "kept");
    free(contents);
}
END_TEST

/* Stands in for the C library's. Once a file in this folder has 100 bytes, writing to it fails. */
static const char *full_folder;
static bool killed_when_full;

ssize_t write(int fd, const void *buf, size_t n)
{
    char link[64];
    char path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (!full_folder || readlink(link, path, sizeof path - 1) < 0 || !strstr(path, full_folder))
        return syscall(SYS_write, fd, buf, n);
    const off_t room = 100 - lseek(fd, 0, SEEK_CUR);
    if (room > 0)
        return syscall(SYS_write, fd, buf, n < (size_t)room ? n : (size_t)room);
    if (killed_when_full)
        die();
    errno = ENOSPC;
    return -1;
}

START_TEST(a_full_disk_leaves_no_entry)
{
    const char *folder = use_empty_cache();
    full_folder = strrchr(folder, '/');
    expect_miss();
    ck_assert_int_eq(count_files(folder, "*.kernel") + count_files(folder, "*.tmp"), 0);
}
END_TEST

START_TEST(a_process_killed_while_writing_leaves_no_entry)
{
    const char *folder = use_empty_cache();
    full_folder = strrchr(folder, '/');
    killed_when_full = true;
    ck_assert_int_eq(test_wait(test_spawn(run_kernel, &(int){1})), 128 + SIGKILL);
    ck_assert_int_eq(count_files(folder, "*.kernel"), 0);
    full_folder = NULL;
    expect_miss();
    expect_hit();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *entries = test_scoped_case(suite, "entries");
    tcase_add_test(entries, a_second_process_compiles_nothing);
    tcase_add_test(entries, a_kernel_in_memory_needs_no_file);
    tcase_add_test(entries, a_damaged_entry_is_rebuilt);
    tcase_add_test(entries, an_entry_under_another_name_is_not_trusted);
    tcase_add_test(entries, an_entry_that_others_can_write_is_not_trusted);
    tcase_add_test(entries, a_binary_that_the_driver_refuses_is_rebuilt);
    tcase_add_test(entries, another_driver_or_other_options_miss);
    tcase_add_test(entries, eight_processes_race_and_one_is_killed);

    TCase *folders = test_scoped_case(suite, "folders");
    tcase_add_test(folders, the_default_folder_follows_xdg_and_then_home);
    tcase_add_test(folders, the_folder_can_be_set_from_code);
    tcase_add_test(folders, without_a_home_there_is_no_disk_cache);
    tcase_add_loop_test(folders, a_folder_under_a_file_is_no_disk_cache, 0, 2);
    tcase_add_test(folders, a_full_disk_leaves_no_entry);
    tcase_add_test(folders, a_process_killed_while_writing_leaves_no_entry);
    return suite;
}
