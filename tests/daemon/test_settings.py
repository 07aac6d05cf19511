"""The configuration file: its forms, its mistakes and its reload."""

import re
import subprocess

import pytest

from harness import QREMAPD, TOP, built_with

BAD_CONFIG = 78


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
        (b"[limits]\njobs 1\n", 2, "expected 'key = value'"),
        (b"[limits] jobs = 1\n", 1, "jobs = 1"),
        (b"# old\r[limits]\rjobs = 1\r", 1, "CR alone"),
        ("[limits]\njobs =\xa01\n".encode(), 2, "invisible"),
        (b"[limits\n", 1, "expected 'key = value' or '[section]'"),
        (b"[limits]\njobs = 1#2\n", 2, "not '1#2'"),
        (b"[limits]\njobs = # none\n", 2, "not ''"),
        (b"[daemon]\ndatabase = /a#" + b"x" * 190 + b" # note", 2, "too long"),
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


@pytest.mark.parametrize("comment", ["", " # a ; b", "\t; a # b", " #" + "x" * 500])
def test_a_comment_is_no_part_of_the_longest_line(make_folder, comment):
    folder = make_folder()
    database = f"{folder}/a#b;c d".ljust(198 - len("database = "), "x")
    config = folder / "my.conf"
    config.write_text(f"[daemon]{comment}\ndatabase = {database}{comment}\n")
    command = [QREMAPD, "--config", config, "--socket", folder / "sock"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        first_line = process.stderr.readline()
        process.terminate()
    assert first_line.endswith(f"with the database {database}\n")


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
    assert limits.count(" = ") == len(client.call("status")["limits"].keys() - {"memory"})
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
