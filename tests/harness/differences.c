/* A result is weighted and summed, so one backward pass is compared with two forward ones for each
 * element of the inputs. */
#include "differences.h"

#include <math.h>
#include <stdlib.h>

/* A difference errs by about STEP^2 for the curve, and 1e-16 / STEP for rounding. */
#define STEP 0x1p-19
#define TOLERANCE 1e-7
#define NARROW_TOLERANCE 2e-4

/* The elements of an array for each input of a problem, one after another. */
typedef struct point {
    int size;
    double *elements;
} point;

static point point_of(const test_problem *problem, const gpuarr *const *arrays)
{
    point at = {0};
    for (int i = 0; i < problem->count; i++)
        at.size += (int)gpuarr_size(problem->inputs[i]);
    double *next = at.elements = test_alloc(at.size + 1, sizeof *at.elements);
    for (int i = 0; i < problem->count; next += gpuarr_size(arrays[i++])) {
        gpuarr *wide = gpuarr_astype(arrays[i], GPUARR_F64);
        if (gpuarr_to_host(wide, next, (size_t)gpuarr_nbytes(wide)) != GPUARR_OK)
            ck_abort_msg("%s: %s", problem->name, gpuarr_last_error());
        gpuarr_free(wide);
    }
    return at;
}

static void make_inputs(gpuarr_context *ctx, const test_problem *problem, const point *at,
                        gpuarr **inputs)
{
    const double *next = at->elements;
    for (int i = 0; i < problem->count; next += gpuarr_size(problem->inputs[i++]))
        inputs[i] = gpuarr_from_host(ctx, next, GPUARR_F64, gpuarr_ndim(problem->inputs[i]),
                                     gpuarr_shape(problem->inputs[i]));
}

/* The same numbers for the same shape and salt. */
static const gpuarr *weights_for(gpuarr_context *ctx, const gpuarr *a, uint64_t salt)
{
    if (!a)
        return NULL;
    double *data = test_random_data(&(test_random){salt}, GPUARR_F64, gpuarr_size(a) + 1);
    const gpuarr *weights =
        gpuarr_from_host(ctx, data, GPUARR_F64, gpuarr_ndim(a), gpuarr_shape(a));
    free(data);
    return weights;
}

static gpuarr_tape *tape_on(const test_problem *problem, gpuarr *const *inputs)
{
    gpuarr_tape *tape = gpuarr_tape_begin();
    for (int i = 0; i < problem->count; i++)
        if (gpuarr_tape_watch(tape, inputs[i]) != GPUARR_OK)
            ck_abort_msg("%s: %s", problem->name, gpuarr_last_error());
    return tape;
}

/* Ends the tape. `y` is watched too, since it need not depend on any input. */
static void find_gradients(gpuarr_tape *tape, const test_problem *problem, gpuarr *y,
                           const gpuarr *seed, gpuarr *const *inputs, gpuarr **gradients)
{
    if (gpuarr_tape_watch(tape, y) != GPUARR_OK ||
        gpuarr_grad_seeded(tape, y, seed, problem->count, inputs, gradients) != GPUARR_OK)
        ck_abort_msg("%s: %s", problem->name, gpuarr_last_error());
    gpuarr_tape_end(tape);
}

static gpuarr *result_of(gpuarr_context *ctx, const test_problem *problem, gpuarr *const *inputs)
{
    return gpuarr_flip_axes(problem->function(ctx, (const gpuarr *const *)inputs, problem->user), 0,
                            NULL);
}

static point gradients_at(gpuarr_context *ctx, const test_problem *problem, gpuarr *const *inputs)
{
    gpuarr_tape *tape = tape_on(problem, inputs);
    gpuarr *y = result_of(ctx, problem, inputs);
    gpuarr *gradients[TEST_MOST_VARIABLES] = {0};
    find_gradients(tape, problem, y, weights_for(ctx, y, 1), inputs, gradients);
    for (int i = 0; i < problem->count; i++) {
        bool is_alike = gpuarr_dtype_of(gradients[i]) == gpuarr_dtype_of(inputs[i]) &&
                        gpuarr_ndim(gradients[i]) == gpuarr_ndim(inputs[i]);
        for (int axis = 0; is_alike && axis < gpuarr_ndim(inputs[i]); axis++)
            is_alike = gpuarr_shape(gradients[i])[axis] == gpuarr_shape(inputs[i])[axis];
        ck_assert_msg(is_alike, "%s: gradient %d has another type or shape", problem->name, i);
    }
    assert_ok(gpuarr_eval_many(problem->count, (const gpuarr *const *)gradients));
    return point_of(problem, (const gpuarr *const *)gradients);
}

static double weighted_sum(gpuarr_context *host, const test_problem *problem, const point *at)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *inputs[TEST_MOST_VARIABLES] = {0};
    make_inputs(host, problem, at, inputs);
    const gpuarr *y = result_of(host, problem, inputs);
    double sum = 0;
    if (gpuarr_item(gpuarr_sum(gpuarr_mul(y, weights_for(host, y, 1))), &sum) != GPUARR_OK)
        ck_abort_msg("%s: %s", problem->name, gpuarr_last_error());
    gpuarr_scope_end(scope, NULL);
    return sum;
}

static point differences_at(const test_problem *problem, const point *at)
{
    gpuarr_context *host = test_context(TEST_HOST);
    const point slopes = {at->size, test_alloc(at->size + 1, sizeof *slopes.elements)};
    for (int k = 0; k < at->size; k++) {
        const double middle = at->elements[k];
        at->elements[k] = middle + STEP;
        const double above = weighted_sum(host, problem, at);
        at->elements[k] = middle - STEP;
        slopes.elements[k] = (above - weighted_sum(host, problem, at)) / (2 * STEP);
        at->elements[k] = middle;
    }
    gpuarr_context_free(host);
    return slopes;
}

/* The tolerance is a share of the largest gradient, or of 1. This frees both points. */
static void compare(const test_problem *problem, const char *what, point *found, point *expected,
                    double tolerance)
{
    double scale = 1;
    for (int k = 0; k < expected->size; k++)
        scale = fmax(scale, fabs(expected->elements[k]));
    for (int k = 0; k < expected->size; k++)
        if (isinf(scale) ||
            !(fabs(found->elements[k] - expected->elements[k]) <= tolerance * scale))
            ck_abort_msg("%s: the %s for element %d of the inputs is %.10g, not %.10g",
                         problem->name, what, k, found->elements[k], expected->elements[k]);
    free(found->elements);
    free(expected->elements);
}

static void check(gpuarr_context *ctx, const test_problem *problem, const char *what)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    point at = point_of(problem, problem->inputs);
    gpuarr *inputs[TEST_MOST_VARIABLES] = {0};
    make_inputs(ctx, problem, &at, inputs);
    point found = gradients_at(ctx, problem, inputs);
    point expected = differences_at(problem, &at);
    compare(problem, what, &found, &expected, TOLERANCE);
    free(at.elements);
    gpuarr_scope_end(scope, NULL);
}

void test_check_gradients(gpuarr_context *ctx, const test_problem *problem)
{
    check(ctx, problem, "gradient");
}

/* The derivative in one direction of a problem's result, through a sine so that each rule's seed
 * depends on the inputs too. */
static const gpuarr *slope(gpuarr_context *ctx, const gpuarr *const *given, const void *user)
{
    const test_problem *problem = user;
    gpuarr *inputs[TEST_MOST_VARIABLES] = {0};
    gpuarr *gradients[TEST_MOST_VARIABLES] = {0};
    for (int i = 0; i < problem->count; i++)
        inputs[i] = gpuarr_flip_axes(given[i], 0, NULL);
    gpuarr_tape *tape = tape_on(problem, inputs);
    gpuarr *y = gpuarr_sin(result_of(ctx, problem, inputs));
    find_gradients(tape, problem, y, weights_for(ctx, y, 2), inputs, gradients);
    const gpuarr *sum = gpuarr_zeros(ctx, GPUARR_F64, 0, NULL);
    for (int i = 0; i < problem->count; i++) {
        const gpuarr *direction = weights_for(ctx, inputs[i], 3 + (uint64_t)i);
        sum = gpuarr_add(sum, gpuarr_sum(gpuarr_mul(gradients[i], direction)));
    }
    return sum;
}

void test_check_second_gradients(gpuarr_context *ctx, const test_problem *problem)
{
    test_problem second = *problem;
    second.function = slope;
    second.user = problem;
    check(ctx, &second, "second gradient");
}

void test_check_narrow_gradients(gpuarr_context *ctx, const test_problem *problem)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    point at = point_of(problem, problem->inputs);
    gpuarr *wide[TEST_MOST_VARIABLES] = {0};
    gpuarr *narrow[TEST_MOST_VARIABLES] = {0};
    make_inputs(ctx, problem, &at, wide);
    for (int i = 0; i < problem->count; i++) {
        const gpuarr *stored = gpuarr_astype(gpuarr_flip(gpuarr_transpose(wide[i])), GPUARR_F32);
        assert_ok(gpuarr_eval(stored));
        narrow[i] = gpuarr_transpose(gpuarr_flip(stored));
    }
    point expected = gradients_at(ctx, problem, wide);
    point found = gradients_at(ctx, problem, narrow);
    compare(problem, "float32 gradient", &found, &expected, NARROW_TOLERANCE);
    free(at.elements);
    gpuarr_scope_end(scope, NULL);
}
