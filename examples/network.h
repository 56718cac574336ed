/* What classifier.c and classifier_mpi.c share: the samples, and a network with two hidden layers
 * that learns them with Adam. Arrays belong to the caller's scope. Any failure ends the program. */
#ifndef NETWORK_H
#define NETWORK_H

#include <gpuarr.h>

enum {
    LAYERS = 3,
    PARAMETERS = 2 * LAYERS /* the weights and the biases of each in turn */
};

typedef struct dataset {
    const gpuarr *x, *labels;
} dataset;

typedef struct problem {
    dataset seen, held_out;
    int64_t classes;
    int64_t batch, steps; /* the samples of a step, and the steps of an epoch */
    int64_t seed;
} problem;

typedef struct model {
    gpuarr *parameters[PARAMETERS];
    gpuarr_optimizer *adam;
} model;

/* A NULL array passes its error on, so few calls need these. */
void require(bool succeeded, const char *otherwise);
void check(gpuarr_status status);
double item(const gpuarr *a);

/* Whether `text` is a whole number from 0. */
bool read_count(const char *text, int64_t *count);

dataset part_of(dataset data, int64_t start, int64_t stop);

/* The samples and labels in two .npy files, or for NULL the arms of a spiral, with a random fifth
 * held out. The forward pass will be in `dtype`. */
problem new_problem(char *const *files, gpuarr_dtype dtype, int64_t seed);

/* The same seed gives the same weights in every process. The caller frees the optimiser. */
model new_model(const problem *task);

/* Sets the learning rate, and returns the samples in this epoch's order. Those at the end, which
 * fill no batch, are others each time. */
dataset begin_epoch(model *net, const problem *task, int64_t epoch);

/* Returns the batch's mean loss, and gives its gradients. Nothing here waits for the device. */
gpuarr *differentiate(model *net, dataset batch, gpuarr *gradients[PARAMETERS]);

void print_problem(const problem *task);
void print_epoch(const model *net, const problem *task, int64_t epoch, double loss);
void print_accuracy(const model *net, const problem *task);

#endif
