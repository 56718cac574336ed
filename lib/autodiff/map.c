/* The rules of the element-wise operations, which are the rows of map.def. */
#include <math.h>

#include "autodiff/node_rules.h"

/* The words of the rows */

typedef gpuarr *unary(const gpuarr *);
typedef gpuarr *binary(const gpuarr *, const gpuarr *);

static unary *const neg = gpuarr_neg;
static binary *const add = gpuarr_add, *const sub = gpuarr_sub, *const mul = gpuarr_mul,
                     *const over = gpuarr_div, *const both = gpuarr_logical_and;

#define N(x) gpuarr_scalar(x)

static const gpuarr *only(const gpuarr *condition, const gpuarr *g)
{
    return gpuarr_where(condition, g, N(0));
}

static const gpuarr *unless(const gpuarr *condition, const gpuarr *g)
{
    return gpuarr_where(condition, N(0), g);
}

static const gpuarr *is_zero(const gpuarr *a)
{
    return gpuarr_equal(a, N(0));
}

/* A divisor for a dividend that is 0 wherever `a` is. */
static const gpuarr *or_one(const gpuarr *a)
{
    return gpuarr_where(is_zero(a), N(1), a);
}

/* As a product, this does not cancel next to 1. */
static const gpuarr *one_less_square(const gpuarr *a)
{
    return mul(sub(N(1), a), add(N(1), a));
}

/* As a product of roots, this does not overflow either. */
static const gpuarr *root_of_square_less_one(const gpuarr *a)
{
    const gpuarr *size = gpuarr_abs(a);
    return mul(gpuarr_sqrt(sub(size, N(1))), gpuarr_sqrt(add(size, N(1))));
}

/* a / (a^2 + b^2), which does not overflow, and is 0 at the origin. */
static const gpuarr *over_squares(const gpuarr *a, const gpuarr *b)
{
    const gpuarr *radius = or_one(gpuarr_hypot(a, b));
    return over(over(a, radius), radius);
}

static const gpuarr *with_sign_of(const gpuarr *a, const gpuarr *g)
{
    return gpuarr_where(gpuarr_greater(a, N(0)), g, only(gpuarr_less(a, N(0)), neg(g)));
}

static const gpuarr *share_of_greater(const gpuarr *g, const gpuarr *a, const gpuarr *b)
{
    return unless(gpuarr_less(a, b), gpuarr_where(gpuarr_equal(a, b), mul(g, N(0.5)), g));
}

/* b a^(b - 1), which is 0 where b is, even if a is 0 or NaN. A constant exponent stays one, so that
 * a small one is still multiplied out. */
static const gpuarr *slope_of_power(const gpuarr *a, const gpuarr *b)
{
    if (b && b->node->kind == GPUARR_NODE_CONSTANT) {
        const double exponent = gpuarr_value_cast(b->node->value, b->node->dtype, GPUARR_F64).f64;
        return mul(b, gpuarr_pow(a, N(exponent == 0 ? 0 : exponent - 1)));
    }
    const gpuarr *has_no_inverse = gpuarr_logical_or(is_zero(a), gpuarr_isnan(a));
    return mul(b, gpuarr_pow(a, unless(both(has_no_inverse, is_zero(b)), sub(b, N(1)))));
}

/* 0^b does not change with b, unless that is negative. */
static const gpuarr *log_of_base(const gpuarr *a, const gpuarr *b)
{
    return gpuarr_log(gpuarr_where(both(is_zero(a), gpuarr_greater_equal(b, N(0))), N(1), a));
}

/* The normal distribution's share below `a`, and `a` times its density there. */
static const gpuarr *slope_of_gelu(const gpuarr *a)
{
    const gpuarr *t = mul(a, N(M_SQRT1_2));
    const gpuarr *bell = mul(mul(t, N(M_2_SQRTPI)), gpuarr_exp(neg(mul(t, t))));
    return mul(N(0.5), add(add(N(1), gpuarr_erf(t)), bell));
}

/* The table, once for its forms and once for what they read */

typedef struct terms {
    const gpuarr *operands[3], *result, *seed;
} terms;

/* NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size): a table. */
static const gpuarr *gradient_of(gpuarr_op op, int operand, const terms *t)
{
    const gpuarr *a = t->operands[0], *b = t->operands[1], *c = t->operands[2];
    const gpuarr *y = t->result, *g = t->seed;
#define BY(reads, form) form
#define FLAT NULL
#define RULE(id, first, second, third) \
    case GPUARR_OP_##id:               \
        return operand == 0 ? (first) : operand == 1 ? (second) : (third);
    switch (op) {
#include "autodiff/map.def" /* NOLINT(bugprone-branch-clone) */
    default:
        return NULL;
    }
#undef RULE
#undef FLAT
#undef BY
}

static void apply(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_node_details *map = step->details;
    terms t = {.result = step->outputs[0], .seed = step->seeds[0]};
    for (int i = 0; i < step->input_count; i++)
        if (step->inputs[i])
            t.operands[i] =
                gpuarr_as(step->inputs[i], gpuarr_op_operand_dtype(map->op, map->working, i));
    for (int i = 0; i < step->input_count; i++)
        if (step->wanted[i])
            gradients[i] = gradient_of(map->op, i, &t);
}

enum {
    A = GPUARR_NEEDS_FIRST,
    B = GPUARR_NEEDS_SECOND,
    C = GPUARR_NEEDS_OTHERS,
    Y = GPUARR_NEEDS_OUTPUTS
};

const gpuarr_derivative gpuarr_map_derivatives[GPUARR_OP_COUNT] = {
#define BY(reads, form) (reads)
#define FLAT GPUARR_IS_FLAT
#define RULE(id, first, second, third) [GPUARR_OP_##id] = {NULL, apply, {first, second, third}},
#include "autodiff/map.def"
};
