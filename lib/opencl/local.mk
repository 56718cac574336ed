# The OpenCL back end.

libgpuarr_la_SOURCES += \
	lib/opencl/build.c \
	lib/opencl/build.h \
	lib/opencl/build_log.c \
	lib/opencl/build_log.h \
	lib/opencl/cache.c \
	lib/opencl/cache.h \
	lib/opencl/cache_claim.c \
	lib/opencl/cache_claim.h \
	lib/opencl/cache_entry.c \
	lib/opencl/cache_entry.h \
	lib/opencl/compact.c \
	lib/opencl/compile.c \
	lib/opencl/compile.h \
	lib/opencl/compute.c \
	lib/opencl/compute.h \
	lib/opencl/describe.c \
	lib/opencl/describe.h \
	lib/opencl/discover.c \
	lib/opencl/discover.h \
	lib/opencl/epilogue.c \
	lib/opencl/epilogue.h \
	lib/opencl/foreign.c \
	lib/opencl/functions.c \
	lib/opencl/functions.h \
	lib/opencl/gather.c \
	lib/opencl/invoke.c \
	lib/opencl/invoke.h \
	lib/opencl/launch.c \
	lib/opencl/launch.h \
	lib/opencl/locate.c \
	lib/opencl/locate.h \
	lib/opencl/opencl.h \
	lib/opencl/queue.c \
	lib/opencl/queue.h \
	lib/opencl/render.c \
	lib/opencl/render.h \
	lib/opencl/routines.h \
	lib/opencl/run.c \
	lib/opencl/scan.c \
	lib/opencl/scatter.c \
	lib/opencl/search.c \
	lib/opencl/sort.c \
	lib/opencl/sort.h \
	lib/opencl/sort_network.c \
	lib/opencl/sort_radix.c \
	lib/opencl/transfer.c \
	lib/opencl/transfer.h \
	lib/opencl/variant.c \
	lib/opencl/variant.h \
	lib/opencl/watch.c \
	lib/opencl/watch.h

include lib/opencl/matmul.mk
