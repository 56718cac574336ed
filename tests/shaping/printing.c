/* Arrays as text. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

enum {
    DIGITS = GPUARR_PRINT_ALL_DIGITS
};

/* What NumPy 2 prints. */
static const struct {
    const char *text;
    unsigned options;
    const char *printed;
} examples[] = {
    {"array([True, False])", 0, "[ True False]"},
    {"array(True)", 0, "True"},
    {"int8([-128, 5])", 0, "[-128    5]"},
    {"uint8([255, 0])", 0, "[255   0]"},
    {"int16([-300])", 0, "[-300]"},
    {"uint16(65535)", 0, "65535"},
    {"int32([[1, -20], [300, 4]])", 0,
     "[[  1 -20]\n"
     " [300   4]]"},
    {"uint32([4294967295])", 0, "[4294967295]"},
    {"array([-2**63, 1])", 0, "[-9223372036854775808                    1]"},
    {"~uint64([0, 2**62])", 0, "[18446744073709551615 13835058055282163711]"},
    {"zeros((2, 0))", 0, "[]"},

    {"float16([0.1, 999])", 0, "[1.00e-01 9.99e+02]"},
    {"float16([0.1, 65504])", 0, "[1.00e-01 6.55e+04]"},
    {"float16(1000)", 0, "1e+03"},
    {"float32([0.1, 1 / 3])", 0, "[0.1        0.33333334]"},
    {"float32([0.1, 1 / 3])", DIGITS, "[0.1        0.33333334]"},
    {"float32([1e6, 1.5])", 0, "[1.0e+06 1.5e+00]"},
    {"float32(16777216)", 0, "1.6777216e+07"},
    {"array([0.5, 10, 1 / 3])", 0, "[ 0.5        10.          0.33333333]"},
    {"array([1 / 3, 2.5])", DIGITS, "[0.3333333333333333 2.5               ]"},
    {"array([0.999999999, 1e-4])", 0, "[9.99999999e-01 1.00000000e-04]"},
    {"array([1, nan, -inf, -0.0])", 0, "[  1.  nan -inf  -0.]"},
    {"array([1e-5, 1.5e100, inf])", 0, "[1.0e-005 1.5e+100      inf]"},
    {"array([5e-324, 1.7976931348623157e308])", DIGITS,
     "[4.9406564584124654e-324 1.7976931348623157e+308]"},
    {"array(2.0**-44)", 0, "5.684341886080802e-14"},
    {"array(1e15)", 0, "1000000000000000.0"},
    {"array(1e16)", 0, "1e+16"},
    {"array(-0.0)", 0, "-0.0"},

    {"complex64([1, 2.5]) + sqrt(complex64([-4, -0.25]))", 0, "[1. +2.j  2.5+0.5j]"},
    {"complex128([1e10, nan]) - sqrt(complex128(-4))", 0, "[1.e+10-2.j    nan-2.j]"},
    {"sqrt(complex64(-4))", 0, "2j"},
    {"1.5 - sqrt(complex128(-4))", 0, "(1.5-2j)"},
    {"complex128(1e20)", 0, "(1e+20+0j)"},

    {"arange(1001) / 4", 0, "[  0.     0.25   0.5  ... 249.5  249.75 250.  ]"},
    {"arange(30) * 1000", 0,
     "[    0  1000  2000  3000  4000  5000  6000  7000  8000  9000 10000 11000\n"
     " 12000 13000 14000 15000 16000 17000 18000 19000 20000 21000 22000 23000\n"
     " 24000 25000 26000 27000 28000 29000]"},
    {"arange(8).reshape(2, 2, 2)", 0,
     "[[[0 1]\n"
     "  [2 3]]\n\n"
     " [[4 5]\n"
     "  [6 7]]]"},
    {"arange(1400).reshape(7, 1, 200)", 0,
     "[[[   0    1    2 ...  197  198  199]]\n\n"
     " [[ 200  201  202 ...  397  398  399]]\n\n"
     " [[ 400  401  402 ...  597  598  599]]\n\n"
     " ...\n\n"
     " [[ 800  801  802 ...  997  998  999]]\n\n"
     " [[1000 1001 1002 ... 1197 1198 1199]]\n\n"
     " [[1200 1201 1202 ... 1397 1398 1399]]]"},
    {"arange(1400).reshape(7, 200).T", 0,
     "[[   0  200  400 ...  800 1000 1200]\n"
     " [   1  201  401 ...  801 1001 1201]\n"
     " [   2  202  402 ...  802 1002 1202]\n"
     " ...\n"
     " [ 197  397  597 ...  997 1197 1397]\n"
     " [ 198  398  598 ...  998 1198 1398]\n"
     " [ 199  399  599 ...  999 1199 1399]]"},
};

static void assert_prints(const gpuarr *a, unsigned options, const char *wanted)
{
    char *text = gpuarr_to_string(a, options);
    ck_assert_msg(text, "%s: %s", wanted, gpuarr_last_error());
    ck_assert_str_eq(text, wanted);
    free(text);
}

START_TEST(arrays_look_as_in_numpy)
{
    const bool has_comma = _i == 1;
    if (has_comma)
        test_use_german_locale();
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int i = 0; i < COUNT_OF(examples); i++)
        assert_prints(gpuarr_expr(ctx, examples[i].text, 0, NULL, NULL), examples[i].options,
                      examples[i].printed);
    ck_assert_str_eq(localeconv()->decimal_point, has_comma ? "," : ".");
}
END_TEST

START_TEST(all_digits_read_back)
{
    static const gpuarr_dtype types[] = {GPUARR_F16, GPUARR_F32, GPUARR_F64};
    test_rig *rig = rig_open(TEST_HOST, 1);
    for (int t = 0; t < COUNT_OF(types); t++) {
        const twin *x = pending(twin_random(rig, types[t], MIX_WIDE, SHAPE(5000)));
        char *text = gpuarr_to_string(x->array, GPUARR_PRINT_ALL_ELEMENTS | DIGITS);
        ck_assert_ptr_nonnull(text);
        char *next = text + 1;
        for (int64_t i = 0; i < x->size; i++) {
            const number read = types[t] == GPUARR_F32 ? strtof(next, &next) : strtod(next, &next);
            if (!number_matches(number_cast(read, GPUARR_F64, types[t]), x->values[i], 0, types[t]))
                ck_abort_msg("%La of %s reads back as %La", x->values[i], x->text, read);
        }
        ck_assert_str_eq(next, "]");
        free(text);
    }
    rig_close(rig);
}
END_TEST

START_TEST(only_what_is_shown_is_fetched)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    assert_ok(gpuarr_set_zero_copy(ctx, false));
    const gpuarr *x = affine(ramp(ctx, GPUARR_F32, 200000), 2);
    const test_counters before = test_counters_of(ctx);
    const char *wanted = "[1.00000e+00 3.00000e+00 5.00000e+00 ... 3.99995e+05 3.99997e+05\n"
                         " 3.99999e+05]";
    assert_prints(x, 0, wanted);
    assert_ok(gpuarr_eval(x));
    test_assert_ran_on(&before, (test_backend)_i);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_prints(x, 0, wanted);
    const gpuarr *turned = gpuarr_transpose(gpuarr_reshape(gpuarr_flip(x), SHAPE(100000, 2)));
    assert_prints(turned, 0,
                  "[[3.99999e+05 3.99995e+05 3.99991e+05 ... 1.10000e+01 7.00000e+00\n"
                  "  3.00000e+00]\n"
                  " [3.99997e+05 3.99993e+05 3.99989e+05 ... 9.00000e+00 5.00000e+00\n"
                  "  1.00000e+00]]");
    ck_assert_int_eq(test_launches(&before), 2);
    assert_delta(&before, "bytes_downloaded", (6 + 6 + 12) * sizeof(float));
}
END_TEST

START_TEST(only_what_is_shown_is_computed)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    assert_prints(gpuarr_expr(ctx, "arange(2**40) // 2**38 + 1", 0, NULL, NULL), 0,
                  "[1 1 1 ... 4 4 4]");
}
END_TEST

START_TEST(a_stream_gets_the_string_and_a_newline)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *x = gpuarr_reshape(ramp(ctx, GPUARR_F64, 60000), SHAPE(3, 100, 200));
    const char *path = test_path(test_temp_dir(), "printed");
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    assert_error(gpuarr_print(x, file, 4), GPUARR_ERROR_ARGUMENT, "print: ", "0x4");
    assert_error(gpuarr_print(x, NULL, 0), GPUARR_ERROR_ARGUMENT, "print: ", "NULL");
    assert_ok(gpuarr_print(x, file, GPUARR_PRINT_ALL_ELEMENTS));
    ck_assert_int_eq(fclose(file), 0);

    size_t bytes = 0;
    char *written = test_read_file(path, &bytes);
    char *text = gpuarr_to_string(x, GPUARR_PRINT_ALL_ELEMENTS);
    ck_assert(text && bytes > 600000 && bytes == strlen(text) + 1);
    ck_assert(memcmp(written, text, bytes - 1) == 0 && written[bytes - 1] == '\n');
    free(text);
    free(written);

    file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    assert_error(gpuarr_print(x, file, 0), GPUARR_ERROR_IO, "print: cannot write");
    fclose(file);
}
END_TEST

void add_printing_tests(Suite *suite)
{
    TCase *printing = test_scoped_case(suite, "printing");
    tcase_add_loop_test(printing, arrays_look_as_in_numpy, 0, 2);
    tcase_add_loop_test(printing, only_what_is_shown_is_fetched, TEST_GPU_SHAPE, TEST_BACKENDS);
    tcase_add_test(printing, only_what_is_shown_is_computed);
    tcase_add_test(printing, a_stream_gets_the_string_and_a_newline);
    tcase_add_test(test_case(suite, "digits"), all_digits_read_back);
}
