/* Writing a program as OpenCL C. */
#ifndef GPUARR_OPENCL_RENDER_H
#define GPUARR_OPENCL_RENDER_H

#include "opencl/variant.h"

enum {
    GPUARR_CL_TURNS = 8 /* how many states a work-item merges one after another */
};

/* The kernel of a variant, which must outlive what is returned. */
gpuarr_cl_source gpuarr_cl_source_of(const gpuarr_cl_variant *variant);

/* Appends the arguments that the kernel's PARAMETERS stand for. */
void gpuarr_cl_push_parameters(gpuarr_cl_args *args, const gpuarr_cl_variant *variant,
                               void *const *inputs);

#endif
