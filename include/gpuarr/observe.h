/* Seeing what ran where, why, and for how long. */
#ifndef GPUARR_OBSERVE_H
#define GPUARR_OBSERVE_H

#include <gpuarr/device.h>

GPUARR_BEGIN_DECLS

/* The static name of class of work `index`, counting from 0; NULL, without an error, past the last.
 */
GPUARR_API const char *gpuarr_class_name(int index);

typedef enum gpuarr_statistic {
    GPUARR_STATISTIC_CALLS = 0,       /* programs and routines that ran here */
    GPUARR_STATISTIC_SHARE = 1,       /* those, as a fraction of the context's calls of the class */
    GPUARR_STATISTIC_SECONDS = 2,     /* that they ran for while timing was on */
    GPUARR_STATISTIC_BYTES_MOVED = 3, /* between the host and devices, for their sake */
    GPUARR_STATISTIC_FALLBACKS = 4    /* that were meant to run here, and could not */
} gpuarr_statistic;

/* A statistic of a device or of the host, for one class or "all". Asking for seconds waits for the
 * device. */
GPUARR_API gpuarr_status gpuarr_device_get_statistic(const gpuarr_device *device,
                                                     const char *op_class,
                                                     gpuarr_statistic statistic, double *value);

/* Sets every statistic of a context to 0. Its counters go on. */
GPUARR_API gpuarr_status gpuarr_reset_statistics(gpuarr_context *ctx);

/* Whether work is timed, which is off at first since it adds to the cost of a launch. A device that
 * was started before this was turned on waits for each launch. */
GPUARR_API gpuarr_status gpuarr_set_timing(gpuarr_context *ctx, bool on);

/* Receives one or more whole lines, on the thread that evaluates. It must not call gpuarr. The text
 * is for people, and its form may change. */
typedef void (*gpuarr_explain_callback)(const char *text, void *user);

/* From now on, each kernel is described as it is dispatched: what is fused into it, where it goes
 * and why, and with `source` the OpenCL C of what a device launches. */
GPUARR_API gpuarr_status gpuarr_set_explain_callback(gpuarr_context *ctx, bool source,
                                                     gpuarr_explain_callback callback, void *user);
GPUARR_API gpuarr_status gpuarr_clear_explain_callback(gpuarr_context *ctx);

/* Writes the process's trace to a file, whatever GPUARR_TRACE says; "" ends it. The file is in
 * Chrome's trace format, and is complete after each gpuarr_sync. Fails if it cannot be written. */
GPUARR_API gpuarr_status gpuarr_set_trace(const char *path);

GPUARR_END_DECLS

#endif
