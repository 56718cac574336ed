/* The rules of sparse products. */
#include "autodiff/rule.h"

const gpuarr_derivative gpuarr_sparse_derivatives[] = {
    {0},
};
