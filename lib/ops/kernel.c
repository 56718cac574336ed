/* The user's sources and kernels, up to their launch. */
#include "ir/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "ir/expand.h"
#include "opencl/invoke.h"
#include "runtime/devices.h"

void gpuarr_source_free(gpuarr_source *source)
{
    if (!source || atomic_fetch_sub(&source->references, 1) != 1)
        return;
    for (gpuarr_description *next = source->descriptions; next;) {
        gpuarr_description *description = next;
        next = description->next;
        gpuarr_free_signatures(description->signatures);
        free(description);
    }
    gpuarr_free_signatures(source->signatures);
    free(source->name);
    free(source->text);
    free(source->options);
    free(source);
}

static gpuarr_status fill_in(gpuarr_source *source, const char *name)
{
    bool is_plain = false;
    if (!(source->name = gpuarr_strdup(name)))
        return gpuarr_failure();
    source->hash =
        gpuarr_hash_string(gpuarr_hash_bytes(source->text, strlen(source->text)), source->options);
    GPUARR_TRY(
        gpuarr_read_signatures(source->text, source->options, &source->signatures, &is_plain));
    if (!is_plain) {
        gpuarr_free_signatures(source->signatures);
        source->signatures = NULL;
    }
    return GPUARR_OK;
}

/* Reads the file called `name` if `text` is NULL. */
static gpuarr_source *make_source(const char *operation, const char *name, const char *text,
                                  const char *options)
{
    if (!options)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "%s: the options are NULL: pass \"\" for none", operation);
    gpuarr_source *source = gpuarr_calloc(1, sizeof *source);
    if (!source)
        return (gpuarr_blame(operation), NULL);
    gpuarr_expansion expansion;
    const gpuarr_status status = text ? gpuarr_expand_text(&expansion, name, text, options)
                                      : gpuarr_expand_file(&expansion, name, options);
    source->references = 1;
    source->text = expansion.text;
    source->options = expansion.options;
    if (status == GPUARR_OK && fill_in(source, name) == GPUARR_OK)
        return source;
    gpuarr_source_free(source);
    return (gpuarr_blame(operation), NULL);
}

gpuarr_source *gpuarr_source_new(const char *name, const char *text, const char *options)
{
    if (!name || !*name || !text)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "source_new: the %s is missing",
                                text ? "name" : "text");
    return make_source("source_new", name, text, options);
}

gpuarr_source *gpuarr_source_load(const char *path, const char *options)
{
    if (!path || !*path)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "source_load: the path is missing");
    return make_source("source_load", path, NULL, options);
}

gpuarr_status gpuarr_source_build(gpuarr_source *source, gpuarr_device *device)
{
    if (!source || !device)
        return gpuarr_pass_error("source_build");
    if (!device->hardware)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "source_build: the host is not an OpenCL device");
    gpuarr_lock(device->ctx);
    gpuarr_status status = gpuarr_device_start(device);
    if (status == GPUARR_OK)
        status = gpuarr_cl_build_source(gpuarr_cl_queue_of(device->backend), source);
    gpuarr_unlock(device->ctx);
    return status == GPUARR_OK ? GPUARR_OK : gpuarr_blame("source_build");
}

gpuarr_kernel *gpuarr_kernel_new(gpuarr_source *source, const char *name)
{
    if (!source)
        return GPUARR_PASS_NULL("kernel_new");
    if (!name || !*name)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "kernel_new: the name is missing");
    const size_t name_bytes = strlen(name) + 1;
    gpuarr_kernel *kernel = NULL;
    if ((source->signatures && !gpuarr_find_signature(source->signatures, source->name, name)) ||
        !(kernel = gpuarr_calloc(1, sizeof *kernel + name_bytes)))
        return (gpuarr_blame("kernel_new"), NULL);
    source->references++;
    kernel->references = 1;
    kernel->source = source;
    kernel->op_class = GPUARR_CLASS_ELEMENTWISE;
    memcpy(kernel->name, name, name_bytes);
    return kernel;
}

void gpuarr_kernel_free(gpuarr_kernel *kernel)
{
    if (kernel && atomic_fetch_sub(&kernel->references, 1) == 1) {
        gpuarr_source_free(kernel->source);
        free(kernel);
    }
}

static gpuarr_status check_unused(const char *operation, const gpuarr_kernel *kernel)
{
    if (!kernel)
        return gpuarr_pass_error(operation);
    if (kernel->was_launched)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s has been launched, and cannot change",
                           operation, kernel->name);
    return GPUARR_OK;
}

gpuarr_status gpuarr_kernel_set_host(gpuarr_kernel *kernel, gpuarr_host_kernel function, void *user)
{
    GPUARR_TRY(check_unused("kernel_set_host", kernel));
    if (!function)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "kernel_set_host: the function is NULL");
    kernel->on_host = function;
    kernel->user = user;
    return GPUARR_OK;
}

gpuarr_status gpuarr_kernel_set_class(gpuarr_kernel *kernel, const char *op_class)
{
    GPUARR_TRY(check_unused("kernel_set_class", kernel));
    gpuarr_class named = GPUARR_CLASS_ELEMENTWISE;
    GPUARR_TRY(gpuarr_class_from_name("kernel_set_class", op_class, false, &named));
    kernel->op_class = (int)named;
    return GPUARR_OK;
}

gpuarr_status gpuarr_kernel_set_gradient(gpuarr_kernel *kernel, gpuarr_gradient_rule rule,
                                         void *user)
{
    GPUARR_TRY(check_unused("kernel_set_gradient", kernel));
    if (!rule)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "kernel_set_gradient: the rule is NULL");
    kernel->gradient = (gpuarr_user_rule){rule, user};
    return GPUARR_OK;
}
