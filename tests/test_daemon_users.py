"""Users are kept apart and within their limits; and the configuration that sets those."""

import re
import subprocess

import pytest

from harness import QREMAPD, TOP, built_with, needs_root, wait_for

ALICE, BOB = 4001, 4002
BAD_CONFIG = 78


@needs_root
def test_each_user_has_their_own_profiles_and_jobs(daemon):
    alice, bob = daemon.connect(ALICE), daemon.connect(BOB)
    finished = alice.train("code")["job"]
    live = alice.call("open", profile="code")["job"]
    assert bob.call("profile.list") == {"profiles": []}
    assert bob.call("profile.list", cursor="0:") == {"profiles": []}
    assert bob.call("job.list") == bob.call("job.list", profile="code") == {"jobs": []}
    for job in (finished, live):
        assert bob.error("job.get", job=job).kind == "not_found"
    for method in ("get", "delete", "reset", "restore", "export"):
        assert bob.error(f"profile.{method}", profile="code").kind == "not_found"
        assert bob.error(f"profile.{method}", profile="code", owner=ALICE).kind == "denied"
    for method in ("profile.list", "job.list"):
        assert bob.error(method, owner=ALICE).kind == "denied"
    assert bob.error("import.add", profile="x", owner=ALICE, rows=[]).kind == "denied"
    status = bob.call("status")
    assert (status["admin"], status["uid"]) == (False, BOB)
    assert (status["connections"], status["jobs"], status["profiles"]) == (1, 0, 0)
    assert bob.call("profile.create", profile="code", actions=2)["owner"] == BOB
    assert [row["owner"] for row in alice.call("profile.list")["profiles"]] == [ALICE]


@needs_root
def test_an_admin_sees_and_changes_all(daemon, client):
    for uid in (BOB, ALICE):
        daemon.connect(uid).train("code")
    listed = client.collect("profile.list", "profiles", limit=1)
    assert [row["owner"] for row in listed] == [ALICE, BOB]
    assert [job["owner"] for job in client.call("job.list", owner=BOB)["jobs"]] == [BOB]
    assert client.error("profile.get", profile="code").kind == "not_found"
    client.call("profile.delete", profile="code", owner=BOB)
    assert [job["owner"] for job in client.call("job.list", profile="code")["jobs"]] == [ALICE]


@needs_root
def test_the_daemons_own_user_is_an_admin(make_daemon):
    # The capability lets it reach a build under root's home.
    become = f"--reuid={ALICE} --inh-caps=+dac_override --ambient-caps=+dac_override"
    daemon = make_daemon(prefix=["setpriv", *become.split()]).start()
    assert [daemon.connect(uid).call("status")["admin"] for uid in (0, ALICE, BOB)] == [1, 1, 0]


@needs_root
def test_one_users_limit_is_not_anothers(make_daemon):
    daemon = make_daemon("[limits]\nconnections = 1\njobs = 1\nprofiles = 1\n").start()
    for uid in (ALICE, BOB):
        client = daemon.connect(uid)
        client.call("open", profile="p")
        assert client.error("open", profile="p").kind == "limit"


def test_limits_refuse_and_are_given_back(make_daemon):
    daemon = make_daemon("[limits]\nconnections = 2\njobs = 1\nprofiles = 2\npairs = 2\n").start()
    client, second = daemon.connect(), daemon.connect()
    assert daemon.connect().receive()["error"]["data"]["kind"] == "limit"
    second.call("open", profile="remap")
    assert "1 jobs" in client.error("open", profile="other").message
    second.close()
    wait_for(lambda: client.call("status")["connections"] == 1)
    daemon.connect().call("open", profile="remap")

    client.call("profile.create", profile="p", actions=1)
    step = {"profile": "p", "action": 0, "cost": 1, "next": None}
    client.call_many("learn", ({**step, "state": n} for n in range(2)))
    client = daemon.restart().connect()
    assert "2 profiles" in client.error("open", profile="other").message
    assert "2 pairs" in client.error("learn", **step, state=2).message
    client.call("learn", **step, state=1)

    page = client.call("profile.export", profile="p")
    client.call("import.add", profile="copy", **page)
    assert client.error("import.commit").kind == "limit"
    client.call("import.add", profile="p", **page)
    client.call("import.commit", replace=True)
    client.call("profile.reset", profile="p")
    client.call("learn", **step, state=2)
    client.call("profile.delete", profile="p")
    client.call("open", profile="other")


def test_unfinished_exports_are_limited(daemon, client):
    client.call("profile.create", profile="p", actions=1)
    step = {"profile": "p", "action": 0, "cost": 1, "next": None}
    client.call_many("learn", ({**step, "state": n} for n in range(600)))
    holders = [daemon.connect() for _ in range(8)]
    cursors = [holder.call("profile.export", profile="p")["cursor"] for holder in holders]
    assert client.error("backup").kind == "limit"
    holders[0].call("profile.export", profile="p", cursor=cursors[0])
    client.call("backup")


def check_config(path, text):
    path.write_bytes(text)
    return subprocess.run([QREMAPD, "--check-config", path], capture_output=True, text=True)


@pytest.mark.parametrize(
    "text, line, words",
    [
        (b"[limits]\n\n# note\njobs = many\n", 4, "jobs must be"),
        (b"[limits]\njobs = 0\n", 2, "jobs must be"),
        (b"[limits]\njobs = -1\n", 2, "jobs must be"),
        (b"[limits]\njobs = 10,000\n", 2, "jobs must be"),
        (b"[limits]\njobs = 99999999999999999999999\n", 2, "jobs must be"),
        (b"[limits]\njob = 1\n", 2, "unknown key 'job'"),
        (b"jobs = 1\n", 1, "jobs belongs in section [limits]"),
        (b"[limits]\njobs = 1\njobs = 2\n", 3, "jobs is already set on line 2"),
        (b"[limits]\njobs 1\n", 2, "jobs 1"),
        (b"[limits] jobs = 1\n", 1, "jobs = 1"),
        (b"# old\r[limits]\rjobs = 1\r", 1, "CR alone"),
        ("[limits]\njobs =\xa01\n".encode(), 2, "invisible"),
        (b"[limits\n", 1, "[limits"),
        (b"[daemon]\nsocket = here\n", 2, "socket must be an absolute path"),
        (b"[daemon]\ndatabase = /" + b"x" * 300, 2, "database"),
        (b"[tcp]\nlisten = host:99999\n", 2, "listen must be"),
        (b"[tcp]\nlisten = ::1\n", 2, "listen must be"),
        ("[limits]\n".encode("utf-16"), 1, "UTF-8"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, text, line, words):
    result = check_config(tmp_path / "my.conf", text)
    assert result.returncode == BAD_CONFIG
    assert f"my.conf:{line}: " in result.stderr and words in result.stderr


def test_a_file_as_people_type_it(make_daemon):
    text = "\ufeff; mine\r\n[ Limits ]\r\n  JOBS: 5 # few\r\n\tpairs=7\t; fewer\r\n#" + "x" * 500
    limits = make_daemon(text).start().connect().call("status")["limits"]
    assert (limits["jobs"], limits["pairs"]) == (5, 7)


def test_a_named_file_must_exist_and_be_good(make_daemon):
    daemon = make_daemon("[limits]\njobs = x\n")
    assert daemon.spawn().wait() == BAD_CONFIG
    daemon.config.unlink()
    assert daemon.spawn().wait() == BAD_CONFIG
    assert not daemon.database.exists()


def test_the_example_shows_the_defaults(client, make_daemon, tmp_path):
    example = re.sub(r"(?m)^#(\w+ = )", r"\1", (TOP / "etc/qremapd.conf").read_text())
    good = check_config(tmp_path / "example.conf", example.encode()).returncode == 0
    assert good == built_with("MUNGE")
    limits = example.partition("[limits]")[2]
    configured = make_daemon("[limits]" + limits).start().connect()
    assert limits.count(" = ") == len(client.call("status")["limits"])
    assert configured.call("status")["limits"] == client.call("status")["limits"]


def test_a_reload_applies_a_good_file_and_keeps_the_settings_after_a_bad_one(daemon, client):
    job = client.call("open", profile="p")["job"]
    daemon.reload("[limits]\njobs = 1\n")
    assert client.error("open", profile="p").kind == "limit"
    daemon.reload("[limits]\njobs = 5\nprofiles = x\n")
    assert "qremapd.conf:3: profiles" in daemon.log()
    assert client.call("status")["limits"]["jobs"] == 1
    daemon.reload("[daemon]\nsocket = /elsewhere\n")
    assert "next start" in daemon.log()
    client.call("open", profile="p")
    client.call("close", job=job)
