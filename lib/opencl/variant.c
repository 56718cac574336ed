/* Choosing a variant. A GPU wants neighbouring work-items to make aligned 16-byte loads, several at
 * a time. A CPU wants each work-item to walk a run of memory with the widest vectors there are. */
#include "opencl/variant.h"

#include <string.h>

#include "base/arith.h"

enum {
    GPU_GROUP = 256,
    GPU_WIDTH = 4,
    CPU_RUN = 128,
    CPU_TEAMS = 16,
    CPU_WIDTH = 16,
    BATCH = 4,
    CHEAP = 32 /* the cost up to which a program waits for memory, and is worth unrolling */
};

static gpuarr_cl_stride classify(const gpuarr_program *program, int input, int axis)
{
    const int64_t stride = program->inputs[input].strides[axis];
    if (stride == 1)
        return axis == program->rank - 1 && gpuarr_input_is_dense(program, input) ? GPUARR_CL_DENSE
                                                                                  : GPUARR_CL_UNIT;
    return stride == 0 ? GPUARR_CL_STILL : GPUARR_CL_STRIDED;
}

static bool is_aligned(const gpuarr_program *program, int axis, int width)
{
    int64_t bits = program->shape[axis];
    for (int i = 0; i < program->input_count; i++) {
        const gpuarr_access *access = &program->inputs[i];
        if (access->strides[axis] != 1)
            continue;
        bits |= access->offset;
        for (int other = 0; other < program->rank; other++)
            bits |= other == axis ? 0 : access->strides[other];
    }
    return bits % width == 0;
}

/* Half the range of 32 bits is left for the work-items past the end. */
static bool needs_wide_indices(const gpuarr_program *program)
{
    int64_t furthest = gpuarr_program_size(program);
    for (int i = 0; i < program->input_count; i++) {
        int64_t last = program->inputs[i].offset;
        for (int axis = 0; axis < program->rank; axis++)
            last += gpuarr_most(program->inputs[i].strides[axis], 0) * (program->shape[axis] - 1);
        furthest = gpuarr_most(furthest, last);
    }
    return furthest > INT32_MAX;
}

int64_t gpuarr_cl_state_size(const gpuarr_program *program, int index)
{
    const gpuarr_output output = program->outputs[index];
    const int64_t size = gpuarr_dtypes[program->steps[output.step].dtype].size;
    const int64_t sizes[GPUARR_STATE_COUNT] = {
        [GPUARR_STATE_TOTAL] = size,
        [GPUARR_STATE_MOMENTS] = 4 * size,
        [GPUARR_STATE_WINNER] = 2 * sizeof(int64_t),
    };
    return sizes[gpuarr_reductions[output.reduction].state];
}

/* A reduction keeps a tally in local memory for each work-item. */
static int64_t gpu_group(const gpuarr_cl_device *device, const gpuarr_cl_variant *variant)
{
    const gpuarr_program *program = variant->program;
    const int64_t lanes = gpuarr_cl_lanes_are_kept(&variant->traits) ? variant->traits.width : 1;
    int64_t tally = 1;
    for (int k = 0; gpuarr_program_reduces(program) && k < program->output_count; k++)
        tally += lanes * gpuarr_most(gpuarr_cl_state_size(program, k), sizeof(double));
    const int64_t most = gpuarr_least(device->largest_group, device->local_memory / tally);
    return gpuarr_pow2_down(gpuarr_clamp(most, 1, GPU_GROUP));
}

void gpuarr_cl_choose_variant(gpuarr_cl_variant *variant, const gpuarr_cl_queue *queue,
                              const gpuarr_program *program)
{
    const bool reduces = gpuarr_program_reduces(program);
    const int axis =
        (reduces && gpuarr_program_favours_columns(program) ? program->kept : program->rank) - 1;
    const bool is_cheap = gpuarr_program_cost(program) <= CHEAP;

    variant->program = program;
    gpuarr_cl_traits *traits = &variant->traits;
    memset(traits, 0, sizeof *traits);
    traits->rank = (uint8_t)program->rank;
    traits->kept = (uint8_t)program->kept;
    traits->axis = (uint8_t)axis;
    traits->for_gpu = gpuarr_cl_wants_gpu_shape(queue);
    traits->wide = needs_wide_indices(program);
    for (int i = 0; i < program->input_count; i++)
        traits->strides[i] = (uint8_t)classify(program, i, axis);

    /* A vector is stored to neighbouring elements. */
    const bool scatters =
        program->is_placed && traits->strides[gpuarr_program_target(program)] == GPUARR_CL_STRIDED;
    if (traits->for_gpu) {
        traits->width = !scatters && is_aligned(program, axis, GPU_WIDTH) ? GPU_WIDTH : 1;
        traits->batch = is_cheap && (reduces || traits->width == 1) ? BATCH : 1;
        traits->run = 1;
        variant->group = gpu_group(queue->device, variant);
    } else {
        traits->width =
            !scatters && (program->rank == 1 || program->shape[axis] >= CPU_WIDTH) ? CPU_WIDTH : 1;
        traits->batch = is_cheap && reduces ? BATCH : 1;
        traits->ragged = traits->width > 1;
        traits->run = reduces ? CPU_TEAMS : CPU_RUN;
        variant->group = 1;
    }
}
