# Types, layouts, operations, programs, and the back ends' interface.

libgpuarr_la_SOURCES += \
	lib/ir/backend.h \
	lib/ir/compaction.h \
	lib/ir/complex_ops.def \
	lib/ir/custom.h \
	lib/ir/dtype.c \
	lib/ir/dtype.h \
	lib/ir/epilogue.c \
	lib/ir/epilogue.h \
	lib/ir/expand.c \
	lib/ir/expand.h \
	lib/ir/half.h \
	lib/ir/indexing.c \
	lib/ir/indexing.h \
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
	lib/ir/scan.h \
	lib/ir/signature.c \
	lib/ir/signature.h \
	lib/ir/sorting.c \
	lib/ir/sorting.h \
	lib/ir/value.c
