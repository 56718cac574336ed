/* A product and its epilogue in two steps, for the ways of multiplying that cannot fuse one. */
#ifndef GPUARR_IR_EPILOGUE_H
#define GPUARR_IR_EPILOGUE_H

#include "ir/backend.h"

/* Asks the back end for the product without its epilogue, and then runs that as a program. */
gpuarr_status gpuarr_product_in_two_steps(gpuarr_backend *backend, const gpuarr_product *product,
                                          void *const *inputs, void *const *outputs);

#endif
