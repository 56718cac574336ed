/* Building, simplifying and summing up programs. */
#include "ir/program.h"

#include <stdlib.h>
#include <string.h>

void gpuarr_program_init(gpuarr_program *program, int rank, int kept, const int64_t *shape)
{
    program->rank = rank;
    program->kept = kept;
    program->step_count = program->input_count = program->scalar_count = program->output_count = 0;
    program->custom_count = 0;
    program->folds = program->is_placed = false;
    for (int axis = 0; axis < rank; axis++)
        program->shape[axis] = shape[axis];
}

int gpuarr_program_add(gpuarr_program *program, gpuarr_step step)
{
    program->steps[program->step_count] = step;
    return program->step_count++;
}

int gpuarr_program_add_load(gpuarr_program *program, gpuarr_dtype dtype, gpuarr_access access)
{
    const uint8_t input = (uint8_t)program->input_count++;
    program->inputs[input] = access;
    return gpuarr_program_add(
        program, (gpuarr_step){GPUARR_OP_LOAD, (uint8_t)dtype, (uint8_t)dtype, {input}, 0});
}

int gpuarr_program_add_op(gpuarr_program *program, gpuarr_op op, int first, int second)
{
    const uint8_t dtype = program->steps[first].dtype;
    return gpuarr_program_add(
        program, (gpuarr_step){(uint8_t)op, dtype, dtype, {(uint8_t)first, (uint8_t)second}, 0});
}

void gpuarr_program_add_output(gpuarr_program *program, int step, gpuarr_reduction reduction)
{
    program->divisors[program->output_count] = 1;
    program->outputs[program->output_count++] = (gpuarr_output){(uint8_t)step, (uint8_t)reduction};
}

void gpuarr_program_add_target(gpuarr_program *program, gpuarr_access target)
{
    program->inputs[program->input_count++] = target;
    program->is_placed = true;
}

void gpuarr_program_copy(gpuarr_program *copy, const gpuarr_program *program)
{
    memcpy(copy, program, offsetof(gpuarr_program, steps));
    memcpy(copy->steps, program->steps, (size_t)program->step_count * sizeof *copy->steps);
    memcpy(copy->scalars, program->scalars, (size_t)program->scalar_count * sizeof *copy->scalars);
    memcpy(copy->inputs, program->inputs, (size_t)program->input_count * sizeof *copy->inputs);
    for (int i = 0; i < program->custom_count; i++)
        copy->customs[i] = program->customs[i];
}

void gpuarr_program_permute(gpuarr_program *copy, const gpuarr_program *program, const int *order)
{
    gpuarr_program_copy(copy, program);
    for (int axis = 0; axis < program->rank; axis++) {
        copy->shape[axis] = program->shape[order[axis]];
        for (int i = 0; i < program->input_count; i++)
            copy->inputs[i].strides[axis] = program->inputs[i].strides[order[axis]];
    }
}

static void swap(int64_t *values, int i, int j)
{
    const int64_t held = values[i];
    values[i] = values[j];
    values[j] = held;
}

static void swap_axes(gpuarr_program *program, int first, int second)
{
    swap(program->shape, first, second);
    for (int i = 0; i < program->input_count; i++)
        swap(program->inputs[i].strides, first, second);
}

/* Positive if more inputs lie close together along `first` than along `second`. An input that
 * stands still along one of them has no preference. */
static int prefer_inner(const gpuarr_program *program, int first, int second)
{
    int votes = 0;
    for (int i = 0; i < program->input_count; i++) {
        const int64_t along_first = llabs(program->inputs[i].strides[first]);
        const int64_t along_second = llabs(program->inputs[i].strides[second]);
        if (along_first != 0 && along_second != 0)
            votes += (along_first < along_second) - (along_first > along_second);
    }
    return votes;
}

static void sort_reduced_axes(gpuarr_program *program)
{
    for (int i = 0; i < program->output_count; i++)
        if (gpuarr_reduction_gives_index(program->outputs[i].reduction))
            return;
    for (int next = program->kept + 1; next < program->rank; next++)
        for (int at = next; at > program->kept && prefer_inner(program, at - 1, at) > 0; at--)
            swap_axes(program, at - 1, at);
}

static bool steps_evenly(const gpuarr_program *program, int outer, int inner)
{
    for (int i = 0; i < program->input_count; i++) {
        const int64_t *strides = program->inputs[i].strides;
        if (strides[outer] != strides[inner] * program->shape[inner])
            return false;
    }
    return true;
}

static void merge_axes(gpuarr_program *program)
{
    int rank = 0;
    int kept = 0;
    for (int axis = 0; axis < program->rank; axis++) {
        const int64_t extent = program->shape[axis];
        if (extent == 1)
            continue;
        const bool is_kept = axis < program->kept;
        const bool joins = rank > (is_kept ? 0 : kept) && steps_evenly(program, rank - 1, axis);
        const int into = joins ? rank - 1 : rank++;
        program->shape[into] = joins ? program->shape[into] * extent : extent;
        for (int i = 0; i < program->input_count; i++)
            program->inputs[i].strides[into] = program->inputs[i].strides[axis];
        kept = is_kept ? rank : kept;
    }
    program->rank = rank;
    program->kept = kept;
}

/* A stride of 1 lets a single element share the kernel of a dense array. */
static void append_unit_axis(gpuarr_program *program)
{
    program->shape[program->rank] = 1;
    for (int i = 0; i < program->input_count; i++)
        program->inputs[i].strides[program->rank] = 1;
    program->rank++;
}

void gpuarr_program_simplify(gpuarr_program *program)
{
    merge_axes(program);
    if (program->rank - program->kept > 1 && !program->folds) {
        sort_reduced_axes(program);
        merge_axes(program);
    }
    if (gpuarr_program_reduces(program)) {
        if (program->rank == program->kept)
            append_unit_axis(program);
    } else if (program->rank == 0) {
        append_unit_axis(program);
        program->kept = 1;
    }
}

bool gpuarr_program_transposes(const gpuarr_program *program)
{
    const int last = program->rank - 1;
    for (int i = 0; i < program->input_count; i++) {
        const int64_t *strides = program->inputs[i].strides;
        for (int axis = 0; axis < last; axis++)
            if (strides[axis] != 0 && llabs(strides[axis]) < llabs(strides[last]))
                return true;
    }
    return false;
}

bool gpuarr_program_favours_columns(const gpuarr_program *program)
{
    if (program->kept == 0)
        return false;
    const int votes = prefer_inner(program, program->kept - 1, program->rank - 1);
    if (votes != 0)
        return votes > 0;
    /* As in a row times a matrix, each input may move along one of the two axes only. */
    int balance = 0;
    for (int i = 0; i < program->input_count; i++) {
        const int64_t *strides = program->inputs[i].strides;
        balance +=
            (llabs(strides[program->rank - 1]) > 1) - (llabs(strides[program->kept - 1]) > 1);
    }
    return balance > 0;
}

bool gpuarr_input_is_dense(const gpuarr_program *program, int input)
{
    int64_t stride = 1;
    for (int axis = program->rank - 1; axis >= 0; axis--) {
        if (program->inputs[input].strides[axis] != stride)
            return false;
        stride *= program->shape[axis];
    }
    return true;
}

int gpuarr_program_cost(const gpuarr_program *program)
{
    int cost = program->output_count;
    for (int i = 0; i < program->step_count; i++)
        cost += gpuarr_ops[program->steps[i].op].cost;
    for (int i = 0; i < program->output_count; i++)
        cost += gpuarr_reductions[program->outputs[i].reduction].cost;
    return cost;
}

bool gpuarr_program_is_transcendental(const gpuarr_program *program)
{
    for (int i = 0; i < program->step_count; i++)
        if (gpuarr_ops[program->steps[i].op].cost >= GPUARR_TRANSCENDENTAL_COST)
            return true;
    return false;
}

bool gpuarr_program_uses(const gpuarr_program *program, gpuarr_dtype dtype)
{
    for (int i = 0; i < program->step_count; i++)
        if (program->steps[i].dtype == dtype)
            return true;
    return false;
}

bool gpuarr_program_needs_doubles(const gpuarr_program *program)
{
    for (int i = 0; i < program->step_count; i++)
        if (gpuarr_needs_doubles(program->steps[i].dtype))
            return true;
    return false;
}

gpuarr_dtype gpuarr_output_dtype(const gpuarr_program *program, int index)
{
    const gpuarr_output output = program->outputs[index];
    return gpuarr_reduction_gives_index(output.reduction) ? GPUARR_I64
                                                          : program->steps[output.step].dtype;
}

int64_t gpuarr_output_bytes(const gpuarr_program *program, int index)
{
    return gpuarr_program_extent(program, 0, gpuarr_output_rank(program, index)) *
           gpuarr_dtypes[gpuarr_output_dtype(program, index)].size;
}

gpuarr_hash gpuarr_program_hash(const gpuarr_program *program)
{
    gpuarr_hash steps =
        gpuarr_hash_bytes(program->steps, (size_t)program->step_count * sizeof *program->steps);
    for (int i = 0; i < program->custom_count; i++)
        steps = gpuarr_hash_more(steps, &program->customs[i]->hash, sizeof steps);
    steps.low ^= program->is_placed;
    return gpuarr_hash_more(steps, program->outputs,
                            (size_t)program->output_count * sizeof *program->outputs);
}
