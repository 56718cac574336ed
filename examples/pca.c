/* Principal component analysis of an .npy file that has a sample in each row. It prints how much
 * of the variance the first components explain, and can save the samples' coordinates along them.
 *
 *     cc pca.c -lgpuarr -o pca && ./pca samples.npy 2 scores.npy
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_COMPONENTS = 5
};

/* The squares of the singular values are in proportion to the variances. */
static gpuarr_status report(const gpuarr *s, int64_t samples, int64_t count)
{
    double norm = 0, so_far = 0;
    gpuarr_status status = gpuarr_item(gpuarr_norm(s), &norm);
    if (status == GPUARR_OK)
        puts("component     variance   explained  cumulative");
    for (int64_t i = 0; status == GPUARR_OK && i < count; i++) {
        double value = 0;
        status = gpuarr_item(gpuarr_slice_at(s, 0, i), &value);
        const double percent = norm > 0 ? 100 * (value / norm) * (value / norm) : 0;
        so_far += percent;
        printf("%9" PRId64 " %12.6g %10.2f%% %10.2f%%\n", i + 1,
               value * value / (double)(samples - 1), percent, so_far);
    }
    return status;
}

/* The rows of Vh are the components of the centred samples, and U S is the samples in their terms.
 */
static gpuarr_status analyse(const gpuarr *x, int64_t count, const char *output)
{
    const gpuarr *centred = gpuarr_sub(x, gpuarr_mean_axes(x, 1, (const int[]){0}, false));
    gpuarr *u = NULL, *s = NULL, *vh = NULL;
    if (gpuarr_svd(centred, &u, &s, &vh) != GPUARR_OK ||
        report(s, gpuarr_shape(x)[0], count) != GPUARR_OK)
        return gpuarr_last_status();
    const gpuarr *scores = gpuarr_slice_axis(gpuarr_mul(u, s), 1, 0, count, 1);
    return output ? gpuarr_save_npy(scores, output) : GPUARR_OK;
}

/* `count` is 0 if the user gave none, and `output` NULL. */
static bool run(const char *input, int64_t count, const char *output)
{
    const gpuarr *x = gpuarr_load_npy(gpuarr_default_context(), input);
    if (!x) {
        fprintf(stderr, "pca: %s\n", gpuarr_last_error());
        return false;
    }
    const int64_t *shape = gpuarr_shape(x);
    const gpuarr_dtype dtype = gpuarr_dtype_of(x);
    if (gpuarr_ndim(x) != 2 || shape[0] < 2 || dtype == GPUARR_C64 || dtype == GPUARR_C128) {
        fprintf(stderr, "pca: %s is not a real matrix with two or more rows\n", input);
        return false;
    }
    const int64_t most = shape[0] < shape[1] ? shape[0] : shape[1];
    if (count > most) {
        fprintf(stderr, "pca: %s has only %" PRId64 " components\n", input, most);
        return false;
    }
    if (count == 0)
        count = most < USUAL_COMPONENTS ? most : USUAL_COMPONENTS;

    const gpuarr *samples = dtype == GPUARR_F16 ? gpuarr_astype(x, GPUARR_F32) : x;
    const bool is_done = analyse(samples, count, output) == GPUARR_OK;
    if (!is_done)
        fprintf(stderr, "pca: %s\n", gpuarr_last_error());
    return is_done;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const int64_t count = argc > 2 ? strtoll(argv[2], &end, 10) : 0;
    if (argc < 2 || argc > 4 || (argc > 2 && (*end || count < 1))) {
        fputs("Usage: pca SAMPLES.npy [COMPONENTS [SCORES.npy]]\n", stderr);
        return 2;
    }
    gpuarr_scope *scope = gpuarr_scope_begin();
    const bool is_done = run(argv[1], count, argc > 3 ? argv[3] : NULL);
    gpuarr_scope_end(scope, NULL);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
