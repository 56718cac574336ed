/* Puts and adds on a device. Where few points can meet, a work-item takes them in turn, and a CPU's
 * always does so unless the array is small. Otherwise, on a GPU:
 *
 *     a put                             finds the last turn for each place, and then writes it
 *     an add of 32- or 64-bit integers  is atomic
 *     another add, to a small array     goes to a table for each work-item
 *     an add of floats, in short rows   deals the points into buckets, and sums in fixed point
 *     any other                         sorts the turns by their indices
 *
 * Only the last launch writes to the array, so work that fails can be done again elsewhere. */
#include "base/arith.h"
#include "ir/sorting.h"
#include "kernels/embedded.h"
#include "opencl/locate.h"
#include "opencl/routines.h"
#include "opencl/transfer.h"

enum {
    CPU_WIDTH = 1024,      /* lanes for one task */
    LOCAL_BYTES = 1 << 15, /* with which several groups still share a compute unit */
    GROUPS_PER_UNIT = 6,
    FLIGHT = 8, /* loads of each kind that a work-item of tally.cl has under way */
    LEAST_GROUP = 32,
    MOST_COPIES = 32,
    FEW_A_POINT = 4, /* elements of the array, up to which a put visits them all */

    /* For add_sorted.cl. */
    RADIX = 16,
    ROW_WIDTH = 4, /* lanes for a task, in rows of at least so many: */
    LEAST_WIDE_ROW = 32,

    /* For add_dealt.cl. */
    GRAIN = 8, /* neighbours that stay in one bucket, so that they are written together */
    MOST_BUCKETS = 2048,
    DEALING_GROUP = 256, /* or more, so that a work-item has at most so many bytes of a tile: */
    ITEM_ROOM = 128,
    LEAST_ROOM = 1 << 14,
    HOPPER_ROOM = 1 << 17,
    ENOUGH_TILES = 256, /* to fill a device */
    ENOUGH_ITEMS = 1 << 17
};

/* How the entries of a put claim their places: see scatter.cl. */
typedef enum claiming {
    UNCLAIMED,
    BY_PLACE,
    BY_HASH,
    BY_ROW
} claiming;

typedef struct scattering {
    gpuarr_cl_indexing job;
    const gpuarr_indexing *request;
    void *table, *values;
    void *source;    /* the array as it was, which may be the table */
    int64_t count;   /* of the table's elements */
    int64_t entries; /* lines times turns */
    int64_t keys;    /* the product of the extents that are indexed */
    gpuarr_buffer *scratch;
} scattering;

static void render_scatter(gpuarr_text *text)
{
    GPUARR_CL_DEFINE(text, UNCLAIMED);
    GPUARR_CL_DEFINE(text, BY_HASH);
    GPUARR_CL_DEFINE(text, BY_ROW);
    gpuarr_text_put(text, gpuarr_adding_cl);
    gpuarr_text_put(text, gpuarr_scatter_cl);
}

static void render_tally(gpuarr_text *text)
{
    GPUARR_CL_DEFINE(text, FLIGHT);
    gpuarr_text_put(text, gpuarr_adding_cl);
    gpuarr_text_put(text, gpuarr_tally_cl);
}

static void render_dealt(gpuarr_text *text)
{
    GPUARR_CL_DEFINE(text, GRAIN);
    GPUARR_CL_DEFINE(text, MOST_BUCKETS);
    gpuarr_text_put(text, gpuarr_adding_cl);
    gpuarr_text_put(text, gpuarr_add_dealt_cl);
}

static void render_sorted(gpuarr_text *text)
{
    GPUARR_CL_DEFINE(text, RADIX);
    gpuarr_text_put(text, gpuarr_adding_cl);
    gpuarr_text_put(text, gpuarr_add_sorted_cl);
}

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

/* For the methods that write only what changes. */
static gpuarr_status copy_source(scattering *s)
{
    void *source = s->source;
    s->source = s->table;
    if (source == s->table)
        return GPUARR_OK;
    return gpuarr_cl_copy(s->job.queue, s->table, source, (size_t)s->request->array_bytes);
}

static gpuarr_status write_in_turn(scattering *s)
{
    GPUARR_TRY(copy_source(s));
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
    return gpuarr_cl_launch_tasks(&s->job, (gpuarr_cl_pass){"in_turn", render_scatter, option, 0},
                                  &args, tasks);
}

static bool turns_have_one_value(const gpuarr_indexing *request)
{
    for (int axis = 0; axis < request->rank; axis++)
        if (request->array.strides[axis] == 0 && request->values.strides[axis] != 0)
            return false;
    return true;
}

/* Whether the places are runs that make up the array, of which much is written. */
static bool puts_many_rows(const scattering *s)
{
    const gpuarr_indexing *request = s->request;
    const int last = request->rank - 1;
    return request->lines * s->keys * request->lanes == s->count &&
           s->count <= FEW_A_POINT * gpuarr_indexing_size(request) &&
           (request->lanes == 1 ||
            (request->shape[last] == request->lanes && request->array.strides[last] == 1));
}

/* Returns the claims, or NULL and an error. */
static void *claim_places(scattering *s, claiming how, int64_t slots)
{
    const int64_t bytes = slots * (int64_t)sizeof(cl_uint);
    void *claims = take_scratch(s, bytes);
    if (!claims || gpuarr_cl_clear(s->job.queue, claims, (size_t)bytes) != GPUARR_OK)
        return NULL;
    gpuarr_cl_args args;
    gpuarr_cl_push_index(begin_args(&args, 1, &claims), slots - 1, s->job.is_wide);
    const gpuarr_cl_pass pass = {"claim", render_scatter, how, 0};
    return gpuarr_cl_launch_tasks(&s->job, pass, &args, s->entries) ? NULL : claims;
}

static gpuarr_status put_rows(scattering *s)
{
    void *claims = claim_places(s, BY_ROW, s->count / s->request->lanes);
    if (!claims)
        return gpuarr_failure();
    gpuarr_cl_args args;
    begin_args(&args, 4, (void *[]){s->table, s->source, s->values, claims});
    gpuarr_cl_push_index(&args, s->count, s->job.is_wide);
    return gpuarr_cl_launch_tasks(&s->job, (gpuarr_cl_pass){"fetch_claimed", render_scatter, 0, 0},
                                  &args, s->count);
}

static gpuarr_status put_last(scattering *s)
{
    const int64_t places = s->request->lines * s->keys;
    const int64_t slots = gpuarr_least(places, gpuarr_pow2_up(4 * s->entries));
    const claiming how = turns_have_one_value(s->request) ? UNCLAIMED
                         : slots == places                ? BY_PLACE
                                                          : BY_HASH;
    if (how == BY_PLACE && puts_many_rows(s))
        return put_rows(s);
    GPUARR_TRY(copy_source(s));
    void *claims = how == UNCLAIMED ? NULL : claim_places(s, how, slots);
    if (how != UNCLAIMED && !claims)
        return gpuarr_failure();
    gpuarr_cl_args args;
    begin_args(&args, 3, (void *[]){s->table, s->values, claims});
    gpuarr_cl_push_index(&args, slots - 1, s->job.is_wide);
    return gpuarr_cl_launch_tasks(&s->job, (gpuarr_cl_pass){"put_claimed", render_scatter, how, 0},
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
    GPUARR_TRY(copy_source(s));
    const int slots = (int)local_bytes(s) / 4;
    const int64_t cells = s->values ? slots / (s->request->element_size / 4) : slots;
    const bool fits = s->count <= cells;
    const int shift = fits ? gpuarr_top_bit(gpuarr_least(cells / s->count, MOST_COPIES)) : 0;
    gpuarr_cl_args args;
    begin_args(&args, 2, (void *[]){s->table, s->values});
    gpuarr_cl_push_index(&args, fits ? s->count : 0, false);
    gpuarr_cl_push_index(&args, shift, false);
    return gpuarr_cl_launch_groups(&s->job, (gpuarr_cl_pass){"tally", render_tally, !fits, slots},
                                   &args, groups_for(s, fits ? 2 * s->count : 0));
}

/* The elements that local memory holds, each with its error if it has one. */
static int64_t local_elements(const scattering *s)
{
    return local_bytes(s) / s->request->element_size / (1 + gpuarr_is_float(s->request->dtype));
}

static gpuarr_status add_apart(scattering *s)
{
    GPUARR_TRY(copy_source(s));
    const int64_t room = local_elements(s);
    gpuarr_cl_indexing apart = s->job;
    apart.group = gpuarr_least(apart.group, room / gpuarr_pow2_up(s->count));
    const int64_t groups = groups_for(s, 4 * apart.group * s->count);
    void *parts = take_scratch(s, groups * s->request->array_bytes);
    if (!parts)
        return gpuarr_failure();
    gpuarr_cl_args args;
    gpuarr_cl_push_index(begin_args(&args, 2, (void *[]){parts, s->values}), s->count, false);
    const gpuarr_cl_pass pass = {"tally_apart", render_tally, 0, (int)(room / apart.group)};
    GPUARR_TRY(gpuarr_cl_launch_groups(&apart, pass, &args, groups));
    gpuarr_cl_push_index(begin_args(&args, 2, (void *[]){s->table, parts}), groups, false);
    return gpuarr_cl_launch_groups(&s->job, (gpuarr_cl_pass){"add_parts", render_tally, 0, 0},
                                   &args, s->count);
}

/* The shape of the work in add_dealt.cl. */
typedef struct dealing {
    int64_t group, tile, tiles;
    int64_t buckets, depth; /* elements in each */
    int64_t groups;         /* that add the piles */
} dealing;

static bool can_deal(const scattering *s)
{
    return gpuarr_is_float(s->request->dtype) && !s->job.is_wide && s->job.group == DEALING_GROUP &&
           s->job.queue->device->local_memory >= 2 * LEAST_ROOM;
}

/* Bytes of local memory for a tile. Hopper has more of it than its driver reports. */
static int64_t most_room(const gpuarr_cl_queue *queue)
{
    const gpuarr_cl_device *device = queue->device;
    if (device->capability == GPUARR_CL_HOPPER && queue->largest_group >= HOPPER_ROOM / ITEM_ROOM)
        return HOPPER_ROOM;
    return device->local_memory >= LOCAL_BYTES + LEAST_ROOM ? LOCAL_BYTES : LEAST_ROOM;
}

/* Small tiles are soon done, and large ones make fewer and longer piles. */
static dealing plan_dealing(const scattering *s)
{
    const int64_t size = gpuarr_indexing_size(s->request), term = 2 * s->request->element_size;
    const int64_t share = gpuarr_most(size, s->count) / ENOUGH_TILES * term;
    const int64_t room = gpuarr_pow2_down(gpuarr_clamp(share, LEAST_ROOM, most_room(s->job.queue)));
    const int64_t group = gpuarr_most(room / ITEM_ROOM, DEALING_GROUP);
    const int64_t tile = room / term, cells = tile / 2, grains = gpuarr_div_up(s->count, GRAIN);
    const int64_t wanted =
        gpuarr_most(gpuarr_div_up(s->count, cells), gpuarr_least(grains, ENOUGH_ITEMS / group));
    const int64_t buckets = gpuarr_least(gpuarr_pow2_up(wanted), MOST_BUCKETS);
    const int64_t depth = gpuarr_div_up(grains, buckets) * GRAIN;
    return (dealing){group,   tile,  gpuarr_div_up(size, tile),
                     buckets, depth, buckets * gpuarr_div_up(depth, cells)};
}

static gpuarr_status add_dealt(scattering *s)
{
    const dealing d = plan_dealing(s);
    const int bytes = s->request->element_size, shift = gpuarr_top_bit(d.buckets);
    void *terms = take_scratch(s, d.tiles * d.tile * 2 * bytes);
    void *piles = terms ? take_scratch(s, d.tiles * d.buckets * 4) : NULL;
    if (!piles)
        return gpuarr_failure();
    s->job.group = d.group;
    const int64_t pile = gpuarr_div_up(d.tile, d.buckets); /* on average */
    const int64_t crowd = s->count <= d.tile / 2 ? 0 : 2 * (pile + 2 * GRAIN);
    gpuarr_cl_args args;
    begin_args(&args, 3, (void *[]){terms, piles, s->values});
    gpuarr_cl_push_index(&args, shift, false);
    gpuarr_cl_push_index(&args, crowd, false);
    gpuarr_cl_pass pass = {"deal", render_dealt, bytes, (int)d.tile};
    GPUARR_TRY(gpuarr_cl_launch_groups(&s->job, pass, &args, d.tiles));

    const int64_t team = gpuarr_most(pile, gpuarr_pow2_down(s->request->lanes));
    begin_args(&args, 4, (void *[]){s->table, s->source, terms, piles});
    gpuarr_cl_push_index(&args, s->source == s->table ? 0 : s->count, false);
    gpuarr_cl_push_index(&args, shift, false);
    gpuarr_cl_push_index(&args, d.depth, false);
    gpuarr_cl_push_index(&args, gpuarr_least(team, GRAIN), false);
    pass.name = "add_piles";
    return gpuarr_cl_launch_groups(&s->job, pass, &args, d.groups);
}

static gpuarr_status launch_sorted(scattering *s, const char *name, int option,
                                   gpuarr_cl_args *args, int64_t tasks)
{
    return gpuarr_cl_launch_tasks(&s->job, (gpuarr_cl_pass){name, render_sorted, option, 0}, args,
                                  tasks);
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
    GPUARR_TRY(copy_source(s));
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
    const int width = request->lanes >= LEAST_WIDE_ROW ? ROW_WIDTH : 1;
    return launch_sorted(s, "add_runs", width, &args,
                         s->entries * gpuarr_div_up(request->lanes, width));
}

/* Dealing pays for each point and each element, and sorting mostly for each entry. The figures are
 * rough times on an H200, in picoseconds. */
static bool dealing_is_quicker(const scattering *s)
{
    const dealing d = plan_dealing(s);
    const double points = (double)gpuarr_indexing_size(s->request), entries = (double)s->entries;
    const double dealt =
        35e6 + 12 * points + 8 * (double)s->count + 30 * (double)(d.groups * d.tiles);
    return dealt < 130e6 + 150 * entries + 6 * points;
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
    if (!for_gpu)
        return write_in_turn(s);
    return can_deal(s) && dealing_is_quicker(s) ? add_dealt(s) : add_sorted(s);
}

gpuarr_status gpuarr_cl_scatter(gpuarr_backend *backend, const gpuarr_indexing *request,
                                void *const *inputs, void *const *outputs)
{
    scattering s = {.job = gpuarr_cl_indexing_of(backend, request, inputs),
                    .request = request,
                    .table = outputs[0],
                    .source = inputs[GPUARR_INPUT_ARRAY],
                    .values = inputs[GPUARR_INPUT_VALUES],
                    .count = request->array_bytes / request->element_size,
                    .entries = request->lines * request->turns,
                    .keys = 1};
    for (int k = 0; k < request->count; k++)
        s.keys *= request->indexers[k].bound.extent;
    const gpuarr_status status = scatter(&s);
    gpuarr_pool_give_all(s.scratch);
    return status;
}
