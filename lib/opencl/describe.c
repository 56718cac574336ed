/* A driver describes parameters only in a program that it has compiled from source, and not in one
 * from a binary. So we write its answer down as declarations in OpenCL C, and keep those in the
 * disk cache as an entry of their own. */
#include "opencl/describe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/text.h"
#include "opencl/cache_entry.h"
#include "opencl/compile.h"

/* Part of the entry's key, so a new form of entry is a miss. */
static const char format[] = "declarations 1";

static const char *const widths[] = {"", "2", "3", "4", "8", "16"};

/* A driver gives a typedef's own name. To see through one we compile a probe: a kernel whose
 * required work-group size is the place of the type in a list. So there are two passes. */
typedef struct describer {
    const gpuarr_cl_device *device;
    gpuarr_text declarations;
    gpuarr_text probes; /* that the first pass writes */
    cl_program answers; /* that the second reads, or NULL */
    int probe_count;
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

static void write_probe(describer *state, const char *type_name)
{
    gpuarr_text *text = &state->probes;
    gpuarr_text_put(text, "\nkernel __attribute__((reqd_work_group_size(1\n");
    int place = 0;
    for (const gpuarr_cl_type *type = gpuarr_cl_types; type->name; type++) {
        const bool is_float = type->kind == GPUARR_KIND_FLOAT;
        const bool is_optional =
            is_float ? type->size == 2 || (type->size == 8 && !state->device->info.doubles)
                     : type->kind == GPUARR_KIND_BOOL;
        for (int i = 0; i < GPUARR_COUNT_OF(widths); i++) {
            place++;
            if (!is_optional)
                gpuarr_text_printf(text, "    + %d * __builtin_types_compatible_p(%s, %s%s)\n",
                                   place, type_name, type->name, widths[i]);
        }
    }
    gpuarr_text_printf(text, "    , 1, 1))) void gpuarr_probe%d(void) {}\n", state->probe_count);
}

/* The place that a probe gives, counting from 0; or -1 for a type that is not in the list. */
static int read_probe(const describer *state)
{
    char name[32];
    snprintf(name, sizeof name, "gpuarr_probe%d", state->probe_count);
    size_t size[3] = {1};
    cl_kernel probe = clCreateKernel(state->answers, name, NULL);
    if (!probe ||
        clGetKernelWorkGroupInfo(probe, state->device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof size, size, NULL) != CL_SUCCESS)
        size[0] = 0;
    if (probe)
        clReleaseKernel(probe);
    return (int)size[0] - 2;
}

static void write_type(describer *state, const char *name)
{
    int place = -1;
    if (!gpuarr_is_builtin_type(name)) {
        if (state->answers)
            place = read_probe(state);
        else
            write_probe(state, name);
        state->probe_count++;
    }
    state->declarations.failed |= place < -1;
    if (place >= 0)
        gpuarr_text_printf(&state->declarations, "%s%s",
                           gpuarr_cl_types[place / GPUARR_COUNT_OF(widths)].name,
                           widths[place % GPUARR_COUNT_OF(widths)]);
    else
        gpuarr_text_put(&state->declarations, name);
}

static cl_int write_parameter(describer *state, cl_kernel kernel, cl_uint index)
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
    for (int i = 0; i < GPUARR_COUNT_OF(questions); i++) {
        const cl_int code = clGetKernelArgInfo(kernel, index, questions[i].what, questions[i].bytes,
                                               questions[i].answer, NULL);
        if (code != CL_SUCCESS)
            return code;
    }
    gpuarr_text *text = &state->declarations;
    type[strcspn(type, "*")] = '\0';
    gpuarr_text_put(text, index > 0 ? ", " : "");
    if (access != CL_KERNEL_ARG_ACCESS_NONE && strncmp(type, "image", strlen("image")) == 0) {
        gpuarr_text_printf(text, "%s %s", type, name);
        return CL_SUCCESS;
    }
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL)
        gpuarr_text_put(text, qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "global const " : "global ");
    else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        gpuarr_text_put(text, space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "constant ");
    write_type(state, type);
    gpuarr_text_printf(text, " %s%s", space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? "" : "*", name);
    return CL_SUCCESS;
}

static cl_int write_kernel(describer *state, cl_program program, const char *name)
{
    cl_int code = CL_SUCCESS;
    cl_uint count = 0;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    if (!kernel)
        return code;
    code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    gpuarr_text_printf(&state->declarations, "kernel void %s(", name);
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
        code = write_parameter(state, kernel, i);
    gpuarr_text_put(&state->declarations, ");\n");
    clReleaseKernel(kernel);
    return code;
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
    state->declarations.length = 0;
    state->probe_count = 0;
    gpuarr_text_printf(&state->declarations, "/* %s */\n", format);
    char *rest = NULL;
    for (const char *name = strtok_r(names, ";", &rest); name && code == CL_SUCCESS;
         name = strtok_r(NULL, ";", &rest))
        code = write_kernel(state, program, name);
    free(names);
    return gpuarr_cl_check(state->device, "clGetKernelArgInfo", code);
}

/* A compiler that refuses the probes leaves the user's types unknown, like structures. */
static gpuarr_status see_through_types(describer *state, gpuarr_cl_queue *queue,
                                       const gpuarr_source *source, cl_program program)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    char *probes = gpuarr_text_finish(&state->probes);
    state->answers = probes ? compile(queue, source, probes) : NULL;
    free(probes);
    if (!state->answers && gpuarr_last_status() != GPUARR_ERROR_BUILD)
        return gpuarr_failure();
    gpuarr_restore_error(&before);
    if (!state->answers)
        return GPUARR_OK;
    const gpuarr_status status = write_kernels(state, program);
    clReleaseProgram(state->answers);
    return status;
}

static char *ask_compiler(gpuarr_cl_queue *queue, const gpuarr_source *source)
{
    cl_program program = compile(queue, source, "");
    if (!program)
        return NULL;
    describer state = {.device = queue->device};
    gpuarr_status status = write_kernels(&state, program);
    if (status == GPUARR_OK && state.probe_count > 0)
        status = see_through_types(&state, queue, source, program);
    clReleaseProgram(program);
    free(state.probes.data);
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
