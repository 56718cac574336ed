/* The sorter for words of 32 bits. This file is compiled once for each instruction set. */
#define WORD_BITS 32
#include "host/typed_sorter.h"
