/* The genetic optimiser's suite, and the problem that several of its tests solve. */
#include "suite.h"

#include <math.h>

gpuarr_genetic *minimiser(gpuarr_context *ctx, int64_t population, int64_t generations)
{
    gpuarr_genetic *ga = gpuarr_genetic_new(ctx);
    assert_ok(gpuarr_genetic_set_minimize(ga, true));
    assert_ok(gpuarr_genetic_set_population(ga, population));
    assert_ok(gpuarr_genetic_set_generations(ga, generations));
    return ga;
}

void set_expression(gpuarr_genetic *ga, const char *text)
{
    assert_ok(gpuarr_genetic_set_fitness_expr(ga, text, 0, NULL, NULL));
}

const double mixed_optimum[MIXED_WIDTH] = {4.25, 17, -40, 3, 2, 0.5, 64};

/* The best x depends on n, and the best n on the metal. */
const char mixed_expression[] =
    "abs(x - 0.25*float32(n)) + float32(abs(n - where(metal == 'tin', 17, 14))"
    " + abs(k[:, 0] + 40) + abs(k[:, 1] - 3) + 4*('tin' != metal))"
    " + abs(rate - 0.5) + abs(size - 64)";

void add_mixed_parameters(gpuarr_genetic *ga)
{
    static const char *const metals[] = {"iron", "lead", "tin", "zinc"};
    assert_ok(gpuarr_genetic_add_float(ga, "x", -10, 10));
    assert_ok(gpuarr_genetic_add_integer(ga, "n", 0, 30));
    assert_ok(gpuarr_genetic_add_integer_vector(ga, "k", 2, -40, 1000));
    assert_ok(gpuarr_genetic_add_categorical(ga, "metal", COUNT_OF(metals), metals));
    assert_ok(gpuarr_genetic_add_choice(ga, "rate", 3, (double[]){2, 0.5, 0.125}));
    assert_ok(gpuarr_genetic_add_choice(ga, "size", 4, (double[]){16, 32, 128, 64}));
}

double mixed_score(const double *values, void *user)
{
    (void)user;
    const double *v = values;
    const double whole =
        fabs(v[1] - (v[4] == 2 ? 17 : 14)) + fabs(v[2] + 40) + fabs(v[3] - 3) + 4 * (v[4] != 2);
    return fabs(v[0] - 0.25 * v[1]) + whole + fabs(v[5] - 0.5) + fabs(v[6] - 64);
}

const gpuarr *mixed_scores(const gpuarr *individuals, void *ctx)
{
    const gpuarr *v = gpuarr_transpose(individuals);
    return GPUARR_EXPR(ctx,
                       "abs(v[0] - 0.25*v[1]) + (abs(v[1] - where(v[4] == 2, 17, 14))"
                       " + abs(v[2] + 40) + abs(v[3] - 3) + 4*(v[4] != 2))"
                       " + abs(v[5] - 0.5) + abs(v[6] - 64)",
                       v);
}

void assert_same_run(const gpuarr_genetic *a, const gpuarr_genetic *b)
{
    const int64_t generations = gpuarr_genetic_generations_done(a);
    ck_assert_int_gt(generations, 0);
    ck_assert_int_eq(gpuarr_genetic_generations_done(b), generations);
    ck_assert_mem_eq(gpuarr_genetic_best(a), gpuarr_genetic_best(b), sizeof mixed_optimum);
    for (int64_t i = 0; i < generations; i++) {
        ck_assert_double_eq(gpuarr_genetic_history(a, GPUARR_HISTORY_BEST)[i],
                            gpuarr_genetic_history(b, GPUARR_HISTORY_BEST)[i]);
        /* Each back end has its own order of summation. */
        const double mean = gpuarr_genetic_history(a, GPUARR_HISTORY_MEAN)[i];
        ck_assert_double_eq_tol(gpuarr_genetic_history(b, GPUARR_HISTORY_MEAN)[i], mean,
                                1e-6 * mean);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("genetic");
    add_breeding_tests(suite);
    add_optimum_tests(suite);
    add_run_tests(suite);
    add_error_tests(suite);
    return suite;
}
