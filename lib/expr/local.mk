# The expression language. Text is lexed, parsed into actions, and run on a stack of terms.

libgpuarr_la_SOURCES += \
	lib/expr/call.c \
	lib/expr/call.h \
	lib/expr/convert.c \
	lib/expr/convert.h \
	lib/expr/expr.c \
	lib/expr/fitness.c \
	lib/expr/functions/arguments.c \
	lib/expr/functions/arguments.h \
	lib/expr/functions/arrange.c \
	lib/expr/functions/autodiff.c \
	lib/expr/functions/convolve.c \
	lib/expr/functions/create.c \
	lib/expr/functions/decompose.c \
	lib/expr/functions/elementwise.c \
	lib/expr/functions/fft.c \
	lib/expr/functions/index.c \
	lib/expr/functions/linalg.c \
	lib/expr/functions/random.c \
	lib/expr/functions/reduce.c \
	lib/expr/functions/regions.c \
	lib/expr/functions/regions.h \
	lib/expr/functions/scan.c \
	lib/expr/functions/shape.c \
	lib/expr/functions/sort.c \
	lib/expr/functions/sparse.c \
	lib/expr/functions/summary.c \
	lib/expr/functions/train.c \
	lib/expr/grad.c \
	lib/expr/grad.h \
	lib/expr/lex.c \
	lib/expr/lex.h \
	lib/expr/operator.c \
	lib/expr/operator.h \
	lib/expr/parse.c \
	lib/expr/parse.h \
	lib/expr/run.c \
	lib/expr/run.h \
	lib/expr/sparse.c \
	lib/expr/sparse.h \
	lib/expr/subscript.c \
	lib/expr/subscript.h \
	lib/expr/term.c \
	lib/expr/term.h \
	lib/expr/warm.c
