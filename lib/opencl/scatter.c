/* Puts and adds on a device. Where few points can meet, a work-item takes them in turn, and a CPU's
 * always does so unless the array is small. Otherwise, on a GPU:
 *
 *     a put                             finds the last turn for each place, and then writes it
 *     an add of 32- or 64-bit integers  is atomic
 *     another add, to a small array     goes to a table for each work-item
 *     any other                         sorts the turns by their indices
 *
 * Only the last launch writes to the array, so work that fails can be done again elsewhere. */
#include "base/arith.h"
#include "ir/sorting.h"
#include "kernels/embedded.h"
#include "opencl/locate.h"
#include "opencl/routines.h"

enum {
    CPU_WIDTH = 1024,      /* lanes for one task */
    LOCAL_BYTES = 1 << 15, /* with which several groups still share a compute unit */
    GROUPS_PER_UNIT = 6,
    FLIGHT = 8, /* as in tally.cl */
    LEAST_GROUP = 32,
    MOST_COPIES = 32,
    RADIX = 16 /* as in add_sorted.cl */
};

typedef struct scattering {
    gpuarr_cl_indexing job;
    const gpuarr_indexing *request;
    void *table, *values;
    int64_t count;   /* of the table's elements */
    int64_t entries; /* lines times turns */
    int64_t keys;    /* the product of the extents that are indexed */
    gpuarr_buffer *scratch;
} scattering;

/* Memory until the work ends. NULL and an error on failure. */
static void *take_scratch(scattering *s, int64_t bytes)
{
    return gpuarr_pool_take_onto(&s->job.queue->backend.pool, bytes, &s->scratch);
}

static gpuarr_cl_args *begin_args(gpuarr_cl_args *args, int count, void *const *memories)
{
    args->count = 0;
    for (int i = 0; i < count; i++)
        gpuarr_cl_push_memory(args, memories[i]);
    return args;
}

static gpuarr_status write_in_turn(scattering *s)
{
    const gpuarr_indexing *request = s->request;
    const bool corrects = gpuarr_indexing_corrects(request);
    void *errors = corrects ? take_scratch(s, request->array_bytes) : NULL;
    if (corrects && !errors)
        return gpuarr_failure();
    const int64_t run = request->lanes > 1 ? request->shape[request->rank - 1] : 1;
    const int64_t width = s->job.for_gpu ? 1 : gpuarr_least(run, CPU_WIDTH);
    const int64_t tasks = request->lines * (request->lanes / run) * gpuarr_div_up(run, width);
    if (s->job.for_gpu || request->turns * width > GPUARR_FEW_TURNS)
        s->job.batch = 1;
    gpuarr_cl_args args;
    begin_args(&args, 3, (void *[]){s->table, s->values, errors});
    gpuarr_cl_push_index(&args, run, s->job.is_wide);
    gpuarr_cl_push_index(&args, width, s->job.is_wide);
    gpuarr_cl_push_index(&args, tasks, s->job.is_wide);
    const int option = (request->kind == GPUARR_INDEXING_ADD) + corrects;
    return gpuarr_cl_launch_tasks(
        &s->job, (gpuarr_cl_pass){"in_turn", gpuarr_scatter_cl, option, 0}, &args, tasks);
}

static bool turns_have_one_value(const gpuarr_indexing *request)
{
    for (int axis = 0; axis < request->rank; axis++)
        if (request->array.strides[axis] == 0 && request->values.strides[axis] != 0)
            return false;
    return true;
}

static gpuarr_status put_last(scattering *s)
{
    enum {
        UNCLAIMED,
        BY_PLACE,
        BY_HASH
    };
    const int64_t places = s->request->lines * s->keys;
    const int64_t slots = gpuarr_least(places, gpuarr_pow2_up(4 * s->entries));
    const int option = turns_have_one_value(s->request) ? UNCLAIMED
                       : slots == places                ? BY_PLACE
                                                        : BY_HASH;
    void *claims = NULL;
    gpuarr_cl_args args;
    if (option != UNCLAIMED) {
        const cl_uint zero = 0;
        const size_t bytes = (size_t)slots * sizeof zero;
        claims = take_scratch(s, (int64_t)bytes);
        if (!claims)
            return gpuarr_failure();
        GPUARR_TRY(gpuarr_cl_check(s->job.queue->device, "clEnqueueFillBuffer",
                                   clEnqueueFillBuffer(s->job.queue->commands, claims, &zero,
                                                       sizeof zero, 0, bytes, 0, NULL, NULL)));
        gpuarr_cl_push_index(begin_args(&args, 1, &claims), slots - 1, s->job.is_wide);
        GPUARR_TRY(gpuarr_cl_launch_tasks(
            &s->job, (gpuarr_cl_pass){"claim", gpuarr_scatter_cl, option, 0}, &args, s->entries));
    }
    begin_args(&args, 3, (void *[]){s->table, s->values, claims});
    gpuarr_cl_push_index(&args, slots - 1, s->job.is_wide);
    return gpuarr_cl_launch_tasks(&s->job,
                                  (gpuarr_cl_pass){"put_claimed", gpuarr_scatter_cl, option, 0},
                                  &args, gpuarr_indexing_size(s->request));
}

static int64_t local_bytes(const scattering *s)
{
    return gpuarr_pow2_down(gpuarr_least(s->job.queue->device->local_memory - 1, LOCAL_BYTES));
}

/* Enough to fill the device, if each has `least` points to repay its table with. */
static int64_t groups_for(const scattering *s, int64_t least)
{
    const int64_t size = gpuarr_indexing_size(s->request);
    const int64_t full = GROUPS_PER_UNIT * (int64_t)s->job.queue->device->info.compute_units;
    const int64_t share = gpuarr_most(least, FLIGHT * s->job.group);
    const int64_t wanted = share > 0 ? gpuarr_div_up(size, share) : 1;
    return gpuarr_most(gpuarr_least(wanted, full), gpuarr_div_up(size, INT32_MAX));
}

static gpuarr_status add_atomically(scattering *s)
{
    const int slots = (int)local_bytes(s) / 4;
    const int64_t cells = s->values ? slots / (s->request->element_size / 4) : slots;
    const bool fits = s->count <= cells;
    const int shift = fits ? gpuarr_top_bit(gpuarr_least(cells / s->count, MOST_COPIES)) : 0;
    gpuarr_cl_args args;
    begin_args(&args, 2, (void *[]){s->table, s->values});
    gpuarr_cl_push_index(&args, fits ? s->count : 0, false);
    gpuarr_cl_push_index(&args, shift, false);
    return gpuarr_cl_launch_groups(&s->job,
                                   (gpuarr_cl_pass){"tally", gpuarr_tally_cl, !fits, slots}, &args,
                                   groups_for(s, fits ? 2 * s->count : 0));
}

/* The elements that local memory holds, each with its error if it has one. */
static int64_t local_elements(const scattering *s)
{
    return local_bytes(s) / s->request->element_size / (1 + gpuarr_is_float(s->request->dtype));
}

static gpuarr_status add_apart(scattering *s)
{
    const int64_t room = local_elements(s);
    gpuarr_cl_indexing apart = s->job;
    apart.group = gpuarr_least(apart.group, room / gpuarr_pow2_up(s->count));
    const int64_t groups = groups_for(s, 4 * apart.group * s->count);
    void *parts = take_scratch(s, groups * s->request->array_bytes);
    if (!parts)
        return gpuarr_failure();
    gpuarr_cl_args args;
    gpuarr_cl_push_index(begin_args(&args, 2, (void *[]){parts, s->values}), s->count, false);
    const gpuarr_cl_pass pass = {"tally_apart", gpuarr_tally_cl, 0, (int)(room / apart.group)};
    GPUARR_TRY(gpuarr_cl_launch_groups(&apart, pass, &args, groups));
    gpuarr_cl_push_index(begin_args(&args, 2, (void *[]){s->table, parts}), groups, false);
    return gpuarr_cl_launch_groups(&s->job, (gpuarr_cl_pass){"add_parts", gpuarr_tally_cl, 0, 0},
                                   &args, s->count);
}

static gpuarr_status launch_sorted(scattering *s, const char *name, int option,
                                   gpuarr_cl_args *args, int64_t tasks)
{
    return gpuarr_cl_launch_tasks(&s->job, (gpuarr_cl_pass){name, gpuarr_add_sorted_cl, option, 0},
                                  args, tasks);
}

/* `places` holds the keys meanwhile, which are no wider. */
static gpuarr_status sort_entries(scattering *s, void *order, void *places)
{
    const gpuarr_sorting sorting = {.dtype = s->keys <= UINT8_MAX    ? GPUARR_U8
                                             : s->keys <= UINT16_MAX ? GPUARR_U16
                                             : s->keys <= UINT32_MAX ? GPUARR_U32
                                                                     : GPUARR_U64,
                                    .rows = s->request->lines,
                                    .length = s->request->turns,
                                    .gives_indices = true,
                                    .keep = s->request->turns};
    gpuarr_cl_args args;
    GPUARR_TRY(launch_sorted(s, "write_keys", gpuarr_dtypes[sorting.dtype].size,
                             begin_args(&args, 1, &places), s->entries));
    GPUARR_TRY(gpuarr_cl_sort(&s->job.queue->backend, &sorting, &places, &order));
    return launch_sorted(s, "write_places", 0, begin_args(&args, 2, (void *[]){places, order}),
                         s->entries);
}

static gpuarr_status add_sorted(scattering *s)
{
    const gpuarr_indexing *request = s->request;
    const int64_t chunk_bytes = request->lanes * request->element_size;
    void *order = take_scratch(s, s->entries * 8);
    void *places = order ? take_scratch(s, s->entries * (s->job.is_wide ? 8 : 4)) : NULL;
    void *chunks = places ? take_scratch(s, s->entries / (RADIX - 1) * chunk_bytes) : NULL;
    if (!chunks)
        return gpuarr_failure();
    GPUARR_TRY(sort_entries(s, order, places));

    s->job.batch = 1;
    gpuarr_cl_args args;
    for (int64_t span = RADIX, below = 0, level = 0; span <= request->turns; span *= RADIX) {
        const int64_t tasks = s->entries / span * request->lanes;
        begin_args(&args, 4, (void *[]){chunks, s->values, order, places});
        gpuarr_cl_push_index(&args, span, s->job.is_wide);
        gpuarr_cl_push_index(&args, below, s->job.is_wide);
        gpuarr_cl_push_index(&args, level, s->job.is_wide);
        GPUARR_TRY(launch_sorted(s, "sum_chunks", 0, &args, tasks));
        below = level;
        level += tasks;
    }
    begin_args(&args, 5, (void *[]){s->table, s->values, order, places, chunks});
    return launch_sorted(s, "add_runs", 0, &args, gpuarr_indexing_size(request));
}

static gpuarr_status scatter(scattering *s)
{
    const gpuarr_indexing *request = s->request;
    const bool for_gpu = s->job.for_gpu;
    if (request->turns <= GPUARR_FEW_TURNS)
        return write_in_turn(s);
    if (request->kind == GPUARR_INDEXING_PUT)
        return for_gpu && s->entries <= INT32_MAX / 2 ? put_last(s) : write_in_turn(s);
    if (for_gpu && request->element_size >= 4 && !gpuarr_is_float(request->dtype))
        return add_atomically(s);
    if (s->count * gpuarr_least(s->job.group, LEAST_GROUP) <= local_elements(s))
        return add_apart(s);
    return for_gpu ? add_sorted(s) : write_in_turn(s);
}

gpuarr_status gpuarr_cl_scatter(gpuarr_backend *backend, const gpuarr_indexing *request,
                                void *const *inputs, void *const *outputs)
{
    scattering s = {.job = gpuarr_cl_indexing_of(backend, request, inputs),
                    .request = request,
                    .table = outputs[0],
                    .values = inputs[GPUARR_INPUT_VALUES],
                    .count = request->array_bytes / request->element_size,
                    .entries = request->lines * request->turns,
                    .keys = 1};
    for (int k = 0; k < request->count; k++)
        s.keys *= request->indexers[k].bound.extent;
    if (s.table != inputs[GPUARR_INPUT_ARRAY])
        GPUARR_TRY(gpuarr_cl_check(
            s.job.queue->device, "clEnqueueCopyBuffer",
            clEnqueueCopyBuffer(s.job.queue->commands, inputs[GPUARR_INPUT_ARRAY], s.table, 0, 0,
                                (size_t)request->array_bytes, 0, NULL, NULL)));
    const gpuarr_status status = scatter(&s);
    gpuarr_pool_give_all(s.scratch);
    return status;
}
