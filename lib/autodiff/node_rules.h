/* The rules of the kinds of node, and finding the rule for any event. */
#ifndef GPUARR_AUTODIFF_NODE_RULES_H
#define GPUARR_AUTODIFF_NODE_RULES_H

#include "autodiff/rule.h"

/* What the rule of a map or a reduction is given as details. */
typedef struct gpuarr_node_details {
    gpuarr_op op;
    gpuarr_dtype working;
    gpuarr_reduction reduction;
    uint32_t axes;
    double divisor;
} gpuarr_node_details;

/* A row without a function stands for an operation that has no rule. */
extern const gpuarr_derivative gpuarr_map_derivatives[GPUARR_OP_COUNT];
extern const gpuarr_derivative gpuarr_reduce_derivatives[GPUARR_REDUCTION_COUNT];

/* This one finds the input's gradient so far in gradients[0], in any shape or as NULL, and adds to
 * it. So many small slices of one array cost no more than their elements. */
extern const gpuarr_derivative gpuarr_view_derivative;

extern const gpuarr_derivative gpuarr_place_derivative, gpuarr_paint_derivative;
extern const gpuarr_derivative gpuarr_user_derivative;

/* NULL if there is none. */
const gpuarr_derivative *gpuarr_derivative_of(const gpuarr_event *event);

#endif
