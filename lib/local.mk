# The library. Each folder uses only those included before it.

include_HEADERS = include/gpuarr.h
pkginclude_HEADERS = \
	include/gpuarr/arrange.h \
	include/gpuarr/array.h \
	include/gpuarr/autodiff.h \
	include/gpuarr/cache.h \
	include/gpuarr/context.h \
	include/gpuarr/convolve.h \
	include/gpuarr/create.h \
	include/gpuarr/decompose.h \
	include/gpuarr/device.h \
	include/gpuarr/dispatch.h \
	include/gpuarr/dlpack.h \
	include/gpuarr/elementwise.h \
	include/gpuarr/error.h \
	include/gpuarr/expr.h \
	include/gpuarr/fft.h \
	include/gpuarr/genetic.h \
	include/gpuarr/index.h \
	include/gpuarr/kernel.h \
	include/gpuarr/linalg.h \
	include/gpuarr/log.h \
	include/gpuarr/memory.h \
	include/gpuarr/npy.h \
	include/gpuarr/observe.h \
	include/gpuarr/opencl.h \
	include/gpuarr/operation.h \
	include/gpuarr/print.h \
	include/gpuarr/random.h \
	include/gpuarr/reduce.h \
	include/gpuarr/scan.h \
	include/gpuarr/shape.h \
	include/gpuarr/sort.h \
	include/gpuarr/sparse.h \
	include/gpuarr/summary.h \
	include/gpuarr/train.h \
	include/gpuarr/types.h

cmakedir = $(libdir)/cmake/gpuarr
cmake_DATA = cmake/gpuarr-config.cmake cmake/gpuarr-config-version.cmake

LIBRARY_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/lib \
	$(OPENCL_CFLAGS) $(CLBLAST_CFLAGS) $(XXHASH_CFLAGS) $(OPENBLAS_CFLAGS) $(LAPACKE_CFLAGS) \
	$(SLEEF_CFLAGS)
LIBRARY_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-semantic-interposition

lib_LTLIBRARIES = libgpuarr.la
libgpuarr_la_SOURCES =
libgpuarr_la_CPPFLAGS = $(LIBRARY_CPPFLAGS)
libgpuarr_la_CFLAGS = $(LIBRARY_CFLAGS)
libgpuarr_la_LIBADD = $(CLBLAST_LIBS) $(OPENCL_LIBS) $(XXHASH_LIBS) $(LAPACKE_LIBS) $(OPENBLAS_LIBS) \
	$(SLEEF_LIBS) -lm
# The default context's threads run our code, so dlclose must leave it mapped.
libgpuarr_la_LDFLAGS = -version-info 0:0:0 -no-undefined -Wl,-z,nodelete

include lib/base/local.mk
include lib/ir/local.mk
include lib/host/local.mk
include lib/opencl/local.mk
include lib/runtime/local.mk
include lib/graph/local.mk
include lib/ops/local.mk
include lib/autodiff/local.mk
include lib/io/local.mk
include lib/optim/local.mk
include lib/expr/local.mk
