/* What the kernels of decompositions share. The library defines the types `real` and `real4`,
 * EPSILON, and the constants of ir/decomposition.h. The kernels suit any GROUP that is a power of
 * two. */

/* Every kernel's first parameters. `ledger` may be NULL. */
#define COMMON ulong groups, global uint *ledger, long entry

/* Shares out the numbers below `count` among the work-group. */
#define EACH(i, count) for (int i = get_local_id(0); i < (count); i += GROUP)

/* A GPU keeps an array in registers, and has several loads in flight, only if loops are unrolled.
 * PoCL gains nothing by that, and takes seconds over it. */
#if GROUP == 1 || defined POCL_DEVICE_ADDRESS_BITS
#define UNROLLED_FOR for
#else
#define UNROLLED_FOR _Pragma("unroll") for
#endif

/* As EACH, for a constant `count`. */
#define EACH_UNROLLED(i, count)                                                \
    UNROLLED_FOR (int i##_first = 0, i = get_local_id(0); i##_first < (count); \
                  i##_first += GROUP, i += GROUP)                              \
        if ((count) % GROUP == 0 || i < (count))

/* Notes a flaw in a gpuarr_flaws. */
INLINE void report(global uint *ledger, long entry, int flaw, long place)
{
    if (!ledger)
        return;
    atomic_or(ledger + 4 * entry, 1);
    atomic_max(ledger + 4 * entry + 1 + flaw, ~(uint)min(place, (long)UINT_MAX - 1));
}

/* For a pass over lines of elements. Each line is cut into `pieces` of `share` elements, and each
 * piece goes to a team of neighbouring work-items, whose size is a power of two. */
#define TEAMS long lines, long pieces, long share, long team_size
#define MY_TEAM join_team(lines, pieces, share, team_size)

typedef struct team {
    long line, piece;
    long first, end; /* of this work-item's elements, if the line is long enough */
    int lane, size;
    bool is_idle; /* it is past the last line, and has no elements */
} team;

INLINE team join_team(TEAMS)
{
    const int size = team_size, lane = get_local_id(0) & (size - 1);
    const long task = (group_index() * GROUP + get_local_id(0)) >> popcount(size - 1);
    const long line = pieces == 1 ? task : task / pieces, piece = task - line * pieces;
    const bool is_idle = line >= lines;
    const team t = {is_idle ? 0 : line,
                    piece,
                    piece * share + lane,
                    is_idle ? 0 : (piece + 1) * share,
                    lane,
                    size,
                    is_idle};
    return t;
}

/* Over a work-item's share of its team's piece of a line, or of the whole line. */
#define EACH_IN_PIECE(i, t, length) \
    for (long i = (t).first; i < min((t).end, (long)(length)); i += (t).size)
#define EACH_IN_LINE(i, t, length) \
    for (long i = (t).lane; i < ((t).is_idle ? 0 : (length)); i += (t).size)

/* Defines a function that gives every member what `merge` makes of the team's values. The whole
 * group must call it. `slots` has room for GROUP. */
#define TEAM_REDUCTION(name, type, merge)                        \
    INLINE type name(local type *slots, team t, type value)      \
    {                                                            \
        const int id = get_local_id(0);                          \
        slots[id] = value;                                       \
        meet();                                                  \
        for (int apart = t.size / 2; apart > 0; apart /= 2) {    \
            if (t.lane < apart)                                  \
                slots[id] = merge(slots[id], slots[id + apart]); \
            meet();                                              \
        }                                                        \
        value = slots[id - t.lane];                              \
        meet();                                                  \
        return value;                                            \
    }

#define PLUS(a, b) ((a) + (b))
TEAM_REDUCTION(team_sum, real, PLUS)
TEAM_REDUCTION(team_most, real, fmax)
TEAM_REDUCTION(team_count, int, PLUS)
TEAM_REDUCTION(team_least, int, min)
