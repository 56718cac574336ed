/* The loops for sliding windows over one type, which window_loops.c includes for each. ELEMENT is
 * unsigned for integers, whose sums wrap around; they are compared as ORDERED. */

#if KIND == IS_REAL
#define IS_NAN(x) (isnan(x) != 0)
#define IS_FINITE(x) isfinite(x)
#else
#define IS_NAN(x) false
#define IS_FINITE(x) true
#endif

/* A pass that does `...` for each window i. Floats get vectors for the usual strides. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are types */
#define DEFINE_PASS(name, is_transposed, TO, AID, ...)                                          \
    INLINE void TYPED(name##_by)(gpuarr_tap_pass p, int64_t stride)                             \
    {                                                                                           \
        for (int64_t row = 0; row < p.rows; row++) {                                            \
            const int64_t pixel = row * p.pixel_pitch, window = row * p.window_pitch;           \
            TO *to = (TO *)p.to + ((is_transposed) ? pixel : window);                           \
            const ELEMENT *from = (const ELEMENT *)p.from + ((is_transposed) ? window : pixel); \
            const AID *aid UNUSED = p.aid;                                                      \
            INDEPENDENT for (int64_t i = 0; i < p.columns; i++) __VA_ARGS__;                    \
        }                                                                                       \
    }                                                                                           \
    static void TYPED(name)(const gpuarr_tap_pass *pass)                                        \
    {                                                                                           \
        if (KIND == IS_REAL && pass->stride == 1)                                               \
            TYPED(name##_by)(*pass, 1);                                                         \
        else if (KIND == IS_REAL && pass->stride == 2)                                          \
            TYPED(name##_by)(*pass, 2);                                                         \
        else                                                                                    \
            TYPED(name##_by)(*pass, pass->stride);                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static inline ELEMENT TYPED(larger)(ELEMENT best, ELEMENT next)
{
    const ELEMENT most = (ORDERED)next > (ORDERED)best ? next : best;
    return IS_NAN(next) ? next : most;
}

static inline int32_t TYPED(chosen)(int32_t choice, int32_t tap, ELEMENT pixel, ELEMENT maximum)
{
    return (IS_NAN(pixel) | ((choice < 0) & (pixel == maximum))) ? tap : choice;
}

static inline ELEMENT TYPED(only_if)(bool is_wanted, ELEMENT value)
{
    return is_wanted ? value : 0;
}

DEFINE_PASS(add, false, ELEMENT, ELEMENT, to[i] += from[i * stride])
DEFINE_PASS(spread, true, ELEMENT, ELEMENT, to[i * stride] += from[i])
DEFINE_PASS(weigh, false, ELEMENT, ELEMENT, to[i] += aid[0] * from[i * stride])
DEFINE_PASS(unweigh, true, ELEMENT, ELEMENT, to[i * stride] += aid[0] * from[i])
DEFINE_PASS(pick, false, ELEMENT, int32_t,
            to[i] += TYPED(only_if)(aid[window + i] == p.tap, from[i * stride]))
DEFINE_PASS(unpick, true, ELEMENT, int32_t,
            to[i * stride] += TYPED(only_if)(aid[window + i] == p.tap, from[i]))
DEFINE_PASS(copy, false, ELEMENT, ELEMENT, to[i] = from[i * stride])
DEFINE_PASS(raise, false, ELEMENT, ELEMENT, to[i] = TYPED(larger)(to[i], from[i * stride]))
DEFINE_PASS(choose, false, int32_t, ELEMENT,
            to[i] = TYPED(chosen)(to[i], p.tap, from[i * stride], aid[window + i]))

static void TYPED(lower)(void *to, int64_t rows, int64_t columns, int64_t pitch)
{
    for (int64_t row = 0; row < rows; row++)
        for (int64_t i = 0; i < columns; i++)
            ((ELEMENT *)to)[row * pitch + i] = (ELEMENT)LOWEST;
}

/* A filter goes by strips of neighbouring windows, whose sums fill VECTORS registers. After a run
 * of RUN taps they are added to totals, which keeps the error of a long sum small. */
#define LANES (REGISTER_BYTES / (int)sizeof(ELEMENT))
#define VECTORS 8
#define STRIP (VECTORS * LANES)
#define RUN 64

typedef ELEMENT TYPED(vector) __attribute__((vector_size(REGISTER_BYTES), aligned(1), may_alias));

/* For taps that have a pixel in every window of a strip. */
static inline void TYPED(add_run)(ELEMENT *totals, const ELEMENT *pixels, const ELEMENT *weights,
                                  int64_t step, int64_t taps)
{
    TYPED(vector) sums[VECTORS] = {{0}};
    for (int64_t tap = 0; tap < taps; tap++) {
        const TYPED(vector) *under = (const TYPED(vector) *)(pixels + tap);
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++)
            sums[i] += weights[tap * step] * under[i];
    }
#pragma GCC unroll 8
    for (int i = 0; i < VECTORS; i++)
        ((TYPED(vector) *)totals)[i] += sums[i];
}

/* Adds one row of taps to `count` windows, of which the first begins at pixel `start` of `line`. */
static void TYPED(add_row)(const gpuarr_convolution *request, ELEMENT *totals, int64_t count,
                           const ELEMENT *line, int64_t start, const ELEMENT *weights)
{
    const int64_t step = request->is_reversed ? -1 : 1;
    const int64_t width = request->x.pixels;
    const int64_t end = gpuarr_least(request->x.taps, width - start);
    const int64_t inner_end = gpuarr_least(end, width - start - STRIP + 1);
    for (int64_t tap = gpuarr_most(1 - start - count, 0); tap < end;) {
        const int64_t at = start + tap;
        if (at >= 0 && tap < inner_end) {
            const int64_t taps = gpuarr_least(inner_end - tap, RUN);
            TYPED(add_run)(totals, line + at, weights + tap * step, step, taps);
            tap += taps;
            continue;
        }
        const ELEMENT weight = weights[tap++ * step];
        const int64_t first = gpuarr_most(-at, 0), last = gpuarr_least(count, width - at);
        INDEPENDENT for (int64_t i = first; i < last; i++) totals[i] += weight * line[at + i];
    }
}

static void TYPED(filter_strip)(const gpuarr_filter_job *job, ELEMENT *totals, int64_t row,
                                int64_t column, int64_t count)
{
    const gpuarr_slide *y = &job->request->y, *x = &job->request->x;
    const int64_t pitch = job->request->is_reversed ? -x->taps : x->taps;
    const int64_t top = row - y->padding;
    for (int64_t tap = gpuarr_most(-top, 0); tap < gpuarr_least(y->taps, y->pixels - top); tap++) {
        const ELEMENT *line = (const ELEMENT *)job->pixels + (top + tap) * x->pixels;
        const ELEMENT *weights = (const ELEMENT *)job->weights + tap * pitch;
        TYPED(add_row)(job->request, totals, count, line, column - x->padding, weights);
    }
}

static bool TYPED(are_finite)(const ELEMENT *values UNUSED, int64_t count)
{
    int others = 0;
    for (int64_t i = 0; i < count; i++)
        others |= !IS_FINITE(values[i]);
    return others == 0;
}

static void TYPED(filter)(const gpuarr_filter_job *job, int64_t row, gpuarr_stretch columns)
{
    for (int64_t column = columns.first; column < columns.end; column += STRIP) {
        const int64_t count = gpuarr_least(columns.end - column, STRIP);
        const int64_t at = row * job->request->x.windows + column;
        const ELEMENT *draft = job->draft ? (const ELEMENT *)job->draft + at : NULL;
        ELEMENT *results = (ELEMENT *)job->results + at;
        _Alignas(GPUARR_CACHE_LINE) ELEMENT totals[STRIP] = {0};
        if (!draft || !TYPED(are_finite)(draft, count))
            TYPED(filter_strip)(job, totals, row, column, count);
        for (int64_t i = 0; draft && i < count; i++)
            totals[i] = IS_FINITE(draft[i]) ? draft[i] : totals[i];
        memcpy(results, totals, (size_t)count * sizeof(ELEMENT));
    }
}

static const gpuarr_window_loops TYPED(loops) = {
    .passes = {[GPUARR_WINDOW_SUM] = {TYPED(add), TYPED(spread)},
               [GPUARR_WINDOW_WEIGHTED] = {TYPED(weigh), TYPED(unweigh)},
               [GPUARR_WINDOW_CHOSEN] = {TYPED(pick), TYPED(unpick)},
               [GPUARR_WINDOW_COLUMNS] = {TYPED(copy), TYPED(spread)},
               [GPUARR_WINDOW_MAX] = {TYPED(raise)},
               [GPUARR_WINDOW_CHOICE] = {TYPED(choose)}},
    .lower = TYPED(lower),
    .filter = TYPED(filter),
};

#undef DTYPE
#undef KIND
#undef ELEMENT
#undef ORDERED
#undef LOWEST
#undef IS_NAN
#undef IS_FINITE
