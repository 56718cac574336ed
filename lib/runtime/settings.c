/* Each setting has one reader, which takes it as text. A value that is refused changes nothing. */
#include "runtime/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/system.h"
#include "base/text.h"
#include "base/workers.h"
#include "runtime/calibration.h"
#include "runtime/devices.h"

#define LARGEST_SCALE 1e6

const gpuarr_choice gpuarr_policy_names[] = {
    {"auto", GPUARR_POLICY_AUTO},         {"host", GPUARR_POLICY_HOST},
    {"device", GPUARR_POLICY_DEVICE},     {"resident", GPUARR_POLICY_RESIDENT},
    {"cost", GPUARR_POLICY_COST},         {"adaptive", GPUARR_POLICY_ADAPTIVE},
    {"callback", GPUARR_POLICY_CALLBACK}, {NULL, 0}};
static const gpuarr_choice matmul_kernels[] = {{"auto", GPUARR_MATMUL_AUTO},
                                               {"builtin", GPUARR_MATMUL_BUILTIN},
                                               {"clblast", GPUARR_MATMUL_CLBLAST},
                                               {"portable", GPUARR_MATMUL_PORTABLE},
                                               {NULL, 0}};
const gpuarr_choice gpuarr_precision_names[] = {{"full", GPUARR_PRECISION_FULL},
                                                {"plain", GPUARR_PRECISION_PLAIN},
                                                {"tf32", GPUARR_PRECISION_TF32},
                                                {NULL, 0}};
static const gpuarr_choice kernel_shapes[] = {
    {"auto", GPUARR_SHAPE_AUTO}, {"gpu", GPUARR_SHAPE_GPU}, {"cpu", GPUARR_SHAPE_CPU}, {NULL, 0}};
static const gpuarr_choice isas[] = {{"auto", GPUARR_ISA_AUTO},
                                     {"baseline", GPUARR_ISA_BASELINE},
                                     {"avx2", GPUARR_ISA_AVX2},
                                     {"avx512", GPUARR_ISA_AVX512},
                                     {NULL, 0}};

static gpuarr_status refuse(const char *variable, const char *expected, gpuarr_token value)
{
    return GPUARR_FAIL(GPUARR_ERROR_SETTING, "%s: expected %s, not \"%.*s\"", variable, expected,
                       value.length, value.text);
}

static gpuarr_status read_policy(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    int choice = 0;
    GPUARR_TRY(gpuarr_parse_choice(variable, value, gpuarr_policy_names, &choice));
    ctx->policy = (gpuarr_policy)choice;
    return GPUARR_OK;
}

static gpuarr_status read_matmul(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    int choice = 0;
    GPUARR_TRY(gpuarr_parse_choice(variable, value, matmul_kernels, &choice));
    ctx->services.tuning.matmul = (gpuarr_matmul_kernel)choice;
    return GPUARR_OK;
}

static gpuarr_status read_precision(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    int choice = 0;
    GPUARR_TRY(gpuarr_parse_choice(variable, value, gpuarr_precision_names, &choice));
    ctx->services.tuning.precision = (gpuarr_precision)choice;
    return GPUARR_OK;
}

static gpuarr_status read_kernel_shape(gpuarr_context *ctx, const char *variable,
                                       gpuarr_token value)
{
    int choice = 0;
    GPUARR_TRY(gpuarr_parse_choice(variable, value, kernel_shapes, &choice));
    ctx->services.tuning.kernel_shape = (gpuarr_kernel_shape)choice;
    return GPUARR_OK;
}

static gpuarr_status read_isa(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    int choice = 0;
    GPUARR_TRY(gpuarr_parse_choice(variable, value, isas, &choice));
    ctx->services.tuning.isa = (gpuarr_isa)choice;
    return GPUARR_OK;
}

/* Replaces a string with the text written, or with NULL if there is none. */
static gpuarr_status replace(char **string, gpuarr_text *text)
{
    const bool is_empty = text->length == 0;
    char *finished = gpuarr_text_finish(text);
    if (!finished)
        return gpuarr_failure();
    free(*string);
    *string = is_empty ? NULL : finished;
    if (is_empty)
        free(finished);
    return GPUARR_OK;
}

static gpuarr_status read_devices(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    (void)variable;
    gpuarr_text list = {0};
    gpuarr_text_append(&list, value.text, (size_t)value.length);
    ctx->has_chosen = false;
    return replace(&ctx->device_list, &list);
}

/* The length of the first item of a list. A comma before a digit is part of a number. */
static int item_length(gpuarr_token list)
{
    for (int at = 0; at < list.length; at++) {
        const bool before_digit =
            at + 1 < list.length && list.text[at + 1] >= '0' && list.text[at + 1] <= '9';
        if (list.text[at] == ';' || (list.text[at] == ',' && !before_digit))
            return at;
    }
    return list.length;
}

static gpuarr_status read_thresholds(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    /* A size for one class holds wherever a size for all stands in the list. */
    int64_t sizes[GPUARR_CLASS_ALL + 1];
    for (int i = 0; i <= GPUARR_CLASS_ALL; i++)
        sizes[i] = -1;
    while (value.length > 0) {
        gpuarr_token size = gpuarr_token_take(&value, item_length(value));
        int op_class = GPUARR_CLASS_ALL;
        if (size.length == 0)
            continue;
        if (memchr(size.text, '=', (size_t)size.length)) {
            const gpuarr_token name = gpuarr_token_next(&size, '=');
            if (name.length == 0)
                return refuse(variable, "a class before =", size);
            GPUARR_TRY(gpuarr_parse_choice(variable, name, gpuarr_class_names, &op_class));
        }
        if (gpuarr_token_is(size, "never") || gpuarr_token_is(size, "inf"))
            sizes[op_class] = GPUARR_NEVER;
        else if (!gpuarr_parse_count(size, &sizes[op_class]))
            return refuse(variable,
                          "a size such as 1e6 or never, or a list such as matmul=65536,reduce=1e6",
                          size);
    }
    for (int i = 0; i < GPUARR_CLASS_COUNT; i++)
        ctx->thresholds[i] = sizes[i] >= 0 ? sizes[i] : sizes[GPUARR_CLASS_ALL];
    return GPUARR_OK;
}

static bool is_scale(double scale)
{
    return scale >= 1 / LARGEST_SCALE && scale <= LARGEST_SCALE;
}

static gpuarr_status read_threshold_scale(gpuarr_context *ctx, const char *variable,
                                          gpuarr_token value)
{
    double scale = 1;
    const char *end = value.text;
    if (value.length > 0)
        gpuarr_parse_double(value.text, &end, &scale);
    if (end != value.text + value.length || !is_scale(scale))
        return refuse(variable, "a factor from 1e-6 to 1e6, such as 0.5", value);
    ctx->threshold_scale = scale;
    return GPUARR_OK;
}

static gpuarr_status read_calibrate(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    return gpuarr_parse_switch(variable, value, false, &ctx->wants_calibration);
}

/* Without a home there is no disk cache. No shell has expanded a ~ that reaches us. */
static gpuarr_status read_cache_dir(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    (void)variable;
    const char *home = gpuarr_system_variable("HOME");
    const char *caches = gpuarr_system_variable("XDG_CACHE_HOME");
    const bool has_home = home && *home;
    const bool from_home =
        value.length > 0 && *value.text == '~' && (value.length == 1 || value.text[1] == '/');
    gpuarr_text path = {0};
    if (from_home && has_home)
        gpuarr_text_printf(&path, "%s%.*s", home, value.length - 1, value.text + 1);
    else if (value.length > 0 && !from_home)
        gpuarr_text_append(&path, value.text, (size_t)value.length);
    else if (value.length == 0 && caches && *caches == '/')
        gpuarr_text_printf(&path, "%s/gpuarr", caches);
    else if (value.length == 0 && has_home)
        gpuarr_text_printf(&path, "%s/.cache/gpuarr", home);
    GPUARR_TRY(replace(&ctx->services.tuning.cache_dir, &path));
    if (ctx->services.tuning.cache_dir)
        gpuarr_text_printf(&path, "%s/calibration.txt", ctx->services.tuning.cache_dir);
    gpuarr_forget_models(ctx);
    return replace(&ctx->calibration_path, &path);
}

static gpuarr_status read_cache_limit(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    int64_t bytes = INT64_C(1) << 30;
    if (value.length > 0 && !gpuarr_parse_bytes(value, &bytes))
        return refuse(variable, "a number of bytes such as 1G, 512 MiB or 1e9", value);
    ctx->services.tuning.cache_limit = bytes;
    return GPUARR_OK;
}

static gpuarr_status read_kernel_limit(gpuarr_context *ctx, const char *variable,
                                       gpuarr_token value)
{
    int64_t kernels = 1024;
    if (value.length > 0 && (!gpuarr_parse_count(value, &kernels) || kernels < 1))
        return refuse(variable, "a number of kernels from 1 up", value);
    ctx->services.tuning.kernel_limit = kernels;
    return GPUARR_OK;
}

static gpuarr_status read_zero_copy(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    return gpuarr_parse_switch(variable, value, true, &ctx->services.tuning.zero_copy);
}

static void limit_memory(gpuarr_context *ctx, int64_t bytes)
{
    ctx->memory_limit = bytes;
    for (int i = 0; i < ctx->device_count; i++)
        gpuarr_device_limit_memory(&ctx->devices[i], bytes);
}

static gpuarr_status read_memory_limit(gpuarr_context *ctx, const char *variable,
                                       gpuarr_token value)
{
    int64_t bytes = 0;
    if (value.length > 0 && !gpuarr_parse_bytes(value, &bytes))
        return refuse(variable, "a number of bytes such as 4G, 512 MiB or 1e9", value);
    limit_memory(ctx, bytes);
    return GPUARR_OK;
}

static void use_threads(gpuarr_context *ctx, int64_t threads)
{
    ctx->services.tuning.threads =
        (int)gpuarr_least(threads ? threads : gpuarr_system_cpus(), GPUARR_MAX_THREADS);
    gpuarr_forget_models(ctx);
}

static gpuarr_status read_threads(gpuarr_context *ctx, const char *variable, gpuarr_token value)
{
    int64_t threads = 0;
    if (value.length > 0 && !gpuarr_token_is(value, "auto") &&
        (!gpuarr_parse_count(value, &threads) || threads > GPUARR_MAX_THREADS))
        return refuse(variable, "a number of threads from 1 to 1024, or 0 for all CPUs", value);
    use_threads(ctx, threads);
    return GPUARR_OK;
}

static const struct {
    const char *variable;
    gpuarr_status (*read)(gpuarr_context *ctx, const char *variable, gpuarr_token value);
} settings[] = {
    {"GPUARR_POLICY", read_policy},
    {"GPUARR_DEVICE", read_devices},
    {"GPUARR_THRESHOLD", read_thresholds},
    {"GPUARR_THRESHOLD_SCALE", read_threshold_scale},
    {"GPUARR_CALIBRATE", read_calibrate},
    {"GPUARR_CACHE_DIR", read_cache_dir},
    {"GPUARR_CACHE_LIMIT", read_cache_limit},
    {"GPUARR_KERNEL_LIMIT", read_kernel_limit},
    {"GPUARR_ZERO_COPY", read_zero_copy},
    {"GPUARR_MEMORY_LIMIT", read_memory_limit},
    {"GPUARR_THREADS", read_threads},
    {"GPUARR_MATMUL", read_matmul},
    {"GPUARR_PRECISION", read_precision},
    {"GPUARR_KERNEL_SHAPE", read_kernel_shape},
    {"GPUARR_ISA", read_isa},
};

gpuarr_status gpuarr_read_environment(gpuarr_context *ctx)
{
    for (int i = 0; i < GPUARR_COUNT_OF(settings); i++) {
        const char *variable = settings[i].variable;
        GPUARR_TRY(
            settings[i].read(ctx, variable, gpuarr_token_of(gpuarr_system_variable(variable))));
    }
    return GPUARR_OK;
}

static gpuarr_status configure(const char *operation, gpuarr_context *ctx, const char *name,
                               const char *value)
{
    if (!ctx)
        return gpuarr_pass_error(operation);
    if (!name || !value)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the %s is NULL", operation,
                           name ? "value" : "name");
    const gpuarr_token wanted = gpuarr_token_of(name);
    for (int i = 0; i < GPUARR_COUNT_OF(settings); i++) {
        const char *variable = settings[i].variable;
        if (gpuarr_token_is(wanted, variable) ||
            gpuarr_token_is(wanted, variable + strlen("GPUARR_"))) {
            gpuarr_lock(ctx);
            const gpuarr_status status = settings[i].read(ctx, variable, gpuarr_token_of(value));
            gpuarr_forget_gates(ctx);
            gpuarr_unlock(ctx);
            return status;
        }
    }
    return GPUARR_FAIL(GPUARR_ERROR_SETTING, "%s: a context has no setting named \"%s\"", operation,
                       name);
}

gpuarr_status gpuarr_configure(gpuarr_context *ctx, const char *name, const char *value)
{
    return configure("configure", ctx, name, value);
}

static gpuarr_status choose(const char *operation, gpuarr_context *ctx, const char *name,
                            const gpuarr_choice *choices, int value)
{
    const char *choice = gpuarr_choice_name(choices, value);
    if (choice)
        return configure(operation, ctx, name, choice);
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %d is not a choice of %s", operation, value,
                       name);
}

gpuarr_status gpuarr_set_policy(gpuarr_context *ctx, gpuarr_policy policy)
{
    return choose("set_policy", ctx, "policy", gpuarr_policy_names, policy);
}

gpuarr_policy gpuarr_get_policy(gpuarr_context *ctx)
{
    if (!ctx)
        return GPUARR_POLICY_INVALID;
    gpuarr_lock(ctx);
    const gpuarr_policy policy = ctx->policy;
    gpuarr_unlock(ctx);
    return policy;
}

gpuarr_status gpuarr_set_threshold_scale(gpuarr_context *ctx, double scale)
{
    if (!ctx)
        return gpuarr_pass_error("set_threshold_scale");
    if (!is_scale(scale))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "set_threshold_scale: expected 1e-6 to 1e6, not %g", scale);
    gpuarr_lock(ctx);
    ctx->threshold_scale = scale;
    gpuarr_forget_gates(ctx);
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}

double gpuarr_get_threshold_scale(gpuarr_context *ctx)
{
    if (!ctx)
        return -1;
    gpuarr_lock(ctx);
    const double scale = ctx->threshold_scale;
    gpuarr_unlock(ctx);
    return scale;
}

gpuarr_status gpuarr_set_matmul_kernel(gpuarr_context *ctx, gpuarr_matmul_kernel kernel)
{
    return choose("set_matmul_kernel", ctx, "matmul", matmul_kernels, (int)kernel);
}

gpuarr_status gpuarr_set_precision(gpuarr_context *ctx, gpuarr_precision precision)
{
    return choose("set_precision", ctx, "precision", gpuarr_precision_names, precision);
}

gpuarr_precision gpuarr_get_precision(gpuarr_context *ctx)
{
    if (!ctx)
        return GPUARR_PRECISION_INVALID;
    gpuarr_lock(ctx);
    const gpuarr_precision precision = ctx->services.tuning.precision;
    gpuarr_unlock(ctx);
    return precision;
}

gpuarr_status gpuarr_set_devices(gpuarr_context *ctx, const char *list)
{
    return configure("set_devices", ctx, "device", list);
}

gpuarr_status gpuarr_set_cache_dir(gpuarr_context *ctx, const char *path)
{
    return configure("set_cache_dir", ctx, "cache_dir", path);
}

gpuarr_status gpuarr_set_cache_limit(gpuarr_context *ctx, int64_t bytes)
{
    if (!ctx)
        return gpuarr_pass_error("set_cache_limit");
    if (bytes < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_cache_limit: %" PRId64 " bytes is negative",
                           bytes);
    gpuarr_lock(ctx);
    ctx->services.tuning.cache_limit = bytes;
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}

gpuarr_status gpuarr_set_zero_copy(gpuarr_context *ctx, bool on)
{
    return configure("set_zero_copy", ctx, "zero_copy", on ? "on" : "off");
}

gpuarr_status gpuarr_set_threads(gpuarr_context *ctx, int threads)
{
    if (!ctx)
        return gpuarr_pass_error("set_threads");
    if (threads < 0 || threads > GPUARR_MAX_THREADS)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "set_threads: expected 1 to %d, or 0 for all CPUs, not %d",
                           GPUARR_MAX_THREADS, threads);
    gpuarr_lock(ctx);
    use_threads(ctx, threads);
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}

int gpuarr_get_threads(gpuarr_context *ctx)
{
    if (!ctx)
        return -1;
    gpuarr_lock(ctx);
    const int threads = ctx->services.tuning.threads;
    gpuarr_unlock(ctx);
    return threads;
}

gpuarr_status gpuarr_set_memory_limit(gpuarr_context *ctx, int64_t bytes)
{
    if (!ctx)
        return gpuarr_pass_error("set_memory_limit");
    if (bytes < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_memory_limit: %" PRId64 " bytes is negative",
                           bytes);
    gpuarr_lock(ctx);
    limit_memory(ctx, bytes);
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}
