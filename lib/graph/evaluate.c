/* The evaluator plans, and hands each kernel to the dispatcher. Operands are let go after each, so
 * their buffers are back in the pool for the next. */
#include "graph/evaluate.h"

#include "base/error.h"
#include "graph/donors.h"
#include "runtime/dispatch.h"

enum {
    DEEPEST = 128,
    MOST_PINNED = 1 << 28, /* bytes, or if it is more, */
    MOST_ARRAYS = 8        /* this many times the largest array */
};

static gpuarr_status run_program(gpuarr_context *ctx, const gpuarr_lowered *lowered,
                                 bool has_donors)
{
    gpuarr_work work = gpuarr_work_of_program(&lowered->program, lowered->inputs, lowered->outputs);
    work.donors = has_donors ? lowered->donors : NULL;
    return gpuarr_dispatch(ctx, &work);
}

static gpuarr_status run_simple(gpuarr_context *ctx, gpuarr_node *node, gpuarr_lowered *lowered)
{
    bool is_spent[3] = {false};
    bool any = false;
    for (int i = 0; i < node->operand_count; i++)
        any |= is_spent[i] = gpuarr_node_is_last_reader(node, i);
    ctx->force = node->force;
    GPUARR_TRY(run_program(ctx, lowered, any && gpuarr_pair_donors(lowered, is_spent)));
    gpuarr_node_settle(node);
    return GPUARR_OK;
}

static gpuarr_status run_kernel(gpuarr_context *ctx, const gpuarr_plan *plan, int index,
                                gpuarr_lowered *lowered)
{
    const gpuarr_planned_kernel *kernel = &plan->kernels.items[index];
    ctx->force = kernel->leader->force;
    if (kernel->leader->kind == GPUARR_NODE_ROUTINE) {
        GPUARR_TRY(kernel->leader->routine(plan->walk.nodes.items[kernel->first]));
    } else {
        gpuarr_lower(plan, index, lowered);
        GPUARR_TRY(run_program(ctx, lowered, gpuarr_find_donors(plan, index, lowered)));
    }
    /* Settling a node can free only those before it. */
    for (int i = kernel->first; i >= 0; i = plan->visits.items[i].next) {
        gpuarr_node *node = plan->walk.nodes.items[i];
        node->was_computed = true;
        if (plan->visits.items[i].is_output)
            gpuarr_node_settle(node);
    }
    return GPUARR_OK;
}

static gpuarr_status store_all(gpuarr_context *ctx, int count, gpuarr_node *const *roots)
{
    gpuarr_lowered lowered;
    if (count == 1 && gpuarr_lower_simple(roots[0], &lowered))
        return run_simple(ctx, roots[0], &lowered);

    gpuarr_plan plan;
    gpuarr_status status = gpuarr_plan_init(&plan, ctx, count, roots);
    for (int i = plan.kernels.count - 1; status == GPUARR_OK && i >= 0; i--)
        status = run_kernel(ctx, &plan, i, &lowered);
    gpuarr_plan_free(&plan);
    return status;
}

gpuarr_status gpuarr_evaluate(int count, gpuarr_node *const *nodes)
{
    gpuarr_context *ctx = NULL;
    for (int i = 0; !ctx && i < count; i++)
        ctx = nodes[i]->ctx;
    GPUARR_LIST(gpuarr_node *, 16) roots;
    GPUARR_LIST_INIT(roots);
    if (!ctx)
        return GPUARR_OK;
    if (!GPUARR_LIST_RESERVE(roots, count))
        return gpuarr_failure();

    gpuarr_lock(ctx);
    for (int i = 0; i < count; i++) {
        gpuarr_node *source = gpuarr_node_source(nodes[i]);
        if (source->ctx && source->size > 0 && !gpuarr_node_is_stored(source))
            roots.items[roots.count++] = source;
    }
    const gpuarr_status status =
        roots.count > 0 ? store_all(ctx, roots.count, roots.items) : GPUARR_OK;
    gpuarr_unlock(ctx);
    GPUARR_LIST_FREE(roots);
    return status;
}

static bool pins_too_much(const gpuarr_node *node)
{
    const int64_t pinned = node->pinned;
    return pinned > MOST_PINNED && pinned / MOST_ARRAYS > node->largest;
}

static bool is_too_lazy(const gpuarr_node *node)
{
    return node->depth >= DEEPEST || pins_too_much(node);
}

/* The estimates count an array once for each path to it, and do not fall when a node further down
 * is stored. */
static gpuarr_status measure(gpuarr_node *node)
{
    gpuarr_walk walk;
    gpuarr_lock(node->ctx);
    const gpuarr_status status = gpuarr_walk_from(&walk, node->ctx, 1, &node);
    int64_t pinned = 0;
    for (int i = 0; i < walk.nodes.count; i++) {
        gpuarr_node *next = walk.nodes.items[i];
        int depth = 0;
        for (int k = 0; k < next->operand_count; k++)
            depth = (int)gpuarr_most(depth, gpuarr_node_source(next->operands[k])->depth + 1);
        next->depth = depth;
        pinned += gpuarr_node_is_stored(next) ? next->storage.bytes : 0;
    }
    gpuarr_unlock(node->ctx);
    node->pinned = pinned;
    GPUARR_LIST_FREE(walk.nodes);
    return status;
}

gpuarr_status gpuarr_curb_laziness(gpuarr_node *node)
{
    node = gpuarr_node_source(node);
    if (!is_too_lazy(node))
        return GPUARR_OK;
    GPUARR_TRY(measure(node));
    return is_too_lazy(node) ? gpuarr_evaluate(1, &node) : GPUARR_OK;
}
