/* Numbers and lists, as people type them on a command line. */
#ifndef TOOLS_TYPED_H
#define TOOLS_TYPED_H

#include "command.h"

/* Drops the spaces around a text, in place, and then any one of `pairs`, such as "()[]". */
char *unwrap(char *text, const char *pairs);

/* 0.5, 1e-3, 1_000, 1,000, 10k, 2M, 5%, or an expression such as -pi/2. False for anything else,
 * NaN included. */
bool read_real(gpuarr_context *ctx, const char *text, double *value);

/* The same for a whole number. Plain digits are read exactly. */
bool read_whole(gpuarr_context *ctx, const char *text, int64_t *value);

#endif
