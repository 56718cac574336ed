/* Every element-wise operation against the reference: on special values, with mixed types and weak
 * scalars, in every layout and at awkward sizes, alone and fused. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "harness/values.h"

/* Some tests loop over pairs of a back end and a type. */
static test_rig *open_for_type(int pair, gpuarr_dtype *dtype)
{
    *dtype = (gpuarr_dtype)(pair % ALL_DTYPES);
    return rig_open((test_backend)(pair / ALL_DTYPES), (uint64_t)*dtype);
}

static bool is_inexact(gpuarr_dtype dtype)
{
    return number_types[dtype].kind >= REALS;
}

/* Operands that begin with every pair of the types' special values, and go on at random. Those of
 * a complex one are its parts. Kernels for a GPU use vectors only if the length is a multiple of
 * theirs, as it is for an `extra` that is a multiple of 16. */
static void pair_specials(test_rig *rig, gpuarr_dtype left, gpuarr_dtype right, int64_t extra,
                          const twin *operands[3])
{
    number lefts[MOST_SPECIALS];
    number rights[MOST_SPECIALS];
    const int rows = number_specials(left, lefts);
    const int columns = number_specials(right, rights);
    const int64_t length = (rows * columns + 15) / 16 * 16 + extra;
    twin *a = twin_new(rig, left, 1, &length);
    twin *b = twin_new(rig, right, 1, &length);
    for (int i = 0; i < length; i++) {
        const bool special = i < rows * columns;
        a->values[i] = special ? lefts[i % rows] : number_random(&rig->random, left, MIX_WIDE);
        b->values[i] = special ? rights[i / rows] : number_random(&rig->random, right, MIX_WIDE);
        if (a->imag)
            a->imag[i] =
                special ? lefts[i / rows % rows] : number_random(&rig->random, left, MIX_WIDE);
        if (b->imag)
            b->imag[i] = i % 3 ? number_random(&rig->random, right, MIX_WIDE) : 0;
    }
    operands[0] = twin_upload(a);
    operands[1] = twin_upload(b);
    operands[2] = twin_random(rig, left, MIX_WIDE, 1, &length);
}

static void expect_if_taken(test_rig *rig, const operation *op, const twin *const *operands)
{
    if (operation_takes(op, operands))
        rig_expect(rig, twin_apply(op, operands));
}

static void expect_every_operation(test_rig *rig, int least_arity, const twin *const *operands)
{
    for (int i = 0; i < operation_count; i++)
        if (operations[i].arity >= least_arity)
            expect_if_taken(rig, &operations[i], operands);
}

/* Whether a device has code for an operation on a type that it has for no type tried before. */
static bool has_own_code(const operation *op, gpuarr_dtype dtype)
{
    static const char *const by_width_and_sign =
        " mul abs sign floor_divide remainder pow less left_shift right_shift ";
    char word[32];
    snprintf(word, sizeof word, " %s ", op->name);
    if (dtype == GPUARR_F16)
        return strstr(" div exp where less ", word);
    if (is_inexact(dtype))
        return op->rule != LOGIC;
    if (dtype == GPUARR_BOOL)
        return op->rule != FUNCTION && op->rule != QUOTIENT && op->rule != NUMERIC;
    if (dtype == GPUARR_I32)
        return op->rule != FUNCTION && op->rule != QUOTIENT && op->rule != LOGIC;
    return strstr(by_width_and_sign, word);
}

START_TEST(operations_packed_together)
{
    gpuarr_dtype dtype;
    test_rig *rig = open_for_type(_i, &dtype);
    const twin *operands[3];
    pair_specials(rig, dtype, dtype,
                  is_complex(dtype) ? 2048
                  : is_real(dtype)  ? 12000
                                    : 4096,
                  operands);
    /* A complex kernel has no vectors, so the two shapes differ little: each takes one type. */
    const bool is_shared =
        is_complex(dtype) && (dtype == GPUARR_C64) != (rig->backend == TEST_GPU_SHAPE);
    for (int i = 0; i < operation_count; i++)
        if (rig_is_thorough(rig) || (has_own_code(&operations[i], dtype) && (!is_shared || i == 0)))
            expect_if_taken(rig, &operations[i], operands);
    /* Casts of integers differ by little but their names, and those of other types by more. */
    for (int to = 0; to < ALL_DTYPES; to++)
        if (rig_is_thorough(rig) ||
            (is_real(dtype) ? !is_complex(to) : (to + _i) % 2 && !is_complex(to)) ||
            (is_complex(dtype) && !is_shared))
            rig_expect(rig, twin_cast(operands[0], (gpuarr_dtype)to));
    rig_close(rig);
}
END_TEST

START_TEST(each_operation_alone)
{
    test_rig *rig = rig_open((test_backend)_i, 1);
    /* The host runs the loops that it does for packed ones, so its instruction sets take turns. */
    const int stride = test_full() ? 1 : rig_is_thorough(rig) ? TEST_CPU_SHAPE : 127;
    for (int i = _i % stride; i < ALL_DTYPES * operation_count; i += stride) {
        const operation *op = &operations[i % operation_count];
        const gpuarr_dtype dtype = (gpuarr_dtype)(i / operation_count);
        const twin *operands[3];
        pair_specials(rig, dtype, dtype, 1, operands);
        expect_if_taken(rig, op, operands);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* Each rule of promotion on special values, and every operation on a few. */
START_TEST(mixed_types)
{
    static const char *const names[] = {"sub", "where", "less", "equal", "greater_equal", "hypot"};
    test_rig *rig = rig_open((test_backend)_i, 2);
    for (int i = 0; i < ALL_DTYPES * ALL_DTYPES; i++) {
        const gpuarr_dtype left = (gpuarr_dtype)(i / ALL_DTYPES);
        const gpuarr_dtype right = (gpuarr_dtype)(i % ALL_DTYPES);
        const twin *operands[3];
        if (!rig_is_thorough(rig)) {
            for (int k = 0; k < 3; k++)
                operands[k] = twin_random(rig, k == 1 ? right : left, MIX_WIDE, SHAPE(1001));
            if (i % 11 == _i)
                expect_if_taken(rig, operation_named(names[i % 3]), operands);
            continue;
        }
        pair_specials(rig, left, right, 1, operands);
        for (int k = 0; k < COUNT_OF(names); k++)
            expect_if_taken(rig, operation_named(names[k]), operands);
        for (int k = 0; k < 3; k++)
            operands[k] = twin_random(rig, k == 1 ? right : left, MIX_WIDE, SHAPE(67));
        expect_every_operation(rig, 2, operands);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

START_TEST(weak_scalars_on_either_side)
{
    static const struct {
        gpuarr_dtype dtype;
        double value;
    } scalars[] = {
        {GPUARR_F64, 0.1},  {GPUARR_I64, 7},   {GPUARR_BOOL, 1},    {GPUARR_I64, 0},
        {GPUARR_F64, -0.0}, {GPUARR_F64, NAN}, {GPUARR_F64, 1e300}, {GPUARR_C128, 0.3},
    };
    test_rig *rig = rig_open((test_backend)_i, 3);
    const bool host = !test_is_device(rig->backend);
    for (int dtype = 0; dtype < ALL_DTYPES; dtype++) {
        const twin *x = twin_random(rig, (gpuarr_dtype)dtype, MIX_WIDE, SHAPE(131));
        for (int i = 0; i < (host ? COUNT_OF(scalars) : 3); i++) {
            const twin *s = twin_scalar(rig, scalars[i].dtype, scalars[i].value);
            if (rig_is_thorough(rig)) {
                expect_every_operation(rig, 2, OPERANDS(x, s, x));
                expect_every_operation(rig, 2, OPERANDS(s, x, s));
            } else if (i == (number_types[dtype].kind == INTEGERS ? 1
                             : dtype == GPUARR_BOOL               ? 2
                                                                  : 0)) {
                rig_expect(rig, twin_apply(operation_named("add"), OPERANDS(s, x)));
            }
        }
    }
    rig_close(rig);
}
END_TEST

/* These become multiplications, which must still get zeros, infinities and extremes right. */
START_TEST(constant_powers)
{
    static const double exponents[] = {2, -1, 3, -2, 0, 1, 4, 5, 7, 8, 16, 17, -3, -8, 1.5, -0.5};
    test_rig *rig = rig_open((test_backend)_i, 4);
    const operation *power = operation_named("pow");
    for (int dtype = GPUARR_I32; dtype < (rig_is_thorough(rig) ? ALL_DTYPES : GPUARR_I8); dtype++) {
        const twin *x =
            twin_random(rig, (gpuarr_dtype)dtype, MIX_WIDE, SHAPE(is_real(dtype) ? 8000 : 1000));
        for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(exponents) : 2); i++) {
            const double exponent = exponents[i];
            const bool natural = exponent >= 0 && exponent == floor(exponent);
            const twin *n = twin_scalar(rig, natural ? GPUARR_I64 : GPUARR_F64, exponent);
            rig_expect(rig, twin_apply(power, OPERANDS(x, n)));
        }
    }
    rig_close(rig);
}
END_TEST

static const extents awkward_shapes[] = {
    {2, {37, 131}},  {2, {64, 64}},   {2, {1031, 3}},
    {1, {4099}},     {3, {5, 1, 33}}, {4, {3, 4, 5, 7}},
    {2, {2, 70001}}, {2, {1, 1}},     {16, {2, 1, 2, 2, 1, 3, 2, 1, 2, 2, 1, 2, 1, 2, 2, 3}},
};

/* One kernel, in which a type of each size is read in another layout. Complex ones would keep the
 * others from using vectors, so they are `with_complex` only. */
static void expect_types_in_layouts(test_rig *rig, int first, int step, const extents *shape,
                                    bool with_complex)
{
    static const gpuarr_dtype dtypes[] = {GPUARR_U8,  GPUARR_F16, GPUARR_F32,
                                          GPUARR_I64, GPUARR_C64, GPUARR_C128};
    for (int i = 0; i < COUNT_OF(dtypes) && (with_complex || !is_complex(dtypes[i])); i++) {
        const layout how = (layout)((first + i * step) % LAYOUTS);
        const twin *a = twin_laid_out(rig, dtypes[i], MIX_UNIT, how, shape);
        const twin *b = twin_laid_out(rig, dtypes[i], MIX_UNIT, LAYOUT_DENSE, shape);
        rig_expect(rig, twin_apply(operation_named("add"), OPERANDS(a, b)));
    }
    rig_clear(rig);
}

START_TEST(every_type_in_every_layout)
{
    test_rig *rig = rig_open((test_backend)_i, 5);
    for (int how = 0; how < LAYOUTS; how++)
        for (int i = 0; i < (rig_is_thorough(rig) ? COUNT_OF(awkward_shapes) : 1); i++)
            expect_types_in_layouts(rig, how, 0, &awkward_shapes[i],
                                    !test_is_device(rig->backend) || i % 2);
    rig_close(rig);
}
END_TEST

START_TEST(layouts_mixed_in_one_kernel)
{
    test_rig *rig = rig_open((test_backend)_i, 6);
    for (int i = 1; i < COUNT_OF(awkward_shapes); i++)
        for (int how = 0; how < (rig_is_thorough(rig) ? LAYOUTS : 1); how++)
            expect_types_in_layouts(rig, how + i + _i, 2, &awkward_shapes[i], (how + i) % 3 == 0);
    rig_close(rig);
}
END_TEST

START_TEST(every_operation_in_every_layout)
{
    gpuarr_dtype dtype;
    test_rig *rig = open_for_type(_i, &dtype);
    for (int how = 1; how < LAYOUTS; how++) {
        const twin *operands[3];
        for (int i = 0; i < 3; i++)
            operands[i] = twin_laid_out(rig, dtype, MIX_WIDE, (layout)((how + 4 * i) % LAYOUTS),
                                        &(extents){2, {is_complex(dtype) ? 5 : 19, 35}});
        expect_every_operation(rig, 1, operands);
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* Vectors, work-groups, blocks and the shares of threads all end near powers of two. */
START_TEST(lengths_around_every_boundary)
{
    test_rig *rig = rig_open((test_backend)_i, 7);
    assert_ok(gpuarr_set_threads(rig->ctx, 3));
    for (int64_t length = 0; length <= 67; length++)
        expect_types_in_layouts(rig, LAYOUT_DENSE, 0, &(extents){1, {length}}, false);
    for (int64_t power = 128; power <= 1 << 17; power *= 2)
        for (int64_t length = power - 1; length <= power + 1; length++)
            expect_types_in_layouts(rig, LAYOUT_DENSE, 0, &(extents){1, {length}},
                                    !test_is_device(rig->backend));
    rig_close(rig);
}
END_TEST

/* op(a * b, b + c, c) * a + b, with each step evaluated or all left pending. */
static gpuarr *chain(const operation *op, const twin *const *x, bool stepwise)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *inner[3] = {gpuarr_mul(x[0]->array, x[1]->array),
                              gpuarr_add(x[1]->array, x[2]->array), x[2]->array};
    if (stepwise)
        assert_ok(gpuarr_eval_many(3, inner));
    gpuarr *result = op->call(inner);
    for (int i = 0; i < 2; i++) {
        if (stepwise)
            assert_ok(gpuarr_eval(result));
        result = (i == 0 ? gpuarr_mul : gpuarr_add)(result, x[i]->array);
    }
    return gpuarr_scope_end(scope, result);
}

/* A twin that wants from `array` the very values that `model` has. Takes both handles. */
static const twin *twin_modelled(test_rig *rig, gpuarr *array, gpuarr *model, const char *name)
{
    twin *self = twin_new(rig, gpuarr_dtype_of(model), gpuarr_ndim(model), gpuarr_shape(model));
    free(self->values);
    self->values = values_of(model);
    gpuarr_free(model);
    return twin_bind(self, array, "%s in a chain of %s", name, number_types[self->dtype].name);
}

START_TEST(fusion_changes_no_bit)
{
    test_rig *rig = rig_open((test_backend)_i, 8);
    for (int dtype = 0; dtype < DTYPES; dtype++) {
        const twin *operands[3];
        pair_specials(rig, (gpuarr_dtype)dtype, (gpuarr_dtype)dtype, 257, operands);
        for (int i = 0; i < operation_count; i++) {
            const operation *op = &operations[i];
            const bool sampled = dtype == GPUARR_F32 && strcmp(op->name, "sin") == 0;
            if (operation_takes(op, operands) && (sampled || rig_is_thorough(rig)))
                rig_expect(rig, twin_modelled(rig, chain(op, operands, false),
                                              chain(op, operands, true), op->name));
        }
    }
    rig_close(rig);
}
END_TEST

START_TEST(refused_types_are_named)
{
    test_rig *rig = rig_open(TEST_HOST, 9);
    for (int dtype = 0; dtype < ALL_DTYPES; dtype++) {
        const twin *x = twin_random(rig, (gpuarr_dtype)dtype, MIX_SMALL, SHAPE(3));
        for (int i = 0; i < operation_count; i++)
            if (!operation_takes(&operations[i], OPERANDS(x, x, x)))
                assert_error(!operation_call(&operations[i], OPERANDS(x, x, x)), GPUARR_ERROR_TYPE,
                             operations[i].name, number_types[dtype].name);
        expect_every_operation(rig, 1, OPERANDS(x, x, x));
    }
    rig_close(rig);
}
END_TEST

/* Operations on scalars alone are worked out when they are called, by other code. */
START_TEST(operations_on_constants)
{
    test_rig *rig = rig_open(TEST_HOST, 10);
    for (int i = 0; i < 20 * ALL_DTYPES; i++) {
        const gpuarr_dtype dtype = (gpuarr_dtype)(i % ALL_DTYPES);
        const twin *a = twin_full(rig, dtype, (int)test_random_int(&rig->random, -9, 9), 0, NULL);
        const twin *b = twin_full(rig, dtype, (int)test_random_int(&rig->random, 0, 9), SHAPE(2));
        const twin *c = twin_scalar(rig, GPUARR_F64, number_random(&rig->random, dtype, MIX_WIDE));
        expect_every_operation(rig, 1, OPERANDS(a, b, a));
        expect_every_operation(rig, 2, OPERANDS(c, a, c));
        rig_clear(rig);
    }
    rig_close(rig);
}
END_TEST

/* On a GPU, bytes go 16 to a vector and shorts 8, if the length allows. */
START_TEST(narrow_types_fill_their_vectors)
{
    test_rig *rig = rig_open((test_backend)_i, 11);
    static const gpuarr_dtype dtypes[] = {GPUARR_I8, GPUARR_F16};
    for (int i = 0; i < COUNT_OF(dtypes); i++) {
        const twin *a = twin_random(rig, dtypes[i], MIX_WIDE, SHAPE(35, 272));
        const twin *row = twin_random(rig, dtypes[i], MIX_WIDE, SHAPE(272));
        const twin *product = twin_apply(operation_named("mul"), OPERANDS(a, row));
        const twin *is_less = twin_apply(operation_named("less"), OPERANDS(a, product));
        twin_check(twin_apply(operation_named("where"), OPERANDS(is_less, product, row)));
    }
    rig_close(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("elementwise");
    TCase *values = test_case(suite, "values");
    tcase_add_loop_test(values, operations_packed_together, 0, TEST_BACKENDS * ALL_DTYPES);
    tcase_add_loop_test(values, each_operation_alone, 0, TEST_BACKENDS);
    tcase_add_loop_test(values, constant_powers, 0, TEST_BACKENDS);
    tcase_add_loop_test(values, fusion_changes_no_bit, 0, TEST_BACKENDS);
    tcase_add_test(values, operations_on_constants);

    TCase *types = test_case(suite, "types");
    tcase_add_loop_test(types, mixed_types, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(types, weak_scalars_on_either_side, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(types, refused_types_are_named);

    TCase *layouts = test_case(suite, "layouts");
    tcase_add_loop_test(layouts, every_type_in_every_layout, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(layouts, layouts_mixed_in_one_kernel, TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(layouts, narrow_types_fill_their_vectors, TEST_GPU_SHAPE, TEST_BACKENDS);
    tcase_add_loop_test(layouts, lengths_around_every_boundary, 0, TEST_BACKENDS);
    tcase_add_loop_test(layouts, every_operation_in_every_layout, 0,
                        (test_full() ? TEST_BACKENDS : TEST_CPU_SHAPE) * ALL_DTYPES);
    return suite;
}
