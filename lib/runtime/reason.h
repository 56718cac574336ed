/* Putting a verdict into words. */
#ifndef GPUARR_RUNTIME_REASON_H
#define GPUARR_RUNTIME_REASON_H

#include "runtime/decide.h"

enum {
    GPUARR_REASON_SIZE = 768
};

/* Writes one line, with the numbers that decided it. */
void gpuarr_write_reason(char reason[GPUARR_REASON_SIZE], const gpuarr_question *question,
                         const gpuarr_verdict *verdict);

#endif
