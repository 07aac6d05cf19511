# QREMAP_PARTIAL_LINK: finds the tools that join objects into one and hide names in it.
AC_DEFUN([QREMAP_PARTIAL_LINK], [
  AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
  AC_SUBST([PARTIAL_LINK_FLAGS], ["-r -nostdlib"])
  # The first keeps GCC's -flto from leaving bytecode, in which objcopy could hide nothing.
  # The second keeps Clang from adding a sanitizer's run-time library.
  for qremap_flag in -flinker-output=nolto-rel -fno-sanitize-link-runtime; do
    AS_IF([$CC $qremap_flag -E - </dev/null >&AS_MESSAGE_LOG_FD 2>&1],
      [PARTIAL_LINK_FLAGS="$PARTIAL_LINK_FLAGS $qremap_flag"])
  done

  # jansson shares two names with json-c, so the archive takes a hidden copy if there is one to take.
  # That copy may not be position-independent.
  JANSSON_ARCHIVE=`$PKG_CONFIG --variable=libdir jansson`/libjansson.a
  AS_IF([test -f "$JANSSON_ARCHIVE" && test "$with_pic" != yes], [],
    [JANSSON_ARCHIVE= JANSSON_LIBS_PRIVATE=$JANSSON_LIBS])
  AC_SUBST([JANSSON_ARCHIVE])
  AC_SUBST([JANSSON_LIBS_PRIVATE])
])
