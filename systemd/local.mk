# The units, and the sysusers file that makes the daemon's user.
sysusersdir = $(prefix)/lib/sysusers.d

nodist_systemdsystemunit_DATA = systemd/qremapd.service
dist_sysusers_DATA = systemd/qremap.conf
EXTRA_DIST += systemd/qremapd.service.in
CLEANFILES += systemd/qremapd.service

# Only with libsystemd can the daemon take a socket from systemd, or say that it is ready.
if HAVE_SYSTEMD
dist_systemdsystemunit_DATA = systemd/qremapd.socket systemd/qremapd-tcp.socket
UNIT_KIND = ACTIVATED
else
UNIT_KIND = PLAIN
endif

systemd/qremapd.service: systemd/qremapd.service.in Makefile
	$(FILL_IN) -e 's|@sbindir[@]|$(sbindir)|' -e 's/^@$(UNIT_KIND)@//' -e '/^@/d'
