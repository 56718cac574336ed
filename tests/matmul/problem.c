/* Laying operands out, and the reference that their product is compared with. */
#include "problem.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    bool transposed;
    int64_t margin, batch_step, row_step, column_step;
} views[VIEW_COUNT] = {
    [VIEW_DENSE] = {false, 0, 1, 1, 1},
    [VIEW_TRANSPOSED] = {true, 0, 1, 1, 1},
    [VIEW_INSET] = {false, 4, 1, 1, 1},
    [VIEW_SHIFTED] = {false, 1, 1, 1, 1},
    [VIEW_SHIFTED_TRANSPOSED] = {true, 1, 1, 1, 1},
    [VIEW_REVERSED_BATCH] = {false, 0, -1, 1, 1},
    [VIEW_REVERSED] = {false, 0, 1, -1, -1},
    [VIEW_EVERY_OTHER] = {false, 0, 1, 1, 2},
};

/* An operand as an array, and its elements in row-major order. */
typedef struct factor {
    gpuarr *array;
    double *values;
} factor;

/* A shape of PROBLEM_MAX_DIMS axes, with ones in front. */
typedef struct padded {
    int64_t at[PROBLEM_MAX_DIMS];
} padded;

enum {
    ROWS = PROBLEM_MAX_DIMS - 2,
    COLUMNS = PROBLEM_MAX_DIMS - 1
};

static int64_t size_of(const int64_t *shape, int ndim)
{
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++)
        size *= shape[axis];
    return size;
}

/* Booleans are sparse, or every result would be true. */
static double draw(test_random *random, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_F16)
        return (double)test_random_int(random, -1024, 1024) / 1024;
    if (dtype == GPUARR_F32)
        return (float)test_random_real(random, -1, 1);
    if (dtype == GPUARR_F64)
        return test_random_real(random, -1, 1);
    if (dtype == GPUARR_BOOL)
        return test_random_int(random, 0, 4) == 0;
    return (double)test_random_int(random, -99, 99);
}

/* Of the type that a product is summed in. */
static double epsilon_of(gpuarr_dtype dtype)
{
    return dtype == GPUARR_F16 || dtype == GPUARR_F32 ? FLT_EPSILON
           : dtype == GPUARR_F64                      ? DBL_EPSILON
                                                      : 0;
}

/* Where an operand lies along one axis of its storage. */
typedef struct span {
    int64_t start, step, stored, stride;
} span;

static span span_of(const operand *o, int axis)
{
    const bool in_matrix = axis >= o->ndim - 2;
    const int64_t margin = in_matrix ? views[o->view].margin : 0;
    const int64_t step = !in_matrix            ? views[o->view].batch_step
                         : axis == o->ndim - 1 ? views[o->view].column_step
                                               : views[o->view].row_step;
    const int64_t extent = o->shape[axis];
    return (span){step > 0 ? margin : extent - 1, step, 2 * margin + extent * llabs(step), 0};
}

static factor make_factor(gpuarr_context *ctx, gpuarr_dtype dtype, const operand *o,
                          test_random *random)
{
    const int ndim = o->ndim;
    span spans[PROBLEM_MAX_DIMS] = {{0}};
    int order[PROBLEM_MAX_DIMS];
    int64_t stored_shape[PROBLEM_MAX_DIMS], stored = 1;
    for (int place = ndim - 1; place >= 0; place--) {
        const bool swapped = views[o->view].transposed && ndim > 1 && place >= ndim - 2;
        const int axis = order[place] = swapped ? 2 * ndim - 3 - place : place;
        spans[axis] = span_of(o, axis);
        spans[axis].stride = stored;
        stored *= stored_shape[place] = spans[axis].stored;
    }

    void *data = test_alloc(stored + 1, sizeof(double));
    for (int64_t i = 0; i < stored; i++)
        number_types[dtype].store(data, i, epsilon_of(dtype) > 0 ? NAN : 1);
    const int64_t size = size_of(o->shape, ndim);
    double *values = test_alloc(size + 1, sizeof(double));
    for (int64_t i = 0; i < size; i++) {
        int64_t at = 0, rest = i;
        for (int axis = ndim - 1; axis >= 0; rest /= o->shape[axis--])
            at +=
                (spans[axis].start + rest % o->shape[axis] * spans[axis].step) * spans[axis].stride;
        number_types[dtype].store(data, at, values[i] = draw(random, dtype));
    }

    gpuarr *array = gpuarr_from_host(ctx, data, dtype, ndim, stored_shape);
    free(data);
    array = gpuarr_transpose_axes(array, ndim, order);
    for (int axis = 0; axis < ndim; axis++) {
        const span s = spans[axis];
        const int64_t stop = s.step > 0 ? s.start + o->shape[axis] * s.step : GPUARR_NONE;
        array = gpuarr_slice_axis(array, axis, s.start, stop, s.step);
    }
    return (factor){array, values};
}

/* A vector becomes a row, or a column if it is on the right. */
static padded pad(const operand *o, bool on_right)
{
    padded shape;
    const int end = o->ndim == 1 && on_right ? COLUMNS : PROBLEM_MAX_DIMS;
    for (int axis = 0; axis < PROBLEM_MAX_DIMS; axis++) {
        const int own = axis - (end - o->ndim);
        shape.at[axis] = own >= 0 && axis < end ? o->shape[own] : 1;
    }
    return shape;
}

/* The first element of the matrix that a factor lends to matrix `index` of the result. */
static int64_t matrix_start(const padded *own, const padded *result, int64_t index)
{
    int64_t start = 0, stride = own->at[ROWS] * own->at[COLUMNS];
    for (int axis = ROWS - 1; axis >= 0; axis--) {
        start += index % result->at[axis] % own->at[axis] * stride;
        index /= result->at[axis];
        stride *= own->at[axis];
    }
    return start;
}

static void check_shape(const problem *p, const gpuarr *c, const padded *expected)
{
    const int most = p->a.ndim > p->b.ndim ? p->a.ndim : p->b.ndim;
    int64_t shape[PROBLEM_MAX_DIMS];
    int ndim = 0;
    for (int axis = most > 2 ? PROBLEM_MAX_DIMS - most : ROWS; axis < PROBLEM_MAX_DIMS; axis++)
        if (!(axis == ROWS && p->a.ndim == 1) && !(axis == COLUMNS && p->b.ndim == 1))
            shape[ndim++] = expected->at[axis];
    ck_assert_msg(c != NULL, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_dtype_of(c), p->dtype);
    ck_assert_int_eq(gpuarr_ndim(c), ndim);
    for (int axis = 0; axis < ndim; axis++)
        ck_assert_int_eq(gpuarr_shape(c)[axis], shape[axis]);
}

/* Rounding errors of random sign come to about epsilon times the sum of the terms' magnitudes.
 * Halves are then rounded once more. */
static bool is_close(gpuarr_dtype dtype, double got, long double sum, long double magnitude)
{
    const long double rounding = dtype == GPUARR_F16 ? fmaxl(fabsl(sum) * 0x1p-11, 0x1p-25) : 0;
    return fabsl(got - (dtype == GPUARR_BOOL ? sum != 0 : sum)) <=
           4 * epsilon_of(dtype) * magnitude + rounding;
}

void problem_check(gpuarr_context *ctx, test_backend backend, const problem *p)
{
    static test_random random = {2024};
    gpuarr_scope *scope = gpuarr_scope_begin();
    const factor a = make_factor(ctx, p->dtype, &p->a, &random);
    const factor b = make_factor(ctx, p->dtype, &p->b, &random);
    const padded a_shape = pad(&p->a, false), b_shape = pad(&p->b, true);
    padded c_shape;
    for (int axis = 0; axis < ROWS; axis++)
        c_shape.at[axis] = a_shape.at[axis] == 1 ? b_shape.at[axis] : a_shape.at[axis];
    const int64_t m = c_shape.at[ROWS] = a_shape.at[ROWS], k = a_shape.at[COLUMNS];
    const int64_t n = c_shape.at[COLUMNS] = b_shape.at[COLUMNS];
    const int64_t size = size_of(c_shape.at, PROBLEM_MAX_DIMS);

    const test_counters before = test_counters_of(ctx);
    const gpuarr *c = gpuarr_matmul(a.array, b.array);
    check_shape(p, c, &c_shape);
    void *got = test_alloc(size + 1, sizeof(double));
    assert_ok(gpuarr_to_host(c, got, (size_t)gpuarr_nbytes(c)));
    if (size > 0 && k > 0)
        test_assert_ran_on(&before, backend);

    for (int64_t i = 0; i < size; i++) {
        const double *row =
            a.values + matrix_start(&a_shape, &c_shape, i / (m * n)) + i / n % m * k;
        const double *column = b.values + matrix_start(&b_shape, &c_shape, i / (m * n)) + i % n;
        long double sum = 0, magnitude = 0;
        for (int64_t j = 0; j < k; j++) {
            const long double term = (long double)row[j] * column[j * n];
            sum += term;
            magnitude += fabsl(term);
        }
        const double element = (double)number_types[p->dtype].load(got, i);
        if (!is_close(p->dtype, element, sum, magnitude))
            ck_abort_msg("%s, %s, m %lld, n %lld, k %lld, views %d and %d: element %lld is %.17g, "
                         "not %.17Lg",
                         test_backend_name(backend), gpuarr_dtype_name(p->dtype), (long long)m,
                         (long long)n, (long long)k, p->a.view, p->b.view, (long long)i, element,
                         sum);
    }
    free(got);
    free(a.values);
    free(b.values);
    gpuarr_scope_end(scope, NULL);
}

void problem_check_plain(gpuarr_context *ctx, test_backend backend, gpuarr_dtype dtype, int64_t m,
                         int64_t n, int64_t k)
{
    problem_check(ctx, backend, &(problem){dtype, DENSE(m, k), DENSE(k, n)});
}

void problem_poison_pool(gpuarr_context *ctx, int64_t count)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    float *data = test_alloc(count, sizeof(float));
    const gpuarr *zeros = gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(count));
    free(data);
    for (int i = 0; i < 4; i++)
        assert_ok(gpuarr_eval(gpuarr_div(zeros, zeros)));
    gpuarr_scope_end(scope, NULL);
}
