/* The formulas of the optimisers. Each is element-wise, so a parameter and its moments come from
 * one kernel. Whatever changes from step to step is a scalar, and so not in a kernel's key. */
#include <gpuarr.h>
#include <math.h>

#include "optim/optimizer.h"

#define BIT(setting) (1U << GPUARR_HYPER_##setting)

static const gpuarr *times(double factor, const gpuarr *a)
{
    return gpuarr_mul(gpuarr_scalar(factor), a);
}

/* A running average, after one more sample. */
static const gpuarr *blend(double kept, const gpuarr *average, const gpuarr *sample)
{
    return gpuarr_add(times(kept, average), times(1 - kept, sample));
}

static void sgd(const gpuarr_optimizer *optimizer, const gpuarr *gradient, const gpuarr **values)
{
    const double *set = optimizer->settings;
    const gpuarr *direction = gradient;
    if (set[GPUARR_HYPER_WEIGHT_DECAY] != 0)
        direction = gpuarr_add(direction, times(set[GPUARR_HYPER_WEIGHT_DECAY], values[0]));
    if (set[GPUARR_HYPER_MOMENTUM] != 0)
        direction = values[1] = gpuarr_add(times(set[GPUARR_HYPER_MOMENTUM], values[1]), direction);
    values[0] = gpuarr_sub(values[0], times(set[GPUARR_HYPER_LEARNING_RATE], direction));
}

static void adam(const gpuarr_optimizer *optimizer, const gpuarr *gradient, const gpuarr **values)
{
    const double *set = optimizer->settings;
    const double rate = set[GPUARR_HYPER_LEARNING_RATE];
    const gpuarr *mean = values[1] = blend(set[GPUARR_HYPER_BETA1], values[1], gradient);
    const gpuarr *square = values[2] =
        blend(set[GPUARR_HYPER_BETA2], values[2], gpuarr_square(gradient));

    /* The averages began at 0, so the weights of their samples add up to less than 1. */
    const double samples = (double)optimizer->steps + 1;
    const double mean_weight = 1 - pow(set[GPUARR_HYPER_BETA1], samples);
    const double square_weight = 1 - pow(set[GPUARR_HYPER_BETA2], samples);
    const gpuarr *size = gpuarr_add(times(1 / sqrt(square_weight), gpuarr_sqrt(square)),
                                    gpuarr_scalar(set[GPUARR_HYPER_EPSILON]));
    if (set[GPUARR_HYPER_WEIGHT_DECAY] != 0)
        values[0] = times(1 - rate * set[GPUARR_HYPER_WEIGHT_DECAY], values[0]);
    values[0] = gpuarr_sub(values[0], times(rate / mean_weight, gpuarr_div(mean, size)));
}

const gpuarr_descent_method gpuarr_descent_methods[GPUARR_DESCENT_COUNT] = {
    [GPUARR_DESCENT_SGD] = {"SGD", BIT(LEARNING_RATE) | BIT(WEIGHT_DECAY) | BIT(MOMENTUM), 1, sgd},
    [GPUARR_DESCENT_ADAM] = {"Adam",
                             BIT(LEARNING_RATE) | BIT(WEIGHT_DECAY) | BIT(BETA1) | BIT(BETA2) |
                                 BIT(EPSILON),
                             2, adam},
};

int gpuarr_moments_in_use(const gpuarr_optimizer *optimizer)
{
    const bool is_plain =
        optimizer->descent == GPUARR_DESCENT_SGD && optimizer->settings[GPUARR_HYPER_MOMENTUM] == 0;
    return is_plain ? 0 : gpuarr_descent_methods[optimizer->descent].moments;
}
