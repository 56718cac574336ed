/* Optimisers: their methods, and the state that a checkpoint has to hold. */
#ifndef GPUARR_OPTIM_OPTIMIZER_H
#define GPUARR_OPTIM_OPTIMIZER_H

#include <gpuarr/train.h>

#include "ops/check.h"

/* Checkpoints hold these numbers. */
typedef enum gpuarr_descent {
    GPUARR_DESCENT_SGD = 0,
    GPUARR_DESCENT_ADAM = 1,
    GPUARR_DESCENT_COUNT
} gpuarr_descent;

enum {
    GPUARR_HYPERPARAMETER_COUNT = GPUARR_HYPER_EPSILON + 1,
    GPUARR_MOST_MOMENTS = 2
};

typedef struct gpuarr_descent_method {
    const char *name;
    unsigned settings; /* a bit for each hyperparameter that it has */
    int moments;       /* running averages that it may keep for each parameter */

    /* Replaces a parameter, values[0], and the moments that follow it with their next values. All
     * are of the gradient's type. A failure leaves a NULL among them. */
    void (*update)(const gpuarr_optimizer *optimizer, const gpuarr *gradient,
                   const gpuarr **values);
} gpuarr_descent_method;

extern const gpuarr_descent_method gpuarr_descent_methods[GPUARR_DESCENT_COUNT];

struct gpuarr_optimizer {
    gpuarr_descent descent;
    double settings[GPUARR_HYPERPARAMETER_COUNT]; /* 0 for those of other methods */
    int64_t steps;

    /* `moments` arrays for each of `count` parameters in turn, which no scope owns. Both numbers
     * are 0 until a step needs any. */
    int count, moments;
    gpuarr **state;
};

/* How many of its method's moments an optimiser's next step updates: all, or none. */
int gpuarr_moments_in_use(const gpuarr_optimizer *optimizer);

/* An optimiser without state. Errors begin with `operation`, here and below. */
gpuarr_optimizer *gpuarr_optimizer_new(const char *operation, gpuarr_descent descent,
                                       const double settings[GPUARR_HYPERPARAMETER_COUNT]);

/* Gives an optimiser without state its method's moments for each parameter, all zeros. */
gpuarr_status gpuarr_optimizer_start(const char *operation, gpuarr_optimizer *optimizer, int count,
                                     gpuarr *const *parameters);

/* Fails unless these are floats of one context. If they are to be written, they must also be
 * distinct handles that are not mapped. */
gpuarr_status gpuarr_check_parameters(const char *operation, int count, gpuarr *const *parameters,
                                      bool will_write);

/* Fails if the optimiser has state for other parameters than these, which have been checked. */
gpuarr_status gpuarr_check_state(const char *operation, const gpuarr_optimizer *optimizer,
                                 int count, gpuarr *const *parameters);

#endif
