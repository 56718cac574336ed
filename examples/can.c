/* The cheapest can that holds a litre, by the genetic optimiser: two lengths, a whole number of
 * ribs and a metal. The fitness is a plain C function, and the answer is checked by calculus.
 *
 *     cc can.c -lgpuarr -lm -o can && ./can [POPULATION]
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An individual's values, in the order in which the parameters are added. */
enum {
    RADIUS,
    HEIGHT,
    RIBS,
    METAL
};

enum {
    METALS = 3,
    MOST_RIBS = 12
};

static const char *const metals[METALS] = {"steel", "aluminium", "tin"};
static const double prices[METALS] = {1.0, 0.9, 1.4}; /* of a square centimetre */
static const double pi = 3.14159265358979323846;
static const double litre = 1000;

/* Each rib takes a little metal, and lets the wall be thinner. */
static double wall_thickness(double ribs)
{
    return 0.5 + 1 / (1 + ribs) + 0.04 * ribs;
}

static double cost(const double *can, void *user)
{
    (void)user;
    const double end = pi * can[RADIUS] * can[RADIUS];
    const double wall = 2 * pi * can[RADIUS] * can[HEIGHT] * wall_thickness(can[RIBS]);
    const double shortfall = fmax(0, litre - end * can[HEIGHT]);
    return prices[(int)can[METAL]] * (2 * end + wall) + shortfall;
}

/* The wall is thinnest with 4 ribs, and the cost is least where it has twice that of the ends. */
static double least_cost(void)
{
    const double radius = cbrt(wall_thickness(4) * litre / (2 * pi));
    return prices[1] * 6 * pi * radius * radius;
}

/* Shows every tenth generation, and stops once 30 in a row have gained nothing. */
static bool follow(const gpuarr_genetic *ga, void *user)
{
    (void)user;
    const int64_t done = gpuarr_genetic_generations_done(ga);
    const double *best = gpuarr_genetic_history(ga, GPUARR_HISTORY_BEST);
    if (done % 10 == 1)
        printf("generation %3" PRId64 ": %.4f\n", done, best[done - 1]);
    return done <= 30 || best[done - 1] < best[done - 31] - 1e-6;
}

int main(int argc, char **argv)
{
    const int64_t population = argc > 1 ? strtoll(argv[1], NULL, 10) : 2000;
    if (argc > 2 || population < 2) {
        fputs("Usage: can [POPULATION], which is at least 2\n", stderr);
        return 2;
    }
    gpuarr_genetic *ga = gpuarr_genetic_new(gpuarr_default_context());
    if (gpuarr_genetic_add_float(ga, "radius", 1, 20) ||
        gpuarr_genetic_add_float(ga, "height", 1, 40) ||
        gpuarr_genetic_add_integer(ga, "ribs", 0, MOST_RIBS) ||
        gpuarr_genetic_add_categorical(ga, "metal", METALS, metals) ||
        gpuarr_genetic_set_fitness(ga, cost, NULL) || gpuarr_genetic_set_minimize(ga, true) ||
        gpuarr_genetic_set_population(ga, population) ||
        gpuarr_genetic_set_progress(ga, follow, NULL) || gpuarr_genetic_run(ga)) {
        fprintf(stderr, "can: %s\n", gpuarr_last_error());
        gpuarr_genetic_free(ga);
        return EXIT_FAILURE;
    }

    const double *can = gpuarr_genetic_best(ga);
    const double found = gpuarr_genetic_best_score(ga);
    printf("A can of %s with %.0f ribs, %.2f cm wide and %.2f cm high, costs %.2f\n",
           gpuarr_genetic_best_label(ga, "metal"), can[RIBS], 2 * can[RADIUS], can[HEIGHT], found);
    printf("Calculus gives %.2f. The search took %" PRId64 " evaluations and %.3f s\n",
           least_cost(), gpuarr_genetic_evaluations(ga), gpuarr_genetic_seconds(ga));
    gpuarr_genetic_free(ga);
    return found < 1.001 * least_cost() ? EXIT_SUCCESS : EXIT_FAILURE;
}
