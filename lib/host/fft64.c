/* The steps of a transform in float64. This file is compiled once for each instruction set. */
#define REAL_BITS 64
#include "host/typed_fft.h"
