/* Running a program that stores every point. The space is a stack of lines, cut into tiles. */
#include <stdatomic.h>

#include "base/arith.h"
#include "base/error.h"
#include "host/host.h"
#include "host/interpret.h"
#include "host/routines.h"

enum {
    LONG_ROW = GPUARR_BLOCK / 4, /* from here, blocks that end with their row beat gathering */
    SHORT_BLOCK = 128, /* for arrays in memory, so that all inputs are in flight at once */
    CUT_POINTS = 16,   /* of float32 in a cache line */
    TURNED_TILE = 128  /* the lines of a tile where an input is transposed */
};

typedef struct map_job {
    gpuarr_interpreter interpreter;
    char *scratch;
    int64_t lines, line_length;
    int64_t tile_lines, tile_length, tiles_across;
} map_job;

/* The point where a line is cut at or just before a column. The lines of a tile are written far
 * apart in time from the next tile's, so a cache line that they shared would be fetched twice. */
static int64_t cut_at(const map_job *job, int64_t line, int64_t column)
{
    const int64_t point = line * job->line_length + column;
    const bool is_inner = job->tile_lines > 1 && column > 0 && column < job->line_length;
    return is_inner ? point & -(int64_t)CUT_POINTS : point;
}

static void run_tiles(void *argument, int worker, int64_t first, int64_t end)
{
    const map_job *job = argument;
    gpuarr_frame frame;
    gpuarr_frame_init(&frame, &job->interpreter,
                      job->scratch + (size_t)worker * job->interpreter.register_bytes);
    int64_t top = first / job->tiles_across * job->tile_lines;
    int64_t left = first % job->tiles_across * job->tile_length;
    for (int64_t tile = first; tile < end; tile++) {
        const int count = (int)gpuarr_least(job->tile_length, job->line_length - left);
        for (int64_t line = top; line < gpuarr_least(top + job->tile_lines, job->lines); line++) {
            const int64_t start = cut_at(job, line, left);
            gpuarr_interpret(&job->interpreter, &frame, start,
                             (int)(cut_at(job, line, left + count) - start));
        }
        left += count;
        if (left == job->line_length) {
            left = 0;
            top += job->tile_lines;
        }
    }
    if (job->interpreter.streams_out)
        atomic_thread_fence(memory_order_seq_cst);
}

/* A short block of narrow types is as many bytes as one of float32. */
static int flowing_block(const gpuarr_program *program)
{
    int64_t size = gpuarr_dtypes[gpuarr_output_dtype(program, 0)].size;
    for (int i = 0; i < program->step_count; i++)
        if (program->steps[i].op == GPUARR_OP_LOAD)
            size = gpuarr_most(size, gpuarr_dtypes[program->steps[i].dtype].size);
    return SHORT_BLOCK * (int)gpuarr_most((int64_t)sizeof(float) / size, 1);
}

static gpuarr_status map(gpuarr_backend *backend, const gpuarr_program *program,
                         void *const *inputs, void *const *outputs)
{
    map_job job;
    gpuarr_interpreter_init(&job.interpreter, backend, program, inputs, outputs);
    const int64_t size = gpuarr_program_size(program);
    const int threads =
        gpuarr_host_threads_for(backend, (double)size * gpuarr_program_cost(program));
    job.scratch = gpuarr_host_scratch(backend, (size_t)threads * job.interpreter.register_bytes);
    if (!job.scratch)
        return gpuarr_failure();

    if (size <= GPUARR_BLOCK) {
        gpuarr_frame frame;
        gpuarr_frame_init(&frame, &job.interpreter, job.scratch);
        gpuarr_interpret(&job.interpreter, &frame, 0, (int)size);
        return GPUARR_OK;
    }

    const int64_t row = program->shape[program->rank - 1];
    const bool turned = row >= LONG_ROW && gpuarr_program_transposes(program);
    job.line_length = row >= LONG_ROW ? row : size;
    job.lines = size / job.line_length;
    job.tile_lines = turned ? TURNED_TILE : 1;
    const bool flows = job.interpreter.streams && program->rank == 1;
    job.tile_length = turned ? SHORT_BLOCK : flows ? flowing_block(program) : GPUARR_BLOCK;
    job.tiles_across = gpuarr_div_up(job.line_length, job.tile_length);
    gpuarr_host_share(backend, threads, run_tiles, &job,
                      gpuarr_div_up(job.lines, job.tile_lines) * job.tiles_across);
    return GPUARR_OK;
}

gpuarr_status gpuarr_host_run(gpuarr_backend *backend, const gpuarr_program *program,
                              void *const *inputs, void *const *outputs)
{
    if (program->folds)
        return gpuarr_host_rows(backend, program, inputs, outputs);
    if (gpuarr_program_reduces(program))
        return gpuarr_host_reduce(backend, program, inputs, outputs);
    return map(backend, program, inputs, outputs);
}
