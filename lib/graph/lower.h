/* Writing one kernel of a plan as a program. */
#ifndef GPUARR_GRAPH_LOWER_H
#define GPUARR_GRAPH_LOWER_H

#include "graph/plan.h"

typedef struct gpuarr_lowered {
    gpuarr_storage *inputs[GPUARR_MAX_INPUTS];
    gpuarr_storage *outputs[GPUARR_MAX_OUTPUTS];
    gpuarr_program program; /* simplified */
} gpuarr_lowered;

void gpuarr_lower(const gpuarr_plan *plan, int kernel, gpuarr_lowered *lowered);

#endif
