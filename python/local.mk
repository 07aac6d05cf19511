qremappythondir = $(pythondir)/qremap
dist_qremappython_DATA = \
	python/qremap/__init__.py \
	python/qremap/_c.py \
	python/qremap/_handle.py \
	python/qremap/_job.py \
	python/qremap/_learner.py \
	python/qremap/_vote.py \
	python/qremap/py.typed

# The way from the module to the libraries, so that it needs no LD_LIBRARY_PATH.
nodist_qremappython_DATA = python/qremap/libdir
CLEANFILES += python/qremap/libdir
python/qremap/libdir: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(call RELATIVE_PATH,$(qremappythondir),$(libdir)) >$@

UNINSTALL_ALSO += '$(DESTDIR)$(qremappythondir)'/__pycache__/*.pyc

EXTRA_DIST += tests/install/costs.f90 examples/python/solver.py bench/python.py
if HAVE_MPI
BENCHMARKS += bench-python
bench-python: all
	$(PYTHON_WITH_HARNESS) $(srcdir)/bench/python.py
endif
