dist_man_MANS += etc/qremapd.conf.5
EXTRA_DIST += etc/qremapd.conf

# An admin's own settings survive both a new installation and its removal.
INSTALLED_CONFIG = $(DESTDIR)$(sysconfdir)/qremap/qremapd.conf

.PHONY: install-config uninstall-config
install-data-local: install-config
install-config:
	$(MKDIR_P) '$(DESTDIR)$(sysconfdir)/qremap'
	test -e '$(INSTALLED_CONFIG)' || $(INSTALL_DATA) $(srcdir)/etc/qremapd.conf '$(INSTALLED_CONFIG)'

uninstall-local: uninstall-config
uninstall-config:
	if cmp -s $(srcdir)/etc/qremapd.conf '$(INSTALLED_CONFIG)'; then rm '$(INSTALLED_CONFIG)'; fi
