/* NumPy 2's rules for the shape and the type of an element-wise result. */
#include "ops/map.h"

#include <math.h>

#include "graph/record.h"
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

/* Python has one type of integer, of which uint64 stands for the values beyond int64. */
static gpuarr_dtype promote_weaks(gpuarr_dtype a, gpuarr_dtype b)
{
    if (gpuarr_is_integer(a) && gpuarr_is_integer(b))
        return a == GPUARR_U64 ? a : b;
    return gpuarr_promote(a, b);
}

/* The operands' common type. Sets map->weak if all of them are weak. */
static gpuarr_dtype common_dtype(gpuarr_map_call *map)
{
    const gpuarr_op_info *info = &gpuarr_ops[map->op];
    /* hypot of int8 and uint8 is float16, which holds each, though not their common type. */
    const bool lifts =
        (info->rule == GPUARR_RULE_REAL && info->arity == 2) || info->rule == GPUARR_RULE_PAIR;
    gpuarr_dtype strong = GPUARR_BOOL;
    gpuarr_dtype weak = GPUARR_BOOL;
    /* Of three, an inexact one goes first: float16 holds int8 and uint8, but not int16. */
    if (info->arity == 3 && !map->operands[2]->weak && gpuarr_is_inexact(map->operands[2]->dtype))
        strong = map->operands[2]->dtype;
    map->weak = true;
    for (int i = info->rule == GPUARR_RULE_CHOICE; i < info->arity; i++) {
        const gpuarr_dtype dtype = map->operands[i]->dtype;
        map->weak &= map->operands[i]->weak;
        if (map->operands[i]->weak)
            weak = promote_weaks(weak, dtype);
        else if (strong == GPUARR_BOOL || strong == dtype)
            strong = dtype;
        else if (lifts)
            strong = gpuarr_promote(gpuarr_lift(strong, GPUARR_KIND_FLOAT), dtype);
        else
            strong = gpuarr_promote(strong, dtype);
    }
    return weak == GPUARR_BOOL ? strong : gpuarr_promote_weak(strong, weak);
}

static gpuarr_value fold(const gpuarr_map_call *map, gpuarr_dtype working)
{
    gpuarr_value values[3] = {0};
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
    if (is_logic || gpuarr_is_inexact(common))
        return common;
    const gpuarr_dtype integer = common == GPUARR_U64 ? GPUARR_U64 : GPUARR_I64;
    if (gpuarr_ops[map->op].rule == GPUARR_RULE_TEST || !gpuarr_op_form(map->op, GPUARR_F64))
        return integer;
    for (int i = 0; i < gpuarr_ops[map->op].arity; i++)
        if (!gpuarr_value_fits(map->operands[i]->value, map->operands[i]->dtype, integer))
            return GPUARR_F64;
    const double real = fold(map, GPUARR_F64).f64;
    const double whole = gpuarr_op_form(map->op, integer)
                             ? gpuarr_value_cast(fold(map, integer), integer, GPUARR_F64).f64
                             : real;
    const bool is_inverse = map->op == GPUARR_OP_POW && map->operands[1]->dtype == GPUARR_I64 &&
                            map->operands[1]->value.i64 < 0;
    const bool wraps = fabs(real - whole) > 0x1p62 && map->op != GPUARR_OP_FLOOR_DIVIDE &&
                       map->op != GPUARR_OP_REMAINDER;
    return is_inverse || wraps ? GPUARR_F64 : integer;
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
        map->working = gpuarr_promote(map->working, operand->dtype);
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

gpuarr_node *gpuarr_map_cast(gpuarr_node *node, gpuarr_dtype dtype)
{
    if (!node || node->dtype == dtype)
        return node;
    gpuarr_node *cast = NULL;
    if (gpuarr_check_shape("a cast", dtype, node->rank, node->shape) == GPUARR_OK)
        cast = node->kind == GPUARR_NODE_CONSTANT
                   ? gpuarr_node_constant(node->ctx,
                                          gpuarr_value_cast(node->value, node->dtype, dtype), dtype,
                                          node->rank, node->shape)
                   : gpuarr_node_cast(node->ctx, node, dtype);
    gpuarr_node_release(node);
    return cast;
}

static gpuarr_node *plain_node(const gpuarr_map_call *map)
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
    return gpuarr_reported(node, GPUARR_EVENT_NODE, NULL, NULL, 0);
}

/* The operation in float32, between the roundings of its operands and of its result. */
static gpuarr_node *rounded_node(const gpuarr_map_call *map)
{
    const int arity = gpuarr_ops[map->op].arity;
    gpuarr_map_call wide = *map;
    wide.working = GPUARR_F32;
    bool has_all = gpuarr_check_shape("the result", gpuarr_op_result_dtype(map->op, GPUARR_F32),
                                      map->rank, map->shape) == GPUARR_OK;
    for (int i = 0; i < arity; i++) {
        gpuarr_node *operand = gpuarr_node_retain(map->operands[i]);
        const bool rounds = gpuarr_op_operand_dtype(map->op, GPUARR_F16, i) == GPUARR_F16 &&
                            gpuarr_promote(operand->dtype, GPUARR_F16) != GPUARR_F16;
        wide.operands[i] = rounds ? gpuarr_map_cast(operand, GPUARR_F16) : operand;
        has_all &= wide.operands[i] != NULL;
    }
    gpuarr_node *node = has_all ? plain_node(&wide) : NULL;
    for (int i = 0; i < arity; i++)
        gpuarr_node_release(wide.operands[i]);
    return gpuarr_map_cast(node, gpuarr_op_result_dtype(map->op, GPUARR_F16));
}

gpuarr_node *gpuarr_map_node(const gpuarr_map_call *map)
{
    return map->working == GPUARR_F16 && map->op != GPUARR_OP_CAST ? rounded_node(map)
                                                                   : plain_node(map);
}

gpuarr *gpuarr_map_result(const char *operation, gpuarr_op op, bool is_operator,
                          const gpuarr *const *operands)
{
    gpuarr_map_call map;
    if (gpuarr_map_init(&map, operation, op, is_operator, operands) != GPUARR_OK)
        return NULL;
    return gpuarr_result(operation, gpuarr_map_node(&map));
}

gpuarr_map_call gpuarr_map_over(const gpuarr_node *node, gpuarr_dtype working)
{
    gpuarr_map_call like = {.ctx = node->ctx, .working = working, .rank = node->rank};
    for (int axis = 0; axis < node->rank; axis++)
        like.shape[axis] = node->shape[axis];
    return like;
}

gpuarr_node *gpuarr_map_part(gpuarr_node *node, bool imaginary)
{
    if (!imaginary)
        return gpuarr_map_cast(gpuarr_node_retain(node), gpuarr_part_dtype(node->dtype));
    if (!gpuarr_is_complex(node->dtype))
        return gpuarr_node_constant(node->ctx, (gpuarr_value){0}, node->dtype, node->rank,
                                    node->shape);
    const gpuarr_map_call like = gpuarr_map_over(node, node->dtype);
    return gpuarr_map_like(&like, GPUARR_OP_IMAG, gpuarr_node_retain(node), NULL);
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
