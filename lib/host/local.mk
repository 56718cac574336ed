# The host back end. Its loops are built once for each instruction set, and picked at run time.

libgpuarr_la_SOURCES += \
	lib/host/blas.c \
	lib/host/blas.h \
	lib/host/compact.c \
	lib/host/convolve.c \
	lib/host/decompose.c \
	lib/host/fft.c \
	lib/host/fft_plan.c \
	lib/host/fft_plan.h \
	lib/host/gather.c \
	lib/host/host.c \
	lib/host/host.h \
	lib/host/interpret.c \
	lib/host/interpret.h \
	lib/host/lapack.c \
	lib/host/lapack.h \
	lib/host/locate.c \
	lib/host/locate.h \
	lib/host/macros.h \
	lib/host/map.c \
	lib/host/matmul.c \
	lib/host/philox.h \
	lib/host/reduce.c \
	lib/host/routines.h \
	lib/host/rows.c \
	lib/host/sample_sort.c \
	lib/host/scan.c \
	lib/host/scatter.c \
	lib/host/search.c \
	lib/host/sort.c \
	lib/host/sort.h \
	lib/host/sparse.c \
	lib/host/typed_lapack.h \
	lib/host/typed_scans.h \
	lib/host/typed_sparse.h

LOOP_FILES = \
	lib/host/butterflies.h \
	lib/host/fft32.c \
	lib/host/fft64.c \
	lib/host/forms.h \
	lib/host/loops.c \
	lib/host/loops.h \
	lib/host/loops_complex.c \
	lib/host/loops_integer.c \
	lib/host/loops_real.c \
	lib/host/point_vectors.h \
	lib/host/quicksort.h \
	lib/host/sorter.h \
	lib/host/sorter32.c \
	lib/host/sorter64.c \
	lib/host/typed.h \
	lib/host/typed_casts.h \
	lib/host/typed_complex.h \
	lib/host/typed_fft.h \
	lib/host/typed_loops.h \
	lib/host/typed_reducers.h \
	lib/host/typed_sorter.h \
	lib/host/typed_windows.h \
	lib/host/window_loops.c \
	lib/host/window_loops.h \
	lib/host/word_vectors.h

noinst_LTLIBRARIES += lib/host/libbaseline.la
libgpuarr_la_LIBADD += lib/host/libbaseline.la
lib_host_libbaseline_la_SOURCES = $(LOOP_FILES)
lib_host_libbaseline_la_CPPFLAGS = $(LIBRARY_CPPFLAGS)
lib_host_libbaseline_la_CFLAGS = $(LIBRARY_CFLAGS) $(LOOP_CFLAGS)

if HAVE_AVX2
noinst_LTLIBRARIES += lib/host/libavx2.la
libgpuarr_la_LIBADD += lib/host/libavx2.la
lib_host_libavx2_la_SOURCES = $(LOOP_FILES)
lib_host_libavx2_la_CPPFLAGS = $(LIBRARY_CPPFLAGS) -DISA=avx2
lib_host_libavx2_la_CFLAGS = $(LIBRARY_CFLAGS) $(LOOP_CFLAGS) $(AVX2_CFLAGS)
endif

if HAVE_AVX512
noinst_LTLIBRARIES += lib/host/libavx512.la
libgpuarr_la_LIBADD += lib/host/libavx512.la
lib_host_libavx512_la_SOURCES = $(LOOP_FILES)
lib_host_libavx512_la_CPPFLAGS = $(LIBRARY_CPPFLAGS) -DISA=avx512
lib_host_libavx512_la_CFLAGS = $(LIBRARY_CFLAGS) $(LOOP_CFLAGS) $(AVX512_CFLAGS)
endif
