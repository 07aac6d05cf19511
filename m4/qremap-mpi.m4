# Finds what the MPI library and the examples need. All of it is optional.
AC_DEFUN([QREMAP_MPI], [
  QREMAP_OPTIONAL([mpi], [MPI], [mpi-c], [libqremap-mpi and the MPI examples])
])
