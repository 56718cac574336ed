/* Other processes and threads. */
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

pid_t test_spawn(void (*work)(void *argument), void *argument)
{
    const pid_t child = check_fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        work(argument);
        exit(EXIT_SUCCESS);
    }
    return child;
}

int test_wait(pid_t child)
{
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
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
