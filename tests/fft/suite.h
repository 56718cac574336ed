/* The parts of the suite for Fourier transforms. */
#ifndef TESTS_FFT_SUITE_H
#define TESTS_FFT_SUITE_H

#include "reference.h"

void add_length_tests(Suite *suite);
void add_property_tests(Suite *suite);

#endif
