#include "expr/call.h"

const gpuarr_function gpuarr_convolve_functions[] = {
    {0},
};
