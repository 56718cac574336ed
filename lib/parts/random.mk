pkginclude_HEADERS += include/gpuarr/random.h
libgpuarr_la_SOURCES += \
	lib/host/philox.h \
	lib/expr/functions/random.c
KERNELS += kernels/philox.cl
