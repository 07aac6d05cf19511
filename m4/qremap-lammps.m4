# QREMAP_LAMMPS: the driver needs MPI, liblammps, and a compiler that can read its C++ headers.
AC_DEFUN([QREMAP_LAMMPS], [
  QREMAP_OPTIONAL([lammps], [LAMMPS], [liblammps], [the LAMMPS driver])
  AC_SUBST([LAMMPS_CXXFLAGS], ["-fno-exceptions -DOMPI_SKIP_MPICXX $LAMMPS_CFLAGS $MPI_CFLAGS"])
  AC_MSG_CHECKING([whether the LAMMPS driver can be built])
  AS_IF([test "$have_lammps$have_mpi" = yesyes && $CC $LAMMPS_CXXFLAGS -I"$srcdir/examples/lammps" \
      -fsyntax-only "$srcdir/examples/lammps/internals.cpp" 2>&AS_MESSAGE_LOG_FD],
    [], [have_lammps=no])
  AC_MSG_RESULT([$have_lammps])
  AS_IF([test "$have_lammps:$with_lammps" = no:yes],
    [AC_MSG_ERROR([--with-lammps needs MPI and a C++ compiler; see config.log])])
  AM_CONDITIONAL([BUILD_LAMMPS_DRIVER], [test "$have_lammps" = yes])
])
