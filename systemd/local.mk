# The units, and the sysusers file that makes the daemon's user.
sysusersdir = $(prefix)/lib/sysusers.d

nodist_systemdsystemunit_DATA = systemd/qremapd.service
dist_systemdsystemunit_DATA = systemd/qremapd.socket systemd/qremapd-tcp.socket
dist_sysusers_DATA = systemd/qremap.conf
EXTRA_DIST += systemd/qremapd.service.in
CLEANFILES += systemd/qremapd.service

systemd/qremapd.service: systemd/qremapd.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && sed 's|@sbindir[@]|$(sbindir)|' $< >$@
