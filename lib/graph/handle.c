/* Handles and scopes. A scope's handles form a ring, so one can leave it at any time. */
#include "graph/handle.h"

#include <stdlib.h>

#include "base/error.h"
#include "graph/evaluate.h"
#include "graph/record.h"
#include "runtime/settings.h"

struct gpuarr_scope {
    gpuarr ring;
    gpuarr_scope *outer;
    gpuarr_force outer_force;
    gpuarr_context *held;  /* that of the device which it forces, or NULL */
    const char *operation; /* the outermost composed one that it is part of, or NULL */
};

static _Thread_local gpuarr_scope *innermost;

static void join(gpuarr *a, gpuarr_scope *scope)
{
    a->previous = scope ? scope->ring.previous : a;
    a->next = scope ? &scope->ring : a;
    a->previous->next = a;
    a->next->previous = a;
}

static void leave(gpuarr *a)
{
    a->previous->next = a->next;
    a->next->previous = a->previous;
}

static gpuarr *new_handle(gpuarr_node *node, gpuarr_scope *scope)
{
    gpuarr *a = gpuarr_malloc(sizeof *a);
    if (a) {
        a->node = node;
        a->was_assigned = a->is_being_written = false;
        a->mapped = NULL;
        join(a, scope);
    }
    return a;
}

gpuarr *gpuarr_result(const char *operation, gpuarr_node *node)
{
    if (node && node->stamp)
        gpuarr_report_name(innermost && innermost->operation ? innermost->operation : operation);
    if (node && node->size == 0)
        gpuarr_report_empty();
    gpuarr *a =
        node && gpuarr_curb_laziness(node) == GPUARR_OK ? new_handle(node, innermost) : NULL;
    if (!a) {
        gpuarr_node_release(node);
        gpuarr_blame(operation);
    }
    return a;
}

gpuarr_status gpuarr_common_context(const char *operation, int count, const gpuarr *const *arrays,
                                    gpuarr_context **ctx)
{
    *ctx = NULL;
    for (int i = 0; i < count; i++)
        if (!arrays[i])
            return gpuarr_pass_error(operation);
    for (int i = 0; i < count; i++) {
        gpuarr_context *own = arrays[i]->node->ctx;
        if (own && *ctx && own != *ctx)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the arrays belong to different contexts",
                               operation);
        *ctx = own ? own : *ctx;
    }
    return GPUARR_OK;
}

gpuarr *gpuarr_keep(const gpuarr *a)
{
    if (!a)
        return GPUARR_PASS_NULL("keep");
    gpuarr *kept = new_handle(a->node, NULL);
    if (kept)
        gpuarr_node_retain(a->node);
    return kept;
}

void gpuarr_end_mapping(gpuarr *a)
{
    if (!a->mapped)
        return;
    a->mapped->storage.mappings--;
    gpuarr_node_release(a->mapped);
    a->mapped = NULL;
    a->is_being_written = false;
}

static void destroy(gpuarr *a)
{
    gpuarr_end_mapping(a);
    gpuarr_node_release(a->node);
    free(a);
}

void gpuarr_free(gpuarr *a)
{
    if (!a)
        return;
    leave(a);
    destroy(a);
}

gpuarr_status gpuarr_finish_last_write(const gpuarr *a)
{
    return a->was_assigned && a->node->kind != GPUARR_NODE_CONSTANT ? gpuarr_evaluate(1, &a->node)
                                                                    : GPUARR_OK;
}

void gpuarr_write_handle(gpuarr *a, gpuarr_node *node)
{
    if (node->stamp)
        gpuarr_report_name("assignment");
    gpuarr_node *old = a->node;
    a->node = gpuarr_node_retain(node);
    a->was_assigned = true;
    gpuarr_node_release(old);
}

gpuarr_status gpuarr_assign(gpuarr *dst, const gpuarr *src)
{
    gpuarr_context *ctx = NULL;
    GPUARR_TRY(gpuarr_common_context("assign", 2, (const gpuarr *[]){dst, src}, &ctx));
    if (dst->mapped)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "assign: the destination is mapped");
    if (dst->node == src->node)
        return GPUARR_OK;
    if (gpuarr_finish_last_write(dst) != GPUARR_OK)
        return gpuarr_blame("assign");
    gpuarr_write_handle(dst, src->node);
    return GPUARR_OK;
}

gpuarr_scope *gpuarr_scope_begin(void)
{
    gpuarr_scope *scope = gpuarr_malloc(sizeof *scope);
    if (scope) {
        join(&scope->ring, NULL);
        scope->outer = innermost;
        scope->outer_force = gpuarr_forced;
        scope->held = NULL;
        scope->operation = innermost ? innermost->operation : NULL;
        innermost = scope;
    }
    return scope;
}

void gpuarr_name_scope(gpuarr_scope *scope, const char *operation)
{
    if (!scope->operation)
        scope->operation = operation;
}

static gpuarr_status force(const char *operation, gpuarr_scope *scope, gpuarr_force forced)
{
    if (!scope)
        return gpuarr_pass_error(operation);
    if (scope != innermost)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the scope is not this thread's innermost",
                           operation);
    if (forced.device)
        gpuarr_context_retain(forced.device->ctx);
    if (scope->held)
        gpuarr_context_release(scope->held);
    scope->held = forced.device ? forced.device->ctx : NULL;
    gpuarr_forced = forced;
    return GPUARR_OK;
}

static gpuarr_force forced_to(gpuarr_policy policy, gpuarr_device *device)
{
    gpuarr_force forced = gpuarr_forced;
    forced.policy = policy;
    forced.device = device;
    return forced;
}

gpuarr_status gpuarr_scope_force_policy(gpuarr_scope *scope, gpuarr_policy policy)
{
    if (!gpuarr_choice_name(gpuarr_policy_names, policy))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "scope_force_policy: %d is not a policy",
                           (int)policy);
    return force("scope_force_policy", scope, forced_to(policy, NULL));
}

gpuarr_status gpuarr_scope_force_device(gpuarr_scope *scope, gpuarr_device *device)
{
    if (!device)
        return gpuarr_pass_error("scope_force_device");
    return force("scope_force_device", scope, forced_to(GPUARR_POLICY_DEVICE, device));
}

gpuarr_status gpuarr_scope_force_precision(gpuarr_scope *scope, gpuarr_precision precision)
{
    if (!gpuarr_choice_name(gpuarr_precision_names, precision))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "scope_force_precision: %d is not a precision",
                           (int)precision);
    gpuarr_force forced = gpuarr_forced;
    forced.has_precision = true;
    forced.precision = (int8_t)precision;
    return force("scope_force_precision", scope, forced);
}

/* Returns whether `survivor` was the scope's. */
static bool end_innermost(gpuarr *survivor)
{
    gpuarr_scope *scope = innermost;
    innermost = scope->outer;
    gpuarr_forced = scope->outer_force;
    bool found = false;
    for (gpuarr *a = scope->ring.next, *next = NULL; a != &scope->ring; a = next) {
        next = a->next;
        found |= a == survivor;
        if (a != survivor)
            destroy(a);
    }
    if (scope->held)
        gpuarr_context_release(scope->held);
    free(scope);
    return found;
}

gpuarr *gpuarr_scope_end(gpuarr_scope *scope, gpuarr *survivor)
{
    if (!scope)
        return GPUARR_PASS_NULL("scope_end");
    const gpuarr_scope *open = innermost;
    while (open && open != scope)
        open = open->outer;
    if (!open)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "scope_end: the scope is not open on this thread");

    /* A survivor from further out, or from no scope, keeps its owner. */
    const gpuarr_scope *outer = scope->outer;
    bool moves = false;
    while (innermost != outer)
        moves |= end_innermost(survivor);
    if (moves)
        join(survivor, innermost);
    return survivor;
}
