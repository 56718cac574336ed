/* Arrays as text, which looks as NumPy's print shows them, in any locale. Only the elements that
 * are shown are fetched, and only those are computed if the pending work is element-wise. */
#ifndef GPUARR_PRINT_H
#define GPUARR_PRINT_H

#include <gpuarr/types.h>
#include <stdio.h>

GPUARR_BEGIN_DECLS

/* Options, to be combined with |. With none, an array of more than 1000 elements shows the first
 * and last three indices of each axis, and a number has the fewest digits that read back as its
 * value, but no more than 8 after the point unless the array is 0-d. */
enum {
    GPUARR_PRINT_ALL_ELEMENTS = 1,
    GPUARR_PRINT_ALL_DIGITS = 2 /* as many as it takes to read back */
};

/* Writes an array and a newline, and does not flush. Fails as gpuarr_to_host does, and then writes
 * nothing; for an unknown option; or if the stream refuses the text. */
GPUARR_API gpuarr_status gpuarr_print(const gpuarr *a, FILE *stream, unsigned options);

/* The same text without the newline, which the caller releases with free; or NULL and an error. */
GPUARR_API char *gpuarr_to_string(const gpuarr *a, unsigned options);

GPUARR_END_DECLS

#endif
