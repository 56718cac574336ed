/* What a step of a program can do. */
#ifndef GPUARR_IR_OP_H
#define GPUARR_IR_OP_H

#include "ir/dtype.h"

typedef enum gpuarr_op {
    GPUARR_OP_LOAD,   /* an input's element */
    GPUARR_OP_INDEX,  /* an input's position, as an int64 */
    GPUARR_OP_SCALAR, /* one value, which is an argument of the kernel */
    GPUARR_OP_FOLD,   /* a reduced output's result for the point's row */
    GPUARR_OP_CAST,   /* to any type, its own included */
#define OP(id, ...) GPUARR_OP_##id,
#include "ir/ops.def"
#undef OP
    /* The user's, in the order of gpuarr_typing. */
    GPUARR_OP_CUSTOM_NUMBER,
    GPUARR_OP_CUSTOM_REAL,
    GPUARR_OP_CUSTOM_TEST,
    GPUARR_OP_COUNT
} gpuarr_op;

static inline bool gpuarr_op_is_custom(gpuarr_op op)
{
    return op >= GPUARR_OP_CUSTOM_NUMBER;
}

/* How the type that an operation works in follows from its operands' common type. */
typedef enum gpuarr_rule {
    GPUARR_RULE_COMMON,   /* it is that type */
    GPUARR_RULE_NUMBER,   /* booleans become integers */
    GPUARR_RULE_REAL,     /* booleans and integers become the smallest float that holds them */
    GPUARR_RULE_QUOTIENT, /* booleans and integers become float64 */
    GPUARR_RULE_LOGIC,    /* everything becomes a boolean */
    GPUARR_RULE_TEST,     /* as COMMON, and the result is boolean */
    GPUARR_RULE_PART,     /* as COMMON, and the result is real */
    GPUARR_RULE_PAIR,     /* as REAL, but at least float32, and the result is complex */
    GPUARR_RULE_CHOICE    /* as COMMON, but the first operand is a boolean and has no say */
} gpuarr_rule;

typedef struct gpuarr_op_info {
    const char *name;
    int arity;
    gpuarr_rule rule;
    int cost;
} gpuarr_op_info;

extern const gpuarr_op_info gpuarr_ops[GPUARR_OP_COUNT];

/* The cost from which an operation is one of class `transcendental`. */
enum {
    GPUARR_TRANSCENDENTAL_COST = 8
};

/* The body of an operation in OpenCL C, or NULL if it refuses the type. */
const char *gpuarr_op_form(gpuarr_op op, gpuarr_dtype dtype);

/* The type that an operation works in, for operands whose common type is `common`. */
gpuarr_dtype gpuarr_op_working_dtype(gpuarr_op op, gpuarr_dtype common);

/* The types of its operands and of its result, when it works in `working`. */
static inline gpuarr_dtype gpuarr_op_operand_dtype(gpuarr_op op, gpuarr_dtype working, int operand)
{
    return gpuarr_ops[op].rule == GPUARR_RULE_CHOICE && operand == 0 ? GPUARR_BOOL : working;
}

static inline gpuarr_dtype gpuarr_op_result_dtype(gpuarr_op op, gpuarr_dtype working)
{
    switch (gpuarr_ops[op].rule) {
    case GPUARR_RULE_TEST:
        return GPUARR_BOOL;
    case GPUARR_RULE_PART:
        return gpuarr_part_dtype(working);
    case GPUARR_RULE_PAIR:
        return gpuarr_lift(working, GPUARR_KIND_COMPLEX);
    default:
        return working;
    }
}

#endif
