/* Turning terms into what operations take. Errors leave it to the caller to say which term. */
#ifndef GPUARR_EXPR_CONVERT_H
#define GPUARR_EXPR_CONVERT_H

#include "expr/term.h"

/* The array in `ctx` that NumPy's asarray would make of an array, a number or nested sequences.
 * GPUARR_DTYPE_INVALID lets the term choose the type. */
gpuarr *gpuarr_to_array(gpuarr_context *ctx, const gpuarr_term *term, gpuarr_dtype dtype);

/* The same, but a number gives a weak scalar, and scalars stay out of the context. */
gpuarr *gpuarr_to_operand(gpuarr_context *ctx, const gpuarr_term *term);

/* The same for values to be written among the elements of `a`. Numbers must fit its type. */
gpuarr *gpuarr_to_elements_of(gpuarr_context *ctx, const gpuarr_term *term, const gpuarr *a);

/* Computes an array of one element, and gives that as a number. */
gpuarr_term gpuarr_item_of(const gpuarr *array);

/* A real number, or a 0-d array's. */
gpuarr_term gpuarr_to_number(const gpuarr_term *term);

/* The same, but neither a float nor a boolean will do. */
gpuarr_term gpuarr_to_integer(const gpuarr_term *term);

/* The same, if it lies from -`most` - 1 to `most`. */
gpuarr_status gpuarr_to_int64(const gpuarr_term *term, int64_t most, int64_t *value);

/* The type with one of NumPy's or Python's names, or GPUARR_DTYPE_INVALID without an error. */
gpuarr_dtype gpuarr_find_dtype(gpuarr_token name);

/* A type, or a string that names one. */
gpuarr_status gpuarr_to_dtype(const gpuarr_term *term, gpuarr_dtype *dtype);

#endif
