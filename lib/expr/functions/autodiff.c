/* Gradients. grad itself is part of the grammar. */
#include <gpuarr/autodiff.h>

#include "expr/call.h"

const gpuarr_function gpuarr_autodiff_functions[] = {
    {"stop_gradient", "a", gpuarr_apply_unary, {.unary = gpuarr_stop_gradient}},
    {0},
};
