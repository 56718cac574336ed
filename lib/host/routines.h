/* The entries of the host back end's gpuarr_backend_ops that compute. */
#ifndef GPUARR_HOST_ROUTINES_H
#define GPUARR_HOST_ROUTINES_H

#include "ir/backend.h"

gpuarr_status gpuarr_host_run(gpuarr_backend *backend, const gpuarr_program *program,
                              void *const *inputs, void *const *outputs);

/* The part of gpuarr_host_run for programs that reduce. */
gpuarr_status gpuarr_host_reduce(gpuarr_backend *backend, const gpuarr_program *program,
                                 void *const *inputs, void *const *outputs);

/* And the part for those that fold. */
gpuarr_status gpuarr_host_rows(gpuarr_backend *backend, const gpuarr_program *program,
                               void *const *inputs, void *const *outputs);

gpuarr_status gpuarr_host_matmul(gpuarr_backend *backend, const gpuarr_product *product,
                                 void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_scan(gpuarr_backend *backend, const struct gpuarr_scan *request,
                               void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_compact(gpuarr_backend *backend, const struct gpuarr_compaction *request,
                                  void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_sort(gpuarr_backend *backend, const struct gpuarr_sorting *request,
                               void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_search(gpuarr_backend *backend, const struct gpuarr_search *request,
                                 void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_gather(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                                 void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_scatter(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                                  void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_fft(gpuarr_backend *backend, const struct gpuarr_transform *request,
                              void *const *inputs, void *const *outputs);
gpuarr_status gpuarr_host_convolve(gpuarr_backend *backend,
                                   const struct gpuarr_convolution *request, void *const *inputs,
                                   void *const *outputs);
gpuarr_status gpuarr_host_decompose(gpuarr_backend *backend,
                                    const struct gpuarr_decomposition *request, void *const *inputs,
                                    void *const *outputs);
gpuarr_status gpuarr_host_sparse(gpuarr_backend *backend,
                                 const struct gpuarr_sparse_product *request, void *const *inputs,
                                 void *const *outputs);

#endif
