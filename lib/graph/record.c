/* The way from operations to the tapes, which are in a higher layer. */
#include "graph/record.h"

#include "base/error.h"
#include "graph/handle.h"

static _Thread_local struct {
    const gpuarr_recorder *recorder;
    int primitives; /* that have begun, and not ended */
} thread;

void gpuarr_set_recorder(const gpuarr_recorder *recorder)
{
    thread.recorder = recorder;
}

static bool is_heard(void)
{
    return thread.recorder && thread.primitives == 0;
}

void gpuarr_report(const gpuarr_event *event)
{
    if (is_heard())
        thread.recorder->record(event);
}

void gpuarr_report_name(const char *operation)
{
    if (is_heard())
        thread.recorder->name(operation);
}

void gpuarr_report_empty(void)
{
    if (thread.recorder)
        thread.recorder->see_empty();
}

bool gpuarr_is_followed(const gpuarr *a)
{
    return a->node->stamp && is_heard() && thread.recorder->follows(a->node);
}

/* Operations fold constants as they go, so one that is to be followed has to be hidden in a map. */
gpuarr_node *gpuarr_node_alias(gpuarr_node *node)
{
    gpuarr_context *ctx = node->ctx ? node->ctx : gpuarr_default_context();
    if (!ctx)
        return NULL;
    gpuarr_layout dense;
    gpuarr_layout_dense(&dense, node->rank, node->shape);
    thread.primitives++;
    gpuarr_node *alias = node->kind == GPUARR_NODE_CONSTANT
                             ? gpuarr_node_cast(ctx, node, node->dtype)
                             : gpuarr_node_view(node, &dense);
    thread.primitives--;
    return alias;
}

static gpuarr_status make_stampable(gpuarr *a)
{
    gpuarr_node *node = a->node;
    if (gpuarr_is_stampable(node))
        return GPUARR_OK;
    gpuarr_node *alias = gpuarr_node_alias(node);
    if (!alias)
        return gpuarr_failure();
    a->node = alias;
    gpuarr_node_release(node);
    return GPUARR_OK;
}

void gpuarr_primitive_begin(void)
{
    thread.primitives++;
}

void gpuarr_primitive_end_all(const gpuarr_primitive *primitive, int count, gpuarr *const *results)
{
    thread.primitives--;
    if (!is_heard() || count == 0)
        return;
    gpuarr_node *inputs[GPUARR_MOST_RECORDED];
    int64_t stamps = 0;
    for (int i = 0; i < primitive->count; i++) {
        inputs[i] = primitive->inputs[i] ? primitive->inputs[i]->node : NULL;
        stamps |= inputs[i] ? inputs[i]->stamp : 0;
    }
    if (!stamps)
        return;

    gpuarr_node *outputs[GPUARR_MOST_RECORDED];
    for (int k = 0; k < count; k++) {
        const gpuarr_node *node = results[k] ? results[k]->node : NULL;
        if (node && node->size > 0 && gpuarr_is_inexact(node->dtype) &&
            make_stampable(results[k]) != GPUARR_OK) {
            thread.recorder->lose();
            return;
        }
        outputs[k] = results[k] ? results[k]->node : NULL;
    }
    const gpuarr_user_rule *own = primitive->user_rule;
    thread.recorder->record(&(gpuarr_event){own ? GPUARR_EVENT_USER : GPUARR_EVENT_PRIMITIVE,
                                            primitive->name, primitive->count, count, inputs,
                                            outputs, own ? (const void *)own : primitive->details,
                                            own ? sizeof *own : primitive->detail_bytes});
}

gpuarr *gpuarr_primitive_end(const gpuarr_primitive *primitive, gpuarr *result)
{
    gpuarr_primitive_end_all(primitive, result != NULL, &result);
    return result;
}
