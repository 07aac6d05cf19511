#!/bin/bash
# The Debian packages under a real systemd. Only for the container of scripts/check-release.
[[ -e /run/systemd/container && $0 == /opt/container.sh ]] || exit 1
exec >/opt/log 2>&1
set -euxo pipefail
export DEBIAN_FRONTEND=noninteractive

as_alice() {
    runuser -u alice -- env -C /home/alice OMPI_MCA_rmaps_base_oversubscribe=1 \
        OMPI_MCA_mpi_yield_when_idle=1 QREMAP_TIMEOUT=60 "$@"
}

fails() {
    ! "$@"
}

daemon_pid() {
    systemctl show --value --property=MainPID qremapd
}

learned() {
    as_alice qremapctl --socket /run/qremap/qremap.sock export pic
}

systemctl start multi-user.target
apt-get install --yes --no-install-recommends /opt/*.deb gcc libc6-dev man-db munge python3-mpi4py
useradd --create-home alice

: "Installing starts the service, confined and without TCP."
systemctl is-active qremapd
fails systemctl is-active qremapd-tcp.socket
[[ -z $(systemd-analyze verify qremapd.service qremapd.socket qremapd-tcp.socket 2>&1) ]]
[[ $(stat --format=%U "/proc/$(daemon_pid)") == qremap ]]
grep -P '^Seccomp:\t2' "/proc/$(daemon_pid)/status"
fails as_alice cat /var/lib/qremap/qremap.db
man --where 8 qremapd 5 qremapd.conf 1 qremapctl qremap-sim qremap-lammps 3 qremap_mpi_step

: "An MPI job, over the system socket and then over TCP."
as_alice mpicc -O2 -o pic /usr/share/doc/libqremap-dev/examples/pic/*.c -lqremap-mpi -lm
as_alice mpirun -np 2 ./pic qremap 300
systemctl stop qremapd
systemctl enable --now qremapd-tcp.socket
as_alice QREMAP_SOCKET=tcp://127.0.0.1 mpirun -np 2 ./pic qremap 300
as_alice mpirun -np 2 python3 /usr/share/doc/python3-qremap/examples/solver.py
[[ $(as_alice qremapctl jobs | grep -c closed) == 3 ]]
as_alice qremapctl backup copy.db
before=$(learned)

: "A bad reload fails and leaves the daemon running."
pid=$(daemon_pid)
printf '[limits]\njobs = many\n' >/etc/qremap/qremapd.conf
fails systemctl reload qremapd
printf '[limits]\njobs = 4321\n' >/etc/qremap/qremapd.conf
systemctl reload qremapd
qremapctl status --json | grep 4321
[[ $(daemon_pid) == "$pid" ]]

: "What was learned survives a kill, an upgrade, and a removal."
kill -KILL "$pid"
while [[ $(daemon_pid) == "$pid" ]]; do sleep 0.1; done
[[ $(learned) == "$before" ]]
pid=$(daemon_pid)
dpkg --install /opt/qremap_*.deb
[[ $(learned) == "$before" && $(daemon_pid) != "$pid" ]]
systemctl is-active qremapd-tcp.socket
dpkg --purge qremap qremap-dbgsym
fails systemctl is-active qremapd qremapd.socket qremapd-tcp.socket
dpkg --install /opt/qremap_*.deb
[[ $(learned) == "$before" ]]

: "The unit of a build without libsystemd starts too, and serves users and TCP."
dpkg --purge qremap
cp -a /opt/plain/usr/local/{bin,sbin,etc,lib} /usr/local
printf '[tcp]\nlisten = 127.0.0.1:7347\n' >/usr/local/etc/qremap/qremapd.conf
systemctl enable --now qremapd
timeout 60 sh -c 'until /usr/local/bin/qremapctl --socket tcp://127.0.0.1 status; do sleep 1; done'
[[ $(readlink "/proc/$(daemon_pid)/exe") == /usr/local/sbin/qremapd ]]
[[ $(learned) == "$before" ]]
touch /opt/passed
