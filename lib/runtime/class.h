/* Classes of work, each of which has its own thresholds. */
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

/* The sizes from which a device gets work: if the inputs are all there, and if none is. */
typedef struct gpuarr_threshold {
    int64_t lower, upper;
} gpuarr_threshold;

gpuarr_threshold gpuarr_default_threshold(gpuarr_device_type type, gpuarr_class op_class);

/* Reads a name that was given to `operation`. */
gpuarr_status gpuarr_class_from_name(const char *operation, const char *name, bool may_be_all,
                                     gpuarr_class *op_class);

gpuarr_class gpuarr_class_of(const gpuarr_program *program);

#endif
