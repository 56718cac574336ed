/* The losses of the language. */
#include <gpuarr.h>

#include "expr/call.h"

const gpuarr_function gpuarr_train_functions[] = {
    {"mean_squared_error", "predictions: operand, targets: operand", gpuarr_apply_binary,
     .operation.binary = gpuarr_mean_squared_error},
    {"cross_entropy", "logits, labels", gpuarr_apply_binary,
     .operation.binary = gpuarr_cross_entropy},
    {0},
};
