/* Joining and padding are chains of writes to a blank array, a launch for each piece. Where the
 * array is small those would take most of the time, so the first pieces of a chain are copied
 * together. */
#ifndef GPUARR_GRAPH_MOSAIC_H
#define GPUARR_GRAPH_MOSAIC_H

#include "graph/lower.h"

/* Runs the kernels of a plan from `first` on that make a mosaic, under the force in effect, and
 * stores only the last one's node. Returns how many they are: 0, and no error, if there are not
 * several or that fails. */
int gpuarr_run_mosaic(const gpuarr_plan *plan, int first, gpuarr_lowered *lowered);

#endif
