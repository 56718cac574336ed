/* The space is cut into boxes, along the outermost axis that makes them small enough. If that is a
 * kept axis, each box gives a run of the results. If not, each gives a partial result, and the host
 * combines those. */
#include "runtime/stream.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/log.h"
#include "runtime/chunk.h"
#include "runtime/residence.h"

enum {
    LARGEST_CHUNK = 1 << 28, /* bytes */
    SMALL_CHUNK = 1 << 15,
    SMALLEST_CHUNK = 1 << 9,
    MOST_SMALL_CHUNKS = 1 << 10,
    TERMS_PER_BYTE = 2 /* of a reduction's partial states, at the least */
};

typedef struct stream {
    gpuarr_device *device;
    const gpuarr_program *program;
    void *inputs[GPUARR_MAX_INPUTS], *outputs[GPUARR_MAX_OUTPUTS];
    int axis;
    int64_t count, inner; /* indices of that axis in a full box, and points for each */
} stream;

static gpuarr_box box_at(const stream *job, int64_t start)
{
    const int64_t extent = job->program->shape[job->axis];
    return (gpuarr_box){start, job->axis,
                        gpuarr_least(job->count, extent - start / job->inner % extent)};
}

static char *result_at(const stream *job, int output, int64_t index)
{
    return (char *)job->outputs[output] +
           index * gpuarr_dtypes[gpuarr_output_dtype(job->program, output)].size;
}

static gpuarr_status stream_results(const stream *job)
{
    const gpuarr_program *program = job->program;
    for (int64_t start = 0; start < gpuarr_program_size(program);) {
        const gpuarr_box box = box_at(job, start);
        void *results[GPUARR_MAX_OUTPUTS];
        for (int k = 0; k < program->output_count; k++)
            results[k] =
                result_at(job, k,
                          start / gpuarr_program_extent(program, gpuarr_output_rank(program, k),
                                                        program->rank));
        GPUARR_TRY(gpuarr_run_chunk(job->device, program, box, job->inputs, results));
        start += box.count * job->inner;
    }
    return GPUARR_OK;
}

/* What one box says of a result: its total, extreme or mean; and its index or squared distances. */
typedef struct partial {
    gpuarr_value value, detail;
    int64_t first, terms;
} partial;

/* The program that gives the partials of one output. */
static void ask_for_partials(gpuarr_program *asking, const gpuarr_program *program, int output)
{
    const gpuarr_output wanted = program->outputs[output];
    const gpuarr_reduction_info *info = &gpuarr_reductions[wanted.reduction];
    gpuarr_reduction value = info->op == GPUARR_OP_LESS ? GPUARR_REDUCE_MIN : GPUARR_REDUCE_MAX;
    if (info->state != GPUARR_STATE_WINNER)
        value = info->state == GPUARR_STATE_TOTAL ? wanted.reduction : GPUARR_REDUCE_MEAN;
    *asking = *program;
    asking->outputs[0] = (gpuarr_output){wanted.step, (uint8_t)value};
    asking->outputs[1] =
        (gpuarr_output){wanted.step, info->roots ? GPUARR_REDUCE_VAR : wanted.reduction};
    asking->output_count = info->state == GPUARR_STATE_TOTAL ? 1 : 2;
    asking->divisors[0] = asking->divisors[1] = 1;
}

/* Chan's formula, in doubles. */
static gpuarr_value combine_moments(const partial *parts, int64_t count, gpuarr_dtype dtype,
                                    bool roots, double divisor)
{
    double terms = 0;
    double mean = 0;
    double squares = 0;
    for (const partial *part = parts; part < parts + count; part++) {
        const double distance = gpuarr_value_cast(part->value, dtype, GPUARR_F64).f64 - mean;
        const double step = distance * ((double)part->terms / (terms + (double)part->terms));
        squares +=
            gpuarr_value_cast(part->detail, dtype, GPUARR_F64).f64 + step * (distance * terms);
        mean += step;
        terms += (double)part->terms;
    }
    const double variance = squares / divisor;
    return gpuarr_value_cast((gpuarr_value){.f64 = roots ? sqrt(variance) : variance}, GPUARR_F64,
                             dtype);
}

/* The same reduction over the partials' values gives a total, or the partial with the winner. */
static gpuarr_status combine(const stream *job, int output, partial *parts, int64_t count,
                             gpuarr_value *result)
{
    const gpuarr_output wanted = job->program->outputs[output];
    const gpuarr_reduction_info *info = &gpuarr_reductions[wanted.reduction];
    const uint8_t dtype = job->program->steps[wanted.step].dtype;
    if (info->state == GPUARR_STATE_MOMENTS) {
        *result = combine_moments(parts, count, dtype, info->roots, job->program->divisors[output]);
        return GPUARR_OK;
    }
    gpuarr_program last;
    gpuarr_program_init(&last, 1, 0, &count);
    const gpuarr_access values = {0, {(int64_t)sizeof *parts / gpuarr_dtypes[dtype].size}};
    gpuarr_program_add_output(&last, gpuarr_program_add_load(&last, dtype, values),
                              wanted.reduction);
    last.divisors[0] = job->program->divisors[output];
    gpuarr_backend *host = job->device->ctx->host.backend;
    GPUARR_TRY(host->ops->run(host, &last, (void *[]){parts}, (void *[]){result}));
    if (info->state == GPUARR_STATE_WINNER)
        result->i64 = parts[result->i64].first + parts[result->i64].detail.i64;
    return GPUARR_OK;
}

static gpuarr_status stream_output(const stream *job, int output, partial *parts)
{
    const gpuarr_program *program = job->program;
    const int64_t terms = gpuarr_program_extent(program, program->kept, program->rank);
    gpuarr_program asking;
    ask_for_partials(&asking, program, output);
    const bool wants_mean =
        gpuarr_reductions[program->outputs[output].reduction].state == GPUARR_STATE_MOMENTS;
    for (int64_t index = 0; index < gpuarr_program_extent(program, 0, program->kept); index++) {
        partial *part = parts;
        for (int64_t first = 0; first < terms; first += part++->terms) {
            const gpuarr_box box = box_at(job, index * terms + first);
            *part = (partial){.first = first, .terms = box.count * job->inner};
            asking.divisors[0] = wants_mean ? (double)part->terms : 1;
            GPUARR_TRY(gpuarr_run_chunk(job->device, &asking, box, job->inputs,
                                        (void *[]){&part->value, &part->detail}));
        }
        gpuarr_value result = {0};
        GPUARR_TRY(combine(job, output, parts, part - parts, &result));
        memcpy(result_at(job, output, index), &result,
               (size_t)gpuarr_dtypes[gpuarr_output_dtype(program, output)].size);
    }
    return GPUARR_OK;
}

static gpuarr_status stream_partials(const stream *job)
{
    const gpuarr_program *program = job->program;
    const int64_t boxes = gpuarr_program_extent(program, program->kept, job->axis) *
                          gpuarr_div_up(program->shape[job->axis], job->count);
    partial *parts = gpuarr_calloc((size_t)boxes, sizeof *parts);
    gpuarr_status status = parts ? GPUARR_OK : gpuarr_failure();
    for (int k = 0; status == GPUARR_OK && k < program->output_count; k++)
        status = stream_output(job, k, parts);
    free(parts);
    return status;
}

/* An upper bound for a box with `count` indices of `axis`. Inputs that stand still take no more. */
static double box_bytes(const gpuarr_program *program, int axis, int64_t count)
{
    const double points =
        (double)count * (double)gpuarr_program_extent(program, axis + 1, program->rank);
    double bytes =
        gpuarr_program_reduces(program) ? points / TERMS_PER_BYTE * program->output_count : 0;
    for (int i = 0; i < program->step_count + program->output_count; i++) {
        const bool is_output = i >= program->step_count;
        if (!is_output && program->steps[i].op != GPUARR_OP_LOAD)
            continue;
        const gpuarr_dtype dtype = is_output ? gpuarr_output_dtype(program, i - program->step_count)
                                             : program->steps[i].dtype;
        double array = gpuarr_dtypes[dtype].size;
        for (int along = axis; along < program->rank; along++)
            if (is_output ? along < gpuarr_output_rank(program, i - program->step_count)
                          : program->inputs[program->steps[i].args[0]].strides[along] != 0)
                array *= (double)(along == axis ? count : program->shape[along]);
        bytes += array;
    }
    return bytes;
}

static void cut(stream *job, int64_t budget)
{
    const gpuarr_program *program = job->program;
    job->axis = 0;
    /* A row that is folded cannot be cut. */
    const int last = (program->folds ? program->kept : program->rank) - 1;
    while (job->axis < last && box_bytes(program, job->axis, 1) > (double)budget)
        job->axis++;
    job->inner = gpuarr_program_extent(program, job->axis + 1, program->rank);
    job->count = gpuarr_pow2_up(program->shape[job->axis]);
    while (last >= 0 && job->count > 1 &&
           box_bytes(program, job->axis, job->count) > (double)budget)
        job->count /= 2;
}

/* Small chunks are slow, so only small work may have them. */
static int64_t least_budget(const gpuarr_program *program)
{
    const double fair = box_bytes(program, 0, program->shape[0]) / MOST_SMALL_CHUNKS;
    return gpuarr_most((int64_t)fmin(fair, SMALL_CHUNK), SMALLEST_CHUNK);
}

/* The bytes for a chunk. Half of the room is left for size classes. */
static int64_t clear_budget(gpuarr_device *device)
{
    const gpuarr_pool *pool = &device->backend->pool;
    const int64_t wanted =
        gpuarr_least(gpuarr_least(pool->limit, pool->largest) / 2, LARGEST_CHUNK);
    gpuarr_make_room(device, 2 * wanted);
    return gpuarr_least(wanted, (pool->limit - gpuarr_pool_usage_of(pool).used) / 2);
}

/* A driver may have less memory than it says. */
static gpuarr_status run_chunks(stream *job, int64_t budget)
{
    gpuarr_backend *backend = job->device->backend;
    for (;;) {
        gpuarr_write_log(GPUARR_LOG_INFO,
                         "streaming through %s in chunks of up to %" PRId64 " bytes",
                         backend->pool.name, budget);
        cut(job, budget);
        const gpuarr_status status = job->axis < job->program->kept || job->program->folds
                                         ? stream_results(job)
                                         : stream_partials(job);
        if (status != GPUARR_ERROR_MEMORY)
            return status;
        gpuarr_check_after_failure(job->device->ctx, backend);
        gpuarr_pool_trim(&backend->pool);
        budget /= 4;
        if (budget < least_budget(job->program))
            return status;
    }
}

static gpuarr_status run(stream *job, const gpuarr_work *work, gpuarr_buffer **taken)
{
    /* This comes first, since an input that the host has only an alias of may have to go too. */
    const int64_t budget = clear_budget(job->device);
    const gpuarr_pool *pool = &job->device->backend->pool;
    if (budget < least_budget(job->program))
        return GPUARR_FAIL(GPUARR_ERROR_MEMORY,
                           "%s has no memory for the work, even in chunks: %" PRId64
                           " bytes are in use, and its limit is %" PRId64,
                           pool->name, gpuarr_pool_usage_of(pool).used, pool->limit);

    gpuarr_context *ctx = job->device->ctx;
    for (int i = 0; i < work->input_count; i++) {
        gpuarr_storage *input = work->inputs[i];
        const gpuarr_buffer *home =
            input ? gpuarr_storage_fetch(ctx, input, ctx->host.backend) : NULL;
        if (input && !home)
            return gpuarr_failure();
        job->inputs[i] = home ? home->memory : NULL;
    }
    for (int k = 0; k < work->output_count; k++) {
        const gpuarr_storage *output = work->outputs[k];
        taken[k] = output->destination ? output->destination
                                       : gpuarr_pool_take(&ctx->host.backend->pool, output->bytes);
        if (!taken[k])
            return gpuarr_failure();
        job->outputs[k] = taken[k]->memory;
    }
    return run_chunks(job, budget);
}

gpuarr_status gpuarr_stream(gpuarr_device *device, const gpuarr_work *work)
{
    if (work->program->is_placed)
        return GPUARR_FAIL(GPUARR_ERROR_MEMORY,
                           "%s has no memory for a whole array of %" PRId64
                           " bytes, which a write to a slice needs",
                           device->backend->pool.name, work->outputs[0]->bytes);
    stream job = {.device = device, .program = work->program};
    gpuarr_buffer *taken[GPUARR_MAX_OUTPUTS] = {NULL};
    const gpuarr_status status = run(&job, work, taken);
    for (int k = 0; k < work->output_count; k++) {
        if (status == GPUARR_OK)
            gpuarr_storage_add(device->ctx, work->outputs[k], taken[k]);
        else if (taken[k] != work->outputs[k]->destination)
            gpuarr_pool_give_all(taken[k]);
    }
    return status;
}
