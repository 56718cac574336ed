/* Bad expressions: the cause that is named, the place that is shown, and the limits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

static const struct {
    const char *text;
    int column;
    gpuarr_status status;
    const char *cause;
} faults[] = {
    {"", 1, GPUARR_ERROR_SYNTAX, "expected a value, but the expression ends"},
    {"a +", 4, GPUARR_ERROR_SYNTAX, "expected a value"},
    {"a + * v", 5, GPUARR_ERROR_SYNTAX, "expected a value, not '*'"},
    {"a v", 3, GPUARR_ERROR_SYNTAX, "expected an operator, not 'v'"},
    {"a = v", 3, GPUARR_ERROR_SYNTAX, "== compares"},
    {"sin((a + v)", 4, GPUARR_ERROR_SYNTAX, "'(' is never closed"},
    {"a[1:", 2, GPUARR_ERROR_SYNTAX, "'[' is never closed"},
    {"a + v)", 6, GPUARR_ERROR_SYNTAX, "')' closes nothing"},
    {"[1, 2)", 6, GPUARR_ERROR_SYNTAX, "',' or ']', not ')'"},
    {"[1,, 2]", 4, GPUARR_ERROR_SYNTAX, "expected a value"},
    {"a[]", 3, GPUARR_ERROR_SYNTAX, "expected an index"},
    {"a[1:2:3:4]", 8, GPUARR_ERROR_SYNTAX, "not ':'"},
    {"a.", 3, GPUARR_ERROR_SYNTAX, "expected a name"},
    {"0 < a < 1", 7, GPUARR_ERROR_SYNTAX, "do not chain"},
    {"i > 0 & v < 1", 11, GPUARR_ERROR_SYNTAX, "parentheses"},
    {"m and m", 3, GPUARR_ERROR_SYNTAX, "(a) & (b)"},
    {"m || m", 3, GPUARR_ERROR_SYNTAX, "(a) | (b)"},
    {"a if m else v", 3, GPUARR_ERROR_SYNTAX, "where("},
    {"a $ v", 3, GPUARR_ERROR_SYNTAX, "character '$'"},
    {"a \xe2\x88\x92 v", 3, GPUARR_ERROR_SYNTAX, "U+2212"},
    {"'\xc3\xa9' \xe2", 5, GPUARR_ERROR_SYNTAX, "byte 0xE2"},
    {"astype(a, 'int32)", 11, GPUARR_ERROR_SYNTAX, "string is never closed"},
    {"2a", 1, GPUARR_ERROR_SYNTAX, "'2a' is not a number"},
    {"a * 0.5f", 5, GPUARR_ERROR_SYNTAX, "'0.5f' is not a number"},
    {"1__0", 1, GPUARR_ERROR_SYNTAX, "not a number"},
    {"0x", 1, GPUARR_ERROR_SYNTAX, "not a number"},
    {"1e+", 1, GPUARR_ERROR_SYNTAX, "not a number"},
    {"010", 1, GPUARR_ERROR_SYNTAX, "cannot begin with 0"},
    {"1 + 0x2j", 5, GPUARR_ERROR_SYNTAX, "is not a number"},

    {"a + b", 5, GPUARR_ERROR_SYNTAX, "unknown name 'b'; the arrays are a, i, m, v"},
    {"A", 1, GPUARR_ERROR_SYNTAX, "unknown name 'A'"},
    {"sum", 1, GPUARR_ERROR_SYNTAX, "needs arguments"},
    {"np.sin(a)", 1, GPUARR_ERROR_SYNTAX, "without 'np.'"},
    {"linalg.inv(a)", 1, GPUARR_ERROR_SYNTAX, "without 'linalg.'"},
    {"fft.rfft(a)", 1, GPUARR_ERROR_SYNTAX, "without 'fft.'"},
    {"1 + sine(a)", 5, GPUARR_ERROR_SYNTAX, "unknown function 'sine'"},
    {"a.sum", 3, GPUARR_ERROR_SYNTAX, "needs parentheses"},
    {"sin()", 1, GPUARR_ERROR_SYNTAX, "'x' is missing"},
    {"arange()", 1, GPUARR_ERROR_SYNTAX, "'stop' is missing"},
    {"sin(a, v + 1)", 8, GPUARR_ERROR_SYNTAX, "too many arguments; it is sin(x)"},
    {"max(a, 0, True)", 11, GPUARR_ERROR_SYNTAX, "too many arguments"},
    {"sum(a, dim=0)", 8, GPUARR_ERROR_SYNTAX,
     "'dim'; it is sum(a, axis=None, dtype=None, *, keepdims=False)"},
    {"sum(a, 0, axis=0)", 11, GPUARR_ERROR_SYNTAX, "'axis' is given twice"},
    {"sum(axis=0, a)", 13, GPUARR_ERROR_SYNTAX, "follows a named one"},
    {"float32()", 1, GPUARR_ERROR_SYNTAX, "one argument"},

    {"sum(a, axis=0.5)", 13, GPUARR_ERROR_TYPE, "sum: axis: expected an integer, not a float"},
    {"max(a, v)", 8, GPUARR_ERROR_TYPE, "not an array of float64 with shape (3,)"},
    {"zeros(2, 3)", 10, GPUARR_ERROR_TYPE, "expected a type"},
    {"zeros(None)", 7, GPUARR_ERROR_TYPE, "not None"},
    {"astype(a, 'float128')", 11, GPUARR_ERROR_TYPE, "unsupported type 'float128'"},
    {"astype(a, 'real')", 11, GPUARR_ERROR_TYPE, "unsupported type 'real'"},
    {"var(a, dtype=int32)", 1, GPUARR_ERROR_TYPE, "expected a float type"},
    {"a + None", 5, GPUARR_ERROR_TYPE, "not None"},
    {"[1, 'x']", 1, GPUARR_ERROR_TYPE, "not a string"},
    {"float32", 1, GPUARR_ERROR_TYPE, "not a type"},
    {"a.shape + (1,)", 9, GPUARR_ERROR_TYPE, "tuple"},
    {"divmod(i, 2)", 1, GPUARR_ERROR_TYPE, "tuple of 2 results"},
    {"v << 1", 3, GPUARR_ERROR_TYPE, "float64"},
    {"+m", 1, GPUARR_ERROR_TYPE, "no sign"},
    {"~v", 1, GPUARR_ERROR_TYPE, "float64"},
    {"1.5 & 1", 5, GPUARR_ERROR_TYPE, "float64"},

    {"1 + a * a.T", 7, GPUARR_ERROR_SHAPE, "(3, 2)"},
    {"a @ a", 3, GPUARR_ERROR_SHAPE, "(2, 3)"},
    {"1 + sum(a, axis=2)", 5, GPUARR_ERROR_SHAPE, "axis 2"},
    {"[[1, 2], [3]]", 1, GPUARR_ERROR_SHAPE, "ragged"},
    {"[1, [2]]", 1, GPUARR_ERROR_SHAPE, "ragged"},
    {"[[1], 2]", 1, GPUARR_ERROR_SHAPE, "ragged"},
    {"[a, v]", 1, GPUARR_ERROR_SHAPE, "ragged"},
    {"len(1)", 1, GPUARR_ERROR_SHAPE, "0-d"},
    {"a[0, 3]", 6, GPUARR_ERROR_SHAPE, "axis 1"},
    {"a[0, 0, 0]", 2, GPUARR_ERROR_SHAPE, "too many indices"},
    {"a[..., ...]", 2, GPUARR_ERROR_SHAPE, "only one"},
    {"a.shape[2]", 8, GPUARR_ERROR_SHAPE, "out of range for a tuple of length 2"},
    {"a[0.5]", 3, GPUARR_ERROR_TYPE, "not a float"},
    {"a[:1.5]", 3, GPUARR_ERROR_TYPE, "not a float"},
    {"pi[0]", 3, GPUARR_ERROR_TYPE, "a float cannot be indexed"},
    {"a.shape[::0]", 8, GPUARR_ERROR_ARGUMENT, "step is 0"},

    {"1 // 0", 3, GPUARR_ERROR_ARGUMENT, "division by zero"},
    {"1.0 % False", 5, GPUARR_ERROR_ARGUMENT, "division by zero"},
    {"0 ** -1", 3, GPUARR_ERROR_ARGUMENT, "division by zero"},
    {"1 << -1", 3, GPUARR_ERROR_ARGUMENT, "negative"},
    {"i + 2**63", 3, GPUARR_ERROR_ARGUMENT, "9223372036854775808 is out of range for int32"},
    {"i + 2**64", 5, GPUARR_ERROR_ARGUMENT, "range of int64"},
    {"[-2**63 - 1]", 1, GPUARR_ERROR_ARGUMENT, "range of int64"},
    {"int32([2**31])", 1, GPUARR_ERROR_ARGUMENT, "range of int32"},
    {"int(nan)", 1, GPUARR_ERROR_ARGUMENT, "range of int64"},
    {"9**9**9", 2, GPUARR_ERROR_LIMIT, "overflows"},
    {"1 << 2**100", 3, GPUARR_ERROR_LIMIT, "overflows"},
    {"1000000000000000000000000000000000000000", 1, GPUARR_ERROR_LIMIT, "too large"},
    {"sum(a, 2**32)", 8, GPUARR_ERROR_LIMIT, "overflows 32 bits"},
    {"zeros(2**64)", 7, GPUARR_ERROR_LIMIT, "overflows 64 bits"},
    {"zeros((2**32, 2**32))", 1, GPUARR_ERROR_LIMIT, "overflows"},
    {"isclose(ones(2**61, int8), 0)", 1, GPUARR_ERROR_LIMIT, "overflows"},
    {"set_slice(ones((2, 9), int8), arange(2**59), 0)", 1, GPUARR_ERROR_LIMIT, "overflows"},
};

START_TEST(a_fault_is_named_and_placed)
{
    char place[32];
    snprintf(place, sizeof place, "expr: column %d: ", faults[_i].column);
    assert_error(!evaluate(test_own(test_context(TEST_HOST)), faults[_i].text), faults[_i].status,
                 place, faults[_i].cause);
}
END_TEST

/* `before` and `after`, each `times` times, around `middle`. The caller frees it. */
static char *repeated(int times, const char *before, const char *middle, const char *after)
{
    char *text = test_alloc(times + 1, strlen(before) + strlen(middle) + strlen(after) + 1);
    char *end = text;
    for (int k = 0; k < times; k++)
        end = stpcpy(end, before);
    end = stpcpy(end, middle);
    for (int k = 0; k < times; k++)
        end = stpcpy(end, after);
    return text;
}

static gpuarr *evaluate_repeated(int times, const char *before, const char *middle,
                                 const char *after)
{
    gpuarr_context *ctx = test_context(TEST_HOST);
    char *text = repeated(times, before, middle, after);
    gpuarr *result = evaluate(ctx, text);
    free(text);
    gpuarr_context_free(ctx);
    return result;
}

START_TEST(the_caret_is_under_the_fault)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    ck_assert_ptr_null(evaluate(ctx, "(a +\r\n\tv * %s + 1\r\n)"));
    ck_assert_str_eq(gpuarr_last_error(), "expr: line 2, column 6: expected a value, not '%'\n"
                                          "     v * %s + 1\n"
                                          "         ^");

    ck_assert_ptr_null(evaluate_repeated(1000, "a + ", "$", " + v"));
    ck_assert_str_eq(
        gpuarr_last_error(),
        "expr: column 4001: unexpected character '$'\n"
        "    ...a + a + a + a + a + a + a + a + a + $ + v + v + v + v + v + v + v + v + ...\n"
        "                                           ^");
}
END_TEST

static const struct {
    const char *before, *after;
} nestings[] = {{"(", ")"}, {"+", ""}, {"1**", ""}, {"abs(", ")"}, {"0|0^0&0<<0+0*(", ")|1"}};

static void nest_deeply(int index, void *argument)
{
    (void)index;
    const int row = *(const int *)argument;
    const char *before = nestings[row].before;
    const char *after = nestings[row].after;
    gpuarr *deepest = evaluate_repeated(GPUARR_EXPR_MAX_DEPTH, before, "1", after);
    assert_value(before, deepest, "int64[] 1");
    gpuarr_free(deepest);
    assert_error(!evaluate_repeated(GPUARR_EXPR_MAX_DEPTH + 1, before, "1", after),
                 GPUARR_ERROR_LIMIT, "more than 200 levels");
    assert_error(!evaluate_repeated(50000, before, "1", after), GPUARR_ERROR_LIMIT, "200 levels");
}

START_TEST(nesting_is_limited)
{
    test_in_threads(1, 512 << 10, nest_deeply, &_i);
}
END_TEST

static void chain_at_length(int index, void *argument)
{
    (void)index, (void)argument;
    gpuarr *longest = evaluate_repeated(GPUARR_EXPR_MAX_LENGTH / 2 - 1, "1+", "10", "");
    assert_value("the longest sum", longest, "int64[] 524297");
    gpuarr_free(longest);
    gpuarr *chain = evaluate_repeated(9999, "i + ", "i", ".T");
    assert_value("a long chain", chain, "int32[3] 70000 -30000 20000");
    gpuarr_free(chain);
    assert_error(!evaluate_repeated(GPUARR_EXPR_MAX_LENGTH / 2, "1+", "1", ""), GPUARR_ERROR_LIMIT,
                 "longer than 1048576 bytes");
}

START_TEST(length_is_limited_and_needs_no_stack)
{
    test_in_threads(1, 512 << 10, chain_at_length, NULL);
}
END_TEST

START_TEST(rank_is_limited)
{
    ck_assert_int_eq(gpuarr_ndim(evaluate_repeated(GPUARR_MAX_DIMS, "[", "1", "]")), 32);
    assert_error(!evaluate_repeated(GPUARR_MAX_DIMS + 1, "[", "1", "]"), GPUARR_ERROR_LIMIT, "32");
    assert_error(!evaluate_repeated(GPUARR_MAX_DIMS - 1, "[", "a", "]"), GPUARR_ERROR_LIMIT, "32");
    assert_error(!evaluate_repeated(GPUARR_MAX_DIMS, "", "v", "[None]"), GPUARR_ERROR_LIMIT, "32");

    char *extents = repeated(GPUARR_MAX_DIMS + 1, "", "", "1,");
    assert_error(!evaluate_repeated(1, "zeros((", extents, "))"), GPUARR_ERROR_LIMIT, "not 33");
    free(extents);
}
END_TEST

/* Most of these are malformed. None may crash, or fail without saying where. */
START_TEST(random_tokens_give_a_value_or_a_place)
{
    static const char *const tokens[] = {
        "a",  "v", "i", "m", "0", "1",  "-1",   "2.5",   "True",   "None",   "...",       "int32",
        "+",  "-", "*", "/", "%", "**", "//",   "@",     "<",      "==",     "&",         "~",
        "<<", "(", ")", "[", "]", ",",  ":",    ".T",    "'x'",    "axis=",  ".shape",    "sum(",
        ")",  "]", ",", "a", "1", "[",  "max(", "full(", "where(", "array(", ".reshape(",
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    test_random random = {7};
    int valid = 0;
    for (int round = 0; round < 50000; round++) {
        char text[128] = "";
        char *end = text;
        for (int64_t left = test_random_int(&random, 1, 8); left > 0; left--)
            end = stpcpy(end, tokens[test_random_int(&random, 0, COUNT_OF(tokens) - 1)]);
        gpuarr_clear_error();
        gpuarr *result = evaluate(ctx, text);
        if (result ? gpuarr_eval(result) != GPUARR_OK : !strstr(gpuarr_last_error(), "column"))
            ck_abort_msg("%s: %s", text, gpuarr_last_error());
        valid += result != NULL;
        gpuarr_free(result);
    }
    ck_assert_int_gt(valid, 1000);
}
END_TEST

void add_error_tests(Suite *suite)
{
    TCase *errors = test_scoped_case(suite, "errors");
    tcase_add_loop_test(errors, a_fault_is_named_and_placed, 0, COUNT_OF(faults));
    tcase_add_test(errors, the_caret_is_under_the_fault);
    tcase_add_loop_test(errors, nesting_is_limited, 0, COUNT_OF(nestings));
    tcase_add_test(errors, length_is_limited_and_needs_no_stack);
    tcase_add_test(errors, rank_is_limited);
    tcase_add_test(errors, random_tokens_give_a_value_or_a_place);
}
