/* The composed reductions, against their definitions in long double. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

/* References */

static number count_nonzero(const fibre *elements, number *slack)
{
    number count = *slack = 0;
    for (int64_t i = 0; i < elements->count; i++)
        count += elements->values[i] != 0;
    return count;
}

static number any(const fibre *elements, number *slack)
{
    return count_nonzero(elements, slack) > 0;
}

static number all(const fibre *elements, number *slack)
{
    return count_nonzero(elements, slack) == elements->count;
}

/* One of the harness's reductions, of the elements that are not NaN. */
static number without_nan(const char *name, const fibre *elements, number *slack, number of_none)
{
    number *values = test_alloc(elements->count, sizeof *values);
    fibre rest = {values, 0, 0, elements->dtype};
    for (int64_t i = 0; i < elements->count; i++)
        if (!isnan(elements->values[i]))
            values[rest.count++] = elements->values[i];
    const number result = rest.count ? reduction_named(name)->reference(&rest, slack) : of_none;
    free(values);
    return result;
}

static number nansum(const fibre *elements, number *slack)
{
    return without_nan("sum", elements, slack, 0);
}

static number nanmean(const fibre *elements, number *slack)
{
    return without_nan("mean", elements, slack, NAN);
}

static number nanmin(const fibre *elements, number *slack)
{
    return without_nan("min", elements, slack, NAN);
}

static number nanmax(const fibre *elements, number *slack)
{
    return without_nan("max", elements, slack, NAN);
}

/* The relative error of a pairwise sum of positive terms, which are `ulps` off themselves. float16
 * is computed in float32, and its one rounding is allowed for apart. */
static number sum_error(int64_t count, gpuarr_dtype dtype, int ulps)
{
    const int digits = number_types[dtype == GPUARR_F16 ? GPUARR_F32 : dtype].digits;
    return ldexpl(fminl(count, 16 + log2l(count + 1)) + 2 * ulps, -digits);
}

static number power_norm(const fibre *elements, number *slack, number order)
{
    number total = 0;
    for (int64_t i = 0; i < elements->count; i++)
        total += powl(fabsl(elements->values[i]), order);
    const number result = powl(total, 1 / order);
    *slack = result * sum_error(elements->count, elements->dtype, order == 2 ? 2 : 32) +
             number_ulp(result, elements->dtype);
    return result;
}

static number norm2(const fibre *elements, number *slack)
{
    return power_norm(elements, slack, 2);
}

static number norm5(const fibre *elements, number *slack)
{
    return power_norm(elements, slack, 5);
}

/* Long double holds the exponential of every value that these tests use. */
static number logsumexp(const fibre *elements, number *slack)
{
    number total = 0;
    number largest = 0;
    for (int64_t i = 0; i < elements->count; i++) {
        total += expl(elements->values[i]);
        largest =
            isfinite(elements->values[i]) ? fmaxl(largest, fabsl(elements->values[i])) : largest;
    }
    const number result = logl(total);
    *slack = sum_error(elements->count, elements->dtype, 6) +
             3 * number_ulp(fmaxl(largest, fabsl(result)), elements->dtype);
    return result;
}

/* The calls, where the harness needs another form */

static gpuarr *widened(gpuarr *truths)
{
    ck_assert_int_eq(gpuarr_dtype_of(truths), GPUARR_BOOL);
    gpuarr *result = gpuarr_astype(truths, GPUARR_I64);
    gpuarr_free(truths);
    return result;
}

static gpuarr *any_whole(const gpuarr *a)
{
    return widened(gpuarr_any(a));
}

static gpuarr *any_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return widened(gpuarr_any_axes(a, naxes, axes, keepdims));
}

static gpuarr *all_whole(const gpuarr *a)
{
    return widened(gpuarr_all(a));
}

static gpuarr *all_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return widened(gpuarr_all_axes(a, naxes, axes, keepdims));
}

static gpuarr *norm2_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_norm_axes(a, naxes, axes, keepdims, 2);
}

static gpuarr *norm5_axes(const gpuarr *a, int naxes, const int *axes, bool keepdims)
{
    return gpuarr_norm_axes(a, naxes, axes, keepdims, 5);
}

static const reduction summaries[] = {
    {"any", POSITION, any, any_whole, any_axes, NULL},
    {"all", POSITION, all, all_whole, all_axes, NULL},
    {"count_nonzero", POSITION, count_nonzero, gpuarr_count_nonzero, gpuarr_count_nonzero_axes,
     NULL},
    {"nansum", TOTAL, nansum, gpuarr_nansum, gpuarr_nansum_axes, NULL},
    {"nanmean", MOMENT, nanmean, gpuarr_nanmean, gpuarr_nanmean_axes, NULL},
    {"nanmin", EXTREME, nanmin, gpuarr_nanmin, gpuarr_nanmin_axes, NULL},
    {"nanmax", EXTREME, nanmax, gpuarr_nanmax, gpuarr_nanmax_axes, NULL},
    {"norm", MOMENT, norm2, gpuarr_norm, norm2_axes, NULL},
    {"norm of order 5", MOMENT, norm5, NULL, norm5_axes, NULL},
    {"logsumexp", MOMENT, logsumexp, gpuarr_logsumexp, gpuarr_logsumexp_axes, NULL},
};

static void expect_summaries(const twin *x, reach over)
{
    for (const reduction *op = summaries; op < summaries + COUNT_OF(summaries); op++)
        if (reduction_takes(op, x, over) && (op->of_all || over.axes != EVERY_AXIS))
            rig_expect(x->rig, twin_reduce(op, x, over));
    rig_check(x->rig);
}

START_TEST(every_type_layout_and_axis)
{
    test_rig *rig = rig_open(TEST_HOST, 1);
    for (int i = 0; i < DTYPES * LAYOUTS; i++) {
        const twin *x =
            twin_laid_out(rig, (gpuarr_dtype)(i % DTYPES), i / DTYPES % 2 ? MIX_SMALL : MIX_HOLES,
                          (layout)(i / DTYPES), &(extents){3, {2, 3, 19}});
        expect_summaries(x, (reach){.axes = EVERY_AXIS});
        for (uint32_t axes = 0; axes < 8; axes++)
            expect_summaries(x, (reach){axes, .keepdims = (axes + (uint32_t)i) % 2});
        rig_clear(rig);
    }
    expect_summaries(twin_random(rig, GPUARR_F32, MIX_SMALL, 0, NULL), (reach){.axes = EVERY_AXIS});
    expect_summaries(twin_random(rig, GPUARR_F32, MIX_SMALL, SHAPE(3, 0)), (reach){.axes = 2});
    rig_close(rig);
}
END_TEST

/* Rows of small numbers, of which the first few have what is awkward for a summary. */
static const twin *awkward_rows(test_rig *rig, gpuarr_dtype dtype, int64_t length)
{
    static const struct {
        number most, second, last;
    } rows[] = {{NAN, NAN, NAN},
                {NAN, INFINITY, NAN},
                {-INFINITY, -INFINITY, -INFINITY},
                {-INFINITY, 1, 2},
                {1, INFINITY, -INFINITY},
                {1, 2, NAN},
                {0, 0, 0},
                {0, 0, 1},
                {1000, 999, 1001},
                {-1000, -999, -1001}};
    twin *x = twin_new(rig, dtype, SHAPE(COUNT_OF(rows) + 3, length));
    for (int64_t i = 0; i < x->size; i++) {
        const int64_t row = i / length;
        const int64_t at = i % length;
        x->values[i] = row >= COUNT_OF(rows) ? number_random(&rig->random, dtype, MIX_SMALL)
                       : at == 1             ? rows[row].second
                       : at == length - 1    ? rows[row].last
                                             : rows[row].most;
    }
    return twin_upload(x);
}

START_TEST(awkward_rows_are_summarised)
{
    test_rig *rig = rig_open((test_backend)_i, 2);
    for (int dtype = 0; dtype < DTYPES; dtype++)
        if (rig_is_thorough(rig) ? is_real((gpuarr_dtype)dtype) : dtype == GPUARR_F32)
            expect_summaries(awkward_rows(rig, (gpuarr_dtype)dtype, 300), (reach){.axes = 2});
    rig_close(rig);
}
END_TEST

/* Softmax */

/* SciPy's steps, which decide where infinities give NaN. */
static void expect_softmax(const twin *x, int axis, bool takes_log)
{
    const gpuarr_dtype dtype = number_promote(x->dtype, x->dtype, REALS);
    twin *y = twin_new(x->rig, dtype, 2, x->shape.of);
    const int64_t length = x->shape.of[axis];
    const int64_t step = axis == 0 ? x->shape.of[1] : 1;
    for (int64_t line = 0; line < x->shape.of[1 - axis]; line++) {
        const int64_t first = axis == 0 ? line : line * length;
        const int64_t end = first + length * step;
        number peak = -INFINITY;
        for (int64_t i = first; i < end; i += step)
            peak = isnan(peak) || x->values[i] <= peak ? peak : x->values[i];
        peak = takes_log && !isfinite(peak) ? 0 : peak;
        number total = 0;
        for (int64_t i = first; i < end; i += step)
            total += expl(x->values[i] - peak);
        for (int64_t i = first; i < end; i += step) {
            const number gap = x->values[i] - peak;
            const number value = y->values[i] = takes_log ? gap - logl(total) : expl(gap) / total;
            if (isfinite(value))
                twin_allow(y, i,
                           sum_error(length, dtype, 6) * (takes_log ? 1 : value) +
                               4 * number_ulp(value, dtype));
        }
    }
    gpuarr *array = (takes_log ? gpuarr_log_softmax_axes : gpuarr_softmax_axes)(x->array, 1, &axis);
    twin_check(twin_bind(y, array, "%ssoftmax(%s, %d)", takes_log ? "log_" : "", x->text, axis));
}

START_TEST(softmax_of_awkward_rows)
{
    static const int64_t lengths[] = {300, 3, 4096, 20000};
    test_rig *rig = rig_open((test_backend)_i, 3);
    for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(lengths) : 1); i++) {
        const twin *x = awkward_rows(rig, GPUARR_F32, lengths[i]);
        expect_softmax(x, 1, false);
        expect_softmax(x, 1, true);
    }
    rig_close(rig);
}
END_TEST

START_TEST(softmax_of_every_type_and_layout)
{
    test_rig *rig = rig_open(TEST_HOST, 4);
    for (int i = 0; i < DTYPES * LAYOUTS; i++) {
        const twin *x = twin_laid_out(rig, (gpuarr_dtype)(i % DTYPES), MIX_SMALL,
                                      (layout)(i / DTYPES), &(extents){2, {7, 37}});
        for (int form = 0; form < 4; form++)
            expect_softmax(x, form % 2, form / 2);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(logsumexp_keeps_terms_far_below_the_peak)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const number got = value_of(gpuarr_logsumexp(VECTOR(ctx, GPUARR_F64, -50, 0)));
    ck_assert(number_matches(got, expl(-50), 5 * number_ulp(got, GPUARR_F64), GPUARR_F64));
}
END_TEST

/* Comparisons */

START_TEST(closeness)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *a = VECTOR(ctx, GPUARR_F32, 7, 6, 10, 0.25, INFINITY, INFINITY, 1, NAN, NAN, 1);
    const gpuarr *b =
        VECTOR(ctx, GPUARR_F32, 8, 8, 8, 0, INFINITY, -INFINITY, INFINITY, NAN, 1, NAN);
    const gpuarr *results[] = {gpuarr_isclose(a, b, 0.125, 0.25, false),
                               gpuarr_isclose(b, a, 0.125, 0, true),
                               gpuarr_isclose(a, gpuarr_scalar_int(8), 0.25, 0, false)};
    assert_ok(gpuarr_eval_many(COUNT_OF(results), results));
    assert_values(results[0], 1, 0, 0, 1, 1, 0, 0, 0, 0, 0);
    assert_values(results[1], 0, 0, 0, 0, 1, 0, 0, 1, 0, 0);
    assert_values(results[2], 1, 1, 1, 0, 0, 0, 0, 0, 0, 0);

    const gpuarr *verdicts[] = {gpuarr_allclose(a, a, 0, 0, true),
                                gpuarr_allclose(a, a, 1, 1, false), gpuarr_array_equal(a, a, true),
                                gpuarr_array_equal(a, b, true)};
    assert_ok(gpuarr_eval_many(COUNT_OF(verdicts), verdicts));
    for (int i = 0; i < COUNT_OF(verdicts); i++)
        assert_values(verdicts[i], i % 2 == 0);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

static void refuse_doubles(const char *text, void *explained)
{
    ck_assert_msg(!strstr(text, "float64"), "%s", text);
    *(bool *)explained = true;
}

START_TEST(float32_stays_float32)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *x = gpuarr_reshape(ramp(ctx, GPUARR_F32, 6), SHAPE(2, 3));
    bool explained = false;
    assert_ok(gpuarr_set_explain_callback(ctx, false, refuse_doubles, &explained));
    assert_ok(gpuarr_eval(
        GPUARR_EXPR(ctx,
                    "softmax(x) + log_softmax(x) + logsumexp(x) + nanmean(x) + nanmin(x) + "
                    "norm(x, 0.3, 0) + norm(x, 0, 0) + isclose(x, 1) + isclose(0.1, x)",
                    x)));
    ck_assert(explained);
    assert_ok(gpuarr_clear_explain_callback(ctx));
}
END_TEST

void add_summary_tests(Suite *suite)
{
    TCase *twins = test_case(suite, "summaries");
    tcase_add_test(twins, every_type_layout_and_axis);
    add_for_host_and_gpu(twins, awkward_rows_are_summarised);
    add_for_host_and_gpu(twins, softmax_of_awkward_rows);
    tcase_add_test(twins, softmax_of_every_type_and_layout);

    TCase *values = test_scoped_case(suite, "summary values");
    tcase_add_test(values, logsumexp_keeps_terms_far_below_the_peak);
    add_for_host_and_gpu(values, closeness);
    tcase_add_test(values, float32_stays_float32);
}
