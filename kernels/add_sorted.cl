/* Adds in a fixed order, however many of them meet. The entries of each line, which are its turns,
 * are sorted stably by their indices, so those that meet form runs. The first of a run adds it all.
 * To keep that short, sums are made beforehand of aligned chunks that lie within one run: of RADIX
 * entries, of RADIX such chunks, and so on. A run is then a few of the largest chunks that fit:
 *
 *     entries   . a a a a a a a a a a a a a a a a a .     with RADIX 2
 *     chunks      - --- ------- --------------- ---
 *
 * `chunks` has the levels one after another, with a sum for each lane of each chunk. The library
 * defines RADIX. */

#ifdef KERNEL_write_keys
#if OPTION == 1
typedef uchar key;
#elif OPTION == 2
typedef ushort key;
#elif OPTION == 4
typedef uint key;
#else
typedef ulong key;
#endif

/* A task for each entry. Those that go nowhere get the highest key. */
KERNEL void write_keys(ulong groups, global key *restrict keys, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    pos stray = NO_STRAY;
    EACH_TASK(task, r.s.lines * r.s.turns)
    {
        const spot s = locate(&r, task * r.s.lanes);
        watch(&stray, s, task * r.s.lanes);
        keys[task] = s.is_good ? s.key : key_count(&r);
    }
    report(&r, stray);
}
#endif

/* The point in a lane of the entry that is `rank`th in the order. */
INLINE pos point_at(const request *r, global const long *order, pos rank, pos lane)
{
    return (rank - rank % r->s.turns + (pos)order[rank]) * r->s.lanes + lane;
}

#ifdef KERNEL_write_places
/* A task for each entry, in the order. */
KERNEL void write_places(ulong groups, global pos *restrict places,
                         global const long *restrict order, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    EACH_TASK(rank, r.s.lines * r.s.turns)
    {
        const spot s = locate(&r, point_at(&r, order, rank, 0));
        places[rank] = s.is_good ? place_of(&r, rank, s) : NOWHERE;
    }
}
#endif

#ifdef KERNEL_sum_chunks
/* A task for each lane of each chunk of `span` entries. The level below starts at `below`, and this
 * one at `level`. */
KERNEL void sum_chunks(ulong groups, global element *chunks, global const element *restrict values,
                       global const long *restrict order, global const pos *restrict places,
                       pos span, pos below, pos level, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const pos lanes = r.s.lanes;
    EACH_TASK(task, r.s.lines * r.s.turns / span * lanes)
    {
        const pos chunk = task / lanes, lane = task % lanes;
        const pos place = places[chunk * span];
        if (place == NOWHERE || places[chunk * span + span - 1] != place)
            continue;
        element terms[RADIX];
#pragma unroll
        for (int i = 0; i < RADIX; i++) {
            const pos part = chunk * RADIX + i;
            terms[i] = span == RADIX ? VALUE_AT(locate(&r, point_at(&r, order, part, lane)).values)
                                     : chunks[below + part * lanes + lane];
        }
        total t = {terms[0], 0};
#pragma unroll
        for (int i = 1; i < RADIX; i++)
            t = add_to(t, terms[i]);
        chunks[level + task] = t.sum;
    }
}
#endif

#ifdef KERNEL_add_runs
#define WIDTH OPTION

/* A task for every WIDTH lanes of each entry, in the order. They are a strip apart, so that
 * neighbouring tasks have neighbouring lanes. */
KERNEL void add_runs(ulong groups, global element *restrict table,
                     global const element *restrict values, global const long *restrict order,
                     global const pos *restrict places, global const element *restrict chunks,
                     REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const pos lanes = r.s.lanes, entries = r.s.lines * r.s.turns, strip = (lanes - 1) / WIDTH + 1;
    EACH_TASK(task, entries * strip)
    {
        pos rank = task / strip;
        const pos first = task % strip, place = places[rank];
        if (place == NOWHERE || (rank > 0 && places[rank - 1] == place))
            continue;
        pos lane[WIDTH], at[WIDTH];
        total t[WIDTH];
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            lane[k] = min(first + k * strip, lanes - 1);
            at[k] = locate(&r, point_at(&r, order, rank, lane[k])).array;
            t[k] = (total){first + k * strip < lanes ? table[at[k]] : 0, 0};
        }
        do {
            pos span = 1, level = 0;
            while ((entries - rank) / RADIX >= span && (rank & (span * RADIX - 1)) == 0 &&
                   places[rank + span * RADIX - 1] == place) {
                level += span > 1 ? entries / span : 0;
                span *= RADIX;
            }
            const pos row =
                span == 1 ? point_at(&r, order, rank, 0) : (level + rank / span) * lanes;
            element terms[WIDTH];
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
                terms[k] =
                    span == 1 ? VALUE_AT(locate(&r, row + lane[k]).values) : chunks[row + lane[k]];
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
                t[k] = add_to(t[k], terms[k]);
            rank += span;
        } while (rank < entries && places[rank] == place);
#pragma unroll
        for (int k = 0; k < WIDTH; k++)
            if (first + k * strip < lanes)
                table[at[k]] = t[k].sum;
    }
}
#endif
