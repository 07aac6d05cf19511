# QREMAP_LAMMPS_LINKS(source, variable): sets it to whether that C++ program builds.
AC_DEFUN([QREMAP_LAMMPS_LINKS], [
  qremap_cppflags=$CPPFLAGS qremap_libs=$LIBS
  CPPFLAGS="-Wall -Wextra -I$srcdir/include -I$srcdir/src $CPPFLAGS $LAMMPS_CPPFLAGS"
  LIBS="$LAMMPS_LIBS $MPI_LIBS $LIBS"
  AC_LANG_PUSH([C++])
  AC_LINK_IFELSE([AC_LANG_SOURCE([[$1]])], [$2=yes], [$2=no])
  AC_LANG_POP([C++])
  CPPFLAGS=$qremap_cppflags LIBS=$qremap_libs
])

# QREMAP_LAMMPS: qremap-lammps needs MPI, a C++ compiler, and liblammps with its C++ headers.
# The plugin also needs LAMMPS's PLUGIN package.
AC_DEFUN([QREMAP_LAMMPS], [
  AS_IF([test "$enable_daemon" = no], [: "${with_lammps:=no}"])
  QREMAP_OPTIONAL([lammps], [LAMMPS], [liblammps], [qremap-lammps])
  LAMMPS_LIBS="$LAMMPS_LIBS -ldl"
  # As system headers, whose warnings are not ours. Naming /usr/include so would break <cstdlib>.
  LAMMPS_CPPFLAGS="-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -iquote$srcdir/src/lammps"
  for qremap_word in $LAMMPS_CFLAGS $MPI_CFLAGS; do
    AS_CASE([$qremap_word], [-I/usr/include], [],
      [-I*], [LAMMPS_CPPFLAGS="$LAMMPS_CPPFLAGS -isystem${qremap_word@%:@-I}"],
      [LAMMPS_CPPFLAGS="$LAMMPS_CPPFLAGS $qremap_word"])
  done
  AC_SUBST([LAMMPS_CPPFLAGS])

  have_lammps_plugins=no
  AC_MSG_CHECKING([whether qremap-lammps can be built])
  # LAMMPS's classes change, so the probe is the program itself, with the tests' one.
  # Our library is not built yet.
  AS_IF([test "$have_lammps$have_mpi" = yesyes], [
    qremap_program=$(cd "$srcdir/src" && printf '@%:@include "%s"\n' lammps/*.cpp &&
      sed -n 's/^@<:@a-z@:>@.*\(qremap_mpi_@<:@a-z_@:>@*\)(.*/@%:@pragma weak \1/p' ../include/qremap/qremap-mpi.h)
    QREMAP_LAMMPS_LINKS([$qremap_program
@%:@define main counted_main
@%:@include "../tests/lammps/counted.cpp"], [have_lammps])
  ], [have_lammps=no])
  AC_MSG_RESULT([$have_lammps])
  AS_IF([test "$have_lammps" = yes], [
    AC_MSG_CHECKING([whether LAMMPS has the PLUGIN package])
    QREMAP_LAMMPS_LINKS([namespace LAMMPS_NS { class LAMMPS; void plugin_clear(LAMMPS *); }
      int main() { LAMMPS_NS::plugin_clear(0); }], [have_lammps_plugins])
    AC_MSG_RESULT([$have_lammps_plugins])
  ], [test "$with_lammps" = yes], [
    AC_MSG_ERROR([--with-lammps needs a C++ compiler, LAMMPS's C++ headers (Debian: liblammps-dev)
of a version that qremap fits, and the MPI that LAMMPS was built with; see config.log])])
  AM_CONDITIONAL([BUILD_LAMMPS], [test "$have_lammps" = yes])
  AM_CONDITIONAL([BUILD_LAMMPS_PLUGIN], [test "$have_lammps_plugins" = yes])
])
