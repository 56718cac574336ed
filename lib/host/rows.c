/* Running a program that folds. A block is one row, or several short ones, and stays in the cache
 * from the first step to the last. */
#include <stdatomic.h>

#include "base/arith.h"
#include "base/error.h"
#include "host/host.h"
#include "host/interpret.h"
#include "host/routines.h"

enum {
    SHORT_ROW = 64, /* below this, each lane of a state is better spent on a row of its own */
    LEAST_LANES = 64,
    COSTLY = 3, /* a step that is worth doing once a row, if the whole row has one value */
    COSTLY_ROW = 16
};

typedef struct rows_job {
    gpuarr_interpreter interpreter;
    int64_t rows;
    int length, block_rows;
    bool is_by_row[GPUARR_MAX_STEPS]; /* the step has one value for a whole row */
    const gpuarr_reducer *reducers[GPUARR_MAX_OUTPUTS];
    gpuarr_reducing how[GPUARR_MAX_OUTPUTS];
    char *scratch; /* for each thread: registers, a block, and a state */
    size_t thread_bytes;
} rows_job;

/* The rows that a thread is at. */
typedef struct block {
    const rows_job *job;
    gpuarr_frame frame;
    char *spare, *state;
    int64_t first;
    int rows;
} block;

static const gpuarr_typed_loops *loops_of(const block *at, gpuarr_dtype dtype)
{
    return at->job->interpreter.loops->of[dtype];
}

/* Gives a step its values, from one for each row. */
static void repeat(block *at, int step, const void *by_row)
{
    const gpuarr_interpreter *interpreter = &at->job->interpreter;
    void *to = gpuarr_place_of_step(interpreter, &at->frame, step, at->first * at->job->length);
    loops_of(at, interpreter->program->steps[step].dtype)
        ->gather(to, by_row, at->rows, 1, at->job->length, 0);
    at->frame.values[step] = to;
}

/* Reduces `terms` runs of `width` values, lane by lane and in pairs. */
static void reduce_runs(const block *at, int output, const char *values, int width, char *results)
{
    const gpuarr_program *program = at->job->interpreter.program;
    const int terms = at->job->length;
    int64_t term_of_lane[GPUARR_BLOCK];
    gpuarr_reducing how = at->job->how[output];
    how.rows = term_of_lane;
    const gpuarr_reducer *reducer = at->job->reducers[output];
    const int size = at->job->interpreter.code[program->outputs[output].step].size;
    int live = terms < SHORT_ROW
                   ? terms
                   : (int)gpuarr_clamp(gpuarr_pow2_up(terms) / 8, LEAST_LANES, GPUARR_BLOCK);
    if (gpuarr_reduction_gives_index(program->outputs[output].reduction))
        for (int lane = 0; lane < live * width; lane++)
            term_of_lane[lane] = lane / width;

    for (int term = 0, turn = 0; term < terms; term += live, turn++)
        reducer->absorb(&how, at->state, values + term * size,
                        (int)gpuarr_least(live, terms - term) * width, turn, term);
    for (; live > 1; live -= live / 2)
        reducer->merge(&how, at->state, at->state, (live - live / 2) * width, live / 2 * width);
    reducer->finish(&how, at->state, results, width);
}

static void fold_rows(block *at, int step)
{
    const gpuarr_interpreter *interpreter = &at->job->interpreter;
    const gpuarr_program *program = interpreter->program;
    const int output = program->steps[step].args[0];
    const int operand = program->outputs[output].step;
    const int length = at->job->length;
    const int size = interpreter->code[step].size;
    const char *values = at->frame.values[operand];
    char *results = (char *)interpreter->outputs[output] + at->first * size;
    if (length < SHORT_ROW) {
        loops_of(at, program->steps[operand].dtype)
            ->gather(at->spare, values, length, 1, at->rows, length);
        reduce_runs(at, output, at->spare, at->rows, results);
    } else {
        for (int row = 0; row < at->rows; row++)
            reduce_runs(at, output, values + row * length * interpreter->code[operand].size, 1,
                        results + row * size);
    }
    repeat(at, step, results);
}

static void compute_by_row(block *at, int index)
{
    const gpuarr_program *program = at->job->interpreter.program;
    const gpuarr_step step = program->steps[index];
    gpuarr_value operands[3][GPUARR_BLOCK / COSTLY_ROW];
    for (int k = 0; k < gpuarr_ops[step.op].arity; k++)
        loops_of(at, program->steps[step.args[k]].dtype)
            ->gather(operands[k], at->frame.values[step.args[k]], 1, 0, at->rows, at->job->length);
    at->job->interpreter.code[index].loop(at->rows, at->spare, operands[0], operands[1],
                                          operands[2]);
    repeat(at, index, at->spare);
}

static void run_block(block *at)
{
    const rows_job *job = at->job;
    const gpuarr_interpreter *interpreter = &job->interpreter;
    const int64_t start = at->first * job->length;
    const int count = at->rows * job->length;
    if (interpreter->streams)
        gpuarr_prefetch(interpreter, start + count, count);
    for (int i = 0; i < interpreter->program->step_count; i++) {
        const gpuarr_op op = interpreter->program->steps[i].op;
        if (op == GPUARR_OP_FOLD)
            fold_rows(at, i);
        else if (job->is_by_row[i] && interpreter->code[i].action == GPUARR_ACTION_LOOP &&
                 gpuarr_ops[op].cost >= COSTLY && job->length >= COSTLY_ROW)
            compute_by_row(at, i);
        else
            gpuarr_interpret_step(interpreter, &at->frame, i, start, count);
    }
    gpuarr_store_block(interpreter, &at->frame, start, count);
}

static void run_blocks(void *argument, int worker, int64_t first, int64_t end)
{
    const rows_job *job = argument;
    char *registers = job->scratch + (size_t)worker * job->thread_bytes;
    block at;
    at.job = job;
    at.spare = registers + job->interpreter.register_bytes;
    at.state = at.spare + GPUARR_BLOCK * sizeof(gpuarr_value);
    gpuarr_frame_init(&at.frame, &job->interpreter, registers);
    for (int64_t index = first; index < end; index++) {
        at.first = index * job->block_rows;
        at.rows = (int)gpuarr_least(job->block_rows, job->rows - at.first);
        run_block(&at);
    }
    if (job->interpreter.streams_out)
        atomic_thread_fence(memory_order_seq_cst);
}

static void find_steps_by_row(rows_job *job, const gpuarr_program *program)
{
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        job->is_by_row[i] = step.op != GPUARR_OP_LOAD && step.op != GPUARR_OP_INDEX;
        for (int k = 0; k < gpuarr_ops[step.op].arity; k++)
            job->is_by_row[i] &= job->is_by_row[step.args[k]];
    }
}

/* Returns the size of the largest state. */
static size_t choose_reducers(rows_job *job, const gpuarr_program *program)
{
    size_t largest = 0;
    for (int k = 0; k < program->output_count; k++) {
        if (program->outputs[k].reduction == GPUARR_REDUCE_NONE)
            continue;
        job->reducers[k] =
            gpuarr_reducing_init(&job->how[k], job->interpreter.loops, program, k, NULL);
        if (job->reducers[k]->state_size > largest)
            largest = job->reducers[k]->state_size;
    }
    return largest;
}

gpuarr_status gpuarr_host_rows(gpuarr_backend *backend, const gpuarr_program *program,
                               void *const *inputs, void *const *outputs)
{
    rows_job job;
    gpuarr_interpreter_init(&job.interpreter, backend, program, inputs, outputs);
    find_steps_by_row(&job, program);
    job.rows = gpuarr_program_extent(program, 0, program->kept);
    job.length = (int)gpuarr_program_extent(program, program->kept, program->rank);
    job.block_rows = job.interpreter.block / job.length;
    job.thread_bytes = job.interpreter.register_bytes + GPUARR_BLOCK * sizeof(gpuarr_value) +
                       choose_reducers(&job, program);

    const int threads = gpuarr_host_threads_for(backend, (double)gpuarr_program_size(program) *
                                                             gpuarr_program_cost(program));
    job.scratch = gpuarr_host_scratch(backend, (size_t)threads * job.thread_bytes);
    if (!job.scratch)
        return gpuarr_failure();
    gpuarr_host_share(backend, threads, run_blocks, &job, gpuarr_div_up(job.rows, job.block_rows));
    return GPUARR_OK;
}
