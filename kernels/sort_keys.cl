/* Keys: unsigned integers that are in the order of the elements. lib/ir/sorting.h has the steps.
 *
 * The library defines WORD, the unsigned type of an element's size; KEY, which is WORD but at least
 * a uint; and INDEX, an unsigned type that holds the length of a row. */

#define LAST_KEY ((KEY)(WORD)(-1))
#define TOP_BIT (LAST_KEY ^ LAST_KEY >> 1)

typedef struct {
    KEY positive, negative, bias, nan, minus_zero, zero, reverse;
} coding;

/* A kernel's last parameters, and the coding that they make. */
#define CODING_PARAMETERS \
    KEY positive, KEY negative, KEY bias, KEY nan_key, KEY minus_zero, KEY zero, KEY reverse
#define CODING ((coding){positive, negative, bias, nan_key, minus_zero, zero, reverse})

INLINE KEY encode(coding how, KEY bits)
{
    const KEY flipped = bits ^ (bits & TOP_BIT ? how.negative : how.positive);
    const KEY key = min((KEY)(WORD)(flipped - how.bias), how.nan);
    return (key == how.minus_zero ? how.zero : key) ^ how.reverse;
}

INLINE WORD decode(coding how, KEY key)
{
    const KEY flipped = key + how.bias;
    return (WORD)(flipped ^ (flipped & TOP_BIT ? how.positive : how.negative));
}
