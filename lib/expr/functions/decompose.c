#include "expr/call.h"

const gpuarr_function gpuarr_decompose_functions[] = {
    {0},
};
