pkginclude_HEADERS += include/gpuarr/arrange.h include/gpuarr/summary.h include/gpuarr/print.h
libgpuarr_la_SOURCES += \
	lib/ops/compare.c \
	lib/ops/compose.c \
	lib/ops/compose.h \
	lib/ops/norm.c \
	lib/ops/softmax.c \
	lib/ops/summary.c \
	lib/expr/functions/arrange.c \
	lib/expr/functions/axes.h \
	lib/expr/functions/summary.c
