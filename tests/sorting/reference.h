/* Twins of sorted arrays, by qsort and a comparison of numbers that knows nothing of their bits. */
#ifndef TESTS_SORTING_REFERENCE_H
#define TESTS_SORTING_REFERENCE_H

#include "../harness/harness.h"

/* Below 0, 0 or above, as element `i` of `a` comes before element `j` of `b`, ties, or follows. */
int compare_elements(const twin *a, int64_t i, const twin *b, int64_t j);

/* The indices that sort `length` elements, `stride` apart from `first`. The caller frees them. */
int64_t *stable_order(const twin *a, int64_t first, int64_t stride, int64_t length, bool descends);

const twin *twin_sort(const twin *a, int axis);
const twin *twin_argsort(const twin *a, int axis);

/* Expects the indices, and with `values_too` the values. */
void expect_top_k(const twin *a, int64_t k, int axis, bool largest, bool values_too);

/* Expects sort and argsort. */
void expect_sorted(const twin *a, int axis);

#endif
