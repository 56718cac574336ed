/* The OpenCL back end, as the runtime sees it. */
#ifndef GPUARR_OPENCL_OPENCL_H
#define GPUARR_OPENCL_OPENCL_H

#include "ir/backend.h"

typedef struct gpuarr_cl_device gpuarr_cl_device;

/* Loads the drivers at the first call, and returns how many devices there are. */
int gpuarr_cl_discover(void);

/* A discovered device. The best GPU is first, and CPUs are last. */
gpuarr_cl_device *gpuarr_cl_device_at(int index);

/* Frees a device that was adopted from the user, once its back end is closed. Takes NULL too. */
void gpuarr_cl_disown(gpuarr_cl_device *device);

const gpuarr_device_info *gpuarr_cl_info(const gpuarr_cl_device *device);

/* Whether this process was forked from one that had loaded the drivers, which then hang if used. */
bool gpuarr_cl_is_forked(void);

/* A queue and a pool on a device. NULL and an error on failure. */
gpuarr_backend *gpuarr_cl_open(gpuarr_cl_device *device, gpuarr_services *services);

/* Releases the kernels that an open device has in memory. */
void gpuarr_cl_release_kernels(gpuarr_backend *backend);

#endif
