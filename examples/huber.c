/* An element-wise operation of your own: the Huber loss, which fuses with the subtraction before it
 * and the mean after it. GPUARR_POLICY=host or device chooses which of its two forms runs.
 *
 *     cc huber.c -lgpuarr -lm -o huber && ./huber
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Quadratic in `a` up to `b`, and linear beyond. */
static const char snippet[] = "const T size = fabs(a);\n"
                              "return size <= b ? a * a / 2 : b * (size - b / 2);";

static double loss(double a, double b)
{
    return fabs(a) <= b ? a * a / 2 : b * (fabs(a) - b / 2);
}

static void loss_on_host(int64_t count, gpuarr_dtype dtype, void *result,
                         const void *const *operands, void *user)
{
    (void)user;
    for (int64_t i = 0; i < count; i++) {
        if (dtype == GPUARR_F32)
            ((float *)result)[i] =
                (float)loss(((const float *)operands[0])[i], ((const float *)operands[1])[i]);
        else
            ((double *)result)[i] =
                loss(((const double *)operands[0])[i], ((const double *)operands[1])[i]);
    }
}

int main(void)
{
    gpuarr_operation *huber = gpuarr_operation_new("huber", 2, GPUARR_TYPING_REAL, snippet);
    gpuarr_operation_set_host(huber, loss_on_host, NULL);

    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    const int64_t shape[] = {4};
    const gpuarr *guess = gpuarr_from_host(ctx, (float[]){1, 2.5f, 0, 14}, GPUARR_F32, 1, shape);
    const gpuarr *truth = gpuarr_from_host(ctx, (float[]){1, 2, 3, 4}, GPUARR_F32, 1, shape);
    const gpuarr *operands[] = {gpuarr_sub(guess, truth), gpuarr_scalar(1)};
    double mean = 0;
    const gpuarr_status status = gpuarr_item(gpuarr_mean(gpuarr_apply(huber, 2, operands)), &mean);
    gpuarr_scope_end(scope, NULL);
    gpuarr_operation_free(huber);

    if (status != GPUARR_OK) {
        fprintf(stderr, "huber: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    printf("mean loss %g; launches: %" PRId64 " on the host, %" PRId64 " on a device\n", mean,
           gpuarr_counter(ctx, "host_launches"), gpuarr_counter(ctx, "device_launches"));
    return EXIT_SUCCESS;
}
