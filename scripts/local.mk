# The set-up scripts, and what they ask of the build.

EXTRA_DIST += \
	.ci/run \
	.clang-format \
	.clang-tidy \
	DEVELOPERS.md \
	lib/gpuarr.exports \
	scripts/common.sh \
	scripts/demo \
	scripts/distcheck \
	scripts/lint \
	scripts/test \
	tests/installed.c

# For clang-tidy, which reads relative paths from the build folder.
print-lint-flags:
	@echo $(DEFS) -I. $(LIBRARY_CPPFLAGS) $(CPPFLAGS) $(BASE_CFLAGS)

.PHONY: print-lint-flags
