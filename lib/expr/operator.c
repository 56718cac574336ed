/* The table of operators, and Python's arithmetic on plain numbers. */
#include "expr/operator.h"

#include <limits.h>

#include "base/arith.h"
#include "expr/call.h"
#include "expr/convert.h"
#include "expr/lex.h"

enum {
    INTEGER_BITS = sizeof(gpuarr_integer) * CHAR_BIT
};

static bool add(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    return !__builtin_add_overflow(a, b, result);
}

static bool subtract(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    return !__builtin_sub_overflow(a, b, result);
}

static bool multiply(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    return !__builtin_mul_overflow(a, b, result);
}

static bool modulo(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    const gpuarr_integer rest = b == -1 ? 0 : a % b;
    *result = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    return true;
}

static bool floor_divide(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    if (b == -1)
        return subtract(0, a, result);
    *result = a / b - (a % b != 0 && (a < 0) != (b < 0));
    return true;
}

static bool power(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    for (*result = 1; b > 0; b /= 2)
        if ((b % 2 && !multiply(*result, a, result)) || (b > 1 && !multiply(a, a, &a)))
            return false;
    return true;
}

static bool shift_left(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    return power(2, a ? b : 0, result) && multiply(a, *result, result);
}

static bool shift_right(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    *result = a >> (b < INTEGER_BITS ? b : INTEGER_BITS - 1);
    return true;
}

static bool bitwise_and(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    *result = a & b;
    return true;
}

static bool bitwise_or(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    *result = a | b;
    return true;
}

static bool bitwise_xor(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    *result = a ^ b;
    return true;
}

static bool invert(gpuarr_integer a, gpuarr_integer b, gpuarr_integer *result)
{
    return subtract(a - 1, b, result);
}

/* The exact form of a prefix operator has 0 on its left. */
static const gpuarr_operator operators[] = {
    {"+", GPUARR_BINDS_SUM, "add", add},
    {"-", GPUARR_BINDS_SUM, "subtract", subtract},
    {"*", GPUARR_BINDS_PRODUCT, "multiply", multiply},
    {"/", GPUARR_BINDS_PRODUCT, "divide", NULL},
    {"//", GPUARR_BINDS_PRODUCT, "floor_divide", floor_divide},
    {"%", GPUARR_BINDS_PRODUCT, "remainder", modulo},
    {"@", GPUARR_BINDS_PRODUCT, "matmul", NULL},
    {"**", GPUARR_BINDS_POWER, "power", power},
    {"+", GPUARR_BINDS_PREFIX, "positive", add},
    {"-", GPUARR_BINDS_PREFIX, "negative", subtract},
    {"~", GPUARR_BINDS_PREFIX, "invert", invert},
    {"<<", GPUARR_BINDS_SHIFT, "left_shift", shift_left},
    {">>", GPUARR_BINDS_SHIFT, "right_shift", shift_right},
    {"&", GPUARR_BINDS_AND, "bitwise_and", bitwise_and},
    {"^", GPUARR_BINDS_XOR, "bitwise_xor", bitwise_xor},
    {"|", GPUARR_BINDS_OR, "bitwise_or", bitwise_or},
    {"==", GPUARR_BINDS_COMPARISON, "equal", NULL},
    {"!=", GPUARR_BINDS_COMPARISON, "not_equal", NULL},
    {"<", GPUARR_BINDS_COMPARISON, "less", NULL},
    {"<=", GPUARR_BINDS_COMPARISON, "less_equal", NULL},
    {">", GPUARR_BINDS_COMPARISON, "greater", NULL},
    {">=", GPUARR_BINDS_COMPARISON, "greater_equal", NULL},
};

const gpuarr_operator *gpuarr_find_operator(gpuarr_token symbol, bool prefix)
{
    for (const gpuarr_operator *op = operators; op < operators + GPUARR_COUNT_OF(operators); op++)
        if ((op->precedence == GPUARR_BINDS_PREFIX) == prefix &&
            gpuarr_token_spells(symbol, op->symbol))
            return op;
    return NULL;
}

static gpuarr_term on_arrays(gpuarr_workspace *work, const gpuarr_operator *op,
                             const gpuarr_term *operands)
{
    const gpuarr_function *function = gpuarr_find_function(gpuarr_token_of(op->function));
    return gpuarr_call_function(work, function, gpuarr_operand_count(op), operands);
}

static gpuarr_term on_integers(const gpuarr_operator *op, const gpuarr_term *left,
                               const gpuarr_term *right)
{
    if (op->precedence == GPUARR_BINDS_SHIFT && right->integer < 0)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "the shift count is negative");
    gpuarr_integer result = 0;
    if (!op->exact(left->integer, right->integer, &result))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_LIMIT,
                                "the integer overflows %d bits; write an operand as a float",
                                INTEGER_BITS);
    const bool logical = left->kind == GPUARR_TERM_BOOL && right->kind == GPUARR_TERM_BOOL &&
                         op->precedence <= GPUARR_BINDS_AND;
    return logical ? gpuarr_bool_term(result != 0) : gpuarr_int_term(result);
}

static bool is_zero(const gpuarr_term *number)
{
    return gpuarr_term_real(number) == 0 &&
           (number->kind != GPUARR_TERM_COMPLEX || number->imag == 0);
}

static gpuarr_term on_numbers(gpuarr_workspace *work, const gpuarr_operator *op,
                              const gpuarr_term *operands)
{
    const gpuarr_term zero = gpuarr_int_term(0);
    const gpuarr_term *left = gpuarr_operand_count(op) == 2 ? &operands[0] : &zero;
    const gpuarr_term *right = &operands[gpuarr_operand_count(op) - 1];
    const bool divides = *op->symbol == '/' || *op->symbol == '%';
    const bool inverts = op->precedence == GPUARR_BINDS_POWER && gpuarr_term_real(right) < 0;
    if ((divides && is_zero(right)) || (inverts && is_zero(left)))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT, "division by zero");

    const bool orders = op->precedence == GPUARR_BINDS_COMPARISON && strchr("<>", *op->symbol);
    if (orders && !(gpuarr_term_is_number(left) && gpuarr_term_is_number(right)))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "'%s' does not take a plain complex number",
                                op->symbol);

    const bool integers = gpuarr_term_is_integer(left) && gpuarr_term_is_integer(right);
    if (integers && op->exact && !inverts)
        return on_integers(op, left, right);

    /* The rest is NumPy's arithmetic too, once the operands of 1 / 2 and 2**-1 are floats. */
    gpuarr_term converted[2] = {operands[0], *right};
    if ((divides || inverts) && gpuarr_term_is_integer(left))
        converted[0] = gpuarr_float_term(gpuarr_term_real(left));
    const gpuarr_term result = on_arrays(work, op, converted);
    return result.kind == GPUARR_TERM_FAILED ? result : gpuarr_item_of(result.array);
}

gpuarr_term gpuarr_apply_operator(gpuarr_workspace *work, const gpuarr_operator *op,
                                  const gpuarr_term *operands)
{
    const gpuarr_term *first = &operands[0];
    const gpuarr_term *last = &operands[gpuarr_operand_count(op) - 1];
    if (gpuarr_term_is_scalar(first) && gpuarr_term_is_scalar(last))
        return on_numbers(work, op, operands);

    /* Python would join or repeat them, so adding their elements would be a surprise. */
    if ((first->kind == GPUARR_TERM_TUPLE && last->kind != GPUARR_TERM_ARRAY) ||
        (last->kind == GPUARR_TERM_TUPLE && first->kind != GPUARR_TERM_ARRAY))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE,
                                "'%s' does not take a tuple; array(...) makes an array of one",
                                op->symbol);
    return on_arrays(work, op, operands);
}
