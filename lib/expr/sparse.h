/* What the language's operators, functions and attributes do to a sparse matrix. */
#ifndef GPUARR_EXPR_SPARSE_H
#define GPUARR_EXPR_SPARSE_H

#include "expr/call.h"

/* Whether the arguments include a sparse matrix, and the function has a form for them. Then this
 * applies it. Any other call goes on to refuse the matrix as an array. */
bool gpuarr_call_sparse(gpuarr_workspace *work, const gpuarr_function *function, int count,
                        const gpuarr_term *terms, gpuarr_term *result);

/* Whether `term` is a sparse matrix, and the attribute is one that only those have. */
bool gpuarr_sparse_attribute(gpuarr_token name, const gpuarr_term *term, gpuarr_term *result);

#endif
