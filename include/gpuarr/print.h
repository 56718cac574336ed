/* Placeholder. */
#ifndef GPUARR_PRINT_H
#define GPUARR_PRINT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
