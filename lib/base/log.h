/* Writing to the log. */
#ifndef GPUARR_BASE_LOG_H
#define GPUARR_BASE_LOG_H

#include <gpuarr/log.h>

#include "base/error.h"

void gpuarr_write_log(gpuarr_log_level level, const char *format, ...) GPUARR_PRINTF(2, 3);

/* For hot paths: the arguments are evaluated only if the message is wanted. */
#define GPUARR_DEBUG(...)                                    \
    do {                                                     \
        if (gpuarr_get_log_level() >= GPUARR_LOG_DEBUG)      \
            gpuarr_write_log(GPUARR_LOG_DEBUG, __VA_ARGS__); \
    } while (0)

/* Takes the level from GPUARR_LOG, unless one has been set. Fails if that cannot be read. */
gpuarr_status gpuarr_log_read_environment(void);

#endif
