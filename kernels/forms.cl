/* The words of ir/ops.def, for operands of $type$w. A boolean is a char that is 0 or 1, whereas a
 * comparison of vectors gives -1, in integers of the operands' size. */
#undef T
#undef Z
#undef C
#undef BITS
#undef IF
#undef TRUTH
#undef ANY
#undef WRAP
#undef DOUBLE
#undef FMOD
#undef POWER
#undef PERIODIC

#define T $type$w
#define IF(condition) (convert_$mask$w(condition) != ($mask)0)
#define BITS ((int)(8 * sizeof($type)))
#define Z $type2
#define C(name) complex_##name##_$type
#define FMOD fmod_$type$w

#if $is_vector
#define TRUTH(test) (-convert_char$w(test))
#define ANY(test) any(test)
#define WRAP(x, op, y) as_$type$w(as_u$mask$w(x) op as_u$mask$w(y))
#else
#define TRUTH(test) (test)
#define ANY(test) (test)
#define WRAP(x, op, y) ((T)((1u * (u$mask)(x)) op (u$mask)(y)))
#endif

#if $is_wide
#define DOUBLE(x, y) x
#else
#define DOUBLE(x, y) y
#endif

#define ALL(x) ((T)(x))
#define FLOORED(x, y) \
    ((T)((x) / (y) - (WRAP((T)((x) / (y)), *, y) != (x) && ((x) ^ (y)) < ALL(0) ? ALL(1) : ALL(0))))
#define MATH(f, ulp) f
#define PICK(test, x, y) ((test) ? (x) : (y))
#define RARELY(test, x, y) (ANY(test) ? PICK(test, x, y) : (y))
#define SIZE fabs
#define EULER DOUBLE(M_E, M_E_F)
#define LN2 DOUBLE(M_LN2, M_LN2_F)
#define IS_MINUS_ONE(x) ((x) < ALL(0) && (x) == ALL(-1))
#define PAIR(x, y) ((Z)(x, y))

/* Those that only complex.cl needs. */
#define FUNCTION INLINE
#define ANY_LANE ANY
#define SIGNED copysign
#define ROOT sqrt
#define NEAREST rint

/* x if an integer of magnitude `bound` can hold it, and the least such integer if not. */
#define WITHIN(x, bound) (fabs(x) < ALL(bound) ? (x) : ALL(-(bound)))

/* In a vector of floats, PoCL gets the small lanes wrong if another lane is 2^23 or more. */
#if defined(POCL_DEVICE_ADDRESS_BITS) && $is_vector && !$is_wide
#define IS_LARGE(x) (fabs(x) >= 0x1p23f)
#define PERIODIC(f, x) (ANY(IS_LARGE(x)) ? PICK(IS_LARGE(x), f(x), f(PICK(IS_LARGE(x), ALL(0), x))) : f(x))
#else
#define PERIODIC(f, x) f(x)
#endif

/* In a vector of float64, a tiny or huge base spoils PoCL's pow for other lanes too. */
#if defined(POCL_DEVICE_ADDRESS_BITS) && $is_vector && $is_wide && $is_float
#define POWER pow_$type$w
INLINE T pow_$type$w(T x, T y)
{
    for (int lane = 0; lane < $w; lane++)
        LANE($type, x, lane) = pow(LANE($type, x, lane), LANE($type, y, lane));
    return x;
}
#else
#define POWER pow
#endif

#if $is_float
/* PoCL's fmod takes seconds, or gives NaN, for operands at or near 0. This is long division, by
 * digits small enough for fma to leave the exact rest. A digit is the nearest, since a device's
 * quotient may be 2.5 ULP short, and that of equal numbers would then be truncated to 0. */
INLINE T fmod_$type$w(T x, T y)
{
    const T base = ALL(DOUBLE(0x1p48f, 0x1p20f));
    T rest = fabs(x) < ALL(INFINITY) && fabs(y) > 0 ? fabs(x) : ALL(NAN);
    while (ANY(rest >= fabs(y))) {
        T unit = fabs(y);
        while (ANY(rest * (1 / base) > unit))
            unit = rest * (1 / base) > unit ? unit * base : unit;
        const T left = fma(-rint(rest / unit), unit, rest);
        rest = rest < unit ? rest : left < 0 ? left + unit : left;
    }
    return copysign(rest, x);
}
#endif

