/* Where the cache is, whose it is, and what happens when it cannot be written. */
#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "suite.h"

enum {
    SOMEONE = 54321,
    SOMEONE_ELSE = 54322
};

START_TEST(the_default_folder_follows_xdg_and_then_home)
{
    const char *home = test_temp_dir();
    const char *xdg = test_path(test_temp_dir(), "not yet made/caché");
    setenv("GPUARR_CACHE_DIR", "", 1);
    umask(0);
    setenv("HOME", home, 1);
    setenv("XDG_CACHE_HOME", xdg, 1);
    expect_miss();
    only_entry(test_path(xdg, "gpuarr"));

    setenv("XDG_CACHE_HOME", "", 1);
    expect_miss();
    const char *folder = test_path(home, ".cache/gpuarr");
    only_entry(folder);

    /* Whoever can write an entry can run code in our process. */
    ck_assert_uint_eq(mode_of(folder), 0700);
    ck_assert_uint_eq(mode_of(only_entry(folder)), 0600);
}
END_TEST

START_TEST(the_folder_can_be_set_from_code)
{
    const char *unused = use_empty_cache();
    const char *folder = test_temp_dir();
    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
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
    ck_assert_int_eq(count_files(folder, "*.tmp"), 1);
    full_folder = NULL;
    expect_miss();
    ck_assert_int_eq(count_files(folder, "*.tmp"), 0);
    expect_hit();
}
END_TEST

START_TEST(a_read_only_folder_is_still_read)
{
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(chmod(only_entry(folder), 0400), 0);
    ck_assert_int_eq(chmod(folder, 0500), 0);
    obey_permissions();
    expect_hit();
    pretend_device.version = "another";
    expect_miss();
    ck_assert_int_eq(count_files(folder, "*.kernel*"), 1);
    ck_assert_int_eq(chmod(folder, 0700), 0);
}
END_TEST

START_TEST(a_folder_that_others_can_write_gets_a_private_one_inside)
{
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(chmod(folder, _i ? 0775 : 01777), 0);
    expect_unseen();
    expect_hit();

    char name[64];
    snprintf(name, sizeof name, "gpuarr-user-%u", geteuid());
    const char *own = test_path(folder, name);
    only_entry(own);
    ck_assert_uint_eq(mode_of(own), 0700);
    ck_assert_int_eq(chmod(own, 0777), 0);
    expect_unseen();
}
END_TEST

static void need_root(void)
{
    if (geteuid() != 0 || chown(test_temp_dir(), SOMEONE, SOMEONE) != 0)
        test_skip("needs root, to play other users");
}

START_TEST(what_another_user_owns_is_not_loaded)
{
    need_root();
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(chown(only_entry(folder), SOMEONE, SOMEONE), 0);
    expect_unseen();
    expect_hit();
    ck_assert_int_eq(chown(folder, SOMEONE, SOMEONE), 0);
    expect_unseen();
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_error(gpuarr_cache_clear(ctx), GPUARR_ERROR_IO, folder, "another user");
    assert_error(gpuarr_cache_share(ctx), GPUARR_ERROR_IO, folder, "another user");
    ck_assert_int_eq(count_files(folder, "*.kernel*"), 1);
}
END_TEST

static void run_as_someone(void *compiles)
{
    const char *home = test_temp_dir();
    ck_assert_int_eq(chown(home, SOMEONE, SOMEONE), 0);
    setenv("POCL_CACHE_DIR", home, 1);
    ck_assert(setgroups(0, NULL) == 0 && setgid(SOMEONE) == 0 && setuid(SOMEONE) == 0);
    if (access(home, W_OK) != 0)
        test_skip("other users cannot reach TMPDIR");
    if (gpuarr_device_count(test_own(gpuarr_context_new())) == 0)
        test_skip("other users cannot reach an OpenCL device");
    run_kernel(compiles);
}

START_TEST(a_shared_cache_serves_all_if_it_is_roots)
{
    need_root();
    const char *parent = test_temp_dir();
    const char *folder = test_path(parent, "opt/cache");
    ck_assert(chmod(test_path(parent, ".."), 0711) == 0 && chmod(parent, 0711) == 0);
    setenv("GPUARR_CACHE_DIR", folder, 1);
    umask(077);
    assert_ok(gpuarr_cache_share(test_own(gpuarr_context_new())));
    expect_miss();
    test_in_process(run_as_someone, &(int){0});

    ck_assert_int_eq(chown(only_entry(folder), SOMEONE_ELSE, SOMEONE_ELSE), 0);
    ck_assert_int_eq(chown(folder, SOMEONE_ELSE, SOMEONE_ELSE), 0);
    test_in_process(run_as_someone, &(int){1});
}
END_TEST

void add_folder_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "folders");
    tcase_add_test(tcase, the_default_folder_follows_xdg_and_then_home);
    tcase_add_test(tcase, the_folder_can_be_set_from_code);
    tcase_add_test(tcase, without_a_home_there_is_no_disk_cache);
    tcase_add_loop_test(tcase, a_folder_under_a_file_is_no_disk_cache, 0, 2);
    tcase_add_test(tcase, a_full_disk_leaves_no_entry);
    tcase_add_test(tcase, a_process_killed_while_writing_leaves_no_entry);
    tcase_add_test(tcase, a_read_only_folder_is_still_read);
    tcase_add_loop_test(tcase, a_folder_that_others_can_write_gets_a_private_one_inside, 0, 2);
    tcase_add_test(tcase, what_another_user_owns_is_not_loaded);
    tcase_add_test(tcase, a_shared_cache_serves_all_if_it_is_roots);
}
