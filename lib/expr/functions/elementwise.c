/* The element-wise functions of the language, which the operators stand for too. */
#include <gpuarr.h>

#include "expr/call.h"

#define UNARY(function) "x: operand", gpuarr_apply_unary, .operation.unary = (function)
#define BINARY(function) \
    "x1: operand, x2: operand", gpuarr_apply_binary, .operation.binary = (function)

static gpuarr_term positive(const gpuarr_call *call)
{
    gpuarr *x = call->args[0].array;
    if (gpuarr_dtype_of(x) == GPUARR_BOOL)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "positive: booleans have no sign");
    return gpuarr_array_term(x);
}

static gpuarr_term where(const gpuarr_call *call)
{
    const gpuarr_argument *args = call->args;
    return gpuarr_array_term(gpuarr_where(args[0].array, args[1].array, args[2].array));
}

static gpuarr_term divmod(const gpuarr_call *call)
{
    const gpuarr *x1 = call->args[0].array;
    const gpuarr *x2 = call->args[1].array;
    const gpuarr_term results[] = {gpuarr_array_term(gpuarr_floor_divide(x1, x2)),
                                   gpuarr_array_term(gpuarr_remainder(x1, x2))};
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, 2, results);
}

static gpuarr_term astype(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_astype(call->args[0].array, call->args[1].dtype));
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
    {"minimum", BINARY(gpuarr_minimum)},
    {"maximum", BINARY(gpuarr_maximum)},

    {"equal", BINARY(gpuarr_equal)},
    {"not_equal", BINARY(gpuarr_not_equal)},
    {"less", BINARY(gpuarr_less)},
    {"less_equal", BINARY(gpuarr_less_equal)},
    {"greater", BINARY(gpuarr_greater)},
    {"greater_equal", BINARY(gpuarr_greater_equal)},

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
    {"sigmoid", UNARY(gpuarr_sigmoid)},
    {"relu", UNARY(gpuarr_relu)},

    {"where", "condition: operand, x: operand, y: operand", where, {0}},
    {"astype", "x: operand, dtype: dtype", astype, {0}},
    {0},
};
