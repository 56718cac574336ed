/* Placeholder. */
#ifndef GPUARR_RANDOM_H
#define GPUARR_RANDOM_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
