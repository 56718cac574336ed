/* Working beside your own OpenCL code. gpuarr.h does not include this header.
 *
 * gpuarr has one in-order queue for each device. Commands that you put on it run in order with
 * gpuarr's; for any other queue you must wait or use events. */
#ifndef GPUARR_OPENCL_H
#define GPUARR_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <gpuarr/device.h>
#include <gpuarr/memory.h>

GPUARR_BEGIN_DECLS

/* As gpuarr_context_new, but its one device is that of `queue`, and it uses that queue and its
 * OpenCL context, which it retains. The list of devices starts as all, whatever GPUARR_DEVICE says.
 * Fails for an out-of-order queue. */
GPUARR_API gpuarr_context *gpuarr_context_from_cl_queue(cl_command_queue queue);

/* These start the device if need be. What they return is the device's: retain it to keep it. They
 * fail for the host. */
GPUARR_API cl_device_id gpuarr_device_cl_id(gpuarr_device *device);
GPUARR_API cl_context gpuarr_device_cl_context(gpuarr_device *device);
GPUARR_API cl_command_queue gpuarr_device_cl_queue(gpuarr_device *device);

/* An array that is the first bytes of `buffer`, which gpuarr retains and never writes to. The
 * caller must keep it unchanged for as long as a handle or pending work needs it. Booleans must be
 * 0 or 1. A buffer that the host may not read, or that uses host memory which is not aligned to 64
 * bytes, is copied on the device's queue. Fails for a buffer that is too small, write-only, or of
 * another OpenCL context. */
GPUARR_API gpuarr *gpuarr_from_cl_mem(gpuarr_device *device, cl_mem buffer, gpuarr_dtype dtype,
                                      int ndim, const int64_t *shape);

/* As gpuarr_map and gpuarr_map_writable, but these give a buffer on `device` that begins with the
 * elements, and do not wait for them. It may be larger, and is gpuarr's again after gpuarr_unmap.
 * Booleans that are written must be 0 or 1. */
GPUARR_API cl_mem gpuarr_map_cl_mem(gpuarr *a, gpuarr_device *device);
GPUARR_API cl_mem gpuarr_map_cl_mem_writable(gpuarr *a, gpuarr_device *device);

GPUARR_END_DECLS

#endif
