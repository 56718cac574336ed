/* Launching a kernel, which comes from memory, else from the disk cache, else from its source. */
#ifndef GPUARR_OPENCL_LAUNCH_H
#define GPUARR_OPENCL_LAUNCH_H

#include "base/text.h"
#include "opencl/queue.h"

/* One kernel. The source is asked for only if the queue has no kernel with this name, group size
 * and key, so these must cover all that the source depends on. */
typedef struct gpuarr_cl_source {
    const char *name; /* of the one KERNEL function, or of any in a bare source */
    int64_t group;    /* work-items in a work-group */
    bool doubles;     /* the source needs cl_khr_fp64 */
    bool is_users;    /* the user wrote some of it, so a failure to build is a GPUARR_ERROR_BUILD */
    bool is_bare;     /* it is all the user's: no prelude, no `groups`, and no launch to prime it */
    bool is_for_hopper;  /* lines of its inline PTX are hidden behind "//sm_90a": see compile.c */
    const char *options; /* more for the compiler, or NULL */
    gpuarr_hash key;
    void (*render)(gpuarr_text *text, const void *variant); /* what follows kernels/prelude.cl */
    const void *variant;
} gpuarr_cl_source;

/* Gives a source one of its launcher's constants, by the same name. */
#define GPUARR_CL_DEFINE(text, name) gpuarr_text_printf(text, "#define " #name " %d\n", (int)(name))

/* OpenCL C's unsigned type of `size` bytes, a power of two up to 16. */
const char *gpuarr_cl_word_type(int size);

enum {
    GPUARR_CL_MAX_ARGS = 256
};

/* A kernel's arguments after the first, `ulong groups`. Begin by setting `count` to 0. */
typedef struct gpuarr_cl_args {
    int count;
    uint8_t sizes[GPUARR_CL_MAX_ARGS];
    bool is_memory[GPUARR_CL_MAX_ARGS];
    gpuarr_value values[GPUARR_CL_MAX_ARGS];
} gpuarr_cl_args;

void gpuarr_cl_push_value(gpuarr_cl_args *args, gpuarr_value value, gpuarr_dtype dtype);
void gpuarr_cl_push_memory(gpuarr_cl_args *args, void *memory);

/* Cast to `dtype`. */
void gpuarr_cl_push_number(gpuarr_cl_args *args, double number, gpuarr_dtype dtype);

/* As a signed or unsigned integer of 64 bits if `wide`, and of 32 if not. */
void gpuarr_cl_push_index(gpuarr_cl_args *args, int64_t value, bool wide);

/* Gives a kernel its arguments, `groups` first. */
cl_int gpuarr_cl_set_args(cl_kernel kernel, const gpuarr_cl_args *args, int64_t groups);

/* The kernel, which is the queue's and is valid until the next call. NULL and an error on failure.
 * `args` are those of its first launch, and are not read for a bare source. */
cl_kernel gpuarr_cl_find_kernel(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                                const gpuarr_cl_args *args);

/* Starts `groups` work-groups, at least one, and does not wait for them. */
gpuarr_status gpuarr_cl_launch(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                               const gpuarr_cl_args *args, int64_t groups);

#endif
