/* The optimisers, against the algorithms as their papers write them. */
#include "suite.h"

enum {
    SIZE = 70,
    STEPS = 12
};

typedef struct recipe {
    bool is_adam;
    double momentum, decay; /* for Adam, the momentum is beta1 */
} recipe;

static const recipe recipes[] = {
    {false, 0, 0}, {false, 0.9, 0}, {false, 0.5, 0.1}, {true, 0.9, 0}, {true, 0.5, 0.1},
};

typedef struct element {
    double value, first, second;
} element;

static void advance(element *e, recipe how, double rate, double gradient, int step)
{
    if (!how.is_adam) {
        e->first = how.momentum * e->first + gradient + how.decay * e->value;
        e->value -= rate * e->first;
        return;
    }
    e->first = how.momentum * e->first + (1 - how.momentum) * gradient;
    e->second = 0.999 * e->second + 0.001 * gradient * gradient;
    const double mean = e->first / (1 - pow(how.momentum, step));
    const double square = e->second / (1 - pow(0.999, step));
    e->value -= rate * (mean / (sqrt(square) + 1e-8) + how.decay * e->value);
}

static gpuarr_optimizer *optimizer_for(recipe how)
{
    gpuarr_optimizer *optimizer =
        how.is_adam ? gpuarr_optimizer_new_adam(1) : gpuarr_optimizer_new_sgd(1, how.momentum);
    if (how.is_adam && how.momentum != 0.9)
        assert_ok(gpuarr_optimizer_set(optimizer, GPUARR_HYPER_BETA1, how.momentum));
    assert_ok(gpuarr_optimizer_set(optimizer, GPUARR_HYPER_WEIGHT_DECAY, how.decay));
    return optimizer;
}

/* The rate falls at each step, and yet all but the first are one launch of a kernel that exists. */
static void follow(gpuarr_context *ctx, recipe how, gpuarr_dtype dtype, gpuarr_dtype of_gradients,
                   double bound)
{
    test_random random = {7};
    double values[SIZE];
    element elements[SIZE];
    gpuarr *parameter = random_array(ctx, &random, dtype, values, SHAPE(SIZE));
    for (int i = 0; i < SIZE; i++)
        elements[i] = (element){.value = values[i]};
    gpuarr_optimizer *optimizer = optimizer_for(how);
    const int moments = how.is_adam ? 2 : how.momentum > 0;

    for (int step = 1; step <= STEPS; step++) {
        const double rate = 0.1 / step;
        gpuarr *gradient = random_array(ctx, &random, of_gradients, values, SHAPE(SIZE));
        for (int i = 0; i < SIZE; i++)
            advance(&elements[i], how, rate, values[i], step);
        assert_ok(gpuarr_optimizer_set(optimizer, GPUARR_HYPER_LEARNING_RATE, rate));
        const test_counters before = test_counters_of(ctx);
        assert_ok(gpuarr_optimizer_step(optimizer, 1, &parameter, &gradient));
        if (step > 1) {
            ck_assert_int_eq(test_launches(&before), 1);
            assert_delta(&before, "kernels_compiled", 0);
            assert_delta(&before, "cache_hits", 0);
            assert_delta(&before, "updates_in_place", 1 + moments);
        }
    }
    for (int i = 0; i < SIZE; i++)
        values[i] = elements[i].value;
    ck_assert_int_eq(gpuarr_dtype_of(parameter), dtype);
    ck_assert_int_eq(gpuarr_optimizer_steps(optimizer), STEPS);
    assert_near(parameter, values, bound);
    gpuarr_optimizer_free(optimizer);
}

START_TEST(steps_follow_the_formulas)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    for (int i = 0; i < COUNT_OF(recipes); i++)
        if (!test_is_device(_i) || test_full() || recipes[i].decay > 0)
            follow(ctx, recipes[i], GPUARR_F32, GPUARR_F32, STEPS * 0x1p-23);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(types_can_be_mixed)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    follow(ctx, recipes[_i], GPUARR_F64, GPUARR_F32, STEPS * 0x1p-51);
    follow(ctx, recipes[_i], GPUARR_F32, GPUARR_F16, STEPS * 0x1p-23);
    follow(ctx, recipes[_i], GPUARR_F32, GPUARR_F64, STEPS * 0x1p-23);
    follow(ctx, recipes[_i], GPUARR_F16, GPUARR_F16, STEPS * 0x1p-11);
}
END_TEST

/* As a float16, the square of this gradient would be 0, and so would epsilon. */
START_TEST(halves_have_wide_moments)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *parameter = VECTOR(ctx, GPUARR_F16, 1, 1);
    gpuarr *gradient = VECTOR(ctx, GPUARR_F16, 0x1p-13, 0);
    gpuarr_optimizer *adam = gpuarr_optimizer_new_adam(0.25);
    assert_ok(gpuarr_optimizer_step(adam, 1, &parameter, &gradient));
    assert_values(parameter, 0.75, 1);
    gpuarr_optimizer_free(adam);
}
END_TEST

START_TEST(parameters_are_values_and_are_planned_together)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *a = VECTOR(ctx, GPUARR_F32, 1, 2, 3);
    gpuarr *b = gpuarr_flip(a);
    gpuarr *none = gpuarr_zeros(ctx, GPUARR_F64, SHAPE(0, 2));
    const gpuarr *pending = gpuarr_neg(a);
    gpuarr_optimizer *sgd = gpuarr_optimizer_new_sgd(0.5, 0);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_optimizer_step(sgd, 3, (gpuarr *[]){a, b, none}, (gpuarr *[]){b, a, none}));
    ck_assert_int_eq(test_launches(&before), 1);
    assert_values(a, -0.5, 1, 2.5);
    assert_values(b, 2.5, 1, -0.5);
    assert_shape(none, 0, 2);
    assert_values(pending, -1, -2, -3);
    gpuarr_optimizer_free(sgd);
}
END_TEST

/* They are more than one kernel has outputs for. Adam's first steps are the rate, against the sign
 * of a gradient that stays the same. */
START_TEST(many_parameters_keep_their_own_moments)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *parameters[500];
    gpuarr *gradients[COUNT_OF(parameters)];
    for (int i = 0; i < COUNT_OF(parameters); i++) {
        parameters[i] = VECTOR(ctx, GPUARR_F64, i, -i);
        gradients[i] = VECTOR(ctx, GPUARR_F64, i % 3 - 1, 1 + i);
    }
    gpuarr_optimizer *adam = gpuarr_optimizer_new_adam(0.25);
    for (int step = 0; step < 4; step++)
        assert_ok(gpuarr_optimizer_step(adam, COUNT_OF(parameters), parameters, gradients));
    for (int i = 0; i < COUNT_OF(parameters); i++)
        assert_near(parameters[i], (const double[]){i - (i % 3 - 1), -i - 1}, 2e-8);
    gpuarr_optimizer_free(adam);
}
END_TEST

START_TEST(momentum_can_begin_and_pause)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *parameter = gpuarr_zeros(ctx, GPUARR_F32, 0, NULL);
    gpuarr *one = gpuarr_scalar(1);
    gpuarr_optimizer *sgd = gpuarr_optimizer_new_sgd(1, 0);
    const double momenta[] = {0, 0.5, 0.5, 0, 0.5};
    const double expected[] = {-1, -2, -3.5, -4.5, -6.25};
    for (int i = 0; i < COUNT_OF(momenta); i++) {
        assert_ok(gpuarr_optimizer_set(sgd, GPUARR_HYPER_MOMENTUM, momenta[i]));
        assert_ok(gpuarr_optimizer_step(sgd, 1, &parameter, &one));
        assert_values(parameter, expected[i]);
    }
    gpuarr_optimizer_free(sgd);
}
END_TEST

START_TEST(no_tape_records_a_step)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *w = VECTOR(ctx, GPUARR_F32, 3);
    gpuarr_optimizer *sgd = gpuarr_optimizer_new_sgd(0.25, 0);
    gpuarr_tape *tape = gpuarr_tape_begin();
    assert_ok(gpuarr_tape_watch(tape, w));
    const gpuarr *old = gpuarr_add(w, gpuarr_scalar(0));
    gpuarr *slope = gpuarr_grad(tape, gpuarr_square(w), w);
    assert_ok(gpuarr_optimizer_step(sgd, 1, &w, &slope));
    assert_values(w, 1.5);
    assert_error(!gpuarr_grad(tape, old, w), GPUARR_ERROR_ARGUMENT, "tape");
    assert_ok(gpuarr_tape_end(tape));
    gpuarr_optimizer_free(sgd);
}
END_TEST

START_TEST(bad_settings_are_refused)
{
    assert_error(!gpuarr_optimizer_new_sgd(-0.1, 0), GPUARR_ERROR_ARGUMENT,
                 "optimizer_new_sgd: learning rate is -0.1, but must be");
    assert_error(!gpuarr_optimizer_new_sgd(0.1, 1), GPUARR_ERROR_ARGUMENT, "momentum is 1");
    assert_error(!gpuarr_optimizer_new_adam(NAN), GPUARR_ERROR_ARGUMENT, "nan");
    assert_error(gpuarr_optimizer_steps(gpuarr_optimizer_new_adam(INFINITY)) == -1,
                 GPUARR_ERROR_ARGUMENT, "optimizer_new_adam: ", "inf");

    gpuarr_optimizer *adam = gpuarr_optimizer_new_adam(0.1);
    double value = 0;
    assert_error(gpuarr_optimizer_set(adam, GPUARR_HYPER_EPSILON, 0), GPUARR_ERROR_ARGUMENT,
                 "optimizer_set: epsilon is 0");
    assert_error(gpuarr_optimizer_set(adam, GPUARR_HYPER_MOMENTUM, 0.5), GPUARR_ERROR_ARGUMENT,
                 "Adam has no momentum");
    assert_error(gpuarr_optimizer_get(adam, (gpuarr_hyperparameter)6, &value),
                 GPUARR_ERROR_ARGUMENT, "6 is not a hyperparameter");
    assert_error(gpuarr_optimizer_get(adam, GPUARR_HYPER_EPSILON, NULL), GPUARR_ERROR_ARGUMENT,
                 "NULL");
    assert_ok(gpuarr_optimizer_get(adam, GPUARR_HYPER_EPSILON, &value));
    ck_assert_double_eq(value, 1e-8);
    gpuarr_optimizer_free(adam);
    gpuarr_optimizer_free(NULL);
}
END_TEST

/* Whether a step on `a` and `b` fails. The first has a gradient that fits. */
static bool step_fails(gpuarr_optimizer *optimizer, gpuarr *a, gpuarr *b, gpuarr *gradient)
{
    return gpuarr_optimizer_step(optimizer, 2, (gpuarr *[]){a, b}, (gpuarr *[]){a, gradient}) !=
           GPUARR_OK;
}

START_TEST(a_bad_step_changes_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_context *other = test_own(test_context(TEST_HOST));
    gpuarr *a = VECTOR(ctx, GPUARR_F32, 2, 4);
    gpuarr *b = VECTOR(ctx, GPUARR_F32, 8);
    gpuarr *integers = VECTOR(ctx, GPUARR_I32, 8);
    gpuarr *pair = VECTOR(ctx, GPUARR_F32, 1, 1);
    gpuarr *foreign = VECTOR(other, GPUARR_F32, 1, 1);
    gpuarr_optimizer *sgd = gpuarr_optimizer_new_sgd(0.5, 0.5);
    ck_assert(!step_fails(sgd, a, b, b));

    assert_error(step_fails(sgd, a, b, a), GPUARR_ERROR_SHAPE,
                 "optimizer_step: parameter 1 has shape (1,), but its gradient has shape (2,)");
    assert_error(step_fails(sgd, a, b, integers), GPUARR_ERROR_TYPE, "gradient 1 is of int32");
    assert_error(step_fails(sgd, a, b, gpuarr_reshape(b, SHAPE(5))), GPUARR_ERROR_SHAPE, "reshape");
    assert_error(step_fails(sgd, a, b, foreign), GPUARR_ERROR_ARGUMENT, "different contexts");
    assert_error(step_fails(sgd, a, integers, b), GPUARR_ERROR_TYPE, "parameter 1 is of int32");
    assert_error(step_fails(sgd, a, a, a), GPUARR_ERROR_ARGUMENT, "0 and 1 are the same handle");
    assert_error(step_fails(sgd, a, gpuarr_scalar(1), b), GPUARR_ERROR_ARGUMENT, "no context");
    assert_error(step_fails(sgd, a, pair, pair), GPUARR_ERROR_SHAPE, "(2,), but had shape (1,)");
    assert_error(step_fails(sgd, a, gpuarr_astype(b, GPUARR_F64), b), GPUARR_ERROR_TYPE, "float64");
    assert_error(step_fails(sgd, foreign, VECTOR(other, GPUARR_F32, 1), b), GPUARR_ERROR_ARGUMENT,
                 "another context");
    assert_error(gpuarr_optimizer_step(sgd, 1, &a, &a), GPUARR_ERROR_SHAPE,
                 "has had 2 parameters, not 1");
    assert_error(gpuarr_optimizer_step(sgd, 0, &a, &a), GPUARR_ERROR_ARGUMENT, "not 0");
    assert_error(gpuarr_optimizer_step(sgd, GPUARR_OPTIMIZER_MAX_PARAMETERS + 1, &a, &a),
                 GPUARR_ERROR_LIMIT, "16385");
    assert_error(gpuarr_optimizer_step(sgd, 2, NULL, &a), GPUARR_ERROR_ARGUMENT, "NULL");
    assert_error(gpuarr_optimizer_step(sgd, 2, (gpuarr *[]){a, b}, NULL), GPUARR_ERROR_ARGUMENT,
                 "NULL");
    ck_assert(gpuarr_map(b));
    assert_error(step_fails(sgd, a, b, b), GPUARR_ERROR_ARGUMENT, "parameter 1 is mapped");
    assert_ok(gpuarr_unmap(b));

    ck_assert_int_eq(gpuarr_optimizer_steps(sgd), 1);
    assert_values(a, 1, 2);
    ck_assert(!step_fails(sgd, a, b, b));
    assert_values(a, 0, 0);
    gpuarr_optimizer_free(sgd);
}
END_TEST

void add_optimizer_tests(Suite *suite)
{
    TCase *group = test_scoped_case(suite, "optimizers");
    add_for_host_and_gpu(group, steps_follow_the_formulas);
    tcase_add_loop_test(group, types_can_be_mixed, 0, COUNT_OF(recipes));
    tcase_add_test(group, halves_have_wide_moments);
    tcase_add_test(group, parameters_are_values_and_are_planned_together);
    tcase_add_test(group, many_parameters_keep_their_own_moments);
    tcase_add_test(group, momentum_can_begin_and_pause);
    tcase_add_test(group, no_tape_records_a_step);
    tcase_add_test(group, bad_settings_are_refused);
    tcase_add_test(group, a_bad_step_changes_nothing);
}
