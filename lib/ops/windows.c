/* The node of a request for sliding windows, and bringing all types to those that it takes. */
#include "ops/windows.h"

#include <gpuarr.h>

#include "graph/record.h"
#include "ops/routine.h"
#include "runtime/convolve_work.h"
#include "runtime/dispatch.h"

gpuarr_dtype gpuarr_window_dtype(gpuarr_dtype dtype)
{
    if (gpuarr_is_float(dtype))
        return gpuarr_computing_dtype(dtype);
    return gpuarr_dtypes[dtype].size == 8 ? GPUARR_I64 : GPUARR_I32;
}

/* The real part, and the imaginary one if there is one. Returns how many that is. */
static int take_apart(const gpuarr *a, gpuarr_dtype working, const gpuarr *parts[2])
{
    const bool is_complex = gpuarr_is_complex(a->node->dtype);
    parts[0] = gpuarr_as(is_complex ? gpuarr_real(a) : a, working);
    parts[1] = is_complex ? gpuarr_as(gpuarr_imag(a), working) : parts[0];
    return 1 + is_complex;
}

const gpuarr *gpuarr_apply_bilinear(gpuarr_bilinear apply, const gpuarr *a, const gpuarr *b,
                                    const void *how)
{
    if (!a || !b)
        return NULL;
    const gpuarr_dtype dtype = gpuarr_promote(a->node->dtype, b->node->dtype);
    const gpuarr_dtype working = gpuarr_window_dtype(gpuarr_part_dtype(dtype));
    const gpuarr *x[2], *y[2];
    const int x_count = take_apart(a, working, x), y_count = take_apart(b, working, y);
    if (!x[0] || !x[1] || !y[0] || !y[1])
        return NULL;
    const gpuarr *real = apply(x[0], y[0], how);
    if (!gpuarr_is_complex(dtype))
        return gpuarr_as(real, dtype);
    if (x_count != y_count)
        return gpuarr_complex(real, apply(x[1], y[1], how));
    return gpuarr_complex(gpuarr_sub(real, apply(x[1], y[1], how)),
                          gpuarr_add(apply(x[0], y[1], how), apply(x[1], y[0], how)));
}

/* The node's details are a gpuarr_convolution. */
static gpuarr_status run_windows(gpuarr_node *node)
{
    gpuarr_convolution *request = node->details;
    gpuarr_storage *inputs[3];
    gpuarr_locate_operands(node, inputs, request->offsets);
    if (request->is_reversed)
        request->offsets[1] += gpuarr_taps_of(request) - 1;
    request->precision = node->force.has_precision ? (gpuarr_precision)node->force.precision
                                                   : node->ctx->services.tuning.precision;
    gpuarr_storage *output = &node->storage;
    const gpuarr_work work = gpuarr_work_of_convolution(request, inputs, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

/* Returns the rank. */
static int shape_of(const gpuarr_convolution *r, int64_t shape[4])
{
    const bool is_weights = r->kind == GPUARR_WINDOW_WEIGHTS;
    const int rank = r->kind == GPUARR_WINDOW_FILTER ? 2 : 4;
    shape[0] = is_weights ? r->filters : r->images;
    shape[1] = is_weights                                            ? r->channels / r->groups
               : r->kind == GPUARR_WINDOW_LAYER && !r->is_transposed ? r->filters
                                                                     : r->channels;
    for (int axis = 0; axis < 2; axis++) {
        const gpuarr_slide *slide = axis == 0 ? &r->y : &r->x;
        shape[rank - 2 + axis] = is_weights         ? slide->taps
                                 : r->is_transposed ? slide->pixels
                                                    : slide->windows;
    }
    return rank;
}

gpuarr *gpuarr_windows_routine(gpuarr_convolution request, const gpuarr *const *inputs)
{
    const char *operation = "windows";
    const int count = gpuarr_convolution_inputs(&request);
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context(operation, count, inputs, &ctx) != GPUARR_OK)
        return NULL;
    request.dtype = inputs[0]->node->dtype;

    /* With one filter for each channel, there is no product of matrices to speak of. */
    if (request.kind == GPUARR_WINDOW_LAYER && request.channels == request.groups &&
        request.filters == request.groups)
        request.kind = GPUARR_WINDOW_WEIGHTED;
    request.row_pitch = request.x.pixels;
    request.plane_pitch = request.y.pixels * request.x.pixels;
    const gpuarr_dtype dtype = request.kind == GPUARR_WINDOW_CHOICE ? GPUARR_I32 : request.dtype;
    int64_t shape[4];
    const int rank = shape_of(&request, shape);
    ctx = gpuarr_context_or_default(ctx);
    if (!ctx || gpuarr_check_shape(operation, dtype, rank, shape) != GPUARR_OK)
        return NULL;
    if (inputs[0]->node->size == 0 || gpuarr_shape_size(rank, shape) == 0)
        return gpuarr_zeros(ctx, dtype, rank, shape);

    /* Choices have a type of their own, and come dense from another such node. */
    const bool has_choices = request.kind == GPUARR_WINDOW_CHOSEN;
    gpuarr_node *node = gpuarr_complete_routine(
        gpuarr_node_routine(ctx, run_windows, count, dtype, rank, shape), &request, sizeof request,
        request.dtype, count - has_choices, inputs);
    if (node && has_choices)
        gpuarr_node_add_operand(node, inputs[1]->node);
    return gpuarr_result(operation, node);
}

gpuarr *gpuarr_windows(const gpuarr_convolution *request, const gpuarr *a, const gpuarr *aid)
{
    const gpuarr *const inputs[] = {a, aid};
    const char *name = request->kind == GPUARR_WINDOW_MAX ? "window_maxima" : "windows";
    const gpuarr_primitive primitive = {name, gpuarr_convolution_inputs(request), inputs,
                                        .details = request, .detail_bytes = sizeof *request};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, gpuarr_windows_routine(*request, inputs));
}
