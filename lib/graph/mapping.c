/* A mapping holds a node, which keeps its memory from being reused. While a handle is mapped for
 * writing, that node is the mapping's alone, and the handle names one that cannot be read. */
#include "graph/mapping.h"

#include <gpuarr/memory.h>

#include "base/error.h"
#include "graph/evaluate.h"
#include "graph/record.h"
#include "runtime/devices.h"
#include "runtime/doubt.h"
#include "runtime/residence.h"

/* A pending node with the same elements. An empty array gets one, so that it has an address. */
static gpuarr_node *dense_copy(gpuarr_context *ctx, gpuarr_node *node)
{
    return node->size > 0 ? gpuarr_node_cast(ctx, node, node->dtype)
                          : gpuarr_node_constant(ctx, (gpuarr_value){0}, node->dtype, 0, NULL);
}

static gpuarr_status fetch_home(gpuarr_node *node, void *unused)
{
    (void)unused;
    return gpuarr_storage_fetch(node->ctx, &node->storage, node->ctx->host.backend)
               ? GPUARR_OK
               : gpuarr_failure();
}

/* Takes over a reference to a node or NULL, and returns it once the node is stored. */
static gpuarr_node *stored(gpuarr_node *node, const gpuarr_device *place)
{
    if (node && (place->hardware ? gpuarr_evaluate(1, &node)
                                 : gpuarr_evaluate_and_read(node, fetch_home, NULL)) == GPUARR_OK)
        return node;
    gpuarr_node_release(node);
    return NULL;
}

/* Brings a stored node to a place, and keeps it there. The context must be locked. */
static gpuarr_buffer *hold(gpuarr_node *node, gpuarr_device *place)
{
    if (gpuarr_device_start(place) != GPUARR_OK ||
        gpuarr_vouch_for(node->ctx, &node->storage) != GPUARR_OK)
        return NULL;
    if (place->hardware && !gpuarr_storage_on(&node->storage, place->backend))
        gpuarr_make_room(place, node->storage.bytes);
    gpuarr_buffer *buffer = gpuarr_storage_fetch(node->ctx, &node->storage, place->backend);
    node->storage.mappings += buffer != NULL;
    return buffer;
}

/* Moves the memory of `value` to a new node if nothing but the handle and the caller needs it. */
static gpuarr_node *seize(const gpuarr *a, gpuarr_node *value, gpuarr_device *place, bool *failed)
{
    gpuarr_context *ctx = value->ctx;
    gpuarr_node *own =
        gpuarr_node_new(ctx, GPUARR_NODE_DATA, value->dtype, value->rank, value->shape);
    gpuarr_lock(ctx);
    *failed = !own || !hold(value, place);
    value->storage.mappings -= !*failed;
    const bool is_free = !*failed && value->references == 1 + (a->node == value) &&
                         gpuarr_storage_reusable(&value->storage, place->backend);
    if (is_free) {
        gpuarr_buffer *buffer = gpuarr_storage_surrender(ctx, &value->storage, place->backend);
        buffer->launch = INT64_MAX; /* until it is unmapped, any failure may be that of a write */
        own->storage.mappings = 1;
        gpuarr_storage_add(ctx, &own->storage, buffer);
        gpuarr_node_settle(own);
    }
    gpuarr_unlock(ctx);
    if (is_free)
        return own;
    gpuarr_node_release(own);
    return NULL;
}

/* A held node with the handle's elements, and no copy but one in `place` that may be written. */
static gpuarr_node *own_copy(const gpuarr *a, gpuarr_node *value, gpuarr_device *place)
{
    bool failed = false;
    gpuarr_node *own = seize(a, value, place, &failed);
    if (own || failed)
        return own;
    gpuarr_node *copy = dense_copy(value->ctx, value);
    if (copy)
        copy->force = (gpuarr_force){GPUARR_POLICY_DEVICE, .device = place};
    copy = stored(copy, place);
    own = copy ? seize(a, copy, place, &failed) : NULL;
    if (copy && !own && !failed)
        gpuarr_set_error(GPUARR_ERROR_MEMORY, "%s has no room for a copy",
                         place->backend->pool.name);
    gpuarr_node_release(copy);
    return own;
}

static void *map_to_read(gpuarr *a, gpuarr_node *value, gpuarr_device *place)
{
    gpuarr_lock(value->ctx);
    const gpuarr_buffer *buffer = hold(value, place);
    gpuarr_unlock(value->ctx);
    if (!buffer)
        return NULL;
    a->mapped = gpuarr_node_retain(value);
    return buffer->memory;
}

static void *map_to_write(gpuarr *a, gpuarr_node *value, gpuarr_device *place)
{
    gpuarr_node *node = a->node;
    gpuarr_node *absent =
        gpuarr_node_new(value->ctx, GPUARR_NODE_DATA, node->dtype, node->rank, node->shape);
    a->mapped = absent ? own_copy(a, value, place) : NULL;
    if (!a->mapped) {
        gpuarr_node_release(absent);
        return NULL;
    }
    absent->storage.absence = "was used while it was mapped for writing";
    a->is_being_written = absent->size > 0;
    a->node = absent;
    gpuarr_node_release(node);
    return a->mapped->storage.copies->memory;
}

/* On a device, the user's commands count as a launch, which may yet turn out to have failed. */
static void end_writing(gpuarr_node *node)
{
    gpuarr_buffer *buffer = node->storage.copies;
    gpuarr_backend *place = gpuarr_backend_of(buffer);
    if (place != node->ctx->host.backend) {
        gpuarr_lock(node->ctx);
        buffer->launch = ++place->launches;
        gpuarr_unlock(node->ctx);
    } else if (node->dtype == GPUARR_BOOL) {
        gpuarr_copy_booleans(buffer->memory, buffer->memory, (size_t)node->size);
    }
}

void *gpuarr_map_on(const char *operation, gpuarr *a, gpuarr_device *device, bool writable)
{
    if (!a)
        return GPUARR_PASS_NULL(operation);
    if (a->mapped)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: the array is mapped already",
                                operation);
    if (writable && gpuarr_is_followed(a))
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_ARGUMENT,
            "%s: the array is on a tape, which cannot follow such a write; pause it first",
            operation);
    gpuarr_context *ctx = a->node->ctx;
    if (ctx && device && device->ctx != ctx)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "%s: the array and the device belong to different contexts",
                                operation);
    if (!ctx && !(ctx = device ? device->ctx : gpuarr_default_context()))
        return NULL;

    gpuarr_device *place = device ? device : &ctx->host;
    gpuarr_node *node = a->node;
    const bool is_dense = node->kind != GPUARR_NODE_VIEW && node->ctx && node->size > 0;
    gpuarr_node *value = stored(is_dense ? gpuarr_node_retain(node) : dense_copy(ctx, node), place);
    void *memory = value ? (writable ? map_to_write : map_to_read)(a, value, place) : NULL;
    gpuarr_node_release(value);
    if (!memory)
        gpuarr_blame(operation);
    return memory;
}

const void *gpuarr_map(gpuarr *a)
{
    return gpuarr_map_on("map", a, NULL, false);
}

void *gpuarr_map_writable(gpuarr *a)
{
    return gpuarr_map_on("map_writable", a, NULL, true);
}

gpuarr_status gpuarr_unmap(gpuarr *a)
{
    if (!a)
        return gpuarr_pass_error("unmap");
    gpuarr_node *node = a->mapped;
    if (!node)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "unmap: the array is not mapped");
    if (a->is_being_written) {
        end_writing(node);
        gpuarr_node_release(a->node);
        a->node = gpuarr_node_retain(node);
    }
    gpuarr_end_mapping(a);
    return GPUARR_OK;
}
