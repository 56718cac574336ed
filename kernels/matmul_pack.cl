/* Packs both factors of a product, as matmul_packed.cl describes.
 *
 * A work-group takes the eight lines of a square, in one slice of one matrix. In a round, each
 * work-item takes a chunk of one line. The group goes along k a batch of rounds at a time, to find
 * the lines' scales. It then packs them from the end, which is still in registers or in the cache.
 */

#define ROUND (GROUP / SQUARE * CHUNK)
#define BATCH (ROUNDS * ROUND)

#define TOP_EXPONENT 13
#define FAINT 0x1p-13f

/* A faint element is wrong by at most 2^-36, and meets one under 2^15. With what the tensor cores
 * drop beside it, that is 2^-20: half a unit in the last place of a result of this size. With one
 * part, the error and the unit are both 2^11 times larger. */
#define DOUBT_OF_FAINT 16

#if HALVES
typedef ushort factor;
#else
typedef float factor;
#endif

#define VECTOR ((int)(sizeof(uint4) / sizeof(factor)))

typedef union {
    uint4 vectors[CHUNK / VECTOR];
    factor at[CHUNK];
} chunk;

/* A work-item's share of a line. */
typedef struct {
    global const factor *first;
    long stride, depth; /* from `first` to the end of the slice, which may lie before it */
    bool is_aligned;    /* it consists of whole, aligned vectors */
} share;

/* With zeros past the slice's end. */
INLINE void read_batch(chunk batch[ROUNDS], share s, long k)
{
    global const factor *const from = s.first + k * s.stride;
    const int left = (int)min(s.depth - k, (long)BATCH);
    if (s.is_aligned) {
#pragma unroll
        for (int i = 0; i < ROUNDS * CHUNK; i += VECTOR) {
            const int at = i / CHUNK * ROUND + i % CHUNK;
            batch[i / CHUNK].vectors[i % CHUNK / VECTOR] =
                at < left ? *(global const uint4 *)(from + at) : 0;
        }
    } else {
#pragma unroll
        for (int i = 0; i < ROUNDS * CHUNK; i++) {
            const int at = i / CHUNK * ROUND + i % CHUNK;
            batch[i / CHUNK].at[i % CHUNK] = at < left ? from[at * s.stride] : 0;
        }
    }
}

#if !HALVES
/* The bits of the largest magnitude, where NaN is above infinity. */
INLINE uint largest_in(const chunk batch[ROUNDS], uint largest)
{
#pragma unroll
    for (int i = 0; i < ROUNDS * CHUNK; i++)
        largest = max(largest, as_uint(batch[i / CHUNK].at[i % CHUNK]) & INT_MAX);
    return largest;
}

INLINE float power_of_two(int exponent)
{
    return as_float((exponent + 127) << 23);
}

/* Rounds two floats to halves, and leaves in them what that lost, as low parts. */
INLINE uint take_pair(float *x)
{
    uint bits;
    float first, second;
    asm("{ .reg .b16 a, b; cvt.rn.f16x2.f32 %0, %4, %3; mov.b32 {a, b}, %0;"
        "cvt.f32.f16 %1, a; cvt.f32.f16 %2, b; }"
        : "=r"(bits), "=f"(first), "=f"(second)
        : "f"(x[0]), "f"(x[1]));
    x[0] = (x[0] - first) * LOW_SCALE;
    x[1] = (x[1] - second) * LOW_SCALE;
    return bits;
}

/* Returns how many of the elements are faint. */
INLINE uint split(uint4 parts[PARTS], chunk c, float scale)
{
    uint faint = 0;
    float x[CHUNK];
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
        x[i] = c.at[i] * scale;
        faint += fabs(x[i]) < FAINT && c.at[i] != 0;
    }
#pragma unroll
    for (int part = 0; part < PARTS; part++)
        parts[part] = (uint4)(take_pair(x), take_pair(x + 2), take_pair(x + 4), take_pair(x + 6));
    return faint;
}
#endif

/* A factor's work-groups begin with number `start`, and its packed matrices are `spacing` apart.
 * The other parameters are as in matmul.cl. */
#define FACTOR_PARAMETERS(f)                                                                   \
    uint f##_start, long f##_lines, global const factor *restrict f##_memory, long f##_offset, \
        long f##_line, long f##_k, long f##_outer, long f##_inner,                             \
        global uchar *restrict f##_packed, long f##_spacing
#define OWN(name) (is_a ? a_##name : b_##name)

KERNEL void matmul_pack(ulong groups, long k, uint slices, long slice_depth, uint inner,
                        FACTOR_PARAMETERS(a), FACTOR_PARAMETERS(b))
{
    local uint largest[SQUARE], faint[SQUARE];
    if (group_index() >= groups)
        return;

    const bool is_a = group_index() < b_start;
    const uint group = (uint)group_index() - OWN(start), item = get_local_id(0);
    const uint squares = (uint)((OWN(lines) + SQUARE - 1) / SQUARE);
    const uint slice = group / squares % slices, product = group / squares / slices;
    const long top = (long)(group % squares) * SQUARE, from = slice * slice_depth;
    const long depth = min(k - from, slice_depth);
    const uint line = item % SQUARE, lead = item / SQUARE * CHUNK;

    const long offset = OWN(offset) + product / inner * OWN(outer) + product % inner * OWN(inner) +
                        min(top + line, OWN(lines) - 1) * OWN(line) + (from + lead) * OWN(k);
    const share s = {OWN(memory) + offset, OWN(k), depth - lead,
                     OWN(k) == 1 && (offset | depth | OWN(line)) % VECTOR == 0};
    const packed to =
        find_packed(OWN(packed) + product * OWN(spacing), OWN(lines), slices, slice, from, top);

    const long last = (depth - 1) / BATCH * BATCH;
    chunk batch[ROUNDS];
#if HALVES
    read_batch(batch, s, last);
#else
    if (item < SQUARE)
        largest[item] = faint[item] = 0;
    meet();
    uint most = 0, count = 0;
    for (long at = 0; at <= last; at += BATCH) {
        read_batch(batch, s, at);
        most = largest_in(batch, most);
    }
    atomic_max(&largest[line], most);
    meet();
    const int exponent = max((int)(largest[line] >> 23) - 127 - TOP_EXPONENT, -126) >> 1;
#endif

    const uint high = lead / CHUNK % PART_CHUNKS + (is_a ? 0 : LINE_CHUNKS - PART_CHUNKS);
    for (long at = last; at >= 0; at -= BATCH) {
        if (at < last)
            read_batch(batch, s, at);
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            const long step = (at + lead) / STEP + round * (ROUND / STEP);
            if (step * STEP >= depth)
                continue;
            uint4 parts[PARTS] = {batch[round].vectors[0]};
#if !HALVES
            count += split(parts, batch[round], power_of_two(-2 * exponent));
#endif
#pragma unroll
            for (int part = 0; part < PARTS; part++)
                to.chunks[step * to.pitch + chunk_at(line, high ^ part * PART_CHUNKS)] =
                    parts[part];
        }
    }

#if !HALVES
    if (count > 0)
        atomic_add(&faint[line], count);
    meet();
    if (item < SQUARE)
        to.notes[line] =
            (note){power_of_two(exponent),
                   largest[line] < as_uint(INFINITY) ? DOUBT_OF_FAINT * (float)faint[line] : NAN};
#endif
}
