/* Sorting on devices of other makes and limits, which the real one pretends to be. */
#include "../support/driver.h"
#include "reference.h"

/* This runs NVIDIA's size of tile, too. No cache may hold the kernel that is to be refused. */
START_TEST(refused_ptx_gives_way_to_the_portable_kernel)
{
    pretend_device = (pretended_device){
        .nvidia_name = "NVIDIA H100", .local_memory = 48 << 10, .refused_word = "#define PTX 1"};
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 1);
    assert_ok(gpuarr_set_cache_limit(rig->ctx, 0));
    for (int turn = 0; turn < 2; turn++)
        twin_check(twin_sort(twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(2, 15000)), 1));
    ck_assert_int_eq(test_driver.sources_refused, 1);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
    rig_close(rig);
}
END_TEST

START_TEST(small_and_odd_limits)
{
    pretend_device = (pretended_device){.largest_group = 24, .local_memory = 6000, .units = 9};
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 2);
    rig_expect(rig, twin_argsort(twin_random(rig, GPUARR_I16, MIX_SMALL, SHAPE(3, 500)), 1));
    const twin *a = twin_random(rig, GPUARR_I16, MIX_WIDE, SHAPE(250000));
    rig_expect(rig, twin_argsort(a, 0));
    expect_top_k(a, 30, 0, true, false);
    rig_close(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sorting on devices");
    TCase *devices = test_case(suite, "devices");
    tcase_add_test(devices, refused_ptx_gives_way_to_the_portable_kernel);
    tcase_add_test(devices, small_and_odd_limits);
    return suite;
}
