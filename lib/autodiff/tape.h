/* A tape lists the values that follow from those it watches, each after those it comes from. It
 * knows them by their stamps, and holds a node only if a rule will read it. */
#ifndef GPUARR_AUTODIFF_TAPE_H
#define GPUARR_AUTODIFF_TAPE_H

#include "autodiff/rule.h"
#include "base/list.h"

/* An input or an output of an entry. */
typedef struct gpuarr_port {
    int64_t stamp;     /* of an input that the gradient flows to; otherwise 0 */
    gpuarr_node *kept; /* or NULL */
    gpuarr_form form;  /* of an output */
} gpuarr_port;

/* How some values were made. A watched one has no inputs. It is all one allocation. */
typedef struct gpuarr_entry {
    const gpuarr_derivative *derivative; /* or NULL */
    const char *name;                    /* of the operation, where a message may need it */
    bool is_complex;
    const void *details;
    int input_count, output_count;
    gpuarr_port ports[]; /* the inputs, and then the outputs */
} gpuarr_entry;

/* The outputs of an entry are neighbours, and the first owns it. */
typedef struct gpuarr_taped {
    int64_t stamp;
    gpuarr_entry *entry;
    int output;
    int64_t same_as; /* the stamp of an earlier value that this one only stands for; or 0 */
} gpuarr_taped;

struct gpuarr_tape {
    gpuarr_tape *next; /* of the thread's */
    int pauses;
    int passes;          /* backward, that are under way. It hears nothing of those */
    bool has_gaps;       /* memory ran out */
    bool has_seen_empty; /* an empty array, which no stamp can follow */
    int unnamed;         /* the first value whose entry may still lack its name */
    GPUARR_LIST(gpuarr_taped, 24) values; /* by their stamps */
};

/* Fails unless the tape is open on this thread. */
gpuarr_status gpuarr_check_tape(const char *operation, const gpuarr_tape *tape);

/* The place among the values of the one with this stamp, or that it stands for; or -1. */
int gpuarr_tape_find(const gpuarr_tape *tape, int64_t stamp);

static inline const gpuarr_form *gpuarr_tape_form(const gpuarr_tape *tape, int place)
{
    const gpuarr_taped *value = &tape->values.items[place];
    return &value->entry->ports[value->entry->input_count + value->output].form;
}

/* Puts the gradient with respect to `x` on each recording tape that has `x`. It may be a constant,
 * as that of a linear function is, and its own gradient is then 0, and no error. */
gpuarr_status gpuarr_share_gradient(gpuarr *gradient, const gpuarr *x);

/* How many of this thread's tapes are recording. */
int gpuarr_recording_tapes(void);

#endif
