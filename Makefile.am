# One non-recursive build. Each folder lists its targets and their tests in its local.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(top_srcdir)/src -I$(top_srcdir)/include \
	-DQREMAP_SYSTEM_SOCKET='"/run/qremap/qremap.sock"' \
	$(JANSSON_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra
AM_CXXFLAGS = -Wall -Wextra

bin_PROGRAMS =
sbin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
noinst_DATA =
dist_man_MANS =
TESTS =
BENCHMARKS =
SOAKS =
UNINSTALL_ALSO =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = README.md NEWS.md debian docs scripts .clang-format .clang-tidy .flake8 pyproject.toml

# For files that name the install folders, which only make knows. The rule adds sed's expressions.
FILL_IN = $(AM_V_GEN)$(MKDIR_P) $(@D) && sed <$< >$@
RELATIVE_PATH = realpath --no-symlinks --canonicalize-missing --relative-to='$(1)' '$(2)'

# The client libraries.
include src/base/local.mk
include src/qlearn/local.mk
include src/forecast/local.mk
include src/advisor/local.mk
include src/gather/local.mk
include src/client/local.mk
include src/lib/local.mk
include cmake/local.mk
include python/local.mk
include src/lammps/local.mk
include examples/local.mk

uninstall-hook:
	rm -f $(UNINSTALL_ALSO)

if BUILD_DAEMON
include src/store/local.mk
include src/daemon/local.mk
include src/options/local.mk
include src/output/local.mk
include src/ctl/local.mk
include src/sim/local.mk
include src/sim/mdp/local.mk
include etc/local.mk
include systemd/local.mk
include bench/local.mk
include bench/cluster/local.mk
include bench/weights/local.mk
include tests/local.mk

# One at a time, so that none disturbs another.
.PHONY: bench $(BENCHMARKS) soak $(SOAKS)
bench: IN_TURN = $(BENCHMARKS)
soak: IN_TURN = $(SOAKS)
bench soak: all
	for target in $(IN_TURN); do $(MAKE) $(AM_MAKEFLAGS) $$target || exit; done

# For scripts/lint, which gives every source the flags of every library.
.PHONY: lint-flags-c lint-flags-cpp
lint-flags-c: LANGUAGE_FLAGS = $(AM_CFLAGS)
lint-flags-cpp: LANGUAGE_FLAGS = $(AM_CXXFLAGS) $(LAMMPS_CPPFLAGS)
lint-flags-c lint-flags-cpp:
	@printf 'flag %s\n' $(DEFS) $(DEFAULT_INCLUDES) $(DAEMON_CPPFLAGS) $(qremapctl_CPPFLAGS) \
		$(src_client_libclient_la_CPPFLAGS) \
		$(patsubst -I%,-isystem%,$(LANGUAGE_FLAGS) $(BROTLI_CFLAGS) $(LAMMPS_CFLAGS) \
			$(MPI_CFLAGS) $(SMARTCOLS_CFLAGS))
else
dist-hook:
	@echo 'A tarball needs a tree that was configured without --disable-daemon.' >&2; exit 1
endif
