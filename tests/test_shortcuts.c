/* Work that the host or the planner gives a way of its own, each against a plain loop. */
#include <math.h>
#include <stdlib.h>

#include "harness/values.h"

static number floored(number a, number b)
{
    return b == 0 ? 0 : floorl(a / b);
}

static void assert_elements(const gpuarr *a, int64_t count, const number *expected,
                            const char *what)
{
    number *actual = values_of(a);
    ck_assert_int_eq(gpuarr_size(a), count);
    for (int64_t i = 0; i < count; i++)
        if (actual[i] != expected[i])
            ck_abort_msg("%s: element %d is %Lg, not %Lg", what, (int)i, actual[i], expected[i]);
    free(actual);
}

START_TEST(every_byte_is_divided_by_every_other)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    for (int least = 0; least >= INT8_MIN; least += INT8_MIN) {
        const gpuarr *a =
            gpuarr_arange_int(ctx, least, least + 256, 1, least ? GPUARR_I8 : GPUARR_U8);
        for (int divisor = least; divisor < least + 256; divisor++) {
            number quotients[256], remainders[256];
            for (int i = 0; i < 256; i++) {
                quotients[i] = floored(least + i, divisor);
                remainders[i] = divisor ? least + i - quotients[i] * divisor : 0;
            }
            quotients[0] = divisor == -1 ? INT8_MIN : quotients[0];
            assert_elements(gpuarr_floor_divide(a, gpuarr_scalar_int(divisor)), 256, quotients,
                            "//");
            assert_elements(gpuarr_remainder(a, gpuarr_scalar_int(divisor)), 256, remainders, "%");
        }
    }
}
END_TEST

/* A quotient in floating point comes closest to rounding wrongly just below a large multiple. */
START_TEST(quotients_next_to_a_whole_number_round_down)
{
    static const struct {
        gpuarr_dtype dtype;
        number most;
    } types[] = {{GPUARR_I16, INT16_MAX},
                 {GPUARR_U16, UINT16_MAX},
                 {GPUARR_I32, INT32_MAX},
                 {GPUARR_U32, UINT32_MAX}};
    enum {
        COUNT = 4096
    };
    static number a[COUNT], b[COUNT], expected[COUNT];
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    test_random random = {1};
    for (int t = 0; t < COUNT_OF(types); t++) {
        for (int i = 0; i < COUNT; i++) {
            b[i] = test_random_int(&random, 1, (int64_t)(i % 2 ? types[t].most : 100));
            a[i] = floorl(types[t].most / b[i]) * b[i] - i / 2 % 2;
            a[i] *= t % 2 == 0 && i % 8 >= 4 ? -1 : 1;
            expected[i] = floored(a[i], b[i]);
        }
        assert_elements(gpuarr_floor_divide(vector_of(ctx, types[t].dtype, COUNT, a),
                                            vector_of(ctx, types[t].dtype, COUNT, b)),
                        COUNT, expected, "//");
    }
}
END_TEST

enum {
    ROWS = 4
};

/* Row 0 is all the same. The others have a value planted twice, the first time at `places[row]`. */
static const gpuarr *planted(gpuarr_context *ctx, gpuarr_dtype dtype, int64_t length, number ground,
                             number plant, const number *places)
{
    number *values = test_alloc(ROWS * length, sizeof *values);
    for (int64_t i = 0; i < ROWS * length; i++) {
        const int64_t place = (int64_t)places[i / length];
        const bool is_planted = i % length == place || i % length == (place + length) / 2;
        values[i] = i >= length && is_planted ? plant : ground;
    }
    const gpuarr *a =
        gpuarr_reshape(vector_of(ctx, dtype, ROWS * length, values), SHAPE(ROWS, length));
    free(values);
    return a;
}

/* A kernel with one reduction takes a row in runs, and may stop early. */
START_TEST(a_lone_search_finds_the_first_of_a_row)
{
    static const int64_t lengths[] = {31, 32, 513, 70001};
    static const gpuarr_dtype dtypes[] = {GPUARR_I8, GPUARR_U16, GPUARR_I64, GPUARR_F32,
                                          GPUARR_F64};
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    assert_ok(gpuarr_set_threads(ctx, 3));
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        const int64_t length = lengths[i], middle = length / 2;
        const number places[ROWS] = {0, 1, middle, length - 1};
        for (int t = 0; t < COUNT_OF(dtypes); t++) {
            const gpuarr *high = planted(ctx, dtypes[t], length, 5, 9, places);
            const gpuarr *low = planted(ctx, dtypes[t], length, 5, 2, places);
            assert_elements(GPUARR_EXPR(ctx, "argmax(high, axis=1)", high), ROWS, places, "argmax");
            assert_elements(GPUARR_EXPR(ctx, "argmin(low, axis=1)", low), ROWS, places, "argmin");
        }
        const gpuarr *nans = planted(ctx, GPUARR_F32, length, INFINITY, NAN, places);
        assert_elements(GPUARR_EXPR(ctx, "argmax(nans, axis=1)", nans), ROWS, places,
                        "argmax of NaN");
        assert_elements(GPUARR_EXPR(ctx, "argmin(nans, axis=1)", nans), ROWS, places,
                        "argmin of NaN");
        assert_elements(GPUARR_EXPR(ctx, "argmax(-nans, axis=1)", nans), ROWS, places,
                        "argmax of -inf");
        const gpuarr *few = planted(ctx, GPUARR_BOOL, length, false, true, places);
        assert_values(GPUARR_EXPR(ctx, "any(few, axis=1)", few), false, true, true, true);
        assert_values(GPUARR_EXPR(ctx, "all(~few, axis=1)", few), true, false, false, false);
    }
}
END_TEST

START_TEST(threads_share_a_large_array_in_bands)
{
    enum {
        SIZE = 300007,
        POINTS = 2 * SIZE
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_ok(gpuarr_set_threads(ctx, 3));
    test_random random = {2};
    int64_t *indices = test_alloc(POINTS, sizeof *indices);
    number *sums = test_alloc(SIZE, sizeof *sums), *lasts = test_alloc(SIZE, sizeof *lasts);
    for (int i = 0; i < POINTS; i++) {
        indices[i] = i < SIZE ? i : test_random_int(&random, 0, SIZE - 1);
        sums[indices[i]] += i;
        lasts[indices[i]] = i;
    }
    const gpuarr *a = gpuarr_zeros(ctx, GPUARR_F64, SHAPE(SIZE));
    const gpuarr *i = gpuarr_from_host(ctx, indices, GPUARR_I64, SHAPE(POINTS));
    const gpuarr *v = ramp(ctx, GPUARR_F64, POINTS);
    assert_elements(GPUARR_EXPR(ctx, "add_at(a, i, v)", a, i, v), SIZE, sums, "add_at");
    assert_elements(GPUARR_EXPR(ctx, "put(a, i, v)", a, i, v), SIZE, lasts, "put");
    free(indices);
    free(sums);
    free(lasts);
}
END_TEST

START_TEST(long_columns_are_not_folded)
{
    enum {
        SIDE = 1024
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = gpuarr_reshape(ramp(ctx, GPUARR_F32, SIDE * SIDE), SHAPE(SIDE, SIDE));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *y = GPUARR_EXPR(ctx, "a.T - min(a.T, axis=1, keepdims=True)", a);
    assert_ok(gpuarr_eval(y));
    ck_assert_int_eq(test_launches(&before), 2);
    assert_line(GPUARR_EXPR(ctx, "y[77]", y), 0, SIDE);
}
END_TEST

START_TEST(several_arrays_are_updated_in_place_after_a_product)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *x = gpuarr_from_host(ctx, (const float[]){1, 2, 3, 4}, GPUARR_F32, SHAPE(2, 2));
    gpuarr *old_v = gpuarr_from_host(ctx, (const float[]){1, 1, 1, 1}, GPUARR_F32, SHAPE(2, 2));
    gpuarr *old_w = gpuarr_from_host(ctx, (const float[]){0, 1, 2, 3}, GPUARR_F32, SHAPE(2, 2));
    const gpuarr *v = GPUARR_EXPR(ctx, "old_v + x @ x", old_v, x);
    const gpuarr *w = gpuarr_sub(old_w, v);
    gpuarr_free(old_v);
    gpuarr_free(old_w);
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_eval_many(2, (const gpuarr *[]){v, w}));
    assert_delta(&before, "updates_in_place", 2);
    assert_values(w, -8, -10, -14, -20);
}
END_TEST

START_TEST(small_pieces_are_joined_in_one_launch)
{
    static const gpuarr_dtype dtypes[] = {GPUARR_F32, GPUARR_U8, GPUARR_I16, GPUARR_I64,
                                          GPUARR_C128};
    const test_backend backend = (test_backend)_i;
    gpuarr_context *ctx = test_own(test_context(backend));
    for (int t = 0; t < (test_is_device(backend) && !test_full() ? 1 : COUNT_OF(dtypes)); t++) {
        const gpuarr *a = ramp(ctx, dtypes[t], 24);
        const gpuarr *m = gpuarr_reshape(a, SHAPE(2, 3, 4));
        const gpuarr *joined = GPUARR_EXPR(ctx, "concatenate((a[20:], a[2::-1], a[5:12:3]))", a);
        const gpuarr *padded = GPUARR_EXPR(ctx, "pad(m[1, :2, :2], 1, 'reflect')", m);
        const gpuarr *deep = GPUARR_EXPR(ctx, "concatenate((m[:, ::2, 2:], m[:, :2, :1]), 2)", m);
        const test_counters before = test_counters_of(ctx);
        assert_ok(gpuarr_eval_many(3, (const gpuarr *[]){joined, padded, deep}));
        ck_assert_int_eq(test_launches(&before), 3);
        test_assert_ran_on(&before, backend);
        assert_values(gpuarr_real(joined), 20, 21, 22, 23, 2, 1, 0, 5, 8, 11);
        assert_values(gpuarr_real(padded), 17, 16, 17, 16, 13, 12, 13, 12, 17, 16, 17, 16, 13, 12,
                      13, 12);
        assert_values(gpuarr_real(deep), 2, 3, 0, 10, 11, 4, 14, 15, 12, 22, 23, 16);
    }
}
END_TEST

START_TEST(what_a_mosaic_cannot_take_follows_it)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *a = ramp(ctx, GPUARR_F32, 15);
    const gpuarr *pieces[15];
    for (int i = 0; i < COUNT_OF(pieces); i++)
        pieces[i] = gpuarr_slice_axis(a, 0, i, i + 1, 1);
    assert_line(gpuarr_concatenate(COUNT_OF(pieces), pieces, 0), 0, 1);
    assert_values(GPUARR_EXPR(ctx, "concatenate((a[:2], a[3:5], a[:2] * 7, a[9:10]))", a), 0, 1, 3,
                  4, 0, 7, 9);
    assert_values(
        GPUARR_EXPR(ctx, "set_slice(concatenate((a[:2], a[3:5])), slice(1, 3), a[8:10])", a), 0, 8,
        9, 4);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shortcuts");
    TCase *group = test_scoped_case(suite, "shortcuts");
    tcase_add_loop_test(group, every_byte_is_divided_by_every_other, 0, TEST_CPU_SHAPE);
    tcase_add_loop_test(group, quotients_next_to_a_whole_number_round_down, 0, TEST_CPU_SHAPE);
    tcase_add_loop_test(group, a_lone_search_finds_the_first_of_a_row, 0, TEST_CPU_SHAPE);
    tcase_add_test(group, threads_share_a_large_array_in_bands);
    tcase_add_test(group, long_columns_are_not_folded);
    tcase_add_test(group, several_arrays_are_updated_in_place_after_a_product);
    TCase *mosaics = test_scoped_case(suite, "mosaics");
    tcase_add_loop_test(mosaics, small_pieces_are_joined_in_one_launch, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(mosaics, what_a_mosaic_cannot_take_follows_it, TEST_HOST, TEST_BACKENDS);
    return suite;
}
