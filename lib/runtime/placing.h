/* Work that writes a region of its output, and fills in the rest. */
#ifndef GPUARR_RUNTIME_PLACING_H
#define GPUARR_RUNTIME_PLACING_H

#include "ir/region.h"
#include "runtime/work.h"

/* Extends the work of a placed program, whose donors are set. The input that stands for its target
 * is the array to copy the rest from, unless the output takes over its memory. */
void gpuarr_work_place(gpuarr_work *work, const gpuarr_placing *placing);

#endif
