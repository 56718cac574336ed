/* bincount, histograms, and the edges of equal bins. */
#include "suite.h"

#include <math.h>

static void count(test_rig *rig, gpuarr_dtype dtype, int64_t bins, bool is_weighted)
{
    twin *a = twin_new(rig, dtype, SHAPE(70001));
    for (int64_t i = 0; i < a->size; i++)
        a->values[i] = (number)(i % 3 ? test_random_int(&rig->random, 0, bins - 1) : bins - 1);
    twin_upload(a);
    const twin *weights = twin_random(rig, GPUARR_F64, MIX_SMALL, SHAPE(a->size));
    twin *counts = twin_new(rig, is_weighted ? GPUARR_F64 : GPUARR_I64, SHAPE(bins < 5 ? 5 : bins));
    for (int64_t i = 0; i < a->size; i++)
        counts->values[(int64_t)a->values[i]] += is_weighted ? weights->values[i] : 1;
    twin_check(twin_bind(counts,
                         is_weighted ? gpuarr_bincount_weighted(a->array, weights->array, 5)
                                     : gpuarr_bincount(a->array, 5),
                         "bincount(%.100s)", a->text));
    rig_clear(rig);
}

START_TEST(integers_are_counted_in_few_bins_and_many)
{
    test_rig *rig = rig_open((test_backend)_i, 21);
    count(rig, GPUARR_I32, 3, false);
    count(rig, GPUARR_I32, 50000, false);
    for (gpuarr_dtype dtype = 0; rig_is_thorough(rig) && dtype < (int)DTYPES; dtype++) {
        if (is_real(dtype))
            continue;
        count(rig, dtype, dtype == GPUARR_BOOL ? 2 : 128, false);
        count(rig, dtype, dtype == GPUARR_BOOL ? 2 : 128, true);
    }
    rig_close(rig);
}
END_TEST

/* The last edge that a sample is not below, by a plain search. */
static void expect_histogram(const twin *a, const twin *edges, const twin *weights)
{
    const int64_t bins = edges->size - 1;
    twin *counts = twin_new(a->rig, weights ? weights->dtype : GPUARR_I64, SHAPE(bins));
    for (int64_t i = 0; i < a->size; i++) {
        const number x = a->values[i];
        int64_t bin = bins - 1;
        while (bin >= 0 && !(edges->values[bin] <= x))
            bin--;
        if (bin < 0 || x > edges->values[bins])
            continue;
        counts->values[bin] += weights ? weights->values[i] : 1;
        if (counts->imag && weights)
            counts->imag[bin] += weights->imag[i];
    }
    twin_check(twin_bind(counts,
                         weights ? gpuarr_histogram_weighted(a->array, edges->array, weights->array)
                                 : gpuarr_histogram(a->array, edges->array),
                         "histogram(%.80s, %.80s)", a->text, edges->text));
}

static const twin *edges_of(test_rig *rig, gpuarr_dtype dtype, int count, const number *values)
{
    twin *edges = twin_new(rig, dtype, SHAPE(count));
    for (int i = 0; i < count; i++)
        edges->values[i] = values ? values[i] : (float)(0.1 * (i - 30));
    return twin_upload(edges);
}

START_TEST(samples_fall_on_the_right_side_of_each_edge)
{
    test_rig *rig = rig_open((test_backend)_i, 22);
    const twin *even = edges_of(rig, GPUARR_F32, 101, NULL);
    twin *a = twin_new(rig, GPUARR_F32, SHAPE(101, 6));
    for (int i = 0; i < 101; i++) {
        const float edge = (float)even->values[i];
        const float near[] = {
            nextafterf(edge, -9), edge, nextafterf(edge, 9), NAN, INFINITY, -INFINITY};
        for (int k = 0; k < COUNT_OF(near); k++)
            a->values[6 * i + k] = near[k];
    }
    twin_upload(a);
    static const number uneven[] = {-INFINITY, -2, 0, 0, 0.5, 0.5, 6, INFINITY};
    expect_histogram(a, even, NULL);
    expect_histogram(a, edges_of(rig, GPUARR_F32, 8, uneven), NULL);
    expect_histogram(a, edges_of(rig, GPUARR_F32, 2, uneven + 2), NULL);
    if (rig_is_thorough(rig))
        expect_histogram(a, edges_of(rig, GPUARR_F32, 5, uneven + 1),
                         twin_random(rig, GPUARR_C64, MIX_SMALL, SHAPE(101, 6)));
    rig_close(rig);
}
END_TEST

START_TEST(every_type_and_view_is_binned)
{
    test_rig *rig = rig_open((test_backend)_i, 23);
    static const number steps[] = {0, 1, 3, 100};
    const extents shape = {2, {9, 31}};
    for (gpuarr_dtype dtype = 0; dtype < (int)DTYPES; dtype++) {
        const twin *a = twin_laid_out(rig, dtype, MIX_WIDE, (layout)dtype % LAYOUTS, &shape);
        expect_histogram(a, edges_of(rig, dtype == GPUARR_BOOL ? GPUARR_U8 : dtype, 4, steps),
                         NULL);
        a = twin_laid_out(rig, dtype, MIX_HOLES, LAYOUT_TRANSPOSED, &shape);
        expect_histogram(a, edges_of(rig, GPUARR_F64, 300, NULL),
                         twin_laid_out(rig, GPUARR_F32, MIX_SMALL, LAYOUT_ROW, &shape));
        rig_clear(rig);
    }
    /* Doubles cannot tell these apart. */
    static const number large[] = {0x1p62L, 0x1p62L + 1, 0x1p62L + 2, 0x1p62L + 3};
    expect_histogram(edges_of(rig, GPUARR_I64, 4, large), edges_of(rig, GPUARR_I64, 3, large),
                     NULL);
    rig_close(rig);
}
END_TEST

START_TEST(equal_bins_are_numpys)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_holds(evaluate(ctx, "histogram([1, 2, 2, 5], 2)[0]"), SHAPE(2), 3, 1);
    assert_holds(evaluate(ctx, "histogram([1, 2, 2, 5], 2)[1]"), SHAPE(3), 1, 3, 5);
    assert_holds(evaluate(ctx, "histogram([1, 2, 2, 5], 2, (0, 2))[0]"), SHAPE(2), 0, 3);
    assert_holds(evaluate(ctx, "histogram([1, 2, 2, 5], 2, density=True)[0]"), SHAPE(2), 0.375,
                 0.125);
    assert_holds(evaluate(ctx, "histogram([1, 5], [0, 1, 9], weights=[3, 4])[0]"), SHAPE(2), 0, 7);
    assert_holds(evaluate(ctx, "histogram_bin_edges([3, 3], 2)"), SHAPE(3), 2.5, 3, 3.5);
    assert_holds(evaluate(ctx, "histogram_bin_edges([], 2)"), SHAPE(3), 0, 0.5, 1);
    assert_holds(evaluate(ctx, "histogram([], 2)[0]"), SHAPE(2), 0, 0);
    assert_holds(evaluate(ctx, "bincount([], minlength=2)"), SHAPE(2), 0, 0);
    assert_holds(evaluate(ctx, "bincount(full(3, 1), [1, 2, 4])"), SHAPE(2), 0, 7);

    /* A range that comes from the elements is cut in their type, and one that is given in double.
     */
    const float step = 1.0f / 3;
    assert_holds(evaluate(ctx, "histogram_bin_edges(array([1, 2], float32), 3)"), SHAPE(4), 1,
                 step + 1, 2 * step + 1, 2);
    assert_holds(evaluate(ctx, "histogram_bin_edges(array([1], float32), 3, (1, 2))"), SHAPE(4), 1,
                 (float)(4.0 / 3), (float)(5.0 / 3), 2);
}
END_TEST

void add_bin_tests(Suite *suite)
{
    TCase *twins = test_case(suite, "bins");
    add_for_host_and_gpu(twins, integers_are_counted_in_few_bins_and_many);
    add_for_host_and_gpu(twins, samples_fall_on_the_right_side_of_each_edge);
    add_for_host(twins, every_type_and_view_is_binned);
    tcase_add_test(test_scoped_case(suite, "edges"), equal_bins_are_numpys);
}
