"""Under a cap on its memory the daemon shares it out, refuses in time, and says so."""

import re
import resource
import subprocess

import pytest

from fault_harness import MB, SANITIZED, stage, store
from harness import BUILD, RpcError, encode, needs_root, request

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more than the cap")


def learn(client, name, pairs):
    """Makes a table of that size. Only every thousandth pair awaits its reply."""
    client.call("profile.create", profile=name, actions=1)
    step = {"profile": name, "action": 0, "cost": 1, "next": None}
    line = encode(request("learn", id=None, state=0, **step)).replace(b'"state": 0', b'"state": %d')
    for first in range(0, pairs, 1000):
        client.send(b"".join(line % state for state in range(first, first + 999)))
        client.call("learn", state=first + 999, **step)
    assert client.call("profile.get", profile=name, limit=1)["pairs"] == pairs


def report_many_ranks(client):
    line = encode(request("step", job=0, time=1, loads=[1] * 900_000))
    job = client.call("open", profile="greedy")["job"]
    client.send(line.replace(b'"job": 0', b'"job": %d' % job))
    client.result()


def open_without_end(client):
    for number in range(30_000):
        client.call("open", profile=f"greedy {number}")


GREED = {
    "import": lambda client: stage(client, "greedy", 10**7),
    "learn": lambda client: learn(client, "greedy", 10**7),
    "loads": report_many_ranks,
    "jobs": open_without_end,
}


@pytest.mark.parametrize("limit", ["as", "data"])
@pytest.mark.parametrize("greed", GREED)
def test_under_a_cap_the_greedy_are_refused_and_jobs_go_on(make_daemon, limit, greed):
    daemon = make_daemon(prefix=["prlimit", f"--{limit}={64 * MB}"]).start()
    bystander, greedy = daemon.connect(), daemon.connect()
    job = bystander.call("open", profile="bystander", remap_cost=0.5)["job"]
    with pytest.raises(RpcError, match="memory"):
        GREED[greed](greedy)
    assert any(bystander.drift(job, 300))
    assert bystander.call("close", job=job)["steps"] == 300
    if greed != "jobs":
        assert daemon.connect().train("newcomer")["remaps"] > 0


def test_a_table_that_does_not_fit_is_refused_but_can_be_exported(make_daemon):
    daemon = make_daemon().start()
    store(daemon.connect(), "large", 130_000)
    daemon.prefix = ["prlimit", f"--data={40 * MB}:"]
    client = daemon.restart().connect()
    assert "does not fit" in client.error("choose", profile="large", state=0).message
    assert client.call("profile.export", profile="large")["header"]["pairs"] == 130_000
    assert client.train("small")["remaps"] > 0
    resource.prlimit(daemon.pid, resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)
    assert client.call("choose", profile="large", state=0) == {"action": 0}
    daemon.restart().connect().call("profile.delete", profile="large")


@needs_root
@pytest.mark.parametrize("tables", [1, 3])
def test_one_users_idle_tables_give_way_to_anothers_work(make_daemon, tables):
    daemon = make_daemon(prefix=["prlimit", f"--data={96 * MB}"]).start()
    greedy, other = daemon.connect(uid=1001), daemon.connect(uid=1002)
    for number in range(tables):
        with pytest.raises(RpcError, match="memory"):
            learn(greedy, f"idle {number}", 10**7)
        greedy.call("sync")
    learn(other, "learned", 100_000)
    job = other.call("open", profile="wide")["job"]
    other.call("step", job=job, time=1, loads=[1] * 100_000)
    other.call("close", job=job)
    store(other, "imported", 20_000)
    other.call("sync")
    for table in greedy.collect("profile.list", "profiles"):
        page = greedy.call("profile.get", profile=table["profile"], cursor=table["pairs"] - 1)
        assert table["pairs"] > 20_000 and page["entries"][0]["visits"] == 1


def test_status_is_unhealthy_after_a_refusal(make_daemon):
    daemon = make_daemon(prefix=["prlimit", f"--data={64 * MB}"]).start()
    client = daemon.connect()
    status = client.call("status")
    assert (status["healthy"], status["limits"]["memory"]) == (True, 64 * MB)
    with pytest.raises(RpcError, match="memory"):
        stage(client, "large", 10**6)
    status = client.call("status")
    assert not status["healthy"] and "memory" in status["error"]
    assert status["counters"]["memory_refusals"] == 1
    command = [BUILD / "qremapctl", "status", "--socket", daemon.socket]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 6 and "memory" in result.stderr
    assert re.search(r"Healthy +no", result.stdout)


SLURM = "slurm/uid_0/job_7/step_0"

# The line of /proc/self/cgroup, the file with the limit, and two keys of memory.stat.
CGROUPS = {
    "systemd": ("0::/system.slice/q.service", "system.slice/q.service/memory.max", "anon file"),
    "slice": ("0::/system.slice/q.service", "system.slice/memory.high", "shmem file"),
    "container": ("0::/", "memory.max", "anon file"),
    "slurm v1": (
        f"9:cpu,cpuacct:/x\n4:memory:/{SLURM}/task_0\n0::/",
        f"memory/{SLURM}/memory.limit_in_bytes",
        "total_rss total_cache",
    ),
    "container v1": ("4:memory:/docker/1f", "memory/memory.limit_in_bytes", "total_rss cache"),
}


def with_mock_cgroups(tree):
    """A prefix under which a program finds `tree` as its cgroups, and tree/self as its place."""
    mounts = 'mount --bind "$0" /sys/fs/cgroup && mount --bind "$0/self" /proc/$$/cgroup'
    prefix = ["unshare", "--mount", "sh", "-c", mounts + ' && exec "$@"', tree]
    if subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("cannot mount in a namespace")
    return prefix


@needs_root
@pytest.mark.parametrize("layout", CGROUPS)
def test_the_cap_follows_the_cgroup(make_daemon, make_folder, layout):
    place, limit_file, keys = CGROUPS[layout]
    tree, (used, cache) = make_folder(), keys.split()
    limit = tree / limit_file
    limit.parent.mkdir(parents=True, exist_ok=True)
    limit.write_text("9223372036854771712\n" if "v1" in layout else "max\n")
    (tree / "self").write_text(place + "\n")
    client = make_daemon(prefix=with_mock_cgroups(tree)).start().connect()
    assert client.call("status")["limits"]["memory"] is None

    def use(megabytes):
        stat = f"{cache} {(200 - megabytes) * MB}\n{used} {megabytes * MB}\n"
        (limit.parent / "memory.stat").write_text(stat)
        return client.call("status")

    limit.write_text(f"{200 * MB}\n")
    status = use(20)
    assert (status["healthy"], status["limits"]["memory"]) == (True, 200 * MB)
    assert use(180)["healthy"]  # as when a job fills the group of its private daemon
    assert not use(196)["healthy"]
    assert use(20)["healthy"]
    use(196)
    with pytest.raises(RpcError, match="memory"):
        learn(client, "refused", 5000)
    use(190)
    assert client.train("ordinary")["remaps"] > 0
    use(20)
    learn(client, "served", 5000)
