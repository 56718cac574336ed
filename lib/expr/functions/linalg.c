/* The linear algebra of the language. */
#include <gpuarr.h>

#include "expr/call.h"

const gpuarr_function gpuarr_linalg_functions[] = {
    {"matmul", "x1, x2", gpuarr_apply_binary, {.binary = gpuarr_matmul}},
    {"dot", "a, b", gpuarr_apply_binary, {.binary = gpuarr_dot}},
    {0},
};
