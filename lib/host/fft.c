/* Fourier transforms on the host: keeping plans, and running their steps. Threads take whole lines,
 * or if those are few and long, share each step of each. */
#include "base/arith.h"
#include "host/fft_plan.h"
#include "host/host.h"
#include "host/loops.h"
#include "host/routines.h"

enum {
    MOST_PLANS = 16,
    MOST_TABLE_BYTES = 256 << 20, /* in the plans that are kept beside the newest */
    POINT_WORK = 8,               /* additions that take as long as a point does in one step */
    LINES_A_THREAD = 4            /* that even out the threads' work without sharing any */
};

typedef struct fft_job {
    gpuarr_backend *backend;
    const gpuarr_fft_plan *plan;
    const gpuarr_transform *request;
    char *input, *output;
    int64_t input_bytes, output_bytes; /* of a line */
    char *tiles, *spares;              /* two of each for each worker */
} fft_job;

static bool solves(const gpuarr_fft_plan *plan, const gpuarr_fft_problem *problem)
{
    return plan->problem.loops == problem->loops && plan->problem.kind == problem->kind &&
           plan->problem.length == problem->length &&
           plan->problem.has_columns == problem->has_columns &&
           plan->problem.fills_lanes == problem->fills_lanes;
}

static void forget_old_plans(gpuarr_fft_plan *newest)
{
    gpuarr_fft_plan **link = &newest->next;
    int64_t bytes = 0;
    for (int count = 1; *link && count < MOST_PLANS; count++, link = &(*link)->next) {
        bytes += (*link)->table_bytes;
        if (bytes > MOST_TABLE_BYTES)
            break;
    }
    gpuarr_fft_plans_free(*link);
    *link = NULL;
}

/* The plan is the back end's, whose list begins with the one that was used last. */
static const gpuarr_fft_plan *plan_for(gpuarr_backend *backend, const gpuarr_transform *request)
{
    const gpuarr_loops *all = gpuarr_loops_of(backend);
    const gpuarr_fft_loops *loops = request->dtype == GPUARR_F64 ? all->fft64 : all->fft32;
    const gpuarr_fft_problem problem = {
        loops, gpuarr_transform_is_real(request->kind) ? request->kind : GPUARR_TRANSFORM_FORWARD,
        request->length, request->inner > 1,
        request->length <= GPUARR_FFT_LONGEST_ACROSS && request->outer >= loops->lanes};
    gpuarr_fft_plan **plans = gpuarr_host_fft_plans(backend), **link = plans;
    while (*link && !solves(*link, &problem))
        link = &(*link)->next;
    gpuarr_fft_plan *plan = *link ? *link : gpuarr_fft_plan_new(&problem);
    if (!plan)
        return NULL;
    *link = plan->next;
    plan->next = *plans;
    *plans = plan;
    forget_old_plans(plan);
    return plan;
}

static gpuarr_fft_run run_of(const fft_job *job, const gpuarr_fft_step *step, int worker)
{
    const gpuarr_fft_plan *plan = job->plan;
    return (gpuarr_fft_run){
        .step = step,
        .is_inverse = gpuarr_transform_is_inverse(job->request->kind) != step->goes_back,
        .scale = step == &plan->steps[plan->count - 1] ? job->request->scale : 1,
        .lines = step->extent,
        .tiles = job->tiles + worker * 2 * plan->tile_bytes,
        .room = 2 * plan->tile_bytes,
    };
}

/* Either `worker` is 0, or `threads` is 1. */
static void transform_line(const fft_job *job, int64_t line, int worker, int threads)
{
    const gpuarr_fft_plan *plan = job->plan;
    char *spare = job->spares + worker * 2 * plan->spare_bytes;
    char *const places[GPUARR_FFT_PLACE_COUNT] = {job->input + line * job->input_bytes,
                                                  job->output + line * job->output_bytes, spare,
                                                  spare + plan->spare_bytes};
    for (const gpuarr_fft_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        gpuarr_fft_run run = run_of(job, step, worker);
        run.from = places[step->from];
        run.to = places[step->to];
        const gpuarr_task task = plan->problem.loops->tasks[step->action];
        if (threads > 1)
            gpuarr_host_share(job->backend, threads, task, &run, gpuarr_fft_task_count(plan, step));
        else
            task(&run, 0, 0, gpuarr_fft_task_count(plan, step));
    }
}

static void transform_lines(void *job, int worker, int64_t first, int64_t end)
{
    for (int64_t line = first; line < end; line++)
        transform_line(job, line, worker, 1);
}

static int64_t tiles_across(const fft_job *job)
{
    const int64_t outer = job->request->outer, inner = job->request->inner;
    const int lanes = job->plan->problem.loops->lanes;
    return inner > 1 ? outer * gpuarr_div_up(inner, lanes) : gpuarr_div_up(outer, lanes);
}

static void sweep_across(const fft_job *job, int threads)
{
    gpuarr_fft_run run = run_of(job, job->plan->steps, 0);
    run.from = job->input;
    run.to = job->output;
    run.lines = job->request->inner > 1 ? job->request->inner : job->request->outer;
    gpuarr_host_share(job->backend, threads, job->plan->problem.loops->tasks[GPUARR_FFT_SWEEP],
                      &run, tiles_across(job));
}

static fft_job job_for(gpuarr_backend *backend, const gpuarr_transform *request, char *input,
                       void *output)
{
    const int64_t size = gpuarr_dtypes[request->dtype].size, length = request->length;
    const bool is_real = gpuarr_transform_is_real(request->kind);
    const int64_t in_time = (is_real ? length : 2 * length) * size;
    const int64_t in_frequency = 2 * (is_real ? length / 2 + 1 : length) * size;
    const bool is_inverse = gpuarr_transform_is_inverse(request->kind);
    const int parts = request->kind == GPUARR_TRANSFORM_FROM_REAL ? 1 : 2;
    return (fft_job){
        .backend = backend,
        .plan = plan_for(backend, request),
        .request = request,
        .input = input + request->offset * parts * size,
        .output = output,
        .input_bytes = is_inverse ? in_frequency : in_time,
        .output_bytes = is_inverse ? in_time : in_frequency,
    };
}

gpuarr_status gpuarr_host_fft(gpuarr_backend *backend, const gpuarr_transform *request,
                              void *const *inputs, void *const *outputs)
{
    fft_job job = job_for(backend, request, inputs[0], outputs[0]);
    const gpuarr_fft_plan *plan = job.plan;
    if (!plan)
        return gpuarr_failure();
    const int64_t lines = request->outer * request->inner;
    const double step_work = (double)request->length * POINT_WORK;
    int threads = gpuarr_host_threads_for(backend, (double)lines * plan->count * step_work);
    const int sharers = gpuarr_host_threads_for(backend, step_work);
    const bool shares_lines =
        !plan->is_across && sharers > 1 && lines < threads * LINES_A_THREAD && lines % threads != 0;
    threads = shares_lines
                  ? sharers
                  : (int)gpuarr_least(threads, plan->is_across ? tiles_across(&job) : lines);

    const int64_t tile_bytes = threads * 2 * plan->tile_bytes;
    const int64_t spare_bytes = (shares_lines ? 1 : threads) * 2 * plan->spare_bytes;
    gpuarr_buffer *scratch = gpuarr_pool_take(&backend->pool, tile_bytes + spare_bytes);
    if (!scratch)
        return gpuarr_failure();
    job.tiles = scratch->memory;
    job.spares = job.tiles + tile_bytes;
    if (plan->is_across)
        sweep_across(&job, threads);
    else if (shares_lines)
        for (int64_t line = 0; line < lines; line++)
            transform_line(&job, line, 0, threads);
    else
        gpuarr_host_share(backend, threads, transform_lines, &job, lines);
    gpuarr_pool_give(scratch);
    return GPUARR_OK;
}
