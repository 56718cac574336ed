/* Who owns what: handles, scopes and contexts; and how errors travel. */
#include <stdio.h>
#include <string.h>

#include "harness/harness.h"
#include "harness/values.h"

enum {
    LENGTH = 1024,
    BYTES = 4 * LENGTH
};

static gpuarr_context *ctx;

static void open_context(void)
{
    ctx = test_context(TEST_HOST);
}

static gpuarr *new_array(void)
{
    return ramp(ctx, GPUARR_F32, LENGTH);
}

static int64_t live_arrays(void)
{
    return gpuarr_device_memory_used(gpuarr_host_device(ctx)) / BYTES;
}

static void close_context(void)
{
    ck_assert_int_eq(live_arrays(), 0);
    gpuarr_context_free(ctx);
}

START_TEST(a_scope_frees_all_but_its_survivor)
{
    gpuarr_scope *outer = gpuarr_scope_begin();
    new_array();
    gpuarr_scope *inner = gpuarr_scope_begin();
    new_array();
    gpuarr *survivor = new_array();
    gpuarr_free(new_array());
    gpuarr *kept = gpuarr_keep(new_array());
    ck_assert_int_eq(live_arrays(), 4);

    ck_assert_ptr_eq(gpuarr_scope_end(inner, survivor), survivor);
    ck_assert_int_eq(live_arrays(), 3);
    assert_line(survivor, 0, 1);
    ck_assert_ptr_null(gpuarr_scope_end(outer, NULL));
    ck_assert_int_eq(live_arrays(), 1);
    assert_line(kept, 0, 1);
    gpuarr_free(kept);
    ck_assert_str_eq(gpuarr_last_error(), "");
}
END_TEST

START_TEST(ending_a_scope_ends_those_inside)
{
    gpuarr_scope *outer = gpuarr_scope_begin();
    gpuarr_scope *inner = NULL;
    gpuarr *deepest = NULL;
    for (int depth = 0; depth < 1000; depth++) {
        inner = gpuarr_scope_begin();
        deepest = new_array();
    }
    ck_assert_ptr_eq(gpuarr_scope_end(outer, deepest), deepest);
    ck_assert_int_eq(live_arrays(), 1);
    assert_error(!gpuarr_scope_end(inner, deepest), GPUARR_ERROR_ARGUMENT, "scope_end");
    assert_error(!gpuarr_scope_end(outer, deepest), GPUARR_ERROR_ARGUMENT, "scope_end");
    assert_line(deepest, 0, 1);
    gpuarr_free(deepest);
}
END_TEST

/* A function may return its argument, which is not its scope's to pass on. */
START_TEST(a_survivor_from_outside_keeps_its_owner)
{
    gpuarr *unscoped = new_array();
    gpuarr_scope *outer = gpuarr_scope_begin();
    gpuarr *of_outer = new_array();
    gpuarr_scope *middle = gpuarr_scope_begin();
    ck_assert_ptr_eq(gpuarr_scope_end(gpuarr_scope_begin(), unscoped), unscoped);
    ck_assert_ptr_eq(gpuarr_scope_end(gpuarr_scope_begin(), of_outer), of_outer);
    gpuarr_scope_end(middle, NULL);
    ck_assert_int_eq(live_arrays(), 2);
    gpuarr_scope_end(outer, NULL);
    ck_assert_int_eq(live_arrays(), 1);
    gpuarr_free(unscoped);
}
END_TEST

static void meddle(int index, void *scope)
{
    (void)index;
    ck_assert_str_eq(gpuarr_last_error(), "");
    assert_error(!gpuarr_scope_end(scope, NULL), GPUARR_ERROR_ARGUMENT, "scope_end", "thread");
    gpuarr_scope *own = gpuarr_scope_begin();
    new_array();
    gpuarr_scope_end(own, NULL);
}

START_TEST(scopes_and_errors_belong_to_their_thread)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *refused = gpuarr_reshape(new_array(), SHAPE(7));
    test_in_threads(4, 0, meddle, scope);
    ck_assert_int_eq(live_arrays(), 1);
    assert_error(!refused, GPUARR_ERROR_SHAPE, "reshape");
    gpuarr_scope_end(scope, NULL);
}
END_TEST

START_TEST(assign_changes_one_handle)
{
    gpuarr *target = new_array();
    gpuarr *before = gpuarr_keep(target);
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_assign(target, target));
    assert_line(target, 0, 1);
    assert_ok(gpuarr_assign(target, gpuarr_neg(VECTOR(ctx, GPUARR_I64, 5, 6))));
    gpuarr_scope_end(scope, NULL);

    ck_assert_int_eq(gpuarr_dtype_of(target), GPUARR_I64);
    assert_values(target, -5, -6);
    assert_line(before, 0, 1);
    assert_error(gpuarr_assign(target, NULL), GPUARR_ERROR_ARGUMENT, "assign");
    assert_values(target, -5, -6);
    gpuarr_free(target);
    gpuarr_free(before);
}
END_TEST

START_TEST(arrays_keep_their_context_alive)
{
    gpuarr_context *brief = test_context((test_backend)_i);
    gpuarr *x = ramp(brief, GPUARR_F32, LENGTH);
    gpuarr *y = affine(x, 2);
    assert_ok(gpuarr_eval(y));
    gpuarr_context_free(brief);
    gpuarr_free(x);
    gpuarr *z = affine(y, 3);
    gpuarr_free(y);
    assert_line(z, 4, 6);
    gpuarr_free(z);

    gpuarr_context_free(NULL);
    gpuarr_context_free(gpuarr_default_context());
    assert_ok(gpuarr_sync(gpuarr_default_context()));
}
END_TEST

START_TEST(contexts_do_not_mix_but_share_scalars)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *a = new_array();
    const gpuarr *b = ramp(gpuarr_default_context(), GPUARR_F32, LENGTH);
    const gpuarr_status status = GPUARR_ERROR_ARGUMENT;
    assert_error(!gpuarr_add(a, b), status, "add", "context");
    assert_error(!gpuarr_where(a, a, b), status, "where", "context");
    assert_error(!gpuarr_dot(a, b), status, "dot", "context");
    assert_error(gpuarr_assign(a, b), status, "assign", "context");
    assert_error(gpuarr_eval_many(2, (const gpuarr *[]){a, b}), status, "eval", "context");

    const gpuarr *two = gpuarr_sqrt(gpuarr_scalar(4));
    assert_ok(gpuarr_eval_many(2, (const gpuarr *[]){two, a}));
    assert_line(gpuarr_mul(a, two), 0, 2);
    assert_line(gpuarr_mul(two, b), 0, 2);
    gpuarr_scope_end(scope, NULL);
}
END_TEST

static int operations_that_take_null(const gpuarr *good)
{
    int taken = 0;
    for (int i = 0; i < operation_count; i++) {
        for (int bad = 0; bad < operations[i].arity; bad++) {
            const gpuarr *operands[3] = {good, good, good};
            operands[bad] = NULL;
            taken += operations[i].call(operands) != NULL;
        }
    }
    for (int i = 0; i < reduction_count; i++) {
        const reduction *op = &reductions[i];
        taken += op->of_all(NULL) || (op->of_axes ? op->of_axes(NULL, AXES(0), false)
                                                  : op->with_ddof(NULL, AXES(0), false, 0));
    }
    return taken;
}

START_TEST(null_passes_the_first_error_on)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *good = new_array();
    ck_assert_ptr_null(gpuarr_reshape(good, SHAPE(7)));
    char first[256];
    snprintf(first, sizeof first, "%s", gpuarr_last_error());

    ck_assert_int_eq(operations_that_take_null(good), 0);
    const int64_t one = 1;
    const void *const results[] = {
        gpuarr_keep(NULL),
        gpuarr_astype(NULL, GPUARR_F32),
        gpuarr_reshape(NULL, 1, &one),
        gpuarr_transpose(NULL),
        gpuarr_transpose_axes(NULL, AXES(0)),
        gpuarr_slice(NULL, 1, &one, &one, &one),
        gpuarr_slice_axis(NULL, 0, 0, 1, 1),
        gpuarr_slice_at(NULL, 0, 0),
        gpuarr_broadcast_to(NULL, 1, &one),
        gpuarr_matmul(good, NULL),
        gpuarr_dot(NULL, good),
        gpuarr_shape(NULL),
        gpuarr_from_host(NULL, &one, GPUARR_I64, 0, NULL),
        gpuarr_zeros(NULL, GPUARR_F32, 0, NULL),
        gpuarr_full(NULL, 1, GPUARR_F32, 0, NULL),
        gpuarr_arange(NULL, 0, 1, 1, GPUARR_F32),
        gpuarr_arange_int(NULL, 0, 1, 1, GPUARR_I32),
        gpuarr_device_at(NULL, 0),
        gpuarr_preferred_device(NULL),
        gpuarr_host_device(NULL),
        gpuarr_device_name(NULL),
        gpuarr_device_vendor(NULL),
        gpuarr_device_platform(NULL),
        gpuarr_device_driver(NULL),
    };
    for (int i = 0; i < COUNT_OF(results); i++)
        ck_assert_msg(!results[i], "call %d gave a result", i);

    double real = 0;
    int64_t integer = 0;
    const gpuarr_status statuses[] = {
        gpuarr_eval(NULL),
        gpuarr_eval_many(2, (const gpuarr *[]){good, NULL}),
        gpuarr_to_host(NULL, &real, sizeof real),
        gpuarr_item(NULL, &real),
        gpuarr_item_int(NULL, &integer),
        gpuarr_assign(NULL, good),
        gpuarr_assign(good, NULL),
        gpuarr_sync(NULL),
        gpuarr_trim(NULL),
        gpuarr_configure(NULL, "policy", "host"),
        gpuarr_set_policy(NULL, GPUARR_POLICY_HOST),
        gpuarr_set_devices(NULL, ""),
        gpuarr_set_threads(NULL, 1),
        gpuarr_set_cache_dir(NULL, ""),
        gpuarr_set_memory_limit(NULL, 0),
        gpuarr_set_matmul_kernel(NULL, GPUARR_MATMUL_AUTO),
        gpuarr_device_set_threshold(NULL, "all", 0, 0),
        gpuarr_device_get_threshold(NULL, "reduce", &integer, &integer),
    };
    for (int i = 0; i < COUNT_OF(statuses); i++)
        ck_assert_msg(statuses[i] == GPUARR_ERROR_SHAPE, "call %d gave %d", i, statuses[i]);

    const int64_t answers[] = {
        gpuarr_ndim(NULL),
        gpuarr_size(NULL),
        gpuarr_nbytes(NULL),
        gpuarr_dtype_of(NULL),
        gpuarr_get_policy(NULL),
        gpuarr_get_threads(NULL),
        gpuarr_counter(NULL, "spills"),
        gpuarr_device_count(NULL),
        gpuarr_device_type_of(NULL),
        gpuarr_device_memory(NULL),
        gpuarr_device_compute_units(NULL),
        gpuarr_device_memory_used(NULL),
        gpuarr_device_memory_pooled(NULL),
    };
    for (int i = 0; i < COUNT_OF(answers); i++)
        ck_assert_msg(answers[i] == -1, "call %d gave %lld", i, (long long)answers[i]);

    gpuarr_free(NULL);
    assert_line(affine(good, 2), 1, 2);
    gpuarr_scope_end(scope, NULL);
    ck_assert_str_eq(gpuarr_last_error(), first);
}
END_TEST

START_TEST(null_without_an_error_is_one)
{
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
    assert_error(!gpuarr_sin(NULL), GPUARR_ERROR_ARGUMENT, "sin", "NULL");
    ck_assert_str_eq(gpuarr_last_error(), "");
    assert_error(gpuarr_eval_many(1, NULL), GPUARR_ERROR_ARGUMENT, "eval", "NULL");
    assert_error(gpuarr_eval_many(-1, &(const gpuarr *){NULL}), GPUARR_ERROR_ARGUMENT, "eval");
    assert_ok(gpuarr_eval_many(0, NULL));
}
END_TEST

START_TEST(the_version_is_the_headers)
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", GPUARR_VERSION_MAJOR, GPUARR_VERSION_MINOR,
             GPUARR_VERSION_PATCH);
    ck_assert_str_eq(gpuarr_version(), version);
}
END_TEST

START_TEST(a_scope_forces_where_its_work_runs_whenever_that_is)
{
    gpuarr_context *own = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_policy(own, GPUARR_POLICY_HOST));
    const gpuarr *x = ramp(own, GPUARR_F32, 1000);
    gpuarr_scope *outer = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_policy(outer, GPUARR_POLICY_DEVICE));
    const gpuarr *first = affine(x, 2);
    gpuarr_scope *inner = gpuarr_scope_begin();
    assert_error(gpuarr_scope_force_policy(outer, GPUARR_POLICY_HOST), GPUARR_ERROR_ARGUMENT,
                 "innermost");
    assert_error(gpuarr_scope_force_policy(inner, (gpuarr_policy)99), GPUARR_ERROR_ARGUMENT, "99");
    assert_ok(gpuarr_scope_force_device(inner, gpuarr_host_device(own)));
    const gpuarr *second = gpuarr_scope_end(inner, affine(first, 2));
    const gpuarr *third = gpuarr_scope_end(outer, affine(second, 2));
    const gpuarr *fourth = affine(third, 2);
    ck_assert_int_eq(gpuarr_counter(own, "devices_started"), 0);

    assert_line(fourth, 15, 16);
    ck_assert_int_eq(gpuarr_counter(own, "device_launches"), 2);
    ck_assert_int_eq(gpuarr_counter(own, "host_launches"), 2);
}
END_TEST

static void compute_on_own_thread(int index, void *own)
{
    (void)index;
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_line(affine(ramp(own, GPUARR_F32, 1000), 2), 1, 2);
    gpuarr_scope_end(scope, NULL);
}

START_TEST(a_forced_device_is_strict_and_binds_only_its_thread_and_context)
{
    gpuarr_context *own = test_own(test_context(TEST_HOST));
    gpuarr_context *other = test_own(test_context(TEST_HOST));
    assert_ok(gpuarr_set_memory_limit(own, 1));
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_device(scope, gpuarr_preferred_device(own)));
    assert_error(gpuarr_eval(affine(ramp(own, GPUARR_F32, 1000), 2)), GPUARR_ERROR_MEMORY, "limit");
    test_in_threads(1, 0, compute_on_own_thread, own);
    compute_on_own_thread(0, other);
    gpuarr_scope_end(scope, NULL);
    ck_assert_int_eq(gpuarr_counter(own, "host_launches"), 1);
    ck_assert_int_eq(gpuarr_counter(other, "host_launches"), 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("handles");
    TCase *handles = test_case(suite, "handles");
    tcase_add_checked_fixture(handles, open_context, close_context);
    tcase_add_test(handles, a_scope_frees_all_but_its_survivor);
    tcase_add_test(handles, ending_a_scope_ends_those_inside);
    tcase_add_test(handles, a_survivor_from_outside_keeps_its_owner);
    tcase_add_test(handles, scopes_and_errors_belong_to_their_thread);
    tcase_add_test(handles, assign_changes_one_handle);
    tcase_add_loop_test(handles, arrays_keep_their_context_alive, TEST_HOST, TEST_BACKENDS);
    tcase_add_test(handles, contexts_do_not_mix_but_share_scalars);
    tcase_add_test(handles, null_passes_the_first_error_on);
    tcase_add_test(handles, null_without_an_error_is_one);
    tcase_add_test(handles, the_version_is_the_headers);

    TCase *forced = test_scoped_case(suite, "forced scopes");
    tcase_add_test(forced, a_scope_forces_where_its_work_runs_whenever_that_is);
    tcase_add_test(forced, a_forced_device_is_strict_and_binds_only_its_thread_and_context);
    return suite;
}
