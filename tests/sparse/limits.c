/* Sparse matrices where things are lacking: memory, or room in a work-group. */
#include <string.h>

#include "../matmul/pretend.h"
#include "../support/heap.h"
#include "suite.h"

static int countdown = -1;

static bool fails(const char *call)
{
    (void)call;
    return countdown-- == 0;
}

static const char *const files[] = {
    "%%MatrixMarket matrix coordinate integer symmetric\n2 2 3\n2 1 1\n1 1 3\n2 1 1\n",
    "%%MatrixMarket matrix array integer symmetric\n2 2\n3\n2\n0\n",
    "%%MatrixMarket matrix array integer general\n2 2\n3\n2\n2\n0\n",
};

/* Each allocation fails in turn. That must be reported, and leak nothing. */
START_TEST(each_allocation_fails_cleanly)
{
    const char *path = test_path(test_temp_dir(), "a.mtx");
    test_write_file(path, files[_i], strlen(files[_i]));
    const char *text = _i > 0 ? "A.data[0] * 4 + 1"
                              : "([1, 1] @ csr_array((A.data, A.indices, A.indptr)))[0] + "
                                "int64(real((2 * A).T @ [1j, 1])[0]) + 2 * toarray(A)[1, 0]";
    test_watch_heap(fails);
    for (int target = 0, has_struck = true; has_struck; target++) {
        const int blocks = test_heap_blocks();
        gpuarr_context *ctx = test_context(TEST_HOST);
        countdown = target;
        gpuarr_sparse *a = gpuarr_load_mtx(ctx, path);
        gpuarr *result = gpuarr_expr_sparse(ctx, text, 0, NULL, NULL, 1, (const char *const[]){"A"},
                                            (const gpuarr_sparse *[]){a});
        int64_t got = 0;
        const gpuarr_status status = gpuarr_item_int(result, &got);
        has_struck = countdown < 0;
        countdown = -1;
        ck_assert_msg(status == GPUARR_OK ? got == 13 : has_struck && status == GPUARR_ERROR_MEMORY,
                      "allocation %d: got %lld: %s", target, (long long)got, gpuarr_last_error());
        ck_assert(has_struck || target > 0);
        gpuarr_clear_error();
        gpuarr_free(result);
        gpuarr_sparse_free(a);
        gpuarr_context_free(ctx);
        ck_assert_int_eq(test_heap_blocks(), blocks);
    }
}
END_TEST

/* The first has room for a small tile, and the second for none. */
static const pretended_device small_devices[] = {
    {.largest_group = 100, .local_memory = 2000, .units = 3},
    {.largest_group = 24, .local_memory = 6000, .units = 1},
};

START_TEST(small_and_odd_limits)
{
    pretend_device = small_devices[_i];
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    test_random random = {1};
    triplets t = random_triplets(&random, SPREAD_SKEWED, 200, 60000, 40000);
    gpuarr_sparse *a = matrix_from_host(ctx, &t, GPUARR_F32);
    const test_counters before = test_counters_of(ctx);
    check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, t.columns, 0), false);
    check_product(&t, a, random_dense(ctx, &random, GPUARR_F32, t.columns, 3), false);
    assert_delta(&before, "device_launches", 2);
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
