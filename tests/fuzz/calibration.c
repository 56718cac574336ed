/* The calibration file. It is used, or else ignored with one warning, and either way predictions
 * are positive and finite. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"

static int warnings;

static void count_warning(gpuarr_log_level level, const char *message, void *unused)
{
    (void)message, (void)unused;
    warnings += level == GPUARR_LOG_WARNING;
}

void fuzz_prepare(void)
{
    const gpuarr_device *host = gpuarr_host_device(fuzz_context);
    char text[1024];
    const int length = snprintf(
        text, sizeof text,
        "# remark\nformat = 1\n[host]\nname = %s\nplatform = %s\ndriver = %s\nthreads = 1\n"
        "float64_slowdown = 2\nelementwise_us = 0.1 0.2, 0.4\r\nmatmul_us = 1e-12 1e12 # x\n"
        "[device]\nname = \"a # b\"\nplatform = p\ndriver = 1\ncompute_units = 1,024\ntype = gpu\n"
        "float64_slowdown = 16\nstart_seconds = .3\ncompile_seconds = 2e-1\n"
        "clblast_sizes = 4k never\nsort_thresholds = 0 1e6\nupload_us = 8 9\ndownload_us = 8\n"
        "reduce_us = 9 9 9 10\n[end]\n",
        gpuarr_device_name(host), gpuarr_device_platform(host), gpuarr_device_driver(host));
    REQUIRE(length < (int)sizeof text);
    fuzz_seed(text, (size_t)length);

    char wide[2 + 2 * sizeof text] = "\xff\xfe";
    for (int i = 0; i < length; i++)
        wide[2 + 2 * i] = text[i];
    fuzz_seed(wide, 2 + 2 * (size_t)length);

    gpuarr_set_log_callback(count_warning, NULL);
    gpuarr_set_log_level(GPUARR_LOG_WARNING);
    fuzz_one(text, (size_t)length);
    REQUIRE(warnings == 0);
}

void fuzz_one(const char *input, size_t size)
{
    static const char *const classes[] = {"elementwise", "reduce", "matmul", "sort"};
    gpuarr_context *ctx = gpuarr_context_new();
    char path[PATH_MAX];
    REQUIRE(gpuarr_calibration_path(ctx, path, sizeof path) == GPUARR_OK);
    fuzz_write(path, input, size);
    gpuarr_device *host = gpuarr_host_device(ctx);
    warnings = 0;
    const bool is_used = gpuarr_device_is_calibrated(host);
    REQUIRE(warnings == !is_used);
    for (int i = 0; i < COUNT_OF(classes); i++) {
        for (int bits = 0; bits < 63; bits += 10) {
            const double seconds = gpuarr_predict_work(host, classes[i], INT64_C(1) << bits);
            REQUIRE(seconds > 0 && isfinite(seconds));
        }
    }
    gpuarr_context_free(ctx);
}
