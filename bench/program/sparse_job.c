#include "bench.h"

bench_job *bench_sparse_job(const bench_task *task)
{
    bench_fail("sparse: %s is not implemented", task->text);
}
