/* The functions of the language, and calling them. Each is one row of a table in functions/. */
#ifndef GPUARR_EXPR_CALL_H
#define GPUARR_EXPR_CALL_H

#include "expr/term.h"

enum {
    GPUARR_MAX_PARAMETERS = 8
};

/* An argument, converted as its parameter's annotation says. */
typedef struct gpuarr_call_argument {
    bool none;          /* it is None, as its default or annotation allows; only `dtype` is set */
    gpuarr *array;      /* no annotation; operand: a number stays a weak scalar */
    gpuarr_term term;   /* any: as it was written; number: a plain one */
    int64_t integer;    /* int, and int | None */
    bool truth;         /* bool */
    gpuarr_dtype dtype; /* dtype; GPUARR_DTYPE_INVALID for None */
    int count;          /* of a shape or axes, which are an integer or a sequence of them */
    union {
        int64_t shape[GPUARR_MAX_DIMS];
        int axes[GPUARR_MAX_DIMS];
    };
} gpuarr_call_argument;

typedef struct gpuarr_function gpuarr_function;

typedef struct gpuarr_call {
    gpuarr_workspace *work;
    const gpuarr_function *function;
    gpuarr_call_argument args[GPUARR_MAX_PARAMETERS]; /* in the order of the parameters */
} gpuarr_call;

struct gpuarr_function {
    const char *name;
    /* As Python declares them: "a, axis: axes = None, *, keepdims: bool = False". Those after a
     * star are given by name only. A default is a literal, or a negative integer. */
    const char *parameters;
    /* Several results come back as a tuple. */
    gpuarr_term (*apply)(const gpuarr_call *call);
    /* The operation, for an `apply` that several rows share. */
    union {
        gpuarr *(*unary)(const gpuarr *);
        gpuarr *(*binary)(const gpuarr *, const gpuarr *);
        gpuarr *(*ternary)(const gpuarr *, const gpuarr *, const gpuarr *);
        gpuarr *(*reduce)(const gpuarr *, int, const int *, bool);
        gpuarr *(*spread)(const gpuarr *, int, const int *, bool, int64_t);
        gpuarr *(*make)(gpuarr_context *, gpuarr_dtype, int, const int64_t *);
    } operation;
};

/* Each ends with a NULL name. */
extern const gpuarr_function gpuarr_create_functions[];
extern const gpuarr_function gpuarr_elementwise_functions[];
extern const gpuarr_function gpuarr_linalg_functions[];
extern const gpuarr_function gpuarr_reduce_functions[];
extern const gpuarr_function gpuarr_shape_functions[];
extern const gpuarr_function gpuarr_random_functions[];
extern const gpuarr_function gpuarr_summary_functions[];
extern const gpuarr_function gpuarr_arrange_functions[];
extern const gpuarr_function gpuarr_index_functions[];
extern const gpuarr_function gpuarr_sort_functions[];
extern const gpuarr_function gpuarr_scan_functions[];
extern const gpuarr_function gpuarr_autodiff_functions[];
extern const gpuarr_function gpuarr_train_functions[];
extern const gpuarr_function gpuarr_fft_functions[];
extern const gpuarr_function gpuarr_convolve_functions[];
extern const gpuarr_function gpuarr_decompose_functions[];
extern const gpuarr_function gpuarr_sparse_functions[];

/* The `apply` of a row whose arguments are one or two arrays. */
gpuarr_term gpuarr_apply_unary(const gpuarr_call *call);
gpuarr_term gpuarr_apply_binary(const gpuarr_call *call);

/* NULL, without an error, for an unknown name. */
const gpuarr_function *gpuarr_find_function(gpuarr_token name);

/* Matches `terms` to the parameters by position and keyword, converts them, and applies. */
gpuarr_term gpuarr_call_function(gpuarr_workspace *work, const gpuarr_function *function, int count,
                                 const gpuarr_term *terms);

#endif
