/* Regions of an array, and the programs that write around one. */
#ifndef GPUARR_IR_REGION_H
#define GPUARR_IR_REGION_H

#include "ir/program.h"

/* A slice of each axis of some shape: `count` indices from `start`, by a `step` that is not 0. */
typedef struct gpuarr_region {
    int64_t start[GPUARR_MAX_DIMS], step[GPUARR_MAX_DIMS], count[GPUARR_MAX_DIMS];
} gpuarr_region;

/* What the rest of an array holds, when a region of it is written. */
typedef enum gpuarr_rest {
    GPUARR_REST_BLANK,
    GPUARR_REST_FILLED, /* with one value */
    GPUARR_REST_COPIED  /* from another array of the same shape */
} gpuarr_rest;

typedef struct gpuarr_placing {
    gpuarr_dtype dtype;
    int rank;
    const int64_t *shape;
    gpuarr_region region;
    gpuarr_rest rest;
    gpuarr_value filling;
    bool is_painted; /* no earlier write to the array has covered any of the region */
} gpuarr_placing;

/* Makes `program`, whose space is the region, write there. */
void gpuarr_program_place(gpuarr_program *program, const gpuarr_placing *placing);

/* How many parts the rest is written in. They may cover the region too, so they come first. */
int gpuarr_rest_parts(const gpuarr_placing *placing);

/* The simplified program for one part, whose input, if any, is the array to copy. False if the part
 * is empty. */
bool gpuarr_rest_program(const gpuarr_placing *placing, int part, gpuarr_program *program);

#endif
