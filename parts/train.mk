# Losses, optimisers and checkpoints.
libgpuarr_la_SOURCES += \
	lib/expr/functions/train.c \
	lib/io/npy.h \
	lib/optim/checkpoint.c \
	lib/optim/loss.c \
	lib/optim/methods.c \
	lib/optim/optimizer.c \
	lib/optim/optimizer.h \
	lib/optim/step.c
EXTRA_DIST += tests/conformance/cases/train.txt
