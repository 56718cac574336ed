/* The element-wise functions of the language, which the operators stand for too. */
#include <gpuarr.h>
#include <limits.h>
#include <math.h>

#include "base/arith.h"
#include "expr/call.h"
#include "expr/convert.h"
#include "ir/dtype.h"

#define UNARY(function) "x: operand", gpuarr_apply_unary, .operation.unary = (function)
#define BINARY(function) \
    "x1: operand, x2: operand", gpuarr_apply_binary, .operation.binary = (function)
#define TERNARY(function) apply_ternary, .operation.ternary = (function)

static gpuarr_term positive(const gpuarr_call *call)
{
    gpuarr *x = call->args[0].array;
    if (gpuarr_dtype_of(x) == GPUARR_BOOL)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "positive: booleans have no sign");
    return gpuarr_array_term(x);
}

static gpuarr_term apply_ternary(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(
        call->function->operation.ternary(args[0].array, args[1].array, args[2].array));
}

/* A plain integer below the range of an integer type is no bound, which gpuarr_clip sees to. */
static gpuarr *at_least(const gpuarr *a, const gpuarr *low)
{
    if (gpuarr_is_integer(gpuarr_dtype_of(a)) && gpuarr_is_integer(gpuarr_dtype_of(low)))
        return gpuarr_clip(a, low, gpuarr_scalar_uint(UINT64_MAX));
    return gpuarr_maximum(a, low);
}

/* Far fewer places already make the scale infinite. */
static gpuarr_term round_to(const gpuarr_call *call)
{
    const int decimals = (int)gpuarr_clamp(call->args[1].integer, INT_MIN, INT_MAX);
    return gpuarr_array_term(gpuarr_round(call->args[0].array, decimals));
}

/* The bounds have two pairs of names. `a` is never weak. */
static gpuarr_term clip(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const bool are_short = !args[3].none || !args[4].none;
    if (are_short && !(args[1].none && args[2].none))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT,
                                "clip: 'min' and 'max' cannot be given with 'a_min' or 'a_max'");
    const gpuarr_call_argument *low = &args[are_short ? 3 : 1], *high = low + 1;
    gpuarr *a = gpuarr_astype(args[0].array, gpuarr_dtype_of(args[0].array));
    if (high->none)
        return gpuarr_array_term(low->none ? a : at_least(a, low->array));
    return gpuarr_array_term(gpuarr_clip(a, low->none ? a : low->array, high->array));
}

static gpuarr_term divmod(const gpuarr_call *call)
{
    const gpuarr *x1 = call->args[0].array;
    const gpuarr *x2 = call->args[1].array;
    gpuarr *const results[] = {gpuarr_floor_divide(x1, x2), gpuarr_remainder(x1, x2)};
    return gpuarr_arrays_term(call->work, 2, results);
}

static gpuarr_term astype(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_astype(call->args[0].array, call->args[1].dtype));
}

/* As in Python, plain numbers give a plain number. */
static gpuarr_term plain_if(bool is_plain, gpuarr *result)
{
    return is_plain && result ? gpuarr_item_of(result) : gpuarr_array_term(result);
}

static gpuarr_term pair(const gpuarr_call *call)
{
    gpuarr_context *ctx = call->work->ctx;
    const gpuarr_term *real = &call->args[0].term;
    const gpuarr_term *imag = &call->args[1].term;
    if (call->args[1].none)
        return plain_if(gpuarr_term_is_scalar(real), gpuarr_to_array(ctx, real, GPUARR_C128));
    return plain_if(gpuarr_term_is_scalar(real) && gpuarr_term_is_scalar(imag),
                    gpuarr_complex(gpuarr_to_operand(ctx, real), gpuarr_to_operand(ctx, imag)));
}

static gpuarr_term part(const gpuarr_call *call)
{
    const gpuarr_term *z = &call->args[0].term;
    return plain_if(gpuarr_term_is_scalar(z),
                    call->function->operation.unary(gpuarr_to_operand(call->work->ctx, z)));
}

static gpuarr_term angle(const gpuarr_call *call)
{
    gpuarr *radians = gpuarr_angle(call->args[0].array);
    return gpuarr_array_term(call->args[1].truth ? gpuarr_mul(radians, gpuarr_scalar(180 / M_PI))
                                                 : radians);
}

const gpuarr_function gpuarr_elementwise_functions[] = {
    {"add", BINARY(gpuarr_add)},
    {"subtract", BINARY(gpuarr_sub)},
    {"multiply", BINARY(gpuarr_mul)},
    {"divide", BINARY(gpuarr_div)},
    {"true_divide", BINARY(gpuarr_div)},
    {"floor_divide", BINARY(gpuarr_floor_divide)},
    {"remainder", BINARY(gpuarr_remainder)},
    {"mod", BINARY(gpuarr_remainder)},
    {"divmod", "x1: operand, x2: operand", divmod, {0}},
    {"power", BINARY(gpuarr_pow)},
    {"pow", BINARY(gpuarr_pow)},
    {"positive", "x: operand", positive, {0}},
    {"negative", UNARY(gpuarr_neg)},
    {"absolute", UNARY(gpuarr_abs)},
    {"abs", UNARY(gpuarr_abs)},
    {"square", UNARY(gpuarr_square)},
    {"sign", UNARY(gpuarr_sign)},
    {"floor", UNARY(gpuarr_floor)},
    {"ceil", UNARY(gpuarr_ceil)},
    {"trunc", UNARY(gpuarr_trunc)},
    {"rint", UNARY(gpuarr_rint)},
    {"fma", "x1: operand, x2: operand, x3: operand", TERNARY(gpuarr_fma)},
    {"round", "a, decimals: int = 0", round_to, {0}},
    {"around", "a, decimals: int = 0", round_to, {0}},
    {"clip",
     "a: operand, a_min: operand = None, a_max: operand = None, *, min: operand = None, "
     "max: operand = None",
     clip,
     {0}},
    {"minimum", BINARY(gpuarr_minimum)},
    {"maximum", BINARY(gpuarr_maximum)},

    {"equal", BINARY(gpuarr_equal)},
    {"not_equal", BINARY(gpuarr_not_equal)},
    {"less", BINARY(gpuarr_less)},
    {"less_equal", BINARY(gpuarr_less_equal)},
    {"greater", BINARY(gpuarr_greater)},
    {"greater_equal", BINARY(gpuarr_greater_equal)},

    {"isnan", UNARY(gpuarr_isnan)},
    {"isinf", UNARY(gpuarr_isinf)},
    {"isfinite", UNARY(gpuarr_isfinite)},

    {"logical_and", BINARY(gpuarr_logical_and)},
    {"logical_or", BINARY(gpuarr_logical_or)},
    {"logical_xor", BINARY(gpuarr_logical_xor)},
    {"logical_not", UNARY(gpuarr_logical_not)},
    {"left_shift", BINARY(gpuarr_left_shift)},
    {"right_shift", BINARY(gpuarr_right_shift)},
    {"bitwise_left_shift", BINARY(gpuarr_left_shift)},
    {"bitwise_right_shift", BINARY(gpuarr_right_shift)},
    {"bitwise_and", BINARY(gpuarr_bitwise_and)},
    {"bitwise_or", BINARY(gpuarr_bitwise_or)},
    {"bitwise_xor", BINARY(gpuarr_bitwise_xor)},
    {"invert", UNARY(gpuarr_invert)},
    {"bitwise_invert", UNARY(gpuarr_invert)},
    {"bitwise_not", UNARY(gpuarr_invert)},

    {"sqrt", UNARY(gpuarr_sqrt)},
    {"exp", UNARY(gpuarr_exp)},
    {"log", UNARY(gpuarr_log)},
    {"sin", UNARY(gpuarr_sin)},
    {"cos", UNARY(gpuarr_cos)},
    {"tan", UNARY(gpuarr_tan)},
    {"tanh", UNARY(gpuarr_tanh)},
    {"cbrt", UNARY(gpuarr_cbrt)},
    {"exp2", UNARY(gpuarr_exp2)},
    {"expm1", UNARY(gpuarr_expm1)},
    {"log2", UNARY(gpuarr_log2)},
    {"log10", UNARY(gpuarr_log10)},
    {"log1p", UNARY(gpuarr_log1p)},
    {"erf", UNARY(gpuarr_erf)},
    {"arcsin", UNARY(gpuarr_arcsin)},
    {"arccos", UNARY(gpuarr_arccos)},
    {"arctan", UNARY(gpuarr_arctan)},
    {"sinh", UNARY(gpuarr_sinh)},
    {"cosh", UNARY(gpuarr_cosh)},
    {"arcsinh", UNARY(gpuarr_arcsinh)},
    {"arccosh", UNARY(gpuarr_arccosh)},
    {"arctanh", UNARY(gpuarr_arctanh)},
    {"asin", UNARY(gpuarr_arcsin)},
    {"acos", UNARY(gpuarr_arccos)},
    {"atan", UNARY(gpuarr_arctan)},
    {"asinh", UNARY(gpuarr_arcsinh)},
    {"acosh", UNARY(gpuarr_arccosh)},
    {"atanh", UNARY(gpuarr_arctanh)},
    {"arctan2", BINARY(gpuarr_arctan2)},
    {"atan2", BINARY(gpuarr_arctan2)},
    {"hypot", BINARY(gpuarr_hypot)},
    {"sigmoid", UNARY(gpuarr_sigmoid)},
    {"relu", UNARY(gpuarr_relu)},
    {"gelu", UNARY(gpuarr_gelu)},

    {"complex", "real: any, imag: any = None", pair, {0}},
    {"real", "val: any", part, .operation.unary = gpuarr_real},
    {"imag", "val: any", part, .operation.unary = gpuarr_imag},
    {"conj", UNARY(gpuarr_conj)},
    {"conjugate", UNARY(gpuarr_conj)},
    {"angle", "z, deg: bool = False", angle, {0}},

    {"astype", "x: operand, dtype: dtype", astype, {0}},
    {0},
};
