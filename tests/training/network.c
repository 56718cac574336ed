/* A network with one hidden layer: its gradients, a long run, resumption, and lack of memory. */
#include "../harness/countdown.h"
#include "../support/driver.h"
#include "../support/heap.h"
#include "suite.h"

enum {
    BATCH = 16,
    FEATURES = 6,
    HIDDEN = 8,
    CLASSES = 3,
    PARAMETERS = 4,
    LARGEST = FEATURES * HIDDEN
};

typedef struct network {
    gpuarr_context *ctx;
    gpuarr_dtype forward;
    const gpuarr *x, *labels;
    gpuarr *parameters[PARAMETERS];

    /* The same numbers, as they were at first. */
    double samples[BATCH * FEATURES], values[PARAMETERS][LARGEST];
    int32_t classes[BATCH];
} network;

static network new_network(gpuarr_context *ctx, gpuarr_dtype forward, gpuarr_dtype kept)
{
    test_random random = {1986};
    network net = {.ctx = ctx, .forward = forward};
    net.x = random_array(ctx, &random, forward, net.samples, SHAPE(BATCH, FEATURES));
    for (int row = 0; row < BATCH; row++)
        net.classes[row] = (int32_t)test_random_int(&random, 0, CLASSES - 1);
    net.labels = gpuarr_from_host(ctx, net.classes, GPUARR_I32, SHAPE(BATCH));
    net.parameters[0] = random_array(ctx, &random, kept, net.values[0], SHAPE(FEATURES, HIDDEN));
    net.parameters[1] = random_array(ctx, &random, kept, net.values[1], SHAPE(HIDDEN));
    net.parameters[2] = random_array(ctx, &random, kept, net.values[2], SHAPE(HIDDEN, CLASSES));
    net.parameters[3] = random_array(ctx, &random, kept, net.values[3], SHAPE(CLASSES));
    return net;
}

static gpuarr *layer(const network *net, const gpuarr *x, int first)
{
    const gpuarr *weights = net->parameters[first];
    const gpuarr *biases = net->parameters[first + 1];
    if (gpuarr_dtype_of(weights) != net->forward) {
        weights = gpuarr_astype(weights, net->forward);
        biases = gpuarr_astype(biases, net->forward);
    }
    return gpuarr_add(gpuarr_matmul(x, weights), biases);
}

static gpuarr *loss_of(const network *net)
{
    return gpuarr_cross_entropy(layer(net, gpuarr_relu(layer(net, net->x, 0)), 2), net->labels);
}

static gpuarr_status differentiate(const network *net, gpuarr *gradients[PARAMETERS])
{
    gpuarr_tape *tape = gpuarr_tape_begin();
    gpuarr_status status = GPUARR_OK;
    for (int i = 0; status == GPUARR_OK && i < PARAMETERS; i++)
        status = gpuarr_tape_watch(tape, net->parameters[i]);
    if (status == GPUARR_OK)
        status = gpuarr_grad_many(tape, loss_of(net), PARAMETERS, net->parameters, gradients);
    gpuarr_tape_end(tape);
    return status;
}

static gpuarr_status train(network *net, gpuarr_optimizer *optimizer, int steps)
{
    gpuarr_status status = GPUARR_OK;
    for (int step = 0; status == GPUARR_OK && step < steps; step++) {
        gpuarr *gradients[PARAMETERS];
        gpuarr_scope *scope = gpuarr_scope_begin();
        status = scope ? differentiate(net, gradients) : gpuarr_last_status();
        if (status == GPUARR_OK)
            status = gpuarr_optimizer_step(optimizer, PARAMETERS, net->parameters, gradients);
        gpuarr_scope_end(scope, NULL);
    }
    return status;
}

/* Adds one sample's share of the gradients, by the chain rule. */
static void back_propagate(const network *net, int row, double sums[PARAMETERS][LARGEST])
{
    const double *x = &net->samples[(ptrdiff_t)row * FEATURES];
    double hidden[HIDDEN];
    double logits[CLASSES];
    double slopes[CLASSES];
    for (int h = 0; h < HIDDEN; h++) {
        hidden[h] = net->values[1][h];
        for (int f = 0; f < FEATURES; f++)
            hidden[h] += x[f] * net->values[0][f * HIDDEN + h];
        hidden[h] = fmax(hidden[h], 0);
    }
    for (int c = 0; c < CLASSES; c++) {
        logits[c] = net->values[3][c];
        for (int h = 0; h < HIDDEN; h++)
            logits[c] += hidden[h] * net->values[2][h * CLASSES + c];
    }
    row_entropy(logits, CLASSES, net->classes[row], slopes);
    for (int c = 0; c < CLASSES; c++) {
        sums[3][c] += slopes[c] / BATCH;
        for (int h = 0; h < HIDDEN; h++) {
            const double back =
                hidden[h] > 0 ? slopes[c] / BATCH * net->values[2][h * CLASSES + c] : 0;
            sums[2][h * CLASSES + c] += hidden[h] * slopes[c] / BATCH;
            sums[1][h] += back;
            for (int f = 0; f < FEATURES; f++)
                sums[0][f * HIDDEN + h] += x[f] * back;
        }
    }
}

static void check_gradients(gpuarr_context *ctx, gpuarr_dtype forward, gpuarr_dtype kept,
                            double bound)
{
    const network net = new_network(ctx, forward, kept);
    double expected[PARAMETERS][LARGEST] = {0};
    for (int row = 0; row < BATCH; row++)
        back_propagate(&net, row, expected);
    gpuarr *gradients[PARAMETERS];
    assert_ok(differentiate(&net, gradients));
    assert_ok(gpuarr_eval_many(PARAMETERS, (const gpuarr *const *)gradients));
    for (int i = 0; i < PARAMETERS; i++) {
        ck_assert_int_eq(gpuarr_dtype_of(gradients[i]), kept);
        assert_near(gradients[i], expected[i], bound);
    }
}

/* The gradients are below 1, so each bound is two units in the last place of the forward type. */
START_TEST(gradients_follow_the_chain_rule)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    check_gradients(ctx, GPUARR_F32, GPUARR_F32, 0x1p-23);
    check_gradients(ctx, GPUARR_F16, GPUARR_F32, 0x1p-10);
    if (!test_is_device(_i) || gpuarr_device_has_doubles(gpuarr_preferred_device(ctx)))
        check_gradients(ctx, GPUARR_F32, GPUARR_F64, 0x1p-23);
    test_assert_ran_on(&before, _i);
}
END_TEST

static void check_steady_run(test_backend backend, bool checks_by_launch)
{
    test_watch_heap(countdown_strikes);
    gpuarr_context *ctx = test_own(test_context(backend));
    const gpuarr_device *place = device_for(ctx, backend);
    network net = new_network(ctx, GPUARR_F32, GPUARR_F32);
    if (checks_by_launch)
        net.labels = gpuarr_flip(net.labels);
    gpuarr_optimizer *adam = gpuarr_optimizer_new_adam(0.03);
    assert_ok(train(&net, adam, 5));
    assert_ok(gpuarr_sync(ctx));

    const test_counters before = test_counters_of(ctx);
    const int blocks = test_heap_blocks();
    const int buffers = test_driver.buffers_made;
    const int64_t peak = gpuarr_device_memory_peak(place);
    const int steps = test_is_device(backend) && !test_full() ? 300 : 10000;
    assert_ok(train(&net, adam, steps));
    assert_ok(gpuarr_sync(ctx));
    assert_steady(&before);
    assert_delta(&before, "bytes_downloaded", 0);
    ck_assert_int_le(test_heap_blocks(), blocks);
    ck_assert_int_eq(test_driver.buffers_made, buffers);
    ck_assert_int_eq(gpuarr_device_memory_peak(place), peak);
    test_assert_ran_on(&before, backend);
    ck_assert_double_lt((double)value_of(loss_of(&net)), 0.01);
    gpuarr_optimizer_free(adam);
}

START_TEST(a_long_run_makes_and_moves_nothing)
{
    check_steady_run(_i, false);
}
END_TEST

START_TEST(checks_of_labels_do_not_pile_up)
{
    check_steady_run(_i, true);
}
END_TEST

static void check_resumption(test_backend backend, gpuarr_optimizer *optimizer,
                             gpuarr_dtype forward)
{
    const char *path = test_path(test_temp_dir(), "run.npy");
    network first = new_network(test_own(test_context(backend)), forward, GPUARR_F32);
    assert_ok(train(&first, optimizer, 7));
    assert_ok(gpuarr_save_checkpoint(optimizer, PARAMETERS, first.parameters, path));
    assert_ok(train(&first, optimizer, 7));

    network second = new_network(test_own(test_context(backend)), forward, GPUARR_F32);
    const test_counters before = test_counters_of(second.ctx);
    gpuarr_optimizer *resumed = gpuarr_load_checkpoint(PARAMETERS, second.parameters, path);
    assert_ok(train(&second, resumed, 7));
    for (int i = 0; i < PARAMETERS; i++)
        assert_same_bits(first.parameters[i], second.parameters[i]);
    test_assert_ran_on(&before, backend);
    gpuarr_optimizer_free(resumed);
    gpuarr_optimizer_free(optimizer);
}

START_TEST(a_resumed_run_continues_exactly)
{
    check_resumption(_i, gpuarr_optimizer_new_adam(0.03), GPUARR_F32);
    if (!test_is_device(_i) || test_full())
        check_resumption(_i, gpuarr_optimizer_new_sgd(0.1, 0.9), GPUARR_F16);
}
END_TEST

static gpuarr_status train_save_and_resume(network *net, const char *path)
{
    gpuarr_optimizer *optimizer = gpuarr_optimizer_new_adam(0.03);
    gpuarr_status status = train(net, optimizer, 1);
    if (status == GPUARR_OK)
        status = gpuarr_save_checkpoint(optimizer, PARAMETERS, net->parameters, path);
    gpuarr_optimizer_free(optimizer);
    if (status != GPUARR_OK)
        return status;
    optimizer = gpuarr_load_checkpoint(PARAMETERS, net->parameters, path);
    status = train(net, optimizer, 1);
    gpuarr_optimizer_free(optimizer);
    return status;
}

START_TEST(each_allocation_fails_cleanly)
{
    const char *path = test_path(test_temp_dir(), "run.npy");
    network unhurt = new_network(test_own(test_context(TEST_HOST)), GPUARR_F32, GPUARR_F32);
    unhurt.labels = gpuarr_flip(unhurt.labels);
    assert_ok(train_save_and_resume(&unhurt, path));
    test_watch_heap(countdown_strikes);
    for (int target = 0, has_struck = true; has_struck; target++) {
        const int blocks = test_heap_blocks();
        gpuarr_scope *scope = gpuarr_scope_begin();
        network net = new_network(test_context(TEST_HOST), GPUARR_F32, GPUARR_F32);
        net.labels = gpuarr_flip(net.labels);
        countdown_start(target);
        const gpuarr_status status = train_save_and_resume(&net, path);
        has_struck = countdown_stop();
        ck_assert_msg(status == GPUARR_OK || (has_struck && status == GPUARR_ERROR_MEMORY),
                      "allocation %d: %s", target, gpuarr_last_error());
        for (int i = 0; status == GPUARR_OK && i < PARAMETERS; i++)
            assert_same_bits(net.parameters[i], unhurt.parameters[i]);
        ck_assert(has_struck || target > 0);
        gpuarr_clear_error();
        gpuarr_scope_end(scope, NULL);
        gpuarr_context_free(net.ctx);
        ck_assert_msg(test_heap_blocks() == blocks, "allocation %d: a leak", target);
    }
}
END_TEST

void add_network_tests(Suite *suite)
{
    add_for_host(test_scoped_case(suite, "gradients"), gradients_follow_the_chain_rule);
    TCase *steady = test_scoped_case(suite, "steady");
    add_for_host_and_gpu(steady, a_long_run_makes_and_moves_nothing);
    add_for_host(steady, checks_of_labels_do_not_pile_up);
    add_for_host_and_gpu(test_scoped_case(suite, "resumption"), a_resumed_run_continues_exactly);
    tcase_add_test(test_scoped_case(suite, "heap"), each_allocation_fails_cleanly);
}
