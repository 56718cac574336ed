/* A context's devices come from discovery, and the user's list picks among them. */
#include "runtime/devices.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/log.h"
#include "host/host.h"
#include "runtime/calibration.h"
#include "runtime/residence.h"

bool gpuarr_shuns_opencl(const gpuarr_context *ctx)
{
    return ctx->device_list && gpuarr_token_is(gpuarr_token_of(ctx->device_list), "none");
}

static gpuarr_status discover(gpuarr_context *ctx)
{
    const double start = ctx->clock();
    const int count = ctx->adopted ? 1 : gpuarr_cl_discover();
    if (ctx->devices || count == 0)
        return GPUARR_OK;
    ctx->discovery_seconds = ctx->clock() - start;
    gpuarr_device *devices = gpuarr_calloc((size_t)count, sizeof *devices);
    gpuarr_device **chosen = devices ? gpuarr_calloc((size_t)count, sizeof(gpuarr_device *)) : NULL;
    if (!chosen) {
        free(devices);
        return gpuarr_failure();
    }
    for (int i = 0; i < count; i++) {
        devices[i].ctx = ctx;
        devices[i].hardware = ctx->adopted ? ctx->adopted : gpuarr_cl_device_at(i);
        devices[i].memory_limit = ctx->memory_limit;
        devices[i].info = gpuarr_cl_info(devices[i].hardware);
    }
    ctx->devices = devices;
    ctx->chosen = chosen;
    ctx->device_count = count;
    if (ctx->has_models)
        gpuarr_match_models(ctx);
    return GPUARR_OK;
}

/* A number past the last index may be part of a name, as 4090 is. */
static bool matches(const gpuarr_context *ctx, int index, gpuarr_token word)
{
    const gpuarr_device_info *info = ctx->devices[index].info;
    int64_t number = 0;
    if (gpuarr_parse_count(word, &number) && number < gpuarr_most(ctx->device_count, 100))
        return number == index;
    if (gpuarr_token_is(word, "gpu"))
        return info->type == GPUARR_DEVICE_GPU;
    if (gpuarr_token_is(word, "cpu"))
        return info->type == GPUARR_DEVICE_CPU;
    if (gpuarr_token_is(word, "pocl"))
        word = gpuarr_token_of("Portable Computing Language");
    return gpuarr_token_is(word, "all") || gpuarr_token_occurs_in(word, info->name) ||
           gpuarr_token_occurs_in(word, info->vendor) ||
           gpuarr_token_occurs_in(word, info->platform);
}

static void choose(gpuarr_context *ctx, gpuarr_device *device)
{
    for (int i = 0; i < ctx->chosen_count; i++)
        if (ctx->chosen[i] == device)
            return;
    ctx->chosen[ctx->chosen_count++] = device;
}

gpuarr_status gpuarr_choose_devices(gpuarr_context *ctx)
{
    if (ctx->has_chosen)
        return GPUARR_OK;
    ctx->chosen_count = 0;
    if (!gpuarr_shuns_opencl(ctx)) {
        GPUARR_TRY(discover(ctx));
        gpuarr_token list = gpuarr_token_of(ctx->device_list ? ctx->device_list : "all");
        while (list.length > 0) {
            const gpuarr_token word = gpuarr_token_next(&list, ',');
            for (int i = 0; word.length > 0 && i < ctx->device_count; i++)
                if (matches(ctx, i, word))
                    choose(ctx, &ctx->devices[i]);
        }
        if (ctx->chosen_count == 0 && ctx->device_list)
            gpuarr_write_log(GPUARR_LOG_WARNING, "GPUARR_DEVICE: no device matches \"%s\"",
                             ctx->device_list);
    }
    ctx->has_chosen = true;
    gpuarr_forget_gates(ctx);
    return GPUARR_OK;
}

gpuarr_device *gpuarr_first_device(gpuarr_context *ctx)
{
    if (gpuarr_choose_devices(ctx) != GPUARR_OK)
        return NULL;
    if (ctx->chosen_count > 0)
        return ctx->chosen[0];
    if (gpuarr_shuns_opencl(ctx))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_DEVICE,
                                "there is no device, since GPUARR_DEVICE is \"none\"");
    if (ctx->device_count == 0)
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_DEVICE,
            "there is no OpenCL device: install your GPU's OpenCL driver, or PoCL "
            "(pocl-opencl-icd on Debian and Ubuntu) to use the CPU");
    return GPUARR_FAIL_NULL(
        GPUARR_ERROR_DEVICE,
        "no device matches \"%s\" (GPUARR_DEVICE): `gpuarr devices` lists the %d "
        "that there are, and device 0 is %s",
        ctx->device_list, ctx->device_count, ctx->devices[0].info->name);
}

const gpuarr_device_info *gpuarr_info_of(gpuarr_device *device)
{
    if (!device->info) {
        gpuarr_host_describe(&device->ctx->host_info);
        device->info = &device->ctx->host_info;
    }
    return device->info;
}

int64_t gpuarr_limit_of(const gpuarr_device *device)
{
    return gpuarr_least(device->memory_limit ? device->memory_limit : INT64_MAX,
                        device->info->memory);
}

void gpuarr_device_limit_memory(gpuarr_device *device, int64_t bytes)
{
    device->memory_limit = bytes;
    if (device->backend) {
        gpuarr_pool_set_limit(&device->backend->pool, gpuarr_limit_of(device));
        gpuarr_make_room(device, 0);
    }
}

gpuarr_status gpuarr_device_start(gpuarr_device *device)
{
    if (device->hardware && gpuarr_cl_is_forked())
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "%s cannot be used after a fork, since the parent had loaded its driver",
                           device->info->name);
    gpuarr_context *ctx = device->ctx;
    gpuarr_load_models(ctx);
    if (device->backend)
        return GPUARR_OK;
    const double start = ctx->clock();
    device->backend = gpuarr_cl_open(device->hardware, &ctx->services);
    device->start_seconds = ctx->clock() - start;
    device->would_not_start = !device->backend;
    if (!device->backend)
        return gpuarr_failure();
    device->backend->clblast = device->model.clblast;
    gpuarr_device_limit_memory(device, device->memory_limit);
    return GPUARR_OK;
}
