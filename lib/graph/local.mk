# Handles, nodes, the planner and the evaluator.

libgpuarr_la_SOURCES += \
	lib/graph/access.c \
	lib/graph/access.h \
	lib/graph/donors.c \
	lib/graph/donors.h \
	lib/graph/evaluate.c \
	lib/graph/evaluate.h \
	lib/graph/fold.c \
	lib/graph/fold.h \
	lib/graph/handle.c \
	lib/graph/handle.h \
	lib/graph/lend.c \
	lib/graph/lower.c \
	lib/graph/lower.h \
	lib/graph/mapping.c \
	lib/graph/mapping.h \
	lib/graph/mosaic.c \
	lib/graph/mosaic.h \
	lib/graph/move.c \
	lib/graph/node.c \
	lib/graph/node.h \
	lib/graph/place.c \
	lib/graph/plan.c \
	lib/graph/plan.h \
	lib/graph/product.c \
	lib/graph/product.h \
	lib/graph/record.c \
	lib/graph/record.h \
	lib/graph/walk.c \
	lib/graph/walk.h
