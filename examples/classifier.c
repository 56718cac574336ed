/* A classifier with two hidden layers, trained with Adam on four fifths of the samples and tested
 * on the rest. Without files it makes its own samples: the arms of a spiral.
 *
 *     cc classifier.c network.c -lgpuarr -lm -o classifier && ./classifier pixels.npy labels.npy
 */
#include <getopt.h>
#include <gpuarr.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "network.h"

static const char USAGE[] =
    "Usage: classifier [OPTION...] [SAMPLES.npy LABELS.npy]\n"
    "  --epochs N         passes over the samples (default: 30)\n"
    "  --seed N           for the first weights, the split and the order (default: 0)\n"
    "  --half             a float16 forward pass, with float32 parameters\n"
    "  --checkpoint FILE  resume from it if it exists, and write it after each epoch\n";

typedef struct options {
    int64_t epochs, seed;
    bool half;
    const char *checkpoint;
    char **files;
} options;

/* Returns the mean loss, which is all that it waits for. */
static double train_epoch(model *net, const problem *task, int64_t epoch)
{
    const dataset data = begin_epoch(net, task, epoch);
    gpuarr *total = gpuarr_zeros(gpuarr_default_context(), GPUARR_F32, 0, NULL);
    for (int64_t step = 0; step < task->steps; step++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        const dataset batch = part_of(data, step * task->batch, (step + 1) * task->batch);
        gpuarr *gradients[PARAMETERS];
        const gpuarr *loss = differentiate(net, batch, gradients);
        check(gpuarr_optimizer_step(net->adam, PARAMETERS, net->parameters, gradients));
        check(gpuarr_assign(total, gpuarr_add(total, loss)));
        gpuarr_scope_end(scope, NULL);
    }
    return item(total) / (double)task->steps;
}

static void train(model *net, const problem *task, const options *opts)
{
    const int64_t done = gpuarr_optimizer_steps(net->adam) / task->steps;
    if (done > 0)
        printf("Resuming after epoch %" PRId64 "\n", done);
    for (int64_t epoch = done; epoch < opts->epochs; epoch++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        print_epoch(net, task, epoch, train_epoch(net, task, epoch));
        if (opts->checkpoint)
            check(gpuarr_save_checkpoint(net->adam, PARAMETERS, net->parameters, opts->checkpoint));
        gpuarr_scope_end(scope, NULL);
    }
}

static void resume(model *net, const char *checkpoint)
{
    gpuarr_optimizer_free(net->adam);
    net->adam = gpuarr_load_checkpoint(PARAMETERS, net->parameters, checkpoint);
    require(net->adam, gpuarr_last_error());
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
    opts->files = argc - optind == 2 ? argv + optind : NULL;
    return opts->files || optind == argc;
}

int main(int argc, char **argv)
{
    options opts = {.epochs = 30};
    if (!read_options(argc, argv, &opts)) {
        fputs(USAGE, stderr);
        return 2;
    }
    gpuarr_scope *scope = gpuarr_scope_begin();
    const problem task = new_problem(opts.files, opts.half ? GPUARR_F16 : GPUARR_F32, opts.seed);
    model net = new_model(&task);
    if (opts.checkpoint && access(opts.checkpoint, F_OK) == 0)
        resume(&net, opts.checkpoint);

    print_problem(&task);
    train(&net, &task, &opts);
    print_accuracy(&net, &task);
    gpuarr_optimizer_free(net.adam);
    gpuarr_scope_end(scope, NULL);
    return EXIT_SUCCESS;
}
