/* One run of a genetic optimiser, and its steps. Genes and values are matrices with a row for each
 * individual. A cost is a score, negated unless the run minimises, so that a sort puts the best
 * first and NaN last. The steps make their handles in the caller's scope, and pass on a NULL. */
#ifndef GPUARR_OPTIM_GENETIC_EVOLUTION_H
#define GPUARR_OPTIM_GENETIC_EVOLUTION_H

#include <gpuarr/random.h>

#include "optim/genetic/genetic.h"

/* The rows of a table with a column for each gene. */
typedef enum gpuarr_trait {
    GPUARR_TRAIT_KIND,
    GPUARR_TRAIT_LOW,
    GPUARR_TRAIT_HIGH,
    GPUARR_TRAIT_SPAN,    /* the length of a float's range, or how many values any other has */
    GPUARR_TRAIT_NUMBERS, /* where those of a choice begin */
    GPUARR_TRAITS
} gpuarr_trait;

/* The parameters, as arrays. */
typedef struct gpuarr_genome {
    gpuarr *traits;
    gpuarr *numbers; /* of all the choices */
    bool has[GPUARR_GENE_KINDS];
} gpuarr_genome;

typedef struct gpuarr_evolution {
    gpuarr_genetic *ga;
    gpuarr_genetic_settings settings; /* with nothing left open */
    gpuarr_genome genome;
    gpuarr_generator *generator;
    gpuarr *genes, *order; /* of the last generation, and its rows from the best to the worst */
    void *staged;          /* room for what the host reads, and then any scores that it gives */
    double *individual;    /* room for the values of one */
    double charged_until;  /* by the clock */
} gpuarr_evolution;

/* What a score is multiplied by to give its cost, and the reverse. */
static inline double gpuarr_genetic_sense(const gpuarr_evolution *run)
{
    return run->settings.minimizes ? 1 : -1;
}

/* Element `index` of memory that holds float32 or float64. */
static inline double gpuarr_load_real(const void *reals, gpuarr_dtype dtype, int64_t index)
{
    return dtype == GPUARR_F32 ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

static inline void gpuarr_store_real(void *reals, gpuarr_dtype dtype, int64_t index, double value)
{
    if (dtype == GPUARR_F32)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

/* genome.c */

/* Fails for a parameter that the optimiser's type cannot hold. The genome starts as {0}, and has to
 * be released after a failure too. */
gpuarr_status gpuarr_genome_init(gpuarr_genome *genome, const gpuarr_genetic *ga);
void gpuarr_genome_release(gpuarr_genome *genome);

const gpuarr *gpuarr_genome_trait(const gpuarr_genome *genome, gpuarr_trait trait);

/* Which genes are of a kind, or of one after it. */
const gpuarr *gpuarr_genome_from(const gpuarr_genome *genome, gpuarr_gene_kind kind);

/* The values that genes stand for. */
const gpuarr *gpuarr_genome_decode(const gpuarr_genome *genome, const gpuarr *genes);

/* breed.c */

/* The genes of the next generation, which are random if there has been none. */
gpuarr *gpuarr_genetic_breed(const gpuarr_evolution *run);

/* score.c */

/* The cost of each row of `values`. */
const gpuarr *gpuarr_genetic_costs(gpuarr_evolution *run, const gpuarr *values);

/* Computes an array, and charges the device that has it with the time since the last charge. */
gpuarr_status gpuarr_genetic_compute(gpuarr_evolution *run, const gpuarr *a);

/* The same, and copies it to run->staged. */
gpuarr_status gpuarr_genetic_stage(gpuarr_evolution *run, const gpuarr *a);

#endif
