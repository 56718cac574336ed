/* Philox4x32-10, for T, which is WIDTH lanes of ulong. A block is 128 bits: four words, or two
 * pairs of them. A CPU makes a block for every lane at once. A GPU takes the lanes in turn, and
 * neighbours share a block, so that an aligned run of four words costs one. */
#if !FOR_GPU && WIDTH == 16
#define AT_ONCE 1
#define PER_LANE(name) name##16
#define HIGH_HALF(x, factor) convert_uint16(convert_ulong16(x) * (ulong)(factor) >> 32)
#define LOW_HALF(x, factor) convert_uint16(convert_ulong16(x) * (ulong)(factor))
#else
#define AT_ONCE 0
#define PER_LANE(name) name
/* Given a 64-bit product, LLVM widens all the rest too, which a GPU does in two halves. */
#define HIGH_HALF(x, factor) mul_hi(x, factor)
#define LOW_HALF(x, factor) ((x) * (factor))
#endif

typedef struct {
    PER_LANE(uint) w0, w1, w2, w3;
} philox_block;

INLINE philox_block philox_encipher(PER_LANE(ulong) number, ulong seed, ulong stream)
{
    philox_block x;
    x.w0 = PER_LANE(convert_uint)(number);
    x.w1 = PER_LANE(convert_uint)(number >> 32);
    x.w2 = (uint)stream;
    x.w3 = (uint)(stream >> 32);
    UNROLL
    for (uint turn = 0; turn < 10; turn++) {
        const PER_LANE(uint) w0 = x.w0, w2 = x.w2;
        x.w0 = HIGH_HALF(w2, 0xCD9E8D57U) ^ x.w1 ^ ((uint)seed + turn * 0x9E3779B9U);
        x.w1 = LOW_HALF(w2, 0xCD9E8D57U);
        x.w2 = HIGH_HALF(w0, 0xD2511F53U) ^ x.w3 ^ ((uint)(seed >> 32) + turn * 0xBB67AE85U);
        x.w3 = LOW_HALF(w0, 0xD2511F53U);
    }
    return x;
}

/* The part of its block that is at `place`, where a block has 2 or 4 `parts`. */
INLINE PER_LANE(ulong) philox_part(philox_block x, PER_LANE(ulong) place, uint parts)
{
    const PER_LANE(uint) part = PER_LANE(convert_uint)(place);
    const PER_LANE(uint) low = (part & parts / 2) == 0 ? x.w0 : x.w2;
    const PER_LANE(uint) high = (part & parts / 2) == 0 ? x.w1 : x.w3;
    return parts == 2 ? upsample(high, low)
                      : PER_LANE(convert_ulong)((part & 1U) == 0 ? low : high);
}

INLINE T philox_parts(T places, uint parts, ulong seed, ulong stream)
{
    T numbers = places >> parts / 2;
#if AT_ONCE
    return philox_part(philox_encipher(numbers, seed, stream), places, parts);
#else
    T made;
    philox_block x;
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++) {
        if (lane == 0 || LANE(ulong, numbers, lane) != LANE(ulong, numbers, lane - 1))
            x = philox_encipher(LANE(ulong, numbers, lane), seed, stream);
        LANE(ulong, made, lane) = philox_part(x, LANE(ulong, places, lane), parts);
    }
    return made;
#endif
}

INLINE T philox_word(T places, T seed, T stream)
{
    return philox_parts(places, 4, LANE(ulong, seed, 0), LANE(ulong, stream, 0));
}

INLINE T philox_pair(T places, T seed, T stream)
{
    return philox_parts(places, 2, LANE(ulong, seed, 0), LANE(ulong, stream, 0));
}
