/* The calls to the driver's compiler. */
#include "opencl/compile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "kernels/embedded.h"
#include "opencl/build_log.h"

enum {
    MOST_DEVICES = 64
};

static char *render(const gpuarr_cl_source *source)
{
    gpuarr_text text = {0};
    if (source->doubles)
        gpuarr_text_put(&text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    if (!source->is_bare) {
        gpuarr_text_printf(&text, "#define GROUP %" PRId64 "\n", source->group);
        gpuarr_text_put(&text, gpuarr_prelude_cl);
    }
    source->render(&text, source->variant);
    return gpuarr_text_finish(&text);
}

void gpuarr_cl_show_source(const gpuarr_cl_queue *queue, const gpuarr_cl_source *source)
{
    const gpuarr_explainer *explainer = &queue->backend.services->explainer;
    char *text = render(source);
    if (text)
        explainer->callback(text, explainer->user);
    free(text);
}

/* Without -w, some drivers count their warnings on standard error. */
static char *options_for(const gpuarr_cl_device *device, const gpuarr_cl_source *source)
{
    gpuarr_text text = {0};
    gpuarr_text_printf(&text, "-w%s%s %s", device->quirks,
                       device->exact_divide ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                       source->options ? source->options : "");
    return gpuarr_text_finish(&text);
}

gpuarr_status gpuarr_cl_write_recipe(gpuarr_cl_recipe *recipe, const gpuarr_cl_device *device,
                                     const gpuarr_cl_source *source)
{
    *recipe = (gpuarr_cl_recipe){device, source, render(source), options_for(device, source)};
    return recipe->text && recipe->options ? GPUARR_OK : gpuarr_failure();
}

void gpuarr_cl_free_recipe(gpuarr_cl_recipe *recipe)
{
    free(recipe->text);
    free(recipe->options);
}

static void report_failure(const gpuarr_cl_recipe *recipe, cl_program program, cl_int code)
{
    const gpuarr_cl_device *device = recipe->device;
    size_t bytes = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *raw = calloc(bytes + 1, 1);
    gpuarr_text log = {0};
    if (raw) {
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, raw, NULL);
        gpuarr_cl_translate_log(&log, raw, recipe->text);
    }
    const gpuarr_status status = gpuarr_cl_check(device, "clBuildProgram", code);
    const char *options = recipe->source->options ? recipe->source->options : "";
    if (recipe->source->is_users &&
        (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS))
        gpuarr_set_error(GPUARR_ERROR_BUILD, "the source does not compile for %s%s%s:\n%s",
                         device->info.name, *options ? " with " : "", options,
                         log.data ? log.data : "");
    else
        gpuarr_set_error(status, "%s, for kernel %s:\n%s", gpuarr_last_error(),
                         recipe->source->name, log.data ? log.data : "");
    free(raw);
    free(log.data);
}

static cl_program compile_source(const gpuarr_cl_recipe *recipe)
{
    const gpuarr_cl_device *device = recipe->device;
    const char *text = recipe->text;
    GPUARR_DEBUG("the source of kernel %s:\n%s", recipe->source->name, text);
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (gpuarr_cl_check(device, "clCreateProgramWithSource", code) != GPUARR_OK)
        return NULL;
    code = clBuildProgram(program, 1, &device->id, recipe->options, NULL, NULL);
    if (code == CL_SUCCESS)
        return program;
    report_failure(recipe, program, code);
    clReleaseProgram(program);
    return NULL;
}

/* A driver may find fault with a binary as late as this. That a user's program lacks a kernel is no
 * fault of the binary's. */
static cl_int try_kernel(cl_program program, const gpuarr_cl_source *source)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, source->name, &code);
    if (kernel)
        clReleaseKernel(kernel);
    return source->is_bare && code == CL_INVALID_KERNEL_NAME ? CL_SUCCESS : code;
}

cl_program gpuarr_cl_revive(const gpuarr_cl_recipe *recipe, const unsigned char *binary,
                            size_t bytes)
{
    const gpuarr_cl_device *device = recipe->device;
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &device->id, &bytes, &binary, NULL, NULL);
    if (!program ||
        (clBuildProgram(program, 1, &device->id, recipe->options, NULL, NULL) == CL_SUCCESS &&
         try_kernel(program, recipe->source) == CL_SUCCESS))
        return program;
    clReleaseProgram(program);
    return NULL;
}

/* PoCL generates code at a kernel's first launch, and a binary holds that code only if it is taken
 * afterwards. So launch one group, and tell it that there are none. With no buffers and a queue of
 * its own it waits for no other work, which matters since other processes may be waiting for it. */
static cl_int prime(const gpuarr_cl_recipe *recipe, cl_program program, const gpuarr_cl_args *args)
{
    gpuarr_cl_args idle = *args;
    for (int i = 0; i < idle.count && i < GPUARR_CL_MAX_ARGS; i++)
        if (idle.is_memory[i])
            idle.values[i] = (gpuarr_value){0};

    const gpuarr_cl_device *device = recipe->device;
    const size_t items = (size_t)recipe->source->group;
    cl_int code = CL_SUCCESS;
    cl_command_queue aside = clCreateCommandQueue(device->context, device->id, 0, &code);
    if (!aside)
        return code;
    cl_kernel kernel = clCreateKernel(program, recipe->source->name, &code);
    if (kernel) {
        code = gpuarr_cl_set_args(kernel, &idle, 0);
        if (code == CL_SUCCESS)
            code = clEnqueueNDRangeKernel(aside, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
        if (code == CL_SUCCESS)
            code = clFinish(aside);
        clReleaseKernel(kernel);
    }
    clReleaseCommandQueue(aside);
    return code;
}

/* A user's context may have other devices, for which the program has no binary. Ours is known by
 * that and not by its place, since PoCL leaves the others out of these lists. rusticl aborts unless
 * the list of binaries has exactly its own length. */
static cl_int query_binary(cl_program program, unsigned char **binary, size_t *bytes)
{
    size_t sizes[MOST_DEVICES] = {0}, filled = 0;
    const cl_int code =
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &filled);
    if (code != CL_SUCCESS)
        return code;
    const size_t count = filled / sizeof *sizes;
    size_t ours = 0;
    while (ours < count && sizes[ours] == 0)
        ours++;
    if (ours == count)
        return CL_INVALID_BINARY;

    unsigned char *binaries[MOST_DEVICES] = {0};
    *bytes = sizes[ours];
    *binary = binaries[ours] = calloc(*bytes + 1, 1); /* one that is text is then a string */
    if (!*binary)
        return CL_OUT_OF_HOST_MEMORY;
    return clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL);
}

/* NVIDIA's binary is PTX text. Its compiler writes that for sm_90, and refuses the instructions of
 * sm_90a; but the driver takes them in a binary whose target line names it. False if the text is
 * not as expected. */
static bool uncover_hopper(gpuarr_text *text, const char *ptx)
{
    static const char target[] = "\n.target sm_90", cover[] = "//sm_90a";
    const char *rest = strstr(ptx, target);
    if (!rest || !strstr(rest, cover))
        return false;
    rest += strlen(target);
    gpuarr_text_append(text, ptx, (size_t)(rest - ptx));
    gpuarr_text_put(text, *rest == 'a' ? "" : "a");
    for (const char *next; (next = strstr(rest, cover)); rest = next + strlen(cover))
        gpuarr_text_append(text, rest, (size_t)(next - rest));
    gpuarr_text_put(text, rest);
    return true;
}

static cl_program rebuild_for_hopper(const gpuarr_cl_recipe *recipe, const char *ptx)
{
    gpuarr_text text = {0};
    const bool is_uncovered = uncover_hopper(&text, ptx);
    char *binary = gpuarr_text_finish(&text);
    if (!binary)
        return NULL;
    cl_program program =
        is_uncovered ? gpuarr_cl_revive(recipe, (unsigned char *)binary, strlen(binary) + 1) : NULL;
    free(binary);
    if (!program)
        gpuarr_set_error(GPUARR_ERROR_DEVICE, "%s does not take kernel %s as PTX for sm_90a",
                         recipe->device->info.name, recipe->source->name);
    return program;
}

cl_program gpuarr_cl_compile(const gpuarr_cl_recipe *recipe)
{
    cl_program program = compile_source(recipe);
    if (!program || !recipe->source->is_for_hopper)
        return program;
    unsigned char *ptx = NULL;
    size_t bytes = 0;
    const cl_int code = query_binary(program, &ptx, &bytes);
    clReleaseProgram(program);
    program = gpuarr_cl_check(recipe->device, "clGetProgramInfo", code) == GPUARR_OK
                  ? rebuild_for_hopper(recipe, (const char *)ptx)
                  : NULL;
    free(ptx);
    return program;
}

unsigned char *gpuarr_cl_take_binary(const gpuarr_cl_recipe *recipe, cl_program program,
                                     const gpuarr_cl_args *args, size_t *bytes)
{
    const gpuarr_cl_device *device = recipe->device;
    if (device->is_pocl && !recipe->source->is_bare &&
        gpuarr_cl_check(device, "a priming launch", prime(recipe, program, args)) != GPUARR_OK)
        return NULL;
    unsigned char *binary = NULL;
    const cl_int code = query_binary(program, &binary, bytes);
    if (gpuarr_cl_check(device, "clGetProgramInfo", code) == GPUARR_OK)
        return binary;
    free(binary);
    return NULL;
}
