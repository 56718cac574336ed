/* The pools of buffers: reuse, the limit, trimming, and what gives way under pressure. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    MIB = 1 << 20
};

/* An evaluated array of 1, 3, 5 and so on, which holds the only buffer that it took. */
static gpuarr *take(gpuarr_context *ctx, int64_t bytes)
{
    gpuarr *index = gpuarr_arange_int(ctx, 0, bytes / 4, 1, GPUARR_I32);
    gpuarr *a = affine(index, 2);
    gpuarr_free(index);
    if (gpuarr_eval(a) == GPUARR_OK)
        return a;
    gpuarr_free(a);
    return NULL;
}

static gpuarr *must_take(gpuarr_context *ctx, int64_t bytes)
{
    gpuarr *a = take(ctx, bytes);
    ck_assert_msg(a, "%s", gpuarr_last_error());
    return a;
}

static int64_t held(const gpuarr_device *device)
{
    return gpuarr_device_memory_used(device) + gpuarr_device_memory_pooled(device);
}

static gpuarr_context *limited_context(int64_t limit)
{
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_memory_limit(ctx, limit));
    return ctx;
}

START_TEST(buffers_are_reused_by_size_class_until_trimmed)
{
    gpuarr_context *ctx = test_own(test_context(_i ? TEST_GPU_SHAPE : TEST_HOST));
    const gpuarr_device *place = _i ? gpuarr_preferred_device(ctx) : gpuarr_host_device(ctx);
    const char *hits = _i ? "pool_hits" : "host_pool_hits";
    const char *misses = _i ? "pool_misses" : "host_pool_misses";

    gpuarr *a = must_take(ctx, MIB);
    ck_assert_int_eq(gpuarr_device_memory_used(place), MIB);
    gpuarr_free(a);
    ck_assert_int_eq(gpuarr_device_memory_used(place), 0);
    ck_assert_int_eq(gpuarr_device_memory_pooled(place), MIB);

    a = must_take(ctx, MIB - 1000);
    ck_assert_int_eq(gpuarr_counter(ctx, hits), 1);
    gpuarr_free(must_take(ctx, MIB));
    gpuarr_free(must_take(ctx, MIB / 4));
    ck_assert_int_eq(gpuarr_counter(ctx, hits), 1);
    ck_assert_int_eq(gpuarr_counter(ctx, misses), 3);
    ck_assert_int_eq(test_driver.buffers_made, 3 * _i);

    assert_ok(gpuarr_trim(ctx));
    ck_assert_int_eq(gpuarr_device_memory_pooled(place), 0);
    ck_assert_int_eq(gpuarr_device_memory_used(place), MIB);
    ck_assert_int_eq(test_driver.buffers_released, 2 * _i);
    assert_line(a, 1, 2);
}
END_TEST

START_TEST(a_size_class_wastes_at_most_an_eighth)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int64_t bytes = 1000; bytes < 4 * MIB; bytes += bytes / 40 * 4) {
        gpuarr *a = must_take(ctx, bytes);
        const int64_t used = gpuarr_device_memory_used(gpuarr_host_device(ctx));
        ck_assert(used >= bytes && used <= bytes + bytes / 8);
        gpuarr_free(a);
    }
}
END_TEST

START_TEST(idle_buffers_give_way_up_to_the_very_limit)
{
    gpuarr_context *ctx = limited_context(8 * MIB);
    const int sizes[] = {5 * MIB, 7 * MIB, 8 * MIB, 1000, 8 * MIB - 4};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        gpuarr *a = must_take(ctx, sizes[i]);
        assert_line(a, 1, 2);
        ck_assert_int_le(held(gpuarr_preferred_device(ctx)), 8 * MIB);
        gpuarr_free(a);
    }
    ck_assert_int_eq(gpuarr_counter(ctx, "streamed_chunks"), 0);
    assert_line(must_take(ctx, 8 * MIB + 4), 1, 2);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
    assert_line(must_take(ctx, MIB), 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
}
END_TEST

START_TEST(a_lower_limit_releases_idle_buffers)
{
    gpuarr_context *ctx = limited_context(0);
    for (int i = 1; i <= 4; i++)
        gpuarr_free(must_take(ctx, i * MIB));
    ck_assert_int_eq(held(gpuarr_preferred_device(ctx)), 10 * MIB);
    assert_ok(gpuarr_configure(ctx, "memory_limit", "4 MiB"));
    ck_assert_int_le(held(gpuarr_preferred_device(ctx)), 4 * MIB);
    assert_ok(gpuarr_set_memory_limit(ctx, 0));
    assert_line(must_take(ctx, 10 * MIB), 1, 2);
}
END_TEST

/* However it makes room, by spilling or by falling back, no array may be lost. */
START_TEST(auto_outgrows_the_limit)
{
    gpuarr_context *ctx = limited_context(4 * MIB);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    const gpuarr *arrays[6];
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        arrays[i] = must_take(ctx, i == 5 ? 5 * MIB : MIB);
        ck_assert_int_le(held(gpuarr_preferred_device(ctx)), 4 * MIB);
    }
    for (int i = 0; i < COUNT_OF(arrays); i++)
        assert_line(arrays[i], 1, 2);
    ck_assert_int_ge(gpuarr_counter(ctx, "device_launches"), 4);
    ck_assert_int_ge(gpuarr_counter(ctx, "fallbacks") + gpuarr_counter(ctx, "spills"), 2);
    ck_assert_str_eq(gpuarr_last_error(), "");
}
END_TEST

START_TEST(a_size_class_stops_at_the_largest_buffer)
{
    const int64_t largest = 2 * MIB + 4000;
    pretend_device.largest_buffer = largest;
    gpuarr_context *ctx = limited_context(0);
    assert_line(must_take(ctx, largest), 1, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "streamed_chunks"), 0);
    assert_line(must_take(ctx, largest + 4), 1, 2);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
}
END_TEST

START_TEST(an_array_too_large_for_any_memory_is_an_error)
{
    gpuarr_context *ctx = test_own(test_context(_i ? TEST_GPU_SHAPE : TEST_HOST));
    const gpuarr *huge = gpuarr_ones(ctx, GPUARR_F32, SHAPE(INT64_C(1) << 30, INT64_C(1) << 30));
    assert_error(gpuarr_eval(gpuarr_add(huge, ramp(ctx, GPUARR_F32, 1))), GPUARR_ERROR_MEMORY,
                 "4611686018427387904");
    assert_line(must_take(ctx, MIB), 1, 2);
}
END_TEST

START_TEST(what_a_recycled_buffer_held_does_not_show)
{
    gpuarr_context *ctx = test_own(test_context(_i ? TEST_GPU_SHAPE : TEST_HOST));
    gpuarr_scope *scope = gpuarr_scope_begin();
    for (int64_t length = 128; length <= 1 << 16; length += length / 16)
        for (int copies = 0; copies < 3; copies++)
            assert_ok(gpuarr_eval(gpuarr_mul(ramp(ctx, GPUARR_F32, length), gpuarr_scalar(NAN))));
    gpuarr_scope_end(scope, NULL);

    const test_counters before = test_counters_of(ctx);
    const gpuarr *m = gpuarr_reshape(ramp(ctx, GPUARR_F32, 4000), SHAPE(1000, 4));
    assert_line(gpuarr_matmul(m, VECTOR(ctx, GPUARR_F32, 1, 1, 1, 1)), 6, 16);
    assert_values(gpuarr_sum_axes(m, AXES(0), false), 1998000, 1999000, 2000000, 2001000);
    assert_line(gpuarr_sum_axes(gpuarr_slice_axis(m, 1, 0, 0, 1), AXES(1), false), 0, 0);
    ck_assert_int_gt(test_delta(&before, _i ? "pool_hits" : "host_pool_hits"), 0);
}
END_TEST

START_TEST(an_evaluated_result_lets_its_inputs_go)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *x = ramp(ctx, GPUARR_F32, MIB);
    const gpuarr *least = gpuarr_min(x);
    gpuarr_free(x);
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 4 * MIB);
    assert_values(least, 0);
    ck_assert_int_le(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 1024);
}
END_TEST

START_TEST(a_device_reports_and_bounds_its_memory)
{
    gpuarr_context *ctx = limited_context(0);
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    ck_assert_int_eq(gpuarr_device_memory_peak(device), 0);
    ck_assert_int_eq(gpuarr_device_memory_limit(device), gpuarr_device_memory(device));
    const gpuarr *kept = must_take(ctx, MIB);
    gpuarr_free(must_take(ctx, 2 * MIB));
    gpuarr_free(ramp(ctx, GPUARR_F32, MIB));

    assert_ok(gpuarr_device_trim(device));
    ck_assert_int_eq(held(device), MIB);
    ck_assert_int_eq(gpuarr_device_memory_peak(device), 3 * MIB);
    ck_assert_int_eq(gpuarr_device_memory_pooled(gpuarr_host_device(ctx)), 4 * MIB);

    assert_ok(gpuarr_device_set_memory_limit(device, MIB / 2));
    ck_assert_int_eq(gpuarr_device_memory_limit(device), MIB / 2);
    ck_assert_int_eq(held(device), 0);
    assert_line(kept, 1, 2);

    assert_error(gpuarr_device_set_memory_limit(device, -1), GPUARR_ERROR_ARGUMENT, "-1");
    assert_error(gpuarr_device_set_memory_limit(gpuarr_host_device(ctx), MIB),
                 GPUARR_ERROR_ARGUMENT, "host");
    ck_assert_int_eq(gpuarr_device_memory_limit(device), MIB / 2);
}
END_TEST

static bool is_on_device(gpuarr_context *ctx, const gpuarr *a)
{
    const test_counters before = test_counters_of(ctx);
    assert_line(a, 1, 2);
    return test_delta(&before, "bytes_downloaded") > 0;
}

START_TEST(idle_buffers_go_then_old_arrays_then_work_is_streamed_then_it_falls_back)
{
    gpuarr_context *ctx = limited_context(4 * MIB);
    const gpuarr *first = must_take(ctx, MIB);
    const gpuarr *second = must_take(ctx, MIB);
    gpuarr_free(must_take(ctx, 2 * MIB));
    const gpuarr *third = must_take(ctx, MIB);
    ck_assert_int_eq(test_driver.buffers_released, 1);
    gpuarr *reader = affine(first, 2);
    assert_ok(gpuarr_eval(reader));
    gpuarr_free(reader);
    ck_assert_int_eq(gpuarr_counter(ctx, "spills"), 0);

    must_take(ctx, 2 * MIB);
    ck_assert_int_eq(gpuarr_counter(ctx, "spills"), 1);
    ck_assert(is_on_device(ctx, first) && !is_on_device(ctx, second) && is_on_device(ctx, third));
    ck_assert_int_eq(gpuarr_counter(ctx, "streamed_chunks"), 0);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    assert_line(must_take(ctx, 16 * MIB), 1, 2);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);

    const gpuarr *wide = gpuarr_reshape(ramp(ctx, GPUARR_F32, 2 * MIB), SHAPE(2, MIB));
    const gpuarr *mixer = gpuarr_reshape(VECTOR(ctx, GPUARR_F32, 1, 0, 0, 1), SHAPE(2, 2));
    const gpuarr *product = gpuarr_matmul(mixer, wide);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    assert_error(gpuarr_eval(product), GPUARR_ERROR_MEMORY, "its limit is 4194304");
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_line(product, 0, 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);
    ck_assert_int_eq(gpuarr_device_memory_peak(gpuarr_preferred_device(ctx)), 4 * MIB);
}
END_TEST

START_TEST(an_array_that_the_host_has_too_is_spilled_without_a_transfer)
{
    gpuarr_context *ctx = limited_context(2 * MIB);
    const gpuarr *x = ramp(ctx, GPUARR_F32, MIB / 4);
    gpuarr *y = affine(x, 2);
    assert_ok(gpuarr_eval(y));
    gpuarr_free(y);
    must_take(ctx, 2 * MIB);
    ck_assert_int_eq(gpuarr_counter(ctx, "spills"), 1);
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_downloaded"), 0);
    assert_line(affine(x, 3), 1, 3);
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_uploaded"), 2 * MIB);
}
END_TEST

START_TEST(a_mapped_array_stays_where_it_is)
{
    gpuarr_context *ctx = limited_context(MIB);
    assert_ok(gpuarr_set_zero_copy(ctx, true));
    gpuarr *a = must_take(ctx, MIB);
    const int32_t *elements = gpuarr_map(a);
    assert_error(!take(ctx, MIB), GPUARR_ERROR_MEMORY, "1048576 bytes are in use");
    ck_assert_int_eq(elements[1000], 2001);
    assert_ok(gpuarr_unmap(a));
    assert_line(must_take(ctx, MIB), 1, 2);
    assert_line(a, 1, 2);
}
END_TEST

/* As a driver does that allocates lazily, and has less memory than it says. */
static int refuse_launches_with_over_four_buffers(const char *call)
{
    const bool is_full = test_driver.buffers_made - test_driver.buffers_released > 4;
    return is_full && strstr(call, "NDRange") ? DRIVER_ALLOCATION_FAILURE : 0;
}

START_TEST(a_shortage_that_comes_at_the_launch_spills_too)
{
    gpuarr_context *ctx = limited_context(0);
    test_driver.fault = refuse_launches_with_over_four_buffers;
    const gpuarr *arrays[8];
    for (int i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = must_take(ctx, MIB);
    for (int i = 0; i < COUNT_OF(arrays); i++)
        ck_assert(is_on_device(ctx, arrays[i]) == (i >= 4));
    ck_assert_int_eq(gpuarr_counter(ctx, "streamed_chunks"), 0);
    ck_assert_str_eq(gpuarr_last_error(), "");
}
END_TEST

static void count_return(void *returns)
{
    ++*(int *)returns;
}

/* Lending the same zeros each time stands for any source of fresh arrays. */
START_TEST(pending_work_holds_bounded_memory)
{
    const int64_t count = 8 * MIB;
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    float *zeros = test_alloc(count, sizeof *zeros);
    gpuarr *total = gpuarr_ones(ctx, GPUARR_F32, 1, &count);
    int returns = 0;
    for (int loans = 1; loans <= 20; loans++) {
        gpuarr *term = gpuarr_lend(ctx, zeros, GPUARR_F32, 1, &count, count_return, &returns);
        gpuarr *next = gpuarr_add(total, term);
        gpuarr_free(term);
        gpuarr_free(total);
        total = next;
        ck_assert_int_le((loans - returns) * count * (int64_t)sizeof *zeros, 256 * MIB);
    }
    assert_values(gpuarr_min(total), 1);
    gpuarr_free(total);
    ck_assert_int_eq(returns, 20);
    free(zeros);
}
END_TEST

enum {
    THREADS = 4,
    SHARE = 1 << 14 /* bytes */
};

/* Keeps a few arrays, which any thread's work may spill while this one frees them. */
static void compete(int index, void *ctx)
{
    gpuarr *arrays[3] = {NULL};
    for (int turn = 0; turn < 150; turn++) {
        gpuarr **slot = &arrays[turn % COUNT_OF(arrays)];
        if (*slot && turn % 2)
            assert_line(*slot, 1, index);
        gpuarr_free(*slot);
        gpuarr *x = ramp(ctx, GPUARR_F32, (turn % 10 ? 1 + turn % 2 : 8) * SHARE / 4);
        *slot = affine(x, index);
        if (turn % 4)
            gpuarr_free(x);
        assert_ok(gpuarr_eval(*slot));
        if (turn % 4 == 0)
            gpuarr_free(x);
    }
    for (int i = 0; i < COUNT_OF(arrays); i++)
        gpuarr_free(arrays[i]);
}

START_TEST(threads_free_and_evaluate_under_a_tight_limit)
{
    gpuarr_context *ctx = limited_context(2 * SHARE);
    assert_ok(gpuarr_set_zero_copy(ctx, _i));
    test_in_threads(THREADS, 0, compete, ctx);
    const gpuarr_device *device = gpuarr_preferred_device(ctx);
    ck_assert_int_le(gpuarr_device_memory_peak(device), 2 * SHARE);
    ck_assert_int_eq(gpuarr_device_memory_used(device), 0);
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 0);
    ck_assert(gpuarr_counter(ctx, "spills") > 0 && gpuarr_counter(ctx, "streamed_chunks") > 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory");
    TCase *pool = test_scoped_case(suite, "pool");
    tcase_add_loop_test(pool, buffers_are_reused_by_size_class_until_trimmed, 0, 2);
    tcase_add_test(pool, a_size_class_wastes_at_most_an_eighth);
    tcase_add_loop_test(pool, what_a_recycled_buffer_held_does_not_show, 0, 2);
    tcase_add_test(pool, an_evaluated_result_lets_its_inputs_go);
    tcase_add_test(pool, pending_work_holds_bounded_memory);

    TCase *limits = test_scoped_case(suite, "limits");
    tcase_add_test(limits, idle_buffers_give_way_up_to_the_very_limit);
    tcase_add_test(limits, a_lower_limit_releases_idle_buffers);
    tcase_add_test(limits, auto_outgrows_the_limit);
    tcase_add_test(limits, a_size_class_stops_at_the_largest_buffer);
    tcase_add_loop_test(limits, an_array_too_large_for_any_memory_is_an_error, 0, 2);
    tcase_add_test(limits, a_device_reports_and_bounds_its_memory);

    TCase *pressure = test_scoped_case(suite, "pressure");
    tcase_add_test(pressure,
                   idle_buffers_go_then_old_arrays_then_work_is_streamed_then_it_falls_back);
    tcase_add_test(pressure, an_array_that_the_host_has_too_is_spilled_without_a_transfer);
    tcase_add_test(pressure, a_mapped_array_stays_where_it_is);
    tcase_add_test(pressure, a_shortage_that_comes_at_the_launch_spills_too);
    tcase_add_loop_test(test_scoped_case(suite, "threads"),
                        threads_free_and_evaluate_under_a_tight_limit, 0, 2);
    return suite;
}
