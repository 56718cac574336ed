/* A stored model holds only for the hardware, driver and settings that it was measured with. The
 * host's is checked when the file is read, and each device's at discovery. */
#include "runtime/calibration.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "runtime/devices.h"

void gpuarr_forget_gates(gpuarr_context *ctx)
{
    memset(ctx->gates, 0, sizeof ctx->gates);
    ctx->has_gates = false;
}

void gpuarr_forget_models(gpuarr_context *ctx)
{
    ctx->has_models = false;
    gpuarr_forget_gates(ctx);
}

static void identify(gpuarr_record *record, gpuarr_device *device)
{
    const gpuarr_tuning *tuning = &device->ctx->services.tuning;
    const gpuarr_device_info *info = gpuarr_info_of(device);
    snprintf(record->name, sizeof record->name, "%s", info->name);
    snprintf(record->platform, sizeof record->platform, "%s", info->platform);
    snprintf(record->driver, sizeof record->driver, "%s", info->driver);
    record->units = device->hardware ? info->compute_units : tuning->threads;
    record->model.type = info->type;
}

/* The file keeps a string as a token, without spaces or quotes around it. */
static bool is_same(const char *stored, const char *found)
{
    return gpuarr_token_is(gpuarr_token_of(found), stored);
}

static bool describes(const gpuarr_record *record, gpuarr_device *device)
{
    gpuarr_record found;
    identify(&found, device);
    return record->model.type == found.model.type && record->units == found.units &&
           is_same(record->name, found.name) && is_same(record->platform, found.platform) &&
           is_same(record->driver, found.driver);
}

static const gpuarr_record *record_of(gpuarr_device *device)
{
    const gpuarr_records *stored = &device->ctx->stored;
    for (int i = 0; i < stored->count; i++)
        if (describes(&stored->items[i], device))
            return &stored->items[i];
    return NULL;
}

static void drop_stored(gpuarr_context *ctx)
{
    free(ctx->stored.items);
    ctx->stored = (gpuarr_records){0};
}

void gpuarr_match_models(gpuarr_context *ctx)
{
    for (int i = 0; i < ctx->device_count; i++) {
        gpuarr_device *device = &ctx->devices[i];
        const gpuarr_record *record = record_of(device);
        if (record)
            device->model = record->model;
        else
            gpuarr_model_of_device(&device->model, device->info->type, &ctx->host.model);
        if (!record && ctx->stored.count > 0)
            gpuarr_write_log(GPUARR_LOG_WARNING,
                             "%s has no calibration for %s with driver %s: run `gpuarr calibrate`",
                             ctx->calibration_path, device->info->name, device->info->driver);
        if (device->backend)
            device->backend->clblast = device->model.clblast;
    }
    gpuarr_forget_gates(ctx);
}

static void read_stored(gpuarr_context *ctx)
{
    drop_stored(ctx);
    if (!ctx->calibration_path)
        return;
    gpuarr_error before;
    gpuarr_save_error(&before);
    if (gpuarr_records_read(ctx->calibration_path, &ctx->stored) != GPUARR_OK) {
        gpuarr_write_log(GPUARR_LOG_WARNING, "ignoring the calibration: %s", gpuarr_last_error());
    } else if (ctx->stored.count > 0 && !record_of(&ctx->host)) {
        gpuarr_write_log(GPUARR_LOG_WARNING,
                         "ignoring the calibration: %s is for another processor, number of threads "
                         "or version of gpuarr",
                         ctx->calibration_path);
        drop_stored(ctx);
    }
    gpuarr_restore_error(&before);
}

static void adopt_stored(gpuarr_context *ctx)
{
    if (ctx->stored.count > 0)
        ctx->host.model = ctx->stored.items[0].model;
    else
        gpuarr_model_of_host(&ctx->host.model, ctx->services.tuning.threads);
    gpuarr_model_of_device(&ctx->typical_gpu, GPUARR_DEVICE_GPU, &ctx->host.model);
    gpuarr_match_models(ctx);
}

void gpuarr_load_models(gpuarr_context *ctx)
{
    if (ctx->has_models)
        return;
    ctx->has_models = true;
    read_stored(ctx);
    adopt_stored(ctx);
}

bool gpuarr_lacks_calibration(const gpuarr_context *ctx)
{
    bool lacks = !ctx->host.model.is_measured;
    for (int i = 0; i < ctx->chosen_count; i++)
        lacks |= !ctx->chosen[i]->model.is_measured;
    return lacks && ctx->chosen_count > 0;
}

/* Devices of one kind share a record. */
static void remember(gpuarr_device *device)
{
    gpuarr_records *stored = &device->ctx->stored;
    if (device->model.is_measured && stored->count < GPUARR_MOST_PLACES && !record_of(device)) {
        stored->items[stored->count].model = device->model;
        identify(&stored->items[stored->count++], device);
    }
}

static gpuarr_status write_stored(const gpuarr_context *ctx)
{
    if (!ctx->calibration_path)
        return GPUARR_FAIL(GPUARR_ERROR_IO,
                           "there is no folder to store the result in: set GPUARR_CACHE_DIR");
    return gpuarr_records_write(ctx->services.tuning.cache_dir, ctx->calibration_path,
                                &ctx->stored);
}

/* Devices that were not in use keep their records, and so do those that the context cannot see. The
 * file is read back, so that this run decides from the same rounded numbers as later ones. */
gpuarr_status gpuarr_store_models(gpuarr_context *ctx)
{
    const gpuarr_records old = ctx->stored;
    gpuarr_record *records = gpuarr_calloc(GPUARR_MOST_PLACES, sizeof *records);
    if (!records)
        return gpuarr_failure();
    ctx->stored = (gpuarr_records){0, records};
    remember(&ctx->host);
    for (int i = 0; i < ctx->chosen_count; i++)
        remember(ctx->chosen[i]);
    for (int i = 0; i < ctx->device_count; i++)
        remember(&ctx->devices[i]);
    const bool is_blind = ctx->adopted || (!ctx->devices && gpuarr_shuns_opencl(ctx));
    for (int i = 1; is_blind && i < old.count && ctx->stored.count < GPUARR_MOST_PLACES; i++)
        if (!ctx->devices || !describes(&old.items[i], &ctx->devices[0]))
            records[ctx->stored.count++] = old.items[i];
    free(old.items);

    const gpuarr_status status = write_stored(ctx);
    if (status == GPUARR_OK)
        read_stored(ctx);
    adopt_stored(ctx);
    return status;
}

/* A GPU may have been fitted since the calibration. The user's list may put any device first. */
static int list_expected(const gpuarr_context *ctx, gpuarr_place *places)
{
    int count = 0;
    bool has_gpu = false;
    for (int i = 1; i < ctx->stored.count; i++)
        has_gpu |= ctx->stored.items[i].model.type != GPUARR_DEVICE_CPU;
    if (!has_gpu || ctx->device_list)
        places[count++] =
            (gpuarr_place){NULL, has_gpu ? &ctx->stored.items[1].model : &ctx->typical_gpu, true};
    for (int i = 1; i < ctx->stored.count && count < GPUARR_MOST_PLACES - 1; i++, count++)
        places[count] = (gpuarr_place){NULL, &ctx->stored.items[i].model, count == 0};
    return count;
}

int gpuarr_list_places(const gpuarr_context *ctx, gpuarr_place *places)
{
    if (!ctx->has_chosen)
        return gpuarr_shuns_opencl(ctx) ? 0 : list_expected(ctx, places);
    int count = 0;
    for (; count < ctx->chosen_count && count < GPUARR_MOST_PLACES - 1; count++)
        places[count] = (gpuarr_place){ctx->chosen[count], &ctx->chosen[count]->model, count == 0};
    return count;
}

static int64_t scaled(int64_t size, double scale)
{
    const double product = (double)size * scale;
    return size == GPUARR_NEVER || product >= 0x1p63 ? GPUARR_NEVER : llround(product);
}

gpuarr_threshold gpuarr_threshold_at(const gpuarr_context *ctx, const gpuarr_place *place,
                                     gpuarr_class op_class, bool *is_users)
{
    const int64_t size = ctx->thresholds[op_class];
    *is_users = true;
    if (place->is_preferred && size >= 0)
        return (gpuarr_threshold){size, size};
    if (place->device && place->device->has_threshold[op_class])
        return place->device->thresholds[op_class];
    *is_users = false;
    const gpuarr_threshold usual = place->model->thresholds[op_class];
    return (gpuarr_threshold){scaled(usual.lower, ctx->threshold_scale),
                              scaled(usual.upper, ctx->threshold_scale)};
}
