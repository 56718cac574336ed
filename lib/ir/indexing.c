/* Bringing a request to index to its simplest form, which is the same for every back end. */
#include "ir/indexing.h"

#include "base/arith.h"

enum {
    MOST_ACCESSES = 2 + GPUARR_MAX_INDICES,
    WIDEST_ELEMENT = 16
};

typedef enum part {
    LINES,
    TURNS,
    LANES
} part;

typedef struct axis {
    part part;
    int64_t extent;
    int64_t strides[MOST_ACCESSES];
} axis;

static gpuarr_access *access_at(gpuarr_indexing *request, int which)
{
    return which == 0   ? &request->array
           : which == 1 ? &request->values
                        : &request->indexers[which - 2].access;
}

static bool indices_are_still(const gpuarr_indexing *request, int along)
{
    for (int k = 0; k < request->count; k++)
        if (request->indexers[k].access.strides[along] != 0)
            return false;
    return true;
}

/* The result of a take is dense, so its axes have to keep their order. */
static part part_of(const gpuarr_indexing *request, int along)
{
    if (request->kind == GPUARR_INDEXING_TAKE) {
        for (; along < request->rank; along++)
            if (request->shape[along] > 1 && !indices_are_still(request, along))
                return LINES;
        return LANES;
    }
    if (request->array.strides[along] == 0)
        return request->is_distinct ? LINES : TURNS;
    return indices_are_still(request, along) ? LANES : LINES;
}

static bool can_merge(const axis *outer, const axis *inner, int accesses)
{
    for (int i = 0; i < accesses; i++)
        if (outer->strides[i] != inner->strides[i] * inner->extent)
            return false;
    return outer->part == inner->part;
}

static int list_axes(gpuarr_indexing *request, axis *axes)
{
    const int accesses = 2 + request->count;
    int count = 0;
    for (part wanted = LINES; wanted <= LANES; wanted++) {
        for (int along = 0; along < request->rank; along++) {
            if (request->shape[along] == 1 || part_of(request, along) != wanted)
                continue;
            axis next = {wanted, request->shape[along], {0}};
            for (int i = 0; i < accesses; i++)
                next.strides[i] = access_at(request, i)->strides[along];
            if (count > 0 && can_merge(&axes[count - 1], &next, accesses))
                next.extent *= axes[--count].extent;
            axes[count++] = next;
        }
    }
    if (count == 0)
        axes[count++] = (axis){LINES, 1, {0}};
    return count;
}

static void arrange(gpuarr_indexing *request)
{
    axis axes[GPUARR_MAX_AXES];
    request->rank = list_axes(request, axes);
    int64_t sizes[] = {[LINES] = 1, [TURNS] = 1, [LANES] = 1};
    for (int along = 0; along < request->rank; along++) {
        sizes[axes[along].part] *= request->shape[along] = axes[along].extent;
        for (int i = 0; i < 2 + request->count; i++)
            access_at(request, i)->strides[along] = axes[along].strides[i];
    }
    request->lines = sizes[LINES];
    request->turns = sizes[TURNS];
    request->lanes = sizes[LANES];
}

/* Counts the positions of the array and the values in elements `up` / `down` times as many. */
static void rescale(gpuarr_indexing *request, int axes, int64_t up, int64_t down)
{
    for (int i = 0; i < 2; i++) {
        gpuarr_access *access = access_at(request, i);
        access->offset = access->offset * up / down;
        for (int along = 0; along < axes; along++)
            access->strides[along] = access->strides[along] * up / down;
    }
    for (int k = 0; k < request->count; k++)
        request->indexers[k].stride = request->indexers[k].stride * up / down;
    request->element_size = (int)(request->element_size * down / up);
}

static void split_complex(gpuarr_indexing *request)
{
    const int last = request->rank++;
    rescale(request, last, 2, 1);
    request->dtype = gpuarr_part_dtype(request->dtype);
    request->shape[last] = 2;
    for (int i = 0; i < 2 + request->count; i++)
        access_at(request, i)->strides[last] = i < 2;
}

static void widen(gpuarr_indexing *request)
{
    const int last = request->rank - 1;
    if (request->lanes == 1 || request->array.strides[last] != 1 ||
        (request->kind == GPUARR_INDEXING_PUT && request->values.strides[last] != 1))
        return;
    int64_t bits = WIDEST_ELEMENT / request->element_size | request->shape[last] |
                   request->array.offset | request->values.offset;
    for (int along = 0; along < last; along++)
        bits |= request->array.strides[along] | request->values.strides[along];
    for (int k = 0; k < request->count; k++)
        bits |= request->indexers[k].stride;
    const int64_t factor = bits & -bits;
    rescale(request, last, 1, factor);
    request->shape[last] /= factor;
    arrange(request);
}

void gpuarr_indexing_simplify(gpuarr_indexing *request)
{
    const bool adds = request->kind == GPUARR_INDEXING_ADD;
    if (adds && gpuarr_is_complex(request->dtype))
        split_complex(request);
    arrange(request);
    if (!adds)
        widen(request);
}

int64_t gpuarr_indexing_reach(const gpuarr_indexing *request, const gpuarr_access *access)
{
    int64_t last = access->offset;
    for (int along = 0; along < request->rank; along++)
        last += gpuarr_most(access->strides[along], 0) * (request->shape[along] - 1);
    return last;
}
