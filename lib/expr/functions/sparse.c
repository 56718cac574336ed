#include "expr/call.h"

const gpuarr_function gpuarr_sparse_functions[] = {
    {0},
};
