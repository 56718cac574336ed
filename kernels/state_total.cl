/* The state of output $n, a sum, product or extreme, for lanes of $type$w. Every kind of state has
 * these functions, for single lanes and for vectors. */
typedef struct {
    $type$w total;
} state$n_$w;

/* Of no elements. */
INLINE state$n_$w none$n_$w(void)
{
    return (state$n_$w){($type)$neutral};
}

/* Of one element a lane, of which the first is at `index`. */
INLINE state$n_$w leaf$n_$w($type$w value, idx index, int lanes)
{
#if $is_vector && RAGGED
    value = PAD($mask, value, lanes, none$n_$w().total);
#endif
    return (state$n_$w){value};
}

INLINE state$n_$w merge$n_$w(state$n_$w a, state$n_$w b)
{
    return (state$n_$w){$combine_$name$w(a.total, b.total)};
}

INLINE state$n_ lane$n_$w(state$n_$w state, int lane)
{
    return (state$n_){LANE($type, state.total, lane)};
}

#if !$is_vector
typedef $type result$n;

INLINE result$n finish$n(state$n_ state, $type divisor)
{
    return $divides ? state.total / divisor$real : state.total;
}
#endif

