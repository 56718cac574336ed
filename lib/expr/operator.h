/* Python's operators: how tightly they bind, and what they do to numbers and arrays. */
#ifndef GPUARR_EXPR_OPERATOR_H
#define GPUARR_EXPR_OPERATOR_H

#include "expr/term.h"

/* From the loosest to the tightest. */
typedef enum gpuarr_precedence {
    GPUARR_BINDS_COMPARISON,
    GPUARR_BINDS_OR,
    GPUARR_BINDS_XOR,
    GPUARR_BINDS_AND,
    GPUARR_BINDS_SHIFT,
    GPUARR_BINDS_SUM,
    GPUARR_BINDS_PRODUCT,
    GPUARR_BINDS_PREFIX,
    GPUARR_BINDS_POWER
} gpuarr_precedence;

typedef struct gpuarr_operator {
    const char *symbol;
    gpuarr_precedence precedence;
    const char *function; /* what it stands for */
    /* Its exact form for integers, if any. False on overflow. */
    bool (*exact)(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result);
} gpuarr_operator;

static inline int gpuarr_operand_count(const gpuarr_operator *op)
{
    return op->precedence == GPUARR_BINDS_PREFIX ? 1 : 2;
}

/* The prefix or infix operator that `symbol` spells, or NULL. */
const gpuarr_operator *gpuarr_find_operator(gpuarr_token symbol, bool prefix);

/* Numbers alone give a number, as in Python. Anything else gives an array. */
gpuarr_term gpuarr_apply_operator(gpuarr_workspace *work, const gpuarr_operator *op,
                                  const gpuarr_term *operands);

#endif
