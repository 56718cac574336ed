/* What a checkpoint holds, and what happens to one that is damaged or does not fit. */
#include <signal.h>
#include <sys/resource.h>

#include "suite.h"

/* Where things are in the file of `saved_run`. Each array has a header of 128 bytes. */
enum {
    HEADER = 128,
    HEADING = HEADER,
    SETTINGS = HEADING + 48 + HEADER,
    FIRST_PARAMETER = SETTINGS + 48 + HEADER,
    SECOND_PARAMETER = FIRST_PARAMETER + 8 + HEADER,
    FIRST_MOMENT = SECOND_PARAMETER + 2 + HEADER,
    SECOND_MOMENT = FIRST_MOMENT + 8 + HEADER,
    END = SECOND_MOMENT + 4
};

typedef struct run {
    gpuarr_context *ctx;
    gpuarr *parameters[2];
    const char *path;
} run;

/* Saves after one step, and then gives the parameters other values. */
static run saved_run(void)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    run r = {ctx,
             {VECTOR(ctx, GPUARR_F32, 1, 2), VECTOR(ctx, GPUARR_F16, 3)},
             test_path(test_temp_dir(), "run.npy")};
    gpuarr *gradients[] = {VECTOR(ctx, GPUARR_F32, 4, -4), VECTOR(ctx, GPUARR_F16, 2)};
    gpuarr_optimizer *sgd = gpuarr_optimizer_new_sgd(0.25, 0.5);
    assert_ok(gpuarr_optimizer_step(sgd, 2, r.parameters, gradients));
    assert_ok(gpuarr_save_checkpoint(sgd, 2, r.parameters, r.path));
    gpuarr_optimizer_free(sgd);
    assert_ok(gpuarr_assign(r.parameters[0], VECTOR(ctx, GPUARR_F32, 7, 8)));
    assert_ok(gpuarr_assign(r.parameters[1], VECTOR(ctx, GPUARR_F16, 9)));
    return r;
}

static bool load_fails(const run *r)
{
    const bool failed = !gpuarr_load_checkpoint(2, r->parameters, r->path);
    assert_values(r->parameters[0], 7, 8);
    assert_values(r->parameters[1], 9);
    return failed;
}

START_TEST(the_file_is_as_the_manual_says)
{
    const run r = saved_run();
    size_t bytes = 0;
    char *file = test_read_file(r.path, &bytes);
    ck_assert_uint_eq(bytes, END);
    ck_assert_mem_eq(file + HEADING, "gpuarrck", 8);
    ck_assert_mem_eq(file + HEADING + 8, ((int64_t[]){1, 0, 1, 2, 1}), 40);
    ck_assert_mem_eq(file + SETTINGS, ((double[6]){0.25, 0, 0.5}), 48);
    ck_assert_mem_eq(file + FIRST_PARAMETER, ((float[]){0, 3}), 8);
    ck_assert_mem_eq(file + FIRST_MOMENT, ((float[]){4, -4}), 8);

    test_write_file(r.path, file + SECOND_PARAMETER - HEADER, HEADER + 2);
    assert_values(gpuarr_load_npy(r.ctx, r.path), 2.5);
    free(file);
}
END_TEST

START_TEST(loading_restores_everything)
{
    const run r = saved_run();
    gpuarr_optimizer *sgd = gpuarr_load_checkpoint(2, r.parameters, r.path);
    ck_assert_int_eq(gpuarr_optimizer_steps(sgd), 1);
    assert_values(r.parameters[0], 0, 3);
    gpuarr *zeros[] = {VECTOR(r.ctx, GPUARR_F32, 0, 0), VECTOR(r.ctx, GPUARR_F32, 0)};
    assert_ok(gpuarr_optimizer_step(sgd, 2, r.parameters, zeros));
    assert_values(r.parameters[0], -0.5, 3.5);
    assert_values(r.parameters[1], 2.25);
    gpuarr_optimizer_free(sgd);
}
END_TEST

START_TEST(an_unused_optimizer_and_odd_parameters_can_be_saved)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    const char *path = test_path(test_temp_dir(), "first");
    gpuarr *saved[] = {gpuarr_transpose(gpuarr_reshape(ramp(ctx, GPUARR_F64, 4), SHAPE(2, 2))),
                       gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0)),
                       gpuarr_ones(ctx, GPUARR_F32, 0, NULL)};
    gpuarr_optimizer *adam = gpuarr_optimizer_new_adam(0.5);
    assert_ok(gpuarr_optimizer_set(adam, GPUARR_HYPER_BETA2, 0.75));
    assert_ok(gpuarr_save_checkpoint(adam, 3, saved, path));
    gpuarr_optimizer_free(adam);

    gpuarr *loaded[] = {gpuarr_neg(saved[0]), gpuarr_neg(saved[1]), gpuarr_neg(saved[2])};
    adam = gpuarr_load_checkpoint(3, loaded, path);
    double beta = 0;
    assert_ok(gpuarr_optimizer_get(adam, GPUARR_HYPER_BETA2, &beta));
    ck_assert_double_eq(beta, 0.75);
    assert_values(loaded[0], 0, 2, 1, 3);
    assert_ok(gpuarr_optimizer_step(adam, 3, loaded, saved));
    assert_near(loaded[2], (const double[]){0.5}, 1e-7);
    gpuarr_optimizer_free(adam);
}
END_TEST

START_TEST(every_truncation_is_refused)
{
    const run r = saved_run();
    size_t bytes = 0;
    char *file = test_read_file(r.path, &bytes);
    for (size_t kept = 0; kept < bytes; kept++) {
        test_write_file(r.path, file, kept);
        assert_error(load_fails(&r), GPUARR_ERROR_FORMAT, "load_checkpoint: ", r.path,
                     kept > 0 ? "truncated" : "empty");
    }
    free(file);
}
END_TEST

static const struct {
    int at, byte;
    const char *message;
} damages[] = {
    {HEADING, 0, "an array of int64 with shape (6,), not a checkpoint"},
    {HEADING + 8, 2, "of version 2; gpuarr reads version 1"},
    {HEADING + 16, 2, "damaged numbers in its heading"},
    {HEADING + 31, 0x80, "damaged numbers in its heading"},
    {HEADING + 40, 2, "damaged numbers in its heading"},
    {HEADING + 40, 0, "it holds more than its heading says"},
    {SETTINGS + 7, 0xbf, "learning rate is -0.25"},
    {SECOND_MOMENT - HEADER, 0, "what follows an array is not another"},
};

START_TEST(damage_is_refused)
{
    const run r = saved_run();
    size_t bytes = 0;
    char *file = test_read_file(r.path, &bytes);
    file[damages[_i].at] = (char)damages[_i].byte;
    test_write_file(r.path, file, bytes);
    assert_error(load_fails(&r), GPUARR_ERROR_FORMAT, damages[_i].message);
    free(file);
}
END_TEST

START_TEST(other_models_and_files_are_refused)
{
    run r = saved_run();
    gpuarr *a = r.parameters[0];
    assert_error(!gpuarr_load_checkpoint(1, &a, r.path), GPUARR_ERROR_SHAPE,
                 "has 2 parameters, not 1");
    assert_error(
        !gpuarr_load_checkpoint(2, (gpuarr *[]){a, VECTOR(r.ctx, GPUARR_F16, 1, 2)}, r.path),
        GPUARR_ERROR_SHAPE,
        "parameter 1 was saved as float16 of shape (1,), not float16 of shape (2,)");
    assert_error(!gpuarr_load_checkpoint(2, (gpuarr *[]){a, VECTOR(r.ctx, GPUARR_F32, 1)}, r.path),
                 GPUARR_ERROR_TYPE, "not float32");
    assert_ok(gpuarr_save_npy(a, r.path));
    assert_error(load_fails(&r), GPUARR_ERROR_FORMAT, "float32 with shape (2,), not a checkpoint");
    r.path = test_path(test_temp_dir(), "missing");
    assert_error(load_fails(&r), GPUARR_ERROR_IO, "missing", "No such file");
    r.path = NULL;
    assert_error(load_fails(&r), GPUARR_ERROR_ARGUMENT, "the path is empty");
}
END_TEST

/* The limit on a file's size stands for a disk that fills up halfway. */
START_TEST(a_failed_save_leaves_the_old_file)
{
    const run r = saved_run();
    gpuarr *large = gpuarr_ones(r.ctx, GPUARR_F32, SHAPE(1 << 20));
    gpuarr_optimizer *adam = gpuarr_optimizer_new_adam(1);
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 21, RLIM_INFINITY}), 0);
    assert_error(gpuarr_save_checkpoint(adam, 1, &large, r.path), GPUARR_ERROR_IO,
                 "save_checkpoint: cannot write", r.path);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}), 0);

    gpuarr *unsound = gpuarr_take(large, VECTOR(r.ctx, GPUARR_I32, 1 << 20));
    assert_error(gpuarr_save_checkpoint(adam, 1, &unsound, r.path), GPUARR_ERROR_SHAPE,
                 "save_checkpoint: ", "out of range");
    gpuarr_optimizer_free(adam);

    gpuarr_optimizer *sgd = gpuarr_load_checkpoint(2, r.parameters, r.path);
    assert_values(r.parameters[0], 0, 3);
    assert_error(gpuarr_save_checkpoint(sgd, 1, &large, r.path), GPUARR_ERROR_SHAPE,
                 "has had 2 parameters");
    gpuarr_optimizer_free(sgd);
}
END_TEST

void add_checkpoint_tests(Suite *suite)
{
    TCase *group = test_scoped_case(suite, "checkpoints");
    tcase_add_test(group, the_file_is_as_the_manual_says);
    tcase_add_test(group, loading_restores_everything);
    tcase_add_test(group, an_unused_optimizer_and_odd_parameters_can_be_saved);
    tcase_add_test(group, every_truncation_is_refused);
    tcase_add_loop_test(group, damage_is_refused, 0, COUNT_OF(damages));
    tcase_add_test(group, other_models_and_files_are_refused);
    tcase_add_test(group, a_failed_save_leaves_the_old_file);
}
