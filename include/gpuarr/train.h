/* Training: losses, optimisers and checkpoints. doc/training.md has the formulas. */
#ifndef GPUARR_TRAIN_H
#define GPUARR_TRAIN_H

#include <gpuarr/types.h>

/* The most arrays that one optimiser updates. */
#define GPUARR_OPTIMIZER_MAX_PARAMETERS 16384

GPUARR_BEGIN_DECLS

/* Losses. Each returns a new 0-d array, which is NaN if there is nothing to average. float16 is
 * computed and returned as float32, and integers as float64. They fail for complex numbers. */

/* The mean of (predictions - targets)^2. Fails unless the shapes are equal, or one is 0-d. */
GPUARR_API gpuarr *gpuarr_mean_squared_error(const gpuarr *predictions, const gpuarr *targets);

/* The mean of -log(softmax(logits)[label]), with the classes along the last axis. No logit is too
 * large, and -inf rules a class out. Fails unless the labels are integers or booleans, with the
 * shape of the other axes. A label that is negative or past the last class is GPUARR_ERROR_SHAPE:
 * at this call or, like an index, at the next read of anything that depends on it. */
GPUARR_API gpuarr *gpuarr_cross_entropy(const gpuarr *logits, const gpuarr *labels);

/* A method of descent, its settings, and what it remembers about each parameter. It holds none of
 * your handles: give every call the same parameters, in the same order. Sharing one between threads
 * needs the caller's lock.
 *
 * Every list here takes a plain `gpuarr *list[N]` without a cast, even one that is only read. */
typedef struct gpuarr_optimizer gpuarr_optimizer;

/* Every value must be finite. */
typedef enum gpuarr_hyperparameter {
    GPUARR_HYPER_LEARNING_RATE = 0, /* from 0 */
    GPUARR_HYPER_WEIGHT_DECAY = 1,  /* from 0, which is the default */
    GPUARR_HYPER_MOMENTUM = 2,      /* of SGD: from 0, and below 1 */
    GPUARR_HYPER_BETA1 = 3,         /* of Adam: likewise; 0.9 by default */
    GPUARR_HYPER_BETA2 = 4,         /* of Adam: likewise; 0.999 by default */
    GPUARR_HYPER_EPSILON = 5        /* of Adam: from 1e-37; 1e-8 by default */
} gpuarr_hyperparameter;

/* Optimisers that take the steps of PyTorch's SGD and AdamW. The caller owns them, and no scope
 * does. NULL and an error for a value out of range. */
GPUARR_API gpuarr_optimizer *gpuarr_optimizer_new_sgd(double learning_rate, double momentum);
GPUARR_API gpuarr_optimizer *gpuarr_optimizer_new_adam(double learning_rate);

/* Releases an optimiser. The parameters stay valid. Does nothing for NULL. */
GPUARR_API void gpuarr_optimizer_free(gpuarr_optimizer *optimizer);

/* A setting can change between any two steps, and only one that leaves or reaches 0 may need a new
 * kernel. These fail for a setting of another method, and the setter for a value out of range. */
GPUARR_API gpuarr_status gpuarr_optimizer_set(gpuarr_optimizer *optimizer,
                                              gpuarr_hyperparameter which, double value);
GPUARR_API gpuarr_status gpuarr_optimizer_get(const gpuarr_optimizer *optimizer,
                                              gpuarr_hyperparameter which, double *value);

/* How many steps it has taken, with those before its checkpoint. -1 for NULL. */
GPUARR_API int64_t gpuarr_optimizer_steps(const gpuarr_optimizer *optimizer);

/* Assigns each parameter its next value, and starts computing them all together, without waiting.
 * A parameter's memory is reused if no tape, other handle or pending result needs its old value.
 * No tape records this.
 *
 * Parameters are distinct handles to floats of one context. Each gradient has its parameter's shape
 * and any type of float. Anything else fails, and changes nothing. If the work cannot be started,
 * the step counts all the same, and is pending like any other result. */
GPUARR_API gpuarr_status gpuarr_optimizer_step(gpuarr_optimizer *optimizer, int count,
                                               gpuarr *const *parameters, gpuarr *const *gradients);

/* Writes the parameters and all that the optimiser holds to one file, as a series of .npy arrays.
 * The file is replaced whole, or on failure not at all. Fails for parameters as a step does. */
GPUARR_API gpuarr_status gpuarr_save_checkpoint(const gpuarr_optimizer *optimizer, int count,
                                                gpuarr *const *parameters, const char *path);

/* Assigns the saved values to `parameters`, and returns the saved optimiser, which the caller owns.
 * On failure it returns NULL and changes nothing. Fails as gpuarr_load_npy does, and with
 * GPUARR_ERROR_SHAPE or _TYPE if the file is of other parameters than these. */
GPUARR_API gpuarr_optimizer *gpuarr_load_checkpoint(int count, gpuarr *const *parameters,
                                                    const char *path);

GPUARR_END_DECLS

#endif
