/* The suite for indexing, and a reference that works out each position from NumPy's definitions. */
#include "suite.h"

const twin *random_indices(test_rig *rig, gpuarr_dtype dtype, int64_t extent, int rank,
                           const int64_t *shape)
{
    twin *indices = twin_new(rig, dtype, rank, shape);
    const int64_t least = number_types[dtype].least < 0 ? -extent : 0;
    for (int64_t i = 0; i < indices->size; i++)
        indices->values[i] = (number)test_random_int(&rig->random, least, extent - 1);
    return twin_upload(indices);
}

static number position_of(const twin *a, const int64_t *at)
{
    int64_t position = 0;
    for (int axis = 0; axis < a->shape.rank; axis++)
        position =
            position * a->shape.of[axis] + (at[axis] + a->shape.of[axis]) % a->shape.of[axis];
    return (number)position;
}

const twin *picks_flat(const twin *a, const twin *indices)
{
    twin *picks = twin_new(a->rig, GPUARR_I64, indices->shape.rank, indices->shape.of);
    for (int64_t i = 0; i < picks->size; i++)
        picks->values[i] = (number)(((int64_t)indices->values[i] + a->size) % a->size);
    return picks;
}

const twin *picks_along(const twin *a, const twin *indices, int axis)
{
    extents shape = a->shape;
    shape.of[axis] = 1;
    ck_assert(extents_broadcast(&shape, &indices->shape));
    twin *picks = twin_new(a->rig, GPUARR_I64, shape.rank, shape.of);
    for (int64_t i = 0; i < picks->size; i++) {
        int64_t at[GPUARR_MAX_DIMS];
        extents_unravel(&shape, i, at);
        at[axis] = (int64_t)twin_at(indices, &shape, i);
        picks->values[i] = position_of(a, at);
    }
    return picks;
}

const twin *picks_by(const twin *a, int count, const int *axes, const twin *const *indices)
{
    extents common = {0};
    bool is_indexed[GPUARR_MAX_DIMS] = {false};
    for (int k = 0; k < count; k++) {
        ck_assert(extents_broadcast(&common, &indices[k]->shape));
        is_indexed[axes[k]] = true;
    }
    const int before = axes[count - 1] - axes[0] == count - 1 ? axes[0] : 0;
    extents shape = {before + common.rank, {0}};
    int sources[GPUARR_MAX_DIMS] = {0}; /* the axis of the result for each that is not indexed */
    for (int axis = 0; axis < a->shape.rank; axis++)
        if (!is_indexed[axis])
            shape.of[sources[axis] = axis < before ? axis : shape.rank++] = a->shape.of[axis];
    for (int axis = 0; axis < common.rank; axis++)
        shape.of[before + axis] = common.of[axis];

    twin *picks = twin_new(a->rig, GPUARR_I64, shape.rank, shape.of);
    for (int64_t i = 0; i < picks->size; i++) {
        int64_t point[GPUARR_MAX_DIMS] = {0}, at[GPUARR_MAX_DIMS], entry = 0;
        extents_unravel(&shape, i, point);
        for (int axis = 0; axis < common.rank; axis++)
            entry = entry * common.of[axis] + point[before + axis];
        for (int axis = 0; axis < a->shape.rank; axis++)
            at[axis] = point[sources[axis]];
        for (int k = 0; k < count; k++)
            at[axes[k]] = (int64_t)twin_at(indices[k], &common, entry);
        picks->values[i] = position_of(a, at);
    }
    return picks;
}

void expect_taken(const twin *a, const twin *picks, gpuarr *result)
{
    twin *taken = twin_new(a->rig, a->dtype, picks->shape.rank, picks->shape.of);
    for (int64_t i = 0; i < picks->size; i++)
        twin_copy(taken, i, a, (int64_t)picks->values[i]);
    rig_expect(a->rig, twin_bind(taken, result, "a take from %.100s", a->text));
}

static number as_stored(number sum, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_BOOL)
        return sum != 0;
    return is_real(dtype) ? number_cast(sum, GPUARR_F64, dtype) : sum;
}

void expect_written(const twin *a, const twin *picks, const twin *values, bool adds, gpuarr *result)
{
    const bool wraps = number_types[a->dtype].kind == INTEGERS;
    twin *written = twin_new(a->rig, a->dtype, a->shape.rank, a->shape.of);
    for (int64_t i = 0; i < a->size; i++)
        twin_copy(written, i, a, i);
    for (int64_t i = 0; i < picks->size; i++) {
        const int64_t to = (int64_t)picks->values[i], from = twin_place(values, &picks->shape, i);
        number *element = &written->values[to];
        if (!adds)
            twin_copy(written, to, values, from);
        else if (wraps)
            *element = number_wrap(whole_of(*element) + whole_of(values->values[from]), a->dtype);
        else
            *element += values->values[from];
        if (adds && written->imag)
            written->imag[to] += values->imag[from];
    }
    for (int64_t i = 0; adds && i < a->size; i++)
        written->values[i] = as_stored(written->values[i], a->dtype);
    rig_expect(a->rig, twin_bind(written, result, "%s %.80s into %.80s",
                                 adds ? "adding" : "putting", values->text, a->text));
}

void check_holds(const char *file, int line, const gpuarr *a, int rank, const int64_t *shape,
                 int count, const number *wanted)
{
    check_shape(file, line, a, rank, shape);
    check_values(file, line, a, count, wanted);
}

gpuarr *evaluate(gpuarr_context *ctx, const char *text)
{
    return gpuarr_expr(ctx, text, 0, NULL, NULL);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("indexing");
    add_read_tests(suite);
    add_write_tests(suite);
    add_bin_tests(suite);
    add_error_tests(suite);
    return suite;
}
