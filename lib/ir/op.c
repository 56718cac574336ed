/* The table of operations, with their forms as text. */
#include "ir/op.h"

#define IS(...) "return " #__VA_ARGS__ ";"
#define VIA(...) "return " #__VA_ARGS__ ";"
#define DO(...) #__VA_ARGS__
#define NONE NULL

const gpuarr_op_info gpuarr_ops[GPUARR_OP_COUNT] = {
    [GPUARR_OP_LOAD] = {.name = "load", .cost = 1},
    [GPUARR_OP_INDEX] = {.name = "index", .cost = 1},
    [GPUARR_OP_SCALAR] = {.name = "scalar"},
    [GPUARR_OP_FOLD] = {.name = "fold"},
    [GPUARR_OP_CAST] = {.name = "astype", .arity = 1, .cost = 1},
#define OP(id, name, arity, rule, cost, logic, integer, real) \
    [GPUARR_OP_##id] = {name, arity, GPUARR_RULE_##rule, cost, {logic, integer, real}},
#include "ir/ops.def"
#undef OP
    [GPUARR_OP_CUSTOM_NUMBER] = {"custom", 3, GPUARR_RULE_NUMBER, 4, {"", "", ""}},
    [GPUARR_OP_CUSTOM_REAL] = {"custom", 3, GPUARR_RULE_REAL, 4, {"", "", ""}},
    [GPUARR_OP_CUSTOM_TEST] = {"custom", 3, GPUARR_RULE_TEST, 4, {"", "", ""}},
};

const char *gpuarr_op_form(gpuarr_op op, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_BOOL)
        return gpuarr_ops[op].forms[0];
    return gpuarr_ops[op].forms[gpuarr_is_float(dtype) ? 2 : 1];
}

gpuarr_dtype gpuarr_op_working_dtype(gpuarr_op op, gpuarr_dtype common)
{
    switch (gpuarr_ops[op].rule) {
    case GPUARR_RULE_NUMBER:
        return common == GPUARR_BOOL ? gpuarr_lift(common, GPUARR_KIND_SIGNED) : common;
    case GPUARR_RULE_REAL:
        return gpuarr_lift(common, GPUARR_KIND_FLOAT);
    case GPUARR_RULE_LOGIC:
        return GPUARR_BOOL;
    case GPUARR_RULE_QUOTIENT:
        return gpuarr_dtypes[common].kind < GPUARR_KIND_FLOAT ? GPUARR_F64 : common;
    default:
        return common;
    }
}
