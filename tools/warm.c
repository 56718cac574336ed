/* Filling the cache from expressions and .cl files. */
#include "warm.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "inputs.h"

/* An input that is given by its type and shape, or else has no type. */
typedef struct outline {
    gpuarr_dtype dtype;
    int ndim;
    int64_t shape[GPUARR_MAX_DIMS];
} outline;

/* Reads 1000x3, [1000, 3], (1e6,) or, for no dimensions, nothing. */
static bool read_shape(const char *text, outline *array)
{
    for (text += strspn(text, ":[( "); text[strspn(text, "]) ")]; text += strspn(text, " ")) {
        /* All of 0x3 would be read as one number. */
        char digits[32];
        const int length = (int)strspn(text, "0123456789.eE+");
        char *end = NULL;
        if (snprintf(digits, sizeof digits, "%.*s", length, text) >= (int)sizeof digits)
            return false;
        const double extent = strtod(digits, &end);
        if (end == digits || *end || extent != floor(extent) || extent > 0x1p53 ||
            array->ndim == GPUARR_MAX_DIMS)
            return false;
        array->shape[array->ndim++] = (int64_t)extent;

        text += (size_t)length + strspn(text + length, " ");
        if (*text && strchr("xX,", *text))
            text++;
        else if (text[strspn(text, "]) ")])
            return false;
    }
    return true;
}

/* A file of that name comes first. */
static int read_outline(const char *name, const char *text, outline *array)
{
    const int length = (int)strcspn(text, ":[(");
    *array = (outline){.dtype = GPUARR_DTYPE_INVALID};
    if (!text[length] || memchr(text, '/', (size_t)length) || access(text, F_OK) == 0)
        return EXIT_SUCCESS;
    char type[32];
    snprintf(type, sizeof type, "%.*s", length, text);
    array->dtype = gpuarr_dtype_from_name(type);
    if (array->dtype != GPUARR_DTYPE_INVALID && read_shape(text + length, array))
        return EXIT_SUCCESS;
    return report_usage(&cache_command,
                        "%s=%s: expected a file that exists, or a type and a shape such as "
                        "float32:1000x3",
                        name, text);
}

/* A constant would be folded into the kernels, but one that was mapped for writing is data. */
static gpuarr *stand_in(gpuarr_context *ctx, const outline *array)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return NULL;
    gpuarr_scope_force_policy(scope, GPUARR_POLICY_HOST);
    gpuarr *ones = gpuarr_ones(ctx, array->dtype, array->ndim, array->shape);
    const bool is_data = gpuarr_map_writable(ones) && gpuarr_unmap(ones) == GPUARR_OK;
    return gpuarr_scope_end(scope, is_data ? ones : NULL);
}

static int make_inputs(gpuarr_context *ctx, inputs *given)
{
    for (int i = 0; i < given->count; i++) {
        outline array;
        if (read_outline(given->names[i], given->paths[i], &array) != EXIT_SUCCESS)
            return EXIT_USAGE;
        if (array.dtype == GPUARR_DTYPE_INVALID ? !load_input(ctx, given, i)
                                                : !set_input(given, i, stand_in(ctx, &array)))
            return report_failure();
    }
    return EXIT_SUCCESS;
}

static gpuarr_status warm_one(gpuarr_context *ctx, const char *operand, const inputs *given,
                              const char *compiler_options)
{
    if (!has_suffix(operand, ".cl"))
        return gpuarr_cache_warm_sparse(ctx, operand, given->array_count, given->array_names,
                                        given->arrays, given->matrix_count, given->matrix_names,
                                        (const gpuarr_sparse *const *)given->matrices);
    gpuarr_source *source = gpuarr_source_load(operand, compiler_options);
    const gpuarr_status status = gpuarr_cache_warm_source(ctx, source);
    gpuarr_source_free(source);
    return status;
}

static int warm_all(const invocation *call, inputs *given, bool shared,
                    const char *compiler_options)
{
    if (call->count == 0 && !shared)
        return report_usage(&cache_command, "warm needs an expression or a .cl file");
    const int status = make_inputs(call->ctx, given);
    if (status != EXIT_SUCCESS)
        return status;
    if (shared && gpuarr_cache_share(call->ctx) != GPUARR_OK)
        return report_failure();
    for (int i = 0; i < call->count; i++)
        if (warm_one(call->ctx, call->operands[i], given, compiler_options) != GPUARR_OK)
            return report_failure();

    printf("%" PRId64 " compiled, %" PRId64 " found in the cache\n",
           gpuarr_counter(call->ctx, "kernels_compiled"), gpuarr_counter(call->ctx, "cache_hits"));
    if (shared && geteuid() != 0)
        fputs("gpuarr: other users will load these kernels only once root owns the folder and its "
              "files\n",
              stderr);
    return EXIT_SUCCESS;
}

int warm_cache(const invocation *call, bool shared, const char *compiler_options)
{
    invocation rest = *call;
    inputs given;
    int status = take_inputs(&rest, &given);
    if (status == EXIT_SUCCESS)
        status = warm_all(&rest, &given, shared, compiler_options);
    free_inputs(&given);
    return status;
}
