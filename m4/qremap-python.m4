# QREMAP_PYTHON: finds the interpreter, and the folder for the Python module.
# That is one which the interpreter searches, if it has one below the prefix.
AC_DEFUN([QREMAP_PYTHON], [
  AC_ARG_VAR([PYTHON], [Python 3, for which the module is installed and which runs the tests])
  AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])
  AC_ARG_WITH([pythondir],
    [AS_HELP_STRING([--with-pythondir=DIR], [where the Python module goes @<:@below PREFIX/lib@:>@])],
    [], [
    qremap_prefix=$prefix
    test "$prefix" != NONE || qremap_prefix=$ac_default_prefix
    with_pythondir='${prefix}'/`"$PYTHON" -c 'if True:
        import os, site, sys
        prefix = sys.argv.pop()
        below = (os.path.relpath(path, prefix) for path in site.getsitepackages())
        usual = "lib/python%d.%d/site-packages" % (sys.version_info.major, sys.version_info.minor)
        print(next((path for path in below if path.startswith("lib")), usual))
      ' "$qremap_prefix" 2>&AS_MESSAGE_LOG_FD || echo lib/python3/site-packages`])
  AC_SUBST([pythondir], [$with_pythondir])
])
