/* Running a program on a device that has no room for its arrays. */
#ifndef GPUARR_RUNTIME_STREAM_H
#define GPUARR_RUNTIME_STREAM_H

#include "runtime/work.h"

/* As gpuarr_execute, a chunk at a time. The outputs end up on the host. */
gpuarr_status gpuarr_stream(gpuarr_device *device, const gpuarr_work *work);

#endif
