/* Exchanging arrays with other libraries through DLPack, without copying them. The tensor's struct
 * is in <dlpack/dlpack.h>. If gpuarr was built without that header, these calls fail and say so. */
#ifndef GPUARR_DLPACK_H
#define GPUARR_DLPACK_H

#include <gpuarr/device.h>

GPUARR_BEGIN_DECLS

struct DLManagedTensor;

/* An array that is the tensor's memory, with any strides. gpuarr never writes to it. It takes the
 * tensor over, and calls its deleter once, on any thread, when no handle and no pending work needs
 * it any more. Until then the memory must not change. On failure the tensor is still the caller's.
 *
 * The memory is the host's, or an OpenCL buffer whose contents are complete, in the cl_context of
 * one of the devices of `ctx`. Fails for other memory, and for a type that gpuarr lacks. */
GPUARR_API gpuarr *gpuarr_from_dlpack(gpuarr_context *ctx, struct DLManagedTensor *tensor);

/* Computes an array, waits for it, and returns a tensor of its elements on the host, with the
 * strides of the view that it may be. The tensor keeps its value whatever becomes of the handle,
 * until its deleter is called. It shares memory with other arrays, so it must not be written to. */
GPUARR_API struct DLManagedTensor *gpuarr_to_dlpack(const gpuarr *a);

/* The same on any device of the array's context. On an OpenCL device the tensor's data is a cl_mem,
 * which any queue of the device's cl_context may read until the deleter is called. */
GPUARR_API struct DLManagedTensor *gpuarr_to_dlpack_on(const gpuarr *a, gpuarr_device *device);

GPUARR_END_DECLS

#endif
