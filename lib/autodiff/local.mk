# Tapes, and the rules for gradients.

libgpuarr_la_SOURCES += \
	lib/autodiff/backward.c \
	lib/autodiff/convolve.c \
	lib/autodiff/decompose.c \
	lib/autodiff/index.c \
	lib/autodiff/map.c \
	lib/autodiff/map.def \
	lib/autodiff/node_rules.h \
	lib/autodiff/product.c \
	lib/autodiff/reduce.c \
	lib/autodiff/rule.c \
	lib/autodiff/rule.h \
	lib/autodiff/scan.c \
	lib/autodiff/sparse.c \
	lib/autodiff/tape.c \
	lib/autodiff/tape.h \
	lib/autodiff/user.c \
	lib/autodiff/view.c
