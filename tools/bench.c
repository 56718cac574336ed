/* gpuarr bench: times each class of work on the host, on the device and under `auto`. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "command.h"
#include "json.h"
#include "plot.h"
#include "typed.h"

enum {
    CLASSES,
    LARGEST,
    DEVICE,
    JSON,
    SVG
};

static const option options[] = {
    [CLASSES] = {"--classes", NULL, "LIST", "the classes to time, with commas between; or all",
                 NULL},
    [LARGEST] = {"--largest", NULL, "SIZE", "the last size, from 10 to 1e9 (default: 1e8)", NULL},
    [DEVICE] = {DEVICE_OPTION},
    [JSON] = {"--json", NULL, NULL, "print JSON", NULL},
    [SVG] = {"--svg", NULL, "FILE", "draw the curves there too", NULL},
    {0},
};

enum {
    JSON_VERSION = 1,
    USUAL_LARGEST = 100000000
};

static const char separators[] = ", \t\r\n";

static bool is_word(const char *text, size_t length, const char *word)
{
    return strncasecmp(text, word, length) == 0 && word[length] == '\0';
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length = 0; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        if (is_word(list, length, name) || is_word(list, length, "all"))
            return true;
    }
    return false;
}

static int refuse_class(const char *name, size_t length)
{
    char known[256] = "";
    for (int i = 0; i < workload_count; i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s, ", workloads[i].name);
    return report_usage(&bench_command, "--classes: expected %sor all, not '%.*s'", known,
                        (int)length, name);
}

static int check_classes(const char *list)
{
    list += strspn(list, separators);
    do {
        const size_t length = strcspn(list, separators);
        bool is_known = is_word(list, length, "all");
        for (int i = 0; i < workload_count; i++)
            is_known = is_known || is_word(list, length, workloads[i].name);
        if (!is_known)
            return refuse_class(list, length);
        list += length + strspn(list + length, separators);
    } while (*list);
    return EXIT_SUCCESS;
}

static int read_largest(gpuarr_context *ctx, const char *text, int64_t *largest)
{
    if (read_whole(ctx, text, largest) && *largest >= SMALLEST_SIZE && *largest <= LARGEST_SIZE)
        return EXIT_SUCCESS;
    return report_usage(&bench_command,
                        "--largest: expected a whole number from 10 to 1e9, such as 5000, 1e6 or "
                        "2^20, not '%s'",
                        text);
}

static void print_seconds(double seconds)
{
    if (seconds == 0)
        printf(" %11s", "-");
    else if (seconds < 1e-3)
        printf(" %8.2f us", seconds * 1e6);
    else
        printf(" %8.2f ms", seconds * 1e3);
}

static void print_point(const point *p)
{
    printf("%12" PRId64, p->size);
    for (int policy = 0; policy < POLICIES; policy++)
        print_seconds(p->timings[policy].seconds);
    printf("  %-6s", policy_names[p->timings[ON_EITHER].side]);

    double best = INFINITY;
    for (int side = 0; side < SIDES; side++)
        best = p->timings[side].seconds > 0 ? fmin(best, p->timings[side].seconds) : best;
    if (isfinite(best))
        printf(" %9.2f", p->timings[ON_EITHER].seconds / best);
    putchar('\n');
}

static void print_tables(const sweep *s)
{
    for (int start = 0; start < SIDES && s->from[start].count > 0; start++) {
        const curve *c = &s->from[start];
        printf("\n%s: %s, with the data on the %s\n", s->work->name, s->work->text,
               policy_names[start]);
        printf("%12s %11s %11s %11s  %-6s %9s\n", "size", "host", "device", "auto", "ran on",
               "auto/best");
        for (int i = 0; i < c->count; i++)
            print_point(&c->points[i]);
        if (find_crossover(c))
            printf("The device is faster from about %" PRId64 " elements.\n", find_crossover(c));
    }
    fflush(stdout);
}

static void print_json_point(const point *p)
{
    printf("{\"size\": %" PRId64, p->size);
    for (int policy = 0; policy < POLICIES; policy++) {
        const timing *t = &p->timings[policy];
        printf(", \"%s\": ", policy_names[policy]);
        if (t->seconds == 0)
            fputs("null", stdout);
        else
            printf("{\"seconds\": %.4g, \"ran_on\": \"%s\", \"bytes_moved\": %" PRId64 "}",
                   t->seconds, policy_names[t->side], t->moved);
    }
    putchar('}');
}

static void print_json_curve(const sweep *s, int start)
{
    const curve *c = &s->from[start];
    printf("    {\"class\": \"%s\", \"work\": \"%s\", \"data_on\": \"%s\", \"crossover\": ",
           s->work->name, s->work->text, policy_names[start]);
    if (find_crossover(c))
        printf("%" PRId64, find_crossover(c));
    else
        fputs("null", stdout);
    fputs(", \"points\": [", stdout);
    for (int i = 0; i < c->count; i++) {
        fputs(i ? ",\n      " : "\n      ", stdout);
        print_json_point(&c->points[i]);
    }
    fputs("\n    ]}", stdout);
}

static void print_json(const testbed *bed, const sweep *sweeps, int count)
{
    printf("{\n  \"version\": %d,\n  \"host\": ", JSON_VERSION);
    json_print_string(gpuarr_device_name(gpuarr_host_device(bed->ctx)));
    printf(",\n  \"threads\": %d,\n  \"device\": ", gpuarr_get_threads(bed->ctx));
    if (bed->device)
        json_print_string(gpuarr_device_name(bed->device));
    else
        fputs("null", stdout);
    fputs(",\n  \"curves\": [", stdout);
    for (int i = 0; i < count; i++) {
        for (int start = 0; start < SIDES && sweeps[i].from[start].count > 0; start++) {
            fputs(i || start ? ",\n" : "\n", stdout);
            print_json_curve(&sweeps[i], start);
        }
    }
    puts("\n  ]\n}");
}

static int refuse_picture(const char *path)
{
    return report_error("cannot write %s: %s", path, strerror(errno));
}

/* Finds a bad path before the sweeps take their time, and leaves what is there as it was. */
static int check_picture(const char *path)
{
    FILE *made = fopen(path, "wx");
    FILE *file = made ? made : fopen(path, "a");
    if (!file)
        return refuse_picture(path);
    fclose(file);
    if (made)
        remove(path);
    return EXIT_SUCCESS;
}

static int save_picture(const char *path, const testbed *bed, const sweep *sweeps, int count)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return refuse_picture(path);
    plot_sweeps(file, bed, sweeps, count);
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? refuse_picture(path) : EXIT_SUCCESS;
}

static int measure(const invocation *call, const char *classes, testbed *bed, sweep *sweeps)
{
    if (!call->values[JSON])
        printf("host: %s\ndevice: %s\n", gpuarr_device_name(gpuarr_host_device(bed->ctx)),
               bed->device ? gpuarr_device_name(bed->device) : "none");
    int count = 0;
    for (const workload *work = workloads; work < workloads + workload_count; work++) {
        if (!is_listed(classes, work->name))
            continue;
        if (library_missing_for(work)) {
            fprintf(stderr, "gpuarr: leaving out %s, since gpuarr was built without %s\n",
                    work->name, library_missing_for(work));
            continue;
        }
        sweep *s = &sweeps[count++];
        s->work = work;
        if (!run_sweep(bed, s))
            return report_failure();
        if (!call->values[JSON])
            print_tables(s);
    }
    if (call->values[JSON])
        print_json(bed, sweeps, count);
    return call->values[SVG] ? save_picture(call->values[SVG], bed, sweeps, count) : EXIT_SUCCESS;
}

static int run(const invocation *call)
{
    const char *classes = call->values[CLASSES] ? call->values[CLASSES] : "all";
    testbed bed = {.ctx = call->ctx, .largest = USUAL_LARGEST};
    if (check_classes(classes) != EXIT_SUCCESS ||
        (call->values[LARGEST] && read_largest(call->ctx, call->values[LARGEST], &bed.largest)))
        return EXIT_USAGE;
    if (call->values[SVG] && check_picture(call->values[SVG]) != EXIT_SUCCESS)
        return EXIT_FAILURE;

    /* Without any device there is still `auto` to compare with the host. */
    if (gpuarr_device_count(call->ctx) != 0 && !(bed.device = gpuarr_preferred_device(call->ctx)))
        return report_failure();

    sweep *sweeps = allocate((size_t)workload_count, sizeof *sweeps);
    const int status = measure(call, classes, &bed, sweeps);
    free(sweeps);
    free_testbed(&bed);
    return status;
}

const command bench_command = {
    .name = "bench",
    .summary = "time the host, the device and policy auto, by size",
    .details = "Times each class of work at sizes from 10 elements up, under the policies host,\n"
               "device and auto, with the data starting on the host and on the device.\n\n"
               "  gpuarr bench --classes reduce,matmul --largest 1e6 --svg crossover.svg",
    .options = options,
    .run = run,
};
