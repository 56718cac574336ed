/* Every reduction against the reference, over types, axes, layouts and awkward sizes; and the
 * accuracy, ties and indices of long ones. */
#include <math.h>
#include <stdlib.h>

#include "harness/harness.h"
#include "harness/values.h"
#include "support/driver.h"

enum {
    /* The reductions that fill one kernel. The other, std, shares its state with var. */
    PACKED = 8
};

static void check_reductions(test_rig *rig, const twin *source, reach over)
{
    for (int i = 0; i < (rig_is_thorough(rig) ? reduction_count : PACKED); i++)
        if (reduction_takes(&reductions[i], source, over))
            rig_expect(rig, twin_reduce(&reductions[i], source, over));
    rig_check(rig);
}

/* Each is a way of its own for some back end. The first few are what a quick run tries. */
static const struct {
    extents shape;
    reach over;
} geometries[] = {
    {{1, {70001}}, {.axes = EVERY_AXIS}},
    {{2, {37, 1031}}, {.axes = 2}},
    {{2, {1031, 37}}, {.axes = 1}},
    {{2, {5003, 8}}, {.axes = 2, .ddof = 1}},
    {{2, {9001, 4}}, {.axes = 1, .keepdims = true}},
    {{3, {11, 13, 17}}, {.axes = 5, .keepdims = true}},
    {{3, {5, 67, 19}}, {.axes = 2}},
    {{2, {3, 40009}}, {.axes = 2}},
    {{2, {3, 9001}}, {.axes = 1, .ddof = 2}},
    {{2, {9001, 3}}, {.axes = 1}},
    {{2, {64, 512}}, {.axes = 1}},
    {{2, {64, 512}}, {.axes = 2}},
    {{2, {129, 257}}, {.axes = 3}},
    {{4, {3, 4, 5, 7}}, {.axes = 10}},
    {{2, {7, 1}}, {.axes = 2, .ddof = 1}},
    {{2, {7, 5}}, {.axes = 0}},
    {{2, {7, 2}}, {.axes = 2, .ddof = 3}},
};

enum {
    QUICK_GEOMETRIES = 7
};

static void check_geometry(test_rig *rig, int geometry, gpuarr_dtype dtype, layout how)
{
    /* With one value repeated, a product would overflow. */
    const bool repeats = how >= LAYOUT_ROW && is_real(dtype);
    const extents *shape = &geometries[geometry].shape;
    const reach over = geometries[geometry].over;
    if (!repeats)
        check_reductions(rig, twin_laid_out(rig, dtype, MIX_UNIT, how, shape), over);
    const twin *source = twin_laid_out(rig, dtype, MIX_SMALL, how, shape);
    for (int i = 0; rig_is_thorough(rig) && i < reduction_count; i++)
        if (reductions[i].of_all != gpuarr_prod || number_types[dtype].kind < REALS)
            rig_expect(rig, twin_reduce(&reductions[i], source, over));
    rig_clear(rig);
}

START_TEST(every_geometry)
{
    test_rig *rig = rig_open((test_backend)_i, 1);
    assert_ok(gpuarr_set_threads(rig->ctx, 3));
    for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(geometries) : QUICK_GEOMETRIES); i++)
        check_geometry(rig, i, GPUARR_F32, LAYOUT_DENSE);
    rig_close(rig);
}
END_TEST

/* In a quick run, the instruction sets share out the geometries, and each shape has a few types. */
START_TEST(every_type)
{
    static const gpuarr_dtype sampled[2][4] = {
        {GPUARR_BOOL, GPUARR_I64, GPUARR_U8, GPUARR_C64},
        {GPUARR_F64, GPUARR_I16, GPUARR_U64, GPUARR_C128},
    };
    test_rig *rig = rig_open((test_backend)_i, 2);
    for (int dtype = 0; rig_is_thorough(rig) && dtype < ALL_DTYPES; dtype++)
        for (int i = 0; dtype != GPUARR_F32 && i < QUICK_GEOMETRIES; i++)
            if (test_full() || (dtype + i) % TEST_CPU_SHAPE == _i)
                check_geometry(rig, i, (gpuarr_dtype)dtype, LAYOUT_DENSE);
    for (int i = 0; !rig_is_thorough(rig) && i < COUNT_OF(sampled[0]); i++)
        check_geometry(rig, 1 + i % 2, sampled[_i - TEST_CPU_SHAPE][i], LAYOUT_DENSE);
    rig_close(rig);
}
END_TEST

START_TEST(every_layout)
{
    test_rig *rig = rig_open((test_backend)_i, 3);
    for (int how = LAYOUT_OFFSET; how < LAYOUTS; how++) {
        const gpuarr_dtype dtype = how >= LAYOUT_ROW ? GPUARR_I32 : GPUARR_F32;
        for (int i = 0; i < QUICK_GEOMETRIES; i++)
            if (rig_is_thorough(rig) || ((how + _i) % 2 == 0 && i == how % QUICK_GEOMETRIES))
                check_geometry(rig, i, dtype, (layout)how);
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_set_of_axes)
{
    test_rig *rig = rig_open((test_backend)_i, 4);
    const twin *source = twin_random(rig, GPUARR_F64, MIX_UNIT, SHAPE(3, 4, 1, 5));
    for (uint32_t axes = 0; axes < 16; axes++) {
        check_reductions(rig, source, (reach){axes, false, 0});
        check_reductions(rig, twin_transpose(source), (reach){axes, true, 1});
    }
    rig_close(rig);
}
END_TEST

START_TEST(lengths_around_every_boundary)
{
    test_rig *rig = rig_open((test_backend)_i, 5);
    for (int64_t power = 4; power <= 1 << 16; power *= 2) {
        for (int64_t length = power - 1; length <= power + 1; length++) {
            const twin *source = twin_random(rig, GPUARR_F32, MIX_UNIT, 1, &length);
            check_reductions(rig, source, (reach){.axes = EVERY_AXIS});
            rig_clear(rig);
        }
    }
    rig_close(rig);
}
END_TEST

/* NaN, infinities and tied extremes, at the ends of a fibre and far apart within it. */
START_TEST(planted_values)
{
    static const double plants[][2] = {
        {NAN, NAN},           {NAN, INFINITY},        {-INFINITY, NAN}, {INFINITY, -INFINITY},
        {INFINITY, INFINITY}, {-INFINITY, -INFINITY}, {4, 4},           {-4, -4},
        {0.0, -0.0},
    };
    test_rig *rig = rig_open((test_backend)_i, 6);
    for (int i = 0; i < 3 * COUNT_OF(plants); i++) {
        const extents *shape = &geometries[i % 3].shape;
        twin *source = twin_new(rig, GPUARR_F32, shape->rank, shape->of);
        for (int64_t at = 0; at < source->size; at++)
            source->values[at] = number_random(&rig->random, GPUARR_F32, MIX_UNIT);
        const int64_t last = source->size - 1;
        const int64_t places[] = {0, 1030, 37 * 1030, last - 1030, last - 37 * 500, last};
        for (int place = i / 3 % 2; place < COUNT_OF(places); place++)
            source->values[places[place]] = plants[i / 3][place % 2];
        check_reductions(rig, twin_upload(source), geometries[i % 3].over);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* The diagonal puts one odd value at every place that a fibre has. */
START_TEST(a_special_value_at_every_place)
{
    static const double plants[] = {NAN, INFINITY, -INFINITY, 4, -4, 0};
    test_rig *rig = rig_open((test_backend)_i, 6);
    for (int i = 0; i < 2 * COUNT_OF(plants); i++) {
        const int64_t side = i % 2 ? 37 : 259;
        twin *source = twin_new(rig, GPUARR_F32, SHAPE(side, side));
        for (int64_t at = 0; at < source->size; at++)
            source->values[at] =
                at % (side + 1) ? number_random(&rig->random, GPUARR_F32, MIX_UNIT) : plants[i / 2];
        twin_upload(source);
        check_reductions(rig, source, (reach){.axes = 1});
        check_reductions(rig, source, (reach){.axes = 2});
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* An array that holds only what a reduction starts from must not be taken for an empty one. */
START_TEST(neutral_values)
{
    test_rig *rig = rig_open((test_backend)_i, 7);
    for (int dtype = 0; dtype < DTYPES; dtype++) {
        const number top = is_real(dtype) ? INFINITY : number_types[dtype].largest;
        const number fills[] = {top, is_real(dtype) ? -top : number_types[dtype].least, 0, -0.0L};
        for (int i = 0; i < 3 + is_real(dtype); i++) {
            twin *source =
                twin_new(rig, (gpuarr_dtype)dtype, SHAPE(dtype == GPUARR_F32 ? 70001 : 1031));
            for (int64_t at = 0; at < source->size; at++)
                source->values[at] = fills[i];
            if (rig_is_thorough(rig) || dtype == GPUARR_F32)
                check_reductions(rig, twin_upload(source), geometries[0].over);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(empty_and_0d_arrays)
{
    test_rig *rig = rig_open((test_backend)_i, 8);
    for (int dtype = 0; dtype < ALL_DTYPES; dtype++) {
        if (!rig_is_thorough(rig) && dtype != GPUARR_F32)
            continue;
        const twin *empty = twin_random(rig, (gpuarr_dtype)dtype, MIX_SMALL, SHAPE(3, 0));
        const twin *single = twin_random(rig, (gpuarr_dtype)dtype, MIX_UNIT, 0, NULL);
        check_reductions(rig, single, (reach){.axes = EVERY_AXIS});
        check_reductions(rig, empty, (reach){.axes = 1});
        check_reductions(rig, empty, (reach){.axes = 2, .keepdims = true});
        if (rig_is_thorough(rig))
            check_reductions(rig, empty, (reach){.axes = EVERY_AXIS});
        for (int i = 0; i < reduction_count; i++)
            if (!reduction_takes(&reductions[i], empty, (reach){.axes = EVERY_AXIS}))
                assert_error(!reductions[i].of_all(empty->array), GPUARR_ERROR_SHAPE,
                             reductions[i].name, "(3, 0)");
    }
    rig_close(rig);
}
END_TEST

START_TEST(each_reduction_closes_a_chain)
{
    test_rig *rig = rig_open((test_backend)_i, 9);
    const twin *a = twin_random(rig, GPUARR_F32, MIX_UNIT, SHAPE(33, 259));
    const twin *b = twin_random(rig, GPUARR_F32, MIX_UNIT, SHAPE(259));
    for (int i = 0; i < reduction_count; i++) {
        for (uint32_t axes = 1; axes <= 3; axes++) {
            if (!rig_is_thorough(rig) && (reductions[i].of_all != gpuarr_std || axes == 3))
                continue;
            const twin *chain = twin_apply(operation_named("div"), OPERANDS(a, b));
            const test_counters before = test_counters_of(rig->ctx);
            twin_check(twin_reduce(&reductions[i], chain, (reach){.axes = axes}));
            ck_assert_int_eq(test_launches(&before), 1);
        }
    }
    rig_close(rig);
}
END_TEST

/* Added one by one in float32, these sums are off by a percent; and the mean of the squares less
 * the square of the mean keeps no digit of these variances. */
START_TEST(long_sums_and_moments_stay_accurate)
{
    test_rig *rig = rig_open((test_backend)_i, 10);
    const int64_t length = 1 << 20;
    twin *source = twin_new(rig, GPUARR_F32, SHAPE(4 * length));
    for (int64_t i = 0; i < source->size; i++)
        source->values[i] = (float)test_random_real(&rig->random, 4000, 4001);
    twin_upload(source);
    const twin *views[] = {source, twin_reshape(source, SHAPE(length, 4)),
                           twin_reshape(source, SHAPE(4, length))};
    for (uint32_t i = 0; i < 3; i++) {
        const reach over = {.axes = i == 0 ? EVERY_AXIS : i};
        rig_expect(rig, twin_reduce(reduction_named("sum"), views[i], over));
        rig_expect(rig, twin_reduce(reduction_named("mean"), views[i], over));
        rig_expect(rig, twin_reduce(reduction_named("std"), views[i], over));
        rig_check(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(results_repeat_with_any_number_of_threads)
{
    test_rig *rig = rig_open((test_backend)_i, 11);
    const twin *x = twin_random(rig, GPUARR_F32, MIX_UNIT, SHAPE(1000003));
    double first[2] = {0};
    for (int threads = 1; threads <= 5; threads++) {
        assert_ok(gpuarr_set_threads(rig->ctx, threads));
        gpuarr_scope *scope = gpuarr_scope_begin();
        const gpuarr *results[] = {gpuarr_sum(x->array), gpuarr_mean(x->array),
                                   gpuarr_std(x->array)};
        assert_ok(gpuarr_eval_many(3, results));
        double now[2] = {(double)value_of(results[0]), (double)value_of(results[2])};
        gpuarr_scope_end(scope, NULL);
        for (int i = 0; i < 2; i++) {
            first[i] = threads == 1 ? now[i] : first[i];
            ck_assert_double_eq(now[i], first[i]);
        }
    }
    rig_close(rig);
}
END_TEST

/* A column plus a row needs no memory. The largest element is the last. */
START_TEST(more_than_2_to_the_32_elements)
{
    enum {
        ROWS = 65537,
        COLUMNS = 65539
    };
    if (test_is_device((test_backend)_i) && real_device.is_llvmpipe)
        test_skip("llvmpipe would take too long");
    gpuarr_context *ctx = test_context((test_backend)_i);
    const test_counters before = test_counters_of(ctx);
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *column = gpuarr_reshape(gpuarr_arange(ctx, 0, ROWS, 1, GPUARR_I32), SHAPE(-1, 1));
    const gpuarr *row = gpuarr_arange(ctx, 0, COLUMNS, 1, GPUARR_I32);
    assert_ok(gpuarr_eval(column));
    assert_ok(gpuarr_eval(row));
    const gpuarr *grid = gpuarr_add(column, row);
    const gpuarr *results[] = {gpuarr_sum(grid), gpuarr_argmax(grid)};
    assert_ok(gpuarr_eval_many(2, results));

    const int64_t size = (int64_t)ROWS * COLUMNS;
    assert_values(results[0], size * (ROWS - 1 + COLUMNS - 1) / 2.0L);
    assert_values(results[1], size - 1);
    test_assert_ran_on(&before, (test_backend)_i);
    gpuarr_scope_end(scope, NULL);
    gpuarr_context_free(ctx);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reductions");
    TCase *shapes = test_case(suite, "shapes");
    tcase_add_loop_test(shapes, every_geometry, 0, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_type, 0, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_layout, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_set_of_axes, TEST_HOST,
                        test_full() ? TEST_BACKENDS : TEST_CPU_SHAPE);
    tcase_add_loop_test(shapes, lengths_around_every_boundary, 0, TEST_BACKENDS);
    tcase_add_loop_test(shapes, empty_and_0d_arrays, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, each_reduction_closes_a_chain, TEST_HOST, TEST_BACKENDS);

    TCase *values = test_case(suite, "values");
    tcase_add_loop_test(values, planted_values, 0, TEST_BACKENDS);
    tcase_add_loop_test(values, a_special_value_at_every_place, 0, TEST_BACKENDS);
    tcase_add_loop_test(values, neutral_values, 0, TEST_BACKENDS);
    tcase_add_loop_test(values, long_sums_and_moments_stay_accurate, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(values, results_repeat_with_any_number_of_threads, TEST_HOST,
                        TEST_BACKENDS);

    tcase_add_loop_test(test_case(suite, "huge"), more_than_2_to_the_32_elements, TEST_HOST,
                        test_full() ? TEST_BACKENDS : TEST_GPU_SHAPE);
    return suite;
}
