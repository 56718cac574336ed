/* Errors that are found while work runs. No one waits for a device to learn whether its indices
 * were in range, or its matrix was singular. The result carries a doubt instead, which passes to
 * all that is computed from it, and is settled when one of those is read. The context must be
 * locked, but for the release. */
#ifndef GPUARR_RUNTIME_DOUBT_H
#define GPUARR_RUNTIME_DOUBT_H

#include "runtime/work.h"

/* Whether the outputs of a piece of work may be in doubt. */
static inline bool gpuarr_work_is_doubtful(const gpuarr_work *work)
{
    for (int i = 0; i < work->input_count; i++)
        if (work->inputs[i] && work->inputs[i]->doubt)
            return true;
    return work->indexing || work->decomposition;
}

/* Before work runs on a started device: gives each output a reference to its doubt, or NULL, and
 * turns the device's ledger to a blank entry if the work needs one. A failure gives none. */
gpuarr_status gpuarr_raise_doubts(gpuarr_device *device, const gpuarr_work *work);

/* After work has failed: takes those back. */
void gpuarr_withdraw_doubts(const gpuarr_work *work);

/* Fails if storage was computed from an index out of range or a flawed matrix. This may wait for a
 * device. */
gpuarr_status gpuarr_vouch_for(gpuarr_context *ctx, const gpuarr_storage *storage);

/* Fails with the earliest such error that has not been reported, and forgets the rest. */
gpuarr_status gpuarr_report_doubts(gpuarr_context *ctx);

/* On any thread. Does nothing for NULL. */
void gpuarr_doubt_release(gpuarr_doubt *doubt);

/* Frees a back end's ledger, once it has been read. */
void gpuarr_trim_ledger(gpuarr_context *ctx, gpuarr_backend *backend);

/* For a context that is being freed, before its back ends are closed. */
void gpuarr_forget_doubts(gpuarr_context *ctx);

#endif
