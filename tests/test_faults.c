/* Fails each call that a workload makes to OpenCL or the allocator, one after another. Each time,
 * every result is right or has a clear error, nothing leaks, and the next call works. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/driver.h"
#include "support/heap.h"
#include "support/support.h"

enum {
    SIDE = 32,
    SMALL = SIDE * SIDE,
    LARGE = 8 * SMALL,
    LIMIT = 6 * SMALL * sizeof(float)
};

/* The faults */

typedef struct ailment {
    const char *name;
    int code;   /* of the driver, or 0 for the allocator */
    bool lasts; /* all later calls fail too */
} ailment;

static const ailment ailments[] = {
    {"one allocation", 0, false},
    {"every allocation from", 0, true},
    {"one call", DRIVER_OUT_OF_RESOURCES, false},
    {"the memory for one call", DRIVER_ALLOCATION_FAILURE, false},
    {"the device from call", DRIVER_OUT_OF_RESOURCES, true},
    {"the running of launch", DRIVER_DROPS_LAUNCH, false},
};

static struct {
    const ailment *ailment; /* NULL while nothing is to fail */
    int target, calls;
    const char *victim; /* the call that failed first, or NULL */
    bool has_crashed;   /* a kernel has, and no clFinish has said so yet */
    int errors;         /* that the workload was given */
    int salt;           /* of its data, so that what an earlier run left in memory is wrong */
    char complaint[512];
} trial;

static bool strikes(const char *call)
{
    const int index = trial.calls++;
    if (index == trial.target)
        trial.victim = call;
    return index == trial.target || (trial.ailment->lasts && index > trial.target);
}

static bool allocation_fails(const char *call)
{
    return trial.ailment && trial.ailment->code == 0 && strikes(call);
}

static bool is_named(const char *call, const char *part)
{
    return strstr(call, part) != NULL;
}

/* After a kernel has crashed, whatever waits for the queue fails, up to and including clFinish. */
static int driver_fault(const char *call)
{
    const bool finishes = is_named(call, "Finish");
    if (trial.has_crashed &&
        (finishes || is_named(call, "Read") || is_named(call, "Map") || is_named(call, "Wait"))) {
        trial.has_crashed = !finishes;
        return DRIVER_OUT_OF_RESOURCES;
    }
    const int code = trial.ailment ? trial.ailment->code : 0;
    if (code == 0 || (code == DRIVER_DROPS_LAUNCH && !is_named(call, "NDRange")) || !strikes(call))
        return 0;
    trial.has_crashed = code == DRIVER_DROPS_LAUNCH;
    return code;
}

/* The checks. Check allocates, so they only take note while a trial is under way. */

#define COMPLAIN(...) \
    (*trial.complaint ? 0 : snprintf(trial.complaint, sizeof trial.complaint, __VA_ARGS__))

static bool succeeded(const char *step, bool success)
{
    const gpuarr_status status = gpuarr_last_status();
    const char *message = gpuarr_last_error();
    const bool is_clear = (status == GPUARR_ERROR_MEMORY || status == GPUARR_ERROR_DEVICE) &&
                          (strstr(message, "no memory for") || strstr(message, " failed"));
    if (!success && !(is_clear && trial.victim))
        COMPLAIN("%s gave status %d and \"%.300s\"", step, status, message);
    trial.errors += !success;
    return success;
}

#define SUCCEEDS(call) succeeded(#call, (call) == GPUARR_OK)

static float datum(int64_t index)
{
    return (float)((index + trial.salt) % 7 + trial.salt % 5);
}

/* `got` is NULL after a failure. Otherwise it should be the data times `slope`, plus `offset`. */
static void expect_line(const char *step, const float *got, int count, int slope, int offset)
{
    for (int i = 0; succeeded(step, got) && i < count; i++)
        if (got[i] != datum(i) * (float)slope + (float)offset)
            COMPLAIN("element %d of %s is %g", i, step, got[i]);
}

static const float *read_floats(const gpuarr *a)
{
    static float got[LARGE];
    return gpuarr_to_host(a, got, sizeof got) == GPUARR_OK ? got : NULL;
}

/* The workloads */

static _Alignas(64) float data[LARGE];
static int loans;

static void end_loan(void *unused)
{
    (void)unused;
    loans--;
}

static gpuarr *copied(gpuarr_context *ctx, int64_t count)
{
    return gpuarr_from_host(ctx, data, GPUARR_F32, 1, &count);
}

static gpuarr *lent(gpuarr_context *ctx, int64_t count)
{
    gpuarr *a = gpuarr_lend(ctx, data, GPUARR_F32, 1, &count, end_loan, NULL);
    loans += a != NULL;
    return a;
}

/* slope * a + 1. It leaves `a` to the work, which may therefore be done in place. */
static gpuarr *step_on(gpuarr *a, int slope)
{
    gpuarr *scaled = gpuarr_mul(a, gpuarr_scalar_int(slope));
    gpuarr *next = gpuarr_add(scaled, gpuarr_scalar_int(1));
    gpuarr_free(scaled);
    gpuarr_free(a);
    return next;
}

static void one_kernel(gpuarr_context *ctx)
{
    expect_line("a map", read_floats(step_on(copied(ctx, SMALL), 2)), SMALL, 2, 1);
}

static void update_and_spill(gpuarr_context *ctx)
{
    gpuarr *arrays[4];
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        arrays[i] = step_on(lent(ctx, 2 * SMALL), i);
        SUCCEEDS(gpuarr_eval(arrays[i]));
    }
    expect_line("an update", read_floats(step_on(arrays[3], 2)), 2 * SMALL, 6, 3);
    for (int i = 0; i < 3; i++)
        expect_line("a spilled array", read_floats(arrays[i]), 2 * SMALL, i, 1);
}

static void stream(gpuarr_context *ctx)
{
    const gpuarr *backwards =
        gpuarr_slice_axis(copied(ctx, LARGE), 0, GPUARR_NONE, GPUARR_NONE, -1);
    double wanted = 0;
    for (int i = 0; i < LARGE; i++)
        wanted += datum(i);
    double total = 0;
    if (SUCCEEDS(gpuarr_item(gpuarr_sum(backwards), &total)) && total != wanted)
        COMPLAIN("a streamed sum is %g, not %g", total, wanted);

    static float got[4 * SMALL];
    const gpuarr_status status =
        gpuarr_eval_into(step_on(lent(ctx, 4 * SMALL), 2), got, sizeof got);
    expect_line("a streamed map", status == GPUARR_OK ? got : NULL, 4 * SMALL, 2, 1);
}

static void pin_and_map(gpuarr_context *ctx)
{
    gpuarr *x = gpuarr_pinned(ctx, GPUARR_F32, SHAPE(SMALL));
    const gpuarr *pending = step_on(x ? gpuarr_reshape(x, SHAPE(SMALL)) : NULL, 5);
    float *elements = gpuarr_map_writable(x);
    if (succeeded("map_writable", elements)) {
        memcpy(elements, data, SMALL * sizeof *data);
        SUCCEEDS(gpuarr_unmap(x));
        expect_line("a mapping", gpuarr_map(step_on(x, 2)), SMALL, 2, 1);
    }
    expect_line("pending work", read_floats(pending), SMALL, 0, 1);
}

static void multiply(gpuarr_context *ctx)
{
    const gpuarr *x = gpuarr_reshape(copied(ctx, SMALL), SHAPE(SIDE, SIDE));
    const float *got = read_floats(GPUARR_EXPR(ctx, "x @ x", x));
    for (int i = 0; succeeded("a product", got) && i < SMALL; i += SIDE + 1) {
        float wanted = 0;
        for (int k = 0; k < SIDE; k++)
            wanted += datum(i - i % SIDE + k) * datum(k * SIDE + i % SIDE);
        if (got[i] != wanted)
            COMPLAIN("element %d of a product is %g, not %g", i, got[i], wanted);
    }
}

static bool is_stray(void)
{
    return is_named(gpuarr_last_error(), "take: index -1024 is out of range");
}

/* A stray index must be reported whatever else goes wrong, or else that other failure. */
static void index_and_stray(gpuarr_context *ctx)
{
    int32_t order[SMALL];
    for (int i = 0; i < SMALL; i++)
        order[i] = -1 - i;
    const gpuarr *backwards = gpuarr_from_host(ctx, order, GPUARR_I32, SHAPE(SMALL));
    gpuarr *x = copied(ctx, SMALL);
    gpuarr *reversed = gpuarr_take(x, backwards);
    if (SUCCEEDS(gpuarr_put(x, backwards, step_on(reversed, 2))))
        expect_line("a put", read_floats(x), SMALL, 2, 1);

    const gpuarr *spoilt = step_on(gpuarr_take(copied(ctx, SMALL - 1), backwards), 2);
    if (read_floats(spoilt))
        COMPLAIN("a stray index was not reported");
    else if (!is_stray())
        succeeded("a stray index", false);
}

static void shift_on_host(int ndim, const int64_t *global, void *const *arguments, void *unused)
{
    (void)ndim, (void)unused;
    for (int64_t i = 0; i < global[0]; i++)
        ((float *)arguments[1])[i] = ((float *)arguments[0])[i]++;
}

static void launch_own_kernel(gpuarr_context *ctx)
{
    static const char text[] = "kernel void shift(global float *x, global float *old)\n"
                               "{ old[get_global_id(0)] = x[get_global_id(0)]++; }";
    gpuarr_source *source = gpuarr_source_new("shift", text, "");
    gpuarr_kernel *kernel = gpuarr_kernel_new(source, "shift");
    gpuarr *x = copied(ctx, SMALL);
    gpuarr *old = gpuarr_zeros(ctx, GPUARR_F32, SHAPE(SMALL));
    if (SUCCEEDS(gpuarr_kernel_set_host(kernel, shift_on_host, NULL))) {
        gpuarr_launch *launch = gpuarr_launch_begin(kernel);
        gpuarr_launch_inout(launch, x);
        gpuarr_launch_output(launch, old);
        if (SUCCEEDS(gpuarr_launch_end(launch, SHAPE(SMALL)))) {
            expect_line("a kernel's update", read_floats(x), SMALL, 1, 1);
            expect_line("a kernel's output", read_floats(old), SMALL, 1, 0);
        }
    }
    gpuarr_kernel_free(kernel);
    gpuarr_source_free(source);
}

/* The trials */

typedef void (*workload)(gpuarr_context *ctx);

static void run(workload work, gpuarr_context *ctx)
{
    trial.salt++;
    for (int i = 0; i < LARGE; i++)
        data[i] = datum(i);
    gpuarr_clear_error();
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (succeeded("scope_begin", scope)) {
        work(ctx);
        gpuarr_scope_end(scope, NULL);
    }
}

static void begin_trial(const ailment *chosen, int target)
{
    trial.ailment = chosen;
    trial.target = target;
    trial.calls = trial.errors = 0;
    trial.victim = NULL;
}

static void assert_no_complaint(const ailment *chosen, const char *victim)
{
    if (*trial.complaint)
        ck_abort_msg("without %s %d, %s: %s", chosen->name, trial.target, victim, trial.complaint);
}

/* Returns whether the workload got as far as the fault. A failure that nothing waited for is still
 * due, and is the next sync's to report. */
static bool end_trial(gpuarr_context *ctx)
{
    const ailment *chosen = trial.ailment;
    const char *victim = trial.victim;
    trial.ailment = NULL;
    if (ctx) {
        /* So is a stray index that the failure kept from being read. */
        for (int i = 0; i < 2; i++)
            succeeded("sync", gpuarr_sync(ctx) == GPUARR_OK || (victim && is_stray()));
        trial.victim = NULL;
        run(one_kernel, ctx);
        SUCCEEDS(gpuarr_sync(ctx));
    }
    assert_no_complaint(chosen, victim ? victim : "which never came");
    return victim != NULL;
}

typedef struct inventory {
    int blocks, holdings;
} inventory;

static inventory take_inventory(void)
{
    return (inventory){test_heap_blocks(), test_driver.holdings};
}

static void assert_no_leak(inventory before, const ailment *chosen)
{
    const inventory now = take_inventory();
    if (now.blocks != before.blocks || now.holdings != before.holdings || loans != 0)
        ck_abort_msg("without %s %d: %d blocks, %d OpenCL objects and %d loans are left",
                     chosen->name, trial.target, now.blocks - before.blocks,
                     now.holdings - before.holdings, loans);
}

static void watch(void)
{
    test_watch_heap(allocation_fails);
    test_driver.fault = driver_fault;
}

typedef enum setting {
    STRICT,
    FALLING_BACK,
    SHARING, /* and timing its kernels */
    SETTINGS
} setting;

static gpuarr_context *context_for(setting chosen)
{
    gpuarr_context *ctx = gpuarr_context_new();
    if (SUCCEEDS(gpuarr_configure(ctx, "policy", chosen == FALLING_BACK ? "auto" : "device")) &&
        SUCCEEDS(gpuarr_configure(ctx, "threshold", "1")) &&
        SUCCEEDS(gpuarr_configure(ctx, "kernel_shape", "gpu")) &&
        SUCCEEDS(gpuarr_set_zero_copy(ctx, chosen == SHARING)) &&
        SUCCEEDS(gpuarr_set_timing(ctx, chosen == SHARING)) &&
        SUCCEEDS(gpuarr_set_memory_limit(ctx, LIMIT)))
        return ctx;
    gpuarr_context_free(ctx);
    return NULL;
}

/* Kernels, which a fault may add to, are all that a context should keep once it is trimmed. */
static int64_t kernels_of(gpuarr_context *ctx)
{
    return gpuarr_counter(ctx, "kernels_compiled") + gpuarr_counter(ctx, "cache_hits");
}

/* Work that the device turns down has all its inputs still. */
static bool should_fall_back(const ailment *chosen, const char *victim)
{
    return chosen->code < 0 && !chosen->lasts && victim &&
           (is_named(victim, "NDRange") || is_named(victim, "Arg") || is_named(victim, "Write"));
}

static void try_each_call(workload work, gpuarr_context *ctx, const ailment *chosen)
{
    const bool is_strict = gpuarr_get_policy(ctx) == GPUARR_POLICY_DEVICE;
    bool has_struck = true;
    for (int target = 0; has_struck; target++) {
        assert_ok(gpuarr_trim(ctx));
        const inventory before = take_inventory();
        const int64_t kernels = kernels_of(ctx);
        begin_trial(chosen, target);
        run(work, ctx);
        if (!is_strict && trial.errors > 0 && should_fall_back(chosen, trial.victim))
            COMPLAIN("there was no fallback from \"%.300s\"", gpuarr_last_error());
        has_struck = end_trial(ctx);
        ck_assert(has_struck || target > 0);
        assert_ok(gpuarr_trim(ctx));
        if (kernels_of(ctx) == kernels)
            assert_no_leak(before, chosen);
    }
}

START_TEST(each_call_of_a_running_context_fails)
{
    static const workload workloads[] = {update_and_spill,  stream,          pin_and_map,
                                         launch_own_kernel, index_and_stray, multiply};
    const int count = COUNT_OF(workloads) - !test_full(); /* a product's kernel is slow to build */
    watch();
    gpuarr_context *ctx = context_for((setting)_i);
    ck_assert_int_gt(gpuarr_device_count(ctx), 0);
    gpuarr_context_free(ctx);
    const inventory before = take_inventory();

    ctx = context_for((setting)_i);
    for (int i = 0; i < count; i++)
        run(workloads[i], ctx);
    ck_assert_str_eq(trial.complaint, "");
    ck_assert_int_gt(gpuarr_counter(ctx, "spills"), 0);
    ck_assert_int_gt(gpuarr_counter(ctx, "streamed_chunks"), 0);
    ck_assert_int_gt(gpuarr_counter(ctx, "updates_in_place"), 0);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 0);

    for (const ailment *chosen = ailments; chosen < ailments + COUNT_OF(ailments); chosen++)
        for (int i = 0; i < count; i++)
            try_each_call(workloads[i], ctx, chosen);
    gpuarr_context_free(ctx);
    assert_no_leak(before, ailments);
}
END_TEST

/* A context's whole life, with its kernel in the disk cache, and then with an empty one. */
START_TEST(each_call_of_a_new_context_fails)
{
    watch();
    gpuarr_context *ctx = context_for(STRICT);
    run(one_kernel, ctx);
    gpuarr_context_free(ctx);
    const inventory before = take_inventory();

    for (const ailment *chosen = ailments; chosen < ailments + COUNT_OF(ailments); chosen++) {
        bool has_struck =
            test_full() || (!chosen->lasts && chosen->code != DRIVER_ALLOCATION_FAILURE);
        for (int target = 0; has_struck; target++) {
            if (_i)
                setenv("GPUARR_CACHE_DIR", test_temp_dir(), 1);
            begin_trial(chosen, target);
            ctx = context_for(STRICT);
            if (ctx)
                run(one_kernel, ctx);
            has_struck = end_trial(ctx);
            ck_assert(has_struck || target > 0);
            gpuarr_context_free(ctx);
            assert_no_leak(before, chosen);
        }
    }
}
END_TEST

enum {
    FAULT_CAME = 7 /* an exit status */
};

static void discover_with_fault(void *chosen)
{
    gpuarr_context *ctx = context_for(FALLING_BACK);
    begin_trial(chosen, trial.target);
    succeeded("pinned", gpuarr_pinned(ctx, GPUARR_F32, SHAPE(1)));
    exit(end_trial(ctx) ? FAULT_CAME : EXIT_SUCCESS);
}

/* A process finds and opens a device once. If it misses the device, the host does the work. */
START_TEST(each_call_of_discovery_fails)
{
    watch();
    ailment chosen = ailments[_i ? 2 : 0];
    while (test_wait(test_spawn(discover_with_fault, &chosen)) == FAULT_CAME)
        trial.target++;
    ck_assert_int_gt(trial.target, 0);
    /* A crash ends the loop too. */
    test_in_process(discover_with_fault, &chosen);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults");
    tcase_add_loop_test(test_case(suite, "running"), each_call_of_a_running_context_fails, 0,
                        SETTINGS);
    tcase_add_loop_test(test_case(suite, "starting"), each_call_of_a_new_context_fails, 0,
                        1 + test_full());
    tcase_add_loop_test(test_case(suite, "discovery"), each_call_of_discovery_fails, 0, 2);
    return suite;
}
