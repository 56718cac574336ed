# Files of train.
libgpuarr_la_SOURCES += lib/expr/functions/train.c
