/* What things take in one place, and what follows from that. All is plain data. */
#ifndef GPUARR_RUNTIME_MODEL_H
#define GPUARR_RUNTIME_MODEL_H

#include "runtime/class.h"

/* Copying an input costs a little more than the copy's own time: it needs a buffer, and what reads
 * it finds it in no cache. */
#define GPUARR_COPY_PENALTY 1.1

enum {
    GPUARR_FIRST_POINT = 64,
    GPUARR_POINTS = 21,
    GPUARR_POINT_BYTES = 4 /* of an element, in the curves of copies */
};

/* Seconds for GPUARR_FIRST_POINT elements, twice as many, and so on. */
typedef struct gpuarr_curve {
    int count;
    float seconds[GPUARR_POINTS];
} gpuarr_curve;

static inline int64_t gpuarr_point_size(int point)
{
    return (int64_t)GPUARR_FIRST_POINT << point;
}

/* The sizes from which a device gets work: if the inputs are all there, and if none is. */
typedef struct gpuarr_threshold {
    int64_t lower, upper;
} gpuarr_threshold;

typedef struct gpuarr_model {
    bool is_measured;
    gpuarr_device_type type;
    double float64;                           /* how many times slower arithmetic is in it */
    gpuarr_curve classes[GPUARR_CLASS_COUNT]; /* typical work with its inputs there, and a wait */

    /* For devices only. */
    double start, compile; /* seconds: to load the driver and open it, and to build a kernel */
    gpuarr_curve upload, download;
    gpuarr_threshold thresholds[GPUARR_CLASS_COUNT];
    gpuarr_range clblast;
} gpuarr_model;

/* What a choice multiplies a place's time by. Calibration has a CPU device's cores to itself, but
 * in real work its threads and the host's take turns on them, and wake slowly. */
static inline double gpuarr_handicap(const gpuarr_model *model)
{
    return model->type == GPUARR_DEVICE_CPU ? 1.25 : 1;
}

/* One piece of work. */
typedef struct gpuarr_load {
    gpuarr_class op_class;
    double size;
    double weight[2]; /* its bytes and its operations, as multiples of the typical work's */
    bool doubles;
} gpuarr_load;

static inline gpuarr_load gpuarr_typical_load(gpuarr_class op_class, double size)
{
    return (gpuarr_load){op_class, size, {1, 1}, false};
}

/* The models that hold until calibration. Only a device's has thresholds. */
void gpuarr_model_of_host(gpuarr_model *model, int threads);
void gpuarr_model_of_device(gpuarr_model *model, gpuarr_device_type type, const gpuarr_model *host);

/* Reads a curve, which has a point or more, at any size. */
double gpuarr_curve_at(const gpuarr_curve *curve, double size, double exponent);

double gpuarr_model_seconds(const gpuarr_model *model, const gpuarr_load *load);

/* Works out the thresholds that a device lacks, which are those of 0, from its curves and the
 * host's. */
void gpuarr_complete_thresholds(gpuarr_model *device, const gpuarr_model *host);

/* Chooses the sizes of product that go to CLBlast, and puts its times for them in the model. */
void gpuarr_derive_clblast(gpuarr_model *device, const gpuarr_curve *clblast);

#endif
