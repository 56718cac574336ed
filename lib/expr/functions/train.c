/* The losses of the language. */
#include <gpuarr.h>

#include "expr/call.h"
#include "ops/compose.h"

/* Of two plain numbers, one is put in the expression's context, so that the result is there too. */
static gpuarr_term mean_squared_error(const gpuarr_call *call)
{
    const gpuarr *predictions = call->args[0].array;
    const gpuarr *targets = call->args[1].array;
    if (!targets->node->ctx)
        predictions = gpuarr_another_in(call->function->name, call->work->ctx, predictions);
    return gpuarr_array_term(gpuarr_mean_squared_error(predictions, targets));
}

const gpuarr_function gpuarr_train_functions[] = {
    {"mean_squared_error", "predictions: operand, targets: operand", mean_squared_error, {0}},
    {"cross_entropy", "logits, labels", gpuarr_apply_binary, {.binary = gpuarr_cross_entropy}},
    {0},
};
