#include "bench.h"

bench_job *bench_genetic_job(const bench_task *task)
{
    bench_fail("genetic: %s is not implemented", task->text);
}
