# The tests build these against an installed copy.
EXTRA_DIST += examples/cmake/CMakeLists.txt examples/cmake/solver.cpp \
	examples/solver.c examples/solver.f90

noinst_PROGRAMS += examples/regrid
examples_regrid_LDADD = src/lib/libqremap.la

if HAVE_MPI
noinst_PROGRAMS += examples/particles
examples_particles_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
examples_particles_LDADD = src/lib/libqremap-mpi.la $(MPI_LIBS) -lm
endif
