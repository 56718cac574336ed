/* The host's inner loops, of which there is a table for each instruction set. */
#ifndef GPUARR_HOST_LOOPS_H
#define GPUARR_HOST_LOOPS_H

#include "ir/backend.h"

enum {
    GPUARR_BLOCK = 512, /* the most elements for a loop: a program's blocks stay in the L1 cache */
    GPUARR_CACHE_LINE = 64
};

/* result[i] = operation(a[i], b[i], c[i]). The result may be an operand of its own type. */
typedef void (*gpuarr_loop)(int count, void *result, const void *a, const void *b, const void *c);

/* Copies `rows` runs of `length` elements, with strides in elements, to one dense run. */
typedef void (*gpuarr_gather)(void *to, const void *from, int rows, int64_t row_stride, int length,
                              int64_t stride);

/* What a reducer knows of the output that it works for. */
typedef struct gpuarr_reducing {
    const gpuarr_reduction_info *info;
    gpuarr_loop combine; /* info->op */
    gpuarr_value neutral;
    double divisor;
    const int64_t *rows; /* which row of a block each lane is in */
} gpuarr_reducing;

/* A state has GPUARR_BLOCK lanes, each of which stands for some of the elements. */
typedef struct gpuarr_reducer {
    size_t state_size;

    /* Takes in the block that begins at reduced index `row`. Turn 0 starts the lanes afresh. */
    void (*absorb)(const gpuarr_reducing *how, void *state, const void *values, int count, int turn,
                   int64_t row);

    /* Merges `count` lanes of `from`, from lane `first` on, into the first lanes of `into`. */
    void (*merge)(const gpuarr_reducing *how, void *into, const void *from, int first, int count);

    void (*finish)(const gpuarr_reducing *how, const void *state, void *results, int count);

    /* NULL, or as `absorb` for values that all belong to one result, which leaves one lane. Returns
     * whether that is decided, whatever follows. */
    bool (*absorb_run)(const gpuarr_reducing *how, void *state, const void *values, int count,
                       int turn, int64_t row);
} gpuarr_reducer;

/* float16 has no operations and no reducers. Complex types have the reducer for totals. */
typedef struct gpuarr_typed_loops {
    gpuarr_loop ops[GPUARR_OP_COUNT];
    gpuarr_loop casts[GPUARR_DTYPE_COUNT]; /* from this type */
    gpuarr_loop divide_alike; /* floor_divide where all divisors are the same; or NULL */
    gpuarr_gather gather;
    gpuarr_reducer reducers[GPUARR_STATE_COUNT];
} gpuarr_typed_loops;

typedef struct gpuarr_loops {
    const char *name; /* of the instruction set */
    const gpuarr_typed_loops *of[GPUARR_DTYPE_COUNT];

    /* first, first + step, and so on. */
    void (*ramp)(int64_t *to, int count, int64_t first, int64_t step);

    /* memcpy, past the caches, which spares reading what is about to be overwritten. Other threads
     * see the bytes only after a fence. */
    void (*stream)(char *to, const char *from, size_t bytes);

    /* Those of the routines that have loops of their own. */
    const struct gpuarr_fft_loops *fft32, *fft64;
    const struct gpuarr_sorter *sorter32, *sorter64;
    const struct gpuarr_window_loops *const *windows; /* by type */
} gpuarr_loops;

extern const gpuarr_loops gpuarr_loops_baseline, gpuarr_loops_avx2, gpuarr_loops_avx512;

/* The table for the widest instruction set up to `isa` that this processor has. */
const gpuarr_loops *gpuarr_loops_for(gpuarr_isa isa);

static inline const gpuarr_loops *gpuarr_loops_of(const gpuarr_backend *backend)
{
    return gpuarr_loops_for(backend->services->tuning.isa);
}

#endif
