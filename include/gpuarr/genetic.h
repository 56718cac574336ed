/* A genetic optimiser. */
#ifndef GPUARR_GENETIC_H
#define GPUARR_GENETIC_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
