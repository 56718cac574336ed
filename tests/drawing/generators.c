/* Generators: their positions, sharing them, and calls that fail. */
#include <math.h>
#include <stdlib.h>

#include "../harness/countdown.h"
#include "../support/heap.h"
#include "suite.h"

START_TEST(a_run_resumes_from_its_position)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_generator *first = gpuarr_generator_new(ctx, 11, 12);
    const gpuarr *all = gpuarr_random_normal(first, 0, 1, GPUARR_F64, SHAPE(8));
    assert_ok(gpuarr_generator_set_position(first, 0));
    const gpuarr *head = gpuarr_random_normal(first, 0, 1, GPUARR_F64, SHAPE(3));
    gpuarr_generator *second = gpuarr_generator_new(ctx, 11, 12);
    assert_ok(gpuarr_generator_set_position(second, gpuarr_generator_get_position(first)));
    const gpuarr *tail = gpuarr_random_normal(second, 0, 1, GPUARR_F64, SHAPE(5));
    gpuarr_generator_free(first);
    gpuarr_generator_free(second);

    double at_once[8];
    double in_two[8];
    assert_ok(gpuarr_to_host(tail, in_two + 3, 5 * sizeof *in_two));
    assert_ok(gpuarr_to_host(head, in_two, 3 * sizeof *in_two));
    assert_ok(gpuarr_to_host(all, at_once, sizeof at_once));
    for (int i = 0; i < 8; i++)
        ck_assert_double_eq(in_two[i], at_once[i]);
}
END_TEST

START_TEST(single_and_empty_draws_take_what_they_use)
{
    gpuarr_context *ctx = test_context(TEST_HOST);
    model twin = {13, 0, 0};
    gpuarr_generator *g = generator_like(ctx, twin);
    gpuarr_context_free(ctx);

    double got = 0;
    assert_ok(gpuarr_item(gpuarr_random_uniform(g, 2, 3, GPUARR_F32, 0, NULL), &got));
    ck_assert_ldouble_eq(got, model_uniform(&twin, 2, 3, GPUARR_F32));
    const gpuarr *none = gpuarr_random_integers(g, 0, 1LL << 40, false, GPUARR_I64, SHAPE(3, 0));
    ck_assert_int_eq(gpuarr_shape(none)[0], 3);
    free(numbers_of(none, GPUARR_I64));
    free(numbers_of(gpuarr_random_normal(g, 0, 1, GPUARR_F16, SHAPE(0)), GPUARR_F16));
    ck_assert_int_eq(gpuarr_generator_get_position(g), 1);
    gpuarr_generator_free(g);
}
END_TEST

enum {
    THREADS = 8,
    DRAWS = 2000,
    TOTAL = THREADS * DRAWS
};

typedef struct sharing {
    gpuarr_generator *generator;
    uint64_t got[TOTAL];
} sharing;

static void draw_pairs(int index, void *argument)
{
    sharing *shared = argument;
    for (int i = 0; i < DRAWS; i++) {
        gpuarr *x = gpuarr_random_bits(shared->generator, GPUARR_U64, 0, NULL);
        if (gpuarr_item_uint(x, &shared->got[index * DRAWS + i]) != GPUARR_OK)
            ck_abort_msg("%s", gpuarr_last_error());
        gpuarr_free(x);
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

START_TEST(threads_share_out_the_stream)
{
    static sharing shared;
    static uint64_t wanted[TOTAL];
    model twin = {14, 0, 0};
    shared.generator = generator_like(test_own(test_context(TEST_HOST)), twin);
    test_in_threads(THREADS, 0, draw_pairs, &shared);
    for (int i = 0; i < TOTAL; i++)
        wanted[i] = model_pair(&twin);
    qsort(wanted, TOTAL, sizeof *wanted, compare);
    qsort(shared.got, TOTAL, sizeof *wanted, compare);
    ck_assert_mem_eq(shared.got, wanted, sizeof wanted);
    ck_assert_int_eq(gpuarr_generator_get_position(shared.generator), 2 * TOTAL);
    gpuarr_generator_free(shared.generator);
}
END_TEST

#define REFUSED(call, status, ...) assert_error(!(call), GPUARR_ERROR_##status, __VA_ARGS__)

START_TEST(bad_calls_change_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr_generator *g = generator_like(ctx, (model){15, 0, 3});
    const gpuarr_dtype f32 = GPUARR_F32;
    REFUSED(gpuarr_random_uniform(g, 0, 1, GPUARR_I32, SHAPE(2)), TYPE, "random_uniform", "int32");
    REFUSED(gpuarr_random_uniform(g, 0, 1, (gpuarr_dtype)99, SHAPE(2)), TYPE, "99");
    REFUSED(gpuarr_random_uniform(g, 0, 1, f32, SHAPE(2, -1)), SHAPE, "(2, -1)");
    REFUSED(gpuarr_random_uniform(g, 0, 1, f32, 1, NULL), ARGUMENT, "shape is NULL");
    REFUSED(gpuarr_random_uniform(g, 2, 1, f32, SHAPE(2)), ARGUMENT, "from 2 to 1 is empty");
    REFUSED(gpuarr_random_uniform(g, 1, 1 + 1e-9, f32, SHAPE(2)), ARGUMENT, "empty in float32");
    REFUSED(gpuarr_random_uniform(g, 0, NAN, f32, SHAPE(2)), ARGUMENT, "not finite");
    REFUSED(gpuarr_random_uniform(g, -3e38, 3e38, f32, SHAPE(2)), ARGUMENT, "not finite");
    REFUSED(gpuarr_random_uniform(g, 0, 7e4, GPUARR_F16, SHAPE(2)), ARGUMENT, "in float16");
    REFUSED(gpuarr_random_normal(g, 0, 1, GPUARR_C64, SHAPE(2)), TYPE, "complex64");
    REFUSED(gpuarr_random_normal(g, 0, -2, f32, SHAPE(2)), ARGUMENT, "random_normal", "-2");
    REFUSED(gpuarr_random_normal(g, 0, NAN, f32, SHAPE(2)), ARGUMENT, "not finite");
    REFUSED(gpuarr_random_normal(g, 0, 1e4, GPUARR_F16, SHAPE(2)), ARGUMENT, "in float16");
    REFUSED(gpuarr_random_integers(g, 0, 9, false, f32, SHAPE(2)), TYPE, "float32");
    REFUSED(gpuarr_random_integers(g, 4, 4, false, GPUARR_I8, SHAPE(2)), ARGUMENT, "4 to 4");
    REFUSED(gpuarr_random_integers(g, 0, 128, true, GPUARR_I8, SHAPE(2)), ARGUMENT, "128", "int8");
    REFUSED(gpuarr_random_integers(g, -1, 5, false, GPUARR_U64, SHAPE(2)), ARGUMENT, "-1");
    REFUSED(gpuarr_random_integers(g, 0, 3, false, GPUARR_BOOL, SHAPE(2)), ARGUMENT, "bool");
    REFUSED(gpuarr_random_integers_uint(g, 5, 4, true, GPUARR_U8, SHAPE(2)), ARGUMENT, "5 to 4");
    REFUSED(gpuarr_random_integers_uint(g, 0, UINT64_MAX, true, GPUARR_I64, SHAPE(2)), ARGUMENT,
            "18446744073709551615");
    REFUSED(gpuarr_random_bits(g, GPUARR_U8, SHAPE(2)), TYPE, "random_bits", "uint8");
    REFUSED(gpuarr_random_bits(g, GPUARR_U32, SHAPE(1LL << 32, 1LL << 32)), LIMIT, "too large");
    REFUSED(gpuarr_random_permutation(g, -3), SHAPE, "random_permutation", "-3");
    REFUSED(gpuarr_random_permutation_of(g, gpuarr_scalar(1), 0), SHAPE, "axis 0");
    const gpuarr *foreign = gpuarr_zeros(test_own(test_context(TEST_HOST)), f32, SHAPE(4));
    REFUSED(gpuarr_random_permutation_of(g, foreign, 0), ARGUMENT, "random_permutation_of",
            "different contexts");
    REFUSED(gpuarr_generator_set_position(g, -1) == GPUARR_OK, ARGUMENT, "-1 is negative");
    ck_assert_int_eq(gpuarr_generator_get_position(g), 3);

    assert_ok(gpuarr_generator_set_position(g, INT64_MAX - 2));
    REFUSED(gpuarr_random_bits(g, GPUARR_U64, SHAPE(1)), LIMIT, "end of the stream");
    ck_assert_ptr_nonnull(gpuarr_random_bits(g, GPUARR_U32, SHAPE(2)));
    ck_assert_int_eq(gpuarr_generator_get_position(g), INT64_MAX);
    gpuarr_generator_free(g);
}
END_TEST

START_TEST(null_passes_the_first_error_on)
{
    ck_assert_ptr_null(gpuarr_generator_new(NULL, 0, 0));
    ck_assert_ptr_null(gpuarr_random_uniform(NULL, 0, 1, GPUARR_F32, SHAPE(2)));
    ck_assert_ptr_null(gpuarr_random_normal(NULL, 0, 1, GPUARR_F32, SHAPE(2)));
    ck_assert_ptr_null(gpuarr_random_integers(NULL, 0, 1, true, GPUARR_I32, SHAPE(2)));
    ck_assert_ptr_null(gpuarr_random_integers_uint(NULL, 0, 1, true, GPUARR_I32, SHAPE(2)));
    ck_assert_ptr_null(gpuarr_random_bits(NULL, GPUARR_U32, SHAPE(2)));
    ck_assert_ptr_null(gpuarr_random_permutation(NULL, 2));
    ck_assert_ptr_null(gpuarr_random_permutation_of(NULL, NULL, 0));
    ck_assert_int_eq(gpuarr_generator_get_position(NULL), -1);
    gpuarr_generator_free(NULL);
    REFUSED(gpuarr_generator_set_position(NULL, 0) == GPUARR_OK, ARGUMENT, "generator_new");
}
END_TEST

static gpuarr *draw_kind(gpuarr_generator *g, int kind, const gpuarr *a)
{
    switch (kind) {
    case 0:
        return gpuarr_random_uniform(g, 0, 1, GPUARR_F16, SHAPE(4));
    case 1:
        return gpuarr_random_normal(g, 0, 1, GPUARR_F32, SHAPE(4));
    case 2:
        return gpuarr_random_normal(g, 0, 1, GPUARR_F64, SHAPE(4));
    case 3:
        return gpuarr_random_integers(g, 0, 1LL << 40, true, GPUARR_I64, SHAPE(4));
    default:
        return gpuarr_random_permutation_of(g, a, 0);
    }
}

START_TEST(a_draw_without_memory_changes_nothing)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = gpuarr_arange_int(ctx, 0, 4, 1, GPUARR_I32);
    gpuarr_generator *g = gpuarr_generator_new(ctx, 16, 0);
    test_watch_heap(countdown_strikes);
    const int blocks = test_heap_blocks();
    for (int allowed = 0;; allowed++) {
        countdown_start(allowed);
        gpuarr *x = draw_kind(g, _i, a);
        const bool ran_out = countdown_stop();
        gpuarr_free(x);
        ck_assert_int_eq(test_heap_blocks(), blocks);
        if (!ran_out) {
            ck_assert(x && allowed > 0);
            break;
        }
        REFUSED(x, MEMORY, "random_");
        ck_assert_int_eq(gpuarr_generator_get_position(g), 0);
    }
    gpuarr_generator_free(g);
}
END_TEST

void add_generator_tests(Suite *suite)
{
    TCase *generators = test_scoped_case(suite, "generators");
    tcase_add_test(generators, a_run_resumes_from_its_position);
    tcase_add_test(generators, single_and_empty_draws_take_what_they_use);
    tcase_add_test(generators, threads_share_out_the_stream);
    tcase_add_test(generators, bad_calls_change_nothing);
    tcase_add_test(generators, null_passes_the_first_error_on);
    tcase_add_loop_test(generators, a_draw_without_memory_changes_nothing, 0, 5);
}
