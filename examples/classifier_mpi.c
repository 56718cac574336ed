/* The classifier, trained data-parallel. Every rank holds the whole network and takes a share of
 * each batch. One MPI_Allreduce a step gives all of them the gradients of the whole batch.
 *
 *     mpicc classifier_mpi.c network.c -lgpuarr -lm -o classifier_mpi
 *     mpiexec -n 2 ./classifier_mpi 30 pixels.npy labels.npy
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "network.h"

static const char USAGE[] = "Usage: classifier_mpi [EPOCHS [SAMPLES.npy LABELS.npy]]\n";

/* A process's place among others. */
typedef struct place {
    int rank, count;
} place;

static place place_in(MPI_Comm group)
{
    place at;
    MPI_Comm_rank(group, &at.rank);
    MPI_Comm_size(group, &at.count);
    return at;
}

static place place_on_this_machine(void)
{
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    const place at = place_in(machine);
    MPI_Comm_free(&machine);
    return at;
}

/* A launcher that binds each rank to its own CPUs has done this already. */
static void share_cpus(gpuarr_context *ctx, place local)
{
    const int share = (int)sysconf(_SC_NPROCESSORS_ONLN) / local.count;
    if (gpuarr_get_threads(ctx) > share)
        check(gpuarr_set_threads(ctx, share > 1 ? share : 1));
}

static bool are_alike(const gpuarr_device *a, const gpuarr_device *b)
{
    return gpuarr_device_type_of(a) == gpuarr_device_type_of(b) &&
           strcmp(gpuarr_device_vendor(a), gpuarr_device_vendor(b)) == 0;
}

/* The ranks take in turn the devices that are like the best one: all would wait for a rank on a
 * much slower one. Returns the index of this rank's, or -1 if it makes no choice. */
static int share_devices(gpuarr_context *ctx, place local)
{
    const char *chosen = getenv("GPUARR_DEVICE");
    if ((chosen && *chosen) || gpuarr_get_policy(ctx) == GPUARR_POLICY_HOST)
        return -1;
    const int count = gpuarr_device_count(ctx);
    if (count <= 0)
        return -1;

    int alike = 1;
    while (alike < count && are_alike(gpuarr_device_at(ctx, 0), gpuarr_device_at(ctx, alike)))
        alike++;
    const int index = local.rank % alike;
    char list[16];
    snprintf(list, sizeof list, "%d", index);
    check(gpuarr_set_devices(ctx, list));
    return index;
}

/* Replaces each float32 array with the sum over the ranks of `weight` times it. They travel as one
 * vector, since a transfer and a message cost far more to start than to lengthen. */
static void add_across_ranks(gpuarr *arrays[PARAMETERS + 1], double weight)
{
    const gpuarr *vectors[PARAMETERS + 1];
    for (int i = 0; i <= PARAMETERS; i++)
        vectors[i] = gpuarr_reshape(arrays[i], 1, (int64_t[]){-1});
    gpuarr *all = gpuarr_mul(gpuarr_concatenate(PARAMETERS + 1, vectors, 0), gpuarr_scalar(weight));

    float *elements = gpuarr_map_writable(all);
    require(elements, gpuarr_last_error());
    require(gpuarr_size(all) <= INT_MAX, "the network is too large for one message");
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how MPI defines MPI_IN_PLACE */
    MPI_Allreduce(MPI_IN_PLACE, elements, (int)gpuarr_size(all), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
    check(gpuarr_unmap(all));

    int64_t start = 0;
    for (int i = 0; i <= PARAMETERS; i++) {
        const int64_t stop = start + gpuarr_size(arrays[i]);
        arrays[i] = gpuarr_reshape(gpuarr_slice_axis(all, 0, start, stop, 1),
                                   gpuarr_ndim(arrays[i]), gpuarr_shape(arrays[i]));
        start = stop;
    }
}

/* Returns the mean loss. Shares may differ by a sample, so each rank's means count by its size. */
static double train_epoch(model *net, const problem *task, int64_t epoch, place world)
{
    const dataset data = begin_epoch(net, task, epoch);
    const int64_t start = task->batch * world.rank / world.count;
    const int64_t stop = task->batch * (world.rank + 1) / world.count;
    double total = 0;
    for (int64_t step = 0; step < task->steps; step++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        const dataset share = part_of(data, step * task->batch + start, step * task->batch + stop);
        gpuarr *means[PARAMETERS + 1]; /* the gradients, and then the loss */
        means[PARAMETERS] = differentiate(net, share, means);
        add_across_ranks(means, (double)(stop - start) / (double)task->batch);
        total += item(means[PARAMETERS]);
        check(gpuarr_optimizer_step(net->adam, PARAMETERS, net->parameters, means));
        gpuarr_scope_end(scope, NULL);
    }
    return total / (double)task->steps;
}

/* The ranks have the same seed, so they draw the same weights and orders without a message. */
static void train(char *const *files, int64_t epochs, place world)
{
    gpuarr_scope *outer = gpuarr_scope_begin();
    const problem task = new_problem(files, GPUARR_F32, 0);
    require(world.count <= task.batch, "there are more ranks than samples in a batch");
    model net = new_model(&task);
    if (world.rank == 0)
        print_problem(&task);
    for (int64_t epoch = 0; epoch < epochs; epoch++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        const double loss = train_epoch(&net, &task, epoch, world);
        if (world.rank == 0)
            print_epoch(&net, &task, epoch, loss);
        gpuarr_scope_end(scope, NULL);
    }
    if (world.rank == 0)
        print_accuracy(&net, &task);
    gpuarr_optimizer_free(net.adam);
    gpuarr_scope_end(outer, NULL);
}

/* Rank 0 prints for all, so that the lines stay whole and in order. */
static void print_ranks(gpuarr_context *ctx, int device, place world)
{
    char line[160];
    char where[32] = "";
    if (device >= 0)
        snprintf(where, sizeof where, " on device %d", device);
    snprintf(line, sizeof line,
             "rank %d%s: %" PRId64 " device launches, %" PRId64 " kernels compiled, %" PRId64
             " loaded",
             world.rank, where, gpuarr_counter(ctx, "device_launches"),
             gpuarr_counter(ctx, "kernels_compiled"), gpuarr_counter(ctx, "cache_hits"));
    if (world.rank > 0) {
        MPI_Send(line, sizeof line, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        return;
    }
    puts(line);
    for (int rank = 1; rank < world.count; rank++) {
        MPI_Recv(line, sizeof line, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        puts(line);
    }
}

int main(int argc, char **argv)
{
    /* gpuarr and the drivers have threads, but only this one calls MPI. */
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const place world = place_in(MPI_COMM_WORLD);

    int64_t epochs = 30;
    if (argc == 3 || argc > 4 || (argc > 1 && !read_count(argv[1], &epochs))) {
        if (world.rank == 0)
            fputs(USAGE, stderr);
        MPI_Finalize();
        return 2;
    }

    gpuarr_context *ctx = gpuarr_default_context();
    require(ctx, gpuarr_last_error());
    const place local = place_on_this_machine();
    share_cpus(ctx, local);
    const int device = share_devices(ctx, local);

    train(argc == 4 ? argv + 2 : NULL, epochs, world);
    print_ranks(ctx, device, world);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
