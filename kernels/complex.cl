/* The functions of complex numbers that ir/complex_ops.def calls. The host compiles this file too,
 * where T is a vector: so it has the words of ir/ops.def, and PICK in place of branches.
 *
 * Results are those of C's <complex.h> on the cuts and for infinities. No step overflows unless the
 * result does. The formulas for tanh and the inverse functions are from Kahan's "Branch Cuts for
 * Complex Elementary Functions". */

#define TIMES(a, b) PAIR((a).x *(b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x)
#define HAS_NAN(z) (((z).x != (z).x) | ((z).y != (z).y))
#define ORDERED(a, op, b) \
    ((((a).x < (b).x) & ((a).y == (a).y) & ((b).y == (b).y)) | (((a).x == (b).x) & ((a).y op(b).y)))

/* EITHER is for single numbers, and CHOOSE for use in VIA. */
#define EITHER(test, a, b) PAIR((test) ? (a).x : (b).x, (test) ? (a).y : (b).y)
#define CHOOSE(test, a, b) PAIR(PICK(test, (a).x, (b).x), PICK(test, (a).y, (b).y))

#define IS_INFINITE(x) (SIZE(x) == ALL(INFINITY))
#define IS_NOT_FINITE(x) ((x) - (x) != 0)
#define LARGER_PART(z) PICK(SIZE((z).x) < SIZE((z).y), SIZE((z).y), SIZE((z).x))
#define SMALLER_PART(z) PICK(SIZE((z).x) < SIZE((z).y), SIZE((z).x), SIZE((z).y))
#define HALF_PI ALL(DOUBLE(M_PI_2, 1.57079633f))
#define EXP_IS_SAFE_TO DOUBLE(700, 80)
#define FAR_FROM_ONE 0x1p32f /* beyond which 1 + x^2 is x^2 */

FUNCTION Z C(swap)(Z z)
{
    return PAIR(z.y, z.x);
}

FUNCTION Z C(scale)(Z z, T factor)
{
    return PAIR(z.x * factor, z.y * factor);
}

/* A power of 4 that takes z away from overflow, and from the denormals. */
FUNCTION T C(comfort)(Z z)
{
    const T size = LARGER_PART(z);
    return PICK(size > DOUBLE(0x1p1020, 0x1p124f), ALL(0.0625f),
                PICK(size < DOUBLE(0x1p-960, 0x1p-96f), ALL(DOUBLE(0x1p120, 0x1p60f)), ALL(1)));
}

/* Smith's method. */
FUNCTION Z C(divide)(Z dividend, Z divisor)
{
    const T above = C(comfort)(dividend);
    const T below = C(comfort)(divisor);
    const Z a = C(scale)(dividend, above);
    const Z b = C(scale)(divisor, below);
    /* Both are turned by a right angle if that makes the divisor's real part the larger. */
    const Z top = CHOOSE(SIZE(b.x) >= SIZE(b.y), a, PAIR(a.y, -a.x));
    const Z bottom = CHOOSE(SIZE(b.x) >= SIZE(b.y), b, PAIR(b.y, -b.x));
    const T ratio = PICK(bottom.x == 0, ALL(0), bottom.y / bottom.x);
    const T size = bottom.x + bottom.y * ratio;
    const Z sum = CHOOSE(size == 0, top, PAIR(top.x + top.y * ratio, top.y - top.x * ratio));
    const T by = PICK(size == 0, ALL(0), size);
    return C(scale)(PAIR(sum.x / by, sum.y / by), below / above);
}

FUNCTION Z C(sign)(Z z)
{
    const Z w = C(scale)(z, C(comfort)(z));
    const T size = MATH(hypot, u05)(w.x, w.y);
    const Z unit = CHOOSE(size == 0, PAIR(ALL(0), ALL(0)), PAIR(w.x / size, w.y / size));
    const Z along_x = PAIR(SIGNED(ALL(1), z.x), ALL(0));
    const Z along_y = PAIR(ALL(0), SIGNED(ALL(1), z.y));
    const Z far = CHOOSE(IS_INFINITE(z.x), along_x, along_y);
    return CHOOSE(IS_INFINITE(z.x) ^ IS_INFINITE(z.y), far, unit);
}

FUNCTION Z C(sqrt)(Z z)
{
    const T scale = C(comfort)(z);
    const Z w = C(scale)(z, scale);
    const T larger = ROOT((SIZE(w.x) + MATH(hypot, u05)(w.x, w.y)) * 0.5f) / ROOT(scale);
    const T smaller = PICK(larger == 0, larger, SIZE(z.y) / (2 * larger));
    const Z root = CHOOSE(z.x < 0, PAIR(smaller, larger), PAIR(larger, smaller));
    return CHOOSE(IS_INFINITE(z.y), PAIR(ALL(INFINITY), z.y), PAIR(root.x, SIGNED(root.y, z.y)));
}

/* cos(angle) + i sin(angle). */
FUNCTION Z C(turn)(T angle)
{
    return PAIR(PERIODIC(MATH(cos, u35), angle), PERIODIC(MATH(sin, u35), angle));
}

/* exp(x) z, for an x so large that exp(x) alone might overflow. */
FUNCTION Z C(grow)(Z z, T x)
{
    const T step = ALL(EXP_IS_SAFE_TO);
    const T twice = PICK(x > 2 * step, step, ALL(0));
    const T rest = PICK(x > 3 * step, step, x - step - twice);
    const Z grown = C(scale)(C(scale)(z, MATH(exp, u10)(step)), MATH(exp, u10)(twice));
    return C(scale)(grown, MATH(exp, u10)(rest));
}

/* Mends `w`, which is exp(z) or has its phase, where the parts were multiplied as 0 by NaN. */
FUNCTION Z C(mend)(Z w, Z z)
{
    const Z far = CHOOSE(z.x < 0, PAIR(ALL(0), ALL(0)), PAIR(z.x, ALL(NAN)));
    const Z mended = CHOOSE(IS_INFINITE(z.x) & IS_NOT_FINITE(z.y), far, w);
    return PAIR(mended.x, PICK(z.y == 0, z.y, mended.y));
}

FUNCTION Z C(exp)(Z z)
{
    const Z phase = C(turn)(z.y);
    Z w = C(scale)(phase, MATH(exp, u10)(z.x));
    if (ANY_LANE(z.x > EXP_IS_SAFE_TO)) {
        const Z grown = C(grow)(phase, z.x);
        w = CHOOSE(z.x > EXP_IS_SAFE_TO, grown, w);
    }
    return C(mend)(w, z);
}

FUNCTION Z C(exp2)(Z z)
{
    const T second = PICK(z.x > 100, z.x * 0.5f, ALL(0));
    const T first = PICK(z.x > 100, second, z.x);
    const Z w = C(scale)(C(turn)(z.y * ALL(LN2)), MATH(exp2, u10)(first));
    return C(mend)(C(scale)(w, MATH(exp2, u10)(second)), z);
}

FUNCTION Z C(expm1)(Z z)
{
    const Z w = C(exp)(z);
    const T sine = PERIODIC(MATH(sin, u35), z.y * 0.5f);
    const T fall = 2 * sine * sine; /* 1 - cos(y) */
    const T near = MATH(expm1, u10)(z.x) * (1 - fall) - fall;
    return PAIR(PICK(SIZE(z.x) < 1, near, w.x - 1), w.y);
}

/* log |z|. */
FUNCTION T C(log_size)(Z z)
{
    const T scale = C(comfort)(z);
    const T size = MATH(hypot, u05)(z.x * scale, z.y * scale);
    const T larger = LARGER_PART(z);
    const T smaller = SMALLER_PART(z);
    const T near = 0.5f * MATH(log1p, u10)((larger - 1) * (larger + 1) + smaller * smaller);
    const T shift = PICK(scale < 1, ALL(4), PICK(scale > 1, ALL(DOUBLE(-120, -60)), ALL(0)));
    return PICK((size > 0.7f) & (size < 2), near, MATH(log, u10)(size) + shift * ALL(LN2));
}

FUNCTION Z C(log)(Z z)
{
    return PAIR(C(log_size)(z), MATH(atan2, u35)(z.y, z.x));
}

FUNCTION Z C(log1p)(Z z)
{
    const Z w = C(log)(PAIR(1 + z.x, z.y));
    const T near = 0.5f * MATH(log1p, u10)(z.x * (2 + z.x) + z.y * z.y);
    return PAIR(PICK((SIZE(z.x) < 0.5f) & (SIZE(z.y) < 0.5f), near, w.x), w.y);
}

/* a to a whole power of at least 1, by squaring. */
FUNCTION Z C(raise)(Z a, T count)
{
    Z power = a;
    for (T left = count - 1; ANY_LANE(left > 0); a = TIMES(a, a)) {
        const T halved = NEAREST(left * 0.5f - 0.25f);
        power = CHOOSE(left > 2 * halved, TIMES(power, a), power);
        left = halved;
    }
    return power;
}

/* As in NumPy, a whole exponent under 100 means multiplications, so that i^2 is -1. */
FUNCTION Z C(power)(Z a, Z b)
{
    const Z one = PAIR(ALL(1), ALL(0));
    const T count = PICK((b.y == 0) & (SIZE(b.x) < 100) & (NEAREST(b.x) == b.x), SIZE(b.x), ALL(0));
    Z power = C(raise)(a, count);
    if (ANY_LANE((count > 0) & (b.x < 0))) {
        const Z inverse = C(divide)(one, power);
        power = CHOOSE(b.x < 0, inverse, power);
    }
    if (ANY_LANE(count == 0)) {
        const Z logarithm = C(log)(a);
        const Z general = C(exp)(TIMES(b, logarithm));
        power = CHOOSE(count == 0, general, power);
    }
    const T of_zero = PICK(b.x > 0, ALL(0), ALL(NAN));
    power = CHOOSE((a.x == 0) & (a.y == 0), PAIR(of_zero, of_zero), power);
    return CHOOSE((b.x == 0) & (b.y == 0), one, power);
}

/* sinh(x) by.x + i cosh(x) by.y, where 0 times anything is 0. */
FUNCTION Z C(stretch)(Z by, T x)
{
    Z w = PAIR(MATH(sinh, u10)(x) * by.x, MATH(cosh, u10)(x) * by.y);
    if (ANY_LANE(SIZE(x) > EXP_IS_SAFE_TO)) {
        const Z grown = C(grow)(PAIR(SIGNED(ALL(1), x) * by.x, by.y), SIZE(x) - 1);
        w = CHOOSE(SIZE(x) > EXP_IS_SAFE_TO, C(scale)(grown, ALL(EULER) * 0.5f), w);
    }
    const T zero = SIGNED(ALL(0), x) * SIGNED(ALL(1), by.x);
    return PAIR(PICK((x == 0) | (by.x == 0), zero, w.x), PICK(by.y == 0, by.y, w.y));
}

FUNCTION Z C(sinh)(Z z)
{
    const Z w = C(stretch)(C(turn)(z.y), z.x);
    return PAIR(PICK(IS_INFINITE(z.x) & IS_NOT_FINITE(z.y), z.x, w.x), w.y);
}

FUNCTION Z C(cosh)(Z z)
{
    const Z w = C(stretch)(C(swap)(C(turn)(z.y)), z.x);
    return PAIR(PICK(IS_INFINITE(z.x) & IS_NOT_FINITE(z.y), SIZE(z.x), w.y), w.x);
}

FUNCTION Z C(tanh)(Z z)
{
    const T tangent = PERIODIC(MATH(tan, u35), z.y);
    const T secant2 = 1 + tangent * tangent;
    const T sine = MATH(sinh, u10)(z.x);
    const T below = 1 + secant2 * sine * sine;
    const Z near = PAIR(secant2 * ROOT(1 + sine * sine) * sine / below, tangent / below);
    const T decay = MATH(exp, u10)(-SIZE(z.x));
    const Z far = PAIR(SIGNED(ALL(1), z.x), 4 * (tangent / secant2) * decay * decay);
    const Z w = CHOOSE(SIZE(z.x) > DOUBLE(20, 10), far, near);
    const Z endless = CHOOSE(IS_INFINITE(z.x), PAIR(far.x, ALL(0)), PAIR(ALL(NAN), ALL(NAN)));
    const Z either = CHOOSE(IS_NOT_FINITE(z.y), endless, w);
    return PAIR(PICK(z.x == 0, z.x, either.x), PICK(z.y == 0, z.y, either.y));
}

#define IS_FAR(z) ((SIZE((z).x) > FAR_FROM_ONE) | (SIZE((z).y) > FAR_FROM_ONE))

/* The imaginary part of asin(z), from the roots of 1 - z and 1 + z. */
FUNCTION T C(asin_height)(Z z, Z minus, Z plus)
{
    const T near = MATH(asinh, u10)(minus.x * plus.y - minus.y * plus.x);
    return SIGNED(RARELY(IS_FAR(z), C(log_size)(z) + ALL(LN2), near), z.y);
}

FUNCTION Z C(asin)(Z z)
{
    const Z minus = C(sqrt)(PAIR(1 - z.x, -z.y));
    const Z plus = C(sqrt)(PAIR(1 + z.x, z.y));
    const T across = PICK(IS_FAR(z), SIZE(z.y), minus.x * plus.x - minus.y * plus.y);
    return PAIR(PICK(z.x == 0, z.x, MATH(atan2, u35)(z.x, across)), C(asin_height)(z, minus, plus));
}

FUNCTION Z C(acos)(Z z)
{
    const Z minus = C(sqrt)(PAIR(1 - z.x, -z.y));
    const Z plus = C(sqrt)(PAIR(1 + z.x, z.y));
    const Z point = CHOOSE(IS_FAR(z), PAIR(z.x, SIZE(z.y)), PAIR(plus.x, minus.x));
    const T angle = MATH(atan2, u35)(point.y, point.x) * PICK(IS_FAR(z), ALL(1), ALL(2));
    return PAIR(PICK(z.x == 0, HALF_PI, angle), -C(asin_height)(z, minus, plus));
}

FUNCTION Z C(acosh)(Z z)
{
    const Z w = C(acos)(z);
    return PAIR(SIZE(w.y), SIGNED(w.x, z.y));
}

FUNCTION Z C(atanh)(Z z)
{
    const T x = SIZE(z.x);
    const T y = SIZE(z.y);
    const T real = 0.25f * MATH(log1p, u10)(4 * x / ((1 - x) * (1 - x) + y * y));
    const T at_pole = 0.5f * (ALL(LN2) - MATH(log, u10)(y));
    const T angle = 0.5f * MATH(atan2, u35)(2 * y, (1 - x) * (1 + x) - y * y);
    const Z near = PAIR(PICK((x == 1) & (y < 1 / FAR_FROM_ONE), at_pole, real),
                        PICK((x == 1) & (y == 0), y, angle));
    const T size = MATH(hypot, u05)(x * 0.5f, y * 0.5f);
    const Z inverse = CHOOSE(IS_INFINITE(size), PAIR(ALL(0), PICK(y != y, y, ALL(0))),
                             PAIR(x / size * 0.25f / size, y / size * 0.25f / size));
    const Z far = PAIR(inverse.x, HALF_PI - inverse.y);
    const Z w = CHOOSE(IS_FAR(z), far, near);
    return PAIR(SIGNED(PICK(x == 0, x, w.x), z.x), SIGNED(w.y, z.y));
}
