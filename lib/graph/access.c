/* Getting values into arrays and out of them. */
#include "graph/access.h"

#include <gpuarr/create.h>
#include <gpuarr/memory.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/list.h"
#include "graph/evaluate.h"
#include "graph/handle.h"

gpuarr *gpuarr_new_in(const char *operation, gpuarr_context *ctx, gpuarr_buffer *buffer,
                      gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    gpuarr_node *node = gpuarr_node_new(ctx, GPUARR_NODE_DATA, dtype, rank, shape);
    if (node) {
        gpuarr_storage_add(ctx, &node->storage, buffer);
        gpuarr_node_settle(node);
    } else {
        gpuarr_pool_give(buffer);
    }
    return gpuarr_result(operation, node);
}

gpuarr *gpuarr_new_on_host(const char *operation, gpuarr_context *ctx, gpuarr_dtype dtype, int rank,
                           const int64_t *shape, void **data)
{
    *data = NULL;
    if (!ctx)
        return GPUARR_PASS_NULL(operation);
    if (gpuarr_check_shape(operation, dtype, rank, shape) != GPUARR_OK)
        return NULL;
    const int64_t bytes = gpuarr_shape_size(rank, shape) * gpuarr_dtypes[dtype].size;
    if (bytes == 0)
        return gpuarr_result(operation,
                             gpuarr_node_new(ctx, GPUARR_NODE_CONSTANT, dtype, rank, shape));
    gpuarr_buffer *buffer = gpuarr_pool_take(&ctx->host.backend->pool, bytes);
    if (!buffer)
        return gpuarr_result(operation, NULL);
    *data = buffer->memory;
    return gpuarr_new_in(operation, ctx, buffer, dtype, rank, shape);
}

gpuarr *gpuarr_from_host(gpuarr_context *ctx, const void *data, gpuarr_dtype dtype, int ndim,
                         const int64_t *shape)
{
    void *memory = NULL;
    gpuarr *a = gpuarr_new_on_host("from_host", ctx, dtype, ndim, shape, &memory);
    if (!a || !memory)
        return a;
    if (!data) {
        gpuarr_free(a);
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "from_host: the data is NULL");
    }
    const size_t bytes = (size_t)a->node->storage.bytes;
    if (dtype == GPUARR_BOOL) {
        gpuarr_copy_booleans(memory, data, bytes);
    } else {
        gpuarr_lock(ctx);
        ctx->host.backend->ops->write(ctx->host.backend, memory, data, bytes);
        gpuarr_unlock(ctx);
    }
    return a;
}

int gpuarr_ndim(const gpuarr *a)
{
    return a ? a->node->rank : -1;
}

const int64_t *gpuarr_shape(const gpuarr *a)
{
    return a ? a->node->shape : NULL;
}

int64_t gpuarr_size(const gpuarr *a)
{
    return a ? a->node->size : -1;
}

int64_t gpuarr_nbytes(const gpuarr *a)
{
    return a ? a->node->storage.bytes : -1;
}

gpuarr_dtype gpuarr_dtype_of(const gpuarr *a)
{
    return a ? a->node->dtype : GPUARR_DTYPE_INVALID;
}

gpuarr_context *gpuarr_context_of(const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL("context_of");
    return a->node->ctx ? a->node->ctx : gpuarr_default_context();
}

gpuarr_status gpuarr_eval(const gpuarr *a)
{
    if (!a)
        return gpuarr_pass_error("eval");
    return gpuarr_evaluate(1, &a->node) == GPUARR_OK ? GPUARR_OK : gpuarr_blame("eval");
}

gpuarr_status gpuarr_eval_many(int count, const gpuarr *const *arrays)
{
    if (count < 0 || (count > 0 && !arrays))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "eval_many: %s",
                           count < 0 ? "the count is negative" : "the list is NULL");
    gpuarr_context *ctx = NULL;
    GPUARR_TRY(gpuarr_common_context("eval_many", count, arrays, &ctx));
    GPUARR_LIST(gpuarr_node *, 16) nodes;
    GPUARR_LIST_INIT(nodes);
    if (!GPUARR_LIST_RESERVE(nodes, count))
        return gpuarr_blame("eval_many");
    for (int i = 0; i < count; i++)
        nodes.items[i] = arrays[i]->node;
    const gpuarr_status status = gpuarr_evaluate(count, nodes.items);
    GPUARR_LIST_FREE(nodes);
    return status == GPUARR_OK ? GPUARR_OK : gpuarr_blame("eval_many");
}

/* Whether a node's elements are one run of its source, which is stored or is wanted whole. */
static bool can_read_in_place(gpuarr_node *node, const gpuarr_layout *layout)
{
    const gpuarr_node *source = gpuarr_node_source(node);
    return gpuarr_layout_is_dense(layout) && (source->size == node->size || source->depth == 0);
}

/* Bytes of a node, and where they are to go. */
typedef struct run {
    size_t offset, bytes;
    void *data;
} run;

static gpuarr_status copy_out(gpuarr_node *node, void *wanted)
{
    const run *part = wanted;
    const gpuarr_storage *storage = &node->storage;
    if (storage->destination && storage->copies == storage->destination)
        return GPUARR_OK;
    return gpuarr_storage_read(node->ctx, storage, part->offset, part->data, part->bytes);
}

static gpuarr_status read_run(gpuarr_node *node, int64_t first, int64_t count, void *data)
{
    const size_t size = (size_t)gpuarr_dtypes[node->dtype].size;
    return gpuarr_evaluate_and_read(node, copy_out,
                                    &(run){(size_t)first * size, (size_t)count * size, data});
}

/* Through a copy that is fused with the pending work, which the host writes straight to `data`. */
static gpuarr_status read_copy(gpuarr_node *node, void *data)
{
    gpuarr_node *copy = gpuarr_node_cast(node->ctx, node, node->dtype);
    if (!copy)
        return gpuarr_failure();
    gpuarr_buffer destination = gpuarr_borrowed_buffer(&node->ctx->host.backend->pool, data);
    if ((uintptr_t)data % gpuarr_dtype_size(node->dtype) == 0)
        copy->storage.destination = &destination;
    if (gpuarr_node_source(node)->depth > 0)
        copy->force = gpuarr_node_source(node)->force;
    const gpuarr_status status = read_run(copy, 0, node->size, data);
    gpuarr_node_release(copy);
    return status;
}

static gpuarr_status read_all(gpuarr_node *node, void *data, bool keep)
{
    if (!node->ctx || node->size == 0) {
        const size_t size = (size_t)gpuarr_dtypes[node->dtype].size;
        for (int64_t i = 0; i < node->size; i++)
            memcpy((char *)data + (size_t)i * size, &node->value, size);
        return GPUARR_OK;
    }
    gpuarr_layout layout;
    gpuarr_node_layout(node, &layout);
    const gpuarr_node *source = gpuarr_node_source(node);
    const bool fuses = source->kind == GPUARR_NODE_CONSTANT ||
                       (source->kind == GPUARR_NODE_MAP && source->depth > 0);
    if (can_read_in_place(node, &layout) && (keep || !fuses))
        return read_run(gpuarr_node_source(node), layout.offset, node->size, data);

    return read_copy(node, data);
}

static gpuarr_status read_array(const char *operation, const gpuarr *a, void *dst, size_t bytes,
                                bool keep)
{
    if (!a)
        return gpuarr_pass_error(operation);
    gpuarr_node *node = a->node;
    if (bytes < (size_t)node->storage.bytes)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: shape %s of %s takes %" PRId64 " bytes, but there is room for %zu",
                           operation, gpuarr_shape_text(node->rank, node->shape).text,
                           gpuarr_dtypes[node->dtype].name, node->storage.bytes, bytes);
    if (!dst && node->size > 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the destination is NULL", operation);
    return read_all(node, dst, keep) == GPUARR_OK ? GPUARR_OK : gpuarr_blame(operation);
}

gpuarr_status gpuarr_to_host(const gpuarr *a, void *dst, size_t bytes)
{
    return read_array("to_host", a, dst, bytes, true);
}

gpuarr_status gpuarr_eval_into(const gpuarr *a, void *dst, size_t bytes)
{
    return read_array("eval_into", a, dst, bytes, false);
}

static gpuarr_status read_item(const char *operation, const gpuarr *a, gpuarr_dtype dtype,
                               void *item)
{
    if (!a)
        return gpuarr_pass_error(operation);
    gpuarr_node *node = a->node;
    if (!item)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the destination is NULL", operation);
    if (node->size != 1)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "%s: expected one element, but shape %s has %" PRId64, operation,
                           gpuarr_shape_text(node->rank, node->shape).text, node->size);
    if (gpuarr_is_inexact(node->dtype) &&
        gpuarr_dtypes[node->dtype].kind > gpuarr_dtypes[dtype].kind)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: expected %s, not %s", operation,
                           gpuarr_is_float(dtype) ? "a real number" : "a boolean or an integer",
                           gpuarr_dtypes[node->dtype].name);
    gpuarr_value value = {0};
    if (read_all(node, &value, true) != GPUARR_OK)
        return gpuarr_blame(operation);
    if (!gpuarr_value_fits(value, node->dtype, dtype))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %.17g is out of range for %s", operation,
                           gpuarr_value_cast(value, node->dtype, GPUARR_F64).f64,
                           gpuarr_dtypes[dtype].name);
    value = gpuarr_value_cast(value, node->dtype, dtype);
    memcpy(item, &value, (size_t)gpuarr_dtypes[dtype].size);
    return GPUARR_OK;
}

gpuarr_status gpuarr_item(const gpuarr *a, double *value)
{
    return read_item("item", a, GPUARR_F64, value);
}

gpuarr_status gpuarr_item_int(const gpuarr *a, int64_t *value)
{
    return read_item("item_int", a, GPUARR_I64, value);
}

gpuarr_status gpuarr_item_uint(const gpuarr *a, uint64_t *value)
{
    return read_item("item_uint", a, GPUARR_U64, value);
}

gpuarr_status gpuarr_item_complex(const gpuarr *a, double parts[2])
{
    return read_item("item_complex", a, GPUARR_C128, parts);
}
