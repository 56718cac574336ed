/* Bad input, and memory that runs out. Each error begins with the operation that the user called.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../harness/countdown.h"
#include "../support/heap.h"
#include "suite.h"

static const struct {
    const char *text;
    gpuarr_status status;
    const char *message;
} mistakes[] = {
#define SHAPE_ERROR(text, message)        \
    {                                     \
        text, GPUARR_ERROR_SHAPE, message \
    }
#define BAD_ARGUMENT(text, message)          \
    {                                        \
        text, GPUARR_ERROR_ARGUMENT, message \
    }
#define TYPE_ERROR(text, message)        \
    {                                    \
        text, GPUARR_ERROR_TYPE, message \
    }
#define PAST_LIMIT(text, message)         \
    {                                     \
        text, GPUARR_ERROR_LIMIT, message \
    }
    SHAPE_ERROR("any(m, 2)", "any: axis 2 is out of range for shape (2, 3)"),
    SHAPE_ERROR("count_nonzero(m, (1, -1))", "count_nonzero: axis 1 is repeated"),
    SHAPE_ERROR("nanmean(m, -3)", "nanmean: axis -3 is out of range for shape (2, 3)"),
    SHAPE_ERROR("nanmin(m[:0])", "nanmin: an empty axis of shape (0, 3)"),
    TYPE_ERROR("nanmean(m, dtype=int32)", "nanmean: dtype: expected a float type, not int32"),
    SHAPE_ERROR("softmax(m, 5)", "softmax: axis 5 is out of range for shape (2, 3)"),
    SHAPE_ERROR("log_softmax(m[:0], 0)", "log_softmax: an empty axis"),
    TYPE_ERROR("softmax(complex64(m))", "softmax: the operation is not defined for complex64"),
    TYPE_ERROR("logsumexp(complex64(m[:0]))", "logsumexp: the operation is not defined"),
    BAD_ARGUMENT("norm(m, 3)", "norm: the order of a matrix norm is 1, -1, 2, -2, inf or -inf"),
    BAD_ARGUMENT("norm(m[0], 'fro')", "norm: the order 'fro' is not supported for vectors"),
    SHAPE_ERROR("norm(m[None], 1)", "norm: expected one or two axes, not 3"),
    SHAPE_ERROR("matrix_norm(m[0], ord=1)", "matrix_norm: axis -2 is out of range"),
    SHAPE_ERROR("vector_norm(m[:0], ord=-inf)", "vector_norm: an empty axis"),
    SHAPE_ERROR("isclose(m, m.T)", "isclose: shapes (2, 3) and (3, 2) do not broadcast"),
    SHAPE_ERROR("allclose(m, m.T)", "allclose: shapes (2, 3) and (3, 2) do not broadcast"),

    SHAPE_ERROR("squeeze(m, 1)", "squeeze: axis 1 of shape (2, 3) does not have extent 1"),
    SHAPE_ERROR("expand_dims(m, 3)", "expand_dims: axis 3 is out of range for a 3-d result"),
    SHAPE_ERROR("expand_dims(m, (0, -4))", "expand_dims: axis 0 is repeated"),
    SHAPE_ERROR("swapaxes(m, 0, 2**40)", "swapaxes: axis 2147483647 is out of range"),
    BAD_ARGUMENT("moveaxis(m, (0, 1), 0)", "moveaxis: the source has 2 axes"),
    SHAPE_ERROR("moveaxis(m, (0, 1), (1, 1))", "moveaxis: axis 1 is repeated"),
    SHAPE_ERROR("flip(m, 2)", "flip: axis 2 is out of range"),
    SHAPE_ERROR("diagonal(m, 0, 1, -1)", "diagonal: axis 1 is repeated"),
    SHAPE_ERROR("trace(m[0])", "trace: shape (3,) has fewer than two axes"),
    SHAPE_ERROR("diag(m[None])", "diag: expected a vector or a matrix, not shape (1, 2, 3)"),
    PAST_LIMIT("diag(m[0], -2**63)", "diag: the widths"),
    SHAPE_ERROR("tril(1)", "tril: expected a vector or matrices, not shape ()"),
    PAST_LIMIT("triu(ones(2**40))", "triu: shape (1099511627776, 1099511627776)"),
    SHAPE_ERROR("eye(2, -3)", "eye: shape (2, -3) has a negative extent"),
    PAST_LIMIT("identity(2**32)", "identity: shape (4294967296, 4294967296)"),
    BAD_ARGUMENT("linspace(0, 1, -1)", "linspace: the count, -1, is negative"),
    BAD_ARGUMENT("tile(m, (2, -1))", "tile: the number of repeats, -1, is negative"),
    PAST_LIMIT("tile(m, 2**62)", "tile: 4611686018427387904 repeats of 3 elements overflow"),
    PAST_LIMIT("tile(m, (2**31, 2**31))", "tile: shape (4294967296, 6442450944)"),
    SHAPE_ERROR("repeat(m, 2, 2)", "repeat: axis 2 is out of range"),
    BAD_ARGUMENT("repeat(m, [1, -2], 0)", "repeat: the number of repeats, -2, is negative"),
    SHAPE_ERROR("repeat(m, [1, 2], 1)", "repeat: counts of shape (2,) do not fit axis 1"),
    TYPE_ERROR("repeat(m, m)", "repeat: expected counts that are integers, not float32"),
    PAST_LIMIT("repeat(m, [2**62, 2**62], 0)", "repeat: 4611686018427387904 repeats are too many"),
    SHAPE_ERROR("size(m, 2)", "size: axis 2 is out of range"),
    SHAPE_ERROR("set_slice(m, array(7), 0)", "set_slice: 7 is out of range for axis 0"),
    BAD_ARGUMENT("diff(m, -1)", "diff: the order, -1, is negative"),
    SHAPE_ERROR("diff(m, prepend=m.T)", "diff: array 1 has shape (2, 3) and the first has (3, 2)"),
    PAST_LIMIT("outer(ones(2**32), ones(2**32))", "outer: shape (4294967296, 4294967296)"),
    BAD_ARGUMENT("meshgrid(m, indexing='yx')", "meshgrid: indexing: expected 'xy' or 'ij'"),
    PAST_LIMIT("meshgrid(ones(2**31, bool), ones(2**31))", "meshgrid: shape"),

    BAD_ARGUMENT("concatenate([])", "concatenate: expected at least one array"),
    TYPE_ERROR("concatenate(1)", "concatenate: expected a list or a tuple of arrays"),
    SHAPE_ERROR("concatenate([1, 2])",
                "concatenate: axis 0 is out of range for arrays of shape ()"),
    SHAPE_ERROR("concatenate([m, m, m.T])", "concatenate: array 2 has shape (3, 2)"),
    SHAPE_ERROR("hstack([m, m[0]])", "hstack: array 1 has shape (3,)"),
    SHAPE_ERROR("stack([m, m[:1]])", "stack: array 1 has shape (1, 3), but the first has (2, 3)"),
    PAST_LIMIT("hstack([ones(2**62, bool), ones(2**62, bool)])", "hstack: the extent of axis 0"),
    BAD_ARGUMENT("roll(m, (1, 2, 3), (0, 1))", "roll: there are 3 shifts for 2 axes"),
    SHAPE_ERROR("roll(m, 1, 2)", "roll: axis 2 is out of range"),
    BAD_ARGUMENT("pad(m, (1, -1))", "pad: the widths on axis 0, 1 and -1, must not be negative"),
    PAST_LIMIT("pad(m, 2**62, 'wrap')", "pad: the widths on axis 0"),
    TYPE_ERROR("pad(m, 1.5)", "pad: expected widths that are integers"),
    SHAPE_ERROR("pad(m, (1, 2, 3))", "pad: shape (3,) does not broadcast to (2, 2)"),
    BAD_ARGUMENT("pad(m, 1, 'mean')", "pad: mode: expected 'constant', 'edge', "),
    BAD_ARGUMENT("pad(m, 1, 'Edge')", "or 'wrap', not 'Edge'"),
    BAD_ARGUMENT("pad(m, 1, 'edge', constant_values=1)", "pad: only mode 'constant'"),
    SHAPE_ERROR("pad(m[:0], 1, 'edge')", "pad: axis 0 of shape (0, 3) is empty"),
    SHAPE_ERROR("set_slice(m, 2, 0)", "set_slice: 2 is out of range for axis 0"),
    SHAPE_ERROR("set_slice(m, 0, [1, 2])", "set_slice: shape (2,) does not broadcast to (3,)"),
    BAD_ARGUMENT("set_slice(int32(m), 0, 2**40)", "out of the range of int32"),
    TYPE_ERROR("set_slice(m, [0], 1)", "set_slice: "),
    TYPE_ERROR("set_slice(m[0], (..., slice(0, 1), True, True, True), 1)", "not a boolean"),
};

START_TEST(mistakes_are_named)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *m = gpuarr_reshape(ramp(ctx, GPUARR_F32, 6), SHAPE(2, 3));
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        ck_assert_msg(!GPUARR_EXPR(ctx, mistakes[i].text, m), "%s succeeded", mistakes[i].text);
        assert_error(true, mistakes[i].status, mistakes[i].message);
    }
}
END_TEST

START_TEST(bad_calls_change_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *x = ramp(ctx, GPUARR_I32, 3);
    const gpuarr *foreign = ramp(test_own(test_context(TEST_HOST)), GPUARR_I32, 3);
    const gpuarr_status argument = GPUARR_ERROR_ARGUMENT;
    const gpuarr_status shape = GPUARR_ERROR_SHAPE;
    const int64_t *ones = LIST(1, 1);

    assert_error(gpuarr_set_slice_axis(x, 0, 0, 2, 1, x), shape, "set_slice: ", "(3,)", "(2,)");
    assert_error(gpuarr_set_slice_axis(x, 0, 0, 2, 0, x), argument, "set_slice: the step");
    assert_error(gpuarr_set_slice_axis(x, 1, 0, 2, 1, x), shape, "set_slice: axis 1");
    assert_error(gpuarr_set_slice(x, 2, ones, ones, ones, x), shape, "set_slice: ", "2 axes");
    assert_error(gpuarr_set_slice(x, 1, ones, NULL, ones, x), argument, "set_slice: ", "NULL");
    assert_error(gpuarr_set_slice_axis(x, 0, 0, 3, 1, foreign), argument,
                 "set_slice: ", "contexts");
    assert_error(gpuarr_set_slice_axis(x, 0, 0, 1, 1, gpuarr_scalar(NAN)), argument,
                 "set_slice: ", "int32");
    ck_assert_ptr_nonnull(gpuarr_map(x));
    assert_error(gpuarr_set_slice_axis(x, 0, 0, 3, 1, x), argument, "set_slice: ", "mapped");
    assert_ok(gpuarr_unmap(x));
    assert_values(x, 0, 1, 2);

    assert_error(!gpuarr_concatenate(1, NULL, 0), argument, "concatenate: ", "NULL");
    assert_error(!gpuarr_stack(ARRAYS(x, foreign), 0), argument, "stack: ", "contexts");
    assert_error(!gpuarr_outer(x, foreign), argument, "outer: ", "contexts");
    assert_error(!gpuarr_roll_axes(x, AXES(0), NULL), argument, "roll: ", "NULL");
    assert_error(!gpuarr_tile(x, 1, NULL), argument, "tile: ", "NULL");
    assert_error(!gpuarr_expand_dims_axes(x, 1, NULL), argument, "expand_dims: ", "NULL");
    assert_error(!gpuarr_nansum_axes(x, 1, NULL, false), argument, "nansum: ", "NULL");
    assert_error(!gpuarr_pad(x, 1, ones, NULL, GPUARR_PAD_EDGE), argument, "pad: ", "NULL");
    assert_error(!gpuarr_pad(x, 2, ones, ones, GPUARR_PAD_EDGE), shape, "pad: ", "2 axes");
    assert_error(!gpuarr_pad(x, 1, ones, ones, (gpuarr_pad_mode)5), argument, "pad: 5 is not");
    assert_error(!gpuarr_pad_constant(x, 1, ones, ones, x), shape, "pad: expected one value");
    assert_error(gpuarr_meshgrid(ARRAYS(x), true, NULL), argument, "meshgrid: ", "NULL");

    const gpuarr *deep = x;
    while (gpuarr_ndim(deep) < GPUARR_MAX_DIMS)
        deep = gpuarr_expand_dims(deep, 0);
    assert_error(!gpuarr_expand_dims(deep, 0), GPUARR_ERROR_LIMIT, "expand_dims: ", "32");
    assert_error(!gpuarr_stack(ARRAYS(deep), 0), GPUARR_ERROR_LIMIT, "stack: ", "32");
    assert_values(gpuarr_tile(gpuarr_moveaxis(deep, -1, 0), SHAPE(2)), 0, 0, 1, 1, 2, 2);
}
END_TEST

START_TEST(null_passes_the_first_error_on)
{
    gpuarr *x = ramp(test_own(test_context(TEST_HOST)), GPUARR_F32, 3);
    const gpuarr *no = gpuarr_reshape(x, SHAPE(2));
    char *first = strdup(gpuarr_last_error());
    const int64_t *one = LIST(1);
    gpuarr *grids[2];
    const void *results[] = {
        gpuarr_any(no),
        gpuarr_nanmax(no),
        gpuarr_norm(no),
        gpuarr_matrix_norm(no, 0, 1, false, 1),
        gpuarr_logsumexp(no),
        gpuarr_softmax(no),
        gpuarr_isclose(x, no, 0, 0, true),
        gpuarr_allclose(no, x, 0, 0, true),
        gpuarr_array_equal(x, no, true),
        gpuarr_squeeze(no),
        gpuarr_expand_dims(no, 0),
        gpuarr_swapaxes(no, 0, 0),
        gpuarr_moveaxis(no, 0, 0),
        gpuarr_flip(no),
        gpuarr_diagonal(no, 0, 0, 1),
        gpuarr_diag(no, 0),
        gpuarr_trace(no, 0, 0, 1),
        gpuarr_tril(no, 0),
        gpuarr_tile(no, SHAPE(2)),
        gpuarr_repeat(no, 1, 0),
        gpuarr_diff(no, 1, 0),
        gpuarr_outer(x, no),
        gpuarr_hstack(ARRAYS(no, x)),
        gpuarr_roll(no, 1),
        gpuarr_roll_axes(no, AXES(0), one),
        gpuarr_pad(no, 1, one, one, GPUARR_PAD_WRAP),
        gpuarr_pad_constant(x, 1, one, one, no),
        gpuarr_eye(NULL, 1, 1, 0, GPUARR_F32),
        gpuarr_linspace(NULL, 0, 1, 2, true, GPUARR_F32),
        gpuarr_to_string(no, 0),
    };
    for (int i = 0; i < COUNT_OF(results); i++)
        ck_assert_ptr_null(results[i]);
    ck_assert_int_eq(gpuarr_set_slice_axis(x, 9, 0, 1, 1, no), GPUARR_ERROR_SHAPE);
    ck_assert_int_eq(gpuarr_meshgrid(ARRAYS(x, no), true, grids), GPUARR_ERROR_SHAPE);
    ck_assert_int_eq(gpuarr_print(no, stdout, 0), GPUARR_ERROR_SHAPE);
    ck_assert_str_eq(gpuarr_last_error(), first);
    free(first);
}
END_TEST

static char *text_of(gpuarr_context *ctx, const char *expression, const gpuarr *m)
{
    gpuarr *result = GPUARR_EXPR(ctx, expression, m);
    char *text = gpuarr_to_string(result, 0);
    gpuarr_free(result);
    return text;
}

/* Each allocation of an expression fails in turn. */
START_TEST(memory_runs_out)
{
    static const char *const expressions[] = {
        "softmax(m, 1) + log_softmax(m) + logsumexp(m, 0) + nanmean(m) + nanmin(m)",
        "norm(m, 3, 0) + norm(m, inf) + norm(m[0], 0)",
        "allclose(m, 1, 0, 1) + array_equal(m, m, True)",
        "pad(m, (1, 7), 'reflect') + pad(m, (1, 7), constant_values=((1, 2), (3, 4)))",
        "hstack([roll(m, 1), tile(m, 2), repeat(m, 2, 1), diff(m, 2, prepend=0), m + 1])",
        "diag(m[0], 1) + eye(4) + triu(linspace(0, 1, 4)) + trace(outer(m, m))",
        "set_slice(m.T, (slice(2), 0), meshgrid(m[0], m[1])[1][:2, 0])",
        "repeat(m, [2, 0, 1], 1)",
        "tile(m, (100, 100))",
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *m = gpuarr_reshape(ramp(ctx, GPUARR_F32, 6), SHAPE(2, 3));
    test_watch_heap(countdown_strikes);
    for (int i = 0; i < COUNT_OF(expressions); i++) {
        char *right = text_of(ctx, expressions[i], m);
        ck_assert_msg(right, "%s", gpuarr_last_error());
        assert_ok(gpuarr_trim(ctx));
        const int blocks = test_heap_blocks();
        for (int turn = 0, has_struck = true; has_struck; turn++) {
            gpuarr_clear_error();
            countdown_start(turn);
            char *text = text_of(ctx, expressions[i], m);
            has_struck = countdown_stop();
            if (text ? strcmp(text, right) != 0 : gpuarr_last_status() != GPUARR_ERROR_MEMORY)
                ck_abort_msg("%s, without allocation %d: %s", expressions[i], turn,
                             text ? text : gpuarr_last_error());
            free(text);
            if (gpuarr_trim(ctx) != GPUARR_OK || test_heap_blocks() != blocks)
                ck_abort_msg("%s leaks without allocation %d", expressions[i], turn);
        }
        free(right);
    }
}
END_TEST

void add_error_tests(Suite *suite)
{
    TCase *errors = test_scoped_case(suite, "errors");
    tcase_add_test(errors, mistakes_are_named);
    tcase_add_test(errors, bad_calls_change_nothing);
    tcase_add_test(errors, null_passes_the_first_error_on);
    tcase_add_test(errors, memory_runs_out);
}
