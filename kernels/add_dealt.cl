/* Adds of floats whose order does not matter, since they are made in fixed point, with integer
 * atomics in local memory. The table's elements are spread over buckets, each small enough for
 * that:
 *
 *     deal       a group takes a tile of points, and leaves it arranged in a pile for each bucket
 *     add_piles  a group takes a bucket, and adds up its pile of every tile
 *
 * SLOTS is the size of a tile, and OPTION that of an element. The library also defines
 * MOST_BUCKETS, and GRAIN: how many neighbours stay in one bucket. Positions are below 2^31. */

#define TILE SLOTS
#define ITEMS (TILE / GROUP)
#define CELLS (TILE / 2) /* sums that a group has room for */

typedef struct __attribute__((aligned(2 * sizeof(element)))) {
    uint at;
    element value;
} term;

/* A sum, which has to see all its terms twice. The first time finds the largest exponent. The
 * second scales each term by that, to `bits` bits in each limb, and adds it. */
#define LIMBS ((int)sizeof(element) / 4)

typedef struct {
    uint top;              /* the largest magnitude_of a term */
    uint words[2 * LIMBS]; /* or, if that is not finite, the first has the signs of such terms */
} cell;

#if OPTION == 4
#define BIAS 127
#define EXPONENT_OF(x) (as_uint(x) >> 23 & 0xff)
#else
#define BIAS 1023
#define EXPONENT_OF(x) ((uint)(as_ulong(x) >> 52) & 0x7ff)
#endif
#define NOT_FINITE (2 * BIAS + 2)

/* A finite x is less than 2 to the power of this less BIAS. Only -0, which adds nothing, has 0. */
INLINE uint magnitude_of(element x)
{
    return x == 0 && signbit(x) ? 0 : EXPONENT_OF(x) + 1;
}

/* As many as leave room for the sum of `count` terms. */
INLINE int bits_for(uint count)
{
    return 30 + (int)clz(count);
}

INLINE void clear(local cell *c)
{
    c->top = 0;
    for (int i = 0; i < 2 * LIMBS; i++)
        c->words[i] = 0;
}

INLINE void announce(local cell *c, element x)
{
    atomic_max(&c->top, magnitude_of(x));
}

INLINE void deposit(local cell *c, element x, int bits)
{
    const int top = c->top;
    if (top == NOT_FINITE) {
        atomic_or(c->words, isnan(x) ? 3 : isinf(x) ? 1 + (x < 0) : 0);
        return;
    }
    x = ldexp(x, bits + BIAS - top);
#pragma unroll
    for (int limb = 0; limb < LIMBS; limb++) {
        const element whole = rint(x);
        const ulong value = (long)whole;
        const uint low = (uint)value, before = atomic_add(c->words + 2 * limb, low);
        atomic_add(c->words + 2 * limb + 1, (uint)(value >> 32) + (before + low < low));
        x = ldexp(x - whole, bits);
    }
}

INLINE long limb_of(local const cell *c, int limb)
{
    return upsample(c->words[2 * limb + 1], c->words[2 * limb]);
}

INLINE element sum_of(local const cell *c, int bits)
{
    const int top = c->top;
    if (top == 0)
        return NOTHING;
    if (top == NOT_FINITE)
        return c->words[0] == 3 ? NAN : c->words[0] == 1 ? INFINITY : -INFINITY;
    const long whole = limb_of(c, 0);
    element sum = whole;
    if (LIMBS > 1)
        sum += (element)(whole - (long)sum) + ldexp((element)limb_of(c, LIMBS - 1), -bits);
    return ldexp(sum, top - BIAS - bits);
}

/* Turns each round of positions by another amount, so that no stride keeps to a few buckets. */
INLINE uint twist(uint round)
{
    return round * 0x9e3779b9u >> 16;
}

#define NO_TERM UINT_MAX

#ifdef KERNEL_deal
#define EACH_TERM(i) _Pragma("unroll") for (int i = 0; i < ITEMS; i++) if (own[i].at != NO_TERM)

/* Where a tile names a few elements over and over, one group would be left with most of the work.
 * So their terms are merged first, in a cache whose lines go to the earliest term that asks. */
typedef struct {
    uint claim; /* that term's number, and then the round of its position */
    cell sum;
} line;

#define ROUNDS (0x80000000u / CELLS)

INLINE uint line_of(uint at)
{
    return (at + twist(at / CELLS)) % CELLS;
}

INLINE uint claim_of(int i, uint at)
{
    return (i * GROUP + (uint)get_local_id(0)) * ROUNDS + at / CELLS;
}

INLINE void merge(term *own, local line *lines, bool is_wanted)
{
    if (is_wanted)
        for (uint i = get_local_id(0); i < CELLS; i += GROUP) {
            lines[i].claim = UINT_MAX;
            clear(&lines[i].sum);
        }
    meet();
    if (is_wanted)
        EACH_TERM(i) atomic_min(&lines[line_of(own[i].at)].claim, claim_of(i, own[i].at));
    meet();
    uint cached = 0;
    if (is_wanted)
        EACH_TERM(i)
        {
            local line *l = lines + line_of(own[i].at);
            if (l->claim % ROUNDS == own[i].at / CELLS) {
                cached |= 1u << i;
                announce(&l->sum, own[i].value);
            }
        }
    meet();
    if (cached)
        EACH_TERM(i)
        {
            if (cached >> i & 1)
                deposit(&lines[line_of(own[i].at)].sum, own[i].value, bits_for(TILE));
        }
    meet();
    if (cached)
        EACH_TERM(i)
        {
            local const line *l = lines + line_of(own[i].at);
            if (l->claim == claim_of(i, own[i].at))
                own[i].value = sum_of(&l->sum, bits_for(TILE));
            else if (cached >> i & 1)
                own[i].at = NO_TERM;
        }
}

INLINE uint bucket_of(uint at, uint shift)
{
    return (at / GRAIN + twist(at / GRAIN >> shift)) & ((1u << shift) - 1);
}

/* There are 2^`shift` buckets. A tile is merged if more than `crowd` of its terms are in one. Each
 * pile is noted in `piles`, by where it starts and ends in its tile, in 16 bits each. A term leaves
 * with its position within the bucket. */
KERNEL void deal(ulong groups, global term *restrict terms, global uint *restrict piles,
                 global const element *restrict values, uint shift, uint crowd, REQUEST_PARAMETERS)
{
    local union {
        line lines[CELLS];
        term terms[TILE];
    } room;
    local uint counts[MOST_BUCKETS], is_crowded, used;
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const uint item = get_local_id(0), buckets = 1u << shift;
    const pos first = (pos)group_index() * TILE, last = size_of(&r) - 1;
    term own[ITEMS];
    pos stray = NO_STRAY;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const pos point = first + i * GROUP + item;
        const spot s = locate(&r, min(point, last));
        watch(&stray, s, min(point, last));
        own[i].at = s.is_good && point <= last ? (uint)s.array : NO_TERM;
        own[i].value = VALUE_AT(s.values);
    }
    for (uint i = item; i < buckets; i += GROUP)
        counts[i] = 0;
    if (item == 0)
        is_crowded = used = 0;
    meet();

    EACH_TERM(i)
    {
        if (atomic_inc(counts + bucket_of(own[i].at, shift)) == crowd)
            atomic_or(&is_crowded, 1);
    }
    meet();
    const bool merges = is_crowded;
    for (uint i = item; merges && i < buckets; i += GROUP)
        counts[i] = 0;
    merge(own, room.lines, merges);
    if (merges)
        EACH_TERM(i) atomic_inc(counts + bucket_of(own[i].at, shift));
    meet();

    for (uint i = item; i < buckets; i += GROUP) {
        const uint count = counts[i], start = atomic_add(&used, count);
        piles[(group_index() << shift) + i] = start | (start + count) << 16;
        counts[i] = start;
    }
    meet();
    EACH_TERM(i)
    {
        const uint at = own[i].at, slot = atomic_inc(counts + bucket_of(at, shift));
        room.terms[slot] = (term){(at / GRAIN >> shift) * GRAIN + at % GRAIN, own[i].value};
    }
    meet();
    for (uint i = item; i < used; i += GROUP)
        terms[first + i] = room.terms[i];
    report(&r, stray);
    leave();
}
#endif

#ifdef KERNEL_add_piles
#define FLIGHT 8

typedef struct {
    global const term *terms;
    global const uint *piles; /* the bucket's first */
    uint tiles, shift;
    uint team;  /* how many work-items share a pile */
    uint first; /* of the positions within the bucket that this group has */
} bucket;

/* Announces the terms of a bucket, or with `bits` deposits them. A team has FLIGHT piles under way.
 * Returns how many terms this work-item met. */
INLINE uint visit(const bucket *b, local cell *cells, int bits)
{
    const uint member = get_local_id(0) % b->team, teams = GROUP / b->team;
    uint met = 0;
    for (uint tile = get_local_id(0) / b->team; tile < b->tiles; tile += FLIGHT * teams) {
        uint next[FLIGHT], end[FLIGHT];
#pragma unroll
        for (int i = 0; i < FLIGHT; i++) {
            const uint own = tile + i * teams;
            const uint pile = own < b->tiles ? b->piles[own << b->shift] : 0;
            next[i] = own * TILE + (pile & 0xffff) + member;
            end[i] = own * TILE + (pile >> 16);
        }
        for (bool has_more = true; has_more;) {
            term flight[FLIGHT];
            has_more = false;
#pragma unroll
            for (int i = 0; i < FLIGHT; i++) {
                flight[i] = next[i] < end[i] ? b->terms[next[i]] : (term){NO_TERM, 0};
                next[i] += b->team;
                has_more |= next[i] < end[i];
            }
#pragma unroll
            for (int i = 0; i < FLIGHT; i++) {
                const uint at = flight[i].at - b->first;
                if (at >= CELLS)
                    continue;
                met++;
                if (bits)
                    deposit(cells + at, flight[i].value, bits);
                else
                    announce(cells + at, flight[i].value);
            }
        }
    }
    return met;
}

INLINE uint table_position(const bucket *b, uint number, uint cell)
{
    const uint at = b->first + cell, round = at / GRAIN;
    return (round << b->shift | ((number - twist(round)) & ((1u << b->shift) - 1))) * GRAIN +
           at % GRAIN;
}

/* A bucket has `depth` elements. If that is more than CELLS, several groups each take so many. The
 * element of `source` is one more term of its sum, which is thus rounded once. If `source` is not
 * the table, the first `copied` elements are written even where nothing is added. */
KERNEL void add_piles(ulong groups, global element *table, global const element *source,
                      global const term *restrict terms, global const uint *restrict piles,
                      uint copied, uint shift, uint depth, uint team, REQUEST_PARAMETERS)
{
    local cell cells[CELLS];
    local uint count;
    if (group_index() >= groups)
        return;
    const request r = REQUEST;
    const uint item = get_local_id(0), sharers = (depth - 1) / CELLS + 1;
    const uint number = (uint)group_index() / sharers,
               first = (uint)group_index() % sharers * CELLS;
    const bucket b = {terms, piles + number, (size_of(&r) - 1) / TILE + 1, shift, team, first};
    const uint used = min(depth - first, (uint)CELLS);
    for (uint i = item; i < used; i += GROUP)
        clear(cells + i);
    if (item == 0)
        count = 1;
    meet();
    atomic_add(&count, visit(&b, cells, 0));
    meet();

    const int bits = bits_for(count);
    element before[CELLS / GROUP];
    uint written = 0;
#pragma unroll
    for (int k = 0; k < CELLS / GROUP; k++) {
        const uint i = k * GROUP + item, at = table_position(&b, number, i);
        if (i < used && (cells[i].top || at < copied)) {
            before[k] = source[at];
            written |= 1u << k;
        }
    }
#pragma unroll
    for (int k = 0; k < CELLS / GROUP; k++) {
        local cell *c = cells + k * GROUP + item;
        if (written >> k & 1 && c->top) {
            announce(c, before[k]);
            deposit(c, before[k], bits);
        }
    }
    meet();
    visit(&b, cells, bits);
    meet();
#pragma unroll
    for (int k = 0; k < CELLS / GROUP; k++) {
        const uint i = k * GROUP + item;
        if (written >> k & 1)
            table[table_position(&b, number, i)] =
                cells[i].top ? sum_of(cells + i, bits) : before[k];
    }
    leave();
}
#endif
