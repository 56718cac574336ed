/* Making one text of the user's OpenCL C and the files that it includes. The compiler then opens no
 * file, so that text is all that a cached binary depends on. */
#ifndef GPUARR_IR_EXPAND_H
#define GPUARR_IR_EXPAND_H

#include "base/text.h"

/* The caller frees both, even after a failure. */
typedef struct gpuarr_expansion {
    char *text;
    char *options; /* without each -I */
} gpuarr_expansion;

gpuarr_status gpuarr_expand_text(gpuarr_expansion *result, const char *name, const char *text,
                                 const char *options);
gpuarr_status gpuarr_expand_file(gpuarr_expansion *result, const char *path, const char *options);

#endif
