/* Placeholder. */
#ifndef GPUARR_SORT_H
#define GPUARR_SORT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
