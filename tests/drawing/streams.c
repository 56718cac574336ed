/* Every draw has the value that the manual defines, on every back end. These must never change. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

/* Philox */

static void assert_answer(const uint32_t answer[10])
{
    uint32_t block[4];
    model_philox(answer, answer + 4, block);
    for (int i = 0; i < 4; i++)
        ck_assert_uint_eq(block[i], answer[6 + i]);
}

START_TEST(the_model_is_philox)
{
    assert_answer((uint32_t[]){0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822,
                               0x299f31d0, 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}
END_TEST

START_TEST(the_model_gives_the_published_answers)
{
    const char *name = "\nphilox4x32 10 ";
    size_t bytes = 0;
    char *text = test_read_file(test_data_path("philox/kat_vectors"), &bytes);
    int found = 0;
    for (char *at = strstr(text, name); at; at = strstr(at, name), found++) {
        uint32_t answer[10];
        at += strlen(name);
        for (int i = 0; i < COUNT_OF(answer); i++)
            answer[i] = (uint32_t)strtoul(at, &at, 16);
        assert_answer(answer);
    }
    ck_assert_int_ge(found, 3);
    free(text);
}
END_TEST

START_TEST(the_first_stream_begins_with_the_published_answer)
{
    gpuarr_generator *generator = gpuarr_generator_new(test_own(test_context(TEST_HOST)), 0, 0);
    const uint32_t wanted[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    uint32_t got[4];
    assert_ok(gpuarr_to_host(gpuarr_random_bits(generator, GPUARR_U32, SHAPE(4)), got, sizeof got));
    for (int i = 0; i < 4; i++)
        ck_assert_uint_eq(got[i], wanted[i]);
    gpuarr_generator_free(generator);
}
END_TEST

/* Distributions */

typedef enum family {
    BITS,
    UNIFORM,
    NORMAL,
    WHOLE
} family;

typedef struct request {
    family family;
    gpuarr_dtype dtype;
    number first, second; /* the bounds, with an integer's included; or the mean and deviation */
} request;

/* The first of these have a kernel of each kind. */
enum {
    CROSS_SECTION = 9
};

static const request requests[] = {
    {BITS, GPUARR_U32, 0, 0},
    {BITS, GPUARR_U64, 0, 0},
    {UNIFORM, GPUARR_F16, -3.3, 0.1},
    {UNIFORM, GPUARR_F32, 0.1, 1e6},
    {UNIFORM, GPUARR_F64, -0.7, 2.3},
    {WHOLE, GPUARR_I8, -100, 99},
    {WHOLE, GPUARR_I64, -0x1p63L, 0x1.7p62L},
    {NORMAL, GPUARR_F32, 0, 1},
    {NORMAL, GPUARR_F64, -2, 0.3},

    {UNIFORM, GPUARR_F16, 0, 1},
    {UNIFORM, GPUARR_F32, 0, 1},
    {UNIFORM, GPUARR_F64, 0, 1},
    {UNIFORM, GPUARR_F16, -65504, 65504},
    {UNIFORM, GPUARR_F16, -0x1p-22, 0},
    {UNIFORM, GPUARR_F16, -2.002, -2},
    {UNIFORM, GPUARR_F32, 1, 1 + 0x1p-22},
    {UNIFORM, GPUARR_F64, 1e300, 1e300 * (1 + 0x1p-51)},
    {UNIFORM, GPUARR_F32, 2.5, 2.5},
    {NORMAL, GPUARR_F16, 10, 2},
    {NORMAL, GPUARR_F32, 1e3, 0.1},
    {NORMAL, GPUARR_F64, 0, 1},
    {NORMAL, GPUARR_F64, 7, 0},
    {WHOLE, GPUARR_BOOL, 0, 1},
    {WHOLE, GPUARR_U8, 0, 255},
    {WHOLE, GPUARR_I16, -32768, 32767},
    {WHOLE, GPUARR_U16, 7, 7},
    {WHOLE, GPUARR_I32, -5, 2000000000},
    {WHOLE, GPUARR_U32, 0, 0x1p32L - 1},
    {WHOLE, GPUARR_I64, 0, 0x1p32L},
    {WHOLE, GPUARR_I64, -0x1p63L, 0x1p63L - 1},
    {WHOLE, GPUARR_U64, 0x1p64L - 6, 0x1p64L - 1},
    {WHOLE, GPUARR_U64, 1, 0x1p64L - 1},
    {WHOLE, GPUARR_U64, 0, 0x1p64L - 1},
};

static gpuarr *draw(gpuarr_generator *generator, const request *r, int64_t count)
{
    if (r->family == BITS)
        return gpuarr_random_bits(generator, r->dtype, 1, &count);
    if (r->family != WHOLE)
        return (r->family == UNIFORM ? gpuarr_random_uniform : gpuarr_random_normal)(
            generator, (double)r->first, (double)r->second, r->dtype, 1, &count);
    if (r->dtype == GPUARR_U64)
        return gpuarr_random_integers_uint(generator, (uint64_t)r->first, (uint64_t)r->second, true,
                                           r->dtype, 1, &count);
    const bool endpoint = r->second == INT64_MAX;
    return gpuarr_random_integers(generator, (int64_t)r->first, (int64_t)r->second + !endpoint,
                                  endpoint, r->dtype, 1, &count);
}

/* A normal value is off by half the error of its logarithm (3 ULP), that of the root (3) and of the
 * sine (4), and five roundings. Each ULP counts twice, as its size depends on the mantissa. */
static number expected(model *twin, const request *r, number *slack)
{
    *slack = 0;
    if (r->family == BITS)
        return r->dtype == GPUARR_U32 ? model_word(twin) : model_pair(twin);
    if (r->family == UNIFORM)
        return model_uniform(twin, (double)r->first, (double)r->second, r->dtype);
    if (r->family == WHOLE)
        return r->first + model_integer(twin, (uint64_t)(r->second - r->first));
    const number apart = r->second * model_standard_normal(twin, r->dtype);
    *slack = 2 * 11 * number_ulp(apart, r->dtype == GPUARR_F64 ? GPUARR_F64 : GPUARR_F32) +
             number_ulp(r->first + apart, r->dtype);
    return r->first + apart;
}

static void assert_drawn(const gpuarr *a, model *twin, const request *r)
{
    number *got = numbers_of(a, r->dtype);
    for (int64_t i = 0; i < gpuarr_size(a); i++) {
        number slack = 0;
        const number wanted = expected(twin, r, &slack);
        const bool is_inside = r->family != UNIFORM || r->first == r->second || got[i] < r->second;
        if (!is_inside || !number_matches(got[i], wanted, slack, r->dtype))
            ck_abort_msg("element %lld of request %d is %.21Lg, not %.21Lg", (long long)i,
                         (int)(r - requests), got[i], wanted);
    }
    free(got);
}

/* With `goes_on`, each request follows the last. Otherwise each is drawn from `start`. They are
 * evaluated together, in few kernels. */
static void check_requests(gpuarr_context *ctx, test_backend backend, model start, int64_t count,
                           bool goes_on)
{
    const int used = test_is_device(backend) && !test_full() ? CROSS_SECTION : COUNT_OF(requests);
    const test_counters before = test_counters_of(ctx);
    gpuarr_generator *generator = generator_like(ctx, start);
    const gpuarr *arrays[COUNT_OF(requests)];
    int64_t positions[COUNT_OF(requests)];
    for (int i = 0; i < used; i++) {
        if (!goes_on)
            assert_ok(gpuarr_generator_set_position(generator, (int64_t)start.position));
        arrays[i] = draw(generator, &requests[i], count);
        positions[i] = gpuarr_generator_get_position(generator);
    }
    gpuarr_generator_free(generator);
    assert_ok(gpuarr_eval_many(used, arrays));
    model twin = start;
    for (int i = 0; i < used; i++) {
        twin = goes_on ? twin : start;
        assert_drawn(arrays[i], &twin, &requests[i]);
        ck_assert_int_eq(positions[i], (int64_t)twin.position);
    }
    test_assert_ran_on(&before, backend);
}

START_TEST(draws_are_as_defined)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    /* Inside a block, where a block's number carries into its high word, and near the end. */
    static const model starts[] = {
        {0, 0, 0},
        {42, 1, 1},
        {0x299f31d0a4093822, 0x0370734413198a2e, (4ULL << 32) - 6},
        {UINT64_MAX, UINT64_MAX, INT64_MAX - (1 << 20)},
    };
    for (int i = 0; i < COUNT_OF(starts); i++) {
        check_requests(ctx, _i, starts[i], 2052, true);
        check_requests(ctx, _i, starts[i], 8, false);
    }
    if (!test_is_device(_i) || test_full()) {
        check_requests(ctx, _i, starts[1], 1, true);
        check_requests(ctx, _i, starts[2], 1031, true);
    }

    /* The least and the greatest values, which chance would not find. */
    static const uint32_t extremes[][4] = {
        {0, 0, 0, 0},
        {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX},
        {0xffffff, 0, 0x800000, 0},
    };
    for (int i = 0; i < COUNT_OF(extremes); i++) {
        model twin = model_before(extremes[i]);
        check_requests(ctx, _i, twin, 4, false);
        for (int k = 0; k < 4; k++)
            ck_assert_uint_eq(model_word(&twin), extremes[i][k]);
    }
}
END_TEST

START_TEST(the_tails_reach_as_far_as_the_manual_says)
{
    gpuarr_generator *generator = generator_like(test_own(test_context(TEST_HOST)),
                                                 model_before((uint32_t[]){0, 0, 0xffffff, 0}));
    number *z = numbers_of(gpuarr_random_normal(generator, 0, 1, GPUARR_F32, SHAPE(2)), GPUARR_F32);
    ck_assert_ldouble_eq_tol(z[0], -7.447, 0.001);
    ck_assert_ldouble_eq_tol(z[1], 7.447, 0.001);
    free(z);
    gpuarr_generator_free(generator);
}
END_TEST

/* Permutations */

START_TEST(permutations_are_as_defined)
{
    gpuarr_context *ctx = test_own(test_context(_i));
    const test_counters before = test_counters_of(ctx);
    /* The first two keys are equal. */
    model twin = model_before((uint32_t[]){1, 2, 1, 2});
    gpuarr_generator *generator = generator_like(ctx, twin);
    static const int64_t counts[] = {100, 0, 1, 2, 20001};
    for (int k = 0; k < (test_is_device(_i) && !test_full() ? 2 : COUNT_OF(counts)); k++) {
        number *got = numbers_of(gpuarr_random_permutation(generator, counts[k]), GPUARR_I64);
        int64_t *order = model_permutation(&twin, counts[k]);
        for (int64_t i = 0; i < counts[k]; i++)
            if (got[i] != order[i])
                ck_abort_msg("element %lld of permutation %d is %Lg", (long long)i, k, got[i]);
        free(got);
        free(order);
    }

    /* The columns of a transposed matrix, whose element (row, column) is 3 * column + row. */
    const gpuarr *a = gpuarr_transpose(
        gpuarr_reshape(gpuarr_arange_int(ctx, 0, 300, 1, GPUARR_I16), SHAPE(100, 3)));
    number *got = numbers_of(gpuarr_random_permutation_of(generator, a, -1), GPUARR_I16);
    int64_t *order = model_permutation(&twin, 100);
    for (int64_t i = 0; i < 300; i++)
        ck_assert_int_eq((int64_t)got[i], 3 * order[i % 100] + i / 100);
    ck_assert_int_eq(gpuarr_generator_get_position(generator), (int64_t)twin.position);
    test_assert_ran_on(&before, _i);
    free(got);
    free(order);
    gpuarr_generator_free(generator);
}
END_TEST

void add_stream_tests(Suite *suite)
{
    TCase *streams = test_scoped_case(suite, "streams");
    tcase_add_test(streams, the_model_is_philox);
    tcase_add_test(streams, the_model_gives_the_published_answers);
    tcase_add_test(streams, the_first_stream_begins_with_the_published_answer);
    tcase_add_loop_test(streams, draws_are_as_defined, 0, TEST_BACKENDS);
    tcase_add_test(streams, the_tails_reach_as_far_as_the_manual_says);
    add_to_cross_section(streams, permutations_are_as_defined);
}
