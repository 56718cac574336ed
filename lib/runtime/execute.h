/* Running work in a place that has been chosen. The context must be locked. */
#ifndef GPUARR_RUNTIME_EXECUTE_H
#define GPUARR_RUNTIME_EXECUTE_H

#include "runtime/work.h"

/* Starts the device if need be, makes room on it, brings the inputs there, and starts the work. On
 * failure the inputs are as they were, unless the device was lost, and the outputs have no copy. */
gpuarr_status gpuarr_execute(gpuarr_device *device, const gpuarr_work *work);

#endif
