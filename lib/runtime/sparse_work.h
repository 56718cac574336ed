/* Describing a sparse product as work. */
#ifndef GPUARR_RUNTIME_SPARSE_WORK_H
#define GPUARR_RUNTIME_SPARSE_WORK_H

#include "ir/sparse_product.h"
#include "runtime/work.h"

/* It points to its arguments. */
gpuarr_work gpuarr_work_of_sparse_product(const gpuarr_sparse_product *product,
                                          gpuarr_storage *const inputs[GPUARR_SPARSE_INPUTS],
                                          gpuarr_storage *const output[1]);

/* Must follow gpuarr_probe_sparse: writes the matrix's indices to the memory of the output. */
gpuarr_status gpuarr_prepare_sparse_probe(const gpuarr_probe *probe, gpuarr_backend *backend,
                                          void *output);

#endif
