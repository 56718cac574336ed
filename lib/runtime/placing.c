/* Describing a write to a region as work. */
#include "runtime/placing.h"

#include "ir/layout.h"

static gpuarr_status start(gpuarr_backend *backend, const gpuarr_work *work, void *const *inputs,
                           void *const *outputs)
{
    const gpuarr_placing *placing = work->details;
    void *base = inputs[gpuarr_program_target(work->program)];
    const int parts = base == outputs[0] ? 0 : gpuarr_rest_parts(placing);
    gpuarr_program rest;
    for (int part = 0; part < parts; part++)
        if (gpuarr_rest_program(placing, part, &rest))
            GPUARR_TRY(backend->ops->run(backend, &rest, (void *[]){base, NULL}, outputs));
    return backend->ops->run(backend, work->program, inputs, outputs);
}

void gpuarr_work_place(gpuarr_work *work, const gpuarr_placing *placing)
{
    work->name = "place";
    work->start = start;
    work->details = placing;
    if (!work->donors)
        work->size = gpuarr_shape_size(placing->rank, placing->shape);
}
