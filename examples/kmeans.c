/* k-means by Lloyd's method, on points that are scattered about known centres, which it must find
 * again. The differences between every point and every centre are summed as they are made.
 *
 *     cc kmeans.c -lgpuarr -lm -o kmeans && ./kmeans [POINTS]
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CLUSTERS = 8,
    FEATURES = 16,
    TURNS = 20,
    FIRST_TURNS = 4
};

/* Squared, with a row for each point and a column for each centre. */
static gpuarr *distances(gpuarr_context *ctx, const gpuarr *points, const gpuarr *centres)
{
    return GPUARR_EXPR(ctx, "sum((points[:, None] - centres)**2, axis=2)", points, centres);
}

/* Starts with one point, and adds each time the one that is furthest from those so far. */
static gpuarr *first_centres(gpuarr_context *ctx, const gpuarr *points)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *centres = gpuarr_repeat(gpuarr_slice_axis(points, 0, 0, 1, 1), CLUSTERS, 0);
    for (int k = 1; k < CLUSTERS && centres; k++) {
        gpuarr_scope *turn = gpuarr_scope_begin();
        const gpuarr *apart = distances(ctx, points, centres);
        const gpuarr *next = GPUARR_EXPR(ctx, "points[argmax(min(apart, axis=1))]", points, apart);
        if (gpuarr_set_slice_axis(centres, 0, k, k + 1, 1, next) != GPUARR_OK)
            centres = NULL;
        gpuarr_scope_end(turn, NULL);
    }
    return gpuarr_scope_end(scope, centres);
}

/* Moves each centre to the mean of the points that are nearest to it. */
static gpuarr_status improve(gpuarr_context *ctx, const gpuarr *points, gpuarr *centres)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *nearest =
        gpuarr_argmin_axes(distances(ctx, points, centres), 1, (int[]){1}, false);
    const gpuarr *counts = gpuarr_astype(gpuarr_bincount(nearest, CLUSTERS), GPUARR_F32);
    gpuarr *sums = gpuarr_zeros(ctx, GPUARR_F32, 2, (int64_t[]){CLUSTERS, FEATURES});
    gpuarr_status status = gpuarr_add_at(sums, nearest, points, 0);
    if (status == GPUARR_OK)
        status = gpuarr_assign(centres, GPUARR_EXPR(ctx, "sums / counts[:, None]", sums, counts));
    gpuarr_scope_end(scope, NULL);
    return status;
}

/* The kernels and buffers that have had to be made. A steady loop adds none. */
static int64_t things_made(gpuarr_context *ctx)
{
    return gpuarr_counter(ctx, "kernels_compiled") + gpuarr_counter(ctx, "cache_hits") +
           gpuarr_counter(ctx, "pool_misses") + gpuarr_counter(ctx, "host_pool_misses");
}

int main(int argc, char **argv)
{
    const int64_t count = argc > 1 ? strtoll(argv[1], NULL, 10) : 1 << 20;
    if (argc > 2 || count < 100) {
        fputs("Usage: kmeans [POINTS], which is at least 100\n", stderr);
        return 2;
    }
    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr_generator *generator = gpuarr_generator_new(ctx, 1957, 0);
    const gpuarr *truth =
        gpuarr_random_uniform(generator, -10, 10, GPUARR_F32, 2, (int64_t[]){CLUSTERS, FEATURES});
    const gpuarr *labels =
        gpuarr_random_integers(generator, 0, CLUSTERS, false, GPUARR_I32, 1, &count);
    const gpuarr *noise =
        gpuarr_random_normal(generator, 0, 1, GPUARR_F32, 2, (int64_t[]){count, FEATURES});
    const gpuarr *points = gpuarr_add(gpuarr_take_axis(truth, labels, 0), noise);
    gpuarr_generator_free(generator);

    gpuarr_status status = gpuarr_eval(points);
    gpuarr *centres = status == GPUARR_OK ? first_centres(ctx, points) : NULL;
    int64_t made = 0;
    for (int turn = 0; turn < TURNS && status == GPUARR_OK; turn++) {
        status = improve(ctx, points, centres);
        if (turn < FIRST_TURNS)
            made = things_made(ctx);
    }
    made = things_made(ctx) - made;

    const gpuarr *apart = distances(ctx, truth, centres);
    double worst = 0;
    if (status == GPUARR_OK)
        status = gpuarr_item(GPUARR_EXPR(ctx, "sqrt(max(min(apart, axis=1)))", apart), &worst);
    gpuarr_scope_end(scope, NULL);
    if (status != GPUARR_OK) {
        fprintf(stderr, "kmeans: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    /* How far the noise usually puts the mean of a cluster from its centre. */
    const double usual = sqrt(FEATURES * CLUSTERS / (double)count);
    printf("Each of %d centres is found to within %.4f, where noise alone gives about %.4f\n",
           CLUSTERS, worst, usual);
    printf("Kernels and buffers made after the first turns: %" PRId64 "\n", made);
    return worst < 2 * usual ? EXIT_SUCCESS : EXIT_FAILURE;
}
