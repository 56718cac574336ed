/* What gradients cost in launches and in memory, and what happens when that runs out. */
#include <stdlib.h>

#include "../harness/countdown.h"
#include "../support/heap.h"
#include "suite.h"

static gpuarr *stored(gpuarr_context *ctx, int ndim, const int64_t *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++)
        size *= shape[axis];
    float *data = test_random_data(&(test_random){(uint64_t)size}, GPUARR_F32, size);
    gpuarr *a = gpuarr_from_host(ctx, data, GPUARR_F32, ndim, shape);
    free(data);
    return a;
}

/* The launches that compute all of a gradient, with respect to x, of stored arrays. */
static const struct {
    const char *text;
    int launches;
} budgets[] = {
    {"grad(sum(exp(-x * x) * sin(x) / (2 + tanh(x))), x)", 1},
    {"grad(sum(x.T.reshape(6, 8, 1)[::-1] * w[..., None]), x)", 1},
    {"grad(sum(softmax(x, axis=1) * w.T), x)", 2},
    {"grad(mean(x), x) + grad(sum(x[::-1]), x)", 1},
    {"grad(sum(concatenate([x, x, x, x])**2), x)", 4 + 2},
};

START_TEST(the_backward_pass_fuses)
{
    gpuarr_context *ctx = host();
    const gpuarr *x = stored(ctx, SHAPE(8, 6)), *w = stored(ctx, SHAPE(6, 8));
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(GPUARR_EXPR(ctx, budgets[_i].text, x, w)));
    ck_assert_int_le(test_launches(&before), budgets[_i].launches);
}
END_TEST

/* No copy is made of a factor, or of the gradient of a transposed one; and a batch needs no sum. */
START_TEST(a_product_has_one_launch_for_each_gradient)
{
    gpuarr_context *ctx = host();
    gpuarr *a = _i & 1 ? stored(ctx, SHAPE(2, 16, 32)) : stored(ctx, SHAPE(16, 32));
    gpuarr *b = _i & 2 ? stored(ctx, SHAPE(24, 32)) : stored(ctx, SHAPE(32, 24));
    gpuarr_tape *tape = tape_on(a);
    assert_ok(gpuarr_tape_watch(tape, b));
    const gpuarr *y = gpuarr_matmul(a, _i & 2 ? gpuarr_transpose(b) : b);
    gpuarr *g[2];
    assert_ok(gpuarr_grad_seeded(tape, y, stored(ctx, gpuarr_ndim(y), gpuarr_shape(y)),
                                 HANDLES(a, b), g));
    gpuarr_tape_end(tape);
    const test_counters before = test_counters_of(ctx);
    static float elements[2 * 16 * 32];
    for (int i = 0; i < 2; i++)
        assert_ok(gpuarr_to_host(g[i], elements, sizeof elements));
    ck_assert_int_eq(test_launches(&before), 2);
}
END_TEST

START_TEST(rows_add_their_gradients_in_place)
{
    enum {
        ROWS = 50
    };
    gpuarr_context *ctx = host();
    gpuarr *x = stored(ctx, SHAPE(ROWS, 8));
    gpuarr_tape *tape = tape_on(x);
    const gpuarr *y = gpuarr_scalar(0);
    for (int i = 0; i < ROWS; i++)
        y = gpuarr_add(y, gpuarr_square(gpuarr_slice_at(x, 0, i)));
    const gpuarr *g = gpuarr_grad(tape, gpuarr_sum(y), x);
    gpuarr_tape_end(tape);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval(g));
    assert_delta(&before, "updates_in_place", ROWS - 1);
    assert_elements(gpuarr_array_equal(g, gpuarr_add(x, x), false), true);
}
END_TEST

/* A sum's rule reads nothing, so even an open tape leaves the memory free for the next result. */
START_TEST(a_tape_keeps_only_what_its_rules_read)
{
    gpuarr_context *ctx = host();
    gpuarr *x = stored(ctx, SHAPE(64));
    gpuarr_tape *tape = tape_on(x);
    const test_counters before = test_counters_of(ctx);
    gpuarr *(*const steps[])(const gpuarr *) = {gpuarr_neg, gpuarr_floor, gpuarr_relu, gpuarr_neg,
                                                gpuarr_sin};
    const int in_place[] = {1, 2, 3, 3, 3};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        gpuarr *next = steps[i](x);
        gpuarr_free(x);
        assert_ok(gpuarr_eval(x = next));
        assert_delta(&before, "updates_in_place", in_place[i]);
    }
    gpuarr_tape_end(tape);
}
END_TEST

static void descend(gpuarr_context *ctx, gpuarr *const *parameters, const gpuarr *x)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *w = parameters[0], *b = parameters[1], *v = parameters[2], *g[3];
    gpuarr_tape *tape = gpuarr_tape_begin();
    for (int i = 0; i < 3; i++)
        gpuarr_tape_watch(tape, parameters[i]);
    const gpuarr *loss = GPUARR_EXPR(ctx, "mean((relu(x @ w + b) @ v - 1)**2)", x, w, b, v);
    const gpuarr_status status = gpuarr_grad_many(tape, loss, HANDLES(w, b, v), g);
    gpuarr_tape_end(tape);
    for (int i = 0; status == GPUARR_OK && i < 3; i++)
        gpuarr_assign(parameters[i],
                      gpuarr_sub(parameters[i], gpuarr_mul(g[i], gpuarr_scalar(0.05))));
    gpuarr_scope_end(scope, NULL);
    if (status != GPUARR_OK || gpuarr_eval_many(ARRAYS(w, b, v)) != GPUARR_OK)
        ck_abort_msg("%s", gpuarr_last_error());
}

START_TEST(a_training_loop_is_steady)
{
    enum {
        STEPS = 500
    };
    test_watch_heap(countdown_strikes);
    gpuarr_context *ctx = host();
    gpuarr *const parameters[] = {stored(ctx, SHAPE(8, 16)),
                                  gpuarr_zeros(ctx, GPUARR_F32, SHAPE(16)),
                                  stored(ctx, SHAPE(16, 2))};
    const gpuarr *x = stored(ctx, SHAPE(6, 8));
    for (int step = 0; step < 3; step++)
        descend(ctx, parameters, x);
    const int blocks = test_heap_blocks();
    const test_counters before = test_counters_of(ctx);
    for (int step = 0; step < STEPS; step++)
        descend(ctx, parameters, x);
    ck_assert_int_eq(test_heap_blocks(), blocks);
    assert_delta(&before, "host_pool_misses", 0);
    ck_assert_int_ge(test_delta(&before, "updates_in_place"), STEPS);

    const gpuarr *w = parameters[0], *b = parameters[1], *v = parameters[2];
    assert_elements(GPUARR_EXPR(ctx, "max(abs(relu(x @ w + b) @ v - 1)) < 0.01", x, w, b, v), true);
}
END_TEST

/* Without memory */

static const struct {
    const char *text;
    double answer;
} workloads[] = {
    {"grad(sum(grad(sum(x**3 / 2), x)), x)[1]", 6},
    {"grad(sum(x[[1, 1]]) + sum(sort(x)[1:]) + sum(x[x > 1]) + sum(put(x, [0, 0], x)), x)[1]", 6},
    {"grad(sum(outer(x, x) @ x) + sum(cumprod(x)) + prod(x) + max(x) + mean(x), x)[1]", 20.5},
    {"grad(sum(pad(x, 1, 'edge')) + sum(softmax(x)) + norm(x[1:]) + quantile(x, x[0] / 2), x)[1]",
     3.5},
    {"grad(sum(histogram(x, 2, weights=x)[0]) + sum(histogram_bin_edges(x, 2)) + std(x), x)[1]", 3},
    {"grad(logsumexp(x[1:]) + log_softmax(x[1:])[0] + norm(x[1:], 3) + sum(dot(x, ones((1, 2, "
     "1)))), x)[1]",
     3},
    {"grad(mean_squared_error(x, 0) + sum(diagonal(tile(x, (4, 2, 2))[..., :3], 0, 0, 2)), x)[1]",
     4},
};

/* What a tape could not write down must never be taken for a gradient of 0. */
START_TEST(each_allocation_fails_cleanly)
{
    test_watch_heap(countdown_strikes);
    for (int target = 0, has_struck = true; has_struck; target++) {
        const int blocks = test_heap_blocks();
        gpuarr_context *ctx = test_context(TEST_HOST);
        gpuarr *x = vector(ctx, LIST(1, 2));
        countdown_start(target);
        gpuarr *result = GPUARR_EXPR(ctx, workloads[_i].text, x);
        double found = 0;
        const gpuarr_status status = gpuarr_item(result, &found);
        has_struck = countdown_stop();
        if (status == GPUARR_OK ? fabs(found - workloads[_i].answer) > 1e-14
                                : !has_struck || status != GPUARR_ERROR_MEMORY)
            ck_abort_msg("allocation %d: got %g: %s", target, found, gpuarr_last_error());
        ck_assert(has_struck || target > 0);
        gpuarr_clear_error();
        gpuarr_free(result);
        gpuarr_free(x);
        gpuarr_context_free(ctx);
        ck_assert_int_eq(test_heap_blocks(), blocks);
    }
}
END_TEST

void add_cost_tests(Suite *suite)
{
    TCase *costs = test_scoped_case(suite, "costs");
    tcase_add_loop_test(costs, the_backward_pass_fuses, 0, COUNT_OF(budgets));
    tcase_add_loop_test(costs, a_product_has_one_launch_for_each_gradient, 0, 4);
    tcase_add_test(costs, rows_add_their_gradients_in_place);
    tcase_add_test(costs, a_tape_keeps_only_what_its_rules_read);
    tcase_add_test(costs, a_training_loop_is_steady);
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(workloads));
}
