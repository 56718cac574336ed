/* Planning transforms on the host. By its length, a line is:
 *
 *     short        a lane of one sweep
 *     long         a matrix, whose columns are swept, twiddled and transposed, and swept again
 *     not smooth   a convolution with a chirp, by way of a longer transform (Bluestein's)
 *
 * A long real line is a complex one of half the length, or if that is odd of the same. Nothing
 * depends on the number of threads, so that changes no result. */
#include "host/fft_plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/system.h"

enum {
    LEAST_SIDE = 16 /* of a matrix, so that both of its sweeps fill the widest vectors */
};

int64_t gpuarr_fft_task_count(const gpuarr_fft_plan *plan, const gpuarr_fft_step *step)
{
    const bool is_sweep = step->action == GPUARR_FFT_SWEEP;
    return gpuarr_div_up(step->extent, is_sweep ? plan->problem.loops->lanes : GPUARR_FFT_PIECE);
}

static int64_t bytes_of(const gpuarr_fft_plan *plan, int64_t complex_numbers)
{
    return complex_numbers * 2 * plan->problem.loops->size;
}

static void *new_table(gpuarr_fft_plan *plan, int64_t count)
{
    plan->table_bytes += bytes_of(plan, count);
    return gpuarr_system_allocate((size_t)bytes_of(plan, count));
}

static void put(const gpuarr_fft_plan *plan, void *table, int64_t index, double re, double im)
{
    void *entry = (char *)table + bytes_of(plan, index);
    if (plan->problem.loops->size == sizeof(float))
        memcpy(entry, (const float[]){(float)re, (float)im}, 2 * sizeof(float));
    else
        memcpy(entry, (const double[]){re, im}, 2 * sizeof(double));
}

static void put_root(const gpuarr_fft_plan *plan, void *table, int64_t index, int64_t turn,
                     int64_t period)
{
    double root[2];
    gpuarr_root_of_unity(turn, period, root);
    put(plan, table, index, root[0], root[1]);
}

static gpuarr_fft_step *add(gpuarr_fft_plan *plan, gpuarr_fft_step step)
{
    plan->steps[plan->count] = step;
    return &plan->steps[plan->count++];
}

/* Adds a step that reads the tables of an earlier one. */
static gpuarr_fft_step *repeat(gpuarr_fft_plan *plan, const gpuarr_fft_step *earlier,
                               gpuarr_fft_place from, gpuarr_fft_place to)
{
    gpuarr_fft_step *step = add(plan, *earlier);
    step->from = from;
    step->to = to;
    step->borrows = true;
    return step;
}

/* Radix 8 takes the fewest passes, but two of 4 are better than an 8 and a 2. */
static void choose_radices(uint8_t *radices, int64_t length)
{
    for (int twos = __builtin_ctzll((uint64_t)length); twos > 0;) {
        const int bits = twos == 4 ? 2 : (int)gpuarr_least(twos, 3);
        *radices++ = (uint8_t)(1 << bits);
        length >>= bits;
        twos -= bits;
    }
    for (uint8_t factor = 3; length > 1; factor += 2)
        for (; length % factor == 0; length /= factor)
            *radices++ = factor;
}

static gpuarr_status add_sweep(gpuarr_fft_plan *plan, gpuarr_fft_step sweep)
{
    gpuarr_fft_step *step = add(plan, sweep);
    choose_radices(step->radices, step->length);
    plan->tile_bytes = gpuarr_most(plan->tile_bytes,
                                   bytes_of(plan, (step->length + 1) * plan->problem.loops->lanes));
    step->table = new_table(plan, step->length);
    if (!step->table)
        return gpuarr_failure();
    for (int64_t k = 0; k < step->length; k++)
        put_root(plan, step->table, k, k, step->length);
    return GPUARR_OK;
}

static gpuarr_status add_twiddles(gpuarr_fft_plan *plan, gpuarr_fft_step *step)
{
    const int lanes = plan->problem.loops->lanes;
    const int64_t length = step->length, period = length * step->extent;
    const int64_t tiles = gpuarr_fft_task_count(plan, step);
    step->by_tile = new_table(plan, tiles * length);
    step->by_lane = step->by_tile ? new_table(plan, length * lanes) : NULL;
    if (!step->by_lane)
        return gpuarr_failure();
    for (int64_t tile = 0; tile < tiles; tile++)
        for (int64_t k = 0; k < length; k++)
            put_root(plan, step->by_tile, tile * length + k, tile * lanes * k, period);
    for (int64_t k = 0; k < length; k++)
        for (int lane = 0; lane < lanes; lane++)
            put_root(plan, step->by_lane, k * lanes + lane, k * lane % period, period);
    return GPUARR_OK;
}

/* The shorter side of the squarest matrix with `length` elements. */
static int64_t side_of(int64_t length)
{
    int64_t best = 1;
    for (int64_t side = 2; side <= length / side; side++)
        best = length % side == 0 ? side : best;
    return best;
}

/* Two sweeps, for a smooth length and two different places. */
static gpuarr_status add_matrix(gpuarr_fft_plan *plan, int64_t length, gpuarr_fft_place from,
                                gpuarr_fft_place to)
{
    const int64_t rows = side_of(length), columns = length / rows;
    GPUARR_TRY(add_sweep(plan, (gpuarr_fft_step){GPUARR_FFT_SWEEP, from, to, .length = rows,
                                                 .extent = columns, .writes = GPUARR_FFT_ROWS}));
    GPUARR_TRY(add_twiddles(plan, &plan->steps[plan->count - 1]));
    return add_sweep(
        plan, (gpuarr_fft_step){GPUARR_FFT_SWEEP, to, to, .length = columns, .extent = rows});
}

/* Fills in the chirp, exp(-pi i k^2 / length), and the transform of its conjugate, which is wrapped
 * round so that it is even. `sweeps` are the two that transform it. */
static gpuarr_status fill_chirp(gpuarr_fft_plan *plan, const gpuarr_fft_step *chirp,
                                const gpuarr_fft_step sweeps[2], void *spectrum)
{
    const int64_t length = chirp->length, padded = chirp->extent;
    char *tiles = gpuarr_calloc((size_t)(2 * plan->tile_bytes + bytes_of(plan, padded)), 1);
    if (!tiles)
        return gpuarr_failure();
    char *wrapped = tiles + 2 * plan->tile_bytes;
    for (int64_t k = 0, square = 0; k < length; square = (square + 2 * k++ + 1) % (2 * length)) {
        double root[2];
        gpuarr_root_of_unity(square, 2 * length, root);
        put(plan, chirp->table, k, root[0], root[1]);
        put(plan, wrapped, k, root[0], -root[1]);
        put(plan, wrapped, k > 0 ? padded - k : 0, root[0], -root[1]);
    }
    for (int i = 0; i < 2; i++) {
        gpuarr_fft_run run = {&sweeps[i],
                              i == 0 ? wrapped : spectrum,
                              spectrum,
                              .scale = i == 0 ? 1 : 1 / (double)padded,
                              .lines = sweeps[i].extent,
                              .tiles = tiles};
        plan->problem.loops->tasks[GPUARR_FFT_SWEEP](&run, 0, 0,
                                                     gpuarr_fft_task_count(plan, &sweeps[i]));
    }
    free(tiles);
    return GPUARR_OK;
}

static gpuarr_status add_convolution(gpuarr_fft_plan *plan, int64_t length, gpuarr_fft_place from,
                                     gpuarr_fft_place to)
{
    const gpuarr_fft_place spare = GPUARR_FFT_SPARE, other = GPUARR_FFT_OTHER_SPARE;
    const int64_t padded = gpuarr_smooth_length(2 * length - 1, LEAST_SIDE * LEAST_SIDE / 4);
    plan->spare_bytes = bytes_of(plan, padded);
    const gpuarr_fft_step *chirp =
        add(plan, (gpuarr_fft_step){GPUARR_FFT_MULTIPLY, from, spare, .length = length,
                                    .extent = padded, .table = new_table(plan, length)});
    if (!chirp->table)
        return gpuarr_failure();
    GPUARR_TRY(add_matrix(plan, padded, spare, other));
    const gpuarr_fft_step *sweeps = chirp + 1;
    const gpuarr_fft_step *filter =
        add(plan, (gpuarr_fft_step){GPUARR_FFT_MULTIPLY, other, other, .length = padded,
                                    .extent = padded, .table = new_table(plan, padded)});
    if (!filter->table)
        return gpuarr_failure();
    repeat(plan, &sweeps[0], other, spare)->goes_back = true;
    repeat(plan, &sweeps[1], spare, spare)->goes_back = true;
    repeat(plan, chirp, spare, to)->extent = length;
    return fill_chirp(plan, chirp, sweeps, filter->table);
}

static gpuarr_status add_complex(gpuarr_fft_plan *plan, int64_t length, gpuarr_fft_place from,
                                 gpuarr_fft_place to)
{
    if (gpuarr_is_smooth(length, GPUARR_LARGEST_RADIX))
        return add_matrix(plan, length, from, to);
    return add_convolution(plan, length, from, to);
}

static gpuarr_status add_untangler(gpuarr_fft_plan *plan, gpuarr_fft_step *step)
{
    const int64_t half = step->length;
    step->untangler = new_table(plan, half / 2);
    if (!step->untangler)
        return gpuarr_failure();
    for (int64_t k = 1; k <= half / 2; k++)
        put_root(plan, step->untangler, k - 1, 2 * k + half, 4 * half);
    return GPUARR_OK;
}

static gpuarr_status add_untangling(gpuarr_fft_plan *plan, int64_t half, gpuarr_fft_place from,
                                    gpuarr_fft_place to)
{
    return add_untangler(plan, add(plan, (gpuarr_fft_step){GPUARR_FFT_UNTANGLE, from, to,
                                                           .length = half, .extent = half / 2}));
}

static gpuarr_status add_even_real(gpuarr_fft_plan *plan, int64_t half)
{
    if (plan->problem.kind == GPUARR_TRANSFORM_FROM_REAL) {
        GPUARR_TRY(add_complex(plan, half, GPUARR_FFT_INPUT, GPUARR_FFT_OUTPUT));
        return add_untangling(plan, half, GPUARR_FFT_OUTPUT, GPUARR_FFT_OUTPUT);
    }
    plan->spare_bytes = bytes_of(plan, half);
    GPUARR_TRY(add_untangling(plan, half, GPUARR_FFT_INPUT, GPUARR_FFT_SPARE));
    return add_complex(plan, half, GPUARR_FFT_SPARE, GPUARR_FFT_OUTPUT);
}

static gpuarr_status add_odd_real(gpuarr_fft_plan *plan, int64_t length)
{
    plan->spare_bytes = bytes_of(plan, length);
    add(plan, (gpuarr_fft_step){GPUARR_FFT_WIDEN, GPUARR_FFT_INPUT, GPUARR_FFT_SPARE,
                                .length = length, .extent = length});
    GPUARR_TRY(add_complex(plan, length, GPUARR_FFT_SPARE, GPUARR_FFT_OTHER_SPARE));
    const bool is_inverse = plan->problem.kind == GPUARR_TRANSFORM_TO_REAL;
    add(plan, (gpuarr_fft_step){GPUARR_FFT_NARROW, GPUARR_FFT_OTHER_SPARE, GPUARR_FFT_OUTPUT,
                                .length = length, .extent = is_inverse ? length : length / 2 + 1});
    return GPUARR_OK;
}

/* `points` is the length, or the number of pairs. */
static gpuarr_status add_across(gpuarr_fft_plan *plan, int64_t points)
{
    const gpuarr_fft_problem *problem = &plan->problem;
    const bool has_pairs = points < problem->length;
    gpuarr_fft_form in_time = problem->has_columns ? GPUARR_FFT_COLUMNS : GPUARR_FFT_ROWS;
    gpuarr_fft_form in_frequency = has_pairs ? GPUARR_FFT_UNTANGLED_ROWS : in_time;
    if (gpuarr_transform_is_real(problem->kind) && !has_pairs) {
        in_time = GPUARR_FFT_REAL_ROWS;
        in_frequency = GPUARR_FFT_HALF_ROWS;
    }
    const bool is_inverse = problem->kind == GPUARR_TRANSFORM_TO_REAL;
    plan->is_across = true;
    GPUARR_TRY(add_sweep(plan, (gpuarr_fft_step){GPUARR_FFT_SWEEP, GPUARR_FFT_INPUT,
                                                 GPUARR_FFT_OUTPUT, .length = points,
                                                 .reads = is_inverse ? in_frequency : in_time,
                                                 .writes = is_inverse ? in_time : in_frequency}));
    return has_pairs ? add_untangler(plan, plan->steps) : GPUARR_OK;
}

static gpuarr_status add_steps(gpuarr_fft_plan *plan)
{
    const gpuarr_fft_problem *problem = &plan->problem;
    const int64_t length = problem->length;
    const bool is_real = gpuarr_transform_is_real(problem->kind);
    const int64_t points = is_real && length % 2 == 0 && length > 2 ? length / 2 : length;
    if (gpuarr_is_smooth(length, GPUARR_LARGEST_RADIX) &&
        (problem->has_columns || problem->fills_lanes || side_of(points) < LEAST_SIDE))
        return add_across(plan, points);
    if (!is_real)
        return add_complex(plan, length, GPUARR_FFT_INPUT, GPUARR_FFT_OUTPUT);
    return points < length ? add_even_real(plan, points) : add_odd_real(plan, length);
}

gpuarr_fft_plan *gpuarr_fft_plan_new(const gpuarr_fft_problem *problem)
{
    gpuarr_fft_plan *plan = gpuarr_calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->problem = *problem;
    if (add_steps(plan) == GPUARR_OK)
        return plan;
    gpuarr_fft_plans_free(plan);
    return NULL;
}

void gpuarr_fft_plans_free(gpuarr_fft_plan *plan)
{
    while (plan) {
        for (const gpuarr_fft_step *step = plan->steps; step < plan->steps + plan->count; step++)
            if (!step->borrows) {
                free(step->table);
                free(step->by_tile);
                free(step->by_lane);
                free(step->untangler);
            }
        gpuarr_fft_plan *next = plan->next;
        free(plan);
        plan = next;
    }
}
