/* Decompositions of matrices, and linear systems. */
#ifndef GPUARR_DECOMPOSE_H
#define GPUARR_DECOMPOSE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
