/* The arithmetic of a scan. A `state` is the total of some neighbouring elements.
 *
 * The library defines the types SOURCE and RESULT, of the elements in memory, and VALUE, which they
 * are computed in; the truths MULTIPLIES, IS_INEXACT, IS_COMPLEX and IS_HALF; and for floats, the
 * format of a VALUE's parts. */

INLINE VALUE value_of(SOURCE element)
{
#if IS_HALF
    return vload_half(0, (const half *)&element);
#else
    return element;
#endif
}

INLINE RESULT result_of(VALUE value)
{
#if IS_HALF
    RESULT bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
#else
    return value;
#endif
}

#if MULTIPLIES && IS_INEXACT

/* The product of a block can overflow though no running product does, as when a zero comes before
 * it. So a state is a vector of two values: a fraction, whose magnitude is kept between 2^-24 and
 * 1, and an exponent. */
typedef VALUE_PAIR state;

#if IS_COMPLEX
#define EXPONENT z
#else
#define EXPONENT y
#endif

#define POWER_OF_2(n) AS_REAL((BITS)((n) + BIAS) << DIGITS)
#define EXPONENT_OF(x) ((int)(AS_BITS(fabs(x)) >> DIGITS) - BIAS)

/* As ldexp, which is many times slower on PoCL, for exponents short of twice the bias. */
INLINE VALUE scaled(VALUE value, int exponent)
{
    return value * POWER_OF_2(exponent / 2) * POWER_OF_2(exponent - exponent / 2);
}

INLINE state neutral(void)
{
    state one = 0;
    one.x = 1;
    return one;
}

INLINE state lift(SOURCE element)
{
    const VALUE value = value_of(element);
#if IS_COMPLEX
    const int exponent = max(EXPONENT_OF(value.x), EXPONENT_OF(value.y)) + 2;
#else
    const int exponent = EXPONENT_OF(value) + 1;
#endif
    state own = 0;
    own.lo = scaled(value, -exponent);
    own.EXPONENT = exponent;
    return own;
}

INLINE state combine(state a, state b)
{
#if IS_COMPLEX
    const VALUE product = (VALUE)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    const bool is_small = product.x * product.x + product.y * product.y < 0x1p-48f;
#else
    const VALUE product = a.x * b.x;
    const bool is_small = fabs(product) < 0x1p-24f;
#endif
    state total = 0;
    total.lo = product * (is_small ? 0x1p24f : 1.0f);
    total.EXPONENT = a.EXPONENT + b.EXPONENT - (is_small ? 24.0f : 0.0f);
    return total;
}

INLINE RESULT lower(state total)
{
    const float most = 2 * (BIAS - 1);
    return result_of(scaled(total.lo, (int)clamp((float)total.EXPONENT, -most, most)));
}

#else

typedef VALUE state;

/* Adding -0.0 changes nothing, where adding 0.0 would change -0.0. */
INLINE state neutral(void)
{
    return MULTIPLIES ? (state)1 : -(state)0;
}

INLINE state lift(SOURCE element)
{
    return value_of(element);
}

INLINE state combine(state earlier, state later)
{
    return MULTIPLIES ? earlier * later : earlier + later;
}

INLINE RESULT lower(state total)
{
    return result_of(total);
}

#endif
