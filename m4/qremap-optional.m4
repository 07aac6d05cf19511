# QREMAP_OPTIONAL(option, VARIABLE, pkg-config module, purpose)
# Uses the module where it is found. --with-option insists on it, --without-option leaves it out.
AC_DEFUN([QREMAP_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])], [], [with_$1=check])
  have_$1=no
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [:])])
  AS_IF([test "$have_$1" = yes], [AC_DEFINE([HAVE_$2], [1], [Build $4.])],
        [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs the pkg-config module $3])],
        [AC_MSG_NOTICE([leaving out $4])])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])
