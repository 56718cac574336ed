pkginclude_HEADERS += include/gpuarr/sort.h
libgpuarr_la_SOURCES += \
	lib/ir/sorting.c \
	lib/ir/sorting.h \
	lib/host/sample_sort.c \
	lib/host/search.c \
	lib/host/sort.c \
	lib/host/sort.h \
	lib/opencl/search.c \
	lib/opencl/sort.c \
	lib/opencl/sort.h \
	lib/opencl/sort_network.c \
	lib/opencl/sort_radix.c \
	lib/runtime/sort_work.c \
	lib/runtime/sort_work.h \
	lib/ops/quantile.c \
	lib/ops/several.c \
	lib/ops/several.h \
	lib/ops/sort.c \
	lib/ops/unique.c \
	lib/expr/functions/sort.c

# These belong in LOOP_FILES.
SORTER_FILES = \
	lib/host/quicksort.h \
	lib/host/sorter.h \
	lib/host/sorter32.c \
	lib/host/sorter64.c \
	lib/host/typed_sorter.h \
	lib/host/word_vectors.h
lib_host_libbaseline_la_SOURCES += $(SORTER_FILES)
if HAVE_AVX2
lib_host_libavx2_la_SOURCES += $(SORTER_FILES)
endif
if HAVE_AVX512
lib_host_libavx512_la_SOURCES += $(SORTER_FILES)
endif

KERNELS += \
	kernels/search.cl \
	kernels/sort_count.cl \
	kernels/sort_keys.cl \
	kernels/sort_move.cl \
	kernels/sort_network.cl \
	kernels/sort_places.cl \
	kernels/sort_radix.cl

dist_manual_DATA += doc/sorting.md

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
tests_test_sorting_devices_SOURCES = \
	tests/matmul/pretend.c \
	tests/matmul/pretend.h \
	tests/sorting/devices.c \
	$(SORTING_REFERENCE)
tests_test_sorting_devices_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS) $(CLBLAST_CFLAGS)
tests_test_sorting_devices_LDADD = $(TEST_LIBS) -ldl

SUITES += tests/test_sorting_faults
tests_test_sorting_faults_SOURCES = tests/sorting/faults.c tests/support/heap.c tests/support/heap.h
tests_test_sorting_faults_LDADD = $(TEST_LIBS) -ldl
