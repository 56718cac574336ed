/* How the host transforms one length: a list of steps, and the tables that they read.
 *
 * The step that does the work is a sweep. It transforms many short lines, a vector's worth at a
 * time with one in each lane, so its butterflies never move data between lanes. A plan is either
 * one sweep across all of the array's lines, or a few steps that are run on each line in turn. */
#ifndef GPUARR_HOST_FFT_PLAN_H
#define GPUARR_HOST_FFT_PLAN_H

#include "base/workers.h"
#include "host/macros.h"
#include "ir/transform.h"

enum {
    GPUARR_FFT_MOST_STEPS = 9,
    GPUARR_FFT_MOST_PASSES = 40,      /* of a sweep: 3^40 is over any length */
    GPUARR_FFT_LONGEST_ACROSS = 1023, /* rows, if there is a choice */
    GPUARR_FFT_PIECE = 2048           /* elements in a task of any step but a sweep */
};

typedef enum gpuarr_fft_action {
    GPUARR_FFT_SWEEP,
    GPUARR_FFT_MULTIPLY, /* `length` elements by the table's, and zeros from there to `extent` */
    GPUARR_FFT_UNTANGLE, /* between a real transform, and that of its elements taken in pairs */
    GPUARR_FFT_WIDEN,    /* to `length` complex numbers, from the input of a real transform */
    GPUARR_FFT_NARROW,   /* and from those to its output */
    GPUARR_FFT_ACTION_COUNT
} gpuarr_fft_action;

/* How a sweep's lines lie in memory. */
typedef enum gpuarr_fft_form {
    GPUARR_FFT_COLUMNS,
    GPUARR_FFT_ROWS,
    GPUARR_FFT_REAL_ROWS,
    GPUARR_FFT_HALF_ROWS,     /* length / 2 + 1 complex numbers, which the rest mirror */
    GPUARR_FFT_UNTANGLED_ROWS /* length + 1 of them: the transform of the pairs' real numbers */
} gpuarr_fft_form;

/* What a step reads or writes. The two spares are scratch. */
typedef enum gpuarr_fft_place {
    GPUARR_FFT_INPUT,
    GPUARR_FFT_OUTPUT,
    GPUARR_FFT_SPARE,
    GPUARR_FFT_OTHER_SPARE,
    GPUARR_FFT_PLACE_COUNT
} gpuarr_fft_place;

/* Tables hold complex numbers of the plan's type, as a forward transform needs them. */
typedef struct gpuarr_fft_step {
    gpuarr_fft_action action;
    gpuarr_fft_place from, to;
    bool goes_back; /* against the direction of the whole */
    bool borrows;   /* its tables are those of an earlier step */
    int64_t length;
    int64_t extent; /* a sweep's lines; or else how many elements its tasks share out */
    void *table;    /* a sweep's has the roots of unity of its length */

    /* Of a sweep. */
    gpuarr_fft_form reads, writes;
    uint8_t radices[GPUARR_FFT_MOST_PASSES + 1]; /* and then 0 */

    /* NULL, or the twiddle factors for its results. That of result k in a lane of a tile is
     * by_tile[tile][k] * by_lane[k][lane], which saves a table as large as the data. */
    void *by_tile, *by_lane;

    void *untangler; /* NULL, or -i exp(-pi i k / length) for k from 1 to length / 2 */
} gpuarr_fft_step;

/* A step on one array: the job of each task, which does tiles of a sweep, or else pieces. */
typedef struct gpuarr_fft_run {
    const gpuarr_fft_step *step;
    const void *from;
    void *to;
    bool is_inverse;
    double scale;
    int64_t lines; /* of a sweep. Columns may come in several matrices of so many */
    char *tiles;   /* two for each worker, */
    int64_t room;  /* in so many bytes */
} gpuarr_fft_run;

/* There is one for each type and instruction set. */
typedef struct gpuarr_fft_loops {
    int size, lanes; /* of a real number, and of a vector */
    gpuarr_task tasks[GPUARR_FFT_ACTION_COUNT];
} gpuarr_fft_loops;

extern const gpuarr_fft_loops FOR_ISA(gpuarr_fft32), FOR_ISA(gpuarr_fft64);

typedef struct gpuarr_fft_problem {
    const gpuarr_fft_loops *loops;
    gpuarr_transform_kind kind; /* a forward plan serves for the inverse too */
    int64_t length;
    bool has_columns;
    bool fills_lanes; /* with rows that are short enough to be swept across */
} gpuarr_fft_problem;

typedef struct gpuarr_fft_plan {
    struct gpuarr_fft_plan *next; /* for whoever keeps it */
    gpuarr_fft_problem problem;
    bool is_across;                  /* it is one sweep of the whole array */
    int64_t tile_bytes, spare_bytes; /* of each of the two */
    int64_t table_bytes;
    int count;
    gpuarr_fft_step steps[GPUARR_FFT_MOST_STEPS];
} gpuarr_fft_plan;

/* A new plan, or NULL and an error if memory runs out. */
gpuarr_fft_plan *gpuarr_fft_plan_new(const gpuarr_fft_problem *problem);

/* Frees a plan, which may be NULL, and those that follow it. */
void gpuarr_fft_plans_free(gpuarr_fft_plan *plan);

/* How many tasks a step has on one line. */
int64_t gpuarr_fft_task_count(const gpuarr_fft_plan *plan, const gpuarr_fft_step *step);

#endif
