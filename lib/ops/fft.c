/* Fourier transforms. Back ends transform one axis of a dense array, so several axes are a chain of
 * routines. Pending work, casts, padding and any transposition are one pass that comes before. */
#include <gpuarr.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "ops/compose.h"
#include "ops/routine.h"
#include "runtime/dispatch.h"
#include "runtime/fft_work.h"

#define LONGEST (INT64_C(1) << 60)

/* The arguments of any form. */
typedef struct call {
    const char *operation;
    gpuarr_transform_kind kind;
    int count;
    const int *axes;
    const int64_t *lengths; /* or NULL, for the short forms */
    gpuarr_fft_norm norm;
} call;

/* The node's details are a gpuarr_transform. */
static gpuarr_status run_transform(gpuarr_node *node)
{
    gpuarr_transform *request = node->details;
    gpuarr_storage *input = NULL, *output = &node->storage;
    gpuarr_locate_operands(node, &input, &request->offset);
    const gpuarr_work work = gpuarr_work_of_transform(request, &input, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

static gpuarr_dtype complex_of(gpuarr_dtype part)
{
    return gpuarr_lift(part, GPUARR_KIND_COMPLEX);
}

static double scale_for(gpuarr_transform_kind kind, int64_t length, gpuarr_fft_norm norm)
{
    if (norm == GPUARR_FFT_ORTHO)
        return 1 / sqrt((double)length);
    return gpuarr_transform_is_inverse(kind) == (norm == GPUARR_FFT_BACKWARD) ? 1 / (double)length
                                                                              : 1;
}

/* `a` as `dtype`, cut or padded with zeros along an axis. */
static const gpuarr *fit(const gpuarr *a, gpuarr_dtype dtype, int axis, int64_t extent)
{
    const int64_t missing = extent - a->node->shape[axis];
    if (missing <= 0)
        return gpuarr_as(missing < 0 ? gpuarr_slice_axis(a, axis, 0, extent, 1) : a, dtype);
    int64_t before[GPUARR_MAX_DIMS] = {0}, after[GPUARR_MAX_DIMS] = {0};
    after[axis] = missing;
    return gpuarr_pad(gpuarr_as(a, dtype), axis + 1, before, after, GPUARR_PAD_CONSTANT);
}

/* Fills in the request's extents. */
static void locate(gpuarr_transform *request, const gpuarr_node *node, int axis)
{
    request->outer = gpuarr_shape_size(axis, node->shape);
    request->inner = gpuarr_shape_size(node->rank - axis - 1, node->shape + axis + 1);
}

static const gpuarr *transform_where_it_lies(const gpuarr *a, int axis, gpuarr_transform request)
{
    if (!a)
        return NULL;
    const bool is_from_real = request.kind == GPUARR_TRANSFORM_FROM_REAL;
    const bool is_to_real = request.kind == GPUARR_TRANSFORM_TO_REAL;
    const gpuarr_dtype from = is_from_real ? request.dtype : complex_of(request.dtype);
    const gpuarr_dtype to = is_to_real ? request.dtype : complex_of(request.dtype);
    const int64_t half = request.length / 2 + 1;
    a = fit(a, from, axis, is_to_real ? half : request.length);
    if (!a || request.length == 1)
        return is_to_real ? gpuarr_real(a) : gpuarr_as(a, to);

    const int rank = a->node->rank;
    int64_t shape[GPUARR_MAX_DIMS];
    memcpy(shape, a->node->shape, (size_t)rank * sizeof *shape);
    shape[axis] = is_from_real ? half : request.length;
    locate(&request, a->node, axis);
    gpuarr_context *ctx = gpuarr_context_or_default(a->node->ctx);
    if (!ctx || gpuarr_check_shape("fft", to, rank, shape) != GPUARR_OK)
        return NULL;
    gpuarr_node *node = gpuarr_node_routine(ctx, run_transform, 1, to, rank, shape);
    return gpuarr_result("fft",
                         gpuarr_complete_routine(node, &request, sizeof request, from, 1, &a));
}

/* The axis and the length have been checked. */
static const gpuarr *transform_axis(const gpuarr *a, gpuarr_transform_kind kind, int axis,
                                    int64_t length, gpuarr_fft_norm norm)
{
    if (!a)
        return NULL;
    const gpuarr_dtype given = a->node->dtype;
    gpuarr_transform request = {.dtype = gpuarr_part_dtype(gpuarr_promote_weak(given, GPUARR_C128)),
                                .kind = kind,
                                .length = length,
                                .scale = scale_for(kind, length, norm)};
    locate(&request, a->node, axis);
    const int last = a->node->rank - 1;
    const gpuarr *result = gpuarr_transform_is_direct(&request)
                               ? transform_where_it_lies(a, axis, request)
                               : gpuarr_moveaxis(transform_where_it_lies(
                                                     gpuarr_moveaxis(a, axis, last), last, request),
                                                 last, axis);
    /* NumPy keeps this type, though it has no complex one to go with it. */
    return kind == GPUARR_TRANSFORM_TO_REAL && given == GPUARR_F16 ? gpuarr_as(result, given)
                                                                   : result;
}

/* Gives the axis that is listed at `index`, and its length. */
static gpuarr_status check_entry(const call *c, const gpuarr_node *node, int index, int *axis,
                                 int64_t *length)
{
    *axis = c->axes[index];
    GPUARR_TRY(gpuarr_check_axis(c->operation, node, axis));
    *length = c->lengths ? c->lengths[index] : GPUARR_NONE;
    if (*length != GPUARR_NONE)
        return *length >= 1 && *length <= LONGEST
                   ? GPUARR_OK
                   : GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                                 "%s: the length must be from 1 to 2^60, but is %" PRId64,
                                 c->operation, *length);
    const bool is_half = c->kind == GPUARR_TRANSFORM_TO_REAL && index == c->count - 1;
    *length = is_half ? 2 * (node->shape[*axis] - 1) : node->shape[*axis];
    if (*length < 1)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "%s: axis %d of shape %s is too short to transform without a length",
                           c->operation, *axis, GPUARR_SHAPE_OF(node));
    return GPUARR_OK;
}

static gpuarr_status check_call(const call *c, const gpuarr_node *node, int *axes, int64_t *lengths)
{
    const int fewest = gpuarr_transform_is_real(c->kind);
    if (c->count < fewest || c->count > GPUARR_MAX_DIMS)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: expected from %d to %d axes, not %d",
                           c->operation, fewest, GPUARR_MAX_DIMS, c->count);
    if (c->norm < GPUARR_FFT_BACKWARD || c->norm > GPUARR_FFT_FORWARD)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: there is no norm %d", c->operation,
                           (int)c->norm);
    if (c->kind == GPUARR_TRANSFORM_FROM_REAL && gpuarr_is_complex(node->dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: expected real numbers, not %s", c->operation,
                           gpuarr_dtypes[node->dtype].name);
    for (int i = 0; i < c->count; i++)
        GPUARR_TRY(check_entry(c, node, i, &axes[i], &lengths[i]));
    return GPUARR_OK;
}

/* The last axis that is listed has the real numbers, so it comes first on the way from them, and
 * last on the way back. */
static gpuarr *transform(const gpuarr *a, call c)
{
    if (!a)
        return GPUARR_PASS_NULL(c.operation);
    int axes[GPUARR_MAX_DIMS];
    int64_t lengths[GPUARR_MAX_DIMS];
    if (check_call(&c, a->node, axes, lengths) != GPUARR_OK)
        return NULL;
    gpuarr_scope *scope = gpuarr_compose_begin(c.operation, 1, &a);
    if (!scope)
        return NULL;
    const gpuarr_transform_kind of_the_rest = gpuarr_complex_kind(c.kind);
    for (int turn = 0, last = c.count - 1; turn <= last; turn++) {
        const int i = c.kind == GPUARR_TRANSFORM_TO_REAL ? turn : last - turn;
        a = transform_axis(a, i == last ? c.kind : of_the_rest, axes[i], lengths[i], c.norm);
    }
    return gpuarr_compose_end(c.operation, scope, a);
}

static gpuarr *along_last(const char *operation, gpuarr_transform_kind kind, const gpuarr *a,
                          int count)
{
    static const int last_two[] = {-2, -1};
    return transform(a, (call){operation, kind, count, .axes = last_two + 2 - count});
}

static gpuarr *along_all(const char *operation, gpuarr_transform_kind kind, const gpuarr *a)
{
    return transform(a, (call){operation, kind, gpuarr_ndim(a), .axes = gpuarr_every_axis});
}

static gpuarr *along_listed(const gpuarr *a, call c)
{
    if (a && c.count > 0 && (!c.axes || !c.lengths))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: the %s are NULL", c.operation,
                                c.axes ? "lengths" : "axes");
    return transform(a, c);
}

gpuarr *gpuarr_fft(const gpuarr *a)
{
    return along_last("fft", GPUARR_TRANSFORM_FORWARD, a, 1);
}

gpuarr *gpuarr_fft_axis(const gpuarr *a, int axis, int64_t length, gpuarr_fft_norm norm)
{
    return transform(a, (call){"fft", GPUARR_TRANSFORM_FORWARD, 1, &axis, &length, norm});
}

gpuarr *gpuarr_fft2(const gpuarr *a)
{
    return along_last("fft2", GPUARR_TRANSFORM_FORWARD, a, 2);
}

gpuarr *gpuarr_fftn(const gpuarr *a)
{
    return along_all("fftn", GPUARR_TRANSFORM_FORWARD, a);
}

gpuarr *gpuarr_fftn_axes(const gpuarr *a, int naxes, const int *axes, const int64_t *lengths,
                         gpuarr_fft_norm norm)
{
    return along_listed(a, (call){"fftn", GPUARR_TRANSFORM_FORWARD, naxes, axes, lengths, norm});
}

gpuarr *gpuarr_ifft(const gpuarr *a)
{
    return along_last("ifft", GPUARR_TRANSFORM_INVERSE, a, 1);
}

gpuarr *gpuarr_ifft_axis(const gpuarr *a, int axis, int64_t length, gpuarr_fft_norm norm)
{
    return transform(a, (call){"ifft", GPUARR_TRANSFORM_INVERSE, 1, &axis, &length, norm});
}

gpuarr *gpuarr_ifft2(const gpuarr *a)
{
    return along_last("ifft2", GPUARR_TRANSFORM_INVERSE, a, 2);
}

gpuarr *gpuarr_ifftn(const gpuarr *a)
{
    return along_all("ifftn", GPUARR_TRANSFORM_INVERSE, a);
}

gpuarr *gpuarr_ifftn_axes(const gpuarr *a, int naxes, const int *axes, const int64_t *lengths,
                          gpuarr_fft_norm norm)
{
    return along_listed(a, (call){"ifftn", GPUARR_TRANSFORM_INVERSE, naxes, axes, lengths, norm});
}

gpuarr *gpuarr_rfft(const gpuarr *a)
{
    return along_last("rfft", GPUARR_TRANSFORM_FROM_REAL, a, 1);
}

gpuarr *gpuarr_rfft_axis(const gpuarr *a, int axis, int64_t length, gpuarr_fft_norm norm)
{
    return transform(a, (call){"rfft", GPUARR_TRANSFORM_FROM_REAL, 1, &axis, &length, norm});
}

gpuarr *gpuarr_rfft2(const gpuarr *a)
{
    return along_last("rfft2", GPUARR_TRANSFORM_FROM_REAL, a, 2);
}

gpuarr *gpuarr_rfftn(const gpuarr *a)
{
    return along_all("rfftn", GPUARR_TRANSFORM_FROM_REAL, a);
}

gpuarr *gpuarr_rfftn_axes(const gpuarr *a, int naxes, const int *axes, const int64_t *lengths,
                          gpuarr_fft_norm norm)
{
    return along_listed(a, (call){"rfftn", GPUARR_TRANSFORM_FROM_REAL, naxes, axes, lengths, norm});
}

gpuarr *gpuarr_irfft(const gpuarr *a)
{
    return along_last("irfft", GPUARR_TRANSFORM_TO_REAL, a, 1);
}

gpuarr *gpuarr_irfft_axis(const gpuarr *a, int axis, int64_t length, gpuarr_fft_norm norm)
{
    return transform(a, (call){"irfft", GPUARR_TRANSFORM_TO_REAL, 1, &axis, &length, norm});
}

gpuarr *gpuarr_irfft2(const gpuarr *a)
{
    return along_last("irfft2", GPUARR_TRANSFORM_TO_REAL, a, 2);
}

gpuarr *gpuarr_irfftn(const gpuarr *a)
{
    return along_all("irfftn", GPUARR_TRANSFORM_TO_REAL, a);
}

gpuarr *gpuarr_irfftn_axes(const gpuarr *a, int naxes, const int *axes, const int64_t *lengths,
                           gpuarr_fft_norm norm)
{
    return along_listed(a, (call){"irfftn", GPUARR_TRANSFORM_TO_REAL, naxes, axes, lengths, norm});
}

int64_t gpuarr_fft_fast_length(int64_t length)
{
    if (length < 0 || length > LONGEST) {
        gpuarr_set_error(GPUARR_ERROR_ARGUMENT,
                         "fft_fast_length: the length must be from 0 to 2^60, but is %" PRId64,
                         length);
        return -1;
    }
    return length <= 1 ? 1 : gpuarr_smooth_length(length, 2);
}
