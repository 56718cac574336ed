/* The requests that gpuarr-bench takes. */
#include "bench.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_JOBS = 16,
    MAX_WORDS = BENCH_MAX_INPUTS + 3, /* those of the longest job */
    REQUEST_SECONDS = 120             /* after which SIGALRM ends a request that hangs */
};

static gpuarr_context *ctx;
static bench_input inputs[BENCH_MAX_INPUTS];
static int input_count;
static bench_job *jobs[MAX_JOBS];
static int job_count;

static int64_t parse_count(const char *word)
{
    char *end;
    errno = 0;
    long long value = strtoll(word, &end, 10);
    if (end == word || *end || errno || value < 0)
        bench_fail("'%s' is not a count", word);
    return value;
}

static bench_input *find_input(const char *name)
{
    for (int i = 0; i < input_count; i++)
        if (strcmp(inputs[i].name, name) == 0)
            return &inputs[i];
    return NULL;
}

static bench_job *find_job(const char *word)
{
    int64_t index = parse_count(word);
    if (index >= job_count)
        bench_fail("there is no job %s", word);
    return jobs[index];
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void reply_device(const gpuarr_device *device)
{
    static const char *const types[] = {[GPUARR_DEVICE_HOST] = "host",
                                        [GPUARR_DEVICE_CPU] = "cpu",
                                        [GPUARR_DEVICE_GPU] = "gpu",
                                        [GPUARR_DEVICE_ACCELERATOR] = "accelerator"};
    bench_check(device);
    bench_reply("%s", types[gpuarr_device_type_of(device)]);
    bench_reply("%s", gpuarr_device_name(device));
    bench_reply("%d", gpuarr_device_compute_units(device));
    bench_reply("%s", gpuarr_device_platform(device));
    bench_reply("%s", gpuarr_device_driver(device));
}

/* devices: the type, name, compute units, platform and driver of the host and of each device. */
static void list_devices(char **words)
{
    (void)words;
    int count = gpuarr_device_count(ctx);
    bench_check(count >= 0);
    reply_device(gpuarr_host_device(ctx));
    for (int i = 0; i < count; i++)
        reply_device(gpuarr_device_at(ctx, i));
    bench_end_reply();
}

/* counters: the name and value of each. */
static void list_counters(char **words)
{
    (void)words;
    const char *name;
    for (int i = 0; (name = gpuarr_counter_name(i)); i++) {
        bench_reply("%s", name);
        bench_reply("%lld", (long long)gpuarr_counter(ctx, name));
    }
    bench_end_reply();
}

/* memory: the bytes that arrays hold where the policy puts work, now and at their peak. */
static void report_memory(char **words)
{
    (void)words;
    const gpuarr_device *device = gpuarr_get_policy(ctx) == GPUARR_POLICY_HOST
                                      ? gpuarr_host_device(ctx)
                                      : gpuarr_preferred_device(ctx);
    bench_check(device);
    bench_reply("%lld", (long long)gpuarr_device_memory_used(device));
    bench_reply("%lld", (long long)gpuarr_device_memory_peak(device));
    bench_end_reply();
}

/* set NAME VALUE: changes one of gpuarr's settings. */
static void configure(char **words)
{
    bench_check(gpuarr_configure(ctx, words[0], words[1]) == GPUARR_OK);
    bench_end_reply();
}

/* input NAME TYPE EXTENT...: makes or replaces an input, whose bytes follow. */
static void read_input(char **words)
{
    if (job_count)
        bench_fail("inputs cannot change while jobs use them");
    bench_input *input = find_input(words[0]);
    if (!input && input_count == BENCH_MAX_INPUTS)
        bench_fail("there are more than %d inputs", BENCH_MAX_INPUTS);
    if (!input)
        input = &inputs[input_count++];
    gpuarr_free(input->array);
    free(input->data);

    *input = (bench_input){.dtype = gpuarr_dtype_from_name(words[1])};
    bench_check(input->dtype != GPUARR_DTYPE_INVALID);
    if ((size_t)snprintf(input->name, sizeof input->name, "%s", words[0]) >= sizeof input->name)
        bench_fail("the name '%s' is too long", words[0]);
    input->bytes = gpuarr_dtype_size(input->dtype);
    for (char **word = words + 2; *word; word++) {
        int64_t extent = parse_count(*word);
        if (input->ndim == GPUARR_MAX_DIMS ||
            __builtin_mul_overflow(input->bytes, extent, &input->bytes))
            bench_fail("'%s' has too many dimensions or elements", input->name);
        input->shape[input->ndim++] = extent;
    }

    input->data = bench_read_bytes(input->bytes);
    input->array = gpuarr_from_host(ctx, input->data, input->dtype, input->ndim, input->shape);
    bench_check(input->array);
    bench_end_reply();
}

/* job KIND TEXT INPUT...: makes a job, and replies with its number. */
static void make_job(char **words)
{
    static const struct {
        const char *name;
        bench_job *(*make)(const bench_task *task);
    } kinds[] = {
        {"expr", bench_expr_job},
        {"add", bench_add_job},
        {"sparse", bench_sparse_job},
        {"upload", bench_upload_job},
        {"download", bench_download_job},
        {"into", bench_into_job},
        {"train", bench_train_job},
        {"genetic", bench_genetic_job},
        {"sgemm", bench_sgemm_job},
        {"sgesdd", bench_sgesdd_job},
        {"opencl-upload", bench_opencl_upload_job},
        {"opencl-download", bench_opencl_download_job},
        {"opencl-copy", bench_opencl_copy_job},
        {"opencl-add", bench_opencl_add_job},
        {"clblast", bench_clblast_job},
    };

    bench_task task = {.ctx = ctx, .text = words[1]};
    for (char **word = words + 2; *word; word++)
        if (!(task.inputs[task.count++] = find_input(*word)))
            bench_fail("there is no input '%s'", *word);
    if (job_count == MAX_JOBS)
        bench_fail("there are more than %d jobs", MAX_JOBS);

    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (strcmp(kinds[i].name, words[0]) == 0) {
            jobs[job_count] = kinds[i].make(&task);
            bench_reply("%d", job_count++);
            bench_end_reply();
            return;
        }
    }
    bench_fail("there is no kind of job '%s'", words[0]);
}

/* time JOB SAMPLES WAITS CALLS: the nanoseconds of each sample. A sample makes CALLS calls and
 * waits for them, WAITS times over. */
static void time_job(char **words)
{
    bench_job *job = find_job(words[0]);
    int64_t samples = parse_count(words[1]);
    int64_t waits = parse_count(words[2]);
    int64_t calls = parse_count(words[3]);
    for (int64_t sample = 0; sample < samples; sample++) {
        int64_t start = nanoseconds();
        for (int64_t wait = 0; wait < waits; wait++) {
            for (int64_t call = 0; call < calls; call++)
                job->call(job);
            if (job->wait)
                job->wait(job);
        }
        bench_reply("%lld", (long long)(nanoseconds() - start));
    }
    bench_end_reply();
}

/* result JOB: does the work once more, and sends the array. */
static void reply_result(char **words)
{
    bench_job *job = find_job(words[0]);
    job->reply_result(job);
}

/* clear: destroys the jobs. The inputs stay. */
static void clear_jobs(char **words)
{
    (void)words;
    while (job_count) {
        bench_job *job = jobs[--job_count];
        job->destroy(job);
    }
    bench_end_reply();
}

/* `words` ends in NULL. */
static void serve(char **words, int count)
{
    static const struct {
        const char *name;
        int min_arguments;
        void (*serve)(char **arguments);
    } requests[] = {
        {"devices", 0, list_devices}, {"counters", 0, list_counters}, {"set", 2, configure},
        {"input", 2, read_input},     {"job", 2, make_job},           {"time", 4, time_job},
        {"result", 1, reply_result},  {"clear", 0, clear_jobs},       {"memory", 0, report_memory},
    };

    for (size_t i = 0; i < COUNT(requests); i++) {
        if (strcmp(requests[i].name, words[0]) == 0 && count > requests[i].min_arguments) {
            alarm(REQUEST_SECONDS);
            requests[i].serve(words + 1);
            alarm(0);
            return;
        }
    }
    bench_fail("there is no request '%s' with %d arguments", words[0], count - 1);
}

int main(int argc, char **argv)
{
    if (argc > 1 || isatty(STDIN_FILENO)) {
        fprintf(stderr, "%s works for bench/run.py: see bench/README.md\n", argv[0]);
        return 2;
    }
    bench_open();
    ctx = gpuarr_default_context();
    bench_check(ctx);

    char *words[MAX_WORDS + 1];
    for (int count; (count = bench_next_request(words, MAX_WORDS));) {
        words[count] = NULL;
        serve(words, count);
    }
    return EXIT_SUCCESS;
}
