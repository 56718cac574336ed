/* Making matrices, their parts, their other forms, and the language. */
#include <math.h>
#include <stdlib.h>

#include "suite.h"

/* Fails unless `a` has exactly the entries that `is_entry` marks in a dense matrix, in order. */
static void assert_entries(const gpuarr_sparse *a, int64_t rows, int64_t columns,
                           const double *dense, const bool *is_entry)
{
    const int64_t size = rows * columns;
    double *offsets = test_alloc(rows + 1 + 3 * size, sizeof(double));
    double *row = offsets + rows + 1, *column = row + size, *value = column + size;
    int64_t count = 0;
    for (int64_t r = 0; r < rows; r++) {
        for (int64_t c = 0; c < columns; c++) {
            if (is_entry ? !is_entry[r * columns + c] : dense[r * columns + c] == 0)
                continue;
            row[count] = (double)r;
            column[count] = (double)c;
            value[count++] = dense[r * columns + c];
        }
        offsets[r + 1] = (double)count;
    }
    ck_assert_msg(a, "%s", gpuarr_last_error());
    ck_assert(gpuarr_sparse_rows(a) == rows && gpuarr_sparse_columns(a) == columns);
    ck_assert_int_eq(gpuarr_sparse_entries(a), count);
    assert_elements(gpuarr_sparse_row_offsets(a), rows + 1, offsets);
    assert_elements(gpuarr_sparse_row_indices(a), count, row);
    assert_elements(gpuarr_sparse_column_indices(a), count, column);
    assert_elements(gpuarr_sparse_values(a), count, value);
    assert_elements(gpuarr_sparse_to_dense(a), size, dense);
    free(offsets);
}

static void check_forms(gpuarr_context *ctx, const triplets *t)
{
    const int64_t rows = t->rows, columns = t->columns, size = rows * columns;
    double *dense = test_alloc(2 * size, sizeof *dense), *turned = dense + size;
    bool *is_entry = test_alloc(2 * size, sizeof *is_entry), *is_turned_entry = is_entry + size;
    for (int64_t i = 0; i < t->count; i++) {
        const int64_t at = t->row[i] * columns + t->column[i];
        const int64_t turned_at = t->column[i] * rows + t->row[i];
        turned[turned_at] = dense[at] += t->value[i];
        is_turned_entry[turned_at] = is_entry[at] = true;
    }
    gpuarr_sparse *a = matrix_of(ctx, t, GPUARR_F32);
    gpuarr_sparse *transposed = gpuarr_sparse_transpose(a);
    gpuarr_sparse *forms[] = {a, gpuarr_sparse_transpose(transposed),
                              gpuarr_sparse_from_csr(rows, columns, gpuarr_sparse_row_offsets(a),
                                                     gpuarr_sparse_column_indices(a),
                                                     gpuarr_sparse_values(a))};
    gpuarr_sparse *without_zeros =
        gpuarr_sparse_from_dense(gpuarr_transpose(gpuarr_sparse_to_dense(a)));
    for (int i = 0; i < COUNT_OF(forms); i++) {
        assert_entries(forms[i], rows, columns, dense, is_entry);
        gpuarr_sparse_free(forms[i]);
    }
    /* NOLINTBEGIN(readability-suspicious-call-argument) */
    assert_entries(transposed, columns, rows, turned, is_turned_entry);
    assert_entries(without_zeros, columns, rows, turned, NULL);
    /* NOLINTEND(readability-suspicious-call-argument) */
    gpuarr_sparse_free(transposed);
    gpuarr_sparse_free(without_zeros);
    free(dense);
    free(is_entry);
}

START_TEST(every_form_has_the_same_entries)
{
    gpuarr_context *ctx = test_own(test_context((test_backend)_i));
    test_random random = {1};
    static const int64_t sizes[][3] = {{120, 90, 9000}, {7, 9, 12}, {1, 1, 5}, {1, 30, 4},
                                       {30, 1, 1},      {3, 4, 0},  {0, 4, 0}, {4, 0, 0}};
    const test_counters before = test_counters_of(ctx);
    for (spread how = 0; how < SPREAD_COUNT; how++) {
        for (int i = 0; i < (_i == TEST_HOST ? COUNT_OF(sizes) : 1); i++) {
            triplets t = random_triplets(&random, how, sizes[i][0], sizes[i][1], sizes[i][2]);
            check_forms(ctx, &t);
            free_triplets(&t);
        }
    }
    ck_assert_int_eq(test_delta(&before, "device_launches") > 0, _i != TEST_HOST);
}
END_TEST

START_TEST(the_language)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const triplets t = {2, 3, 3, (int64_t[]){1, 0, 1}, (int64_t[]){2, 1, 0}, (double[]){3, 1, 2}};
    gpuarr_sparse *a = matrix_of(ctx, &t, GPUARR_F32);
    static const char *const truths[] = {
        "A.toarray() == [[0, 1, 0], [2, 0, 3]]",
        "toarray(A.T) == [[0, 2], [1, 0], [0, 3]]",
        "A @ [1, 10, 100] == [10, 302]",
        "A.dot([[1], [10], [100]]) == [[10], [302]]",
        "[1, 10] @ A == A.T @ [1, 10]",
        "(-2 * A / 4).data == [-0.5, -1, -1.5]",
        "(A * 1j).conj().imag.astype(int8).data == [-1, -2, -3]",
        "[A.nnz, A.size, A.ndim, A.shape[0], A.shape[1]] == array([3, 3, 2, 2, 3])",
        "concatenate([A.indptr, A.indices]) == [0, 1, 3, 1, 0, 2]",
        "toarray(csr_array(A, dtype=bool)) == (toarray(A) != 0)",
        "toarray(csr_array(([1, 2, 4], ([1, 0, 1], [2, 0, 2])))) == [[2, 0, 0], [0, 0, 5]]",
        "toarray(csr_array(([1, 2, 4], [1, 0, 1], [0, 0, 3]))) == [[0, 0], [2, 5]]",
        "toarray(csr_array(([], ([], [])), shape=(1, 2))) == [[0, 0]]",
        "csr_array(([7], (uint8([200]), int8([9]))), (300, 1000)).indptr[200:202] == [0, 1]",
        "csr_array([[nan, -0.0, 1]]).indices == [0, 2]",
    };
    for (int i = 0; i < COUNT_OF(truths); i++)
        assert_holds(ctx, a, truths[i]);

    static const char *const refusals[][2] = {
        {"A", "not a sparse matrix; toarray"},
        {"A + 1", "add: x1: expected an array, not a sparse matrix"},
        {"sin(A)", "not a sparse matrix"},
        {"A @ A.T", "not a sparse matrix"},
        {"1 / A", "not a sparse matrix"},
        {"[A, A]", "not a sparse matrix"},
        {"A[0]", "a sparse matrix cannot be indexed"},
        {"A * [1, 2, 3]", "the matrix product is @"},
        {"csr_array(([1], [2]))", "a tuple must be"},
        {"csr_array(([1], ([0.5], [0])))", "row indices must be integers"},
    };
    for (int i = 0; i < COUNT_OF(refusals); i++)
        assert_error(!gpuarr_expr_sparse(ctx, refusals[i][0], 0, NULL, NULL, 1,
                                         (const char *const[]){"A"}, (const gpuarr_sparse *[]){a}),
                     GPUARR_ERROR_TYPE, refusals[i][1]);
    gpuarr_sparse_free(a);
}
END_TEST

START_TEST(bad_lists_are_refused_with_their_positions)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    static const char *const cases[][2] = {
        {"csr_array(([1, 1, 1], ([0, 2, 3], [0, 0, 0])), (2, 3))",
         "sparse_from_triplets: row index 2 at position 1 is out of range for shape (2, 3)"},
        {"csr_array(([1, 1], ([0, 0], int8([0, -1]))), (2, 300))", "column index -1 at position 1"},
        {"csr_array(([1], ([2**64 - 1], [0])), (2, 3))",
         "index 18446744073709551615 at position 0"},
        {"csr_array(([1], ([0], [0])), (2, 0))", "column index 0 at position 0"},
        {"csr_array(([1, 1], ([0], [0, 1])), (2, 3))", "row indices have shape (1,)"},
        {"csr_array(([1], ([0], [[0]])), (2, 3))", "column indices have shape (1, 1)"},
        {"csr_array(([[1]], ([0], [0])), (2, 3))", "values must be 1-d"},
        {"csr_array(([1], [3], [0, 1, 1]), (2, 3))",
         "sparse_from_csr: column index 3 at position 0"},
        {"csr_array(([1], [0], [1, 1, 1]), (2, 3))", "row offset 1 at position 0"},
        {"csr_array(([1], [0], [0, 5, 1]), (2, 3))", "row offset 1 at position 2"},
        {"csr_array(([1], [0], [0, -1, 1]), (2, 3))", "row offset -1 at position 1"},
        {"csr_array(([1], [0], [0, 1, 2]), (2, 3))", "row offset 2 at position 2"},
        {"csr_array(([1], [0], [0, 1]), (2, 3))", "row offsets have shape (2,)"},
        {"csr_array((-1, 3))", "negative extent"},
        {"csr_array(ones(3))", "must be 2-d"},
        {"csr_array(eye(2), shape=(3, 3))", "has shape (2, 2)"},
        {"csr_array(([], ([], [])))", "needs a shape"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_error(!gpuarr_expr(ctx, cases[i][0], 0, NULL, NULL), GPUARR_ERROR_SHAPE,
                     cases[i][1]);
    assert_error(!gpuarr_expr(ctx, "csr_array((2**32, 2**31))", 0, NULL, NULL), GPUARR_ERROR_LIMIT,
                 "too large");
}
END_TEST

START_TEST(new_values_share_the_places)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const triplets t = {2, 2, 2, (int64_t[]){1, 0}, (int64_t[]){0, 1}, (double[]){3, 4}};
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    const test_counters before = test_counters_of(ctx);
    gpuarr_sparse *b = gpuarr_sparse_with_values(a, gpuarr_arange_int(ctx, 7, 9, 1, GPUARR_I32));
    gpuarr_sparse *ones = gpuarr_sparse_with_values(a, gpuarr_scalar(1));
    ck_assert_int_eq(test_launches(&before), 0);
    assert_error(!gpuarr_sparse_with_values(a, gpuarr_ones(ctx, GPUARR_F32, SHAPE(3))),
                 GPUARR_ERROR_SHAPE, "sparse_with_values", "(3,)");

    /* A part is a handle of its own. */
    assert_ok(gpuarr_assign(gpuarr_sparse_values(a), gpuarr_scalar(0)));
    assert_holds(ctx, a, "A.toarray() == [[0, 4], [3, 0]]");
    gpuarr_sparse_free(a);
    ck_assert_int_eq(gpuarr_sparse_dtype(b), GPUARR_I32);
    assert_holds(ctx, b, "A.T.toarray() == [[0, 8], [7, 0]]");
    assert_holds(ctx, ones, "[A @ [5, 6], [5, 6] @ A] == array([6, 5])");
    gpuarr_sparse_free(b);
    gpuarr_sparse_free(ones);
}
END_TEST

START_TEST(null_passes_the_first_error_on)
{
    const gpuarr_sparse *failed = gpuarr_sparse_from_dense(gpuarr_scalar(1));
    ck_assert(!gpuarr_sparse_transpose(failed) && !gpuarr_sparse_to_dense(failed) &&
              !gpuarr_sparse_values(failed) && !gpuarr_sparse_row_offsets(failed) &&
              !gpuarr_sparse_row_indices(failed) && !gpuarr_sparse_column_indices(failed) &&
              !gpuarr_sparse_with_values(failed, gpuarr_scalar(1)) &&
              !gpuarr_sparse_from_triplets(1, 1, NULL, NULL, NULL) &&
              !gpuarr_sparse_from_csr(1, 1, NULL, NULL, NULL) && !gpuarr_sparse_from_dense(NULL) &&
              !gpuarr_load_mtx(NULL, "a.mtx"));
    ck_assert(gpuarr_sparse_rows(failed) == -1 && gpuarr_sparse_columns(failed) == -1 &&
              gpuarr_sparse_entries(failed) == -1 &&
              gpuarr_sparse_dtype(failed) == GPUARR_DTYPE_INVALID);
    gpuarr_sparse_free(NULL);
    assert_error(true, GPUARR_ERROR_SHAPE, "sparse_from_dense: the array must be 2-d");
}
END_TEST

void add_making_tests(Suite *suite)
{
    /* On a device, making a matrix takes dozens of kernels that other suites test. */
    TCase *forms = test_scoped_case(suite, "forms");
    tcase_add_loop_test(forms, every_form_has_the_same_entries, TEST_HOST, TEST_HOST + 1);
    if (test_full())
        tcase_add_loop_test(forms, every_form_has_the_same_entries, TEST_GPU_SHAPE, TEST_BACKENDS);

    TCase *making = test_scoped_case(suite, "making");
    tcase_add_test(making, the_language);
    tcase_add_test(making, bad_lists_are_refused_with_their_positions);
    tcase_add_test(making, new_values_share_the_places);
    tcase_add_test(making, null_passes_the_first_error_on);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("sparse");
    add_making_tests(suite);
    add_product_tests(suite);
    add_file_tests(suite);
    return suite;
}
