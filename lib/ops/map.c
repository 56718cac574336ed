/* NumPy 2's rules for the shape and the type of an element-wise result. */
#include "ops/map.h"

#include <math.h>

#include "host/host.h"

static gpuarr_status broadcast(gpuarr_map_call *map, const char *operation)
{
    const gpuarr_node *first = map->operands[0];
    map->rank = first->rank;
    for (int axis = 0; axis < first->rank; axis++)
        map->shape[axis] = first->shape[axis];
    for (int i = 1; i < gpuarr_ops[map->op].arity; i++) {
        if (gpuarr_shape_broadcast(&map->rank, map->shape, map->operands[i]->rank,
                                   map->operands[i]->shape))
            continue;
        if (map->operands[2] == first)
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: shapes %s and %s do not broadcast",
                               operation, GPUARR_SHAPE_OF(first),
                               GPUARR_SHAPE_OF(map->operands[1]));
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "%s: shapes %s, %s and %s do not broadcast",
                           operation, GPUARR_SHAPE_OF(first), GPUARR_SHAPE_OF(map->operands[1]),
                           GPUARR_SHAPE_OF(map->operands[2]));
    }
    return gpuarr_check_shape(operation, gpuarr_op_result_dtype(map->op, map->working), map->rank,
                              map->shape);
}

/* The operands' common type. Sets map->weak if all of them are weak. */
static gpuarr_dtype common_dtype(gpuarr_map_call *map)
{
    gpuarr_dtype strong = GPUARR_BOOL;
    gpuarr_dtype weak = GPUARR_BOOL;
    map->weak = true;
    for (int i = gpuarr_ops[map->op].rule == GPUARR_RULE_CHOICE; i < gpuarr_ops[map->op].arity;
         i++) {
        const gpuarr_node *operand = map->operands[i];
        gpuarr_dtype *side = operand->weak ? &weak : &strong;
        *side = *side == GPUARR_BOOL ? operand->dtype : gpuarr_promote(*side, operand->dtype);
        map->weak &= operand->weak;
    }
    return weak == GPUARR_BOOL ? strong : gpuarr_promote_weak(strong, weak);
}

static gpuarr_value fold(const gpuarr_map_call *map, gpuarr_dtype working)
{
    gpuarr_value values[3] = {{0}};
    for (int i = 0; i < gpuarr_ops[map->op].arity; i++)
        values[i] = gpuarr_value_cast(map->operands[i]->value, map->operands[i]->dtype,
                                      gpuarr_op_operand_dtype(map->op, working, i));
    return map->op == GPUARR_OP_CAST ? values[0] : gpuarr_host_apply(map->op, working, values);
}

/* Python's own arithmetic: True + True is 2, 2 ** -1 is 0.5, and 10 ** 20 does not wrap around. */
static gpuarr_dtype python_dtype(const gpuarr_map_call *map, gpuarr_dtype common)
{
    const bool is_logic =
        map->op == GPUARR_OP_AND || map->op == GPUARR_OP_OR || map->op == GPUARR_OP_XOR;
    if (is_logic || gpuarr_is_float(common))
        return common;
    if (gpuarr_ops[map->op].rule == GPUARR_RULE_TEST || !gpuarr_op_form(map->op, GPUARR_F64))
        return GPUARR_I64;
    const double real = fold(map, GPUARR_F64).f64;
    const double whole =
        gpuarr_op_form(map->op, GPUARR_I64) ? (double)fold(map, GPUARR_I64).i64 : real;
    const bool is_inverse = map->op == GPUARR_OP_POW && map->operands[1]->dtype == GPUARR_I64 &&
                            map->operands[1]->value.i64 < 0;
    const bool wraps = fabs(real - whole) > 0x1p62 && map->op != GPUARR_OP_FLOOR_DIVIDE &&
                       map->op != GPUARR_OP_REMAINDER;
    return is_inverse || wraps ? GPUARR_F64 : GPUARR_I64;
}

/* A weak integer must fit the type that it is used in. It can be compared with any integer. */
static gpuarr_status check_weak(gpuarr_map_call *map, const char *operation)
{
    for (int i = 0; i < gpuarr_ops[map->op].arity; i++) {
        const gpuarr_node *operand = map->operands[i];
        const gpuarr_dtype dtype = gpuarr_op_operand_dtype(map->op, map->working, i);
        if (!operand->weak || gpuarr_value_fits(operand->value, operand->dtype, dtype))
            continue;
        if (gpuarr_ops[map->op].rule != GPUARR_RULE_TEST)
            return gpuarr_check_fits(operation, operand->value, operand->dtype, dtype);
        map->working = GPUARR_I64;
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_map_init(gpuarr_map_call *map, const char *operation, gpuarr_op op,
                              bool is_operator, const gpuarr *const *operands)
{
    const int arity = gpuarr_ops[op].arity;
    GPUARR_TRY(gpuarr_common_context(operation, arity, operands, &map->ctx));
    map->op = op;
    for (int i = 0; i < 3; i++)
        map->operands[i] = operands[i < arity ? i : 0]->node;
    const gpuarr_dtype common = common_dtype(map);
    map->weak &= is_operator;
    map->working = gpuarr_op_working_dtype(op, map->weak ? python_dtype(map, common) : common);
    if (!gpuarr_op_form(op, map->working))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s: the operation is not defined for %s", operation,
                           gpuarr_dtypes[map->working].name);
    GPUARR_TRY(check_weak(map, operation));
    return broadcast(map, operation);
}

gpuarr_node *gpuarr_map_node(const gpuarr_map_call *map)
{
    const gpuarr_dtype dtype = gpuarr_op_result_dtype(map->op, map->working);
    gpuarr_node *node = gpuarr_node_new(map->ctx, map->ctx ? GPUARR_NODE_MAP : GPUARR_NODE_CONSTANT,
                                        dtype, map->rank, map->shape);
    if (!node)
        return NULL;
    if (!map->ctx) {
        node->value = fold(map, map->working);
        node->weak = map->weak;
        return node;
    }
    node->op = map->op;
    node->working = map->working;
    for (int i = 0; i < gpuarr_ops[map->op].arity; i++)
        gpuarr_node_add_operand(node, map->operands[i]);
    return node;
}

gpuarr_node *gpuarr_map_like(const gpuarr_map_call *like, gpuarr_op op, gpuarr_node *a,
                             gpuarr_node *b)
{
    gpuarr_map_call map = *like;
    map.op = op;
    map.operands[0] = a;
    map.operands[1] = b ? b : a;
    gpuarr_node *node = a && (b || gpuarr_ops[op].arity == 1) ? gpuarr_map_node(&map) : NULL;
    gpuarr_node_release(a);
    gpuarr_node_release(b);
    return node;
}
