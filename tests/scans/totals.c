/* cumsum and cumprod against a plain loop, on values whose totals are exact in any order. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../harness/harness.h"

enum {
    FLAT = -99 /* in the place of an axis */
};

static gpuarr *call(const gpuarr *a, bool multiplies, int axis)
{
    if (axis == FLAT)
        return multiplies ? gpuarr_cumprod(a) : gpuarr_cumsum(a);
    return multiplies ? gpuarr_cumprod_axis(a, axis) : gpuarr_cumsum_axis(a, axis);
}

/* CMPLXL, which glibc does not define for clang. */
static long double complex complex_of(long double real, long double imag)
{
    const union {
        long double parts[2];
        long double complex whole;
    } both = {{real, imag}};
    return both.whole;
}

/* Scans `count` elements, `step` apart from `first`. */
static void scan_line(twin *result, const twin *source, bool multiplies, int64_t first,
                      int64_t step, int64_t count)
{
    uint64_t wrapped = multiplies;
    long double complex total = 0;
    for (int64_t at = first; at < first + count * step; at += step) {
        if (number_types[result->dtype].kind == INTEGERS) {
            const uint64_t next = (uint64_t)whole_of(source->values[at]);
            wrapped = multiplies ? wrapped * next : wrapped + next;
            result->values[at] = number_wrap(wrapped, result->dtype);
            continue;
        }
        const long double complex next =
            complex_of(source->values[at], source->imag ? source->imag[at] : 0);
        total = at == first ? next : multiplies ? total * next : total + next;
        result->values[at] = number_cast(creall(total), GPUARR_F64, part_type(result->dtype));
        if (source->imag) {
            result->imag[at] = cimagl(total);
            twin_allow(result, at, 0x1p-100L); /* for the sign of a part that is zero */
        }
    }
}

static void check_scan(const twin *source, bool multiplies, int axis)
{
    const extents shape = axis == FLAT ? (extents){1, {source->size}} : source->shape;
    const int along = axis == FLAT ? 0 : (axis + shape.rank) % shape.rank;
    const gpuarr_dtype dtype = number_types[source->dtype].kind > INTEGERS ? source->dtype
                               : is_unsigned(source->dtype)                ? GPUARR_U64
                                                                           : GPUARR_I64;
    twin *result = twin_new(source->rig, dtype, shape.rank, shape.of);
    int64_t step = 1;
    for (int later = along + 1; later < shape.rank; later++)
        step *= shape.of[later];
    for (int64_t first = 0; first < source->size; first++)
        if (first / step % shape.of[along] == 0)
            scan_line(result, source, multiplies, first, step, shape.of[along]);
    twin_check(twin_bind(result, call(source->array, multiplies, axis), "%s(%s, %d)",
                         multiplies ? "cumprod" : "cumsum", source->text, axis));
}

/* Integers are odd. Other factors are 1, -1, i or -i, with doublings and halvings in turn along
 * every axis, so that products are exact and stay in range. */
static const twin *factors(test_rig *rig, gpuarr_dtype dtype, const extents *shape)
{
    if (number_types[dtype].kind <= INTEGERS)
        return twin_random(rig, dtype, MIX_UNIT, shape->rank, shape->of);
    twin *made = twin_new(rig, dtype, shape->rank, shape->of);
    for (int64_t i = 0; i < made->size; i++) {
        int64_t at[GPUARR_MAX_DIMS];
        extents_unravel(shape, i, at);
        int64_t turn = 0;
        for (int axis = 0; axis < shape->rank; axis++)
            turn += at[axis];
        const uint64_t bits = test_random_bits(&rig->random);
        number *part = made->imag && bits & 2 ? made->imag : made->values;
        part[i] = (bits & 1 ? -1 : 1) * (turn % 2 ? 2 : 0.5L);
    }
    return twin_upload(made);
}

typedef struct problem {
    extents shape;
    int axis;
} problem;

static void check_problem(test_rig *rig, gpuarr_dtype dtype, bool multiplies, const problem *p)
{
    check_scan(multiplies ? factors(rig, dtype, &p->shape)
                          : twin_random(rig, dtype, MIX_SMALL, p->shape.rank, p->shape.of),
               multiplies, p->axis);
    rig_clear(rig);
}

/* Each side of the lengths at which a back end changes its way. */
static const problem problems[] = {
    {{1, {2}}, 0},         {{1, {129}}, FLAT},    {{1, {8192}}, -1},      {{1, {16385}}, 0},
    {{1, {290001}}, FLAT}, {{2, {7001, 3}}, 1},   {{2, {50, 128}}, 1},    {{2, {70, 129}}, -1},
    {{2, {9, 2049}}, 1},   {{2, {35, 8192}}, 1},  {{2, {3, 100003}}, 1},  {{2, {2, 3}}, 0},
    {{2, {140001, 2}}, 0}, {{2, {70, 1100}}, -2}, {{3, {3, 500, 17}}, 1}, {{3, {500, 3, 3}}, 1},
};

START_TEST(every_shape)
{
    test_rig *rig = rig_open(_i, 1);
    for (int i = 0; i < COUNT_OF(problems); i++) {
        check_problem(rig, GPUARR_F32, false, &problems[i]);
        if (rig_is_thorough(rig) || (_i == TEST_CPU_SHAPE && problems[i].shape.rank > 1))
            check_problem(rig, GPUARR_F32, true, &problems[i]);
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_type)
{
    static const problem ways[] = {{{2, {3, 17001}}, 1}, {{2, {301, 20}}, 0}};

    /* A device takes one type for the sums and products along rows, and then along columns. */
    static const gpuarr_dtype samples[TEST_BACKENDS][4] = {
        [TEST_CPU_SHAPE] = {GPUARR_I8, GPUARR_C128, GPUARR_F16, GPUARR_U32},
        [TEST_GPU_SHAPE] = {GPUARR_DTYPE_INVALID, GPUARR_DTYPE_INVALID, GPUARR_BOOL, GPUARR_C64},
    };
    test_rig *rig = rig_open(_i, 2);
    for (gpuarr_dtype dtype = 0; (int)dtype < ALL_DTYPES; dtype++)
        for (int way = 0; way < 4; way++)
            if (rig_is_thorough(rig) || dtype == samples[_i][way])
                check_problem(rig, dtype, way % 2, &ways[way / 2]);
    rig_close(rig);
}
END_TEST

START_TEST(every_layout)
{
    test_rig *rig = rig_open(_i, 3);
    for (layout how = 0; how < LAYOUTS; how++) {
        if (!rig_is_thorough(rig) && how != LAYOUT_OFFSET)
            continue;
        const twin *view = twin_laid_out(rig, GPUARR_F32, MIX_SMALL, how, &(extents){2, {36, 300}});
        check_scan(view, false, FLAT);
        check_scan(view, false, 0);
        check_scan(view, false, 1);
    }
    rig_close(rig);
}
END_TEST

START_TEST(odd_operands)
{
    test_rig *rig = rig_open(TEST_HOST, 4);
    const twin *sources[] = {
        twin_random(rig, GPUARR_U8, MIX_WIDE, SHAPE(3, 1)),
        twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(0, 3)),
        twin_random(rig, GPUARR_I64, MIX_WIDE, SHAPE(40, 5)),
        twin_full(rig, GPUARR_I16, 3, SHAPE(4, 5)),
    };
    for (int multiplies = 0; multiplies < 2; multiplies++) {
        for (int i = 0; i < COUNT_OF(sources); i++)
            for (int axis = -1; axis < 2; axis++)
                check_scan(sources[i], multiplies, axis < 0 ? FLAT : axis);
        check_scan(twin_random(rig, GPUARR_F64, MIX_WIDE, 0, NULL), multiplies, FLAT);
        check_scan(twin_scalar(rig, GPUARR_I64, 7), multiplies, FLAT);
    }
    rig_close(rig);
}
END_TEST

/* Values that a sum or product in blocks gets wrong unless it takes care. */

enum {
    LONG = 600000
};

/* The totals of `rows` rows of floats, which the caller frees. */
static float *totals_of(gpuarr_context *ctx, const float *values, int64_t rows, bool multiplies,
                        int axis)
{
    float *totals = test_alloc(LONG, sizeof *totals);
    const gpuarr *a = gpuarr_from_host(ctx, values, GPUARR_F32, SHAPE(rows, LONG / rows));
    assert_ok(gpuarr_to_host(call(a, multiplies, axis), totals, LONG * sizeof *totals));
    return totals;
}

static float *weights(void)
{
    test_random random = {5};
    float *values = test_alloc(LONG, sizeof *values);
    for (int i = 0; i < LONG; i++)
        values[i] =
            test_random_bits(&random) % 3 ? (float)pow(test_random_real(&random, 0, 1), 9) : 0;
    return values;
}

START_TEST(sums_are_accurate_and_never_fall)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    float *values = weights();
    for (int columns = 1; columns <= 2; columns++) {
        float *totals = totals_of(ctx, values, LONG / columns, false, 0);
        double exact = (double)values[0];
        float plain = values[0];
        double worst = 0;
        double worst_plain = 0;
        for (int i = columns; i < LONG; i += columns) {
            exact += (double)values[i];
            plain += values[i];
            worst = fmax(worst, fabs((double)totals[i] - exact));
            worst_plain = fmax(worst_plain, fabs((double)plain - exact));
            if (values[i] == 0 ? totals[i] != totals[i - columns]
                               : !(totals[i] >= totals[i - columns]))
                ck_abort_msg("%a + %a gave %a", (double)totals[i - columns], (double)values[i],
                             (double)totals[i]);
        }
        ck_assert_double_le(worst, worst_plain);
        free(totals);
    }
    free(values);
    test_assert_ran_on(&before, _i);
}
END_TEST

START_TEST(threads_change_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    float *values = weights();
    static const int row_counts[] = {1, 25, 600};
    for (int i = 0; i < COUNT_OF(row_counts); i++) {
        for (int axis = 0; axis < 2; axis++) {
            assert_ok(gpuarr_set_threads(ctx, 1));
            float *alone = totals_of(ctx, values, row_counts[i], false, axis);
            assert_ok(gpuarr_set_threads(ctx, 3));
            float *shared = totals_of(ctx, values, row_counts[i], false, axis);
            ck_assert_mem_eq(alone, shared, LONG * sizeof *alone);
            free(alone);
            free(shared);
        }
    }
    free(values);
}
END_TEST

START_TEST(special_values)
{
    test_rig *rig = rig_open(_i, 6);
    twin *terms = twin_new(rig, GPUARR_F32, SHAPE(3, 20000));
    for (int64_t i = 0; i < terms->size; i++)
        terms->values[i] = -0.0L;
    terms->values[9000] = (number)INFINITY;
    terms->values[19000] = -(number)INFINITY;
    terms->values[39999] = (number)NAN;
    check_scan(twin_upload(terms), false, 1);

    /* Whole blocks of these overflow, after a zero, or after factors that make up for them. */
    twin *huge = twin_new(rig, GPUARR_F32, SHAPE(2, 20000));
    for (int64_t i = 0; i < 20000; i++) {
        huge->values[i] = (number)i;
        huge->values[20000 + i] = i == 0 ? 0x1p-120L : i < 4 ? 1 : i % 4 < 2 ? 0x1p120L : 0x1p-120L;
    }
    if (rig_is_thorough(rig) || _i == TEST_CPU_SHAPE)
        check_scan(twin_upload(huge), true, 1);
    rig_close(rig);
}
END_TEST

START_TEST(the_language)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a =
        gpuarr_from_host(ctx, (const int8_t[]){100, 100, 2, 3}, GPUARR_I8, SHAPE(2, 2));
    int64_t wide[4] = {0};
    assert_ok(gpuarr_to_host(GPUARR_EXPR(ctx, "cumsum(a)", a), wide, sizeof wide));
    ck_assert(memcmp(wide, ((const int64_t[]){100, 200, 202, 205}), sizeof wide) == 0);
    assert_ok(gpuarr_to_host(GPUARR_EXPR(ctx, "cumprod(a, axis=-2)", a), wide, sizeof wide));
    ck_assert(memcmp(wide, ((const int64_t[]){100, 100, 200, 300}), sizeof wide) == 0);
    int8_t narrow[4] = {0};
    assert_ok(gpuarr_to_host(GPUARR_EXPR(ctx, "cumsum(a, 1, int8)", a), narrow, sizeof narrow));
    ck_assert(memcmp(narrow, ((const int8_t[]){100, -56, 2, 5}), sizeof narrow) == 0);
}
END_TEST

START_TEST(bad_arguments)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(2, 3));
    assert_error(!gpuarr_cumsum(NULL), GPUARR_ERROR_ARGUMENT, "cumsum", "NULL");
    assert_error(!gpuarr_cumprod(gpuarr_cumsum_axis(a, 2)), GPUARR_ERROR_SHAPE, "cumsum: axis 2",
                 "(2, 3)");
    assert_error(!gpuarr_cumprod_axis(a, -3), GPUARR_ERROR_SHAPE, "cumprod: axis -3");
    assert_error(!gpuarr_cumsum(gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(INT64_C(1) << 62))),
                 GPUARR_ERROR_LIMIT, "cumsum", "too large");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scans");
    TCase *shapes = test_case(suite, "shapes");
    tcase_add_loop_test(shapes, every_shape, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_type, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_layout, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, special_values, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(shapes, odd_operands);
    TCase *promises = test_scoped_case(suite, "promises");
    tcase_add_loop_test(promises, sums_are_accurate_and_never_fall, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(promises, threads_change_nothing);
    tcase_add_test(promises, the_language);
    tcase_add_test(promises, bad_arguments);
    return suite;
}
