/* The covariance of the columns of an .npy file, as NumPy's cov(x, rowvar=False) but in the file's
 * own precision. GPUARR_POLICY=host or device chooses where it is computed.
 *
 *     cc covariance.c -lgpuarr -o covariance && ./covariance samples.npy covariance.npy
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Each row of `x` is a sample. */
static gpuarr *covariance(const gpuarr *x)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *mean = gpuarr_mean_axes(x, 1, (const int[]){0}, false);
    const gpuarr *centred = gpuarr_sub(x, mean);
    const gpuarr *scatter = gpuarr_matmul(gpuarr_transpose(centred), centred);
    return gpuarr_scope_end(scope, gpuarr_div(scatter, gpuarr_scalar_int(gpuarr_shape(x)[0] - 1)));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: covariance SAMPLES.npy RESULT.npy\n", stderr);
        return 2;
    }
    gpuarr *x = gpuarr_load_npy(gpuarr_default_context(), argv[1]);
    if (x && (gpuarr_ndim(x) != 2 || gpuarr_shape(x)[0] < 2)) {
        fprintf(stderr, "covariance: %s is not a matrix with two or more rows\n", argv[1]);
        gpuarr_free(x);
        return EXIT_FAILURE;
    }

    /* A call that is given NULL passes the first error on, so one check is enough. */
    gpuarr *result = x ? covariance(x) : NULL;
    const gpuarr_status status = gpuarr_save_npy(result, argv[2]);
    if (status == GPUARR_OK)
        printf("Saved the covariance of %" PRId64 " samples of %" PRId64 " variables in %s\n",
               gpuarr_shape(x)[0], gpuarr_shape(x)[1], argv[2]);
    else
        fprintf(stderr, "covariance: %s\n", gpuarr_last_error());
    gpuarr_free(result);
    gpuarr_free(x);
    return status == GPUARR_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
