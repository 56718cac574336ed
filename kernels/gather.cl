/* A take, with a task for each point. It follows locate.cl. */

/* A work-item has so many loads in flight: first of indices, and then of elements. */
#define FLIGHT 4

KERNEL void gather(ulong groups, global const element *restrict array,
                   global element *restrict result, REQUEST_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const pos last = size_of(&r) - 1;
    pos stray = NO_STRAY;
    pos first = first_task();
    for (int done = 0; done < BATCH && first <= last; done += FLIGHT, first += FLIGHT * GROUP) {
        spot spots[FLIGHT];
        element taken[FLIGHT];
#pragma unroll
        for (int i = 0; i < FLIGHT; i++) {
            const pos point = min(first + i * GROUP, last);
            SET(spots[i], locate(&r, point));
            watch(&stray, spots[i], point);
        }
#pragma unroll
        for (int i = 0; i < FLIGHT; i++)
            taken[i] = spots[i].is_good ? array[spots[i].array] : (element)0;
#pragma unroll
        for (int i = 0; i < FLIGHT; i++)
            if (first + i * GROUP <= last)
                result[first + i * GROUP] = taken[i];
    }
    report(&r, stray);
}
