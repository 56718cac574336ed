/* grad(f, x), which is no ordinary function: its tape must be open while f is computed. */
#include "expr/grad.h"

#include <gpuarr/elementwise.h>

#include "expr/convert.h"
#include "ops/compose.h"

/* A new handle to an array of the context, in float64 if it holds whole numbers. */
static gpuarr *as_real(gpuarr_context *ctx, const gpuarr_term *term)
{
    const gpuarr *a = gpuarr_to_array(ctx, term, GPUARR_DTYPE_INVALID);
    if (!a)
        return NULL;
    if (gpuarr_is_complex(a->node->dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "expected real numbers, not %s",
                                gpuarr_dtype_name(a->node->dtype));
    return gpuarr_is_float(a->node->dtype) ? gpuarr_another("grad", a)
                                           : gpuarr_astype(a, GPUARR_F64);
}

gpuarr_term gpuarr_begin_grad(gpuarr_open_grads *open, gpuarr_context *ctx, gpuarr_input *input)
{
    const gpuarr_term given = gpuarr_array_term(gpuarr_another("grad", input->array));
    gpuarr *x = given.kind == GPUARR_TERM_ARRAY ? as_real(ctx, &given) : NULL;
    gpuarr_tape *tape = x ? gpuarr_tape_begin() : NULL;
    if (!tape || gpuarr_tape_watch(tape, x) != GPUARR_OK) {
        gpuarr_tape_end(tape);
        gpuarr_blame("grad");
        return GPUARR_FAILED_TERM;
    }
    open->calls[open->count].tape = tape;
    open->calls[open->count].input = input;
    open->calls[open->count++].array = input->array;
    input->array = x;
    return gpuarr_array_term(x);
}

static void end_innermost(gpuarr_open_grads *open)
{
    open->count--;
    open->calls[open->count].input->array = open->calls[open->count].array;
    gpuarr_tape_end(open->calls[open->count].tape);
}

/* Watching the result makes the gradient 0 where that has nothing to do with the input. */
gpuarr_term gpuarr_end_grad(gpuarr_open_grads *open, gpuarr_context *ctx, const gpuarr_term *f)
{
    gpuarr_tape *tape = open->calls[open->count - 1].tape;
    gpuarr *y = as_real(ctx, f);
    gpuarr *gradient = NULL;
    if (y && y->node->size != 1)
        gpuarr_set_error(GPUARR_ERROR_SHAPE,
                         "grad: the expression must be a scalar, but has shape %s; sum it first",
                         GPUARR_SHAPE_OF(y->node));
    else if (!y || gpuarr_tape_watch(tape, y) != GPUARR_OK)
        gpuarr_blame("grad");
    else
        gradient = gpuarr_grad(tape, y, open->calls[open->count - 1].input->array);
    end_innermost(open);
    return gpuarr_array_term(gradient);
}

void gpuarr_abandon_grads(gpuarr_open_grads *open)
{
    while (open->count > 0)
        end_innermost(open);
}
