/* Writing an array's elements as NumPy does: all as wide as each other, with their points in line,
 * and with no more digits than tell them from their neighbours. */
#ifndef GPUARR_IO_NUMERAL_H
#define GPUARR_IO_NUMERAL_H

#include <gpuarr/types.h>

typedef struct gpuarr_numeral {
    int length;
    char text[128];
} gpuarr_numeral;

/* How a list of real numbers is written. */
typedef struct gpuarr_notation {
    gpuarr_dtype dtype;
    bool is_scientific;
    bool shows_plus;
    int precision;      /* the most digits after the point */
    int left, right;    /* the widths before and after the point */
    int exponent_width; /* in digits */
} gpuarr_notation;

typedef struct gpuarr_numerals {
    gpuarr_dtype dtype;
    const void *elements;
    int width;                /* of booleans and integers */
    gpuarr_notation parts[2]; /* of the others: real and imaginary */
} gpuarr_numerals;

/* Finds what suits `count` elements. With `exact`, each will read back as the same value. */
gpuarr_numerals gpuarr_choose_numerals(gpuarr_dtype dtype, const void *elements, int64_t count,
                                       bool exact);

gpuarr_numeral gpuarr_numeral_at(const gpuarr_numerals *numerals, int64_t index);

/* The element of a 0-d array, with every digit that it needs. */
gpuarr_numeral gpuarr_lone_numeral(gpuarr_dtype dtype, const void *element);

#endif
