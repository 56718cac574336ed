/* Terms: the values that the parts of an expression have. They are Python's, arrays, and sparse
 * matrices.
 *
 * A function that returns a term returns one of kind GPUARR_TERM_FAILED once it has set an error.
 * Handles belong to a scope around the whole expression, items and matrices to its workspace. */
#ifndef GPUARR_EXPR_TERM_H
#define GPUARR_EXPR_TERM_H

#include <gpuarr/sparse.h>

#include "base/error.h"
#include "base/parse.h"

/* Python's integers have no bounds. These are wide enough for 2**63 - 1 and x / 2**64. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 gpuarr_integer;
#else
typedef int64_t gpuarr_integer;
#endif

static inline bool gpuarr_fits_int64(gpuarr_integer value)
{
    return value == (int64_t)value;
}

static inline bool gpuarr_fits_uint64(gpuarr_integer value)
{
    return value >= 0 && value >> 32 >> 32 == 0;
}

typedef enum gpuarr_term_kind {
    GPUARR_TERM_FAILED,
    GPUARR_TERM_NONE,
    GPUARR_TERM_ELLIPSIS,
    GPUARR_TERM_BOOL,
    GPUARR_TERM_INT,
    GPUARR_TERM_FLOAT,
    GPUARR_TERM_COMPLEX,
    GPUARR_TERM_STRING,
    GPUARR_TERM_DTYPE,
    GPUARR_TERM_ARRAY,
    GPUARR_TERM_SPARSE,
    GPUARR_TERM_TUPLE,
    GPUARR_TERM_LIST,
    GPUARR_TERM_SLICE /* its items are the start, the stop and perhaps a step */
} gpuarr_term_kind;

typedef struct gpuarr_term gpuarr_term;

struct gpuarr_term {
    gpuarr_term_kind kind;
    const char *at;       /* where its text starts */
    gpuarr_token keyword; /* the name that it has as an argument, if any */
    union {
        gpuarr_integer integer; /* or boolean */
        struct {
            double real, imag;
        };
        gpuarr_token string;
        gpuarr_dtype dtype;
        gpuarr *array;
        const gpuarr_sparse *matrix;
        struct {
            int count;
            const gpuarr_term *items;
        };
    };
};

/* What the work on one expression shares. */
typedef struct gpuarr_workspace {
    gpuarr_context *ctx;
    const char *at; /* the place in the text that an error would point at */
    struct gpuarr_items *items;
} gpuarr_workspace;

/* Room for `count` terms, until gpuarr_workspace_release. NULL and an error on failure. */
gpuarr_term *gpuarr_workspace_take(gpuarr_workspace *work, int count);
void gpuarr_workspace_release(gpuarr_workspace *work);

#define GPUARR_FAILED_TERM ((gpuarr_term){.kind = GPUARR_TERM_FAILED})
#define GPUARR_FAIL_TERM(status, ...) (gpuarr_set_error(status, __VA_ARGS__), GPUARR_FAILED_TERM)

gpuarr_term gpuarr_bool_term(bool value);
gpuarr_term gpuarr_int_term(gpuarr_integer value);
gpuarr_term gpuarr_float_term(double value);
gpuarr_term gpuarr_complex_term(double real, double imag);
gpuarr_term gpuarr_dtype_term(gpuarr_dtype dtype);

/* A failure for NULL, so that it can wrap any operation. */
gpuarr_term gpuarr_array_term(gpuarr *array);

/* The first borrows its matrix. The second gives it to the workspace, and is a failure for NULL. */
gpuarr_term gpuarr_sparse_term(const gpuarr_sparse *matrix);
gpuarr_term gpuarr_new_sparse_term(gpuarr_workspace *work, gpuarr_sparse *matrix);

/* A tuple, list or slice of copies of `items`. A failure if one of them is. */
gpuarr_term gpuarr_items_term(gpuarr_workspace *work, gpuarr_term_kind kind, int count,
                              const gpuarr_term *items);

/* A tuple of arrays. A failure if one of them is NULL. */
gpuarr_term gpuarr_arrays_term(gpuarr_workspace *work, int count, gpuarr *const *arrays);

/* What a term is, for messages: "a tuple". */
const char *gpuarr_term_describe(const gpuarr_term *term);

static inline bool gpuarr_term_is_integer(const gpuarr_term *term)
{
    return term->kind == GPUARR_TERM_BOOL || term->kind == GPUARR_TERM_INT;
}

/* A real one. */
static inline bool gpuarr_term_is_number(const gpuarr_term *term)
{
    return gpuarr_term_is_integer(term) || term->kind == GPUARR_TERM_FLOAT;
}

static inline bool gpuarr_term_is_scalar(const gpuarr_term *term)
{
    return gpuarr_term_is_number(term) || term->kind == GPUARR_TERM_COMPLEX;
}

static inline bool gpuarr_term_is_sequence(const gpuarr_term *term)
{
    return term->kind == GPUARR_TERM_TUPLE || term->kind == GPUARR_TERM_LIST;
}

/* The real part of a scalar, rounded if it is a large integer. */
static inline double gpuarr_term_real(const gpuarr_term *number)
{
    return gpuarr_term_is_integer(number) ? (double)number->integer : number->real;
}

#endif
