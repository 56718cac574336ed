/* Reductions of twins. The errors allowed are the bounds of pairwise summation. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The relative error of a sum that is pairwise above runs of 16 elements, as NumPy's is. */
static number pairwise_error(const fibre *elements)
{
    const number roundings = fminl(elements->count, 16 + log2l(elements->count + 1));
    return ldexpl(roundings, -number_types[elements->dtype].digits);
}

static number integer_total(const fibre *elements, bool product)
{
    uint64_t total = product;
    for (int64_t i = 0; i < elements->count; i++) {
        const uint64_t value = (uint64_t)whole_of(elements->values[i]);
        total = product ? total * value : total + value;
    }
    return number_wrap(total, elements->dtype);
}

static number sum(const fibre *elements, number *slack)
{
    if (!is_real(elements->dtype))
        return integer_total(elements, false);
    number total = 0;
    number magnitude = 0;
    bool sixteenths = true;
    for (int64_t i = 0; i < elements->count; i++) {
        const number value = elements->values[i];
        total += value;
        magnitude += fabsl(value);
        sixteenths = sixteenths && 16 * value == floorl(16 * value);
    }
    /* A sum of few enough sixteenths is exact in any order. */
    const bool exact =
        sixteenths && 16 * magnitude <= ldexpl(1, number_types[elements->dtype].digits);
    *slack = exact ? 0 : pairwise_error(elements) * magnitude;
    return total;
}

static number prod(const fibre *elements, number *slack)
{
    if (!is_real(elements->dtype))
        return integer_total(elements, true);
    number total = 1;
    for (int64_t i = 0; i < elements->count; i++)
        total *= elements->values[i];
    *slack = total == 0 ? 0 : elements->count * number_ulp(total, elements->dtype);
    return total;
}

static number mean(const fibre *elements, number *slack)
{
    number total = 0;
    number magnitude = 0;
    for (int64_t i = 0; i < elements->count; i++) {
        total += elements->values[i];
        magnitude += fabsl(elements->values[i]);
    }
    const number result = total / elements->count;
    *slack = pairwise_error(elements) * magnitude / elements->count +
             number_ulp(result, elements->dtype);
    return result;
}

/* A pairwise update loses digits in proportion to the ratio of the root mean square to the standard
 * deviation. The textbook formula, which loses them by its square, would not pass. */
static number var(const fibre *elements, number *slack)
{
    const number centre = mean(elements, slack);
    number squares = 0;
    number spread = 0;
    for (int64_t i = 0; i < elements->count; i++) {
        squares += elements->values[i] * elements->values[i];
        spread += (elements->values[i] - centre) * (elements->values[i] - centre);
    }
    const number divisor = fmaxl(elements->count - elements->ddof, 0);
    const number error = 2 * pairwise_error(elements);
    *slack = (error * sqrtl(squares * spread) + error * error * squares) / divisor;
    return spread / divisor;
}

static number std(const fibre *elements, number *slack)
{
    const number variance = var(elements, slack);
    const number result = sqrtl(variance);
    *slack = fminl(*slack / result, sqrtl(*slack)) + number_ulp(result, elements->dtype);
    return result;
}

/* The index of the first NaN, or else of the first value that is largest when times `sign`. */
static int64_t winner(const fibre *elements, int sign)
{
    int64_t best = 0;
    for (int64_t i = 0; i < elements->count; i++) {
        if (isnan(elements->values[i]))
            return i;
        if (sign * elements->values[i] > sign * elements->values[best])
            best = i;
    }
    return best;
}

/* NumPy does not say which of two zeros wins. */
static number extreme(const fibre *elements, int sign, number *slack)
{
    const number best = elements->values[winner(elements, sign)];
    for (int64_t i = 0; best == 0 && i < elements->count; i++)
        if (elements->values[i] == 0 && !signbit(elements->values[i]) != !signbit(best))
            *slack = LDBL_MIN;
    return best;
}

static number min(const fibre *elements, number *slack)
{
    return extreme(elements, -1, slack);
}

static number max(const fibre *elements, number *slack)
{
    return extreme(elements, 1, slack);
}

static number argmin(const fibre *elements, number *slack)
{
    *slack = 0;
    return winner(elements, -1);
}

static number argmax(const fibre *elements, number *slack)
{
    *slack = 0;
    return winner(elements, 1);
}

const reduction reductions[] = {
    {"sum", TOTAL, sum, gpuarr_sum, gpuarr_sum_axes, NULL},
    {"prod", TOTAL, prod, gpuarr_prod, gpuarr_prod_axes, NULL},
    {"mean", MOMENT, mean, gpuarr_mean, gpuarr_mean_axes, NULL},
    {"var", MOMENT, var, gpuarr_var, NULL, gpuarr_var_axes},
    {"min", EXTREME, min, gpuarr_min, gpuarr_min_axes, NULL},
    {"max", EXTREME, max, gpuarr_max, gpuarr_max_axes, NULL},
    {"argmin", POSITION, argmin, gpuarr_argmin, gpuarr_argmin_axes, NULL},
    {"argmax", POSITION, argmax, gpuarr_argmax, gpuarr_argmax_axes, NULL},
    {"std", MOMENT, std, gpuarr_std, NULL, gpuarr_std_axes},
};

const int reduction_count = COUNT_OF(reductions);

const reduction *reduction_named(const char *name)
{
    for (int i = 0; i < reduction_count; i++)
        if (strcmp(reductions[i].name, name) == 0)
            return &reductions[i];
    ck_abort_msg("there is no reduction %s", name);
    return NULL;
}

static int64_t complex_winner(const fibre *x, const number *y, int sign)
{
    int64_t best = 0;
    for (int64_t i = 0; i < x->count; i++) {
        if (isunordered(x->values[i], y[i]))
            return i;
        const bool ties = x->values[i] == x->values[best];
        if (ties ? sign * y[i] > sign * y[best] : sign * x->values[i] > sign * x->values[best])
            best = i;
    }
    return best;
}

/* What an infinity makes of a product depends on the order. */
static number complex_prod(const fibre *x, const number *y, number parts[2])
{
    parts[0] = 1;
    for (int64_t i = 0; i < x->count; i++) {
        const number real = parts[0] * x->values[i] - parts[1] * y[i];
        parts[1] = parts[0] * y[i] + parts[1] * x->values[i];
        parts[0] = real;
    }
    const number size = hypotl(parts[0], parts[1]);
    return isfinite(size) ? 3 * x->count * number_ulp(size, x->dtype) : INFINITY;
}

static number finite_or_zero(number slack)
{
    return isfinite(slack) ? slack : 0;
}

/* Sets one result from the real parts `x` and the imaginary parts `y`. Returns its slack. */
static number reduce_complex(const reduction *op, const fibre *x, const number *y, twin *result,
                             int64_t index)
{
    number parts[2] = {0};
    number slacks[2] = {0};
    if (op->rule == EXTREME || op->rule == POSITION) {
        const int64_t best =
            complex_winner(x, y, op->reference == max || op->reference == argmax ? 1 : -1);
        parts[0] = op->rule == POSITION ? best : x->values[best];
        parts[1] = y[best];
        /* NumPy does not say which of two zeros wins, or of two numbers with a NaN. */
        if (op->rule == EXTREME && (parts[0] == 0 || parts[1] == 0))
            slacks[0] = LDBL_MIN;
        if (op->rule == EXTREME && isunordered(parts[0], parts[1]))
            slacks[0] = INFINITY;
    } else if (op->reference == prod) {
        slacks[0] = complex_prod(x, y, parts);
    } else {
        const fibre halves[] = {*x, {y, x->count, x->ddof, x->dtype}};
        for (int i = 0; i < 2; i++) {
            parts[i] = (op->with_ddof ? var : op->reference)(&halves[i], &slacks[i]);
            slacks[i] = finite_or_zero(slacks[i]);
        }
    }
    number slack = slacks[0] + slacks[1];
    if (op->with_ddof) {
        const number variance = parts[0] + parts[1];
        parts[0] = op->reference == std ? sqrtl(variance) : variance;
        slack = op->reference == std ? fminl(slack / parts[0], sqrtl(slack)) : slack;
        slack += 2 * number_ulp(parts[0], x->dtype);
    }
    result->values[index] = parts[0];
    if (result->imag)
        result->imag[index] = parts[1];
    return slack;
}

static bool is_reduced(reach over, int axis)
{
    return over.axes >> axis & 1;
}

static int64_t fibre_length(const twin *source, reach over)
{
    int64_t count = 1;
    for (int axis = 0; axis < source->shape.rank; axis++)
        count *= is_reduced(over, axis) ? source->shape.of[axis] : 1;
    return count;
}

bool reduction_takes(const reduction *op, const twin *source, reach over)
{
    return op->rule == TOTAL || op->rule == MOMENT || fibre_length(source, over) > 0;
}

static gpuarr_dtype result_type(const reduction *op, gpuarr_dtype dtype)
{
    if (op->rule == EXTREME || (op->rule != POSITION && number_types[dtype].kind >= REALS))
        return op->with_ddof ? part_type(dtype) : dtype;
    if (op->rule == TOTAL && is_unsigned(dtype))
        return GPUARR_U64;
    return op->rule == MOMENT ? GPUARR_F64 : GPUARR_I64;
}

/* The source's real or imaginary parts, one fibre after another. The caller frees them. */
static number *sorted_into_fibres(const twin *source, const number *parts, reach over)
{
    const extents *shape = &source->shape;
    const int64_t length = fibre_length(source, over);
    number *values = test_alloc(source->size, sizeof *values);
    int64_t at[GPUARR_MAX_DIMS] = {0};
    for (int64_t i = 0; i < source->size; i++) {
        extents_unravel(shape, i, at);
        int64_t kept = 0;
        int64_t reduced = 0;
        for (int axis = 0; axis < shape->rank; axis++) {
            int64_t *index = is_reduced(over, axis) ? &reduced : &kept;
            *index = *index * shape->of[axis] + at[axis];
        }
        values[kept * length + reduced] = parts[i];
    }
    return values;
}

/* Lists the axes last to first and every other one from the end, which must make no difference. */
static gpuarr *call(const reduction *op, const twin *source, reach over)
{
    if (over.axes == EVERY_AXIS)
        return op->of_all(source->array);
    int axes[GPUARR_MAX_DIMS] = {0};
    int count = 0;
    for (int axis = source->shape.rank - 1; axis >= 0; axis--)
        if (is_reduced(over, axis))
            axes[count++] = axis % 2 ? axis - source->shape.rank : axis;
    if (op->with_ddof)
        return op->with_ddof(source->array, count, axes, over.keepdims, over.ddof);
    return op->of_axes(source->array, count, axes, over.keepdims);
}

const twin *twin_reduce(const reduction *op, const twin *source, reach over)
{
    extents shape = {0};
    for (int axis = 0; axis < source->shape.rank; axis++)
        if (!is_reduced(over, axis) || over.keepdims)
            shape.of[shape.rank++] = is_reduced(over, axis) ? 1 : source->shape.of[axis];
    twin *result = twin_new(source->rig, result_type(op, source->dtype), shape.rank, shape.of);

    number *values = sorted_into_fibres(source, source->values, over);
    number *imag = source->imag ? sorted_into_fibres(source, source->imag, over) : NULL;
    for (int64_t i = 0; op->rule == MOMENT && i < source->size; i++)
        values[i] = number_cast(values[i], source->dtype, result->dtype);
    /* float16 is reduced in float32. */
    const bool rounds = result->dtype == GPUARR_F16;
    fibre elements = {values, fibre_length(source, over), over.ddof,
                      rounds ? GPUARR_F32 : part_type(result->dtype)};
    for (int64_t i = 0; i < result->size; i++, elements.values += elements.count) {
        number slack = 0;
        if (imag)
            slack = reduce_complex(op, &elements, imag + i * elements.count, result, i);
        else
            result->values[i] = op->reference(&elements, &slack);
        if (rounds && slack == 0)
            result->values[i] = number_cast(result->values[i], GPUARR_F32, GPUARR_F16);
        else if (rounds)
            slack += number_ulp(fabsl(result->values[i]) + slack, GPUARR_F16) / 2;
        if (isfinite(result->values[i]) || imag)
            twin_allow(result, i, slack);
    }
    free(values);
    free(imag);
    return twin_bind(result, call(op, source, over), "%s(%s, axes %#x)", op->name, source->text,
                     over.axes);
}
