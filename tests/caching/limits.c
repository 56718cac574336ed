/* The limits on the bytes in the folder, and on the kernels in memory. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "suite.h"

enum {
    MIB = 1 << 20
};

static int64_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_size : 0;
}

static void set_last_use(const char *path, time_t seconds)
{
    const struct timespec times[] = {{.tv_sec = seconds}, {.tv_sec = seconds}};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, times, 0), 0);
}

static const char *numbered_entry(const char *folder, int index)
{
    char name[64];
    snprintf(name, sizeof name, "%032x.kernel", index);
    return test_path(folder, name);
}

/* Copies the one entry until there are 3 MiB, each used after the last. Returns how many copies. */
static int multiply_entry(const char *folder)
{
    size_t size = 0;
    char *entry = test_read_file(only_entry(folder), &size);
    const int copies = (int)(3 * (size_t)MIB / size) + 1;
    for (int i = 0; i < copies; i++) {
        test_write_file(numbered_entry(folder, i), entry, size);
        set_last_use(numbered_entry(folder, i), 1000 + i);
    }
    free(entry);
    return copies;
}

START_TEST(the_least_recently_used_entries_go_and_no_other_file)
{
    const char *folder = use_empty_cache();
    expect_miss();
    const char *first = only_entry(folder);
    const int64_t size = size_of(first);
    const int copies = multiply_entry(folder);
    set_last_use(first, 1);

    const char *const others[] = {"notes.txt", "mine.kernel", "a.tmp",
                                  "0123456789abcdef0123456789abcdef.kernel.bak",
                                  "0123456789ABCDEF0123456789ABCDEF.kernel"};
    char *zeros = test_alloc(MIB, 1);
    for (int i = 0; i < COUNT_OF(others); i++) {
        test_write_file(test_path(folder, others[i]), zeros, MIB);
        set_last_use(test_path(folder, others[i]), 1);
    }
    free(zeros);
    ck_assert_int_eq(mkdir(numbered_entry(folder, -1), 0700), 0);

    /* A hit does not look at the rest of the folder, and counts as a use. */
    setenv("GPUARR_CACHE_LIMIT", "1 MiB", 1);
    expect_hit();
    ck_assert_int_eq(size_of(numbered_entry(folder, 0)), size);

    pretend_device.version = "another";
    expect_miss();
    expect_hit();
    ck_assert_int_eq(size_of(first), size);
    const int kept = (int)(MIB / size) - 2;
    ck_assert_int_gt(kept, 0);
    for (int i = 0; i < copies; i++)
        ck_assert_int_eq(size_of(numbered_entry(folder, i)), i < copies - kept ? 0 : size);

    assert_ok(gpuarr_cache_clear(test_own(gpuarr_context_new())));
    ck_assert_int_eq(count_files(folder, "[!.]*"), COUNT_OF(others) + 1);
    for (int i = 0; i < COUNT_OF(others); i++)
        ck_assert_int_eq(size_of(test_path(folder, others[i])), MIB);
}
END_TEST

START_TEST(a_new_entry_outlasts_one_from_the_future)
{
    const char *folder = use_empty_cache();
    expect_miss();
    const char *first = only_entry(folder);
    set_last_use(first, INT32_MAX);
    char limit[32];
    snprintf(limit, sizeof limit, "%lld", (long long)size_of(first) * 3 / 2);
    setenv("GPUARR_CACHE_LIMIT", limit, 1);
    pretend_device.version = "another";
    expect_miss();
    ck_assert_str_ne(only_entry(folder), first);
}
END_TEST

START_TEST(an_entry_over_the_limit_is_not_stored)
{
    const char *folder = use_empty_cache();
    setenv("GPUARR_CACHE_LIMIT", "100", 1);
    expect_miss();
    ck_assert_int_eq(count_files(folder, "*.kernel*"), 0);
}
END_TEST

START_TEST(a_limit_of_0_leaves_the_disk_alone)
{
    const char *folder = use_empty_cache();
    expect_miss();
    setenv("GPUARR_CACHE_LIMIT", "0", 1);
    expect_unseen();
    only_entry(folder);
    setenv("GPUARR_CACHE_DIR", test_path(folder, "new"), 1);
    expect_miss();
    ck_assert_int_eq(count_files(folder, "new"), 0);
}
END_TEST

START_TEST(the_least_recently_used_kernel_leaves_memory)
{
    use_empty_cache();
    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_kernel_limit(ctx, 2));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 1000);
    run_affine(ctx);
    const gpuarr *queued = gpuarr_abs(x);
    assert_ok(gpuarr_eval(queued));
    run_affine(ctx);
    assert_line(gpuarr_add(x, x), 0, 2);
    run_affine(ctx);
    assert_line(queued, 0, 1);
    ck_assert_int_eq(test_driver.binaries, 0);
    assert_line(gpuarr_abs(x), 0, 1);
    ck_assert_int_eq(test_driver.binaries, 1);
    ck_assert_int_eq(test_driver.sources, 3);

    assert_error(gpuarr_set_kernel_limit(ctx, 0), GPUARR_ERROR_ARGUMENT, "0 kernels");
    assert_error(gpuarr_configure(ctx, "kernel_limit", "0"), GPUARR_ERROR_SETTING,
                 "GPUARR_KERNEL_LIMIT");
    assert_ok(gpuarr_configure(ctx, "kernel_limit", " 1 "));
    assert_line(gpuarr_add(x, x), 0, 2);
    assert_line(gpuarr_abs(x), 0, 1);
    ck_assert_int_eq(test_driver.binaries, 3);
}
END_TEST

void add_limit_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "limits");
    tcase_add_test(tcase, the_least_recently_used_entries_go_and_no_other_file);
    tcase_add_test(tcase, a_new_entry_outlasts_one_from_the_future);
    tcase_add_test(tcase, an_entry_over_the_limit_is_not_stored);
    tcase_add_test(tcase, a_limit_of_0_leaves_the_disk_alone);
    tcase_add_test(tcase, the_least_recently_used_kernel_leaves_memory);
}
