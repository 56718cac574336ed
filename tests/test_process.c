/* Being a guest in a process: threads, fork, exit, leaks and the locale. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    THREADS = 8,
    /* Enough for the host to share the work out. */
    LONG = 1 << 19
};

static gpuarr_context *context_for(int on_device)
{
    return test_caching_context(on_device ? TEST_GPU_SHAPE : TEST_HOST);
}

static void check_own_line(gpuarr_context *ctx, int64_t length, int slope)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_line(affine(ramp(ctx, GPUARR_F32, length), slope), 1, slope);
    gpuarr_scope_end(scope, NULL);
}

typedef struct common_ground {
    gpuarr_context *ctx;
    const gpuarr *pending;
} common_ground;

static void read_or_compute(int index, void *argument)
{
    const common_ground *ground = argument;
    if (index % 2)
        assert_line(ground->pending, 1, 7);
    else
        check_own_line(ground->ctx, 5000, index);
}

START_TEST(threads_share_a_context_and_a_pending_array)
{
    gpuarr_context *ctx = test_own(context_for(_i));
    assert_ok(gpuarr_set_cache_dir(ctx, test_temp_dir()));
    common_ground ground = {ctx, affine(ramp(ctx, GPUARR_F32, 5000), 7)};
    const test_counters before = test_counters_of(ctx);
    test_in_threads(THREADS, 0, read_or_compute, &ground);
    ck_assert_int_eq(test_launches(&before), THREADS / 2 + 1);
    assert_delta(&before, "kernels_compiled", _i);
    ck_assert_int_eq(test_driver.sources, _i);
}
END_TEST

/* Builds on nodes that other threads are building on, evaluating and letting go of. */
static void churn(int index, void *argument)
{
    const gpuarr *const *shared = argument;
    for (int i = 0; i < 2000; i++) {
        gpuarr *mine = gpuarr_keep(shared[i]);
        gpuarr *line = affine(mine, 2);
        if ((i + index) % 5 == 0)
            assert_line(mine, 1, i);
        gpuarr_free(mine);
        if ((i + index) % 3 == 0)
            assert_line(line, 3, 2 * i);
        gpuarr_free(line);
    }
}

START_TEST(threads_build_on_shared_nodes)
{
    gpuarr_context *ctx = test_own(context_for(0));
    const gpuarr *shared[2000];
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *x = ramp(ctx, GPUARR_F32, 10);
    for (int i = 0; i < COUNT_OF(shared); i++)
        shared[i] = affine(x, i);
    test_in_threads(THREADS, 0, churn, shared);
    gpuarr_scope_end(scope, NULL);
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 0);
}
END_TEST

static void use_own_context(int index, void *defaults)
{
    ((gpuarr_context **)defaults)[index] = gpuarr_default_context();
    gpuarr_context *ctx = context_for(index % 2);
    for (int turn = 0; turn < 3; turn++)
        check_own_line(ctx, LONG, index + turn);
    ck_assert_int_eq(gpuarr_counter(ctx, index % 2 ? "device_launches" : "host_launches"), 3);
    gpuarr_context_free(ctx);
}

START_TEST(threads_start_contexts_at_once)
{
    gpuarr_context *defaults[THREADS];
    test_in_threads(THREADS, 0, use_own_context, defaults);
    for (int i = 0; i < THREADS; i++)
        ck_assert_ptr_eq(defaults[i], gpuarr_default_context());
}
END_TEST

static int64_t thread_count(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    ck_assert_ptr_nonnull(status);
    char line[256] = "";
    while (fgets(line, sizeof line, status) && !strstr(line, "Threads:"))
        continue;
    fclose(status);
    return strtol(line + strlen("Threads:"), NULL, 10);
}

START_TEST(contexts_come_and_go_without_a_trace)
{
    int64_t bytes = 0;
    int64_t threads = 0;
    for (int turn = 0; turn < 23; turn++) {
        if (turn == 3) {
            bytes = test_heap_bytes();
            threads = thread_count();
        }
        gpuarr_context *ctx = context_for(_i);
        assert_ok(gpuarr_set_threads(ctx, 3));
        check_own_line(ctx, LONG, 2);
        gpuarr_context_free(ctx);
    }
    /* Drivers keep a little of their own, but one array is 2 MiB. */
    ck_assert_int_le(test_heap_bytes() - bytes, _i ? 1 << 20 : 1 << 12);
    /* A thread that has been joined may be listed a moment longer. */
    ck_assert_int_le(thread_count(), threads + 2);
    ck_assert_int_eq(test_driver.buffers_made, test_driver.buffers_released);
}
END_TEST

static void leave_work_queued(void *unused)
{
    (void)unused;
    gpuarr_context *ctx = context_for(1);
    const gpuarr *x = ramp(ctx, GPUARR_F32, LONG);
    for (int i = 0; i < 50; i++)
        assert_ok(gpuarr_eval(affine(x, i)));
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 50);
}

START_TEST(exit_with_work_queued)
{
    /* The first time, the driver has to build as well. */
    setenv("GPUARR_CACHE_DIR", test_temp_dir(), 1);
    setenv("POCL_CACHE_DIR", test_temp_dir(), 1);
    for (int i = 0; i < 3; i++)
        test_in_process(leave_work_queued, NULL);
}
END_TEST

static void be_a_child(void *argument)
{
    const common_ground *ground = argument;
    alarm(300);
    check_own_line(ground->ctx, LONG, 3);
    double value = 0;
    assert_error(gpuarr_item(gpuarr_slice_at(ground->pending, 0, 1), &value), GPUARR_ERROR_DEVICE,
                 "fork");

    gpuarr_context *fresh = context_for(1);
    assert_error(gpuarr_eval(affine(ramp(fresh, GPUARR_F32, 9), 2)), GPUARR_ERROR_DEVICE, "fork");
    gpuarr_context_free(fresh);
    assert_ok(gpuarr_trim(ground->ctx));
    gpuarr_context_free(ground->ctx);
}

START_TEST(a_child_computes_on_the_host_and_never_hangs)
{
    gpuarr_context *ctx = test_own(context_for(0));
    assert_ok(gpuarr_set_threads(ctx, 3));
    check_own_line(ctx, LONG, 2);
    assert_ok(gpuarr_configure(ctx, "kernel_shape", "gpu"));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    common_ground ground = {ctx, affine(ramp(ctx, GPUARR_F32, LONG), 7)};
    assert_ok(gpuarr_eval(ground.pending));
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 1);

    test_in_process(be_a_child, &ground);
    assert_line(ground.pending, 1, 7);
}
END_TEST

static void compute_in_child(void *ctx)
{
    alarm(300);
    check_own_line(ctx, LONG, 3);
}

/* Check's own lock is held in its assertions, so the busy threads make none. */
static void fork_or_work(int index, void *ctx)
{
    static atomic_bool done;
    for (int i = 0; index == 0 && i < 20; i++)
        test_in_process(compute_in_child, ctx);
    done = done || index == 0;
    while (!done) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        gpuarr_eval(affine(gpuarr_arange(ctx, 0, LONG, 1, GPUARR_F32), 2));
        gpuarr_scope_end(scope, NULL);
    }
}

START_TEST(fork_while_other_threads_compute)
{
    if (getenv("QEMU_LD_PREFIX"))
        test_skip("qemu-user aborts when the child of a threaded process starts a thread");
    gpuarr_context *ctx = test_own(context_for(0));
    assert_ok(gpuarr_set_threads(ctx, 2));
    test_in_threads(2, 0, fork_or_work, ctx);
    ck_assert_int_gt(gpuarr_counter(ctx, "host_launches"), 0);
}
END_TEST

START_TEST(a_decimal_comma_changes_nothing)
{
    test_use_german_locale();
    setenv("GPUARR_THRESHOLD", "1.5e3", 1);
    setenv("GPUARR_CACHE_DIR", test_temp_dir(), 1);

    for (int backend = TEST_HOST; backend < TEST_BACKENDS; backend++) {
        gpuarr_context *ctx = test_own(test_caching_context((test_backend)backend));
        const test_counters before = test_counters_of(ctx);
        const gpuarr *x = VECTOR(ctx, GPUARR_F64, 2, 4);
        const gpuarr *one = gpuarr_exp(gpuarr_sub(x, x));
        assert_values(gpuarr_mul(gpuarr_mul(x, one), gpuarr_scalar(0.5)), 1, 2);
        test_assert_ran_on(&before, (test_backend)backend);
        int64_t lower = 0;
        int64_t upper = 0;
        assert_ok(
            gpuarr_device_get_threshold(gpuarr_preferred_device(ctx), "reduce", &lower, &upper));
        ck_assert_int_eq(upper, 1500);
    }
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("process");
    TCase *threads = test_scoped_case(suite, "threads");
    tcase_add_loop_test(threads, threads_share_a_context_and_a_pending_array, 0, 2);
    tcase_add_test(threads, threads_build_on_shared_nodes);
    tcase_add_test(threads, threads_start_contexts_at_once);

    TCase *life = test_scoped_case(suite, "life");
    tcase_add_loop_test(life, contexts_come_and_go_without_a_trace, 0, 2);
    tcase_add_test(life, exit_with_work_queued);
    tcase_add_test(life, a_child_computes_on_the_host_and_never_hangs);
    tcase_add_test(life, fork_while_other_threads_compute);
    tcase_add_test(life, a_decimal_comma_changes_nothing);
    return suite;
}
