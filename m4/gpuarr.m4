# The checks that configure.ac is made of.

# GPUARR_IF_FLAGS(FLAGS, IF-ACCEPTED, [IF-NOT], [SOURCE])
AC_DEFUN([GPUARR_IF_FLAGS], [
  AC_MSG_CHECKING([whether $CC accepts $1])
  gpuarr_saved_cflags=$CFLAGS
  CFLAGS="$CFLAGS -Werror $1"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[typedef int accepted; $4]])],
    [gpuarr_accepted=yes], [gpuarr_accepted=no])
  CFLAGS=$gpuarr_saved_cflags
  AC_MSG_RESULT([$gpuarr_accepted])
  AS_IF([test $gpuarr_accepted = yes], [$2], [$3])
])

# GPUARR_COMPILER_FLAGS
# Sets WARNING_CFLAGS, and LOOP_CFLAGS for the loops that must be vectorised.
AC_DEFUN([GPUARR_COMPILER_FLAGS], [
  WARNING_CFLAGS="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes"
  WARNING_CFLAGS="$WARNING_CFLAGS -Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wvla -Wformat=2"
  dnl The host's loops join tests with & and | on purpose: a branch would not be vectorised.
  GPUARR_IF_FLAGS([-Wbitwise-instead-of-logical],
    [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-bitwise-instead-of-logical"])
  dnl To clang, an int that is given as an enum changes its sign. gcc goes on checking the real cases.
  GPUARR_IF_FLAGS([-Wsign-conversion], [], [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-sign-conversion"],
    [enum side { LEFT } side_of(int i) { return i; }])
  dnl clang does not vectorise the loops over complex numbers, and would warn of each.
  GPUARR_IF_FLAGS([-Wpass-failed], [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-pass-failed"])
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
  AC_SUBST([WARNING_CFLAGS])

  dnl None of these changes a result.
  LOOP_CFLAGS="-fopenmp-simd -fno-math-errno -fno-trapping-math"
  GPUARR_IF_FLAGS([-fvect-cost-model=dynamic],
    [LOOP_CFLAGS="$LOOP_CFLAGS -ftree-vectorize -fvect-cost-model=dynamic"])
  AC_SUBST([LOOP_CFLAGS])
])

# GPUARR_INSTRUCTION_SET(NAME, FLAGS)
# Adds --disable-name, and sets NAME_CFLAGS and HAVE_NAME if the host's loops can be built with FLAGS.
AC_DEFUN([GPUARR_INSTRUCTION_SET], [
  AC_ARG_ENABLE(m4_tolower([$1]),
    [AS_HELP_STRING([--disable-]m4_tolower([$1]), [leave out the host's loops for $1])])
  AS_IF([test "$host_cpu" = x86_64 && test "$enable_[]m4_tolower([$1])" != no], [GPUARR_IF_FLAGS([$2], [
    $1_CFLAGS="$2"
    instruction_sets="$instruction_sets, m4_tolower([$1])"
    AC_DEFINE([HAVE_$1], [1], [Define if the host's loops are built for $1 too.])])])
  AC_SUBST([$1_CFLAGS])
  AM_CONDITIONAL([HAVE_$1], [test -n "$$1_CFLAGS"])
])

AC_DEFUN([GPUARR_INSTRUCTION_SETS], [
  instruction_sets=baseline
  GPUARR_INSTRUCTION_SET([AVX2], [-mavx2 -mfma])
  GPUARR_INSTRUCTION_SET([AVX512],
    [-mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mprefer-vector-width=512])
])

# GPUARR_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE)
AC_DEFUN([GPUARR_REQUIRE], [
  PKG_CHECK_MODULES([$1], [$2], [],
    [AC_MSG_ERROR([pkg-config does not find $2. On Debian and Ubuntu, install $3.])])
])

# GPUARR_OPTIONAL(PREFIX, MODULE, WHAT-IS-LOST)
# Adds --without-MODULE, defines HAVE_PREFIX, and sets have_MODULE for the summary.
AC_DEFUN([GPUARR_OPTIONAL], [
  AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [build without $2: $3])])
  have_$2="no: $3"
  AS_IF([test "$with_$2" != no], [
    PKG_CHECK_MODULES([$1], [$2],
      [have_$2=yes
       AC_DEFINE([HAVE_$1], [1], [Define to use $2.])],
      [AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([pkg-config does not find $2.])])])])
])

# GPUARR_OPTIONAL_HEADER(PREFIX, NAME, HEADER, WHAT-IS-LOST)
# The same for a package that is only a header. HAVE_PREFIX is an Automake conditional too.
AC_DEFUN([GPUARR_OPTIONAL_HEADER], [
  AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [build without $2: $4])])
  have_$2="no: $4"
  AS_IF([test "$with_$2" != no], [
    dnl It need only exist: VkFFT's does not compile until it is told which API to use.
    AC_MSG_CHECKING([for $3])
    AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#if !__has_include(<$3>)
#error absent
#endif]])], [gpuarr_found=yes], [gpuarr_found=no])
    AC_MSG_RESULT([$gpuarr_found])
    AS_IF([test $gpuarr_found = yes],
      [have_$2=yes
       AC_DEFINE([HAVE_$1], [1], [Define to use $2.])],
      [AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([the compiler does not find $3.])])])])
  AM_CONDITIONAL([HAVE_$1], [test "$have_$2" = yes])
])

# GPUARR_MPI
# Adds --without-mpi, and sets MPI_CFLAGS, MPI_LIBS, MPIEXEC and the conditional HAVE_MPI.
# Only an example uses MPI, so the library is the same without it.
AC_DEFUN([GPUARR_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [build without the MPI example])])
  AC_ARG_VAR([MPIEXEC], [the program that starts MPI ranks, for the test of that example])
  have_mpi="no: examples/classifier_mpi is not built"
  AS_IF([test "$with_mpi" != no], [
    dnl The first is Debian's name for the one that mpiexec belongs to.
    for gpuarr_module in mpi ompi-c mpich; do
      PKG_CHECK_EXISTS([$gpuarr_module], [break])
    done
    PKG_CHECK_MODULES([MPI], [$gpuarr_module],
      [have_mpi=yes
       AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])],
      [AS_IF([test "$with_mpi" = yes], [AC_MSG_ERROR([pkg-config does not find MPI.])])])])
  AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
])
