/* Compaction: see lib/ir/compaction.h. A work-group walks one segment of the mask in tiles, of
 * which each work-item reads RUN neighbours as the bits of a word. To keep what they mark, the
 * group lists the tile's true positions in local memory, and then goes through the list together,
 * so that neighbouring work-items write neighbouring results however the mask falls.
 *
 * The library defines RUN, which is 16 or 64; WORD, a type of the size of an element; and one of
 * COUNTS, POSITIONS, ELEMENTS and ROWS. */

#define TILE (GROUP * RUN)

/* The product gathers four booleans in its top four bits. */
INLINE uint sixteen_bits(global const uchar *mask)
{
#if GROUP > 1
    uint4 bytes = *(global const uint4 *)mask;
#else
    uint4 bytes = as_uint4(vload16(0, mask));
#endif
#ifdef __ENDIAN_LITTLE__
    bytes = bytes * 0x10204080u >> 28;
#else
    bytes = bytes * 0x80402010u >> 28;
#endif
    return bytes.x | bytes.y << 4 | bytes.z << 8 | bytes.w << 12;
}

/* A bit for each of the RUN elements from `at` that come before `end`. */
INLINE ulong bits_at(global const uchar *mask, ulong at, ulong end)
{
    ulong bits = 0;
    if (at + RUN <= end) {
#pragma unroll
        for (int i = 0; i < RUN; i += 16)
            bits |= (ulong)sixteen_bits(mask + at + i) << i;
    } else {
        for (ulong i = at; i < end; i++)
            bits |= (ulong)mask[i] << (i - at);
    }
    return bits;
}

/* The sum of every work-item's `value`. */
INLINE ulong group_sum(local ulong *sums, ulong value)
{
    const uint item = get_local_id(0);
    sums[item] = value;
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        meet();
        if (item < reach)
            sums[item] += sums[item + reach];
    }
    meet();
    return sums[0];
}

#ifdef COUNTS

KERNEL void compact(ulong groups, global const uchar *mask, ulong length, ulong segment_length,
                    global ulong *counts)
{
    local ulong sums[GROUP];
    const ulong segment = group_index();
    if (segment >= groups)
        return;
    const ulong end = min((segment + 1) * segment_length, length);
    ulong count = 0;
    for (ulong at = segment * segment_length + get_local_id(0) * RUN; at < end; at += TILE)
        count += popcount(bits_at(mask, at, end));
    count = group_sum(sums, count);
    if (get_local_id(0) == 0)
        counts[segment] = count;
    meet();
}

#else

/* Lists the true positions of a tile, and returns how many there are. Work-items learn where their
 * own go in two steps: from the others in their team, and from the teams before it. */
#define TEAM (GROUP < 16 ? GROUP : 16)

INLINE uint list_tile(local ushort *list, local uint *counts, local uint *teams, ulong bits)
{
    const uint item = get_local_id(0);
    const uint team = item / TEAM;
    const uint own = popcount(bits);
    counts[item] = own;
    meet();
    uint place = 0;
    for (uint i = 0; i < TEAM; i++)
        place += i < item % TEAM ? counts[team * TEAM + i] : 0;
    if (item % TEAM == TEAM - 1)
        teams[team] = place + own;
    meet();
    uint total = 0;
    for (uint i = 0; i < GROUP / TEAM; i++) {
        place += i < team ? teams[i] : 0;
        total += teams[i];
    }
    for (; bits; bits &= bits - 1)
        list[place++] = item * RUN + 63 - clz(bits & -bits);
    meet();
    return total;
}

INLINE void copy_rows(global WORD *to, ulong width, global const WORD *from, long row_stride,
                      long column_stride, local const ushort *list, uint count, uint columns)
{
#if GROUP > 1
    for (uint i = get_local_id(0); i < count * columns; i += GROUP) {
        const uint row = i / columns, column = i % columns;
        to[row * width + column] = from[list[row] * row_stride + column * column_stride];
    }
#else
    for (uint row = 0; row < count; row++)
        for (uint column = 0; column < columns; column++)
            to[row * width + column] = from[list[row] * row_stride + column * column_stride];
#endif
}

/* With ROWS, `strips` groups share a segment, and each copies `strip_width` of the columns. */
KERNEL void compact(ulong groups, global const uchar *mask, ulong length, ulong segment_length,
                    global WORD *output, global const ulong *counts, global const WORD *rows,
                    long offset, long row_stride, long column_stride, ulong width, ulong strips,
                    uint strip_width)
{
    local ulong sums[GROUP];
    local uint item_counts[GROUP], team_counts[GROUP / TEAM];
    local ushort list[TILE];
    if (group_index() >= groups)
        return;
    const uint item = get_local_id(0);
    const ulong segment = group_index() / strips;
    ulong done = 0;
    for (ulong earlier = item; earlier < segment; earlier += GROUP)
        done += counts[earlier];
    done = group_sum(sums, done);

    const ulong end = min((segment + 1) * segment_length, length);
    for (ulong tile = segment * segment_length; tile < end; tile += TILE) {
        const uint count =
            list_tile(list, item_counts, team_counts, bits_at(mask, tile + item * RUN, end));
#if defined POSITIONS
        for (uint i = item; i < count; i += GROUP)
            output[done + i] = tile + list[i];
#elif defined ELEMENTS
        for (uint i = item; i < count; i += GROUP)
            output[done + i] = rows[offset + (long)(tile + list[i]) * row_stride];
#else
        const ulong first = group_index() % strips * strip_width;
        const uint columns = min(width - first, (ulong)strip_width);
        copy_rows(output + done * width + first, width,
                  rows + offset + (long)tile * row_stride + (long)first * column_stride, row_stride,
                  column_stride, list, count, columns);
#endif
        done += count;
    }
}

#endif
