/* A program comes from the first of these that has it:
 *
 * 1. another kernel of the same queue;
 * 2. the disk cache, at once or after whoever holds its claim has finished;
 * 3. another context, which could not store it;
 * 4. the compiler.
 *
 * Whatever goes wrong with the disk cache is a warning, and only costs speed. */
#include "opencl/build.h"

#include <errno.h>

#include "base/fork.h"
#include "base/log.h"
#include "base/system.h"
#include "opencl/cache_entry.h"
#include "opencl/compile.h"

struct gpuarr_cl_program {
    gpuarr_cl_program *next;
    gpuarr_hash key;    /* of its entry */
    gpuarr_hash folder; /* of the cache that it was meant for */
    const gpuarr_cl_device *device;
    const gpuarr_cl_queue *only_for; /* or NULL for any, since it is not on disk */
    cl_program handle;
    int kernels;
};

/* Every program that some queue has a kernel of, under the process's lock. */
static gpuarr_cl_program *programs;

typedef struct job {
    gpuarr_services *services;
    const gpuarr_cl_queue *queue;
    const gpuarr_cl_args *args;
    gpuarr_cl_recipe recipe;
    gpuarr_cl_program wanted;
    gpuarr_cache cache;
    double start;
} job;

/* A program that is held for `queue`, or for any if that is NULL. */
static gpuarr_cl_program *borrow(const gpuarr_cl_program *wanted, const gpuarr_cl_queue *queue)
{
    gpuarr_lock_process();
    gpuarr_cl_program *held = programs;
    while (held &&
           !(gpuarr_hash_equal(held->key, wanted->key) && held->only_for == queue &&
             gpuarr_hash_equal(held->folder, wanted->folder) && held->device == wanted->device))
        held = held->next;
    if (held)
        held->kernels++;
    gpuarr_unlock_process();
    return held;
}

/* Takes over `handle`, which is NULL if there was none to be had. */
static gpuarr_cl_program *hold(const job *work, cl_program handle, bool is_stored)
{
    gpuarr_cl_program *program = handle ? gpuarr_malloc(sizeof *program) : NULL;
    if (!program) {
        if (handle)
            clReleaseProgram(handle);
        return NULL;
    }
    *program = work->wanted;
    program->only_for = is_stored ? work->queue : NULL;
    program->handle = handle;
    program->kernels = 1;
    gpuarr_lock_process();
    program->next = programs;
    programs = program;
    gpuarr_unlock_process();
    return program;
}

void gpuarr_cl_release_program(gpuarr_cl_program *program)
{
    gpuarr_lock_process();
    const bool is_last = --program->kernels == 0;
    if (is_last) {
        gpuarr_cl_program **link = &programs;
        while (*link != program)
            link = &(*link)->next;
        *link = program->next;
    }
    gpuarr_unlock_process();
    if (!is_last)
        return;
    if (!gpuarr_cl_is_forked())
        clReleaseProgram(program->handle);
    free(program);
}

static void count(const job *work, bool is_hit)
{
    gpuarr_counters *counters = &work->services->counters;
    ++*(is_hit ? &counters->cache_hits : &counters->kernels_compiled);
    const char *name = work->recipe.source->name;
    const double end = gpuarr_system_seconds();
    gpuarr_trace_interval(
        NULL, (gpuarr_interval){is_hit ? "load" : "compile", name, work->start, end, NULL, 0});
    gpuarr_write_log(GPUARR_LOG_INFO, "%s kernel %s for %s in %d ms",
                     is_hit ? "loaded" : "compiled", name, work->recipe.device->info.name,
                     (int)(1e3 * (end - work->start)));
}

/* NULL, without an error, if the cache has no entry that the driver takes. */
static cl_program load(const job *work, bool warns)
{
    const gpuarr_hash key = work->wanted.key;
    const gpuarr_cache_entry entry = gpuarr_cache_read(&work->cache, key);
    cl_program handle =
        entry.binary ? gpuarr_cl_revive(&work->recipe, entry.binary, entry.bytes) : NULL;
    if (handle) {
        gpuarr_cache_touch(&work->cache, key);
        count(work, true);
    } else if (warns && (entry.binary || entry.fault)) {
        gpuarr_write_log(GPUARR_LOG_WARNING, "cache: cannot load %s/%s: %s", work->cache.path,
                         gpuarr_cache_entry_name(key).text,
                         entry.fault ? entry.fault : "the driver refuses it");
    }
    free(entry.binary);
    return handle;
}

/* Keeps the thread's error for a caller who is warming the cache. */
static void warn(const job *work)
{
    gpuarr_save_error(&work->services->cache_error);
    gpuarr_write_log(GPUARR_LOG_WARNING, "cache: %s", gpuarr_last_error());
}

static gpuarr_status write_entry(const job *work, gpuarr_cache_claim *claim, cl_program handle)
{
    if (claim->draft < 0) {
        errno = claim->cause;
        return gpuarr_cache_fail(&work->cache, "write to", NULL);
    }
    size_t bytes = 0;
    unsigned char *binary = gpuarr_cl_take_binary(&work->recipe, handle, work->args, &bytes);
    if (!binary)
        return gpuarr_failure();
    const gpuarr_status status =
        gpuarr_cache_write(claim, binary, bytes, work->services->tuning.cache_limit);
    free(binary);
    return status;
}

static bool store(const job *work, gpuarr_cache_claim *claim, cl_program handle)
{
    if (work->cache.fd < 0)
        return false;
    const bool is_stored = write_entry(work, claim, handle) == GPUARR_OK;
    if (!is_stored)
        warn(work);
    return is_stored;
}

static gpuarr_cl_program *obtain_with_claim(const job *work, gpuarr_cache_claim *claim)
{
    cl_program handle = load(work, true);
    if (handle)
        return hold(work, handle, true);
    gpuarr_cl_program *program = borrow(&work->wanted, NULL);
    if (program) {
        store(work, claim, program->handle);
        return program;
    }
    handle = gpuarr_cl_compile(&work->recipe);
    if (!handle)
        return NULL;
    const bool is_stored = store(work, claim, handle);
    count(work, false);
    return hold(work, handle, is_stored);
}

static gpuarr_cl_program *obtain(job *work)
{
    const gpuarr_cl_recipe *recipe = &work->recipe;
    const gpuarr_tuning *tuning = &work->services->tuning;
    const char *folder = tuning->cache_dir && tuning->cache_limit > 0 ? tuning->cache_dir : "";
    const uint64_t format = GPUARR_CACHE_FORMAT;
    const gpuarr_hash driver = gpuarr_hash_more(recipe->device->identity, &format, sizeof format);
    work->wanted = (gpuarr_cl_program){
        .key = gpuarr_hash_string(gpuarr_hash_string(driver, recipe->options), recipe->text),
        .folder = gpuarr_hash_string((gpuarr_hash){0}, folder),
        .device = recipe->device,
    };
    gpuarr_cl_program *program = borrow(&work->wanted, work->queue);
    if (program)
        return program;

    if (*folder && gpuarr_cache_open(&work->cache, folder, true) != GPUARR_OK)
        warn(work);
    cl_program handle = load(work, false);
    if (handle)
        return hold(work, handle, true);

    gpuarr_cache_claim claim;
    gpuarr_cache_await_claim(&claim, &work->cache, work->wanted.key);
    program = obtain_with_claim(work, &claim);
    gpuarr_cache_end_claim(&claim);
    return program;
}

cl_kernel gpuarr_cl_build(gpuarr_cl_queue *queue, const gpuarr_cl_source *source,
                          const gpuarr_cl_args *args, gpuarr_cl_program **program)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    job work = {.services = queue->backend.services,
                .queue = queue,
                .args = args,
                .cache.fd = -1,
                .start = gpuarr_system_seconds()};
    const gpuarr_status status = gpuarr_cl_write_recipe(&work.recipe, queue->device, source);
    *program = status == GPUARR_OK ? obtain(&work) : NULL;
    gpuarr_cache_close(&work.cache);
    gpuarr_cl_free_recipe(&work.recipe);
    if (!*program)
        return NULL;

    gpuarr_restore_error(&before);
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel((*program)->handle, source->name, &code);
    if (gpuarr_cl_check(queue->device, "clCreateKernel", code) == GPUARR_OK)
        return kernel;
    gpuarr_cl_release_program(*program);
    return NULL;
}
