/* The arithmetic of a scan. A `state` is the total of some neighbouring elements.
 *
 * The library defines the types SOURCE and RESULT, of the elements in memory, VALUE, which they are
 * computed in, and VALUE_PAIR; and the truths MULTIPLIES, IS_INEXACT, IS_COMPLEX and IS_HALF. */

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

INLINE state neutral(void)
{
    state one = 0;
    one.x = 1;
    return one;
}

INLINE state lift(SOURCE element)
{
    const VALUE value = value_of(element);
    state own = 0;
    int exponent;
#if IS_COMPLEX
    frexp(fmax(fabs(value.x), fabs(value.y)), &exponent);
    own.lo = ldexp(value, -++exponent);
#else
    own.lo = frexp(value, &exponent);
#endif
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
    return result_of(ldexp(total.lo, (int)clamp((float)total.EXPONENT, -4096.0f, 4096.0f)));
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
