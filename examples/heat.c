/* Heat spreading through a square plate with cold edges, by Jacobi steps: each cell becomes the
 * mean of its four neighbours. A step is one kernel. The plate starts as a product of sines, which
 * keeps its form and fades at a known rate, so the result can be checked.
 *
 *     cc heat.c -lgpuarr -lm -o heat && ./heat [CELLS_ALONG_A_SIDE]
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STEPS = 300,
    FIRST_STEPS = 5
};

/* The cells inside the edges, or those that lie one place `down` or to the `right` of them. */
static gpuarr *inside(const gpuarr *plate, int64_t side, int down, int right)
{
    return gpuarr_slice(plate, 2, (int64_t[]){1 + down, 1 + right},
                        (int64_t[]){side - 1 + down, side - 1 + right}, (int64_t[]){1, 1});
}

static gpuarr_status step(gpuarr *plate, int64_t side)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *vertical = gpuarr_add(inside(plate, side, -1, 0), inside(plate, side, 1, 0));
    const gpuarr *level = gpuarr_add(inside(plate, side, 0, -1), inside(plate, side, 0, 1));
    const gpuarr *mean = gpuarr_mul(gpuarr_add(vertical, level), gpuarr_scalar(0.25));
    const gpuarr_status status =
        gpuarr_set_slice(plate, 2, (int64_t[]){1, 1}, (int64_t[]){-1, -1}, (int64_t[]){1, 1}, mean);
    gpuarr_scope_end(scope, NULL);
    return status;
}

/* A sine along a side, which turns by `angle` from one cell to the next. */
static gpuarr *wave(gpuarr_context *ctx, int64_t side, double angle)
{
    return gpuarr_sin(
        gpuarr_mul(gpuarr_arange_int(ctx, 0, side, 1, GPUARR_F32), gpuarr_scalar(angle)));
}

/* The kernels and buffers that have had to be made. A steady loop adds none. */
static int64_t things_made(gpuarr_context *ctx)
{
    return gpuarr_counter(ctx, "kernels_compiled") + gpuarr_counter(ctx, "cache_hits") +
           gpuarr_counter(ctx, "pool_misses") + gpuarr_counter(ctx, "host_pool_misses");
}

int main(int argc, char **argv)
{
    const int64_t side = argc > 1 ? strtoll(argv[1], NULL, 10) : 2048;
    if (argc > 2 || side < 3) {
        fputs("Usage: heat [CELLS_ALONG_A_SIDE], which is at least 3\n", stderr);
        return 2;
    }
    /* Whole numbers of half waves, so that the edges are at 0. */
    const double half_wave = acos(-1) / (double)(side - 1);
    const double down = half_wave * ceil((double)side / 32);
    const double across = half_wave * ceil((double)side / 64);
    const double fading = pow((cos(down) + cos(across)) / 2, STEPS);

    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *start = gpuarr_outer(wave(ctx, side, down), wave(ctx, side, across));
    gpuarr *plate = gpuarr_keep(start);
    gpuarr_status status = GPUARR_OK;
    int64_t made = 0;
    for (int i = 0; i < STEPS && status == GPUARR_OK; i++) {
        status = step(plate, side);
        if (i < FIRST_STEPS)
            made = things_made(ctx);
    }
    made = things_made(ctx) - made;

    const gpuarr *exact = gpuarr_mul(start, gpuarr_scalar(fading));
    double error = 0;
    if (status == GPUARR_OK)
        status = gpuarr_item(gpuarr_max(gpuarr_abs(gpuarr_sub(plate, exact))), &error);
    gpuarr_free(plate);
    gpuarr_scope_end(scope, NULL);
    if (status != GPUARR_OK) {
        fprintf(stderr, "heat: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    printf("In %d steps the heat fades to %.4f of what it was, to within %.1e in every cell\n",
           STEPS, fading, error);
    printf("Kernels and buffers made after the first steps: %" PRId64 "\n", made);
    /* An angle in float32 is less exact the further along the side it is. */
    return error < 1e-5 + 2e-8 * (double)side ? EXIT_SUCCESS : EXIT_FAILURE;
}
