/* The trace, which is one for the process. */
#ifndef GPUARR_BASE_TRACE_H
#define GPUARR_BASE_TRACE_H

#include <gpuarr/types.h>
#include <stdatomic.h>

/* Which trace is being written, counting from 1; or 0. */
extern atomic_int gpuarr_trace_serial;

static inline bool gpuarr_is_tracing(void)
{
    return atomic_load_explicit(&gpuarr_trace_serial, memory_order_relaxed) != 0;
}

/* A row of the trace for something other than a thread. Starts as zeros but for the name. */
typedef struct gpuarr_track {
    const char *name;
    int id, serial;
} gpuarr_track;

typedef struct gpuarr_interval {
    const char *category, *name;
    double start, end; /* by gpuarr_system_seconds */
    const char *unit;  /* of `amount`, or NULL */
    int64_t amount;
} gpuarr_interval;

/* Adds to a track, or for NULL to the calling thread's, if there is a trace. */
void gpuarr_trace_interval(gpuarr_track *track, gpuarr_interval interval);

/* Starts the trace that GPUARR_TRACE names, unless one has been chosen. */
gpuarr_status gpuarr_trace_read_environment(void);

#endif
