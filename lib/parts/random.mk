pkginclude_HEADERS += include/gpuarr/random.h
libgpuarr_la_SOURCES += \
	lib/expr/functions/random.c
