/* The dispatcher: picks the place for a piece of work, and has it run there. */
#ifndef GPUARR_RUNTIME_DISPATCH_H
#define GPUARR_RUNTIME_DISPATCH_H

#include "runtime/work.h"

/* Gives each output a copy, or fails and gives none. The context must be locked. */
gpuarr_status gpuarr_dispatch(gpuarr_context *ctx, const gpuarr_work *work);

#endif
