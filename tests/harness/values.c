/* Moving values between arrays and the reference's numbers. */
#include "values.h"

#include <stdlib.h>

gpuarr *vector_of(gpuarr_context *ctx, gpuarr_dtype dtype, int64_t count, const number *values)
{
    void *data = test_alloc(count, number_types[dtype].size);
    for (int64_t i = 0; i < count; i++)
        number_types[dtype].store(data, i, values ? values[i] : i);
    gpuarr *a = gpuarr_from_host(ctx, data, dtype, 1, &count);
    free(data);
    ck_assert_msg(a, "%s", gpuarr_last_error());
    return a;
}

gpuarr *ramp(gpuarr_context *ctx, gpuarr_dtype dtype, int64_t count)
{
    return vector_of(ctx, dtype, count, NULL);
}

static number *read_values(const char *file, int line, const gpuarr *a)
{
    const int64_t bytes = a ? gpuarr_nbytes(a) : 0;
    void *data = test_alloc(bytes, 1);
    if (gpuarr_to_host(a, data, (size_t)bytes) != GPUARR_OK)
        ck_abort_msg("%s:%d: %s", file, line, gpuarr_last_error());
    const int64_t count = gpuarr_size(a);
    const number_type *type = &number_types[gpuarr_dtype_of(a)];
    number *values = test_alloc(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = type->load(data, i);
    free(data);
    return values;
}

number *values_of(const gpuarr *a)
{
    return read_values(__FILE__, __LINE__, a);
}

number value_of(const gpuarr *a)
{
    number *values = values_of(a);
    const number value = values[0];
    free(values);
    ck_assert_int_eq(gpuarr_size(a), 1);
    return value;
}

static void check_element(const char *file, int line, int64_t index, number got, number wanted)
{
    if (!number_matches(got, wanted, 0, GPUARR_F64))
        ck_abort_msg("%s:%d: element %lld is %.20Lg, not %.20Lg", file, line, (long long)index, got,
                     wanted);
}

void check_values(const char *file, int line, const gpuarr *a, int64_t count, const number *values)
{
    number *got = read_values(file, line, a);
    ck_assert_msg(gpuarr_size(a) == count, "%s:%d: there are %lld elements, not %lld", file, line,
                  (long long)gpuarr_size(a), (long long)count);
    const gpuarr_dtype dtype = gpuarr_dtype_of(a);
    for (int64_t i = 0; i < count; i++)
        check_element(file, line, i, got[i],
                      is_real(dtype) ? number_cast(values[i], dtype, dtype) : values[i]);
    free(got);
}

void check_line(const char *file, int line, const gpuarr *a, number first, number step)
{
    number *got = read_values(file, line, a);
    const int64_t count = gpuarr_size(a);
    ck_assert_msg(count > 0, "%s:%d: the array is empty", file, line);
    for (int64_t i = 0; i < count; i++)
        check_element(file, line, i, got[i], first + i * step);
    free(got);
}

void check_shape(const char *file, int line, const gpuarr *a, int rank, const int64_t *shape)
{
    ck_assert_msg(a, "%s:%d: %s", file, line, gpuarr_last_error());
    ck_assert_msg(gpuarr_ndim(a) == rank, "%s:%d: there are %d axes, not %d", file, line,
                  gpuarr_ndim(a), rank);
    for (int axis = 0; axis < rank; axis++)
        ck_assert_msg(gpuarr_shape(a)[axis] == shape[axis], "%s:%d: axis %d is %lld long, not %lld",
                      file, line, axis, (long long)gpuarr_shape(a)[axis], (long long)shape[axis]);
}

gpuarr *affine(const gpuarr *a, int slope)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    return gpuarr_scope_end(
        scope, gpuarr_add(gpuarr_mul(a, gpuarr_scalar_int(slope)), gpuarr_scalar_int(1)));
}
