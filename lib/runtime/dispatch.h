/* The dispatcher: picks the place for a piece of work, brings the inputs there, and starts it. The
 * context must be locked. */
#ifndef GPUARR_RUNTIME_DISPATCH_H
#define GPUARR_RUNTIME_DISPATCH_H

#include "runtime/storage.h"

/* Each gives the outputs, which have only their sizes so far, a copy; or fails and gives none. An
 * input that only GPUARR_OP_INDEX names is NULL. */
gpuarr_status gpuarr_dispatch_program(gpuarr_context *ctx, const gpuarr_program *program,
                                      gpuarr_storage *const *inputs,
                                      gpuarr_storage *const *outputs);

gpuarr_status gpuarr_dispatch_product(gpuarr_context *ctx, const gpuarr_product *product,
                                      gpuarr_storage *const inputs[2], gpuarr_storage *output);

#endif
