/* Placeholder. */
#ifndef GPUARR_ARRANGE_H
#define GPUARR_ARRANGE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
