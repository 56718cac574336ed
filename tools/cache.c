/* gpuarr cache: looks at, checks, empties and fills the kernel cache. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "json.h"
#include "warm.h"

enum {
    DIR,
    JSON,
    SHARED,
    OPTIONS,
    DEVICE
};

static const option options[] = {
    [DIR] = {"--dir", NULL, "FOLDER", "the cache's folder, as for GPUARR_CACHE_DIR", "cache_dir"},
    [JSON] = {"--json", NULL, NULL, "info: print JSON", NULL},
    [SHARED] = {"--shared", NULL, NULL,
                "warm: make the cache readable by all, who will use it\nif it is root's", NULL},
    [OPTIONS] = {"--options", NULL, "TEXT", "warm: the compiler's options for the .cl files", NULL},
    [DEVICE] = {DEVICE_OPTION},
    {0},
};

enum {
    JSON_VERSION = 1
};

typedef struct summary {
    char folder[PATH_MAX];
    gpuarr_cache_state state;
    int64_t entries, bytes, limit;
} summary;

static bool summarise(gpuarr_context *ctx, summary *s)
{
    return gpuarr_cache_info(ctx, &s->state, &s->entries, &s->bytes, &s->limit) == GPUARR_OK &&
           gpuarr_cache_folder(ctx, s->folder, sizeof s->folder) == GPUARR_OK;
}

static void print_bytes(const char *label, int64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    printf("%-8s %.*f %s\n", label, unit > 0, amount, units[unit]);
}

static int info(const invocation *call)
{
    static const char *const states[] = {
        [GPUARR_CACHE_OFF] = "off",
        [GPUARR_CACHE_MISSING] = "missing",
        [GPUARR_CACHE_PRIVATE] = "private",
        [GPUARR_CACHE_SHARED] = "shared",
        [GPUARR_CACHE_READ_ONLY] = "read-only",
    };
    summary s;
    if (!summarise(call->ctx, &s))
        return report_failure();
    if (call->values[JSON]) {
        printf("{\"version\": %d, \"folder\": ", JSON_VERSION);
        json_print_string(s.folder);
        printf(", \"state\": \"%s\", \"entries\": %" PRId64 ", \"bytes\": %" PRId64
               ", \"limit\": %" PRId64 "}\n",
               states[s.state], s.entries, s.bytes, s.limit);
    } else {
        printf("folder   %s\nstate    %s\nentries  %" PRId64 "\n", *s.folder ? s.folder : "none",
               states[s.state], s.entries);
        print_bytes("size", s.bytes);
        print_bytes("limit", s.limit);
    }
    return EXIT_SUCCESS;
}

static void print_fault(const char *path, const char *fault, void *user)
{
    (void)user;
    printf("%s: %s\n", path, fault);
}

static int verify(const invocation *call)
{
    int64_t sound = 0;
    int64_t faulty = 0;
    if (gpuarr_cache_verify(call->ctx, print_fault, NULL, &sound, &faulty) != GPUARR_OK)
        return report_failure();
    printf("%" PRId64 " sound, %" PRId64 " faulty\n", sound, faulty);
    return faulty > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int clear(const invocation *call)
{
    summary s;
    if (!summarise(call->ctx, &s) || gpuarr_cache_clear(call->ctx) != GPUARR_OK)
        return report_failure();
    printf("%" PRId64 " removed\n", s.entries);
    return EXIT_SUCCESS;
}

static int warm(const invocation *call)
{
    return warm_cache(call, call->values[SHARED] != NULL,
                      call->values[OPTIONS] ? call->values[OPTIONS] : "");
}

typedef struct action {
    const char *name;
    int (*run)(const invocation *call);
    unsigned options; /* a bit for each that it takes */
} action;

static const action actions[] = {
    {"info", info, 1U << DIR | 1U << JSON},
    {"verify", verify, 1U << DIR},
    {"clear", clear, 1U << DIR},
    {"warm", warm, 1U << DIR | 1U << SHARED | 1U << OPTIONS | 1U << DEVICE},
};

static int run_action(const action *chosen, invocation call)
{
    call.operands++;
    call.count--;
    for (int i = 0; options[i].name; i++)
        if (call.values[i] && !(chosen->options >> i & 1))
            return report_usage(&cache_command, "cache %s does not take %s", chosen->name,
                                options[i].name);
    if (chosen->run != warm && call.count > 0)
        return report_usage(&cache_command, "unexpected argument '%s'", call.operands[0]);
    return chosen->run(&call);
}

static int run(const invocation *call)
{
    if (call->count == 0)
        return report_usage(&cache_command, "cache needs info, verify, clear or warm");
    for (int i = 0; i < COUNT_OF(actions); i++)
        if (strcmp(call->operands[0], actions[i].name) == 0)
            return run_action(&actions[i], *call);
    return report_usage(&cache_command, "expected info, verify, clear or warm, not '%s'",
                        call->operands[0]);
}

const command cache_command = {
    .name = "cache",
    .operands = "ACTION [ARGUMENT]...",
    .summary = "look at, check, empty or fill the kernel cache",
    .details = "Acts on the disk cache of compiled kernels. The ACTION is one of:\n\n"
               "  info     print its folder, state, size and limit\n"
               "  verify   check every entry, and fail if one is faulty\n"
               "  clear    remove every entry\n"
               "  warm     compile expressions and .cl files for the preferred device\n\n"
               "For warm, an expression's inputs are NAME=FILE as for eval, or NAME=TYPE:SHAPE.\n\n"
               "  gpuarr cache warm 'a*b + 1' 'sum(a)' a=a.npy b=float32:1000x3\n"
               "  gpuarr cache warm --shared --dir /opt/kernels blur.cl --options -DRADIUS=3",
    .options = options,
    .run = run,
};
