/* The twins that expressions start from. */
#include "harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

twin *twin_new(test_rig *rig, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    twin *self = test_alloc(1, sizeof *self);
    *self = (twin){.rig = rig, .dtype = dtype, .shape.rank = rank, .size = 1, .older = rig->newest};
    for (int axis = 0; axis < rank; axis++) {
        self->shape.of[axis] = shape[axis];
        self->size *= shape[axis];
    }
    self->values = test_alloc(self->size, sizeof *self->values);
    self->imag = is_complex(dtype) ? test_alloc(self->size, sizeof *self->imag) : NULL;
    rig->newest = self;
    return self;
}

static const char *shape_text(char *text, size_t size, int rank, const int64_t *shape)
{
    *text = '\0';
    for (int axis = 0; axis < rank; axis++) {
        const size_t used = strlen(text);
        snprintf(text + used, size - used, "%s%lld", axis ? "," : "", (long long)shape[axis]);
    }
    return text;
}

const twin *twin_bind(twin *self, gpuarr *array, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(self->text, sizeof self->text, format, args);
    va_end(args);

    self->array = array;
    if (!array)
        ck_abort_msg("%s%s: %s", self->text, self->rig->note, gpuarr_last_error());
    char got[128];
    char wanted[128];
    shape_text(got, sizeof got, gpuarr_ndim(array), gpuarr_shape(array));
    shape_text(wanted, sizeof wanted, self->shape.rank, self->shape.of);
    if (gpuarr_dtype_of(array) != self->dtype || strcmp(got, wanted) != 0)
        ck_abort_msg("%s%s is %s[%s], not %s[%s]", self->text, self->rig->note,
                     gpuarr_dtype_name(gpuarr_dtype_of(array)), got, number_types[self->dtype].name,
                     wanted);
    return self;
}

const twin *twin_upload(twin *self)
{
    const number_type *type = &number_types[self->dtype];
    const extents *shape = &self->shape;
    void *data = test_alloc(self->size, type->size);
    for (int64_t i = 0; i < self->size; i++)
        type->store(data, i, self->values[i]);
    for (int64_t i = 0; self->imag && i < self->size; i++)
        number_types[part_type(self->dtype)].store(data, 2 * i + 1, self->imag[i]);
    gpuarr *array = gpuarr_from_host(self->rig->ctx, data, self->dtype, shape->rank, shape->of);
    free(data);
    char text[128];
    return twin_bind(self, array, "%s[%s]", type->name,
                     shape_text(text, sizeof text, shape->rank, shape->of));
}

void twin_copy(twin *self, int64_t index, const twin *source, int64_t from)
{
    self->values[index] = source->values[from];
    if (self->imag)
        self->imag[index] = source->imag ? source->imag[from] : 0;
}

void twin_allow(twin *self, int64_t index, number slack)
{
    if (slack == 0)
        return;
    if (!self->slack)
        self->slack = test_alloc(self->size, sizeof *self->slack);
    self->slack[index] = slack;
}

const twin *twin_random(test_rig *rig, gpuarr_dtype dtype, number_mix mix, int rank,
                        const int64_t *shape)
{
    twin *self = twin_new(rig, dtype, rank, shape);
    for (int64_t i = 0; i < self->size; i++)
        self->values[i] = number_random(&rig->random, dtype, mix);
    for (int64_t i = 0; self->imag && i < self->size; i++)
        self->imag[i] = number_random(&rig->random, dtype, mix) / (mix == MIX_UNIT ? 1024 : 1);
    return twin_upload(self);
}

const twin *twin_scalar(test_rig *rig, gpuarr_dtype dtype, number value)
{
    twin *self = twin_new(rig, dtype, 0, NULL);
    self->weak = true;
    (self->imag ? self->imag : self->values)[0] = number_cast(value, dtype, dtype);
    if (dtype == GPUARR_C128)
        return twin_bind(self, gpuarr_scalar_complex(0, (double)value), "%Lgj", value);
    if (dtype == GPUARR_BOOL)
        return twin_bind(self, gpuarr_scalar_bool(value != 0), "%s", value != 0 ? "True" : "False");
    if (dtype == GPUARR_I64)
        return twin_bind(self, gpuarr_scalar_int((int64_t)value), "%.0Lf", value);
    if (dtype == GPUARR_U64)
        return twin_bind(self, gpuarr_scalar_uint((uint64_t)value), "%.0Lf", value);
    return twin_bind(self, gpuarr_scalar((double)value), "%#Lg", value);
}

const twin *twin_full(test_rig *rig, gpuarr_dtype dtype, int value, int rank, const int64_t *shape)
{
    twin *self = twin_new(rig, dtype, rank, shape);
    for (int64_t i = 0; i < self->size; i++)
        self->values[i] = number_cast(value, GPUARR_I64, dtype);
    gpuarr *array =
        is_unsigned(dtype)
            ? gpuarr_full_uint(rig->ctx, (uint64_t)number_wrap(value, dtype), dtype, rank, shape)
            : gpuarr_full_int(rig->ctx, value, dtype, rank, shape);
    return twin_bind(self, array, "full(%d, %s)", value, number_types[dtype].name);
}

const twin *twin_arange(test_rig *rig, gpuarr_dtype dtype, int64_t start, int64_t step,
                        int64_t count)
{
    twin *self = twin_new(rig, dtype, 1, &count);
    for (int64_t i = 0; i < count; i++)
        self->values[i] = number_cast(start + i * step, GPUARR_I64, dtype);
    const int64_t stop = start + count * step;
    return twin_bind(self, gpuarr_arange_int(rig->ctx, start, stop, step, dtype),
                     "arange(%lld, %lld, %lld, %s)", (long long)start, (long long)stop,
                     (long long)step, number_types[dtype].name);
}
