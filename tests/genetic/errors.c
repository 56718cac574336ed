/* What the optimiser refuses, and what is left when a fitness or an allocation fails. */
#include "suite.h"

#include <math.h>

#include "../harness/countdown.h"
#include "../support/heap.h"

#define assert_refused(call, status, ...) assert_error((call) == (status), status, __VA_ARGS__)
#define assert_bad(call, ...) assert_refused(call, GPUARR_ERROR_ARGUMENT, __VA_ARGS__)

static gpuarr_context *ctx;
static gpuarr_genetic *ga;

static void set_up(void)
{
    ctx = test_context(TEST_HOST);
    ga = minimiser(ctx, 10, 3);
    assert_ok(gpuarr_genetic_add_float(ga, "x", 0, 1));
    set_expression(ga, "x");
}

static void tear_down(void)
{
    gpuarr_context_free(ctx);
    gpuarr_genetic_free(ga);
}

START_TEST(bad_parameters_change_nothing)
{
    assert_ok(gpuarr_genetic_run(ga));
    assert_bad(gpuarr_genetic_add_float(ga, "y", 2, 1), "genetic_add_float", "'y'", "2 to 1",
               "empty");
    assert_bad(gpuarr_genetic_add_float(ga, "y", 0, INFINITY), "not finite");
    assert_bad(gpuarr_genetic_add_float(ga, "y", NAN, 1), "not finite");
    assert_bad(gpuarr_genetic_add_float(ga, "y", -1e308, 1e308), "not finite");
    assert_bad(gpuarr_genetic_add_float(ga, "x", 0, 1), "already", "'x'");
    assert_bad(gpuarr_genetic_add_float(ga, "", 0, 1), "name is empty");
    assert_bad(gpuarr_genetic_add_float(ga, NULL, 0, 1), "name is NULL");
    assert_bad(gpuarr_genetic_add_integer(ga, "y", 5, 4), "5 to 4", "empty");
    assert_refused(gpuarr_genetic_add_integer(ga, "y", INT64_MIN, 0), GPUARR_ERROR_LIMIT, "2^53");
    assert_bad(gpuarr_genetic_add_float_vector(ga, "y", 0, 0, 1), "length", "not 0");
    assert_refused(gpuarr_genetic_add_integer_vector(ga, "y", GPUARR_GENETIC_MAX_VALUES, 0, 1),
                   GPUARR_ERROR_LIMIT, "1048576");
    assert_bad(gpuarr_genetic_add_categorical(ga, "y", 0, NULL), "at least one");
    assert_bad(gpuarr_genetic_add_categorical(ga, "y", 2, NULL), "NULL");
    assert_bad(gpuarr_genetic_add_categorical(ga, "y", 2, (const char *[]){"a", ""}), "label 1");
    assert_bad(gpuarr_genetic_add_categorical(ga, "y", 3, (const char *[]){"a", "b", "a"}),
               "'a' twice");
    assert_bad(gpuarr_genetic_add_choice(ga, "y", 2, (double[]){1, NAN}), "number 1", "not finite");
    ck_assert_int_eq(gpuarr_genetic_generations_done(ga), 3);

    assert_ok(gpuarr_genetic_add_float(ga, "y", 0, 1));
    assert_error(!gpuarr_genetic_best(ga), GPUARR_ERROR_ARGUMENT, "no generation");
}
END_TEST

START_TEST(bad_settings_change_nothing)
{
    const double rates[] = {-0.01, 1.01, NAN, INFINITY};
    for (int i = 0; i < COUNT_OF(rates); i++) {
        assert_bad(gpuarr_genetic_set_mutation_rate(ga, rates[i]), "mutation_rate", "0 to 1");
        assert_bad(gpuarr_genetic_set_crossover_rate(ga, rates[i]), "crossover_rate", "0 to 1");
    }
    assert_bad(gpuarr_genetic_set_population(ga, 1), "population", "from 2", "not 1");
    assert_refused(gpuarr_genetic_set_population(ga, INT64_MAX), GPUARR_ERROR_LIMIT, "1000000000");
    assert_bad(gpuarr_genetic_set_generations(ga, 0), "generations", "not 0");
    assert_bad(gpuarr_genetic_set_elitism(ga, -1), "elitism", "not -1");
    assert_bad(gpuarr_genetic_set_tournament_size(ga, 0), "tournament_size", "not 0");
    assert_bad(gpuarr_genetic_set_batch_size(ga, -5), "batch_size", "not -5");
    assert_refused(gpuarr_genetic_set_dtype(ga, GPUARR_F16), GPUARR_ERROR_TYPE, "float16");
    assert_bad(gpuarr_genetic_set_fitness(ga, NULL, NULL), "callback is NULL");
    assert_bad(gpuarr_genetic_set_fitness_batch(ga, NULL, NULL), "callback is NULL");
    assert_bad(gpuarr_genetic_set_progress(ga, NULL, NULL), "callback is NULL");
    assert_bad(gpuarr_genetic_set_fitness_expr(ga, NULL, 0, NULL, NULL), "text is NULL");
    assert_bad(gpuarr_genetic_set_fitness_expr(ga, "x", 1, NULL, NULL), "NULL");
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(gpuarr_genetic_evaluations(ga), 30);
}
END_TEST

START_TEST(a_run_that_cannot_begin_keeps_the_results)
{
    assert_ok(gpuarr_genetic_add_integer(ga, "n", 0, (1 << 24) + 1));
    assert_ok(gpuarr_genetic_run(ga));
    assert_ok(gpuarr_genetic_set_elitism(ga, 10));
    assert_bad(gpuarr_genetic_run(ga), "genetic_run", "elitism of 10", "population of 10");
    assert_ok(gpuarr_genetic_set_elitism(ga, 9));
    assert_ok(gpuarr_genetic_set_tournament_size(ga, 11));
    assert_bad(gpuarr_genetic_run(ga), "tournament of 11");
    assert_ok(gpuarr_genetic_set_tournament_size(ga, 10));
    assert_ok(gpuarr_genetic_set_dtype(ga, GPUARR_F32));
    assert_refused(gpuarr_genetic_run(ga), GPUARR_ERROR_LIMIT, "float32", "'n'", "16777217");
    ck_assert_int_eq(gpuarr_genetic_ending(ga), GPUARR_ENDING_GENERATIONS);

    assert_error(!gpuarr_genetic_best_of(ga, "y"), GPUARR_ERROR_ARGUMENT, "no parameter 'y'");
    assert_error(!gpuarr_genetic_best_label(ga, "n"), GPUARR_ERROR_TYPE, "no labels");
    assert_error(!gpuarr_genetic_history(ga, 2), GPUARR_ERROR_ARGUMENT, "2 is not");

    gpuarr_genetic *empty = gpuarr_genetic_new(ctx);
    assert_bad(gpuarr_genetic_run(empty), "no parameters");
    assert_ok(gpuarr_genetic_add_float(empty, "x", 0, 1));
    assert_bad(gpuarr_genetic_run(empty), "no fitness");
    gpuarr_genetic_free(empty);
}
END_TEST

START_TEST(null_passes_the_first_error_on)
{
    gpuarr_genetic *none = gpuarr_genetic_new(NULL);
    ck_assert_int_eq(gpuarr_genetic_add_float(none, "x", 0, 1), GPUARR_ERROR_ARGUMENT);
    ck_assert_int_eq(gpuarr_genetic_generations_done(none), -1);
    ck_assert(isnan(gpuarr_genetic_best_score(none)));
    assert_bad(gpuarr_genetic_run(none), "genetic_new");
    gpuarr_genetic_free(none);

    gpuarr_genetic_set_population(ga, 0);
    assert_ok(gpuarr_genetic_run(ga));
    assert_error(true, GPUARR_ERROR_ARGUMENT, "genetic_set_population");
}
END_TEST

static const struct {
    const char *text;
    gpuarr_status status;
    const char *message;
} formulas[] = {
    {"x +", GPUARR_ERROR_SYNTAX, "column 4"},
    {"x + 'open", GPUARR_ERROR_SYNTAX, "column 5"},
    {"(c == 'second') + y", GPUARR_ERROR_SYNTAX, "column 19: unknown name 'y'"},
    {"c == 'third'", GPUARR_ERROR_SYNTAX, "'c' has no label 'third'"},
    {"sum(x)", GPUARR_ERROR_SHAPE, "each of 10 individuals"},
    {"x[1:]", GPUARR_ERROR_SHAPE, "(9,)"},
    {"outer(x, x)", GPUARR_ERROR_SHAPE, "(10, 10)"},
    {"x * 1j", GPUARR_ERROR_TYPE, "complex128"},
    {"take(x, c + 20)", GPUARR_ERROR_SHAPE, "out of range"},
};

START_TEST(a_bad_expression_fails_the_run)
{
    assert_ok(gpuarr_genetic_add_categorical(ga, "c", 2, (const char *[]){"first", "second"}));
    set_expression(ga, formulas[_i].text);
    assert_refused(gpuarr_genetic_run(ga), formulas[_i].status, "genetic_run",
                   formulas[_i].message);
    ck_assert_int_eq(gpuarr_genetic_generations_done(ga), 0);
    set_expression(ga, "zeros(x.shape)");
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_double_eq(gpuarr_genetic_best_score(ga), 0);
}
END_TEST

static const gpuarr *fail_third(const gpuarr *individuals, void *user)
{
    if (gpuarr_genetic_generations_done(ga) < 2)
        return individuals;
    return user ? gpuarr_zeros(user, GPUARR_F64, SHAPE(10)) : NULL;
}

START_TEST(a_failed_run_keeps_its_generations)
{
    assert_ok(gpuarr_genetic_set_fitness_batch(ga, fail_third, NULL));
    gpuarr_genetic_set_population(ga, 0);
    assert_bad(gpuarr_genetic_run(ga), "the fitness returned NULL");
    ck_assert_int_eq(gpuarr_genetic_generations_done(ga), 2);
    ck_assert_int_eq(gpuarr_genetic_ending(ga), GPUARR_ENDING_NONE);
    ck_assert_double_eq(gpuarr_genetic_best_score(ga), *gpuarr_genetic_best(ga));

    assert_ok(gpuarr_genetic_set_fitness_batch(ga, fail_third, test_own(gpuarr_context_new())));
    assert_bad(gpuarr_genetic_run(ga), "another context");
}
END_TEST

static bool meddle(const gpuarr_genetic *running, void *user)
{
    (void)running;
    assert_bad(gpuarr_genetic_add_float(user, "y", 0, 1), "is running");
    assert_bad(gpuarr_genetic_set_population(user, 5), "is running");
    assert_bad(gpuarr_genetic_run(user), "is running");
    return false;
}

START_TEST(a_callback_cannot_change_the_optimiser)
{
    assert_ok(gpuarr_genetic_set_progress(ga, meddle, ga));
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(gpuarr_genetic_ending(ga), GPUARR_ENDING_STOPPED);
    assert_ok(gpuarr_genetic_clear_progress(ga));
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(gpuarr_genetic_ending(ga), GPUARR_ENDING_GENERATIONS);
}
END_TEST

static double first_value(const double *values, void *user)
{
    (void)user;
    return values[0];
}

static gpuarr_status solve(gpuarr_genetic *problem, const gpuarr *weights, bool is_plain)
{
    const bool has_failed =
        gpuarr_genetic_add_categorical(problem, "c", 2, (const char *[]){"a", "b"}) ||
        gpuarr_genetic_add_choice(problem, "s", 2, (double[]){0, 5}) ||
        gpuarr_genetic_set_fitness_expr(problem, "w[c] * (c == 'b')", 1, (const char *[]){"w"},
                                        &weights) ||
        (is_plain && gpuarr_genetic_set_fitness(problem, first_value, NULL)) ||
        gpuarr_genetic_set_population(problem, 20) || gpuarr_genetic_set_generations(problem, 2) ||
        gpuarr_genetic_set_batch_size(problem, is_plain ? 12 : 0) || gpuarr_genetic_run(problem);
    return has_failed ? gpuarr_last_status() : GPUARR_OK;
}

START_TEST(each_allocation_fails_cleanly)
{
    test_watch_heap(countdown_strikes);
    for (int target = 0, has_struck = true; has_struck; target++) {
        const int blocks = test_heap_blocks();
        gpuarr_context *own = test_context(TEST_HOST);
        gpuarr *weights = gpuarr_from_host(own, (double[]){7, 1}, GPUARR_F64, SHAPE(2));
        countdown_start(target);
        gpuarr_genetic *problem = gpuarr_genetic_new(own);
        const gpuarr_status status = solve(problem, weights, _i);
        has_struck = countdown_stop();
        ck_assert_msg(status == GPUARR_OK ? gpuarr_genetic_best_score(problem) == 1
                                          : has_struck && status == GPUARR_ERROR_MEMORY,
                      "allocation %d: %s", target, gpuarr_last_error());
        ck_assert(has_struck || target > 0);
        gpuarr_clear_error();
        gpuarr_genetic_free(problem);
        gpuarr_free(weights);
        gpuarr_context_free(own);
        ck_assert_int_eq(test_heap_blocks(), blocks);
    }
}
END_TEST

void add_error_tests(Suite *suite)
{
    TCase *errors = test_scoped_case(suite, "errors");
    tcase_add_checked_fixture(errors, set_up, tear_down);
    tcase_add_test(errors, bad_parameters_change_nothing);
    tcase_add_test(errors, bad_settings_change_nothing);
    tcase_add_test(errors, a_run_that_cannot_begin_keeps_the_results);
    tcase_add_test(errors, null_passes_the_first_error_on);
    tcase_add_loop_test(errors, a_bad_expression_fails_the_run, 0, COUNT_OF(formulas));
    tcase_add_test(errors, a_failed_run_keeps_its_generations);
    tcase_add_test(errors, a_callback_cannot_change_the_optimiser);
    tcase_add_loop_test(test_case(suite, "heap"), each_allocation_fails_cleanly, 0, 2);
}
