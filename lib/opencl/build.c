/* A program holds one kernel, and is keyed by its whole source, its options, the device and the
 * driver. */
#include "opencl/build.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/system.h"
#include "kernels/embedded.h"
#include "opencl/cache.h"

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
static const char *options_for(const gpuarr_cl_device *device)
{
    return device->exact_divide ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

static cl_kernel build_kernel(const gpuarr_cl_device *device, cl_program program,
                              const gpuarr_cl_source *source, cl_int *code)
{
    gpuarr_text text = {0};
    gpuarr_text_printf(&text, "%s %s", options_for(device), source->options ? source->options : "");
    char *options = gpuarr_text_finish(&text);
    *code = options ? clBuildProgram(program, 1, &device->id, options, NULL, NULL)
                    : CL_OUT_OF_HOST_MEMORY;
    free(options);
    return *code == CL_SUCCESS ? clCreateKernel(program, source->name, code) : NULL;
}

/* NULL, without an error, if the cache has no entry that the driver takes. */
static cl_kernel load(const gpuarr_cl_queue *queue, const gpuarr_cl_source *source, gpuarr_hash key)
{
    const gpuarr_cl_device *device = queue->device;
    size_t bytes = 0;
    unsigned char *binary =
        gpuarr_cache_load(queue->backend.services->tuning.cache_dir, key, &bytes);
    if (!binary)
        return NULL;
    cl_int code = CL_SUCCESS;
    const unsigned char *binaries[] = {binary};
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &device->id, &bytes, binaries, NULL, &code);
    free(binary);
    cl_kernel kernel = program ? build_kernel(device, program, source, &code) : NULL;
    if (program)
        clReleaseProgram(program);
    if (!kernel)
        gpuarr_write_log(GPUARR_LOG_WARNING, "cache: %s refused a stored %s kernel (%d)",
                         device->info.name, source->name, code);
    return kernel;
}

static void store(const gpuarr_cl_queue *queue, cl_program program, gpuarr_hash key)
{
    size_t bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    unsigned char *binary = bytes > 0 ? malloc(bytes) : NULL;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        gpuarr_cache_store(queue->backend.services->tuning.cache_dir, key, binary, bytes);
    free(binary);
}

/* PoCL generates code at a kernel's first launch, and a binary holds that code only if it is taken
 * afterwards. So launch one group, and tell it that there are none. */
static bool prime(const gpuarr_cl_queue *queue, cl_kernel kernel, const gpuarr_cl_source *source,
                  const gpuarr_cl_args *args)
{
    const size_t items = (size_t)source->group;
    return gpuarr_cl_set_args(kernel, args, 0) == CL_SUCCESS &&
           clEnqueueNDRangeKernel(queue->commands, kernel, 1, NULL, &items, &items, 0, NULL,
                                  NULL) == CL_SUCCESS &&
           clFinish(queue->commands) == CL_SUCCESS;
}

static void report_failure(const gpuarr_cl_device *device, cl_program program,
                           const gpuarr_cl_source *source, cl_int code)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    const gpuarr_status status = gpuarr_cl_check(device, "clBuildProgram", code);
    if (source->is_users && code == CL_BUILD_PROGRAM_FAILURE)
        gpuarr_set_error(GPUARR_ERROR_BUILD, "the source does not compile for %s:\n%s",
                         device->info.name, log ? log : "");
    else
        gpuarr_set_error(status, "%s, for kernel %s:\n%s", gpuarr_last_error(), source->name,
                         log ? log : "");
    free(log);
}

static cl_kernel compile(const gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                         const gpuarr_cl_args *args, const char *text, gpuarr_hash key)
{
    const gpuarr_cl_device *device = queue->device;
    GPUARR_DEBUG("the source of kernel %s:\n%s", source->name, text);
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (gpuarr_cl_check(device, "clCreateProgramWithSource", code) != GPUARR_OK)
        return NULL;
    cl_kernel kernel = build_kernel(device, program, source, &code);
    if (!kernel)
        report_failure(device, program, source, code);
    else if (queue->backend.services->tuning.cache_dir &&
             (!device->is_pocl || source->is_bare || prime(queue, kernel, source, args)))
        store(queue, program, key);
    clReleaseProgram(program);
    return kernel;
}

cl_kernel gpuarr_cl_build(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                          const gpuarr_cl_args *args)
{
    const double start = gpuarr_system_seconds();
    char *text = render(source);
    if (!text)
        return NULL;
    gpuarr_hash key = gpuarr_hash_string(queue->device->identity, options_for(queue->device));
    key = gpuarr_hash_string(gpuarr_hash_string(key, source->options ? source->options : ""), text);
    cl_kernel kernel = load(queue, source, key);
    const bool was_stored = kernel != NULL;
    if (!was_stored)
        kernel = compile(queue, source, args, text, key);
    free(text);
    if (!kernel)
        return NULL;

    gpuarr_trace(NULL, (gpuarr_interval){was_stored ? "load" : "compile", source->name, start,
                                         gpuarr_system_seconds(), NULL, 0});
    gpuarr_counters *counters = &queue->backend.services->counters;
    ++*(was_stored ? &counters->cache_hits : &counters->kernels_compiled);
    gpuarr_write_log(GPUARR_LOG_INFO, "%s kernel %s for %s in %d ms",
                     was_stored ? "loaded" : "compiled", source->name, queue->device->info.name,
                     (int)(1e3 * (gpuarr_system_seconds() - start)));
    return kernel;
}
