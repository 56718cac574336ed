/* Placeholder. */
#ifndef GPUARR_SCAN_H
#define GPUARR_SCAN_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
