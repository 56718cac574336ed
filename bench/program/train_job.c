/* A step of SGD on a network with one hidden layer, as a user writes it: the forward pass on a
 * tape, the gradients, and the optimiser. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

#define RATE 0.5

/* The task's inputs. The parameters come last. */
enum {
    SAMPLES,
    LABELS,
    FIRST_PARAMETER,
    PARAMETERS = 4
};

typedef struct train_job {
    bench_job base;
    bench_task task;
    bool wants_loss; /* no gradient needs its value, which is lazy like any other */
    gpuarr *parameters[PARAMETERS];
    gpuarr_optimizer *optimizer;
} train_job;

static gpuarr *loss_of(const train_job *job)
{
    gpuarr *const *p = job->parameters;
    const gpuarr *x = job->task.inputs[SAMPLES]->array;
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *hidden = gpuarr_relu(gpuarr_add(gpuarr_matmul(x, p[0]), p[1]));
    const gpuarr *logits = gpuarr_add(gpuarr_matmul(hidden, p[2]), p[3]);
    return gpuarr_scope_end(scope, gpuarr_cross_entropy(logits, job->task.inputs[LABELS]->array));
}

static void step(bench_job *base)
{
    train_job *job = (train_job *)base;
    gpuarr *const *p = job->parameters;
    gpuarr *gradients[PARAMETERS];

    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr_tape *tape = gpuarr_tape_begin();
    for (int i = 0; i < PARAMETERS; i++)
        gpuarr_tape_watch(tape, p[i]);
    const gpuarr *loss = loss_of(job);
    bench_check(gpuarr_grad_many(tape, loss, PARAMETERS, p, gradients) == GPUARR_OK);
    gpuarr_tape_end(tape);
    bench_check(gpuarr_optimizer_step(job->optimizer, PARAMETERS, p, gradients) == GPUARR_OK);
    bench_check(!job->wants_loss || gpuarr_eval(loss) == GPUARR_OK);
    gpuarr_scope_end(scope, NULL);
}

static void start_afresh(train_job *job)
{
    for (int i = 0; i < PARAMETERS; i++) {
        gpuarr_free(job->parameters[i]);
        job->parameters[i] = gpuarr_keep(job->task.inputs[FIRST_PARAMETER + i]->array);
        bench_check(job->parameters[i]);
    }
}

/* All the parameters in a row, after one step from their first values. */
static void reply_result(bench_job *base)
{
    train_job *job = (train_job *)base;
    start_afresh(job);
    step(base);
    int64_t size = 0;
    for (int i = 0; i < PARAMETERS; i++)
        size += gpuarr_size(job->parameters[i]);
    float *row = bench_allocate((size_t)size * sizeof *row);
    float *next = row;
    for (int i = 0; i < PARAMETERS; i++) {
        const gpuarr *parameter = job->parameters[i];
        const size_t room = (size_t)gpuarr_size(parameter) * sizeof *row;
        bench_check(gpuarr_to_host(parameter, next, room) == GPUARR_OK);
        next += gpuarr_size(parameter);
    }
    bench_reply_array(row, GPUARR_F32, 1, &size);
    free(row);
}

static void destroy(bench_job *base)
{
    train_job *job = (train_job *)base;
    for (int i = 0; i < PARAMETERS; i++)
        gpuarr_free(job->parameters[i]);
    gpuarr_optimizer_free(job->optimizer);
    free(job);
}

bench_job *bench_train_job(const bench_task *task)
{
    if (task->count != FIRST_PARAMETER + PARAMETERS)
        bench_fail("train takes samples, labels and %d parameters, not %d inputs", PARAMETERS,
                   task->count);
    train_job *job = bench_allocate(sizeof *job);
    *job = (train_job){
        .base = {.call = step,
                 .wait = bench_sync,
                 .reply_result = reply_result,
                 .destroy = destroy,
                 .ctx = task->ctx},
        .task = *task,
        .wants_loss = strstr(task->text, "loss") != NULL,
        .optimizer = gpuarr_optimizer_new_sgd(RATE, 0),
    };
    bench_check(job->optimizer);
    start_afresh(job);
    return &job->base;
}
