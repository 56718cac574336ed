/* Puts and adds: each of the ways that a back end has to deal with indices that repeat. */
#include "suite.h"

#include <math.h>
#include <stdlib.h>

#include "../support/driver.h"

/* `turns` rows of `lanes` elements go into `extent` such rows, of which only `used` are named. */
typedef struct problem {
    gpuarr_dtype dtype;
    int64_t extent, used, turns, lanes;
    unsigned quick; /* the devices' shapes that always try it */
} problem;

enum {
    ON_CPU = 1 << TEST_CPU_SHAPE,
    ON_GPU = 1 << TEST_GPU_SHAPE
};

static void solve(test_rig *rig, const problem *p, bool adds)
{
    if (!rig_is_thorough(rig) && !(p->quick >> rig->backend & 1))
        return;
    const number_mix mix = adds && number_types[p->dtype].kind >= REALS ? MIX_SMALL : MIX_WIDE;
    const twin *a = twin_random(rig, p->dtype, mix, SHAPE(p->extent, p->lanes));
    const twin *indices = random_indices(rig, GPUARR_I32, p->used, SHAPE(p->turns));
    const twin *values = twin_random(rig, p->dtype, mix, SHAPE(p->turns, p->lanes));
    gpuarr *result = gpuarr_keep(a->array);
    assert_ok(adds ? gpuarr_add_at(result, indices->array, values->array, 0)
                   : gpuarr_set_index(result, AXES(0), (const gpuarr *[]){indices->array},
                                      values->array));
    expect_written(a, picks_by(a, AXES(0), &indices), values, adds, result);
    rig_expect(rig, a);
    rig_clear(rig);
}

START_TEST(the_last_put_wins)
{
    static const problem problems[] = {
        {GPUARR_F32, 5, 5, 16, 3, ON_CPU},     /* few turns */
        {GPUARR_F32, 50, 50, 3000, 3, ON_GPU}, /* a slot for each place */
        {GPUARR_F32, 50, 1, 3000, 3, ON_GPU},
        {GPUARR_F32, 8000, 300, 1500, 3, ON_GPU},  /* which most places do not need */
        {GPUARR_I16, 90000, 300, 2000, 1, ON_GPU}, /* a hash table */
        {GPUARR_I16, 90000, 90000, 2000, 1, ON_GPU},
        {GPUARR_F32, 7, 7, 40, 2051, 0}, /* threads share out the lanes */
    };
    test_rig *rig = rig_open((test_backend)_i, 11);
    for (int i = 0; i < COUNT_OF(problems); i++)
        solve(rig, &problems[i], false);
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++)
        for (int lanes = 1; lanes <= 4; lanes += 3)
            solve(rig, &(problem){dtype, 30, 30, 70, lanes, 0}, false);
    rig_close(rig);
}
END_TEST

START_TEST(every_add_counts)
{
    static const problem problems[] = {
        {GPUARR_C64, 5, 5, 16, 1, 0}, /* few turns */
        {GPUARR_F32, 5, 5, 16, 3, ON_GPU},
        {GPUARR_I64, 9, 9, 70000, 1, ON_GPU},         /* atomic, with carries, in local memory */
        {GPUARR_I64, 30000, 30000, 70000, 1, ON_GPU}, /* and through a cache */
        {GPUARR_I64, 30000, 2, 70000, 1, ON_GPU},
        {GPUARR_F32, 20, 20, 70000, 1, ON_CPU | ON_GPU}, /* a table for each work-item or thread */
        {GPUARR_F32, 3000, 3000, 4500, 3, ON_CPU | ON_GPU}, /* dealt */
        {GPUARR_F32, 3000, 1, 9000, 3, ON_CPU | ON_GPU},
        {GPUARR_F32, 3000, 40, 9000, 3, ON_CPU | ON_GPU},
        {GPUARR_F32, 300, 300, 9000, 3, ON_GPU},
        {GPUARR_F32, 5000000, 5000000, 600000, 1, 0}, /* groups may share a bucket */
        {GPUARR_F32, 9000, 50, 5000, 600, 0},         /* long rows, which are sorted */
        {GPUARR_F64, 90000, 30, 100, 2, 0},           /* few of many */
        {GPUARR_F32, 7, 7, 40, 2051, 0},
    };
    test_rig *rig = rig_open((test_backend)_i, 12);
    for (int i = 0; i < COUNT_OF(problems); i++)
        solve(rig, &problems[i], true);
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++) {
        solve(rig, &(problem){dtype, 4, 4, 9, 1, 0}, true);
        solve(rig, &(problem){dtype, 4, 4, 90, 1, 0}, true);
        solve(rig, &(problem){dtype, 2000, 20, 700, 1, 0}, true);
    }
    rig_close(rig);
}
END_TEST

START_TEST(work_groups_may_be_small_and_odd)
{
    pretend_device.largest_group = 24;
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 13);
    solve(rig, &(problem){GPUARR_U32, 100, 100, 5000, 1, ON_GPU}, true);
    solve(rig, &(problem){GPUARR_U8, 100, 100, 5000, 1, 0}, true);
    /* Such groups cannot deal, so these are sorted, as long rows are anywhere. */
    solve(rig, &(problem){GPUARR_F32, 300, 300, 450, 35, ON_GPU}, true);
    solve(rig, &(problem){GPUARR_F32, 300, 1, 2048, 35, ON_GPU}, true);
    solve(rig, &(problem){GPUARR_F32, 3000, 40, 9000, 3, 0}, true);
    rig_close(rig);
}
END_TEST

START_TEST(any_view_is_written_along_any_axis)
{
    test_rig *rig = rig_open((test_backend)_i, 14);
    const bool is_thorough = rig_is_thorough(rig);
    const extents shape = {2, {30, 40}};
    for (layout how = 0; how < (is_thorough ? LAYOUTS : 1); how++) {
        for (int i = 0; i < (is_thorough ? 4 : 2); i++) {
            const bool adds = i & 1;
            const int axis = i / 2;
            extents lines = shape;
            lines.of[axis] = 100;
            const twin *a = twin_laid_out(rig, GPUARR_F32, MIX_SMALL, how, &shape);
            const twin *values =
                twin_laid_out(rig, GPUARR_F32, MIX_SMALL, (how + 5) % LAYOUTS, &lines);
            const twin *indices = random_indices(rig, GPUARR_I32, 2, 2, lines.of);
            gpuarr *result = gpuarr_keep(a->array);
            assert_ok((adds ? gpuarr_add_along_axis : gpuarr_put_along_axis)(result, indices->array,
                                                                             values->array, axis));
            expect_written(a, picks_along(a, indices, axis), values, adds, result);
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* Added one by one in float32, the total would be 1% off. */
START_TEST(long_sums_are_accurate_and_repeat_exactly)
{
    enum {
        TERMS = 1 << 20
    };
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    float *terms = test_alloc(TERMS, sizeof *terms);
    int32_t *indices = test_alloc(TERMS, sizeof *indices);
    test_random random = {15};
    double wanted = 0;
    for (int i = 0; i < TERMS; i++)
        wanted += terms[i] = (float)test_random_real(&random, 0.1, 0.1001);
    const gpuarr *at = gpuarr_from_host(ctx, indices, GPUARR_I32, SHAPE(TERMS));
    const gpuarr *values = gpuarr_from_host(ctx, terms, GPUARR_F32, SHAPE(TERMS));
    const test_counters before = test_counters_of(ctx);
    for (int64_t extent = 20; extent <= 60000; extent *= 3000) {
        double sums[2];
        for (int run = 0; run < 2; run++) {
            assert_ok(gpuarr_set_threads(ctx, 1 + 2 * run));
            gpuarr *a = gpuarr_from_host(ctx, indices, GPUARR_F32, SHAPE(extent));
            assert_ok(gpuarr_add_at(a, at, values, 0));
            assert_ok(gpuarr_to_host(a, terms, TERMS));
            sums[run] = terms[0];
        }
        ck_assert(sums[0] == sums[1]);
        ck_assert_double_eq_tol(sums[0], wanted, 2 * FLT_EPSILON * wanted);
    }
    test_assert_ran_on(&before, (test_backend)_i);
    free(terms);
    free(indices);
}
END_TEST

/* Each element has a scale of its own, from the least denormal up, and its terms are small
 * multiples of that, so every sum is exact. Half of the later terms crowd into three elements. */
static void add_at_every_scale(gpuarr_context *ctx, gpuarr_dtype dtype, int least, int most)
{
    enum {
        EXTENT = 5000,
        TERMS = 40000
    };
    double *wanted = test_alloc(EXTENT, sizeof *wanted), *got = test_alloc(EXTENT, sizeof *got);
    double *terms = test_alloc(TERMS, sizeof *terms);
    int32_t *indices = test_alloc(TERMS, sizeof *indices);
    test_random random = {16};
    for (int i = 0; i < EXTENT; i++)
        wanted[i] = ldexp(3, least + i % (most - least));
    gpuarr *a = gpuarr_astype(gpuarr_from_host(ctx, wanted, GPUARR_F64, SHAPE(EXTENT)), dtype);
    for (int i = 0; i < TERMS; i++) {
        const int at = indices[i] =
            i > TERMS / 2 && i % 2 ? i % 3 * 100 : (int)test_random_real(&random, 0, EXTENT);
        terms[i] = ldexp(floor(test_random_real(&random, -99, 99)), least + at % (most - least));
        wanted[at] += terms[i];
    }
    assert_ok(gpuarr_add_at(a, gpuarr_from_host(ctx, indices, GPUARR_I32, SHAPE(TERMS)),
                            gpuarr_from_host(ctx, terms, GPUARR_F64, SHAPE(TERMS)), 0));
    assert_ok(gpuarr_to_host(gpuarr_astype(a, GPUARR_F64), got, EXTENT * sizeof *got));
    for (int i = 0; i < EXTENT; i++)
        if (got[i] != wanted[i])
            ck_abort_msg("element %d is %a, not %a", i, got[i], wanted[i]);
    free(wanted);
    free(got);
    free(terms);
    free(indices);
}

START_TEST(tiny_sums_are_exact_beside_huge_ones)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    add_at_every_scale(ctx, GPUARR_F64, DBL_MIN_EXP - DBL_MANT_DIG, DBL_MAX_EXP - 20);
    if (_i == TEST_HOST || test_full())
        add_at_every_scale(ctx, GPUARR_F32, FLT_MIN_EXP - FLT_MANT_DIG, FLT_MAX_EXP - 20);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

/* The second limb of a sum of doubles holds what lies far below its largest term. */
START_TEST(doubles_keep_their_last_bits)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    double terms[1 << 14] = {1}, got[5000] = {0};
    int32_t indices[COUNT_OF(terms)] = {0};
    for (int i = 1; i < COUNT_OF(terms); i++) {
        indices[i] = i % 4096;
        terms[i] = i % 4096 == 0 ? -0x1p-53 : 1 + 0x1p-50;
    }
    gpuarr *a = gpuarr_from_host(ctx, got, GPUARR_F64, SHAPE(COUNT_OF(got)));
    assert_ok(gpuarr_add_at(a, gpuarr_from_host(ctx, indices, GPUARR_I32, SHAPE(COUNT_OF(terms))),
                            gpuarr_from_host(ctx, terms, GPUARR_F64, SHAPE(COUNT_OF(terms))), 0));
    assert_ok(gpuarr_to_host(a, got, sizeof got));
    ck_assert(got[0] == 1 - 0x3p-53 && got[1] == 4 + 0x1p-48);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(infinities_and_zeros_survive_the_correction)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    float terms[70000] = {INFINITY, 1, 1, INFINITY, 1, 1, 1, -INFINITY, 0, NAN, 1, 1};
    int32_t indices[COUNT_OF(terms)] = {0, 0, 0, 1, 1, 1, 1, 1, 4, 5, 5, 6};
    for (int i = 12; i < COUNT_OF(terms); i++) {
        terms[i] = -0.0f;
        indices[i] = i % 3;
    }
    const gpuarr *at = gpuarr_from_host(ctx, indices, GPUARR_I32, SHAPE(COUNT_OF(terms)));
    const gpuarr *values = gpuarr_from_host(ctx, terms, GPUARR_F32, SHAPE(COUNT_OF(terms)));
    for (int64_t extent = 20; extent <= 6000; extent *= 300) {
        float got[6000] = {0, 0, -0.0f, -0.0f, -0.0f, 0, -INFINITY};
        gpuarr *a = gpuarr_from_host(ctx, got, GPUARR_F32, SHAPE(extent));
        assert_ok(gpuarr_add_at(a, at, values, 0));
        assert_ok(gpuarr_to_host(a, got, sizeof got));
        ck_assert(got[0] == INFINITY && isnan(got[1]) && isnan(got[5]) && got[6] == -INFINITY);
        ck_assert(got[2] == 0 && signbit(got[2]) && got[3] == 0 && signbit(got[3]));
        ck_assert(got[4] == 0 && !signbit(got[4]));
    }
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(only_a_sole_owner_is_written_in_place)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    gpuarr *a = gpuarr_from_host(ctx, (const float[]){1, 2, 3, 4}, GPUARR_F32, SHAPE(2, 2));
    const gpuarr *indices = gpuarr_from_host(ctx, (const int32_t[]){3, 0}, GPUARR_I32, SHAPE(2));
    const gpuarr *values = gpuarr_from_host(ctx, (const float[]){8, 9}, GPUARR_F32, SHAPE(2));
    const gpuarr *row = gpuarr_slice_at(a, 0, 0);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_put(a, indices, values));
    assert_holds(a, SHAPE(2, 2), 9, 2, 3, 8);
    assert_holds(row, SHAPE(2), 1, 2);
    assert_delta(&before, "updates_in_place", 0);
    for (int i = 0; i < 5; i++)
        assert_ok(gpuarr_put(a, indices, values));
    assert_holds(a, SHAPE(2, 2), 9, 2, 3, 8);
    assert_delta(&before, "updates_in_place", 5);

    /* The values are a view of what is being overwritten. */
    gpuarr *own = gpuarr_slice_at(a, 1, 0);
    assert_ok(gpuarr_put(a, indices, own));
    gpuarr_free(own);
    assert_holds(a, SHAPE(2, 2), 3, 2, 3, 9);
    assert_delta(&before, "updates_in_place", 5);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(masks_are_written_through)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *a = evaluate(ctx, "array([[1, 2], [3, 4], [5, 6]], int8)");
    const gpuarr *odd = GPUARR_EXPR(ctx, "a % 2 == 1", a);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_set_mask(a, odd, gpuarr_scalar(-1.5)));
    ck_assert_int_eq(test_launches(&before), 0);
    ck_assert_int_eq(gpuarr_dtype_of(a), GPUARR_I8);
    assert_holds(a, SHAPE(3, 2), -1, 2, -1, 4, -1, 6);
    assert_ok(gpuarr_set_mask(a, odd, evaluate(ctx, "[7, 8, 9]")));
    assert_holds(a, SHAPE(3, 2), 7, 2, 8, 4, 9, 6);
    const gpuarr *rows = evaluate(ctx, "[True, False, True]");
    assert_ok(gpuarr_set_mask(a, rows, evaluate(ctx, "[0, 1]")));
    assert_ok(gpuarr_add_at_index(a, AXES(-2), &rows, gpuarr_scalar_int(10)));
    assert_holds(a, SHAPE(3, 2), 10, 11, 8, 4, 10, 11);
}
END_TEST

START_TEST(writes_in_the_language_return_the_new_array)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = evaluate(ctx, "arange(6).reshape(2, 3)");
    assert_holds(GPUARR_EXPR(ctx, "put(a, [0, 1, -1], [7, 8])", a), SHAPE(2, 3), 7, 8, 2, 3, 4, 7);
    assert_holds(GPUARR_EXPR(ctx, "put(a.T, 1, [7, 8])", a), SHAPE(3, 2), 0, 7, 1, 4, 2, 5);
    assert_holds(GPUARR_EXPR(ctx, "put(a, 9, 7, 'clip')", a), SHAPE(2, 3), 0, 1, 2, 3, 4, 7);
    assert_holds(GPUARR_EXPR(ctx, "put(a, [1], [])", a), SHAPE(2, 3), 0, 1, 2, 3, 4, 5);
    assert_holds(GPUARR_EXPR(ctx, "put_along_axis(a, [[2], [0]], 9, 1)", a), SHAPE(2, 3), 0, 1, 9,
                 9, 4, 5);
    assert_holds(GPUARR_EXPR(ctx, "add_along_axis(a, [4, 4], 9, None)", a), SHAPE(2, 3), 0, 1, 2, 3,
                 22, 5);
    assert_holds(GPUARR_EXPR(ctx, "set_index(a, a > 3, 0)", a), SHAPE(2, 3), 0, 1, 2, 3, 0, 0);
    assert_holds(GPUARR_EXPR(ctx, "set_index(a, (1, None, [2, 0]), [[8], [9]])", a), SHAPE(2, 3), 0,
                 1, 2, 9, 4, 8);
    assert_holds(GPUARR_EXPR(ctx, "add_at(a, ([0, 0], slice(1, None)), [10, 20])", a), SHAPE(2, 3),
                 0, 21, 42, 3, 4, 5);
    assert_holds(GPUARR_EXPR(ctx, "add_at(a, 1, 1)", a), SHAPE(2, 3), 0, 1, 2, 4, 5, 6);
    assert_holds(a, SHAPE(2, 3), 0, 1, 2, 3, 4, 5);
}
END_TEST

void add_write_tests(Suite *suite)
{
    TCase *twins = test_case(suite, "writes");
    tcase_add_loop_test(twins, the_last_put_wins, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(twins, every_add_counts, TEST_HOST, TEST_BACKENDS);
    add_for_host_and_gpu(twins, any_view_is_written_along_any_axis);
    tcase_add_test(twins, work_groups_may_be_small_and_odd);
    TCase *values = test_scoped_case(suite, "values");
    tcase_add_loop_test(values, long_sums_are_accurate_and_repeat_exactly, TEST_HOST,
                        TEST_BACKENDS);
    tcase_add_loop_test(values, infinities_and_zeros_survive_the_correction, TEST_HOST,
                        TEST_BACKENDS);
    add_for_host_and_gpu(values, tiny_sums_are_exact_beside_huge_ones);
    add_for_host_and_gpu(values, doubles_keep_their_last_bits);
    add_for_host_and_gpu(values, only_a_sole_owner_is_written_in_place);
    tcase_add_test(values, masks_are_written_through);
    tcase_add_test(values, writes_in_the_language_return_the_new_array);
}
