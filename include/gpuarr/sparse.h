/* Sparse matrices. */
#ifndef GPUARR_SPARSE_H
#define GPUARR_SPARSE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
