/* The reductions. Each keeps a state that stands for some of the elements, and two states merge
 * into one, so a back end may combine them in any tree. */
#ifndef GPUARR_IR_REDUCTION_H
#define GPUARR_IR_REDUCTION_H

#include "ir/op.h"

typedef enum gpuarr_reduction {
    GPUARR_REDUCE_NONE,
    GPUARR_REDUCE_SUM,
    GPUARR_REDUCE_PROD,
    GPUARR_REDUCE_MIN,
    GPUARR_REDUCE_MAX,
    GPUARR_REDUCE_MEAN,
    GPUARR_REDUCE_VAR,
    GPUARR_REDUCE_STD,
    GPUARR_REDUCE_ARGMIN,
    GPUARR_REDUCE_ARGMAX,
    GPUARR_REDUCTION_COUNT
} gpuarr_reduction;

typedef enum gpuarr_state {
    GPUARR_STATE_TOTAL,   /* one value, merged by `op` */
    GPUARR_STATE_MOMENTS, /* a count, a mean, and the squared distances from it */
    GPUARR_STATE_WINNER,  /* a value and its index; the one for which `op` holds wins */
    GPUARR_STATE_COUNT
} gpuarr_state;

typedef struct gpuarr_reduction_info {
    const char *name;
    gpuarr_state state;
    gpuarr_op op;
    double neutral; /* the value that changes nothing; an infinity stands for a type's extreme */
    bool divides;   /* at the end, by the output's divisor */
    bool roots;     /* and then takes the square root */
    int cost;       /* in additions an element */
} gpuarr_reduction_info;

extern const gpuarr_reduction_info gpuarr_reductions[GPUARR_REDUCTION_COUNT];

/* A reduction's neutral value in a type. */
gpuarr_value gpuarr_reduction_neutral(gpuarr_reduction reduction, gpuarr_dtype dtype);

/* Whether the result depends on the order of the reduced axes. */
static inline bool gpuarr_reduction_gives_index(gpuarr_reduction reduction)
{
    return gpuarr_reductions[reduction].state == GPUARR_STATE_WINNER;
}

#endif
