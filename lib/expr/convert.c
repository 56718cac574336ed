/* Terms as arrays, numbers and types. */
#include "expr/convert.h"

#include <gpuarr.h>
#include <stdlib.h>

#include "base/arith.h"
#include "expr/lex.h"
#include "graph/access.h"
#include "graph/record.h"
#include "ops/compose.h"

static const struct {
    const char *name;
    gpuarr_dtype dtype;
} dtype_aliases[] = {
    {"bool_", GPUARR_BOOL},   {"intc", GPUARR_I32},    {"int", GPUARR_I64},
    {"int_", GPUARR_I64},     {"intp", GPUARR_I64},    {"single", GPUARR_F32},
    {"float", GPUARR_F64},    {"double", GPUARR_F64},  {"byte", GPUARR_I8},
    {"short", GPUARR_I16},    {"ubyte", GPUARR_U8},    {"ushort", GPUARR_U16},
    {"uintc", GPUARR_U32},    {"uint", GPUARR_U64},    {"uintp", GPUARR_U64},
    {"half", GPUARR_F16},     {"csingle", GPUARR_C64}, {"cdouble", GPUARR_C128},
    {"complex", GPUARR_C128},
};

static gpuarr_status mismatch(const char *wanted, const gpuarr_term *term)
{
    if (term->kind != GPUARR_TERM_ARRAY)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "expected %s, not %s", wanted,
                           gpuarr_term_describe(term));
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "expected %s, not an array of %s with shape %s", wanted,
                       gpuarr_dtype_name(gpuarr_dtype_of(term->array)),
                       gpuarr_shape_text(gpuarr_ndim(term->array), gpuarr_shape(term->array)).text);
}

static gpuarr_dtype own_dtype(const gpuarr_term *term)
{
    if (term->kind == GPUARR_TERM_ARRAY)
        return gpuarr_dtype_of(term->array);
    if (term->kind == GPUARR_TERM_BOOL)
        return GPUARR_BOOL;
    if (term->kind == GPUARR_TERM_INT)
        return !gpuarr_fits_int64(term->integer) && gpuarr_fits_uint64(term->integer) ? GPUARR_U64
                                                                                      : GPUARR_I64;
    return term->kind == GPUARR_TERM_COMPLEX ? GPUARR_C128 : GPUARR_F64;
}

static bool has_exact_type(const gpuarr_term *number)
{
    return gpuarr_term_is_integer(number) &&
           (gpuarr_fits_int64(number->integer) || gpuarr_fits_uint64(number->integer));
}

static gpuarr_status cast_number(const gpuarr_term *number, gpuarr_dtype dtype, gpuarr_value *cast)
{
    gpuarr_dtype from = GPUARR_F64;
    gpuarr_value value = {.c128 = {gpuarr_term_real(number)}};
    if (has_exact_type(number)) {
        from = number->integer < 0 ? GPUARR_I64 : GPUARR_U64;
        value.u64 = (uint64_t)number->integer;
    } else if (number->kind == GPUARR_TERM_COMPLEX) {
        from = GPUARR_C128;
        value.c128[1] = number->imag;
    }
    /* Rounding could bring an integer just below the range into it. */
    const bool rounded = gpuarr_term_is_integer(number) && !has_exact_type(number);
    if (!gpuarr_value_fits(value, from, dtype) || (rounded && gpuarr_is_integer(dtype)))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s is out of the range of %s",
                           gpuarr_term_describe(number), gpuarr_dtype_name(dtype));
    *cast = gpuarr_value_cast(value, from, dtype);
    return GPUARR_OK;
}

/* The array that nested sequences make. */
typedef struct nest {
    int rank;
    int64_t shape[GPUARR_MAX_DIMS];
    gpuarr_dtype dtype;
    bool holds_arrays;
    char *next; /* the place of the next element */
} nest;

/* Takes the shape from the first item at each level. */
static gpuarr_status measure(nest *n, const gpuarr_term *term)
{
    int64_t shape[2 * GPUARR_MAX_DIMS + 1];
    int rank = 0;
    for (; term && gpuarr_term_is_sequence(term) && rank <= GPUARR_MAX_DIMS; rank++) {
        shape[rank] = term->count;
        term = term->count ? term->items : NULL;
    }
    if (term && term->kind == GPUARR_TERM_ARRAY)
        for (int axis = 0; axis < gpuarr_ndim(term->array); axis++)
            shape[rank++] = gpuarr_shape(term->array)[axis];
    if (rank > GPUARR_MAX_DIMS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "the list has more than %d dimensions",
                           GPUARR_MAX_DIMS);
    n->rank = rank;
    memcpy(n->shape, shape, (size_t)rank * sizeof *shape);
    return GPUARR_OK;
}

static gpuarr_status ragged(const nest *n)
{
    return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                       "the list is ragged: not all of it has the shape %s of its first items",
                       gpuarr_shape_text(n->rank, n->shape).text);
}

/* Checks the shape of `term`, which is `axis` levels in, and visits its numbers and arrays. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than the rank. */
static gpuarr_status walk(nest *n, const gpuarr_term *term, int axis,
                          gpuarr_status (*visit)(nest *, const gpuarr_term *))
{
    if (gpuarr_term_is_scalar(term))
        return axis == n->rank ? visit(n, term) : ragged(n);
    if (term->kind == GPUARR_TERM_ARRAY)
        return gpuarr_shape_equal(n->rank - axis, n->shape + axis, gpuarr_ndim(term->array),
                                  gpuarr_shape(term->array))
                   ? visit(n, term)
                   : ragged(n);
    if (term->kind == GPUARR_TERM_SPARSE)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                           "expected an array, not a sparse matrix; toarray(...) makes one of it");
    if (!gpuarr_term_is_sequence(term))
        return mismatch("an array or a number", term);
    if (axis == n->rank || term->count != n->shape[axis] || (!term->count && axis + 1 < n->rank))
        return ragged(n);
    for (int i = 0; i < term->count; i++)
        GPUARR_TRY(walk(n, &term->items[i], axis + 1, visit));
    return GPUARR_OK;
}

static gpuarr_status widen(nest *n, const gpuarr_term *leaf)
{
    const gpuarr_dtype dtype = own_dtype(leaf);
    n->holds_arrays |= leaf->kind == GPUARR_TERM_ARRAY;
    n->dtype = n->dtype == GPUARR_DTYPE_INVALID ? dtype : gpuarr_promote(n->dtype, dtype);
    return GPUARR_OK;
}

static gpuarr_status store(nest *n, const gpuarr_term *leaf)
{
    const size_t bytes = gpuarr_dtype_size(n->dtype);
    gpuarr_value value;
    GPUARR_TRY(cast_number(leaf, n->dtype, &value));
    memcpy(n->next, &value, bytes);
    n->next += bytes;
    return GPUARR_OK;
}

/* Stacking leaves the arrays lazy, and where they are. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than the rank. */
static gpuarr *stack_items(gpuarr_context *ctx, const gpuarr_term *term, gpuarr_dtype dtype)
{
    const gpuarr **items = gpuarr_calloc((size_t)term->count, sizeof(const gpuarr *));
    if (!items)
        return NULL;
    for (int i = 0; i < term->count; i++)
        items[i] = gpuarr_to_array(ctx, &term->items[i], dtype);
    gpuarr *stack = gpuarr_stack(term->count, items, 0);
    free(items);
    return stack;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static gpuarr *nested_array(gpuarr_context *ctx, const gpuarr_term *term, gpuarr_dtype dtype)
{
    nest n = {.dtype = GPUARR_DTYPE_INVALID};
    if (measure(&n, term) != GPUARR_OK || walk(&n, term, 0, widen) != GPUARR_OK)
        return NULL;
    if (dtype != GPUARR_DTYPE_INVALID)
        n.dtype = dtype;
    else if (n.dtype == GPUARR_DTYPE_INVALID)
        n.dtype = GPUARR_F64;
    if (n.holds_arrays)
        return stack_items(ctx, term, n.dtype);

    void *data = NULL;
    gpuarr *array = gpuarr_new_on_host("array", ctx, n.dtype, n.rank, n.shape, &data);
    n.next = data;
    return gpuarr_size(array) <= 0 || walk(&n, term, 0, store) == GPUARR_OK ? array : NULL;
}

/* A constant, which takes no memory and reaches a kernel as an argument. */
static gpuarr *number_array(gpuarr_context *ctx, const gpuarr_term *number, gpuarr_dtype dtype)
{
    gpuarr_value value;
    if (cast_number(number, dtype, &value) != GPUARR_OK)
        return NULL;
    return gpuarr_result("array", gpuarr_node_constant(ctx, value, dtype, 0, NULL));
}

static gpuarr *adopt(gpuarr_context *ctx, gpuarr *array)
{
    return !array || array->node->ctx ? array : gpuarr_another_in("array", ctx, array);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
gpuarr *gpuarr_to_array(gpuarr_context *ctx, const gpuarr_term *term, gpuarr_dtype dtype)
{
    const bool chosen = dtype != GPUARR_DTYPE_INVALID;
    if (term->kind == GPUARR_TERM_ARRAY)
        return adopt(ctx, chosen ? gpuarr_astype(term->array, dtype) : term->array);
    if (gpuarr_term_is_scalar(term))
        return number_array(ctx, term, chosen ? dtype : own_dtype(term));
    return nested_array(ctx, term, dtype);
}

gpuarr *gpuarr_to_operand(gpuarr_context *ctx, const gpuarr_term *term)
{
    if (term->kind == GPUARR_TERM_ARRAY)
        return term->array;
    if (term->kind == GPUARR_TERM_BOOL)
        return gpuarr_scalar_bool(term->integer != 0);
    if (term->kind == GPUARR_TERM_FLOAT)
        return gpuarr_scalar(term->real);
    if (term->kind == GPUARR_TERM_COMPLEX)
        return gpuarr_scalar_complex(term->real, term->imag);
    if (has_exact_type(term))
        return term->integer < 0 ? gpuarr_scalar_int((int64_t)term->integer)
                                 : gpuarr_scalar_uint((uint64_t)term->integer);
    return gpuarr_to_array(ctx, term, GPUARR_DTYPE_INVALID);
}

gpuarr *gpuarr_to_elements_of(gpuarr_context *ctx, const gpuarr_term *term, const gpuarr *a)
{
    return term->kind == GPUARR_TERM_ARRAY ? term->array
                                           : gpuarr_to_array(ctx, term, gpuarr_dtype_of(a));
}

gpuarr_term gpuarr_item_of(const gpuarr *array)
{
    const gpuarr_dtype dtype = gpuarr_dtype_of(array);
    gpuarr_value item = {0};
    if (gpuarr_is_inexact(dtype)) {
        if (gpuarr_is_followed(array))
            return GPUARR_FAIL_TERM(
                GPUARR_ERROR_TYPE,
                "a gradient cannot pass through a plain number; use stop_gradient");
        if (gpuarr_item_complex(array, item.c128) != GPUARR_OK)
            return GPUARR_FAILED_TERM;
        return gpuarr_is_float(dtype) ? gpuarr_float_term(item.c128[0])
                                      : gpuarr_complex_term(item.c128[0], item.c128[1]);
    }
    if (dtype == GPUARR_U64)
        return gpuarr_item_uint(array, &item.u64) ? GPUARR_FAILED_TERM : gpuarr_int_term(item.u64);
    if (gpuarr_item_int(array, &item.i64) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return dtype == GPUARR_BOOL ? gpuarr_bool_term(item.i64 != 0) : gpuarr_int_term(item.i64);
}

static bool is_scalar_array(const gpuarr_term *term)
{
    return term->kind == GPUARR_TERM_ARRAY && gpuarr_ndim(term->array) == 0;
}

gpuarr_term gpuarr_to_number(const gpuarr_term *term)
{
    if (gpuarr_term_is_number(term))
        return *term;
    const bool is_complex = (is_scalar_array(term) || gpuarr_term_is_scalar(term)) &&
                            gpuarr_is_complex(own_dtype(term));
    if (is_scalar_array(term) && !is_complex)
        return gpuarr_item_of(term->array);
    mismatch(is_complex ? "a real number" : "a number", term);
    return GPUARR_FAILED_TERM;
}

gpuarr_term gpuarr_to_integer(const gpuarr_term *term)
{
    if (term->kind == GPUARR_TERM_INT ||
        (is_scalar_array(term) && gpuarr_is_integer(own_dtype(term))))
        return gpuarr_to_number(term);
    mismatch("an integer", term);
    return GPUARR_FAILED_TERM;
}

gpuarr_status gpuarr_to_int64(const gpuarr_term *term, int64_t most, int64_t *value)
{
    const gpuarr_term number = gpuarr_to_integer(term);
    if (number.kind == GPUARR_TERM_FAILED)
        return gpuarr_failure();
    if (number.integer > most || number.integer < -most - 1)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "the integer overflows %d bits",
                           gpuarr_top_bit(most) + 2);
    *value = (int64_t)number.integer;
    return GPUARR_OK;
}

gpuarr_dtype gpuarr_find_dtype(gpuarr_token name)
{
    for (int dtype = 0; dtype < GPUARR_DTYPE_COUNT; dtype++)
        if (gpuarr_token_spells(name, gpuarr_dtypes[dtype].name))
            return (gpuarr_dtype)dtype;
    for (int i = 0; i < GPUARR_COUNT_OF(dtype_aliases); i++)
        if (gpuarr_token_spells(name, dtype_aliases[i].name))
            return dtype_aliases[i].dtype;
    return GPUARR_DTYPE_INVALID;
}

gpuarr_status gpuarr_to_dtype(const gpuarr_term *term, gpuarr_dtype *dtype)
{
    if (term->kind != GPUARR_TERM_DTYPE && term->kind != GPUARR_TERM_STRING)
        return mismatch("a type such as float32", term);
    *dtype = term->kind == GPUARR_TERM_DTYPE ? term->dtype : gpuarr_find_dtype(term->string);
    if (*dtype != GPUARR_DTYPE_INVALID)
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "unsupported type '%.*s'", GPUARR_SHOWN(term->string));
}
