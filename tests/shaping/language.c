/* The functions of the expression language, with the types and the printed values that NumPy 2 and
 * SciPy give. m is arange(6).reshape(2, 3), and h is float32([[1, nan, -inf], [nan, nan, nan]]). */
#include <stdlib.h>
#include <string.h>

#include "suite.h"

static const struct {
    const char *text, *dtype, *printed; /* with each run of white space as one space */
} examples[] = {
    {"any(m, axis=0)", "bool", "[ True True True]"},
    {"all(m, 1, keepdims=True)", "bool", "[[False] [ True]]"},
    {"any(m[:, :0], 1)", "bool", "[False False]"},
    {"m[:0].all()", "bool", "True"},
    {"count_nonzero(h, axis=1)", "int64", "[3 3]"},
    {"count_nonzero(m[:0])", "int64", "0"},
    {"any(complex64([0, 1]) * sqrt(complex64(-1)), ())", "bool", "[False True]"},
    {"nansum(h, 1)", "float32", "[-inf 0.]"},
    {"nansum(h[:, :2], dtype=int32)", "int32", "1"},
    {"nanmean(h[:, :2], 0)", "float32", "[ 1. nan]"},
    {"nanmean(m, dtype=float32)", "float32", "2.5"},
    {"nanmean(complex64(h[:, :2]), 1)", "complex64", "[ 1. +0.j nan+nanj]"},
    {"nanmin(h, 1)", "float32", "[-inf nan]"},
    {"nanmax(h, 1)", "float32", "[ 1. nan]"},
    {"nanmax(complex64(h[0, :2]))", "complex64", "(1+0j)"},

    {"norm([3, -4])", "float64", "5.0"},
    {"norm(m - 1, 0, 1)", "float64", "[2. 3.]"},
    {"norm(m - 1, 1, 0)", "float64", "[3. 3. 5.]"},
    {"norm(m - 4, inf, 1, True)", "float64", "[[4.] [1.]]"},
    {"norm(m[1], -inf)", "float64", "3.0"},
    {"norm([2, 2], -1)", "float64", "1.0"},
    {"norm(m[0, :0], inf)", "float64", "0.0"},
    {"norm([[1, 2], [2, 4]], 'fro')", "float64", "5.0"},
    {"norm(m - 1, 1)", "float64", "5.0"},
    {"norm(m - 1, -1)", "float64", "3.0"},
    {"norm(m - 1, inf)", "float64", "9.0"},
    {"norm(m - 1, -inf, (1, 0))", "float64", "3.0"},
    {"norm(float16([3, 4]))", "float16", "5.0"},
    {"norm(complex64(3) + sqrt(complex64([-16])))", "float32", "5.0"},
    {"vector_norm(m, ord=1)", "float64", "15.0"},
    {"matrix_norm(m[None], ord=inf, keepdims=True)", "float64", "[[[12.]]]"},

    {"isclose([1, 100001, 100002], [1, 100000, 100000])", "bool", "[ True True False]"},
    {"isclose(h, h, equal_nan=True)[:, 1]", "bool", "[ True True]"},
    {"isclose(uint8([1]), uint8([2]), atol=1)", "bool", "[ True]"},
    {"isclose(1, 1 + 1e-9)", "bool", "True"},
    {"allclose(m, m + 1e-9)", "bool", "True"},
    {"allclose(m[:0], 7)", "bool", "True"},
    {"array_equal(m, m * 1.0)", "bool", "True"},
    {"array_equal(m[0], m[:1])", "bool", "False"},
    {"array_equal(h, h)", "bool", "False"},

    {"softmax(zeros((2, 2)))", "float64", "[[0.25 0.25] [0.25 0.25]]"},
    {"softmax(h, axis=1)", "float32", "[[nan nan nan] [nan nan nan]]"},
    {"softmax(int16([7, 7]))", "float32", "[0.5 0.5]"},
    {"log_softmax([inf, 1])", "float64", "[ nan -inf]"},
    {"logsumexp([[-inf, -inf], [inf, inf]], 1)", "float64", "[-inf inf]"},
    {"logsumexp(m[:, :0], axis=1)", "float64", "[-inf -inf]"},

    {"linspace(0, 1, 5)", "float64", "[0. 0.25 0.5 0.75 1. ]"},
    {"linspace(0, 1, 4, endpoint=False, dtype=float32)", "float32", "[0. 0.25 0.5 0.75]"},
    {"linspace(0, 1).shape[0] * m[0]", "int64", "[ 0 50 100]"},
    {"eye(2)", "float64", "[[1. 0.] [0. 1.]]"},
    {"eye(2, 3, 1, int8)", "int8", "[[0 1 0] [0 0 1]]"},
    {"eye(1, dtype=complex64)", "complex64", "[[1.+0.j]]"},
    {"eye(0, 2)", "float64", "[]"},
    {"identity(2, bool)", "bool", "[[ True False] [False True]]"},
    {"meshgrid(m[0], [7, 8])[1]", "int64", "[[7 7 7] [8 8 8]]"},
    {"meshgrid(m[0], [7, 8], indexing='ij')[0]", "int64", "[[0 0] [1 1] [2 2]]"},
    {"meshgrid(m[0], [7, 8], sparse=True)[1]", "int64", "[[7] [8]]"},

    {"squeeze(m[None, :1])", "int64", "[0 1 2]"},
    {"squeeze(m[None, :1], 1)", "int64", "[[0 1 2]]"},
    {"expand_dims(m[0], (0, -1))", "int64", "[[[0] [1] [2]]]"},
    {"m.swapaxes(0, -1)", "int64", "[[0 3] [1 4] [2 5]]"},
    {"moveaxis(m[None], 0, -1)", "int64", "[[[0] [1] [2]] [[3] [4] [5]]]"},
    {"moveaxis(m[None], (0, 2), (1, 0))", "int64", "[[[0 3]] [[1 4]] [[2 5]]]"},
    {"copy(m.T)", "int64", "[[0 3] [1 4] [2 5]]"},
    {"ascontiguousarray(m[0, 1])", "int64", "[1]"},
    {"flip(m)", "int64", "[[5 4 3] [2 1 0]]"},
    {"flip(m, 0)", "int64", "[[3 4 5] [0 1 2]]"},
    {"diagonal(m, 1)", "int64", "[1 5]"},
    {"diag(m, -1)", "int64", "[3]"},
    {"diag([True, True])", "bool", "[[ True False] [False True]]"},
    {"trace(m, 1)", "int64", "6"},
    {"trace(int8(m), 5)", "int64", "0"},
    {"tril(m[1])", "int64", "[[3 0 0] [3 4 0] [3 4 5]]"},
    {"triu(m, 1)", "int64", "[[0 1 2] [0 0 5]]"},

    {"tile(7, (2, 2))", "int64", "[[7 7] [7 7]]"},
    {"tile(m, 0)", "int64", "[]"},
    {"repeat(m, 2)", "int64", "[0 0 1 1 2 2 3 3 4 4 5 5]"},
    {"repeat(m, 2, axis=0)", "int64", "[[0 1 2] [0 1 2] [3 4 5] [3 4 5]]"},
    {"repeat(m, [1, 0, 2], axis=1)", "int64", "[[0 2 2] [3 5 5]]"},
    {"repeat(m, m.ravel() > 3)", "int64", "[4 5]"},
    {"repeat(m, [2], 0)", "int64", "[[0 1 2] [0 1 2] [3 4 5] [3 4 5]]"},
    {"repeat(m, [0, 0], 0)", "int64", "[]"},
    {"repeat(m[:0], [], 0)", "int64", "[]"},
    {"size(m, -1)", "int64", "3"},
    {"concatenate([m[0], [0.5]], dtype=float32)", "float32", "[0. 1. 2. 0.5]"},
    {"stack([1, 2], dtype=int8)", "int8", "[1 2]"},
    {"vstack([1], dtype=float16)", "float16", "[[1.]]"},
    {"diff(m * m)", "int64", "[[1 3] [7 9]]"},
    {"diff(m * m, 2)", "int64", "[[2] [2]]"},
    {"diff(m, 3)", "int64", "[]"},
    {"diff(m, 0)", "int64", "[[0 1 2] [3 4 5]]"},
    {"diff(m > 3, axis=0)", "bool", "[[False True True]]"},
    {"diff(uint8([2, 1]))", "uint8", "[255]"},
    {"diff(m, prepend=0, append=[[1], [1]])", "int64", "[[ 0 1 1 -1] [ 3 1 1 -4]]"},
    {"outer(m[:, :1], [1, 0.5])", "float64", "[[0. 0. ] [3. 1.5]]"},

    {"concatenate((m, m[:1] / 2))", "float64", "[[0. 1. 2. ] [3. 4. 5. ] [0. 0.5 1. ]]"},
    {"concatenate([m, [9]], axis=None)", "int64", "[0 1 2 3 4 5 9]"},
    {"concatenate(m)", "int64", "[0 1 2 3 4 5]"},
    {"concat([int8([1]), uint8([2]), float16([3])])", "float16", "[1. 2. 3.]"},
    {"stack([1, 2.5])", "float64", "[1. 2.5]"},
    {"stack(ones((10**9, 2)), 1)[1, -2:]", "float64", "[1. 1.]"},
    {"stack(m, 1)", "int64", "[[0 3] [1 4] [2 5]]"},
    {"hstack([1, m[0]])", "int64", "[1 0 1 2]"},
    {"hstack([m, m[:, :1]])", "int64", "[[0 1 2 0] [3 4 5 3]]"},
    {"vstack([m[1], m])", "int64", "[[3 4 5] [0 1 2] [3 4 5]]"},
    {"vstack([1, 2])", "int64", "[[1] [2]]"},
    {"roll(m, 1)", "int64", "[[5 0 1] [2 3 4]]"},
    {"roll(m, (1, -1), (0, 1))", "int64", "[[4 5 3] [1 2 0]]"},
    {"roll(m, 1, (1, 1))", "int64", "[[1 2 0] [4 5 3]]"},
    {"roll(m[:0], 3)", "int64", "[]"},
    {"roll(5, 1)", "int64", "5"},

    {"pad(m[1], 1)", "int64", "[0 3 4 5 0]"},
    {"pad(m, ((0, 1), (1, 0)), constant_values=9)", "int64", "[[9 0 1 2] [9 3 4 5] [9 9 9 9]]"},
    {"pad(m[:1, :1], 1, constant_values=((1, 2), (3, 4)))", "int64", "[[3 1 4] [3 0 4] [3 2 4]]"},
    {"pad(m[0], (1, 2), constant_values=h[0, 0])", "int64", "[1 0 1 2 1 1]"},
    {"pad(m[0, :0], 1)", "int64", "[0 0]"},
    {"pad(m[0], (4, 1), 'reflect')", "int64", "[0 1 2 1 0 1 2 1]"},
    {"pad(m[0], 2, mode='symmetric')", "int64", "[1 0 0 1 2 2 1]"},
    {"pad(m[0], [[0, 4]], 'wrap')", "int64", "[0 1 2 0 1 2 0]"},
    {"pad(m, [[0], [1]], 'edge')", "int64", "[[0 0 1 2 2] [3 3 4 5 5]]"},

    {"set_slice(m, 0, 9)", "int64", "[[9 9 9] [3 4 5]]"},
    {"set_slice(m, (..., -1), [7, 8])", "int64", "[[0 1 7] [3 4 8]]"},
    {"set_slice(m, (1, slice(None, None, -1)), m[1])", "int64", "[[0 1 2] [5 4 3]]"},
    {"set_slice(m, (slice(1), None, slice(0, 3, 2)), [[1.5, 9]])", "int64", "[[1 1 9] [3 4 5]]"},
    {"set_slice(m, (), m[0]) + m", "int64", "[[0 2 4] [3 5 7]]"},
};

static void join_lines(char *text)
{
    char *end = text;
    for (const char *c = text; *c; c++) {
        if (*c != ' ' && *c != '\n')
            *end++ = *c;
        else if (end[-1] != ' ')
            *end++ = ' ';
    }
    *end = '\0';
}

START_TEST(examples_match_numpy)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    const gpuarr *m = gpuarr_reshape(ramp(ctx, GPUARR_I64, 6), SHAPE(2, 3));
    const gpuarr *h = gpuarr_expr(ctx, "float32([[1, nan, -inf], [nan, nan, nan]])", 0, NULL, NULL);
    const test_counters before = test_counters_of(ctx);
    for (int i = 0; i < COUNT_OF(examples); i++) {
        const gpuarr *result = GPUARR_EXPR(ctx, examples[i].text, m, h);
        char *printed = gpuarr_to_string(result, 0);
        ck_assert_msg(printed, "%s: %s", examples[i].text, gpuarr_last_error());
        join_lines(printed);
        const char *dtype = gpuarr_dtype_name(gpuarr_dtype_of(result));
        ck_assert_msg(strcmp(printed, examples[i].printed) == 0 &&
                          strcmp(dtype, examples[i].dtype) == 0,
                      "%s is %s %s, not %s %s", examples[i].text, dtype, printed, examples[i].dtype,
                      examples[i].printed);
        free(printed);
    }
    test_assert_ran_on(&before, (test_backend)_i);
}
END_TEST

void add_language_tests(Suite *suite)
{
    add_for_host(test_scoped_case(suite, "language"), examples_match_numpy);
}
