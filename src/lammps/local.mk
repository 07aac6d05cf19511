EXTRA_DIST += bench/lammps.py examples/lammps/internals.cpp

if BUILD_LAMMPS_DRIVER
noinst_PROGRAMS += examples/qremap-lammps
examples_qremap_lammps_SOURCES = \
	examples/lammps/driver.c examples/lammps/input.c examples/lammps/input.h \
	examples/lammps/internals.h examples/lammps/fmt/format.h
examples_qremap_lammps_CFLAGS = $(AM_CFLAGS) $(LAMMPS_CFLAGS) $(MPI_CFLAGS)
examples_qremap_lammps_LDADD = \
	examples/lammps/internals.o src/lib/libqremap-mpi.la $(LAMMPS_LIBS) $(MPI_LIBS)

# The one C++ file needs no C++ library, so the C compiler's driver can take it, with its flags.
CLEANFILES += examples/lammps/internals.o
examples/lammps/internals.o: examples/lammps/internals.cpp examples/lammps/internals.h
	$(AM_V_CC)$(CC) $(LAMMPS_CXXFLAGS) -I$(<D) $(CFLAGS) -fno-sanitize=vptr -c -o $@ $<

BENCHMARKS += bench-lammps
bench-lammps: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/lammps.py $(CASES)
endif
