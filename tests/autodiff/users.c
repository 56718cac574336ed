/* Users' rules: for a function, an element-wise operation and a kernel. */
#include "../harness/differences.h"
#include "suite.h"

/* Functions */

/* Passes the seed straight through, times the second input. */
static void straight(const gpuarr *const *inputs, const gpuarr *const *outputs,
                     const gpuarr *const *seeds, const gpuarr **gradients, void *calls)
{
    (void)outputs;
    gradients[0] = gpuarr_mul(seeds[0], inputs[1]);
    ++*(int *)calls;
}

START_TEST(a_rule_replaces_the_steps)
{
    gpuarr *x = vector(host(), LIST(0.3, 1.8));
    gpuarr_tape *tape = tape_on(x);
    const gpuarr *values[] = {gpuarr_rint(x), gpuarr_abs(gpuarr_complex(x, x)), x};
    int calls = 0;
    for (int i = 0; i < COUNT_OF(values); i++) {
        const gpuarr *y = gpuarr_custom_gradient("straight", values[i], ARRAYS(x, gpuarr_scalar(5)),
                                                 straight, &calls);
        assert_elements(gpuarr_sub(y, values[i]), 0, 0);
        assert_elements(gpuarr_grad(tape, gpuarr_sum(gpuarr_add(y, x)), x), 6, 6);
    }
    ck_assert_int_eq(calls, COUNT_OF(values));
    gpuarr_tape_end(tape);
}
END_TEST

/* Keeps nothing of the forward pass but its input, and finds the rest again on a tape. */
static void recompute(const gpuarr *const *inputs, const gpuarr *const *outputs,
                      const gpuarr *const *seeds, const gpuarr **gradients, void *outer)
{
    (void)outputs;
    gpuarr *x = gpuarr_keep(inputs[0]), *g = NULL;
    gpuarr_tape *tape = tape_on(x);
    assert_ok(gpuarr_grad_seeded(tape, gpuarr_sin(x), seeds[0], HANDLES(x), &g));
    assert_error(gpuarr_tape_end(outer), GPUARR_ERROR_ARGUMENT, "a rule cannot change the tape");
    assert_ok(gpuarr_tape_end(tape));
    gpuarr_free(x);
    gradients[0] = g;
}

START_TEST(a_rule_can_open_a_tape)
{
    gpuarr *x = vector(host(), LIST(1));
    gpuarr_tape *tape = tape_on(x);
    const gpuarr *y = gpuarr_sin(gpuarr_stop_gradient(x));
    y = gpuarr_custom_gradient("again", y, ARRAYS(x), recompute, tape);
    assert_elements(gpuarr_grad(tape, gpuarr_add(y, y), x), 2 * cos(1));
    gpuarr_tape_end(tape);
}
END_TEST

static void give(const gpuarr *const *inputs, const gpuarr *const *outputs,
                 const gpuarr *const *seeds, const gpuarr **gradients, void *gradient)
{
    (void)inputs, (void)outputs, (void)seeds;
    gradients[0] = gradient;
}

static void stumble(const gpuarr *const *inputs, const gpuarr *const *outputs,
                    const gpuarr *const *seeds, const gpuarr **gradients, void *unused)
{
    (void)inputs, (void)outputs, (void)unused;
    gradients[0] = gpuarr_reshape(seeds[0], SHAPE(7));
}

static gpuarr *through(gpuarr *x, gpuarr_gradient_rule rule, void *user)
{
    gpuarr_tape *tape = tape_on(x);
    gpuarr *g =
        gpuarr_grad(tape, gpuarr_custom_gradient("mine", gpuarr_sum(x), ARRAYS(x), rule, user), x);
    gpuarr_tape_end(tape);
    return g;
}

START_TEST(what_a_rule_gives_is_fitted_or_refused)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(1, 2));
    ck_assert(!gpuarr_reshape(x, SHAPE(9)));
    assert_elements(through(x, give, gpuarr_scalar_int(4)), 4, 4);
    assert_elements(through(x, give, gpuarr_ones(ctx, GPUARR_F32, SHAPE(3, 2))), 3, 3);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_ERROR_SHAPE);
    assert_error(!through(x, give, NULL), GPUARR_ERROR_ARGUMENT,
                 "grad: input 1 of mine: the rule gave no gradient");
    assert_error(!through(x, stumble, NULL), GPUARR_ERROR_SHAPE, "input 1 of mine: reshape: ");
    assert_error(!through(x, give, gpuarr_ones(ctx, GPUARR_F64, SHAPE(2, 1))), GPUARR_ERROR_SHAPE,
                 "mine", "(2,)", "(2, 1)");
    assert_error(!through(x, give, gpuarr_scalar_complex(0, 1)), GPUARR_ERROR_TYPE, "complex128");
    assert_error(!through(x, give, vector(host(), LIST(1, 2))), GPUARR_ERROR_ARGUMENT, "context");

    assert_error(!through(x, NULL, NULL), GPUARR_ERROR_ARGUMENT, "custom_gradient: the rule is");
    assert_error(!gpuarr_custom_gradient("", x, ARRAYS(x), give, NULL), GPUARR_ERROR_ARGUMENT,
                 "name");
    assert_error(!gpuarr_custom_gradient("mine", x, 129, (const gpuarr *[]){x}, give, NULL),
                 GPUARR_ERROR_LIMIT, "1 to 128 inputs, not 129");
    assert_error(
        !gpuarr_custom_gradient("mine", x, ARRAYS(x, gpuarr_reshape(x, SHAPE(9))), give, NULL),
        GPUARR_ERROR_SHAPE, "reshape: ");
}
END_TEST

/* Operations */

static void swell_on_host(int64_t count, gpuarr_dtype dtype, void *result,
                          const void *const *operands, void *unused)
{
    (void)dtype, (void)unused;
    const double *a = operands[0], *b = operands[1];
    for (int64_t i = 0; i < count; i++)
        ((double *)result)[i] = a[i] * exp(b[i]);
}

static void swell_rule(const gpuarr *const *inputs, const gpuarr *const *outputs,
                       const gpuarr *const *seeds, const gpuarr **gradients, void *unused)
{
    (void)unused;
    gradients[0] = gpuarr_mul(seeds[0], gpuarr_exp(inputs[1]));
    gradients[1] = gpuarr_mul(seeds[0], outputs[0]);
}

static gpuarr_operation *new_swell(void)
{
    gpuarr_operation *swell = gpuarr_operation_new("swell", 2, GPUARR_TYPING_REAL, "a * exp(b)");
    assert_ok(gpuarr_operation_set_host(swell, swell_on_host, NULL));
    return swell;
}

static const gpuarr *swell(gpuarr_context *ctx, const gpuarr *const *inputs, const void *unused)
{
    (void)ctx, (void)unused;
    gpuarr_operation *operation = new_swell();
    gpuarr_operation_set_gradient(operation, swell_rule, NULL);
    const gpuarr *y = gpuarr_apply(operation, 2, inputs);
    gpuarr_operation_free(operation);
    return y;
}

/* Kernels */

/* Turns each point (x, y) by an angle: x in place, and y into a new array. */
static const char turn_source[] =
    "kernel void turn(global double *x, global const double *y, global double *new_y, double by)\n"
    "{\n"
    "    const size_t i = get_global_id(0);\n"
    "    new_y[i] = sin(by) * x[i] + cos(by) * y[i];\n"
    "    x[i] = cos(by) * x[i] - sin(by) * y[i];\n"
    "}\n";

static void turn_on_host(int ndim, const int64_t *global, void *const *arguments, void *unused)
{
    (void)ndim, (void)unused;
    double *x = arguments[0], *new_y = arguments[2];
    const double *y = arguments[1], by = *(const double *)arguments[3];
    for (int64_t i = 0; i < global[0]; i++) {
        new_y[i] = sin(by) * x[i] + cos(by) * y[i];
        x[i] = cos(by) * x[i] - sin(by) * y[i];
    }
}

static gpuarr_status turn(gpuarr_kernel *kernel, const gpuarr **x, const gpuarr **y, double by)
{
    gpuarr *new_x = gpuarr_flip_axes(*x, 0, NULL), *new_y = gpuarr_flip_axes(*y, 0, NULL);
    gpuarr_launch *launch = gpuarr_launch_begin(kernel);
    gpuarr_launch_inout(launch, new_x);
    gpuarr_launch_input(launch, *y);
    gpuarr_launch_output(launch, new_y);
    gpuarr_launch_real(launch, by);
    *x = new_x;
    *y = new_y;
    return gpuarr_launch_end(launch, SHAPE(gpuarr_size(new_x)));
}

/* The gradients are the seeds, turned back by the same kernel. */
static void turn_rule(const gpuarr *const *inputs, const gpuarr *const *outputs,
                      const gpuarr *const *seeds, const gpuarr **gradients, void *kernel)
{
    ck_assert(inputs[0] && inputs[1] && !inputs[2] && outputs[0] && !outputs[1] && !seeds[3]);
    double by = 0;
    const gpuarr *x = seeds[0], *y = seeds[2];
    if (gpuarr_item(inputs[3], &by) == GPUARR_OK && turn(kernel, &x, &y, -by) == GPUARR_OK) {
        gradients[0] = x;
        gradients[1] = y;
    }
}

static gpuarr_kernel *new_turn(void)
{
    gpuarr_source *source = gpuarr_source_new("turn.cl", turn_source, "");
    gpuarr_kernel *kernel = gpuarr_kernel_new(source, "turn");
    gpuarr_source_free(source);
    assert_ok(gpuarr_kernel_set_host(kernel, turn_on_host, NULL));
    return kernel;
}

/* The second launch has an output that is not used. */
static const gpuarr *turn_twice(gpuarr_context *ctx, const gpuarr *const *inputs,
                                const void *kernel)
{
    (void)ctx;
    const gpuarr *x = inputs[0], *y = inputs[1];
    assert_ok(turn(*(gpuarr_kernel *const *)kernel, &x, &y, 0.5));
    assert_ok(turn(*(gpuarr_kernel *const *)kernel, &x, &y, 2));
    return y;
}

START_TEST(operations_and_kernels_follow_their_rules)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i)), *data = host();
    gpuarr_kernel *kernel = new_turn();
    assert_ok(gpuarr_kernel_set_gradient(kernel, turn_rule, kernel));
    const gpuarr *a = vector(data, LIST(0.3, -1, 0.7)), *b = vector(data, LIST(0.2, 0.9, -0.4));
    const test_problem problems[] = {
        {"swell", swell, NULL, 2, {a, _i == TEST_HOST ? gpuarr_expand_dims(b, 1) : b}},
        {"turn", turn_twice, &kernel, 2, {a, b}},
    };
    const test_counters before = test_counters_of(ctx);
    for (int i = 0; i < COUNT_OF(problems); i++) {
        test_check_gradients(ctx, &problems[i]);
        if (_i == TEST_HOST)
            test_check_second_gradients(ctx, &problems[i]);
    }
    test_assert_ran_on(&before, (test_backend)_i);
    assert_error(gpuarr_kernel_set_gradient(kernel, turn_rule, NULL), GPUARR_ERROR_ARGUMENT,
                 "kernel_set_gradient: turn has been launched");
    gpuarr_kernel_free(kernel);
}
END_TEST

START_TEST(without_rules_they_are_named)
{
    gpuarr *w = vector(host(), LIST(1, 2));
    gpuarr_operation *operation = new_swell();
    gpuarr_kernel *kernel = new_turn();
    assert_error(gpuarr_operation_set_gradient(operation, NULL, NULL), GPUARR_ERROR_ARGUMENT,
                 "NULL");
    assert_error(gpuarr_kernel_set_gradient(kernel, NULL, NULL), GPUARR_ERROR_ARGUMENT, "NULL");
    gpuarr_tape *tape = tape_on(w);
    const gpuarr *swollen = gpuarr_apply(operation, ARRAYS(w, gpuarr_scalar(1)));
    assert_error(gpuarr_operation_set_gradient(operation, swell_rule, NULL), GPUARR_ERROR_ARGUMENT,
                 "swell has been applied");
    const gpuarr *x = w, *y = w, *stopped = gpuarr_stop_gradient(w), *also = stopped;
    assert_ok(turn(kernel, &x, &y, 1));
    assert_ok(turn(kernel, &stopped, &also, 0));
    gpuarr_operation_free(operation);
    gpuarr_kernel_free(kernel);
    assert_error(!gpuarr_grad(tape, gpuarr_sum(swollen), w), GPUARR_ERROR_TYPE,
                 "grad: swell has no rule");
    assert_error(!gpuarr_grad(tape, gpuarr_sum(y), w), GPUARR_ERROR_TYPE, "grad: turn has no rule");
    assert_elements(gpuarr_grad(tape, gpuarr_dot(stopped, w), w), 1, 2);
    gpuarr_tape_end(tape);
}
END_TEST

void add_user_tests(Suite *suite)
{
    TCase *users = test_scoped_case(suite, "users");
    tcase_add_test(users, a_rule_replaces_the_steps);
    tcase_add_test(users, a_rule_can_open_a_tape);
    tcase_add_test(users, what_a_rule_gives_is_fitted_or_refused);
    tcase_add_loop_test(users, operations_and_kernels_follow_their_rules, TEST_HOST,
                        TEST_GPU_SHAPE);
    tcase_add_test(users, without_rules_they_are_named);
}
