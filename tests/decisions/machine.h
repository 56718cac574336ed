/* A machine that computes nothing, and on which everything takes a known time by a fake clock. */
#ifndef TESTS_DECISIONS_MACHINE_H
#define TESTS_DECISIONS_MACHINE_H

#include "../support/support.h"

/* What things take in one place, in seconds. */
typedef struct speeds {
    const char *name, *driver;
    gpuarr_device_type type;
    double launch;
    double element;        /* of a + b, and in proportion to its operations for another program */
    double multiplication; /* of a matrix product */
    double clblast_launch, clblast_multiplication;
    double copy, byte;
    double start, compile;
    bool is_broken; /* its launches fail */
} speeds;

/* A test may change the speeds at any time. Each starts with the host and one GPU:
 *
 *           launch   element   multiplication   copy   byte     start   compile
 *     host  0.1 us   1 ns      0.02 ns
 *     GPU   10 us    0.01 ns   0.001 ns         5 us   0.1 ns   0.2 s   0.1 s
 */
typedef struct machine_state {
    speeds host, devices[2];
    int device_count;
    size_t slow_bytes; /* a copy of just this size takes twice as long */
    double now;
    double delay; /* of the next launch only */
    int discoveries, waits;
    char log[4096];   /* the warnings so far */
    char reason[768]; /* the last, if machine_explain was called */
} machine_state;

extern machine_state machine;

/* A new context on the machine, as a new process would have. All share one cache folder. */
gpuarr_context *machine_context(gpuarr_policy policy);

/* Stores a calibration, and clears the count of discoveries. */
void machine_calibrate(void);

/* A context after that, whose devices have started. */
gpuarr_context *machine_ready(gpuarr_policy policy);

void machine_explain(gpuarr_context *ctx);

/* A float32 vector that is only on the host, or only on a device. */
gpuarr *fresh(gpuarr_context *ctx, int64_t size);
gpuarr *fresh_on(gpuarr_context *ctx, gpuarr_device *device, int64_t size);

enum {
    HOST = -1
};

/* Evaluates and frees an array, and returns the index of the device that computed it, or HOST. */
int place_of(gpuarr_context *ctx, gpuarr *a);

/* The same for the sum of two fresh vectors. */
int place_of_fresh_add(gpuarr_context *ctx, int64_t size);

#define assert_near(value, expected, share) \
    ck_assert_double_eq_tol((double)(value), (double)(expected), (share) * (double)(expected))
#define assert_has(text, part) ck_assert_msg(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)

void add_calibration_tests(Suite *suite);

#endif
