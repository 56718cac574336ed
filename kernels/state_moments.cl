/* The state of output $n, a variance, for lanes of $type$w. The mean is measured from one of the
 * elements, so a large offset costs no precision. */
typedef struct {
    $type$w count, pivot, mean, squares;
} state$n_$w;

INLINE state$n_$w none$n_$w(void)
{
    const $type$w zero = 0;
    return (state$n_$w){zero, zero, zero, zero};
}

INLINE state$n_$w leaf$n_$w($type$w value, idx index, int lanes)
{
    /* Adding -0 changes nothing, which lets the compiler drop it. */
    const $type$w zero = -($type)0;
    $type$w count = 1;
#if $is_vector && RAGGED
    count = PAD($mask, count, lanes, zero);
#endif
    return (state$n_$w){count, value, zero, zero};
}

/* Chan's formula. */
INLINE state$n_$w merge$n_$w(state$n_$w a, state$n_$w b)
{
    const $type$w count = a.count + b.count;
    const $type$w pivot = a.count == 0 ? b.pivot : a.pivot;
    const $type$w other = b.count == 0 ? pivot : b.pivot;
    const $type$w distance = (other - pivot) + (b.mean - a.mean);
    const $type$w step = distance * (b.count / (count == 0 ? ($type$w)1 : count));
    return (state$n_$w){count, pivot, a.mean + step, a.squares + b.squares + step * (distance * a.count)};
}

INLINE state$n_ lane$n_$w(state$n_$w state, int lane)
{
    return (state$n_){LANE($type, state.count, lane), LANE($type, state.pivot, lane),
                      LANE($type, state.mean, lane), LANE($type, state.squares, lane)};
}

#if !$is_vector
typedef $type result$n;

INLINE result$n finish$n(state$n_ state, $type divisor)
{
    /* With an infinity, even a lone or a last one, the variance is NaN. */
    const $type centre = state.pivot + state.mean;
    const $type variance = (state.squares + (centre - centre)) / divisor;
    return $roots ? sqrt(variance) : variance;
}
#endif

