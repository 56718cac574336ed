/* The parameters of a genetic optimiser, as the arrays that breeding reads. */
#include <float.h>
#include <gpuarr.h>
#include <math.h>

#include "optim/genetic/evolution.h"

typedef struct range {
    double low, high;
} range;

/* The float32 values of a range; or if it has none, the nearest. */
static range narrowed(range wide)
{
    float low = (float)wide.low;
    float high = (float)wide.high;
    low = low < wide.low ? nextafterf(low, INFINITY) : low;
    high = high > wide.high ? nextafterf(high, -INFINITY) : high;
    return low <= high ? (range){low, high} : (range){(float)wide.low, (float)wide.low};
}

static gpuarr_status check_fits_float32(const gpuarr_genetic_parameter *parameter)
{
    const double low = parameter->low;
    const double high = parameter->high;
    const bool is_float = parameter->kind == GPUARR_GENE_FLOAT;
    if (fmax(-low, high) > (is_float ? FLT_MAX : 1 << FLT_MANT_DIG) || high - low > FLT_MAX)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "float32 cannot hold the %s of '%s', from %.16g to %.16g",
                           is_float ? "range" : "integers", parameter->name, low, high);
    for (int i = 0; parameter->numbers && i < parameter->option_count; i++)
        if (fabs(parameter->numbers[i]) > FLT_MAX)
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "float32 cannot hold the choice %g of '%s'",
                               parameter->numbers[i], parameter->name);
    return GPUARR_OK;
}

/* Fills in both tables, and returns how many numbers there are. */
static int64_t tabulate(const gpuarr_genetic *ga, void *traits, void *numbers)
{
    const gpuarr_dtype dtype = ga->settings.dtype;
    int64_t listed = 0;
    for (int i = 0; i < ga->parameters.count; i++) {
        const gpuarr_genetic_parameter *parameter = &ga->parameters.items[i];
        const range given = {parameter->low, parameter->high};
        const range held = dtype == GPUARR_F32 ? narrowed(given) : given;
        const double column[GPUARR_TRAITS] = {
            [GPUARR_TRAIT_KIND] = parameter->kind,
            [GPUARR_TRAIT_LOW] = held.low,
            [GPUARR_TRAIT_HIGH] = held.high,
            [GPUARR_TRAIT_SPAN] = held.high - held.low + (parameter->kind != GPUARR_GENE_FLOAT),
            [GPUARR_TRAIT_NUMBERS] = (double)listed,
        };
        for (int64_t trait = 0; trait < GPUARR_TRAITS; trait++)
            for (int gene = parameter->first; gene < parameter->first + parameter->length; gene++)
                gpuarr_store_real(traits, dtype, trait * ga->width + gene, column[trait]);
        for (int k = 0; parameter->numbers && k < parameter->option_count; k++)
            gpuarr_store_real(numbers, dtype, listed++, parameter->numbers[k]);
    }
    return listed;
}

gpuarr_status gpuarr_genome_init(gpuarr_genome *genome, const gpuarr_genetic *ga)
{
    const gpuarr_dtype dtype = ga->settings.dtype;
    for (int i = 0; i < ga->parameters.count; i++) {
        if (dtype == GPUARR_F32)
            GPUARR_TRY(check_fits_float32(&ga->parameters.items[i]));
        genome->has[ga->parameters.items[i].kind] = true;
    }

    const size_t size = gpuarr_dtype_size(dtype);
    const size_t trait_count = GPUARR_TRAITS * (size_t)ga->width;
    char *traits = gpuarr_calloc(trait_count + (size_t)ga->option_count, size);
    gpuarr_scope *scope = traits ? gpuarr_scope_begin() : NULL;
    if (scope) {
        char *numbers = traits + trait_count * size;
        const int64_t listed = tabulate(ga, traits, numbers);
        const int64_t shape[] = {GPUARR_TRAITS, ga->width};
        genome->traits = gpuarr_keep(gpuarr_from_host(ga->ctx, traits, dtype, 2, shape));
        genome->numbers = gpuarr_keep(gpuarr_from_host(ga->ctx, numbers, dtype, 1, &listed));
        gpuarr_scope_end(scope, NULL);
    }
    free(traits);
    return genome->traits && genome->numbers ? GPUARR_OK : gpuarr_failure();
}

void gpuarr_genome_release(gpuarr_genome *genome)
{
    gpuarr_free(genome->traits);
    gpuarr_free(genome->numbers);
}

const gpuarr *gpuarr_genome_trait(const gpuarr_genome *genome, gpuarr_trait trait)
{
    return gpuarr_slice_at(genome->traits, 0, trait);
}

const gpuarr *gpuarr_genome_from(const gpuarr_genome *genome, gpuarr_gene_kind kind)
{
    return gpuarr_greater_equal(gpuarr_genome_trait(genome, GPUARR_TRAIT_KIND),
                                gpuarr_scalar(kind));
}

/* The mask is made for each of its two kernels, since sharing it would take a third to store it. */
static const gpuarr *for_choices(const gpuarr_genome *genome, const gpuarr *a, const gpuarr *others)
{
    return gpuarr_where(gpuarr_genome_from(genome, GPUARR_GENE_CHOICE), a, others);
}

const gpuarr *gpuarr_genome_decode(const gpuarr_genome *genome, const gpuarr *genes)
{
    if (!genome->has[GPUARR_GENE_CHOICE])
        return genes;
    const gpuarr *place = gpuarr_add(genes, gpuarr_genome_trait(genome, GPUARR_TRAIT_NUMBERS));
    place = gpuarr_astype(for_choices(genome, place, gpuarr_scalar(0)), GPUARR_I32);
    return for_choices(genome, gpuarr_take(genome->numbers, place), genes);
}
