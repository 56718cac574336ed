/* Matrix Market files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "suite.h"

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

static const char *file_of(const char *text)
{
    const char *path = test_path(test_temp_dir(), "a.mtx");
    test_write_file(path, text, strlen(text));
    return path;
}

static void assert_loads(gpuarr_context *ctx, const char *path, gpuarr_dtype dtype,
                         const char *elements)
{
    gpuarr_sparse *a = gpuarr_load_mtx(ctx, path);
    ck_assert_msg(a, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_sparse_dtype(a), dtype);
    char text[512];
    snprintf(text, sizeof text, "array(A.shape) == shape(%s)", elements);
    assert_holds(ctx, a, text);
    snprintf(text, sizeof text, "A.toarray() == %s", elements);
    assert_holds(ctx, a, text);
    gpuarr_sparse_free(a);
}

START_TEST(spellings_of_one_matrix)
{
    if (_i == 1)
        test_use_german_locale();
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    static const char *const texts[] = {
        GENERAL "2 3 2\n1 2 1.5\n2 3 -250\n",
        "\xef\xbb\xbf" BANNER
        "coordinate real general\r\n%\r\n2 3 2\r\n1 2 1.5\r\n2 3 -250\r\n\r\n",
        BANNER "coordinate real general\r2 3 2\r1 2 1.5\r2 3 -250",
        "\n% a title\n %%matrixmarket  MATRIX\tCoordinate Real GENERAL \n\n\t2 3 2 \n\n"
        "% caf\xe9\n2\t3\t-2.5E+2 % the last\n# more\n1\xc2\xa0"
        "2 +1.5\n% the end",
        "%MatrixMarket matrix coordinate double general (by me)\n2 3 2\n1.0 2e0 0.15D+01\n2 3 "
        "-25d1\n",
        "2 3 3\n1 2 1\n2 3 -250.\n1 2 .5\n",
        GENERAL "% MatrixMarket files have comments\n2 3 2\n01 002 1.5\n2 3 -250\n",
        BANNER "array real general\n2 3\n0\n0\n1.5\n0\n0\n-250\n",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        assert_loads(ctx, file_of(texts[i]), GPUARR_F64, "[[0, 1.5, 0], [0, 0, -250]]");
}
END_TEST

START_TEST(fields_and_symmetries)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    static const struct {
        const char *text;
        gpuarr_dtype dtype;
        const char *elements;
    } cases[] = {
        {BANNER "coordinate integer general\n1 2 2\n1 1 9007199254740993\n1 2 -9223372036854775808",
         GPUARR_I64, "[[2**53 + 1, -2**63]]"},
        {BANNER "coordinate unsigned-integer general\n1 1 1\n1 1 18446744073709551615", GPUARR_U64,
         "[[2**64 - 1]]"},
        {BANNER "coordinate pattern symmetric\n2 2 2\n1 2\n2 2", GPUARR_F64, "[[0, 1], [1, 1]]"},
        {BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 3", GPUARR_I64, "[[0, -3], [3, 0]]"},
        {BANNER "coordinate complex symmetric\n2 2 1\n2 1 1 2", GPUARR_C128,
         "[[0, 1 + 2j], [1 + 2j, 0]]"},
        {BANNER "coordinate complex skew-symmetric\n2 2 1\n2 1 1 2", GPUARR_C128,
         "[[0, -1 - 2j], [1 + 2j, 0]]"},
        {BANNER "coordinate real hermitian\n2 2 1\n2 1 4", GPUARR_F64, "[[0, 4], [4, 0]]"},
        {BANNER "coordinate real general\n1 2 2\n1 1 Inf\n1 2 -1e-320", GPUARR_F64,
         "[[inf, -1e-320]]"},
        {BANNER "coordinate real general\n1 2 0\n", GPUARR_F64, "[[0, 0]]"},
        {BANNER "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6", GPUARR_I64,
         "[[1, 2, 3], [2, 4, 5], [3, 5, 6]]"},
        {BANNER "array real skew-symmetric\n3 3\n1\n2\n3", GPUARR_F64,
         "[[0, -1, -2], [1, 0, -3], [2, 3, 0]]"},
        {BANNER "array complex hermitian\n2 2\n1 0\n2 3\n4 0", GPUARR_C128,
         "[[1, 2 - 3j], [2 + 3j, 4]]"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_loads(ctx, file_of(cases[i].text), cases[i].dtype, cases[i].elements);
}
END_TEST

/* The elements are those that SciPy reads, but for the file without a banner, which it refuses. */
START_TEST(files_of_others)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const char *tall = "[[1, 11], [2, 22], [3, 33]]";
    const char *nist = "[[1, 0, 0, 6, 0], [0, 10.5, 0, 0, 0], [0, 0, 0.015, 0, 0],"
                       " [0, 250.5, 0, -280, 33.32], [0, 0, 0, 0, 12]]";
    const struct {
        const char *name;
        gpuarr_dtype dtype;
        const char *elements;
    } cases[] = {
        {"matrix_array_complex_general", GPUARR_C128, tall},
        {"matrix_array_integer_general", GPUARR_I64, tall},
        {"matrix_array_real_general", GPUARR_F64, tall},
        {"matrix_coordinate_complex_general", GPUARR_C128, "eye(3)"},
        {"matrix_coordinate_complex_hermitian", GPUARR_C128,
         "[[0, 0, 10 - 1j], [0, 0, 20 - 2j], [10 + 1j, 20 + 2j, 30 + 3j]]"},
        {"matrix_coordinate_integer_general", GPUARR_I64, "eye(3)"},
        {"matrix_coordinate_pattern_general", GPUARR_F64, "eye(3)"},
        {"matrix_coordinate_pattern_symmetric", GPUARR_F64, "[[0, 0, 1], [0, 0, 1], [1, 1, 1]]"},
        {"matrix_coordinate_real_general", GPUARR_F64, "eye(3)"},
        {"matrix_coordinate_real_skew-symmetric", GPUARR_F64,
         "[[0, 0, -10], [0, 0, -20], [10, 20, 30]]"},
        {"matrix_coordinate_real_symmetric", GPUARR_F64, "[[0, 0, 10], [0, 0, 20], [10, 20, 30]]"},
        {"nist_ex1", GPUARR_F64, nist},
        {"nist_ex1_freeformat", GPUARR_F64, nist},
        {"nist_ex1_more_freeformat", GPUARR_F64, nist},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char name[64];
        snprintf(name, sizeof name, "mtx/%s.mtx", cases[i].name);
        assert_loads(ctx, test_data_path(name), cases[i].dtype, cases[i].elements);
    }
}
END_TEST

START_TEST(faults_are_refused_with_their_lines)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {GENERAL "% nothing\n", "ends before the line of sizes"},
        {"\x1f\x8b\x08", "gunzip"},
        {"\xff\xfe%", "UTF-16"},
        {"a,b\n1,2\n", "line 1: expected a %%MatrixMarket banner, or 'ROWS COLUMNS ENTRIES'"},
        {BANNER "coordinate real\n1 1 0\n", "line 1: expected '%%MatrixMarket matrix FORMAT"},
        {BANNER "coordinate real upper\n1 1 0\n", "line 1: 'upper' is not general, symmetric"},
        {BANNER "array pattern general\n1 1\n", "line 1: an array cannot be a pattern"},
        {BANNER "coordinate real symmetric\n2 3 0\n", "line 2: a matrix with a symmetry must be"},
        {GENERAL "2 -3 1\n", "line 2: '-3' is not a size"},
        {GENERAL "2 3\n", "line 2: expected 'ROWS COLUMNS ENTRIES'"},
        {GENERAL "\r\n2 3 2\r\n1 1 1\r\n%\r\n3 1 1\r\n", "line 6: row index 3 is not from 1 to 2"},
        {GENERAL "2 3 1\n1 0 1\n", "line 3: column index 0 is not from 1 to 3"},
        {GENERAL "2 3 1\n-1 1 1\n", "line 3: row index -1"},
        {GENERAL "2 3 1\n1.5 1 1\n", "line 3: '1.5' is not an integer"},
        {GENERAL "2 3 1\n18446744073709551617 1 1\n", "line 3: '18446744073709551617' is not"},
        {GENERAL "2 3 1\n1 1 1,5\n", "line 3: '1,5' is not a number; use spaces"},
        {GENERAL "2 3 1\n1 1 1e\n", "line 3: '1e' is not a number"},
        {GENERAL "2 3 1\n1 1\n", "line 3: expected 'ROW COLUMN VALUE', but there are 2 words"},
        {GENERAL "2 3 1\n1 1 1 0 0 0 0\n", "there are 7 words"},
        {GENERAL "2 3 1\n1 1 1\n\n2 2 2\n", "line 5: there are more entries than the 1"},
        {BANNER "coordinate integer general\n1 1 1\n1 1 9223372036854775808", "that int64 holds"},
        {BANNER "array real general\n2 2\n1 2\n3 4\n", "line 3: expected 'VALUE'"},
        {GENERAL "2 3 4000000000000000000\n1 1 1\n", "after 1 of its 4000000000000000000 entries"},
        {BANNER "array real symmetric\n3000000000 3000000000\n1\n", "of its 4500000001500000000"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_error(!gpuarr_load_mtx(ctx, file_of(cases[i][0])), GPUARR_ERROR_FORMAT,
                     "load_mtx: ", "a.mtx: ", cases[i][1]);

    assert_error(!gpuarr_load_mtx(ctx, file_of(GENERAL "4000000000 4000000000 0\n")),
                 GPUARR_ERROR_LIMIT, "line 2", "too large");
    assert_error(!gpuarr_load_mtx(ctx, test_temp_dir()), GPUARR_ERROR_IO, "load_mtx");
    assert_error(!gpuarr_load_mtx(ctx, test_path(test_temp_dir(), "none")), GPUARR_ERROR_IO,
                 "none");
    assert_error(!gpuarr_load_mtx(ctx, NULL), GPUARR_ERROR_ARGUMENT, "NULL");
    const char *binary = file_of("");
    test_write_file(binary, "1 1 1\n1 1 1\0005\n", 14);
    assert_error(!gpuarr_load_mtx(ctx, binary), GPUARR_ERROR_FORMAT, "line 2", "NUL");
}
END_TEST

START_TEST(the_longest_line)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    char *text = test_alloc(GPUARR_MTX_MAX_LINE + 32, 1);
    sprintf(text, "1 1 1\r\n%-*s\r\n", GPUARR_MTX_MAX_LINE, "1 1 7");
    assert_loads(ctx, file_of(text), GPUARR_F64, "[[7]]");
    sprintf(text, "1 1 1\r\n%-*s\r\n", GPUARR_MTX_MAX_LINE + 1, "1 1 7");
    assert_error(!gpuarr_load_mtx(ctx, file_of(text)), GPUARR_ERROR_LIMIT, "line 2 is longer");
    free(text);
}
END_TEST

START_TEST(a_vast_shape_takes_no_memory)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_sparse *a =
        gpuarr_load_mtx(ctx, file_of(GENERAL "3000000000 3000000000 1\n7 2999999999 2"));
    assert_holds(ctx, a, "[A.shape[0], A.indices[0], A.data[0]] == array([3e9, 3e9 - 2, 2])");
    ck_assert_int_lt(gpuarr_device_memory_peak(gpuarr_host_device(ctx)), 1 << 20);
    gpuarr_sparse_free(a);
}
END_TEST

enum {
    LONG_COLUMN = 100000
};

static void write_long_column(void *argument)
{
    FILE *out = fdopen(*(int *)argument, "w");
    fprintf(out, "%sarray integer general\r\n%d 1\r\n", BANNER, LONG_COLUMN);
    for (int i = 0; i < LONG_COLUMN; i++)
        fprintf(out, "%d\r\n", i * 3);
    fclose(out);
}

START_TEST(a_long_array_through_a_pipe)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    const pid_t writer = test_spawn(write_long_column, &ends[1]);
    close(ends[1]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);

    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_sparse *sparse = NULL;
    gpuarr *dense = NULL;
    assert_ok(gpuarr_load_mtx_as_stored(ctx, path, &sparse, &dense));
    ck_assert(!sparse && gpuarr_ndim(dense) == 2);
    double *expected = doubles_of(gpuarr_arange(ctx, 0, 3 * LONG_COLUMN, 3, GPUARR_F64));
    assert_elements(dense, LONG_COLUMN, expected);
    free(expected);
    ck_assert_int_eq(test_wait(writer), 0);
}
END_TEST

void add_file_tests(Suite *suite)
{
    TCase *files = test_scoped_case(suite, "files");
    tcase_add_loop_test(files, spellings_of_one_matrix, 0, 2);
    tcase_add_test(files, fields_and_symmetries);
    tcase_add_test(files, files_of_others);
    tcase_add_test(files, faults_are_refused_with_their_lines);
    tcase_add_test(files, the_longest_line);
    tcase_add_test(files, a_vast_shape_takes_no_memory);
    tcase_add_test(files, a_long_array_through_a_pipe);
}
