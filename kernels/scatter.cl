/* Writes that take their turns in order, and puts that find out which turn is the last. */

#ifdef KERNEL_in_turn
/* A task is one line and up to `width` lanes from the last axis, of which there are `run`. It meets
 * no other task. OPTION is 0 to put, 1 to add, and 2 to add and correct for rounding. */
KERNEL void in_turn(ulong groups, global element *restrict table,
                    global const element *restrict values, global element *restrict errors, pos run,
                    pos width, pos tasks, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const pos array_step = r.s.array.strides[RANK - 1], value_step = r.s.values.strides[RANK - 1];
    const pos pieces = (run + width - 1) / width, runs = r.s.lanes / run;
    pos stray = NO_STRAY;
    EACH_TASK(task, tasks)
    {
        const pos skipped = task % pieces * width;
        const pos length = min(width, run - skipped);
        const pos line = task / pieces / runs;
        const pos first = line * r.s.turns * r.s.lanes + task / pieces % runs * run + skipped;
#if OPTION == 2
        for (pos turn = 0; turn < r.s.turns; turn++) {
            const spot s = locate(&r, first + turn * r.s.lanes);
            for (pos j = 0; s.is_good && j < length; j++)
                errors[s.array + j * array_step] = 0;
        }
#endif
        for (pos turn = 0; turn < r.s.turns; turn++) {
            const spot s = locate(&r, first + turn * r.s.lanes);
            watch(&stray, s, first + turn * r.s.lanes);
            for (pos j = 0; s.is_good && j < length; j++) {
                const pos at = s.array + j * array_step;
                const element value = VALUE_AT(s.values + j * value_step);
#if OPTION == 2
                const total t = add_to((total){table[at], errors[at]}, value);
                table[at] = t.sum;
                errors[at] = t.error;
#else
                table[at] = OPTION ? PLUS(table[at], value) : value;
#endif
            }
        }
    }
    report(&r, stray);
}
#endif

/* Entries are numbered from 1 here. Each place that entries name has a slot among the `claims`,
 * which start as zeros, and the highest entry ends up holding it. OPTION says how:
 *
 *     UNCLAIMED  not at all: all turns have the same value, so any may win
 *     BY_PLACE   a place's number is its slot
 *     BY_HASH    there are too many places for that, so slots are sought in a hash table that is at
 *                most half full. A slot stands for the place of whichever entry holds it
 *     BY_ROW     each place is a run of the array, and the slots are in their order */
INLINE pos slot_of(pos place, pos mask)
{
    return OPTION == BY_HASH ? (pos)(place * 0x9e3779b97f4a7c15UL >> 32) & mask : place;
}

/* For an entry whose indices are good. */
INLINE bool names(const request *r, uint entry, pos place)
{
    return place_of(r, entry - 1, locate(r, (entry - 1) * r->s.lanes)) == place;
}

#ifdef KERNEL_claim
/* A task for each entry. */
KERNEL void claim(ulong groups, volatile global uint *claims, pos mask, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const pos entries = r.s.lines * r.s.turns;
    pos stray = NO_STRAY;
    EACH_TASK(task, entries)
    {
        const spot s = locate(&r, task * r.s.lanes);
        if (OPTION == BY_ROW)
            watch(&stray, s, task * r.s.lanes);
        const spot next = locate(&r, min(task + 1, entries - 1) * r.s.lanes);
        /* A run of equal indices makes one claim, and does not queue for one slot. */
        if (!s.is_good || (task + 1 < entries && next.is_good && next.array == s.array))
            continue;
        const pos place = OPTION == BY_ROW ? s.array / r.s.lanes : place_of(&r, task, s);
        const uint own = (uint)task + 1;
        pos slot = slot_of(place, mask);
        /* rusticl 22.3 would lose a value that was loaded in the loop's condition. */
        uint held = OPTION == BY_HASH ? atomic_cmpxchg(claims + slot, 0, own) : 0;
        while (held != 0 && !names(&r, held, place)) {
            slot = (slot + 1) & mask;
            held = atomic_cmpxchg(claims + slot, 0, own);
        }
        if (OPTION != BY_HASH || (held != 0 && held < own))
            atomic_max(claims + slot, own);
    }
    report(&r, stray);
}
#endif

#ifdef KERNEL_fetch_claimed
/* A task for each of the `count` elements of the table, which need not have been copied from
 * `source`. Reading from anywhere is quicker than writing to anywhere. */
KERNEL void fetch_claimed(ulong groups, global element *table, global const element *source,
                          global const element *restrict values, global const uint *restrict claims,
                          pos count, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    EACH_TASK(at, count)
    {
        const pos entry = claims[at / r.s.lanes];
        table[at] = entry ? values[locate(&r, (entry - 1) * r.s.lanes + at % r.s.lanes).values]
                          : source[at];
    }
}
#endif

#ifdef KERNEL_put_claimed
/* A task for each point. */
KERNEL void put_claimed(ulong groups, global element *restrict table,
                        global const element *restrict values, global const uint *restrict claims,
                        pos mask, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    pos stray = NO_STRAY;
    EACH_TASK(point, size_of(&r))
    {
        const spot s = locate(&r, point);
        watch(&stray, s, point);
        if (!s.is_good)
            continue;
        const uint own = (uint)(point / r.s.lanes) + 1;
        const pos place = place_of(&r, own - 1, s);
        pos slot = slot_of(place, mask);
        while (OPTION == BY_HASH && claims[slot] != own && !names(&r, claims[slot], place))
            slot = (slot + 1) & mask;
        if (OPTION == UNCLAIMED || claims[slot] == own)
            table[s.array] = values[s.values];
    }
    report(&r, stray);
}
#endif
