/* Seeded random expression graphs against the reference: views of pending results, broadcasts,
 * casts, shared nodes, reductions in the middle, early frees, and evaluations along the way.
 *
 * Only exact results become operands, so every value is checked to the bit or to one operation's
 * error. A failure prints its seed. GPUARR_TEST_SEED=N starts from seed N. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/harness.h"

enum {
    MOST_NODES = 160,
    MOST_ELEMENTS = 6000,
    MOST_RANK = 5
};

typedef struct graph {
    test_rig *rig;
    bool frugal; /* with evaluations, since each builds kernels */
    extents shape;
    int count;
    const twin *nodes[MOST_NODES]; /* those that can be operands */
} graph;

static int64_t pick(graph *g, int64_t low, int64_t high)
{
    return test_random_int(&g->rig->random, low, high);
}

static bool one_in(graph *g, int odds)
{
    return pick(g, 1, odds) == 1;
}

static gpuarr_dtype any_type(graph *g)
{
    return one_in(g, 3) ? GPUARR_F32 : (gpuarr_dtype)pick(g, 0, ALL_DTYPES - 1);
}

/* Mostly a recent one, so that chains grow deep. */
static const twin *any_node(graph *g)
{
    const int64_t back = pick(g, 1, one_in(g, 4) || g->count < 3 ? g->count : 3);
    return g->nodes[g->count - back];
}

static int64_t size_of(const extents *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        size *= shape->of[axis];
    return size;
}

/* An array that broadcasts to `shape`. */
static const twin *new_source(graph *g, extents shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        shape.of[axis] = one_in(g, 5) ? 1 : shape.of[axis];
    const gpuarr_dtype dtype = any_type(g);
    if (shape.rank == 0 || one_in(g, 12))
        return twin_full(g->rig, dtype, (int)pick(g, 0, 5), shape.rank, shape.of);
    if (number_types[dtype].largest > 2 * size_of(&shape) + 18 && one_in(g, 6)) {
        const int64_t start = pick(g, -9, 9) + (is_unsigned(dtype) ? size_of(&shape) + 9 : 0);
        const int64_t step = one_in(g, 2) ? 1 : is_unsigned(dtype) ? -1 : -2;
        return twin_reshape(twin_arange(g->rig, dtype, start, step, size_of(&shape)), shape.rank,
                            shape.of);
    }
    const number_mix mix = one_in(g, 6) ? (number_mix)pick(g, MIX_WIDE, MIX_HOLES) : MIX_SMALL;
    return twin_laid_out(g->rig, dtype, mix, (layout)pick(g, 0, LAYOUTS - 1), &shape);
}

/* An operand that broadcasts with `shape`, which it widens. */
static const twin *partner(graph *g, extents *shape)
{
    if (one_in(g, 5))
        return one_in(g, 2) ? twin_scalar(g->rig, GPUARR_I64, pick(g, 0, 4))
                            : twin_scalar(g->rig, GPUARR_F64, (number)pick(g, -6, 6) - 0.25L);
    for (int tries = 0; tries < 4; tries++) {
        const twin *node = any_node(g);
        extents both = *shape;
        if (extents_broadcast(&both, &node->shape) && size_of(&both) <= MOST_ELEMENTS) {
            *shape = both;
            return node;
        }
    }
    return new_source(g, *shape);
}

static const twin *grow_operation(graph *g, const twin *node)
{
    const operation *op = &operations[pick(g, 0, operation_count - 1)];
    const twin *operands[3] = {0};
    const int64_t place = pick(g, 0, op->arity - 1);
    extents shape = node->shape;
    for (int i = 0; i < op->arity; i++)
        operands[i] = i == place ? node : partner(g, &shape);
    return operation_takes(op, operands) ? twin_apply(op, operands) : NULL;
}

static const twin *grow_cast(graph *g, const twin *node)
{
    return twin_cast(node, any_type(g));
}

static const twin *grow_part(graph *g, const twin *node)
{
    if (is_complex(node->dtype) || one_in(g, 4))
        return twin_part(node, one_in(g, 2));
    const twin *other = new_source(g, node->shape);
    return is_complex(other->dtype) ? NULL : twin_complex(node, other);
}

static int64_t any_bound(graph *g, int64_t extent)
{
    return one_in(g, 8) ? pick(g, -extent - 1, extent + 1) : GPUARR_NONE;
}

static const twin *grow_slice(graph *g, const twin *node)
{
    if (node->shape.rank == 0)
        return NULL;
    const int axis = (int)pick(g, 0, node->shape.rank - 1);
    const int64_t extent = node->shape.of[axis];
    if (extent > 0 && one_in(g, 5))
        return twin_index(node, axis, pick(g, -extent, extent - 1));
    const int64_t start = one_in(g, 3) ? 1 : any_bound(g, extent);
    const int64_t stop = any_bound(g, extent);
    const int64_t step = one_in(g, 4) ? pick(g, 2, 3) : 1;
    return twin_slice(node, axis, start, stop, one_in(g, 2) ? step : -step);
}

static const twin *grow_permutation(graph *g, const twin *node)
{
    int axes[GPUARR_MAX_DIMS] = {0};
    for (int axis = 0; axis < node->shape.rank; axis++) {
        const int64_t other = pick(g, 0, axis);
        axes[axis] = axes[other];
        axes[other] = axis;
    }
    return twin_permute(node, axes);
}

/* Deals the prime factors of the size out to new axes. */
static const twin *grow_reshape(graph *g, const twin *node)
{
    extents shape = {(int)pick(g, 1, 4), {node->size > 0, 1, 1, 1}};
    for (int64_t left = node->size, factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor)
            shape.of[pick(g, 0, shape.rank - 1)] *= factor;
    return twin_reshape(node, shape.rank, shape.of);
}

static const twin *grow_broadcast(graph *g, const twin *node)
{
    extents shape = {node->shape.rank + 1, {pick(g, 1, 3)}};
    for (int axis = 0; axis < node->shape.rank; axis++)
        shape.of[axis + 1] = node->shape.of[axis] == 1 ? pick(g, 1, 4) : node->shape.of[axis];
    return shape.rank <= MOST_RANK && size_of(&shape) <= MOST_ELEMENTS
               ? twin_broadcast(node, &shape)
               : NULL;
}

/* Whether sums, squares and products of a few of the values stay far from the type's ends. */
static bool is_tame(const twin *node)
{
    for (int64_t i = 0; number_types[node->dtype].kind >= REALS && i < node->size; i++) {
        const number magnitude = fabsl(node->values[i]) + (node->imag ? fabsl(node->imag[i]) : 0);
        if (isnormal(magnitude) && (magnitude < 1e-6L || magnitude > 1e6L))
            return false;
    }
    return true;
}

static const twin *grow_reduction(graph *g, const twin *node)
{
    const reduction *op = &reductions[pick(g, 0, reduction_count - 1)];
    reach over = {.axes = EVERY_AXIS};
    if (!one_in(g, 6)) {
        over.axes = (uint32_t)pick(g, 0, (1 << node->shape.rank) - 1);
        over.keepdims = one_in(g, 2);
        over.ddof = pick(g, 0, 1);
    }
    const bool overflows =
        op->of_all == gpuarr_prod && number_types[node->dtype].kind >= REALS && node->size > 6;
    return reduction_takes(op, node, over) && is_tame(node) && !overflows
               ? twin_reduce(op, node, over)
               : NULL;
}

static void grow(graph *g)
{
    static const twin *(*const ways[])(graph *, const twin *) = {
        grow_operation, grow_operation, grow_operation, grow_operation,
        grow_operation, grow_operation, grow_operation, grow_operation,
        grow_cast,      grow_slice,     grow_slice,     grow_permutation,
        grow_reshape,   grow_broadcast, grow_reduction, grow_part,
    };
    const twin *from = any_node(g);
    const twin *node =
        one_in(g, 12) ? new_source(g, g->shape) : ways[pick(g, 0, COUNT_OF(ways) - 1)](g, from);
    if (!node)
        return;
    if (node->slack || node->size == 0) {
        if (!g->frugal)
            rig_expect(g->rig, node);
        return;
    }
    g->nodes[g->count++] = node;
}

static bool is_among(const twin *node, int count, const twin *const *list)
{
    for (int i = 0; i < count; i++)
        if (list[i] == node)
            return true;
    return false;
}

/* Frees handles that pending results may depend on, so that their storage can be reused. */
static void forget(graph *g, int keep)
{
    while (g->count > keep) {
        g->count--;
        for (int64_t i = pick(g, 0, g->count - 1); i < g->count; i++)
            g->nodes[i] = g->nodes[i + 1];
    }
    test_rig *rig = g->rig;
    for (twin *node = rig->newest; node; node = node->older) {
        if (!is_among(node, g->count, g->nodes) &&
            !is_among(node, rig->expected_count, rig->expected)) {
            gpuarr_free(node->array);
            node->array = NULL;
        }
    }
}

/* Changes where work runs, whether memory is shared, and how much of it the device has. */
static void move(graph *g)
{
    gpuarr_context *ctx = g->rig->ctx;
    assert_ok(gpuarr_set_policy(ctx, one_in(g, 2) ? GPUARR_POLICY_AUTO : GPUARR_POLICY_HOST));
    assert_ok(gpuarr_set_zero_copy(ctx, one_in(g, 2)));
    assert_ok(gpuarr_set_memory_limit(ctx, one_in(g, 2) ? 0 : pick(g, 4, 64) << 10));
}

static void try_graph(test_rig *rig, uint64_t seed, bool moving)
{
    graph g = {.rig = rig, .frugal = test_is_device(rig->backend) || moving};
    rig->random.state = seed;
    snprintf(rig->note, sizeof rig->note, ", seed %llu", (unsigned long long)seed);
    g.shape.rank = (int)pick(&g, 1, 4);
    for (int axis = 0; axis < g.shape.rank; axis++)
        g.shape.of[axis] = pick(&g, 2, g.shape.rank > 2 ? 8 : 70);
    g.nodes[g.count++] = twin_random(rig, any_type(&g), MIX_SMALL, g.shape.rank, g.shape.of);

    const int64_t steps = g.frugal ? 30 : pick(&g, 3, one_in(&g, 8) ? MOST_NODES - 1 : 40);
    for (int64_t step = 0; step < steps; step++) {
        grow(&g);
        if (one_in(&g, 3))
            forget(&g, one_in(&g, 8) ? (int)pick(&g, 1, 3) : MOST_NODES);
        if (moving)
            move(&g);
        if (one_in(&g, moving ? 5 : 15))
            twin_check(any_node(&g));
    }
    rig_expect(rig, g.nodes[g.count - 1]);
    for (int i = 0; i < (g.frugal ? 1 : 4); i++)
        rig_expect(rig, any_node(&g));
    rig_check(rig);
    /* What was stored or reused on the way must not have changed any other node. */
    for (int i = 0; !g.frugal && i < g.count; i++)
        twin_check(g.nodes[i]);
    rig_clear(rig);
}

static uint64_t first_seed(void)
{
    const char *text = getenv("GPUARR_TEST_SEED");
    return text ? strtoull(text, NULL, 0) : 0;
}

START_TEST(random_graphs)
{
    test_rig *rig = rig_open((test_backend)_i, 0);
    const int quick = test_is_device(rig->backend) ? 5 : 1000;
    const int count = test_full() ? 12 * quick : quick;
    for (int i = 0; i < count; i++)
        try_graph(rig, first_seed() + (uint64_t)(i * TEST_BACKENDS + _i), false);
    rig_close(rig);
}
END_TEST

/* Inputs are now on the host, now on the device, now in both places. */
START_TEST(graphs_that_move_between_host_and_device)
{
    test_rig *rig = rig_open(TEST_GPU_SHAPE, 0);
    assert_ok(gpuarr_configure(rig->ctx, "threshold", "1"));
    for (int i = 0; i < (test_full() ? 40 : 4); i++)
        try_graph(rig, first_seed() + (uint64_t)i, true);
    ck_assert_int_gt(test_delta(&rig->opened, "device_launches"), 0);
    ck_assert_int_gt(test_delta(&rig->opened, "host_launches"), 0);
    gpuarr_context_free(rig->ctx);
    free(rig);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("graphs");
    tcase_add_loop_test(test_case(suite, "host"), random_graphs, 0, TEST_CPU_SHAPE);
    TCase *device = test_case(suite, "device");
    tcase_add_loop_test(device, random_graphs, TEST_CPU_SHAPE, TEST_BACKENDS);
    tcase_add_test(device, graphs_that_move_between_host_and_device);
    return suite;
}
