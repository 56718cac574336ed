/* What a genetic optimiser holds: its parameters, fitness, settings and results. */
#ifndef GPUARR_OPTIM_GENETIC_GENETIC_H
#define GPUARR_OPTIM_GENETIC_GENETIC_H

#include <gpuarr/genetic.h>

#include "base/error.h"
#include "base/list.h"

/* A value is bred as a gene, which is the same number but for a choice, where it is the index. */
typedef enum gpuarr_gene_kind {
    GPUARR_GENE_FLOAT,
    GPUARR_GENE_INTEGER,
    GPUARR_GENE_CATEGORY,
    GPUARR_GENE_CHOICE,
    GPUARR_GENE_KINDS
} gpuarr_gene_kind;

typedef struct gpuarr_genetic_parameter {
    char *name;
    gpuarr_gene_kind kind;
    bool is_vector;
    int first, length; /* of its values in an individual */
    double low, high;  /* of its genes */
    int option_count;
    char **labels;   /* of a category */
    double *numbers; /* of a choice */
} gpuarr_genetic_parameter;

/* It has one of the two functions, once it is set. */
typedef struct gpuarr_genetic_fitness {
    gpuarr_batch_fitness of_batch;
    gpuarr_fitness of_one;
    void *user;
    void (*release)(void *user); /* or NULL */
} gpuarr_genetic_fitness;

typedef struct gpuarr_genetic_settings {
    bool minimizes;
    int64_t population, generations, elitism;
    int64_t tournament_size, batch_size; /* 0 for what suits the population */
    double mutation_rate;                /* NaN for what suits the parameters */
    double crossover_rate, target;
    uint64_t seed;
    gpuarr_dtype dtype;
} gpuarr_genetic_settings;

/* A device's part in a run. */
typedef struct gpuarr_genetic_share {
    gpuarr_device *device;
    int64_t evaluations;
    double seconds;
} gpuarr_genetic_share;

enum {
    GPUARR_HISTORIES = GPUARR_HISTORY_MEAN + 1
};

typedef struct gpuarr_genetic_results {
    gpuarr_ending ending;
    double best_score;
    double *best;
    GPUARR_LIST(double, 16) histories[GPUARR_HISTORIES];
    GPUARR_LIST(gpuarr_genetic_share, 4) shares;
} gpuarr_genetic_results;

struct gpuarr_genetic {
    gpuarr_context *ctx;
    GPUARR_LIST(gpuarr_genetic_parameter, 8) parameters;
    int width;        /* the values in an individual */
    int option_count; /* of all the parameters */
    gpuarr_genetic_fitness fitness;
    gpuarr_genetic_settings settings;
    gpuarr_generation_callback progress; /* or NULL */
    void *progress_user;
    bool is_running;
    gpuarr_genetic_results results;
};

/* Fails for an optimiser that is NULL or running. */
gpuarr_status gpuarr_genetic_check_idle(const char *operation, const gpuarr_genetic *ga);

/* Releases the fitness that an idle optimiser has, and takes over another. */
void gpuarr_genetic_replace_fitness(gpuarr_genetic *ga, gpuarr_genetic_fitness fitness);

/* The parameter with the first `length` characters of `name`, or NULL. */
const gpuarr_genetic_parameter *gpuarr_genetic_find(const gpuarr_genetic *ga, const char *name,
                                                    size_t length);

void gpuarr_genetic_release_parameter(gpuarr_genetic_parameter *parameter);

/* Frees results, which may be all zeros, and leaves those of no run. */
void gpuarr_genetic_clear_results(gpuarr_genetic_results *results);

#endif
