/* Making a compiler's log speak of the user's own files and lines. */
#ifndef GPUARR_OPENCL_BUILD_LOG_H
#define GPUARR_OPENCL_BUILD_LOG_H

#include "base/text.h"

/* Appends as much of `log` as a message can hold. Places in `source` are given as its #line
 * directives have them. */
void gpuarr_cl_translate_log(gpuarr_text *text, const char *log, const char *source);

#endif
