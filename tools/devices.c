/* gpuarr devices: lists the places where work can run. */
#include <inttypes.h>
#include <stdio.h>

#include "command.h"
#include "json.h"

enum {
    JSON,
    DEVICE
};

static const option options[] = {
    [JSON] = {"--json", NULL, NULL, "print JSON", NULL},
    [DEVICE] = {DEVICE_OPTION},
    {0},
};

enum {
    JSON_VERSION = 1
};

static const struct {
    const char *name;
    const char *(*get)(const gpuarr_device *device);
} text_fields[] = {
    {"vendor", gpuarr_device_vendor},
    {"platform", gpuarr_device_platform},
    {"driver", gpuarr_device_driver},
};

static const char *type_name(const gpuarr_device *device)
{
    static const char *const names[] = {
        [GPUARR_DEVICE_HOST] = "host",
        [GPUARR_DEVICE_CPU] = "cpu",
        [GPUARR_DEVICE_GPU] = "gpu",
        [GPUARR_DEVICE_ACCELERATOR] = "accelerator",
    };
    const int type = gpuarr_device_type_of(device);
    return type >= 0 && type < COUNT_OF(names) ? names[type] : "other";
}

static void print_details(const gpuarr_device *device)
{
    printf("    %-14s %s\n", "type", type_name(device));
    for (int i = 0; i < COUNT_OF(text_fields); i++)
        if (*text_fields[i].get(device))
            printf("    %-14s %s\n", text_fields[i].name, text_fields[i].get(device));
    printf("    %-14s %.1f GiB\n", "memory", (double)gpuarr_device_memory(device) / (1 << 30));
    printf("    %-14s %d\n", "compute units", gpuarr_device_compute_units(device));
    printf("    %-14s %s\n", "doubles", gpuarr_device_has_doubles(device) ? "yes" : "no");
}

static void print_text(gpuarr_context *ctx, int count, const gpuarr_device *preferred)
{
    for (int i = 0; i < count; i++) {
        const gpuarr_device *device = gpuarr_device_at(ctx, i);
        printf("%d: %s%s\n", i, gpuarr_device_name(device),
               device == preferred ? " (preferred)" : "");
        print_details(device);
    }
    printf("host: %s\n", gpuarr_device_name(gpuarr_host_device(ctx)));
    print_details(gpuarr_host_device(ctx));
}

static void print_json_fields(const gpuarr_device *device)
{
    fputs("\"name\": ", stdout);
    json_print_string(gpuarr_device_name(device));
    printf(", \"type\": \"%s\"", type_name(device));
    for (int i = 0; i < COUNT_OF(text_fields); i++) {
        printf(", \"%s\": ", text_fields[i].name);
        json_print_string(text_fields[i].get(device));
    }
    printf(", \"memory\": %" PRId64 ", \"compute_units\": %d, \"doubles\": %s",
           gpuarr_device_memory(device), gpuarr_device_compute_units(device),
           gpuarr_device_has_doubles(device) ? "true" : "false");
}

static void print_json(gpuarr_context *ctx, int count, const gpuarr_device *preferred)
{
    printf("{\n  \"version\": %d,\n  \"devices\": [", JSON_VERSION);
    for (int i = 0; i < count; i++) {
        const gpuarr_device *device = gpuarr_device_at(ctx, i);
        printf("%s\n    {\"index\": %d, ", i ? "," : "", i);
        print_json_fields(device);
        printf(", \"preferred\": %s}", device == preferred ? "true" : "false");
    }
    printf("%s],\n  \"host\": {", count ? "\n  " : "");
    print_json_fields(gpuarr_host_device(ctx));
    puts("}\n}");
}

static int run(const invocation *call)
{
    const int count = gpuarr_device_count(call->ctx);
    if (count < 0)
        return report_failure();
    const gpuarr_device *preferred = gpuarr_preferred_device(call->ctx);
    (call->values[JSON] ? print_json : print_text)(call->ctx, count, preferred);
    if (preferred)
        return EXIT_SUCCESS;
    /* Having no device is worth the library's advice, but only asking for a missing one fails. */
    report_failure();
    return count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const command devices_command = {
    .name = "devices",
    .summary = "list the OpenCL devices and the host",
    .details = "Lists the OpenCL devices, best GPU first, and then the host. The preferred\n"
               "device is the one that policy 'device' uses.",
    .options = options,
    .run = run,
};
