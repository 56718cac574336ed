pkginclude_HEADERS += include/gpuarr/index.h
libgpuarr_la_SOURCES += \
	lib/host/gather.c \
	lib/host/scatter.c \
	lib/opencl/gather.c \
	lib/opencl/scatter.c \
	lib/expr/functions/index.c
