/* The ledger, through which the tiles of a scan learn the total of the tiles before them.
 *
 * Level 0 has an entry for each tile, level 1 for each RADIX tiles, and so on. What comes before a
 * tile is then given by the digits of its number: for tile 2 * 32 + 5, it is entries 0 and 1 of
 * level 1, and entries 64 to 68 of level 0. Which totals are added to which never depends on
 * timing, so floats repeat exactly.
 *
 * An entry covers its elements from the last start of a row among them, if there is one. Each word
 * of it holds 32 bits of a state, and a mark that it has been written. So a reader needs no fence,
 * only that aligned words are read and written whole. A reader that has waited too long works the
 * entry out for itself, so no group depends on another's progress.
 *
 * The library defines RADIX_BITS, MOST_LEVELS, and HEADING: the words before the first entry. */

#define RUN (WIDTH * VECTORS) /* see scan_rows.cl */
#define TEAM (GROUP < 16 ? GROUP : 16)
#define TILE (RUN * GROUP)
#define IN_TILE 4 /* sizes of block, up to the tile itself */

#define RADIX (1 << RADIX_BITS)
#define WORDS (sizeof(state) / sizeof(uint))
#define WRITTEN (1ul << 32)

/* An entry is read this often for each element that it covers, or in all, before it is worked out.
 */
#define PATIENCE 16
#define MOST_TRIES (1ul << 22)

typedef struct {
    volatile global ulong *words;
    uint tiles, levels;
    global const SOURCE *elements;
    ulong length; /* of a row */
} ledger;

typedef union {
    state whole;
    uint halves[WORDS];
} entry;

/* The number of the next tile that no group has taken. */
INLINE uint take_ticket(ledger book)
{
    return atomic_inc((volatile global uint *)book.words);
}

INLINE uint index_at(uint level, uint tile)
{
    return tile >> (level * RADIX_BITS);
}

INLINE ulong elements_at(uint level)
{
    return (ulong)TILE << (level * RADIX_BITS);
}

/* The position of the first element that an entry covers. */
INLINE ulong start_of(ledger book, uint level, uint index)
{
    const ulong last = (index + 1ul) * elements_at(level) - 1;
    return max(index * elements_at(level), HAS_ROWS ? last - last % book.length : 0);
}

INLINE volatile global ulong *words_of(ledger book, uint level, uint index)
{
    ulong place = index;
#pragma unroll 1
    for (uint below = 0; below < level; below++)
        place += index_at(below, book.tiles);
    return book.words + HEADING + place * WORDS;
}

INLINE void write_entry(volatile global ulong *words, state total)
{
    const entry own = {total};
#pragma unroll
    for (uint i = 0; i < WORDS; i++)
        words[i] = WRITTEN | own.halves[i];
}

/* Returns whether it has been written. */
INLINE bool read_entry(volatile global ulong *words, state *total)
{
    entry found;
    ulong marks = WRITTEN;
#pragma unroll
    for (uint i = 0; i < WORDS; i++) {
        const ulong word = words[i];
        found.halves[i] = (uint)word;
        marks &= word;
    }
    *total = found.whole;
    return marks != 0;
}

/* An entry from its elements, in the order of the groups: each block adds up its parts in turn. */
INLINE state work_out(ledger book, uint level, uint index)
{
    const uint in_tile[IN_TILE] = {WIDTH, RUN, RUN * TEAM, TILE};
    const uint top = IN_TILE + level;
    state open[IN_TILE + MOST_LEVELS];
#pragma unroll 1
    for (uint depth = 0; depth < top; depth++)
        open[depth] = neutral();
    for (ulong at = start_of(book, level, index);; at++) {
        state part = lift(book.elements[at]);
#pragma unroll 1
        for (uint depth = 0;; depth++) {
            if (depth == top)
                return part;
            const ulong size = depth < IN_TILE ? in_tile[depth] : elements_at(depth - IN_TILE + 1);
            const bool is_closed = ((at + 1) & (size - 1)) == 0;
            part = combine(open[depth], part);
            open[depth] = is_closed ? neutral() : part;
            if (!is_closed)
                break;
        }
    }
}

INLINE state await_entry(ledger book, uint level, uint index)
{
    volatile global ulong *words = words_of(book, level, index);
    state total;
#pragma unroll 1
    for (uint tries = min(PATIENCE * elements_at(level), MOST_TRIES); tries > 0; tries--)
        if (read_entry(words, &total))
            return total;
    total = work_out(book, level, index);
    write_entry(words, total);
    return total;
}

/* What a work-group has learnt from the ledger. */
typedef struct {
    state seen[MOST_LEVELS][RADIX + 1]; /* padded, to spread the levels over the banks */
    state before[MOST_LEVELS];          /* the total of each level's entries */
} lookout;

/* The whole group reads the levels from `low` up to `high`, as far back as `first_tile`. */
INLINE void read_levels(ledger book, local lookout *look, uint low, uint high, uint first_tile,
                        uint tile)
{
#pragma unroll 1
    for (uint slot = low * RADIX + get_local_id(0); slot < high * RADIX; slot += GROUP) {
        const uint level = slot / RADIX, own = index_at(level, tile);
        const uint index = own - own % RADIX + slot % RADIX;
        const bool counts = index >= index_at(level, first_tile) && index < own;
        look->seen[level][slot % RADIX] = counts ? await_entry(book, level, index) : neutral();
    }
    meet();
#pragma unroll 1
    for (uint level = low + get_local_id(0); level < high; level += GROUP) {
        state total = neutral();
#pragma unroll
        for (uint i = 0; i < RADIX; i++)
            total = combine(total, look->seen[level][i]);
        look->before[level] = total;
    }
    meet();
}

/* Whether a tile is the last in its entry of a level above 0. */
INLINE bool closes(ledger book, uint level, uint tile)
{
    return level < book.levels && ((tile + 1) & ((1u << (level * RADIX_BITS)) - 1)) == 0;
}

/* Fills `look->before` for a tile whose first row begins in `first_tile`. If it `writes`, it also
 * writes the entries that it closes, from its `total` in work-item 0.
 *
 * Entries of level 1 follow one another faster than one can be written and read. So each is written
 * before its tile waits for any other of that level, or the waits would form a chain. */
INLINE void look_back(ledger book, local lookout *look, uint first_tile, uint tile, bool writes,
                      state total, bool starts_a_row)
{
    const bool is_writer = writes && get_local_id(0) == 0;
    const uint early = writes && closes(book, 1, tile) ? 1 : book.levels;
    read_levels(book, look, 0, early, first_tile, tile);
    if (is_writer && closes(book, 1, tile)) {
        total = starts_a_row ? total : combine(look->before[0], total);
        write_entry(words_of(book, 1, index_at(1, tile)), total);
    }
    read_levels(book, look, early, book.levels, first_tile, tile);
#pragma unroll 1
    for (uint level = 2; is_writer && closes(book, level, tile); level++) {
        total = starts_a_row ? total : combine(look->before[level - 1], total);
        write_entry(words_of(book, level, index_at(level, tile)), total);
    }
}
