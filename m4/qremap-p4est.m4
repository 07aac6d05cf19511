# QREMAP_P4EST: the mesh example needs MPI and p4est, which has no pkg-config file on Debian.
AC_DEFUN([QREMAP_P4EST], [
  AC_ARG_WITH([p4est], [AS_HELP_STRING([--without-p4est], [leave out the mesh example])],
    [], [with_p4est=check])
  have_p4est=no
  AS_IF([test "$have_mpi" = yes && test "$with_p4est" != no],
    [AC_CHECK_LIB([p4est], [p4est_partition_ext], [have_p4est=yes], [], [-lsc $MPI_LIBS])])
  AS_IF([test "$have_p4est:$with_p4est" = no:yes],
    [AC_MSG_ERROR([--with-p4est needs MPI and p4est (Debian: libp4est-dev)])])
  AM_CONDITIONAL([HAVE_P4EST], [test "$have_p4est" = yes])
])
