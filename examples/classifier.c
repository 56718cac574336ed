/* A classifier with two hidden layers, trained with Adam on four fifths of the samples and tested
 * on the rest. Without files it makes its own samples: the arms of a spiral.
 *
 *     cc classifier.c -lgpuarr -lm -o classifier && ./classifier pixels.npy labels.npy
 */
#include <errno.h>
#include <getopt.h>
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: classifier [OPTION...] [SAMPLES.npy LABELS.npy]\n"
    "  --epochs N         passes over the samples (default: 30)\n"
    "  --seed N           for the first weights, the split and the order (default: 0)\n"
    "  --half             a float16 forward pass, with float32 parameters\n"
    "  --checkpoint FILE  resume from it if it exists, and write it after each epoch\n";

enum {
    LAYERS = 3,
    PARAMETERS = 2 * LAYERS, /* the weights and the biases of each in turn */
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
#define LOSS_SCALE 256 /* keeps small gradients from being 0 as float16 */

typedef struct options {
    int64_t epochs, seed;
    bool half;
    const char *checkpoint, *samples, *labels;
} options;

typedef struct dataset {
    const gpuarr *x, *labels;
} dataset;

typedef struct model {
    gpuarr_dtype dtype; /* of the forward pass */
    gpuarr *parameters[PARAMETERS];
    gpuarr_optimizer *adam;
} model;

static gpuarr_context *ctx;

/* Any failure ends the program. A NULL array passes its error on, so few calls need this. */
static void require(bool succeeded, const char *otherwise)
{
    if (!succeeded) {
        fprintf(stderr, "classifier: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static void check(gpuarr_status status)
{
    require(status == GPUARR_OK, gpuarr_last_error());
}

static double item(const gpuarr *a)
{
    double value = 0;
    check(gpuarr_item(a, &value));
    return value;
}

static dataset make_spiral(const options *opts)
{
    const int64_t count = SPIRAL_POINTS;
    gpuarr_generator *random = gpuarr_generator_new(ctx, (uint64_t)opts->seed, SPIRAL_STREAM);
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
static dataset load(const options *opts)
{
    const gpuarr *x = gpuarr_load_npy(ctx, opts->samples);
    const gpuarr *labels = x ? gpuarr_load_npy(ctx, opts->labels) : NULL;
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

static dataset shuffled(dataset data, const options *opts, int64_t stream)
{
    gpuarr_generator *random = gpuarr_generator_new(ctx, (uint64_t)opts->seed, (uint64_t)stream);
    const gpuarr *order = gpuarr_random_permutation(random, size_of(data));
    gpuarr_generator_free(random);
    data = (dataset){gpuarr_take_axis(data.x, order, 0), gpuarr_take(data.labels, order)};
    check(gpuarr_eval_many(2, (const gpuarr *[]){data.x, data.labels}));
    return data;
}

static dataset part_of(dataset data, int64_t start, int64_t stop)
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

/* The weights are drawn so that each layer keeps the variance of its input. */
static model new_model(const options *opts, int64_t features, int64_t classes)
{
    model net = {.dtype = opts->half ? GPUARR_F16 : GPUARR_F32};
    const int64_t widths[LAYERS + 1] = {features, HIDDEN, HIDDEN, classes};
    gpuarr_generator *random = gpuarr_generator_new(ctx, (uint64_t)opts->seed, WEIGHT_STREAM);
    for (int i = 0; i < PARAMETERS; i++) {
        const int64_t *shape = &widths[i / 2];
        const double deviation = sqrt(2 / (double)shape[0]);
        net.parameters[i] = i % 2
                                ? gpuarr_random_normal(random, 0, 0.1, GPUARR_F32, 1, shape + 1)
                                : gpuarr_random_normal(random, 0, deviation, GPUARR_F32, 2, shape);
        check(gpuarr_eval(net.parameters[i]));
    }
    gpuarr_generator_free(random);

    const bool resumes = opts->checkpoint && access(opts->checkpoint, F_OK) == 0;
    net.adam = resumes ? gpuarr_load_checkpoint(PARAMETERS, net.parameters, opts->checkpoint)
                       : gpuarr_optimizer_new_adam(FIRST_RATE);
    require(net.adam, gpuarr_last_error());
    return net;
}

/* The scope frees the layers' handles, which would make a step keep what it no longer needs. */
static const gpuarr *logits_of(const model *net, const gpuarr *x)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *sums = NULL;
    for (int i = 0; i < PARAMETERS; i += 2) {
        const gpuarr *weights = gpuarr_astype(net->parameters[i], net->dtype);
        const gpuarr *biases = gpuarr_astype(net->parameters[i + 1], net->dtype);
        sums = gpuarr_add(gpuarr_matmul(i > 0 ? gpuarr_relu(sums) : x, weights), biases);
    }
    return gpuarr_scope_end(scope, sums);
}

/* Adds the batch's loss to `total`. Nothing here waits for the device. */
static void learn_from(model *net, dataset batch, gpuarr *total)
{
    gpuarr_tape *tape = gpuarr_tape_begin();
    for (int i = 0; i < PARAMETERS; i++)
        check(gpuarr_tape_watch(tape, net->parameters[i]));
    const gpuarr *loss = gpuarr_cross_entropy(logits_of(net, batch.x), batch.labels);
    const gpuarr *scale = gpuarr_scalar(LOSS_SCALE);
    gpuarr *gradients[PARAMETERS];
    check(gpuarr_grad_seeded(tape, loss, scale, PARAMETERS, net->parameters, gradients));
    gpuarr_tape_end(tape);

    for (int i = 0; i < PARAMETERS; i++)
        gradients[i] = gpuarr_div(gradients[i], scale);
    check(gpuarr_optimizer_step(net->adam, PARAMETERS, net->parameters, gradients));
    check(gpuarr_assign(total, gpuarr_add(total, loss)));
}

/* Returns the mean loss. The samples that fill no batch are others in each epoch. */
static double train_epoch(model *net, dataset data, int64_t batch)
{
    const int64_t steps = size_of(data) / batch;
    gpuarr *total = gpuarr_zeros(ctx, GPUARR_F32, 0, NULL);
    for (int64_t step = 0; step < steps; step++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        learn_from(net, part_of(data, step * batch, (step + 1) * batch), total);
        gpuarr_scope_end(scope, NULL);
    }
    return item(total) / (double)steps;
}

static double percent_right(const model *net, dataset data)
{
    const gpuarr *logits = logits_of(net, data.x);
    const gpuarr *labels = data.labels;
    const gpuarr *right = GPUARR_EXPR(ctx, "sum(argmax(logits, axis=1) == labels)", logits, labels);
    return 100 * item(right) / (double)size_of(data);
}

static void train(model *net, dataset seen, dataset held_out, const options *opts)
{
    const int64_t batch = size_of(seen) < BATCH ? size_of(seen) : BATCH;
    const int64_t done = gpuarr_optimizer_steps(net->adam) / (size_of(seen) / batch);
    if (done > 0)
        printf("Resuming after epoch %" PRId64 "\n", done);
    for (int64_t epoch = done; epoch < opts->epochs; epoch++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        check(gpuarr_optimizer_set(net->adam, GPUARR_LEARNING_RATE,
                                   FIRST_RATE * pow(RATE_DECAY, (double)epoch)));
        const double loss =
            train_epoch(net, shuffled(seen, opts, FIRST_EPOCH_STREAM + epoch), batch);
        printf("epoch %2" PRId64 "  loss %.5f  held out %5.1f%%\n", epoch + 1, loss,
               percent_right(net, held_out));
        fflush(stdout);
        if (opts->checkpoint)
            check(gpuarr_save_checkpoint(net->adam, PARAMETERS, net->parameters, opts->checkpoint));
        gpuarr_scope_end(scope, NULL);
    }
}

static bool read_count(const char *text, int64_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end > text && !*end && errno == 0 && *count >= 0;
}

static bool read_options(int argc, char **argv, options *opts)
{
    static const struct option names[] = {
        {"epochs", required_argument, NULL, 'e'},
        {"seed", required_argument, NULL, 's'},
        {"half", no_argument, NULL, 'h'},
        {"checkpoint", required_argument, NULL, 'c'},
        {0},
    };
    for (int letter = 0; (letter = getopt_long(argc, argv, "", names, NULL)) != -1;) {
        if (letter == 'h')
            opts->half = true;
        else if (letter == 'c')
            opts->checkpoint = optarg;
        else if (letter == '?' || !read_count(optarg, letter == 'e' ? &opts->epochs : &opts->seed))
            return false;
    }
    if (argc - optind == 2) {
        opts->samples = argv[optind];
        opts->labels = argv[optind + 1];
    }
    return opts->samples || optind == argc;
}

int main(int argc, char **argv)
{
    options opts = {.epochs = 30};
    if (!read_options(argc, argv, &opts)) {
        fputs(USAGE, stderr);
        return 2;
    }
    ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    dataset all = opts.samples ? load(&opts) : make_spiral(&opts);
    const int64_t classes = (int64_t)item(gpuarr_max(all.labels)) + 1;
    const int64_t count = size_of(all);
    const int64_t split = count - count / 5;
    all = shuffled(all, &opts, SPLIT_STREAM);
    all.x = normalised(all.x, part_of(all, 0, split).x);

    model net = new_model(&opts, gpuarr_shape(all.x)[1], classes);
    all.x = gpuarr_astype(all.x, net.dtype);
    check(gpuarr_eval(all.x));
    const dataset held_out = part_of(all, split, count);
    printf("%" PRId64 " samples of %" PRId64 " features, in %" PRId64 " classes\n", count,
           gpuarr_shape(all.x)[1], classes);
    train(&net, part_of(all, 0, split), held_out, &opts);
    printf("Accuracy on the %" PRId64 " samples held out: %.1f%%\n", size_of(held_out),
           percent_right(&net, held_out));
    gpuarr_optimizer_free(net.adam);
    gpuarr_scope_end(scope, NULL);
    return EXIT_SUCCESS;
}
