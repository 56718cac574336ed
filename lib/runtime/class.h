/* Classes of work, each of which has its own thresholds, costs and calibration. */
#ifndef GPUARR_RUNTIME_CLASS_H
#define GPUARR_RUNTIME_CLASS_H

#include "base/parse.h"
#include "ir/backend.h"

typedef enum gpuarr_class {
    GPUARR_CLASS_ELEMENTWISE,
    GPUARR_CLASS_TRANSCENDENTAL,
    GPUARR_CLASS_REDUCE,
    GPUARR_CLASS_DOT,
    GPUARR_CLASS_MATMUL,
    GPUARR_CLASS_TRANSPOSE,
    GPUARR_CLASS_SCAN,
    GPUARR_CLASS_SORT,
    GPUARR_CLASS_FFT,
    GPUARR_CLASS_CONV,
    GPUARR_CLASS_LINALG,
    GPUARR_CLASS_SPARSE,
    GPUARR_CLASS_COUNT,
    GPUARR_CLASS_ALL = GPUARR_CLASS_COUNT
} gpuarr_class;

/* The classes in order, and then "all". */
extern const gpuarr_choice gpuarr_class_names[];

typedef struct gpuarr_probe gpuarr_probe;

/* What a class costs, in terms of its typical work. That is in float32. */
typedef struct gpuarr_class_costs {
    void (*probe)(gpuarr_probe *probe, int64_t size); /* describes it, for calibration */
    int inputs;                                       /* arrays of `size` elements */
    double exponent;                                  /* its time grows as `size` to this power */

    /* For each unit of that power: */
    double bytes, operations; /* of memory, and in additions */
    double on_host, on_gpu;   /* nanoseconds until calibration: on one core, and on a typical GPU */
    double
        each_row; /* more nanoseconds on a GPU for each row of a square, where they are in turn */

    /* NULL, or what puts into the probe's output all that it needs beside floats. */
    gpuarr_status (*prepare)(const gpuarr_probe *probe, gpuarr_backend *backend, void *output);
} gpuarr_class_costs;

const gpuarr_class_costs *gpuarr_costs_of(gpuarr_class op_class);

/* Reads a name that was given to `operation`. */
gpuarr_status gpuarr_class_from_name(const char *operation, const char *name, bool may_be_all,
                                     gpuarr_class *op_class);

gpuarr_class gpuarr_class_of(const gpuarr_program *program);

#endif
