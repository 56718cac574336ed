/* Element-wise operations on complex twins, made from the rows of complex.def. */
#include "harness.h"

#include <complex.h>
#include <math.h>
#include <string.h>

typedef long double _Complex point;

static point point_of(number x, number y)
{
    point z = x;
    ((number *)&z)[1] = y;
    return z;
}

static point scaled(point z, number factor)
{
    return point_of(creall(z) * factor, cimagl(z) * factor);
}

static bool has_nan(point z)
{
    return isunordered(creall(z), cimagl(z));
}

static bool is_finite(point z)
{
    return isfinite(creall(z)) && isfinite(cimagl(z));
}

/* -1, 0 or 1, by the real parts first; NaN if either has one. */
static double order(point a, point b)
{
    if (has_nan(a) || has_nan(b))
        return NAN;
    const bool ties = creall(a) == creall(b);
    const number first = ties ? cimagl(a) : creall(a);
    const number second = ties ? cimagl(b) : creall(b);
    return (first > second) - (first < second);
}

/* Whether `a` is the extreme of the two in the direction `sign`. */
static bool keeps(point a, point b, int sign)
{
    return has_nan(a) || sign * order(a, b) >= 0;
}

static point clipped(point a, point low, point high)
{
    const point raised = keeps(a, low, 1) ? a : low;
    return keeps(raised, high, -1) ? raised : high;
}

static point direction(point z)
{
    const bool far_x = isinf(creall(z));
    const bool far_y = isinf(cimagl(z));
    if (far_x != far_y)
        return point_of(far_x ? copysignl(1, creall(z)) : 0, far_y ? copysignl(1, cimagl(z)) : 0);
    return z == 0 ? 0 : scaled(z, 1 / cabsl(z));
}

/* For infinities NumPy has what Smith's method makes of them, and not what C specifies. */
static point quotient(point a, point b, gpuarr_dtype part)
{
    if (b == 0)
        return scaled(a, INFINITY);
    if (is_finite(a) && is_finite(b))
        return a / b;
    const number ax = creall(a), ay = cimagl(a), bx = creall(b), by = cimagl(b);
    if (fabsl(bx) >= fabsl(by)) {
        const number ratio = number_cast(by / bx, part, part);
        return scaled(point_of(ax + ay * ratio, ay - ax * ratio), 1 / (bx + by * ratio));
    }
    const number ratio = number_cast(bx / by, part, part);
    return scaled(point_of(ax * ratio + ay, ay * ratio - ax), 1 / (by + bx * ratio));
}

static point exp_less_one(point z)
{
    return cabsl(z) < 1 ? 2 * cexpl(z / 2) * csinhl(z / 2) : cexpl(z) - 1;
}

static point log_one_more(point z)
{
    return cabsl(z) < 0.5L ? 2 * catanhl(z / (2 + z)) : clogl(point_of(1 + creall(z), cimagl(z)));
}

/* C11 had NaN for the imaginary part of acosh(0 + NaN i), and C17 has this. */
static point inverse_cosh(point z)
{
    return creall(z) == 0 && has_nan(z) ? point_of(NAN, copysignl(M_PI_2l, cimagl(z))) : cacoshl(z);
}

static point power(point a, point b)
{
    if (b == 0)
        return 1;
    if (a == 0)
        return creall(b) > 0 ? 0 : point_of(NAN, NAN);
    return cexpl(b * clogl(a));
}

/* Returns the value, and sets the ULPs that it may be off by. */
typedef point (*formula)(point a, point b, point c, gpuarr_dtype part, number *ulps);

#define R(x) ((double)number_cast(x, part, part))
#define EXACT(name, x, y)                                                                    \
    static point complex_##name(point a, point b, point c, gpuarr_dtype part, number *ulps)  \
    {                                                                                        \
        const double ax = (double)creall(a), bx = (double)creall(b), cx = (double)creall(c); \
        const double ay = (double)cimagl(a), by = (double)cimagl(b), cy = (double)cimagl(c); \
        (void)ax, (void)ay, (void)bx, (void)by, (void)cx, (void)cy;                          \
        *ulps = 0;                                                                           \
        return point_of(R((double)(x)), R((double)(y)));                                     \
    }
#define NEAR(name, allowed, value)                                                          \
    static point complex_##name(point a, point b, point c, gpuarr_dtype part, number *ulps) \
    {                                                                                       \
        (void)b, (void)c, (void)part;                                                       \
        *ulps = (allowed);                                                                  \
        return value;                                                                       \
    }
#include "complex.def"
#undef EXACT
#undef NEAR

static formula formula_of(const operation *op)
{
    static const struct {
        const char *name;
        formula value;
    } rows[] = {
#define EXACT(name, ...) {#name, complex_##name},
#define NEAR EXACT
#include "complex.def"
    };
    for (int i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].name, op->name) == 0)
            return rows[i].value;
    return NULL;
}

bool operation_takes_complex(const operation *op)
{
    return op->rule == LOGIC || formula_of(op) != NULL;
}

static point operand_at(const twin *operand, const extents *shape, int64_t index,
                        gpuarr_dtype taken)
{
    const int64_t place = twin_place(operand, shape, index);
    const number x = operand->values[place];
    const number y = operand->imag ? operand->imag[place] : 0;
    if (taken == GPUARR_BOOL)
        return x != 0 || y != 0;
    return point_of(number_cast(x, operand->dtype, taken), number_cast(y, operand->dtype, taken));
}

/* A power whose error may be as large as itself, or whose steps overflow, could be anything. */
static number slack_of(formula compute, point value, number ulps, gpuarr_dtype part)
{
    const number size = fmaxl(isfinite(creall(value)) ? fabsl(creall(value)) : 0,
                              isfinite(cimagl(value)) ? fabsl(cimagl(value)) : 0);
    const bool is_extreme =
        !(size < number_types[part].largest && size > 4 / number_types[part].largest);
    if (!(ulps < 0x1p20L) || (compute == complex_pow && is_extreme))
        return INFINITY;
    return ulps * number_ulp(size, part);
}

void twin_compute_complex(twin *result, const operation *op, const twin *const *operands,
                          gpuarr_dtype working)
{
    const formula compute = formula_of(op);
    for (int64_t index = 0; index < result->size; index++) {
        point z[3] = {0};
        for (int i = 0; i < op->arity; i++) {
            const bool is_truth = op->rule == CHOICE && i == 0;
            z[i] = operand_at(operands[i], &result->shape, index, is_truth ? GPUARR_BOOL : working);
        }
        number ulps = 0;
        const point value = compute(z[0], z[1], z[2], part_type(working), &ulps);
        result->values[index] = creall(value);
        if (result->imag)
            result->imag[index] = cimagl(value);
        if (ulps != 0)
            twin_allow(result, index, slack_of(compute, value, ulps, part_type(working)));
    }
}

const twin *twin_complex(const twin *real, const twin *imag)
{
    extents shape = real->shape;
    ck_assert(extents_broadcast(&shape, &imag->shape));
    const gpuarr_dtype dtype = number_promote(real->dtype, imag->dtype, COMPLEXES);
    twin *result = twin_new(real->rig, dtype, shape.rank, shape.of);
    for (int64_t i = 0; i < result->size; i++) {
        result->values[i] = number_cast(twin_at(real, &shape, i), real->dtype, dtype);
        result->imag[i] = number_cast(twin_at(imag, &shape, i), imag->dtype, dtype);
    }
    return twin_bind(result, gpuarr_complex(real->array, imag->array), "complex(%s, %s)",
                     real->text, imag->text);
}

const twin *twin_part(const twin *source, bool imaginary)
{
    twin *result =
        twin_new(source->rig, part_type(source->dtype), source->shape.rank, source->shape.of);
    const number *parts = imaginary ? source->imag : source->values;
    for (int64_t i = 0; parts && i < result->size; i++)
        result->values[i] = parts[i];
    return twin_bind(result, (imaginary ? gpuarr_imag : gpuarr_real)(source->array), "%s(%s)",
                     imaginary ? "imag" : "real", source->text);
}
