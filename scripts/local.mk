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
	scripts/test

# For clang-tidy, which reads relative paths from the build folder.
print-lint-flags:
	@echo $(DEFS) -I. $(LIBRARY_CPPFLAGS) $(MPI_CFLAGS) $(CPPFLAGS) $(BASE_CFLAGS)

.PHONY: print-lint-flags
