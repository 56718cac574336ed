/* Making an optimiser, and its settings. */
#include "optim/optimizer.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name;
    double least, limit; /* which it stays below */
    const char *range;
} hyperparameters[GPUARR_HYPERPARAMETER_COUNT] = {
    [GPUARR_HYPER_LEARNING_RATE] = {"learning rate", 0, INFINITY, "finite, and at least 0"},
    [GPUARR_HYPER_WEIGHT_DECAY] = {"weight decay", 0, INFINITY, "finite, and at least 0"},
    [GPUARR_HYPER_MOMENTUM] = {"momentum", 0, 1, "at least 0, and below 1"},
    [GPUARR_HYPER_BETA1] = {"beta1", 0, 1, "at least 0, and below 1"},
    [GPUARR_HYPER_BETA2] = {"beta2", 0, 1, "at least 0, and below 1"},
    /* A smaller one could be 0 as a float32, and a gradient of 0 would then give NaN. */
    [GPUARR_HYPER_EPSILON] = {"epsilon", 1e-37, INFINITY, "finite, and at least 1e-37"},
};

static bool has_setting(gpuarr_descent descent, int which)
{
    return gpuarr_descent_methods[descent].settings >> which & 1;
}

static gpuarr_status check_setting(const char *operation, const gpuarr_optimizer *optimizer,
                                   int which)
{
    if (!optimizer)
        return gpuarr_pass_error(operation);
    if (which < 0 || which >= GPUARR_HYPERPARAMETER_COUNT)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %d is not a hyperparameter", operation,
                           which);
    if (!has_setting(optimizer->descent, which))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s has no %s", operation,
                           gpuarr_descent_methods[optimizer->descent].name,
                           hyperparameters[which].name);
    return GPUARR_OK;
}

static gpuarr_status set(const char *operation, gpuarr_optimizer *optimizer, int which,
                         double value)
{
    if (!(value >= hyperparameters[which].least && value < hyperparameters[which].limit))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s is %g, but must be %s", operation,
                           hyperparameters[which].name, value, hyperparameters[which].range);
    optimizer->settings[which] = value;
    return GPUARR_OK;
}

gpuarr_optimizer *gpuarr_optimizer_new(const char *operation, gpuarr_descent descent,
                                       const double settings[GPUARR_HYPERPARAMETER_COUNT])
{
    gpuarr_optimizer made = {.descent = descent};
    for (int which = 0; which < GPUARR_HYPERPARAMETER_COUNT; which++)
        if (has_setting(descent, which) &&
            set(operation, &made, which, settings[which]) != GPUARR_OK)
            return NULL;
    gpuarr_optimizer *optimizer = gpuarr_malloc(sizeof *optimizer);
    if (optimizer)
        *optimizer = made;
    else
        gpuarr_blame(operation);
    return optimizer;
}

gpuarr_optimizer *gpuarr_optimizer_new_sgd(double learning_rate, double momentum)
{
    const double settings[GPUARR_HYPERPARAMETER_COUNT] = {
        [GPUARR_HYPER_LEARNING_RATE] = learning_rate,
        [GPUARR_HYPER_MOMENTUM] = momentum,
    };
    return gpuarr_optimizer_new("optimizer_new_sgd", GPUARR_DESCENT_SGD, settings);
}

gpuarr_optimizer *gpuarr_optimizer_new_adam(double learning_rate)
{
    const double settings[GPUARR_HYPERPARAMETER_COUNT] = {
        [GPUARR_HYPER_LEARNING_RATE] = learning_rate,
        [GPUARR_HYPER_BETA1] = 0.9,
        [GPUARR_HYPER_BETA2] = 0.999,
        [GPUARR_HYPER_EPSILON] = 1e-8,
    };
    return gpuarr_optimizer_new("optimizer_new_adam", GPUARR_DESCENT_ADAM, settings);
}

static void forget_state(gpuarr_optimizer *optimizer)
{
    for (int i = 0; i < optimizer->count * optimizer->moments; i++)
        gpuarr_free(optimizer->state[i]);
    free(optimizer->state);
    optimizer->state = NULL;
    optimizer->count = optimizer->moments = 0;
}

void gpuarr_optimizer_free(gpuarr_optimizer *optimizer)
{
    if (optimizer)
        forget_state(optimizer);
    free(optimizer);
}

gpuarr_status gpuarr_optimizer_set(gpuarr_optimizer *optimizer, gpuarr_hyperparameter which,
                                   double value)
{
    GPUARR_TRY(check_setting("optimizer_set", optimizer, (int)which));
    return set("optimizer_set", optimizer, (int)which, value);
}

gpuarr_status gpuarr_optimizer_get(const gpuarr_optimizer *optimizer, gpuarr_hyperparameter which,
                                   double *value)
{
    GPUARR_TRY(check_setting("optimizer_get", optimizer, (int)which));
    if (!value)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "optimizer_get: the destination is NULL");
    *value = optimizer->settings[which];
    return GPUARR_OK;
}

int64_t gpuarr_optimizer_steps(const gpuarr_optimizer *optimizer)
{
    if (!optimizer)
        gpuarr_pass_error("optimizer_steps");
    return optimizer ? optimizer->steps : -1;
}

/* Zeros that are not a constant, so that the first step runs the same kernels as the others. */
static gpuarr *new_moment(const gpuarr_node *parameter)
{
    const gpuarr_dtype dtype = gpuarr_computing_dtype(parameter->dtype);
    if (gpuarr_check_shape("a moment", dtype, parameter->rank, parameter->shape) != GPUARR_OK)
        return NULL;
    gpuarr_node *zeros = gpuarr_node_constant(parameter->ctx, (gpuarr_value){0}, dtype,
                                              parameter->rank, parameter->shape);
    gpuarr *scoped =
        zeros ? gpuarr_result("a moment", gpuarr_node_cast(zeros->ctx, zeros, dtype)) : NULL;
    gpuarr *moment = gpuarr_keep(scoped);
    gpuarr_free(scoped);
    gpuarr_node_release(zeros);
    return moment;
}

gpuarr_status gpuarr_optimizer_start(const char *operation, gpuarr_optimizer *optimizer, int count,
                                     gpuarr *const *parameters)
{
    const int moments = gpuarr_descent_methods[optimizer->descent].moments;
    optimizer->state = gpuarr_calloc((size_t)count * (size_t)moments, sizeof(gpuarr *));
    if (!optimizer->state)
        return gpuarr_blame(operation);
    optimizer->count = count;
    optimizer->moments = moments;
    for (int i = 0; i < count * moments; i++) {
        optimizer->state[i] = new_moment(parameters[i / moments]->node);
        if (!optimizer->state[i]) {
            forget_state(optimizer);
            return gpuarr_blame(operation);
        }
    }
    return GPUARR_OK;
}
