#include "bench.h"

bench_job *bench_train_job(const bench_task *task)
{
    bench_fail("train: %s is not implemented", task->text);
}
