/* Rolling and padding. Both lay a few runs of each axis end to end. A block of the result is one
 * run of every axis, and is read straight from the operand, so the whole takes one pass. */
#include <gpuarr.h>
#include <inttypes.h>

#include "base/arith.h"
#include "ops/canvas.h"
#include "ops/compose.h"

enum {
    MOST_BLOCKS = 27 /* in a pass. Each axis multiplies them, so further axes take another */
};

/* `count` indices of the result from `to`, which take the operand's from `from`, by `step`. */
typedef struct run {
    int64_t to, count, from, step;
} run;

/* The runs that make an axis, the longest first. An axis that stays as it is has one, or none. */
typedef struct splice {
    int count;
    run runs[3];
} splice;

static void add_run(splice *s, int64_t count, int64_t from, int64_t step)
{
    if (count == 0)
        return;
    run added = {0, count, from, step};
    for (int i = 0; i < s->count; i++)
        added.to += s->runs[i].count;
    const int place = s->count > 0 && count > s->runs[0].count ? 0 : s->count;
    s->runs[s->count++] = s->runs[0];
    s->runs[place] = added;
}

/* Splices the axes from `first` up to `end`. This takes over the reference. */
static gpuarr_node *splice_axes(gpuarr_node *node, const splice *splices, int first, int end,
                                int blocks)
{
    gpuarr_region to;
    gpuarr_whole_region(&to, node);
    gpuarr_region from = to;
    for (int axis = first; axis < end; axis++)
        for (int i = 0; splices[axis].count > 1 && i < splices[axis].count; i++)
            to.count[axis] = (i > 0 ? to.count[axis] : 0) + splices[axis].runs[i].count;
    gpuarr_node *canvas = gpuarr_canvas(node->ctx, node->dtype, node->rank, to.count);
    for (int block = 0; canvas && block < blocks; block++) {
        for (int axis = first, rest = block; axis < end; axis++) {
            if (splices[axis].count < 2)
                continue;
            const run *r = &splices[axis].runs[rest % splices[axis].count];
            rest /= splices[axis].count;
            to.start[axis] = r->to;
            to.count[axis] = from.count[axis] = r->count;
            from.start[axis] = r->from;
            from.step[axis] = r->step;
        }
        canvas = gpuarr_paint(canvas, &to, gpuarr_region_view(node, &from));
    }
    gpuarr_node_release(node);
    return canvas;
}

static gpuarr *splice_all(const char *operation, const gpuarr *a, const splice *splices)
{
    gpuarr_node *node = gpuarr_node_retain(a->node);
    for (int first = 0, end = 0; node && first < node->rank; first = end) {
        int blocks = 1;
        for (; end < node->rank && blocks * splices[end].count <= MOST_BLOCKS; end++)
            blocks *= (int)gpuarr_most(splices[end].count, 1);
        if (blocks > 1)
            node = splice_axes(node, splices, first, end, blocks);
    }
    return gpuarr_result(operation, node);
}

/* Rolling */

gpuarr *gpuarr_roll_axes(const gpuarr *a, int naxes, const int *axes, const int64_t *shifts)
{
    if (!a)
        return GPUARR_PASS_NULL("roll");
    if (gpuarr_check_axis_list("roll", naxes, axes) != GPUARR_OK)
        return NULL;
    if (naxes > 0 && !shifts)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "roll: the shifts are NULL");
    const gpuarr_node *node = a->node;
    uint64_t moves[GPUARR_MAX_DIMS] = {0};
    for (int i = 0; i < naxes; i++) {
        int axis = axes[i];
        if (gpuarr_check_axis("roll", node, &axis) != GPUARR_OK)
            return NULL;
        const int64_t extent = gpuarr_most(node->shape[axis], 1);
        const int64_t shift = shifts[i] % extent;
        moves[axis] =
            (moves[axis] + (uint64_t)(shift < 0 ? shift + extent : shift)) % (uint64_t)extent;
    }
    splice splices[GPUARR_MAX_DIMS] = {0};
    for (int axis = 0; axis < node->rank; axis++) {
        const int64_t kept = node->shape[axis] - (int64_t)moves[axis];
        add_run(&splices[axis], (int64_t)moves[axis], kept, 1);
        add_run(&splices[axis], kept, 0, 1);
    }
    return splice_all("roll", a, splices);
}

gpuarr *gpuarr_roll(const gpuarr *a, int64_t shift)
{
    gpuarr_scope *scope = gpuarr_compose_begin("roll", 1, &a);
    if (!scope)
        return NULL;
    const gpuarr *rolled = gpuarr_roll_axes(gpuarr_flat(a), 1, (const int[]){0}, &shift);
    return gpuarr_compose_end("roll", scope,
                              gpuarr_reshape(rolled, gpuarr_ndim(a), gpuarr_shape(a)));
}

/* Padding */

/* Checks the widths, and finds the shape of the result. */
static gpuarr_status measure(const gpuarr_node *node, int naxes, const int64_t *before,
                             const int64_t *after, int64_t *shape)
{
    if (naxes < 0 || naxes > node->rank)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "pad: shape %s does not have %d axes",
                           GPUARR_SHAPE_OF(node), naxes);
    if (naxes > 0 && (!before || !after))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "pad: the widths are NULL");
    for (int axis = 0; axis < node->rank; axis++) {
        shape[axis] = node->shape[axis];
        if (axis >= naxes)
            continue;
        const bool is_negative = before[axis] < 0 || after[axis] < 0;
        if (is_negative || __builtin_add_overflow(shape[axis], before[axis], &shape[axis]) ||
            __builtin_add_overflow(shape[axis], after[axis], &shape[axis]))
            return GPUARR_FAIL(is_negative ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                               "pad: the widths on axis %d, %" PRId64 " and %" PRId64 ", %s", axis,
                               before[axis], after[axis],
                               is_negative ? "must not be negative" : "overflow 63 bits");
    }
    return gpuarr_check_shape("pad", node->dtype, node->rank, shape);
}

static gpuarr *pad_constant(const gpuarr *a, int naxes, const int64_t *before, const int64_t *after,
                            const gpuarr *value)
{
    gpuarr_node *node = a->node;
    int64_t shape[GPUARR_MAX_DIMS] = {0};
    if (!value || measure(node, naxes, before, after, shape) != GPUARR_OK)
        return NULL;
    if (value->node->size != 1)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "pad: expected one value, not shape %s",
                                GPUARR_SHAPE_OF(value->node));
    gpuarr_node *filling = gpuarr_filling("pad", value->node, node, shape);
    if (!filling)
        return NULL;
    const gpuarr *ground = gpuarr_as(gpuarr_result("pad", filling), node->dtype);
    gpuarr_region inside;
    gpuarr_whole_region(&inside, node);
    for (int axis = 0; axis < naxes; axis++)
        inside.start[axis] = before[axis];
    return ground ? gpuarr_result("pad", gpuarr_node_place(ground->node, &inside, node, false))
                  : NULL;
}

gpuarr *gpuarr_pad_constant(const gpuarr *a, int naxes, const int64_t *before, const int64_t *after,
                            const gpuarr *value)
{
    gpuarr_scope *scope = gpuarr_compose_begin("pad", 2, (const gpuarr *[]){a, value});
    if (!scope)
        return NULL;
    return gpuarr_compose_end("pad", scope, pad_constant(a, naxes, before, after, value));
}

/* For widths that one run cannot fill: a stretch of the endless repetition of one period. */
static const gpuarr *pad_periodically(const gpuarr *a, int axis, int64_t before, int64_t total,
                                      gpuarr_pad_mode mode)
{
    const gpuarr *period = a;
    if (mode != GPUARR_PAD_WRAP) {
        const bool skips_ends = mode == GPUARR_PAD_REFLECT;
        const gpuarr *back =
            gpuarr_slice_axis(a, axis, skips_ends ? -2 : -1, skips_ends ? 0 : GPUARR_NONE, -1);
        period = gpuarr_concatenate(2, (const gpuarr *[]){a, back}, axis);
    }
    if (!period)
        return NULL;
    const int64_t length = gpuarr_shape(period)[axis];
    int64_t repeats[GPUARR_MAX_DIMS];
    for (int i = 0; i < gpuarr_ndim(a); i++)
        repeats[i] = i == axis ? gpuarr_div_up(total, length) + 1 : 1;
    const gpuarr *tiled = gpuarr_tile(period, gpuarr_ndim(a), repeats);
    const int64_t start = (length - before % length) % length;
    return tiled ? gpuarr_slice_axis(tiled, axis, start, start + total, 1) : NULL;
}

static void add_borders(splice *s, int64_t extent, int64_t before, int64_t after,
                        gpuarr_pad_mode mode)
{
    const int64_t skip = mode == GPUARR_PAD_REFLECT;
    const int64_t step = mode == GPUARR_PAD_EDGE ? 0 : mode == GPUARR_PAD_WRAP ? 1 : -1;
    add_run(s, before, step == 0 ? 0 : step > 0 ? extent - before : before - 1 + skip, step);
    add_run(s, extent, 0, 1);
    add_run(s, after, step > 0 ? 0 : extent - 1 - skip, step);
}

static const gpuarr *pad(const gpuarr *a, int naxes, const int64_t *before, const int64_t *after,
                         gpuarr_pad_mode mode)
{
    if (mode == GPUARR_PAD_CONSTANT)
        return pad_constant(a, naxes, before, after, gpuarr_scalar_int(0));
    if ((unsigned)mode > GPUARR_PAD_WRAP)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "pad: %d is not a mode", (int)mode);
    const gpuarr_node *node = a->node;
    int64_t shape[GPUARR_MAX_DIMS] = {0};
    if (measure(node, naxes, before, after, shape) != GPUARR_OK)
        return NULL;
    splice splices[GPUARR_MAX_DIMS] = {0};
    for (int axis = 0; a && axis < naxes; axis++) {
        const int64_t extent = node->shape[axis];
        const int64_t widest = gpuarr_most(before[axis], after[axis]);
        if (extent == 0 && widest > 0)
            return GPUARR_FAIL_NULL(
                GPUARR_ERROR_SHAPE,
                "pad: axis %d of shape %s is empty, so only a constant can pad it", axis,
                GPUARR_SHAPE_OF(node));
        const gpuarr_pad_mode own = extent <= 1 ? GPUARR_PAD_EDGE : mode;
        if (own == GPUARR_PAD_EDGE || widest <= extent - (own == GPUARR_PAD_REFLECT))
            add_borders(&splices[axis], extent, before[axis], after[axis], own);
        else
            a = pad_periodically(a, axis, before[axis], shape[axis], own);
    }
    return a ? splice_all("pad", a, splices) : NULL;
}

gpuarr *gpuarr_pad(const gpuarr *a, int naxes, const int64_t *before, const int64_t *after,
                   gpuarr_pad_mode mode)
{
    gpuarr_scope *scope = gpuarr_compose_begin("pad", 1, &a);
    return scope ? gpuarr_compose_end("pad", scope, pad(a, naxes, before, after, mode)) : NULL;
}
