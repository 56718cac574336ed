AC_PREREQ([2.69])

dnl The public header holds the version.
m4_define([gpuarr_version],
  m4_esyscmd_s([sed -n 's/^#define GPUARR_VERSION_[A-Z]* //p' include/gpuarr/types.h | paste -sd.]))
AC_INIT([gpuarr], [gpuarr_version])
AC_CONFIG_SRCDIR([include/gpuarr.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
LT_INIT
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install pkg-config before running autoreconf])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is not found. Install it.])])

GPUARR_COMPILER_FLAGS
GPUARR_INSTRUCTION_SETS

GPUARR_REQUIRE([OPENCL], [OpenCL], [ocl-icd-opencl-dev])
GPUARR_REQUIRE([CLBLAST], [clblast], [libclblast-dev])
GPUARR_REQUIRE([XXHASH], [libxxhash], [libxxhash-dev])
GPUARR_OPTIONAL([OPENBLAS], [openblas], [host matmul is many times slower])
GPUARR_OPTIONAL([LAPACKE], [lapacke], [decompositions fail on the host])
GPUARR_OPTIONAL([SLEEF], [sleef], [exp, log, sin and the like are several times slower on the host])
GPUARR_OPTIONAL_HEADER([DLPACK], [dlpack], [dlpack/dlpack.h], [DLPack import and export fail])
GPUARR_OPTIONAL_HEADER([VKFFT], [vkfft], [vkFFT.h], [FFTs run on the host only])
GPUARR_MPI
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check="no: make check cannot run"])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl What a program that links the static library needs. CLBlast is written in C++.
PRIVATE_LIBS="$CLBLAST_LIBS $OPENCL_LIBS $XXHASH_LIBS $LAPACKE_LIBS $OPENBLAS_LIBS $SLEEF_LIBS"
AC_SUBST([PRIVATE_LIBS], ["$PRIVATE_LIBS -lstdc++ -lm -pthread"])

AC_CONFIG_FILES([Makefile gpuarr.pc cmake/gpuarr-config.cmake cmake/gpuarr-config-version.cmake])
AC_OUTPUT

cat <<END

gpuarr $VERSION will be installed in $prefix

  instruction sets  $instruction_sets
  OpenBLAS          $have_openblas
  LAPACKE           $have_lapacke
  SLEEF             $have_sleef
  VkFFT             $have_vkfft
  DLPack            $have_dlpack
  MPI               $have_mpi
  Check             $have_check
END
