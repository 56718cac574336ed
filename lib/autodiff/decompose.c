/* The rules of decompositions. */
#include "autodiff/rule.h"

const gpuarr_derivative gpuarr_decompose_derivatives[] = {
    {0},
};
