AC_PREREQ([2.69])
AC_INIT([qremap], [0.1.0])
AC_CONFIG_SRCDIR([src/advisor/advisor.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# Not asked of pkg-config, so that an install stays below its prefix.
AC_ARG_WITH([systemdsystemunitdir],
  [AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [@<:@PREFIX/lib/systemd/system@:>@])],
  [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])

AC_ARG_VAR([PYTHON], [Python 3, for the black-box tests and some benchmarks])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([LIBEVENT], [libevent_core >= 2.1])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.31])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing (Debian: uthash-dev)])])
AC_CHECK_LIB([csv], [csv_init], [AC_SUBST([CSV_LIBS], [-lcsv])],
  [AC_MSG_ERROR([libcsv is missing (Debian: libcsv-dev)])])

QREMAP_OPTIONAL([systemd], [SYSTEMD], [libsystemd], [socket activation and readiness])
QREMAP_OPTIONAL([munge], [MUNGE], [munge], [TCP authenticated by MUNGE])
QREMAP_OPTIONAL([cmocka], [CMOCKA], [cmocka], [the unit tests])
QREMAP_MPI
QREMAP_LAMMPS
QREMAP_P4EST

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
