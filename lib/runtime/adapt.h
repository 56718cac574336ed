/* Policy `adaptive`: timing real calls now and then. The context must be locked. */
#ifndef GPUARR_RUNTIME_ADAPT_H
#define GPUARR_RUNTIME_ADAPT_H

#include "runtime/request.h"

/* Corrects the predictions by what has been measured. */
void gpuarr_adapt_question(gpuarr_question *question, gpuarr_class op_class);

/* Whether the verdict's rival should have the work this time, so that it gets measured too. */
bool gpuarr_adapt_wants_trial(const gpuarr_question *question, const gpuarr_verdict *verdict,
                              gpuarr_class op_class);

/* As gpuarr_execute. If a sample is due, or this is a trial, it waits before and after. */
gpuarr_status gpuarr_adapt_execute(gpuarr_device *device, const gpuarr_request *request,
                                   bool is_trial);

#endif
