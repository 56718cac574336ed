# The public operations, a file for each family.

libgpuarr_la_SOURCES += \
	lib/ops/check.c \
	lib/ops/check.h \
	lib/ops/create.c \
	lib/ops/elementwise.c \
	lib/ops/interop.c \
	lib/ops/kernel.c \
	lib/ops/launch.c \
	lib/ops/launch_nodes.c \
	lib/ops/launch_nodes.h \
	lib/ops/linalg.c \
	lib/ops/map.c \
	lib/ops/map.h \
	lib/ops/operation.c \
	lib/ops/reduce.c \
	lib/ops/reduce.h \
	lib/ops/shape.c
