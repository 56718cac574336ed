/* Each thread's last error. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static _Thread_local gpuarr_error last;

const char *gpuarr_last_error(void)
{
    return last.message;
}

gpuarr_status gpuarr_last_status(void)
{
    return last.status;
}

void gpuarr_clear_error(void)
{
    last.status = GPUARR_OK;
    last.message[0] = '\0';
}

void gpuarr_set_error(gpuarr_status status, const char *format, ...)
{
    gpuarr_error error;
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(error.message, sizeof error.message, format, args);
    va_end(args);
    if (length >= GPUARR_MESSAGE_SIZE)
        memcpy(error.message + GPUARR_MESSAGE_SIZE - sizeof "...", "...", sizeof "...");
    error.status = status;
    gpuarr_restore_error(&error);
    gpuarr_write_log(GPUARR_LOG_ERROR, "%s", error.message);
}

static void copy_error(gpuarr_error *to, const gpuarr_error *from)
{
    to->status = from->status;
    memcpy(to->message, from->message, strlen(from->message) + 1);
}

void gpuarr_save_error(gpuarr_error *saved)
{
    copy_error(saved, &last);
}

void gpuarr_restore_error(const gpuarr_error *saved)
{
    copy_error(&last, saved);
}

void *gpuarr_malloc(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        gpuarr_set_error(GPUARR_ERROR_MEMORY, "the host has no memory for %zu bytes", bytes);
    return memory;
}

void *gpuarr_calloc(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        gpuarr_set_error(GPUARR_ERROR_MEMORY, "the host has no memory for %zu times %zu bytes",
                         count, size);
    return memory;
}

char *gpuarr_strdup(const char *string)
{
    const size_t bytes = strlen(string) + 1;
    char *copy = gpuarr_malloc(bytes);
    return copy ? memcpy(copy, string, bytes) : NULL;
}
