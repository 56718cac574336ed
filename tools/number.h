/* Writing an array's elements as NumPy does: all as wide as each other, with their points in line,
 * and with no more digits than tell them from their neighbours. */
#ifndef TOOLS_NUMBER_H
#define TOOLS_NUMBER_H

#include <gpuarr.h>

enum {
    NUMBER_SIZE = 64
};

typedef struct number_format {
    gpuarr_dtype dtype;
    int precision; /* the most digits after the point */
    bool scientific;
    int left, right;    /* the widths before and after the point */
    int exponent_width; /* in digits */
} number_format;

/* The format that suits `count` elements. With `exact`, each reads back as the same value. */
number_format choose_number_format(gpuarr_dtype dtype, const void *elements, int64_t count,
                                   bool exact);

/* Writes elements[index], and returns its length. */
int format_element(const number_format *format, const void *elements, int64_t index,
                   char text[NUMBER_SIZE]);

/* Writes the element of a 0-d array, with every digit that it needs. */
void format_scalar(gpuarr_dtype dtype, const void *element, char text[NUMBER_SIZE]);

#endif
