/* DLPack. An import is a view of lent memory, whose node holds the tensor. An export is a mapping
 * through a handle of its own, which keeps the memory in its place and from being reused. */
#include "config.h"

#include <gpuarr/dlpack.h>

#include "base/error.h"

#ifdef HAVE_DLPACK

#include <dlpack/dlpack.h>
#include <gpuarr/create.h>
#include <gpuarr/opencl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "graph/mapping.h"
#include "opencl/transfer.h"
#include "ops/compose.h"
#include "runtime/residence.h"

static const uint8_t type_codes[] = {
    [GPUARR_KIND_BOOL] = 6, /* kDLBool, from DLPack 0.8 */
    [GPUARR_KIND_UNSIGNED] = kDLUInt, [GPUARR_KIND_SIGNED] = kDLInt,
    [GPUARR_KIND_FLOAT] = kDLFloat,   [GPUARR_KIND_COMPLEX] = kDLComplex,
};

static DLDataType type_of(gpuarr_dtype dtype)
{
    const gpuarr_dtype_info *info = &gpuarr_dtypes[dtype];
    return (DLDataType){type_codes[info->kind], (uint8_t)(8 * info->size), 1};
}

/* Import */

/* A tensor as a view of `span` elements that follow one another. */
typedef struct imported {
    gpuarr_dtype dtype;
    gpuarr_layout layout;
    int64_t span;
} imported;

static gpuarr_status read_dtype(DLDataType type, gpuarr_dtype *dtype)
{
    for (*dtype = 0; gpuarr_dtype_is_valid(*dtype); ++*dtype) {
        const DLDataType own = type_of(*dtype);
        if (own.code == type.code && own.bits == type.bits && own.lanes == type.lanes)
            return GPUARR_OK;
    }
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "from_dlpack: no type has code %d, %d bits and %d lanes",
                       type.code, type.bits, type.lanes);
}

/* The span begins with the element that is lowest in memory. */
static gpuarr_status read_layout(const DLTensor *tensor, imported *view)
{
    GPUARR_TRY(read_dtype(tensor->dtype, &view->dtype));
    GPUARR_TRY(gpuarr_check_shape("from_dlpack", view->dtype, tensor->ndim, tensor->shape));
    gpuarr_layout *layout = &view->layout;
    gpuarr_layout_dense(layout, tensor->ndim, tensor->shape);
    view->span = gpuarr_shape_size(layout->rank, layout->shape) > 0;
    const int64_t most = INT64_MAX / 2 / gpuarr_dtypes[view->dtype].size;
    for (int axis = 0; view->span > 0 && axis < layout->rank; axis++) {
        const int64_t steps = layout->shape[axis] - 1;
        if (steps == 0)
            continue;
        const int64_t stride = tensor->strides ? tensor->strides[axis] : layout->strides[axis];
        const int64_t longest = (most - view->span) / steps;
        if (stride > longest || stride < -longest)
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                               "from_dlpack: a stride of %" PRId64 " on axis %d of shape %s "
                               "reaches past any memory",
                               stride, axis, gpuarr_shape_text(layout->rank, layout->shape).text);
        layout->strides[axis] = stride;
        layout->offset += stride < 0 ? -stride * steps : 0;
        view->span += llabs(stride) * steps;
    }
    if (view->span > 0 && !tensor->data)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "from_dlpack: the data is NULL");
    return GPUARR_OK;
}

static bool needs_view(const imported *view)
{
    return view->layout.offset > 0 || !gpuarr_layout_is_dense(&view->layout);
}

/* The shape to give the span: the tensor's own if it needs no view. */
static gpuarr_layout span_shape(const imported *view)
{
    gpuarr_layout shape = view->layout;
    if (needs_view(view))
        gpuarr_layout_dense(&shape, 1, &view->span);
    return shape;
}

static void leave_to_node(void *unused)
{
    (void)unused;
}

/* Memory that cannot be lent, being misaligned or having booleans other than 0 and 1, is copied. */
static gpuarr *host_span(gpuarr_context *ctx, const DLTensor *tensor, const imported *view)
{
    const gpuarr_layout shape = span_shape(view);
    const char *first = (const char *)tensor->data + tensor->byte_offset -
                        view->layout.offset * gpuarr_dtypes[view->dtype].size;
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr *lent =
        gpuarr_lend(ctx, first, view->dtype, shape.rank, shape.shape, leave_to_node, NULL);
    if (lent || gpuarr_last_status() != GPUARR_ERROR_ARGUMENT)
        return lent;
    gpuarr_restore_error(&before);
    return gpuarr_from_host(ctx, first, view->dtype, shape.rank, shape.shape);
}

/* Libraries number OpenCL devices in their own ways, so the buffer's context decides. */
static gpuarr_device *device_for(gpuarr_context *ctx, cl_mem buffer)
{
    cl_context context = NULL;
    const int count = gpuarr_device_count(ctx);
    if (count < 0)
        return NULL;
    if (count > 0 && !gpuarr_cl_is_forked())
        clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    for (int i = 0; context && i < count; i++)
        if (ctx->devices[i].hardware->context == context)
            return &ctx->devices[i];
    return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                            "from_dlpack: the buffer's OpenCL context is not that of a device "
                            "here: see gpuarr_context_from_cl_queue");
}

/* A buffer has no addresses, so the span is widened to begin where it does. */
static gpuarr *device_span(gpuarr_device *device, const DLTensor *tensor, imported *view)
{
    const uint64_t size = (uint64_t)gpuarr_dtypes[view->dtype].size;
    const int64_t first = (int64_t)(tensor->byte_offset / size);
    if (tensor->byte_offset % size != 0 || tensor->byte_offset > INT64_MAX / 2 ||
        first < view->layout.offset)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "from_dlpack: an offset of %" PRIu64 " bytes puts elements of %s "
                                "out of alignment or outside the buffer",
                                tensor->byte_offset, gpuarr_dtypes[view->dtype].name);
    view->span += first - view->layout.offset;
    view->layout.offset = first;
    const gpuarr_layout shape = span_shape(view);
    return gpuarr_from_cl_mem(device, tensor->data, view->dtype, shape.rank, shape.shape);
}

typedef struct held_tensor {
    DLManagedTensor *tensor;
    gpuarr_device *device; /* whose queued work may be reading it, or NULL */
} held_tensor;

/* A node's details are released outside the inner locks, unlike its buffers. That matters, since
 * the deleter may be that of an export, which frees a handle. */
static void give_tensor_back(void *details)
{
    held_tensor *held = details;
    if (held->device)
        gpuarr_cl_drain(gpuarr_cl_queue_of(held->device->backend));
    if (held->tensor->deleter)
        held->tensor->deleter(held->tensor);
    free(held);
}

static gpuarr *span_of(gpuarr_context *ctx, held_tensor *held, imported *view)
{
    const DLTensor *tensor = &held->tensor->dl_tensor;
    const DLDeviceType type = tensor->device.device_type;
    if (type != kDLCPU && type != kDLCUDAHost && type != kDLROCMHost && type != kDLOpenCL)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_DEVICE,
                                "from_dlpack: device type %d is neither the host nor OpenCL",
                                (int)type);
    if (view->span == 0)
        return gpuarr_zeros(ctx, view->dtype, view->layout.rank, view->layout.shape);
    if (type != kDLOpenCL)
        return host_span(ctx, tensor, view);
    held->device = device_for(ctx, tensor->data);
    return held->device ? device_span(held->device, tensor, view) : NULL;
}

gpuarr *gpuarr_from_dlpack(gpuarr_context *ctx, DLManagedTensor *tensor)
{
    if (!ctx || !tensor)
        return GPUARR_PASS_NULL("from_dlpack");
    imported view;
    if (read_layout(&tensor->dl_tensor, &view) != GPUARR_OK)
        return NULL;
    held_tensor *held = gpuarr_malloc(sizeof *held);
    if (!held)
        return gpuarr_result("from_dlpack", NULL);
    *held = (held_tensor){.tensor = tensor};

    gpuarr *span = gpuarr_named("from_dlpack", span_of(ctx, held, &view));
    gpuarr *a = span;
    if (span && view.span > 0 && needs_view(&view)) {
        a = gpuarr_result("from_dlpack", gpuarr_node_view(span->node, &view.layout));
        gpuarr_free(span);
    }
    if (!a) {
        free(held);
        return NULL;
    }
    gpuarr_node *source = gpuarr_node_source(a->node);
    source->details = held;
    source->release_details = give_tensor_back;
    return a;
}

/* Export */

typedef struct exported {
    DLManagedTensor tensor;
    gpuarr *mapping;
    gpuarr_layout layout;
} exported;

static void end_export(DLManagedTensor *tensor)
{
    exported *own = tensor->manager_ctx;
    gpuarr_free(own->mapping);
    free(own);
}

/* DLPack has no way to pass an OpenCL queue or event on. */
static gpuarr_status await(gpuarr_device *device, const gpuarr_node *node)
{
    gpuarr_lock(device->ctx);
    gpuarr_status status = gpuarr_confirm(device->ctx, device->backend);
    if (status == GPUARR_OK && node->storage.absence)
        status = GPUARR_FAIL(GPUARR_ERROR_DEVICE, "an array %s", node->storage.absence);
    gpuarr_unlock(device->ctx);
    return status;
}

/* `device` is an OpenCL device or the host, which NULL stands for too. */
static DLManagedTensor *export_on(const gpuarr *a, gpuarr_device *device)
{
    exported *own = gpuarr_malloc(sizeof *own);
    if (!own)
        return (gpuarr_blame("to_dlpack"), NULL);
    gpuarr_node_layout(a->node, &own->layout);
    own->mapping = gpuarr_keep(&(gpuarr){.node = gpuarr_node_source(a->node)});
    own->tensor = (DLManagedTensor){
        .dl_tensor = {.device = {kDLCPU, 0},
                      .ndim = own->layout.rank,
                      .dtype = type_of(a->node->dtype),
                      .shape = own->layout.shape,
                      .strides = own->layout.strides},
        .manager_ctx = own,
        .deleter = end_export,
    };
    const bool is_opencl = device && device->hardware;
    char *memory = own->mapping ? gpuarr_map_on("to_dlpack", own->mapping, device, false) : NULL;
    if (!memory || (is_opencl && await(device, own->mapping->mapped) != GPUARR_OK)) {
        if (memory || !own->mapping)
            gpuarr_blame("to_dlpack");
        end_export(&own->tensor);
        return NULL;
    }

    /* Many readers of host memory ignore byte_offset. */
    DLTensor *tensor = &own->tensor.dl_tensor;
    const int64_t offset = own->layout.offset * gpuarr_dtypes[a->node->dtype].size;
    tensor->data = is_opencl ? memory : memory + offset;
    if (is_opencl) {
        tensor->device = (DLDevice){kDLOpenCL, (int)(device - device->ctx->devices)};
        tensor->byte_offset = (uint64_t)offset;
    }
    return &own->tensor;
}

DLManagedTensor *gpuarr_to_dlpack(const gpuarr *a)
{
    return a ? export_on(a, NULL) : GPUARR_PASS_NULL("to_dlpack");
}

DLManagedTensor *gpuarr_to_dlpack_on(const gpuarr *a, gpuarr_device *device)
{
    return a && device ? export_on(a, device) : GPUARR_PASS_NULL("to_dlpack");
}

#else

static void *refuse(const char *operation)
{
    return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                            "%s: this gpuarr was built without DLPack's header", operation);
}

gpuarr *gpuarr_from_dlpack(gpuarr_context *ctx, struct DLManagedTensor *tensor)
{
    return ctx && tensor ? refuse("from_dlpack") : GPUARR_PASS_NULL("from_dlpack");
}

struct DLManagedTensor *gpuarr_to_dlpack(const gpuarr *a)
{
    return a ? refuse("to_dlpack") : GPUARR_PASS_NULL("to_dlpack");
}

struct DLManagedTensor *gpuarr_to_dlpack_on(const gpuarr *a, gpuarr_device *device)
{
    return a && device ? refuse("to_dlpack") : GPUARR_PASS_NULL("to_dlpack");
}

#endif
