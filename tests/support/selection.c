/* Which tests run: samples, skips, and what the device is fit for. */
#include "selection.h"

#include <gpuarr/opencl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config.h"
#include "driver.h"
#include "support.h"

static struct {
    test_tally tally;
    int begun, on_devices;
    device_facts device;
} * shared;
static pid_t runner_process;

static bool is_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

/* 0 if it is not set. */
static long number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

bool test_full(void)
{
    return is_on("GPUARR_TEST_FULL");
}

void test_skip(const char *reason)
{
    if (getpid() != runner_process && getppid() != runner_process)
        _exit(TEST_EXIT_SKIPPED);
    printf("SKIP %s: %s\n", tcase_name(), reason);
    shared->tally.skipped++;
    exit(EXIT_SUCCESS);
}

/* Under CK_FORK=no a test has no process of its own to end. */
static bool can_end_test(void)
{
    return getppid() == runner_process && gettid() == getpid();
}

static void leave_out(void)
{
    shared->tally.left_out++;
    _exit(EXIT_SUCCESS);
}

/* Ends all but one in as many tests as `variable` says, of those that `seen` counts. The golden
 * ratio spreads the sample evenly, and falls in step with no loop over types or back ends. */
static void sample(const char *variable, int *seen)
{
    if (fmod((*seen)++ * 0.618033988749895, 1) * (double)number_in(variable) >= 1)
        leave_out();
}

void test_sample_host(void)
{
    if (can_end_test() && is_on("GPUARR_TEST_DEVICE_ONLY"))
        leave_out();
}

void test_sample_device(void)
{
    static atomic_bool has_decided;
    if (can_end_test() && !atomic_exchange(&has_decided, true))
        sample("GPUARR_TEST_DEVICE_SAMPLE", &shared->on_devices);
}

void test_need_device(void)
{
    if (!real_device.exists)
        test_skip("it needs an OpenCL device");
}

void test_need_doubles(void)
{
    if (!real_device.has_doubles)
        test_skip("it needs a device with doubles");
}

#ifdef HAVE_VKFFT
const bool test_has_vkfft = true;
#else
const bool test_has_vkfft = false;
#endif

#ifdef HAVE_LAPACKE
const bool test_has_lapack = true;
#else
const bool test_has_lapack = false;
#endif

void test_need_vkfft(void)
{
    if (!test_has_vkfft)
        test_skip("gpuarr was built without VkFFT");
}

void test_need_lapack(void)
{
    if (!test_has_lapack)
        test_skip("gpuarr was built without LAPACKE");
}

void test_need_cpu_shape(void)
{
    if (real_device.is_llvmpipe)
        test_skip("llvmpipe gets kernels of the GPU's shape alone");
}

static void skip_if_refused(gpuarr_log_level level, const char *message, void *user)
{
    (void)level, (void)user;
    if (strstr(message, "cannot compute in float64") && !pretend_device.lack_doubles)
        test_need_doubles();
}

void test_begin(void)
{
    if (can_end_test())
        sample("GPUARR_TEST_SAMPLE", &shared->begun);
}

void test_skip_at_doubles(void)
{
    if (real_device.exists && !real_device.has_doubles &&
        gpuarr_get_log_level() == GPUARR_LOG_OFF) {
        gpuarr_set_log_callback(skip_if_refused, NULL);
        gpuarr_set_log_level(GPUARR_LOG_ERROR);
    }
}

/* The runner must load no driver, so a child looks. */
static void look_at_device(void)
{
    const pid_t child = fork();
    if (child == 0) {
        gpuarr_device *device = gpuarr_preferred_device(gpuarr_default_context());
        if (device)
            shared->device = test_facts_of(gpuarr_device_cl_id(device));
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        fputs("The search for a device has crashed.\n", stderr);
        exit(EXIT_FAILURE);
    }
    real_device = shared->device;
}

const test_tally *test_begin_selection(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        perror("mmap");
        exit(EXIT_FAILURE);
    }
    runner_process = getpid();
    if (!is_on("GPUARR_TEST_HOST_ONLY"))
        look_at_device();
    if (!real_device.exists)
        test_driver.before_discovery = test_need_device;
    pretend_device.largest_group = number_in("GPUARR_TEST_GROUP_LIMIT");
    if (pretend_device.largest_group > 0)
        real_device.largest_group = pretend_device.largest_group;
    return &shared->tally;
}
