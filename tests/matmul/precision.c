/* Accuracy over the whole range of floats, the precisions, and the kernels for tensor cores. Any
 * device is held to the same accuracy. On one that has tensor cores, the log must show them. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "choice.h"

enum {
    AMPERE = 80,
    HOPPER = 90,

    /* With one compute unit, such a product repays packing. */
    M = 380,
    N = 381,
    K = 300
};

/* The real device as it is, and as an Ampere if it is a later one. */
static const pretended_device generations[] = {{.units = 1},
                                               {.units = 1, .most_capability = AMPERE}};

static gpuarr_context *open_generation(int generation)
{
    gpuarr_context *ctx = test_own(open_device(TEST_GPU_SHAPE, generations[generation], "builtin"));
    ck_assert_ptr_nonnull(gpuarr_preferred_device(ctx));
    return ctx;
}

static bool splits_floats(void)
{
    return real_device.capability == AMPERE || real_device.capability == HOPPER;
}

static gpuarr_context *need_tensor_cores(gpuarr_context *ctx)
{
    ck_assert_ptr_nonnull(gpuarr_preferred_device(ctx));
    if (!splits_floats())
        test_skip("the device is neither an A100 nor a Hopper");
    return ctx;
}

/* These give the element of A, or of B, that is at `k` in a row or column `line`. They are given a
 * random number between -1 and 1. */
typedef double (*filling)(double x, bool of_b, int line, int k);

static int scattered(int a, int b, int range)
{
    return (int)(test_random_bits(&(test_random){(uint64_t)(a * K + b)}) % (uint64_t)range);
}

static double plain(double x, bool of_b, int line, int k)
{
    (void)of_b, (void)line, (void)k;
    return x;
}

/* Errors that all have one sign add up here. */
static double positive(double x, bool of_b, int line, int k)
{
    (void)of_b, (void)line, (void)k;
    return fabs(x);
}

static double integers(double x, bool of_b, int line, int k)
{
    (void)line;
    return rint(x * (of_b == k % 2 ? 2048 : 24));
}

static double uneven_lines(double x, bool of_b, int line, int k)
{
    (void)k;
    return ldexp(x, scattered(line, of_b, 110) - 55);
}

static double uneven_elements(double x, bool of_b, int line, int k)
{
    return ldexp(x, scattered(line + of_b * M, k, 100) - 50);
}

/* Every term counts, though most elements are far below the largest of their line. */
static double opposite_scales(double x, bool of_b, int line, int k)
{
    (void)line;
    return ldexp(x, (of_b ? -1 : 1) * (scattered(0, k, 200) - 100));
}

/* One row has an element that dwarfs the rest, and meets a zero in a few columns. */
static double a_few_eclipsed(double x, bool of_b, int line, int k)
{
    if (k != 7)
        return x;
    return of_b ? x * (line % 9 != 0) : line == 130 ? 0x1p60 : x;
}

/* Each line's largest element meets a zero, and the rest are only just large enough to be exact. */
static double nearly_faint(double x, bool of_b, int line, int k)
{
    (void)line;
    return k < 2 ? k == of_b : copysign(0x1p-26, x) * (1 + fabs(x));
}

static double subnormal_by_huge(double x, bool of_b, int line, int k)
{
    (void)k;
    return ldexp(x, of_b ? 120 : -125 - line % 24);
}

static double largest_by_tiny(double x, bool of_b, int line, int k)
{
    (void)line;
    return of_b ? x * 0x1p-100 : k % 3 ? x * FLT_MAX : copysign(FLT_MAX, x);
}

static double subnormal_results(double x, bool of_b, int line, int k)
{
    (void)of_b, (void)k;
    return ldexp(x, -60 - line % 20);
}

/* Results are either far under the largest float, or far over it. */
static double overflowing(double x, bool of_b, int line, int k)
{
    (void)k;
    return ldexp(fabs(x), of_b || line % 2 ? 70 : 40);
}

/* They meet zeros, both signs and one another. One tile has a single line of them. */
static double not_finite(double x, bool of_b, int line, int k)
{
    if (of_b)
        return line == 3 && k == 5 ? -INFINITY : line % 5 == 0 && k == 9 ? 0 : x;
    if (line == 17 && (k == 9 || k == 280))
        return INFINITY;
    return line == 200 && k == K - 1 ? NAN : x;
}

static const struct {
    const char *name;
    filling fill;
    bool needs_subnormals;
} ranges[] = {
    {"plain", plain, false},
    {"positive", positive, false},
    {"uneven lines", uneven_lines, false},
    {"uneven elements", uneven_elements, false},
    {"opposite scales", opposite_scales, false},
    {"a few eclipsed", a_few_eclipsed, false},
    {"nearly faint", nearly_faint, false},
    {"subnormal by huge", subnormal_by_huge, true},
    {"largest by tiny", largest_by_tiny, false},
    {"subnormal results", subnormal_results, true},
    {"overflowing", overflowing, false},
    {"not finite", not_finite, false},
};

static float a[M][K], b[K][N], c[M][N];

static void fill_factors(filling fill)
{
    test_random random = {11};
    for (int k = 0; k < K; k++) {
        for (int i = 0; i < M; i++)
            a[i][k] = (float)fill(test_random_real(&random, -1, 1), false, i, k);
        for (int j = 0; j < N; j++)
            b[k][j] = (float)fill(test_random_real(&random, -1, 1), true, j, k);
    }
}

static gpuarr *product_of(gpuarr_context *ctx, filling fill)
{
    fill_factors(fill);
    return gpuarr_matmul(gpuarr_from_host(ctx, a, GPUARR_F32, SHAPE(M, K)),
                         gpuarr_from_host(ctx, b, GPUARR_F32, SHAPE(K, N)));
}

static void read_result(gpuarr_context *ctx, const gpuarr *product)
{
    const test_counters before = test_counters_of(ctx);
    forget_choices();
    assert_ok(gpuarr_to_host(product, c, sizeof c));
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
}

/* Fails unless each result is within `tolerance` of the sum of its terms' magnitudes, beside what
 * underflow costs. Products of floats are exact in doubles, and their sums as good as exact. */
static void assert_within(const char *name, double tolerance)
{
    for (int i = 0; i < M; i++) {
        double sums[N] = {0}, magnitudes[N] = {0};
        for (int k = 0; k < K; k++) {
            for (int j = 0; j < N; j++) {
                sums[j] += (double)a[i][k] * b[k][j];
                magnitudes[j] += fabs((double)a[i][k] * b[k][j]);
            }
        }
        for (int j = 0; j < N; j++) {
            const double bound = tolerance * magnitudes[j] + K * (double)FLT_TRUE_MIN / 2;
            const bool is_right = isnan(sums[j])            ? isnan(c[i][j])
                                  : fabs(sums[j]) > FLT_MAX ? c[i][j] == copysign(INFINITY, sums[j])
                                                            : fabs(c[i][j] - sums[j]) <= bound;
            if (!is_right)
                ck_abort_msg("%s: result %d, %d is %.9g, not %.9g", name, i, j, c[i][j], sums[j]);
        }
    }
}

/* What K roundings of random sign come to at the most; and two operands rounded to 11 bits. */
#define FLOAT_TOLERANCE (sqrt(K) * FLT_EPSILON)
#define TF32_TOLERANCE (0x1p-10 + FLOAT_TOLERANCE)

START_TEST(floats_keep_their_accuracy_over_their_range)
{
    gpuarr_context *ctx = open_generation(_i);
    for (int i = 0; i < COUNT_OF(ranges); i++) {
        if (ranges[i].needs_subnormals && !real_device.has_subnormals)
            continue;
        read_result(ctx, product_of(ctx, ranges[i].fill));
        assert_says(chosen.last, splits_floats() ? "two parts" : "matmul");
        assert_within(ranges[i].name, FLOAT_TOLERANCE);
    }
    read_result(ctx, product_of(ctx, integers));
    assert_within("integers", 0);
}

START_TEST(tf32_keeps_its_accuracy_over_the_same_range)
{
    gpuarr_context *ctx = need_tensor_cores(open_generation(_i));
    assert_ok(gpuarr_set_precision(ctx, GPUARR_PRECISION_TF32));
    for (int i = 0; i < COUNT_OF(ranges); i++) {
        read_result(ctx, product_of(ctx, ranges[i].fill));
        assert_says(chosen.last, "one part");
        assert_within(ranges[i].name, TF32_TOLERANCE);
    }
    read_result(ctx, product_of(ctx, integers));
    assert_within("integers", 0);
}

static void assert_beats_a_loop(gpuarr_context *ctx, filling fill)
{
    read_result(ctx, product_of(ctx, fill));
    long double ours = 0, loops = 0;
    for (int i = 0; i < M; i += 7) {
        for (int j = 0; j < N; j++) {
            long double exact = 0;
            float rounded = 0;
            for (int k = 0; k < K; k++) {
                exact += (long double)a[i][k] * b[k][j];
                rounded = fmaf(a[i][k], b[k][j], rounded);
            }
            ours += (c[i][j] - exact) * (c[i][j] - exact);
            loops += (rounded - exact) * (rounded - exact);
        }
    }
    ck_assert_ldouble_lt(ours, loops);
}

START_TEST(split_floats_err_less_than_a_loop_of_fused_multiply_adds)
{
    gpuarr_context *ctx = need_tensor_cores(open_generation(_i));
    assert_beats_a_loop(ctx, plain);
    assert_beats_a_loop(ctx, positive);
}

START_TEST(a_matrix_by_its_transpose_is_symmetric)
{
    gpuarr_context *ctx = open_generation(0);
    if (real_device.capability != HOPPER)
        test_skip("the device is not a Hopper");
    const gpuarr *x = product_of(ctx, plain);
    const gpuarr *gram = gpuarr_matmul(x, gpuarr_transpose(x));
    double differences = 1;
    assert_ok(
        gpuarr_item(gpuarr_sum(gpuarr_not_equal(gram, gpuarr_transpose(gram))), &differences));
    assert_says(chosen.last, "two parts");
    ck_assert_double_eq(differences, 0);
}

#define SHIFTED(...) OPERAND(VIEW_SHIFTED, __VA_ARGS__)
#define TRANSPOSED(...) OPERAND(VIEW_TRANSPOSED, __VA_ARGS__)

/* Their types are set by the test. */
static const struct {
    operand a, b;
    uint32_t units;
    const char *for_halves;
} layouts[] = {
    {DENSE(384, 320), DENSE(320, 512), 1, "kernel direct"},
    {TRANSPOSED(379, 333), OPERAND(VIEW_SHIFTED_TRANSPOSED, 333, 377), 1, "one part"},
    {SHIFTED(380, 1100), TRANSPOSED(1100, 380), 1, "one part"},
    {TRANSPOSED(2, 1, 380, 200), OPERAND(VIEW_INSET, 2, 200, 508), 1, "one part"},
    {DENSE(383, 190), OPERAND(VIEW_REVERSED_BATCH, 3, 190, 509), 1, "one part"},
    {DENSE(2, 1, 2, 512, 120), DENSE(2, 1, 120, 512), 1, "kernel direct"},
    {DENSE(381, 2001), DENSE(2001, 382), 36, "one part"},
};

static const gpuarr_dtype types[] = {GPUARR_F32, GPUARR_F16, GPUARR_F64};

START_TEST(tensor_cores_take_any_layout)
{
    const int layout = _i % COUNT_OF(layouts);
    pretended_device device = generations[_i / COUNT_OF(layouts)];
    device.units = layouts[layout].units;
    gpuarr_context *ctx = test_own(open_device(TEST_GPU_SHAPE, device, "builtin"));
    need_tensor_cores(ctx);
    const char *const words[] = {"two parts", layouts[layout].for_halves, "kernel direct"};
    for (int i = 0; i < COUNT_OF(types); i++) {
        problem_poison_pool(ctx, 384 * 384);
        check_with(ctx, TEST_GPU_SHAPE, &(problem){types[i], layouts[layout].a, layouts[layout].b},
                   words[i]);
        ck_assert_int_eq(chosen.retreats, 0);
    }
}

/* Each of their tiles, where the extents leave an edge and a short step. */
static const struct {
    gpuarr_dtype dtype;
    int64_t m, n, k;
    const char *words;
} direct_tiles[] = {
    {GPUARR_F16, 120, 112, 1000, "128x128x32"}, {GPUARR_F16, 56, 48, 248, "64x64x64"},
    {GPUARR_F16, 24, 32, 248, "32x32x64"},      {GPUARR_F16, 8, 120, 248, "16x64x64"},
    {GPUARR_F64, 126, 62, 158, "128x64x16"},    {GPUARR_F64, 61, 63, 47, "64x64x16"},
    {GPUARR_F64, 30, 31, 1023, "32x32x32"},
};

START_TEST(direct_tiles_take_each_transposition)
{
    gpuarr_context *ctx = need_tensor_cores(open_generation(0));
    for (int i = 0; i < COUNT_OF(direct_tiles); i++) {
        const int64_t m = direct_tiles[i].m, n = direct_tiles[i].n, k = direct_tiles[i].k;
        const problem p = {direct_tiles[i].dtype,
                           OPERAND(_i % 2 ? VIEW_TRANSPOSED : VIEW_DENSE, 2, m, k),
                           OPERAND(_i / 2 ? VIEW_TRANSPOSED : VIEW_DENSE, 2, k, n)};
        check_with(ctx, TEST_GPU_SHAPE, &p, direct_tiles[i].words);
        assert_says(chosen.last, "kernel direct");
    }
}

static gpuarr *by_columns(gpuarr_context *ctx, const void *data, int rows, int columns)
{
    const float *matrix = data;
    float *turned = test_alloc(rows * columns, sizeof *turned);
    for (int i = 0; i < rows * columns; i++)
        turned[i % columns * rows + i / columns] = matrix[i];
    gpuarr *stored = gpuarr_from_host(ctx, turned, GPUARR_F32, SHAPE(columns, rows));
    free(turned);
    return gpuarr_transpose(stored);
}

/* More units, and one part, bring other tiles too. */
START_TEST(doubtful_results_are_computed_again_from_transposed_factors)
{
    const bool is_tf32 = _i == 1;
    const pretended_device device = {.units = is_tf32 ? 6 : 2};
    gpuarr_context *ctx =
        need_tensor_cores(test_own(open_device(TEST_GPU_SHAPE, device, "builtin")));
    if (real_device.capability != HOPPER)
        test_skip("the device is not a Hopper");
    assert_ok(gpuarr_set_precision(ctx, is_tf32 ? GPUARR_PRECISION_TF32 : GPUARR_PRECISION_FULL));
    const filling fills[] = {a_few_eclipsed, opposite_scales, not_finite};
    for (int i = 0; i < COUNT_OF(fills); i++) {
        fill_factors(fills[i]);
        read_result(ctx, gpuarr_matmul(by_columns(ctx, a, M, K), by_columns(ctx, b, K, N)));
        assert_says(chosen.last, is_tf32 ? "128x256x64" : "64x128x32");
        assert_within("transposed", is_tf32 ? TF32_TOLERANCE : FLOAT_TOLERANCE);
    }
}

/* In tiles that are stored at once, mended, and computed again. */
START_TEST(an_epilogue_meets_every_result)
{
    gpuarr_context *ctx = need_tensor_cores(open_generation(_i));
    const filling fills[] = {plain, a_few_eclipsed, opposite_scales};
    for (int i = 0; i < COUNT_OF(fills); i++) {
        read_result(ctx, gpuarr_mul(product_of(ctx, fills[i]), gpuarr_scalar(-4)));
        assert_says(chosen.last, "two parts");
        for (int at = 0; at < M * N; at++)
            c[at / N][at % N] /= -4;
        assert_within("times -4", FLOAT_TOLERANCE);
    }
}

/* Any device can pose as a Hopper whose compiler refuses the sources that hold some word. */
static gpuarr_context *open_refusing(const char *word)
{
    const pretended_device hopper = {.gpu = true,
                                     .nvidia_name = "H100",
                                     .units = 1,
                                     .local_memory = 48 << 10,
                                     .capability = HOPPER,
                                     .refused_word = word};
    gpuarr_context *ctx = test_own(open_device(TEST_GPU_SHAPE, hopper, "builtin"));
    assert_ok(gpuarr_set_cache_limit(ctx, 0));
    return ctx;
}

static const struct {
    gpuarr_dtype dtype;
    const char *first;
    int retreats;
} refusals[] = {{GPUARR_F32, "kernel wgmma", 2},
                {GPUARR_F64, "kernel direct", 1},
                {GPUARR_F16, "kernel wgmma", 2}};

START_TEST(after_a_refusal_the_portable_kernel_serves)
{
    gpuarr_context *ctx = open_refusing("asm");
    const problem p = {refusals[_i].dtype, DENSE(M, K), DENSE(K, N)};
    check_with(ctx, TEST_GPU_SHAPE, &p, "kernel gpu");
    assert_says(chosen.first, refusals[_i].first);
    ck_assert_int_eq(chosen.retreats, refusals[_i].retreats);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);

    check_with(ctx, TEST_GPU_SHAPE, &p, "kernel gpu");
    ck_assert_int_eq(chosen.retreats, 0);
}

START_TEST(without_wgmma_there_is_mma)
{
    gpuarr_context *ctx = open_refusing("wgmma.mma_async");
    need_tensor_cores(ctx);
    check_with(ctx, TEST_GPU_SHAPE, &(problem){GPUARR_F32, DENSE(M, K), DENSE(K, N)}, "kernel mma");
    ck_assert_int_eq(chosen.retreats, 1);
}

START_TEST(a_lack_of_room_to_pack_is_not_held_against_the_kernel)
{
    gpuarr_context *ctx = open_refusing("asm");
    const problem p = {GPUARR_F32, DENSE(M, K), DENSE(K, N)};
    assert_ok(gpuarr_set_memory_limit(ctx, 2 << 20));
    check_with(ctx, TEST_GPU_SHAPE, &p, "kernel gpu");
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
    assert_ok(gpuarr_set_memory_limit(ctx, 0));
    check_with(ctx, TEST_GPU_SHAPE, &p, "kernel gpu");
    assert_says(chosen.first, "kernel wgmma");
}

/* What is tried first, under the context's settings and what a scope forces. */
static const struct {
    const char *kernel, *precision;
    gpuarr_precision forced;
    const char *words;
} settings[] = {
    {"auto", "", GPUARR_PRECISION_INVALID, "two parts"},
    {"auto", " Plain", GPUARR_PRECISION_INVALID, "kernel gpu"},
    {"builtin", "TF32", GPUARR_PRECISION_INVALID, "one part"},
    {"portable", "tf32", GPUARR_PRECISION_INVALID, "kernel gpu"},
    {"auto", "full", GPUARR_PRECISION_TF32, "one part"},
    {"auto", "tf32", GPUARR_PRECISION_PLAIN, "kernel gpu"},
    {"auto", "plain", GPUARR_PRECISION_FULL, "two parts"},
};

START_TEST(a_forced_precision_stays_with_its_product)
{
    gpuarr_context *ctx = open_refusing("asm");
    assert_ok(gpuarr_configure(ctx, "matmul", settings[_i].kernel));
    assert_ok(gpuarr_configure(ctx, "precision", settings[_i].precision));
    gpuarr_scope *outer = gpuarr_scope_begin();
    if (settings[_i].forced != GPUARR_PRECISION_INVALID)
        assert_ok(gpuarr_scope_force_precision(outer, settings[_i].forced));
    assert_ok(gpuarr_scope_force_policy(gpuarr_scope_begin(), GPUARR_POLICY_DEVICE));
    read_result(ctx, gpuarr_scope_end(outer, product_of(ctx, plain)));
    assert_says(chosen.first, settings[_i].words);
    assert_within("plain", FLOAT_TOLERANCE);
}

START_TEST(a_forced_precision_ends_with_its_scope)
{
    gpuarr_context *ctx = open_refusing("asm");
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_precision(scope, GPUARR_PRECISION_TF32));
    gpuarr_scope_end(scope, NULL);
    read_result(ctx, product_of(ctx, plain));
    assert_says(chosen.first, "two parts");
}

START_TEST(a_bad_precision_changes_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    ck_assert_int_eq(gpuarr_get_precision(ctx), GPUARR_PRECISION_FULL);
    assert_ok(gpuarr_set_precision(ctx, GPUARR_PRECISION_PLAIN));
    assert_error(gpuarr_set_precision(ctx, (gpuarr_precision)9), GPUARR_ERROR_ARGUMENT,
                 "set_precision", "9");
    assert_error(gpuarr_configure(ctx, "precision", "bf16"), GPUARR_ERROR_SETTING,
                 "GPUARR_PRECISION", "bf16", "tf32");
    ck_assert_int_eq(gpuarr_get_precision(ctx), GPUARR_PRECISION_PLAIN);
    ck_assert_int_eq(gpuarr_get_precision(NULL), GPUARR_PRECISION_INVALID);

    gpuarr_scope *outer = gpuarr_scope_begin(), *inner = gpuarr_scope_begin();
    assert_error(gpuarr_scope_force_precision(inner, (gpuarr_precision)258), GPUARR_ERROR_ARGUMENT,
                 "scope_force_precision", "258");
    assert_error(gpuarr_scope_force_precision(outer, GPUARR_PRECISION_TF32), GPUARR_ERROR_ARGUMENT,
                 "innermost");
    gpuarr_scope_end(outer, NULL);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("matmul's precision");
    TCase *anywhere = test_scoped_case(suite, "any device");
    tcase_add_loop_test(anywhere, floats_keep_their_accuracy_over_their_range, 0, 1);
    tcase_add_loop_test(anywhere, after_a_refusal_the_portable_kernel_serves, 0,
                        test_full() ? COUNT_OF(refusals) : 1);
    tcase_add_test(anywhere, a_lack_of_room_to_pack_is_not_held_against_the_kernel);
    tcase_add_loop_test(anywhere, a_forced_precision_stays_with_its_product, 0, COUNT_OF(settings));
    tcase_add_test(anywhere, a_forced_precision_ends_with_its_scope);
    tcase_add_test(anywhere, a_bad_precision_changes_nothing);
    if (!test_full())
        return suite;

    static const char *const names[] = {"tensor cores", "as ampere"};
    static const char *const layout_names[] = {"layouts", "layouts as ampere"};
    for (int i = 0; i < COUNT_OF(generations); i++) {
        TCase *cores = test_scoped_case(suite, names[i]);
        if (i == 0) {
            tcase_add_test(cores, a_matrix_by_its_transpose_is_symmetric);
            tcase_add_loop_test(cores, doubtful_results_are_computed_again_from_transposed_factors,
                                0, 2);
            tcase_add_test(cores, without_wgmma_there_is_mma);
        } else {
            tcase_add_loop_test(cores, floats_keep_their_accuracy_over_their_range, i, i + 1);
        }
        tcase_add_loop_test(cores, tf32_keeps_its_accuracy_over_the_same_range, i, i + 1);
        tcase_add_loop_test(cores, split_floats_err_less_than_a_loop_of_fused_multiply_adds, i,
                            i + 1);
        tcase_add_loop_test(cores, an_epilogue_meets_every_result, i, i + 1);
        tcase_add_loop_test(test_scoped_case(suite, layout_names[i]), tensor_cores_take_any_layout,
                            i * COUNT_OF(layouts), (i + 1) * COUNT_OF(layouts));
    }
    tcase_add_loop_test(test_scoped_case(suite, "direct"), direct_tiles_take_each_transposition, 0,
                        4);
    return suite;
}
