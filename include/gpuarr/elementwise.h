/* Element-wise operations, with NumPy 2's broadcasting and type promotion. They fuse into one
 * kernel. They fail for shapes that do not broadcast, arrays of different contexts, a type that
 * NumPy refuses too, or a weak integer that the other operand's type cannot hold. */
#ifndef GPUARR_ELEMENTWISE_H
#define GPUARR_ELEMENTWISE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* `a` as another type. Integers wrap around, and a fraction or an imaginary part is cut off. NaN or
 * a float out of the range of int32 or int64 becomes that type's minimum; for other integers, see
 * doc/numpy.md. */
GPUARR_API gpuarr *gpuarr_astype(const gpuarr *a, gpuarr_dtype dtype);

/* Arithmetic. Integers wrap around. gpuarr_div is true division: integers give float64. */
GPUARR_API gpuarr *gpuarr_add(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_sub(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_mul(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_div(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_neg(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_abs(const gpuarr *a);

/* a * a; and -1, 0 or 1, or NaN for NaN. */
GPUARR_API gpuarr *gpuarr_square(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_sign(const gpuarr *a);

/* a * b + c, rounded once. It is typed as gpuarr_sqrt is. */
GPUARR_API gpuarr *gpuarr_fma(const gpuarr *a, const gpuarr *b, const gpuarr *c);

/* Rounding down, up and towards 0, in the type of `a`; and to the nearest, with ties to even, which
 * is typed as gpuarr_sqrt is. */
GPUARR_API gpuarr *gpuarr_floor(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_ceil(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_trunc(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_rint(const gpuarr *a);

/* Rounding to `decimals` places after the point, or before it if that is negative, in the type of
 * `a`. As in NumPy, it is gpuarr_rint of `a` scaled by a power of ten, which may overflow. Booleans
 * take only 0 places, and give float16. */
GPUARR_API gpuarr *gpuarr_round(const gpuarr *a, int decimals);

/* a // b and a % b: the quotient is rounded down, and the remainder has the sign of `b`. An integer
 * divided by 0 gives 0 for both. */
GPUARR_API gpuarr *gpuarr_floor_divide(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_remainder(const gpuarr *a, const gpuarr *b);

/* a ** b. An integer array to a negative constant is an error; where an array of exponents holds a
 * negative one, the result is the true value with its fraction cut off. */
GPUARR_API gpuarr *gpuarr_pow(const gpuarr *a, const gpuarr *b);

/* The smaller or larger of each pair; NaN if either is. */
GPUARR_API gpuarr *gpuarr_minimum(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_maximum(const gpuarr *a, const gpuarr *b);

/* minimum(maximum(a, low), high). */
GPUARR_API gpuarr *gpuarr_clip(const gpuarr *a, const gpuarr *low, const gpuarr *high);

/* Comparisons, which give booleans. Complex numbers go by their real parts first. */
GPUARR_API gpuarr *gpuarr_equal(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_not_equal(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_less(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_less_equal(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_greater(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_greater_equal(const gpuarr *a, const gpuarr *b);

/* What kind of number each element is. */
GPUARR_API gpuarr *gpuarr_isnan(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_isinf(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_isfinite(const gpuarr *a);

/* Logic, for any type: what is not zero is true. */
GPUARR_API gpuarr *gpuarr_logical_and(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_logical_or(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_logical_xor(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_logical_not(const gpuarr *a);

/* a & b, a | b, a ^ b and ~a, for booleans and integers. */
GPUARR_API gpuarr *gpuarr_bitwise_and(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_bitwise_or(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_bitwise_xor(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_invert(const gpuarr *a);

/* a << b and a >> b, for integers. A count that is negative or too large shifts every bit out. */
GPUARR_API gpuarr *gpuarr_left_shift(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_right_shift(const gpuarr *a, const gpuarr *b);

/* `a` where `condition` is not zero, and `b` elsewhere. */
GPUARR_API gpuarr *gpuarr_where(const gpuarr *condition, const gpuarr *a, const gpuarr *b);

/* Functions. Booleans and integers give the smallest float that holds them, or float64. All but
 * cbrt and erf take complex numbers. */
GPUARR_API gpuarr *gpuarr_sqrt(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_cbrt(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_exp(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_exp2(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_expm1(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_log(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_log2(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_log10(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_log1p(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_erf(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_sin(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_cos(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_tan(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_arcsin(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_arccos(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_arctan(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_sinh(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_cosh(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_tanh(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_arcsinh(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_arccosh(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_arctanh(const gpuarr *a);

/* The angle of the point (b, a), and its distance from 0, typed as the functions above. */
GPUARR_API gpuarr *gpuarr_arctan2(const gpuarr *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_hypot(const gpuarr *a, const gpuarr *b);

/* 1 / (1 + exp(-a)), typed as the functions above. */
GPUARR_API gpuarr *gpuarr_sigmoid(const gpuarr *a);

/* a * (1 + erf(a / sqrt(2))) / 2, accurate in the negative tail too, and typed as they are. */
GPUARR_API gpuarr *gpuarr_gelu(const gpuarr *a);

/* maximum(a, 0), in the type of `a`. */
GPUARR_API gpuarr *gpuarr_relu(const gpuarr *a);

/* real + i * imag, for real operands: complex64 if float32 holds both, and complex128 if not. */
GPUARR_API gpuarr *gpuarr_complex(const gpuarr *real, const gpuarr *imag);

/* The parts of an array of any type, its conjugate, and arctan2(imag(a), real(a)). */
GPUARR_API gpuarr *gpuarr_real(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_imag(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_conj(const gpuarr *a);
GPUARR_API gpuarr *gpuarr_angle(const gpuarr *a);

GPUARR_END_DECLS

#endif
