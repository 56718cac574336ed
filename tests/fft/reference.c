/* Each checked result is a plain sum of its line's elements times roots of unity. */
#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    ROUNDINGS = 8,        /* that a result may be off by, of the typical result's size */
    MOST_TERMS = 1 << 18, /* that are added up for one problem, */
    FEWEST_CHECKS = 24    /* unless that checks fewer results than this */
};

static double tolerance_of(gpuarr_dtype dtype)
{
    return ROUNDINGS * (part_type(dtype) == GPUARR_F32 ? FLT_EPSILON : DBL_EPSILON);
}

gpuarr *noise(gpuarr_context *ctx, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    static test_random random = {7};
    int64_t count = is_complex(dtype) ? 2 : 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    void *data = test_random_data(&random, part_type(dtype), count);
    gpuarr *a = gpuarr_from_host(ctx, data, dtype, rank, shape);
    free(data);
    return a;
}

/* The caller frees them. Reading them launches nothing but what computes them. */
static value *elements_of(const gpuarr *a)
{
    ck_assert_msg(a, "%s", gpuarr_last_error());
    const gpuarr_dtype dtype = gpuarr_dtype_of(a);
    const number_type *part = &number_types[part_type(dtype)];
    void *data = test_alloc(gpuarr_nbytes(a), 1);
    assert_ok(gpuarr_to_host(a, data, (size_t)gpuarr_nbytes(a)));
    value *elements = test_alloc(gpuarr_size(a), sizeof *elements);
    for (int64_t i = 0, size = gpuarr_size(a); i < size; i++)
        elements[i] = is_complex(dtype) ? part->load(data, 2 * i) + I * part->load(data, 2 * i + 1)
                                        : part->load(data, i);
    free(data);
    return elements;
}

gpuarr *transformed(const gpuarr *a, kind which, int axis, int64_t length, gpuarr_fft_norm norm)
{
    static gpuarr *(*const functions[])(const gpuarr *, int, int64_t, gpuarr_fft_norm) = {
        gpuarr_fft_axis, gpuarr_ifft_axis, gpuarr_rfft_axis, gpuarr_irfft_axis};
    return functions[which](a, axis, length, norm);
}

static int64_t extent_of(const problem *p, kind halved)
{
    return p->kind == halved ? p->length / 2 + 1 : p->length;
}

/* Element j of the whole line that begins at `line`. */
static value element(const problem *p, const value *line, int64_t j)
{
    if (p->kind != IRFFT)
        return line[j * p->inner];
    if (j == 0 || 2 * j == p->length)
        return creall(line[j * p->inner]);
    return 2 * j < p->length ? line[j * p->inner] : conjl(line[(p->length - j) * p->inner]);
}

static long double scale_of(const problem *p)
{
    const bool is_inverse = p->kind == IFFT || p->kind == IRFFT;
    if (p->norm == GPUARR_FFT_ORTHO)
        return 1 / sqrtl((long double)p->length);
    return p->norm == (is_inverse ? GPUARR_FFT_BACKWARD : GPUARR_FFT_FORWARD)
               ? 1 / (long double)p->length
               : 1;
}

static void check_results(const problem *p, const value *given, const value *got)
{
    const int64_t n = p->length, from = extent_of(p, IRFFT), to = extent_of(p, RFFT);
    const long double turn = (p->kind == IFFT || p->kind == IRFFT ? 2 : -2) * acosl(-1);
    value *roots = test_alloc(n, sizeof *roots);
    for (int64_t j = 0; j < n; j++)
        roots[j] = cexpl(I * (turn * (long double)j / (long double)n));
    const long double scale = scale_of(p);
    const long double bound = tolerance_of(p->part) * scale * sqrtl((long double)n);
    const int64_t count = p->outer * to * p->inner;
    const int64_t checks = MOST_TERMS / n > FEWEST_CHECKS ? MOST_TERMS / n : FEWEST_CHECKS;
    test_random random = {(uint64_t)count};
    for (int64_t check = 0; check < checks && check < count; check++) {
        const int64_t sample =
            check < 2 ? check * (count - 1) : test_random_int(&random, 0, count - 1);
        const int64_t at = count <= checks ? check : sample, k = at / p->inner % to;
        const value *line = given + at / p->inner / to * from * p->inner + at % p->inner;
        value sum = 0;
        for (int64_t j = 0, index = 0; j < n; j++, index += index + k < n ? k : k - n)
            sum += element(p, line, j) * roots[index];
        if (!(cabsl(got[at] - sum * scale) <= bound))
            ck_abort_msg("kind %d of (%lld, %lld, %lld) in %s: result %lld is off by %Lg, not %Lg",
                         p->kind, (long long)p->outer, (long long)n, (long long)p->inner,
                         gpuarr_dtype_name(p->part), (long long)at, cabsl(got[at] - sum * scale),
                         bound);
    }
    free(roots);
}

/* Results that were not sampled count too: both sides hold the same energy. */
static void check_energy(const problem *p, const value *given, const value *got)
{
    const problem backwards = {p->kind == RFFT ? IRFFT : FFT, .length = p->length,
                               .inner = p->inner};
    const long double gain = scale_of(p) * scale_of(p) * (long double)p->length;
    for (int64_t line = 0; line < p->outer * p->inner; line++) {
        const int64_t matrix = line / p->inner * p->inner, column = line % p->inner;
        long double before = 0, after = 0;
        for (int64_t j = 0; j < p->length; j++) {
            const value x = element(p, given + matrix * extent_of(p, IRFFT) + column, j);
            const value y = element(&backwards, got + matrix * extent_of(p, RFFT) + column, j);
            before += creall(x) * creall(x) + cimagl(x) * cimagl(x);
            after += creall(y) * creall(y) + cimagl(y) * cimagl(y);
        }
        if (!(fabsl(after / (before * gain) - 1) <= 2 * tolerance_of(p->part)))
            ck_abort_msg("kind %d of length %lld: line %lld has %.20Lg of its energy", p->kind,
                         (long long)p->length, (long long)line, after / (before * gain));
    }
}

void check_problem(gpuarr_context *ctx, test_backend backend, problem p)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr_dtype pair = p.part == GPUARR_F32 ? GPUARR_C64 : GPUARR_C128;
    const int64_t extent = extent_of(&p, IRFFT), count = p.outer * extent * p.inner;
    const gpuarr *stored = noise(ctx, p.kind == RFFT ? p.part : pair, SHAPE(p.offset + count));
    const gpuarr *a = gpuarr_reshape(gpuarr_slice_axis(stored, 0, p.offset, GPUARR_NONE, 1),
                                     SHAPE(p.outer, extent, p.inner));
    value *given = elements_of(stored);
    const test_counters before = test_counters_of(ctx);
    const gpuarr *result = transformed(a, p.kind, 1, p.length, p.norm);
    value *got = elements_of(result);
    if (p.length > 1)
        test_assert_ran_on(&before, backend);
    assert_shape(result, p.outer, extent_of(&p, RFFT), p.inner);
    ck_assert_int_eq(gpuarr_dtype_of(result), p.kind == IRFFT ? p.part : pair);
    check_results(&p, given + p.offset, got);
    check_energy(&p, given + p.offset, got);

    value *again = elements_of(transformed(a, p.kind, 1, p.length, p.norm));
    for (int64_t i = 0, size = gpuarr_size(result); i < size; i++)
        if (again[i] != got[i])
            ck_abort_msg("kind %d of length %lld does not repeat", p.kind, (long long)p.length);
    free(again);
    free(given);
    free(got);
    gpuarr_scope_end(scope, NULL);
}

void check_close(int line, const gpuarr *got, const gpuarr *wanted)
{
    value *x = elements_of(got), *y = elements_of(wanted);
    check_shape(__FILE__, line, got, gpuarr_ndim(wanted), gpuarr_shape(wanted));
    long double error = 0, size = 0;
    for (int64_t i = 0; i < gpuarr_size(got); i++) {
        error = hypotl(error, cabsl(x[i] - y[i]));
        size = hypotl(size, cabsl(y[i]));
    }
    ck_assert_msg(size > 0 && error <= tolerance_of(gpuarr_dtype_of(got)) * size,
                  "line %d: off by %Lg in %Lg", line, error, size);
    free(x);
    free(y);
}

void check_complex(int line, const gpuarr *a, int count, const value *wanted)
{
    value *got = elements_of(a);
    ck_assert_int_eq(gpuarr_size(a), count);
    for (int i = 0; i < count; i++)
        ck_assert_msg(got[i] == wanted[i], "line %d: element %d is %Lg%+Lgi", line, i,
                      creall(got[i]), cimagl(got[i]));
    free(got);
}

gpuarr_context *context_for_transforms(test_backend backend)
{
    if (test_is_device(backend))
        test_need_vkfft();
    return test_own(test_context(backend));
}
