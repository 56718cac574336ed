/* The loops of a scan, for one type and operation. The including file defines NAME, ELEMENT and
 * COMBINE(earlier, later), and gets a scan_loops called NAME. */

/* One row's additions each wait for the last, so four rows go at once. */
static void SCAN_LOOP(rows)(void *results, const void *values, int count, int length)
{
    ELEMENT *to = results;
    const ELEMENT *from = values;
    const ptrdiff_t step = length;
    for (; count >= 4; count -= 4, to += 4 * step, from += 4 * step) {
        ELEMENT a = to[0] = from[0];
        ELEMENT b = to[step] = from[step];
        ELEMENT c = to[2 * step] = from[2 * step];
        ELEMENT d = to[3 * step] = from[3 * step];
        for (ptrdiff_t i = 1; i < step; i++) {
            to[i] = a = COMBINE(a, from[i]);
            to[step + i] = b = COMBINE(b, from[step + i]);
            to[2 * step + i] = c = COMBINE(c, from[2 * step + i]);
            to[3 * step + i] = d = COMBINE(d, from[3 * step + i]);
        }
    }
    for (; count > 0; count--, to += step, from += step) {
        ELEMENT total = to[0] = from[0];
        for (ptrdiff_t i = 1; i < step; i++)
            to[i] = total = COMBINE(total, from[i]);
    }
}

static void SCAN_LOOP(carry)(void *results, const void *before, int count)
{
    ELEMENT *to = results;
    const ELEMENT total = *(const ELEMENT *)before;
    for (; count >= LANES; count -= LANES, to += LANES) {
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++)
            to[i] = COMBINE(total, to[i]);
    }
    for (int i = 0; i < count; i++)
        to[i] = COMBINE(total, to[i]);
}

static void SCAN_LOOP(columns)(void *results, const void *values, const void *above, int count,
                               int width)
{
    for (int column = 0; column < width; column++) {
        ELEMENT *to = (ELEMENT *)results + column;
        const ELEMENT *from = (const ELEMENT *)values + column;
        ELEMENT total = above ? COMBINE(((const ELEMENT *)above)[column], *from) : *from;
        *to = total;
        for (int i = width; i < count * width; i += width)
            to[i] = total = COMBINE(total, from[i]);
    }
}

static const scan_loops NAME = {SCAN_LOOP(rows), SCAN_LOOP(carry), SCAN_LOOP(columns)};

#undef NAME
#undef ELEMENT
#undef COMBINE
