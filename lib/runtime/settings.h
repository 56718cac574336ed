/* A context's settings. */
#ifndef GPUARR_RUNTIME_SETTINGS_H
#define GPUARR_RUNTIME_SETTINGS_H

#include "runtime/context.h"

/* The policies and the precisions, by name. */
extern const gpuarr_choice gpuarr_policy_names[], gpuarr_precision_names[];

/* Gives every setting of a new context its variable's value, or its default. */
gpuarr_status gpuarr_read_environment(gpuarr_context *ctx);

#endif
