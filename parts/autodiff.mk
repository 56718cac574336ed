# Files of autodiff.
libgpuarr_la_SOURCES += \
	lib/expr/functions/autodiff.c \
	lib/graph/record.c \
	lib/graph/record.h \
	lib/ir/user_rule.h
