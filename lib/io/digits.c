/* The C library rounds correctly in both directions. The locale changes only its decimal mark,
 * which is skipped in what it writes, and left out of what it reads. */
#include "io/digits.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ir/dtype.h"

/* significand * 10 ** scale */
typedef struct decimal {
    uint64_t significand;
    int scale;
} decimal;

static decimal nearest(double x, int count)
{
    char text[64];
    snprintf(text, sizeof text, "%.*e", count - 1, x);
    const char *mark = strrchr(text, 'e');
    decimal d = {0, (int)strtol(mark + 1, NULL, 10) - (count - 1)};
    for (const char *c = text; c < mark; c++)
        if (*c >= '0' && *c <= '9')
            d.significand = 10 * d.significand + (uint64_t)(*c - '0');
    return d;
}

static gpuarr_digits digits_of(decimal d)
{
    gpuarr_digits digits;
    digits.count = snprintf(digits.text, sizeof digits.text, "%" PRIu64, d.significand);
    digits.exponent = d.significand ? d.scale + digits.count - 1 : 0;
    while (digits.count > 1 && digits.text[digits.count - 1] == '0')
        digits.count--;
    return digits;
}

gpuarr_digits gpuarr_round_digits(double x, int count)
{
    return digits_of(nearest(x, count));
}

static double read_back(decimal d, gpuarr_dtype dtype)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", d.significand, d.scale);
    return dtype == GPUARR_F32 ? strtof(text, NULL) : gpuarr_rounded_to(strtod(text, NULL), dtype);
}

/* How many digits always survive a trip through the type. If fewer read back as `x`, then these are
 * the same and some zeros, so the search can start here. */
static int sure_digits(double x, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_F64)
        return x >= DBL_MIN ? DBL_DIG : 1;
    return dtype == GPUARR_F32 && x >= FLT_MIN ? FLT_DIG : 1;
}

gpuarr_digits gpuarr_shortest_digits(double x, gpuarr_dtype dtype)
{
    x = fabs(x);
    int exponent = 0;
    const bool is_power_of_two = frexp(x, &exponent) == 0.5;
    for (int count = sure_digits(x, dtype); count < DBL_DECIMAL_DIG; count++) {
        decimal d = nearest(x, count);
        if (read_back(d, dtype) == x)
            return digits_of(d);
        /* Values are twice as far apart above a power of two, so a miss below may hit there. */
        d.significand++;
        if (is_power_of_two && read_back(d, dtype) == x)
            return digits_of(d);
    }
    return gpuarr_round_digits(x, DBL_DECIMAL_DIG);
}
