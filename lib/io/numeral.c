/* Elements as text. */
#include "io/numeral.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "io/digits.h"
#include "ir/dtype.h"

enum {
    USUAL_PRECISION = 8,
    EXACT_PRECISION = 24
};

/* Magnitudes below this, or further apart than the ratio, get exponents. */
static const double least_positional = 1e-4;
static const double most_positional_ratio = 1e3;

/* And so do those from this up. */
static double most_positional(gpuarr_dtype dtype, bool is_alone)
{
    return dtype == GPUARR_F16 ? 1e3 : dtype == GPUARR_F32 ? 1e6 : is_alone ? 1e16 : 1e8;
}

/* Reading elements */

static int parts_of(gpuarr_dtype dtype)
{
    const gpuarr_kind kind = gpuarr_dtypes[dtype].kind;
    return kind == GPUARR_KIND_COMPLEX ? 2 : kind == GPUARR_KIND_FLOAT;
}

static gpuarr_value load(gpuarr_dtype dtype, const void *elements, int64_t index, gpuarr_dtype as)
{
    const size_t size = (size_t)gpuarr_dtypes[dtype].size;
    gpuarr_value value = {0};
    memcpy(&value, (const char *)elements + (size_t)index * size, size);
    return gpuarr_value_cast(value, dtype, as);
}

static double part_at(gpuarr_dtype dtype, const void *elements, int64_t index, int part)
{
    return load(gpuarr_part_dtype(dtype), elements, index * parts_of(dtype) + part, GPUARR_F64).f64;
}

/* Writing */

static void put_run(gpuarr_numeral *out, char c, int times)
{
    for (; times > 0; times--)
        out->text[out->length++] = c;
}

static void put_word(gpuarr_numeral *out, int width, const char *word)
{
    put_run(out, ' ', width - (int)strlen(word));
    while (*word)
        put_run(out, *word++, 1);
}

static gpuarr_numeral whole_numeral(gpuarr_dtype dtype, const void *elements, int64_t index,
                                    int width)
{
    const int64_t value = load(dtype, elements, index, GPUARR_I64).i64;
    gpuarr_numeral out;
    if (dtype == GPUARR_BOOL)
        out.length = snprintf(out.text, sizeof out.text, "%*s", width, value ? "True" : "False");
    else if (dtype == GPUARR_U64)
        out.length = snprintf(out.text, sizeof out.text, "%*" PRIu64, width, (uint64_t)value);
    else
        out.length = snprintf(out.text, sizeof out.text, "%*" PRId64, width, value);
    return out;
}

static const char *word_for(const gpuarr_notation *how, double x)
{
    return x < 0 ? "-inf" : (isnan(x) ? "+nan" : "+inf") + !how->shows_plus;
}

/* A finite number, ready to be written. */
typedef struct figure {
    const char *sign;
    gpuarr_digits digits;
    int units;    /* the index of the digit before the point, which is negative below 1 */
    int whole;    /* how many digits come before the point, */
    int fraction; /* and after it */
} figure;

static figure figure_from(const gpuarr_notation *how, double x, gpuarr_digits digits)
{
    const int units = how->is_scientific ? 0 : digits.exponent;
    return (figure){signbit(x)        ? "-"
                    : how->shows_plus ? "+"
                                      : "",
                    digits, units, (int)gpuarr_most(units + 1, 1),
                    (int)gpuarr_most(digits.count - 1 - units, 0)};
}

/* With the fewest digits that read back as `x`, or else rounded to the precision. */
static figure figure_of(const gpuarr_notation *how, double x)
{
    const figure f = figure_from(how, x, gpuarr_shortest_digits(x, how->dtype));
    return f.fraction <= how->precision
               ? f
               : figure_from(how, x, gpuarr_round_digits(x, f.units + 1 + how->precision));
}

static void put_digits(gpuarr_numeral *out, const figure *f, int first, int count)
{
    for (int i = first; i < first + count; i++)
        out->text[out->length++] = (char)(i >= 0 && i < f->digits.count ? f->digits.text[i] : '0');
}

/* A negative number of `places` leaves out the point too. */
static void put_figure(gpuarr_numeral *out, const gpuarr_notation *how, const figure *f, int places)
{
    put_word(out, how->left - f->whole, f->sign);
    put_digits(out, f, f->units + 1 - f->whole, f->whole);
    put_run(out, '.', places >= 0);
    put_digits(out, f, f->units + 1, places);
    if (how->is_scientific)
        out->length += snprintf(out->text + out->length, sizeof out->text - (size_t)out->length,
                                "e%+0*d", 1 + how->exponent_width, f->digits.exponent);
}

/* The width of all that follows the digits before the point. */
static int tail_width(const gpuarr_notation *how)
{
    return 1 + how->right + (how->is_scientific ? 2 + how->exponent_width : 0);
}

static void put_real(gpuarr_numeral *out, const gpuarr_notation *how, double x, const char *unit)
{
    int unused = 0;
    if (isfinite(x)) {
        figure f = figure_of(how, x);
        /* Beside an exponent, true digits fill the places that others need. */
        if (how->is_scientific && f.fraction < how->right)
            f.digits = gpuarr_round_digits(x, 1 + how->right);
        unused = how->is_scientific ? 0 : how->right - f.fraction;
        put_figure(out, how, &f, how->right - unused);
    } else {
        put_word(out, how->left + tail_width(how), word_for(how, x));
    }
    put_word(out, 0, unit);
    put_run(out, ' ', unused);
}

gpuarr_numeral gpuarr_numeral_at(const gpuarr_numerals *numerals, int64_t index)
{
    const gpuarr_dtype dtype = numerals->dtype;
    if (parts_of(dtype) == 0)
        return whole_numeral(dtype, numerals->elements, index, numerals->width);
    gpuarr_numeral out = {0};
    for (int part = 0; part < parts_of(dtype); part++)
        put_real(&out, &numerals->parts[part], part_at(dtype, numerals->elements, index, part),
                 part ? "j" : "");
    return out;
}

/* Choosing */

static bool needs_exponents(const gpuarr_numerals *numerals, int64_t count, int part)
{
    const gpuarr_dtype dtype = gpuarr_part_dtype(numerals->dtype);
    double least = INFINITY;
    double most = 0;
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(part_at(numerals->dtype, numerals->elements, i, part));
        if (isfinite(size) && size != 0) {
            least = fmin(least, size);
            most = fmax(most, size);
        }
    }
    return most >= most_positional(dtype, false) ||
           least < gpuarr_rounded_to(least_positional, dtype) ||
           gpuarr_rounded_to(most / least, dtype) > most_positional_ratio;
}

static void widen(int *width, int needed)
{
    *width = needed > *width ? needed : *width;
}

static gpuarr_notation choose_notation(const gpuarr_numerals *numerals, int64_t count, int part,
                                       bool exact)
{
    gpuarr_notation how = {
        .dtype = gpuarr_part_dtype(numerals->dtype),
        .is_scientific = needs_exponents(numerals, count, part),
        .shows_plus = part == 1,
        .precision = exact ? EXACT_PRECISION : USUAL_PRECISION,
        .exponent_width = 2,
    };
    int word_width = 0;
    for (int64_t i = 0; i < count; i++) {
        const double x = part_at(numerals->dtype, numerals->elements, i, part);
        if (!isfinite(x)) {
            widen(&word_width, (int)strlen(word_for(&how, x)));
            continue;
        }
        const figure f = figure_of(&how, x);
        widen(&how.left, (int)strlen(f.sign) + f.whole);
        widen(&how.right, f.fraction);
        widen(&how.exponent_width, abs(f.digits.exponent) >= 100 ? 3 : 2);
    }
    widen(&how.left, word_width - tail_width(&how));
    return how;
}

gpuarr_numerals gpuarr_choose_numerals(gpuarr_dtype dtype, const void *elements, int64_t count,
                                       bool exact)
{
    gpuarr_numerals numerals = {dtype, elements,
                                .width = dtype == GPUARR_BOOL ? (int)strlen("False") : 0};
    for (int64_t i = 0; parts_of(dtype) == 0 && i < count; i++)
        widen(&numerals.width, whole_numeral(dtype, elements, i, 0).length);
    for (int part = 0; part < parts_of(dtype); part++)
        numerals.parts[part] = choose_notation(&numerals, count, part, exact);
    return numerals;
}

/* Numbers on their own are written as Python writes them: 2.0, 1e+20, 2j and (1+2j). */

static void put_lone(gpuarr_numeral *out, gpuarr_dtype dtype, double x, bool shows_plus)
{
    const double size = fabs(x);
    const gpuarr_notation how = {
        .dtype = gpuarr_part_dtype(dtype),
        .is_scientific = size != 0 && (size < least_positional ||
                                       size >= most_positional(gpuarr_part_dtype(dtype), true)),
        .shows_plus = shows_plus,
        .precision = EXACT_PRECISION,
        .exponent_width = 2,
    };
    if (!isfinite(x)) {
        put_word(out, 0, word_for(&how, x));
        return;
    }
    const figure f = figure_of(&how, x);
    const int least_places = how.is_scientific || parts_of(dtype) == 2 ? -1 : 1;
    put_figure(out, &how, &f, f.fraction > 0 ? f.fraction : least_places);
}

gpuarr_numeral gpuarr_lone_numeral(gpuarr_dtype dtype, const void *element)
{
    if (parts_of(dtype) == 0)
        return whole_numeral(dtype, element, 0, 0);
    gpuarr_numeral out = {0};
    const double real = part_at(dtype, element, 0, 0);
    if (parts_of(dtype) == 1) {
        put_lone(&out, dtype, real, false);
        return out;
    }
    const bool shows_real = real != 0 || signbit(real);
    put_run(&out, '(', shows_real);
    if (shows_real)
        put_lone(&out, dtype, real, false);
    put_lone(&out, dtype, part_at(dtype, element, 0, 1), shows_real);
    put_word(&out, 0, shows_real ? "j)" : "j");
    return out;
}
