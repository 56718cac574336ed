# The fuzz targets, which only scripts/fuzz builds, since they need clang and its libFuzzer.

FUZZERS = \
	tests/fuzz/cache \
	tests/fuzz/calibration \
	tests/fuzz/checkpoint \
	tests/fuzz/expr \
	tests/fuzz/mtx \
	tests/fuzz/npy \
	tests/fuzz/settings \
	tests/fuzz/source
FUZZ_LIBS = tests/fuzz/libfuzz.la libgpuarr.la $(FUZZER_RUNTIME) -lm

EXTRA_PROGRAMS += $(FUZZERS)
EXTRA_LTLIBRARIES = tests/fuzz/libfuzz.la
CLEANFILES += $(FUZZERS) $(EXTRA_LTLIBRARIES)
EXTRA_DIST += tests/fuzz/coverage.txt tests/fuzz/expressions.awk

tests_fuzz_libfuzz_la_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
tests_fuzz_cache_LDADD = $(FUZZ_LIBS) $(XXHASH_LIBS)
tests_fuzz_calibration_LDADD = $(FUZZ_LIBS)
tests_fuzz_checkpoint_LDADD = $(FUZZ_LIBS)
tests_fuzz_expr_SOURCES = tests/fuzz/expr.c tests/fuzz/expr_mutator.c
tests_fuzz_expr_LDADD = $(FUZZ_LIBS)
tests_fuzz_mtx_LDADD = $(FUZZ_LIBS)
tests_fuzz_npy_LDADD = $(FUZZ_LIBS)
tests_fuzz_settings_LDADD = $(FUZZ_LIBS)
tests_fuzz_source_LDADD = $(FUZZ_LIBS)
