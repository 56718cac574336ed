# The array library: indexing, random numbers, scans, shaping, sorting and the types.

SUITES += tests/test_indexing
tests_test_indexing_SOURCES = \
	tests/indexing/bins.c \
	tests/indexing/errors.c \
	tests/indexing/reads.c \
	tests/indexing/suite.c \
	tests/indexing/suite.h \
	tests/indexing/writes.c
tests_test_indexing_LDADD = $(TEST_LIBS)

SUITES += tests/test_random
tests_test_random_SOURCES = \
	tests/drawing/generators.c \
	tests/drawing/model.c \
	tests/drawing/streams.c \
	tests/drawing/suite.h \
	tests/drawing/uses.c \
	tests/support/heap.c \
	tests/support/heap.h \
	tests/test_random.c
tests_test_random_LDADD = $(TEST_LIBS)

TESTS += tests/test_examples.sh
EXTRA_DIST += tests/test_examples.sh

SUITES += tests/test_scans
tests_test_scans_SOURCES = tests/scans/totals.c
tests_test_scans_LDADD = $(TEST_LIBS)
SUITES += tests/test_scan_passes
tests_test_scan_passes_SOURCES = tests/scans/passes.c
tests_test_scan_passes_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_scan_passes_LDADD = $(TEST_LIBS) $(OPENCL_LIBS) -ldl
SUITES += tests/test_masks
tests_test_masks_SOURCES = tests/scans/masks.c
tests_test_masks_LDADD = $(TEST_LIBS)
if HAVE_DLPACK
SUITES += tests/test_dlpack
tests_test_dlpack_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_dlpack_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)
endif

SUITES += tests/test_shaping
tests_test_shaping_SOURCES = \
	tests/shaping/arranging.c \
	tests/shaping/errors.c \
	tests/shaping/language.c \
	tests/shaping/printing.c \
	tests/shaping/regions.c \
	tests/shaping/suite.c \
	tests/shaping/suite.h \
	tests/shaping/summaries.c \
	tests/support/heap.c \
	tests/support/heap.h
tests_test_shaping_LDADD = $(TEST_LIBS) -ldl

SUITES += tests/test_certified
tests_test_certified_LDADD = $(TEST_LIBS)

SORTING_REFERENCE = tests/sorting/reference.c tests/sorting/reference.h

SUITES += tests/test_sorting
tests_test_sorting_SOURCES = \
	tests/sorting/calls.c \
	tests/sorting/derived.c \
	tests/sorting/order.c \
	tests/sorting/suite.h \
	$(SORTING_REFERENCE)
tests_test_sorting_LDADD = $(TEST_LIBS)

SUITES += tests/test_sorting_devices
tests_test_sorting_devices_SOURCES = tests/sorting/devices.c $(SORTING_REFERENCE)
tests_test_sorting_devices_LDADD = $(TEST_LIBS)

SUITES += tests/test_sorting_faults
tests_test_sorting_faults_SOURCES = tests/sorting/faults.c tests/support/heap.c tests/support/heap.h
tests_test_sorting_faults_LDADD = $(TEST_LIBS) -ldl

SUITES += tests/test_types
tests_test_types_LDADD = $(TEST_LIBS)
