# The tests build these against an installed copy.
EXTRA_DIST += examples/cmake/CMakeLists.txt examples/cmake/solver.cpp \
	examples/solver.c examples/solver.f90

noinst_PROGRAMS += examples/learner
examples_learner_LDADD = src/lib/libqremap.la

if HAVE_MPI
noinst_PROGRAMS += examples/pic/pic
examples_pic_pic_SOURCES = examples/pic/main.c examples/pic/memory.h \
	examples/pic/curve.c examples/pic/curve.h \
	examples/pic/domain.c examples/pic/domain.h \
	examples/pic/patch.c examples/pic/patch.h
examples_pic_pic_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
examples_pic_pic_LDADD = src/lib/libqremap-mpi.la $(MPI_LIBS) -lm
endif

EXTRA_DIST += bench/mesh.py
if HAVE_P4EST
noinst_PROGRAMS += examples/mesh/mesh
examples_mesh_mesh_SOURCES = examples/mesh/main.c examples/mesh/heat.c examples/mesh/heat.h
examples_mesh_mesh_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
examples_mesh_mesh_LDADD = src/lib/libqremap-mpi.la -lp4est -lsc $(MPI_LIBS) -lm
if BUILD_DAEMON
BENCHMARKS += bench-mesh
bench-mesh: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/mesh.py $(MESH_FLAGS)
endif
endif
