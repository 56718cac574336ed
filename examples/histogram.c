/* A kernel of your own, from a file, between two lazy expressions: where the squares of evenly
 * spaced numbers fall.
 *
 *     cc histogram.c -lgpuarr -o histogram && ./histogram histogram.cl
 */
#include <gpuarr.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 1 << 20,
    BINS = 4,
    GROUP = 64,
    GROUPS = 256
};

/* Adds the counts of `values` to `bins`. */
static gpuarr_status count(gpuarr_kernel *histogram, const gpuarr *values, gpuarr *bins)
{
    gpuarr_launch *launch = gpuarr_launch_begin(histogram);
    gpuarr_launch_input(launch, values);
    gpuarr_launch_int(launch, gpuarr_size(values));
    gpuarr_launch_inout(launch, bins);
    gpuarr_launch_int(launch, gpuarr_size(bins));
    gpuarr_launch_local(launch, gpuarr_nbytes(bins));
    return gpuarr_launch_end_in_groups(launch, 1, (const int64_t[]){GROUPS * GROUP},
                                       (const int64_t[]){GROUP});
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: histogram histogram.cl\n", stderr);
        return 2;
    }
    gpuarr_source *source = gpuarr_source_load(argv[1], "");
    gpuarr_kernel *histogram = gpuarr_kernel_new(source, "histogram");
    gpuarr_source_free(source);

    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *x = gpuarr_arange(ctx, 0, 1, 1.0 / SAMPLES, GPUARR_F32);
    gpuarr *bins = gpuarr_zeros(ctx, GPUARR_I32, 1, (const int64_t[]){BINS});
    double shares[BINS];
    gpuarr_status status = count(histogram, gpuarr_mul(x, x), bins);
    if (status == GPUARR_OK)
        status = gpuarr_to_host(gpuarr_div(bins, gpuarr_scalar(SAMPLES)), shares, sizeof shares);
    gpuarr_scope_end(scope, NULL);
    gpuarr_kernel_free(histogram);

    if (status != GPUARR_OK) {
        fprintf(stderr, "histogram: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    for (int bin = 0; bin < BINS; bin++)
        printf("from %.2f: %.1f%%\n", (double)bin / BINS, 100 * shares[bin]);
    return EXIT_SUCCESS;
}
