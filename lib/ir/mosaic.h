/* A small array that is pieced together from parts of others, all in one launch. */
#ifndef GPUARR_IR_MOSAIC_H
#define GPUARR_IR_MOSAIC_H

#include "ir/backend.h"

enum {
    GPUARR_MOST_PIECES = 12, /* whose arguments fit in the 1,024 bytes that OpenCL guarantees */
    GPUARR_PIECE_RANK = 3
};

/* A box of elements: its extents, and its strides in an input and in the result. The offset follows
 * the strides, and the number of its elements the extents. */
typedef struct gpuarr_piece {
    int32_t shape[GPUARR_PIECE_RANK + 1];
    int32_t from[GPUARR_PIECE_RANK + 1], to[GPUARR_PIECE_RANK + 1];
} gpuarr_piece;

/* Piece i comes from input i. No two overlap in the result. */
typedef struct gpuarr_mosaic {
    gpuarr_dtype dtype;
    int count;
    gpuarr_piece pieces[GPUARR_MOST_PIECES];
} gpuarr_mosaic;

/* Adds a placed program, all of whose positions fit in 31 bits. False if there is no room, or it
 * does more than copy, or has too many axes. */
bool gpuarr_mosaic_add(gpuarr_mosaic *mosaic, const gpuarr_program *program);

/* Runs a program for each piece. */
gpuarr_status gpuarr_mosaic_by_pieces(gpuarr_backend *backend, const gpuarr_mosaic *mosaic,
                                      void *const *inputs, void *const *outputs);

#endif
