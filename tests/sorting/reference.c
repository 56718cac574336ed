/* NumPy's order, and the twins that follow from it. */
#include "reference.h"

#include <math.h>
#include <stdlib.h>

static int compare_numbers(number a, number b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* Complex numbers go: R + Rj, R + NaNj, NaN + Rj, NaN + NaNj. */
int compare_elements(const twin *a, int64_t i, const twin *b, int64_t j)
{
    const number x[] = {a->values[i], a->imag ? a->imag[i] : 0};
    const number y[] = {b->values[j], b->imag ? b->imag[j] : 0};
    int order = 0;
    for (int part = 0; part < 2 && order == 0; part++)
        order = !!isnan(x[part]) - !!isnan(y[part]);
    for (int part = 0; part < 2 && order == 0; part++)
        order = compare_numbers(x[part], y[part]);
    return order;
}

typedef struct line {
    const twin *of;
    int64_t first, stride;
    bool descends, tells_zeros;
} line;

static int compare_indices(const void *left, const void *right, void *argument)
{
    const line *l = argument;
    const int64_t i = l->first + *(const int64_t *)left * l->stride;
    const int64_t j = l->first + *(const int64_t *)right * l->stride;
    int order = compare_elements(l->of, i, l->of, j);
    if (order == 0 && l->tells_zeros)
        order = !!signbit(l->of->values[j]) - !!signbit(l->of->values[i]);
    return order != 0 ? (l->descends ? -order : order) : (i > j) - (i < j);
}

static int64_t *order_of(line l, int64_t length)
{
    int64_t *order = test_alloc(length, sizeof *order);
    for (int64_t i = 0; i < length; i++)
        order[i] = i;
    qsort_r(order, (size_t)length, sizeof *order, compare_indices, &l);
    return order;
}

int64_t *stable_order(const twin *a, int64_t first, int64_t stride, int64_t length, bool descends)
{
    return order_of((line){a, first, stride, descends, false}, length);
}

/* The first `keep` of each line, as indices or elements. */
static twin *arranged(line l, int axis, int64_t keep, bool gives_indices)
{
    const twin *a = l.of;
    extents shape = a->shape;
    axis += axis < 0 ? shape.rank : 0;
    const int64_t length = shape.of[axis];
    shape.of[axis] = keep;
    twin *result = twin_new(a->rig, gives_indices ? GPUARR_I64 : a->dtype, shape.rank, shape.of);
    l.stride = 1;
    for (int later = axis + 1; later < shape.rank; later++)
        l.stride *= shape.of[later];

    for (int64_t i = 0; i * keep < result->size; i++) {
        const int64_t outer = i / l.stride, inner = i % l.stride;
        l.first = outer * length * l.stride + inner;
        int64_t *order = order_of(l, length);
        for (int64_t k = 0; k < keep; k++) {
            const int64_t to = (outer * keep + k) * l.stride + inner;
            if (gives_indices)
                result->values[to] = order[k];
            else
                twin_copy(result, to, a, l.first + order[k] * l.stride);
        }
        free(order);
    }
    return result;
}

static int64_t length_of(const twin *a, int axis)
{
    return a->shape.of[axis < 0 ? axis + a->shape.rank : axis];
}

const twin *twin_sort(const twin *a, int axis)
{
    return twin_bind(arranged((line){a, .tells_zeros = !a->imag}, axis, length_of(a, axis), false),
                     gpuarr_sort_axis(a->array, axis), "sort(%s, %d)", a->text, axis);
}

const twin *twin_argsort(const twin *a, int axis)
{
    return twin_bind(arranged((line){.of = a}, axis, length_of(a, axis), true),
                     gpuarr_argsort_axis(a->array, axis), "argsort(%s, %d)", a->text, axis);
}

void expect_top_k(const twin *a, int64_t k, int axis, bool largest, bool values_too)
{
    gpuarr *results[2];
    assert_ok(gpuarr_top_k(a->array, k, axis, largest, &results[0], &results[1]));
    if (!values_too)
        gpuarr_free(results[0]);
    for (int i = !values_too; i < 2; i++)
        rig_expect(a->rig, twin_bind(arranged((line){a, .descends = largest}, axis, k, i == 1),
                                     results[i], "top_k(%s, %lld, %d, %s)[%d]", a->text,
                                     (long long)k, axis, largest ? "largest" : "smallest", i));
}

void expect_sorted(const twin *a, int axis)
{
    rig_expect(a->rig, twin_sort(a, axis));
    rig_expect(a->rig, twin_argsort(a, axis));
}
