/* Some compilers ignore #line in their messages, and count the lines of the whole text under a name
 * of their own. */
#include "opencl/build_log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

static const char *const drivers_names[] = {"<kernel>", "<source>", "<program source>", "<stdin>",
                                            "input.cl"};

/* The length of the driver's name that `line` starts with, or 0. One that the user has chosen too
 * may be the user's. */
static size_t drivers_name_at(const char *line, const char *source)
{
    for (int i = 0; i < GPUARR_COUNT_OF(drivers_names); i++) {
        char quoted[32];
        const size_t length = strlen(drivers_names[i]);
        snprintf(quoted, sizeof quoted, "\"%s\"", drivers_names[i]);
        if (strncmp(line, drivers_names[i], length) == 0 && line[length] == ':' &&
            !strstr(source, quoted))
            return length;
    }
    return 0;
}

/* Writes "name:line" for line `wanted` of the whole source. False if no directive covers that. */
static bool write_place(gpuarr_text *text, const char *source, long wanted)
{
    const char *name = NULL;
    long shift = 0;
    for (long line = 1; source && line < wanted; line++) {
        if (strncmp(source, "#line ", strlen("#line ")) == 0) {
            char *rest = NULL;
            const unsigned next = (unsigned)strtoul(source + strlen("#line "), &rest, 10);
            shift = next - (line + 1);
            name = strncmp(rest, " \"", 2) == 0 ? rest + 2 : name;
        }
        source = strchr(source, '\n');
        source = source ? source + 1 : NULL;
    }
    if (!name || !source)
        return false;
    for (; *name && *name != '"'; name++) {
        name += *name == '\\' && name[1];
        gpuarr_text_append(text, name, 1);
    }
    gpuarr_text_printf(text, ":%ld", wanted + shift);
    return true;
}

void gpuarr_cl_translate_log(gpuarr_text *text, const char *log, const char *source)
{
    while (*log && text->length < GPUARR_MESSAGE_SIZE && !text->failed) {
        const size_t name = drivers_name_at(log, source);
        char *rest = NULL;
        if (name > 0 && write_place(text, source, strtol(log + name + 1, &rest, 10)))
            log = rest;
        const size_t length = strcspn(log, "\n");
        gpuarr_text_append(text, log, length + (log[length] == '\n'));
        log += length + (log[length] == '\n');
    }
}
