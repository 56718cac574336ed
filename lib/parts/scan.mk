pkginclude_HEADERS += include/gpuarr/scan.h include/gpuarr/dlpack.h
libgpuarr_la_SOURCES += \
	lib/host/scan.c \
	lib/host/compact.c \
	lib/opencl/scan.c \
	lib/opencl/compact.c \
	lib/expr/functions/scan.c
