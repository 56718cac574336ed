/* A product of halves, for the ways of multiplying that cannot read them. */
#ifndef GPUARR_IR_WIDEN_H
#define GPUARR_IR_WIDEN_H

#include "ir/backend.h"

/* Copies both factors to float32, and asks the back end for their product. It has no epilogue. */
gpuarr_status gpuarr_product_widened(gpuarr_backend *backend, const gpuarr_product *product,
                                     void *const *inputs, void *const *outputs);

#endif
