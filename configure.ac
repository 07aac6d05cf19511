AC_PREREQ([2.69])
AC_INIT([qremap], [0.3.0])
AC_CONFIG_SRCDIR([src/advisor/advisor.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
# Only qremap-lammps needs C++. This goes on where there is no such compiler.
AC_PROG_CXX
AM_PROG_AR

# src/lib/link.mk makes the archives itself, so libtool need not compile everything twice.
AM_CONDITIONAL([BUILD_ARCHIVES], [test "$enable_static" != no])
enable_static=no
LT_INIT

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# Not asked of pkg-config, so that an install stays below its prefix.
AC_ARG_WITH([systemdsystemunitdir],
  [AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [@<:@PREFIX/lib/systemd/system@:>@])],
  [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])

AC_ARG_ENABLE([daemon],
  [AS_HELP_STRING([--disable-daemon], [build only the client libraries and their bindings])],
  [], [enable_daemon=yes])
AM_CONDITIONAL([BUILD_DAEMON], [test "$enable_daemon" != no])

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing (Debian: uthash-dev)])])
QREMAP_PARTIAL_LINK
AS_IF([test "$enable_daemon" != no], [
  PKG_CHECK_MODULES([LIBEVENT], [libevent_core >= 2.1])
  PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.27])
  PKG_CHECK_MODULES([INIH], [inih])
  PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
  PKG_CHECK_MODULES([BROTLI], [libbrotlidec])
  AC_CHECK_LIB([csv], [csv_init], [AC_SUBST([CSV_LIBS], [-lcsv])],
    [AC_MSG_ERROR([libcsv is missing (Debian: libcsv-dev)])])
], [with_systemd=no])

QREMAP_OPTIONAL([systemd], [SYSTEMD], [libsystemd], [socket activation and readiness])
QREMAP_OPTIONAL([munge], [MUNGE], [munge], [TCP authenticated by MUNGE])
QREMAP_OPTIONAL([cmocka], [CMOCKA], [cmocka], [the unit tests])
QREMAP_MPI
QREMAP_PYTHON
QREMAP_LAMMPS
QREMAP_P4EST

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
