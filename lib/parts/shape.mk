pkginclude_HEADERS += include/gpuarr/arrange.h include/gpuarr/summary.h include/gpuarr/print.h
libgpuarr_la_SOURCES += \
	lib/expr/functions/arrange.c \
	lib/expr/functions/summary.c
