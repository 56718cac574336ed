pkginclude_HEADERS += include/gpuarr/arrange.h include/gpuarr/summary.h include/gpuarr/print.h
libgpuarr_la_SOURCES += \
	lib/ops/arrange.c \
	lib/ops/band.c \
	lib/ops/canvas.c \
	lib/ops/canvas.h \
	lib/ops/compare.c \
	lib/ops/compose.c \
	lib/ops/compose.h \
	lib/ops/join.c \
	lib/ops/norm.c \
	lib/ops/pad.c \
	lib/ops/slice.c \
	lib/ops/softmax.c \
	lib/ops/summary.c \
	lib/io/digits.c \
	lib/io/digits.h \
	lib/io/numeral.c \
	lib/io/numeral.h \
	lib/io/print.c \
	lib/expr/functions/arrange.c \
	lib/expr/functions/axes.h \
	lib/expr/functions/regions.c \
	lib/expr/functions/regions.h \
	lib/expr/functions/summary.c
dist_manual_DATA += doc/printing.md doc/shaping.md doc/summaries.md

SUITES += tests/test_shaping
tests_test_shaping_SOURCES = \
	tests/shaping/arranging.c \
	tests/shaping/errors.c \
	tests/shaping/language.c \
	tests/shaping/printing.c \
	tests/shaping/regions.c \
	tests/shaping/suite.c \
	tests/shaping/suite.h \
	tests/shaping/summaries.c \
	tests/support/heap.c \
	tests/support/heap.h
tests_test_shaping_LDADD = $(TEST_LIBS) -ldl

SUITES += tests/test_certified
tests_test_certified_LDADD = $(TEST_LIBS)
