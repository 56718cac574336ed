/* Which kernel multiplies on which device, and that each of them is right. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "choice.h"
#include "dgemm.h"

#define TRANSPOSED(...) OPERAND(VIEW_TRANSPOSED, __VA_ARGS__)

/* With one compute unit, the tile that wastes least is chosen. With more, one that fills them. */
static const struct {
    problem problem;
    uint32_t units;
    const char *words;
} tiles[] = {
    {{GPUARR_F32, DENSE(252, 516), DENSE(516, 248)}, 1, "128x128x16 for 128 work-items, aligned"},
    {{GPUARR_F32, TRANSPOSED(190, 47), TRANSPOSED(47, 125)},
     1,
     "64x128x16 for 128 work-items, any"},
    {{GPUARR_F64, TRANSPOSED(2, 60, 38), OPERAND(VIEW_INSET, 38, 62)},
     1,
     "64x64x8 for 128 work-items, aligned"},
    {{GPUARR_F64, DENSE(700, 19), DENSE(19, 13)}, 1, "64x16x8 for 64 work-items, any"},
    {{GPUARR_F32, OPERAND(VIEW_INSET, 13, 48), TRANSPOSED(48, 247)},
     1,
     "16x64x16 for 64 work-items, aligned"},
    {{GPUARR_F32, DENSE(9, 15, 33), DENSE(9, 33, 14)}, 1, "16x16x16 for 16 work-items, any"},
    {{GPUARR_F32, DENSE(61, 250), DENSE(250, 123)}, 4, "32x64x32 for 128 work-items, any"},
    {{GPUARR_F64, TRANSPOSED(60, 380), DENSE(380, 62)}, 4, "32x32x32 for 256 work-items, aligned"},
    {{GPUARR_F32, DENSE(30, 188), TRANSPOSED(188, 63)}, 4, "16x32x64 for 256 work-items, aligned"},
    {{GPUARR_F32, DENSE(61, 500), DENSE(500, 10)}, 4, "16x16x128 for 256 work-items, any"},
};

static gpuarr_context *open_small_nvidia(uint32_t units)
{
    const pretended_device device = {.gpu = true, .nvidia_name = "V100", .units = units};
    return open_device(TEST_GPU_SHAPE, device, "portable");
}

START_TEST(each_gpu_tile)
{
    gpuarr_context *ctx = open_small_nvidia(tiles[_i].units);
    ck_assert_ptr_nonnull(gpuarr_preferred_device(ctx));
    if (real_device.local_memory <= 32768)
        test_skip("some tiles need more than 32 KiB of local memory");
    check_with(ctx, TEST_GPU_SHAPE, &tiles[_i].problem, tiles[_i].words);
    gpuarr_context_free(ctx);
}

START_TEST(each_gpu_tile_in_each_form)
{
    gpuarr_context *ctx = open_small_nvidia(tiles[_i].units);
    for (int form = 0; form < 16; form++) {
        problem p = tiles[_i].problem;
        p.dtype = form & 1 ? GPUARR_F64 : GPUARR_F32;
        p.a.view = form & 2 ? VIEW_TRANSPOSED : VIEW_DENSE;
        p.b.view = form & 4 ? VIEW_TRANSPOSED : VIEW_DENSE;
        for (operand *o = &p.a; o; o = o == &p.a ? &p.b : NULL)
            for (int axis = o->ndim - 2; axis < o->ndim; axis++)
                o->shape[axis] = (o->shape[axis] + 3) / 4 * 4 - form / 8;
        check_with(ctx, TEST_GPU_SHAPE, &p, form / 8 ? "any alignment" : "aligned");
    }
    gpuarr_context_free(ctx);
}

/* Vector loads are only right if the offset, the strides and the extent all allow them. */
START_TEST(one_odd_number_spoils_alignment)
{
    gpuarr_context *ctx = open_small_nvidia(1);
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *b = gpuarr_ones(ctx, GPUARR_F32, SHAPE(32, 16));
    const gpuarr *all = gpuarr_arange_int(ctx, 0, 2000, 1, GPUARR_F32);
    assert_ok(gpuarr_eval_many(2, (const gpuarr *[]){all, b}));
    static const struct {
        int offset, row_stride, gap;
    } cases[] = {{1, 32, 0}, {0, 33, 0}, {0, 32, 2}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const int offset = cases[i].offset, row = cases[i].row_stride;
        const int matrix = 16 * row + cases[i].gap;
        const gpuarr *a = gpuarr_slice_axis(all, 0, offset, offset + 2 * matrix, 1);
        a = gpuarr_slice_axis(gpuarr_reshape(a, SHAPE(2, matrix)), 1, 0, 16 * row, 1);
        a = gpuarr_slice_axis(gpuarr_reshape(a, SHAPE(2, 16, row)), 2, 0, 32, 1);
        const gpuarr *two = gpuarr_add(gpuarr_zeros(ctx, GPUARR_F32, SHAPE(2, 1, 1)), b);
        float c[2 * 16 * 16];
        assert_ok(gpuarr_to_host(gpuarr_matmul(a, two), c, sizeof c));
        ck_assert_ptr_nonnull(strstr(chosen.last, "any alignment"));
        for (int at = 0; at < COUNT_OF(c); at++) {
            const int sum = 32 * (offset + at / 256 * matrix + at / 16 % 16 * row) + 31 * 16;
            if (c[at] != (float)sum)
                ck_abort_msg("case %d: element %d is %g, not %d", i, at, c[at], sum);
        }
    }
    gpuarr_scope_end(scope, NULL);
    gpuarr_context_free(ctx);
}

static long slices_for(gpuarr_context *ctx, test_backend backend, const problem *p)
{
    check_with(ctx, backend, p, "slices: ");
    return strtol(strrchr(chosen.last, ' '), NULL, 10);
}

static const problem deep = {GPUARR_F32, DENSE(2, 1, 15, 4099), DENSE(2, 4099, 14)};

START_TEST(a_deep_product_is_sliced)
{
    gpuarr_context *ctx = open_device(_i, (pretended_device){.units = 64}, "builtin");
    ck_assert_int_gt(slices_for(ctx, _i, &deep), 4);
    gpuarr_context_free(ctx);
}

START_TEST(without_room_for_slices_there_is_one)
{
    gpuarr_context *ctx = open_device(TEST_CPU_SHAPE, (pretended_device){.units = 64}, "builtin");
    const problem p = {GPUARR_F32, DENSE(64, 1024), DENSE(1024, 64)};
    assert_ok(gpuarr_set_memory_limit(ctx, (2 * 64 * 1024 + 2 * 64 * 64) * sizeof(float)));
    ck_assert_int_eq(slices_for(ctx, TEST_CPU_SHAPE, &p), 1);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
    assert_ok(gpuarr_set_memory_limit(ctx, 0));
    ck_assert_int_gt(slices_for(ctx, TEST_CPU_SHAPE, &p), 1);
    gpuarr_context_free(ctx);
}

static const struct {
    test_backend backend;
    pretended_device device;
    const char *words;
} cramped[] = {
    {TEST_GPU_SHAPE, {.largest_group = 63}, "16x16x16 for 16 work-items"},
    {TEST_GPU_SHAPE, {.largest_group = 7}, NULL},
    {TEST_GPU_SHAPE, {.local_memory = 8192}, "16x16x16"},
    {TEST_GPU_SHAPE, {.local_memory = 4096}, NULL},
    {TEST_CPU_SHAPE, {.local_memory = 32768, .vector_floats = 8}, "96x256x64"},
    {TEST_CPU_SHAPE, {.local_memory = 1024}, NULL},
};

START_TEST(a_cramped_device_gets_a_smaller_tile_or_none)
{
    if (cramped[_i].backend == TEST_CPU_SHAPE)
        test_need_cpu_shape();
    gpuarr_context *ctx = open_device(cramped[_i].backend, cramped[_i].device, "auto");
    check_with(ctx, cramped[_i].backend, &(problem){GPUARR_F32, DENSE(127, 131), DENSE(131, 129)},
               cramped[_i].words);
    gpuarr_context_free(ctx);
}

static void check_clblast(gpuarr_dtype dtype)
{
    const problem problems[] = {
        {dtype, DENSE(30, 21), DENSE(21, 31)},
        {dtype, OPERAND(VIEW_SHIFTED, 30, 21), OPERAND(VIEW_SHIFTED_TRANSPOSED, 21, 31)},
        {dtype, OPERAND(VIEW_REVERSED_BATCH, 3, 1, 30, 21), OPERAND(VIEW_INSET, 2, 21, 31)},
        {dtype, DENSE(30, 1), DENSE(1, 31)},
        {dtype, OPERAND(VIEW_SHIFTED_TRANSPOSED, 30, 21), DENSE(21, 31)},
    };
    gpuarr_context *ctx = open_device(TEST_CPU_SHAPE, (pretended_device){0}, "clblast");
    const test_counters before = test_counters_of(ctx);
    for (int i = 0; i < COUNT_OF(problems); i++) {
        problem_poison_pool(ctx, 30 * 31);
        check_with(ctx, TEST_CPU_SHAPE, &problems[i], NULL);
    }
    problem_poison_pool(ctx, 37);
    problem_check(ctx, TEST_CPU_SHAPE, &(problem){dtype, DENSE(37, 101), DENSE(101)});
    ck_assert_int_eq(test_delta(&before, "clblast_calls"), COUNT_OF(problems));
    ck_assert_int_eq(test_delta(&before, "clblast_first_calls"), 1);
    gpuarr_context_free(ctx);
}

START_TEST(clblast_in_floats)
{
    check_clblast(GPUARR_F32);
}

START_TEST(clblast_in_doubles)
{
    check_clblast(GPUARR_F64);
}

/* Large enough for CLBlast to want scratch on any device that it has been tuned for. */
START_TEST(clblast_takes_scratch_from_the_pool)
{
    gpuarr_context *ctx = open_device(TEST_CPU_SHAPE, (pretended_device){0}, "clblast");
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *a = gpuarr_full(ctx, 2, GPUARR_F32, SHAPE(2001, 2001));
    assert_ok(gpuarr_eval(a));
    const gpuarr *c = gpuarr_matmul(a, a);
    assert_ok(gpuarr_eval(c));
    ck_assert_int_ge(gpuarr_device_memory_pooled(gpuarr_preferred_device(ctx)), gpuarr_nbytes(a));
    double error = 1;
    assert_ok(gpuarr_item(gpuarr_sum(gpuarr_abs(gpuarr_sub(c, gpuarr_scalar(4 * 2001)))), &error));
    ck_assert_double_eq(error, 0);
    gpuarr_scope_end(scope, NULL);
    gpuarr_context_free(ctx);
}

/* One compute unit earns CLBlast's first call in doubles with 37.5 GFLOP, and each of these
 * products is 2.15. The CPU's shape does them soonest where the GPU is pretended. */
enum {
    SIDE = 1024,
    REPAYING_PRODUCT = 18
};

static gpuarr_status multiply_squares(gpuarr_context *ctx, int count, int64_t side)
{
    test_need_doubles();
    gpuarr_scope *scope = gpuarr_scope_begin();
    double *zeros = test_alloc(side * side, sizeof(double));
    const gpuarr *a = gpuarr_from_host(ctx, zeros, GPUARR_F64, SHAPE(side, side));
    free(zeros);
    gpuarr_status status = GPUARR_OK;
    for (int i = 0; i < count && status == GPUARR_OK; i++) {
        gpuarr *c = gpuarr_matmul(a, a);
        status = gpuarr_eval(c);
        gpuarr_free(c);
    }
    gpuarr_scope_end(scope, NULL);
    return status;
}

static const pretended_device unknown_gpu = {.gpu = true, .nvidia_name = "T4", .units = 1};

START_TEST(an_unknown_gpu_turns_to_clblast_once_that_repays)
{
    pretend_dgemm = DGEMM_IDLE;
    gpuarr_context *ctx = open_device(TEST_CPU_SHAPE, unknown_gpu, "auto");
    assert_ok(multiply_squares(ctx, REPAYING_PRODUCT - 1, SIDE));
    ck_assert_int_eq(dgemm_calls, 0);
    assert_ok(multiply_squares(ctx, 2, SIDE));
    ck_assert_int_eq(gpuarr_counter(ctx, "clblast_calls"), 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "clblast_first_calls"), 1);

    problem_check_plain(ctx, TEST_CPU_SHAPE, GPUARR_F64, 100, 100, 100);
    problem_check_plain(ctx, TEST_CPU_SHAPE, GPUARR_F32, 300, 300, 300);
    assert_ok(gpuarr_set_matmul_kernel(ctx, GPUARR_MATMUL_BUILTIN));
    problem_check_plain(ctx, TEST_CPU_SHAPE, GPUARR_F64, 300, 300, 300);
    ck_assert_int_eq(gpuarr_counter(ctx, "clblast_calls"), 2);
    gpuarr_context_free(ctx);
}

/* A context on which `auto` has no first call left to pay for. */
static gpuarr_context *open_with_clblast_ready(pretended_device device)
{
    pretend_dgemm = DGEMM_IDLE;
    gpuarr_context *ctx = open_device(TEST_CPU_SHAPE, device, "clblast");
    assert_ok(multiply_squares(ctx, 1, 8));
    assert_ok(gpuarr_set_matmul_kernel(ctx, GPUARR_MATMUL_AUTO));
    ck_assert_int_eq(dgemm_calls, 1);
    return ctx;
}

START_TEST(a_measured_gpu_keeps_our_kernel)
{
    gpuarr_context *ctx = open_with_clblast_ready(
        (pretended_device){.gpu = true, .nvidia_name = "NVIDIA H100 PCIe", .units = 1});
    problem_check_plain(ctx, TEST_CPU_SHAPE, GPUARR_F64, 300, 300, 300);
    ck_assert_int_eq(dgemm_calls, 1);
    gpuarr_context_free(ctx);
}

START_TEST(a_cpu_keeps_our_kernel)
{
    gpuarr_context *ctx = open_with_clblast_ready((pretended_device){.units = 1});
    if (gpuarr_device_type_of(gpuarr_preferred_device(ctx)) != GPUARR_DEVICE_CPU)
        test_skip("the device is not a CPU");
    problem_check_plain(ctx, TEST_CPU_SHAPE, GPUARR_F64, 300, 300, 300);
    ck_assert_int_eq(dgemm_calls, 1);
    gpuarr_context_free(ctx);
}

/* Both places take a microsecond for everything. */
static void write_place(FILE *file, const gpuarr_device *device, const char *rest)
{
    static const char *const classes[] = {"elementwise", "transcendental", "reduce",
                                          "dot",         "matmul",         "transpose"};
    fprintf(file, "name = %s\nplatform = %s\ndriver = %s\nfloat64_slowdown = 2\n",
            gpuarr_device_name(device), gpuarr_device_platform(device),
            gpuarr_device_driver(device));
    for (int i = 0; i < COUNT_OF(classes); i++)
        fprintf(file, "%s_us = 1\n", classes[i]);
    fputs(rest, file);
}

START_TEST(a_calibration_says_which_sizes_go_to_clblast)
{
    gpuarr_context *ctx = open_with_clblast_ready(unknown_gpu);
    assert_ok(gpuarr_set_threads(ctx, 1));
    assert_ok(gpuarr_set_cache_dir(ctx, test_temp_dir()));
    char path[PATH_MAX];
    assert_ok(gpuarr_calibration_path(ctx, path, sizeof path));
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs("format = 1\n[host]\n", file);
    write_place(file, gpuarr_host_device(ctx), "threads = 1\n[device]\n");
    write_place(file, gpuarr_preferred_device(ctx),
                "type = gpu\ncompute_units = 1\nstart_seconds = 1\ncompile_seconds = 1\n"
                "upload_us = 1\ndownload_us = 1\nclblast_sizes = 10000 90000\n[end]\n");
    fclose(file);

    static const int sides[][2] = {{99, 0}, {100, 1}, {299, 1}, {300, 0}};
    for (int i = 0; i < COUNT_OF(sides); i++) {
        dgemm_calls = 0;
        assert_ok(multiply_squares(ctx, 1, sides[i][0]));
        ck_assert_int_eq(dgemm_calls, sides[i][1]);
    }
    gpuarr_context_free(ctx);
}

START_TEST(after_a_refusal_our_kernel_serves)
{
    gpuarr_context *ctx = open_with_clblast_ready(unknown_gpu);
    pretend_dgemm = DGEMM_REFUSES;
    for (int round = 0; round < 2; round++)
        problem_check_plain(ctx, TEST_CPU_SHAPE, GPUARR_F64, 300, 300, 300);
    ck_assert_int_eq(dgemm_calls, 2);
    ck_assert_int_eq(gpuarr_counter(ctx, "clblast_calls"), 1);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);

    assert_ok(gpuarr_set_matmul_kernel(ctx, GPUARR_MATMUL_CLBLAST));
    assert_error(multiply_squares(ctx, 1, 8) != GPUARR_OK, GPUARR_ERROR_DEVICE, "CLBlast");
    gpuarr_context_free(ctx);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("matmul on devices");
    TCase *kernels = test_case(suite, "kernels");
    tcase_add_loop_test(kernels, each_gpu_tile, 0, COUNT_OF(tiles) - (test_full() ? 0 : 3));
    tcase_add_test(kernels, one_odd_number_spoils_alignment);
    tcase_add_loop_test(kernels, a_deep_product_is_sliced, TEST_CPU_SHAPE, TEST_BACKENDS);
    tcase_add_test(kernels, without_room_for_slices_there_is_one);
    tcase_add_loop_test(kernels, a_cramped_device_gets_a_smaller_tile_or_none, 0,
                        COUNT_OF(cramped));

    TCase *choice = test_case(suite, "choice");
    tcase_add_test(choice, an_unknown_gpu_turns_to_clblast_once_that_repays);
    tcase_add_test(choice, a_measured_gpu_keeps_our_kernel);
    tcase_add_test(choice, a_cpu_keeps_our_kernel);
    tcase_add_test(choice, a_calibration_says_which_sizes_go_to_clblast);
    tcase_add_test(choice, after_a_refusal_our_kernel_serves);

    TCase *clblast = test_case(suite, "clblast");
    tcase_add_test(clblast, clblast_in_floats);
    if (test_full()) {
        tcase_add_test(clblast, clblast_in_doubles);
        tcase_add_test(clblast, clblast_takes_scratch_from_the_pool);
        for (int i = 0; i < COUNT_OF(tiles); i++)
            tcase_add_loop_test(test_case(suite, tiles[i].words), each_gpu_tile_in_each_form, i,
                                i + 1);
    }
    return suite;
}
