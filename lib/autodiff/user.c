/* Users' own rules, and stopping a gradient. */
#include "autodiff/node_rules.h"

/* The thread's error is set aside, to tell a rule that failed from one that left a gradient out. */
static void apply(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *seeds[GPUARR_MOST_RECORDED];
    for (int k = 0; k < step->output_count; k++) {
        const gpuarr *output = step->outputs[k];
        seeds[k] = step->seeds[k];
        if (output && !seeds[k] &&
            !(seeds[k] = gpuarr_zeros(step->ctx, gpuarr_computing_dtype(output->node->dtype),
                                      output->node->rank, output->node->shape)))
            return;
    }
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_clear_error();
    const gpuarr_user_rule *rule = step->details;
    rule->apply(step->inputs, step->outputs, seeds, gradients, rule->user);

    bool is_complete = true;
    for (int i = 0; i < step->input_count; i++)
        is_complete &= gradients[i] || !step->wanted[i];
    if (is_complete)
        gpuarr_restore_error(&before);
    else if (gpuarr_last_status() == GPUARR_OK)
        gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "the rule gave no gradient for it");
}

enum {
    ALL = GPUARR_NEEDS_INPUTS | GPUARR_NEEDS_OUTPUTS
};

const gpuarr_derivative gpuarr_user_derivative = {NULL, apply, {ALL, ALL, ALL}};

/* A node that no tape has can stay: whoever watches it later gets another. */
static gpuarr *stop(const char *operation, const gpuarr *a)
{
    gpuarr_node *node = a->node;
    return gpuarr_result(operation,
                         node->stamp ? gpuarr_node_alias(node) : gpuarr_node_retain(node));
}

gpuarr *gpuarr_stop_gradient(const gpuarr *a)
{
    return a ? stop("stop_gradient", a) : GPUARR_PASS_NULL("stop_gradient");
}

static gpuarr_status check_custom(const char *name, int count, const gpuarr *const *inputs,
                                  gpuarr_gradient_rule rule)
{
    if (!name || !*name || !inputs || !rule)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "custom_gradient: the %s is missing",
                           !rule     ? "rule"
                           : !inputs ? "list of inputs"
                                     : "name");
    if (count < 1 || count > GPUARR_MOST_RECORDED)
        return GPUARR_FAIL(count < 1 ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                           "custom_gradient: %s can have 1 to %d inputs, not %d", name,
                           GPUARR_MOST_RECORDED, count);
    return GPUARR_OK;
}

gpuarr *gpuarr_custom_gradient(const char *name, const gpuarr *value, int count,
                               const gpuarr *const *inputs, gpuarr_gradient_rule rule, void *user)
{
    if (!value)
        return GPUARR_PASS_NULL("custom_gradient");
    if (check_custom(name, count, inputs, rule) != GPUARR_OK)
        return NULL;
    const gpuarr *arrays[1 + GPUARR_MOST_RECORDED] = {value};
    for (int i = 0; i < count; i++)
        arrays[1 + i] = inputs[i];
    gpuarr_context *ctx = NULL;
    if (gpuarr_common_context(name, 1 + count, arrays, &ctx) != GPUARR_OK)
        return NULL;
    const gpuarr_primitive primitive = {name, count, inputs,
                                        .user_rule = &(gpuarr_user_rule){rule, user}};
    gpuarr_primitive_begin();
    return gpuarr_primitive_end(&primitive, stop(name, value));
}
