/* Draws as arrays: their distributions, their views, and how they fuse. */
#include <math.h>
#include <stdlib.h>

#include "../support/driver.h"
#include "suite.h"

/* Distributions. These would find a fault in the definitions, which the model shares. */

enum {
    SAMPLES = 1 << 20,
    BINS = 24
};

/* Pearson's statistic, which passes 71 once in a million times for 23 degrees of freedom. */
static void assert_fits(const int64_t counts[BINS], const double chances[BINS])
{
    double total = 0;
    double statistic = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += (double)counts[bin];
    for (int bin = 0; bin < BINS; bin++)
        statistic += pow((double)counts[bin] - total * chances[bin], 2) / (total * chances[bin]);
    ck_assert_double_lt(statistic, 71);
}

static void assert_even(const int64_t counts[BINS])
{
    double chances[BINS];
    for (int bin = 0; bin < BINS; bin++)
        chances[bin] = 1.0 / BINS;
    assert_fits(counts, chances);
}

/* The bins are a third of a deviation wide, but for the two tails. */
START_TEST(normal_values_fit_the_bell)
{
    const gpuarr_dtype dtype = _i ? GPUARR_F64 : GPUARR_F32;
    gpuarr_generator *generator = gpuarr_generator_new(test_own(test_context(TEST_HOST)), 1, 0);
    number *z = numbers_of(gpuarr_random_normal(generator, 12, 3, dtype, SHAPE(SAMPLES)), dtype);
    int64_t counts[BINS] = {0};
    double chances[BINS];
    for (int i = 0; i < SAMPLES; i++)
        counts[(int)fminl(fmaxl(z[i], 0), BINS - 1)]++;
    double below = 0;
    for (int bin = 0; bin < BINS; bin++) {
        chances[bin] = (bin == BINS - 1 ? 1 : erfc((11 - bin) / sqrt(18)) / 2) - below;
        below += chances[bin];
    }
    assert_fits(counts, chances);
    free(z);
    gpuarr_generator_free(generator);
}
END_TEST

/* With only 64 bits, multiples of 3 would be twice as likely as other numbers in this range. */
START_TEST(wide_integers_are_even)
{
    gpuarr_generator *generator = gpuarr_generator_new(test_own(test_context(TEST_HOST)), 2, 0);
    number *x = numbers_of(
        gpuarr_random_integers_uint(generator, 0, 3ULL << 62, false, GPUARR_U64, SHAPE(SAMPLES)),
        GPUARR_U64);
    int64_t counts[BINS] = {0};
    for (int i = 0; i < SAMPLES; i++)
        counts[(uint64_t)x[i] % BINS]++;
    assert_even(counts);
    free(x);
    gpuarr_generator_free(generator);
}
END_TEST

START_TEST(every_order_is_as_likely)
{
    gpuarr_generator *generator = gpuarr_generator_new(test_own(test_context(TEST_HOST)), 3, 0);
    int64_t counts[BINS] = {0};
    for (int i = 0; i < 200 * BINS; i++) {
        int64_t p[4];
        if (gpuarr_to_host(gpuarr_random_permutation(generator, 4), p, sizeof p) != GPUARR_OK)
            ck_abort_msg("%s", gpuarr_last_error());
        counts[6 * p[0] + 2 * (p[1] - (p[1] > p[0])) + (p[2] > p[3])]++;
    }
    assert_even(counts);
    gpuarr_generator_free(generator);
}
END_TEST

/* Views and fusion */

/* Element (row, column) of `view` should be word first + row * down + column * across. */
static void assert_words(const gpuarr *view, model start, int64_t first, int64_t down,
                         int64_t across)
{
    number *got = numbers_of(view, GPUARR_U32);
    const int64_t columns = gpuarr_shape(view)[1];
    for (int64_t i = 0; i < gpuarr_size(view); i++) {
        model twin = start;
        twin.position += (uint64_t)(first + i / columns * down + i % columns * across);
        if (got[i] != model_word(&twin))
            ck_abort_msg("element %lld of the view from %lld is %Lg", (long long)i,
                         (long long)first, got[i]);
    }
    free(got);
}

START_TEST(views_are_computed_alone)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const model start = {5, 6, 7};
    const int64_t side = 1 << 20;
    gpuarr_generator *generator = generator_like(ctx, start);
    const gpuarr *a = gpuarr_random_bits(generator, GPUARR_U32, SHAPE(side, side));
    ck_assert_int_eq(gpuarr_generator_get_position(generator), 7 + side * side);
    gpuarr_generator_free(generator);

    const test_counters before = test_counters_of(ctx);
    assert_words(GPUARR_EXPR(ctx, "a[-30:, 3:602] + 0", a), start, (side - 30) * side + 3, side, 1);
    assert_words(GPUARR_EXPR(ctx, "a.T[40:0:-1, :100:2] + 0", a), start, 40, -1, 2 * side);
    assert_words(GPUARR_EXPR(ctx, "a[9:29, 5:6] + zeros(36, uint32)", a), start, 9 * side + 5, side,
                 0);
    ck_assert_int_eq(test_launches(&before), 3);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(a_loop_of_estimates_takes_one_kernel_and_no_memory)
{
    pretend_device.lack_doubles = true;
    gpuarr_context *ctx = test_own(test_context(_i));
    model twin = {8, 0, 0};
    for (int turn = 0; turn < 4; turn++) {
        const int64_t count = 100000 + 4 * turn;
        twin.seed += 1ULL << 40;
        twin.stream++;
        gpuarr_generator *generator = generator_like(ctx, twin);
        const gpuarr *z =
            gpuarr_random_normal(generator, turn, 1 + turn / 8.0, GPUARR_F32, 1, &count);
        gpuarr_generator_free(generator);
        number wanted = 0;
        for (int64_t i = 0; i < count; i++)
            wanted += fmaxl(
                expl(turn + (1 + turn / 8.0) * model_standard_normal(&twin, GPUARR_F32)) - 2, 0);
        wanted /= count;

        const test_counters before = test_counters_of(ctx);
        double got = 0;
        assert_ok(gpuarr_item(GPUARR_EXPR(ctx, "mean(maximum(exp(z) - 2, 0))", z), &got));
        ck_assert_ldouble_eq_tol(got, wanted, wanted * 1e-5);
        ck_assert_int_eq(test_launches(&before), 1);
        test_assert_ran_on(&before, _i);
        assert_delta(&before, "bytes_uploaded", 0);
        if (turn > 0)
            ck_assert_int_eq(
                test_delta(&before, "kernels_compiled") + test_delta(&before, "cache_hits"), 0);
    }
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
    ck_assert_int_lt(gpuarr_device_memory_peak(device_for(ctx, _i)), 100000);
}
END_TEST

START_TEST(threads_and_long_rows_change_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_ok(gpuarr_set_threads(ctx, 3));
    const model start = {9, 0, 3};
    gpuarr_generator *generator = generator_like(ctx, start);
    assert_words(gpuarr_random_bits(generator, GPUARR_U32, SHAPE(3, 100001)), start, 0, 100001, 1);

    /* Rows that fuse with their reductions are computed whole, and are longer than a block. */
    model twin = {9, 0, (uint64_t)gpuarr_generator_get_position(generator)};
    const gpuarr *a = gpuarr_random_bits(generator, GPUARR_U32, SHAPE(40, 5001));
    assert_words(GPUARR_EXPR(ctx, "minimum(a, max(a, axis=1, keepdims=True))", a), twin, 0, 5001,
                 1);
    gpuarr_generator_free(generator);
}
END_TEST

/* The expression language */

static void assert_same(gpuarr_context *ctx, const char *text, const gpuarr *wanted)
{
    const gpuarr *got = gpuarr_expr(ctx, text, 0, NULL, NULL);
    const gpuarr_dtype dtype = gpuarr_dtype_of(wanted);
    number *ours = numbers_of(got, dtype);
    number *theirs = numbers_of(wanted, dtype);
    ck_assert_int_eq(gpuarr_ndim(got), gpuarr_ndim(wanted));
    for (int axis = 0; axis < gpuarr_ndim(got); axis++)
        ck_assert_int_eq(gpuarr_shape(got)[axis], gpuarr_shape(wanted)[axis]);
    for (int64_t i = 0; i < gpuarr_size(got); i++)
        ck_assert_msg(ours[i] == theirs[i], "%s has %Lg, not %Lg", text, ours[i], theirs[i]);
    free(ours);
    free(theirs);
}

/* The generator goes back to the start before `call`. */
#define ASSERT_SAME(text, call)           \
    (gpuarr_generator_set_position(g, 5), \
     assert_same(ctx, text "seed=2**64 - 1, stream=3, position=5)", call))

START_TEST(the_language_draws_the_same)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_generator *g = gpuarr_generator_new(ctx, UINT64_MAX, 3);
    ASSERT_SAME("random(", gpuarr_random_uniform(g, 0, 1, GPUARR_F64, 0, NULL));
    ASSERT_SAME("random((2, 3), float16, ",
                gpuarr_random_uniform(g, 0, 1, GPUARR_F16, SHAPE(2, 3)));
    ASSERT_SAME("uniform(-1, 2.5, 4, ", gpuarr_random_uniform(g, -1, 2.5, GPUARR_F64, SHAPE(4)));
    ASSERT_SAME("uniform([1, 1], [[3], [3]], ",
                gpuarr_random_uniform(g, 1, 3, GPUARR_F64, SHAPE(2, 2)));
    ASSERT_SAME("standard_normal(3, ", gpuarr_random_normal(g, 0, 1, GPUARR_F64, SHAPE(3)));
    ASSERT_SAME("normal(scale=2, size=0, ", gpuarr_random_normal(g, 0, 2, GPUARR_F64, SHAPE(0)));
    ASSERT_SAME("normal([4, 4], 2, (3, 2), dtype=float32, ",
                gpuarr_random_normal(g, 4, 2, GPUARR_F32, SHAPE(3, 2)));
    ASSERT_SAME("integers(9, size=20, ",
                gpuarr_random_integers(g, 0, 9, false, GPUARR_I64, SHAPE(20)));
    ASSERT_SAME("integers(-2, 2, 20, int8, True, ",
                gpuarr_random_integers(g, -2, 3, false, GPUARR_I8, SHAPE(20)));
    ASSERT_SAME("integers(-2**63, 2**63, 3, ",
                gpuarr_random_integers(g, INT64_MIN, INT64_MAX, true, GPUARR_I64, SHAPE(3)));
    ASSERT_SAME("integers(0, 2**64, 3, uint64, ", gpuarr_random_bits(g, GPUARR_U64, SHAPE(3)));
    ASSERT_SAME("random_bits(5, uint32, ", gpuarr_random_bits(g, GPUARR_U32, SHAPE(5)));
    ASSERT_SAME("permutation(9, ", gpuarr_random_permutation(g, 9));
    ASSERT_SAME("permutation([[0, 1, 2, 3, 4]], axis=1, ",
                gpuarr_expand_dims(gpuarr_random_permutation(g, 5), 0));
    gpuarr_generator_free(g);
}
END_TEST

START_TEST(the_language_refuses)
{
    static const struct {
        const char *text;
        gpuarr_status status;
        const char *words;
    } cases[] = {
        {"random(3)", GPUARR_ERROR_SYNTAX, "'seed' is missing"},
        {"random(seed=-1)", GPUARR_ERROR_ARGUMENT, "random: seed: -1 is not from 0"},
        {"random(seed=1, stream=2**64)", GPUARR_ERROR_ARGUMENT, "random: stream: "},
        {"random(seed=1, position=-2)", GPUARR_ERROR_ARGUMENT, "random: the position -2"},
        {"normal(0, -1, seed=1)", GPUARR_ERROR_ARGUMENT, "normal: the deviation -1"},
        {"normal([1, 2], 1, 3, seed=1)", GPUARR_ERROR_SHAPE, "normal: "},
        {"integers(0, seed=1)", GPUARR_ERROR_ARGUMENT, "integers: the range from 0 to 0"},
        {"integers(-1, 2**64, seed=1)", GPUARR_ERROR_ARGUMENT, "more than one type"},
        {"integers(2**63, 2**63, seed=1)", GPUARR_ERROR_ARGUMENT, "is empty"},
        {"permutation(1.5, seed=1)", GPUARR_ERROR_SHAPE, "permutation: axis 0"},
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_error(!gpuarr_expr(ctx, cases[i].text, 0, NULL, NULL), cases[i].status,
                     cases[i].words);
}
END_TEST

void add_use_tests(Suite *suite)
{
    TCase *uses = test_scoped_case(suite, "uses");
    tcase_add_loop_test(uses, normal_values_fit_the_bell, 0, 2);
    tcase_add_test(uses, wide_integers_are_even);
    tcase_add_test(uses, every_order_is_as_likely);
    add_to_cross_section(uses, views_are_computed_alone);
    add_to_cross_section(uses, a_loop_of_estimates_takes_one_kernel_and_no_memory);
    tcase_add_test(uses, threads_and_long_rows_change_nothing);
    tcase_add_test(uses, the_language_draws_the_same);
    tcase_add_test(uses, the_language_refuses);
}
