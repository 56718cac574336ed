pkginclude_HEADERS += include/gpuarr/sort.h
libgpuarr_la_SOURCES += \
	lib/host/sort.c \
	lib/host/search.c \
	lib/opencl/sort.c \
	lib/opencl/search.c \
	lib/expr/functions/sort.c
