/* Losses and optimisers. */
#ifndef GPUARR_TRAIN_H
#define GPUARR_TRAIN_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
