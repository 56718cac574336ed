/* The text of a Matrix Market file: its lines, their words, and numbers. Errors name the line. */
#ifndef GPUARR_IO_MTX_TEXT_H
#define GPUARR_IO_MTX_TEXT_H

#include <gpuarr/sparse.h>

#include "base/error.h"
#include "base/parse.h"

enum {
    GPUARR_MTX_WORDS = 4 /* those of a banner, or of a complex entry */
};

typedef struct gpuarr_mtx_text {
    char subject[GPUARR_MESSAGE_SIZE / 2]; /* what errors begin with */

    /* The current line. Words are valid until the next, and any past the room are only counted. */
    int64_t line;
    bool is_banner; /* then the words follow "%%MatrixMarket" */
    int count;
    gpuarr_token words[GPUARR_MTX_WORDS];

    int fd;
    char *buffer, *next, *end;
    bool is_all_read;
} gpuarr_mtx_text;

/* The caller closes it, after a failure too. */
gpuarr_status gpuarr_mtx_open(gpuarr_mtx_text *text, const char *path);
void gpuarr_mtx_close(gpuarr_mtx_text *text);

/* Moves to the next line that is a banner, or has words outside a comment. At the end of the file
 * it is no banner, and has no words. */
gpuarr_status gpuarr_mtx_next_line(gpuarr_mtx_text *text);

/* Sets a GPUARR_ERROR_FORMAT about the current line, and returns that. */
gpuarr_status gpuarr_mtx_fail(const gpuarr_mtx_text *text, const char *format, ...)
    GPUARR_PRINTF(2, 3);

/* The same about a word, which is shown and then said not to be `wanted`. */
gpuarr_status gpuarr_mtx_reject(const gpuarr_mtx_text *text, int word, const char *wanted);

/* A word as a number. An integer may be written as a real, if that is exact. */
gpuarr_status gpuarr_mtx_real(const gpuarr_mtx_text *text, int word, double *value);
gpuarr_status gpuarr_mtx_signed(const gpuarr_mtx_text *text, int word, int64_t *value);
gpuarr_status gpuarr_mtx_unsigned(const gpuarr_mtx_text *text, int word, uint64_t *value);

#endif
