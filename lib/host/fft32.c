/* The steps of a transform in float32. This file is compiled once for each instruction set. */
#define REAL_BITS 32
#include "host/typed_fft.h"
