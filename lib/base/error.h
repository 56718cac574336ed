/* Setting the calling thread's error. A message starts with the operation's name and a colon. */
#ifndef GPUARR_BASE_ERROR_H
#define GPUARR_BASE_ERROR_H

#include <gpuarr/error.h>

#define GPUARR_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum {
    GPUARR_MESSAGE_SIZE = 2048
};

typedef struct gpuarr_error {
    gpuarr_status status;
    char message[GPUARR_MESSAGE_SIZE];
} gpuarr_error;

/* The arguments may include gpuarr_last_error(), to put a cause in its context. */
void gpuarr_set_error(gpuarr_status status, const char *format, ...) GPUARR_PRINTF(2, 3);

/* Set the error, and are its status or NULL: return GPUARR_FAIL(...). */
#define GPUARR_FAIL(status, ...) (gpuarr_set_error(status, __VA_ARGS__), status)
#define GPUARR_FAIL_NULL(status, ...) (gpuarr_set_error(status, __VA_ARGS__), NULL)

/* Returns from the calling function if `call` gives a status other than GPUARR_OK. */
#define GPUARR_TRY(call)                    \
    do {                                    \
        const gpuarr_status tried = (call); \
        if (tried != GPUARR_OK)             \
            return tried;                   \
    } while (0)

/* The status of a call that has just failed and returned NULL. Never GPUARR_OK. */
static inline gpuarr_status gpuarr_failure(void)
{
    const gpuarr_status status = gpuarr_last_status();
    return status != GPUARR_OK ? status : GPUARR_ERROR_ARGUMENT;
}

/* For a NULL array, context or device, which is what a failed call returns: keeps that call's
 * error, and sets one only if there is none. */
static inline gpuarr_status gpuarr_pass_error(const char *operation)
{
    if (gpuarr_last_status() == GPUARR_OK)
        gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "%s: an argument is NULL", operation);
    return gpuarr_failure();
}

#define GPUARR_PASS_NULL(operation) (gpuarr_pass_error(operation), NULL)

/* Puts an operation's name before the message that a lower layer has just left. */
static inline gpuarr_status gpuarr_blame(const char *operation)
{
    const gpuarr_status status = gpuarr_failure();
    return GPUARR_FAIL(status, "%s: %s", operation, gpuarr_last_error());
}

/* malloc, calloc and strdup, which set the error when they return NULL. */
void *gpuarr_malloc(size_t bytes) __attribute__((malloc));
void *gpuarr_calloc(size_t count, size_t size) __attribute__((malloc));
char *gpuarr_strdup(const char *string) __attribute__((malloc));

/* Around an attempt whose failure the caller recovers from, and the user should not see. */
void gpuarr_save_error(gpuarr_error *saved);
void gpuarr_restore_error(const gpuarr_error *saved);

#endif
