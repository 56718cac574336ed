/* Growing text, and filling in templates. */
#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `length` more characters and a terminator. */
static bool reserve(gpuarr_text *text, size_t length)
{
    const size_t needed = text->length + length + 1;
    if (!text->failed && needed > text->capacity) {
        char *data = realloc(text->data, 2 * needed);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = 2 * needed;
        }
    }
    return !text->failed;
}

void gpuarr_text_append(gpuarr_text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void gpuarr_text_put(gpuarr_text *text, const char *string)
{
    gpuarr_text_append(text, string, strlen(string));
}

void gpuarr_text_printf(gpuarr_text *text, const char *format, ...)
{
    char *printed = NULL;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&printed, format, args);
    va_end(args);
    if (length < 0) {
        text->failed = true;
        return;
    }
    gpuarr_text_append(text, printed, (size_t)length);
    free(printed);
}

/* Appends the value of the name at `name`, and returns how long that name is. */
static size_t substitute(gpuarr_text *text, const char *name, const gpuarr_binding *bindings, int k)
{
    for (; bindings->name; bindings++) {
        const size_t length = strlen(bindings->name);
        if (strncmp(name, bindings->name, length) == 0) {
            gpuarr_text_put(text, bindings->value);
            return length;
        }
    }
    if (*name == 'k') {
        gpuarr_text_printf(text, "%d", k);
        return 1;
    }
    gpuarr_text_put(text, "$");
    return 0;
}

static void fill_line(gpuarr_text *text, const char *line, const char *end,
                      const gpuarr_binding *bindings, int k)
{
    const char *dollar = NULL;
    while ((dollar = memchr(line, '$', (size_t)(end - line)))) {
        gpuarr_text_append(text, line, (size_t)(dollar - line));
        line = dollar + 1 + substitute(text, dollar + 1, bindings, k);
    }
    gpuarr_text_append(text, line, (size_t)(end - line));
}

void gpuarr_text_fill(gpuarr_text *text, const char *pattern, const gpuarr_binding *bindings,
                      int repeats)
{
    while (*pattern) {
        const char *end = pattern + strcspn(pattern, "\n");
        end += *end == '\n';
        const int times = memmem(pattern, (size_t)(end - pattern), "$k", 2) ? repeats : 1;
        for (int k = 0; k < times; k++)
            fill_line(text, pattern, end, bindings, k);
        pattern = end;
    }
}

char *gpuarr_text_finish(gpuarr_text *text)
{
    gpuarr_text_put(text, "");
    const gpuarr_text finished = *text;
    *text = (gpuarr_text){0};
    if (!finished.failed)
        return finished.data;
    free(finished.data);
    return GPUARR_FAIL_NULL(GPUARR_ERROR_MEMORY, "the host has no memory for more text");
}

gpuarr_status gpuarr_give_path(const char *operation, const char *path, char *to, size_t room)
{
    const size_t bytes = strlen(path) + 1;
    if (!to)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the place for the path is NULL", operation);
    if (bytes > room)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: the path takes %zu bytes, and there is room for %zu", operation,
                           bytes, room);
    memcpy(to, path, bytes);
    return GPUARR_OK;
}

gpuarr_decimal gpuarr_decimal_of(double value)
{
    int places = 0;
    long long unit = 1;
    for (; value > 0 && value * (double)unit < 99.95 && places < 12; unit *= 10)
        places++;
    const long long units = llround(fmin(value * (double)unit, 1e18));
    gpuarr_decimal decimal;
    snprintf(decimal.text, sizeof decimal.text, "%lld%s%.*lld", units / unit, places ? "." : "",
             places, units % unit);
    return decimal;
}
