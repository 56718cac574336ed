/* Sparse matrices where things are lacking: memory, doubles, or room in a work-group. */
#include <string.h>

#include "../support/driver.h"
#include "../support/heap.h"
#include "suite.h"

static const char *const files[] = {
    "%%MatrixMarket matrix coordinate integer symmetric\n2 2 3\n2 1 1\n1 1 3\n2 1 1\n",
    "%%MatrixMarket matrix array integer symmetric\n2 2\n3\n2\n0\n",
    "%%MatrixMarket matrix array integer general\n2 2\n3\n2\n2\n0\n",
};

static const char *path;

static gpuarr *evaluate_with_file(gpuarr_context *ctx, const char *text)
{
    gpuarr_sparse *a = gpuarr_load_mtx(ctx, path);
    gpuarr *result = gpuarr_expr_sparse(ctx, text, 0, NULL, NULL, 1, (const char *const[]){"A"},
                                        (const gpuarr_sparse *[]){a});
    gpuarr_sparse_free(a);
    return result;
}

START_TEST(each_allocation_fails_cleanly)
{
    path = test_path(test_temp_dir(), "a.mtx");
    test_write_file(path, files[_i], strlen(files[_i]));
    const char *text = _i > 0 ? "A.data[0] * 4 + 1"
                              : "([1, 1] @ csr_array((A.data, A.indices, A.indptr)))[0] + "
                                "int64(real((2 * A).T @ [1j, 1])[0]) + 2 * toarray(A)[1, 0]";
    test_fail_each_allocation(evaluate_with_file, text, 13);
}
END_TEST

/* The first has room for a small tile, and the second for none. Neither has doubles. */
static const pretended_device small_devices[] = {
    {.largest_group = 100, .local_memory = 2000, .units = 3},
    {.largest_group = 24, .local_memory = 6000, .units = 1},
};

START_TEST(small_and_odd_limits)
{
    pretend_device = small_devices[_i];
    pretend_device.lack_doubles = true;
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    test_random random = {1};
    triplets t = random_triplets(&random, SPREAD_SKEWED, 200, 60000, 40000);
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    const test_counters before = test_counters_of(ctx);
    check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, t.columns, 0), false);
    check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, t.columns, 3), false);
    assert_delta(&before, "device_launches", 2);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
    gpuarr_sparse_free(a);
    free_triplets(&t);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sparse within limits");
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0,
                        COUNT_OF(files));
    tcase_add_loop_test(test_scoped_case(suite, "devices"), small_and_odd_limits, 0,
                        COUNT_OF(small_devices));
    return suite;
}
