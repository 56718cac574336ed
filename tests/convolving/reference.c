/* Convolution term by term, and comparing with it. */
#include <math.h>
#include <stdlib.h>

#include "../harness/values.h"
#include "suite.h"

static struct {
    gpuarr_context *ctx;
    test_backend backend;
    test_counters before;
    test_random random;
    void *blocks[4096];
    int block_count;
} state;

gpuarr_context *begin_on(test_backend backend)
{
    state.ctx = test_own(test_context(backend));
    state.backend = backend;
    state.before = test_counters_of(state.ctx);
    state.random = (test_random){7};
    return state.ctx;
}

void end_test(void)
{
    test_assert_ran_on(&state.before, state.backend);
    while (state.block_count > 0)
        free(state.blocks[--state.block_count]);
}

void only_in_full(test_backend backend)
{
    if (test_is_device(backend) && !test_full())
        test_skip("it builds too many kernels; set GPUARR_TEST_FULL=1");
}

static void *kept(int64_t count, size_t size)
{
    ck_assert_int_lt(state.block_count, COUNT_OF(state.blocks));
    return state.blocks[state.block_count++] = test_alloc(count + 1, size);
}

double *zeros_for(int64_t count)
{
    return kept(count, sizeof(double));
}

/* Casts are made here, since on a device each would be another kernel. */
static gpuarr *array_of(const double *values, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        count *= shape[i];
    void *data = test_alloc(count, number_types[dtype].size);
    for (int64_t i = 0; i < count; i++)
        number_types[dtype].store(data, i, values[i]);
    gpuarr *a = gpuarr_from_host(state.ctx, data, dtype, rank, shape);
    free(data);
    return a;
}

sample sample_of(gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    const int64_t count = gpuarr_size(gpuarr_zeros(state.ctx, dtype, rank, shape));
    double *values = zeros_for(count);
    for (int64_t i = 0; i < count; i++)
        values[i] = (double)test_random_int(&state.random, -4, 4);
    return (sample){array_of(values, dtype, rank, shape), values};
}

static sample sample_like(const gpuarr *a)
{
    return sample_of(gpuarr_dtype_of(a), gpuarr_ndim(a), gpuarr_shape(a));
}

void remake(sample *s)
{
    const gpuarr *a = s->array;
    s->array = array_of(s->at, gpuarr_dtype_of(a), gpuarr_ndim(a), gpuarr_shape(a));
}

static int64_t along(const axis *a, int64_t window, int64_t tap)
{
    const int64_t pixel = window * a->stride + tap * a->dilation - a->padding;
    return pixel >= 0 && pixel < a->pixels ? pixel : -1;
}

int64_t pixel_under(const problem *p, int64_t window, int64_t tap)
{
    const int64_t row = along(&p->y, window / p->x.windows, tap / p->x.taps);
    const int64_t column = along(&p->x, window % p->x.windows, tap % p->x.taps);
    return row < 0 || column < 0 ? -1 : row * p->x.pixels + column;
}

products products_of(const problem *p, const double *pixels, const double *weights,
                     const double *seeds)
{
    const int64_t area = p->y.pixels * p->x.pixels, windows = p->y.windows * p->x.windows;
    const int64_t taps = p->y.taps * p->x.taps, depth = p->channels / p->groups;
    const products sums = {zeros_for(p->images * p->filters * windows),
                           zeros_for(p->images * p->channels * area),
                           zeros_for(p->filters * depth * taps)};
    for (int64_t r = 0; r < p->images * p->filters * windows; r++) {
        const int64_t image = r / windows / p->filters, filter = r / windows % p->filters;
        const int64_t plane = image * p->channels + filter / (p->filters / p->groups) * depth;
        for (int64_t tap = 0; tap < taps; tap++) {
            const int64_t under = pixel_under(p, r % windows, tap);
            for (int64_t channel = 0; under >= 0 && channel < depth; channel++) {
                const int64_t x = (plane + channel) * area + under;
                const int64_t w = (filter * depth + channel) * taps + tap;
                sums.results[r] += pixels[x] * weights[w];
                sums.of_pixels[x] += seeds[r] * weights[w];
                sums.of_weights[w] += seeds[r] * pixels[x];
            }
        }
    }
    return sums;
}

void expect(const char *what, const gpuarr *a, const double *expected, double tolerance)
{
    ck_assert_msg(a, "%s: %s", what, gpuarr_last_error());
    const int64_t count = gpuarr_size(a);
    ck_assert_msg(count > 0, "%s is empty", what);
    number *elements = values_of(a);
    for (int64_t i = 0; i < count; i++) {
        const double got = (double)elements[i];
        if (!(fabs(got - expected[i]) <= tolerance || got == expected[i] ||
              (isnan(got) && isnan(expected[i]))))
            ck_abort_msg("%s on %s: element %lld of %lld is %g, not %g", what,
                         test_backend_name(state.backend), (long long)i, (long long)count, got,
                         expected[i]);
    }
    free(elements);
}

/* The gradients are linear in the other operand and in the seed, so theirs are the same sums. */
static void check_second(const problem *p, gpuarr_tape *tape, const sample given[3],
                         gpuarr *const first[2], double tolerance)
{
    for (int i = 0; i < 2; i++) {
        const sample probe = sample_like(first[i]);
        const products sums = products_of(p, i == 0 ? probe.at : given[0].at,
                                          i == 0 ? given[1].at : probe.at, given[2].at);
        gpuarr *const others[] = {given[1 - i].array, given[2].array};
        gpuarr *second[2] = {NULL};
        assert_ok(gpuarr_grad_seeded(tape, first[i], probe.array, 2, others, second));
        expect("mixed derivative", second[0], i == 0 ? sums.of_weights : sums.of_pixels, tolerance);
        expect("derivative by the seed", second[1], sums.results, tolerance);
    }
}

void check_bilinear(const problem *p, bilinear apply, const void *how, sample pixels,
                    sample weights, int order, double tolerance)
{
    gpuarr_tape *outer = gpuarr_tape_begin(), *inner = gpuarr_tape_begin();
    for (int i = 0; i < order; i++) {
        assert_ok(gpuarr_tape_watch(i == 0 ? inner : outer, pixels.array));
        assert_ok(gpuarr_tape_watch(i == 0 ? inner : outer, weights.array));
    }
    const gpuarr *results = apply(pixels.array, weights.array, how);
    ck_assert_msg(results, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_size(results), p->images * p->filters * p->y.windows * p->x.windows);
    const sample seed = sample_like(results);
    const products sums = products_of(p, pixels.at, weights.at, seed.at);
    expect("result", results, sums.results, tolerance);

    gpuarr *first[2] = {NULL};
    if (order >= 2)
        assert_ok(gpuarr_tape_watch(outer, seed.array));
    if (order >= 1) {
        gpuarr *const both[] = {pixels.array, weights.array};
        assert_ok(gpuarr_grad_seeded(inner, results, seed.array, 2, both, first));
        expect("pixels' gradient", first[0], sums.of_pixels, tolerance);
        expect("weights' gradient", first[1], sums.of_weights, tolerance);
    }
    if (order >= 2)
        check_second(p, outer, (const sample[]){pixels, weights, seed}, first, tolerance);
    assert_ok(gpuarr_tape_end(inner));
    assert_ok(gpuarr_tape_end(outer));
}
