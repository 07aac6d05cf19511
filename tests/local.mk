# The black-box tests. Each folder under src lists its own cmocka tests.
EXTRA_DIST += $(wildcard $(srcdir)/tests/*.py)

PYTEST = env QREMAP_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest

.PHONY: pytest
pytest: all $(check_PROGRAMS) $(check_LTLIBRARIES)
	cd $(srcdir) && $(PYTEST) $(PYTEST_FLAGS)
