/* Placeholder. */
#ifndef GPUARR_INDEX_H
#define GPUARR_INDEX_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
