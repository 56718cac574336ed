/* The element-wise operations. What each computes is in ir/ops.def. */
#include <gpuarr.h>
#include <math.h>
#include <stdlib.h>

#include "host/host.h"
#include "ops/compose.h"
#include "ops/map.h"

/* What Python writes as an operator, and what NumPy has as a function. */
#define OPERATOR(name, op, ...) \
    gpuarr_map_result(name, GPUARR_OP_##op, true, (const gpuarr *[]){__VA_ARGS__})
#define FUNCTION(name, op, ...) \
    gpuarr_map_result(name, GPUARR_OP_##op, false, (const gpuarr *[]){__VA_ARGS__})

gpuarr *gpuarr_astype(const gpuarr *a, gpuarr_dtype dtype)
{
    if (!a)
        return GPUARR_PASS_NULL("astype");
    gpuarr_node *node = a->node;
    if (gpuarr_check_shape("astype", dtype, node->rank, node->shape) != GPUARR_OK)
        return NULL;
    if (node->kind == GPUARR_NODE_CONSTANT && !node->ctx)
        return gpuarr_result(
            "astype", gpuarr_node_constant(NULL, gpuarr_value_cast(node->value, node->dtype, dtype),
                                           dtype, node->rank, node->shape));
    /* As in NumPy, casting a view to its own type is the way to make it dense. */
    const bool is_same = node->dtype == dtype && node->kind != GPUARR_NODE_VIEW;
    return gpuarr_result("astype", is_same ? gpuarr_node_retain(node)
                                           : gpuarr_node_cast(node->ctx, node, dtype));
}

static gpuarr_node *square(const gpuarr_map_call *like, gpuarr_node *base)
{
    return base ? gpuarr_map_like(like, GPUARR_OP_MUL, base, gpuarr_node_retain(base)) : NULL;
}

static gpuarr_node *one_like(const gpuarr_map_call *like)
{
    const gpuarr_value one = gpuarr_value_cast((gpuarr_value){.b8 = 1}, GPUARR_BOOL, like->working);
    return gpuarr_node_constant(like->ctx, one, like->working, like->rank, like->shape);
}

/* Small constant powers are multiplications, and 0.5 is a square root, as in NumPy. */
static gpuarr_node *constant_power(const gpuarr_map_call *map, double exponent)
{
    gpuarr_node *base = map->operands[0];
    /* A constant would leave a tape. */
    if (exponent == 0 && !(base->stamp && gpuarr_is_float(map->working)))
        return one_like(map);
    if (exponent == 1)
        return gpuarr_map_like(map, GPUARR_OP_CAST, gpuarr_node_retain(base), NULL);
    if (exponent == 2)
        return square(map, gpuarr_node_retain(base));
    if (exponent == 3)
        return gpuarr_map_like(map, GPUARR_OP_MUL, square(map, gpuarr_node_retain(base)),
                               gpuarr_node_retain(base));
    if (exponent == 4)
        return square(map, square(map, gpuarr_node_retain(base)));
    if (exponent == 0.5)
        return gpuarr_map_like(map, GPUARR_OP_SQRT, gpuarr_node_retain(base), NULL);
    if (exponent == -1)
        return gpuarr_map_like(map, GPUARR_OP_DIV, one_like(map), gpuarr_node_retain(base));
    return gpuarr_map_node(map);
}

gpuarr *gpuarr_pow(const gpuarr *a, const gpuarr *b)
{
    gpuarr_map_call map;
    if (gpuarr_map_init(&map, "pow", GPUARR_OP_POW, true, (const gpuarr *[]){a, b}) != GPUARR_OK)
        return NULL;
    const gpuarr_node *power = map.operands[1];
    if (power->kind != GPUARR_NODE_CONSTANT || power->size == 0 || map.weak)
        return gpuarr_result("pow", gpuarr_map_node(&map));
    const gpuarr_dtype dtype = map.working;
    const gpuarr_value parts =
        gpuarr_value_cast(gpuarr_value_cast(power->value, power->dtype, dtype), dtype, GPUARR_C128);
    const double exponent = parts.c128[1] == 0 ? parts.c128[0] : NAN;
    if (exponent < 0 && !gpuarr_is_inexact(dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "pow: integers cannot be raised to the negative power %.0f",
                                exponent);
    /* Several multiplications are still one operation, after which float16 is rounded. */
    if (exponent == 3 || exponent == 4)
        map.working = gpuarr_computing_dtype(dtype);
    gpuarr_node *base = gpuarr_node_retain(map.operands[0]);
    base = map.operands[0] = base->weak ? gpuarr_map_cast(base, dtype) : base;
    gpuarr_node *node = base ? gpuarr_map_cast(constant_power(&map, exponent), dtype) : NULL;
    gpuarr_node_release(base);
    return gpuarr_result("pow", node);
}

/* No type holds both uint64 and a signed integer. Where that is negative its sign decides, and
 * elsewhere it is a uint64 too. */
static gpuarr_node *compare_across_signs(gpuarr_map_call *map)
{
    const int side = map->operands[0]->dtype == GPUARR_U64;
    gpuarr_value samples[3] = {0};
    samples[side].i64 = -1;
    const bool if_negative = gpuarr_host_apply(map->op, GPUARR_I64, samples).b8;

    map->working = GPUARR_U64;
    gpuarr_node *as_unsigned = gpuarr_map_node(map);
    map->working = GPUARR_I64;
    gpuarr_node *sign =
        gpuarr_map_like(map, if_negative ? GPUARR_OP_LESS : GPUARR_OP_GREATER_EQUAL,
                        gpuarr_node_retain(map->operands[side]),
                        gpuarr_node_constant(NULL, (gpuarr_value){0}, GPUARR_I64, 0, NULL));
    map->working = GPUARR_BOOL;
    return gpuarr_map_like(map, if_negative ? GPUARR_OP_OR : GPUARR_OP_AND, sign, as_unsigned);
}

static gpuarr *compare(gpuarr_op op, const gpuarr *a, const gpuarr *b)
{
    const char *operation = gpuarr_ops[op].name;
    gpuarr_map_call map;
    if (gpuarr_map_init(&map, operation, op, true, (const gpuarr *[]){a, b}) != GPUARR_OK)
        return NULL;
    const bool would_round = map.working == GPUARR_F64 &&
                             gpuarr_is_integer(map.operands[0]->dtype) &&
                             gpuarr_is_integer(map.operands[1]->dtype);
    return gpuarr_result(operation,
                         would_round ? compare_across_signs(&map) : gpuarr_map_node(&map));
}

gpuarr *gpuarr_add(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("add", ADD, a, b);
}

gpuarr *gpuarr_sub(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("sub", SUB, a, b);
}

gpuarr *gpuarr_mul(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("mul", MUL, a, b);
}

gpuarr *gpuarr_div(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("div", DIV, a, b);
}

gpuarr *gpuarr_floor_divide(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("floor_divide", FLOOR_DIVIDE, a, b);
}

gpuarr *gpuarr_remainder(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("remainder", REMAINDER, a, b);
}

gpuarr *gpuarr_neg(const gpuarr *a)
{
    return OPERATOR("neg", NEG, a);
}

gpuarr *gpuarr_minimum(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("minimum", MINIMUM, a, b);
}

gpuarr *gpuarr_maximum(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("maximum", MAXIMUM, a, b);
}

gpuarr *gpuarr_equal(const gpuarr *a, const gpuarr *b)
{
    return compare(GPUARR_OP_EQUAL, a, b);
}

gpuarr *gpuarr_not_equal(const gpuarr *a, const gpuarr *b)
{
    return compare(GPUARR_OP_NOT_EQUAL, a, b);
}

gpuarr *gpuarr_less(const gpuarr *a, const gpuarr *b)
{
    return compare(GPUARR_OP_LESS, a, b);
}

gpuarr *gpuarr_less_equal(const gpuarr *a, const gpuarr *b)
{
    return compare(GPUARR_OP_LESS_EQUAL, a, b);
}

gpuarr *gpuarr_greater(const gpuarr *a, const gpuarr *b)
{
    return compare(GPUARR_OP_GREATER, a, b);
}

gpuarr *gpuarr_greater_equal(const gpuarr *a, const gpuarr *b)
{
    return compare(GPUARR_OP_GREATER_EQUAL, a, b);
}

gpuarr *gpuarr_bitwise_and(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("bitwise_and", AND, a, b);
}

gpuarr *gpuarr_bitwise_or(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("bitwise_or", OR, a, b);
}

gpuarr *gpuarr_bitwise_xor(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("bitwise_xor", XOR, a, b);
}

gpuarr *gpuarr_invert(const gpuarr *a)
{
    return OPERATOR("invert", INVERT, a);
}

gpuarr *gpuarr_where(const gpuarr *condition, const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("where", WHERE, condition, a, b);
}

gpuarr *gpuarr_sqrt(const gpuarr *a)
{
    return FUNCTION("sqrt", SQRT, a);
}

gpuarr *gpuarr_exp(const gpuarr *a)
{
    return FUNCTION("exp", EXP, a);
}

gpuarr *gpuarr_log(const gpuarr *a)
{
    return FUNCTION("log", LOG, a);
}

gpuarr *gpuarr_sin(const gpuarr *a)
{
    return FUNCTION("sin", SIN, a);
}

gpuarr *gpuarr_cos(const gpuarr *a)
{
    return FUNCTION("cos", COS, a);
}

gpuarr *gpuarr_tan(const gpuarr *a)
{
    return FUNCTION("tan", TAN, a);
}

gpuarr *gpuarr_tanh(const gpuarr *a)
{
    return FUNCTION("tanh", TANH, a);
}

gpuarr *gpuarr_sigmoid(const gpuarr *a)
{
    return FUNCTION("sigmoid", SIGMOID, a);
}

gpuarr *gpuarr_gelu(const gpuarr *a)
{
    return FUNCTION("gelu", GELU, a);
}

gpuarr *gpuarr_relu(const gpuarr *a)
{
    return FUNCTION("relu", RELU, a);
}

gpuarr *gpuarr_square(const gpuarr *a)
{
    return FUNCTION("square", SQUARE, a);
}

gpuarr *gpuarr_sign(const gpuarr *a)
{
    return FUNCTION("sign", SIGN, a);
}

gpuarr *gpuarr_floor(const gpuarr *a)
{
    return FUNCTION("floor", FLOOR, a);
}

gpuarr *gpuarr_ceil(const gpuarr *a)
{
    return FUNCTION("ceil", CEIL, a);
}

gpuarr *gpuarr_trunc(const gpuarr *a)
{
    return FUNCTION("trunc", TRUNC, a);
}

gpuarr *gpuarr_rint(const gpuarr *a)
{
    return FUNCTION("rint", RINT, a);
}

/* By NumPy's steps, whose roundings decide the ties. */
static const gpuarr *round_real(const gpuarr *a, int decimals)
{
    double power = 1;
    for (int64_t left = llabs(decimals); left > 0 && isfinite(power); left--)
        power *= 10;
    const gpuarr *scale = gpuarr_scalar(power);
    return decimals > 0 ? gpuarr_div(gpuarr_rint(gpuarr_mul(a, scale)), scale)
                        : gpuarr_mul(gpuarr_rint(gpuarr_div(a, scale)), scale);
}

static const gpuarr *round_to(const gpuarr *a, int decimals)
{
    const gpuarr_dtype dtype = a->node->dtype;
    if (gpuarr_is_integer(dtype))
        return decimals >= 0 ? a : gpuarr_as(round_real(a, decimals), dtype);
    if (decimals == 0)
        return gpuarr_rint(a);
    if (dtype == GPUARR_BOOL)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "bool cannot be rounded to %d decimals",
                                decimals);
    return gpuarr_is_complex(dtype) ? gpuarr_complex(round_real(gpuarr_real(a), decimals),
                                                     round_real(gpuarr_imag(a), decimals))
                                    : round_real(a, decimals);
}

gpuarr *gpuarr_round(const gpuarr *a, int decimals)
{
    gpuarr_scope *scope = gpuarr_compose_begin("round", 1, &a);
    return scope ? gpuarr_compose_end("round", scope, round_to(a, decimals)) : NULL;
}

gpuarr *gpuarr_isnan(const gpuarr *a)
{
    return FUNCTION("isnan", ISNAN, a);
}

gpuarr *gpuarr_isinf(const gpuarr *a)
{
    return FUNCTION("isinf", ISINF, a);
}

gpuarr *gpuarr_isfinite(const gpuarr *a)
{
    return FUNCTION("isfinite", ISFINITE, a);
}

gpuarr *gpuarr_logical_not(const gpuarr *a)
{
    return FUNCTION("logical_not", LOGICAL_NOT, a);
}

gpuarr *gpuarr_exp2(const gpuarr *a)
{
    return FUNCTION("exp2", EXP2, a);
}

gpuarr *gpuarr_expm1(const gpuarr *a)
{
    return FUNCTION("expm1", EXPM1, a);
}

gpuarr *gpuarr_log2(const gpuarr *a)
{
    return FUNCTION("log2", LOG2, a);
}

gpuarr *gpuarr_log10(const gpuarr *a)
{
    return FUNCTION("log10", LOG10, a);
}

gpuarr *gpuarr_log1p(const gpuarr *a)
{
    return FUNCTION("log1p", LOG1P, a);
}

gpuarr *gpuarr_cbrt(const gpuarr *a)
{
    return FUNCTION("cbrt", CBRT, a);
}

gpuarr *gpuarr_erf(const gpuarr *a)
{
    return FUNCTION("erf", ERF, a);
}

gpuarr *gpuarr_arcsin(const gpuarr *a)
{
    return FUNCTION("arcsin", ARCSIN, a);
}

gpuarr *gpuarr_arccos(const gpuarr *a)
{
    return FUNCTION("arccos", ARCCOS, a);
}

gpuarr *gpuarr_arctan(const gpuarr *a)
{
    return FUNCTION("arctan", ARCTAN, a);
}

gpuarr *gpuarr_sinh(const gpuarr *a)
{
    return FUNCTION("sinh", SINH, a);
}

gpuarr *gpuarr_cosh(const gpuarr *a)
{
    return FUNCTION("cosh", COSH, a);
}

gpuarr *gpuarr_arcsinh(const gpuarr *a)
{
    return FUNCTION("arcsinh", ARCSINH, a);
}

gpuarr *gpuarr_arccosh(const gpuarr *a)
{
    return FUNCTION("arccosh", ARCCOSH, a);
}

gpuarr *gpuarr_arctanh(const gpuarr *a)
{
    return FUNCTION("arctanh", ARCTANH, a);
}

gpuarr *gpuarr_logical_and(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("logical_and", LOGICAL_AND, a, b);
}

gpuarr *gpuarr_logical_or(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("logical_or", LOGICAL_OR, a, b);
}

gpuarr *gpuarr_logical_xor(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("logical_xor", LOGICAL_XOR, a, b);
}

gpuarr *gpuarr_left_shift(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("left_shift", LEFT_SHIFT, a, b);
}

gpuarr *gpuarr_right_shift(const gpuarr *a, const gpuarr *b)
{
    return OPERATOR("right_shift", RIGHT_SHIFT, a, b);
}

gpuarr *gpuarr_hypot(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("hypot", HYPOT, a, b);
}

gpuarr *gpuarr_arctan2(const gpuarr *a, const gpuarr *b)
{
    return FUNCTION("arctan2", ARCTAN2, a, b);
}

gpuarr *gpuarr_fma(const gpuarr *a, const gpuarr *b, const gpuarr *c)
{
    return FUNCTION("fma", FMA, a, b, c);
}

/* Whether a bound is a weak integer beyond the range of `a`'s type, on its own side. */
static bool is_idle(const gpuarr *bound, const gpuarr *a, bool is_low)
{
    const gpuarr_node *node = bound->node;
    return node->weak && !a->node->weak && gpuarr_is_integer(node->dtype) &&
           !gpuarr_value_fits(node->value, node->dtype, a->node->dtype) &&
           (node->dtype == GPUARR_I64 && node->value.i64 < 0) == is_low;
}

gpuarr *gpuarr_clip(const gpuarr *a, const gpuarr *low, const gpuarr *high)
{
    if (!a || !low || !high)
        return GPUARR_PASS_NULL("clip");
    if (is_idle(low, a, true))
        low = a;
    return is_idle(high, a, false) ? FUNCTION("clip", MAXIMUM, a, low)
                                   : FUNCTION("clip", CLIP, a, low, high);
}
