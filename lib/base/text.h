/* Text that grows as it is written, and templates with $names in them. */
#ifndef GPUARR_BASE_TEXT_H
#define GPUARR_BASE_TEXT_H

#include "base/error.h"

/* Starts as {0}. When memory runs out, writes are dropped until gpuarr_text_finish reports it. */
typedef struct gpuarr_text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} gpuarr_text;

void gpuarr_text_append(gpuarr_text *text, const char *bytes, size_t length);
void gpuarr_text_put(gpuarr_text *text, const char *string);
void gpuarr_text_printf(gpuarr_text *text, const char *format, ...) GPUARR_PRINTF(2, 3);

/* Copies a path for the user, and fails as `operation` if there is no place or too little room. */
gpuarr_status gpuarr_give_path(const char *operation, const char *path, char *to, size_t room);

typedef struct gpuarr_decimal {
    char text[32];
} gpuarr_decimal;

/* A number from 0 to 1e18, to three digits or all its whole ones, with a point in any locale. */
gpuarr_decimal gpuarr_decimal_of(double value);

typedef struct gpuarr_binding {
    const char *name;
    const char *value;
} gpuarr_binding;

/* Appends `pattern` with each $name replaced by its value. `bindings` ends with a NULL name, and
 * the first that matches wins. A line with $k is repeated `repeats` times, with k from 0 up. */
void gpuarr_text_fill(gpuarr_text *text, const char *pattern, const gpuarr_binding *bindings,
                      int repeats);

/* The string, which the caller frees; or NULL and an error. Leaves `text` empty. */
char *gpuarr_text_finish(gpuarr_text *text);

#endif
