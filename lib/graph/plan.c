/* Nodes are taken readers first, so when a node's turn comes all its uses are known. If they are in
 * one kernel and go through one map, it is fused into that kernel. Otherwise it is an output: of a
 * kernel that runs early enough and has its shape, or of a new one. That may be the kernel that
 * reads it. Nothing is computed twice. */
#include "graph/plan.h"

#include "base/error.h"
#include "graph/fold.h"
#include "graph/product.h"

enum {
    ARGUMENT_WORDS = 1024 / 8 - 8, /* that OpenCL guarantees, less those that every kernel takes */
    PRODUCT_WORDS = 48,            /* the most that a kernel which multiplies takes for itself */
    KERNELS_TO_SEARCH = 16,
    WORTH_A_LAUNCH = 1 << 18, /* additions that storing saves */
    QUOTIENT_COST = 3,
    SMALL_BYTES = 1 << 26
};

bool gpuarr_plan_same_map(const gpuarr_plan *plan, int first, int second)
{
    if (first == second || first == GPUARR_SAME_PLACE || second == GPUARR_SAME_PLACE)
        return first == second;
    const gpuarr_layout *a = &plan->maps.items[first];
    const gpuarr_layout *b = &plan->maps.items[second];
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    return a->offset == b->offset;
}

static bool same_shape(const gpuarr_node *a, const gpuarr_node *b)
{
    return gpuarr_shape_equal(a->rank, a->shape, b->rank, b->shape);
}

/* The node that has the shape which computing a node passes over. */
static const gpuarr_node *space_of(const gpuarr_node *node)
{
    const bool is_own = node->kind != GPUARR_NODE_REDUCE && node->kind != GPUARR_NODE_PLACE;
    return is_own ? node : node->operands[0];
}

/* Whether a node needs an operand in memory, and does not read it point by point. */
static bool takes_whole(const gpuarr_node *node, int operand)
{
    return node->kind == GPUARR_NODE_ROUTINE || (node->kind == GPUARR_NODE_PLACE && operand == 1);
}

/* Extends `map`, which leads from `space` to an element of `reader`, to the element of an operand's
 * source that it is computed from. False if strides cannot express that. */
static bool extend_map(gpuarr_plan *plan, const gpuarr_node *space, const gpuarr_node *reader,
                       const gpuarr_node *operand, int *map)
{
    if (operand->kind == GPUARR_NODE_CONSTANT ||
        (operand->kind != GPUARR_NODE_VIEW && operand->size == reader->size))
        return true;
    gpuarr_layout edge;
    gpuarr_node_layout(operand, &edge);
    gpuarr_layout_broadcast(&edge, reader->rank, reader->shape);

    gpuarr_layout *whole = &plan->maps.items[plan->maps.count];
    if (*map == GPUARR_SAME_PLACE)
        gpuarr_layout_dense(whole, space->rank, space->shape);
    else
        *whole = plan->maps.items[*map];
    if (!gpuarr_layout_compose(whole, &edge))
        return false;
    *map = whole->offset == 0 && gpuarr_layout_is_dense(whole) ? GPUARR_SAME_PLACE
                                                               : plan->maps.count++;
    return true;
}

static bool map_operands(gpuarr_plan *plan, const gpuarr_node *space, const gpuarr_node *node,
                         int map)
{
    int *maps = gpuarr_plan_visit(plan, node)->operand_maps;
    for (int i = 0; i < node->operand_count && !takes_whole(node, i); i++) {
        maps[i] = map;
        if (!extend_map(plan, space, space_of(node), node->operands[i], &maps[i]))
            return false;
    }
    return true;
}

/* The room that one of a node's scalars takes among the arguments. A complex128 may be padded. */
static int scalar_words(const gpuarr_node *node)
{
    return node->working == GPUARR_C128 ? 3 : 1;
}

/* Whether a kernel can take one more node, should each of its operands be a new input or scalar. */
static bool has_room(const gpuarr_planned_kernel *kernel, const gpuarr_node *node, bool as_output)
{
    int axes = kernel->product ? 1 : 0; /* an epilogue may have one split in two */
    for (int axis = 0; axis < kernel->space->rank; axis++)
        axes += kernel->space->shape[axis] > 1;
    const int inputs = kernel->inputs + node->operand_count - !as_output;
    const int scalars = kernel->scalars + 3 * scalar_words(node);
    const int outputs = kernel->outputs + as_output;
    const int words = ARGUMENT_WORDS - (kernel->product ? PRODUCT_WORDS : 0);
    return kernel->customs < GPUARR_MAX_CUSTOMS && inputs <= GPUARR_MAX_INPUTS &&
           scalars <= GPUARR_MAX_SCALARS && outputs <= GPUARR_MAX_OUTPUTS &&
           kernel->steps + 2 + 2 * node->operand_count <= GPUARR_MAX_STEPS &&
           axes + inputs * (2 + axes) + scalars + 2 * outputs <= words;
}

/* Notes that a kernel reads a node. Returns whether that may take it one more input. */
static bool note_use(gpuarr_plan *plan, gpuarr_visit *used, int kernel, int map)
{
    if (kernel == used->reader) {
        const bool differs = !gpuarr_plan_same_map(plan, map, used->map);
        used->mixed |= differs;
        return differs;
    }
    used->shared |= used->reader >= 0;
    if (kernel > used->reader) {
        used->reader = kernel;
        used->map = map;
        used->mixed = false;
    }
    return true;
}

static uint32_t dtypes_of(const gpuarr_node *node)
{
    uint32_t dtypes = 1U << node->dtype | 1U << node->working;
    for (int i = 0; i < node->operand_count; i++)
        if (node->operands[i]->kind != GPUARR_NODE_CONSTANT)
            dtypes |= 1U << node->operands[i]->dtype;
    return dtypes;
}

static void add_to_kernel(gpuarr_plan *plan, int index, gpuarr_node *node, bool as_output)
{
    gpuarr_planned_kernel *kernel = &plan->kernels.items[index];
    gpuarr_visit *visit = gpuarr_plan_visit(plan, node);
    visit->kernel = index;
    visit->is_output = as_output;
    visit->next = kernel->first;
    visit->previous = -1;
    kernel->first = gpuarr_walk_place(&plan->walk, node);
    *(visit->next >= 0 ? &plan->visits.items[visit->next].previous : &kernel->last) = kernel->first;

    /* A fused node takes the place of the input, and of the load, that its readers allowed for. */
    kernel->outputs += as_output;
    kernel->inputs += (node->kind == GPUARR_NODE_PLACE) - !as_output;
    kernel->steps += as_output + (node->kind == GPUARR_NODE_REDUCE);
    kernel->customs += node->kind == GPUARR_NODE_MAP && node->details;
    kernel->dtypes |= dtypes_of(node);
    kernel->scalars += node->kind == GPUARR_NODE_CONSTANT ? scalar_words(node) : 0;
    for (int i = 0; i < node->operand_count; i++) {
        const gpuarr_node *source = gpuarr_node_source(node->operands[i]);
        if (source->kind == GPUARR_NODE_CONSTANT) {
            kernel->scalars += scalar_words(node);
            kernel->steps++;
            continue;
        }
        gpuarr_visit *used = gpuarr_plan_visit(plan, source);
        const bool is_whole = takes_whole(node, i);
        const bool is_new =
            note_use(plan, used, index, is_whole ? GPUARR_SAME_PLACE : visit->operand_maps[i]);
        used->mixed |= is_whole;
        used->new_use |= !node->was_computed || (visit->new_use && !as_output);
        used->lasts |= source->references > 1 || node->operands[i]->references > 1 ||
                       (visit->lasts && !as_output);
        kernel->inputs += is_new;
        kernel->whole_inputs +=
            is_new && gpuarr_node_is_stored(source) && source->size == kernel->space->size;
        kernel->steps += is_new + (source->dtype != gpuarr_operand_dtype(node, i));
    }
}

/* Where storing is quicker than fusing: for a value that a second evaluation wants, and that a
 * third could, unless it is a broadcast far larger than what it is made of; and for a costly
 * function that a broadcast would repeat, unless it is of a fold's result, and done once a row. */
static bool is_worth_storing(const gpuarr_plan *plan, const gpuarr_planned_kernel *kernel,
                             const gpuarr_node *node)
{
    const gpuarr_visit *visit = gpuarr_plan_visit(plan, node);
    const gpuarr_node *space = kernel->space;
    if (node->was_computed && visit->new_use && visit->lasts &&
        node->storage.bytes <= gpuarr_most(SMALL_BYTES, 2 * node->largest))
        return true;
    const int cost = gpuarr_ops[node->op].cost;
    return cost >= QUOTIENT_COST && space->size / 4 >= node->size &&
           space->size - node->size >= WORTH_A_LAUNCH / cost &&
           !gpuarr_follows_fold(plan, kernel, node, visit->map);
}

/* An epilogue must not keep its product from any place, as doubles or a user's operation could. */
static bool suits_product(const gpuarr_node *product, uint32_t dtypes, bool has_customs)
{
    const uint32_t barred = 1U << GPUARR_C64 | 1U << GPUARR_C128 |
                            (product->dtype == GPUARR_F64 ? 0 : 1U << GPUARR_F64);
    return !has_customs && !(dtypes & barred);
}

/* Whether a node could be in a kernel at all: that must be a program which is forced alike, and if
 * it is an epilogue, the node must be a map that suits the product. */
static bool goes_with(const gpuarr_planned_kernel *kernel, const gpuarr_node *node)
{
    const gpuarr_node *leader = kernel->leader;
    if (kernel->product && (node->kind == GPUARR_NODE_REDUCE ||
                            !suits_product(kernel->product, dtypes_of(node), node->details)))
        return false;
    return leader->kind != GPUARR_NODE_ROUTINE &&
           gpuarr_is_placed_alike(leader->force, node->force);
}

static bool fuse(gpuarr_plan *plan, gpuarr_node *node)
{
    const gpuarr_visit *visit = gpuarr_plan_visit(plan, node);
    if (node->kind != GPUARR_NODE_MAP || visit->is_root || visit->shared || visit->mixed)
        return false;
    const gpuarr_planned_kernel *kernel = &plan->kernels.items[visit->reader];
    if (!goes_with(kernel, node) || is_worth_storing(plan, kernel, node) ||
        !has_room(kernel, node, false) || !map_operands(plan, kernel->space, node, visit->map))
        return false;
    add_to_kernel(plan, visit->reader, node, false);
    return true;
}

/* The map that first reads a product, element by element, becomes its epilogue. A product that
 * anything else may want is stored too, since computing it again would cost far more.
 *
 * An epilogue overwrites no input. One new buffer only takes the place of the product's own, but a
 * map that could update several arrays in place, as an optimiser's does, is left to do that. */
static bool fuse_product(gpuarr_plan *plan, gpuarr_node *node)
{
    const gpuarr_visit *visit = gpuarr_plan_visit(plan, node);
    if (!gpuarr_node_is_product(node) || !gpuarr_is_float(node->dtype) || visit->reader < 0 ||
        visit->mixed || visit->map != GPUARR_SAME_PLACE)
        return false;
    gpuarr_planned_kernel *kernel = &plan->kernels.items[visit->reader];
    if (kernel->product || kernel->leader->kind != GPUARR_NODE_MAP || kernel->folds ||
        kernel->space->size != node->size || !goes_with(kernel, node) ||
        !suits_product(node, kernel->dtypes, kernel->customs > 0))
        return false;
    if (kernel->outputs > 1 && kernel->whole_inputs > 1)
        return false;
    gpuarr_planned_kernel fused = *kernel;
    fused.product = node;
    fused.inputs += 1 + GPUARR_FACTORS;
    if (!has_room(&fused, node, true))
        return false;
    *kernel = fused;
    add_to_kernel(plan, visit->reader, node, visit->is_root || visit->shared || visit->lasts);
    return true;
}

static uint32_t axes_of(const gpuarr_node *node)
{
    return node->kind == GPUARR_NODE_REDUCE ? node->axes : 0;
}

/* Whether a kernel's other outputs are of a node's kind, or if it folds of either. */
static bool is_alike(const gpuarr_planned_kernel *kernel, const gpuarr_node *node)
{
    if (node->kind != GPUARR_NODE_REDUCE)
        return kernel->folds || kernel->leader->kind != GPUARR_NODE_REDUCE;
    return gpuarr_kernel_reduces(kernel) && node->axes == kernel->axes;
}

static bool can_join(const gpuarr_plan *plan, int index, const gpuarr_node *node)
{
    const gpuarr_planned_kernel *kernel = &plan->kernels.items[index];
    const gpuarr_visit *visit = gpuarr_plan_visit(plan, node);
    if (node->kind == GPUARR_NODE_ROUTINE || node->kind == GPUARR_NODE_PLACE ||
        kernel->leader->kind == GPUARR_NODE_PLACE || !goes_with(kernel, node) ||
        !same_shape(kernel->space, space_of(node)) || !has_room(kernel, node, true))
        return false;
    if (index != visit->reader)
        return is_alike(kernel, node);
    /* Its own readers can have it only from a register. */
    if (node->kind == GPUARR_NODE_REDUCE)
        return !visit->mixed && gpuarr_can_fold(plan, kernel, node, visit->map);
    return !visit->mixed && visit->map == GPUARR_SAME_PLACE && is_alike(kernel, node);
}

static void store(gpuarr_plan *plan, gpuarr_node *node)
{
    const int count = plan->kernels.count;
    const int reader = gpuarr_plan_visit(plan, node)->reader;
    int index = (int)gpuarr_most(gpuarr_most(reader, count - KERNELS_TO_SEARCH), 0);
    while (index < count && !can_join(plan, index, node))
        index++;
    gpuarr_planned_kernel *kernel = &plan->kernels.items[index];
    if (index == count) {
        *kernel = (gpuarr_planned_kernel){.leader = node, .space = space_of(node), .first = -1};
        plan->kernels.count++;
    }
    kernel->axes |= axes_of(node);
    kernel->folds |= index == reader && node->kind == GPUARR_NODE_REDUCE;
    map_operands(plan, space_of(node), node, GPUARR_SAME_PLACE);
    add_to_kernel(plan, index, node, true);
}

gpuarr_status gpuarr_plan_init(gpuarr_plan *plan, gpuarr_context *ctx, int count,
                               gpuarr_node *const *roots)
{
    GPUARR_LIST_INIT(plan->visits);
    GPUARR_LIST_INIT(plan->kernels);
    GPUARR_LIST_INIT(plan->maps);
    GPUARR_TRY(gpuarr_walk_from(&plan->walk, ctx, count, roots));
    if (!GPUARR_LIST_RESERVE(plan->visits, plan->walk.nodes.count))
        return gpuarr_failure();
    while (plan->visits.count < plan->walk.nodes.count)
        plan->visits.items[plan->visits.count++] =
            (gpuarr_visit){.kernel = -1, .reader = -1, .counted_for = -1};
    for (int i = 0; i < count; i++)
        gpuarr_plan_visit(plan, roots[i])->is_root = true;

    for (int i = plan->visits.count - 1; i >= 0; i--) {
        gpuarr_node *node = plan->walk.nodes.items[i];
        if (gpuarr_node_is_stored(node) || node->kind == GPUARR_NODE_INDEX)
            continue;
        /* An attempt to fuse may use up maps, and storing then needs more. */
        if (!GPUARR_LIST_RESERVE(plan->kernels, 1) || !GPUARR_LIST_RESERVE(plan->maps, 2 * 3))
            return gpuarr_failure();
        if (!fuse(plan, node) && !fuse_product(plan, node))
            store(plan, node);
    }
    return GPUARR_OK;
}

void gpuarr_plan_free(gpuarr_plan *plan)
{
    GPUARR_LIST_FREE(plan->walk.nodes);
    GPUARR_LIST_FREE(plan->visits);
    GPUARR_LIST_FREE(plan->kernels);
    GPUARR_LIST_FREE(plan->maps);
}
