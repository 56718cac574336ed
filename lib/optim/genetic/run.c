/* The loop over generations. Each is bred, scored and sorted where the dispatcher puts the work.
 * The host reads three numbers from it, and the values of an individual that is the best so far. */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>

#include "base/system.h"
#include "optim/genetic/evolution.h"

/* Selection has to outweigh the one mutation that a child usually has. With 3, a population of
 * integers and categories drifts away from its best. */
enum {
    USUAL_TOURNAMENT = 5
};

/* What is read from a generation. */
enum {
    LEAST_COST,
    FINITE_SUM,
    FINITE_COUNT,
    FIGURES
};

static gpuarr_status check_problem(const gpuarr_genetic *ga)
{
    const gpuarr_genetic_settings *settings = &ga->settings;
    if (ga->width == 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "there are no parameters");
    if (!ga->fitness.of_batch && !ga->fitness.of_one)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "there is no fitness");
    if (settings->elitism >= settings->population)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "an elitism of %" PRId64
                           " leaves no children in a population of %" PRId64,
                           settings->elitism, settings->population);
    if (settings->tournament_size > settings->population)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "a tournament of %" PRId64 " is larger than the population of %" PRId64,
                           settings->tournament_size, settings->population);
    return GPUARR_OK;
}

static gpuarr_genetic_settings settled(const gpuarr_genetic *ga)
{
    gpuarr_genetic_settings settings = ga->settings;
    if (settings.tournament_size == 0)
        settings.tournament_size = gpuarr_least(USUAL_TOURNAMENT, settings.population);
    if (settings.batch_size == 0 || settings.batch_size > settings.population)
        settings.batch_size = settings.population;
    if (isnan(settings.mutation_rate))
        settings.mutation_rate = fmin(0.5, 1.0 / ga->width);
    if (settings.dtype == GPUARR_F32)
        settings.target = (float)settings.target;
    return settings;
}

/* The earlier results are dropped only once nothing here can fail. */
static gpuarr_status begin(gpuarr_evolution *run)
{
    gpuarr_genetic *ga = run->ga;
    GPUARR_TRY(check_problem(ga));
    GPUARR_TRY(gpuarr_genome_init(&run->genome, ga));
    run->settings = settled(ga);

    const size_t width = (size_t)ga->width;
    const size_t rows = ga->fitness.of_one ? (size_t)run->settings.batch_size : 1;
    run->generator = gpuarr_generator_new(ga->ctx, run->settings.seed, 0);
    run->staged =
        gpuarr_calloc(rows * (width + 1) + FIGURES, gpuarr_dtype_size(run->settings.dtype));
    run->individual = gpuarr_calloc(width, sizeof *run->individual);
    double *best = gpuarr_calloc(width, sizeof *best);
    if (!run->generator || !run->staged || !run->individual || !best) {
        free(best);
        return gpuarr_failure();
    }
    gpuarr_genetic_clear_results(&ga->results);
    ga->results.best = best;
    return GPUARR_OK;
}

static void end(gpuarr_evolution *run)
{
    gpuarr_genome_release(&run->genome);
    gpuarr_generator_free(run->generator);
    gpuarr_free(run->genes);
    gpuarr_free(run->order);
    free(run->staged);
    free(run->individual);
}

/* What costs are scaled by, so that their sum is finite even if a penalty is the largest number. */
static double sum_scale(const gpuarr_evolution *run)
{
    return ldexp(0.5, -ilogb((double)run->settings.population));
}

/* Each figure is the sum of a row of terms, so that one launch and one read give them all. */
static const gpuarr *summarise(const gpuarr_evolution *run, const gpuarr *costs,
                               const gpuarr *leader)
{
    gpuarr_context *ctx = run->ga->ctx;
    const gpuarr *zero = gpuarr_scalar(0);
    const gpuarr *rows = gpuarr_arange_int(ctx, 0, run->settings.population, 1, GPUARR_I64);
    const gpuarr *is_finite = gpuarr_isfinite(costs);
    const gpuarr *scaled = gpuarr_mul(costs, gpuarr_scalar(sum_scale(run)));
    const gpuarr *terms[FIGURES] = {
        [LEAST_COST] = gpuarr_where(gpuarr_equal(rows, leader), costs, zero),
        [FINITE_SUM] = gpuarr_where(is_finite, scaled, zero),
        [FINITE_COUNT] = is_finite,
    };
    const gpuarr *figure = gpuarr_expand_dims(gpuarr_arange_int(ctx, 0, FIGURES, 1, GPUARR_I32), 1);
    const gpuarr *table = terms[0];
    for (int i = 1; i < FIGURES; i++)
        table = gpuarr_where(gpuarr_equal(figure, gpuarr_scalar_int(i)), terms[i], table);
    return gpuarr_sum_axes(table, 1, (const int[]){1}, false);
}

/* Writes to `reals` only if it succeeds. */
static gpuarr_status read_reals(gpuarr_evolution *run, const gpuarr *a, double *reals)
{
    GPUARR_TRY(gpuarr_genetic_stage(run, a));
    for (int64_t i = 0; i < gpuarr_size(a); i++)
        reals[i] = gpuarr_load_real(run->staged, run->settings.dtype, i);
    return GPUARR_OK;
}

static gpuarr_status record(gpuarr_evolution *run, const gpuarr *values, const gpuarr *costs)
{
    gpuarr_genetic_results *results = &run->ga->results;
    for (int i = 0; i < GPUARR_HISTORIES; i++)
        if (!GPUARR_LIST_RESERVE(results->histories[i], 1))
            return gpuarr_failure();
    const gpuarr *leader = gpuarr_slice_axis(run->order, 0, 0, 1, 1);
    double figures[FIGURES] = {0};
    GPUARR_TRY(read_reals(run, summarise(run, costs, leader), figures));

    /* Adding 0 keeps a negated 0 from showing as -0. */
    const double sense = gpuarr_genetic_sense(run);
    const double entries[GPUARR_HISTORIES] = {
        [GPUARR_HISTORY_BEST] = sense * figures[LEAST_COST] + 0,
        [GPUARR_HISTORY_MEAN] =
            sense * figures[FINITE_SUM] / (figures[FINITE_COUNT] * sum_scale(run)) + 0,
    };
    if (isnan(results->best_score) || figures[LEAST_COST] < sense * results->best_score) {
        GPUARR_TRY(read_reals(run, gpuarr_take_axis(values, leader, 0), results->best));
        results->best_score = entries[GPUARR_HISTORY_BEST];
    }
    for (int i = 0; i < GPUARR_HISTORIES; i++)
        results->histories[i].items[results->histories[i].count++] = entries[i];
    return GPUARR_OK;
}

/* Computes an array, and holds it in the place of the last. */
static gpuarr_status renew(gpuarr_evolution *run, gpuarr **held, const gpuarr *next)
{
    gpuarr_free(*held);
    *held = gpuarr_keep(next);
    return gpuarr_genetic_compute(run, *held);
}

/* The parents' memory is back in the pool before the fitness needs any. */
static gpuarr_status breed(gpuarr_evolution *run)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return gpuarr_failure();
    return renew(run, &run->genes, gpuarr_scope_end(scope, gpuarr_genetic_breed(run)));
}

static gpuarr_status live_one_generation(gpuarr_evolution *run)
{
    GPUARR_TRY(breed(run));
    const gpuarr *values = gpuarr_genome_decode(&run->genome, run->genes);
    GPUARR_TRY(gpuarr_genetic_compute(run, values));
    const gpuarr *costs = gpuarr_genetic_costs(run, values);
    GPUARR_TRY(renew(run, &run->order, gpuarr_argsort_axis(costs, 0)));
    return record(run, values, costs);
}

static gpuarr_ending ending_now(const gpuarr_evolution *run, bool goes_on)
{
    const double sense = gpuarr_genetic_sense(run);
    if (sense * run->ga->results.best_score <= sense * run->settings.target)
        return GPUARR_ENDING_TARGET;
    if (gpuarr_genetic_generations_done(run->ga) == run->settings.generations)
        return GPUARR_ENDING_GENERATIONS;
    return goes_on ? GPUARR_ENDING_NONE : GPUARR_ENDING_STOPPED;
}

static gpuarr_status evolve(gpuarr_evolution *run)
{
    gpuarr_genetic *ga = run->ga;
    GPUARR_TRY(begin(run));
    while (ga->results.ending == GPUARR_ENDING_NONE) {
        run->charged_until = gpuarr_system_seconds();
        gpuarr_scope *scope = gpuarr_scope_begin();
        if (!scope)
            return gpuarr_failure();
        const gpuarr_status status = live_one_generation(run);
        gpuarr_scope_end(scope, NULL);
        GPUARR_TRY(status);
        ga->results.ending = ending_now(run, !ga->progress || ga->progress(ga, ga->progress_user));
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_run(gpuarr_genetic *ga)
{
    GPUARR_TRY(gpuarr_genetic_check_idle("genetic_run", ga));
    /* Scoring clears the error, to learn whether a fitness that fails has left one. */
    gpuarr_error before;
    gpuarr_save_error(&before);

    gpuarr_evolution run = {.ga = ga};
    ga->is_running = true;
    const gpuarr_status status = evolve(&run);
    ga->is_running = false;
    end(&run);
    if (status != GPUARR_OK)
        return gpuarr_blame("genetic_run");
    gpuarr_restore_error(&before);
    return GPUARR_OK;
}
