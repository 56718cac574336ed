/* The samples and the network of the classifier: see network.h. */
#include "network.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HIDDEN = 128,
    BATCH = 32,
    FEWEST_SAMPLES = 5,
    MOST_CLASSES = 100000,
    SPIRAL_POINTS = 2000
};

/* Each use of random numbers has a stream, so a resumed run need not replay earlier ones. */
enum {
    SPIRAL_STREAM,
    SPLIT_STREAM,
    WEIGHT_STREAM,
    FIRST_EPOCH_STREAM
};

#define FIRST_RATE 0.004
#define RATE_DECAY 0.9 /* an epoch */

static gpuarr_context *ctx;

void require(bool succeeded, const char *otherwise)
{
    if (!succeeded) {
        fprintf(stderr, "classifier: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

void check(gpuarr_status status)
{
    require(status == GPUARR_OK, gpuarr_last_error());
}

double item(const gpuarr *a)
{
    double value = 0;
    check(gpuarr_item(a, &value));
    return value;
}

bool read_count(const char *text, int64_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end > text && !*end && errno == 0 && *count >= 0;
}

static dataset make_spiral(int64_t seed)
{
    const int64_t count = SPIRAL_POINTS;
    gpuarr_generator *random = gpuarr_generator_new(ctx, (uint64_t)seed, SPIRAL_STREAM);
    const gpuarr *arm = gpuarr_random_integers(random, 0, 3, false, GPUARR_I32, 1, &count);
    const gpuarr *radius = gpuarr_random_uniform(random, 0.1, 1, GPUARR_F32, 1, &count);
    const gpuarr *noise = gpuarr_random_normal(random, 0, 0.25, GPUARR_F32, 1, &count);
    gpuarr_generator_free(random);
    const gpuarr *angle =
        GPUARR_EXPR(ctx, "2*pi/3 * astype(arm, float32) + 6*radius + noise", arm, radius, noise);
    return (dataset){
        GPUARR_EXPR(ctx, "stack((radius * cos(angle), radius * sin(angle)), 1)", radius, angle),
        arm};
}

/* Samples may be images, and labels a column, or whole numbers that were saved as floats. */
static dataset load(char *const *files)
{
    const gpuarr *x = gpuarr_load_npy(ctx, files[0]);
    const gpuarr *labels = x ? gpuarr_load_npy(ctx, files[1]) : NULL;
    require(labels, gpuarr_last_error());
    const int64_t count = gpuarr_size(labels);
    require(gpuarr_ndim(x) > 0 && gpuarr_shape(x)[0] == count,
            "expected one label for each row of the samples");
    require(count >= FEWEST_SAMPLES && gpuarr_size(x) > 0,
            "expected at least 5 samples, with at least one number each");

    x = gpuarr_reshape(gpuarr_astype(x, GPUARR_F32), 2, (int64_t[]){count, -1});
    labels = gpuarr_reshape(labels, 1, &count);
    const gpuarr *whole = gpuarr_astype(labels, GPUARR_I32);
    const gpuarr *limit = gpuarr_scalar_int(MOST_CLASSES);
    require(item(GPUARR_EXPR(ctx, "all(isfinite(x))", x)) != 0, "the samples hold NaN or infinity");
    require(item(GPUARR_EXPR(ctx, "all((whole == labels) & (whole >= 0) & (whole < limit))", labels,
                             whole, limit)) != 0,
            "expected whole numbers from 0 to 99999 as labels");
    return (dataset){x, whole};
}

static int64_t size_of(dataset data)
{
    return gpuarr_size(data.labels);
}

static dataset shuffled(dataset data, int64_t seed, int64_t stream)
{
    gpuarr_generator *random = gpuarr_generator_new(ctx, (uint64_t)seed, (uint64_t)stream);
    const gpuarr *order = gpuarr_random_permutation(random, size_of(data));
    gpuarr_generator_free(random);
    data = (dataset){gpuarr_take_axis(data.x, order, 0), gpuarr_take(data.labels, order)};
    check(gpuarr_eval_many(2, (const gpuarr *[]){data.x, data.labels}));
    return data;
}

dataset part_of(dataset data, int64_t start, int64_t stop)
{
    return (dataset){gpuarr_slice_axis(data.x, 0, start, stop, 1),
                     gpuarr_slice_axis(data.labels, 0, start, stop, 1)};
}

/* Centres each feature and gives it a range of 2, going by the samples that are for training. */
static const gpuarr *normalised(const gpuarr *x, const gpuarr *seen)
{
    const gpuarr *range = GPUARR_EXPR(ctx, "max(seen, axis=0) - min(seen, axis=0)", seen);
    x = GPUARR_EXPR(ctx, "(x - mean(seen, axis=0)) / where(range > 0, range / 2, 1)", x, seen,
                    range);
    check(gpuarr_eval(x));
    return x;
}

problem new_problem(char *const *files, gpuarr_dtype dtype, int64_t seed)
{
    ctx = gpuarr_default_context();
    dataset all = files ? load(files) : make_spiral(seed);
    const int64_t classes = (int64_t)item(gpuarr_max(all.labels)) + 1;
    const int64_t count = size_of(all);
    const int64_t split = count - count / 5;
    const int64_t batch = split < BATCH ? split : BATCH;
    all = shuffled(all, seed, SPLIT_STREAM);
    all.x = gpuarr_astype(normalised(all.x, part_of(all, 0, split).x), dtype);
    check(gpuarr_eval(all.x));
    return (problem){.seen = part_of(all, 0, split),
                     .held_out = part_of(all, split, count),
                     .classes = classes,
                     .batch = batch,
                     .steps = split / batch,
                     .seed = seed};
}

/* The weights are drawn so that each layer keeps the variance of its input. */
model new_model(const problem *task)
{
    model net = {.adam = gpuarr_optimizer_new_adam(FIRST_RATE)};
    require(net.adam, gpuarr_last_error());
    const int64_t widths[] = {gpuarr_shape(task->seen.x)[1], HIDDEN, HIDDEN, task->classes};
    gpuarr_generator *random = gpuarr_generator_new(ctx, (uint64_t)task->seed, WEIGHT_STREAM);
    for (int i = 0; i < PARAMETERS; i++) {
        const int64_t *shape = &widths[i / 2];
        const double deviation = sqrt(2 / (double)shape[0]);
        net.parameters[i] = i % 2
                                ? gpuarr_random_normal(random, 0, 0.1, GPUARR_F32, 1, shape + 1)
                                : gpuarr_random_normal(random, 0, deviation, GPUARR_F32, 2, shape);
        check(gpuarr_eval(net.parameters[i]));
    }
    gpuarr_generator_free(random);
    return net;
}

dataset begin_epoch(model *net, const problem *task, int64_t epoch)
{
    check(gpuarr_optimizer_set(net->adam, GPUARR_HYPER_LEARNING_RATE,
                               FIRST_RATE * pow(RATE_DECAY, (double)epoch)));
    return shuffled(task->seen, task->seed, FIRST_EPOCH_STREAM + epoch);
}

/* The scope frees the layers' handles, which would make a step keep what it no longer needs. */
static const gpuarr *logits_of(const model *net, const gpuarr *x)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *sums = NULL;
    for (int i = 0; i < PARAMETERS; i += 2) {
        const gpuarr *weights = gpuarr_astype(net->parameters[i], gpuarr_dtype_of(x));
        const gpuarr *biases = gpuarr_astype(net->parameters[i + 1], gpuarr_dtype_of(x));
        sums = gpuarr_add(gpuarr_matmul(i > 0 ? gpuarr_relu(sums) : x, weights), biases);
    }
    return gpuarr_scope_end(scope, sums);
}

gpuarr *differentiate(model *net, dataset batch, gpuarr *gradients[PARAMETERS])
{
    gpuarr_tape *tape = gpuarr_tape_begin();
    for (int i = 0; i < PARAMETERS; i++)
        check(gpuarr_tape_watch(tape, net->parameters[i]));
    gpuarr *loss = gpuarr_cross_entropy(logits_of(net, batch.x), batch.labels);
    check(gpuarr_grad_many(tape, loss, PARAMETERS, net->parameters, gradients));
    gpuarr_tape_end(tape);
    return loss;
}

static double percent_right(const model *net, dataset data)
{
    const gpuarr *logits = logits_of(net, data.x);
    const gpuarr *labels = data.labels;
    const gpuarr *right = GPUARR_EXPR(ctx, "sum(argmax(logits, axis=1) == labels)", logits, labels);
    return 100 * item(right) / (double)size_of(data);
}

void print_problem(const problem *task)
{
    printf("%" PRId64 " samples of %" PRId64 " features, in %" PRId64 " classes\n",
           size_of(task->seen) + size_of(task->held_out), gpuarr_shape(task->seen.x)[1],
           task->classes);
}

void print_epoch(const model *net, const problem *task, int64_t epoch, double loss)
{
    printf("epoch %2" PRId64 "  loss %.5f  held out %5.1f%%\n", epoch + 1, loss,
           percent_right(net, task->held_out));
    fflush(stdout);
}

void print_accuracy(const model *net, const problem *task)
{
    printf("Accuracy on the %" PRId64 " samples held out: %.1f%%\n", size_of(task->held_out),
           percent_right(net, task->held_out));
}
