/* A tour of every kernel, on inputs so small that a simulator can take it. scripts/drivers runs it
 * on each driver. The reference is the host, which shares no code with the kernels. */
#include <float.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    LENGTH = 1 << 17, /* of each input */
    UNITS = 16,       /* that the device is said to have, since kernels are chosen by them */
    SMALL_GROUP = 6,
    USUAL_GROUP = 256,
    USUAL_LOCAL_MEMORY = 32768
};

/* The inputs are `ints`, whole numbers from -9 to 9, and `real` ones in [-1, 1), both float32, and
 * int32 indices: `few` below 8, and `many` below 3000. Two matrices are `definite`, 40 by 40, and
 * `sparse`, 64 by 3000. */
static const struct stop {
    const char *kernels; /* among those that the GPU shape launches */
    const char *text;
    double roundings; /* of the largest result, by which any may be off */
    bool is_cramped;  /* the device is of no known make, and has small work-groups */
} stops[] = {
    {"map", "where(few[:1001] > 3, ints[1:1002] * 2 - 1, ints[:2002:2] // 4)", .roundings = 0},
    {"map", "exp(real[:1000]) * sin(real[1000:2000]) / sqrt(real[2000:3000] + 2)", .roundings = 12},
    {"map", "astype(astype(ints[:999], float16) * 3, int8) + astype(many[:999], int64) % 7",
     .roundings = 0},
    {"map", "astype(many[:999], uint8) + 3", .roundings = 0},
    {"map", "(ints[:300] + 1j * ints[300:600]) * (ints[600:900] - 2j)", .roundings = 0},
    {"map", "random(1000, dtype=float32, seed=7)", .roundings = 0},
    {"tiles", "ints[:2800].reshape(40, 70).T + ints[:2800].reshape(70, 40)", .roundings = 0},
    {"tiles", "diff(ints[:5220].reshape(20, 261)[:, 1:-1], axis=0)", .roundings = 0},
    {"mosaic", "concatenate((ints[:70], ints[300:333], ints[5:6], ints[900:1500]))",
     .roundings = 0},

    {"reduce", "sum(ints[:20001] * ints[1:20002])", .roundings = 0},
    {"reduce", "var(real[:6000].reshape(150, 40), axis=0)", .roundings = 8},
    {"reduce", "argmax(ints[:6000].reshape(20, 300), axis=1)", .roundings = 0},
    {"reduce", "argmax(astype(many[:1000], int8))", .roundings = 0},
    {"reduce", "all(few[:999].reshape(111, 9), axis=1)", .roundings = 0},
    {"rows", "softmax(real[:3000].reshape(10, 300), axis=1)", .roundings = 12},

    {"scan_rows", "cumsum(ints[:900].reshape(9, 100), axis=1)", .roundings = 0},
    {"scan_rows", "cumsum(many[:20000])", .roundings = 0},
    {"scan_rows scan_fold", "cumsum(many[:3000])", .roundings = 0, .is_cramped = true},
    {"scan_columns", "cumsum(ints[:3000].reshape(300, 10), axis=0)", .roundings = 0},
    {"compact", "flatnonzero(few[:9000])", .roundings = 0},

    {"sort_network", "argsort(ints[:700].reshape(7, 100))", .roundings = 0},
    {"sort_network", "top_k(real[:9000], 5)[0]", .roundings = 0},
    {"sort_count sort_places sort_move", "sort(real[:9000])", .roundings = 0},
    {"search", "searchsorted(arange(-5, 6, dtype=float32), ints[:500])", .roundings = 0},

    {"gather", "ints[:9000].reshape(3000, 3)[many[:400]]", .roundings = 0},
    {"in_turn", "add_at(ints[:240].reshape(8, 30), few[:3], ints[:90].reshape(3, 30))",
     .roundings = 0},
    {"claim put_claimed", "put(ints[:3000], many[:300], ints[300:600])", .roundings = 0},
    {"claim fetch_claimed", "put(ints[:8], few[:900], ints[:900])", .roundings = 0},
    {"tally", "add_at(many[:8], few[:3000], many[:3000])", .roundings = 0},
    {"tally", "add_at(many[:20000], many[:3000], few[:3000])", .roundings = 0},
    {"tally_apart add_parts", "add_at(ints[:8], few[:3000], ints[:3000])", .roundings = 0},
    {"deal add_piles", "add_at(ints[:3000], many[:3000], ints[:3000])", .roundings = 0},
    {"write_keys write_places sum_chunks add_runs",
     "add_at(astype(many[:3000], int16), few[:900], astype(few[900:1800], int16))", .roundings = 0},

    {"matmul", "ints[:4760].reshape(70, 68) @ ints[:4896].reshape(72, 68).T", .roundings = 0},
    {"matmul", "relu(ints[:2475].reshape(75, 33) @ ints[:2211].reshape(33, 67) - 3)",
     .roundings = 0},
    {"matmul matmul_sum", "ints[:128000].reshape(32, 4000) @ ints[:128000].reshape(4000, 32)",
     .roundings = 0},
    {"matmul", "ints[:6000].reshape(3, 50, 40) @ ints[:5400].reshape(3, 40, 45)", .roundings = 0},
    {"matmul_vector", "ints[:60] @ ints[:4800].reshape(60, 80)", .roundings = 0},

    {"fft", "fft(real[:768].reshape(3, 256))", .roundings = 8},
    {"fft", "fft(real[:67], norm='ortho')", .roundings = 16},
    {"fft fft_reform", "irfft(rfft(real[:134]))", .roundings = 16},
    {"fft_pass", "fft(real[:60])", .roundings = 8, .is_cramped = true},
    {"filter", "convolve(ints[:3000], ints[:9])", .roundings = 0},
    {"filter", "correlate2d(ints[:2800].reshape(40, 70), ints[:15].reshape(3, 5))", .roundings = 0},
    {"windows", "max_pool2d(ints[:1200].reshape(3, 20, 20), 3, 2)", .roundings = 0},
    {"windows", "conv2d(ints[:600].reshape(2, 3, 10, 10), ints[:108].reshape(4, 3, 3, 3))",
     .roundings = 0},

    {"lu_small", "solve(definite[:4, :4], real[:4])", .roundings = 16},
    {"lu_load lu_panel lu_rows linalg_update lu_store", "solve(definite, real[:40])",
     .roundings = 40},
    {"linalg_survey cholesky_panel linalg_update", "cholesky(definite)", .roundings = 40},
    {"svd_load svd_round svd_measure svd_store", "svd(definite[:12, :10])[1]", .roundings = 40},

    {"sparse_tiles sparse_carries", "sparse @ ints[:3000]", .roundings = 0},
    {"sparse_strips sparse_carries", "sparse @ ints[:15000].reshape(3000, 5)", .roundings = 0},
};

/* The tensor cores' kernels are NVIDIA's alone, and tests/matmul has them. */
static const char not_portable[] = "matmul_direct matmul_pack matmul_tensor";

static bool has_word(const char *words, const char *word, size_t length)
{
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t span = strcspn(at, " ");
        if (span == length && strncmp(at, word, length) == 0)
            return true;
        at += span;
    }
    return false;
}

static gpuarr *random_vector(gpuarr_context *ctx, int low, int high, gpuarr_dtype dtype)
{
    test_random random = {(uint64_t)high};
    number *values = test_alloc(LENGTH, sizeof *values);
    for (int i = 0; i < LENGTH; i++)
        values[i] = high == 1 ? test_random_real(&random, low, high)
                              : (number)test_random_int(&random, low, high);
    gpuarr *vector = vector_of(ctx, dtype, LENGTH, values);
    free(values);
    return vector;
}

static gpuarr_sparse *make_sparse(const gpuarr *rows, const gpuarr *columns, const gpuarr *values)
{
    gpuarr_sparse *matrix = gpuarr_sparse_from_triplets(64, 3000, rows, columns, values);
    assert_ok(gpuarr_eval(gpuarr_sparse_values(matrix)));
    return matrix;
}

/* Makes the inputs on the host, and then follows `policy`. */
static const gpuarr *visit(gpuarr_context *ctx, const struct stop *stop, gpuarr_policy policy)
{
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    const gpuarr *ints = random_vector(ctx, -9, 9, GPUARR_F32);
    const gpuarr *real = random_vector(ctx, -1, 1, GPUARR_F32);
    const gpuarr *few = random_vector(ctx, 0, 7, GPUARR_I32);
    const gpuarr *many = random_vector(ctx, 0, 2999, GPUARR_I32);
    const gpuarr *noise = GPUARR_EXPR(ctx, "real[:1600].reshape(40, 40)", real);
    const gpuarr *definite =
        GPUARR_EXPR(ctx, "noise + noise.T + 20 * eye(40, dtype=float32)", noise);
    assert_ok(gpuarr_eval(definite));
    gpuarr_sparse *sparse =
        make_sparse(GPUARR_EXPR(ctx, "few[:3000] * few[3000:6000]", few),
                    GPUARR_EXPR(ctx, "many[:3000]", many), GPUARR_EXPR(ctx, "ints[:3000]", ints));

    assert_ok(gpuarr_set_policy(ctx, policy));
    const test_counters before = test_counters_of(ctx);
    const char *const names[] = {"ints", "real", "few", "many", "definite"}, *name = "sparse";
    const gpuarr *const arrays[] = {ints, real, few, many, definite};
    const gpuarr_sparse *matrix = sparse;
    const gpuarr *result =
        gpuarr_expr_sparse(ctx, stop->text, COUNT_OF(names), names, arrays, 1, &name, &matrix);
    ck_assert_msg(gpuarr_eval(result) == GPUARR_OK, "%s: %s", stop->text, gpuarr_last_error());
    test_assert_ran_on(&before, policy == GPUARR_POLICY_HOST ? TEST_HOST : TEST_GPU_SHAPE);
    gpuarr_sparse_free(sparse);
    return result;
}

/* The real parts and then the imaginary ones, which the caller frees. */
static number *parts_of(const gpuarr *a)
{
    assert_ok(gpuarr_set_policy(gpuarr_context_of(a), GPUARR_POLICY_HOST));
    return values_of(gpuarr_stack(2, (const gpuarr *[]){gpuarr_real(a), gpuarr_imag(a)}, 0));
}

static void compare(const struct stop *stop, const gpuarr *result, const gpuarr *reference)
{
    const int64_t count = 2 * gpuarr_size(reference);
    ck_assert_int_eq(2 * gpuarr_size(result), count);
    number *got = parts_of(result), *wanted = parts_of(reference), largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmaxl(largest, fabsl(wanted[i]));
    ck_assert_msg(largest > 0, "%s is all zeros", stop->text);
    for (int64_t i = 0; i < count; i++)
        if (!(fabsl(got[i] - wanted[i]) <= stop->roundings * FLT_EPSILON * largest))
            ck_abort_msg("%s: part %lld is %.9Lg, not %.9Lg", stop->text, (long long)i, got[i],
                         wanted[i]);
    free(got);
    free(wanted);
}

static char built[4096]; /* the names of the kernels */

static void note_build(gpuarr_log_level level, const char *message, void *user)
{
    (void)level, (void)user;
    char name[64];
    if (sscanf(message, "compiled kernel %63s", name) == 1)
        snprintf(built + strlen(built), sizeof built - strlen(built), "%s ", name);
}

static void tour(const struct stop *stop, test_backend backend)
{
    if (strstr(stop->kernels, "fft"))
        test_need_vkfft();
    if (strstr(stop->kernels, "lu_") || strstr(stop->kernels, "cholesky") ||
        strstr(stop->kernels, "svd"))
        test_need_lapack();
    pretend_device.units = UNITS;
    if (stop->is_cramped) {
        pretend_device.is_stranger = true;
        pretend_device.largest_group = SMALL_GROUP;
    }
    gpuarr_context *ctx = test_own(test_context(backend));
    assert_ok(gpuarr_set_matmul_kernel(ctx, GPUARR_MATMUL_PORTABLE));
    assert_ok(gpuarr_set_log_callback(note_build, NULL));
    assert_ok(gpuarr_set_log_level(GPUARR_LOG_INFO));
    const gpuarr *result = visit(ctx, stop, GPUARR_POLICY_DEVICE);
    compare(stop, result, visit(test_own(test_context(TEST_HOST)), stop, GPUARR_POLICY_HOST));
}

START_TEST(in_the_gpu_shape)
{
    const struct stop *stop = &stops[_i];
    tour(stop, TEST_GPU_SHAPE);
    /* Other kernels may have to do the work on a smaller device. */
    if ((real_device.largest_group < USUAL_GROUP && !stop->is_cramped) ||
        real_device.local_memory < USUAL_LOCAL_MEMORY)
        return;
    for (const char *name = stop->kernels; *name; name += strspn(name, " ")) {
        const size_t length = strcspn(name, " ");
        ck_assert_msg(has_word(built, name, length), "%s took %sand not %.*s", stop->text, built,
                      (int)length, name);
        name += length;
    }
}
END_TEST

START_TEST(in_the_cpu_shape)
{
    tour(&stops[_i], TEST_CPU_SHAPE);
}
END_TEST

START_TEST(doubles_go_to_the_host_only_if_the_device_lacks_them)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_device_set_threshold(gpuarr_preferred_device(ctx), "all", 0, 0));
    const test_counters before = test_counters_of(ctx);
    assert_values(affine(VECTOR(ctx, GPUARR_F64, 0x1p-40, 1), 2), 1 + 0x1p-39, 3);
    test_assert_ran_on(&before, real_device.has_doubles ? TEST_GPU_SHAPE : TEST_HOST);
}
END_TEST

/* Shows scripts/drivers that Oclgrind is looking. */
START_TEST(one_of_the_racers_wins)
{
    static const char text[] = "kernel void race(global int *y) { *y = get_global_id(0) + 1; }";
    gpuarr_source *source = gpuarr_source_new("race", text, "");
    gpuarr_kernel *kernel = gpuarr_kernel_new(source, "race");
    gpuarr *y = gpuarr_zeros(test_own(test_context(TEST_GPU_SHAPE)), GPUARR_I32, 0, NULL);
    gpuarr_launch *launch = gpuarr_launch_begin(kernel);
    gpuarr_launch_output(launch, y);
    assert_ok(gpuarr_launch_end(launch, SHAPE(2)));
    ck_assert(value_of(y) == 1 || value_of(y) == 2);
    gpuarr_kernel_free(kernel);
    gpuarr_source_free(source);
}
END_TEST

START_TEST(the_tour_leaves_no_kernel_out)
{
    const char *top = getenv("top_srcdir");
    if (!top)
        test_skip("top_srcdir does not say where the source is");
    glob_t files;
    ck_assert_int_eq(glob(test_path(top, "kernels/*.cl"), 0, NULL, &files), 0);
    static const char mark[] = "\nKERNEL void ";
    int count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        size_t bytes = 0;
        char *text = test_read_file(files.gl_pathv[i], &bytes);
        for (const char *name = text; (name = strstr(name, mark)); count++) {
            name += strlen(mark);
            const size_t length = strcspn(name, "(");
            bool is_named = has_word(not_portable, name, length);
            for (int k = 0; k < COUNT_OF(stops); k++)
                is_named |= has_word(stops[k].kernels, name, length);
            ck_assert_msg(is_named, "no stop launches %.*s", (int)length, name);
        }
        free(text);
    }
    globfree(&files);
    ck_assert_int_gt(count, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernels");
    tcase_add_loop_test(test_scoped_case(suite, "gpu"), in_the_gpu_shape, 0, COUNT_OF(stops));
    tcase_add_loop_test(test_scoped_case(suite, "cpu"), in_the_cpu_shape, 0, COUNT_OF(stops));
    tcase_add_test(test_scoped_case(suite, "race"), one_of_the_racers_wins);
    TCase *rest = test_scoped_case(suite, "rest");
    tcase_add_test(rest, doubles_go_to_the_host_only_if_the_device_lacks_them);
    tcase_add_test(rest, the_tour_leaves_no_kernel_out);
    return suite;
}
