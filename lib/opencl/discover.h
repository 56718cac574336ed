/* The OpenCL devices of this machine, which are found once for the process. */
#ifndef GPUARR_OPENCL_DISCOVER_H
#define GPUARR_OPENCL_DISCOVER_H

#include <CL/cl.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "opencl/opencl.h"

enum {
    GPUARR_CL_HOPPER = 90 /* its compute capability */
};

struct gpuarr_cl_device {
    gpuarr_device_info info;
    cl_platform_id platform;
    cl_device_id id;
    gpuarr_hash identity; /* of the device and driver, for the cache */
    int64_t largest_buffer;
    int64_t local_memory;
    int64_t largest_group; /* launchers go by their queue's */
    int vector_floats;     /* in one of its registers */
    bool exact_divide;     /* float divide and sqrt can be correctly rounded */
    bool has_host_memory;
    bool forgets_flushed; /* clFinish waits only for commands that have not been flushed */
    const char *quirks;   /* options that have kernels avoid the faults of its compiler */
    bool is_pocl, is_nvidia, is_llvmpipe; /* whose driver it is, whoever made the card */
    int capability;               /* NVIDIA's compute capability, such as 86 for 8.6; or 0 */
    cl_command_queue users_queue; /* if it is adopted, and then the context is the user's too */

    /* Shared by all contexts, and never released: CLBlast's compiled kernels belong to it, and keep
     * it alive in any case. */
    cl_context context;

    /* For choosing a matmul kernel, by gpuarr_dtype. */
    _Atomic int64_t builtin_megaflops[GPUARR_DTYPE_COUNT];
    atomic_bool clblast_ready[GPUARR_DTYPE_COUNT];

    atomic_uint refused_matmuls; /* a bit for each gpuarr_cl_matmul_kind that would not run */

    atomic_bool refuses_ptx; /* a kernel with inline PTX has failed to build */
};

/* A device of its own for a user's queue. NULL and an error on failure. */
gpuarr_cl_device *gpuarr_cl_adopt(cl_command_queue queue);

/* The device's context, made at the first call. NULL and an error on failure. */
cl_context gpuarr_cl_context(gpuarr_cl_device *device);

#endif
