/* Numbers as text. The command stays in the C locale. */
#include "number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_PRECISION = 8,
    EXACT_PRECISION = 24
};

/* Magnitudes outside these bounds, or further apart than the ratio, get exponents. */
static const double least_positional = 1e-4;
static const double most_positional_f32 = 1e6;
static const double most_positional_f64 = 1e8;
static const double most_positional_scalar_f64 = 1e16;
static const double most_positional_ratio = 1e3;

static bool is_real(gpuarr_dtype dtype)
{
    return dtype == GPUARR_F32 || dtype == GPUARR_F64;
}

static double real_at(gpuarr_dtype dtype, const void *elements, int64_t index)
{
    return dtype == GPUARR_F32 ? ((const float *)elements)[index]
                               : ((const double *)elements)[index];
}

static double round_to(gpuarr_dtype dtype, double x)
{
    return dtype == GPUARR_F32 ? (float)x : x;
}

/* Writes a boolean, an integer, or a real that is not finite. */
static int write_word(gpuarr_dtype dtype, const void *elements, int64_t index, int width,
                      char text[NUMBER_SIZE])
{
    if (dtype == GPUARR_I32 || dtype == GPUARR_I64)
        return snprintf(text, NUMBER_SIZE, "%*" PRId64, width,
                        dtype == GPUARR_I32 ? ((const int32_t *)elements)[index]
                                            : ((const int64_t *)elements)[index]);
    if (dtype == GPUARR_BOOL)
        return snprintf(text, NUMBER_SIZE, "%*s", width,
                        ((const uint8_t *)elements)[index] ? "True" : "False");
    const double x = real_at(dtype, elements, index);
    return snprintf(text, NUMBER_SIZE, "%*s", width, isnan(x) ? "nan" : x < 0 ? "-inf" : "inf");
}

static bool is_word(gpuarr_dtype dtype, const void *elements, int64_t index)
{
    return !is_real(dtype) || !isfinite(real_at(dtype, elements, index));
}

/* A finite number's text, which always has a point. */
typedef struct decimal {
    char text[NUMBER_SIZE];
    int left, right; /* the characters before the point, and the digits after it */
    int exponent;
} decimal;

static decimal to_decimal(double x, bool scientific, int digits)
{
    decimal d = {.right = digits};
    snprintf(d.text, sizeof d.text, scientific ? "%#.*e" : "%#.*f", digits, x);
    d.left = (int)strcspn(d.text, ".");
    if (scientific)
        d.exponent = (int)strtol(d.text + d.left + digits + 2, NULL, 10);
    return d;
}

/* With the fewest digits that read back as `x`, or else rounded to the format's precision. */
static decimal shortest(const number_format *format, double x)
{
    decimal d;
    for (int digits = 0; digits <= format->precision; digits++) {
        d = to_decimal(x, format->scientific, digits);
        if ((format->dtype == GPUARR_F32 ? strtof(d.text, NULL) : strtod(d.text, NULL)) == x)
            break;
    }
    while (d.text[d.left + d.right] == '0')
        d.right--;
    return d;
}

static bool needs_exponents(gpuarr_dtype dtype, const void *elements, int64_t count)
{
    double least = INFINITY;
    double most = 0;
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(real_at(dtype, elements, i));
        if (isfinite(size) && size != 0) {
            least = fmin(least, size);
            most = fmax(most, size);
        }
    }
    return most >= (dtype == GPUARR_F32 ? most_positional_f32 : most_positional_f64) ||
           least < round_to(dtype, least_positional) ||
           round_to(dtype, most / least) > most_positional_ratio;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* The width of all that follows an element's digits before the point. */
static int tail_width(const number_format *format)
{
    if (!is_real(format->dtype))
        return 0;
    return 1 + format->right + (format->scientific ? 2 + format->exponent_width : 0);
}

number_format choose_number_format(gpuarr_dtype dtype, const void *elements, int64_t count,
                                   bool exact)
{
    number_format format = {
        .dtype = dtype,
        .precision = exact ? EXACT_PRECISION : USUAL_PRECISION,
        .scientific = is_real(dtype) && needs_exponents(dtype, elements, count),
        .exponent_width = 2,
    };
    int word_width = dtype == GPUARR_BOOL ? (int)strlen("False") : 0;
    for (int64_t i = 0; i < count; i++) {
        if (is_word(dtype, elements, i)) {
            char text[NUMBER_SIZE];
            word_width = larger(word_width, write_word(dtype, elements, i, 0, text));
        } else {
            const decimal d = shortest(&format, real_at(dtype, elements, i));
            format.left = larger(format.left, d.left);
            format.right = larger(format.right, d.right);
            format.exponent_width = abs(d.exponent) >= 100 ? 3 : format.exponent_width;
        }
    }
    format.left = larger(format.left, word_width - tail_width(&format));
    return format;
}

int format_element(const number_format *format, const void *elements, int64_t index,
                   char text[NUMBER_SIZE])
{
    if (is_word(format->dtype, elements, index))
        return write_word(format->dtype, elements, index, format->left + tail_width(format), text);

    const double x = real_at(format->dtype, elements, index);
    const decimal d = format->scientific ? to_decimal(x, true, format->right) : shortest(format, x);
    const int length = snprintf(text, NUMBER_SIZE, "%*.*s%*s", format->left + 1 + d.right,
                                d.left + 1 + d.right, d.text, format->right - d.right, "");
    if (!format->scientific)
        return length;
    return length + snprintf(text + length, (size_t)(NUMBER_SIZE - length), "e%+0*d",
                             1 + format->exponent_width, d.exponent);
}

void format_scalar(gpuarr_dtype dtype, const void *element, char text[NUMBER_SIZE])
{
    if (is_word(dtype, element, 0)) {
        write_word(dtype, element, 0, 0, text);
        return;
    }
    const double x = real_at(dtype, element, 0);
    const double most = dtype == GPUARR_F32 ? most_positional_f32 : most_positional_scalar_f64;
    const number_format format = {
        .dtype = dtype,
        .precision = EXACT_PRECISION,
        .scientific = x != 0 && (fabs(x) < least_positional || fabs(x) >= most),
    };
    const decimal d = shortest(&format, x);
    if (format.scientific)
        snprintf(text, NUMBER_SIZE, "%.*s%s%.*se%+03d", d.left, d.text, d.right ? "." : "", d.right,
                 d.text + d.left + 1, d.exponent);
    else
        snprintf(text, NUMBER_SIZE, "%.*s%s", d.left + 1 + d.right, d.text, d.right ? "" : "0");
}
