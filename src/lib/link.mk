qremapincludedir = $(includedir)/qremap
qremapinclude_HEADERS = include/qremap/qremap.h include/qremap/learner.h
pkgconfig_DATA = src/lib/qremap.pc
EXTRA_DIST += src/lib/qremap.map src/lib/qremap-mpi.map
LINK_LIBRARY = -version-info 2:0:2 -no-undefined \
	-Wl,--version-script=$(srcdir)/src/lib/$(1).map -Wl,src/lib/$(1).ld

# Programs that were linked to 0.2.0 look its new names up under the first version. GNU ld adds
# these aliases, as long as that version's node hides nothing.
CLEANFILES += src/lib/qremap.ld src/lib/qremap-mpi.ld
src/lib/qremap.ld src/lib/qremap-mpi.ld: src/lib/%.ld: src/lib/%.map
	$(FILL_IN) -n '/^QREMAP_0.2/,/^}/s/ *\(qremap_.*\);/"\1@QREMAP_0.1" = \1;/p'

lib_LTLIBRARIES += src/lib/libqremap.la
src_lib_libqremap_la_LIBADD = \
	src/client/libclient.la src/gather/libgather.la \
	src/advisor/libadvisor.la src/qlearn/libqlearn.la -lm
# nodelete: an abandoned connection attempt may still be running when the library is unloaded.
src_lib_libqremap_la_LDFLAGS = $(call LINK_LIBRARY,qremap) -Wl,-z,nodelete
EXTRA_src_lib_libqremap_la_DEPENDENCIES = src/lib/qremap.ld

if HAVE_MPI
qremapinclude_HEADERS += include/qremap/qremap-mpi.h src/lib/qremap.f90
pkgconfig_DATA += src/lib/qremap-mpi.pc

lib_LTLIBRARIES += src/lib/libqremap-mpi.la
src_lib_libqremap_mpi_la_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
src_lib_libqremap_mpi_la_LIBADD = src/lib/libqremap.la $(MPI_LIBS) -lm
src_lib_libqremap_mpi_la_LDFLAGS = $(call LINK_LIBRARY,qremap-mpi)
EXTRA_src_lib_libqremap_mpi_la_DEPENDENCIES = src/lib/qremap-mpi.ld
endif

# The archives. Each holds one object in which only the public names are global. Libtool's own
# would mix our inner names with the application's.
ARCHIVES =
if BUILD_ARCHIVES
ARCHIVES += src/lib/libqremap.a
noinst_LTLIBRARIES += src/lib/libqremap-whole.la
src_lib_libqremap_whole_la_SOURCES =
src_lib_libqremap_whole_la_LIBADD = $(src_lib_libqremap_la_OBJECTS) $(src_lib_libqremap_la_LIBADD)
src_lib_libqremap_whole_la_DEPENDENCIES = src/lib/libqremap.la
if HAVE_MPI
ARCHIVES += src/lib/libqremap-mpi.a
noinst_LTLIBRARIES += src/lib/libqremap-mpi-whole.la
src_lib_libqremap_mpi_whole_la_SOURCES =
src_lib_libqremap_mpi_whole_la_LIBADD = $(src_lib_libqremap_mpi_la_OBJECTS) \
	$(filter $(noinst_LTLIBRARIES),$(src_lib_libqremap_mpi_la_LIBADD))
src_lib_libqremap_mpi_whole_la_DEPENDENCIES = src/lib/libqremap-mpi.la
endif
endif
noinst_DATA += $(ARCHIVES)
CLEANFILES += $(ARCHIVES) $(ARCHIVES:.a=.o)

$(ARCHIVES): src/lib/%.a: src/lib/%-whole.la
	$(AM_V_GEN)$(CC) $(CFLAGS) $(PARTIAL_LINK_FLAGS) -o src/lib/$*.o \
		-Wl,--whole-archive src/lib/.libs/$*-whole.a -Wl,--no-whole-archive $(JANSSON_ARCHIVE)
	$(AM_V_at)$(OBJCOPY) --wildcard --keep-global-symbol='qremap_*' src/lib/$*.o
	$(AM_V_at)rm -f $@ && $(AR) crs $@ src/lib/$*.o

# A hook, since with --disable-shared it has to replace what libtool installed.
install-exec-hook: $(ARCHIVES)
	$(if $^,$(INSTALL_DATA) $^ '$(DESTDIR)$(libdir)')
UNINSTALL_ALSO += $(ARCHIVES:src/lib/%='$(DESTDIR)$(libdir)/%')
