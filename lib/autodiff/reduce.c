/* The rules of reductions, and of the operations on them whose steps would give a gradient that is
 * wasteful, inexact or NaN. */
#include "autodiff/node_rules.h"

#define N(x) gpuarr_scalar(x)

/* A reduction, with its result and that one's gradient in the rank of its operand. */
typedef struct reduced {
    const gpuarr *x, *y, *g; /* the first two only if they were kept */
    int count;
    int axes[GPUARR_MAX_DIMS];
} reduced;

#define OVER(r) (r)->count, (r)->axes, true

static reduced restore_axes(const gpuarr_backward *step, uint32_t axes)
{
    const gpuarr_form *input = step->wanted[0];
    reduced r = {.x = gpuarr_widened(step->inputs[0])};
    int64_t shape[GPUARR_MAX_DIMS];
    for (int axis = 0; axis < input->rank; axis++) {
        shape[axis] = axes >> axis & 1 ? 1 : input->shape[axis];
        if (axes >> axis & 1)
            r.axes[r.count++] = axis;
    }
    const gpuarr_form kept = {.rank = input->rank, .shape = shape};
    r.y = step->outputs[0] ? gpuarr_shaped_as(gpuarr_widened(step->outputs[0]), &kept) : NULL;
    r.g = gpuarr_shaped_as(step->seeds[0], &kept);
    return r;
}

static const gpuarr *is_zero(const gpuarr *a)
{
    return gpuarr_equal(a, N(0));
}

/* Ties share the gradient evenly. If the result is NaN, the NaNs do. */
static const gpuarr *of_extreme(const reduced *r)
{
    if (!r->g)
        return NULL;
    const gpuarr *wins = gpuarr_logical_or(gpuarr_equal(r->x, r->y), gpuarr_isnan(r->x));
    const gpuarr *ties = gpuarr_sum_axes(gpuarr_as(wins, gpuarr_dtype_of(r->g)), OVER(r));
    return gpuarr_where(wins, gpuarr_div(r->g, ties), N(0));
}

/* The product of the others: of those that are not 0, times that of those that are. A lone one of
 * these is written as their sum, which is 0 too, but has the right derivative. */
static const gpuarr *of_product(const reduced *r)
{
    const gpuarr *zero = is_zero(r->x);
    const gpuarr *factors = gpuarr_where(zero, N(1), r->x);
    const gpuarr *zeros = gpuarr_where(zero, r->x, N(0));
    const gpuarr *others = gpuarr_sub(gpuarr_sum_axes(zero, OVER(r)), zero);
    const gpuarr *lone = gpuarr_where(gpuarr_equal(others, gpuarr_scalar_int(1)),
                                      gpuarr_sub(gpuarr_sum_axes(zeros, OVER(r)), zeros), N(0));
    const gpuarr *rest = gpuarr_div(gpuarr_prod_axes(factors, OVER(r)), factors);
    return gpuarr_mul(r->g, gpuarr_mul(rest, gpuarr_where(others, lone, N(1))));
}

static const gpuarr *deviations(const reduced *r)
{
    return gpuarr_sub(r->x, gpuarr_mean_axes(r->x, OVER(r)));
}

static const gpuarr *gradient_of(const gpuarr_node_details *how, const reduced *r)
{
    switch (how->reduction) {
    case GPUARR_REDUCE_SUM:
        return r->g;
    case GPUARR_REDUCE_MEAN:
        return gpuarr_div(r->g, N(how->divisor));
    case GPUARR_REDUCE_VAR:
        return gpuarr_mul(deviations(r), gpuarr_mul(r->g, N(2 / how->divisor)));
    case GPUARR_REDUCE_STD:
        return gpuarr_mul(deviations(r),
                          gpuarr_quotient_or_zero(r->g, gpuarr_mul(r->y, N(how->divisor))));
    case GPUARR_REDUCE_PROD:
        return of_product(r);
    default:
        return of_extreme(r);
    }
}

static void reduction(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_node_details *how = step->details;
    const reduced r = restore_axes(step, how->axes);
    gradients[0] = gradient_of(how, &r);
}

enum {
    X = GPUARR_NEEDS_FIRST,
    Y = GPUARR_NEEDS_OUTPUTS
};

const gpuarr_derivative gpuarr_reduce_derivatives[GPUARR_REDUCTION_COUNT] = {
    [GPUARR_REDUCE_SUM] = {NULL, reduction, {0}},
    [GPUARR_REDUCE_MEAN] = {NULL, reduction, {0}},
    [GPUARR_REDUCE_VAR] = {NULL, reduction, {X}},
    [GPUARR_REDUCE_STD] = {NULL, reduction, {X | Y}},
    [GPUARR_REDUCE_PROD] = {NULL, reduction, {X}},
    [GPUARR_REDUCE_MIN] = {NULL, reduction, {X | Y}},
    [GPUARR_REDUCE_MAX] = {NULL, reduction, {X | Y}},
};

/* Primitives, whose details are a gpuarr_over_details */

/* One whose result has its operand's shape. */
static reduced along_rows(const gpuarr_backward *step)
{
    const gpuarr_over_details *over = step->details;
    reduced r = {.y = gpuarr_widened(step->outputs[0]), .g = step->seeds[0]};
    for (int axis = 0; axis < step->wanted[0]->rank; axis++)
        if (over->axes >> axis & 1)
            r.axes[r.count++] = axis;
    return r;
}

static void softmax(const gpuarr_backward *step, const gpuarr **gradients)
{
    const reduced r = along_rows(step);
    gradients[0] =
        gpuarr_mul(r.y, gpuarr_sub(r.g, gpuarr_sum_axes(gpuarr_mul(r.g, r.y), OVER(&r))));
}

static void log_softmax(const gpuarr_backward *step, const gpuarr **gradients)
{
    const reduced r = along_rows(step);
    gradients[0] = gpuarr_sub(r.g, gpuarr_mul(gpuarr_exp(r.y), gpuarr_sum_axes(r.g, OVER(&r))));
}

/* exp(x - y) is the same, but would carry the rounding of a large y. */
static void logsumexp(const gpuarr_backward *step, const gpuarr **gradients)
{
    const reduced r = restore_axes(step, ((const gpuarr_over_details *)step->details)->axes);
    gradients[0] = gpuarr_mul(r.g, gpuarr_exp(gpuarr_log_softmax_axes(r.x, r.count, r.axes)));
}

/* sign(x) (|x| / y)^(order - 1), and 0 where x or y is. */
static void norm(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_over_details *over = step->details;
    const reduced r = restore_axes(step, over->axes);
    if (over->order == 2) {
        gradients[0] = gpuarr_mul(r.x, gpuarr_quotient_or_zero(r.g, r.y));
        return;
    }
    const gpuarr *share = gpuarr_quotient_or_zero(gpuarr_abs(r.x), r.y);
    const gpuarr *zero = is_zero(share);
    const gpuarr *power = gpuarr_pow(gpuarr_where(zero, N(1), share), N(over->order - 1));
    gradients[0] = gpuarr_where(zero, N(0), gpuarr_mul(gpuarr_mul(r.g, gpuarr_sign(r.x)), power));
}

/* Each edge lies its own fraction of the way from the least element to the greatest. */
static void bin_edges(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *g = step->seeds[0], *x = gpuarr_flat(gpuarr_widened(step->inputs[0]));
    const gpuarr *way = gpuarr_linspace(step->ctx, 0, 1, gpuarr_size(g), true, gpuarr_dtype_of(g));
    const gpuarr *to_high = gpuarr_dot(g, way);
    const reduced high = {x, gpuarr_max(x), to_high, .count = 1};
    const reduced low = {x, gpuarr_min(x), gpuarr_sub(gpuarr_sum(g), to_high), .count = 1};
    gradients[0] =
        gpuarr_shaped_as(gpuarr_add(of_extreme(&low), of_extreme(&high)), step->wanted[0]);
}

/* The weight between two sorted elements grows with q, by the factor in the details. */
static void quantile_weights(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *g = gpuarr_mul(step->seeds[0], N(*(const double *)step->details));
    gradients[0] = gpuarr_shaped_as(g, step->wanted[0]);
}

const gpuarr_derivative gpuarr_summary_derivatives[] = {
    {"softmax", softmax, {Y}},
    {"log_softmax", log_softmax, {Y}},
    {"logsumexp", logsumexp, {X}},
    {"norm", norm, {X | Y}},
    {"histogram_bin_edges", bin_edges, {X}},
    {"quantile_weights", quantile_weights, {0}},
    {"without_slope", NULL, {GPUARR_IS_FLAT}},
    {0},
};
