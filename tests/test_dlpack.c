/* DLPack: what a tensor says, that memory is shared, and when deleters are called. */
#include <dlpack/dlpack.h>
#include <gpuarr/opencl.h>
#include <string.h>

#include "support/support.h"

static const DLDataType int32_type = {kDLInt, 32, 1};
static int32_t numbers[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
static int64_t two_by_three[] = {2, 3};
static int deletions;

static void count_deletion(DLManagedTensor *tensor)
{
    (void)tensor;
    deletions++;
}

static DLManagedTensor matrix_at(void *data, int64_t *strides, uint64_t byte_offset)
{
    return (DLManagedTensor){{data, {kDLCPU, 0}, 2, int32_type, two_by_three, strides, byte_offset},
                             NULL,
                             count_deletion};
}

static void assert_six(const gpuarr *a, const int32_t expected[6])
{
    int32_t got[6] = {0};
    assert_ok(gpuarr_to_host(a, got, sizeof got));
    ck_assert_mem_eq(got, expected, sizeof got);
}

static struct {
    int64_t strides[2];
    int first;
    int32_t values[6];
} views[] = {
    {{3, 1}, 0, {0, 1, 2, 3, 4, 5}},  {{3, 1}, 5, {5, 6, 7, 8, 9, 10}},
    {{1, 4}, 1, {1, 5, 9, 2, 6, 10}}, {{-6, -2}, 11, {11, 9, 7, 5, 3, 1}},
    {{0, 1}, 2, {2, 3, 4, 2, 3, 4}},
};

START_TEST(host_memory_goes_in_and_out_in_place)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    DLManagedTensor tensor = matrix_at(numbers, _i ? views[_i].strides : NULL,
                                       (uint64_t)views[_i].first * sizeof *numbers);
    gpuarr *a = gpuarr_from_dlpack(ctx, &tensor);
    DLManagedTensor *out = gpuarr_to_dlpack(a);
    ck_assert_msg(out, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
    assert_six(a, views[_i].values);
    gpuarr *pending = gpuarr_neg(a);
    gpuarr_free(a);

    const DLTensor *said = &out->dl_tensor;
    ck_assert_ptr_eq(said->data, numbers + views[_i].first);
    ck_assert(said->byte_offset == 0 && said->ndim == 2 && said->device.device_type == kDLCPU);
    ck_assert_mem_eq(said->shape, two_by_three, sizeof two_by_three);
    ck_assert_mem_eq(said->strides, views[_i].strides, sizeof views[_i].strides);
    out->deleter(out);
    ck_assert_int_eq(deletions, 0);
    assert_ok(gpuarr_eval(pending));
    ck_assert_int_eq(deletions, 1);
    for (int i = 0; i < COUNT_OF(numbers); i++)
        ck_assert_int_eq(numbers[i], i);
}
END_TEST

START_TEST(buffers_go_in_and_out_in_place)
{
    gpuarr_context *ctx = test_own(test_context(TEST_CPU_SHAPE));
    gpuarr_device *device = gpuarr_preferred_device(ctx);
    cl_mem buffer = clCreateBuffer(gpuarr_device_cl_context(device), CL_MEM_COPY_HOST_PTR,
                                   sizeof numbers, numbers, NULL);
    for (int i = 0; i < COUNT_OF(views); i++) {
        const uint64_t offset = (uint64_t)views[i].first * sizeof *numbers;
        DLManagedTensor tensor = matrix_at(buffer, views[i].strides, offset);
        tensor.dl_tensor.device = (DLDevice){kDLOpenCL, 77};
        gpuarr *a = gpuarr_from_dlpack(ctx, &tensor);
        ck_assert_msg(gpuarr_is_on(a, device), "%s", gpuarr_last_error());
        DLManagedTensor *out = gpuarr_to_dlpack_on(a, device);
        gpuarr_free(a);
        ck_assert_ptr_eq(out->dl_tensor.data, buffer);
        ck_assert(out->dl_tensor.byte_offset == offset);
        ck_assert_int_eq(out->dl_tensor.device.device_type, kDLOpenCL);

        /* Here one of gpuarr's deleters is called by gpuarr. */
        gpuarr *again = gpuarr_from_dlpack(ctx, out);
        if (i < 3)
            assert_six(again, views[i].values);
        ck_assert_int_eq(deletions, i);
        gpuarr_free(again);
        ck_assert_int_eq(deletions, i + 1);
    }
    ck_assert_int_eq(gpuarr_counter(ctx, "bytes_uploaded"), 0);

    DLManagedTensor tensor = matrix_at(buffer, NULL, 7 * sizeof *numbers);
    tensor.dl_tensor.device.device_type = kDLOpenCL;
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_SHAPE, "from_dlpack", "52", "48");
    tensor.dl_tensor.byte_offset = 2;
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_ARGUMENT, "offset of 2 bytes");
    tensor.dl_tensor.byte_offset = 0;
    tensor.dl_tensor.strides = (int64_t[]){-3, 1};
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_ARGUMENT, "outside the buffer");
    gpuarr_context *hostbound = test_own(gpuarr_context_new());
    assert_ok(gpuarr_set_devices(hostbound, "none"));
    assert_error(!gpuarr_from_dlpack(hostbound, &tensor), GPUARR_ERROR_ARGUMENT, "OpenCL context");
    ck_assert_int_eq(deletions, COUNT_OF(views));
    clReleaseMemObject(buffer);
}
END_TEST

START_TEST(an_export_keeps_its_value)
{
    gpuarr_context *ctx = test_context(_i);
    gpuarr_device *place =
        test_is_device(_i) ? gpuarr_preferred_device(ctx) : gpuarr_host_device(ctx);
    gpuarr *source = gpuarr_from_host(ctx, numbers, GPUARR_I32, SHAPE(6));
    gpuarr *a = gpuarr_neg(source);
    gpuarr_free(source);
    DLManagedTensor *out = gpuarr_to_dlpack_on(a, place);
    ck_assert_msg(out, "%s", gpuarr_last_error());

    /* But for the export, this would be done in place. */
    const test_counters before = test_counters_of(ctx);
    gpuarr *next = gpuarr_neg(a);
    gpuarr_free(a);
    assert_six(next, numbers);
    test_assert_ran_on(&before, _i);
    assert_delta(&before, "updates_in_place", 0);
    gpuarr_free(next);
    cl_command_queue queue = test_is_device(_i) ? gpuarr_device_cl_queue(place) : NULL;
    gpuarr_context_free(ctx);

    int32_t got[6] = {0};
    if (queue)
        ck_assert_int_eq(clEnqueueReadBuffer(queue, out->dl_tensor.data, CL_TRUE, 0, sizeof got,
                                             got, 0, NULL, NULL),
                         CL_SUCCESS);
    else
        memcpy(got, out->dl_tensor.data, sizeof got);
    ck_assert(memcmp(got, ((const int32_t[]){0, -1, -2, -3, -4, -5}), sizeof got) == 0);
    out->deleter(out);
}
END_TEST

START_TEST(every_type_has_its_code)
{
    static const DLDataType types[] = {
        [GPUARR_BOOL] = {6, 8, 1}, [GPUARR_I8] = {0, 8, 1},     [GPUARR_I16] = {0, 16, 1},
        [GPUARR_I32] = {0, 32, 1}, [GPUARR_I64] = {0, 64, 1},   [GPUARR_U8] = {1, 8, 1},
        [GPUARR_U16] = {1, 16, 1}, [GPUARR_U32] = {1, 32, 1},   [GPUARR_U64] = {1, 64, 1},
        [GPUARR_F16] = {2, 16, 1}, [GPUARR_F32] = {2, 32, 1},   [GPUARR_F64] = {2, 64, 1},
        [GPUARR_C64] = {5, 64, 1}, [GPUARR_C128] = {5, 128, 1},
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (gpuarr_dtype dtype = 0; dtype < COUNT_OF(types); dtype++) {
        const int rank = (int)dtype % 3; /* 0-d, 1-d and empty in turn */
        DLManagedTensor *out =
            gpuarr_to_dlpack(gpuarr_ones(ctx, dtype, rank, (const int64_t[]){4, 0}));
        ck_assert_msg(out, "%s", gpuarr_last_error());
        ck_assert_mem_eq(&out->dl_tensor.dtype, &types[dtype], sizeof *types);
        const gpuarr *back = gpuarr_from_dlpack(ctx, out);
        ck_assert_int_eq(gpuarr_dtype_of(back), dtype);
        ck_assert_int_eq(gpuarr_ndim(back), rank);
        int64_t ones = -1;
        assert_ok(gpuarr_item_int(GPUARR_EXPR(ctx, "sum(back == 1)", back), &ones));
        ck_assert_int_eq(ones, ((const int[]){1, 4, 0})[rank]);
    }
}
END_TEST

START_TEST(awkward_memory_is_copied)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    _Alignas(int32_t) char bytes[1 + sizeof numbers];
    memcpy(bytes + 1, numbers, sizeof numbers);
    DLManagedTensor tensor = matrix_at(bytes, views[2].strides, 1 + sizeof *numbers);
    tensor.deleter = NULL;
    gpuarr *a = gpuarr_from_dlpack(ctx, &tensor);
    assert_six(a, views[2].values);
    gpuarr_free(a);

    tensor = matrix_at((uint8_t[]){0, 1, 2, 255, 0, 7}, NULL, 0);
    tensor.dl_tensor.dtype = (DLDataType){6, 8, 1};
    a = gpuarr_from_dlpack(ctx, &tensor);
    assert_six(gpuarr_astype(a, GPUARR_I32), (const int32_t[]){0, 1, 1, 1, 0, 1});
    gpuarr_free(a);
    ck_assert_int_eq(deletions, 1);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
}
END_TEST

START_TEST(a_refused_tensor_stays_the_callers)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    DLManagedTensor tensor = matrix_at(NULL, NULL, 0);
    DLTensor *fields = &tensor.dl_tensor;
    assert_error(!gpuarr_from_dlpack(ctx, NULL), GPUARR_ERROR_ARGUMENT, "from_dlpack", "NULL");
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_ARGUMENT, "the data is NULL");
    fields->data = numbers;
    fields->device.device_type = kDLCUDA;
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_DEVICE,
                 "from_dlpack: device type 2");
    fields->strides = (int64_t[]){1, INT64_MIN};
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_LIMIT, "axis 1", "(2, 3)");
    fields->ndim = 33;
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_LIMIT, "from_dlpack", "33");
    fields->dtype = (DLDataType){kDLBfloat, 16, 1};
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_TYPE, "code 4, 16 bits");
    fields->dtype = (DLDataType){kDLFloat, 32, 4};
    assert_error(!gpuarr_from_dlpack(ctx, &tensor), GPUARR_ERROR_TYPE, "4 lanes");
    ck_assert_int_eq(deletions, 0);
}
END_TEST

START_TEST(what_cannot_be_read_is_not_exported)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const gpuarr *a = gpuarr_from_host(ctx, numbers, GPUARR_I32, SHAPE(12));
    assert_error(!gpuarr_to_dlpack_on(a, NULL), GPUARR_ERROR_ARGUMENT, "to_dlpack", "NULL");
    assert_error(!gpuarr_to_dlpack_on(a, gpuarr_host_device(test_own(gpuarr_context_new()))),
                 GPUARR_ERROR_ARGUMENT, "to_dlpack", "different contexts");
    assert_error(!gpuarr_to_dlpack(gpuarr_take(a, gpuarr_add(a, a))), GPUARR_ERROR_SHAPE,
                 "to_dlpack", "out of range");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("dlpack");
    TCase *tensors = test_scoped_case(suite, "tensors");
    tcase_add_loop_test(tensors, host_memory_goes_in_and_out_in_place, 0, COUNT_OF(views));
    tcase_add_test(tensors, buffers_go_in_and_out_in_place);
    tcase_add_loop_test(tensors, an_export_keeps_its_value, TEST_HOST, TEST_GPU_SHAPE);
    tcase_add_test(tensors, every_type_has_its_code);
    tcase_add_test(tensors, awkward_memory_is_copied);
    tcase_add_test(tensors, a_refused_tensor_stays_the_callers);
    tcase_add_test(tensors, what_cannot_be_read_is_not_exported);
    return suite;
}
