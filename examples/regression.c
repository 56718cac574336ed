/* Linear regression by gradient descent with momentum, on noisy samples of known weights, which it
 * must find again. Only the losses that are printed leave the device.
 *
 *     cc regression.c -lgpuarr -lm -o regression && ./regression [SAMPLES]
 */
#include <gpuarr.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FEATURES = 16,
    STEPS = 100,
    STEPS_A_LINE = 10
};

#define TRUE_BIAS 3.0
#define NOISE 0.1

/* Improves the weights and the bias, and prints the loss that they had before now and then. */
static gpuarr_status step(gpuarr_optimizer *sgd, gpuarr *model[2], const gpuarr *x, const gpuarr *y)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr_tape *tape = gpuarr_tape_begin();
    gpuarr_tape_watch(tape, model[0]);
    gpuarr_tape_watch(tape, model[1]);
    const gpuarr *loss =
        gpuarr_mean_squared_error(gpuarr_add(gpuarr_matmul(x, model[0]), model[1]), y);
    gpuarr *gradients[2] = {NULL};
    gpuarr_grad_many(tape, loss, 2, model, gradients);
    gpuarr_tape_end(tape);

    gpuarr_status status = gpuarr_optimizer_step(sgd, 2, model, gradients);
    const int steps = (int)gpuarr_optimizer_steps(sgd);
    if (status == GPUARR_OK && (steps == 1 || steps % STEPS_A_LINE == 0)) {
        double value = 0;
        status = gpuarr_item(loss, &value);
        if (status == GPUARR_OK)
            printf("step %3d  loss %.6f\n", steps, value);
    }
    gpuarr_scope_end(scope, NULL);
    return status;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const int64_t count = argc > 1 ? strtoll(argv[1], &end, 10) : 100000;
    if (argc > 2 || (end && *end) || count < 100) {
        fputs("Usage: regression [SAMPLES], which is a whole number from 100\n", stderr);
        return 2;
    }
    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr_generator *generator = gpuarr_generator_new(ctx, 1805, 0);
    const gpuarr *x =
        gpuarr_random_normal(generator, 0, 1, GPUARR_F32, 2, (int64_t[]){count, FEATURES});
    const gpuarr *truth =
        gpuarr_random_normal(generator, 0, 1, GPUARR_F32, 1, (int64_t[]){FEATURES});
    const gpuarr *rest = gpuarr_random_normal(generator, TRUE_BIAS, NOISE, GPUARR_F32, 1, &count);
    const gpuarr *y = GPUARR_EXPR(ctx, "x @ truth + rest", x, truth, rest);
    gpuarr_generator_free(generator);

    gpuarr *weights = gpuarr_zeros(ctx, GPUARR_F32, 1, (int64_t[]){FEATURES});
    gpuarr *bias = gpuarr_zeros(ctx, GPUARR_F32, 0, NULL);
    gpuarr_optimizer *sgd = gpuarr_optimizer_new_sgd(0.05, 0.7);
    gpuarr_status status = gpuarr_eval(y);
    for (int i = 0; i < STEPS && status == GPUARR_OK; i++)
        status = step(sgd, (gpuarr *[]){weights, bias}, x, y);
    gpuarr_optimizer_free(sgd);

    double worst = 0;
    double found_bias = 0;
    if (status == GPUARR_OK)
        status = gpuarr_item(GPUARR_EXPR(ctx, "max(abs(weights - truth))", weights, truth), &worst);
    if (status == GPUARR_OK)
        status = gpuarr_item(bias, &found_bias);
    gpuarr_scope_end(scope, NULL);
    if (status != GPUARR_OK) {
        fprintf(stderr, "regression: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    /* How far the noise usually puts a least-squares coefficient from the truth. */
    const double usual = NOISE / sqrt((double)count);
    printf("The bias is %.4f, and each of %d weights is found to within %.4f, where noise alone "
           "gives about %.4f\n",
           found_bias, FEATURES, worst, usual);
    return fmax(worst, fabs(found_bias - TRUE_BIAS)) < 5 * usual ? EXIT_SUCCESS : EXIT_FAILURE;
}
