/* Pooling, unfolding and their transposes. A work-item owns one place of the output in PLANES
 * channels, which share its arithmetic on indices, and gathers all that belongs there. So nothing
 * is written twice. The library also defines:
 *
 *   IS_SUM, IS_MAX and so on   1 for the kind, and 0 for the others
 *   TRANSPOSED                 1 or 0 */

#if IS_CHOSEN
typedef int aid_type;
#else
typedef ELEMENT aid_type;
#endif

#if IS_CHOICE
typedef int result;
#define START (-1)
#elif IS_MAX
typedef ORDERED result;
#define START LOWEST
#else
typedef ELEMENT result;
#define START 0
#endif

/* The taps worth trying for index `own` of the output. Without dilation, a pixel is under only
 * every stride'th one. */
INLINE INDEX tap_step(slide s)
{
    return TRANSPOSED && s.dilation == 1 ? s.stride : 1;
}

INLINE INDEX first_tap(slide s, INDEX own)
{
    return (UINDEX)(own + s.padding) % (UINDEX)tap_step(s);
}

/* Along one axis, the index of the input that a tap joins to index `own` of the output. */
INLINE bool find_partner(slide s, INDEX own, INDEX tap, INDEX *partner)
{
#if TRANSPOSED
    const INDEX start = own + s.padding - tap * s.dilation;
    *partner = (UINDEX)start / (UINDEX)s.stride;
    return start >= 0 && *partner * s.stride == start && *partner < s.windows;
#else
    *partner = own * s.stride + tap * s.dilation - s.padding;
    return is_below(*partner, s.pixels);
#endif
}

/* `aid[at]` is the tap's weight, or else what input 1 has for the window. */
INLINE result take_in(result so_far, ELEMENT value, global const aid_type *aid, INDEX at, int tap)
{
#if IS_WEIGHTED
    return so_far + aid[at] * value;
#elif IS_CHOSEN
    return so_far + (aid[at] == tap ? value : 0);
#elif IS_MAX
    return (ORDERED)value > so_far || is_nan(value) ? (ORDERED)value : so_far;
#elif IS_CHOICE
    return (is_nan(value) | ((so_far < 0) & (value == aid[at]))) ? tap : so_far;
#else
    return so_far + value;
#endif
}

KERNEL void windows(ulong groups, global const ELEMENT *restrict from, long from_offset,
                    global const aid_type *restrict aid, long aid_offset,
                    global result *restrict to, long to_offset, INDEX images, INDEX channels,
                    INDEX row_pitch, INDEX plane_pitch, SLIDE_PARAMETERS(y), SLIDE_PARAMETERS(x))
{
    if (group_index() >= groups)
        return;
    const slide y = SLIDE(y), x = SLIDE(x);
    UINDEX number = (UINDEX)group_index() * GROUP + get_local_id(0);
    const INDEX column = next_digit(&number, TRANSPOSED ? x.pixels : x.windows);
    const INDEX row = next_digit(&number, TRANSPOSED ? y.pixels : y.windows);
    const INDEX image = next_digit(&number, images);
    const INDEX channel = number * PLANES, planes = channels - channel;
    if (planes <= 0)
        return;
    from += from_offset;
    aid += aid_offset;
    to += to_offset;

    /* Where the first of the planes begins, and the distances among the windows' results. */
    const INDEX area = y.windows * x.windows, taps = y.taps * x.taps;
    const INDEX first_pixel = (image * channels + channel) * plane_pitch;
#if IS_COLUMNS
    const INDEX tap_pitch = images * area, window_pitch = taps * tap_pitch;
    const INDEX first_window = channel * window_pitch + image * area;
#else
    const INDEX tap_pitch = 0, window_pitch = area;
    const INDEX first_window = (image * channels + channel) * area;
#endif
    const INDEX own = TRANSPOSED ? first_pixel + row * row_pitch + column
                                 : first_window + row * x.windows + column;
    const INDEX own_pitch = TRANSPOSED ? plane_pitch : window_pitch;
    const INDEX from_pitch = TRANSPOSED ? window_pitch : plane_pitch;

    result results[PLANES];
    UNROLL
    for (int p = 0; p < PLANES; p++)
        results[p] = START;
    for (INDEX tap_y = first_tap(y, row); tap_y < y.taps; tap_y += tap_step(y)) {
        for (INDEX tap_x = first_tap(x, column); tap_x < x.taps; tap_x += tap_step(x)) {
            INDEX i, j;
            const bool is_joined =
                find_partner(y, row, tap_y, &i) & find_partner(x, column, tap_x, &j);
            const INDEX tap = tap_y * x.taps + tap_x;
            /* Without a partner, i and j may be large enough to overflow this. */
            const INDEX source = !is_joined   ? 0
                                 : TRANSPOSED ? first_window + tap * tap_pitch + i * x.windows + j
                                              : first_pixel + i * row_pitch + j;
            UNROLL
            for (int p = 0; p < PLANES; p++) {
#if IS_COLUMNS && !TRANSPOSED
                if (p < planes)
                    to[own + p * own_pitch + tap * tap_pitch] =
                        is_joined ? from[source + p * from_pitch] : 0;
#else
                if (is_joined && p < planes) {
                    const INDEX at = IS_WEIGHTED ? (channel + p) * taps + tap
                                                 : (TRANSPOSED ? source : own) + p * window_pitch;
                    results[p] = take_in(results[p], from[source + p * from_pitch], aid, at, tap);
                }
#endif
            }
        }
    }
#if !IS_COLUMNS || TRANSPOSED
    UNROLL
    for (int p = 0; p < PLANES; p++)
        if (p < planes)
            to[own + p * own_pitch] = results[p];
#endif
}
