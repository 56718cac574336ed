/* The caller's memory as an array, an array's memory for the caller, and results put straight
 * there.
 */
#include <stdlib.h>
#include <string.h>

#include "harness/values.h"

enum {
    N = 4000
};

typedef enum place {
    HOST,
    COPYING_DEVICE,
    SHARING_DEVICE,
    PLACES
} place;

static gpuarr_context *context_for(int where)
{
    gpuarr_context *ctx = test_own(test_context(where == HOST ? TEST_HOST : TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_zero_copy(ctx, where == SHARING_DEVICE));
    return ctx;
}

static _Alignas(64) float floats[N + 1];
static int returns;

static void count_return(void *user)
{
    ck_assert_ptr_eq(user, &returns);
    returns++;
}

static gpuarr *lend_ramp(gpuarr_context *ctx, float *data)
{
    for (int i = 0; i < N; i++)
        data[i] = (float)i;
    return gpuarr_lend(ctx, data, GPUARR_F32, SHAPE(N), count_return, &returns);
}

static void assert_floats(const float *data, int first, int step)
{
    ck_assert_msg(data, "%s", gpuarr_last_error());
    for (int i = 0; i < N; i++)
        if (data[i] != (float)(first + i * step))
            ck_abort_msg("element %d is %g, not %d", i, data[i], first + i * step);
}

/* A device cannot share memory that is aligned only to its elements. */
START_TEST(a_loan_is_read_in_place_and_returned_once_nothing_needs_it)
{
    gpuarr_context *ctx = context_for(_i % PLACES);
    float *data = floats + _i / PLACES;
    gpuarr *x = lend_ramp(ctx, data);
    ck_assert_ptr_eq(gpuarr_map(x), data);
    ck_assert_int_eq(gpuarr_device_memory_peak(gpuarr_host_device(ctx)), 0);
    gpuarr *view = gpuarr_reshape(x, SHAPE(2, N / 2));
    const gpuarr *pending = affine(x, 2);
    const gpuarr *last = affine(x, 3);
    gpuarr_free(x);
    assert_line(pending, 1, 2);
    gpuarr_free(view);
    ck_assert_int_eq(returns, 0);

    assert_line(last, 1, 3);
    ck_assert_int_eq(returns, 1);
    assert_floats(data, 0, 1);
}
END_TEST

START_TEST(a_loan_is_not_written_through_a_mapping)
{
    gpuarr *x = lend_ramp(context_for(_i), floats);
    float *elements = gpuarr_map_writable(x);
    assert_floats(elements, 0, 1);
    ck_assert_int_eq(returns, 1);
    memset(elements, 0, N * sizeof *elements);
    assert_ok(gpuarr_unmap(x));
    assert_line(x, 0, 0);
    assert_floats(floats, 0, 1);
}
END_TEST

START_TEST(a_refused_loan_is_not_returned_and_an_empty_one_is)
{
    gpuarr_context *ctx = context_for(HOST);
    const gpuarr_status bad = GPUARR_ERROR_ARGUMENT;
    assert_error(!gpuarr_lend(ctx, NULL, GPUARR_F32, SHAPE(1), count_return, &returns), bad,
                 "NULL");
    assert_error(!gpuarr_lend(ctx, floats, GPUARR_F32, SHAPE(1), NULL, NULL), bad, "callback");
    assert_error(!gpuarr_lend(ctx, floats + 1, GPUARR_F64, SHAPE(1), count_return, &returns), bad,
                 "aligned to 8");
    assert_error(!gpuarr_lend(ctx, "\1\2", GPUARR_BOOL, SHAPE(2), count_return, &returns), bad,
                 "boolean");
    assert_error(!gpuarr_lend(ctx, floats, GPUARR_F32, SHAPE(-1), count_return, &returns),
                 GPUARR_ERROR_SHAPE, "lend");
    ck_assert_int_eq(returns, 0);

    gpuarr *empty = gpuarr_lend(ctx, NULL, GPUARR_F32, SHAPE(0, 3), count_return, &returns);
    assert_values(gpuarr_sum(empty), 0);
    gpuarr_free(empty);
    ck_assert_int_eq(returns, 1);
}
END_TEST

START_TEST(a_mapping_for_reading_outlasts_other_work)
{
    gpuarr_context *ctx = context_for(_i);
    gpuarr *y = affine(ramp(ctx, GPUARR_F32, N), 2);
    gpuarr *other = gpuarr_keep(y);
    const float *elements = gpuarr_map(y);
    ck_assert_ptr_eq(gpuarr_map(other), elements);
    const gpuarr *next = affine(other, 2);
    gpuarr_free(other);
    assert_line(next, 3, 4);
    assert_ok(gpuarr_set_memory_limit(ctx, 1));
    assert_ok(gpuarr_trim(ctx));
    assert_floats(elements, 1, 2);

    assert_error(!gpuarr_map(y), GPUARR_ERROR_ARGUMENT, "mapped already");
    assert_error(gpuarr_assign(y, next), GPUARR_ERROR_ARGUMENT, "mapped");
    assert_ok(gpuarr_unmap(y));
    assert_error(gpuarr_unmap(y), GPUARR_ERROR_ARGUMENT, "not mapped");
}
END_TEST

static void write_line(gpuarr *a, int first, int step)
{
    float *elements = gpuarr_map_writable(a);
    ck_assert_msg(elements, "%s", gpuarr_last_error());
    for (int64_t i = 0; i < gpuarr_size(a); i++)
        elements[i] = (float)(first + i * step);
    assert_ok(gpuarr_unmap(a));
}

START_TEST(a_write_changes_one_handle_and_no_pending_result)
{
    gpuarr_context *ctx = context_for(_i);
    gpuarr *x = affine(ramp(ctx, GPUARR_F32, N), 1);
    const gpuarr *pending = affine(x, 2);
    gpuarr *view = gpuarr_slice_axis(x, 0, 4, GPUARR_NONE, 1);
    write_line(x, 7, -1);
    assert_line(pending, 3, 2);
    assert_line(view, 5, 1);
    assert_line(affine(x, 2), 15, -2);

    /* The device has a copy by now, which must not be used again. */
    write_line(x, 0, 3);
    assert_line(affine(x, 2), 1, 6);
}
END_TEST

START_TEST(a_sole_owner_is_written_where_it_is)
{
    gpuarr_context *ctx = context_for(HOST);
    gpuarr *x = ramp(ctx, GPUARR_F32, N);
    const void *address = gpuarr_map(x);
    assert_ok(gpuarr_unmap(x));
    ck_assert_ptr_eq(gpuarr_map_writable(x), address);

    const gpuarr *too_soon = affine(x, 2);
    assert_error(gpuarr_to_host(x, floats, sizeof floats), GPUARR_ERROR_ARGUMENT,
                 "mapped for writing");
    assert_ok(gpuarr_unmap(x));
    assert_error(gpuarr_eval(too_soon), GPUARR_ERROR_ARGUMENT, "mapped for writing");
    assert_line(x, 0, 1);

    ck_assert_ptr_eq(gpuarr_map_writable(x), address);
    gpuarr_free(x);
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 0);
}
END_TEST

START_TEST(views_constants_scalars_and_empty_arrays_can_be_mapped)
{
    gpuarr_context *ctx = context_for(HOST);
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    gpuarr *backwards = gpuarr_slice_axis(x, 0, GPUARR_NONE, GPUARR_NONE, -1);
    assert_floats(gpuarr_map(backwards), N - 1, -1);
    assert_ok(gpuarr_unmap(backwards));
    write_line(backwards, 5, 5);
    assert_line(backwards, 5, 5);
    assert_line(x, 0, 1);

    gpuarr *sevens = gpuarr_full(ctx, 7, GPUARR_F32, SHAPE(N));
    assert_floats(gpuarr_map(sevens), 7, 0);
    assert_ok(gpuarr_unmap(sevens));
    write_line(sevens, 0, 1);
    assert_line(affine(sevens, 2), 1, 2);
    ck_assert(*(const double *)gpuarr_map(gpuarr_scalar(2.5)) == 2.5);

    gpuarr *empty = gpuarr_zeros(ctx, GPUARR_F32, SHAPE(3, 0));
    write_line(empty, 0, 0);
    assert_values(gpuarr_sum_axes(empty, AXES(1), false), 0, 0, 0);

    gpuarr *flags = gpuarr_zeros(ctx, GPUARR_BOOL, SHAPE(3));
    memcpy(gpuarr_map_writable(flags), (const uint8_t[]){2, 0, 255}, 3);
    assert_ok(gpuarr_unmap(flags));
    assert_values(gpuarr_sum(flags), 2);
}
END_TEST

/* The second time, the work is streamed. */
START_TEST(eval_into_takes_no_memory_on_the_host_and_keeps_nothing)
{
    gpuarr_context *ctx = context_for(_i);
    const gpuarr *y = affine(ramp(ctx, GPUARR_F32, N), 2);
    const gpuarr_device *host = gpuarr_host_device(ctx);
    const int64_t input = gpuarr_device_memory_used(host);
    floats[N] = -1;
    assert_ok(gpuarr_eval_into(y, floats, N * sizeof *floats));
    assert_floats(floats, 1, 2);

    assert_ok(gpuarr_set_memory_limit(ctx, N));
    assert_ok(gpuarr_eval_into(affine(gpuarr_arange(ctx, 0, N, 1, GPUARR_F32), 3), floats,
                               N * sizeof *floats));
    assert_floats(floats, 1, 3);
    ck_assert_int_eq(gpuarr_counter(ctx, "streamed_chunks") > 0, _i != HOST);
    ck_assert(floats[N] == -1);
    ck_assert_int_eq(gpuarr_device_memory_peak(host), input);

    memset(floats, 0, sizeof floats);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_line(y, 1, 2);
}
END_TEST

START_TEST(eval_into_takes_any_array_and_any_address)
{
    gpuarr_context *ctx = context_for(HOST);
    const gpuarr *x = ramp(ctx, GPUARR_F32, N);
    assert_ok(gpuarr_eval_into(x, floats, sizeof floats));
    assert_floats(floats, 0, 1);
    assert_ok(gpuarr_eval_into(GPUARR_EXPR(ctx, "(x + 1)[::-1]", x), floats, sizeof floats));
    assert_floats(floats, N, -1);
    assert_ok(gpuarr_eval_into(gpuarr_max(x), floats, sizeof *floats));
    ck_assert(floats[0] == N - 1 && floats[1] == N - 1);

    assert_ok(gpuarr_eval_into(affine(x, 2), (char *)floats + 1, N * sizeof *floats));
    memmove(floats, (char *)floats + 1, N * sizeof *floats);
    assert_floats(floats, 1, 2);
    assert_error(gpuarr_eval_into(x, floats, 5), GPUARR_ERROR_ARGUMENT, "eval_into", "room for 5");
    assert_error(gpuarr_eval_into(x, NULL, sizeof floats), GPUARR_ERROR_ARGUMENT, "NULL");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mapping");
    TCase *lending = test_scoped_case(suite, "lending");
    tcase_add_loop_test(lending, a_loan_is_read_in_place_and_returned_once_nothing_needs_it, 0,
                        2 * PLACES);
    tcase_add_loop_test(lending, a_loan_is_not_written_through_a_mapping, 0, PLACES);
    tcase_add_test(lending, a_refused_loan_is_not_returned_and_an_empty_one_is);

    TCase *mapping = test_scoped_case(suite, "mapping");
    tcase_add_loop_test(mapping, a_mapping_for_reading_outlasts_other_work, 0, PLACES);
    tcase_add_loop_test(mapping, a_write_changes_one_handle_and_no_pending_result, 0, PLACES);
    tcase_add_test(mapping, a_sole_owner_is_written_where_it_is);
    tcase_add_test(mapping, views_constants_scalars_and_empty_arrays_can_be_mapped);

    TCase *into = test_scoped_case(suite, "eval_into");
    tcase_add_loop_test(into, eval_into_takes_no_memory_on_the_host_and_keeps_nothing, 0, PLACES);
    tcase_add_test(into, eval_into_takes_any_array_and_any_address);
    return suite;
}
