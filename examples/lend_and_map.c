/* Scales samples to the range from 0 to 1 without copying them: the program lends its own buffer,
 * and reads and edits the result where it lies.
 *
 *     cc lend_and_map.c -lgpuarr -o lend_and_map && ./lend_and_map
 */
#include <gpuarr.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 1 << 20
};

/* gpuarr frees the samples once nothing needs them. A device that shares the host's memory reads
 * them in place, if they are aligned to 64 bytes. */
static gpuarr *lend_samples(gpuarr_context *ctx)
{
    float *samples = aligned_alloc(64, COUNT * sizeof *samples);
    for (int i = 0; samples && i < COUNT; i++)
        samples[i] = (float)(20 + i % 16);
    gpuarr *x = gpuarr_lend(ctx, samples, GPUARR_F32, 1, (const int64_t[]){COUNT}, free, samples);
    if (!x)
        free(samples);
    return x;
}

static bool report(gpuarr *scaled)
{
    const float *values = gpuarr_map(scaled);
    if (!values)
        return false;
    printf("Scaled from %g to %g, ", values[0], values[COUNT - 1]);
    gpuarr_unmap(scaled);

    /* The writes change this handle alone, and take effect when it is unmapped. */
    float *edited = gpuarr_map_writable(scaled);
    if (!edited)
        return false;
    for (int i = 0; i < COUNT; i++)
        edited[i] *= 0.9F;
    gpuarr_unmap(scaled);

    float mean = 0;
    if (gpuarr_eval_into(gpuarr_mean(scaled), &mean, sizeof mean) != GPUARR_OK)
        return false;
    printf("and then damped to a mean of %.2f\n", mean);
    return true;
}

int main(void)
{
    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *x = lend_samples(ctx);
    const bool done = report(GPUARR_EXPR(ctx, "(x - min(x)) / (max(x) - min(x))", x));
    if (!done)
        fprintf(stderr, "lend_and_map: %s\n", gpuarr_last_error());
    gpuarr_scope_end(scope, NULL);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
