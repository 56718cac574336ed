/* Handing an array's memory to the user for a while. */
#ifndef GPUARR_GRAPH_MAPPING_H
#define GPUARR_GRAPH_MAPPING_H

#include "graph/handle.h"

/* The memory of a dense copy on `device`, or on the host if that is NULL. NULL and an error on
 * failure. */
void *gpuarr_map_on(const char *operation, gpuarr *a, gpuarr_device *device, bool writable);

#endif
