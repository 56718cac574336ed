/* What is particular to the narrow, unsigned, half and complex types: their edges, their scalars,
 * their products, and users' code on them. */
#include <math.h>
#include <stdlib.h>

#include "harness/backends.h"
#include "harness/harness.h"
#include "harness/values.h"

static gpuarr_context *ctx;

static void set_up(void)
{
    ctx = test_own(test_context(TEST_HOST));
}

#define assert_parts(z, ...) assert_values(parts_of(z), __VA_ARGS__)

/* Each real part, followed by its imaginary part. */
static gpuarr *parts_of(const gpuarr *z)
{
    return gpuarr_stack(2, (const gpuarr *[]){gpuarr_real(z), gpuarr_imag(z)}, -1);
}

/* Every half, and in the wider types the points halfway between them and just to either side. */
START_TEST(every_half_is_rounded_to_nearest_even)
{
    enum {
        HALVES = 1 << 16
    };
    test_rig *rig = rig_open((test_backend)_i, 1);
    twin *halves = twin_new(rig, GPUARR_F16, SHAPE(HALVES));
    for (int i = 0; i < HALVES; i++)
        halves->values[i] = number_types[GPUARR_F16].load(&(uint16_t){(uint16_t)i}, 0);
    rig_expect(rig, twin_cast(twin_upload(halves), GPUARR_F32));
    for (gpuarr_dtype wide = GPUARR_F32; wide <= GPUARR_F64; wide++) {
        for (int side = -1; side <= 1; side++) {
            twin *ties = twin_new(rig, wide, SHAPE(HALVES));
            for (int i = 0; i < HALVES; i++) {
                const number half = halves->values[i];
                const number tie = half + copysignl(number_ulp(half, GPUARR_F16) / 2, half);
                ties->values[i] = tie + side * number_ulp(tie, wide);
            }
            rig_expect(rig, twin_cast(twin_upload(ties), GPUARR_F16));
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(halves_round_after_each_operation_but_not_within_a_sum)
{
    const gpuarr *large = VECTOR(ctx, GPUARR_F16, 2048);
    const gpuarr *one = gpuarr_scalar(1);
    assert_values(gpuarr_add(gpuarr_add(large, one), one), 2048);
    assert_values(gpuarr_add(large, gpuarr_scalar(1.0001)), 2048);
    assert_values(gpuarr_div(gpuarr_mul(large, large), large), INFINITY);

    const gpuarr *ones = gpuarr_ones(ctx, GPUARR_F16, SHAPE(2, 40000));
    assert_values(gpuarr_sum_axes(ones, 1, (int[]){1}, false), 40000, 40000);
    assert_values(gpuarr_mean(ones), 1);
    assert_values(gpuarr_matmul(ones, gpuarr_transpose(ones)), 40000, 40000, 40000, 40000);
    const gpuarr *x = VECTOR(ctx, GPUARR_F16, 300, -300, 1);
    assert_values(gpuarr_dot(x, gpuarr_abs(x)), 1);
    assert_values(gpuarr_arange(ctx, 2046, 2053, 1, GPUARR_F16), 2046, 2047, 2048, 2048, 2050, 2052,
                  2052);
}
END_TEST

START_TEST(weak_integers_must_fit_but_compare_with_anything)
{
    const gpuarr *bytes = VECTOR(ctx, GPUARR_U8, 0, 200);
    const gpuarr *longs = VECTOR(ctx, GPUARR_I64, -1, INT64_MAX);
    const gpuarr *words = VECTOR(ctx, GPUARR_U64, 0, UINT64_MAX);
    const gpuarr *most = gpuarr_scalar_uint(UINT64_MAX);
    const gpuarr *minus_one = gpuarr_scalar_int(-1);
    assert_values(gpuarr_add(bytes, gpuarr_scalar_int(255)), 255, 199);
    assert_values(gpuarr_add(words, most), UINT64_MAX, UINT64_MAX - 1);
    assert_error(!gpuarr_add(bytes, gpuarr_scalar_int(256)), GPUARR_ERROR_ARGUMENT, "add", "256",
                 "uint8");
    assert_error(!gpuarr_mul(words, minus_one), GPUARR_ERROR_ARGUMENT, "mul", "-1", "uint64");
    assert_error(!gpuarr_sub(longs, most), GPUARR_ERROR_ARGUMENT, "18446744073709551615", "int64");

    assert_values(gpuarr_less(bytes, gpuarr_scalar_int(256)), 1, 1);
    assert_values(gpuarr_equal(words, minus_one), 0, 0);
    assert_values(gpuarr_less(minus_one, words), 1, 1);
    assert_values(gpuarr_less(longs, gpuarr_scalar_uint(UINT64_C(1) << 63)), 1, 1);
    assert_values(gpuarr_not_equal(most, minus_one), 1);

    assert_values(gpuarr_clip(bytes, minus_one, gpuarr_scalar_int(300)), 0, 200);
    assert_values(gpuarr_clip(bytes, gpuarr_scalar_int(5), most), 5, 200);
    assert_values(gpuarr_clip(bytes, minus_one, gpuarr_scalar_int(7)), 0, 7);
    assert_values(gpuarr_clip(words, gpuarr_scalar_int(1), most), 1, UINT64_MAX);
    assert_error(!gpuarr_clip(bytes, gpuarr_scalar_int(300), most), GPUARR_ERROR_ARGUMENT, "clip",
                 "300");

    assert_values(gpuarr_sub(most, gpuarr_scalar_int(1)), UINT64_MAX - 1);
    assert_values(gpuarr_add(most, most), 0x1p65L);
}
END_TEST

static void keep(void *user)
{
    (void)user;
}

START_TEST(typed_forms_keep_every_value)
{
    uint64_t word = 0;
    int64_t integer = 0;
    double parts[2] = {0};
    const gpuarr *most = gpuarr_full_uint(ctx, UINT64_MAX, GPUARR_U64, SHAPE(1));
    assert_ok(gpuarr_item_uint(most, &word));
    ck_assert_uint_eq(word, UINT64_MAX);
    assert_error(gpuarr_item_int(most, &integer), GPUARR_ERROR_ARGUMENT, "item_int",
                 "out of range");
    assert_error(gpuarr_item_uint(gpuarr_scalar_int(-1), &word), GPUARR_ERROR_ARGUMENT, "-1",
                 "uint64");
    assert_error(!gpuarr_full(ctx, 0x1p64, GPUARR_U64, SHAPE(1)), GPUARR_ERROR_ARGUMENT, "full",
                 "uint64");
    assert_error(!gpuarr_full_int(ctx, -129, GPUARR_I8, SHAPE(1)), GPUARR_ERROR_ARGUMENT, "-129",
                 "int8");
    assert_values(gpuarr_full(ctx, 255.9, GPUARR_U8, SHAPE(1)), 255);
    assert_values(gpuarr_arange_int(ctx, 255, 0, -100, GPUARR_U8), 255, 155, 55);

    const gpuarr *z = gpuarr_full_complex(ctx, 0.1, -2, GPUARR_C64, SHAPE(1));
    assert_ok(gpuarr_item_complex(z, parts));
    ck_assert(parts[0] == 0.1F && parts[1] == -2);
    assert_error(gpuarr_item(z, parts), GPUARR_ERROR_TYPE, "item", "complex64");
    assert_error(!gpuarr_full_complex(ctx, 1, 0, GPUARR_F64, SHAPE(1)), GPUARR_ERROR_TYPE,
                 "full_complex", "float64");
    assert_error(!gpuarr_complex(z, z), GPUARR_ERROR_TYPE, "complex", "complex64");
    assert_parts(gpuarr_arange(ctx, 1, 3, 1, GPUARR_C128), 1, 0, 2, 0);

    /* C aligns a complex number only as it does a part. */
    _Alignas(16) static const double lent[] = {0, 3, 4};
    assert_values(gpuarr_abs(gpuarr_lend(ctx, lent + 1, GPUARR_C128, SHAPE(1), keep, NULL)), 5);
}
END_TEST

START_TEST(complex_edges)
{
    const gpuarr *cut = gpuarr_complex(gpuarr_scalar(-4), VECTOR(ctx, GPUARR_F32, 0, -0.0L));
    assert_parts(gpuarr_sqrt(cut), 0, 2, 0, -2);
    assert_values(gpuarr_angle(cut), M_PIl, -M_PIl);
    assert_values(gpuarr_angle(VECTOR(ctx, GPUARR_I16, 2, -2)), 0, M_PIl);
    ck_assert_int_eq(gpuarr_dtype_of(gpuarr_angle(VECTOR(ctx, GPUARR_BOOL, 1))), GPUARR_F64);

    /* The squares of these would overflow and underflow. */
    const gpuarr *sizes = VECTOR(ctx, GPUARR_F64, DBL_MAX, DBL_TRUE_MIN);
    const gpuarr *z = gpuarr_complex(sizes, sizes);
    assert_parts(gpuarr_div(z, z), 1, 0, 1, 0);

    const gpuarr *i = gpuarr_complex(gpuarr_scalar(0), gpuarr_ones(ctx, GPUARR_F32, SHAPE(4)));
    const gpuarr *powers = gpuarr_pow(i, VECTOR(ctx, GPUARR_F32, 0, 2, 99, -1));
    assert_values(gpuarr_equal(powers, gpuarr_complex(VECTOR(ctx, GPUARR_I8, 1, -1, 0, 0),
                                                      VECTOR(ctx, GPUARR_I8, 0, 0, -1, -1))),
                  1, 1, 1, 1);
    const gpuarr *zero = gpuarr_zeros(ctx, GPUARR_C64, SHAPE(1));
    assert_parts(gpuarr_pow(zero, VECTOR(ctx, GPUARR_F32, 0, 2.5, -1)), 1, 0, 0, 0, NAN, NAN);

    const gpuarr *holes =
        gpuarr_complex(VECTOR(ctx, GPUARR_F32, 9, 1, NAN), VECTOR(ctx, GPUARR_F32, 0, NAN, 0));
    assert_values(gpuarr_isnan(gpuarr_max(holes)), 1);
    assert_values(gpuarr_argmin(holes), 1);
}
END_TEST

/* A complex128 takes the room of two other arguments. */
START_TEST(many_complex_scalars_fit_a_kernel)
{
    gpuarr_context *device = test_own(test_context(TEST_GPU_SHAPE));
    const test_counters before = test_counters_of(device);
    const gpuarr *z = VECTOR(device, GPUARR_C128, 0, 1);
    for (int i = 1; i <= 64; i++)
        z = gpuarr_add(z, gpuarr_scalar_complex(1, i));
    double parts[2][2];
    assert_ok(gpuarr_to_host(z, parts, sizeof parts));
    ck_assert(parts[1][0] == 65 && parts[1][1] == 2080);
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
    ck_assert_int_gt(test_launches(&before), 1);
}
END_TEST

/* The operands are quarters or small integers, so sums are exact until the result is rounded. */
static const twin *twin_product(const twin *a, const twin *b)
{
    const int64_t m = a->shape.of[0], k = a->shape.of[1], n = b->shape.of[1];
    const gpuarr_dtype dtype = number_promote(a->dtype, b->dtype, BOOLEANS);
    twin *c = twin_new(a->rig, dtype, SHAPE(m, n));
    for (int64_t at = 0; at < c->size; at++) {
        number real = 0;
        for (int64_t i = at / n * k, j = at % n; j < b->size; i++, j += n) {
            const number ay = a->imag ? a->imag[i] : 0;
            const number by = b->imag ? b->imag[j] : 0;
            real += a->values[i] * b->values[j] - ay * by;
            if (c->imag)
                c->imag[at] += a->values[i] * by + ay * b->values[j];
        }
        c->values[at] = number_cast(real, GPUARR_I64, dtype);
    }
    return twin_bind(c, gpuarr_matmul(a->array, b->array), "%s @ %s", a->text, b->text);
}

START_TEST(products_of_every_type)
{
    test_rig *rig = rig_open((test_backend)_i, 2);
    for (int i = 0; i < 2 * ALL_DTYPES; i++) {
        const gpuarr_dtype dtype = (gpuarr_dtype)(i / 2);
        const bool is_sampled =
            dtype == GPUARR_C64 || (i % 2 && (dtype == GPUARR_F16 || dtype == GPUARR_U8));
        if (!rig_is_thorough(rig) && !is_sampled)
            continue;
        const twin *a =
            twin_laid_out(rig, dtype, MIX_SMALL, LAYOUT_TRANSPOSED, &(extents){2, {19, 67}});
        const twin *b = twin_random(rig, dtype, MIX_SMALL, SHAPE(67, i % 2 ? 23 : 1));
        twin_check(twin_product(a, b));
        if (rig_is_thorough(rig))
            twin_check(twin_product(a, twin_random(rig, GPUARR_I8, MIX_SMALL, 2, b->shape.of)));
    }
    rig_close(rig);
}
END_TEST

static void third_on_host(int64_t count, gpuarr_dtype dtype, void *result,
                          const void *const *operands, void *user)
{
    (void)user;
    for (int64_t i = 0; dtype == GPUARR_U8 && i < count; i++)
        ((uint8_t *)result)[i] = ((const uint8_t *)operands[0])[i] / 3;
    for (int64_t i = 0; dtype != GPUARR_U8 && i < count * (dtype == GPUARR_C64 ? 2 : 1); i++)
        ((float *)result)[i] = ((const float *)operands[0])[i] / 3;
}

START_TEST(snippets_take_the_types)
{
    gpuarr_context *place = test_own(test_context((test_backend)_i));
    const test_counters before = test_counters_of(place);
    gpuarr_operation *third = gpuarr_operation_new("third", 1, GPUARR_TYPING_NUMBER, "a / (T)3");
    assert_ok(gpuarr_operation_set_host(third, third_on_host, NULL));
    const gpuarr *results[] = {
        VECTOR(place, GPUARR_U8, 255, 7), VECTOR(place, GPUARR_F16, 1, 6),
        gpuarr_add(VECTOR(place, GPUARR_F32, 3, 6), gpuarr_scalar_complex(0, 9))};
    for (int i = 0; i < COUNT_OF(results); i++)
        results[i] = gpuarr_apply(third, 1, &results[i]);
    gpuarr_operation_free(third);
    assert_ok(gpuarr_eval_many(COUNT_OF(results), results));
    test_assert_ran_on(&before, (test_backend)_i);

    ck_assert_int_eq(gpuarr_dtype_of(results[1]), GPUARR_F16);
    assert_values(results[0], 85, 2);
    assert_values(results[1], 1 / 3.0L, 2);
    float parts[4];
    assert_ok(gpuarr_to_host(results[2], parts, sizeof parts));
    ck_assert(parts[0] == 1 && parts[1] == 3 && parts[2] == 2 && parts[3] == 3);
}
END_TEST

static gpuarr_status pack(gpuarr_kernel *kernel, gpuarr *z, const gpuarr *x, const gpuarr *y,
                          uint64_t shift)
{
    gpuarr_launch *launch = gpuarr_launch_begin(kernel);
    gpuarr_launch_output(launch, z);
    gpuarr_launch_input(launch, x);
    gpuarr_launch_input(launch, y);
    gpuarr_launch_uint(launch, UINT64_MAX);
    gpuarr_launch_uint(launch, shift);
    return gpuarr_launch_end(launch, SHAPE(2));
}

START_TEST(kernels_take_the_types)
{
    static const char text[] = "kernel void pack(global float2 *z, global const half *x, global "
                               "const ushort *y, ulong bits, uchar shift) {\n"
                               "    const size_t i = get_global_id(0);\n"
                               "    z[i] = (float2)(vload_half(i, x), y[i] + (bits >> shift));\n"
                               "}\n";
    gpuarr_context *device = test_own(test_context(TEST_CPU_SHAPE));
    const test_counters before = test_counters_of(device);
    gpuarr_source *source = gpuarr_source_new("pack.cl", text, "");
    gpuarr_kernel *kernel = gpuarr_kernel_new(source, "pack");
    gpuarr_source_free(source);
    gpuarr *z = gpuarr_zeros(device, GPUARR_C64, SHAPE(2));
    const gpuarr *x = VECTOR(device, GPUARR_F16, 0.5, -2);
    const gpuarr *y = VECTOR(device, GPUARR_U16, 1, 60000);
    assert_error(pack(kernel, z, y, y, 62), GPUARR_ERROR_TYPE, "argument 2", "uint16");
    assert_error(pack(kernel, z, x, y, UINT64_MAX), GPUARR_ERROR_ARGUMENT, "argument 5",
                 "18446744073709551615");
    assert_ok(pack(kernel, z, x, y, 62));
    gpuarr_kernel_free(kernel);
    float parts[4];
    assert_ok(gpuarr_to_host(z, parts, sizeof parts));
    ck_assert(parts[0] == 0.5F && parts[1] == 4 && parts[2] == -2 && parts[3] == 60003);
    test_assert_ran_on(&before, TEST_CPU_SHAPE);
}
END_TEST

/* Each value is what NumPy gives for the same text. */
static const struct {
    const char *text;
    gpuarr_dtype dtype;
    number real, imag;
} expressions[] = {
    {"1 + 2j", GPUARR_C128, 1, 2},
    {"1_0.5e1J * 01j", GPUARR_C128, -105, 0},
    {"4 / 2j + 1", GPUARR_C128, 1, -2},
    {"float32(2) * (1 + 2j)", GPUARR_C64, 2, 4},
    {"float16(2) + complex(1, 3)", GPUARR_C64, 3, 3},
    {"float16(2) * (3 + 1j).real", GPUARR_F16, 6, 0},
    {"sum(conj([1j, 2]))", GPUARR_C128, 2, -1},
    {"complex64(3 + 4j).imag", GPUARR_F32, 4, 0},
    {"abs(csingle(3 + 4j))", GPUARR_F32, 5, 0},
    {"angle(1j, deg=True)", GPUARR_F64, 90, 0},
    {"var([1j, -1j, 1, -1])", GPUARR_F64, 1, 0},
    {"2**64 - 1", GPUARR_U64, UINT64_MAX, 0},
    {"uint64(2**64 - 1) - 2**63", GPUARR_U64, INT64_MAX, 0},
    {"int64(2**63 - 1) < 2**63", GPUARR_BOOL, 1, 0},
    {"sum(ubyte([200, 100]))", GPUARR_U64, 300, 0},
    {"sum(ubyte([200, 100]), dtype='uint8')", GPUARR_U8, 44, 0},
    {"sqrt(uint8(4))", GPUARR_F16, 2, 0},
    {"arange(9)[uint8(3)]", GPUARR_I64, 3, 0},
};

START_TEST(expressions_have_the_types)
{
    const gpuarr *value = gpuarr_expr(ctx, expressions[_i].text, 0, NULL, NULL);
    assert_parts(value, expressions[_i].real, expressions[_i].imag);
    ck_assert_int_eq(gpuarr_dtype_of(value), expressions[_i].dtype);
}
END_TEST

START_TEST(expressions_refuse_complex_numbers_where_reals_are_needed)
{
    assert_error(!gpuarr_expr(ctx, "arange(3j)", 0, NULL, NULL), GPUARR_ERROR_TYPE,
                 "a real number");
    assert_error(!gpuarr_expr(ctx, "1j < 2j", 0, NULL, NULL), GPUARR_ERROR_TYPE, "'<'", "complex");
    assert_error(!gpuarr_expr(ctx, "[1j] // 2", 0, NULL, NULL), GPUARR_ERROR_TYPE, "floor_divide",
                 "complex128");
    assert_error(!gpuarr_expr(ctx, "1 / 0j", 0, NULL, NULL), GPUARR_ERROR_ARGUMENT,
                 "division by zero");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("types");
    TCase *edges = test_scoped_case(suite, "edges");
    tcase_add_checked_fixture(edges, set_up, NULL);
    tcase_add_test(edges, halves_round_after_each_operation_but_not_within_a_sum);
    tcase_add_test(edges, weak_integers_must_fit_but_compare_with_anything);
    tcase_add_test(edges, typed_forms_keep_every_value);
    tcase_add_test(edges, complex_edges);
    tcase_add_test(edges, many_complex_scalars_fit_a_kernel);
    tcase_add_loop_test(edges, snippets_take_the_types, TEST_HOST, TEST_GPU_SHAPE);
    tcase_add_test(edges, kernels_take_the_types);
    tcase_add_loop_test(edges, expressions_have_the_types, 0, COUNT_OF(expressions));
    tcase_add_test(edges, expressions_refuse_complex_numbers_where_reals_are_needed);

    TCase *twins = test_case(suite, "twins");
    tcase_add_loop_test(twins, every_half_is_rounded_to_nearest_even, 0, TEST_BACKENDS);
    add_for_host_and_gpu(twins, products_of_every_type);
    return suite;
}
