/* A plan is a script whose tables are on the device. Its other arrays are scratch, which is taken
 * for each request. Kernels are looked up at each launch, as all others are. */
#include "opencl/fft_plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/launch.h"

enum {
    /* Past a GPU's limits, or with many elements for each work-item, kernels take long to build. */
    MOST_GROUP = 1024,
    MOST_LOCAL_MEMORY = 64 << 10,
    LOCAL_MEMORY_AN_ITEM = 256,

    MOST_PLANS = 32,
    TABLES_SHARE = 16 /* older plans keep no more than one part in so many of the pool's limit */
};

struct gpuarr_cl_fft_plan {
    gpuarr_cl_fft_plan *next;
    gpuarr_fft_chunk chunk;
    int64_t largest_group; /* the queue's, when it was made */
    gpuarr_fft_script script;
    gpuarr_hash keys[GPUARR_FFT_MOST_LAUNCHES];
    gpuarr_buffer *tables[GPUARR_FFT_MOST_ARRAYS];
    int64_t table_bytes;
};

typedef struct variant {
    const gpuarr_cl_fft_plan *plan;
    const gpuarr_fft_launch *launch;
} variant;

static int64_t largest_group(const gpuarr_cl_queue *queue)
{
    return gpuarr_cl_group_within(queue, MOST_GROUP, 0);
}

int64_t gpuarr_cl_fft_local_memory(const gpuarr_cl_queue *queue)
{
    const int64_t useful = largest_group(queue) * LOCAL_MEMORY_AN_ITEM;
    return gpuarr_least(queue->device->local_memory, gpuarr_least(useful, MOST_LOCAL_MEMORY));
}

static int64_t pairs_in(const gpuarr_fft_chunk *chunk)
{
    return chunk->is_paired ? chunk->length / 2 : 0;
}

static int64_t volume(const int64_t extents[3])
{
    return extents[0] * extents[1] * extents[2];
}

/* The seams of a kernel's text, where kernels/fft_frame.cl goes in. */
typedef struct seams {
    const char *head, *parameters, *body, *end;
} seams;

/* `end` is NULL if the text is not as expected. */
static seams seams_of(const char *text)
{
    seams s = {.head = strstr(text, "__kernel")};
    const char *name = s.head ? strstr(s.head, "VkFFT_main") : NULL;
    s.parameters = name ? strchr(name, '(') : NULL;
    s.body = s.parameters ? strchr(s.parameters, '{') : NULL;
    s.end = s.body ? strrchr(s.body, '}') : NULL;
    return s;
}

void gpuarr_cl_render_pairs(gpuarr_text *text, gpuarr_dtype dtype)
{
    const char *real = gpuarr_dtypes[dtype].opencl;
    gpuarr_text_printf(text, "#define REAL %s\n#define COMPLEX %s2\n", real, real);
    gpuarr_text_put(text, gpuarr_fft_pairs_cl);
}

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    const gpuarr_fft_launch *launch = v->launch;
    const gpuarr_fft_chunk *chunk = &v->plan->chunk;
    gpuarr_cl_render_pairs(text, chunk->dtype);
    gpuarr_text_printf(text, "#define INDEX %s\n#define PAIRS %" PRId64 "\n#define IS_INVERSE %d\n",
                       v->plan->script.is_wide ? "ulong" : "uint", pairs_in(chunk),
                       chunk->is_paired && gpuarr_transform_is_inverse(chunk->kind));
    for (int i = 0; i < 3; i++)
        gpuarr_text_printf(text, "#define ITEMS_%c %" PRId64 "\n#define GROUPS_%c %" PRId64 "UL\n",
                           'X' + i, launch->items[i], 'X' + i, launch->groups[i]);
    gpuarr_text_put(text, gpuarr_fft_frame_cl);
    const seams s = seams_of(launch->text);
    gpuarr_text_printf(
        text, "%.*sKERNEL void fft(FRAME_PARAMETERS, %.*s\nFRAME_BEGIN;%.*sFRAME_END;\n}\n",
        (int)(s.head - launch->text), launch->text, (int)(s.body - s.parameters), s.parameters + 1,
        (int)(s.end - s.body - 1), s.body + 1);
}

static gpuarr_status launch_one(gpuarr_cl_queue *queue, const gpuarr_cl_fft_plan *plan, int index,
                                const gpuarr_cl_fft_batch *batch, const gpuarr_cl_fft_place *places)
{
    const gpuarr_fft_launch *launch = &plan->script.launches[index];
    const gpuarr_cl_source source = {.name = "fft",
                                     .group = volume(launch->items),
                                     .doubles = gpuarr_needs_doubles(plan->chunk.dtype),
                                     .key = plan->keys[index],
                                     .render = render,
                                     .variant = &(variant){plan, launch}};
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, batch->chunks, true);
    gpuarr_cl_push_number(&args, batch->scale, plan->chunk.dtype);
    for (int i = 0; i < 2; i++) {
        const gpuarr_cl_fft_place *place = &places[launch->arrays[i]];
        gpuarr_cl_push_index(&args, place->start, true);
        gpuarr_cl_push_index(&args, place->matrix, true);
        gpuarr_cl_push_index(&args, place->chunk, true);
        gpuarr_cl_push_index(&args, place->last, true);
    }
    for (int i = 0; i < launch->count; i++)
        gpuarr_cl_push_memory(&args, places[launch->arrays[i]].memory);
    return gpuarr_cl_launch(queue, &source, &args,
                            batch->matrices * batch->chunks * volume(launch->groups));
}

static bool is_used(const gpuarr_fft_script *script, int array, int first, int end)
{
    for (const gpuarr_fft_launch *l = script->launches + first; l < script->launches + end; l++)
        for (int i = 0; i < l->count; i++)
            if (l->arrays[i] == array)
                return true;
    return false;
}

/* VkFFT is trusted only while it keeps within the device's limits, reads the source and writes the
 * target, and does a real chunk in one launch, and a paired one in one work-group. */
static bool suits(const gpuarr_cl_fft_plan *plan, const gpuarr_fft_launch *launch)
{
    return seams_of(launch->text).end && launch->count >= 2 && launch->items[2] == 1 &&
           volume(launch->items) <= plan->largest_group && launch->arrays[0] != GPUARR_FFT_TARGET &&
           launch->arrays[1] != GPUARR_FFT_SOURCE &&
           (!gpuarr_transform_is_real(plan->chunk.kind) || plan->script.launch_count == 1) &&
           (!plan->chunk.is_paired || volume(launch->groups) == 1);
}

static gpuarr_status check_launches(const gpuarr_cl_device *device, gpuarr_cl_fft_plan *plan)
{
    for (int i = 0; i < plan->script.launch_count; i++) {
        const gpuarr_fft_launch *launch = &plan->script.launches[i];
        if (!suits(plan, launch))
            return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                               "VkFFT has no kernel for a length of %" PRId64 " that suits %s",
                               plan->chunk.length, device->info.name);
        const int64_t *groups = launch->groups;
        const int64_t frame[] = {groups[0],
                                 groups[1],
                                 groups[2],
                                 pairs_in(&plan->chunk),
                                 plan->chunk.is_paired ? plan->chunk.kind : 0,
                                 plan->script.is_wide};
        plan->keys[i] = gpuarr_hash_string(gpuarr_hash_bytes(frame, sizeof frame), launch->text);
    }
    return GPUARR_OK;
}

/* This waits, since a table that a failed kernel has left would spoil every later result. The
 * failure may be that of earlier work, so it is kept for the next read too. */
static gpuarr_status set_up(gpuarr_cl_queue *queue, const gpuarr_cl_fft_plan *plan,
                            const gpuarr_cl_fft_place *places)
{
    for (int i = 0; i < plan->script.setup_count; i++)
        GPUARR_TRY(launch_one(queue, plan, i, &(gpuarr_cl_fft_batch){1, .chunks = 1}, places));
    const cl_int code = gpuarr_cl_wait(queue);
    if (code != CL_SUCCESS)
        queue->unreported = code;
    return gpuarr_cl_check(queue->device, "clFinish", code);
}

/* Uploads the tables and computes the rest, and keeps those that requests need. */
static gpuarr_status make_tables(gpuarr_cl_queue *queue, gpuarr_cl_fft_plan *plan)
{
    gpuarr_backend *backend = &queue->backend;
    gpuarr_fft_script *script = &plan->script;
    gpuarr_cl_fft_place places[GPUARR_FFT_MOST_ARRAYS] = {0};
    for (int i = GPUARR_FFT_GIVEN_ARRAYS; i < script->array_count; i++) {
        gpuarr_fft_array *array = &script->arrays[i];
        if (is_used(script, i, 0, array->contents ? script->launch_count : script->setup_count)) {
            plan->tables[i] = gpuarr_pool_take(&backend->pool, array->bytes);
            if (!plan->tables[i])
                return gpuarr_failure();
            places[i].memory = plan->tables[i]->memory;
            if (array->contents)
                GPUARR_TRY(backend->ops->write(backend, places[i].memory, array->contents,
                                               (size_t)array->bytes));
        }
        free(array->contents);
        array->contents = NULL;
    }
    if (script->setup_count > 0)
        GPUARR_TRY(set_up(queue, plan, places));
    for (int i = 0; i < script->array_count; i++)
        if (plan->tables[i] && !is_used(script, i, script->setup_count, script->launch_count)) {
            gpuarr_pool_give(plan->tables[i]);
            plan->tables[i] = NULL;
        } else if (plan->tables[i]) {
            plan->table_bytes += plan->tables[i]->capacity;
        }
    return GPUARR_OK;
}

void gpuarr_cl_fft_plans_free(gpuarr_cl_fft_plan *plan)
{
    while (plan) {
        for (int i = 0; i < plan->script.array_count; i++) {
            free(plan->script.arrays[i].contents);
            if (plan->tables[i])
                gpuarr_pool_give(plan->tables[i]);
        }
        for (int i = 0; i < plan->script.launch_count; i++)
            free(plan->script.launches[i].text);
        gpuarr_cl_fft_plan *next = plan->next;
        free(plan);
        plan = next;
    }
}

static gpuarr_status fill_plan(gpuarr_cl_queue *queue, gpuarr_cl_fft_plan *plan)
{
    const gpuarr_cl_device *device = queue->device;
    gpuarr_fft_device told = {0, largest_group(queue), gpuarr_cl_fft_local_memory(queue)};
    GPUARR_TRY(gpuarr_cl_check(
        device, "clGetDeviceInfo",
        clGetDeviceInfo(device->id, CL_DEVICE_VENDOR_ID, sizeof told.vendor, &told.vendor, NULL)));
    gpuarr_fft_chunk chunk = plan->chunk;
    if (chunk.is_paired) {
        chunk.length = pairs_in(&chunk);
        chunk.kind = gpuarr_complex_kind(chunk.kind);
    }
    GPUARR_TRY(gpuarr_vkfft_write(&plan->script, &chunk, &told));
    GPUARR_TRY(check_launches(device, plan));
    return make_tables(queue, plan);
}

static gpuarr_cl_fft_plan *new_plan(gpuarr_cl_queue *queue, const gpuarr_fft_chunk *chunk)
{
    gpuarr_cl_fft_plan *plan = gpuarr_calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->chunk = *chunk;
    plan->largest_group = queue->largest_group;
    if (fill_plan(queue, plan) == GPUARR_OK)
        return plan;
    gpuarr_cl_fft_plans_free(plan);
    return NULL;
}

static void forget_old_plans(gpuarr_cl_queue *queue)
{
    gpuarr_cl_fft_plan **link = &queue->fft_plans->next;
    int64_t bytes = 0;
    for (int count = 1; *link && count < MOST_PLANS; count++, link = &(*link)->next) {
        bytes += (*link)->table_bytes;
        if (bytes > queue->backend.pool.limit / TABLES_SHARE)
            break;
    }
    gpuarr_cl_fft_plans_free(*link);
    *link = NULL;
}

/* The plan is the queue's, whose list begins with the one that was used last. */
static const gpuarr_cl_fft_plan *plan_for(gpuarr_cl_queue *queue, const gpuarr_fft_chunk *chunk)
{
    gpuarr_cl_fft_plan **link = &queue->fft_plans;
    while (*link && (memcmp(&(*link)->chunk, chunk, sizeof *chunk) != 0 ||
                     (*link)->largest_group != queue->largest_group))
        link = &(*link)->next;
    gpuarr_cl_fft_plan *plan = *link ? *link : new_plan(queue, chunk);
    if (!plan)
        return NULL;
    *link = plan->next;
    plan->next = queue->fft_plans;
    queue->fft_plans = plan;
    forget_old_plans(queue);
    return plan;
}

gpuarr_status gpuarr_cl_fft_chunks(gpuarr_cl_queue *queue, const gpuarr_fft_chunk *chunk,
                                   const gpuarr_cl_fft_batch *batch)
{
    const gpuarr_cl_fft_plan *plan = plan_for(queue, chunk);
    if (!plan)
        return gpuarr_failure();
    const gpuarr_fft_script *script = &plan->script;
    gpuarr_cl_fft_place places[GPUARR_FFT_MOST_ARRAYS] = {batch->places[0], batch->places[1]};
    gpuarr_buffer *scratch = NULL;
    gpuarr_status status = GPUARR_OK;
    for (int i = GPUARR_FFT_GIVEN_ARRAYS; status == GPUARR_OK && i < script->array_count; i++) {
        const int64_t bytes = script->arrays[i].bytes;
        if (plan->tables[i]) {
            places[i].memory = plan->tables[i]->memory;
        } else if (is_used(script, i, script->setup_count, script->launch_count)) {
            places[i] = (gpuarr_cl_fft_place){
                gpuarr_pool_take_onto(&queue->backend.pool, batch->matrices * batch->chunks * bytes,
                                      &scratch),
                .matrix = batch->chunks * bytes, .chunk = bytes, .last = INT64_MAX};
            status = places[i].memory ? GPUARR_OK : gpuarr_failure();
        }
    }
    for (int i = script->setup_count; status == GPUARR_OK && i < script->launch_count; i++)
        status = launch_one(queue, plan, i, batch, places);
    gpuarr_pool_give_all(scratch);
    return status;
}
