/* nonzero and its kin, and selection by a mask, against plain loops. */
#include "../harness/harness.h"

static bool is_true(const twin *a, int64_t index)
{
    return a->values[index] != 0 || (a->imag && a->imag[index] != 0);
}

static int64_t count_true(const twin *a)
{
    int64_t count = 0;
    for (int64_t i = 0; i < a->size; i++)
        count += is_true(a, i);
    return count;
}

static const twin *random_mask(test_rig *rig, int percent, int rank, const int64_t *shape)
{
    twin *mask = twin_new(rig, GPUARR_BOOL, rank, shape);
    for (int64_t i = 0; i < mask->size; i++)
        mask->values[i] = test_random_int(&rig->random, 0, 99) < percent;
    return twin_upload(mask);
}

static void check_flatnonzero(const twin *a)
{
    twin *result = twin_new(a->rig, GPUARR_I64, SHAPE(count_true(a)));
    for (int64_t i = 0, found = 0; i < a->size; i++)
        if (is_true(a, i))
            result->values[found++] = (number)i;
    twin_check(twin_bind(result, gpuarr_flatnonzero(a->array), "flatnonzero(%s)", a->text));
}

static void check_indices(const twin *a)
{
    const int rank = a->shape.rank;
    twin *table = twin_new(a->rig, GPUARR_I64, SHAPE(count_true(a), rank));
    for (int64_t i = 0, found = 0; i < a->size; i++) {
        int64_t at[GPUARR_MAX_DIMS];
        extents_unravel(&a->shape, i, at);
        for (int axis = 0; is_true(a, i) && axis < rank; axis++)
            table->values[found++] = (number)at[axis];
    }
    twin_check(twin_bind(table, gpuarr_argwhere(a->array), "argwhere(%s)", a->text));

    gpuarr *indices[GPUARR_MAX_DIMS];
    if (rank > 0)
        assert_ok(gpuarr_nonzero(a->array, indices));
    for (int axis = 0; axis < rank; axis++) {
        twin *column = twin_new(a->rig, GPUARR_I64, 1, table->shape.of);
        for (int64_t i = 0; i < column->size; i++)
            column->values[i] = table->values[i * rank + axis];
        twin_check(twin_bind(column, indices[axis], "nonzero(%s)[%d]", a->text, axis));
    }
}

static void check_selection(const twin *a, const twin *mask)
{
    extents shape = {1, {count_true(mask)}};
    for (int axis = mask->shape.rank; axis < a->shape.rank; axis++)
        shape.of[shape.rank++] = a->shape.of[axis];
    twin *result = twin_new(a->rig, a->dtype, shape.rank, shape.of);
    for (int64_t i = 0, found = 0; i < a->size; i++)
        if (is_true(mask, i / (a->size / mask->size)))
            twin_copy(result, found++, a, i);
    twin_check(twin_bind(result, gpuarr_select_mask(a->array, mask->array), "%s[%s]", a->text,
                         mask->text));
}

START_TEST(every_length_and_density)
{
    static const int64_t lengths[] = {0, 1, 15, 65, 4096, 4097, 70001};
    static const int percents[] = {0, 2, 50, 100};
    test_rig *rig = rig_open(_i, 1);
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        for (int k = 0; k < COUNT_OF(percents); k++) {
            const twin *mask = random_mask(rig, percents[k], 1, &lengths[i]);
            check_flatnonzero(mask);
            check_selection(twin_random(rig, GPUARR_F32, MIX_WIDE, 1, &lengths[i]), mask);
            rig_clear(rig);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_type_and_layout_of_rows)
{
    static const extents shapes[] = {{2, {5000, 3}}, {2, {5, 17000}}, {3, {7, 9, 12}}};
    test_rig *rig = rig_open(_i, 2);
    for (gpuarr_dtype dtype = 0; (int)dtype < ALL_DTYPES; dtype++) {
        if (!rig_is_thorough(rig) && dtype != (_i == TEST_CPU_SHAPE ? GPUARR_F16 : GPUARR_C128))
            continue;
        for (layout how = 0; how < LAYOUTS; how++) {
            const extents *shape = &shapes[how % (rig_is_thorough(rig) ? 3 : 2)];
            const twin *a = twin_laid_out(rig, dtype, MIX_WIDE, how, shape);
            for (int axes = 1; axes <= (rig_is_thorough(rig) ? shape->rank : 1); axes++)
                check_selection(a, random_mask(rig, 60, axes, shape->of));
            rig_clear(rig);
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(every_type_and_layout_of_condition)
{
    test_rig *rig = rig_open(_i, 3);
    for (gpuarr_dtype dtype = 0; (int)dtype < ALL_DTYPES; dtype++)
        for (layout how = 0; how < LAYOUTS; how++)
            check_indices(twin_laid_out(rig, dtype, MIX_HOLES, how, &(extents){3, {3, 4, 5}}));
    rig_close(rig);
}
END_TEST

START_TEST(odd_operands)
{
    test_rig *rig = rig_open(TEST_HOST, 4);
    const twin *a = twin_random(rig, GPUARR_I16, MIX_WIDE, SHAPE(2, 3));
    for (int truth = 0; truth < 2; truth++) {
        check_indices(twin_full(rig, GPUARR_F32, truth, 0, NULL));
        check_indices(twin_full(rig, GPUARR_I8, truth, SHAPE(2, 3)));
        check_selection(a, twin_full(rig, GPUARR_BOOL, truth, 0, NULL));
    }
    check_indices(twin_random(rig, GPUARR_F32, MIX_SMALL, SHAPE(2, 0)));
    check_selection(twin_full(rig, GPUARR_I32, 7, SHAPE(9, 2)), random_mask(rig, 50, SHAPE(9)));
    check_selection(twin_random(rig, GPUARR_U8, MIX_WIDE, SHAPE(9, 0)),
                    random_mask(rig, 50, SHAPE(9)));
    rig_close(rig);
}
END_TEST

/* Segments of several tiles; and with GPUARR_TEST_FULL, positions past 2^32. */
START_TEST(a_long_mask_stays_where_it_is)
{
    const int64_t length = test_full() && _i == TEST_HOST ? (INT64_C(1) << 32) + 9000 : 9000001;
    const int64_t marked[] = {0, 4095, 4096, 8192, 8193, length - 5000, length - 1};
    gpuarr_context *ctx = test_own(test_context(_i));
    assert_ok(gpuarr_set_zero_copy(ctx, false));
    gpuarr *mask = gpuarr_pinned(ctx, GPUARR_BOOL, 1, &length);
    bool *truths = gpuarr_map_writable(mask);
    ck_assert_ptr_nonnull(truths);
    for (int i = 0; i < COUNT_OF(marked); i++)
        truths[marked[i]] = true;
    assert_ok(gpuarr_unmap(mask));

    const test_counters before = test_counters_of(ctx);
    const gpuarr *positions = gpuarr_flatnonzero(mask);
    assert_ok(gpuarr_eval(positions));
    test_assert_ran_on(&before, _i);
    assert_delta(&before, "bytes_downloaded", test_is_device(_i) ? sizeof(int64_t) : 0);
    int64_t found[COUNT_OF(marked)];
    ck_assert_int_eq(gpuarr_size(positions), COUNT_OF(marked));
    assert_ok(gpuarr_to_host(positions, found, sizeof found));
    ck_assert_mem_eq(found, marked, sizeof found);
}
END_TEST

START_TEST(the_language)
{
    static const struct {
        const char *text;
        int count;
        int64_t values[6];
    } cases[] = {
        {"nonzero(a)[1]", 4, {1, 2, 0, 2}},
        {"where(a > 1)[0]", 3, {0, 1, 1}},
        {"where(a > 1, a, -1)", 6, {-1, -1, 2, 3, -1, 5}},
        {"flatnonzero(a.T)", 4, {1, 2, 4, 5}},
        {"argwhere(a > 2)", 4, {1, 0, 1, 2}},
        {"extract(a % 2, a)", 3, {1, 3, 5}},
        {"compress([0, 1, 1], a)", 2, {1, 2}},
        {"compress([0, 1, 0, 0], a, axis=0)", 3, {3, 0, 5}},
        {"compress([1, 0, 1], a, -1)", 4, {0, 2, 3, 5}},
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a =
        gpuarr_from_host(ctx, (const int64_t[]){0, 1, 2, 3, 0, 5}, GPUARR_I64, SHAPE(2, 3));
    for (int i = 0; i < COUNT_OF(cases); i++) {
        int64_t got[6] = {0};
        const gpuarr *result = GPUARR_EXPR(ctx, cases[i].text, a);
        assert_ok(gpuarr_to_host(result, got, sizeof got));
        ck_assert_int_eq(gpuarr_size(result), cases[i].count);
        ck_assert_mem_eq(got, cases[i].values, sizeof got);
    }
    assert_error(!GPUARR_EXPR(ctx, "where(a, 1)", a), GPUARR_ERROR_ARGUMENT, "both x and y");
}
END_TEST

START_TEST(bad_arguments)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = gpuarr_ones(ctx, GPUARR_F32, SHAPE(2, 3));
    const gpuarr *three = gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(3));
    gpuarr *indices[2] = {NULL};
    assert_error(!gpuarr_argwhere(NULL), GPUARR_ERROR_ARGUMENT, "argwhere", "NULL");
    assert_error(gpuarr_nonzero(a, NULL), GPUARR_ERROR_ARGUMENT, "nonzero", "NULL");
    assert_error(gpuarr_nonzero(gpuarr_scalar(1), indices), GPUARR_ERROR_SHAPE, "nonzero", "0-d");
    assert_error(!gpuarr_select_mask(a, a), GPUARR_ERROR_TYPE, "select_mask", "float32");
    assert_error(!gpuarr_select_mask(a, three), GPUARR_ERROR_SHAPE, "(3,)", "(2, 3)");
    assert_error(!gpuarr_compress(a, a, 0), GPUARR_ERROR_SHAPE, "compress: expected a 1-d");
    assert_error(!gpuarr_compress(three, a, 2), GPUARR_ERROR_SHAPE, "compress: axis 2");
    assert_error(!gpuarr_extract(a, three), GPUARR_ERROR_SHAPE, "extract: a condition of 6",
                 "of 3");

    /* An index out of range is found when the count is read, and leaves no results. */
    const gpuarr *far = gpuarr_from_host(ctx, (const int32_t[]){0, 9}, GPUARR_I32, SHAPE(2));
    assert_error(gpuarr_nonzero(gpuarr_take_axis(a, far, 0), indices), GPUARR_ERROR_SHAPE,
                 "nonzero", "9");
    ck_assert_ptr_null(indices[0]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("masks");
    TCase *shapes = test_case(suite, "shapes");
    tcase_add_loop_test(shapes, every_length_and_density, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_type_and_layout_of_rows, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(shapes, every_type_and_layout_of_condition, TEST_HOST,
                        test_full() ? TEST_BACKENDS : TEST_HOST + 1);
    tcase_add_test(shapes, odd_operands);
    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_loop_test(calls, a_long_mask_stays_where_it_is, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(calls, the_language);
    tcase_add_test(calls, bad_arguments);
    return suite;
}
