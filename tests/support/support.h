/* What every suite shares: the runner, back ends, counters, seeded data and temporary files.
 *
 * Each test runs in a process of its own, which may set environment variables for the drivers
 * before its first device call. test_suite and unchecked fixtures run in the parent, and must not
 * touch a device: PoCL hangs in a child of a process that has used it.
 *
 * A function here that cannot do its job fails the test, so callers check nothing. Check writes to
 * a file at each assertion that holds, so loops over elements assert only once they find a fault.
 */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <gpuarr.h>
#include <sys/types.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The two arguments that give a shape or a list of axes: gpuarr_reshape(a, SHAPE(2, 3)). */
#define SHAPE(...) COUNT_OF(((const int64_t[]){__VA_ARGS__})), ((const int64_t[]){__VA_ARGS__})
#define AXES(...) COUNT_OF(((const int[]){__VA_ARGS__})), ((const int[]){__VA_ARGS__})

/* The runner */

/* Each program defines this. */
Suite *test_suite(void);

/* Adds a group of tests to `suite`, with a time limit that only a hang reaches. */
TCase *test_case(Suite *suite, const char *name);

/* The same, but each test runs inside a scope, so it need not free its handles. */
TCase *test_scoped_case(Suite *suite, const char *name);

/* Returns a new context, which must not be NULL, and frees it when such a test ends. */
gpuarr_context *test_own(gpuarr_context *ctx);

/* Ends the test, which counts as skipped, and prints why. A process that the test has spawned exits
 * with the status below instead, and test_wait then skips the test. */
_Noreturn void test_skip(const char *reason);
#define TEST_EXIT_SKIPPED 77

/* Is called by a test of the host alone, and ends it if only devices are to be tested. */
void test_sample_host(void);

/* Is called before a test uses a device, and ends the test if a sample leaves it out. */
void test_sample_device(void);

/* Skip the test unless there is a device, or one with doubles. */
void test_need_device(void);
void test_need_doubles(void);

/* Whether the build has the libraries for FFTs on a device, and for decompositions on the host. */
extern const bool test_has_vkfft, test_has_lapack;

/* Skip the test unless it has. */
void test_need_vkfft(void);
void test_need_lapack(void);

/* llvmpipe takes minutes to compile a kernel of the CPU's shape, so there TEST_CPU_SHAPE stands for
 * the GPU's. This skips a test that would notice. */
void test_need_cpu_shape(void);

/* From now on, a test that asks a device for doubles which it really lacks is skipped there. */
void test_skip_at_doubles(void);

/* Whether GPUARR_TEST_FULL asks for the cases that take too many kernel builds for every run. */
bool test_full(void);

/* Fail unless `call` gives GPUARR_OK. */
#define assert_ok(call) ck_assert_msg((call) == GPUARR_OK, "%s: %s", #call, gpuarr_last_error())

/* Fail unless `failed` is true and the thread's error has `status` and a message that holds each
 * of the strings that follow. Clears the error. */
#define assert_error(failed, status, ...)                     \
    test_assert_error(__FILE__, __LINE__, (failed), (status), \
                      (const char *const[]){__VA_ARGS__, NULL})
void test_assert_error(const char *file, int line, bool failed, gpuarr_status status,
                       const char *const *words);

/* Back ends */

/* In an order that suits tcase_add_loop_test: [0, TEST_BACKENDS) is all of them, and
 * [TEST_HOST, TEST_BACKENDS) leaves out the narrower instruction sets. */
typedef enum test_backend {
    TEST_HOST_BASELINE,
    TEST_HOST_AVX2,
    TEST_HOST,      /* the widest instruction set that the processor has */
    TEST_CPU_SHAPE, /* the preferred device, with kernels shaped for a CPU */
    TEST_GPU_SHAPE, /* the preferred device, with kernels shaped for a GPU */
    TEST_BACKENDS
} test_backend;

/* A new context that computes on `backend` or not at all. It has no disk cache, since PoCL compiles
 * a kernel a second time when asked for its binary, and has a cache of its own. */
gpuarr_context *test_context(test_backend backend);

/* The same, with gpuarr's disk cache. */
gpuarr_context *test_caching_context(test_backend backend);

const char *test_backend_name(test_backend backend);
bool test_is_device(test_backend backend);

/* Counters */

/* Every counter of a context at one moment. */
typedef struct test_counters {
    gpuarr_context *ctx;
    int64_t values[64];
} test_counters;

test_counters test_counters_of(gpuarr_context *ctx);

/* How much a counter has grown since `before` was taken. */
int64_t test_delta(const test_counters *before, const char *name);

#define assert_delta(before, name, expected) ck_assert_int_eq(test_delta(before, name), expected)

/* The launches since `before`, on the host and on devices. */
int64_t test_launches(const test_counters *before);

/* Fails unless there were launches since `before`, and all of them on `backend`. */
void test_assert_ran_on(const test_counters *before, test_backend backend);

/* Seeded data */

/* Start one with any seed: test_random random = {42}. */
typedef struct test_random {
    uint64_t state;
} test_random;

uint64_t test_random_bits(test_random *random);

/* From `low` to `high`, which only the integer form can return. */
int64_t test_random_int(test_random *random, int64_t low, int64_t high);
double test_random_real(test_random *random, double low, double high);

/* `count` elements, which the caller frees: reals in [-1, 1), integers from -9 to 9, or booleans.
 */
void *test_random_data(test_random *random, gpuarr_dtype dtype, int64_t count);

/* Processes and threads */

/* Starts a process that calls `work` and exits. An assertion that fails there fails the test. */
pid_t test_spawn(void (*work)(void *argument), void *argument);

/* Waits for a process, and returns its exit status, or 128 plus the signal that ended it. */
int test_wait(pid_t child);

/* Both, and fails unless the status is 0. */
void test_in_process(void (*work)(void *argument), void *argument);

/* Calls `work` on `count` threads that start together, and waits for them. `stack_bytes` is 0
 * for the usual stacks. */
void test_in_threads(int count, size_t stack_bytes, void (*work)(int index, void *argument),
                     void *argument);

/* The bytes that this process has from malloc, a driver's included. */
int64_t test_heap_bytes(void);

/* Gives this process a locale with a decimal comma, or skips the test if none can be built. */
void test_use_german_locale(void);

/* Files */

/* A new empty folder. The runner removes it, and all in it, when the program ends. */
const char *test_temp_dir(void);

/* "folder/name", which is valid until the test ends. */
const char *test_path(const char *folder, const char *name);

/* The path of a file of outside data, under $GPUARR_TEST_DATA. Skips the test if it is missing. */
const char *test_data_path(const char *name);

void test_write_file(const char *path, const void *data, size_t bytes);

/* A file's contents and a NUL, which the caller frees. Their length goes to `bytes`. */
char *test_read_file(const char *path, size_t *bytes);

/* Zeroed memory, which the caller frees. */
void *test_alloc(int64_t count, size_t size) __attribute__((returns_nonnull));

#endif
