/* Sorts short runs in local memory with a bitonic network.
 *
 * A work-group fills a tile of 2^TILE_BITS slots with whole rows, each padded to 2^row_bits slots,
 * or with one stretch of a longer row. It sorts every run of 2^run_bits slots, and writes the first
 * `keep` of each. A run is a whole row, unless this is a heat that leaves candidates for a top-k.
 *
 * Phase p merges pairs of sorted runs into runs of 2^p, by comparing the slots that differ in bit
 * p - 1, then in bit p - 2, and so on. A work-item takes eight slots that differ in three bits, and
 * does those three stages in registers. Every other run has to descend for the next phase. It is
 * held complemented instead, so that all comparisons go the same way. */

#define TILE (1u << TILE_BITS)

/* An entry is a key, followed if INDICES by its position, which makes the order stable. */
#if !INDICES
typedef KEY entry;
#define ENTRY(key, position) (key)
#define RESULT WORD
#define RESULT_OF(e) decode(CODING, e)
#elif ENTRY_SIZE == 8
typedef ulong entry;
#define ENTRY(key, position) upsample(key, (uint)(position))
#define RESULT long
#define RESULT_OF(e) (uint)(e)
#else
typedef ulong2 entry;
#define ENTRY(key, position) (ulong2)(key, position)
#define RESULT long
#define RESULT_OF(e) (e).y
#endif

INLINE void put_in_order(entry *low, entry *high)
{
    const entry a = *low, b = *high;
#if ENTRY_SIZE == 16
    const bool is_swapped = (b.x < a.x) | ((b.x == a.x) & (b.y < a.y));
#else
    const bool is_swapped = b < a;
#endif
    *low = is_swapped ? b : a;
    *high = is_swapped ? a : b;
}

/* All ones if a slot's run goes the other way after `phase` than before it, and else zero. */
INLINE entry turn_of(uint slot, uint phase, uint run_mask)
{
    const uint directions = (slot & run_mask) >> phase;
    return (directions ^ directions >> 1) & 1 ? ~(entry)0 : (entry)0;
}

/* Where a slot is kept. Whichever three bits work-items take, neighbours use different banks. */
INLINE uint cell_of(uint slot)
{
    return slot ^ (slot >> 3 & 31);
}

/* The stages of `phase` for the bits from `lowest` + 2 down to `lowest`. */
INLINE void merge_octets(local entry *tile, uint phase, uint lowest, uint run_mask)
{
    const uint shift = min(lowest, (uint)TILE_BITS - 3);
    const uint stages = (((1u << phase) - 1) & 7u << lowest) >> shift;
    for (uint octet = get_local_id(0); octet < TILE / 8; octet += GROUP) {
        const uint first = (octet >> shift << (shift + 3)) | (octet & ((1u << shift) - 1));
        entry e[8];
        UNROLL
        for (uint i = 0; i < 8; i++)
            e[i] = tile[cell_of(first) ^ cell_of(i << shift)];
        UNROLL
        for (uint gap = 4; gap > 0; gap /= 2) {
            if (stages & gap) {
                UNROLL
                for (uint i = 0; i < 8; i++)
                    if (!(i & gap))
                        put_in_order(&e[i], &e[i | gap]);
            }
        }
        if (lowest == 0) {
            UNROLL
            for (uint i = 0; i < 8; i++)
                e[i] ^= turn_of(first, phase, run_mask) ^ turn_of(i, phase, run_mask);
        }
        UNROLL
        for (uint i = 0; i < 8; i++)
            tile[cell_of(first) ^ cell_of(i << shift)] = e[i];
    }
}

/* Reads `candidates` if there are any, and else `elements`. Writes `winners` likewise. */
KERNEL void sort_network(ulong groups, global const WORD *elements, ulong offset,
                         global const entry *candidates, global RESULT *results,
                         global entry *winners, ulong rows, ulong length, ulong stretches,
                         uint row_bits, uint run_bits, uint keep, CODING_PARAMETERS)
{
    local entry tile[TILE];
    const ulong group = group_index();
    if (group >= groups)
        return;
    const ulong first_row = group / stretches << (TILE_BITS - row_bits);
    const ulong start = group % stretches * TILE;
    const uint row_mask = (1u << row_bits) - 1, run_mask = (1u << run_bits) - 1;

    /* Eight loads are in flight at a time. */
    for (uint octet = get_local_id(0); octet < TILE / 8; octet += GROUP) {
        entry e[8];
        WORD bits[8];
        bool is_element[8];
        UNROLL
        for (uint i = 0; i < 8; i++) {
            const uint slot = octet + i * (TILE / 8);
            const ulong row = first_row + (slot >> row_bits), position = start + (slot & row_mask);
            const bool is_inside = row < rows && position < length;
            const bool is_candidate = is_inside && INDICES && candidates;
            is_element[i] = is_inside && !is_candidate;
            e[i] = is_candidate ? candidates[row * length + position] : ~(entry)0;
            bits[i] = is_element[i] ? elements[offset + row * length + position] : 0;
        }
        UNROLL
        for (uint i = 0; i < 8; i++) {
            const uint slot = octet + i * (TILE / 8);
            if (is_element[i])
                e[i] = ENTRY(encode(CODING, bits[i]), start + (slot & row_mask));
            tile[cell_of(slot)] = slot & run_mask & 2 ? ~e[i] : e[i];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint phase = 1, lowest = 0; phase <= run_bits;) {
        merge_octets(tile, phase, lowest, run_mask);
        barrier(CLK_LOCAL_MEM_FENCE);
        lowest = lowest > 0 ? lowest - 3 : phase++ / 3 * 3;
    }

    const ulong runs = (length + run_mask) >> run_bits;
    for (uint slot = get_local_id(0); slot < TILE; slot += GROUP) {
        const ulong row = first_row + (slot >> row_bits);
        const ulong run = (start + (slot & row_mask)) >> run_bits;
        const uint place = slot & run_mask;
        if (row < rows && run < runs && place < keep) {
            const entry e = tile[cell_of(slot)];
            const ulong to = (row * runs + run) * keep + place;
            if (INDICES && winners)
                winners[to] = e;
            else
                results[to] = RESULT_OF(e);
        }
    }
    leave();
}
