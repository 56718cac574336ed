/* Making and freeing nodes. */
#include "graph/node.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "graph/record.h"

#define READ(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define WRITE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static gpuarr_node *make(gpuarr_context *ctx, gpuarr_node_kind kind, size_t operands,
                         gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    /* An operation checks its result, but an operand may be widened or broadcast on the way. */
    if (gpuarr_check_shape("an intermediate array", dtype, rank, shape) != GPUARR_OK)
        return NULL;
    const size_t numbers = (size_t)rank * (kind == GPUARR_NODE_VIEW ? 2 : 1);
    gpuarr_node *node =
        gpuarr_malloc(sizeof *node + numbers * sizeof *shape + operands * sizeof(gpuarr_node *));
    if (!node)
        return NULL;
    if (ctx)
        gpuarr_context_retain(ctx);
    atomic_init(&node->references, 1);
    node->ctx = ctx;
    node->dtype = node->working = dtype;
    node->weak = node->runs_once = node->was_computed = false;
    node->rank = rank;
    node->size = 1;
    node->stamp = 0;
    for (int axis = 0; axis < rank; axis++)
        node->size *= node->shape[axis] = shape[axis];
    node->kind = node->size > 0 ? kind : GPUARR_NODE_CONSTANT;
    node->value = (gpuarr_value){0};
    atomic_init(&node->depth, 0);
    atomic_init(&node->pinned, 0);
    atomic_init(&node->largest, 0);
    gpuarr_storage_init(&node->storage, node->size * gpuarr_dtypes[dtype].size);
    node->force = gpuarr_force_for(ctx);
    node->details = NULL;
    node->operands = (gpuarr_node **)(node->shape + numbers);
    node->operand_count = 0;
    node->mark = -1;
    return node;
}

gpuarr_node *gpuarr_node_new(gpuarr_context *ctx, gpuarr_node_kind kind, gpuarr_dtype dtype,
                             int rank, const int64_t *shape)
{
    return make(ctx, kind, 3, dtype, rank, shape);
}

gpuarr_node *gpuarr_node_routine(gpuarr_context *ctx, gpuarr_routine routine, int operands,
                                 gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    gpuarr_node *node = make(ctx, GPUARR_NODE_ROUTINE, (size_t)operands, dtype, rank, shape);
    if (node)
        node->routine = routine;
    return node;
}

void gpuarr_node_add_operand(gpuarr_node *node, gpuarr_node *operand)
{
    if (node->kind == GPUARR_NODE_CONSTANT)
        return;
    node->operands[node->operand_count++] = gpuarr_node_retain(operand);
    const gpuarr_node *source = gpuarr_node_source(operand);
    WRITE(node->depth, (int)gpuarr_most(READ(node->depth), READ(source->depth) + 1));
    WRITE(node->largest, gpuarr_most(READ(node->largest), READ(source->largest)));
    WRITE(node->pinned, gpuarr_least(READ(node->pinned) + READ(source->pinned), INT64_MAX / 2));
    if (operand->stamp && node->kind == GPUARR_NODE_ROUTINE)
        gpuarr_report(&(gpuarr_event){GPUARR_EVENT_ROUTINE, NULL, 2, 1,
                                      (gpuarr_node *[]){node, operand}, &node, NULL, 0});
}

gpuarr_node *gpuarr_node_constant(gpuarr_context *ctx, gpuarr_value value, gpuarr_dtype dtype,
                                  int rank, const int64_t *shape)
{
    gpuarr_node *node = gpuarr_node_new(ctx, GPUARR_NODE_CONSTANT, dtype, rank, shape);
    if (node)
        node->value = value;
    return node;
}

gpuarr_node *gpuarr_node_cast(gpuarr_context *ctx, gpuarr_node *operand, gpuarr_dtype dtype)
{
    gpuarr_node *node = gpuarr_node_new(ctx, GPUARR_NODE_MAP, dtype, operand->rank, operand->shape);
    if (node) {
        node->op = GPUARR_OP_CAST;
        gpuarr_node_add_operand(node, operand);
    }
    return gpuarr_reported(node, GPUARR_EVENT_NODE, NULL, NULL, 0);
}

void gpuarr_node_layout(const gpuarr_node *node, gpuarr_layout *layout)
{
    gpuarr_layout_dense(layout, node->rank, node->shape);
    if (node->kind == GPUARR_NODE_VIEW) {
        layout->offset = node->offset;
        memcpy(layout->strides, node->shape + node->rank, (size_t)node->rank * sizeof(int64_t));
    }
}

bool gpuarr_node_is_dense(const gpuarr_node *node)
{
    if (node->kind != GPUARR_NODE_VIEW)
        return true;
    gpuarr_layout layout;
    gpuarr_node_layout(node, &layout);
    return gpuarr_layout_is_dense(&layout);
}

static gpuarr_node *view_of_source(gpuarr_node *source, const gpuarr_layout *layout)
{
    gpuarr_node *view =
        gpuarr_node_new(source->ctx, GPUARR_NODE_VIEW, source->dtype, layout->rank, layout->shape);
    if (view) {
        view->offset = layout->offset;
        memcpy(view->shape + view->rank, layout->strides, (size_t)view->rank * sizeof(int64_t));
        gpuarr_node_add_operand(view, source);
    }
    return view;
}

static gpuarr_node *view_of(gpuarr_node *node, const gpuarr_layout *layout)
{
    if (node->kind == GPUARR_NODE_CONSTANT)
        return gpuarr_node_constant(node->ctx, node->value, node->dtype, layout->rank,
                                    layout->shape);
    if (node->kind != GPUARR_NODE_VIEW || gpuarr_shape_size(layout->rank, layout->shape) == 0)
        return view_of_source(node, layout);

    gpuarr_layout inner;
    gpuarr_layout both = *layout;
    gpuarr_node_layout(node, &inner);
    if (gpuarr_layout_compose(&both, &inner))
        return view_of_source(node->operands[0], &both);
    gpuarr_node *copy = gpuarr_node_cast(node->ctx, node, node->dtype);
    gpuarr_node *view = copy ? view_of_source(copy, layout) : NULL;
    gpuarr_node_release(copy);
    return view;
}

gpuarr_node *gpuarr_node_view(gpuarr_node *node, const gpuarr_layout *layout)
{
    gpuarr_node *view = view_of(node, layout);
    if (view && node->stamp)
        gpuarr_report(
            &(gpuarr_event){GPUARR_EVENT_VIEW, NULL, 1, 1, &node, &view, layout, sizeof *layout});
    return view;
}

/* Drops a reference, and adds the node to a chain of dead ones if that was its last. */
static gpuarr_node *let_go(gpuarr_node *node, gpuarr_node *dead)
{
    /* A sole owner has no one to race with, and is spared the locked instruction. */
    if (atomic_load_explicit(&node->references, memory_order_acquire) != 1 &&
        atomic_fetch_sub_explicit(&node->references, 1, memory_order_acq_rel) != 1)
        return dead;
    node->next_dead = dead;
    return node;
}

void gpuarr_node_release(gpuarr_node *node)
{
    gpuarr_node *dead = node ? let_go(node, NULL) : NULL;
    while (dead) {
        node = dead;
        dead = node->next_dead;
        for (int i = 0; i < node->operand_count; i++)
            dead = let_go(node->operands[i], dead);
        gpuarr_storage_release(node->ctx, &node->storage);
        if (node->details)
            node->release_details(node->details);
        if (node->ctx)
            gpuarr_context_release(node->ctx);
        free(node);
    }
}

void gpuarr_node_settle(gpuarr_node *node)
{
    while (node->operand_count > 0)
        gpuarr_node_release(node->operands[--node->operand_count]);
    WRITE(node->depth, 0);
    WRITE(node->pinned, node->storage.bytes);
    WRITE(node->largest, node->storage.bytes);
}
