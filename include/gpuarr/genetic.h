/* A genetic optimiser, whose selection, crossover and mutation are array work.
 *
 * Name the parameters, give a fitness, change any settings, run it, and read the results. An
 * individual is a row of numbers: the values of its parameters, in the order in which they were
 * added. doc/genetic.md defines the algorithm.
 *
 * A call that fails changes nothing, unless it is a run that has begun. While a run lasts, its
 * callbacks may read the results so far, and every call that would change the optimiser fails. */
#ifndef GPUARR_GENETIC_H
#define GPUARR_GENETIC_H

#include <gpuarr/device.h>

/* The most values in an individual, and the most categories or choices of all its parameters. */
#define GPUARR_GENETIC_MAX_VALUES 1048576

GPUARR_BEGIN_DECLS

/* A problem, its settings, and the results of its last run. One thread may use it at a time. */
typedef struct gpuarr_genetic gpuarr_genetic;

/* A new optimiser, which the caller owns and no scope does. It keeps its context alive. NULL only
 * if memory runs out. */
GPUARR_API gpuarr_genetic *gpuarr_genetic_new(gpuarr_context *ctx);

/* Releases an optimiser that is not running. Does nothing for NULL. */
GPUARR_API void gpuarr_genetic_free(gpuarr_genetic *ga);

/* Parameters. These copy their arguments, and drop the results of any earlier run. They fail for a
 * name that is empty or taken, or past GPUARR_GENETIC_MAX_VALUES. */

/* A number from `low` to `high`, both included. Fails if the range is empty or not finite, or if an
 * integer's reaches beyond 2^53 either side of 0. */
GPUARR_API gpuarr_status gpuarr_genetic_add_float(gpuarr_genetic *ga, const char *name, double low,
                                                  double high);
GPUARR_API gpuarr_status gpuarr_genetic_add_integer(gpuarr_genetic *ga, const char *name,
                                                    int64_t low, int64_t high);

/* `length` such numbers, at least one, under one name. */
GPUARR_API gpuarr_status gpuarr_genetic_add_float_vector(gpuarr_genetic *ga, const char *name,
                                                         int length, double low, double high);
GPUARR_API gpuarr_status gpuarr_genetic_add_integer_vector(gpuarr_genetic *ga, const char *name,
                                                           int length, int64_t low, int64_t high);

/* One of `count` categories, which have no order. Its value is the index of its label. Fails if
 * there are none, or a label is empty or repeated. */
GPUARR_API gpuarr_status gpuarr_genetic_add_categorical(gpuarr_genetic *ga, const char *name,
                                                        int count, const char *const *labels);

/* The same for categories that are numbers. Its value is the number, which must be finite. */
GPUARR_API gpuarr_status gpuarr_genetic_add_choice(gpuarr_genetic *ga, const char *name, int count,
                                                   const double *numbers);

/* The fitness, in one of three forms. Each replaces the last. A score of NaN ranks last. */

/* Returns a real score for each row of the matrix `individuals`; or NULL, which fails the run with
 * the thread's error. It is called inside a scope, which frees the handles that it makes. */
typedef const gpuarr *(*gpuarr_batch_fitness)(const gpuarr *individuals, void *user);

GPUARR_API gpuarr_status gpuarr_genetic_set_fitness_batch(gpuarr_genetic *ga,
                                                          gpuarr_batch_fitness fitness, void *user);

/* Returns the score of one individual. It is called on the thread that runs the optimiser. */
typedef double (*gpuarr_fitness)(const double *values, void *user);

GPUARR_API gpuarr_status gpuarr_genetic_set_fitness(gpuarr_genetic *ga, gpuarr_fitness fitness,
                                                    void *user);

/* An expression, in which a parameter's name stands for an array with an element for each
 * individual of a batch, or a row if it is a vector. That is int64 for integers and categories, and
 * a category may be compared with a label: metal == 'tin'. The other arguments are gpuarr_expr's,
 * and are copied. A fault in the text fails the run. */
GPUARR_API gpuarr_status gpuarr_genetic_set_fitness_expr(gpuarr_genetic *ga, const char *text,
                                                         int count, const char *const *names,
                                                         const gpuarr *const *arrays);

/* Settings. Each fails for a value outside the range that is given for it, or a count past 10^9.
 */

/* Whether lower scores are the better ones. At first, higher ones are. */
GPUARR_API gpuarr_status gpuarr_genetic_set_minimize(gpuarr_genetic *ga, bool minimize);

/* The individuals in a generation: 2 to 10^9, and at first 500. */
GPUARR_API gpuarr_status gpuarr_genetic_set_population(gpuarr_genetic *ga, int64_t population);

/* The most generations to score, the random first one included: 1 to 10^9, and at first 200. */
GPUARR_API gpuarr_status gpuarr_genetic_set_generations(gpuarr_genetic *ga, int64_t generations);

/* The chance that each value of a child mutates: 0 to 1. At first it is 1 over the number of
 * values, or 1/2 for one. */
GPUARR_API gpuarr_status gpuarr_genetic_set_mutation_rate(gpuarr_genetic *ga, double rate);

/* The chance that a child has two parents, and not one: 0 to 1, and at first 0.9. */
GPUARR_API gpuarr_status gpuarr_genetic_set_crossover_rate(gpuarr_genetic *ga, double rate);

/* How many of the best pass unchanged into the next generation: from 0, and at first 1. The run
 * fails unless they are fewer than the population. */
GPUARR_API gpuarr_status gpuarr_genetic_set_elitism(gpuarr_genetic *ga, int64_t count);

/* A parent is the best of so many random individuals: from 1, and at first 5, or a smaller
 * population's size. The run fails if they are more than the population. */
GPUARR_API gpuarr_status gpuarr_genetic_set_tournament_size(gpuarr_genetic *ga, int64_t size);

/* Ends a run with the first generation that has a score this good. NaN, as at first, is none. */
GPUARR_API gpuarr_status gpuarr_genetic_set_target(gpuarr_genetic *ga, double score);

/* The most individuals to score at once; or 0, as at first, for all. It changes no result. */
GPUARR_API gpuarr_status gpuarr_genetic_set_batch_size(gpuarr_genetic *ga, int64_t size);

/* At first 0. A seed gives the same run on every back end where the scores are the same. */
GPUARR_API gpuarr_status gpuarr_genetic_set_seed(gpuarr_genetic *ga, uint64_t seed);

/* The type that holds values and scores: GPUARR_F64, as at first, or GPUARR_F32, which is faster
 * and needs no device with doubles. The run fails for a range that it cannot hold, which in float32
 * an integer's beyond 2^24 is. */
GPUARR_API gpuarr_status gpuarr_genetic_set_dtype(gpuarr_genetic *ga, gpuarr_dtype dtype);

/* Called after each generation, and returns whether to go on. */
typedef bool (*gpuarr_generation_callback)(const gpuarr_genetic *ga, void *user);

GPUARR_API gpuarr_status gpuarr_genetic_set_progress(gpuarr_genetic *ga,
                                                     gpuarr_generation_callback progress,
                                                     void *user);
GPUARR_API gpuarr_status gpuarr_genetic_clear_progress(gpuarr_genetic *ga);

/* Evolves a population from the seed, and replaces the results. Fails without a parameter or a
 * fitness, for settings that do not go together, or as the fitness or the array work does. The
 * results are then those of the generations that were finished. */
GPUARR_API gpuarr_status gpuarr_genetic_run(gpuarr_genetic *ga);

/* Results. What a pointer leads to is the optimiser's, and is valid until the optimiser next
 * changes or a generation ends. */

typedef enum gpuarr_ending {
    GPUARR_ENDING_NONE = 0,        /* no run has begun, or it is going on, or it failed */
    GPUARR_ENDING_GENERATIONS = 1, /* it scored them all */
    GPUARR_ENDING_TARGET = 2,      /* it reached the target */
    GPUARR_ENDING_STOPPED = 3      /* the progress callback stopped it before either */
} gpuarr_ending;

/* Why the run ended; GPUARR_ENDING_NONE for NULL. */
GPUARR_API gpuarr_ending gpuarr_genetic_ending(const gpuarr_genetic *ga);

/* How many generations have been scored; -1 for NULL. */
GPUARR_API int64_t gpuarr_genetic_generations_done(const gpuarr_genetic *ga);

/* The score of the best individual of any generation, and all its values. The score is NaN if all
 * were. These and the next three return NaN or NULL and an error until there is a generation. */
GPUARR_API double gpuarr_genetic_best_score(const gpuarr_genetic *ga);
GPUARR_API const double *gpuarr_genetic_best(const gpuarr_genetic *ga);

/* Its value of one parameter, or the values of a vector; and its label of a categorical one. They
 * fail if there is no such parameter. */
GPUARR_API const double *gpuarr_genetic_best_of(const gpuarr_genetic *ga, const char *name);
GPUARR_API const char *gpuarr_genetic_best_label(const gpuarr_genetic *ga, const char *name);

typedef enum gpuarr_history {
    GPUARR_HISTORY_BEST = 0, /* a generation's best score */
    GPUARR_HISTORY_MEAN = 1  /* the mean of its finite scores; NaN if it has none */
} gpuarr_history;

/* A number for each generation that has been scored. */
GPUARR_API const double *gpuarr_genetic_history(const gpuarr_genetic *ga, gpuarr_history history);

/* How many individuals have been scored, and the seconds that the run has taken by the clock,
 * outside the progress callback. -1 for NULL. */
GPUARR_API int64_t gpuarr_genetic_evaluations(const gpuarr_genetic *ga);
GPUARR_API double gpuarr_genetic_seconds(const gpuarr_genetic *ga);

/* Each device that the run has used, which may be the host, counting from 0; NULL, without an
 * error, past the last. */
GPUARR_API gpuarr_device *gpuarr_genetic_device_at(const gpuarr_genetic *ga, int index);

/* The part of those totals that falls to a device or the host. -1 for NULL. */
GPUARR_API int64_t gpuarr_genetic_evaluations_on(const gpuarr_genetic *ga,
                                                 const gpuarr_device *device);
GPUARR_API double gpuarr_genetic_seconds_on(const gpuarr_genetic *ga, const gpuarr_device *device);

GPUARR_END_DECLS

#endif
