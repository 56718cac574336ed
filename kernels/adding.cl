/* What the kernels that put or add share. It follows locate.cl. The library defines IS_FLOAT,
 * IS_BOOL, and COUNTS for an add without values. */

#define NOWHERE ((pos)-1)

INLINE pos key_count(const request *r)
{
    pos count = 1;
#pragma unroll
    for (int k = 0; k < INDEXERS; k++)
        count *= r->s.indexers[k].extent;
    return count;
}

/* An entry is a line and a turn. Its place is a number that it shares with those that it meets. */
INLINE pos place_of(const request *r, pos entry, spot s)
{
    return entry / r->s.turns * key_count(r) + s.key;
}

#if IS_BOOL
#define PLUS(a, b) ((a) | (b))
#else
#define PLUS(a, b) ((element)((a) + (b)))
#endif

/* The sum of nothing. As a float it is -0, which alone leaves both zeros as they are. */
#define NOTHING (-(element)0)

/* Kahan's summation, where `error` is what rounding has left in `sum`. */
typedef struct {
    element sum, error;
} total;

INLINE total add_to(total t, element value)
{
#if IS_FLOAT
    const element term = value - t.error;
    const element sum = t.sum + term;
    const element error = (sum - t.sum) - term;
    return (total){sum, isfinite(error) ? error : 0};
#else
    return (total){PLUS(t.sum, value), t.error};
#endif
}

#if COUNTS
#define VALUE_AT(position) ((element)1)
#else
#define VALUE_AT(position) values[position]
#endif

/* A loop over the tasks of a work-item. */
#define EACH_TASK(task, tasks) \
    for (pos task = first_task(), left = BATCH; left > 0 && task < (tasks); left--, task += GROUP)
