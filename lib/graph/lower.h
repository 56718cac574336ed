/* Writing one kernel of a plan as a program. */
#ifndef GPUARR_GRAPH_LOWER_H
#define GPUARR_GRAPH_LOWER_H

#include "graph/plan.h"

typedef struct gpuarr_lowered {
    const gpuarr_node *sources[GPUARR_MAX_INPUTS];
    gpuarr_storage *inputs[GPUARR_MAX_INPUTS];
    gpuarr_storage *outputs[GPUARR_MAX_OUTPUTS], *donors[GPUARR_MAX_OUTPUTS];
    const gpuarr_placing *placing; /* if the program is placed */
    gpuarr_program program;        /* simplified */
} gpuarr_lowered;

void gpuarr_lower(const gpuarr_plan *plan, int kernel, gpuarr_lowered *lowered);

/* A shortcut past the planner, for one built-in operation on stored arrays of its own shape and
 * type. False if the node is anything else. */
bool gpuarr_lower_simple(gpuarr_node *node, gpuarr_lowered *lowered);

#endif
