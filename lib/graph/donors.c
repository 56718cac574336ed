/* A node that no handle, mapping or other work holds is freed when its last reader is stored, so
 * that reader may as well have its memory. No other thread can come by such a node. */
#include "graph/donors.h"

static bool can_overwrite(const gpuarr_lowered *lowered, int step, int output)
{
    const gpuarr_program *program = &lowered->program;
    const int input = program->steps[step].args[0];
    const gpuarr_storage *storage = lowered->inputs[input];
    for (int other = 0; other < program->input_count; other++)
        if (other != input && lowered->inputs[other] == storage)
            return false;
    for (int k = 0; k < program->output_count; k++)
        if (program->outputs[k].step == step || (k < output && lowered->donors[k] == storage))
            return false;
    /* With the same type, the two pointers may alias in C. */
    return program->steps[step].dtype == gpuarr_output_dtype(program, output) &&
           storage->bytes == lowered->outputs[output]->bytes &&
           program->inputs[input].offset == 0 && gpuarr_input_is_dense(program, input);
}

bool gpuarr_pair_donors(gpuarr_lowered *lowered, const bool *is_spent)
{
    const gpuarr_program *program = &lowered->program;
    bool any = false;
    for (int k = 0; k < program->output_count; k++) {
        lowered->donors[k] = NULL;
        for (int i = 0; !lowered->donors[k] && i < program->step_count; i++) {
            const gpuarr_step step = program->steps[i];
            if (step.op == GPUARR_OP_LOAD && is_spent[step.args[0]] && can_overwrite(lowered, i, k))
                lowered->donors[k] = lowered->inputs[step.args[0]];
        }
        any |= lowered->donors[k] != NULL;
    }
    return any;
}

/* The lowest and highest position that an input is read at. */
static void find_ends(const gpuarr_program *program, int input, int64_t ends[2])
{
    const gpuarr_access *access = &program->inputs[input];
    ends[0] = ends[1] = access->offset;
    for (int axis = 0; axis < program->rank; axis++)
        ends[access->strides[axis] > 0] += access->strides[axis] * (program->shape[axis] - 1);
}

/* Whether a placed program reads an input only where it has yet to write, or will never. */
static bool avoids_target(const gpuarr_program *program, int input)
{
    const int target = gpuarr_program_target(program);
    bool is_same = program->inputs[input].offset == program->inputs[target].offset;
    for (int axis = 0; axis < program->rank; axis++)
        is_same &= program->inputs[input].strides[axis] == program->inputs[target].strides[axis];
    int64_t read[2];
    int64_t written[2];
    find_ends(program, input, read);
    find_ends(program, target, written);
    return is_same || read[1] < written[0] || written[1] < read[0];
}

static bool donate_base(gpuarr_lowered *lowered)
{
    const int target = gpuarr_program_target(&lowered->program);
    lowered->donors[0] = lowered->inputs[target];
    for (int i = 0; i < target; i++)
        if (lowered->inputs[i] == lowered->donors[0] && !avoids_target(&lowered->program, i))
            return false;
    return true;
}

/* Whether storing the kernel's outputs drops every reference to a node. */
static bool is_doomed(const gpuarr_plan *plan, int kernel, const gpuarr_node *node)
{
    const gpuarr_visit *visit = gpuarr_plan_visit(plan, node);
    return visit->counted_for == kernel && visit->drops == node->references && !visit->is_root;
}

static void count_drops(const gpuarr_plan *plan, int kernel, const gpuarr_node *node)
{
    for (int i = 0; i < node->operand_count; i++) {
        gpuarr_node *operand = node->operands[i];
        const gpuarr_node *source = gpuarr_node_source(operand);
        if (source->kind == GPUARR_NODE_CONSTANT || (source != operand && operand->references > 1))
            continue;
        gpuarr_visit *visit = gpuarr_plan_visit(plan, source);
        visit->drops = visit->counted_for == kernel ? visit->drops + 1 : 1;
        visit->counted_for = kernel;
    }
}

bool gpuarr_find_donors(const gpuarr_plan *plan, int kernel, gpuarr_lowered *lowered)
{
    if (gpuarr_program_reduces(&lowered->program))
        return false;
    for (int i = plan->kernels.items[kernel].last; i >= 0; i = plan->visits.items[i].previous) {
        const gpuarr_node *node = plan->walk.nodes.items[i];
        if (plan->visits.items[i].is_output || is_doomed(plan, kernel, node))
            count_drops(plan, kernel, node);
    }
    if (lowered->program.is_placed) {
        const gpuarr_node *base = lowered->sources[gpuarr_program_target(&lowered->program)];
        return base->kind != GPUARR_NODE_CONSTANT && is_doomed(plan, kernel, base) &&
               donate_base(lowered);
    }
    bool is_spent[GPUARR_MAX_INPUTS];
    for (int i = 0; i < lowered->program.input_count; i++)
        is_spent[i] = is_doomed(plan, kernel, lowered->sources[i]);
    return gpuarr_pair_donors(lowered, is_spent);
}
