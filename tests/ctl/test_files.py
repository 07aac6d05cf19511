"""The files that qremapctl writes and reads: exports, backups and reports."""

import json
import os
import random
import re
import resource
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from ctl_harness import Ctl
from fault_harness import SANITIZED, Disk
from harness import PATIENCE


@pytest.fixture
def ctl(daemon):
    return Ctl(daemon.folder, "--socket", daemon.socket)


@pytest.fixture
def other(make_folder):
    return Ctl(make_folder(), "--user")


@pytest.fixture
def export(ctl, client):
    """A remap profile, and a custom one of several pages that can be restored."""
    client.train("flow", steps=300)
    client.call("profile.create", profile="grid é", actions=2)
    rng = random.Random(1)
    costs = [rng.gauss(0, 1) for _ in range(2500)] + [1e300] + [1e-310, 1 / 3]
    client.call_many(
        "learn",
        (
            dict(profile="grid é", state=2**53 - i, action=i % 2, cost=cost, next=None)
            for i, cost in enumerate(costs)
        ),
    )
    return ctl("export")


def test_a_round_trip_is_exact(ctl, other, export):
    assert len(json.loads(export)) > 2
    assert other("import", "-", input=export) == "Imported 2 profiles.\n"
    assert other("export") == export
    for place in ctl, other:
        place("restore", "grid é")
    for name in "flow", "grid é":
        assert other.json("show", name)["entries"] == ctl.json("show", name)["entries"]


def test_a_name_given_twice_is_exported_once(ctl, export):
    assert ctl("export", "flow", "grid é", "flow") == export


def test_there_is_no_empty_export(ctl):
    assert "no profiles" in ctl.fails(4, "export", "-o", "all.json")
    assert not (ctl.folder / "all.json").exists()


def test_an_export_survives_an_editor(other, export):
    edited = json.dumps(json.loads(export), indent=2, sort_keys=True, ensure_ascii=False)
    other("import", "-", input="\ufeff" + edited.replace("\n", "\r\n") + "\r\n\r\n")
    assert other("export") == export


def test_a_bad_file_imports_nothing(other, export):
    other("create", "mine", "--actions", 1)
    lines = export.splitlines(keepends=True)
    last = len(lines) - 1
    for text, message in [
        ("", "-:1: this is not"),
        ("state,action\n", "-:1: this is not"),
        (export[:-2], f"-:{last + 1}: the file is cut short"),
        (export[:-50], f"-:{last}: the file is cut short"),
        (export + "[]", "follows the closing"),
        ("".join(lines[:3] + lines[4:]), "of its 2503 rows"),
        ("".join(lines[:2] + ["nonsense,\n"] + lines[2:]), "-:3: "),
        ("".join(lines[:2] + ["{},\n"] + lines[2:]), "-:3: a page needs"),
        (export.replace('"format":1', '"format":99'), "format"),
        (export.replace('"format":1', '"format":99'), "-:2: stopped here"),
        ('[{"profile":"' + "x" * 5_000_000, "too large"),
        ("[" * 100_000, "depth"),
    ]:
        assert message in other.fails(1, "import", "-", input=text)
    assert "No such file" in other.fails(1, "import", "missing.json")
    assert "Is a directory" in other.fails(1, "import", ".")
    assert other.names() == ["mine"]


def test_import_replaces_only_on_request(ctl, export):
    ctl("delete", "flow")
    ctl("reset", "grid é")
    assert "--replace" in ctl.fails(1, "import", "-", input=export)
    assert "only one profile" in ctl.fails(1, "import", "-", "--as", "x", input=export)
    assert ctl.names() == ["grid é"]
    assert ctl.json("import", "-", "--replace", input=export) == {"profiles": 2}
    assert ctl("export") == export


def test_a_failed_export_keeps_the_old_file(ctl, export):
    file = ctl.folder / "kept.json"
    ctl("export", "-o", file)
    ctl.fails(4, "export", "flow", "missing", "-o", file)
    assert file.read_text() == export and list(ctl.folder.glob("kept.json*")) == [file]


@pytest.mark.parametrize("command", [("reset", "grid"), ("import", "--replace", "grid.json")])
def test_a_failure_still_tells_that_a_private_daemon_saved_nothing(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("db")
    own, disk = Ctl(folder, "--user"), Disk(folder)
    own("create", "grid", "--actions", 1)
    own("export", "-o", "grid.json")
    with disk.fault("flush-error"):
        errors = own.fails(6, *command, env=own.env | disk.env)
    assert errors.count(f"{own.database} may lack the latest changes") == 1
    assert not list(folder.glob("qremap-*"))


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs unlimited address space")
def test_lack_of_memory_never_cuts_a_backup_short(ctl, client):
    client.call("profile.create", profile="grid", actions=1)
    steps = (
        dict(profile="grid", state=i, action=0, cost=i / 7e4, next=None) for i in range(60_000)
    )
    client.call_many("learn", steps)
    client.call("sync")
    file = ctl.folder / "copy"
    ctl("backup", file)
    size = file.stat().st_size

    too_little, enough = 0, 64 << 20
    while enough - too_little > size / 8:
        limit = (too_little + enough) // 2
        process = ctl.spawn(
            "backup",
            file,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
        )
        process.communicate(timeout=PATIENCE)
        assert file.stat().st_size == size
        too_little, enough = (limit, enough) if process.returncode else (too_little, limit)
    assert 0 < too_little and enough < 64 << 20


def test_a_backup_under_load_is_consistent_and_private(ctl, daemon, export):
    done = threading.Event()
    busy = daemon.connect()

    def keep_training():
        while not done.is_set():
            busy.train("flow", steps=50)

    thread = threading.Thread(target=keep_training)
    thread.start()
    try:
        ctl("backup", "copy.db")
    finally:
        done.set()
        thread.join()
    copy = ctl.folder / "copy.db"
    assert copy.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    restored = Ctl(ctl.folder, "--database", copy)
    flow = restored.json("show", "flow")
    assert flow["updates"] == sum(entry["visits"] for entry in flow["entries"])
    assert restored("export", "grid é") == ctl("export", "grid é")
    assert restored.json("jobs")["jobs"]


@pytest.mark.parametrize("command", [["backup"], ["export", "-o"]])
def test_nothing_is_written_over_the_database(ctl, daemon, client, command):
    client.train("flow")
    assert "the database itself" in ctl.fails(2, *command, daemon.database.name)


def test_a_database_named_by_a_relative_path_is_guarded_too(make_daemon, make_folder):
    folder = make_folder()
    daemon = make_daemon(database="relative.db", cwd=folder).start()
    ctl = Ctl(daemon.folder, "--socket", daemon.socket)
    assert "the database itself" in ctl.fails(2, "backup", folder / "relative.db")


def test_a_report_needs_a_remap_profile_and_one_of_its_jobs(ctl, client, export):
    assert "qremapctl show" in ctl.fails(1, "report", "grid é")
    assert "no job" in ctl.fails(4, "report", "flow", "--job", client.train("other")["job"])
    client.call("open", profile="new")
    assert "No job of this profile" in ctl("report", "new")


def test_a_report_draws_the_job_asked_for(ctl, client):
    jobs = [client.train("flow", steps=steps)["job"] for steps in range(1, 13)]
    assert ctl.json("report", "flow")["job"]["steps"] == 12
    assert ctl.json("report", "flow", "--job", jobs[5])["job"]["steps"] == 6
    assert "no longer kept" in ctl("report", "flow", "--job", jobs[0])


def test_a_report_in_a_browser(ctl, client):
    name = "</title><img src=x onerror=alert(1)> & é"
    for _ in range(3):
        client.train(name, steps=400, label="<b id=label>")
    ctl("report", name, "-o", "report.html")
    page = (ctl.folder / "report.html").read_text()
    assert not re.search(r"<(script|img|link|b id)|href=|url\(|\b(nan|inf)\b", page)

    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update --dump-dom"
    command = ["chromium", *flags.split(), f"--user-data-dir={ctl.folder / 'browser'}"]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    command += [(ctl.folder / "report.html").as_uri()]
    browser = subprocess.run(command, env=ctl.env, capture_output=True, text=True, timeout=PATIENCE)
    if "sandbox" in browser.stderr and not browser.stdout:
        pytest.skip("Chromium has no sandbox here")
    dom = browser.stdout
    assert (
        "<h1>Load balance of &lt;/title&gt;&lt;img src=x onerror=alert(1)&gt; &amp; é</h1>" in dom
    )
    assert dom.count("<svg") == 2 and dom.count("<td>&lt;b id=label&gt;</td>") == 3
    met = len(ctl.json("show", name)["map"]["decisions"])
    assert len(re.findall(r'<td class="(?:stay|remap)', dom)) == met > 0
