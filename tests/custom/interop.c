/* Sharing queues and buffers with the user's own OpenCL code. */
#include <gpuarr/opencl.h>
#include <stdlib.h>
#include <string.h>

#include "../support/driver.h"
#include "suite.h"

enum {
    COUNT = 64
};

/* What a user has made without gpuarr. */
typedef struct own {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
} own;

static own open_own(cl_command_queue_properties properties)
{
    own made = {gpuarr_device_cl_id(gpuarr_preferred_device(test_own(gpuarr_context_new()))), NULL,
                NULL};
    made.context = clCreateContext(NULL, 1, &made.id, NULL, NULL, NULL);
    made.queue = clCreateCommandQueue(made.context, made.id, properties, NULL);
    return made;
}

static void close_own(own made)
{
    clReleaseCommandQueue(made.queue);
    clReleaseContext(made.context);
}

static gpuarr_context *device_context(bool zero_copy)
{
    gpuarr_context *ctx = test_own(test_context(TEST_CPU_SHAPE));
    assert_ok(gpuarr_set_zero_copy(ctx, zero_copy));
    return ctx;
}

static void count_up(int *values)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
}

static cl_mem counting_buffer(cl_context context, cl_mem_flags flags)
{
    int values[COUNT];
    count_up(values);
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

static void assert_multiples(const int *values, int factor)
{
    for (int i = 0; i < COUNT; i++)
        if (values[i] != factor * i)
            ck_abort_msg("element %d is %d, not %d", i, values[i], factor * i);
}

static void assert_array(const gpuarr *a, int factor)
{
    int values[COUNT];
    assert_ok(gpuarr_to_host(a, values, sizeof values));
    assert_multiples(values, factor);
}

static void assert_buffer(cl_command_queue queue, cl_mem buffer, int factor)
{
    int values[COUNT];
    ck_assert_msg(buffer, "%s", gpuarr_last_error());
    ck_assert_int_eq(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL),
        CL_SUCCESS);
    assert_multiples(values, factor);
}

static cl_uint references_of(cl_mem buffer)
{
    cl_uint count = 0;
    clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}

START_TEST(an_adopted_queue_keeps_both_sides_in_order)
{
    const own user = open_own(0);
    setenv("GPUARR_DEVICE", "none", 1);
    gpuarr_context *ctx = gpuarr_context_from_cl_queue(user.queue);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE));
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    ck_assert_int_eq(gpuarr_device_count(ctx), 1);
    ck_assert_ptr_eq(gpuarr_device_cl_id(device), user.id);
    ck_assert_ptr_eq(gpuarr_device_cl_context(device), user.context);
    ck_assert_ptr_eq(gpuarr_device_cl_queue(device), user.queue);

    /* The user's copy cannot start until gpuarr's work is queued behind it. Other drivers than PoCL
     * may wait for the queue when they flush it or load a kernel. */
    cl_mem from = counting_buffer(user.context, CL_MEM_READ_ONLY);
    cl_mem buffer = clCreateBuffer(user.context, CL_MEM_READ_WRITE, sizeof(int[COUNT]), NULL, NULL);
    cl_event gate = clCreateUserEvent(user.context, NULL);
    const bool is_gated = strstr(gpuarr_device_platform(device), "Portable Computing Language");
    clEnqueueCopyBuffer(user.queue, from, buffer, 0, 0, sizeof(int[COUNT]), is_gated,
                        is_gated ? &gate : NULL, NULL);
    const gpuarr *x = gpuarr_from_cl_mem(device, buffer, GPUARR_I32, SHAPE(COUNT));
    gpuarr *y = gpuarr_add(x, x);
    cl_mem doubled = gpuarr_map_cl_mem(y, device);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_buffer(user.queue, doubled, 2);
    assert_ok(gpuarr_unmap(y));
    ck_assert_int_eq(
        gpuarr_counter(ctx, "bytes_uploaded") + gpuarr_counter(ctx, "bytes_downloaded"), 0);

    /* The arrays keep all this alive. */
    clReleaseEvent(gate);
    clReleaseMemObject(from);
    clReleaseMemObject(buffer);
    close_own(user);
    assert_ok(axpy(shared_kernel("axpy"), y, 3, x));
    assert_ok(gpuarr_eval(y));
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 2);
    gpuarr_context_free(ctx);
    assert_array(y, 5);
}
END_TEST

START_TEST(a_users_buffer_is_never_written_and_is_given_back)
{
    gpuarr_context *ctx = device_context(_i);
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    cl_command_queue queue = gpuarr_device_cl_queue(device);
    cl_mem buffer = counting_buffer(gpuarr_device_cl_context(device), CL_MEM_READ_WRITE);
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *x = gpuarr_from_cl_mem(device, buffer, GPUARR_I32, SHAPE(COUNT));
    const gpuarr *doubled = gpuarr_add(x, x);
    gpuarr_free(x);
    assert_array(doubled, 2);

    x = gpuarr_from_cl_mem(device, buffer, GPUARR_I32, SHAPE(COUNT));
    assert_ok(axpy(shared_kernel("axpy"), x, 1, doubled));
    assert_array(x, 3);

    x = gpuarr_from_cl_mem(device, buffer, GPUARR_I32, SHAPE(COUNT));
    cl_mem copy = gpuarr_map_cl_mem_writable(x, device);
    ck_assert_ptr_ne(copy, buffer);
    assert_buffer(queue, copy, 1);

    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    assert_array(gpuarr_neg(gpuarr_from_cl_mem(device, buffer, GPUARR_I32, SHAPE(COUNT))), -1);
    ck_assert_int_eq(gpuarr_size(gpuarr_from_cl_mem(device, buffer, GPUARR_F64, SHAPE(0))), 0);
    gpuarr_scope_end(scope, NULL);
    assert_buffer(queue, buffer, 1);
    assert_ok(gpuarr_sync(ctx));
    /* Mesa's kernels hold on to their last arguments. */
    ck_assert(references_of(buffer) == 1 || real_device.is_llvmpipe);
    clReleaseMemObject(buffer);
}
END_TEST

START_TEST(unaligned_and_hidden_buffers_work_too)
{
    gpuarr_context *ctx = device_context(_i);
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    cl_context context = gpuarr_device_cl_context(device);
    static _Alignas(64) int memory[COUNT + 1];
    count_up(memory + 1);
    const cl_mem buffers[] = {
        clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof(int[COUNT]), memory + 1, NULL),
        counting_buffer(context, CL_MEM_HOST_NO_ACCESS),
    };
    for (int i = 0; i < COUNT_OF(buffers); i++) {
        const gpuarr *x = gpuarr_from_cl_mem(device, buffers[i], GPUARR_I32, SHAPE(COUNT));
        clReleaseMemObject(buffers[i]);
        assert_array(gpuarr_add(x, x), 2);
        assert_array(x, 1);
    }
}
END_TEST

START_TEST(writing_to_a_mapped_buffer_changes_only_its_handle)
{
    gpuarr_context *ctx = device_context(_i);
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    cl_command_queue queue = gpuarr_device_cl_queue(device);
    int values[COUNT];
    count_up(values);
    gpuarr *x = integers(ctx, COUNT, values);
    const gpuarr *pending = gpuarr_add(x, x);
    cl_mem buffer = gpuarr_map_cl_mem_writable(x, device);
    assert_buffer(queue, buffer, 1);
    clEnqueueFillBuffer(queue, buffer, &(int){0}, sizeof(int), 0, sizeof values, 0, NULL, NULL);
    assert_error(gpuarr_eval(gpuarr_add(x, x)) != GPUARR_OK, GPUARR_ERROR_ARGUMENT,
                 "mapped for writing");
    assert_ok(gpuarr_unmap(x));
    assert_array(x, 0);
    assert_array(pending, 2);

    /* Now it is the sole owner, and the host has seen the old value. */
    ck_assert(gpuarr_map(x));
    assert_ok(gpuarr_unmap(x));
    ck_assert_ptr_eq(gpuarr_map_cl_mem_writable(x, device), buffer);
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    assert_ok(gpuarr_unmap(x));
    assert_array(x, 1);
}
END_TEST

START_TEST(a_mapped_buffer_is_dense_and_is_not_spilled)
{
    gpuarr_context *ctx = device_context(false);
    assert_ok(gpuarr_set_policy(ctx, GPUARR_POLICY_HOST));
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    const gpuarr *ramp = gpuarr_arange_int(ctx, 0, 3 * COUNT, 1, GPUARR_I32);
    gpuarr *thirds = gpuarr_slice_axis(ramp, 0, 0, 3 * COUNT, 3);
    cl_mem buffer = gpuarr_map_cl_mem(thirds, device);
    assert_ok(gpuarr_device_set_memory_limit(device, 1));
    ck_assert_int_eq(gpuarr_counter(ctx, "spills"), 0);
    assert_buffer(gpuarr_device_cl_queue(device), buffer, 3);
}
END_TEST

START_TEST(unfit_queues_and_buffers_are_refused)
{
    assert_error(!gpuarr_context_from_cl_queue(NULL), GPUARR_ERROR_ARGUMENT,
                 "context_from_cl_queue: the queue is not valid");
    const own user = open_own(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    assert_error(!gpuarr_context_from_cl_queue(user.queue), GPUARR_ERROR_ARGUMENT,
                 user.queue ? "in order" : "not valid");

    gpuarr_context *ctx = device_context(false);
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    cl_context context = gpuarr_device_cl_context(device);
    const struct {
        cl_mem buffer;
        gpuarr_status status;
        const char *cause;
    } cases[] = {
        {NULL, GPUARR_ERROR_ARGUMENT, "not a buffer"},
        {counting_buffer(user.context, 0), GPUARR_ERROR_ARGUMENT, "another OpenCL context"},
        {counting_buffer(context, CL_MEM_WRITE_ONLY), GPUARR_ERROR_ARGUMENT, "write-only"},
        {counting_buffer(context, 0), GPUARR_ERROR_SHAPE,
         "takes 512 bytes, but the buffer has 256"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_error(!gpuarr_from_cl_mem(device, cases[i].buffer, GPUARR_I64, SHAPE(COUNT)),
                     cases[i].status, "from_cl_mem: ", cases[i].cause);
        if (cases[i].buffer)
            clReleaseMemObject(cases[i].buffer);
    }
    close_own(user);

    assert_error(!gpuarr_device_cl_queue(gpuarr_host_device(ctx)), GPUARR_ERROR_ARGUMENT,
                 "the host is not an OpenCL device");
    assert_error(!gpuarr_map_cl_mem(integers(device_context(false), LIST(1)), device),
                 GPUARR_ERROR_ARGUMENT, "different contexts");
}
END_TEST

void add_interop_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "interop");
    tcase_add_test(tcase, an_adopted_queue_keeps_both_sides_in_order);
    tcase_add_loop_test(tcase, a_users_buffer_is_never_written_and_is_given_back, 0, 2);
    tcase_add_loop_test(tcase, unaligned_and_hidden_buffers_work_too, 0, 2);
    tcase_add_loop_test(tcase, writing_to_a_mapped_buffer_changes_only_its_handle, 0, 2);
    tcase_add_test(tcase, a_mapped_buffer_is_dense_and_is_not_spilled);
    tcase_add_test(tcase, unfit_queues_and_buffers_are_refused);
}
