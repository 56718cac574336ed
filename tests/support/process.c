/* Other processes, threads, and the locale. */
#include "support.h"

#include <dlfcn.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver.h"

pid_t test_spawn(void (*work)(void *argument), void *argument)
{
    const pid_t child = check_fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        /* Intel's driver and Mesa's hang in their handlers for exit, if they are inherited. */
        const bool inherits_drivers = test_driver.discoveries > 0;
        work(argument);
        (inherits_drivers ? _exit : exit)(EXIT_SUCCESS);
    }
    return child;
}

int test_wait(pid_t child)
{
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == TEST_EXIT_SKIPPED)
        test_skip("a process that it spawned found something missing");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void test_in_process(void (*work)(void *argument), void *argument)
{
    ck_assert_int_eq(test_wait(test_spawn(work, argument)), EXIT_SUCCESS);
}

typedef struct errand {
    pthread_t thread;
    pthread_barrier_t *start;
    void (*work)(int index, void *argument);
    void *argument;
    int index;
} errand;

static void *run_errand(void *opaque)
{
    const errand *mine = opaque;
    pthread_barrier_wait(mine->start);
    mine->work(mine->index, mine->argument);
    return NULL;
}

void test_in_threads(int count, size_t stack_bytes, void (*work)(int index, void *argument),
                     void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    /* A sanitizer puts room around each local variable. */
    stack_bytes *= dlsym(RTLD_DEFAULT, "__asan_init") ? 16 : 1;
    if (stack_bytes > 0)
        ck_assert_int_eq(pthread_attr_setstacksize(&attributes, stack_bytes), 0);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);

    errand *errands = test_alloc(count, sizeof *errands);
    for (int i = 0; i < count; i++) {
        errands[i] = (errand){.start = &start, .work = work, .argument = argument, .index = i};
        ck_assert_int_eq(pthread_create(&errands[i].thread, &attributes, run_errand, &errands[i]),
                         0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(errands[i].thread, NULL);
    free(errands);
    pthread_barrier_destroy(&start);
    pthread_attr_destroy(&attributes);
}

int64_t test_heap_bytes(void)
{
    const struct mallinfo2 info = mallinfo2();
    return (int64_t)(info.uordblks + info.hblkhd);
}

static void build_german_locale(void *folder)
{
    execlp("localedef", "localedef", "-i", "de_DE", "-f", "ISO-8859-1",
           test_path(*(const char **)folder, "de_DE"), NULL);
    _exit(EXIT_FAILURE);
}

void test_use_german_locale(void)
{
    const char *folder = test_temp_dir();
    if (test_wait(test_spawn(build_german_locale, &folder)) != 0)
        test_skip("localedef cannot build de_DE; on Debian and Ubuntu, install locales");
    setenv("LOCPATH", folder, 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE"));
}
