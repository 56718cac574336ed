/* Placeholder. */
#ifndef GPUARR_DLPACK_H
#define GPUARR_DLPACK_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
