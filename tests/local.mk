# The black-box tests. Each folder under src lists its own cmocka tests.
EXTRA_DIST += $(wildcard $(srcdir)/tests/*.py)

PYTEST = env QREMAP_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest

.PHONY: pytest
pytest: all $(check_PROGRAMS) $(check_LTLIBRARIES)
	cd $(srcdir) && $(PYTEST) $(PYTEST_FLAGS)

# libFuzzer targets. Only scripts/fuzz configures a tree in which they link.
EXTRA_DIST += tests/fuzz/fuzz.h tests/fuzz/seeds tests/fuzz/values.dict
EXTRA_PROGRAMS += tests/fuzz/reply tests/fuzz/mdp
FUZZ_FLAGS = -fsanitize=fuzzer -no-install
tests_fuzz_reply_LDFLAGS = $(FUZZ_FLAGS)
tests_fuzz_reply_LDADD = src/lib/libqremap.la
tests_fuzz_mdp_LDFLAGS = $(FUZZ_FLAGS)
tests_fuzz_mdp_LDADD = src/sim/mdp/libmdp.la $(SIM_LIBS)
