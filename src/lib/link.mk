qremapincludedir = $(includedir)/qremap
qremapinclude_HEADERS = include/qremap/qremap.h include/qremap/learner.h
pkgconfig_DATA = src/lib/qremap.pc
EXTRA_DIST += src/lib/qremap.map bench/library.py
LIBRARY_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/src/lib/qremap.map

lib_LTLIBRARIES += src/lib/libqremap.la
src_lib_libqremap_la_LIBADD = \
	src/client/libclient.la src/advisor/libadvisor.la src/qlearn/libqlearn.la -lm
# nodelete: an abandoned connection attempt may still be running when the library is unloaded.
src_lib_libqremap_la_LDFLAGS = $(LIBRARY_LDFLAGS) -Wl,-z,nodelete
EXTRA_src_lib_libqremap_la_DEPENDENCIES = src/lib/qremap.map

if HAVE_MPI
qremapinclude_HEADERS += include/qremap/qremap-mpi.h src/lib/qremap.f90
pkgconfig_DATA += src/lib/qremap-mpi.pc

lib_LTLIBRARIES += src/lib/libqremap-mpi.la
src_lib_libqremap_mpi_la_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
src_lib_libqremap_mpi_la_LIBADD = src/lib/libqremap.la $(MPI_LIBS) -lm
src_lib_libqremap_mpi_la_LDFLAGS = $(LIBRARY_LDFLAGS)
EXTRA_src_lib_libqremap_mpi_la_DEPENDENCIES = src/lib/qremap.map
endif
