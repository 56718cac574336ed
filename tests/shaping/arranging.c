/* Patterns, and operations that move elements. The reference traces each element of a result back
 * to where it comes from. */
#include <stdlib.h>

#include "suite.h"

typedef struct recipe {
    const twin *x;
    const int64_t *amounts; /* of repeats, shifts or leading widths for each axis; or a diagonal */
    gpuarr_pad_mode mode;
} recipe;

/* Turns coordinates of a result into those of the operand. False for an element that is 0. */
typedef bool (*origin)(const recipe *r, int64_t *at);

static void expect(const char *name, gpuarr *array, extents shape, origin trace, recipe r)
{
    twin *result = twin_new(r.x->rig, r.x->dtype, shape.rank, shape.of);
    for (int64_t i = 0; i < result->size; i++) {
        int64_t at[GPUARR_MAX_DIMS] = {0};
        extents_unravel(&shape, i, at);
        if (trace(&r, at))
            twin_copy(result, i, r.x, index_at(&r.x->shape, at));
    }
    rig_expect(r.x->rig, twin_bind(result, array, "%s(%s)", name, r.x->text));
}

static extents adjusted(const twin *x, const int64_t *factors, const int64_t *before,
                        const int64_t *after)
{
    extents shape = x->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.of[axis] =
            factors ? shape.of[axis] * factors[axis] : before[axis] + shape.of[axis] + after[axis];
    return shape;
}

static bool flipped(const recipe *r, int64_t *at)
{
    for (int axis = 0; axis < r->x->shape.rank; axis++)
        at[axis] = r->amounts[axis] ? r->x->shape.of[axis] - 1 - at[axis] : at[axis];
    return true;
}

static bool rolled(const recipe *r, int64_t *at)
{
    for (int axis = 0; axis < r->x->shape.rank; axis++) {
        const int64_t extent = r->x->shape.of[axis];
        at[axis] = ((at[axis] - r->amounts[axis]) % extent + extent) % extent;
    }
    return true;
}

static bool repeated(const recipe *r, int64_t *at)
{
    for (int axis = 0; axis < r->x->shape.rank; axis++)
        at[axis] /= r->amounts[axis];
    return true;
}

/* NOLINTBEGIN(readability-non-const-parameter): their type is that of every origin. */
static bool below(const recipe *r, int64_t *at)
{
    at += r->x->shape.rank - 2;
    return at[1] - at[0] <= *r->amounts;
}

static bool above(const recipe *r, int64_t *at)
{
    at += r->x->shape.rank - 2;
    return at[1] - at[0] >= *r->amounts;
}
/* NOLINTEND(readability-non-const-parameter) */

/* Of the last axis and the first of three. */
static bool on_diagonal(const recipe *r, int64_t *at)
{
    const int64_t k = *r->amounts;
    const int64_t middle = at[0];
    at[2] = at[1] + (k < 0 ? -k : 0);
    at[0] = at[2] + k;
    at[1] = middle;
    return true;
}

static bool spread_on_diagonal(const recipe *r, int64_t *at)
{
    const bool is_on = at[1] - at[0] == *r->amounts;
    at[0] = at[0] < at[1] ? at[0] : at[1];
    return is_on;
}

/* Folds an index back at the ends, as often as it takes. */
static bool padded(const recipe *r, int64_t *at)
{
    for (int axis = 0; axis < r->x->shape.rank; axis++) {
        const int64_t last = r->x->shape.of[axis] - 1;
        int64_t i = at[axis] - r->amounts[axis];
        while (i < 0 || i > last) {
            if (r->mode == GPUARR_PAD_CONSTANT)
                return false;
            if (r->mode == GPUARR_PAD_EDGE || last == 0)
                i = i < 0 ? 0 : last;
            else if (r->mode == GPUARR_PAD_WRAP)
                i += i < 0 ? last + 1 : -last - 1;
            else if (r->mode == GPUARR_PAD_REFLECT)
                i = i < 0 ? -i : 2 * last - i;
            else
                i = i < 0 ? -i - 1 : 2 * last + 1 - i;
        }
        at[axis] = i;
    }
    return true;
}

static void expect_pad(const twin *x, const int64_t *before, const int64_t *after, int mode)
{
    const recipe r = {x, before, (gpuarr_pad_mode)mode};
    expect("pad", gpuarr_pad(x->array, x->shape.rank, before, after, r.mode),
           adjusted(x, NULL, before, after), padded, r);
}

static void check_views(const twin *x)
{
    const gpuarr *a = x->array;
    expect("flip", gpuarr_flip(a), x->shape, flipped, (recipe){x, .amounts = LIST(1, 1, 1)});
    expect("flip", gpuarr_flip_axes(a, AXES(-1, 0)), x->shape, flipped,
           (recipe){x, .amounts = LIST(1, 0, 1)});
    for (int64_t k = -7; k <= 6; k++) {
        int64_t count = 0;
        for (int64_t i = 0; i < x->shape.of[2]; i++)
            count += i + k >= 0 && i + k < x->shape.of[0];
        expect("diagonal", gpuarr_diagonal(a, k, -1, 0), (extents){2, {x->shape.of[1], count}},
               on_diagonal, (recipe){x, .amounts = &k});
    }
}

static void check_triangles(const twin *x)
{
    static const int64_t diagonals[] = {0, 2, -1, 100, INT64_MIN, INT64_MAX};
    for (const int64_t *k = diagonals; k < diagonals + COUNT_OF(diagonals); k++) {
        expect("tril", gpuarr_tril(x->array, *k), x->shape, below, (recipe){x, .amounts = k});
        expect("triu", gpuarr_triu(x->array, *k), x->shape, above, (recipe){x, .amounts = k});
    }
}

static void check_copies(const twin *x)
{
    const gpuarr *a = x->array;
    expect("tile", gpuarr_tile(a, SHAPE(2, 3)), adjusted(x, LIST(1, 2, 3), NULL, NULL), rolled,
           (recipe){x, .amounts = LIST(0, 0, 0)});
    expect("repeat", gpuarr_repeat(a, 3, -1), adjusted(x, LIST(1, 1, 3), NULL, NULL), repeated,
           (recipe){x, .amounts = LIST(1, 1, 3)});
    expect("roll", gpuarr_roll_axes(a, AXES(2, 1, -1), LIST(-100, 1, 7)), x->shape, rolled,
           (recipe){x, .amounts = LIST(0, 1, -93)});
    for (int mode = GPUARR_PAD_CONSTANT; mode <= GPUARR_PAD_WRAP; mode++)
        expect_pad(x, LIST(0, 2, 2), LIST(0, 0, 3), mode);
}

static void check_diag(const twin *x)
{
    for (int64_t k = -2; k <= 2; k += 2) {
        const int64_t side = x->size + llabs(k);
        expect("diag", gpuarr_diag(x->array, k), (extents){2, {side, side}}, spread_on_diagonal,
               (recipe){x, .amounts = &k});
    }
}

START_TEST(views_of_every_operand)
{
    for_each_operand(TEST_HOST, &(extents){3, {4, 3, 5}}, check_views);
    for_each_operand(TEST_HOST, &(extents){1, {19}}, check_diag);
}
END_TEST

START_TEST(triangles_of_every_operand)
{
    for_each_operand((test_backend)_i, &(extents){3, {2, 7, 37}}, check_triangles);
}
END_TEST

START_TEST(copies_of_every_operand)
{
    for_each_operand((test_backend)_i, &(extents){3, {2, 5, 19}}, check_copies);
}
END_TEST

START_TEST(every_width_of_padding)
{
    test_rig *rig = rig_open(TEST_HOST, 2);
    for (int64_t length = 1; length <= 4; length++) {
        const twin *x = twin_arange(rig, GPUARR_I32, 1, 1, length);
        for (int i = 0; i < 14 * 14 * 5; i++)
            expect_pad(x, LIST(i % 14), LIST(i / 14 % 14), i / 14 / 14);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(many_axes_take_several_passes)
{
    test_rig *rig = rig_open(TEST_HOST, 3);
    const twin *x = twin_random(rig, GPUARR_I32, MIX_WIDE, SHAPE(2, 3, 1, 2, 3, 2, 4));
    const int64_t *shifts = LIST(1, 2, 5, 1, 1, -1, 3);
    expect("roll", gpuarr_roll_axes(x->array, AXES(0, 1, 2, 3, 4, 5, 6), shifts), x->shape, rolled,
           (recipe){x, .amounts = shifts});
    for (int mode = GPUARR_PAD_CONSTANT; mode <= GPUARR_PAD_WRAP; mode++)
        expect_pad(x, LIST(1, 1, 1, 0, 1, 5, 1), LIST(1, 1, 0, 0, 2, 0, 1), mode);
    rig_close(rig);
}
END_TEST

/* The values are NumPy's. */
START_TEST(linspace_has_numpys_bits)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    assert_values(gpuarr_linspace(ctx, 0.1, -0.7, 7, true, GPUARR_F64), 0x1.999999999999ap-4,
                  -0x1.111111111111p-5, -0x1.5555555555555p-3, -0x1.3333333333334p-2,
                  -0x1.bbbbbbbbbbbbcp-2, -0x1.2222222222222p-1, -0x1.6666666666666p-1);
    assert_values(gpuarr_linspace(ctx, -0.3, 0.3, 6, false, GPUARR_F32), -0x1.333334p-2,
                  -0x1.99999ap-3, -0x1.99999ap-4, 0x0p+0, 0x1.99999ap-4, 0x1.99999ap-3);
    test_assert_ran_on(&before, (test_backend)_i);
    if (_i != TEST_HOST)
        return;
    assert_values(gpuarr_linspace(ctx, 0, 0x1p-1073, 6, true, GPUARR_F64), 0, 0, 0x1p-1074,
                  0x1p-1074, 0x1p-1073, 0x1p-1073);
    assert_values(gpuarr_linspace(ctx, -2, 2, 6, true, GPUARR_I32), -2, -2, -1, 0, 1, 2);
    assert_values(gpuarr_linspace(ctx, 3, 9, 1, true, GPUARR_F64), 3);
    assert_shape(gpuarr_linspace(ctx, 3, 9, 0, true, GPUARR_F64), 0);
}
END_TEST

START_TEST(patterns_take_no_memory)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(ctx);
    const gpuarr *ones = gpuarr_eye(ctx, 300, 200, -150, GPUARR_F32);
    ck_assert(value_of(gpuarr_sum(gpuarr_tril(ones, 0))) == 150);
    ck_assert_int_le(test_launches(&before), 2);
    ck_assert_int_lt(gpuarr_device_memory_used(device_for(ctx, (test_backend)_i)), 300 * 200);
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

START_TEST(indices_pass_32_bits)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const int64_t far = INT64_C(1) << 33;
    const gpuarr *wide = gpuarr_eye(ctx, 3, 2 * far, far, GPUARR_I32);
    assert_values(gpuarr_slice_axis(wide, 1, far, far + 2, 1), 1, 0, 0, 1, 0, 0);
    const gpuarr *line = gpuarr_linspace(ctx, 0, 1, far + 1, true, GPUARR_F64);
    assert_values(gpuarr_slice_axis(line, 0, 0, GPUARR_NONE, far / 2), 0, 0.5, 1);
    const gpuarr *tiles = gpuarr_tile(VECTOR(ctx, GPUARR_I32, 7), SHAPE(far));
    assert_values(gpuarr_slice_at(tiles, 0, -1), 7);
}
END_TEST

void add_arranging_tests(Suite *suite)
{
    TCase *twins = test_case(suite, "arranging");
    tcase_add_test(twins, views_of_every_operand);
    add_for_host_and_gpu(twins, triangles_of_every_operand);
    add_for_host_and_gpu(twins, copies_of_every_operand);
    tcase_add_test(twins, every_width_of_padding);
    tcase_add_test(twins, many_axes_take_several_passes);

    TCase *patterns = test_scoped_case(suite, "patterns");
    add_for_host_and_gpu(patterns, linspace_has_numpys_bits);
    add_for_host_and_gpu(patterns, patterns_take_no_memory);
    tcase_add_test(patterns, indices_pass_32_bits);
}
