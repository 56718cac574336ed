/* Making arrays, reading them, and the types that operations give. */
#include <math.h>
#include <string.h>

#include "harness/values.h"

static gpuarr_context *ctx;

static void open_context(void)
{
    ctx = test_own(test_context(TEST_HOST));
}

START_TEST(types_have_numpys_names_and_sizes)
{
    for (gpuarr_dtype dtype = 0; (int)dtype < ALL_DTYPES; dtype++) {
        ck_assert_str_eq(gpuarr_dtype_name(dtype), number_types[dtype].name);
        ck_assert_int_eq(gpuarr_dtype_from_name(number_types[dtype].name), dtype);
        ck_assert_uint_eq(gpuarr_dtype_size(dtype), number_types[dtype].size);
    }
    /* A type that the library gains needs a row in the harness. */
    ck_assert_ptr_null(gpuarr_dtype_name((gpuarr_dtype)ALL_DTYPES));
    ck_assert_uint_eq(gpuarr_dtype_size(GPUARR_DTYPE_INVALID), 0);
    assert_error(gpuarr_dtype_from_name("float33") == GPUARR_DTYPE_INVALID, GPUARR_ERROR_TYPE,
                 "float33");
    assert_error(!gpuarr_zeros(ctx, (gpuarr_dtype)99, SHAPE(1)), GPUARR_ERROR_TYPE, "zeros", "99");
    assert_error(!gpuarr_astype(gpuarr_scalar(1), (gpuarr_dtype)99), GPUARR_ERROR_TYPE, "astype",
                 "99");
}
END_TEST

/* numpy.result_type, in its letters: a row for each array, and a column for each array and then for
 * a Python bool, int, float and complex. */
START_TEST(promotion_is_numpys)
{
    static const char letters[] = "?ilfdbhBHILeFD";
    static const char *const table[ALL_DTYPES] = {
        "?ilfdbhBHILeFD?ldD", "iilddiiiilddDDiidD", "lllddlllllddDDlldD", "fddfdffffddfFDfffF",
        "ddddddddddddDDdddD", "bilfdbhhildeFDbbdD", "hilfdhhhildfFDhhdD", "BilfdhhBHILeFDBBdD",
        "HilfdiiHHILfFDHHdD", "IllddllIIILdDDIIdD", "LddddddLLLLdDDLLdD", "eddfdefefddeFDeeeF",
        "FDDFDFFFFDDFFDFFFF", "DDDDDDDDDDDDDDDDDD",
    };
    const gpuarr *operands[ALL_DTYPES + 4] = {[ALL_DTYPES] = gpuarr_scalar_bool(true),
                                              gpuarr_scalar_int(1),
                                              gpuarr_scalar(1),
                                              gpuarr_scalar_complex(0, 1)};
    for (int i = 0; i < ALL_DTYPES; i++)
        operands[i] = gpuarr_ones(ctx, (gpuarr_dtype)i, 0, NULL);
    for (int row = 0; row < ALL_DTYPES; row++) {
        for (int column = 0; column < COUNT_OF(operands); column++) {
            const gpuarr_dtype got = gpuarr_dtype_of(gpuarr_add(operands[row], operands[column]));
            ck_assert_int_eq(letters[got], table[row][column]);
        }
    }
}
END_TEST

START_TEST(operators_keep_scalars_weak_and_functions_do_not)
{
    const gpuarr *x = VECTOR(ctx, GPUARR_F32, 2);
    const gpuarr *three = gpuarr_scalar_int(3);
    const gpuarr *half = gpuarr_div(three, gpuarr_neg(gpuarr_mul(three, gpuarr_scalar_int(-2))));
    ck_assert_int_eq(gpuarr_dtype_of(gpuarr_mul(x, half)), GPUARR_F32);
    assert_values(gpuarr_mul(x, half), 1);
    ck_assert_int_eq(gpuarr_dtype_of(gpuarr_mul(x, gpuarr_sqrt(half))), GPUARR_F64);
    ck_assert_int_eq(gpuarr_dtype_of(gpuarr_mul(x, gpuarr_astype(half, GPUARR_F64))), GPUARR_F64);
    assert_values(gpuarr_floor_divide(gpuarr_scalar_int(-7), three), -3);
    assert_values(gpuarr_sum(half), 0.5);
    assert_values(gpuarr_argmax(half), 0);
    assert_values(gpuarr_broadcast_to(three, SHAPE(2)), 3, 3);
    assert_values(gpuarr_add(x, gpuarr_reshape(three, SHAPE(1, 1))), 5);
}
END_TEST

START_TEST(weak_integers_must_fit)
{
    const gpuarr *x = VECTOR(ctx, GPUARR_I32, 1, -1);
    const gpuarr *large = gpuarr_scalar_int(INT64_C(1) << 32);
    assert_values(gpuarr_add(x, gpuarr_scalar_int(INT32_MAX)), INT32_MIN, INT32_MAX - 1);
    assert_error(!gpuarr_add(x, large), GPUARR_ERROR_ARGUMENT, "add", "4294967296", "int32");
    /* NumPy lets these through. */
    assert_values(gpuarr_less(x, large), 1, 1);
    assert_values(gpuarr_equal(gpuarr_add(large, gpuarr_scalar_int(1)), x), 0, 0);
    assert_values(gpuarr_div(x, large), 0x1p-32, -0x1p-32);
}
END_TEST

START_TEST(special_powers)
{
    const gpuarr *x = VECTOR(ctx, GPUARR_I32, 2, 1, -1, -1);
    assert_error(!gpuarr_pow(x, gpuarr_scalar_int(-1)), GPUARR_ERROR_ARGUMENT, "pow", "negative");
    assert_values(gpuarr_pow(x, VECTOR(ctx, GPUARR_I32, -1, -5, -5, -4)), 0, 1, -1, 1);
    /* As in NumPy, this one is sqrt, and not C's pow. */
    assert_values(gpuarr_pow(VECTOR(ctx, GPUARR_F64, 9, -0.0, -INFINITY), gpuarr_scalar(0.5)), 3,
                  -0.0, NAN);
}
END_TEST

START_TEST(from_host_copies)
{
    int32_t data[] = {1, 2, 3, 4, 5, 6};
    const gpuarr *a = gpuarr_from_host(ctx, data, GPUARR_I32, SHAPE(2, 3));
    memset(data, 0, sizeof data);
    assert_values(a, 1, 2, 3, 4, 5, 6);
    assert_shape(a, 2, 3);
    ck_assert_int_eq(gpuarr_size(a), 6);
    ck_assert_int_eq(gpuarr_nbytes(a), 24);

    ck_assert_int_eq(gpuarr_size(gpuarr_from_host(ctx, NULL, GPUARR_F32, SHAPE(3, 0))), 0);
    assert_error(!gpuarr_from_host(ctx, NULL, GPUARR_F32, SHAPE(3)), GPUARR_ERROR_ARGUMENT,
                 "from_host", "NULL");
}
END_TEST

START_TEST(any_byte_but_0_is_true)
{
    const gpuarr *flags = gpuarr_from_host(ctx, (uint8_t[]){0, 1, 2, 255}, GPUARR_BOOL, SHAPE(4));
    assert_values(gpuarr_sum(flags), 3);
    assert_values(gpuarr_invert(flags), 1, 0, 0, 0);
}
END_TEST

START_TEST(shapes_are_checked)
{
    int64_t ones[GPUARR_MAX_DIMS + 1];
    for (int i = 0; i < COUNT_OF(ones); i++)
        ones[i] = i % 8 ? 1 : 2;
    const gpuarr *most = gpuarr_reshape(ramp(ctx, GPUARR_F32, 16), GPUARR_MAX_DIMS, ones);
    assert_values(gpuarr_sum(gpuarr_add(most, gpuarr_transpose(most))), 2 * 120 * 16);
    assert_error(!gpuarr_ones(ctx, GPUARR_F32, COUNT_OF(ones), ones), GPUARR_ERROR_LIMIT, "ones",
                 "33");
    assert_error(!gpuarr_ones(ctx, GPUARR_F32, -1, ones), GPUARR_ERROR_SHAPE, "-1");
    assert_error(!gpuarr_ones(ctx, GPUARR_F32, 2, NULL), GPUARR_ERROR_ARGUMENT, "NULL");
    assert_error(!gpuarr_zeros(ctx, GPUARR_F32, SHAPE(2, -3)), GPUARR_ERROR_SHAPE, "(2, -3)");

    const int64_t big = INT64_C(1) << 32;
    assert_error(!gpuarr_zeros(ctx, GPUARR_F32, SHAPE(big, big)), GPUARR_ERROR_LIMIT, "zeros",
                 "(4294967296, 4294967296)");
    const gpuarr *column = gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(big, 1));
    assert_error(!gpuarr_add(column, gpuarr_transpose(column)), GPUARR_ERROR_LIMIT, "add");
    const gpuarr *wide = gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(big << 30));
    assert_error(!gpuarr_astype(wide, GPUARR_F64), GPUARR_ERROR_LIMIT, "astype");
    assert_error(!gpuarr_sin(wide), GPUARR_ERROR_LIMIT, "sin");
    assert_error(!gpuarr_sum_axes(wide, 0, NULL, false), GPUARR_ERROR_LIMIT, "sum");
}
END_TEST

START_TEST(mismatched_shapes_and_bad_axes_are_named)
{
    const gpuarr *a = gpuarr_ones(ctx, GPUARR_F32, SHAPE(2, 3));
    const gpuarr *b = gpuarr_ones(ctx, GPUARR_F32, SHAPE(4));
    assert_error(!gpuarr_add(a, b), GPUARR_ERROR_SHAPE, "add", "(2, 3)", "(4,)");
    assert_error(!gpuarr_where(a, a, b), GPUARR_ERROR_SHAPE, "where", "(2, 3)", "(4,)");
    assert_error(!gpuarr_sum_axes(a, AXES(2), false), GPUARR_ERROR_SHAPE, "sum", "axis 2");
    assert_error(!gpuarr_max_axes(a, AXES(-3), false), GPUARR_ERROR_SHAPE, "max", "axis -3");
    assert_error(!gpuarr_mean_axes(a, AXES(1, -1), false), GPUARR_ERROR_SHAPE, "mean", "axis");
    assert_error(!gpuarr_sum_axes(a, 1, NULL, false), GPUARR_ERROR_ARGUMENT, "sum", "NULL");
}
END_TEST

START_TEST(full_keeps_its_value_or_says_why_not)
{
    assert_values(gpuarr_zeros(ctx, GPUARR_F64, SHAPE(2)), 0, 0);
    assert_values(gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(1, 2)), 1, 1);
    assert_values(gpuarr_full(ctx, -0.0, GPUARR_F32, SHAPE(1)), -0.0);
    assert_values(gpuarr_full(ctx, 1e300, GPUARR_F32, 0, NULL), INFINITY);
    assert_values(gpuarr_full(ctx, 0.25, GPUARR_BOOL, 0, NULL), 1);
    assert_values(gpuarr_full(ctx, -2.9, GPUARR_I32, SHAPE(2)), -2, -2);
    assert_values(gpuarr_full(ctx, -2147483648.5, GPUARR_I32, 0, NULL), INT32_MIN);
    assert_values(gpuarr_full(ctx, -0x1p63, GPUARR_I64, 0, NULL), INT64_MIN);
    assert_values(gpuarr_full_int(ctx, INT64_MAX, GPUARR_I64, SHAPE(1)), INT64_MAX);

    const double unfit[] = {NAN, INFINITY, 0x1p63, -1e19};
    for (int i = 0; i < COUNT_OF(unfit); i++)
        assert_error(!gpuarr_full(ctx, unfit[i], GPUARR_I64, 0, NULL), GPUARR_ERROR_ARGUMENT,
                     "full", "int64");
    assert_error(!gpuarr_full_int(ctx, INT64_C(1) << 31, GPUARR_I32, 0, NULL),
                 GPUARR_ERROR_ARGUMENT, "2147483648", "int32");
}
END_TEST

START_TEST(arange_is_numpys)
{
    assert_values(gpuarr_arange(ctx, 0, 1, 0.25, GPUARR_F32), 0, 0.25, 0.5, 0.75);
    assert_values(gpuarr_arange(ctx, 5, 0, -2, GPUARR_I32), 5, 3, 1);
    assert_values(gpuarr_arange(ctx, 0, 0.35, 0.1, GPUARR_F64), 0, 0.1, 0.2, 0.1 * 3);
    assert_shape(gpuarr_arange(ctx, 1, 1.3, 0.1, GPUARR_F64), 4);
    assert_shape(gpuarr_arange(ctx, 3, 1, 1, GPUARR_F64), 0);
    /* The step is the difference of the first two elements. */
    assert_values(gpuarr_arange(ctx, 0.5, 5, 1.5, GPUARR_I32), 0, 2, 4);
    assert_values(gpuarr_arange_int(ctx, INT64_MAX - 2, INT64_MAX, 1, GPUARR_I64), INT64_MAX - 2,
                  INT64_MAX - 1);
    assert_values(gpuarr_arange_int(ctx, INT64_MIN, INT64_MAX, INT64_MAX, GPUARR_I64), INT64_MIN,
                  -1, INT64_MAX - 1);
    assert_values(gpuarr_arange_int(ctx, INT32_MIN, INT32_MAX, 3000000000, GPUARR_I32), INT32_MIN,
                  852516352);
    assert_values(gpuarr_arange_int(ctx, INT32_MAX, INT64_C(1) << 31, 1, GPUARR_I32), INT32_MAX);
    const gpuarr *long_one = gpuarr_arange_int(ctx, 0, INT64_C(1) << 40, 1, GPUARR_I64);
    assert_values(gpuarr_slice_axis(long_one, 0, -2, GPUARR_NONE, 1), 0x1p40 - 2, 0x1p40 - 1);

    assert_error(!gpuarr_arange(ctx, 0, 1, 0, GPUARR_F32), GPUARR_ERROR_ARGUMENT, "arange", "step");
    assert_error(!gpuarr_arange_int(ctx, 0, 1, 0, GPUARR_I32), GPUARR_ERROR_ARGUMENT, "step");
    assert_error(!gpuarr_arange(ctx, 0, NAN, 1, GPUARR_F32), GPUARR_ERROR_ARGUMENT, "arange");
    assert_error(!gpuarr_arange(ctx, 0, 1e300, 1, GPUARR_F32), GPUARR_ERROR_LIMIT, "arange");
    assert_error(!gpuarr_arange_int(ctx, INT64_MIN, INT64_MAX, 1, GPUARR_I64), GPUARR_ERROR_LIMIT,
                 "arange");
    assert_error(!gpuarr_arange(ctx, 0, 3e9, 1e8, GPUARR_I32), GPUARR_ERROR_ARGUMENT, "int32");
    assert_error(!gpuarr_arange(ctx, 0, 2, 1, GPUARR_BOOL), GPUARR_ERROR_TYPE, "bool");
}
END_TEST

START_TEST(to_host_needs_room_and_no_alignment)
{
    const gpuarr *a = affine(ramp(ctx, GPUARR_F64, 3), 2);
    char bytes[26] = {0};
    assert_error(gpuarr_to_host(a, bytes, 23), GPUARR_ERROR_ARGUMENT, "to_host", "23", "24");
    assert_error(gpuarr_to_host(a, NULL, 24), GPUARR_ERROR_ARGUMENT, "to_host", "NULL");
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
    assert_ok(gpuarr_to_host(a, bytes + 1, 25));
    assert_values(gpuarr_from_host(ctx, bytes + 1, GPUARR_F64, SHAPE(3)), 1, 3, 5);
    ck_assert_int_eq(bytes[25], 0);
}
END_TEST

START_TEST(item_reads_one_element)
{
    const gpuarr *large = VECTOR(ctx, GPUARR_I64, INT64_MAX - 1);
    double real = 0;
    int64_t integer = 0;
    assert_ok(gpuarr_item(large, &real));
    ck_assert_double_eq(real, 0x1p63);
    assert_ok(gpuarr_item_int(large, &integer));
    ck_assert_int_eq(integer, INT64_MAX - 1);
    assert_ok(gpuarr_item_int(gpuarr_scalar_bool(true), &integer));
    ck_assert_int_eq(integer, 1);
    assert_ok(gpuarr_item(VECTOR(ctx, GPUARR_F32, 0.1), &real));
    ck_assert_double_eq(real, 0.1F);

    assert_error(gpuarr_item(ramp(ctx, GPUARR_F32, 2), &real), GPUARR_ERROR_SHAPE, "item", "(2,)");
    assert_error(gpuarr_item(ramp(ctx, GPUARR_F32, 0), &real), GPUARR_ERROR_SHAPE, "item", "(0,)");
    assert_error(gpuarr_item_int(gpuarr_scalar(1), &integer), GPUARR_ERROR_TYPE, "float64");
    assert_error(gpuarr_item(large, NULL), GPUARR_ERROR_ARGUMENT, "item", "NULL");
    ck_assert_double_eq(real, 0.1F);
}
END_TEST

START_TEST(an_array_knows_its_context)
{
    ck_assert_ptr_eq(gpuarr_context_of(gpuarr_mul(ramp(ctx, GPUARR_F32, 2), gpuarr_scalar(2))),
                     ctx);
    ck_assert_ptr_eq(gpuarr_context_of(gpuarr_scalar(2)), gpuarr_default_context());
    assert_error(!gpuarr_context_of(NULL), GPUARR_ERROR_ARGUMENT, "context_of");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arrays");
    TCase *arrays = test_scoped_case(suite, "arrays");
    tcase_add_checked_fixture(arrays, open_context, NULL);
    tcase_add_test(arrays, types_have_numpys_names_and_sizes);
    tcase_add_test(arrays, promotion_is_numpys);
    tcase_add_test(arrays, operators_keep_scalars_weak_and_functions_do_not);
    tcase_add_test(arrays, weak_integers_must_fit);
    tcase_add_test(arrays, special_powers);
    tcase_add_test(arrays, from_host_copies);
    tcase_add_test(arrays, any_byte_but_0_is_true);
    tcase_add_test(arrays, shapes_are_checked);
    tcase_add_test(arrays, mismatched_shapes_and_bad_axes_are_named);
    tcase_add_test(arrays, full_keeps_its_value_or_says_why_not);
    tcase_add_test(arrays, arange_is_numpys);
    tcase_add_test(arrays, to_host_needs_room_and_no_alignment);
    tcase_add_test(arrays, item_reads_one_element);
    tcase_add_test(arrays, an_array_knows_its_context);
    return suite;
}
