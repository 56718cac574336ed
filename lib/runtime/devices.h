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

/* The host is described at first need. */
const gpuarr_device_info *gpuarr_info_of(gpuarr_device *device);

/* Gives the device a back end, if it has none. */
gpuarr_status gpuarr_device_start(gpuarr_device *device);

/* The bytes that the device may hold. */
int64_t gpuarr_limit_of(const gpuarr_device *device);

/* Sets the device's limit, or none for 0, and brings it under that. */
void gpuarr_device_limit_memory(gpuarr_device *device, int64_t bytes);

static inline void gpuarr_count_launch(gpuarr_device *device)
{
    gpuarr_counters *counters = &device->ctx->services.counters;
    ++*(device->hardware ? &counters->device_launches : &counters->host_launches);
    device->backend->launches++;
}

#endif
