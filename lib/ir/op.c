/* The table of operations, with their forms as text. */
#include "ir/op.h"

const gpuarr_op_info gpuarr_ops[GPUARR_OP_COUNT] = {
    [GPUARR_OP_LOAD] = {.name = "load", .cost = 1},
    [GPUARR_OP_INDEX] = {.name = "index", .cost = 1},
    [GPUARR_OP_SCALAR] = {.name = "scalar"},
    [GPUARR_OP_FOLD] = {.name = "fold"},
    [GPUARR_OP_CAST] = {.name = "astype", .arity = 1, .cost = 1},
#define OP(id, name, arity, rule, cost, ...) \
    [GPUARR_OP_##id] = {name, arity, GPUARR_RULE_##rule, cost},
#include "ir/ops.def"
#undef OP
    [GPUARR_OP_CUSTOM_NUMBER] = {"custom", 3, GPUARR_RULE_NUMBER, 4},
    [GPUARR_OP_CUSTOM_REAL] = {"custom", 3, GPUARR_RULE_REAL, 4},
    [GPUARR_OP_CUSTOM_TEST] = {"custom", 3, GPUARR_RULE_TEST, 4},
};

typedef struct form {
    const char *body;
    uint32_t refused; /* a bit for each type */
} form;

#define IS(...) .body = "return " #__VA_ARGS__ ";"
#define VIA(...) .body = "return " #__VA_ARGS__ ";"
#define DO(...) .body = #__VA_ARGS__
#define DO_VIA(...) .body = #__VA_ARGS__
#define OWN(function) .body = "return " #function "(a, b, c);"
#define NONE .body = NULL
#define ONLY(dtype, ...) __VA_ARGS__, .refused = ~(1U << GPUARR_##dtype)

static const form real_forms[GPUARR_OP_COUNT][3] = {
#define OP(id, name, arity, rule, cost, logic, integer, real) \
    [GPUARR_OP_##id] = {{logic}, {integer}, {real}},
#include "ir/ops.def"
#undef OP
};

static const form complex_forms[GPUARR_OP_COUNT] = {
#define OP(id, ...) [GPUARR_OP_##id] = {__VA_ARGS__},
#include "ir/complex_ops.def"
#undef OP
};

const char *gpuarr_op_form(gpuarr_op op, gpuarr_dtype dtype)
{
    if (gpuarr_op_is_custom(op))
        return "";
    const gpuarr_kind kind = gpuarr_dtypes[dtype].kind;
    const form *found =
        kind == GPUARR_KIND_COMPLEX
            ? &complex_forms[op]
            : &real_forms[op][(kind > GPUARR_KIND_BOOL) + (kind == GPUARR_KIND_FLOAT)];
    return found->refused >> dtype & 1 ? NULL : found->body;
}

gpuarr_dtype gpuarr_op_working_dtype(gpuarr_op op, gpuarr_dtype common)
{
    switch (gpuarr_ops[op].rule) {
    case GPUARR_RULE_NUMBER:
        return common == GPUARR_BOOL ? gpuarr_lift(common, GPUARR_KIND_SIGNED) : common;
    case GPUARR_RULE_REAL:
        return gpuarr_lift(common, GPUARR_KIND_FLOAT);
    case GPUARR_RULE_PAIR:
        return gpuarr_computing_dtype(gpuarr_lift(common, GPUARR_KIND_FLOAT));
    case GPUARR_RULE_LOGIC:
        return GPUARR_BOOL;
    case GPUARR_RULE_QUOTIENT:
        return gpuarr_dtypes[common].kind < GPUARR_KIND_FLOAT ? GPUARR_F64 : common;
    default:
        return common;
    }
}
