/* Each input is sent as a dense array of just the elements that the box reads, which the host packs
 * if they do not lie so already. That serves any layout, and a broadcast stays small. */
#include "runtime/chunk.h"

#include "base/error.h"
#include "runtime/devices.h"

typedef struct chunk {
    gpuarr_device *device;
    gpuarr_program program;
    gpuarr_buffer *taken;
} chunk;

static void *take(chunk *part, gpuarr_backend *backend, int64_t bytes)
{
    return gpuarr_pool_take_onto(&backend->pool, bytes, &part->taken);
}

static void narrow(gpuarr_program *program, gpuarr_box box)
{
    for (int axis = program->rank - 1; axis >= 0; axis--) {
        const int64_t index = box.start % program->shape[axis];
        box.start /= program->shape[axis];
        for (int i = 0; i < program->input_count; i++)
            program->inputs[i].offset += index * program->inputs[i].strides[axis];
        if (axis <= box.axis)
            program->shape[axis] = axis == box.axis ? box.count : 1;
    }
}

/* Describes the packing of a load's input, and makes the load read what is packed. */
static void plan_packing(gpuarr_program *program, gpuarr_step load, gpuarr_program *packing)
{
    gpuarr_access *access = &program->inputs[load.args[0]];
    gpuarr_program_init(packing, program->rank, program->rank, program->shape);
    const int step = gpuarr_program_add_load(packing, load.dtype, *access);
    gpuarr_program_add_output(packing, step, GPUARR_REDUCE_NONE);

    int64_t stride = 1;
    access->offset = 0;
    for (int axis = program->rank - 1; axis >= 0; axis--) {
        if (access->strides[axis] == 0)
            packing->shape[axis] = 1;
        else
            access->strides[axis] = stride;
        stride *= packing->shape[axis];
    }
    gpuarr_program_simplify(packing);
}

static gpuarr_status send(chunk *part, gpuarr_step load, void *source, void **memory)
{
    gpuarr_backend *host = part->device->ctx->host.backend;
    gpuarr_program packing;
    plan_packing(&part->program, load, &packing);
    const int64_t size = gpuarr_dtypes[load.dtype].size;
    const int64_t bytes = gpuarr_program_size(&packing) * size;
    void *packed = (char *)source + packing.inputs[0].offset * size;
    if (!gpuarr_input_is_dense(&packing, 0)) {
        if (!(packed = take(part, host, bytes)))
            return gpuarr_failure();
        GPUARR_TRY(host->ops->run(host, &packing, &source, &packed));
    }
    if (!(*memory = take(part, part->device->backend, bytes)))
        return gpuarr_failure();
    return gpuarr_upload(part->device->backend, *memory, packed, (size_t)bytes);
}

static gpuarr_status run(chunk *part, void *const *sources, void *const *results)
{
    gpuarr_backend *backend = part->device->backend;
    gpuarr_program *program = &part->program;
    void *inputs[GPUARR_MAX_INPUTS] = {NULL};
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        if (step.op == GPUARR_OP_LOAD)
            GPUARR_TRY(send(part, step, sources[step.args[0]], &inputs[step.args[0]]));
    }
    gpuarr_program_simplify(program);

    const int count = program->output_count;
    void *outputs[GPUARR_MAX_OUTPUTS];
    int64_t bytes[GPUARR_MAX_OUTPUTS];
    for (int k = 0; k < count; k++) {
        bytes[k] = gpuarr_output_bytes(program, k);
        if (!(outputs[k] = take(part, backend, bytes[k])))
            return gpuarr_failure();
    }
    GPUARR_TRY(backend->ops->run(backend, program, inputs, outputs));
    gpuarr_count_launch(part->device);
    backend->services->counters.streamed_chunks++;
    for (int k = 0; k < count; k++)
        GPUARR_TRY(gpuarr_download(backend, outputs[k], 0, results[k], (size_t)bytes[k]));
    return GPUARR_OK;
}

gpuarr_status gpuarr_run_chunk(gpuarr_device *device, const gpuarr_program *program, gpuarr_box box,
                               void *const *inputs, void *const *results)
{
    chunk part = {device, *program, NULL};
    narrow(&part.program, box);
    const gpuarr_status status = run(&part, inputs, results);
    gpuarr_pool_give_all(part.taken);
    return status;
}
