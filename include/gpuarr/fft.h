/* Discrete Fourier transforms. */
#ifndef GPUARR_FFT_H
#define GPUARR_FFT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
