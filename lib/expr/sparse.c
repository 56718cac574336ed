/* Sparse matrices in the language act as SciPy's csr_array does, as far as they go. */
#include "expr/sparse.h"

#include <gpuarr.h>

#include "base/arith.h"
#include "expr/convert.h"
#include "expr/lex.h"

/* A call of one or two arguments, of which only the one at `at` is a sparse matrix. */
typedef struct sparse_call {
    gpuarr_workspace *work;
    const gpuarr_function *function;
    int count, at;
    const gpuarr_term *terms;
    const gpuarr_sparse *matrix;
} sparse_call;

static gpuarr_term product(const sparse_call *call)
{
    const gpuarr *dense =
        gpuarr_to_array(call->work->ctx, &call->terms[1 - call->at], GPUARR_DTYPE_INVALID);
    if (!dense)
        return (gpuarr_blame(call->function->name), GPUARR_FAILED_TERM);
    return gpuarr_array_term(call->at == 0 ? gpuarr_sparse_matmul(call->matrix, dense)
                                           : gpuarr_matmul_sparse(dense, call->matrix));
}

static gpuarr_term transpose(const sparse_call *call)
{
    return gpuarr_new_sparse_term(call->work, gpuarr_sparse_transpose(call->matrix));
}

static gpuarr_term shape(const sparse_call *call)
{
    const gpuarr_term extents[] = {gpuarr_int_term(gpuarr_sparse_rows(call->matrix)),
                                   gpuarr_int_term(gpuarr_sparse_columns(call->matrix))};
    return gpuarr_items_term(call->work, GPUARR_TERM_TUPLE, 2, extents);
}

static gpuarr_term ndim(const sparse_call *call)
{
    (void)call;
    return gpuarr_int_term(2);
}

/* The same call, with the matrix's values in its place. */
static gpuarr_term of_values(const sparse_call *call)
{
    gpuarr_term terms[] = {call->terms[0], call->terms[call->count - 1]};
    terms[call->at].kind = GPUARR_TERM_ARRAY;
    terms[call->at].array = gpuarr_sparse_values(call->matrix);
    return terms[call->at].array
               ? gpuarr_call_function(call->work, call->function, call->count, terms)
               : GPUARR_FAILED_TERM;
}

/* For a function that leaves zeros alone. */
static gpuarr_term on_values(const sparse_call *call)
{
    const gpuarr_term values = of_values(call);
    if (values.kind == GPUARR_TERM_FAILED)
        return values;
    return gpuarr_new_sparse_term(call->work,
                                  gpuarr_sparse_with_values(call->matrix, values.array));
}

static gpuarr_term scale(const sparse_call *call)
{
    const gpuarr_term *factor = &call->terms[1 - call->at];
    if (gpuarr_term_is_scalar(factor) ||
        (factor->kind == GPUARR_TERM_ARRAY && gpuarr_ndim(factor->array) == 0))
        return on_values(call);
    return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE,
                            "%s: a sparse matrix can be scaled by a number, but not by %s; the "
                            "matrix product is @",
                            call->function->name, gpuarr_term_describe(factor));
}

static const struct {
    const char *name;
    int count;
    bool on_either_side; /* or else the matrix comes first */
    gpuarr_term (*apply)(const sparse_call *call);
} forms[] = {
    {"matmul", 2, true, product},
    {"dot", 2, true, product},
    {"transpose", 1, false, transpose},
    {"shape", 1, false, shape},
    {"ndim", 1, false, ndim},
    {"size", 1, false, of_values},
    {"result_type", 1, false, of_values},
    {"multiply", 2, true, scale},
    {"divide", 2, false, scale},
    {"astype", 2, false, on_values},
    {"negative", 1, false, on_values},
    {"abs", 1, false, on_values},
    {"absolute", 1, false, on_values},
    {"real", 1, false, on_values},
    {"imag", 1, false, on_values},
    {"conj", 1, false, on_values},
    {"conjugate", 1, false, on_values},
};

bool gpuarr_call_sparse(gpuarr_workspace *work, const gpuarr_function *function, int count,
                        const gpuarr_term *terms, gpuarr_term *result)
{
    int at = 0, matrices = 0;
    for (int i = 0; i < count; i++) {
        matrices += terms[i].kind == GPUARR_TERM_SPARSE;
        at = terms[i].kind == GPUARR_TERM_SPARSE ? i : at;
    }
    /* Names could put the operands in another order. */
    if (matrices != 1 || terms[0].keyword.length > 0)
        return false;
    for (int i = 0; i < GPUARR_COUNT_OF(forms); i++) {
        if (strcmp(forms[i].name, function->name) == 0 && forms[i].count == count &&
            (at == 0 || forms[i].on_either_side)) {
            *result =
                forms[i].apply(&(sparse_call){work, function, count, at, terms, terms[at].matrix});
            return true;
        }
    }
    return false;
}

bool gpuarr_sparse_attribute(gpuarr_token name, const gpuarr_term *term, gpuarr_term *result)
{
    if (term->kind != GPUARR_TERM_SPARSE)
        return false;
    if (gpuarr_token_spells(name, "nnz"))
        *result = gpuarr_int_term(gpuarr_sparse_entries(term->matrix));
    else if (gpuarr_token_spells(name, "data"))
        *result = gpuarr_array_term(gpuarr_sparse_values(term->matrix));
    else if (gpuarr_token_spells(name, "indices"))
        *result = gpuarr_array_term(gpuarr_sparse_column_indices(term->matrix));
    else if (gpuarr_token_spells(name, "indptr"))
        *result = gpuarr_array_term(gpuarr_sparse_row_offsets(term->matrix));
    else
        return false;
    return true;
}
