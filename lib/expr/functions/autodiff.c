#include "expr/call.h"

const gpuarr_function gpuarr_autodiff_functions[] = {
    {0},
};
