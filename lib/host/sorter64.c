/* The sorter for words of 64 bits. This file is compiled once for each instruction set. */
#define WORD_BITS 64
#include "host/typed_sorter.h"
