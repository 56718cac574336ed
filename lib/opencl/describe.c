/* A driver describes parameters only in a program that it has compiled from source, and not in one
 * from a binary. So we write its answer down as declarations in OpenCL C, and keep those in the
 * disk cache as an entry of their own. */
#include "opencl/describe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/list.h"
#include "base/text.h"
#include "kernels/embedded.h"
#include "opencl/cache_entry.h"
#include "opencl/compile.h"
#include "opencl/transfer.h"

/* Part of the entry's key, so a new form of entry is a miss. */
static const char format[] = "declarations 2";

/* A driver gives a typedef's own name. To see through one we run kernels/probe.cl, since compilers
 * differ in what they will say without running anything. */
typedef struct alias {
    char name[GPUARR_NAME_SIZE];
    char meaning[16]; /* a built-in type, or empty */
} alias;

typedef struct facts {
    cl_int size, lanes, is_float, is_unsigned;
} facts;

typedef struct describer {
    gpuarr_cl_queue *queue;
    const gpuarr_source *source;
    gpuarr_text declarations;
    GPUARR_LIST(alias, 4) aliases;
} describer;

static cl_program compile(gpuarr_cl_queue *queue, const gpuarr_source *source, const char *more)
{
    gpuarr_text text = {0};
    gpuarr_text options = {0};
    gpuarr_text_printf(&text, "%s%s", source->text, more);
    gpuarr_text_printf(&options, "-w -cl-kernel-arg-info %s", source->options);
    gpuarr_cl_recipe recipe = {queue->device,
                               &(gpuarr_cl_source){.name = source->name, .is_users = true},
                               gpuarr_text_finish(&text), gpuarr_text_finish(&options)};
    cl_program program = recipe.text && recipe.options ? gpuarr_cl_compile(&recipe) : NULL;
    gpuarr_cl_free_recipe(&recipe);
    queue->backend.services->counters.kernels_compiled += program != NULL;
    return program;
}

static gpuarr_status run_probe(gpuarr_cl_queue *queue, cl_program program, facts *found)
{
    gpuarr_buffer *buffer = gpuarr_pool_take(&queue->backend.pool, sizeof *found);
    if (!buffer)
        return gpuarr_failure();
    cl_int code = CL_SUCCESS;
    const size_t one = 1;
    cl_kernel kernel = clCreateKernel(program, "gpuarr_probe", &code);
    if (kernel)
        code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer->memory);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue->commands, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    gpuarr_status status = gpuarr_cl_check(queue->device, "probing a type", code);
    if (status == GPUARR_OK)
        status = gpuarr_cl_read(&queue->backend, buffer->memory, 0, found, sizeof *found);
    if (kernel)
        clReleaseKernel(kernel);
    gpuarr_pool_give(buffer);
    return status;
}

/* A type for which the probe does not compile stays unknown, like a structure. */
static gpuarr_status see_through(describer *state, alias *type)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_text text = {0};
    gpuarr_text_fill(&text, gpuarr_probe_cl,
                     (const gpuarr_binding[]){{"type", type->name}, {NULL, NULL}}, 1);
    char *probe = gpuarr_text_finish(&text);
    cl_program program = probe ? compile(state->queue, state->source, probe) : NULL;
    free(probe);
    if (!program && gpuarr_last_status() != GPUARR_ERROR_BUILD)
        return gpuarr_failure();
    gpuarr_restore_error(&before);
    if (!program)
        return GPUARR_OK;
    facts found = {0};
    const gpuarr_status status = run_probe(state->queue, program, &found);
    clReleaseProgram(program);

    const gpuarr_kind whole = found.is_unsigned ? GPUARR_KIND_UNSIGNED : GPUARR_KIND_SIGNED;
    for (const gpuarr_cl_type *known = gpuarr_cl_types; known->name; known++)
        if (known->kind == (found.is_float ? GPUARR_KIND_FLOAT : whole) &&
            known->size == found.size)
            snprintf(type->meaning, sizeof type->meaning, "%s%.0d", known->name,
                     found.lanes > 1 ? found.lanes : 0);
    return status;
}

/* A structure is not probed, since some drivers count a failed build's errors on standard error. */
static gpuarr_status write_type(describer *state, const char *name)
{
    if (gpuarr_is_builtin_type(name) || gpuarr_is_structure(state->source->text, name)) {
        gpuarr_text_put(&state->declarations, name);
        return GPUARR_OK;
    }
    if (!GPUARR_LIST_RESERVE(state->aliases, 1))
        return gpuarr_failure();
    alias *type = state->aliases.items;
    while (type < state->aliases.items + state->aliases.count && strcmp(type->name, name) != 0)
        type++;
    if (type == state->aliases.items + state->aliases.count) {
        state->aliases.count++;
        *type = (alias){0};
        snprintf(type->name, sizeof type->name, "%s", name);
        GPUARR_TRY(see_through(state, type));
    }
    gpuarr_text_put(&state->declarations, *type->meaning ? type->meaning : name);
    return GPUARR_OK;
}

static gpuarr_status check(const describer *state, cl_int code)
{
    return gpuarr_cl_check(state->queue->device, "clGetKernelArgInfo", code);
}

static gpuarr_status write_parameter(describer *state, cl_kernel kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    char type[GPUARR_NAME_SIZE];
    char name[GPUARR_NAME_SIZE];
    const struct {
        cl_kernel_arg_info what;
        size_t bytes;
        void *answer;
    } questions[] = {
        {CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space},
        {CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access},
        {CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers},
        {CL_KERNEL_ARG_TYPE_NAME, sizeof type, type},
        {CL_KERNEL_ARG_NAME, sizeof name, name},
    };
    for (int i = 0; i < GPUARR_COUNT_OF(questions); i++)
        GPUARR_TRY(check(state, clGetKernelArgInfo(kernel, index, questions[i].what,
                                                   questions[i].bytes, questions[i].answer, NULL)));
    gpuarr_text *text = &state->declarations;
    type[strcspn(type, "*")] = '\0';
    gpuarr_text_put(text, index > 0 ? ", " : "");
    if (access != CL_KERNEL_ARG_ACCESS_NONE && strncmp(type, "image", strlen("image")) == 0) {
        gpuarr_text_printf(text, "%s %s", type, name);
        return GPUARR_OK;
    }
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL)
        gpuarr_text_put(text, qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "global const " : "global ");
    else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        gpuarr_text_put(text, space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "constant ");
    GPUARR_TRY(write_type(state, type));
    gpuarr_text_printf(text, " %s%s", space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? "" : "*", name);
    return GPUARR_OK;
}

static gpuarr_status write_kernel(describer *state, cl_program program, const char *name)
{
    cl_int code = CL_SUCCESS;
    cl_uint count = 0;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    if (!kernel)
        return check(state, code);
    gpuarr_status status =
        check(state, clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    gpuarr_text_printf(&state->declarations, "kernel void %s(", name);
    for (cl_uint i = 0; status == GPUARR_OK && i < count; i++)
        status = write_parameter(state, kernel, i);
    gpuarr_text_put(&state->declarations, ");\n");
    clReleaseKernel(kernel);
    return status;
}

static gpuarr_status write_kernels(describer *state, cl_program program)
{
    size_t bytes = 0;
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes);
    char *names = gpuarr_calloc(bytes + 1, 1);
    if (!names)
        return gpuarr_failure();
    if (code == CL_SUCCESS && bytes > 0)
        code = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, bytes, names, NULL);
    gpuarr_status status = check(state, code);
    gpuarr_text_printf(&state->declarations, "/* %s */\n", format);
    char *rest = NULL;
    for (const char *name = strtok_r(names, ";", &rest); name && status == GPUARR_OK;
         name = strtok_r(NULL, ";", &rest))
        status = write_kernel(state, program, name);
    free(names);
    return status;
}

static char *ask_compiler(gpuarr_cl_queue *queue, const gpuarr_source *source)
{
    cl_program program = compile(queue, source, "");
    if (!program)
        return NULL;
    describer state = {.queue = queue, .source = source};
    GPUARR_LIST_INIT(state.aliases);
    const gpuarr_status status = write_kernels(&state, program);
    clReleaseProgram(program);
    GPUARR_LIST_FREE(state.aliases);
    if (status == GPUARR_OK)
        return gpuarr_text_finish(&state.declarations);
    free(state.declarations.data);
    return NULL;
}

/* NULL, without an error, if there is no sound entry. */
static char *load(const gpuarr_cache *cache, gpuarr_hash key)
{
    const gpuarr_cache_entry entry = gpuarr_cache_read(cache, key);
    if (!entry.binary || entry.binary[entry.bytes - 1] != '\0') {
        free(entry.binary);
        return NULL;
    }
    gpuarr_cache_touch(cache, key);
    return (char *)entry.binary;
}

/* A cache that cannot be used is reported when the kernels themselves are built. */
static char *declarations_of(gpuarr_cl_queue *queue, const gpuarr_source *source)
{
    const gpuarr_tuning *tuning = &queue->backend.services->tuning;
    const gpuarr_hash key = gpuarr_hash_more(gpuarr_hash_string(queue->device->identity, format),
                                             &source->hash, sizeof source->hash);
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_cache cache = {.fd = -1};
    if (tuning->cache_dir && tuning->cache_limit > 0)
        gpuarr_cache_open(&cache, tuning->cache_dir, true);
    char *text = load(&cache, key);
    if (!text) {
        gpuarr_cache_claim claim;
        gpuarr_cache_await_claim(&claim, &cache, key);
        if (!(text = load(&cache, key)) && (text = ask_compiler(queue, source)) && claim.draft >= 0)
            gpuarr_cache_write(&claim, (const unsigned char *)text, strlen(text) + 1,
                               tuning->cache_limit);
        gpuarr_cache_end_claim(&claim);
    }
    gpuarr_cache_close(&cache);
    if (text)
        gpuarr_restore_error(&before);
    return text;
}

static const gpuarr_description *describe(gpuarr_cl_queue *queue, gpuarr_source *source)
{
    char *text = declarations_of(queue, source);
    gpuarr_description *description = text ? gpuarr_calloc(1, sizeof *description) : NULL;
    bool is_plain = false;
    if (description &&
        gpuarr_read_signatures(text, "", &description->signatures, &is_plain) != GPUARR_OK) {
        gpuarr_free_signatures(description->signatures);
        free(description);
        description = NULL;
    }
    free(text);
    if (!description)
        return NULL;
    /* Other contexts may be adding theirs. */
    description->identity = queue->device->identity;
    while (!atomic_compare_exchange_weak(&source->descriptions, &description->next, description))
        continue;
    return description;
}

gpuarr_status gpuarr_cl_signatures(gpuarr_cl_queue *queue, gpuarr_source *source,
                                   const gpuarr_signature **list)
{
    if ((*list = source->signatures))
        return GPUARR_OK;
    const gpuarr_description *known = source->descriptions;
    while (known && !gpuarr_hash_equal(known->identity, queue->device->identity))
        known = known->next;
    if (!known && !(known = describe(queue, source)))
        return gpuarr_failure();
    *list = known->signatures;
    return GPUARR_OK;
}
