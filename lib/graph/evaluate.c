/* The evaluator plans, and hands each kernel to the dispatcher. Operands are let go after each, so
 * their buffers are back in the pool for the next. */
#include "graph/evaluate.h"

#include "base/error.h"
#include "base/log.h"
#include "graph/donors.h"
#include "graph/mosaic.h"
#include "graph/product.h"
#include "runtime/dispatch.h"
#include "runtime/doubt.h"
#include "runtime/placing.h"
#include "runtime/residence.h"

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
    if (lowered->program.is_placed)
        gpuarr_work_place(&work, lowered->placing);
    return gpuarr_dispatch(ctx, &work);
}

static void apply_force(gpuarr_context *ctx, const gpuarr_node *node)
{
    ctx->force = ctx->is_recovering ? (gpuarr_force){.policy = GPUARR_POLICY_HOST} : node->force;
}

static void settle(const gpuarr_context *ctx, gpuarr_node *node)
{
    if (&node->storage != ctx->unsettled)
        gpuarr_node_settle(node);
}

static gpuarr_status run_simple(gpuarr_context *ctx, gpuarr_node *node, gpuarr_lowered *lowered)
{
    bool is_spent[3] = {false};
    bool any = false;
    for (int i = 0; i < node->operand_count; i++)
        any |= is_spent[i] = gpuarr_node_is_last_reader(node, i);
    apply_force(ctx, node);
    GPUARR_TRY(run_program(ctx, lowered, any && gpuarr_pair_donors(lowered, is_spent)));
    settle(ctx, node);
    return GPUARR_OK;
}

static gpuarr_status run_kernel(gpuarr_context *ctx, const gpuarr_plan *plan, int index,
                                gpuarr_lowered *lowered)
{
    const gpuarr_planned_kernel *kernel = &plan->kernels.items[index];
    if (kernel->leader->kind == GPUARR_NODE_ROUTINE)
        return kernel->leader->routine(plan->walk.nodes.items[kernel->first]);
    gpuarr_lower(plan, index, lowered);
    return kernel->product ? gpuarr_run_with_product(kernel->product, lowered)
                           : run_program(ctx, lowered, gpuarr_find_donors(plan, index, lowered));
}

/* Settling a node can free only those before it. */
static void settle_kernel(const gpuarr_context *ctx, const gpuarr_plan *plan, int index)
{
    for (int i = plan->kernels.items[index].first; i >= 0; i = plan->visits.items[i].next) {
        gpuarr_node *node = plan->walk.nodes.items[i];
        node->was_computed = true;
        if (plan->visits.items[i].is_output)
            settle(ctx, node);
    }
}

/* A product and its epilogue need all their arrays at once. Apart, they may fit where that does
 * not. */
static gpuarr_status run_product_alone(gpuarr_context *ctx, const gpuarr_plan *plan, int index)
{
    const gpuarr_node *product = plan->kernels.items[index].product;
    gpuarr_node *node = plan->walk.nodes.items[gpuarr_walk_place(&plan->walk, product)];
    GPUARR_TRY(gpuarr_run_product(node));
    settle(ctx, node);
    return GPUARR_OK;
}

/* Sets `*is_done` unless it stops early for a new plan to be made. */
static gpuarr_status run_plan(gpuarr_context *ctx, const gpuarr_plan *plan, gpuarr_lowered *lowered,
                              bool *is_done)
{
    gpuarr_error before;
    for (int i = plan->kernels.count - 1; i >= 0; i--) {
        const gpuarr_planned_kernel *kernel = &plan->kernels.items[i];
        apply_force(ctx, kernel->leader);
        if (kernel->product)
            gpuarr_save_error(&before);
        const int together = gpuarr_run_mosaic(plan, i, lowered);
        const gpuarr_status status = together > 0 ? GPUARR_OK : run_kernel(ctx, plan, i, lowered);
        if (kernel->product && status == GPUARR_ERROR_MEMORY) {
            gpuarr_restore_error(&before);
            return run_product_alone(ctx, plan, i);
        }
        GPUARR_TRY(status);
        i -= together > 0 ? together - 1 : 0;
        settle_kernel(ctx, plan, i);
    }
    *is_done = true;
    return GPUARR_OK;
}

static gpuarr_status store_all(gpuarr_context *ctx, int count, gpuarr_node *const *roots)
{
    gpuarr_lowered lowered;
    if (count == 1 && gpuarr_lower_simple(roots[0], &lowered))
        return run_simple(ctx, roots[0], &lowered);

    gpuarr_status status = GPUARR_OK;
    for (bool is_done = false; status == GPUARR_OK && !is_done;) {
        gpuarr_plan plan;
        status = gpuarr_plan_init(&plan, ctx, count, roots);
        if (status == GPUARR_OK)
            status = run_plan(ctx, &plan, &lowered, &is_done);
        gpuarr_plan_free(&plan);
    }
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

static gpuarr_status vouch_and_read(gpuarr_node *node, gpuarr_reader read, void *user)
{
    GPUARR_TRY(gpuarr_vouch_for(node->ctx, &node->storage));
    return read(node, user);
}

/* A device often reports a failure only when the result is read. So the node keeps its operands
 * until then, and is pending again if it was lost. Returns whether it is. */
static bool store_and_read(gpuarr_node *node, gpuarr_reader read, void *user, gpuarr_status *status)
{
    gpuarr_context *ctx = node->ctx;
    const bool can_repeat = !node->runs_once;
    ctx->unsettled = can_repeat ? &node->storage : NULL;
    *status = store_all(ctx, 1, &node);
    ctx->unsettled = NULL;
    if (*status != GPUARR_OK)
        return false;
    *status = vouch_and_read(node, read, user);
    if (can_repeat && node->storage.absence == gpuarr_absence_lost) {
        node->storage.absence = NULL;
        return true;
    }
    gpuarr_node_settle(node);
    return false;
}

static bool may_fall_back(const gpuarr_node *node)
{
    return gpuarr_policy_under(node->ctx, node->force) != GPUARR_POLICY_DEVICE;
}

gpuarr_status gpuarr_evaluate_and_read(gpuarr_node *node, gpuarr_reader read, void *user)
{
    gpuarr_context *ctx = node->ctx;
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_status status = GPUARR_OK;
    gpuarr_lock(ctx);
    if (gpuarr_node_is_stored(node)) {
        status = vouch_and_read(node, read, user);
    } else if (store_and_read(node, read, user, &status) && may_fall_back(node)) {
        gpuarr_write_log(GPUARR_LOG_WARNING, "computing a result again on the host: %s",
                         gpuarr_last_error());
        gpuarr_restore_error(&before);
        ctx->is_recovering = true;
        store_and_read(node, read, user, &status);
        ctx->is_recovering = false;
        ctx->services.counters.fallbacks += status == GPUARR_OK;
    }
    gpuarr_unlock(ctx);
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
