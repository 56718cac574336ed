/* Events are kept until the queue is waited for anyway, so timing does not hold the device up. A
 * queue that was made without profiling has no times to give: there, each command is waited for
 * and timed by the host's clock. */
#include "opencl/watch.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/system.h"

enum {
    MOST_WATCHED = 1024
};

struct gpuarr_cl_watch {
    cl_event event;
    cl_event marker; /* from which it is timed, or NULL */
    char name[64];
    double *total;   /* of seconds that it adds to, or NULL */
    int64_t bytes;   /* of a transfer, or -1 */
    double enqueued; /* by the host's clock */
};

static gpuarr_cl_watch *watch(gpuarr_cl_queue *queue, const char *name, int64_t bytes)
{
    if (!gpuarr_is_timed(queue->backend.services))
        return NULL;
    if (queue->watch_count == MOST_WATCHED || !queue->has_profiling)
        gpuarr_cl_collect(queue);
    if (!queue->watches && !(queue->watches = malloc(MOST_WATCHED * sizeof *queue->watches)))
        return NULL;
    gpuarr_cl_watch *next = &queue->watches[queue->watch_count++];
    *next = (gpuarr_cl_watch){
        .total = bytes < 0 ? queue->backend.services->seconds : NULL,
        .bytes = bytes,
        .enqueued = gpuarr_system_seconds(),
    };
    snprintf(next->name, sizeof next->name, "%s", name);
    return next;
}

cl_event *gpuarr_cl_watch_kernel(gpuarr_cl_queue *queue, const char *name)
{
    gpuarr_cl_watch *next = watch(queue, name, -1);
    return next ? &next->event : NULL;
}

cl_event *gpuarr_cl_watch_transfer(gpuarr_cl_queue *queue, const char *name, size_t bytes)
{
    gpuarr_cl_watch *next = watch(queue, name, (int64_t)bytes);
    return next ? &next->event : NULL;
}

cl_event *gpuarr_cl_watch_call(gpuarr_cl_queue *queue, const char *name)
{
    gpuarr_cl_watch *next = watch(queue, name, -1);
    if (next)
        clEnqueueMarkerWithWaitList(queue->commands, 0, NULL, &next->marker);
    return next ? &next->event : NULL;
}

static bool time_of(cl_event event, cl_profiling_info moment, cl_ulong *nanoseconds)
{
    return clGetEventProfilingInfo(event, moment, sizeof *nanoseconds, nanoseconds, NULL) ==
           CL_SUCCESS;
}

/* The device's clock is tied to the host's at the moment of the enqueue. That has some jitter,
 * which must not make commands overlap. */
static void record(gpuarr_cl_queue *queue, const gpuarr_cl_watch *done)
{
    gpuarr_interval interval = {
        .category = done->bytes < 0 ? "kernel" : "transfer",
        .name = done->name,
        .start = done->enqueued,
        .end = gpuarr_system_seconds(),
        .unit = done->bytes < 0 ? NULL : "bytes",
        .amount = done->bytes,
    };
    cl_event first = done->marker ? done->marker : done->event;
    cl_ulong queued = 0;
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (queue->has_profiling) {
        if (!time_of(first, CL_PROFILING_COMMAND_QUEUED, &queued) ||
            !time_of(first, CL_PROFILING_COMMAND_START, &start) ||
            !time_of(done->event, CL_PROFILING_COMMAND_END, &end) || end < start)
            return;
        interval.start += start > queued ? 1e-9 * (double)(start - queued) : 0;
        interval.start = interval.start > queue->busy_until ? interval.start : queue->busy_until;
        interval.end = queue->busy_until = interval.start + 1e-9 * (double)(end - start);
        queue->busy_until += 2e-9;
    }
    if (done->total)
        *done->total += interval.end - interval.start;
    queue->track.name = queue->device->info.name;
    gpuarr_trace_interval(&queue->track, interval);
}

void gpuarr_cl_collect(gpuarr_cl_queue *queue)
{
    for (const gpuarr_cl_watch *next = queue->watches; queue->watch_count > 0;
         next++, queue->watch_count--) {
        if (next->event && clWaitForEvents(1, &next->event) == CL_SUCCESS)
            record(queue, next);
        if (next->event)
            clReleaseEvent(next->event);
        if (next->marker)
            clReleaseEvent(next->marker);
    }
}
