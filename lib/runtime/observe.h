/* What the dispatcher tells those who watch it: statistics, explanations and the trace. The context
 * must be locked. */
#ifndef GPUARR_RUNTIME_OBSERVE_H
#define GPUARR_RUNTIME_OBSERVE_H

#include "runtime/work.h"

/* Whether anyone wants reasons, which take time to write. */
static inline bool gpuarr_wants_reasons(const gpuarr_context *ctx)
{
    return ctx->services.explainer.callback != NULL;
}

/* Work is about to be tried on `device`, which may be the host. Called if reasons are wanted. */
void gpuarr_observe_choice(gpuarr_device *device, const gpuarr_work *work, const char *reason);

/* Work was meant for `device`, and has to run elsewhere, for the reason in the thread's error. */
void gpuarr_observe_fallback(gpuarr_device *device, const gpuarr_work *work);

#endif
