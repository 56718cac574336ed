/* Choosing a variant. A GPU wants neighbouring work-items to make aligned 16-byte loads, several at
 * a time. A CPU wants each work-item to walk a run of memory with the widest vectors there are. */
#include "opencl/variant.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

enum {
    GPU_GROUP = 256,
    GPU_WIDTH = 4,
    GPU_LOAD_BYTES = 16,
    COMPLEX_COST = 4, /* times the real operation's */
    CPU_RUN = 128,
    CPU_TEAMS = 16,
    CPU_WIDTH = 16,
    BATCH = 4,
    CHEAP = 32,       /* the cost up to which a program waits for memory, and is worth unrolling */
    LEAST_TILE = 16,  /* extent that is worth a tile */
    TURNED_TILE = 64, /* the side of one for a transposed input */
    STENCIL_WIDTH = 128, /* and the shape of one for rows that are not aligned */
    STENCIL_BATCH = 8,
    MOST_HELD_BYTES = 256 /* of a row's inputs, in one work-item's registers */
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

/* Where all arrays are of narrow types, a cheap map needs more lanes to fill its loads. */
static uint8_t gpu_width(const gpuarr_program *program, int axis, bool may_widen)
{
    int64_t width = may_widen ? GPU_LOAD_BYTES : GPU_WIDTH;
    for (int i = 0; i < program->step_count; i++) {
        /* A value in between may take twice the bytes: float16 is computed in float32. */
        const int bytes = (program->steps[i].op == GPUARR_OP_LOAD ? 1 : 2) * GPU_LOAD_BYTES;
        width = gpuarr_least(width, bytes / gpuarr_dtypes[program->steps[i].dtype].size);
    }
    for (int k = 0; k < program->output_count; k++)
        width = gpuarr_least(width,
                             GPU_LOAD_BYTES / gpuarr_dtypes[gpuarr_output_dtype(program, k)].size);
    if (width > GPU_WIDTH && is_aligned(program, axis, (int)width))
        return (uint8_t)width;
    return is_aligned(program, axis, GPU_WIDTH) ? GPU_WIDTH : 1;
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
static int64_t gpu_group(const gpuarr_cl_queue *queue, const gpuarr_cl_variant *variant)
{
    const gpuarr_program *program = variant->program;
    const int64_t lanes = gpuarr_cl_lanes_are_kept(&variant->traits) ? variant->traits.width : 1;
    int64_t tally = 1;
    for (int k = 0; k < program->output_count; k++)
        if (program->outputs[k].reduction != GPUARR_REDUCE_NONE)
            tally += lanes * gpuarr_most(gpuarr_cl_state_size(program, k), sizeof(double));
    return gpuarr_cl_group_within(queue, GPU_GROUP, tally);
}

/* Marks the loads for which `wanted` holds, and returns the bytes of an element of each. */
static int64_t hold(gpuarr_cl_variant *variant, bool (*wanted)(const gpuarr_cl_variant *, int))
{
    const gpuarr_program *program = variant->program;
    int64_t count = 0;
    int64_t largest = 0;
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        if (step.op != GPUARR_OP_LOAD || !wanted(variant, step.args[0]))
            continue;
        variant->traits.holds = variant->traits.is_held[step.args[0]] = true;
        largest = gpuarr_most(largest, gpuarr_dtypes[step.dtype].size);
        count++;
    }
    return count * largest;
}

/* Whether an input has an element for each point. The others are small, and stay in the cache. */
static bool is_full(const gpuarr_cl_variant *variant, int input)
{
    for (int axis = 0; axis < variant->program->rank; axis++)
        if (variant->program->inputs[input].strides[axis] == 0)
            return false;
    return true;
}

static void hold_rows(gpuarr_cl_variant *variant)
{
    const gpuarr_program *program = variant->program;
    gpuarr_cl_variant holding = *variant;
    const int64_t terms =
        gpuarr_program_extent(program, program->kept, program->rank) / variant->traits.width;
    const int64_t batch = gpuarr_most(gpuarr_pow2_up(gpuarr_div_up(terms, variant->group)), BATCH);
    const int64_t bytes = hold(&holding, is_full) * batch * variant->traits.width;
    if (holding.traits.holds && batch <= 4 * BATCH && bytes <= MOST_HELD_BYTES) {
        *variant = holding;
        variant->traits.batch = (uint8_t)batch;
    }
}

static bool is_turned(const gpuarr_cl_variant *variant, int input)
{
    const gpuarr_program *program = variant->program;
    const int64_t *strides = program->inputs[input].strides;
    const int down = variant->traits.down;
    return llabs(strides[down]) == 1 && llabs(strides[program->rank - 1]) > 1 &&
           program->shape[down] >= LEAST_TILE;
}

/* Square tiles, as large as local memory allows, if an input is transposed. */
static bool turn_tiles(gpuarr_cl_variant *variant, const gpuarr_cl_device *device, bool is_cheap)
{
    const gpuarr_program *program = variant->program;
    const int64_t length = program->shape[program->rank - 1];
    gpuarr_cl_variant tiled = *variant;
    int64_t bytes = 0;
    for (int axis = program->rank - 2; bytes == 0 && axis >= 0; axis--) {
        tiled.traits.down = (uint8_t)axis;
        bytes = hold(&tiled, is_turned);
    }
    if (bytes == 0 || length < LEAST_TILE)
        return false;
    const bool is_large =
        gpuarr_least(length, program->shape[tiled.traits.down]) >= 2 * TURNED_TILE;
    int64_t side = is_cheap && is_large ? TURNED_TILE : TURNED_TILE / 2;
    while (side * (side + 1) * bytes > device->local_memory * 3 / 4 ||
           side * side > variant->group * 4 * BATCH || side > variant->group)
        side /= 2;
    if (side * side < variant->group)
        return false;
    tiled.traits.tile_width = (uint8_t)side;
    tiled.traits.batch = (uint8_t)(side * side / variant->group);
    *variant = tiled;
    return true;
}

/* Wide tiles for long rows that vectors do not fit, as in a stencil. */
static bool stretch_tiles(gpuarr_cl_variant *variant, bool is_cheap)
{
    const gpuarr_program *program = variant->program;
    gpuarr_cl_traits *traits = &variant->traits;
    if (traits->width > 1 || !is_cheap || program->rank < 2 ||
        program->shape[program->rank - 1] < 2 * STENCIL_WIDTH ||
        program->shape[program->rank - 2] < LEAST_TILE)
        return false;
    traits->down = (uint8_t)(program->rank - 2);
    traits->tile_width = (uint8_t)gpuarr_least(STENCIL_WIDTH, variant->group);
    traits->batch = STENCIL_BATCH;
    return true;
}

void gpuarr_cl_choose_variant(gpuarr_cl_variant *variant, const gpuarr_cl_queue *queue,
                              const gpuarr_program *program)
{
    const bool reduces = gpuarr_program_reduces(program);
    const int axis =
        (reduces && !program->folds && gpuarr_program_favours_columns(program) ? program->kept
                                                                               : program->rank) -
        1;
    const bool is_complex =
        gpuarr_program_uses(program, GPUARR_C64) || gpuarr_program_uses(program, GPUARR_C128);
    const bool is_cheap = gpuarr_program_cost(program) * (is_complex ? COMPLEX_COST : 1) <= CHEAP;

    variant->program = program;
    gpuarr_cl_traits *traits = &variant->traits;
    memset(traits, 0, sizeof *traits);
    traits->skeleton = program->folds ? GPUARR_CL_ROWS : reduces ? GPUARR_CL_REDUCE : GPUARR_CL_MAP;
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
    /* A complex number is an OpenCL vector already, so it cannot be the lane of one. */
    const bool has_lanes = !scatters && !is_complex;
    if (traits->for_gpu) {
        traits->width = has_lanes ? gpu_width(program, axis, is_cheap && !reduces) : 1;
        traits->batch = is_cheap && (reduces || traits->width == 1) ? BATCH : 1;
        /* llvmpipe garbles an array of states, such as the lanes of a vector make. */
        if (reduces && queue->device->is_llvmpipe)
            traits->width = 1;
        traits->run = 1;
        variant->group = gpu_group(queue, variant);
        if (program->folds) {
            hold_rows(variant);
        } else if (!reduces && (turn_tiles(variant, queue->device, is_cheap) ||
                                stretch_tiles(variant, is_cheap))) {
            traits->skeleton = GPUARR_CL_TILES;
            traits->width = 1;
        }
    } else {
        traits->width =
            has_lanes && (program->rank == 1 || program->shape[axis] >= CPU_WIDTH) ? CPU_WIDTH : 1;
        traits->batch = is_cheap && traits->skeleton == GPUARR_CL_REDUCE ? BATCH : 1;
        traits->ragged = traits->width > 1;
        traits->run = reduces ? CPU_TEAMS : CPU_RUN;
        variant->group = 1;
    }
}

void gpuarr_cl_epilogue_variant(gpuarr_cl_variant *variant, const gpuarr_program *program, int kept,
                                int own_input)
{
    gpuarr_cl_traits *traits = &variant->traits;
    memset(traits, 0, sizeof *traits);
    variant->program = program;
    variant->group = 0;
    traits->skeleton = GPUARR_CL_EPILOGUE;
    traits->rank = (uint8_t)program->rank;
    traits->kept = (uint8_t)kept;
    traits->axis = (uint8_t)(program->rank - 1);
    traits->width = traits->batch = traits->run = 1;
    traits->for_gpu = true;
    traits->wide = needs_wide_indices(program);
    for (int i = 0; i < program->input_count; i++)
        traits->strides[i] =
            (uint8_t)(i == own_input ? GPUARR_CL_GIVEN : classify(program, i, traits->axis));
}
