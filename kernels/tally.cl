/* Many adds, gathered in local memory first. A few groups each take an equal share of the points, a
 * tile at a time, with FLIGHT loads of each kind under way for each work-item. SLOTS is how much
 * local memory there is to use, in the kernel's own units. The library defines both. */

typedef struct {
    pos at[FLIGHT]; /* or NOWHERE */
    element terms[FLIGHT];
} flight;

INLINE flight load_flight(const request *r, global const element *values, pos first, pos *stray)
{
    const pos last = size_of(r) - 1;
    flight f;
#pragma unroll
    for (int i = 0; i < FLIGHT; i++) {
        const pos point = min(first + i * GROUP, last);
        const spot s = locate(r, point);
        watch(stray, s, point);
        f.at[i] = s.is_good && first + i * GROUP <= last ? s.array : NOWHERE;
        f.terms[i] = VALUE_AT(s.values);
    }
    return f;
}

#define TILE (GROUP * FLIGHT)

/* Where the share of a group starts, or for `groups` where the last one ends. */
INLINE pos share_start(const request *r, pos group, pos groups)
{
    const pos tiles = (size_of(r) - 1) / TILE / groups + 1;
    return min(group * tiles * TILE, size_of(r));
}

#define EACH_FLIGHT(first, r)                                                      \
    for (pos first = share_start(r, group_index(), groups) + (pos)get_local_id(0), \
             end = share_start(r, group_index() + 1, groups);                      \
         first < end; first += TILE)

#ifdef KERNEL_tally
/* Integers of 32 or 64 bits, whose sum is the same in any order. Only atomics of 32 bits are sure
 * to exist, so 64 bits are added as two words: each add carries its own overflow. */
#define DEFINE_ADD(name, space)                                          \
    INLINE void name(volatile space uint *cell, ulong value, uint words) \
    {                                                                    \
        const uint low = (uint)value;                                    \
        const uint before = atomic_add(cell, low);                       \
        const uint high = (uint)(value >> 32) + (before + low < low);    \
        if (words == 2 && high != 0)                                     \
            atomic_add(cell + 1, high);                                  \
    }

DEFINE_ADD(add_local, local)
DEFINE_ADD(add_global, global)

/* A group counts fewer than 2^32 points, so its own counts take one word. */
#define WORDS ((uint)sizeof(element) / 4)
#define CELL (COUNTS ? 1 : WORDS)

INLINE ulong value_of(local const uint *cell)
{
    return CELL == 2 ? upsample(cell[1], cell[0]) : cell[0];
}

/* With OPTION 0 the whole table fits in local memory, 2^`shift` times over: neighbouring work-items
 * use different copies, in different banks. With OPTION 1 it does not fit, and local memory is a
 * cache whose lines go to the first position that asks, which is likely to be a frequent one. */
#define LINES (SLOTS / 4)

KERNEL void tally(ulong groups, global uint *table, global const element *restrict values,
                  uint count, uint shift, REQUEST_PARAMETERS)
{
    local uint cells[SLOTS];
    local uint *tags = cells + 2 * LINES; /* a position plus 1 */
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const uint item = get_local_id(0), copies = 1u << shift;
    for (uint i = item; i < (OPTION ? 3 * LINES : CELL * count << shift); i += GROUP)
        cells[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    pos stray = NO_STRAY;
    EACH_FLIGHT(first, &r)
    {
        const flight f = load_flight(&r, values, first, &stray);
#pragma unroll
        for (int i = 0; i < FLIGHT; i++) {
            if (f.at[i] == NOWHERE)
                continue;
            const uint at = (uint)f.at[i];
            const uint cell = OPTION ? at * 0x9e3779b9u / (UINT_MAX / LINES + 1)
                                     : at << shift | (item & (copies - 1));
            const bool can_cache = OPTION && f.at[i] < UINT_MAX;
            const uint tag = can_cache ? atomic_cmpxchg(tags + cell, 0, at + 1) : 0;
            if (!OPTION || (can_cache && (tag == 0 || tag == at + 1)))
                add_local(cells + CELL * cell, f.terms[i], CELL);
            else
                add_global(table + (size_t)WORDS * f.at[i], f.terms[i], WORDS);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = item; i < (OPTION ? LINES : count); i += GROUP) {
        ulong sum = 0;
        for (uint copy = 0; copy < copies; copy++)
            sum += value_of(cells + CELL * (i << shift | ((copy + item) & (copies - 1))));
        if (sum != 0)
            add_global(table + (size_t)WORDS * (OPTION ? tags[i] - 1 : i), sum, WORDS);
    }
    report(&r, stray);
    leave();
}
#endif

/* Adds up `count` rows of GROUP sums each, in pairs, and leaves each total at the start of its row.
 */
INLINE void fold(local element *sums, uint count)
{
    for (uint span = GROUP / 2; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = get_local_id(0); i < count * span; i += GROUP) {
            local element *sum = sums + i / span * GROUP + i % span;
            *sum = PLUS(sum[0], sum[span]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#ifdef KERNEL_tally_apart
/* Any type, into a table of `count` elements, at most SLOTS. Each work-item has a table of its own,
 * in banks of its own, so the order of all additions is fixed. The group leaves a column of
 * `parts`.
 */
KERNEL void tally_apart(ulong groups, global element *restrict parts,
                        global const element *restrict values, uint count, REQUEST_PARAMETERS)
{
    local element sums[SLOTS * GROUP], errors[IS_FLOAT ? SLOTS * GROUP : 1];
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const uint item = get_local_id(0);
    for (uint i = item; i < count * GROUP; i += GROUP) {
        sums[i] = NOTHING;
        if (IS_FLOAT)
            errors[i] = 0;
    }

    pos stray = NO_STRAY;
    EACH_FLIGHT(first, &r)
    {
        const flight f = load_flight(&r, values, first, &stray);
#pragma unroll
        for (int i = 0; i < FLIGHT; i++) {
            if (f.at[i] == NOWHERE)
                continue;
            const uint own = (uint)f.at[i] * GROUP + item;
            const total t = add_to((total){sums[own], IS_FLOAT ? errors[own] : 0}, f.terms[i]);
            sums[own] = t.sum;
            if (IS_FLOAT)
                errors[own] = t.error;
        }
    }
    fold(sums, count);
    for (uint i = item; i < count; i += GROUP)
        parts[i * groups + group_index()] = sums[i * GROUP];
    report(&r, stray);
    leave();
}
#endif

#ifdef KERNEL_add_parts
/* A group adds a row of `count` parts to each element of the table. */
KERNEL void add_parts(ulong groups, global element *restrict table,
                      global const element *restrict parts, uint count, REQUEST_PARAMETERS)
{
    local element sums[GROUP];
    if (group_index() >= groups)
        return;
    total t = {NOTHING, 0};
    for (uint i = get_local_id(0); i < count; i += GROUP)
        t = add_to(t, parts[group_index() * count + i]);
    sums[get_local_id(0)] = t.sum;
    fold(sums, 1);
    if (get_local_id(0) == 0)
        table[group_index()] = PLUS(table[group_index()], sums[0]);
    leave();
}
#endif
