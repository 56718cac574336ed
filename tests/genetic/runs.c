/* Whole runs: that they repeat, what they report, how they end, and what they cost. */
#include "suite.h"

#include <math.h>

#include "../harness/backends.h"
#include "../support/driver.h"

enum {
    POPULATION = 200,
    GENERATIONS = 30,
    EVALUATIONS = POPULATION * GENERATIONS
};

static gpuarr_genetic *mixed_problem(test_backend backend, gpuarr_context **ctx)
{
    *ctx = test_own(test_context(backend));
    gpuarr_genetic *ga = minimiser(*ctx, POPULATION, GENERATIONS);
    add_mixed_parameters(ga);
    set_expression(ga, mixed_expression);
    return ga;
}

static gpuarr_genetic *run_on_host(gpuarr_dtype dtype)
{
    gpuarr_context *ctx = NULL;
    gpuarr_genetic *ga = mixed_problem(TEST_HOST, &ctx);
    assert_ok(gpuarr_genetic_set_dtype(ga, dtype));
    assert_ok(gpuarr_genetic_run(ga));
    return ga;
}

static const int64_t batch_sizes[] = {0, 1, 7, 100, 199, 5000};

START_TEST(neither_the_form_of_a_fitness_nor_its_batches_matter)
{
    gpuarr_genetic *expected = run_on_host(GPUARR_F64);
    gpuarr_context *ctx = NULL;
    gpuarr_genetic *ga = mixed_problem(TEST_HOST, &ctx);
    assert_ok(gpuarr_genetic_set_batch_size(ga, batch_sizes[_i]));
    for (int form = 0; form < 3; form++) {
        if (form > 0)
            assert_ok(form == 1 ? gpuarr_genetic_set_fitness(ga, mixed_score, NULL)
                                : gpuarr_genetic_set_fitness_batch(ga, mixed_scores, ctx));
        assert_ok(gpuarr_genetic_run(ga));
        assert_same_run(expected, ga);
        ck_assert_int_eq(gpuarr_genetic_evaluations(ga), EVALUATIONS);
    }
    gpuarr_genetic_free(ga);
    gpuarr_genetic_free(expected);
}
END_TEST

static const gpuarr *note_size(const gpuarr *individuals, void *user)
{
    int64_t *sizes = user;
    *sizes = *sizes * 10 + gpuarr_shape(individuals)[0];
    return gpuarr_slice_axis(individuals, 1, 0, 1, 1);
}

START_TEST(batches_have_their_size)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), 11, 2);
    int64_t sizes = 0;
    add_mixed_parameters(ga);
    assert_ok(gpuarr_genetic_set_batch_size(ga, 4));
    assert_ok(gpuarr_genetic_set_fitness_batch(ga, note_size, &sizes));
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(sizes, 443443);
    gpuarr_genetic_free(ga);
}
END_TEST

START_TEST(seeds_differ)
{
    gpuarr_genetic *ga = run_on_host(GPUARR_F64);
    const double first = *gpuarr_genetic_history(ga, GPUARR_HISTORY_MEAN);
    assert_ok(gpuarr_genetic_set_seed(ga, UINT64_C(1) << 63));
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_double_ne(*gpuarr_genetic_history(ga, GPUARR_HISTORY_MEAN), first);
    gpuarr_genetic_free(ga);
}
END_TEST

/* Devices */

/* Takes the counters once the pools are full, and counts the improvements from then on. */
typedef struct steady {
    gpuarr_context *ctx;
    test_counters before;
    double best;
    int64_t generations, improvements;
} steady;

static bool watch_steady(const gpuarr_genetic *ga, void *user)
{
    steady *s = user;
    if (gpuarr_genetic_generations_done(ga) <= 3) {
        s->before = test_counters_of(s->ctx);
    } else {
        s->generations++;
        s->improvements += gpuarr_genetic_best_score(ga) < s->best;
    }
    s->best = gpuarr_genetic_best_score(ga);
    return true;
}

static void check_backend(test_backend backend, gpuarr_dtype dtype)
{
    gpuarr_genetic *expected = run_on_host(dtype);
    steady s = {0};
    gpuarr_genetic *ga = mixed_problem(backend, &s.ctx);
    const bool is_device = test_is_device(backend);
    gpuarr_device *device = device_for(s.ctx, backend);
    if (dtype == GPUARR_F64 && !gpuarr_device_has_doubles(device))
        test_skip("the device has no doubles");
    const test_counters start = test_counters_of(s.ctx);
    assert_ok(gpuarr_genetic_set_dtype(ga, dtype));
    assert_ok(gpuarr_genetic_set_progress(ga, watch_steady, &s));
    assert_ok(gpuarr_genetic_run(ga));
    assert_same_run(expected, ga);
    test_assert_ran_on(&start, backend);

    ck_assert_ptr_eq(gpuarr_genetic_device_at(ga, 0), device);
    ck_assert_ptr_null(gpuarr_genetic_device_at(ga, 1));
    ck_assert_int_eq(gpuarr_genetic_evaluations_on(ga, device), EVALUATIONS);
    ck_assert_double_gt(gpuarr_genetic_seconds_on(ga, device), 0);

    assert_steady(&s.before);
    const int64_t numbers = 3 * s.generations + MIXED_WIDTH * s.improvements;
    assert_delta(&s.before, "bytes_downloaded",
                 is_device ? numbers * (int64_t)gpuarr_dtype_size(dtype) : 0);
    /* Seven, three to look up the choices, and one to cast the vector that is read twice. */
    ck_assert_int_le(test_launches(&s.before), 11 * s.generations + s.improvements);
    gpuarr_genetic_free(ga);
    gpuarr_genetic_free(expected);
}

START_TEST(each_back_end_runs_alike_and_steadily)
{
    check_backend(_i / 2, _i % 2 ? GPUARR_F64 : GPUARR_F32);
}
END_TEST

START_TEST(float32_needs_no_doubles)
{
    pretend_device.lack_doubles = true;
    check_backend(TEST_GPU_SHAPE, GPUARR_F32);
    ck_assert_int_eq(test_driver.sources_with_doubles, 0);
}
END_TEST

START_TEST(a_plain_function_is_charged_to_the_host)
{
    gpuarr_context *ctx = NULL;
    gpuarr_genetic *runs[] = {mixed_problem(TEST_HOST, &ctx), mixed_problem(TEST_GPU_SHAPE, &ctx)};
    for (int i = 0; i < 2; i++) {
        assert_ok(gpuarr_genetic_set_dtype(runs[i], GPUARR_F32));
        assert_ok(gpuarr_genetic_set_fitness(runs[i], mixed_score, NULL));
        assert_ok(gpuarr_genetic_set_batch_size(runs[i], test_full() ? 64 : 0));
        assert_ok(gpuarr_genetic_run(runs[i]));
    }
    assert_same_run(runs[0], runs[1]);
    const gpuarr_genetic *ga = runs[1];
    const gpuarr_device *host = gpuarr_host_device(ctx);
    const gpuarr_device *device = gpuarr_preferred_device(ctx);
    ck_assert_int_eq(gpuarr_counter(ctx, "host_launches"), 0);
    ck_assert_int_eq(gpuarr_genetic_evaluations_on(ga, host), EVALUATIONS);
    ck_assert_int_eq(gpuarr_genetic_evaluations_on(ga, device), 0);
    ck_assert_double_gt(gpuarr_genetic_seconds_on(ga, host), 0);
    ck_assert_double_gt(gpuarr_genetic_seconds_on(ga, device), 0);
    ck_assert_double_eq_tol(
        gpuarr_genetic_seconds(ga),
        gpuarr_genetic_seconds_on(ga, host) + gpuarr_genetic_seconds_on(ga, device), 1e-9);
    gpuarr_genetic_free(runs[0]);
    gpuarr_genetic_free(runs[1]);
}
END_TEST

/* Histories and endings */

enum {
    SCRIPTED = 4
};

/* Four generations of four, whatever their values. */
static const double script[SCRIPTED][SCRIPTED] = {
    {NAN, NAN, NAN, NAN}, {1, NAN, 3, 8}, {-INFINITY, 2, 9, 4}, {5, 6, 7, 0}};

typedef struct playing {
    int calls;
    double values[SCRIPTED * SCRIPTED];
    int64_t last; /* generation that the progress callback allows */
} playing;

static double play(const double *values, void *user)
{
    playing *p = user;
    const int call = p->calls++;
    p->values[call] = values[0];
    return script[call / SCRIPTED][call % SCRIPTED];
}

static bool allow(const gpuarr_genetic *ga, void *user)
{
    const playing *p = user;
    ck_assert_int_eq(gpuarr_genetic_evaluations(ga), p->calls);
    ck_assert_int_eq(gpuarr_genetic_ending(ga), GPUARR_ENDING_NONE);
    return gpuarr_genetic_generations_done(ga) < p->last;
}

static const struct {
    double target;
    int64_t last, done;
    double score;
    int winner; /* the call that had it */
    gpuarr_ending ending;
    bool minimizes;
} endings[] = {
    {NAN, 9, 4, 9, 10, GPUARR_ENDING_GENERATIONS, false},
    {NAN, 9, 4, -INFINITY, 8, GPUARR_ENDING_GENERATIONS, true},
    {8, 9, 2, 8, 7, GPUARR_ENDING_TARGET, false},
    {1.5, 2, 2, 1, 4, GPUARR_ENDING_TARGET, true},
    {100, 2, 2, 8, 7, GPUARR_ENDING_STOPPED, false},
};

START_TEST(a_run_ends_with_the_best_of_any_generation)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), SCRIPTED, SCRIPTED);
    playing p = {.last = endings[_i].last};
    assert_ok(gpuarr_genetic_add_float(ga, "x", 0, 1));
    assert_ok(gpuarr_genetic_set_mutation_rate(ga, 1));
    assert_ok(gpuarr_genetic_set_minimize(ga, endings[_i].minimizes));
    assert_ok(gpuarr_genetic_set_target(ga, endings[_i].target));
    assert_ok(gpuarr_genetic_set_fitness(ga, play, &p));
    assert_ok(gpuarr_genetic_set_progress(ga, allow, &p));
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(gpuarr_genetic_ending(ga), endings[_i].ending);
    ck_assert_int_eq(gpuarr_genetic_generations_done(ga), endings[_i].done);
    ck_assert_double_eq(gpuarr_genetic_best_score(ga), endings[_i].score);
    ck_assert_double_eq(*gpuarr_genetic_best(ga), p.values[endings[_i].winner]);

    const double bests[2][SCRIPTED] = {{NAN, 8, 9, 7}, {NAN, 1, -INFINITY, 0}};
    const double means[SCRIPTED] = {NAN, 4, 5, 4.5};
    const double *best = gpuarr_genetic_history(ga, GPUARR_HISTORY_BEST);
    const double *mean = gpuarr_genetic_history(ga, GPUARR_HISTORY_MEAN);
    ck_assert(isnan(best[0]) && isnan(mean[0]));
    for (int i = 1; i < SCRIPTED && i < endings[_i].done; i++) {
        ck_assert_double_eq(best[i], bests[endings[_i].minimizes][i]);
        ck_assert_double_eq(mean[i], means[i]);
    }
    gpuarr_genetic_free(ga);
}
END_TEST

/* A score that float32 rounds down still meets the target that it stands for. */
START_TEST(the_least_population_and_a_rounded_target)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), 2, 1000);
    assert_ok(gpuarr_genetic_set_minimize(ga, false));
    assert_ok(gpuarr_genetic_set_dtype(ga, GPUARR_F32));
    assert_ok(gpuarr_genetic_set_target(ga, 0.7));
    assert_ok(gpuarr_genetic_add_integer(ga, "n", 0, 9));
    set_expression(ga, "minimum(n / 10, 0.7)");
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(gpuarr_genetic_ending(ga), GPUARR_ENDING_TARGET);
    ck_assert_double_ge(*gpuarr_genetic_best(ga), 7);
    gpuarr_genetic_free(ga);
}
END_TEST

START_TEST(the_mean_of_huge_scores_is_finite)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), 1000, 1);
    const double huge = _i ? 0x1p1023 : 0x1p127;
    assert_ok(gpuarr_genetic_set_dtype(ga, _i ? GPUARR_F64 : GPUARR_F32));
    assert_ok(gpuarr_genetic_add_float(ga, "x", huge, huge));
    set_expression(ga, "x");
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_double_eq(*gpuarr_genetic_history(ga, GPUARR_HISTORY_MEAN), huge);
    gpuarr_genetic_free(ga);
}
END_TEST

void add_run_tests(Suite *suite)
{
    TCase *runs = test_scoped_case(suite, "runs");
    tcase_add_loop_test(runs, neither_the_form_of_a_fitness_nor_its_batches_matter, 0,
                        COUNT_OF(batch_sizes));
    tcase_add_test(runs, batches_have_their_size);
    tcase_add_test(runs, seeds_differ);
    tcase_add_loop_test(runs, a_run_ends_with_the_best_of_any_generation, 0, COUNT_OF(endings));
    tcase_add_test(runs, the_least_population_and_a_rounded_target);
    tcase_add_loop_test(runs, the_mean_of_huge_scores_is_finite, 0, 2);

    TCase *backends = test_scoped_case(suite, "backends");
    tcase_add_loop_test(backends, each_back_end_runs_alike_and_steadily, 0,
                        2 * (test_full() ? TEST_BACKENDS : TEST_CPU_SHAPE));
    tcase_add_test(backends, float32_needs_no_doubles);
    tcase_add_test(backends, a_plain_function_is_charged_to_the_host);
}
