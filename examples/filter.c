/* Takes hum and hiss out of a recording, by keeping one band of its spectrum. The recording is a
 * known tone under those two, so the result can be checked.
 *
 *     cc filter.c -lgpuarr -lm -o filter && ./filter [SECONDS]
 */
#include <gpuarr.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RATE = 48000, /* samples a second */
    TONE = 440,   /* Hz, as are the rest */
    HUM = 50,
    LOWEST = 400,
    HIGHEST = 500,
    MOST_SECONDS = 3600
};

/* A sine of a whole frequency. Whole cycles are taken out first, so that float32 will do. */
static gpuarr *sine(gpuarr_context *ctx, int64_t samples, int hertz)
{
    const gpuarr *ticks = gpuarr_arange_int(ctx, 0, samples * hertz, hertz, GPUARR_I64);
    const gpuarr *phase =
        gpuarr_astype(gpuarr_remainder(ticks, gpuarr_scalar_int(RATE)), GPUARR_F32);
    return gpuarr_sin(gpuarr_mul(phase, gpuarr_scalar(2 * acos(-1) / RATE)));
}

static gpuarr *hiss(gpuarr_context *ctx, int64_t samples)
{
    gpuarr_generator *generator = gpuarr_generator_new(ctx, 1, 0);
    gpuarr *noise = gpuarr_random_normal(generator, 0, 1, GPUARR_F32, 1, &samples);
    gpuarr_generator_free(generator);
    return noise;
}

static gpuarr *band_pass(gpuarr_context *ctx, const gpuarr *signal, int64_t samples)
{
    const gpuarr *hertz = gpuarr_rfftfreq(ctx, samples, 1.0 / RATE, GPUARR_F32);
    const gpuarr *is_kept = gpuarr_logical_and(gpuarr_greater(hertz, gpuarr_scalar(LOWEST)),
                                               gpuarr_less(hertz, gpuarr_scalar(HIGHEST)));
    const gpuarr *spectrum = gpuarr_where(is_kept, gpuarr_rfft(signal), gpuarr_scalar(0));
    return gpuarr_irfft_axis(spectrum, 0, samples, GPUARR_FFT_BACKWARD);
}

/* The mean square of what is not the tone. */
static gpuarr_status noise_in(const gpuarr *signal, const gpuarr *tone, double *power)
{
    return gpuarr_item(gpuarr_mean(gpuarr_square(gpuarr_sub(signal, tone))), power);
}

int main(int argc, char **argv)
{
    const int64_t seconds = argc > 1 ? strtoll(argv[1], NULL, 10) : 60;
    if (argc > 2 || seconds < 1 || seconds > MOST_SECONDS) {
        fprintf(stderr, "Usage: filter [SECONDS], which is from 1 to %d\n", MOST_SECONDS);
        return 2;
    }
    const int64_t samples = seconds * RATE;
    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *tone = sine(ctx, samples, TONE);
    const gpuarr *recording =
        gpuarr_add(tone, gpuarr_add(sine(ctx, samples, HUM), hiss(ctx, samples)));
    double before = 0, after = 0;
    gpuarr_status status = noise_in(band_pass(ctx, recording, samples), tone, &after);
    if (status == GPUARR_OK)
        status = noise_in(recording, tone, &before);
    gpuarr_scope_end(scope, NULL);
    if (status != GPUARR_OK) {
        fprintf(stderr, "filter: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    /* Hiss has the same power at every frequency, so the band keeps its share of that. */
    const double share = (double)(HIGHEST - LOWEST) / (RATE / 2.0);
    printf("The noise has a power of %.2f in the recording, and of %.4f from %d to %d Hz\n", before,
           after, LOWEST, HIGHEST);
    printf("That band's share of the hiss is %.4f\n", share);
    return fabs(after / share - 1) < 0.5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
