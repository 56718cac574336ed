/* A step builds every new value, hands them all to their handles, and only then evaluates. By that
 * time the step itself holds no old value, so each kernel can write where it reads. */
#include <gpuarr.h>

#include "base/list.h"
#include "graph/evaluate.h"
#include "graph/record.h"
#include "ops/compose.h"
#include "optim/optimizer.h"

static const char STEP[] = "optimizer_step";

/* Each parameter's next value, and after it those of its moments. */
typedef GPUARR_LIST(gpuarr_node *, 32) updates;

static gpuarr_status check_writable(const char *operation, gpuarr *const *parameters, int i)
{
    if (parameters[i]->mapped)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: parameter %d is mapped", operation, i);
    for (int other = 0; other < i; other++)
        if (parameters[other] == parameters[i])
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "%s: parameters %d and %d are the same handle", operation, other, i);
    return GPUARR_OK;
}

gpuarr_status gpuarr_check_parameters(const char *operation, int count, gpuarr *const *parameters,
                                      bool will_write)
{
    if (count < 1 || count > GPUARR_OPTIMIZER_MAX_PARAMETERS)
        return GPUARR_FAIL(count < 1 ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                           "%s: expected 1 to %d parameters, not %d", operation,
                           GPUARR_OPTIMIZER_MAX_PARAMETERS, count);
    if (!parameters)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the list of parameters is NULL", operation);
    gpuarr_context *ctx = NULL;
    GPUARR_TRY(gpuarr_common_context(operation, count, (const gpuarr *const *)parameters, &ctx));
    for (int i = 0; i < count; i++) {
        const gpuarr_node *node = parameters[i]->node;
        if (!gpuarr_is_float(node->dtype))
            return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: parameter %d is of %s, not of floats",
                               operation, i, gpuarr_dtypes[node->dtype].name);
        if (!node->ctx)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "%s: parameter %d is a scalar of no context: use gpuarr_full",
                               operation, i);
        if (will_write)
            GPUARR_TRY(check_writable(operation, parameters, i));
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_check_state(const char *operation, const gpuarr_optimizer *optimizer,
                                 int count, gpuarr *const *parameters)
{
    if (optimizer->state && count != optimizer->count)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: the optimiser has had %d parameters, not %d",
                           operation, optimizer->count, count);
    for (int i = 0; optimizer->state && i < count; i++) {
        const gpuarr_node *node = parameters[i]->node;
        const gpuarr_node *moment = optimizer->state[(ptrdiff_t)i * optimizer->moments]->node;
        if (node->ctx != moment->ctx)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "%s: the optimiser has had parameters of another context",
                               operation);
        if (!gpuarr_shape_equal(node->rank, node->shape, moment->rank, moment->shape))
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                               "%s: parameter %d has shape %s, but had shape %s", operation, i,
                               GPUARR_SHAPE_OF(node), GPUARR_SHAPE_OF(moment));
        if (gpuarr_computing_dtype(node->dtype) != moment->dtype)
            return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: parameter %d is of %s, but its state of %s",
                               operation, i, gpuarr_dtypes[node->dtype].name,
                               gpuarr_dtypes[moment->dtype].name);
    }
    return GPUARR_OK;
}

static gpuarr_status check_gradients(int count, gpuarr *const *parameters, gpuarr *const *gradients)
{
    if (!gradients)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the list of gradients is NULL", STEP);
    for (int i = 0; i < count; i++) {
        gpuarr_context *ctx = NULL;
        const gpuarr *pair[] = {parameters[i], gradients[i]};
        GPUARR_TRY(gpuarr_common_context(STEP, 2, pair, &ctx));
        const gpuarr_node *node = parameters[i]->node;
        const gpuarr_node *gradient = gradients[i]->node;
        if (!gpuarr_is_float(gradient->dtype))
            return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: gradient %d is of %s, not of floats", STEP,
                               i, gpuarr_dtypes[gradient->dtype].name);
        if (!gpuarr_shape_equal(node->rank, node->shape, gradient->rank, gradient->shape))
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                               "%s: parameter %d has shape %s, but its gradient has shape %s", STEP,
                               i, GPUARR_SHAPE_OF(node), GPUARR_SHAPE_OF(gradient));
    }
    return GPUARR_OK;
}

/* Each is evaluated alone, so that one kernel serves them all. */
static gpuarr_status store_moments(const gpuarr_optimizer *optimizer)
{
    for (int i = 0; i < optimizer->count * optimizer->moments; i++)
        if (gpuarr_evaluate(1, &optimizer->state[i]->node) != GPUARR_OK)
            return gpuarr_blame(STEP);
    return GPUARR_OK;
}

/* Adds to `next`, which has room. float16 is updated as float32, and rounded once. */
static bool update(const gpuarr_optimizer *optimizer, int i, const gpuarr *parameter,
                   const gpuarr *gradient, updates *next)
{
    const int moments = gpuarr_moments_in_use(optimizer);
    const gpuarr_dtype dtype = gpuarr_dtype_of(parameter);
    const gpuarr_dtype working = gpuarr_computing_dtype(dtype);
    const gpuarr *values[1 + GPUARR_MOST_MOMENTS] = {gpuarr_as(parameter, working)};
    for (int k = 0; k < moments; k++)
        values[1 + k] = optimizer->state[i * moments + k];
    gpuarr_descent_methods[optimizer->descent].update(optimizer, gpuarr_as(gradient, working),
                                                      values);
    values[0] = gpuarr_as(values[0], dtype);
    for (int k = 0; k <= moments; k++) {
        if (!values[k])
            return false;
        next->items[next->count++] = gpuarr_node_retain(values[k]->node);
    }
    return true;
}

static bool update_all(const gpuarr_optimizer *optimizer, int count, gpuarr *const *parameters,
                       gpuarr *const *gradients, updates *next)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    bool is_good =
        scope && GPUARR_LIST_RESERVE(*next, count * (1 + gpuarr_moments_in_use(optimizer)));
    gpuarr_primitive_begin(); /* with no results, so that no tape hears of the step */
    for (int i = 0; is_good && i < count; i++)
        is_good = update(optimizer, i, parameters[i], gradients[i], next);
    gpuarr_primitive_end_all(NULL, 0, NULL);
    gpuarr_scope_end(scope, NULL);
    return is_good;
}

static gpuarr_status commit(gpuarr_optimizer *optimizer, gpuarr *const *parameters,
                            const updates *next)
{
    const int stride = 1 + gpuarr_moments_in_use(optimizer);
    gpuarr **moment = optimizer->state;
    for (int i = 0; i < next->count; i++)
        gpuarr_write_handle(i % stride == 0 ? parameters[i / stride] : *moment++, next->items[i]);
    optimizer->steps++;
    return gpuarr_evaluate(next->count, next->items) == GPUARR_OK ? GPUARR_OK : gpuarr_blame(STEP);
}

gpuarr_status gpuarr_optimizer_step(gpuarr_optimizer *optimizer, int count,
                                    gpuarr *const *parameters, gpuarr *const *gradients)
{
    if (!optimizer)
        return gpuarr_pass_error(STEP);
    GPUARR_TRY(gpuarr_check_parameters(STEP, count, parameters, true));
    GPUARR_TRY(gpuarr_check_state(STEP, optimizer, count, parameters));
    GPUARR_TRY(check_gradients(count, parameters, gradients));
    if (!optimizer->state && gpuarr_moments_in_use(optimizer) > 0) {
        GPUARR_TRY(gpuarr_optimizer_start(STEP, optimizer, count, parameters));
        GPUARR_TRY(store_moments(optimizer));
    }

    updates next;
    GPUARR_LIST_INIT(next);
    const gpuarr_status status = update_all(optimizer, count, parameters, gradients, &next)
                                     ? commit(optimizer, parameters, &next)
                                     : gpuarr_rename_error(STEP);
    for (int i = 0; i < next.count; i++)
        gpuarr_node_release(next.items[i]);
    GPUARR_LIST_FREE(next);
    return status;
}
