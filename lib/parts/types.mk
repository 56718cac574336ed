libgpuarr_la_SOURCES += \
	lib/ir/half.h \
	lib/ir/value.c \
	lib/ops/complex.c
