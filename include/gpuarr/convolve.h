/* Convolution and pooling. */
#ifndef GPUARR_CONVOLVE_H
#define GPUARR_CONVOLVE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
