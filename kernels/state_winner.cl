/* The state of output $n, the index of an extreme, for lanes of $type$w. */
typedef struct {
    OF_IDX(, $w) index;
    $type$w value;
#if defined GARBLES_STRUCTURES && !$is_wide
    uint$w tail;
#endif
} state$n_$w;

INLINE state$n_$w none$n_$w(void)
{
    const $type$w value = ($type)$neutral;
    const OF_IDX(, $w) last = ~(idx)0;
    return (state$n_$w){last, value};
}

INLINE state$n_$w leaf$n_$w($type$w value, idx index, int lanes)
{
    state$n_$w state;
    state.value = value;
    state.index = index;
#if $is_vector && !COLUMNS
    state.index += OF_IDX(convert_, $w)(RAMP(int));
#endif
#if $is_vector && RAGGED
    state.value = PAD($mask, value, lanes, none$n_$w().value);
    state.index |= OF_IDX(convert_, $w)(RAMP(int) >= lanes);
#endif
    return state;
}

/* NaN is ahead of every number, and of two that are level the first wins. */
INLINE state$n_$w merge$n_$w(state$n_$w a, state$n_$w b)
{
    const $mask$w ahead = b.value $beats a.value || (b.value != b.value && a.value == a.value);
    const $mask$w behind = a.value $beats b.value || (a.value != a.value && b.value == b.value);
    const $mask$w wins = ahead || (!behind && convert_$mask$w(b.index < a.index));
    return (state$n_$w){OF_IDX(convert_, $w)(wins) ? b.index : a.index, wins ? b.value : a.value};
}

INLINE state$n_ lane$n_$w(state$n_$w state, int lane)
{
    return (state$n_){LANE(idx, state.index, lane), LANE($type, state.value, lane)};
}

#if !$is_vector
typedef long result$n;

INLINE result$n finish$n(state$n_ state, $type divisor)
{
    return state.index;
}
#endif

