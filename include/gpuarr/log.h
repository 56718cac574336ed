/* The log, which is one for the process and silent until asked. */
#ifndef GPUARR_LOG_H
#define GPUARR_LOG_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

typedef enum gpuarr_log_level {
    GPUARR_LOG_OFF = 0,
    GPUARR_LOG_ERROR = 1,   /* every error that is set */
    GPUARR_LOG_WARNING = 2, /* fallbacks to the host, and trouble with the cache */
    GPUARR_LOG_INFO = 3,    /* devices found and started, kernels compiled and loaded */
    GPUARR_LOG_DEBUG = 4    /* every launch and transfer, and the source of compiled kernels */
} gpuarr_log_level;

/* Receives one message, without a final newline, on the thread that caused it. It may be called
 * from several threads at once, and must not call gpuarr. */
typedef void (*gpuarr_log_callback)(gpuarr_log_level level, const char *message, void *user);

/* Logs messages up to `level`, whatever GPUARR_LOG says. Fails for an unknown level. */
GPUARR_API gpuarr_status gpuarr_set_log_level(gpuarr_log_level level);

/* The level in force. */
GPUARR_API gpuarr_log_level gpuarr_get_log_level(void);

/* Sends messages to `callback` instead of standard error. The level still applies. */
GPUARR_API gpuarr_status gpuarr_set_log_callback(gpuarr_log_callback callback, void *user);

/* Sends messages to standard error again. */
GPUARR_API void gpuarr_clear_log_callback(void);

GPUARR_END_DECLS

#endif
