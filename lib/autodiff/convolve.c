/* The rules of convolutions. */
#include "autodiff/rule.h"

const gpuarr_derivative gpuarr_convolve_derivatives[] = {
    {0},
};
