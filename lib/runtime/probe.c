/* The programs are those that the planner makes of a + b, sin(a) and so on. Some routines have
 * their probes beside their work. */
#include "runtime/probe.h"

#include <math.h>

/* The input is dense along the first axis, and so transposed if there is a second. */
static int add_input(gpuarr_probe *probe)
{
    gpuarr_program *program = &probe->program;
    return gpuarr_program_add_load(program, probe->dtype,
                                   (gpuarr_access){0, {1, program->shape[0]}});
}

static void finish(gpuarr_probe *probe, int step, gpuarr_reduction reduction)
{
    gpuarr_program_add_output(&probe->program, step, reduction);
    probe->work = gpuarr_work_of_program(&probe->program, NULL, NULL);
}

static void binary(gpuarr_probe *probe, int64_t size, gpuarr_op op, gpuarr_reduction reduction)
{
    gpuarr_program_init(&probe->program, 1, reduction == GPUARR_REDUCE_NONE, &size);
    const int first = add_input(probe);
    const int second = add_input(probe);
    finish(probe, gpuarr_program_add_op(&probe->program, op, first, second), reduction);
}

/* Most matrices have rows that are whole vectors. */
static int64_t side_of(int64_t size)
{
    const int64_t side = (int64_t)sqrt((double)size);
    return side < 64 ? side : side - side % 4;
}

void gpuarr_probe_add(gpuarr_probe *probe, int64_t size)
{
    binary(probe, size, GPUARR_OP_ADD, GPUARR_REDUCE_NONE);
}

void gpuarr_probe_sin(gpuarr_probe *probe, int64_t size)
{
    gpuarr_program_init(&probe->program, 1, 1, &size);
    finish(probe, gpuarr_program_add_op(&probe->program, GPUARR_OP_SIN, add_input(probe), 0),
           GPUARR_REDUCE_NONE);
}

void gpuarr_probe_sum(gpuarr_probe *probe, int64_t size)
{
    gpuarr_program_init(&probe->program, 1, 0, &size);
    finish(probe, add_input(probe), GPUARR_REDUCE_SUM);
}

void gpuarr_probe_dot(gpuarr_probe *probe, int64_t size)
{
    binary(probe, size, GPUARR_OP_MUL, GPUARR_REDUCE_SUM);
}

void gpuarr_probe_matmul(gpuarr_probe *probe, int64_t size)
{
    const int64_t side = side_of(size);
    const gpuarr_factor square = {.row_stride = side, .column_stride = 1};
    probe->product =
        (gpuarr_product){probe->dtype, side, side, side, 1, {1}, .a = square, .b = square};
    probe->work = gpuarr_work_of_product(&probe->product, NULL, NULL);
}

/* An odd side is neither the best case, with rows of whole cache lines, nor the worst, with rows a
 * power of two apart that share cache sets. */
void gpuarr_probe_transpose(gpuarr_probe *probe, int64_t size)
{
    const int64_t side = (side_of(size) * 31 / 32 - 1) | 1;
    gpuarr_program_init(&probe->program, 2, 2, (const int64_t[]){side, side});
    finish(probe, gpuarr_program_add_op(&probe->program, GPUARR_OP_CAST, add_input(probe), 0),
           GPUARR_REDUCE_NONE);
}

void gpuarr_probe_cumsum(gpuarr_probe *probe, int64_t size)
{
    probe->scan = (gpuarr_scan){.from = probe->dtype, .outer = 1, .length = size, .inner = 1};
    probe->work = gpuarr_work_of_scan(&probe->scan, NULL, NULL);
}

void gpuarr_probe_sort(gpuarr_probe *probe, int64_t size)
{
    probe->sorting =
        (gpuarr_sorting){.dtype = probe->dtype, .rows = 1, .length = size, .keep = size};
    probe->work = gpuarr_work_of_sorting(&probe->sorting, NULL, NULL);
}
