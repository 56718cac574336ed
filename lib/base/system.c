/* The calls and files that are particular to Linux. */
#include "base/system.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/parse.h"

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20
};

/* A container's share of the machine, in CPUs. The file holds "max 100000" if there is none. */
static int64_t cpu_quota(void)
{
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        fclose(file);
    }
    char *rest = NULL;
    const int64_t quota = strtoll(line, &rest, 10);
    const int64_t period = strtoll(rest, NULL, 10);
    return quota > 0 && period > 0 ? gpuarr_div_up(quota, period) : INT64_MAX;
}

int gpuarr_system_cpus(void)
{
    cpu_set_t allowed;
    const int64_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)gpuarr_clamp(cpus, 1, cpu_quota());
}

int64_t gpuarr_system_memory(void)
{
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

void gpuarr_system_cpu_field(const char *field, const char *otherwise, char *value, size_t size)
{
    snprintf(value, size, "%s", otherwise);
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file) && *line != '\n') {
        gpuarr_token rest = gpuarr_token_of(line);
        if (gpuarr_token_is(gpuarr_token_next(&rest, ':'), field)) {
            snprintf(value, size, "%.*s", rest.length, rest.text);
            break;
        }
    }
    fclose(file);
}

void *gpuarr_system_allocate(size_t bytes)
{
    /* Huge pages make the first touch of a large array several times cheaper. */
    const bool huge = bytes >= (size_t)2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_MEMORY, "the host has no memory for %zu bytes", bytes);
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

double gpuarr_system_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *gpuarr_system_variable(const char *name)
{
    return secure_getenv(name);
}
