/* Quicksort of words, a vector at a time, which leaves short runs to a network in registers. */
#ifndef GPUARR_HOST_QUICKSORT_H
#define GPUARR_HOST_QUICKSORT_H

#include "base/arith.h"
#include "host/word_vectors.h"

#define LAST_WORD ((word)-1)

enum {
    NETWORK_BITS = 4, /* the largest network has 16 vectors */
    NETWORK_WORDS = LANES << NETWORK_BITS,
    STEP = LANES > 1 ? 4 : 8, /* vectors that a partition reads from one end at a time */
    STEP_WORDS = STEP * LANES,
    LOPSIDED = 16 /* a partition is, if it splits off less than one part in so many */
};

/* A bitonic network merges two sorted runs by comparing each word with its mirror image, and then
 * with the words at half the distance, a quarter, and so on. These are the last of those stages. */
INLINE vector finish_lanes(vector v, int run)
{
    UNROLL
    for (int bit = 3; bit >= 0; bit--)
        if (2 << bit <= run)
            v = order_lanes(v, 1 << bit, 1 << bit);
    return v;
}

/* Lanes from `count` on hold padding. */
INLINE vector sort_lanes(vector v, int count)
{
    UNROLL
    for (int bit = 0; bit < 4; bit++)
        if (1 << bit < LANES && 1 << bit < count)
            v = finish_lanes(order_lanes(v, (2 << bit) - 1, 1 << bit), 1 << bit);
    return v;
}

INLINE void order_vectors(vector *low, vector *high, vector with)
{
    *high = greater(*low, with);
    *low = lesser(*low, with);
}

/* Sorts more than half of 2^`bits` vectors' worth of words. With `bits` a constant, every loop
 * unrolls and the vectors stay in registers. */
INLINE void sort_vectors(word *words, int count, int bits)
{
    const int vectors = 1 << bits;
    vector v[1 << NETWORK_BITS];
    UNROLL
    for (int i = 0; i < vectors; i++) {
        const int some = (int)gpuarr_clamp(count - i * LANES, 0, LANES);
        v[i] = sort_lanes(i < vectors / 2 ? load(words + i * LANES)
                                          : load_some(words + i * LANES, some, LAST_WORD),
                          bits > 0 ? LANES : count);
    }
    UNROLL
    for (int phase = 0; phase < bits; phase++) {
        UNROLL
        for (int i = 0; i < vectors; i++) {
            vector *mirror = &v[i ^ ((2 << phase) - 1)];
            if (!(i >> phase & 1))
                order_vectors(&v[i], mirror, swap_lanes(*mirror, LANES - 1));
        }
        UNROLL
        for (int bit = NETWORK_BITS - 1; bit >= 0; bit--) {
            UNROLL
            for (int i = 0; i < vectors; i++)
                if (bit < phase && !(i >> bit & 1))
                    order_vectors(&v[i], &v[i | 1 << bit], v[i | 1 << bit]);
        }
        UNROLL
        for (int i = 0; i < vectors; i++)
            v[i] = finish_lanes(v[i], LANES);
    }
    UNROLL
    for (int i = 0; i < vectors; i++) {
        if (i < vectors / 2)
            memcpy(words + i * LANES, &v[i], sizeof v[i]);
        else
            store_some(words + i * LANES, (int)gpuarr_clamp(count - i * LANES, 0, LANES), v[i]);
    }
}

static void sort_few(word *words, int count)
{
    if (count <= LANES)
        sort_vectors(words, count, 0);
    else if (count <= 2 * LANES)
        sort_vectors(words, count, 1);
    else if (count <= 4 * LANES)
        sort_vectors(words, count, 2);
    else if (count <= 8 * LANES)
        sort_vectors(words, count, 3);
    else
        sort_vectors(words, count, NETWORK_BITS);
}

/* A partition in progress. There is room from `left` to `first`, and from `end` to `right`:
 *
 *     low words | left ... first | unread words | end ... right | high words
 */
typedef struct parting {
    word *left, *first, *end, *right;
    vector pivot;
} parting;

INLINE void place(parting *p, vector v)
{
    const int lows = split(v, p->pivot, p->left, p->right);
    p->left += lows;
    p->right -= LANES - lows;
}

/* Reading from the end with less room leaves enough at both for all that is read. */
INLINE void advance(parting *p, int vectors)
{
    const word *from = p->first;
    if (p->first - p->left <= p->right - p->end)
        p->first += vectors * LANES;
    else
        from = p->end -= vectors * LANES;
    vector v[STEP];
    UNROLL
    for (int i = 0; i < vectors; i++)
        v[i] = load(from + i * LANES);
    UNROLL
    for (int i = 0; i < vectors; i++)
        place(p, v[i]);
}

static int64_t partition_few(word *words, int64_t count, word pivot)
{
    int64_t lows = 0;
    for (int64_t i = 0; i < count; i++) {
        const word next = words[i];
        words[i] = words[lows];
        words[lows] = next;
        lows += next <= pivot;
    }
    return lows;
}

static int64_t partition(void *memory, int64_t count, uint64_t pivot)
{
    word *words = memory;
    if (count < 2 * STEP_WORDS)
        return partition_few(words, count, (word)pivot);

    /* A step from each end is set aside, to make the first room. */
    parting p = {words, words + STEP_WORDS, words + count - STEP_WORDS, words + count,
                 splat((word)pivot)};
    vector aside[2 * STEP];
    UNROLL
    for (int i = 0; i < STEP; i++) {
        aside[i] = load(words + i * LANES);
        aside[STEP + i] = load(p.end + i * LANES);
    }

    /* What does not fill a vector is padded with zeros. They go left last, and are taken back. */
    const int odd = (int)(count % LANES);
    place(&p, load_some(p.first, odd, 0));
    p.first += odd;
    p.left -= LANES - odd;

    while (p.end - p.first >= STEP_WORDS)
        advance(&p, STEP);
    while (p.end > p.first)
        advance(&p, 1);
    UNROLL
    for (int i = 0; i < 2 * STEP; i++)
        place(&p, aside[i]);
    return p.left - words;
}

static void cover(uint64_t range[2], const void *memory, int64_t count)
{
    const word *words = memory;
    word least = (word)range[0], most = (word)range[1];
    for (int64_t i = 0; i < count; i++) {
        least = words[i] < least ? words[i] : least;
        most = words[i] > most ? words[i] : most;
    }
    range[0] = least;
    range[1] = most;
}

/* The median of the lanes' medians of three. */
static word guess_median(const word *words, int64_t count)
{
    const vector a = load(words + count / 4), b = load(words + count / 2);
    const vector c = load(words + count / 4 * 3);
    const vector medians = sort_lanes(greater(lesser(a, b), lesser(greater(a, b), c)), LANES);
    word sorted[LANES];
    memcpy(sorted, &medians, sizeof sorted);
    return sorted[(LANES - 1) / 2];
}

typedef struct stretch {
    word *words;
    int64_t count;
    bool was_lopsided;
} stretch;

/* After a lopsided partition, the pivot is the middle of the range of values. That can happen only
 * once for each bit, so no input takes quadratic time; and it finds runs of equal words. */
static void sort(void *words, int64_t count)
{
    stretch waiting[64]; /* the larger side waits, so what goes on is half as long at most */
    int depth = 0;
    waiting[depth++] = (stretch){words, count, false};
    while (depth > 0) {
        stretch s = waiting[--depth];
        while (s.count > NETWORK_WORDS) {
            uint64_t range[2] = {LAST_WORD, 0};
            if (s.was_lopsided)
                cover(range, s.words, s.count);
            if (range[0] == range[1])
                break;
            const int64_t lows = partition(s.words, s.count,
                                           s.was_lopsided ? range[0] + (range[1] - range[0]) / 2
                                                          : guess_median(s.words, s.count));
            const int64_t fewer = gpuarr_least(lows, s.count - lows);
            waiting[depth++] = (stretch){lows == fewer ? s.words + lows : s.words, s.count - fewer,
                                         fewer < s.count / LOPSIDED};
            s = (stretch){lows == fewer ? s.words : s.words + lows, fewer, false};
        }
        if (s.count > 1 && s.count <= NETWORK_WORDS)
            sort_few(s.words, (int)s.count);
    }
}

#endif
