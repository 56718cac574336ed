/* The decimal digits of floating-point numbers, found without regard to the locale. */
#ifndef GPUARR_IO_DIGITS_H
#define GPUARR_IO_DIGITS_H

#include <gpuarr/types.h>

/* The magnitude d.ddd * 10 ** exponent. The digits end in a zero only if they are that of 0. */
typedef struct gpuarr_digits {
    char text[24];
    int count, exponent;
} gpuarr_digits;

/* A finite `x`, rounded to 1 to 17 significant digits. */
gpuarr_digits gpuarr_round_digits(double x, int count);

/* The fewest digits that read back as `x`, which is a finite value of the real type `dtype`. */
gpuarr_digits gpuarr_shortest_digits(double x, gpuarr_dtype dtype);

#endif
