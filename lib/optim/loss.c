/* Losses, composed so that each of them, and its gradient, is a pass over the predictions. */
#include <gpuarr.h>
#include <inttypes.h>

#include "graph/record.h"
#include "ops/compose.h"
#include "ops/selection.h"

enum {
    FEW_LABELS = 4096 /* that the host looks through in about the time of a launch */
};

static const int LAST_AXIS[] = {-1};

/* A loss is a sum of many terms, and is often scaled up, so float16 will not do for it. */
static gpuarr_dtype loss_dtype(gpuarr_dtype given)
{
    return gpuarr_is_float(given) ? gpuarr_computing_dtype(given) : GPUARR_F64;
}

static gpuarr_status check_real(gpuarr_dtype dtype)
{
    if (!gpuarr_is_complex(dtype))
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "the loss is not defined for %s",
                       gpuarr_dtypes[dtype].name);
}

static gpuarr_dtype common_dtype(const gpuarr_node *a, const gpuarr_node *b)
{
    if (a->weak == b->weak)
        return gpuarr_promote(a->dtype, b->dtype);
    return a->weak ? gpuarr_promote_weak(b->dtype, a->dtype)
                   : gpuarr_promote_weak(a->dtype, b->dtype);
}

/* Broadcasting a column against a row would give a plausible loss that cannot be learnt from. */
static const gpuarr *mean_squared_error(const gpuarr *predictions, const gpuarr *targets)
{
    const gpuarr_node *a = predictions->node;
    const gpuarr_node *b = targets->node;
    if (a->rank > 0 && b->rank > 0 && !gpuarr_shape_equal(a->rank, a->shape, b->rank, b->shape))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "the predictions have shape %s, but the targets have shape %s",
                                GPUARR_SHAPE_OF(a), GPUARR_SHAPE_OF(b));
    if (check_real(common_dtype(a, b)) != GPUARR_OK)
        return NULL;
    const gpuarr_dtype working = loss_dtype(common_dtype(a, b));
    return gpuarr_mean(
        gpuarr_square(gpuarr_sub(gpuarr_as(predictions, working), gpuarr_as(targets, working))));
}

gpuarr *gpuarr_mean_squared_error(const gpuarr *predictions, const gpuarr *targets)
{
    const char *name = "mean_squared_error";
    gpuarr_scope *scope = gpuarr_compose_begin(name, 2, (const gpuarr *[]){predictions, targets});
    return scope ? gpuarr_compose_end(name, scope, mean_squared_error(predictions, targets)) : NULL;
}

static gpuarr_status check_classes(const gpuarr_node *logits, const gpuarr_node *labels)
{
    if (logits->rank == 0 || logits->shape[logits->rank - 1] == 0)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "logits of shape %s have no classes",
                           GPUARR_SHAPE_OF(logits));
    if (gpuarr_is_inexact(labels->dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "expected integers as labels, not %s",
                           gpuarr_dtypes[labels->dtype].name);
    if (!gpuarr_shape_equal(logits->rank - 1, logits->shape, labels->rank, labels->shape))
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "logits of shape %s need labels of shape %s, not %s",
                           GPUARR_SHAPE_OF(logits),
                           gpuarr_shape_text(logits->rank - 1, logits->shape).text,
                           GPUARR_SHAPE_OF(labels));
    return GPUARR_OK;
}

/* A label as unsigned bits, so that a negative one is more than its type holds. */
static uint64_t bits_at(const void *labels, int size, int64_t i)
{
    switch (size) {
    case sizeof(uint8_t):
        return ((const uint8_t *)labels)[i];
    case sizeof(uint16_t):
        return ((const uint16_t *)labels)[i];
    case sizeof(uint32_t):
        return ((const uint32_t *)labels)[i];
    default:
        return ((const uint64_t *)labels)[i];
    }
}

static gpuarr_status check_labels(const void *labels, gpuarr_dtype dtype, int64_t count,
                                  int64_t classes)
{
    const int size = gpuarr_dtypes[dtype].size;
    const uint64_t most = gpuarr_dtype_most(dtype);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = bits_at(labels, size, i);
        const bool is_negative = bits > most;
        if (is_negative || bits >= (uint64_t)classes)
            return GPUARR_FAIL(
                GPUARR_ERROR_SHAPE, "label %s%" PRIu64 " is out of range for classes 0 to %" PRId64,
                is_negative ? "-" : "", is_negative ? 2 * (most + 1) - bits : bits, classes - 1);
    }
    return GPUARR_OK;
}

/* Checks labels that lie side by side in the host's memory. Returns whether they do. */
static bool check_on_host(gpuarr_node *labels, int64_t classes, gpuarr_status *status)
{
    gpuarr_layout layout;
    gpuarr_node_layout(labels, &layout);
    if (labels->size > FEW_LABELS || !gpuarr_layout_is_dense(&layout))
        return false;
    const int64_t start = layout.offset * gpuarr_dtypes[labels->dtype].size;
    const gpuarr_storage *storage = &gpuarr_node_source(labels)->storage;
    gpuarr_lock(labels->ctx);
    const gpuarr_buffer *copy = gpuarr_storage_on(storage, labels->ctx->host.backend);
    const bool can_read = copy && !storage->doubt;
    if (can_read)
        *status =
            check_labels((const char *)copy->memory + start, labels->dtype, labels->size, classes);
    gpuarr_unlock(labels->ctx);
    return can_read;
}

/* The same column of labels, once a launch has checked it: each label selects itself from a row
 * that repeats it for every class. Nothing waits for the outcome. */
static const gpuarr *check_in_passing(const gpuarr *column, const gpuarr_node *logits)
{
    const gpuarr *rows = gpuarr_broadcast_to(column, logits->rank, logits->shape);
    gpuarr_selector selector;
    gpuarr_node *checked = NULL;
    if (gpuarr_selector_init(&selector, "cross_entropy", 1, &rows) == GPUARR_OK &&
        gpuarr_select_along_axis(&selector, column->node, -1) == GPUARR_OK) {
        selector.selection.refuses_negatives = true;
        checked = gpuarr_take_node(&selector);
    }
    gpuarr_selector_release(&selector);
    return checked ? gpuarr_result("cross_entropy", checked) : NULL;
}

/* True at each label's class, in the shape of the logits. It is never stored. */
static const gpuarr *one_hot(const gpuarr *labels, const gpuarr_node *logits)
{
    gpuarr_node *node = labels->node;
    const int64_t classes = logits->shape[logits->rank - 1];
    gpuarr_status status = GPUARR_OK;
    const gpuarr *column =
        gpuarr_expand_dims(node->dtype == GPUARR_BOOL ? gpuarr_as(labels, GPUARR_U8) : labels, -1);
    if (node->kind == GPUARR_NODE_CONSTANT)
        status = check_labels(&node->value, node->dtype, node->size > 0, classes);
    else if (!check_on_host(node, classes, &status))
        column = check_in_passing(column, logits);
    if (status != GPUARR_OK)
        return NULL;
    gpuarr_context *ctx = gpuarr_context_or_default(logits->ctx ? logits->ctx : node->ctx);
    const gpuarr_dtype dtype = classes <= INT32_MAX ? GPUARR_I32 : GPUARR_I64;
    return gpuarr_equal(column, gpuarr_arange_int(ctx, 0, classes, 1, dtype));
}

static gpuarr *mean_surprise(const gpuarr *logits, const gpuarr *is_label)
{
    const gpuarr_dtype working = loss_dtype(gpuarr_dtype_of(logits));
    const gpuarr *peak = gpuarr_as(gpuarr_max_axes(logits, 1, LAST_AXIS, true), working);
    const gpuarr *x = gpuarr_sub(gpuarr_as(logits, working), peak);
    const gpuarr *total = gpuarr_sum_axes(gpuarr_exp(x), 1, LAST_AXIS, true);
    const gpuarr *own =
        gpuarr_sum_axes(gpuarr_where(is_label, x, gpuarr_scalar(0)), 1, LAST_AXIS, true);
    return gpuarr_mean(gpuarr_sub(gpuarr_log(total), own));
}

/* One kernel, which needs no part of the loss's own value. */
static void differentiate(const gpuarr *const *inputs, const gpuarr *const *outputs,
                          const gpuarr *const *seeds, const gpuarr **gradients, void *user)
{
    (void)user;
    const gpuarr_node *logits = inputs[0]->node;
    const int64_t rows = gpuarr_shape_size(logits->rank - 1, logits->shape);
    const gpuarr *wide = gpuarr_as(inputs[0], gpuarr_dtype_of(outputs[0]));
    const gpuarr *excess = gpuarr_sub(gpuarr_softmax_axes(wide, 1, LAST_AXIS), inputs[1]);
    gradients[0] = gpuarr_mul(excess, gpuarr_mul(seeds[0], gpuarr_scalar(1 / (double)rows)));
}

static const gpuarr *cross_entropy(const gpuarr *logits, const gpuarr *labels)
{
    static const gpuarr_user_rule rule = {differentiate, NULL};
    if (check_real(gpuarr_dtype_of(logits)) != GPUARR_OK ||
        check_classes(logits->node, labels->node) != GPUARR_OK)
        return NULL;
    const gpuarr *is_label = one_hot(labels, logits->node);
    if (!is_label)
        return NULL;
    const gpuarr_primitive primitive = {"cross_entropy", 2, (const gpuarr *[]){logits, is_label},
                                        .user_rule = &rule};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, mean_surprise(logits, is_label));
}

gpuarr *gpuarr_cross_entropy(const gpuarr *logits, const gpuarr *labels)
{
    const char *name = "cross_entropy";
    gpuarr_scope *scope = gpuarr_compose_begin(name, 2, (const gpuarr *[]){logits, labels});
    return scope ? gpuarr_compose_end(name, scope, cross_entropy(logits, labels)) : NULL;
}
