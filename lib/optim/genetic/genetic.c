/* Making a genetic optimiser, and its settings. */
#include "optim/genetic/genetic.h"

#include <inttypes.h>
#include <math.h>

#include "runtime/context.h"

enum {
    LARGEST_COUNT = 1000000000 /* a rank fits int32, and the history a list */
};

gpuarr_genetic *gpuarr_genetic_new(gpuarr_context *ctx)
{
    if (!ctx)
        return GPUARR_PASS_NULL("genetic_new");
    gpuarr_genetic *ga = gpuarr_calloc(1, sizeof *ga);
    if (!ga) {
        gpuarr_blame("genetic_new");
        return NULL;
    }
    gpuarr_context_retain(ctx);
    ga->ctx = ctx;
    ga->settings = (gpuarr_genetic_settings){.population = 500,
                                             .generations = 200,
                                             .elitism = 1,
                                             .mutation_rate = NAN,
                                             .crossover_rate = 0.9,
                                             .target = NAN,
                                             .dtype = GPUARR_F64};
    GPUARR_LIST_INIT(ga->parameters);
    gpuarr_genetic_clear_results(&ga->results);
    return ga;
}

void gpuarr_genetic_free(gpuarr_genetic *ga)
{
    if (!ga)
        return;
    gpuarr_genetic_clear_results(&ga->results);
    gpuarr_genetic_replace_fitness(ga, (gpuarr_genetic_fitness){0});
    for (int i = 0; i < ga->parameters.count; i++)
        gpuarr_genetic_release_parameter(&ga->parameters.items[i]);
    GPUARR_LIST_FREE(ga->parameters);
    gpuarr_context_release(ga->ctx);
    free(ga);
}

gpuarr_status gpuarr_genetic_check_idle(const char *operation, const gpuarr_genetic *ga)
{
    if (!ga)
        return gpuarr_pass_error(operation);
    if (ga->is_running)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the optimiser is running", operation);
    return GPUARR_OK;
}

/* Callbacks */

static gpuarr_status check_callback(const char *operation, const gpuarr_genetic *ga, bool is_given)
{
    GPUARR_TRY(gpuarr_genetic_check_idle(operation, ga));
    return is_given ? GPUARR_OK
                    : GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the callback is NULL", operation);
}

void gpuarr_genetic_replace_fitness(gpuarr_genetic *ga, gpuarr_genetic_fitness fitness)
{
    if (ga->fitness.release)
        ga->fitness.release(ga->fitness.user);
    ga->fitness = fitness;
}

gpuarr_status gpuarr_genetic_set_fitness_batch(gpuarr_genetic *ga, gpuarr_batch_fitness fitness,
                                               void *user)
{
    GPUARR_TRY(check_callback("genetic_set_fitness_batch", ga, fitness != NULL));
    gpuarr_genetic_replace_fitness(ga, (gpuarr_genetic_fitness){.of_batch = fitness, .user = user});
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_fitness(gpuarr_genetic *ga, gpuarr_fitness fitness, void *user)
{
    GPUARR_TRY(check_callback("genetic_set_fitness", ga, fitness != NULL));
    gpuarr_genetic_replace_fitness(ga, (gpuarr_genetic_fitness){.of_one = fitness, .user = user});
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_progress(gpuarr_genetic *ga, gpuarr_generation_callback progress,
                                          void *user)
{
    GPUARR_TRY(check_callback("genetic_set_progress", ga, progress != NULL));
    ga->progress = progress;
    ga->progress_user = user;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_clear_progress(gpuarr_genetic *ga)
{
    GPUARR_TRY(gpuarr_genetic_check_idle("genetic_clear_progress", ga));
    ga->progress = NULL;
    return GPUARR_OK;
}

/* Numbers */

static gpuarr_status check_count(const char *operation, const gpuarr_genetic *ga, int64_t count,
                                 int least)
{
    GPUARR_TRY(gpuarr_genetic_check_idle(operation, ga));
    if (count >= least && count <= LARGEST_COUNT)
        return GPUARR_OK;
    return GPUARR_FAIL(count < least ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                       "%s: expected a number from %d to %d, not %" PRId64, operation, least,
                       LARGEST_COUNT, count);
}

static gpuarr_status check_rate(const char *operation, const gpuarr_genetic *ga, double rate)
{
    GPUARR_TRY(gpuarr_genetic_check_idle(operation, ga));
    if (rate >= 0 && rate <= 1)
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: expected a rate from 0 to 1, not %.15g",
                       operation, rate);
}

gpuarr_status gpuarr_genetic_set_minimize(gpuarr_genetic *ga, bool minimize)
{
    GPUARR_TRY(gpuarr_genetic_check_idle("genetic_set_minimize", ga));
    ga->settings.minimizes = minimize;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_population(gpuarr_genetic *ga, int64_t population)
{
    GPUARR_TRY(check_count("genetic_set_population", ga, population, 2));
    ga->settings.population = population;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_generations(gpuarr_genetic *ga, int64_t generations)
{
    GPUARR_TRY(check_count("genetic_set_generations", ga, generations, 1));
    ga->settings.generations = generations;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_mutation_rate(gpuarr_genetic *ga, double rate)
{
    GPUARR_TRY(check_rate("genetic_set_mutation_rate", ga, rate));
    ga->settings.mutation_rate = rate;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_crossover_rate(gpuarr_genetic *ga, double rate)
{
    GPUARR_TRY(check_rate("genetic_set_crossover_rate", ga, rate));
    ga->settings.crossover_rate = rate;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_elitism(gpuarr_genetic *ga, int64_t count)
{
    GPUARR_TRY(check_count("genetic_set_elitism", ga, count, 0));
    ga->settings.elitism = count;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_tournament_size(gpuarr_genetic *ga, int64_t size)
{
    GPUARR_TRY(check_count("genetic_set_tournament_size", ga, size, 1));
    ga->settings.tournament_size = size;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_target(gpuarr_genetic *ga, double score)
{
    GPUARR_TRY(gpuarr_genetic_check_idle("genetic_set_target", ga));
    ga->settings.target = score;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_batch_size(gpuarr_genetic *ga, int64_t size)
{
    GPUARR_TRY(check_count("genetic_set_batch_size", ga, size, 0));
    ga->settings.batch_size = size;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_seed(gpuarr_genetic *ga, uint64_t seed)
{
    GPUARR_TRY(gpuarr_genetic_check_idle("genetic_set_seed", ga));
    ga->settings.seed = seed;
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_dtype(gpuarr_genetic *ga, gpuarr_dtype dtype)
{
    GPUARR_TRY(gpuarr_genetic_check_idle("genetic_set_dtype", ga));
    const char *name = gpuarr_dtype_name(dtype);
    if (dtype != GPUARR_F32 && dtype != GPUARR_F64)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                           "genetic_set_dtype: expected float32 or float64, not %s",
                           name ? name : "an unknown type");
    ga->settings.dtype = dtype;
    return GPUARR_OK;
}
