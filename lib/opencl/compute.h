/* Rendering a program's steps as the OpenCL C function `compute`. */
#ifndef GPUARR_OPENCL_COMPUTE_H
#define GPUARR_OPENCL_COMPUTE_H

#include "opencl/variant.h"

void gpuarr_cl_write_compute(gpuarr_text *text, const gpuarr_cl_variant *variant);

#endif
