/* A node becomes a step, after the loads, scalars and casts that it needs. */
#include "graph/lower.h"

typedef struct writer {
    const gpuarr_plan *plan;
    int kernel;
    gpuarr_lowered *lowered;
    int order[GPUARR_MAX_DIMS]; /* the axis of the space that each of the program's is */
    struct {
        int map, step;
    } loads[GPUARR_MAX_INPUTS];
} writer;

static int add_step(writer *out, gpuarr_op op, gpuarr_dtype dtype, gpuarr_dtype operands, int first)
{
    return gpuarr_program_add(
        &out->lowered->program,
        (gpuarr_step){(uint8_t)op, (uint8_t)dtype, (uint8_t)operands, {(uint8_t)first}, 0});
}

static int add_scalar(writer *out, const gpuarr_node *constant, gpuarr_dtype dtype)
{
    gpuarr_program *program = &out->lowered->program;
    program->scalars[program->scalar_count] =
        gpuarr_value_cast(constant->value, constant->dtype, dtype);
    return add_step(out, GPUARR_OP_SCALAR, dtype, dtype, program->scalar_count++);
}

static int add_load(writer *out, gpuarr_node *source, int map)
{
    gpuarr_program *program = &out->lowered->program;
    for (int i = 0; i < program->input_count; i++)
        if (out->lowered->sources[i] == source &&
            gpuarr_plan_same_map(out->plan, out->loads[i].map, map))
            return out->loads[i].step;

    const gpuarr_node *space = out->plan->kernels.items[out->kernel].space;
    gpuarr_layout dense;
    if (map == GPUARR_SAME_PLACE)
        gpuarr_layout_dense(&dense, space->rank, space->shape);
    const gpuarr_layout *layout = map == GPUARR_SAME_PLACE ? &dense : &out->plan->maps.items[map];

    const int input = program->input_count++;
    const bool is_index = source->kind == GPUARR_NODE_INDEX;
    program->inputs[input].offset = layout->offset;
    for (int axis = 0; axis < program->rank; axis++)
        program->inputs[input].strides[axis] = layout->strides[out->order[axis]];
    out->lowered->inputs[input] = is_index ? NULL : &source->storage;
    out->lowered->sources[input] = source;
    out->loads[input].map = map;
    out->loads[input].step = add_step(out, is_index ? GPUARR_OP_INDEX : GPUARR_OP_LOAD,
                                      source->dtype, source->dtype, input);
    return out->loads[input].step;
}

/* The step that has a node's operand, in the type that the node takes it in. */
static int add_operand(writer *out, const gpuarr_node *node, int index)
{
    const gpuarr_dtype dtype = gpuarr_operand_dtype(node, index);
    gpuarr_node *source = gpuarr_node_source(node->operands[index]);
    if (source->kind == GPUARR_NODE_CONSTANT)
        return add_scalar(out, source, dtype);
    const gpuarr_visit *visit = gpuarr_plan_visit(out->plan, source);
    const int step =
        visit->kernel == out->kernel
            ? visit->step
            : add_load(out, source, gpuarr_plan_visit(out->plan, node)->operand_maps[index]);
    return source->dtype == dtype ? step
                                  : add_step(out, GPUARR_OP_CAST, dtype, source->dtype, step);
}

static uint8_t add_custom(gpuarr_program *program, const gpuarr_operation *custom)
{
    int index = 0;
    while (index < program->custom_count && program->customs[index] != custom)
        index++;
    program->custom_count += index == program->custom_count;
    program->customs[index] = custom;
    return (uint8_t)index;
}

static int add_node(writer *out, gpuarr_node *node)
{
    if (node->kind == GPUARR_NODE_ROUTINE)
        return add_load(out, node, GPUARR_SAME_PLACE);
    if (node->kind == GPUARR_NODE_CONSTANT)
        return add_scalar(out, node, node->dtype);
    if (node->kind != GPUARR_NODE_MAP || node->op == GPUARR_OP_CAST)
        return add_operand(out, node, 0);
    gpuarr_step step = {(uint8_t)node->op, (uint8_t)node->dtype, (uint8_t)node->working, {0}, 0};
    for (int i = 0; i < node->operand_count; i++)
        step.args[i] = (uint8_t)add_operand(out, node, i);
    if (node->details)
        step.custom = add_custom(&out->lowered->program, node->details);
    return gpuarr_program_add(&out->lowered->program, step);
}

static void add_output(writer *out, gpuarr_node *node, uint8_t step)
{
    gpuarr_program *program = &out->lowered->program;
    const bool reduces = node->kind == GPUARR_NODE_REDUCE;
    out->lowered->outputs[program->output_count] = &node->storage;
    program->divisors[program->output_count] = reduces ? node->divisor : 1;
    program->outputs[program->output_count++] =
        (gpuarr_output){step, reduces ? (uint8_t)node->reduction : GPUARR_REDUCE_NONE};
}

static void add_target(gpuarr_lowered *lowered, const gpuarr_node *node)
{
    gpuarr_node *base = node->operands[1];
    const int target = lowered->program.input_count;
    lowered->placing = node->details;
    lowered->sources[target] = base;
    lowered->inputs[target] = base->kind == GPUARR_NODE_CONSTANT ? NULL : &base->storage;
    gpuarr_program_place(&lowered->program, lowered->placing);
}

/* Puts the kept axes before the reduced ones. */
static void begin_program(writer *out, const gpuarr_planned_kernel *kernel)
{
    const gpuarr_node *space = kernel->space;
    const uint32_t reduced = kernel->axes;
    const int kept = space->rank - __builtin_popcount(reduced);
    int64_t shape[GPUARR_MAX_DIMS];
    int next[] = {0, kept};
    for (int axis = 0; axis < space->rank; axis++) {
        const int place = next[reduced >> axis & 1]++;
        out->order[place] = axis;
        shape[place] = space->shape[axis];
    }
    gpuarr_program_init(&out->lowered->program, space->rank, kept, shape);
    out->lowered->program.folds = kernel->folds;
}

void gpuarr_lower(const gpuarr_plan *plan, int kernel, gpuarr_lowered *lowered)
{
    writer out = {.plan = plan, .kernel = kernel, .lowered = lowered};
    begin_program(&out, &plan->kernels.items[kernel]);
    for (int i = plan->kernels.items[kernel].first; i >= 0; i = plan->visits.items[i].next) {
        gpuarr_node *node = plan->walk.nodes.items[i];
        gpuarr_visit *visit = &plan->visits.items[i];
        visit->step = (uint8_t)add_node(&out, node);
        if (visit->is_output)
            add_output(&out, node, visit->step);
        if (node->kind == GPUARR_NODE_REDUCE && lowered->program.folds)
            visit->step = (uint8_t)add_step(&out, GPUARR_OP_FOLD, node->dtype, node->dtype,
                                            lowered->program.output_count - 1);
        if (node->kind == GPUARR_NODE_PLACE)
            add_target(lowered, node);
    }
    gpuarr_program_simplify(&lowered->program);
}

bool gpuarr_lower_simple(gpuarr_node *node, gpuarr_lowered *lowered)
{
    if (node->kind != GPUARR_NODE_MAP || node->op == GPUARR_OP_CAST || node->details)
        return false;
    gpuarr_program *program = &lowered->program;
    gpuarr_program_init(program, 1, 1, &node->size);
    gpuarr_step step = {(uint8_t)node->op, (uint8_t)node->dtype, (uint8_t)node->working, {0}, 0};
    for (uint8_t i = 0; i < (uint8_t)node->operand_count; i++) {
        gpuarr_node *operand = node->operands[i];
        const uint8_t dtype = (uint8_t)operand->dtype;
        if (!gpuarr_node_is_stored(operand) || operand->kind == GPUARR_NODE_CONSTANT ||
            operand->size != node->size || operand->dtype != gpuarr_operand_dtype(node, i) ||
            (i > 0 && operand == node->operands[0]) || (i > 1 && operand == node->operands[1]))
            return false;
        lowered->inputs[i] = &operand->storage;
        program->inputs[i].offset = 0;
        program->inputs[i].strides[0] = 1;
        program->steps[i] = (gpuarr_step){GPUARR_OP_LOAD, dtype, dtype, {i}, 0};
        step.args[i] = i;
    }
    program->step_count = program->input_count = node->operand_count;
    program->outputs[program->output_count++] =
        (gpuarr_output){(uint8_t)gpuarr_program_add(program, step), GPUARR_REDUCE_NONE};
    lowered->outputs[0] = &node->storage;
    return true;
}
