/* Selection, crossover and mutation. The last two fuse into one kernel. They use only operations
 * that give the same bits on every back end: no quotient, power or normal draw.
 *
 * C leaves the order of a call's arguments open, so each draw is a statement of its own. */
#include <gpuarr.h>
#include <math.h>

#include "optim/genetic/evolution.h"

/* A gene's luck is 64 random bits, which decide four things. */
enum {
    SIDE_BITS = 1,    /* which parent it comes from */
    CHANCE_BITS = 31, /* whether it mutates */
    SCALE_BITS = 8,   /* the scale of the mutation */
    AMOUNT_BITS = 24, /* and its amount */

    SIDE_AT = 0,
    CHANCE_AT = SIDE_AT + SIDE_BITS,
    SCALE_AT = CHANCE_AT + CHANCE_BITS,
    AMOUNT_AT = SCALE_AT + SCALE_BITS
};

/* How far beyond either parent a child on their line can lie, as a part of their distance. */
static const double reach = 0.5;

static const gpuarr *field(const gpuarr *luck, int at, int bits)
{
    const gpuarr *word = gpuarr_astype(gpuarr_right_shift(luck, gpuarr_scalar_int(at)), GPUARR_U32);
    return gpuarr_bitwise_and(word, gpuarr_scalar_int((INT64_C(1) << bits) - 1));
}

static const gpuarr *trait(const gpuarr_evolution *run, gpuarr_trait which)
{
    return gpuarr_genome_trait(&run->genome, which);
}

static bool has_unordered(const gpuarr_evolution *run)
{
    return run->genome.has[GPUARR_GENE_CATEGORY] || run->genome.has[GPUARR_GENE_CHOICE];
}

static const gpuarr *is_unordered(const gpuarr_evolution *run)
{
    return gpuarr_genome_from(&run->genome, GPUARR_GENE_CATEGORY);
}

/* `x`, but rounded for the genes that are whole numbers. */
static const gpuarr *made_whole(const gpuarr_evolution *run, gpuarr *(*rounding)(const gpuarr *),
                                const gpuarr *x)
{
    if (!run->genome.has[GPUARR_GENE_INTEGER] && !has_unordered(run))
        return x;
    return gpuarr_where(gpuarr_genome_from(&run->genome, GPUARR_GENE_INTEGER), rounding(x), x);
}

static gpuarr *in_range(const gpuarr_evolution *run, const gpuarr *genes)
{
    return gpuarr_clip(genes, trait(run, GPUARR_TRAIT_LOW), trait(run, GPUARR_TRAIT_HIGH));
}

/* 0, 1, 2 and so on: each individual's row. */
static const gpuarr *rows(const gpuarr_evolution *run)
{
    return gpuarr_arange_int(run->ga->ctx, 0, run->settings.population, 1, GPUARR_I32);
}

static const gpuarr *is_elite(const gpuarr_evolution *run)
{
    return gpuarr_less(rows(run), gpuarr_scalar_int(run->settings.elitism));
}

static const gpuarr *scatter(const gpuarr_evolution *run)
{
    const int64_t shape[] = {run->settings.population, run->ga->width};
    const gpuarr *part = gpuarr_random_uniform(run->generator, 0, 1, run->settings.dtype, 2, shape);
    const gpuarr *offset = gpuarr_mul(part, trait(run, GPUARR_TRAIT_SPAN));
    return gpuarr_add(trait(run, GPUARR_TRAIT_LOW), made_whole(run, gpuarr_floor, offset));
}

/* Two matrices: each child's first parent, and its second. Entrants are drawn by their ranks, so
 * the least wins a tournament and no score is looked at. An elite is both its own parents. */
static const gpuarr *select_parents(const gpuarr_evolution *run)
{
    const int64_t population = run->settings.population;
    const int64_t shape[] = {run->settings.tournament_size, 2, population};
    const gpuarr *entrants =
        gpuarr_random_integers(run->generator, 0, population, false, GPUARR_I32, 3, shape);
    entrants = gpuarr_where(is_elite(run), rows(run), entrants);
    const gpuarr *winners = gpuarr_min_axes(entrants, 1, (const int[]){0}, false);
    return gpuarr_take_axis(run->genes, gpuarr_take(run->order, winners), 0);
}

/* Half the children of two parents take each gene from either, which suits parameters that act
 * alone. The others lie on the line through both, which follows a valley in any direction. */
static const gpuarr *cross(const gpuarr_evolution *run, const gpuarr *parents, const gpuarr *luck)
{
    const gpuarr_dtype dtype = run->settings.dtype;
    const double rate = run->settings.crossover_rate;
    const int64_t shape[] = {run->settings.population, 1};
    const gpuarr *lot = gpuarr_random_uniform(run->generator, 0, 1, dtype, 2, shape);
    const gpuarr *along = gpuarr_random_uniform(run->generator, -reach, 1 + reach, dtype, 2, shape);
    const gpuarr *a = gpuarr_slice_at(parents, 0, 0);
    const gpuarr *b = gpuarr_slice_at(parents, 0, 1);

    const gpuarr *takes_b =
        gpuarr_logical_and(gpuarr_less(lot, gpuarr_scalar(rate)), field(luck, SIDE_AT, SIDE_BITS));
    const gpuarr *is_on_line = gpuarr_less(lot, gpuarr_scalar(rate / 2));
    if (has_unordered(run))
        is_on_line = gpuarr_logical_and(is_on_line, gpuarr_logical_not(is_unordered(run)));
    const gpuarr *step = made_whole(run, gpuarr_rint, gpuarr_mul(along, gpuarr_sub(b, a)));
    return gpuarr_where(is_on_line, gpuarr_add(a, step), gpuarr_where(takes_b, b, a));
}

/* 2^-k, for k from 0 to 31. k is the square of a random number, so large scales are likelier. */
static const gpuarr *random_scale(const gpuarr *luck, gpuarr_dtype dtype)
{
    const gpuarr *square = gpuarr_square(field(luck, SCALE_AT, SCALE_BITS));
    const gpuarr *k = gpuarr_right_shift(square, gpuarr_scalar_int(2 * SCALE_BITS - 5));
    const gpuarr *power = gpuarr_right_shift(gpuarr_scalar_int(INT64_C(1) << 31), k);
    return gpuarr_mul(gpuarr_astype(power, dtype), gpuarr_scalar(0x1p-31));
}

static gpuarr *away_from_zero(const gpuarr *x)
{
    return gpuarr_where(gpuarr_less(x, gpuarr_scalar(0)), gpuarr_floor(x), gpuarr_ceil(x));
}

/* A number moves either way by up to its span times a random scale, so that one rate serves both to
 * explore and to refine. A category is drawn again. */
static const gpuarr *mutate(const gpuarr_evolution *run, const gpuarr *genes, const gpuarr *luck)
{
    const gpuarr_dtype dtype = run->settings.dtype;
    const gpuarr *span = trait(run, GPUARR_TRAIT_SPAN);
    const gpuarr *part = gpuarr_mul(gpuarr_astype(field(luck, AMOUNT_AT, AMOUNT_BITS), dtype),
                                    gpuarr_scalar(ldexp(1, -AMOUNT_BITS)));
    const gpuarr *amount = gpuarr_sub(gpuarr_add(part, part), gpuarr_scalar(1));
    const gpuarr *step = gpuarr_mul(gpuarr_mul(amount, random_scale(luck, dtype)), span);
    const gpuarr *mutant = gpuarr_add(genes, made_whole(run, away_from_zero, step));
    if (has_unordered(run))
        mutant = gpuarr_where(is_unordered(run), gpuarr_floor(gpuarr_mul(part, span)), mutant);

    const int64_t odds = llround(ldexp(run->settings.mutation_rate, CHANCE_BITS));
    const gpuarr *hit = gpuarr_less(field(luck, CHANCE_AT, CHANCE_BITS), gpuarr_scalar_int(odds));
    const gpuarr *may_change = gpuarr_logical_not(gpuarr_expand_dims(is_elite(run), 1));
    return gpuarr_where(gpuarr_logical_and(hit, may_change), mutant, genes);
}

gpuarr *gpuarr_genetic_breed(const gpuarr_evolution *run)
{
    if (!run->genes)
        return in_range(run, scatter(run));
    const gpuarr *parents = select_parents(run);
    const gpuarr *luck =
        gpuarr_random_bits(run->generator, GPUARR_U64, 2, gpuarr_shape(run->genes));
    return in_range(run, mutate(run, cross(run, parents, luck), luck));
}
