/* Eight threads give one context every kind of work, on a device with room for a few arrays. Each
 * result is right, though others have pushed it around since, and memory does not grow. */
#include "config.h"
#include "harness/countdown.h"
#include "harness/values.h"
#include "support/driver.h"
#include "support/heap.h"

enum {
    THREADS = 8,
    KEPT = 3, /* results, by each thread */
    LIMIT = 1 << 18,
    SHORT = 1 << 12,
    LONG = 1 << 17, /* elements, which take more than the limit */
    /* Jobs that always use the device. The rest do in a full run, since they take many kernels. */
    DEVICE_JOBS = 3
};

/* Each gives x again, which is 0, 1, 2 and so on. NULL stands for a gradient. */
static const char *const jobs[] = {
    "x + 0",
    "x - x[-1] + max(x)",
    "(x.reshape(-1, 64) @ identity).ravel()",
    "sort(x[::-1])",
    "cumsum(x >= 0, dtype=float32) - 1",
    "x[::-1][x.astype(int32)][::-1]",
    "concatenate([x[:99], x[x >= 99]])",
#ifdef HAVE_VKFFT
    "rint(irfft(rfft(x)))",
#endif
    "convolve(x, identity[1, :3], 'same')",
#ifdef HAVE_LAPACKE
    "solve(identity * 2, x.reshape(64, -1) * 2).ravel()",
#endif
    "(csr_array(identity) @ x.reshape(64, -1)).ravel()",
    NULL,
};

typedef struct ground {
    gpuarr_context *ctx;
    const gpuarr *identity;
    const gpuarr *ramps[3];
} ground;

static gpuarr *slope_of_half_the_square(const gpuarr *shared)
{
    gpuarr *x = gpuarr_astype(shared, GPUARR_F32);
    gpuarr_tape *tape = gpuarr_tape_begin();
    assert_ok(gpuarr_tape_watch(tape, x));
    gpuarr *slope =
        gpuarr_grad(tape, gpuarr_sum(gpuarr_mul(gpuarr_mul(x, x), gpuarr_scalar(0.5))), x);
    assert_ok(gpuarr_tape_end(tape));
    return slope;
}

/* Only the first two jobs can be streamed, and so get the long ramp. */
static gpuarr *do_job(const ground *common, int job, int pass, bool on_host)
{
    const gpuarr *x = common->ramps[pass % (job < 2 ? 3 : 2)];
    const gpuarr *identity = common->identity;
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (on_host || (job >= DEVICE_JOBS && !test_full()))
        assert_ok(gpuarr_scope_force_policy(scope, GPUARR_POLICY_HOST));
    const gpuarr *same =
        jobs[job] ? GPUARR_EXPR(common->ctx, jobs[job], x, identity) : slope_of_half_the_square(x);
    assert_ok(gpuarr_eval(same));
    return gpuarr_scope_end(scope, gpuarr_astype(same, GPUARR_F32));
}

static void work(int index, void *common)
{
    const int turns = 3 * COUNT_OF(jobs);
    gpuarr *kept[KEPT] = {NULL};
    for (int turn = 0; turn < turns + KEPT; turn++) {
        gpuarr **slot = &kept[turn % KEPT];
        if (*slot)
            assert_line(*slot, 1, index + 1);
        gpuarr_free(*slot);
        if (turn >= turns)
            continue;
        const int job = (turn + index) % COUNT_OF(jobs);
        gpuarr *same = do_job(common, job, turn / COUNT_OF(jobs), index % 4 == 0);
        *slot = affine(same, index + 1);
        gpuarr_free(same);
        assert_ok(gpuarr_eval(*slot));
    }
}

static void run_round(gpuarr_context *ctx)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    ground common = {ctx,
                     gpuarr_eye(ctx, 64, 64, 0, GPUARR_F32),
                     {ramp(ctx, GPUARR_F32, SHORT), ramp(ctx, GPUARR_F32, 2 * (int64_t)SHORT),
                      ramp(ctx, GPUARR_F32, LONG)}};
    assert_ok(gpuarr_eval(common.identity));
    test_in_threads(THREADS, 0, work, &common);
    gpuarr_scope_end(scope, NULL);
    assert_ok(gpuarr_sync(ctx));
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 0);
    assert_ok(gpuarr_trim(ctx));
}

START_TEST(threads_soak_a_context_under_a_tight_limit)
{
    test_watch_heap(countdown_strikes);
    gpuarr_context *ctx = test_context(TEST_GPU_SHAPE);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    assert_ok(gpuarr_set_matmul_kernel(ctx, GPUARR_MATMUL_BUILTIN));
    assert_ok(gpuarr_set_memory_limit(ctx, LIMIT));
    assert_ok(gpuarr_set_threads(ctx, 3));
    assert_ok(gpuarr_set_zero_copy(ctx, _i));

    /* The first round builds the kernels and the plans. */
    run_round(ctx);
    const test_counters before = test_counters_of(ctx);
    const int blocks = test_heap_blocks(), holdings = test_driver.holdings;
    const int64_t bytes = test_heap_bytes();
    for (int round = 0; round < (test_full() ? 50 : 2); round++) {
        run_round(ctx);
        ck_assert_int_eq(test_heap_blocks(), blocks);
        ck_assert_int_eq(test_driver.holdings, holdings);
    }
    /* Drivers keep a little of their own, but a round makes over 30 MiB of arrays. */
    ck_assert_int_le(test_heap_bytes() - bytes, 1 << 20);
    ck_assert_int_le(gpuarr_device_memory_peak(gpuarr_preferred_device(ctx)), LIMIT);
    assert_delta(&before, "kernels_compiled", 0);
    ck_assert(test_delta(&before, "device_launches") > 0 && test_delta(&before, "spills") > 0);
    ck_assert(test_delta(&before, "host_launches") > 0 &&
              test_delta(&before, "streamed_chunks") > 0);
    gpuarr_context_free(ctx);
    ck_assert_int_eq(test_driver.buffers_made, test_driver.buffers_released);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("soak");
    tcase_add_loop_test(test_case(suite, "threads"), threads_soak_a_context_under_a_tight_limit, 0,
                        2);
    return suite;
}
