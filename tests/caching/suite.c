/* The suite of the kernel cache, and its helpers. */
#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "suite.h"

void run_affine(gpuarr_context *ctx)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const test_counters before = test_counters_of(ctx);
    assert_line(affine(ramp(ctx, GPUARR_F32, 1000), 3), 1, 3);
    assert_delta(&before, "device_launches", 1);
    ck_assert_str_eq(gpuarr_last_error(), "");
    gpuarr_scope_end(scope, NULL);
}

void run_kernel(void *compiles)
{
    gpuarr_context *ctx = test_caching_context(TEST_GPU_SHAPE);
    run_affine(ctx);
    const int expected = *(int *)compiles;
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), expected);
    ck_assert_int_eq(gpuarr_counter(ctx, "cache_hits"), 1 - expected);
    ck_assert_int_eq(test_driver.sources, expected);
}

void expect_miss(void)
{
    test_in_process(run_kernel, &(int){1});
}

void expect_hit(void)
{
    test_in_process(run_kernel, &(int){0});
}

const char *use_empty_cache(void)
{
    const char *folder = test_temp_dir();
    setenv("GPUARR_CACHE_DIR", folder, 1);
    return folder;
}

int count_files(const char *folder, const char *pattern)
{
    glob_t found = {0};
    glob(test_path(folder, pattern), GLOB_PERIOD, NULL, &found);
    const int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

const char *only_entry(const char *folder)
{
    glob_t found = {0};
    glob(test_path(folder, "*.kernel"), 0, NULL, &found);
    ck_assert_uint_eq(found.gl_pathc, 1);
    const char *path = test_path(folder, strrchr(found.gl_pathv[0], '/') + 1);
    globfree(&found);
    return path;
}

static void run_without_seeing_a_binary(void *unused)
{
    (void)unused;
    run_kernel(&(int){1});
    ck_assert_int_eq(test_driver.binaries, 0);
}

void expect_unseen(void)
{
    test_in_process(run_without_seeing_a_binary, NULL);
}

unsigned mode_of(const char *path)
{
    struct stat info;
    ck_assert_int_eq(stat(path, &info), 0);
    return info.st_mode & ALLPERMS;
}

void obey_permissions(void)
{
    struct __user_cap_header_struct self = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    ck_assert_int_eq(syscall(SYS_capset, &self, none), 0);
}

void die(void)
{
    raise(SIGKILL);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    add_entry_tests(suite);
    add_folder_tests(suite);
    add_claim_tests(suite);
    add_limit_tests(suite);
    add_call_tests(suite);
    return suite;
}
