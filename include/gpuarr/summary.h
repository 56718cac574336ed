/* Placeholder. */
#ifndef GPUARR_SUMMARY_H
#define GPUARR_SUMMARY_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

GPUARR_END_DECLS

#endif
