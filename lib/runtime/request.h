/* Work that is to be placed, and what it would take in each place. The context must be locked. */
#ifndef GPUARR_RUNTIME_REQUEST_H
#define GPUARR_RUNTIME_REQUEST_H

#include "runtime/decide.h"
#include "runtime/work.h"

typedef struct gpuarr_request_input {
    double bytes;
    gpuarr_storage *storage;     /* NULL if the work is imagined */
    const gpuarr_device *source; /* that a copy would come from */
} gpuarr_request_input;

struct gpuarr_request {
    gpuarr_context *ctx;
    const gpuarr_work *work; /* NULL if it is imagined */
    int64_t size;
    gpuarr_load load;
    double input_bytes, output_bytes;
    double wanted_bytes; /* of the outputs that are known to be wanted on the host */
    int input_count;
    gpuarr_request_input inputs[GPUARR_MAX_ARRAYS]; /* each array once */
};

void gpuarr_request_of_work(gpuarr_request *request, gpuarr_context *ctx, const gpuarr_work *work);

/* Imagines a class's typical work. */
void gpuarr_request_typical(gpuarr_request *request, const gpuarr_device *inputs_on,
                            gpuarr_class op_class, int64_t size);

/* The times, setup apart, of the work made `scale` times smaller. `device` is NULL for one that is
 * only expected to exist. */
gpuarr_option gpuarr_predict(const gpuarr_request *request, const gpuarr_device *device,
                             const gpuarr_model *model, double scale);

/* The seconds to copy bytes between two places, by way of the host. */
double gpuarr_copy_seconds(const gpuarr_device *from, const gpuarr_device *to, double bytes);

/* Puts the question to a policy, with the host and the devices in use as options. Before discovery
 * the devices are those that are expected. */
void gpuarr_ask(gpuarr_question *question, const gpuarr_request *request, gpuarr_policy policy);

/* Before the work runs on `device`: charges `loss` to its inputs, and passes their losses on to the
 * outputs, which take their place in the next turn of a loop. */
void gpuarr_charge(const gpuarr_request *request, const gpuarr_device *device, double loss);

/* Notes that a device has built the work's kernel. */
void gpuarr_note_built(gpuarr_device *device, const gpuarr_work *work);

#endif
