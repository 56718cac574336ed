# The gpuarr command. Each subcommand is a file, and a line in main.c.

bin_PROGRAMS += tools/gpuarr
tools_gpuarr_SOURCES = \
	tools/bench.c \
	tools/cache.c \
	tools/calibrate.c \
	tools/command.c \
	tools/command.h \
	tools/devices.c \
	tools/eval.c \
	tools/inputs.c \
	tools/inputs.h \
	tools/json.c \
	tools/json.h \
	tools/main.c \
	tools/optimize.c \
	tools/optimum.c \
	tools/optimum.h \
	tools/plot.c \
	tools/plot.h \
	tools/ranges.c \
	tools/ranges.h \
	tools/sweep.c \
	tools/sweep.h \
	tools/typed.c \
	tools/typed.h \
	tools/utf8.c \
	tools/utf8.h \
	tools/warm.c \
	tools/warm.h \
	tools/workloads.c \
	tools/workloads.h

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = tools/completion/gpuarr
