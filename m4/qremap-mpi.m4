# Finds what the MPI library and the examples need. All of it is optional.

# QREMAP_MPI_LINKS: sets have_mpi if a program builds with MPI_CFLAGS and MPI_LIBS.
AC_DEFUN([QREMAP_MPI_LINKS], [
  qremap_cflags=$CFLAGS qremap_libs=$LIBS
  CFLAGS="$CFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0);]])],
    [have_mpi=yes])
  CFLAGS=$qremap_cflags LIBS=$qremap_libs
])

# QREMAP_MPI_ASK_WRAPPER: takes the flags from the command that MPICC would run.
# The wrappers of Open MPI, MPICH, MVAPICH and Intel MPI all print it with -show.
AC_DEFUN([QREMAP_MPI_ASK_WRAPPER], [
  qremap_previous=
  for qremap_word in `$MPICC -show 2>&AS_MESSAGE_LOG_FD | tr -d "\"'"`; do
    AS_CASE([$qremap_previous:$qremap_word],
      [-Xlinker:*], [MPI_LIBS="$MPI_LIBS -Wl,$qremap_word"],
      [*:-I* | *:-D*], [MPI_CFLAGS="$MPI_CFLAGS $qremap_word"],
      [*:-L* | *:-l* | *:-Wl,* | *:-pthread], [MPI_LIBS="$MPI_LIBS $qremap_word"])
    qremap_previous=$qremap_word
  done
])

AC_DEFUN([QREMAP_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out libqremap-mpi and its examples])],
    [], [with_mpi=check])
  AC_ARG_VAR([MPICC], [the MPI compiler wrapper to take MPI's flags from @<:@mpicc@:>@])
  AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding MPICC])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding MPICC])
  : "${MPICC:=mpicc}"
  have_mpi=no
  AS_IF([test "$with_mpi" != no], [
    AC_MSG_CHECKING([for MPI])
    # The flags may have been given, or CC may be a wrapper itself.
    QREMAP_MPI_LINKS
    AS_IF([test "$have_mpi$MPI_CFLAGS$MPI_LIBS" = no], [QREMAP_MPI_ASK_WRAPPER QREMAP_MPI_LINKS])
    AC_MSG_RESULT([$have_mpi])])
  AS_IF([test "$have_mpi:$with_mpi" = no:yes],
    [AC_MSG_ERROR([--with-mpi needs $MPICC on PATH, or MPICC, or MPI_CFLAGS and MPI_LIBS])],
    [test "$have_mpi" = no], [AC_MSG_NOTICE([leaving out libqremap-mpi and its examples])])
  AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])

  AC_CONFIG_FILES([src/lib/qremap.pc src/lib/qremap-mpi.pc])
])
