/* A piece of work, as the dispatcher and the executor see it. */
#ifndef GPUARR_RUNTIME_WORK_H
#define GPUARR_RUNTIME_WORK_H

#include "ir/decomposition.h"
#include "ir/indexing.h"
#include "runtime/storage.h"

enum {
    GPUARR_MAX_ARRAYS = GPUARR_MAX_INPUTS /* of the inputs, and of the outputs */
};

typedef struct gpuarr_work {
    const char *name; /* for the log and for messages */
    gpuarr_class op_class;
    int64_t size;
    bool doubles;
    bool needs_device; /* it has no form for the host */
    bool needs_host;   /* it has none for devices */

    /* Given the memory of each input and output on the back end. Need not wait for the work. */
    gpuarr_status (*start)(gpuarr_backend *backend, const struct gpuarr_work *work,
                           void *const *inputs, void *const *outputs);
    const gpuarr_program *program;             /* if it is one */
    const gpuarr_product *product;             /* likewise */
    const gpuarr_indexing *indexing;           /* likewise */
    const gpuarr_decomposition *decomposition; /* likewise */
    const void *details;                       /* of any other routine */

    /* An input that only GPUARR_OP_INDEX names is NULL. Outputs have only their sizes so far. */
    int input_count, output_count;
    gpuarr_storage *const *inputs, *const *outputs;

    /* NULL, or for each output NULL or an input of its size that nothing else needs, and whose
     * memory it may therefore be given. */
    gpuarr_storage *const *donors;
} gpuarr_work;

/* These point to their arguments, and leave `donors` NULL. */
gpuarr_work gpuarr_work_of_program(const gpuarr_program *program, gpuarr_storage *const *inputs,
                                   gpuarr_storage *const *outputs);
gpuarr_work gpuarr_work_of_product(const gpuarr_product *product, gpuarr_storage *const *inputs,
                                   gpuarr_storage *const *outputs);
gpuarr_work gpuarr_work_of_indexing(const gpuarr_indexing *request, gpuarr_storage *const *inputs,
                                    gpuarr_storage *const output[1]);

#endif
