/* gpuarr calibrate: measures this machine, and shows what the dispatcher makes of it. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"

enum {
    SHOW,
    QUIET,
    DEVICE
};

static const option options[] = {
    [SHOW] = {"--show", NULL, NULL, "print what is in force, and measure nothing", NULL},
    [QUIET] = {"--quiet", "-q", NULL, "print nothing but errors", NULL},
    [DEVICE] = {DEVICE_OPTION},
    {0},
};

enum {
    LARGE = 1 << 24 /* elements, or those of a square matrix */
};

/* A terminal gets one line that changes, and anything else a line for each device. */
static void show_progress(const gpuarr_device *device, const char *step, double done, void *user)
{
    const gpuarr_device **last = user;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%3.0f%% %.50s: %s", 100 * done, gpuarr_device_name(device), step);
    else if (device != *last)
        fprintf(stderr, "%3.0f%% measuring %s\n", 100 * done, gpuarr_device_name(device));
    *last = device;
}

static void print_threshold(int64_t size)
{
    if (size == GPUARR_NEVER)
        printf(" %11s", "never");
    else
        printf(" %11" PRId64, size);
}

static void print_classes(gpuarr_device *device, gpuarr_device *host)
{
    printf("    %-15s %11s %11s", "class", "latency, us", "2^24, ms");
    if (device != host)
        printf(" %11s %11s %11s", "speed-up", "lower", "upper");
    putchar('\n');
    const char *name = NULL;
    for (int i = 0; (name = gpuarr_class_name(i)); i++) {
        const double seconds = gpuarr_predict_work(device, name, LARGE);
        printf("    %-15s %11.2f %11.3f", name, 1e6 * gpuarr_predict_work(device, name, 1),
               1e3 * seconds);
        int64_t lower = 0;
        int64_t upper = 0;
        if (device != host &&
            gpuarr_device_get_threshold(device, name, &lower, &upper) == GPUARR_OK) {
            printf(" %11.2f", gpuarr_predict_work(host, name, LARGE) / seconds);
            print_threshold(lower);
            print_threshold(upper);
        }
        putchar('\n');
    }
}

static void print_copies(const char *direction, gpuarr_device *from, gpuarr_device *to)
{
    const int64_t bytes = LARGE * (int64_t)sizeof(float);
    printf("    %-15s %11.2f %11.3f   (%.1f GB/s)\n", direction,
           1e6 * gpuarr_predict_copy(from, to, 1), 1e3 * gpuarr_predict_copy(from, to, bytes),
           1e-9 * (double)bytes / gpuarr_predict_copy(from, to, bytes));
}

static void print_device(gpuarr_device *device, gpuarr_device *host)
{
    printf("%s%s\n", gpuarr_device_name(device),
           gpuarr_device_is_calibrated(device) ? "" : " (not calibrated: these are defaults)");
    print_classes(device, host);
    if (device != host) {
        print_copies("upload", host, device);
        print_copies("download", device, host);
    }
}

static int show(gpuarr_context *ctx, int count)
{
    gpuarr_device *host = gpuarr_host_device(ctx);
    fputs("host: ", stdout);
    print_device(host, host);
    for (int i = 0; i < count; i++) {
        printf("%d: ", i);
        print_device(gpuarr_device_at(ctx, i), host);
    }
    char path[PATH_MAX];
    if (gpuarr_device_is_calibrated(host) &&
        gpuarr_calibration_path(ctx, path, sizeof path) == GPUARR_OK)
        printf("The calibration is in %s\n", path);
    return EXIT_SUCCESS;
}

static gpuarr_status measure(gpuarr_context *ctx, bool is_quiet)
{
    /* Seconds of measuring would be lost without a folder. */
    char path[PATH_MAX];
    if (gpuarr_calibration_path(ctx, path, sizeof path) != GPUARR_OK)
        return gpuarr_last_status();
    if (is_quiet)
        return gpuarr_calibrate(ctx);
    const gpuarr_device *last = NULL;
    const gpuarr_status status = gpuarr_calibrate_with_progress(ctx, show_progress, &last);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    return status;
}

static void print_warning(gpuarr_log_level level, const char *message, void *user)
{
    (void)user;
    if (level == GPUARR_LOG_WARNING)
        fprintf(stderr, "gpuarr: %s\n", message);
}

/* They say why a stored file is ignored. The errors behind them would only repeat that. */
static void show_warnings(void)
{
    if (gpuarr_get_log_level() >= GPUARR_LOG_WARNING)
        return;
    gpuarr_set_log_callback(print_warning, NULL);
    gpuarr_set_log_level(GPUARR_LOG_WARNING);
}

static int run(const invocation *call)
{
    gpuarr_context *ctx = call->ctx;
    const int count = gpuarr_device_count(ctx);
    if (count < 0 || (count > 0 && !gpuarr_preferred_device(ctx)))
        return report_failure();
    if (call->values[SHOW])
        show_warnings();
    else if (measure(ctx, call->values[QUIET]) != GPUARR_OK)
        return report_failure();
    return call->values[QUIET] ? EXIT_SUCCESS : show(ctx, count);
}

const command calibrate_command = {
    .name = "calibrate",
    .summary = "measure this machine, so that work goes where it is fastest",
    .details = "Times each class of work on the host and on the devices, and copies to and\n"
               "from them. The result is stored in the cache folder, and every later program\n"
               "uses it. Run it while the machine is otherwise idle.",
    .options = options,
    .run = run,
};
