cmakedir = $(libdir)/cmake/qremap
nodist_cmake_DATA = cmake/qremap-config.cmake cmake/qremap-config-version.cmake
EXTRA_DIST += $(nodist_cmake_DATA:=.in)
CLEANFILES += $(nodist_cmake_DATA)

$(nodist_cmake_DATA): %: %.in Makefile
	$(FILL_IN) -e 's|@VERSION[@]|$(VERSION)|' \
		-e "s|@includedir_from_libdir[@]|$$($(call RELATIVE_PATH,$(libdir),$(includedir)))|" \
		-e "s|@private_libraries[@]|$$(sed -n 's/^Libs.private: //p' src/lib/qremap.pc)|"
cmake/qremap-config.cmake: src/lib/qremap.pc
