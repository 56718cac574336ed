/* searchsorted, unique, median and quantiles. */
#include <math.h>
#include <stdlib.h>

#include "../harness/backends.h"
#include "suite.h"

/* `sorted` has to be in order. */
static const twin *twin_search(const twin *sorted, const twin *values, gpuarr_side side)
{
    twin *result = twin_new(sorted->rig, GPUARR_I64, values->shape.rank, values->shape.of);
    for (int64_t i = 0; i < values->size; i++)
        for (int64_t j = 0; j < sorted->size; j++)
            result->values[i] +=
                compare_elements(sorted, j, values, i) < (side == GPUARR_SIDE_RIGHT);
    return twin_bind(result, gpuarr_searchsorted(sorted->array, values->array, side),
                     "searchsorted(%s, %s, %d)", sorted->text, values->text, (int)side);
}

static const twin *random_sorted(test_rig *rig, gpuarr_dtype dtype, number_mix mix, int64_t length)
{
    const twin *a = twin_random(rig, dtype, mix, 1, &length);
    twin *sorted = twin_new(rig, dtype, 1, &length);
    int64_t *order = stable_order(a, 0, 1, length, false);
    for (int64_t i = 0; i < length; i++)
        twin_copy(sorted, i, a, order[i]);
    free(order);
    return twin_upload(sorted);
}

START_TEST(searchsorted_finds_both_sides)
{
    static const int64_t lengths[] = {1, 2, 3, 8, 300};
    test_rig *rig = rig_open((test_backend)_i, 1);
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++) {
        if (!tries(rig, dtype, GPUARR_C64, GPUARR_F32))
            continue;
        for (int i = 0; i < 2 * COUNT_OF(lengths); i++) {
            const number_mix mix = i % 2 ? MIX_WIDE : MIX_HOLES;
            const twin *sorted = twin_slice(random_sorted(rig, dtype, mix, lengths[i / 2] + 1), 0,
                                            1, GPUARR_NONE, 1);
            const twin *values =
                twin_laid_out(rig, dtype, mix, LAYOUT_OFFSET, &(extents){2, {3, 181}});
            rig_expect(rig, twin_search(sorted, values, GPUARR_SIDE_LEFT));
            rig_expect(rig, twin_search(sorted, values, GPUARR_SIDE_RIGHT));
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(searchsorted_takes_views_and_mixed_types)
{
    test_rig *rig = rig_open(TEST_HOST, 2);
    const twin *sorted = twin_slice(random_sorted(rig, GPUARR_I8, MIX_SMALL, 90), 0, 0, 90, 3);
    for (layout how = 0; how < LAYOUTS; how++)
        rig_expect(
            rig, twin_search(sorted,
                             twin_laid_out(rig, GPUARR_F32, MIX_HOLES, how, &(extents){2, {4, 9}}),
                             GPUARR_SIDE_RIGHT));
    rig_expect(rig, twin_search(sorted, twin_scalar(rig, GPUARR_I64, 1000), GPUARR_SIDE_LEFT));
    rig_expect(rig,
               twin_search(sorted, twin_full(rig, GPUARR_I8, 1, SHAPE(0, 2)), GPUARR_SIDE_LEFT));
    rig_expect(rig, twin_search(twin_slice(sorted, 0, 0, 0, 1), sorted, GPUARR_SIDE_RIGHT));
    rig_expect(rig, twin_search(twin_full(rig, GPUARR_I8, 1, SHAPE(5)), sorted, GPUARR_SIDE_RIGHT));
    rig_close(rig);
}
END_TEST

static bool is_nan_at(const twin *a, int64_t i)
{
    return isnan(a->values[i]) || (a->imag && isnan(a->imag[i]));
}

static void expect_unique(const twin *a)
{
    int64_t *order = stable_order(a, 0, 1, a->size, false);
    twin *inverse = twin_new(a->rig, GPUARR_I64, a->shape.rank, a->shape.of);
    int64_t count = 0;
    for (int64_t i = 0; i < a->size; i++) {
        count += i == 0 || (!is_nan_at(a, order[i - 1]) &&
                            compare_elements(a, order[i - 1], a, order[i]) != 0);
        inverse->values[order[i]] = count - 1;
    }
    twin *values = twin_new(a->rig, a->dtype, 1, &count);
    twin *indices = twin_new(a->rig, GPUARR_I64, 1, &count);
    twin *counts = twin_new(a->rig, GPUARR_I64, 1, &count);
    for (int64_t i = a->size - 1; i >= 0; i--) {
        const int64_t run = (int64_t)inverse->values[order[i]];
        twin_copy(values, run, a, order[i]);
        indices->values[run] = order[i];
        counts->values[run]++;
    }
    free(order);

    gpuarr *results[4];
    assert_ok(gpuarr_unique_all(a->array, &results[0], &results[1], &results[2], &results[3]));
    twin *const twins[] = {values, indices, inverse, counts};
    for (int i = 0; i < COUNT_OF(twins); i++)
        rig_expect(a->rig, twin_bind(twins[i], results[i], "unique_all(%s)[%d]", a->text, i));

    /* The other forms may keep the other zero, so they are allowed less than any gap. */
    gpuarr *distinct = NULL;
    twin *recounted = twin_new(a->rig, GPUARR_I64, 1, &count);
    assert_ok(gpuarr_unique_counts(a->array, &distinct, &results[3]));
    for (int form = 0; form < 2; form++) {
        twin *again = twin_new(a->rig, a->dtype, 1, &count);
        for (int64_t i = 0; i < count; i++) {
            twin_copy(again, i, values, i);
            twin_copy(recounted, i, counts, i);
            twin_allow(again, i, values->values[i] == 0 ? LDBL_MIN : 0);
        }
        rig_expect(a->rig, twin_bind(again, form ? gpuarr_unique(a->array) : distinct, "%s(%s)",
                                     form ? "unique" : "unique_counts", a->text));
    }
    rig_expect(a->rig, twin_bind(recounted, results[3], "unique_counts(%s)[1]", a->text));
}

START_TEST(unique_with_all_its_results)
{
    test_rig *rig = rig_open((test_backend)_i, 3);
    for (gpuarr_dtype dtype = 0; dtype < (int)ALL_DTYPES; dtype++) {
        if (!tries(rig, dtype, GPUARR_DTYPE_INVALID, GPUARR_F32))
            continue;
        expect_unique(twin_random(rig, dtype, MIX_HOLES, SHAPE(20, 31)));
        if (rig_is_thorough(rig)) {
            expect_unique(twin_transpose(twin_random(rig, dtype, MIX_WIDE, SHAPE(20, 31))));
            expect_unique(twin_random(rig, dtype, MIX_WIDE, 0, NULL));
            expect_unique(twin_random(rig, dtype, MIX_WIDE, SHAPE(2, 0)));
            expect_unique(twin_full(rig, dtype, 1, SHAPE(9)));
        }
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* Of the elements of a 3-d array whose index along `kept` is `at`, or with -1 of them all. */
static number quantile_of(const twin *a, int kept, int64_t at, number q)
{
    int64_t *order = stable_order(a, 0, 1, a->size, false);
    int64_t count = 0, index[GPUARR_MAX_DIMS];
    for (int64_t i = 0; i < a->size; i++) {
        extents_unravel(&a->shape, order[i], index);
        if (kept < 0 || index[kept] == at)
            order[count++] = order[i];
    }
    const number position = q * (count - 1), past = position - floorl(position);
    const number result = (1 - past) * a->values[order[(int64_t)position]] +
                          past * a->values[order[(int64_t)ceill(position)]];
    const bool has_nan = isnan(a->values[order[count - 1]]);
    free(order);
    return has_nan ? NAN : result;
}

/* The elements are small quarters and the fractions eighths, so the results are exact. */
static void expect_quantiles(const twin *a, int kept, gpuarr *got, gpuarr_dtype dtype, int count,
                             const number *q)
{
    const int64_t extent = kept < 0 ? 1 : a->shape.of[kept];
    twin *result = twin_new(a->rig, dtype, SHAPE(count, extent));
    for (int64_t i = 0; i < count * extent; i++) {
        result->values[i] = quantile_of(a, kept, i % extent, q[i / extent]);
        twin_allow(result, i, result->values[i] == 0 ? LDBL_MIN : 0);
    }
    rig_expect(a->rig, twin_bind(result, gpuarr_reshape(got, SHAPE(count, extent)),
                                 "quantiles from %Lg of %s but for axis %d", q[0], a->text, kept));
    gpuarr_free(got);
}

START_TEST(medians_and_quantiles_over_any_axes)
{
    test_rig *rig = rig_open((test_backend)_i, 4);
    gpuarr *several = VECTOR(rig->ctx, GPUARR_F64, 0, 0.125, 0.875, 1);
    gpuarr *percent = gpuarr_scalar(37.5);
    for (gpuarr_dtype dtype = 0; dtype < (int)DTYPES; dtype++) {
        if (!tries(rig, dtype, GPUARR_DTYPE_INVALID, GPUARR_F32))
            continue;
        const gpuarr_dtype own = is_real(dtype) ? dtype : GPUARR_F64;
        twin *a = twin_new(rig, dtype, SHAPE(3, 4, 5));
        for (int64_t i = 0; i < a->size; i++)
            a->values[i] =
                i == 17 && is_real(dtype) ? NAN : number_random(&rig->random, dtype, MIX_SMALL);
        for (int64_t i = 0; is_unsigned(dtype) && i < a->size; i++)
            a->values[i] = fmodl(a->values[i], 32);
        twin_upload(a);
        for (int kept = 0; kept < 3; kept++) {
            const int axes[] = {(kept + 2) % 3, (kept + 1) % 3 - 3};
            expect_quantiles(a, kept, gpuarr_median_axes(a->array, 2, axes, kept == 1), own,
                             NUMBERS_OF(0.5));
            if (!rig_is_thorough(rig))
                break;
            expect_quantiles(a, kept, gpuarr_quantile_axes(a->array, several, 2, axes, kept == 2),
                             GPUARR_F64, NUMBERS_OF(0, 0.125, 0.875, 1));
            expect_quantiles(a, kept, gpuarr_percentile_axes(a->array, percent, 2, axes, false),
                             own, NUMBERS_OF(0.375));
        }
        if (rig_is_thorough(rig)) {
            expect_quantiles(a, -1, gpuarr_median(a->array), own, NUMBERS_OF(0.5));
            expect_quantiles(a, -1, gpuarr_percentile(a->array, percent), own, NUMBERS_OF(0.375));
            expect_quantiles(a, -1, gpuarr_quantile(a->array, several), GPUARR_F64,
                             NUMBERS_OF(0, 0.125, 0.875, 1));
        }
        rig_clear(rig);
    }
    gpuarr_free(several);
    gpuarr_free(percent);
    rig_close(rig);
}
END_TEST

void add_derived_tests(Suite *suite)
{
    TCase *search = test_case(suite, "search");
    tcase_add_loop_test(search, searchsorted_finds_both_sides, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(search, searchsorted_takes_views_and_mixed_types);

    /* These are composed of other operations, so one shape of kernels is enough. */
    TCase *composed = test_case(suite, "composed");
    add_for_host_and_gpu(composed, unique_with_all_its_results);
    add_for_host_and_gpu(composed, medians_and_quantiles_over_any_axes);
}
