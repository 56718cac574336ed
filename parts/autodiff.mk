# Files of autodiff.
libgpuarr_la_SOURCES += lib/expr/functions/autodiff.c
