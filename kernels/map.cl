/* Computes and stores every point.
 *
 * On a GPU, RUN is 1, and a group's work-items take BATCH neighbouring vectors each, in turns:
 *
 *     | item 0 | item 1 | ... | item GROUP-1 | item 0 | item 1 | ...
 *
 * On a CPU, GROUP and BATCH are 1, and the work-item walks through RUN vectors in a row. */
KERNEL void map(ulong groups, idx vectors,
                global element$k *out$k,
                PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const idx first = (idx)group_index() * (GROUP * BATCH * RUN) + (idx)get_local_id(0);
    for (int turn = 0; turn < RUN && first + turn < vectors; turn++) {
        /* All loads come before any store, so an output may be an input. None is behind a branch. */
        spot at[BATCH];
        values made[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            const idx vector = first + turn + i * GROUP;
            SET(at[i], locate(i == 0 || vector < vectors ? vector : first, length));
            SET(made[i], compute(ARGUMENTS, at[i].position, 0, at[i].position, at[i].lanes));
        }
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            if (i == 0 || first + turn + i * GROUP < vectors) {
                store$k(out$k, (spot){made[i].position, at[i].lanes}, made[i].of$k);
            }
        }
    }
}
