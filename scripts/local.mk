# The set-up scripts, and what they ask of the build.

EXTRA_DIST += \
	.ci/run \
	.clang-format \
	.clang-tidy \
	DEVELOPERS.md \
	lib/gpuarr.exports \
	scripts/common.sh \
	scripts/conformance \
	scripts/demo \
	scripts/distcheck \
	scripts/drivers \
	scripts/fuzz \
	scripts/instrumented.sh \
	scripts/lint \
	scripts/portability \
	scripts/sanitize \
	scripts/test \
	tests/conformance/README.md \
	tests/conformance/arrays.py \
	tests/conformance/audit.py \
	tests/conformance/cases.py \
	tests/conformance/cases/arithmetic.txt \
	tests/conformance/cases/autodiff.txt \
	tests/conformance/cases/convolve.txt \
	tests/conformance/cases/decompose.txt \
	tests/conformance/cases/departures.txt \
	tests/conformance/cases/fft.txt \
	tests/conformance/cases/functions.txt \
	tests/conformance/cases/indexing.txt \
	tests/conformance/cases/language.txt \
	tests/conformance/cases/programs.txt \
	tests/conformance/cases/promotion.txt \
	tests/conformance/cases/recent.txt \
	tests/conformance/cases/reductions.txt \
	tests/conformance/cases/shaping.txt \
	tests/conformance/cases/sorting.txt \
	tests/conformance/cases/sparse.txt \
	tests/conformance/cases/train.txt \
	tests/conformance/command.py \
	tests/conformance/judge.py \
	tests/conformance/main.py \
	tests/conformance/names/__init__.py \
	tests/conformance/names/autodiff.py \
	tests/conformance/names/convolve.py \
	tests/conformance/names/decompose.py \
	tests/conformance/names/sparse.py \
	tests/conformance/names/train.py \
	tests/conformance/namespace.py \
	tests/installed/CMakeLists.txt \
	tests/installed/load.py \
	tests/installed/program.c \
	tests/installed/program.cpp

# For clang-tidy, which reads relative paths from the build folder.
print-lint-flags:
	@echo $(DEFS) -I. $(LIBRARY_CPPFLAGS) $(MPI_CFLAGS) $(CPPFLAGS) $(BASE_CFLAGS)

.PHONY: print-lint-flags
