/* Which model each place has: a stored one, or a default. None of this loads a driver. The context
 * must be locked. */
#ifndef GPUARR_RUNTIME_CALIBRATION_H
#define GPUARR_RUNTIME_CALIBRATION_H

#include "runtime/context.h"
#include "runtime/decide.h"

/* Gives the host and the discovered devices their models, unless they have them. */
void gpuarr_load_models(gpuarr_context *ctx);

/* For when something has changed that the models, or only the gates, depend on. */
void gpuarr_forget_models(gpuarr_context *ctx);
void gpuarr_forget_gates(gpuarr_context *ctx);

/* Gives each discovered device the stored model that matches it, or else a default. */
void gpuarr_match_models(gpuarr_context *ctx);

/* Whether the host or a device in use has no measured model. */
bool gpuarr_lacks_calibration(const gpuarr_context *ctx);

/* Puts the measured models in the place of the stored ones, in memory and in the file. */
gpuarr_status gpuarr_store_models(gpuarr_context *ctx);

/* A device that work could go to. */
typedef struct gpuarr_place {
    gpuarr_device *device; /* NULL before discovery, when it is only expected to exist */
    const gpuarr_model *model;
    bool is_preferred;
} gpuarr_place;

/* Lists fewer than GPUARR_MOST_PLACES, and returns how many. The models must be loaded. */
int gpuarr_list_places(const gpuarr_context *ctx, gpuarr_place *places);

/* The thresholds in force, and whether the user set them. */
gpuarr_threshold gpuarr_threshold_at(const gpuarr_context *ctx, const gpuarr_place *place,
                                     gpuarr_class op_class, bool *is_users);

#endif
