/* The three kinds of gpuarr_reducer for one element type: a part of typed_loops.h. */

typedef struct {
    ELEMENT value[GPUARR_BLOCK];
} TYPED(total);

static void TYPED(total_absorb)(const gpuarr_reducing *how, void *state, const void *values,
                                int count, int turn, int64_t row UNUSED)
{
    if (turn == 0)
        memcpy(state, values, (size_t)count * sizeof(ELEMENT));
    else
        how->combine(count, state, state, values, NULL);
}

static void TYPED(total_merge)(const gpuarr_reducing *how, void *into, const void *from, int first,
                               int count)
{
    how->combine(count, into, into, (const ELEMENT *)from + first, NULL);
}

static void TYPED(total_finish)(const gpuarr_reducing *how, const void *state, void *results,
                                int count)
{
    /* Starting from the neutral value turns a sum of -0 into 0, as in NumPy. */
    ELEMENT *out = results;
    TYPED(gather)(out, &how->neutral, 1, 0, count, 0);
    how->combine(count, out, out, state, NULL);
#if KIND != IS_INTEGRAL
    const PART divisor = (PART)how->divisor;
    if (how->info->divides) {
#pragma omp simd
        for (int i = 0; i < count * (KIND == IS_COMPLEX ? 2 : 1); i++)
            ((PART *)results)[i] /= divisor;
    }
#endif
}

#if KIND != IS_COMPLEX
typedef struct {
    ELEMENT value[GPUARR_BLOCK];
    int64_t index[GPUARR_BLOCK];
} TYPED(winner);

/* Whether `value` is strictly ahead of `other`, as 0 or 1. NaN is ahead of every number. */
static inline int TYPED(leads)(bool least, ELEMENT value, ELEMENT other)
{
    const int is_level_or_behind = least ? value >= other : value <= other;
#if KIND == IS_REAL
    return (is_level_or_behind ^ 1) & (other == other);
#else
    return is_level_or_behind ^ 1;
#endif
}

/* Lane i takes value[i] if that is ahead, or if `by_index` and it is level and earlier. Its index
 * is index[i] + shift. The flags are constants, so that each use is a loop without a branch. */
INLINE void TYPED(challenge)(TYPED(winner) * best, const ELEMENT *value, const int64_t *index,
                             int64_t shift, int count, bool least, bool by_index)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const ELEMENT holder = best->value[i];
        const ELEMENT challenger = value[i];
        const int64_t held = best->index[i];
        const int64_t place = index[i] + shift;
        const int is_earlier =
            by_index & (place < held) & (TYPED(leads)(least, holder, challenger) ^ 1);
        const int wins = TYPED(leads)(least, challenger, holder) | is_earlier;
        best->value[i] = (ELEMENT)(wins ? challenger : holder);
        best->index[i] = held ^ ((held ^ place) & -(int64_t)wins);
    }
}

static void TYPED(winner_absorb)(const gpuarr_reducing *how, void *state, const void *values,
                                 int count, int turn, int64_t row)
{
    TYPED(winner) *best = state;
    const int64_t *rows = how->rows;
    if (turn == 0) {
        memcpy(best->value, values, (size_t)count * sizeof(ELEMENT));
#pragma omp simd
        for (int i = 0; i < count; i++)
            best->index[i] = rows[i] + row;
    } else if (how->info->op == GPUARR_OP_LESS) {
        TYPED(challenge)(best, values, rows, row, count, true, false);
    } else {
        TYPED(challenge)(best, values, rows, row, count, false, false);
    }
}

/* The value that is ahead of all others, if there is no NaN. */
INLINE ELEMENT TYPED(leader)(const ELEMENT *value, int count, bool least, bool *has_nan)
{
    ELEMENT low = value[0];
    ELEMENT high = value[0];
    int nans = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(| : nans)
    for (int i = 0; i < count; i++) {
        low = (ELEMENT)(least && value[i] < low ? value[i] : low);
        high = (ELEMENT)(!least && value[i] > high ? value[i] : high);
        nans |= KIND == IS_REAL && __builtin_isnan((double)value[i]);
    }
    *has_nan = nans;
    return (ELEMENT)(least ? low : high);
}

/* Most blocks have no new winner, and need no search for its place. */
static bool TYPED(winner_absorb_run)(const gpuarr_reducing *how, void *state, const void *values,
                                     int count, int turn, int64_t row)
{
    TYPED(winner) *best = state;
    const ELEMENT *value = values;
    const bool least = how->info->op == GPUARR_OP_LESS;
    bool has_nan = false;
    const ELEMENT leader = (ELEMENT)(least ? TYPED(leader)(value, count, true, &has_nan)
                                           : TYPED(leader)(value, count, false, &has_nan));
    if (turn > 0 && !has_nan && !TYPED(leads)(least, leader, best->value[0]))
        return false;
    int place = count;
#pragma omp simd reduction(min : place)
    for (int i = 0; i < count; i++) {
        const bool is_it = has_nan ? __builtin_isnan((double)value[i]) : value[i] == leader;
        const int candidate = is_it ? i : count;
        place = candidate < place ? candidate : place;
    }
    /* Clang starts a reduction from the last finite number, so that leads a block of infinities. */
    if (place == count && turn > 0)
        return false;
    place = place == count ? 0 : place;
    best->value[0] = value[place];
    best->index[0] = row + place;
    return has_nan;
}

static void TYPED(winner_merge)(const gpuarr_reducing *how, void *into, const void *from, int first,
                                int count)
{
    const TYPED(winner) *other = from;
    if (how->info->op == GPUARR_OP_LESS)
        TYPED(challenge)(into, other->value + first, other->index + first, 0, count, true, true);
    else
        TYPED(challenge)(into, other->value + first, other->index + first, 0, count, false, true);
}

static void TYPED(winner_finish)(const gpuarr_reducing *how UNUSED, const void *state,
                                 void *results, int count)
{
    memcpy(results, ((const TYPED(winner) *)state)->index, (size_t)count * sizeof(int64_t));
}
#endif

#if KIND == IS_REAL
/* The mean is measured from the lane's first element, so a large offset costs no precision. */
typedef struct {
    ELEMENT pivot[GPUARR_BLOCK], mean[GPUARR_BLOCK];
    ELEMENT squares[GPUARR_BLOCK], count[GPUARR_BLOCK];
} TYPED(moments);

/* Welford's update. */
static void TYPED(moments_absorb)(const gpuarr_reducing *how UNUSED, void *state,
                                  const void *values, int count, int turn, int64_t row UNUSED)
{
    TYPED(moments) *lanes = state;
    const ELEMENT *value = values;
    if (turn == 0) {
        memcpy(lanes->pivot, value, (size_t)count * sizeof *value);
        memset(lanes->mean, 0, (size_t)count * sizeof *value);
        memset(lanes->squares, 0, (size_t)count * sizeof *value);
    }
    const ELEMENT seen = (ELEMENT)(turn + 1);
    const ELEMENT share = 1 / seen;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const ELEMENT centred = value[i] - lanes->pivot[i];
        const ELEMENT distance = centred - lanes->mean[i];
        lanes->mean[i] += distance * share;
        lanes->squares[i] += distance * (centred - lanes->mean[i]);
        lanes->count[i] = seen;
    }
}

/* Chan's formula. */
static void TYPED(moments_merge)(const gpuarr_reducing *how UNUSED, void *into, const void *from,
                                 int first, int count)
{
    TYPED(moments) *a = into;
    const TYPED(moments) *b = from;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const int j = first + i;
        const ELEMENT distance = (b->pivot[j] - a->pivot[i]) + (b->mean[j] - a->mean[i]);
        const ELEMENT step = distance * (b->count[j] / (a->count[i] + b->count[j]));
        a->mean[i] += step;
        a->squares[i] += b->squares[j] + step * distance * a->count[i];
        a->count[i] += b->count[j];
    }
}

static void TYPED(moments_finish)(const gpuarr_reducing *how, const void *state, void *results,
                                  int count)
{
    const TYPED(moments) *lanes = state;
    ELEMENT *out = results;
    const ELEMENT divisor = (ELEMENT)how->divisor;
#pragma omp simd
    for (int i = 0; i < count; i++)
        out[i] = lanes->squares[i] / divisor;
    if (how->info->roots)
        TYPED(SQRT)(count, out, out, NULL, NULL);
}
#endif
