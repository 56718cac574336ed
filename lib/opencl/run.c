/* Running a program on a device: sharing its space out among work-items, and launching. */
#include "base/arith.h"
#include "base/error.h"
#include "opencl/render.h"
#include "opencl/routines.h"

enum {
    ABREAST = 32,         /* work-items that should touch neighbouring memory */
    GROUPS_PER_UNIT = 8,  /* that keep a compute unit busy */
    CPU_COLUMN_TERMS = 64 /* rows that stay in cache until the next work-item wants them */
};

/* How many vectors cover axes `first` to `end`. */
static int64_t count_vectors(const gpuarr_cl_variant *variant, int first, int end)
{
    const int64_t points = gpuarr_program_extent(variant->program, first, end);
    const gpuarr_cl_traits *traits = &variant->traits;
    if (traits->axis < first || traits->axis >= end)
        return points;
    const int64_t length = variant->program->shape[traits->axis];
    return points / length * gpuarr_div_up(length, traits->width);
}

static gpuarr_status map(gpuarr_cl_queue *queue, const gpuarr_cl_variant *variant,
                         void *const *inputs, void *const *outputs)
{
    const gpuarr_cl_traits *traits = &variant->traits;
    const int64_t vectors = count_vectors(variant, 0, traits->rank);
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, vectors, traits->wide);
    for (int k = 0; k < variant->program->output_count; k++)
        gpuarr_cl_push_memory(&args, outputs[k]);
    gpuarr_cl_push_parameters(&args, variant, inputs);

    const gpuarr_cl_source source = gpuarr_cl_source_of(variant);
    const int64_t per_group = variant->group * traits->batch * traits->run;
    return gpuarr_cl_launch(queue, &source, &args, gpuarr_div_up(vectors, per_group));
}

static gpuarr_status map_tiles(gpuarr_cl_queue *queue, const gpuarr_cl_variant *variant,
                               void *const *inputs, void *const *outputs)
{
    const gpuarr_program *program = variant->program;
    const gpuarr_cl_traits *traits = &variant->traits;
    const int64_t length = program->shape[traits->axis];
    const int64_t height = program->shape[traits->down];
    const int64_t shift =
        program->is_placed ? program->inputs[gpuarr_program_target(program)].offset % ABREAST : 0;
    const int64_t across = gpuarr_div_up(length + shift, traits->tile_width);
    const int64_t down = gpuarr_div_up(height, variant->group / traits->tile_width * traits->batch);
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, height, traits->wide);
    gpuarr_cl_push_index(&args, across, traits->wide);
    gpuarr_cl_push_index(&args, down, traits->wide);
    gpuarr_cl_push_index(&args, shift, traits->wide);
    for (int k = 0; k < program->output_count; k++)
        gpuarr_cl_push_memory(&args, outputs[k]);
    gpuarr_cl_push_parameters(&args, variant, inputs);

    const gpuarr_cl_source source = gpuarr_cl_source_of(variant);
    return gpuarr_cl_launch(queue, &source, &args,
                            gpuarr_program_size(program) / (length * height) * across * down);
}

static void push_results(gpuarr_cl_args *args, const gpuarr_program *program, void *const *outputs)
{
    for (int k = 0; k < program->output_count; k++) {
        const gpuarr_dtype dtype = program->steps[program->outputs[k].step].dtype;
        gpuarr_cl_push_memory(args, outputs[k]);
        gpuarr_cl_push_number(args, program->divisors[k], dtype);
    }
}

static gpuarr_status fold_rows(gpuarr_cl_queue *queue, const gpuarr_cl_variant *variant,
                               void *const *inputs, void *const *outputs)
{
    const gpuarr_program *program = variant->program;
    const gpuarr_cl_traits *traits = &variant->traits;
    const int64_t rows = gpuarr_program_extent(program, 0, program->kept);
    const int64_t terms = count_vectors(variant, program->kept, program->rank);
    const int64_t members =
        gpuarr_least(gpuarr_pow2_up(gpuarr_div_up(terms, traits->batch)), variant->group);
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, rows, traits->wide);
    gpuarr_cl_push_index(&args, terms, traits->wide);
    gpuarr_cl_push_index(&args, gpuarr_program_size(program) / rows, traits->wide);
    gpuarr_cl_push_index(&args, gpuarr_top_bit(members), false);
    push_results(&args, program, outputs);
    gpuarr_cl_push_parameters(&args, variant, inputs);

    const gpuarr_cl_source source = gpuarr_cl_source_of(variant);
    return gpuarr_cl_launch(queue, &source, &args,
                            gpuarr_div_up(rows, traits->run * variant->group / members));
}

/* Each of `results` is made of `terms`, which are cut into `chunks` of `span`. A team of `members`
 * work-items reduces one chunk. See kernels/reduce.cl. */
typedef struct division {
    int64_t results, terms;
    int64_t members, span, chunks;
} division;

static division divide(const gpuarr_cl_queue *queue, const gpuarr_cl_variant *variant)
{
    const gpuarr_cl_traits *traits = &variant->traits;
    const bool columns = gpuarr_cl_lanes_are_kept(traits);
    division work = {
        .results = count_vectors(variant, 0, traits->kept),
        .terms = count_vectors(variant, traits->kept, traits->rank),
        .members = 1,
    };
    /* More terms than this for one work-item would add up less accurately than pairwise. */
    int64_t share = (int64_t)traits->batch * GPUARR_CL_TURNS * GPUARR_CL_TURNS;
    if (traits->for_gpu) {
        /* Small work is spread thinner, to fill the device, but a second pass costs a launch. */
        const int64_t items = queue->device->info.compute_units * variant->group * GROUPS_PER_UNIT;
        const int64_t fair =
            gpuarr_clamp(work.results * work.terms / items, traits->batch, share / 4);
        const int64_t teams = columns ? gpuarr_least(gpuarr_pow2_up(work.results), ABREAST) : 1;
        const int64_t most = gpuarr_most(variant->group / teams, 1);
        const int64_t neighbours = columns ? 1 : gpuarr_least(work.terms / traits->batch, ABREAST);
        work.members = gpuarr_least(
            gpuarr_pow2_down(gpuarr_most(gpuarr_most(work.terms / fair, neighbours), 1)), most);
        if (work.terms > work.members * gpuarr_least(8 * fair, share))
            share = fair;
    } else if (columns) {
        share = CPU_COLUMN_TERMS;
    }
    work.span = work.members * share;
    work.chunks = gpuarr_div_up(work.terms, work.span);
    return work;
}

/* Leaves results in `outputs` if there is one chunk, and a state for each chunk if not. */
static gpuarr_status launch_pass(gpuarr_cl_queue *queue, const gpuarr_cl_variant *variant,
                                 const division *work, void *const *inputs, void *const *outputs)
{
    const gpuarr_program *program = variant->program;
    const bool wide = variant->traits.wide;
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_index(&args, work->results, wide);
    gpuarr_cl_push_index(&args, work->terms, wide);
    gpuarr_cl_push_index(&args, gpuarr_program_extent(program, program->kept, program->rank), wide);
    gpuarr_cl_push_index(&args, work->span, wide);
    gpuarr_cl_push_index(&args, work->chunks, wide);
    gpuarr_cl_push_index(&args, gpuarr_top_bit(work->members), false);
    push_results(&args, program, outputs);
    gpuarr_cl_push_parameters(&args, variant, inputs);

    const gpuarr_cl_source source = gpuarr_cl_source_of(variant);
    return gpuarr_cl_launch(queue, &source, &args,
                            gpuarr_div_up(work->results * work->chunks,
                                          variant->traits.run * variant->group / work->members));
}

/* Makes `variant` the pass that merges `chunks` states for each result. Its kernel depends on the
 * reductions alone, so programs share it. `rest` holds its program, and may already be in use. */
static void resume(gpuarr_cl_variant *variant, gpuarr_program *rest, int64_t chunks)
{
    const gpuarr_program *program = variant->program;
    if (program != rest) {
        gpuarr_program_init(rest, 2, 1,
                            (const int64_t[]){gpuarr_program_extent(program, 0, program->kept), 0});
        for (uint8_t k = 0; k < program->output_count; k++) {
            const uint8_t dtype = program->steps[program->outputs[k].step].dtype;
            gpuarr_program_add(rest, (gpuarr_step){GPUARR_OP_LOAD, dtype, dtype, {k}, 0});
            rest->inputs[rest->input_count++].offset = 0;
            rest->outputs[rest->output_count++] = (gpuarr_output){k, program->outputs[k].reduction};
            rest->divisors[k] = program->divisors[k];
        }
    }
    rest->shape[1] = chunks;
    variant->program = rest;
    variant->traits = (gpuarr_cl_traits){
        .skeleton = GPUARR_CL_REDUCE,
        .rank = 2,
        .kept = 1,
        .axis = 1,
        .width = 1,
        .batch = 4,
        .run = variant->traits.run,
        .for_gpu = variant->traits.for_gpu,
        .wide = variant->traits.wide,
        .resumes = true,
    };
}

/* Takes a buffer for each output's partial states, and chains it to `taken`. */
static gpuarr_status take_partials(gpuarr_cl_queue *queue, const gpuarr_program *program,
                                   int64_t chunks, gpuarr_buffer **taken, void **partials)
{
    const int64_t states = gpuarr_program_extent(program, 0, program->kept) * chunks;
    for (int k = 0; k < program->output_count; k++) {
        partials[k] = gpuarr_pool_take_onto(&queue->backend.pool,
                                            states * gpuarr_cl_state_size(program, k), taken);
        if (!partials[k])
            return gpuarr_failure();
    }
    return GPUARR_OK;
}

static gpuarr_status run_passes(gpuarr_cl_queue *queue, gpuarr_cl_variant variant,
                                void *const *inputs, void *const *outputs, gpuarr_buffer **taken)
{
    gpuarr_program rest;
    void *partials[2][GPUARR_MAX_OUTPUTS];
    for (int side = 0;; side ^= 1) {
        const division work = divide(queue, &variant);
        if (work.chunks == 1)
            return launch_pass(queue, &variant, &work, inputs, outputs);
        GPUARR_TRY(take_partials(queue, variant.program, work.chunks, taken, partials[side]));
        GPUARR_TRY(launch_pass(queue, &variant, &work, inputs, partials[side]));
        resume(&variant, &rest, work.chunks);
        inputs = partials[side];
    }
}

gpuarr_status gpuarr_cl_run(gpuarr_backend *backend, const gpuarr_program *program,
                            void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    gpuarr_cl_variant variant;
    gpuarr_cl_choose_variant(&variant, queue, program);
    if (variant.traits.skeleton == GPUARR_CL_MAP)
        return map(queue, &variant, inputs, outputs);
    if (variant.traits.skeleton == GPUARR_CL_TILES)
        return map_tiles(queue, &variant, inputs, outputs);
    if (variant.traits.skeleton == GPUARR_CL_ROWS)
        return fold_rows(queue, &variant, inputs, outputs);

    gpuarr_buffer *taken = NULL;
    const gpuarr_status status = run_passes(queue, variant, inputs, outputs, &taken);
    gpuarr_pool_give_all(taken);
    return status;
}
