/* Which devices a context uses, and starting them. The context must be locked. */
#ifndef GPUARR_RUNTIME_DEVICES_H
#define GPUARR_RUNTIME_DEVICES_H

#include "runtime/context.h"

/* Whether the user's list of devices is "none". */
bool gpuarr_shuns_opencl(const gpuarr_context *ctx);

/* Discovers the devices if need be, and fills in ctx->chosen. That may leave it empty. */
gpuarr_status gpuarr_choose_devices(gpuarr_context *ctx);

/* The first of those, or NULL and an error that says why there is none. */
gpuarr_device *gpuarr_first_device(gpuarr_context *ctx);

/* The thresholds in force. */
gpuarr_threshold gpuarr_threshold_of(const gpuarr_device *device, gpuarr_class op_class);

/* Gives the device a back end, if it has none. */
gpuarr_status gpuarr_device_start(gpuarr_device *device);

/* Brings a started device's pool under the context's memory limit. */
void gpuarr_device_apply_limit(gpuarr_device *device);

#endif
