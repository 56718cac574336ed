/* Which entries are loaded, and which are rebuilt. */
#include <gpuarr/opencl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "suite.h"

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
    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
    const gpuarr *x = ramp(ctx, GPUARR_F32, 1000);
    assert_line(affine(x, 3), 1, 3);
    ck_assert_int_eq(unlink(only_entry(folder)), 0);
    assert_line(affine(x, 4), 1, 4);
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "cache_hits"), 0);
    ck_assert_int_eq(count_files(folder, "*.kernel"), 0);
}
END_TEST

/* A damaged binary can crash the driver, so it must not get that far. */
START_TEST(a_damaged_entry_is_rebuilt)
{
    const char *folder = use_empty_cache();
    expect_miss();
    const char *entry = only_entry(folder);
    size_t size = 0;
    char *good = test_read_file(entry, &size);

    const size_t lengths[] = {0, 7, size / 2, size - 1, size + 1};
    const size_t flips[] = {0, 9, 17, 25, 33, 41, size / 2, size - 1};
    for (int i = 0; i < COUNT_OF(lengths) + COUNT_OF(flips); i++) {
        const bool flipped = i < COUNT_OF(flips);
        char *byte = &good[flipped ? flips[i] : size];
        *byte ^= 0x10;
        test_write_file(entry, good, flipped ? size : lengths[i - COUNT_OF(flips)]);
        *byte ^= 0x10;
        expect_unseen();
    }
    expect_hit();
    free(good);
}
END_TEST

START_TEST(an_entry_under_another_name_is_not_trusted)
{
    const char *other = use_empty_cache();
    pretend_device.version = "another";
    expect_miss();
    pretend_device.version = NULL;
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(rename(only_entry(other), only_entry(folder)), 0);
    expect_unseen();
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
    pretend_device.version = "99.1";
    expect_miss();
    expect_hit();
    pretend_device.version = NULL;
    expect_hit();
    ck_assert_int_eq(count_files(folder, "*.kernel"), 2);

    /* Such a device is not asked for correctly rounded division. */
    pretend_device.divide_roughly = true;
    (real_device.divides_exactly ? expect_miss : expect_hit)();
}
END_TEST

START_TEST(an_entry_that_others_can_write_is_rebuilt)
{
    const char *folder = use_empty_cache();
    expect_miss();
    ck_assert_int_eq(chmod(only_entry(folder), _i ? 0660 : 0606), 0);
    expect_unseen();
    ck_assert_uint_eq(mode_of(only_entry(folder)), 0600);
}
END_TEST

START_TEST(links_and_pipes_are_neither_read_nor_written)
{
    const char *folder = use_empty_cache();
    expect_miss();
    const char *entry = only_entry(folder);
    const char *outside = test_path(test_temp_dir(), "outside");
    ck_assert_int_eq(rename(entry, outside), 0);
    ck_assert_int_eq(symlink(outside, entry), 0);
    expect_unseen();
    ck_assert_int_eq(unlink(entry), 0);
    ck_assert_int_eq(mkfifo(entry, 0600), 0);
    expect_unseen();

    char draft[4096];
    snprintf(draft, sizeof draft, "%s.tmp", entry);
    test_write_file(outside, "kept", 4);
    ck_assert_int_eq(unlink(entry), 0);
    ck_assert_int_eq(symlink(outside, draft), 0);
    expect_miss();
    ck_assert_int_eq(link(outside, draft), 0);
    expect_miss();
    size_t size = 0;
    char *contents = test_read_file(outside, &size);
    ck_assert_str_eq(contents, "kept");
    free(contents);
    expect_miss();
    expect_hit();
}
END_TEST

START_TEST(an_entry_is_laid_out_as_documented)
{
    const char *folder = use_empty_cache();
    expect_miss();
    size_t size = 0;
    char *entry = test_read_file(only_entry(folder), &size);
    uint64_t words[7];
    memcpy(words, entry, sizeof words);
    ck_assert_str_eq(entry, "gpuarrK");
    ck_assert_uint_eq(words[1], 1);
    char name[64];
    snprintf(name, sizeof name, "%016llx%016llx.kernel", (unsigned long long)words[3],
             (unsigned long long)words[2]);
    ck_assert_str_eq(only_entry(folder), test_path(folder, name));
    ck_assert_uint_eq(words[4], size - sizeof words);
    free(entry);
}
END_TEST

static void run_on_second_device(void *compiles)
{
    gpuarr_device *ours = gpuarr_preferred_device(gpuarr_context_new());
    cl_platform_id platform = NULL;
    cl_device_id ids[2];
    cl_uint count = 0;
    clGetDeviceInfo(gpuarr_device_cl_id(ours), CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                    &platform, NULL);
    ck_assert_int_eq(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, ids, &count), CL_SUCCESS);
    count = count < 2 ? count : 2;
    cl_context both = clCreateContext(NULL, count, ids, NULL, NULL, NULL);
    gpuarr_context *ctx =
        gpuarr_context_from_cl_queue(clCreateCommandQueue(both, ids[count - 1], 0, NULL));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    assert_ok(gpuarr_configure(ctx, "kernel_shape", "gpu"));
    run_affine(ctx);
    ck_assert_int_eq(test_driver.sources, *(int *)compiles);
}

START_TEST(an_adopted_context_may_have_other_devices)
{
    use_empty_cache();
    setenv("POCL_DEVICES", "pthread pthread", 1);
    test_in_process(run_on_second_device, &(int){1});
    test_in_process(run_on_second_device, &(int){0});
}
END_TEST

void add_entry_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "entries");
    tcase_add_test(tcase, a_second_process_compiles_nothing);
    tcase_add_test(tcase, a_kernel_in_memory_needs_no_file);
    tcase_add_test(tcase, a_damaged_entry_is_rebuilt);
    tcase_add_test(tcase, an_entry_under_another_name_is_not_trusted);
    tcase_add_test(tcase, a_binary_that_the_driver_refuses_is_rebuilt);
    tcase_add_test(tcase, another_driver_or_other_options_miss);
    tcase_add_loop_test(tcase, an_entry_that_others_can_write_is_rebuilt, 0, 2);
    tcase_add_test(tcase, links_and_pipes_are_neither_read_nor_written);
    tcase_add_test(tcase, an_entry_is_laid_out_as_documented);
    tcase_add_test(tcase, an_adopted_context_may_have_other_devices);
}
