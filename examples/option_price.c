/* The price of a European call option by Monte Carlo, checked against Black and Scholes's formula.
 * Each batch of paths is drawn, priced and averaged in one kernel, and is never stored.
 *
 *     cc option_price.c -lgpuarr -lm -o option_price && ./option_price [PATHS_IN_A_BATCH]
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCHES = 64
};

static const double spot = 100, strike = 105, rate = 0.03, volatility = 0.2, years = 1;

static double normal_cdf(double x)
{
    return erfc(-x / sqrt(2)) / 2;
}

static double exact_price(void)
{
    const double spread = volatility * sqrt(years);
    const double d = (log(spot / strike) + rate * years) / spread + spread / 2;
    return spot * normal_cdf(d) - strike * exp(-rate * years) * normal_cdf(d - spread);
}

/* NaN if a call fails. */
static double estimate_price(gpuarr_generator *generator, int64_t paths)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const double drift = (rate - volatility * volatility / 2) * years;
    const gpuarr *growth =
        gpuarr_random_normal(generator, drift, volatility * sqrt(years), GPUARR_F32, 1, &paths);
    const gpuarr *stock = gpuarr_mul(gpuarr_scalar(spot), gpuarr_exp(growth));
    const gpuarr *gain = gpuarr_sub(stock, gpuarr_scalar(strike));
    double payoff = NAN;
    gpuarr_item(gpuarr_mean(gpuarr_maximum(gain, gpuarr_scalar(0))), &payoff);
    gpuarr_scope_end(scope, NULL);
    return payoff * exp(-rate * years);
}

/* The kernels and buffers that have had to be made. A steady loop adds none. */
static int64_t things_made(gpuarr_context *ctx)
{
    return gpuarr_counter(ctx, "kernels_compiled") + gpuarr_counter(ctx, "cache_hits") +
           gpuarr_counter(ctx, "pool_misses") + gpuarr_counter(ctx, "host_pool_misses");
}

int main(int argc, char **argv)
{
    const int64_t paths = argc > 1 ? strtoll(argv[1], NULL, 10) : 1 << 22;
    if (argc > 2 || paths < 1) {
        fputs("Usage: option_price [PATHS_IN_A_BATCH]\n", stderr);
        return 2;
    }
    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_generator *generator = gpuarr_generator_new(ctx, 1973, 0);
    double sum = 0;
    double squares = 0;
    int64_t made = 0;
    for (int batch = 0; batch < BATCHES && !isnan(sum); batch++) {
        const double estimate = estimate_price(generator, paths);
        sum += estimate;
        squares += estimate * estimate;
        if (batch == 0)
            made = things_made(ctx);
    }
    gpuarr_generator_free(generator);
    if (isnan(sum)) {
        fprintf(stderr, "option_price: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }

    const double price = sum / BATCHES;
    const double error = sqrt((squares / BATCHES - price * price) / (BATCHES - 1));
    printf("Monte Carlo gives %.4f +- %.4f, and the formula %.4f\n", price, error, exact_price());
    printf("Kernels and buffers made after the first batch: %" PRId64 "\n",
           things_made(ctx) - made);
    return fabs(price - exact_price()) < 4 * error ? EXIT_SUCCESS : EXIT_FAILURE;
}
