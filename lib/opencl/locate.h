/* Launching the kernels that index, each of which follows kernels/locate.cl. */
#ifndef GPUARR_OPENCL_LOCATE_H
#define GPUARR_OPENCL_LOCATE_H

#include "base/arith.h"
#include "ir/indexing.h"
#include "opencl/launch.h"

typedef struct gpuarr_cl_indexing {
    gpuarr_cl_queue *queue;
    const gpuarr_indexing *request;
    void *const *inputs;
    bool for_gpu;
    bool is_wide;  /* positions take 64 bits */
    int64_t group; /* a power of two; 1 for a CPU */
    int batch;     /* tasks for a work-item */
} gpuarr_cl_indexing;

gpuarr_cl_indexing gpuarr_cl_indexing_of(gpuarr_backend *backend, const gpuarr_indexing *request,
                                         void *const *inputs);

/* One kernel of a file that may have several. Its source sees the macro KERNEL_`name`. */
typedef struct gpuarr_cl_pass {
    const char *name;
    void (*render)(gpuarr_text *text); /* writes the file, and what else it needs */
    int option, slots;                 /* the macros OPTION and SLOTS */
} gpuarr_cl_pass;

/* Starts a kernel, whose parameters are those in `args` and then the request's. */
gpuarr_status gpuarr_cl_launch_groups(const gpuarr_cl_indexing *job, gpuarr_cl_pass pass,
                                      gpuarr_cl_args *args, int64_t groups);

static inline gpuarr_status gpuarr_cl_launch_tasks(const gpuarr_cl_indexing *job,
                                                   gpuarr_cl_pass pass, gpuarr_cl_args *args,
                                                   int64_t tasks)
{
    return gpuarr_cl_launch_groups(job, pass, args, gpuarr_div_up(tasks, job->group * job->batch));
}

#endif
