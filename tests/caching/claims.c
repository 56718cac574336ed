/* One compile a kernel, among threads, contexts and processes, whatever becomes of them. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "suite.h"

enum {
    RIVALS = 8
};

/* What a test's processes tell one another. */
static struct {
    atomic_int waiters, compiles, builders;
} * board;

static void share_board(void)
{
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(board != MAP_FAILED);
}

/* Some drivers sleep too. */
static bool is_in_gpuarr(const void *address)
{
    Dl_info caller, library;
    return dladdr(address, &caller) && dladdr(gpuarr_version(), &library) &&
           caller.dli_fbase == library.dli_fbase;
}

/* Stands in for the C library's, which gpuarr calls while it waits for a claim. */
static _Thread_local int naps;
static bool time_flies;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's are reserved */
int nanosleep(const struct timespec *span, struct timespec *left)
{
    const bool is_gpuarrs = is_in_gpuarr(__builtin_return_address(0));
    if (board && is_gpuarrs && naps++ == 0)
        board->waiters++;
    return time_flies && is_gpuarrs ? 0 : -(clock_nanosleep(CLOCK_MONOTONIC, 0, span, left) != 0);
}

static void await(const atomic_int *count, int least)
{
    while (*count < least)
        clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = 2000000}, NULL);
}

static void let_rivals_arrive(void)
{
    board->builders++;
    await(&board->waiters, RIVALS - 1);
}

static void die_once_rivals_wait(void)
{
    let_rivals_arrive();
    die();
}

static void run_two_kernels(gpuarr_context *ctx)
{
    run_affine(ctx);
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_line(gpuarr_abs(ramp(ctx, GPUARR_F32, 1000)), 0, 1);
    gpuarr_scope_end(scope, NULL);
    ck_assert_int_eq(gpuarr_counter(ctx, "device_launches"), 2);
    board->compiles += (int)gpuarr_counter(ctx, "kernels_compiled");
}

static void be_a_rival(void *unused)
{
    (void)unused;
    run_two_kernels(test_caching_context(TEST_GPU_SHAPE));
}

static void run_without_waiting(void *compiles)
{
    run_kernel(compiles);
    ck_assert_int_eq(naps, 0);
}

START_TEST(eight_processes_race_and_one_is_killed)
{
    test_need_device();
    const char *folder = use_empty_cache();
    share_board();
    test_driver.before_build = die_once_rivals_wait;
    const pid_t victim = test_spawn(be_a_rival, NULL);
    test_driver.before_build = NULL;
    await(&board->builders, 1);

    pid_t others[RIVALS - 1];
    for (int i = 0; i < COUNT_OF(others); i++)
        others[i] = test_spawn(be_a_rival, NULL);
    for (int i = 0; i < COUNT_OF(others); i++)
        ck_assert_int_eq(test_wait(others[i]), 0);
    ck_assert_int_eq(test_wait(victim), 128 + SIGKILL);
    ck_assert_int_eq(board->compiles, 2);
    test_in_process(run_without_waiting, &(int){0});
    ck_assert_int_eq(count_files(folder, "*.kernel"), 2);
    ck_assert_int_eq(count_files(folder, "*.tmp"), 0);
}
END_TEST

static void use_context(int index, void *contexts)
{
    run_two_kernels(((gpuarr_context **)contexts)[index]);
}

/* With a cache, with none, and with one that cannot be made. */
START_TEST(eight_threads_with_their_own_contexts_compile_once)
{
    const char *folder = use_empty_cache();
    if (_i > 0)
        setenv(_i == 1 ? "GPUARR_CACHE_LIMIT" : "GPUARR_CACHE_DIR", _i == 1 ? "0" : "/dev/null/a",
               1);
    gpuarr_context *contexts[RIVALS];
    for (int i = 0; i < RIVALS; i++)
        contexts[i] = test_own(test_caching_context(TEST_GPU_SHAPE));
    share_board();
    test_driver.before_build = let_rivals_arrive;
    test_in_threads(RIVALS, 0, use_context, contexts);
    ck_assert_int_eq(board->compiles, 2);
    ck_assert_int_eq(test_driver.sources, 2);
    ck_assert_int_eq(count_files(folder, "*.kernel*"), _i ? 0 : 2);
}
END_TEST

/* The system call runs no handlers, so it can fork in the middle of a build. The child has every
 * descriptor, and outlives its parent until the test writes to the pipe. */
static int lifeline[2];

static void fork_and_die(void)
{
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) != 0)
        die();
    char byte = 0;
    close(lifeline[1]);
    _exit(read(lifeline[0], &byte, 1) < 0);
}

START_TEST(a_child_does_not_keep_its_dead_parents_claim)
{
    use_empty_cache();
    share_board();
    ck_assert_int_eq(pipe(lifeline), 0);
    test_driver.before_build = fork_and_die;
    ck_assert_int_eq(test_wait(test_spawn(run_kernel, &(int){1})), 128 + SIGKILL);
    test_driver.before_build = NULL;
    test_in_process(run_without_waiting, &(int){1});
    ck_assert_int_eq(write(lifeline[1], "", 1), 1);
    expect_hit();
}
END_TEST

static void stop(void)
{
    raise(SIGSTOP);
}

/* A process that has a claim, and is stopped. */
static pid_t stall_a_builder(void)
{
    test_need_device();
    test_driver.before_build = stop;
    const pid_t builder = test_spawn(run_kernel, &(int){1});
    test_driver.before_build = NULL;
    int status = 0;
    ck_assert(waitpid(builder, &status, WUNTRACED) == builder && WIFSTOPPED(status));
    return builder;
}

START_TEST(a_stopped_process_holds_nobody_up_for_ever)
{
    use_empty_cache();
    share_board();
    const pid_t builder = stall_a_builder();
    time_flies = true;
    expect_miss();
    ck_assert_int_eq(board->waiters, 1);
    kill(builder, SIGCONT);
    ck_assert_int_eq(test_wait(builder), 0);
    expect_hit();
}
END_TEST

START_TEST(a_draft_is_swept_away_only_once_its_writer_is_dead)
{
    const char *folder = use_empty_cache();
    const pid_t builder = stall_a_builder();
    assert_ok(gpuarr_cache_clear(test_own(gpuarr_context_new())));
    pretend_device.version = "second";
    expect_miss();
    ck_assert_int_eq(count_files(folder, "*.tmp"), 1);

    kill(builder, SIGKILL);
    ck_assert_int_eq(test_wait(builder), 128 + SIGKILL);
    pretend_device.version = "third";
    expect_miss();
    ck_assert_int_eq(count_files(folder, "*.tmp"), 0);
}
END_TEST

START_TEST(a_failed_build_leaves_no_claim)
{
    const char *folder = use_empty_cache();
    share_board();
    gpuarr_context *ctx = test_own(test_caching_context(TEST_GPU_SHAPE));
    test_driver.build_error = DRIVER_BUILD_FAILURE;
    assert_error(gpuarr_eval(affine(ramp(ctx, GPUARR_F32, 1000), 3)), GPUARR_ERROR_DEVICE,
                 "clBuildProgram");
    ck_assert_int_eq(count_files(folder, "*.kernel*"), 0);
    test_driver.build_error = 0;
    run_affine(ctx);
    ck_assert_int_eq(board->waiters, 0);
    only_entry(folder);
}
END_TEST

void add_claim_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "claims");
    tcase_add_test(tcase, eight_processes_race_and_one_is_killed);
    tcase_add_loop_test(tcase, eight_threads_with_their_own_contexts_compile_once, 0, 3);
    tcase_add_test(tcase, a_child_does_not_keep_its_dead_parents_claim);
    tcase_add_test(tcase, a_stopped_process_holds_nobody_up_for_ever);
    tcase_add_test(tcase, a_draft_is_swept_away_only_once_its_writer_is_dead);
    tcase_add_test(tcase, a_failed_build_leaves_no_claim);
}
