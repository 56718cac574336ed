/* The dispatcher: picks the place for a piece of work, and has it run there. The context must be
 * locked. */
#ifndef GPUARR_RUNTIME_DISPATCH_H
#define GPUARR_RUNTIME_DISPATCH_H

#include "runtime/work.h"

/* Gives each output a copy, or fails and gives none. */
gpuarr_status gpuarr_dispatch(gpuarr_context *ctx, const gpuarr_work *work);

/* Where imagined work would go under `force`. NULL and an error if it could go nowhere. */
gpuarr_device *gpuarr_dispatch_imagined(const gpuarr_request *request, gpuarr_force force);

#endif
