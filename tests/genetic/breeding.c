/* What the settings do to two generations, as a fitness function sees them. A count that is random
 * may be five standard deviations from its expectation. */
#include "suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    POPULATION = 1000,
    WIDTH = 24
};

/* Every individual that is scored. Its score is its first value, or NaN if that is under `floor`.
 */
static struct {
    int count, width;
    double floor;
    double rows[2 * POPULATION][WIDTH];
} seen;

#define PARENT(i) seen.rows[i]
#define CHILD(i) seen.rows[POPULATION + (i)]

static double watch(const double *values, void *user)
{
    (void)user;
    memcpy(seen.rows[seen.count++], values, (size_t)seen.width * sizeof *values);
    return values[0] < seen.floor ? NAN : values[0];
}

static gpuarr_genetic *breeder(int width, double crossover_rate, double mutation_rate)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), POPULATION, 2);
    seen.count = 0;
    seen.width = width;
    seen.floor = -INFINITY;
    if (width == WIDTH)
        assert_ok(gpuarr_genetic_add_float_vector(ga, "x", WIDTH, 0, 1));
    assert_ok(gpuarr_genetic_set_fitness(ga, watch, NULL));
    assert_ok(gpuarr_genetic_set_elitism(ga, 0));
    assert_ok(gpuarr_genetic_set_crossover_rate(ga, crossover_rate));
    assert_ok(gpuarr_genetic_set_mutation_rate(ga, mutation_rate));
    return ga;
}

static void breed(gpuarr_genetic *ga)
{
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(seen.count, (int64_t)2 * POPULATION);
    gpuarr_genetic_free(ga);
}

static void assert_binomial(int count, int trials, double chance)
{
    ck_assert_msg(fabs(count - trials * chance) <= 5 * sqrt(trials * chance * (1 - chance)),
                  "%d of %d, at a chance of %g", count, trials, chance);
}

static int shared_values(const double *a, const double *b)
{
    int count = 0;
    for (int i = 0; i < seen.width; i++)
        count += a[i] == b[i] && a[i] > 0 && a[i] < 1;
    return count;
}

/* The parent, other than `but`, that has most values in common with a child. */
static const double *closest_parent(const double *child, const double *but)
{
    const double *closest = NULL;
    for (int i = 0, most = -1; i < POPULATION; i++) {
        const int shared = PARENT(i) == but ? -1 : shared_values(child, PARENT(i));
        closest = shared > most ? PARENT(i) : closest;
        most = shared > most ? shared : most;
    }
    return closest;
}

START_TEST(the_first_generation_is_uniform)
{
    gpuarr_genetic *ga = breeder(3, 0.9, 0.5);
    assert_ok(gpuarr_genetic_add_float(ga, "x", -1, 3));
    assert_ok(gpuarr_genetic_add_integer(ga, "n", -2, 1));
    assert_ok(gpuarr_genetic_add_choice(ga, "c", 4, (double[]){30, 0, 10, 20}));
    breed(ga);
    int counts[3][4] = {{0}};
    for (int i = 0; i < POPULATION; i++) {
        counts[0][(int)(PARENT(i)[0] + 1)]++;
        counts[1][(int)(PARENT(i)[1] + 2)]++;
        counts[2][(int)(PARENT(i)[2] / 10)]++;
    }
    for (int i = 0; i < 12; i++)
        assert_binomial(counts[i / 4][i % 4], POPULATION, 0.25);
}
END_TEST

static double check_mixed(const double *v, void *user)
{
    const bool is_valid = v[0] >= -10 && v[0] <= 10 && v[1] >= 0 && v[1] <= 30 && v[2] >= -40 &&
                          v[3] <= 1000 && v[4] >= 0 && v[4] <= 3 && v[1] == rint(v[1]) &&
                          v[2] == rint(v[2]) && v[3] == rint(v[3]) && v[4] == rint(v[4]) &&
                          (v[5] == 2 || v[5] == 0.5 || v[5] == 0.125) &&
                          (v[6] == 16 || v[6] == 32 || v[6] == 64 || v[6] == 128);
    *(int *)user += is_valid;
    return 0;
}

START_TEST(every_individual_is_valid)
{
    gpuarr_genetic *ga = minimiser(test_own(test_context(TEST_HOST)), 300, 40);
    int valid = 0;
    add_mixed_parameters(ga);
    assert_ok(gpuarr_genetic_set_dtype(ga, _i ? GPUARR_F64 : GPUARR_F32));
    assert_ok(gpuarr_genetic_set_mutation_rate(ga, 0.7));
    assert_ok(gpuarr_genetic_set_fitness(ga, check_mixed, &valid));
    assert_ok(gpuarr_genetic_run(ga));
    ck_assert_int_eq(valid, 12000);
    gpuarr_genetic_free(ga);
}
END_TEST

/* The winner of a tournament is in the worst 70% only if every entrant is. */
START_TEST(a_tournament_prefers_the_better)
{
    gpuarr_genetic *ga = breeder(WIDTH, 0, 0);
    assert_ok(gpuarr_genetic_set_tournament_size(ga, _i));
    breed(ga);
    int poor = 0;
    for (int i = 0; i < POPULATION; i++) {
        int rank = 0;
        for (int k = 0; k < POPULATION; k++)
            rank += PARENT(k)[0] < CHILD(i)[0];
        poor += rank >= 3 * POPULATION / 10;
    }
    assert_binomial(poor, POPULATION, pow(0.7, _i));
}
END_TEST

static int compare_scores(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* In each direction, with NaN in the place of the lowest scores. */
START_TEST(elites_pass_unchanged_and_nan_ranks_last)
{
    enum {
        ELITES = 600
    };
    gpuarr_genetic *ga = breeder(WIDTH, 1, 1);
    seen.floor = 0.25;
    assert_ok(gpuarr_genetic_set_minimize(ga, _i));
    assert_ok(gpuarr_genetic_set_elitism(ga, ELITES));
    breed(ga);
    qsort(seen.rows, POPULATION, sizeof *seen.rows, compare_scores);
    int first = 0;
    while (PARENT(first)[0] < seen.floor)
        first++;
    int same = 0;
    for (int i = 0; i < ELITES; i++)
        same += shared_values(CHILD(i), PARENT(_i ? first + i : POPULATION - 1 - i)) == WIDTH;
    ck_assert_int_eq(same, ELITES);
    ck_assert_int_eq(shared_values(CHILD(ELITES), closest_parent(CHILD(ELITES), NULL)), 0);
}
END_TEST

static const double rates[] = {0, 0.02, 0.4};

START_TEST(values_mutate_at_their_rate)
{
    breed(breeder(WIDTH, 0, rates[_i]));
    int changed = 0;
    int raised = 0;
    for (int i = 0; i < POPULATION; i++) {
        const double *parent = closest_parent(CHILD(i), NULL);
        for (int k = 0; k < WIDTH; k++) {
            changed += CHILD(i)[k] != parent[k];
            raised += CHILD(i)[k] > parent[k];
        }
    }
    assert_binomial(changed, POPULATION * WIDTH, rates[_i]);
    assert_binomial(raised, changed, 0.5);
}
END_TEST

/* With every value of its own, a child is on a line. */
START_TEST(children_cross_at_their_rate)
{
    const double rate = 2 * rates[_i];
    breed(breeder(WIDTH, rate, 0));
    int on_line = 0;
    int mixed = 0;
    int copies = 0;
    for (int i = 0; i < POPULATION; i++) {
        const double *first = closest_parent(CHILD(i), NULL);
        const int shared = shared_values(CHILD(i), first);
        on_line += shared == 0;
        copies += shared == WIDTH;
        mixed += shared > 0 && shared < WIDTH &&
                 shared + shared_values(CHILD(i), closest_parent(CHILD(i), first)) == WIDTH;
    }
    ck_assert_int_eq(on_line + mixed + copies, POPULATION);
    assert_binomial(on_line, POPULATION, rate / 2);
    assert_binomial(mixed, POPULATION, rate / 2);
}
END_TEST

/* Nearly every parent has the first category, and a mutant is as likely to have any. */
START_TEST(a_category_has_no_neighbours)
{
    gpuarr_genetic *ga = breeder(1, 1, 1);
    assert_ok(gpuarr_genetic_add_categorical(ga, "c", 4, (const char *[]){"a", "b", "c", "d"}));
    assert_ok(gpuarr_genetic_set_tournament_size(ga, 50));
    breed(ga);
    int counts[4] = {0};
    for (int i = 0; i < POPULATION; i++)
        counts[(int)CHILD(i)[0]]++;
    for (int i = 0; i < 4; i++)
        assert_binomial(counts[i], POPULATION, 0.25);
}
END_TEST

void add_breeding_tests(Suite *suite)
{
    TCase *breeding = test_scoped_case(suite, "breeding");
    tcase_add_test(breeding, the_first_generation_is_uniform);
    tcase_add_loop_test(breeding, every_individual_is_valid, 0, 2);
    tcase_add_loop_test(breeding, a_tournament_prefers_the_better, 1, 6);
    tcase_add_loop_test(breeding, elites_pass_unchanged_and_nan_ranks_last, 0, 2);
    tcase_add_loop_test(breeding, values_mutate_at_their_rate, 0, COUNT_OF(rates));
    tcase_add_loop_test(breeding, children_cross_at_their_rate, 0, COUNT_OF(rates));
    tcase_add_test(breeding, a_category_has_no_neighbours);
}
