# Types, layouts, operations, programs, and the back ends' interface.

libgpuarr_la_SOURCES += \
	lib/ir/backend.h \
	lib/ir/custom.h \
	lib/ir/complex_ops.def \
	lib/ir/dtype.c \
	lib/ir/dtype.h \
	lib/ir/expand.c \
	lib/ir/expand.h \
	lib/ir/kernel.h \
	lib/ir/layout.c \
	lib/ir/layout.h \
	lib/ir/lexeme.c \
	lib/ir/lexeme.h \
	lib/ir/op.c \
	lib/ir/op.h \
	lib/ir/ops.def \
	lib/ir/product.c \
	lib/ir/product.h \
	lib/ir/program.c \
	lib/ir/program.h \
	lib/ir/reduction.c \
	lib/ir/reduction.h \
	lib/ir/region.c \
	lib/ir/region.h \
	lib/ir/signature.c \
	lib/ir/signature.h
