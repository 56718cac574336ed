/* Checkpoints. One that is refused changes no parameter, and one that is loaded can take a step. */
#include "fuzz.h"

enum {
    COUNT = 2
};

static void make_parameters(gpuarr *parameters[COUNT])
{
    parameters[0] = gpuarr_full(fuzz_context, 0.5, GPUARR_F32, 2, (const int64_t[]){2, 3});
    parameters[1] = gpuarr_full(fuzz_context, -2, GPUARR_F64, 0, NULL);
}

static void take_step(gpuarr_optimizer *optimizer, gpuarr *const *parameters)
{
    gpuarr *const slopes[COUNT] = {gpuarr_sin(parameters[0]), gpuarr_sin(parameters[1])};
    REQUIRE(gpuarr_optimizer_step(optimizer, COUNT, parameters, slopes) == GPUARR_OK);
}

void fuzz_prepare(void)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr_optimizer *const optimizers[] = {gpuarr_optimizer_new_sgd(0.1, 0),
                                            gpuarr_optimizer_new_sgd(0.1, 0.9),
                                            gpuarr_optimizer_new_adam(0.01)};
    for (int i = 0; i < COUNT_OF(optimizers); i++) {
        gpuarr *parameters[COUNT];
        make_parameters(parameters);
        take_step(optimizers[i], parameters);
        REQUIRE(gpuarr_save_checkpoint(optimizers[i], COUNT, parameters, "seed") == GPUARR_OK);
        fuzz_seed_file("seed");
        gpuarr_optimizer_free(optimizers[i]);
    }
    gpuarr_scope_end(scope, NULL);
}

void fuzz_one(const char *input, size_t size)
{
    gpuarr *parameters[COUNT], *before[COUNT];
    make_parameters(parameters);
    make_parameters(before);
    gpuarr_optimizer *optimizer =
        gpuarr_load_checkpoint(COUNT, parameters, fuzz_write("input", input, size));
    if (optimizer) {
        const int64_t steps = gpuarr_optimizer_steps(optimizer);
        take_step(optimizer, parameters);
        REQUIRE(steps >= 0 && gpuarr_optimizer_steps(optimizer) == steps + 1);
        gpuarr_optimizer_free(optimizer);
        return;
    }
    REQUIRE(fuzz_require_error("load_checkpoint: ") != GPUARR_ERROR_MEMORY);
    for (int i = 0; i < COUNT; i++)
        REQUIRE(fuzz_are_same(parameters[i], before[i]));
}
