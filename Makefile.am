# One Makefile builds everything. Each folder lists its files in a local.mk.

ACLOCAL_AMFLAGS = -I m4

# Tools, examples, benchmarks and tests see the public headers only.
AM_CPPFLAGS = -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -I$(srcdir)/include
# With contraction, a result would depend on the instruction set and on what was fused.
BASE_CFLAGS = -std=c11 -pthread -ffp-contract=off
AM_CFLAGS = $(BASE_CFLAGS) $(WARNING_CFLAGS)
# For a program that names no libraries of its own.
LDADD = libgpuarr.la -lm

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
TESTS =
KERNELS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = gpuarr.pc

include lib/local.mk
include kernels/local.mk
include tools/local.mk
include examples/local.mk
include bench/local.mk
include tests/local.mk
include doc/local.mk
include scripts/local.mk
