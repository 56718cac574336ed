/* The variant of a program's kernel: all that its source depends on, beside the program's steps. */
#ifndef GPUARR_OPENCL_VARIANT_H
#define GPUARR_OPENCL_VARIANT_H

#include "opencl/launch.h"

/* How an input's elements lie along the axis that vectors run along. */
typedef enum gpuarr_cl_stride {
    GPUARR_CL_DENSE, /* as the points of the space do, on every axis */
    GPUARR_CL_UNIT,
    GPUARR_CL_STILL,
    GPUARR_CL_STRIDED,
    GPUARR_CL_GIVEN /* it is in no memory: the kernel has just computed it */
} gpuarr_cl_stride;

/* Each is a file of kernels/. */
typedef enum gpuarr_cl_skeleton {
    GPUARR_CL_MAP,
    GPUARR_CL_TILES,
    GPUARR_CL_REDUCE,
    GPUARR_CL_ROWS,
    GPUARR_CL_EPILOGUE
} gpuarr_cl_skeleton;

/* Bytes only, so that it can be hashed as it is. */
typedef struct gpuarr_cl_traits {
    uint8_t skeleton; /* a gpuarr_cl_skeleton */
    uint8_t rank, kept;
    uint8_t axis;  /* that vectors run along: the last, or the last kept one */
    uint8_t width; /* of a vector */
    uint8_t batch; /* vectors that a work-item has in flight */
    uint8_t run;   /* vectors that a work-item maps, or teams that it stands for, in turn */
    uint8_t down, tile_width; /* a tile's other axis, and its columns */
    bool for_gpu;
    bool ragged;  /* a row may end in part of a vector; if not, vectors are aligned */
    bool wide;    /* indices need 64 bits */
    bool resumes; /* the inputs are the partial states that an earlier pass left */
    uint8_t strides[GPUARR_MAX_INPUTS]; /* each a gpuarr_cl_stride */
    bool is_held[GPUARR_MAX_INPUTS];    /* the skeleton loads the input ahead of its use */
    bool holds;                         /* any is */
} gpuarr_cl_traits;

typedef struct gpuarr_cl_variant {
    const gpuarr_program *program;
    int64_t group;
    gpuarr_cl_traits traits;
} gpuarr_cl_variant;

/* The variant that suits a program's layouts on a queue's device. */
void gpuarr_cl_choose_variant(gpuarr_cl_variant *variant, const gpuarr_cl_queue *queue,
                              const gpuarr_program *program);

/* The variant for a product's epilogue, whose axes from `kept` on are those of a row. */
void gpuarr_cl_epilogue_variant(gpuarr_cl_variant *variant, const gpuarr_program *program, int kept,
                                int own_input);

/* The bytes of one lane of the state that output `index` is reduced in. */
int64_t gpuarr_cl_state_size(const gpuarr_program *program, int index);

/* Whether each lane of a vector belongs to a result of its own. */
static inline bool gpuarr_cl_lanes_are_kept(const gpuarr_cl_traits *traits)
{
    return traits->axis < traits->kept;
}

/* Whether an input's stride along an axis is an argument of the kernel. */
static inline bool gpuarr_cl_takes_stride(const gpuarr_cl_traits *traits, int input, int axis)
{
    return traits->strides[input] == GPUARR_CL_STRIDED ||
           (traits->strides[input] != GPUARR_CL_DENSE && axis != traits->axis);
}

/* Whether an axis's extent is. The first kept and the first reduced axis need none. */
static inline bool gpuarr_cl_takes_extent(const gpuarr_cl_traits *traits, int axis)
{
    return axis != 0 && axis != traits->kept;
}

#endif
