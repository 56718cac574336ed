/* Known optima, which the default settings must find from every seed that is tried. */
#include "suite.h"

static const char rastrigin[] = "sum(x*x - 10*cos(2*pi*x) + 10, axis=1)";

static int seed_count(void)
{
    return test_full() ? 25 : 5;
}

/* Each loop test is on the host in both types, and with test_full on the device too. */
enum {
    VARIANTS = 4
};

static gpuarr_genetic *variant(int index, gpuarr_context **ctx, test_backend *backend)
{
    *backend = index < 2 ? TEST_HOST : TEST_GPU_SHAPE;
    *ctx = test_own(test_context(*backend));
    if (index == 3 && !gpuarr_device_has_doubles(gpuarr_preferred_device(*ctx)))
        test_skip("the device has no doubles");
    gpuarr_genetic *ga = gpuarr_genetic_new(*ctx);
    assert_ok(gpuarr_genetic_set_dtype(ga, index % 2 ? GPUARR_F64 : GPUARR_F32));
    assert_ok(gpuarr_genetic_set_minimize(ga, true));
    return ga;
}

/* Fails unless each seed reaches the target, with every value within `distance` of `place`. */
static void assert_finds(gpuarr_genetic *ga, test_backend backend, double target, int width,
                         const double *place, double distance)
{
    assert_ok(gpuarr_genetic_set_target(ga, target));
    for (int seed = 0; seed < (test_is_device(backend) ? 3 : seed_count()); seed++) {
        assert_ok(gpuarr_genetic_set_seed(ga, (uint64_t)seed));
        assert_ok(gpuarr_genetic_run(ga));
        ck_assert_msg(gpuarr_genetic_ending(ga) == GPUARR_ENDING_TARGET, "seed %d reaches only %g",
                      seed, gpuarr_genetic_best_score(ga));
        for (int i = 0; i < width; i++)
            ck_assert_double_eq_tol(gpuarr_genetic_best(ga)[i], place[i], distance);
    }
}

START_TEST(the_sphere)
{
    gpuarr_context *ctx = NULL;
    test_backend backend = TEST_HOST;
    gpuarr_genetic *ga = variant(_i, &ctx, &backend);
    const test_counters before = test_counters_of(ctx);
    const double place[] = {-4, -3, -2, -1, 0.5, 1, 2, 3, 4, 4.5};
    const gpuarr *centre = gpuarr_astype(gpuarr_from_host(ctx, place, GPUARR_F64, SHAPE(10)),
                                         _i % 2 ? GPUARR_F64 : GPUARR_F32);
    assert_ok(gpuarr_genetic_add_float_vector(ga, "x", 10, -5, 5));
    assert_ok(gpuarr_genetic_set_fitness_expr(ga, "sum((x - c)**2, axis=1)", 1,
                                              (const char *[]){"c"}, &centre));
    assert_finds(ga, backend, 1e-6, 10, place, 1e-3);
    test_assert_ran_on(&before, backend);
    gpuarr_genetic_free(ga);
}
END_TEST

/* Every other local minimum is over 0.99. */
START_TEST(rastrigin_in_ten_dimensions)
{
    gpuarr_context *ctx = NULL;
    test_backend backend = TEST_HOST;
    gpuarr_genetic *ga = variant(_i, &ctx, &backend);
    const test_counters before = test_counters_of(ctx);
    /* The range is lopsided, so that a drift to its middle is no help. */
    assert_ok(gpuarr_genetic_add_float_vector(ga, "x", 10, -3.3, 7.9));
    set_expression(ga, rastrigin);
    assert_finds(ga, backend, 1e-3, 10, (double[10]){0}, 3e-3);
    test_assert_ran_on(&before, backend);
    gpuarr_genetic_free(ga);
}
END_TEST

START_TEST(a_mixed_integer_problem)
{
    gpuarr_context *ctx = NULL;
    test_backend backend = TEST_HOST;
    gpuarr_genetic *ga = variant(_i, &ctx, &backend);
    const test_counters before = test_counters_of(ctx);
    add_mixed_parameters(ga);
    set_expression(ga, mixed_expression);
    assert_finds(ga, backend, 1e-4, MIXED_WIDTH, mixed_optimum, 1.1e-4);
    ck_assert_str_eq(gpuarr_genetic_best_label(ga, "metal"), "tin");
    ck_assert_double_eq(gpuarr_genetic_best_of(ga, "k")[1], 3);
    ck_assert_double_eq(*gpuarr_genetic_best_of(ga, "size"), 64);
    test_assert_ran_on(&before, backend);
    gpuarr_genetic_free(ga);
}
END_TEST

START_TEST(a_curved_valley)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), 500, 200);
    assert_ok(gpuarr_genetic_add_float(ga, "x", -5, 5));
    assert_ok(gpuarr_genetic_add_float(ga, "y", -5, 5));
    set_expression(ga, "100*(y - x*x)**2 + (1 - x)**2");
    assert_finds(ga, TEST_HOST, 1e-6, 2, (double[]){1, 1}, 3e-3);
    gpuarr_genetic_free(ga);
}
END_TEST

START_TEST(one_integer_of_a_billion)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), 500, 200);
    assert_ok(gpuarr_genetic_add_integer(ga, "n", 0, 1000000000));
    set_expression(ga, "abs(n - 123456789)");
    assert_finds(ga, TEST_HOST, 0, 1, (double[]){123456789}, 0.5);
    gpuarr_genetic_free(ga);
}
END_TEST

/* float32 has neither bound, and its nearest values are outside the range. */
START_TEST(a_maximum_in_a_corner)
{
    gpuarr_genetic *ga = gpuarr_genetic_new(test_own(test_context(TEST_HOST)));
    assert_ok(gpuarr_genetic_set_dtype(ga, _i ? GPUARR_F64 : GPUARR_F32));
    assert_ok(gpuarr_genetic_set_generations(ga, 30));
    assert_ok(gpuarr_genetic_add_float(ga, "x", -1, 0.1));
    assert_ok(gpuarr_genetic_add_float(ga, "y", 0.7, 2));
    assert_ok(gpuarr_genetic_add_float(ga, "fixed", 0.3, 0.3));
    set_expression(ga, "float64(x) - y");
    assert_ok(gpuarr_genetic_run(ga));
    const double *best = gpuarr_genetic_best(ga);
    ck_assert_double_eq_tol(gpuarr_genetic_best_score(ga), -0.6, 1e-6);
    ck_assert(best[0] <= 0.1 && best[1] >= 0.7);
    ck_assert(!_i || (best[0] == 0.1 && best[1] == 0.7));
    ck_assert_double_eq(best[2], _i ? 0.3 : 0.3F);
    gpuarr_genetic_free(ga);
}
END_TEST

void add_optimum_tests(Suite *suite)
{
    TCase *optima = test_scoped_case(suite, "optima");
    const int variants = test_full() ? VARIANTS : 2;
    tcase_add_loop_test(optima, the_sphere, 0, variants);
    tcase_add_loop_test(optima, rastrigin_in_ten_dimensions, 0, variants);
    tcase_add_loop_test(optima, a_mixed_integer_problem, 0, variants);
    tcase_add_test(optima, a_curved_valley);
    tcase_add_test(optima, one_integer_of_a_billion);
    tcase_add_loop_test(optima, a_maximum_in_a_corner, 0, 2);
}
