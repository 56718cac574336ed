/* Element-wise operations on twins, made from the rows of operations.def. */
#include "harness.h"

#include <string.h>
#include <tgmath.h>

static whole floored(whole a, whole b)
{
    if (b == 0)
        return 0;
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/* That of two uint64 would overflow 128 signed bits. */
static whole product(whole a, whole b)
{
    const uint64_t low_bits = (uint64_t)a * (uint64_t)b;
    return low_bits;
}

static number real_gelu(number a)
{
    return isinf(a) && a < 0 ? -0.0L : a / 2 * erfc(-a * M_SQRT1_2l);
}

static number real_floored(number a, number b)
{
    if (b == 0 || a == 0 || isunordered(a, b))
        return a / b;
    if (isinf(a))
        return NAN;
    const number rest = fmod(a, b);
    const number quotient = round((a - rest) / b) - (rest != 0 && (a < 0) != (b < 0));
    return copysign(quotient, a / b);
}

static double real_remainder(double a, double b)
{
    const double rest = fmod(fabs(a), fabs(b));
    return copysign(rest == 0 || (a < 0) == (b < 0) ? rest : fabs(b) - rest, b);
}

/* Modulo 2^64, from the exponent's top bit down. */
static whole power(whole base, whole exponent)
{
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    uint64_t result = 1;
    for (int bit = 63; bit >= 0; bit--)
        result *= result * (exponent >> bit & 1 ? (uint64_t)base : 1);
    return result;
}

/* glibc's powl gets an infinity to the power of -2^63 wrong. */
static number real_power(number a, number b)
{
    return isinf(a) ? pow((double)a, (double)b) : pow(a, b);
}

static number real_clip(number a, number low, number high)
{
    if (isnan(a) || isunordered(low, high))
        return NAN;
    const number raised = a > low ? a : low;
    return raised < high ? raised : high;
}

#define UNUSED 0
#define ARGUMENTS_1(x) (x)[0]
#define ARGUMENTS_2(x) (x)[0], (x)[1]
#define ARGUMENTS_3(x) (x)[0], (x)[1], (x)[2]

#define OP(name, arity, rule, kinds, ulps, integer, real)              \
    static gpuarr *call_##name(const gpuarr *const *operands)          \
    {                                                                  \
        return gpuarr_##name(ARGUMENTS_##arity(operands));             \
    }                                                                  \
    static whole integer_##name(whole a, whole b, whole c, whole ones) \
    {                                                                  \
        return (void)a, (void)b, (void)c, (void)ones, (integer);       \
    }                                                                  \
    static double rounded_##name(double a, double b, double c)         \
    {                                                                  \
        return (void)a, (void)b, (void)c, (double)(real);              \
    }                                                                  \
    static number precise_##name(number a, number b, number c)         \
    {                                                                  \
        return (void)a, (void)b, (void)c, (real);                      \
    }
#include "operations.def"
#undef OP

const operation operations[] = {
#define OP(name, arity, rule, kinds, ulps, integer, real) \
    {#name, arity, rule, kinds, ulps, call_##name, integer_##name, rounded_##name, precise_##name},
#include "operations.def"
#undef OP
};

const int operation_count = COUNT_OF(operations);

const operation *operation_named(const char *name)
{
    for (int i = 0; i < operation_count; i++)
        if (strcmp(operations[i].name, name) == 0)
            return &operations[i];
    ck_abort_msg("operations.def has no row for %s", name);
    return NULL;
}

/* A weak scalar counts only if it is of a later kind than every array. */
static gpuarr_dtype common_type(const operation *op, const twin *const *operands)
{
    gpuarr_dtype strong = GPUARR_BOOL;
    gpuarr_dtype weak = GPUARR_BOOL;
    for (int i = op->rule == CHOICE; i < op->arity; i++) {
        gpuarr_dtype *so_far = operands[i]->weak ? &weak : &strong;
        /* Each array is lifted to a real type on its own. */
        const bool lifts =
            op->rule == FUNCTION && op->arity == 2 && so_far == &strong && strong != GPUARR_BOOL;
        *so_far = number_promote(*so_far, operands[i]->dtype, lifts ? REALS : BOOLEANS);
    }
    if (is_complex(weak) && is_real(strong))
        return number_promote(strong, strong, COMPLEXES);
    return number_types[weak].kind > number_types[strong].kind ? weak : strong;
}

static gpuarr_dtype working_type(const operation *op, gpuarr_dtype common)
{
    if (op->rule == LOGIC)
        return GPUARR_BOOL;
    if (op->rule == QUOTIENT && number_types[common].kind < REALS)
        return GPUARR_F64;
    const number_kind least = op->rule == FUNCTION ? REALS : BOOLEANS;
    return number_promote(common, common, op->rule == NUMERIC ? INTEGERS : least);
}

bool operation_takes(const operation *op, const twin *const *operands)
{
    const gpuarr_dtype common = common_type(op, operands);
    return is_complex(common) ? operation_takes_complex(op)
                              : (op->kinds & number_types[common].kind) != 0;
}

gpuarr *operation_call(const operation *op, const twin *const *operands)
{
    const gpuarr *arrays[3] = {0};
    for (int i = 0; i < op->arity; i++)
        arrays[i] = operands[i]->array;
    return op->call(arrays);
}

/* float16 has the error of float32, and of one more rounding. */
static number allowance(const operation *op, number value, gpuarr_dtype working)
{
    if (working == GPUARR_F16)
        return op->ulps * number_ulp(value, GPUARR_F32) + number_ulp(value, working) / 2;
    return op->ulps * number_ulp(value, working);
}

/* Integers are compared exactly, whatever their types. */
static bool compares_integers(const operation *op, const twin *const *operands)
{
    return op->rule == TEST && op->arity == 2 &&
           number_types[operands[0]->dtype].kind == INTEGERS &&
           number_types[operands[1]->dtype].kind == INTEGERS;
}

/* Rounding +, -, *, / or sqrt to float64 and then to a narrower type is as good as rounding once.
 */
static void compute(const operation *op, gpuarr_dtype working, const number *x, twin *result,
                    int64_t index)
{
    number *value = &result->values[index];
    if (!is_real(working)) {
        const whole ones = working == GPUARR_BOOL ? 1 : -1;
        const whole exact = op->integer(whole_of(x[0]), whole_of(x[1]), whole_of(x[2]), ones);
        *value = number_wrap(exact, result->dtype);
    } else if (op->ulps == 0) {
        const double rounded = op->rounded((double)x[0], (double)x[1], (double)x[2]);
        *value = number_cast(rounded, working, result->dtype);
    } else {
        *value = op->precise(x[0], x[1], x[2]);
        if (isfinite(*value) && *value != 0)
            twin_allow(result, index, allowance(op, *value, working));
    }
}

static void compute_real(twin *result, const operation *op, const twin *const *operands,
                         gpuarr_dtype working)
{
    const bool is_exact = compares_integers(op, operands);
    for (int64_t index = 0; index < result->size; index++) {
        number x[3] = {0};
        for (int i = 0; i < op->arity; i++) {
            const gpuarr_dtype taken = op->rule == CHOICE && i == 0 ? GPUARR_BOOL : working;
            const int64_t place = twin_place(operands[i], &result->shape, index);
            x[i] = operands[i]->values[place];
            if (operands[i]->imag && operands[i]->imag[place] != 0) /* a condition */
                x[i] = 1;
            else if (!is_exact && taken != operands[i]->dtype)
                x[i] = number_cast(x[i], operands[i]->dtype, taken);
        }
        compute(op, is_exact ? GPUARR_I64 : working, x, result, index);
    }
}

const twin *twin_apply(const operation *op, const twin *const *operands)
{
    const gpuarr_dtype working = working_type(op, common_type(op, operands));
    extents shape = {0};
    const char *texts[3] = {"", "", ""};
    for (int i = 0; i < op->arity; i++) {
        if (operands[i]->slack || !extents_broadcast(&shape, &operands[i]->shape))
            ck_abort_msg("%s cannot be an operand of %s", operands[i]->text, op->name);
        texts[i] = operands[i]->text;
    }

    const gpuarr_dtype dtype = op->rule == TEST        ? GPUARR_BOOL
                               : op->rule == MAGNITUDE ? part_type(working)
                                                       : working;
    twin *result = twin_new(operands[0]->rig, dtype, shape.rank, shape.of);
    (is_complex(working) ? twin_compute_complex : compute_real)(result, op, operands, working);
    for (int i = 0; i < op->arity; i++)
        result->operands[i] = operands[i];
    return twin_bind(result, operation_call(op, operands), "%s(%s%s%s%s%s)", op->name, texts[0],
                     op->arity > 1 ? ", " : "", texts[1], op->arity > 2 ? ", " : "", texts[2]);
}

const twin *twin_cast(const twin *source, gpuarr_dtype dtype)
{
    twin *result = twin_new(source->rig, dtype, source->shape.rank, source->shape.of);
    for (int64_t i = 0; i < result->size; i++)
        result->values[i] = number_cast(source->values[i], source->dtype, dtype);
    for (int64_t i = 0; source->imag && i < result->size; i++) {
        if (result->imag)
            result->imag[i] = number_cast(source->imag[i], source->dtype, dtype);
        else if (dtype == GPUARR_BOOL && source->imag[i] != 0)
            result->values[i] = 1;
    }
    result->operands[0] = source;
    return twin_bind(result, gpuarr_astype(source->array, dtype), "astype(%s, %s)", source->text,
                     number_types[dtype].name);
}
