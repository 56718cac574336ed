/* The main job: the same array code on the host and on the best OpenCL device, with the counters
 * that show what ran.
 *
 *     cc demo.c -lgpuarr -o demo && ./demo
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SIDE = 1024
};

static void check(gpuarr_status status)
{
    if (status != GPUARR_OK) {
        fprintf(stderr, "demo: %s\n", gpuarr_last_error());
        exit(EXIT_FAILURE);
    }
}

static double milliseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static int64_t launches(gpuarr_context *ctx)
{
    return gpuarr_counter(ctx, "host_launches") + gpuarr_counter(ctx, "device_launches");
}

/* A square matrix of the numbers 1 to `period`, over and over. */
static gpuarr *make_matrix(gpuarr_context *ctx, int period)
{
    static float data[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        data[i] = (float)(1 + i % period);
    return gpuarr_from_host(ctx, data, GPUARR_F32, 2, (const int64_t[]){SIDE, SIDE});
}

/* Prints an expression's value. The first run also compiles and uploads, so the second is timed. */
static void show(gpuarr_context *ctx, const char *text, const gpuarr *a, const gpuarr *b)
{
    double value = 0;
    check(gpuarr_item(GPUARR_EXPR(ctx, text, a, b), &value));

    const int64_t before = launches(ctx);
    const double start = milliseconds();
    check(gpuarr_item(GPUARR_EXPR(ctx, text, a, b), &value));
    const double time = milliseconds() - start;
    const int64_t count = launches(ctx) - before;
    printf("  %-34s = %-10.6g %8.2f ms, %" PRId64 " %s\n", text, value, time, count,
           count == 1 ? "launch" : "launches");
}

static void compute(gpuarr_context *ctx, gpuarr_policy policy)
{
    check(gpuarr_set_policy(ctx, policy));
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *a = make_matrix(ctx, 7);
    const gpuarr *b = make_matrix(ctx, 5);

    /* Calls build a lazy result, and pass errors on. Reading it runs them all as one kernel. */
    const gpuarr *difference = gpuarr_sub(a, b);
    double distance = 0;
    check(gpuarr_item(gpuarr_sum(gpuarr_mul(difference, difference)), &distance));
    printf("  %-34s = %.6g\n", "the squared distance of a and b", distance);

    /* Text does the same. */
    show(ctx, "mean((a*b + 1) / (a + b))", a, b);
    show(ctx, "std(exp(-a*a) * sin(b) + log(a))", a, b);
    show(ctx, "max(a @ b.T)", a, b);
    gpuarr_scope_end(scope, NULL);
}

int main(void)
{
    gpuarr_context *ctx = gpuarr_default_context();
    const int count = gpuarr_device_count(ctx);
    check(count < 0 ? gpuarr_last_status() : GPUARR_OK);
    printf("gpuarr %s, on float32 matrices of %d by %d\n", gpuarr_version(), SIDE, SIDE);
    for (int i = 0; i < count; i++)
        printf("OpenCL device %d: %s\n", i, gpuarr_device_name(gpuarr_device_at(ctx, i)));

    printf("\nOn the host, %s:\n", gpuarr_device_name(gpuarr_host_device(ctx)));
    compute(ctx, GPUARR_POLICY_HOST);

    const gpuarr_device *device = gpuarr_preferred_device(ctx);
    if (device) {
        printf("\nOn the device, %s:\n", gpuarr_device_name(device));
        compute(ctx, GPUARR_POLICY_DEVICE);
    } else {
        printf("\n%s\n", gpuarr_last_error());
    }

    puts("\nCounters:");
    const char *name = NULL;
    for (int i = 0; (name = gpuarr_counter_name(i)); i++)
        printf("  %-20s %" PRId64 "\n", name, gpuarr_counter(ctx, name));
    return EXIT_SUCCESS;
}
