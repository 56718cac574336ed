/* Whole runs of the genetic optimiser, in float32. The task's text is the population, the length of
 * the vector x, its bound either side of 0, the generations, and then an expression to minimise. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

typedef struct genetic_job {
    bench_job base;
    gpuarr_genetic *ga;
    int length;
} genetic_job;

static void call(bench_job *base)
{
    bench_check(gpuarr_genetic_run(((genetic_job *)base)->ga) == GPUARR_OK);
}

/* The best score, the best individual, and the mean score of each generation. */
static void reply_result(bench_job *base)
{
    const genetic_job *job = (genetic_job *)base;
    call(base);
    const int64_t generations = gpuarr_genetic_generations_done(job->ga);
    const int64_t count = 1 + job->length + generations;
    double *result = bench_allocate((size_t)count * sizeof *result);
    result[0] = gpuarr_genetic_best_score(job->ga);
    memcpy(result + 1, gpuarr_genetic_best(job->ga), (size_t)job->length * sizeof *result);
    memcpy(result + 1 + job->length, gpuarr_genetic_history(job->ga, GPUARR_HISTORY_MEAN),
           (size_t)generations * sizeof *result);
    bench_reply_array(result, GPUARR_F64, 1, &count);
    free(result);
}

static void destroy(bench_job *base)
{
    gpuarr_genetic_free(((genetic_job *)base)->ga);
    free(base);
}

bench_job *bench_genetic_job(const bench_task *task)
{
    char *rest = NULL;
    const int64_t population = strtoll(task->text, &rest, 10);
    const int length = (int)strtol(rest, &rest, 10);
    const double bound = strtod(rest, &rest);
    const int64_t generations = strtoll(rest, &rest, 10);

    gpuarr_genetic *ga = gpuarr_genetic_new(task->ctx);
    bench_check(gpuarr_genetic_add_float_vector(ga, "x", length, -bound, bound) == GPUARR_OK &&
                gpuarr_genetic_set_fitness_expr(ga, rest, 0, NULL, NULL) == GPUARR_OK &&
                gpuarr_genetic_set_minimize(ga, true) == GPUARR_OK &&
                gpuarr_genetic_set_dtype(ga, GPUARR_F32) == GPUARR_OK &&
                gpuarr_genetic_set_population(ga, population) == GPUARR_OK &&
                gpuarr_genetic_set_generations(ga, generations) == GPUARR_OK);

    genetic_job *job = bench_allocate(sizeof *job);
    *job = (genetic_job){
        .base = {.call = call, .reply_result = reply_result, .destroy = destroy},
        .ga = ga,
        .length = length,
    };
    return &job->base;
}
