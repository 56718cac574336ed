/* Why a call failed. Each thread has its own error, and success does not clear it. */
#ifndef GPUARR_ERROR_H
#define GPUARR_ERROR_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* The message of this thread's last error, or "" if there is none. It names the operation, the
 * cause and the values. The string is the library's, and the thread's next error overwrites it. */
GPUARR_API const char *gpuarr_last_error(void);

/* The code of this thread's last error, or GPUARR_OK if there is none. */
GPUARR_API gpuarr_status gpuarr_last_status(void);

/* Forgets this thread's last error. */
GPUARR_API void gpuarr_clear_error(void);

GPUARR_END_DECLS

#endif
