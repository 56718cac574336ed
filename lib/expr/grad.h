/* The tapes of an expression's calls of grad, which nest. */
#ifndef GPUARR_EXPR_GRAD_H
#define GPUARR_EXPR_GRAD_H

#include <gpuarr/autodiff.h>

#include "expr/run.h"

typedef struct gpuarr_open_grads {
    int count;
    struct {
        gpuarr_tape *tape;
        gpuarr_input *input;
        const gpuarr *array; /* that the input had before */
    } calls[GPUARR_MOST_NESTED_GRADS];
} gpuarr_open_grads;

/* Opens a tape, and until it ends makes `input` an array that it watches. Returns that. */
gpuarr_term gpuarr_begin_grad(gpuarr_open_grads *open, gpuarr_context *ctx, gpuarr_input *input);

/* The gradient of `f` on the innermost tape, which it ends. */
gpuarr_term gpuarr_end_grad(gpuarr_open_grads *open, gpuarr_context *ctx, const gpuarr_term *f);

/* Ends the tapes that a failure has left. */
void gpuarr_abandon_grads(gpuarr_open_grads *open);

#endif
