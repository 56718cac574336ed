#include "expr/call.h"

const gpuarr_function gpuarr_fft_functions[] = {
    {0},
};
