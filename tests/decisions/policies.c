/* Each policy's choices. The expected sizes and turns are worked out from the machine's speeds: for
 * a + b on n elements the host takes 0.1 us + n ns, the GPU 10 us + 0.01 n ns, and copying both
 * inputs 1.1 (10 us + 0.8 n ns). So the GPU wins from 10,000 with them there, and 190,000 without.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"
#include "runtime/estimate.h"

static const gpuarr_policy predicting[] = {GPUARR_POLICY_AUTO, GPUARR_POLICY_COST};

static gpuarr_device *gpu_of(gpuarr_context *ctx)
{
    return gpuarr_device_at(ctx, 0);
}

/* The first of `most` turns of a + b that runs on a device, or -1. With `feeds` the sum replaces
 * b, so that only a lasts. */
static int first_turn_on_device(gpuarr_context *ctx, int64_t size, int most, bool feeds)
{
    const gpuarr *a = fresh(ctx, size);
    gpuarr *b = fresh(ctx, size);
    for (int turn = 0; turn < most; turn++) {
        gpuarr *sum = gpuarr_add(a, b);
        if (place_of(ctx, gpuarr_keep(sum)) != HOST)
            return turn;
        gpuarr_free(feeds ? b : sum);
        b = feeds ? sum : b;
    }
    return -1;
}

START_TEST(work_goes_where_it_takes_least)
{
    gpuarr_context *ctx = machine_ready(predicting[_i]);
    ck_assert_int_eq(place_of_fresh_add(ctx, 185000), HOST);
    ck_assert_int_eq(place_of_fresh_add(ctx, 195000), 0);
    for (int64_t size = 9700; size <= 10300; size += 600) {
        const gpuarr *a = fresh(ctx, size);
        const gpuarr *b = fresh(ctx, size);
        assert_ok(gpuarr_move(a, gpu_of(ctx)));
        assert_ok(gpuarr_move(b, gpu_of(ctx)));
        ck_assert_int_eq(place_of(ctx, gpuarr_add(a, b)), size < 10000 ? HOST : 0);
    }
    /* Fetching two inputs takes longer than a launch, and fetching one does not. */
    const gpuarr *x = fresh_on(ctx, gpu_of(ctx), 10);
    ck_assert_int_eq(place_of(ctx, gpuarr_add(x, fresh_on(ctx, gpu_of(ctx), 10))), 0);
    ck_assert_int_eq(place_of(ctx, gpuarr_add(x, x)), HOST);
    /* A small input on the host does not bring a large one back. */
    ck_assert_int_eq(place_of(ctx, gpuarr_add(fresh_on(ctx, gpu_of(ctx), 50000), fresh(ctx, 1))),
                     0);
}
END_TEST

START_TEST(a_result_that_is_wanted_on_the_host_counts)
{
    static float result[1 << 20];
    gpuarr_context *ctx = machine_ready(predicting[_i]);
    const gpuarr *sum = gpuarr_add(fresh(ctx, 1 << 20), fresh(ctx, 1 << 20));
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval_into(sum, result, sizeof result));
    assert_delta(&before, "device_launches", 0);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1 << 20), 0);
}
END_TEST

/* Each turn loses 49.6 - 9.9 us, and the move takes 55 us. At 16,000 they are 5.94 and 25.1 us. */
START_TEST(data_that_a_loop_keeps_using_moves_when_it_has_lost_as_much)
{
    gpuarr_context *ctx = machine_ready(predicting[_i % 2]);
    machine_explain(ctx);
    ck_assert_int_eq(first_turn_on_device(ctx, 50000, 99, _i / 2), 1);
    assert_has(machine.reason, "have lost 79.");
    assert_has(machine.reason, "moving them takes 55.");
    ck_assert_int_eq(first_turn_on_device(ctx, 16000, 99, _i / 2), 4);
    ck_assert_int_eq(first_turn_on_device(ctx, 9000, 999, _i / 2), -1);
    for (int turn = 0; turn < 99; turn++)
        ck_assert_int_eq(place_of_fresh_add(ctx, 50000), HOST);
}
END_TEST

/* Each turn would save 990 - 9.9 us, less the 891 us of the move in the first. Setup takes 0.3 s.
 */
START_TEST(a_short_program_does_not_start_the_device)
{
    machine_calibrate();
    gpuarr_context *ctx = machine_context(predicting[_i]);
    machine_explain(ctx);
    ck_assert_int_eq(first_turn_on_device(ctx, 1000000, 290, false), -1);
    ck_assert_int_eq(machine.discoveries, 0);
    assert_has(machine.reason, "takes 300 ms to set up");

    const int turn = first_turn_on_device(machine_context(predicting[_i]), 1000000, 999, false);
    assert_near(turn, 307, 0.01);
    ck_assert_int_eq(machine.discoveries, 1);

    /* One product of 20 ms and one of 1.4 s. */
    for (int64_t side = 1000; side <= 4096; side += 3096) {
        ctx = machine_context(predicting[_i]);
        const gpuarr *m = gpuarr_reshape(fresh(ctx, side * side), SHAPE(side, side));
        ck_assert_int_eq(place_of(ctx, gpuarr_matmul(m, m)), side == 1000 ? HOST : 0);
    }
}
END_TEST

START_TEST(auto_chooses_alike_however_long_things_take)
{
    machine_calibrate();
    const int turn = first_turn_on_device(machine_context(GPUARR_POLICY_AUTO), 300000, 9999, true);
    machine.host.element *= 50;
    machine.devices[0].start = 0;
    ck_assert_int_gt(turn, 0);
    ck_assert_int_eq(first_turn_on_device(machine_context(GPUARR_POLICY_AUTO), 300000, 9999, true),
                     turn);
}
END_TEST

static gpuarr *many_sines(const gpuarr *a)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *result = gpuarr_sin(a);
    for (int i = 1; i < 40; i++)
        result = gpuarr_sin(result);
    return gpuarr_scope_end(scope, result);
}

/* Forty sines of 2,000 elements take the host over 100 us, but a compile takes 0.1 s. */
START_TEST(cost_weighs_the_fused_program_and_its_compile)
{
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_COST);
    int turn = 0;
    while (turn < 9999 && place_of(ctx, many_sines(fresh(ctx, 2000))) == HOST)
        turn++;
    ck_assert(turn > 0.1 / 161e-6 && turn < 0.1 / (100e-6 - 20e-6));
    ck_assert_int_eq(place_of(ctx, many_sines(fresh(ctx, 2000))), 0);
    ck_assert_int_eq(place_of(ctx, gpuarr_sin(fresh(ctx, 2000))), HOST);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_AUTO));
    ck_assert_int_eq(place_of(ctx, many_sines(fresh(ctx, 2000))), HOST);
}
END_TEST

/* At this size the GPU's products are 20 times faster in float32, and 1.25 times in float64. */
START_TEST(slow_doubles_keep_a_product_on_the_host)
{
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_AUTO);
    for (int wide = 0; wide < 2; wide++) {
        const gpuarr *m = gpuarr_astype(gpuarr_reshape(fresh(ctx, 90 * 90), SHAPE(90, 90)),
                                        wide ? GPUARR_F64 : GPUARR_F32);
        assert_ok(gpuarr_move(m, gpuarr_host_device(ctx)));
        assert_ok(gpuarr_move(m, gpu_of(ctx)));
        ck_assert_int_eq(place_of(ctx, gpuarr_matmul(m, m)), wide ? HOST : 0);
    }
}
END_TEST

START_TEST(bandwidth_and_speedup_can_be_overridden)
{
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_COST);
    gpuarr_device *gpu = gpu_of(ctx);
    gpuarr_device *host = gpuarr_host_device(ctx);
    assert_ok(gpuarr_device_set_bandwidth(gpu, 1e9));
    assert_near(gpuarr_predict_copy(host, gpu, 1000000), 1005e-6, 0.001);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), HOST);
    assert_ok(gpuarr_device_set_bandwidth(gpu, 1e12));
    ck_assert_int_eq(place_of_fresh_add(ctx, 30000), 0);

    assert_ok(gpuarr_device_set_speedup(gpu, "elementwise", 0.5));
    assert_near(gpuarr_predict_work(gpu, "elementwise", 1000000), 2010e-6, 0.01);
    assert_near(gpuarr_predict_work(gpu, "reduce", 1000000), 17.5e-6, 0.01);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), HOST);
    assert_ok(gpuarr_device_set_speedup(gpu, "all", 0));
    assert_ok(gpuarr_device_set_bandwidth(gpu, 0));
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), 0);

    assert_error(gpuarr_device_set_bandwidth(gpu, NAN), GPUARR_ERROR_ARGUMENT, "nan");
    assert_error(gpuarr_device_set_speedup(gpu, "all", -2), GPUARR_ERROR_ARGUMENT, "-2");
    assert_error(gpuarr_device_set_speedup(host, "all", 2), GPUARR_ERROR_ARGUMENT, "host");
}
END_TEST

START_TEST(a_users_threshold_is_obeyed_as_it_stands)
{
    static const gpuarr_policy policies[] = {GPUARR_POLICY_AUTO, GPUARR_POLICY_COST,
                                             GPUARR_POLICY_ADAPTIVE};
    machine_calibrate();
    gpuarr_context *ctx = machine_context(policies[_i]);
    machine_explain(ctx);
    assert_ok(gpuarr_set_threshold_scale(ctx, 8));
    assert_ok(gpuarr_configure(ctx, "threshold", "100"));
    ck_assert_int_eq(place_of_fresh_add(ctx, 99), HOST);
    ck_assert_int_eq(machine.discoveries, 0);
    ck_assert_int_eq(place_of_fresh_add(ctx, 100), 0);
    assert_has(machine.reason, "size 100 reaches your threshold, 100");

    assert_ok(gpuarr_configure(ctx, "threshold", "2e6"));
    ck_assert_int_eq(first_turn_on_device(ctx, 1999999, 999, false), -1);
    assert_has(machine.reason,
               "size 1999999 is under your threshold for Synthetic GPU #1, 2000000");
    const gpuarr *there = fresh_on(ctx, gpu_of(ctx), 1999999);
    ck_assert_int_eq(place_of(ctx, gpuarr_neg(there)), HOST);
}
END_TEST

START_TEST(the_scale_multiplies_thresholds)
{
    gpuarr_context *ctx = machine_ready(predicting[_i]);
    int64_t lower = 0;
    int64_t upper = 0;
    assert_ok(gpuarr_configure(ctx, "threshold_scale", " 0.1 "));
    assert_ok(gpuarr_device_get_threshold(gpu_of(ctx), "elementwise", &lower, &upper));
    assert_near(lower, 1000, 0.02);
    assert_near(upper, 19000, 0.02);
    ck_assert_int_eq(place_of_fresh_add(ctx, 18500), HOST);
    ck_assert_int_eq(place_of_fresh_add(ctx, 19500), 0);
    assert_ok(gpuarr_set_threshold_scale(ctx, 10));
    ck_assert_int_eq(place_of_fresh_add(ctx, 1850000), HOST);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1950000), 0);

    assert_error(gpuarr_set_threshold_scale(ctx, 0), GPUARR_ERROR_ARGUMENT, "1e-6");
    assert_error(gpuarr_configure(ctx, "threshold_scale", "0,5"), GPUARR_ERROR_SETTING, "0,5");
    assert_error(gpuarr_configure(ctx, "threshold_scale", "nan"), GPUARR_ERROR_SETTING, "nan");
    ck_assert_double_eq(gpuarr_get_threshold_scale(ctx), 10);
}
END_TEST

static void add_second_device(void)
{
    machine.devices[1] = machine.devices[0];
    machine.devices[1].name = "Synthetic CPU";
    machine.devices[1].type = GPUARR_DEVICE_CPU;
    machine.devices[1].launch = 2e-6;
    machine.devices[1].element = 0.5e-9;
    machine.devices[1].copy = 0.1e-6;
    machine.devices[1].byte = 0;
    machine.device_count = 2;
}

START_TEST(resident_follows_the_data)
{
    add_second_device();
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_RESIDENT);
    ck_assert_int_eq(first_turn_on_device(ctx, 10000000, 999, false), -1);
    ck_assert_int_eq(machine.discoveries, 0);

    const gpuarr *a = fresh(ctx, 10);
    for (int index = 1; index >= 0; index--) {
        assert_ok(gpuarr_move(a, gpuarr_device_at(ctx, index)));
        ck_assert_int_eq(place_of(ctx, gpuarr_neg(a)), index);
    }
    assert_ok(gpuarr_set_devices(ctx, "1, 0"));
    ck_assert_int_eq(place_of(ctx, gpuarr_neg(a)), 0);
    assert_ok(gpuarr_set_devices(ctx, ""));
    ck_assert_int_eq(
        place_of(ctx, gpuarr_add(fresh_on(ctx, gpuarr_device_at(ctx, 1), 10), fresh(ctx, 1))), 1);
    ck_assert_int_eq(place_of(ctx, gpuarr_add(fresh_on(ctx, gpu_of(ctx), 1), fresh(ctx, 10))),
                     HOST);
    assert_ok(gpuarr_move(a, gpuarr_host_device(ctx)));
    ck_assert_int_eq(place_of(ctx, gpuarr_neg(a)), HOST);
    ck_assert_int_eq(place_of(ctx, gpuarr_arange(ctx, 0, 1e6, 1, GPUARR_F32)), HOST);
}
END_TEST

/* With its handicap and copies the CPU takes 2.72 us + 0.625 n ns, and the GPU now 21 us + 0.098 n
 * ns. So the CPU is the best from 7,000 to 34,700. */
START_TEST(each_size_goes_to_the_best_of_several_devices)
{
    add_second_device();
    machine.devices[0].byte /= 10;
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    assert_ok(gpuarr_set_devices(ctx, "cpu"));
    gpuarr_free(fresh_on(ctx, gpuarr_preferred_device(ctx), 1));
    ck_assert_int_eq(first_turn_on_device(ctx, 1000000, 999, false), -1);
    machine_explain(ctx);
    ck_assert_int_eq(
        place_of(ctx, gpuarr_neg(fresh_on(ctx, gpuarr_preferred_device(ctx), 1000000))), HOST);
    assert_has(machine.reason, "the lower threshold for Synthetic CPU is never");

    ctx = machine_ready(predicting[_i]);
    assert_near(gpuarr_predict_copy(gpuarr_device_at(ctx, 1), gpuarr_host_device(ctx), 4), 1.6e-6,
                0.03);
    ck_assert_int_eq(place_of_fresh_add(ctx, 6800), HOST);
    ck_assert_int_eq(place_of_fresh_add(ctx, 7200), 1);
    ck_assert_int_eq(place_of_fresh_add(ctx, 33500), 1);
    ck_assert_int_eq(place_of_fresh_add(ctx, 36000), 0);

    for (int broken = 0; broken < 2; broken++) {
        machine.devices[broken].is_broken = true;
        ck_assert_int_eq(place_of_fresh_add(ctx, 55000), broken ? HOST : 1);
        ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), broken);
    }
    assert_has(machine.log, "Synthetic CPU is broken");
    ck_assert_str_eq(gpuarr_last_error(), "");
}
END_TEST

START_TEST(asking_where_work_would_run_runs_nothing)
{
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_AUTO);
    gpuarr_device *host = gpuarr_host_device(ctx);
    gpuarr_device *gpu = gpu_of(ctx);
    const double then = machine.now;
    for (int again = 0; again < 99; again++)
        ck_assert(gpuarr_would_run_on(host, "elementwise", 185000) == host);
    ck_assert(gpuarr_would_run_on(host, "elementwise", 195000) == gpu);
    ck_assert(gpuarr_would_run_on(gpu, "reduce", 10) == host);
    ck_assert(gpuarr_would_run_on(gpu, "reduce", INT64_MAX) == gpu);
    ck_assert(gpuarr_would_run_on(gpu, "reduce", 0) == host);

    gpuarr_scope *outer = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_policy(outer, GPUARR_POLICY_RESIDENT));
    gpuarr_scope *inner = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_device(inner, host));
    ck_assert(gpuarr_would_run_on(gpu, "matmul", 1 << 24) == host);
    gpuarr_scope_end(inner, NULL);
    ck_assert(gpuarr_would_run_on(gpu, "reduce", 10) == gpu);
    gpuarr_scope_end(outer, NULL);
    ck_assert_double_eq(machine.now, then);

    assert_error(!gpuarr_would_run_on(host, "all", 1), GPUARR_ERROR_ARGUMENT, "would_run_on");
    assert_error(!gpuarr_would_run_on(host, "dot", -1), GPUARR_ERROR_ARGUMENT, "negative");
}
END_TEST

typedef struct advice {
    gpuarr_device *gpu, *answer;
    const char *op_class;
    int64_t size, bytes;
    double seconds;
} advice;

static gpuarr_device *advise(const gpuarr_request *request, void *user)
{
    advice *a = user;
    a->op_class = gpuarr_request_class(request);
    a->size = gpuarr_request_size(request);
    a->bytes = gpuarr_request_bytes_to_copy(request, a->gpu);
    a->seconds = gpuarr_request_seconds(request, a->gpu);
    return a->answer;
}

START_TEST(a_callback_chooses_or_leaves_it_to_auto)
{
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_HOST);
    advice a = {.gpu = gpu_of(ctx), .answer = gpu_of(ctx)};
    assert_ok(gpuarr_set_policy_callback(ctx, advise, &a));
    ck_assert_int_eq(place_of(ctx, gpuarr_add(fresh(ctx, 1000), fresh_on(ctx, a.gpu, 1000))), 0);
    ck_assert_str_eq(a.op_class, "elementwise");
    ck_assert(a.size == 1000 && a.bytes == 4000);
    assert_near(a.seconds, 10.01e-6 + 1.1 * 5.4e-6, 0.01);

    a.answer = gpuarr_host_device(ctx);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), HOST);
    a.answer = NULL;
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), 0);
    a.answer = gpu_of(machine_context(GPUARR_POLICY_AUTO));
    assert_error(gpuarr_eval(gpuarr_neg(fresh(ctx, 9))), GPUARR_ERROR_ARGUMENT, "another context");

    a.answer = a.gpu;
    machine.devices[0].is_broken = true;
    ck_assert_int_eq(place_of_fresh_add(ctx, 10), HOST);
    ck_assert_int_eq(gpuarr_counter(ctx, "fallbacks"), 1);
}
END_TEST

/* Of `turns` of a + b with the inputs in both places, how many run on the GPU. */
static int turns_on_device(gpuarr_context *ctx, int64_t size, int turns)
{
    const gpuarr *a = fresh(ctx, size);
    const gpuarr *b = fresh(ctx, size);
    assert_ok(gpuarr_move(a, gpu_of(ctx)));
    assert_ok(gpuarr_move(b, gpu_of(ctx)));
    int count = 0;
    for (int turn = 0; turn < turns; turn++)
        count += place_of(ctx, gpuarr_add(a, b)) != HOST;
    return count;
}

START_TEST(adaptive_learns_what_cost_does_not)
{
    const bool adapts = _i;
    gpuarr_context *ctx = machine_ready(adapts ? GPUARR_POLICY_ADAPTIVE : GPUARR_POLICY_COST);
    /* The first call makes a buffer, and the next three are samples. */
    machine.devices[0].launch = 500e-6;
    ck_assert_int_eq(turns_on_device(ctx, 100000, 100), adapts ? 4 : 100);

    /* The GPU is now faster than predicted, which only a trial can show. */
    machine.devices[0].launch = 1e-6;
    const int count = turns_on_device(ctx, 4000, 100);
    ck_assert(adapts ? count > 85 : count == 0);

    /* A change that lasts is followed. */
    machine.devices[0].launch = 50e-6;
    turns_on_device(ctx, 4000, 500);
    ck_assert_int_eq(turns_on_device(ctx, 4000, 500), 0);
}
END_TEST

START_TEST(adaptive_learns_slow_copies)
{
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_ADAPTIVE);
    machine.devices[0].byte *= 10;
    int count = 0;
    for (int turn = 0; turn < 100; turn++)
        count += place_of_fresh_add(ctx, 1000000) != HOST;
    ck_assert(count >= 3 && count <= 16);
    ck_assert_int_eq(place_of_fresh_add(ctx, 1000000), HOST);
}
END_TEST

START_TEST(one_slow_sample_and_compiles_change_nothing)
{
    gpuarr_estimate estimate = {0};
    for (int sample = 0; sample < 10; sample++) {
        gpuarr_estimate_add(&estimate, sample == _i ? 100 : 0.2);
        ck_assert_double_le(gpuarr_estimate_factor(&estimate), 1);
    }
    assert_near(gpuarr_estimate_factor(&estimate), 0.2, 1e-6);

    /* The GPU takes 0.2 ms and the host 19, so a sample of 100 would turn the choice. At first each
     * call compiles, which is not expected to take any time; then one call is held up. */
    machine.devices[0].compile = 0;
    gpuarr_context *ctx = machine_ready(GPUARR_POLICY_ADAPTIVE);
    const gpuarr *a = fresh_on(ctx, gpu_of(ctx), 19000000);
    assert_ok(gpuarr_move(a, gpuarr_host_device(ctx)));
    assert_ok(gpuarr_move(a, gpu_of(ctx)));
    machine.devices[0].compile = 0.1;
    gpuarr *(*const operations[])(const gpuarr *, const gpuarr *) = {
        gpuarr_sub, gpuarr_mul, gpuarr_minimum, gpuarr_maximum, gpuarr_div};
    for (int i = 0; i < COUNT_OF(operations); i++)
        ck_assert_int_eq(place_of(ctx, operations[i](a, a)), 0);
    machine.waits = 0;
    for (int turn = 0; turn < 320; turn++) {
        machine.delay = turn == _i ? 0.1 : 0;
        ck_assert_int_eq(place_of(ctx, gpuarr_add(a, a)), 0);
    }
    ck_assert(machine.waits >= 20 && machine.waits <= 32);
}
END_TEST

Suite *test_suite(void)
{
    setenv("GPUARR_TEST_HOST_ONLY", "1", 1); /* the devices here are not real */
    Suite *suite = suite_create("decisions");
    TCase *policies = test_scoped_case(suite, "policies");
    tcase_add_loop_test(policies, work_goes_where_it_takes_least, 0, 2);
    tcase_add_loop_test(policies, a_result_that_is_wanted_on_the_host_counts, 0, 2);
    tcase_add_loop_test(policies, data_that_a_loop_keeps_using_moves_when_it_has_lost_as_much, 0,
                        4);
    tcase_add_loop_test(policies, a_short_program_does_not_start_the_device, 0, 2);
    tcase_add_test(policies, auto_chooses_alike_however_long_things_take);
    tcase_add_test(policies, cost_weighs_the_fused_program_and_its_compile);
    tcase_add_test(policies, slow_doubles_keep_a_product_on_the_host);
    tcase_add_test(policies, resident_follows_the_data);
    tcase_add_loop_test(policies, each_size_goes_to_the_best_of_several_devices, 0, 2);
    tcase_add_test(policies, a_callback_chooses_or_leaves_it_to_auto);
    tcase_add_loop_test(policies, adaptive_learns_what_cost_does_not, 0, 2);
    tcase_add_test(policies, adaptive_learns_slow_copies);
    tcase_add_loop_test(policies, one_slow_sample_and_compiles_change_nothing, 0, 10);

    TCase *control = test_scoped_case(suite, "control");
    tcase_add_test(control, bandwidth_and_speedup_can_be_overridden);
    tcase_add_loop_test(control, a_users_threshold_is_obeyed_as_it_stands, 0, 3);
    tcase_add_loop_test(control, the_scale_multiplies_thresholds, 0, 2);
    tcase_add_test(control, asking_where_work_would_run_runs_nothing);
    add_calibration_tests(suite);
    return suite;
}
