"""One daemon serves MPI jobs on other hosts. A host is a network namespace with its own munged."""

import contextlib
import json
import os
import shutil
import subprocess

import pytest

from harness import BUILD, needs_root
from library_harness import mpi_environment, mpirun, needs_mpi, run

ALICE, BOB = 1, 65534  # Accounts that every system has, since Open MPI wants one.
SERVER = "192.0.2.1"  # Reserved for examples, and reachable only inside the namespaces.


def ip(command):
    subprocess.run(["ip", *command.split()], check=True)


@pytest.fixture
def network():
    """The names of a server's namespace and of two nodes', each with a link to it."""
    server, *nodes = (f"qremap-{os.getpid()}-{host}" for host in ("server", "a", "b"))
    with contextlib.ExitStack() as stack:
        for host in server, *nodes:
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", host]).returncode:
                pytest.skip("cannot make network namespaces here")
            stack.callback(ip, f"netns delete {host}")
            if subprocess.run(["ip", "-n", host, "link", "set", "lo", "up"]).returncode:
                pytest.skip("needs CAP_NET_ADMIN")
        for number, node in enumerate(nodes, 2):
            address, link = f"192.0.2.{number}", f"node{number}"
            ip(f"-n {server} link add {link} up type veth peer name uplink netns {node}")
            ip(f"-n {server} address add {SERVER} peer {address} dev {link}")
            ip(f"-n {node} address add {address} peer {SERVER} dev uplink")
            ip(f"-n {node} link set uplink up")
        yield server, nodes


@pytest.fixture
def programs(make_folder):
    """Copies, because other users may not be able to enter the build folder."""
    folder = make_folder()
    libraries = (BUILD / "src/lib/.libs").glob("*.so.?")
    for file in BUILD / "qremapctl", BUILD / "examples/pic/.libs/pic", *libraries:
        shutil.copy(file, folder)
    return folder


@needs_root
@needs_mpi
def test_two_users_warm_their_own_profiles_from_changing_nodes(
    network, programs, make_daemon, make_munged
):
    server, nodes = network
    munged = make_munged()
    node_munged = [make_munged(munged.key) for _ in nodes]
    config = munged.tcp_config(7347, SERVER)
    admin = make_daemon(config, prefix=["ip", "netns", "exec", server]).start().connect()

    def on_node(node, user, command):
        env = mpi_environment(
            f"tcp://{SERVER}",
            QREMAP_MUNGE_SOCKET=str(node_munged[node].socket),
            QREMAP_TIMEOUT="60",
            LD_LIBRARY_PATH=str(programs),
            HOME=str(programs),
        )
        as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        return run(["ip", "netns", "exec", nodes[node], *as_user, *command], env, cwd=programs)

    def updates(user):
        return admin.profile("pic", owner=user)["updates"]

    job = mpirun(2, programs / "pic", "qremap", 400)
    on_node(0, ALICE, job)
    alice_cold = updates(ALICE)
    on_node(1, BOB, job)
    bob_cold = updates(BOB)
    assert updates(ALICE) == alice_cold > 0 and bob_cold > 0

    on_node(1, ALICE, job)
    assert updates(ALICE) > alice_cold and updates(BOB) == bob_cold
    on_node(0, BOB, job)
    assert updates(BOB) > bob_cold

    for node, user in enumerate((ALICE, BOB)):
        seen = json.loads(on_node(node, user, [programs / "qremapctl", "jobs", "--json"]))
        assert [(job["owner"], job["state"], job["steps"]) for job in seen["jobs"]] == [
            (user, "closed", 400)
        ] * 2
