/* Gradients, by reverse-mode differentiation on a tape. */
#ifndef GPUARR_AUTODIFF_H
#define GPUARR_AUTODIFF_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
