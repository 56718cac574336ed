/* Running a program that reduces.
 *
 * The space is walked as [sheet][row][column], where rows are what is reduced. A block is some
 * whole rows, or a strip of one wide row, and each of its lanes keeps a state of its own. A few
 * blocks are absorbed in turn, the states so made are merged in pairs, and at last the rows within
 * the block are folded in halves. That is pairwise summation on every axis, with vector loops only.
 *
 * Where the order cannot matter, as for argmax and any, a block of one result's rows is a run,
 * which its reducer takes into a single lane.
 *
 * Where there are few results, the rows are cut into chunks for the threads. Where the cuts are
 * depends on the shape alone, so the number of threads changes no result. */
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "host/host.h"
#include "host/interpret.h"
#include "host/routines.h"

enum {
    TURNS = 16,     /* blocks that one state absorbs */
    FEW_ROWS = 128, /* below this, lanes are better spent on results than on rows */
    SHORT_RUN = 32, /* the same, for reducers that take runs */
    ENOUGH_TASKS = 256,
    CHUNK_BLOCKS = 64 /* the least in a chunk */
};

typedef struct reduce_job {
    gpuarr_program program; /* with its axes in the order of the walk */
    gpuarr_interpreter interpreter;
    void *const *outputs;

    int64_t rows, columns, strips;
    int64_t block_rows, chunk_rows, chunks;
    bool takes_runs;

    /* A "state" below is one for each output, end to end. */
    const gpuarr_reducer *reducers[GPUARR_MAX_OUTPUTS];
    gpuarr_reducing how[GPUARR_MAX_OUTPUTS];
    size_t offsets[GPUARR_MAX_OUTPUTS], state_bytes;
    int64_t row_of_lane[GPUARR_BLOCK];

    char *scratch; /* for each thread, its registers and a stack of states */
    size_t thread_bytes;
    char *partials; /* a state for each task, if there are chunks */
} reduce_job;

/* The results that one task works on. */
typedef struct strip {
    int64_t sheet, column;
    int width;
} strip;

static strip strip_at(const reduce_job *job, int64_t index)
{
    const int64_t column = index % job->strips * GPUARR_BLOCK;
    return (strip){index / job->strips, column,
                   (int)gpuarr_least(job->columns - column, GPUARR_BLOCK)};
}

static void merge(const reduce_job *job, char *into, const char *from, int first, int count)
{
    for (int k = 0; k < job->program.output_count; k++)
        job->reducers[k]->merge(&job->how[k], into + job->offsets[k], from + job->offsets[k], first,
                                count);
}

static void finish(const reduce_job *job, const char *state, strip at)
{
    for (int k = 0; k < job->program.output_count; k++) {
        const int64_t size = gpuarr_dtypes[gpuarr_output_dtype(&job->program, k)].size;
        char *results = (char *)job->outputs[k] + (at.sheet * job->columns + at.column) * size;
        job->reducers[k]->finish(&job->how[k], state + job->offsets[k], results, at.width);
    }
}

/* Absorbs rows `row` to `end`, at most TURNS blocks, into a fresh state. Returns its live lanes. */
static int absorb(const reduce_job *job, gpuarr_frame *frame, char *state, strip at, int64_t row,
                  int64_t end)
{
    const int lanes = (int)gpuarr_least(job->block_rows, end - row) * at.width;
    for (int turn = 0; turn < TURNS && row < end; turn++, row += job->block_rows) {
        const int count = (int)gpuarr_least(job->block_rows, end - row) * at.width;
        gpuarr_interpret(&job->interpreter, frame,
                         (at.sheet * job->rows + row) * job->columns + at.column, count);
        for (int k = 0; k < job->program.output_count; k++)
            job->reducers[k]->absorb(&job->how[k], state + job->offsets[k],
                                     frame->values[job->program.outputs[k].step], count, turn, row);
    }
    return lanes;
}

/* Leaves rows `first` to `end` in the first lanes of the state at the bottom of the stack. The
 * stack is a binary counter: it has a state for each bit that is set in the number of states made.
 */
static void reduce_rows(const reduce_job *job, gpuarr_frame *frame, char *stack, strip at,
                        int64_t first, int64_t end)
{
    char *top = stack;
    int64_t made = 0;
    for (int64_t row = first; row < end; row += TURNS * job->block_rows) {
        int lanes = absorb(job, frame, top, at, row, end);
        const bool is_last = row + TURNS * job->block_rows >= end;
        for (int64_t carry = made++; is_last ? top != stack : carry & 1; carry >>= 1) {
            merge(job, top - job->state_bytes, top, 0, lanes);
            top -= job->state_bytes;
            lanes = (int)job->block_rows * at.width;
        }
        top += job->state_bytes;
    }
    for (int rows = (int)gpuarr_least(job->block_rows, end - first); rows > 1; rows -= rows / 2)
        merge(job, stack, stack, (rows - rows / 2) * at.width, rows / 2 * at.width);
}

/* The same, for a program whose one output takes runs. */
static void reduce_run(const reduce_job *job, gpuarr_frame *frame, char *state, strip at,
                       int64_t first, int64_t end)
{
    for (int64_t row = first; row < end; row += job->block_rows) {
        const int count = (int)gpuarr_least(job->block_rows, end - row);
        gpuarr_interpret(&job->interpreter, frame, at.sheet * job->rows + row, count);
        if (job->reducers[0]->absorb_run(&job->how[0], state,
                                         frame->values[job->program.outputs[0].step], count,
                                         row > first, row))
            return;
    }
}

static void run_tasks(void *argument, int worker, int64_t first, int64_t end)
{
    const reduce_job *job = argument;
    char *registers = job->scratch + (size_t)worker * job->thread_bytes;
    char *stack = registers + job->interpreter.register_bytes;
    gpuarr_frame frame;
    gpuarr_frame_init(&frame, &job->interpreter, registers);
    for (int64_t task = first; task < end; task++) {
        const strip at = strip_at(job, task / job->chunks);
        const int64_t row = task % job->chunks * job->chunk_rows;
        (job->takes_runs ? reduce_run : reduce_rows)(
            job, &frame, stack, at, row, gpuarr_least(row + job->chunk_rows, job->rows));
        if (job->chunks == 1)
            finish(job, stack, at);
        else
            memcpy(job->partials + (size_t)task * job->state_bytes, stack, job->state_bytes);
    }
}

static void merge_chunks(const reduce_job *job, int64_t index)
{
    const strip at = strip_at(job, index);
    char *states = job->partials + (size_t)(index * job->chunks) * job->state_bytes;
    for (size_t gap = 1; gap < (size_t)job->chunks; gap *= 2)
        for (size_t i = 0; i + gap < (size_t)job->chunks; i += 2 * gap)
            merge(job, states + i * job->state_bytes, states + (i + gap) * job->state_bytes, 0,
                  at.width);
    finish(job, states, at);
}

/* Copies the program, and moves the kept axes that make the columns behind the reduced ones. */
static void arrange_axes(reduce_job *job, const gpuarr_program *program)
{
    const bool could_take_runs = program->output_count == 1 && job->reducers[0]->absorb_run;
    job->rows = gpuarr_program_extent(program, program->kept, program->rank);
    int outer = program->kept;
    if (gpuarr_program_favours_columns(program))
        outer--;
    const int64_t few = could_take_runs && outer == program->kept ? SHORT_RUN : FEW_ROWS;
    if (job->rows * gpuarr_program_extent(program, outer, program->kept) < few)
        outer = 0;
    job->columns = gpuarr_program_extent(program, outer, program->kept);
    job->takes_runs = could_take_runs && job->columns == 1;

    int order[GPUARR_MAX_AXES];
    const int reduced = program->rank - program->kept;
    for (int axis = 0; axis < program->rank; axis++)
        order[axis] = axis < outer             ? axis
                      : axis < outer + reduced ? axis - outer + program->kept
                                               : axis - reduced;
    gpuarr_program_permute(&job->program, program, order);
}

/* Returns the number of strips in all sheets. */
static int64_t cut_space(reduce_job *job)
{
    const int64_t sheets = gpuarr_program_size(&job->program) / (job->rows * job->columns);
    job->strips = gpuarr_div_up(job->columns, GPUARR_BLOCK);
    /* Folding a block's rows costs more than absorbing them, so short runs get fewer lanes. */
    const int64_t lanes = job->takes_runs ? GPUARR_BLOCK
                                          : gpuarr_clamp(job->rows * job->columns / 4,
                                                         GPUARR_BLOCK / 4, GPUARR_BLOCK);
    job->block_rows = gpuarr_pow2_down(gpuarr_most(lanes / job->columns, 1));
    const int64_t blocks = gpuarr_div_up(job->rows, job->block_rows);
    const int64_t wanted = gpuarr_most(ENOUGH_TASKS / (sheets * job->strips), 1);
    job->chunk_rows = job->block_rows * gpuarr_most(gpuarr_div_up(blocks, wanted), CHUNK_BLOCKS);
    job->chunks = gpuarr_div_up(job->rows, job->chunk_rows);
    return sheets * job->strips;
}

const gpuarr_reducer *gpuarr_reducing_init(gpuarr_reducing *how, const gpuarr_loops *loops,
                                           const gpuarr_program *program, int output,
                                           const int64_t *rows)
{
    const gpuarr_reduction reduction = program->outputs[output].reduction;
    const gpuarr_reduction_info *info = &gpuarr_reductions[reduction];
    const gpuarr_dtype dtype = program->steps[program->outputs[output].step].dtype;
    const gpuarr_typed_loops *typed = loops->of[dtype];
    *how = (gpuarr_reducing){info, typed->ops[info->op], gpuarr_reduction_neutral(reduction, dtype),
                             program->divisors[output], rows};
    return &typed->reducers[info->state];
}

static void choose_reducers(reduce_job *job, const gpuarr_loops *loops,
                            const gpuarr_program *program)
{
    job->state_bytes = 0;
    for (int k = 0; k < program->output_count; k++) {
        job->reducers[k] = gpuarr_reducing_init(&job->how[k], loops, program, k, job->row_of_lane);
        job->offsets[k] = job->state_bytes;
        job->state_bytes += job->reducers[k]->state_size;
    }
}

static void number_lanes(reduce_job *job)
{
    for (int k = 0; !job->takes_runs && k < job->program.output_count; k++)
        if (gpuarr_reduction_gives_index(job->program.outputs[k].reduction))
            for (int lane = 0; lane < gpuarr_least(GPUARR_BLOCK, job->rows * job->columns); lane++)
                job->row_of_lane[lane] = lane / job->columns;
}

gpuarr_status gpuarr_host_reduce(gpuarr_backend *backend, const gpuarr_program *program,
                                 void *const *inputs, void *const *outputs)
{
    reduce_job job;
    job.outputs = outputs;
    choose_reducers(&job, gpuarr_loops_of(backend), program);
    arrange_axes(&job, program);
    number_lanes(&job);
    gpuarr_interpreter_init(&job.interpreter, backend, &job.program, inputs, NULL);
    const int64_t strips = cut_space(&job);
    job.interpreter.pitch = job.strips > 1 ? job.columns : 0;

    const int threads = gpuarr_host_threads_for(backend, (double)gpuarr_program_size(program) *
                                                             gpuarr_program_cost(program));
    const int depth = gpuarr_top_bit(gpuarr_div_up(job.chunk_rows, TURNS * job.block_rows)) + 2;
    job.thread_bytes = job.interpreter.register_bytes + (size_t)depth * job.state_bytes;
    const size_t partial_bytes =
        job.chunks > 1 ? (size_t)(strips * job.chunks) * job.state_bytes : 0;
    job.partials = gpuarr_host_scratch(backend, partial_bytes + (size_t)threads * job.thread_bytes);
    if (!job.partials)
        return gpuarr_failure();
    job.scratch = job.partials + partial_bytes;

    gpuarr_host_share(backend, threads, run_tasks, &job, strips * job.chunks);
    for (int64_t index = 0; job.chunks > 1 && index < strips; index++)
        merge_chunks(&job, index);
    return GPUARR_OK;
}
