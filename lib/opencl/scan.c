/* Rendering and launching kernels/scan_rows.cl and kernels/scan_columns.cl. */
#include "ir/scan.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/log.h"
#include "kernels/embedded.h"
#include "opencl/launch.h"
#include "opencl/routines.h"
#include "opencl/transfer.h"

enum {
    GPU_GROUP = 256,

    /* Rows */
    VECTOR_BYTES = 16,
    GPU_ITEM_BYTES = 128, /* of states in a work-item's registers */
    GPU_TOTAL_BYTES = 64, /* of its vectors' totals in local memory */
    CPU_TILE_BYTES = 32768,
    LEDGER_RADIX_BITS = 5,
    LEDGER_LEVELS = 7,   /* enough for 2^31 tiles */
    LEDGER_HEADING = 16, /* words, which give the tickets a cache line of their own */

    /* Columns */
    GPU_BATCH_BYTES = 64,
    CPU_LANES = 512,
    GPU_ITEMS_PER_UNIT = 2048, /* that fill a compute unit */
    CPU_ITEMS_PER_UNIT = 4,
    SHORTEST_CHUNK = 32,
    CHUNK_RADIX = 64,
    CHUNK_LEVELS = 3,
    MOST_CHUNKS = CHUNK_RADIX * CHUNK_RADIX * CHUNK_RADIX
};

/* The kernels say what each does. */
typedef enum scan_pass {
    TOTALS,
    FOLD,
    FINISH,
    SINGLE
} scan_pass;

typedef enum scan_kernel {
    ROWS,
    LEDGER_FOLD,
    COLUMNS
} scan_kernel;

/* All that a source depends on. It is hashed, so it has no padding. */
typedef struct variant {
    int kernel, from, multiplies;
    int width, vectors, has_rows; /* for rows; or 0 */
    int lanes, batch;             /* for columns; or 0 */
} variant;

/* A scan on its way through its passes. */
typedef struct scan_job {
    gpuarr_cl_queue *queue;
    const gpuarr_scan *scan;
    void *input, *output;
    gpuarr_buffer *scratch; /* or NULL */
    variant variant;
    int64_t group;
} scan_job;

/* A product of floats has an exponent beside it. */
static int state_size(const gpuarr_scan *scan)
{
    const int size = gpuarr_dtypes[gpuarr_scan_working_dtype(scan->from)].size;
    return scan->multiplies && gpuarr_is_inexact(scan->from) ? 2 * size : size;
}

static void define_type(gpuarr_text *text, const char *name, const char *type, int width)
{
    gpuarr_text_printf(text, "#define %s %s\n#define %sS %s", name, type, name, type);
    if (width > 1)
        gpuarr_text_printf(text, "%d", width);
    gpuarr_text_put(text, "\n");
}

static void define_format(gpuarr_text *text, gpuarr_dtype dtype)
{
    const bool is_wide = gpuarr_needs_doubles(dtype);
    const char *real = is_wide ? "double" : "float";
    const char *bits = is_wide ? "ulong" : "uint";
    gpuarr_text_printf(text, "#define VALUE_PAIR %s%d\n#define AS_REAL as_%s\n", real,
                       gpuarr_is_complex(dtype) ? 4 : 2, real);
    gpuarr_text_printf(text, "#define BITS %s\n#define AS_BITS as_%s\n", bits, bits);
    gpuarr_text_printf(text, "#define DIGITS %d\n#define BIAS %d\n", is_wide ? 52 : 23,
                       is_wide ? 1023 : 127);
}

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    const gpuarr_dtype from = (gpuarr_dtype)v->from;
    const char *source = gpuarr_dtypes[from].opencl;

    /* Integers wrap around alike, with or without a sign. */
    const bool is_whole = !gpuarr_is_inexact(from);
    define_type(text, "SOURCE", source, v->width);
    define_type(text, "RESULT", is_whole ? "ulong" : source, v->width);
    gpuarr_text_printf(text, "#define VALUE %s\n#define MULTIPLIES %d\n#define IS_INEXACT %d\n",
                       is_whole ? "ulong" : gpuarr_dtypes[gpuarr_scan_working_dtype(from)].opencl,
                       v->multiplies, !is_whole);
    if (!is_whole)
        define_format(text, from);
    gpuarr_text_printf(text, "#define IS_COMPLEX %d\n#define IS_HALF %d\n", gpuarr_is_complex(from),
                       from == GPUARR_F16);
    GPUARR_CL_DEFINE(text, TOTALS);
    GPUARR_CL_DEFINE(text, FOLD);
    GPUARR_CL_DEFINE(text, FINISH);
    GPUARR_CL_DEFINE(text, SINGLE);
    gpuarr_text_put(text, gpuarr_scan_state_cl);
    if (v->kernel == COLUMNS) {
        gpuarr_text_printf(text, "#define LANES %d\n#define BATCH %d\n", v->lanes, v->batch);
        gpuarr_text_printf(text, "#define RADIX %d\n#define MOST_LEVELS %d\n", CHUNK_RADIX,
                           CHUNK_LEVELS);
        gpuarr_text_put(text, gpuarr_scan_columns_cl);
        return;
    }
    gpuarr_text_printf(text, "#define RADIX_BITS %d\n#define MOST_LEVELS %d\n#define HEADING %d\n",
                       LEDGER_RADIX_BITS, LEDGER_LEVELS, LEDGER_HEADING);
    gpuarr_text_printf(text, "#define WIDTH %d\n#define VECTORS %d\n#define HAS_ROWS %d\n",
                       v->width, v->vectors, v->has_rows);
    gpuarr_text_put(text, gpuarr_scan_ledger_cl);
    gpuarr_text_put(text, v->kernel == ROWS ? gpuarr_scan_rows_cl : gpuarr_scan_fold_cl);
}

static gpuarr_status launch(const scan_job *job, const gpuarr_cl_args *args, int64_t groups)
{
    static const char *const names[] = {
        [ROWS] = "scan_rows", [LEDGER_FOLD] = "scan_fold", [COLUMNS] = "scan_columns"};
    const gpuarr_dtype from = job->scan->from;
    const gpuarr_cl_source source = {.name = names[job->variant.kernel],
                                     .group = job->group,
                                     .doubles = gpuarr_needs_doubles(from),
                                     .key = gpuarr_hash_bytes(&job->variant, sizeof job->variant),
                                     .render = render,
                                     .variant = &job->variant};
    return gpuarr_cl_launch(job->queue, &source, args, groups);
}

static gpuarr_status take_scratch(scan_job *job, int64_t bytes)
{
    job->scratch = gpuarr_pool_take(&job->queue->backend.pool, bytes);
    return job->scratch ? GPUARR_OK : gpuarr_failure();
}

/* Rows */

typedef struct tiling {
    int64_t span, tiles;
    int levels; /* of the ledger */
} tiling;

static void choose_row_variant(scan_job *job)
{
    const gpuarr_scan *scan = job->scan;
    variant *v = &job->variant;
    const int size = state_size(scan);
    const gpuarr_dtype_info *working = &gpuarr_dtypes[gpuarr_scan_working_dtype(scan->from)];
    v->width = working->kind == GPUARR_KIND_COMPLEX ? 1 : VECTOR_BYTES / working->size;
    v->vectors = (int)gpuarr_least(GPU_ITEM_BYTES / v->width, GPU_TOTAL_BYTES) / size;
    v->has_rows = scan->outer > 1;

    /* Besides the vectors' totals there are the runs', padding, and what is seen of the ledger. */
    const int64_t room = job->queue->device->local_memory / size -
                         (int64_t)LEDGER_LEVELS * ((1 << LEDGER_RADIX_BITS) + 4);
    while (job->group > 1 && job->group * (v->vectors + 2) > room)
        job->group /= 2;
    if (job->group == 1 && !gpuarr_cl_wants_gpu_shape(job->queue))
        v->vectors =
            (int)gpuarr_pow2_down(gpuarr_clamp(room * 7 / 8, 1, CPU_TILE_BYTES / size / v->width));
}

/* Where a tile can end with a row and with a vector, it needs nothing from the others. */
static tiling tiling_of(const scan_job *job)
{
    const int64_t length = job->scan->length;
    const int64_t size = gpuarr_scan_size(job->scan);
    const int64_t most = job->group * job->variant.vectors * job->variant.width;
    int64_t rows = length;
    while (rows <= most && rows % job->variant.width != 0)
        rows *= 2;
    tiling cut = {.span = rows <= most ? most - most % rows : most};
    cut.tiles = gpuarr_div_up(size, cut.span);
    while (rows > most && (cut.tiles - 1) >> (cut.levels * LEDGER_RADIX_BITS) > 0)
        cut.levels++;
    return cut;
}

/* `level` is the one that FOLD writes. */
static gpuarr_status launch_rows(scan_job *job, const tiling *cut, scan_pass pass, int level)
{
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, job->input);
    gpuarr_cl_push_index(&args, job->scan->offset, true);
    gpuarr_cl_push_index(&args, job->scan->length, true);
    gpuarr_cl_push_memory(&args, job->scratch ? job->scratch->memory : NULL);
    gpuarr_cl_push_index(&args, cut->tiles, false);
    gpuarr_cl_push_index(&args, pass == FOLD ? level : cut->levels, false);
    job->variant.kernel = pass == FOLD ? LEDGER_FOLD : ROWS;
    if (pass == FOLD)
        return launch(job, &args,
                      gpuarr_div_up(cut->tiles >> (level * LEDGER_RADIX_BITS), job->group));
    gpuarr_cl_push_memory(&args, job->output);
    gpuarr_cl_push_index(&args, gpuarr_scan_size(job->scan), true);
    gpuarr_cl_push_index(&args, cut->span, false);
    gpuarr_cl_push_index(&args, pass, false);
    return launch(job, &args, cut->tiles);
}

/* OpenCL promises neither that one group sees what another writes during a launch, nor that 64 bits
 * are written whole. NVIDIA's GPUs do both for volatile memory, and so do PoCL's threads. */
static bool can_look_back(const gpuarr_cl_device *device)
{
    return device->is_nvidia || (device->is_pocl && device->info.type == GPUARR_DEVICE_CPU &&
                                 sizeof(void *) == sizeof(cl_ulong));
}

static gpuarr_status scan_rows(scan_job *job)
{
    choose_row_variant(job);
    const tiling cut = tiling_of(job);
    const bool is_single = cut.levels > 1 && can_look_back(job->queue->device);
    GPUARR_DEBUG("scan: %" PRId64 " tiles of %" PRId64 " elements, %s", cut.tiles, cut.span,
                 cut.levels == 0 ? "each on its own"
                 : is_single     ? "in one pass"
                                 : "in several passes");
    if (cut.tiles > INT32_MAX)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "%" PRId64 " elements are too many for %s to scan",
                           gpuarr_scan_size(job->scan), job->queue->device->info.name);
    if (cut.levels == 0)
        return launch_rows(job, &cut, FINISH, 0);

    /* A word of the ledger holds half as many bytes of a state. */
    const int64_t entries = cut.tiles + cut.tiles / ((1 << LEDGER_RADIX_BITS) - 1);
    const int64_t bytes =
        (int64_t)sizeof(cl_ulong[LEDGER_HEADING]) + 2 * entries * state_size(job->scan);
    GPUARR_TRY(take_scratch(job, bytes));
    if (is_single) {
        GPUARR_TRY(gpuarr_cl_clear(job->queue, job->scratch->memory, (size_t)bytes));
        return launch_rows(job, &cut, SINGLE, 0);
    }
    for (int level = 0; level < cut.levels; level++)
        GPUARR_TRY(launch_rows(job, &cut, level == 0 ? TOTALS : FOLD, level));
    return launch_rows(job, &cut, FINISH, 0);
}

/* Columns */

static gpuarr_status launch_columns(const scan_job *job, scan_pass pass, int64_t offset,
                                    int64_t chunks, int64_t chunk_length)
{
    const gpuarr_scan *scan = job->scan;
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, job->input);
    gpuarr_cl_push_index(&args, offset, true);
    gpuarr_cl_push_memory(&args, job->output);
    gpuarr_cl_push_index(&args, scan->outer, true);
    gpuarr_cl_push_index(&args, scan->length, true);
    gpuarr_cl_push_index(&args, scan->inner, true);
    gpuarr_cl_push_index(&args, chunks, true);
    gpuarr_cl_push_index(&args, chunk_length, true);
    gpuarr_cl_push_memory(&args, job->scratch ? job->scratch->memory : NULL);
    gpuarr_cl_push_index(&args, pass, false);
    const int64_t per_slab = pass == FOLD ? gpuarr_div_up(chunks, CHUNK_RADIX) * scan->inner
                                          : chunks * gpuarr_div_up(scan->inner, job->variant.lanes);
    return launch(job, &args, gpuarr_div_up(scan->outer * per_slab, job->group));
}

/* Chunks cost a second reading of the input, so they pay only if most of the device would idle. */
static int64_t chunk_length_for(const scan_job *job)
{
    const gpuarr_scan *scan = job->scan;
    const int64_t items = scan->outer * gpuarr_div_up(scan->inner, job->variant.lanes);
    const int64_t wanted = (int64_t)job->queue->device->info.compute_units *
                           (job->variant.lanes > 1 ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT);
    if (items >= wanted / 8)
        return scan->length;
    const int64_t chunks = gpuarr_least(2 * wanted / items, MOST_CHUNKS);
    return gpuarr_div_up(scan->length, chunks * SHORTEST_CHUNK) * SHORTEST_CHUNK;
}

static gpuarr_status scan_columns(scan_job *job)
{
    const gpuarr_scan *scan = job->scan;
    const bool for_gpu = gpuarr_cl_wants_gpu_shape(job->queue);
    job->variant.kernel = COLUMNS;
    job->variant.lanes = for_gpu ? 1 : CPU_LANES;
    job->variant.batch = for_gpu ? GPU_BATCH_BYTES / state_size(scan) : 1;
    const int64_t length = chunk_length_for(job);
    const int64_t chunks = gpuarr_div_up(scan->length, length);
    if (chunks > 1) {
        const int64_t columns = scan->outer * scan->inner;
        const int64_t entries = chunks + chunks / (CHUNK_RADIX - 1) + CHUNK_LEVELS;
        GPUARR_TRY(take_scratch(job, entries * columns * state_size(scan)));
        GPUARR_TRY(launch_columns(job, TOTALS, scan->offset, chunks, length));
        for (int64_t count = chunks, first = 0; count > 1;
             first += count * columns, count = gpuarr_div_up(count, CHUNK_RADIX))
            GPUARR_TRY(launch_columns(job, FOLD, first, count, 0));
    }
    return launch_columns(job, FINISH, scan->offset, chunks, length);
}

gpuarr_status gpuarr_cl_scan(gpuarr_backend *backend, const gpuarr_scan *request,
                             void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const int64_t most = gpuarr_cl_wants_gpu_shape(queue) ? GPU_GROUP : 1;
    scan_job job = {.queue = queue,
                    .scan = request,
                    .input = inputs[0],
                    .output = outputs[0],
                    .variant = {.from = request->from, .multiplies = request->multiplies},
                    .group = gpuarr_cl_group_within(queue, most, 0)};
    const gpuarr_status status = request->inner > 1 ? scan_columns(&job) : scan_rows(&job);
    if (job.scratch)
        gpuarr_pool_give(job.scratch);
    return status;
}
