/* The choice of a place, as a pure function of what the work would take in each. */
#ifndef GPUARR_RUNTIME_DECIDE_H
#define GPUARR_RUNTIME_DECIDE_H

#include "runtime/model.h"

enum {
    GPUARR_MOST_PLACES = 33 /* the host and the devices that a policy chooses among */
};

/* One place. Times are predicted seconds. */
typedef struct gpuarr_option {
    gpuarr_device *device; /* for the caller; NULL for one that is only expected to exist */
    bool is_out;           /* the work must not go there */
    bool is_users;         /* the user set the thresholds */
    bool is_unproven;      /* a CPU device that no calibration speaks for */
    gpuarr_threshold threshold;
    double missing; /* the share of the inputs' bytes that it lacks, from 0 to 1 */
    double run;     /* with the inputs there */
    double deliver; /* to bring back results that are known to be wanted on the host */
    double move;    /* to bring the inputs there */
    double lost;    /* by earlier work, for want of that move */
    double setup;   /* paid once: starting the device, and compiling */
} gpuarr_option;

typedef struct gpuarr_question {
    gpuarr_policy policy; /* auto, resident, cost or adaptive */
    int64_t size;
    bool has_inputs;
    double savings; /* that devices would have made so far, but for their setup */
    int count;
    gpuarr_option options[GPUARR_MOST_PLACES]; /* the host, then devices in order of preference */
} gpuarr_question;

typedef enum gpuarr_cause {
    GPUARR_CAUSE_ALONE,    /* no device can take it */
    GPUARR_CAUSE_INPUTS,   /* it has most of the inputs */
    GPUARR_CAUSE_USER,     /* the size reaches the user's threshold */
    GPUARR_CAUSE_SMALL,    /* the size is under the rival's threshold */
    GPUARR_CAUSE_LARGE,    /* the size reaches the upper threshold */
    GPUARR_CAUSE_FASTER,   /* than the rival, copies included */
    GPUARR_CAUSE_LOOP,     /* the time lost has reached the cost of the move */
    GPUARR_CAUSE_UNEARNED, /* the rival is faster, but has not earned its setup */
} gpuarr_cause;

typedef struct gpuarr_verdict {
    int place, rival; /* among the options */
    gpuarr_cause cause;
    double loss;    /* against the fastest place, had the inputs been there */
    double savings; /* from now on */
} gpuarr_verdict;

gpuarr_verdict gpuarr_decide(const gpuarr_question *question);

/* All that the work takes there this time, setup apart. */
static inline double gpuarr_option_seconds(const gpuarr_option *option)
{
    return option->run + option->deliver + option->move;
}

/* The threshold for an option's share of missing inputs. */
int64_t gpuarr_option_threshold(const gpuarr_option *option);

#endif
