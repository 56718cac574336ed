/* What the kernels that index share: finding where a point of the space lies, and reporting an
 * index that is out of range. lib/ir/indexing.h has the terms. The library defines
 *
 *     pos             an unsigned type that holds any position. Negative strides wrap round
 *     element         the type of the array's elements
 *     RANK, INDEXERS  how many axes the space has, and how many arrays of indices there are
 *     EACH_INDEXER    applies a macro to each of those: its number, its type, and whether it wraps
 *     NUMBERS         the parameters that fill a `space`, and NUMBER_NAMES their names
 *     BINS            whether it is a histogram, and then `edge` is the type of the edges
 *     guesser         the floating-point type in which a sample's bin is guessed */

typedef struct {
    pos offset, strides[RANK];
} walk;

typedef struct {
    pos lines, turns, lanes;
    pos shape[RANK];
    walk array, values;
    struct {
        pos extent, stride;
        walk walk;
    } indexers[INDEXERS];
} space;

#define INDEX_FIELD(k, type, wraps) global const type *indices##k;
#define INDEX_PARAMETER(k, type, wraps) global const type *restrict indices##k,
#define INDEX_NAME(k, type, wraps) indices##k,

/* All that touches one is inlined and unrolled, so it never has to be in memory. */
typedef struct {
    EACH_INDEXER(INDEX_FIELD)
    global const edge *edges;
    volatile global uint *finding;
    space s;
} request;

#define REQUEST_PARAMETERS        \
    EACH_INDEXER(INDEX_PARAMETER) \
    global const edge *restrict edges, global uint *ledger, uint entry, NUMBERS
#define REQUEST                                             \
    {                                                       \
        EACH_INDEXER(INDEX_NAME) edges, ledger + 4 * entry, \
        {                                                   \
            NUMBER_NAMES                                    \
        }                                                   \
    }

typedef struct {
    pos array, values; /* its positions */
    pos key;           /* its indices as one number, counted from the start */
    bool is_good;
    uint indexer; /* the first with an index out of range, if it is not good, */
    ulong index;  /* and that index */
} spot;

INLINE pos position(const walk *w, const pos *at)
{
    pos sum = w->offset;
#pragma unroll
    for (int axis = 0; axis < RANK; axis++)
        sum += at[axis] * w->strides[axis];
    return sum;
}

#if BINS
/* A bin holds its left edge, and the last its right edge too. A guess that suits even bins comes
 * before the search. Gives `bins` for a sample that is in none. */
INLINE pos bin_of(edge x, global const edge *edges, pos bins)
{
    const edge left = edges[0], right = edges[bins];
    if (!(x >= left && x <= right))
        return bins;
    const float guess = ((guesser)x - (guesser)left) * (bins / ((guesser)right - (guesser)left));
    pos bin = guess < bins ? min((pos)guess, bins - 1) : bins - 1;
    if (x >= edges[bin] && x < edges[bin + 1])
        return bin;
    bin = 0;
    for (pos span = bins; span > 1; span -= span / 2)
        bin += edges[bin + span / 2] <= x ? span / 2 : 0;
    return bin;
}
#define FROM_START(index, extent, wraps) bin_of(index, r->edges, extent)
#else
#define FROM_START(index, extent, wraps) ((ulong)(index) + ((index) < 0 ? (extent) * (wraps) : 0))
#endif

INLINE spot locate(const request *r, pos point)
{
    pos at[RANK];
#pragma unroll
    for (int axis = RANK - 1; axis > 0; axis--) {
        const pos rest = point / r->s.shape[axis];
        at[axis] = point - rest * r->s.shape[axis];
        point = rest;
    }
    at[0] = point;

    spot found = {position(&r->s.array, at), position(&r->s.values, at), 0, true, 0, 0};
#define FOLLOW(k, type, wraps)                                                  \
    {                                                                           \
        const pos extent = r->s.indexers[k].extent;                             \
        const type given = r->indices##k[position(&r->s.indexers[k].walk, at)]; \
        const ulong index = FROM_START(given, extent, wraps);                   \
        found.array += (pos)index * r->s.indexers[k].stride;                    \
        found.key = found.key * extent + (pos)index;                            \
        found.indexer = found.is_good ? k : found.indexer;                      \
        found.index = found.is_good && !BINS ? (ulong)given : found.index;      \
        found.is_good &= index < extent;                                        \
    }
    EACH_INDEXER(FOLLOW)
    return found;
}

INLINE pos size_of(const request *r)
{
    return r->s.lines * r->s.turns * r->s.lanes;
}

#define NO_STRAY ((pos)-1)

/* Keeps track of the first point at which a work-item has met an index out of range. */
INLINE void watch(pos *stray, spot found, pos point)
{
    *stray = found.is_good || BINS ? *stray : min(*stray, point);
}

/* Leaves the first such index of the whole launch in the ledger, with 32-bit atomics and no lock.
 * The first word settles which block of points is the earliest; blocks are single points, unless
 * there are 2^31. Whoever improves on it writes down that block's first stray, and does so again if
 * the word has changed meanwhile. So the last to write has the winner's. */
INLINE void report(const request *r, pos stray)
{
    if (stray == NO_STRAY)
        return;
    const pos block = size_of(r) / INT_MAX + 1;
    uint written = 0, best = ~(uint)(stray / block);
    if (atomic_max(r->finding, best) >= best)
        return;
    while (written != best) {
        pos point = (pos)~best * block;
        spot found = locate(r, point);
        while (found.is_good)
            found = locate(r, ++point);
        atomic_xchg(r->finding + 1, found.indexer);
        atomic_xchg(r->finding + 2, (uint)found.index);
        atomic_xchg(r->finding + 3, (uint)(found.index >> 32));
        write_mem_fence(CLK_GLOBAL_MEM_FENCE);
        written = best;
        best = atomic_or(r->finding, 0);
    }
}

/* The first of the BATCH tasks of a work-item. They are GROUP apart, so that a GPU's neighbouring
 * work-items have neighbouring ones. A CPU's group is one work-item, which thus has a long run. */
INLINE pos first_task(void)
{
    return (pos)group_index() * (GROUP * BATCH) + (pos)get_local_id(0);
}
