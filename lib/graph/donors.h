/* Deciding which outputs of a program may overwrite an input. */
#ifndef GPUARR_GRAPH_DONORS_H
#define GPUARR_GRAPH_DONORS_H

#include "graph/lower.h"

/* Gives each output of a lowered map one of the inputs for which `is_spent`, if that has the
 * output's size and is read only at the index that is written. Returns whether any output has one.
 */
bool gpuarr_pair_donors(gpuarr_lowered *lowered, const bool *is_spent);

/* The same, where the inputs that are spent are those that nothing but a kernel of a plan needs. */
bool gpuarr_find_donors(const gpuarr_plan *plan, int kernel, gpuarr_lowered *lowered);

#endif
