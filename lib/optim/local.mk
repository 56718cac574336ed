# Losses, optimisers and checkpoints, and the genetic optimiser.

libgpuarr_la_SOURCES += \
	lib/optim/checkpoint.c \
	lib/optim/genetic/breed.c \
	lib/optim/genetic/evolution.h \
	lib/optim/genetic/genetic.c \
	lib/optim/genetic/genetic.h \
	lib/optim/genetic/genome.c \
	lib/optim/genetic/parameters.c \
	lib/optim/genetic/results.c \
	lib/optim/genetic/run.c \
	lib/optim/genetic/score.c \
	lib/optim/loss.c \
	lib/optim/methods.c \
	lib/optim/optimizer.c \
	lib/optim/optimizer.h \
	lib/optim/step.c
