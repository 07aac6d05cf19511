"""qremapctl against a running daemon: its commands, messages and exit statuses."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from ctl_harness import QREMAPCTL, Ctl
from harness import PATIENCE, TOP, free_port, needs_root

ODD_NAME = "a \"b\" \\ <script>alert('é')</script> %s"


@pytest.fixture
def ctl(daemon):
    return Ctl(daemon.folder, "--socket", daemon.socket)


@pytest.fixture
def offline(make_folder):
    return Ctl(make_folder())


def commands(ctl):
    return re.findall(r"^  (\w+) ", ctl("--help").split("Commands:")[1].split("\n\n")[0], re.M)


def test_help_and_the_manual_cover_every_command_and_option(offline):
    manual = (TOP / "src/ctl/qremapctl.1").read_text().replace("\\-", "-")
    assert len(commands(offline)) == 18
    for command in commands(offline):
        text = offline(command, "--help")
        assert (
            text == offline("help", command) and f"qremapctl {command}" in text.split("Example")[1]
        )
        assert re.search(rf"^\.B[RI]? {command}\b", manual, re.M)
        for option in re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.M):
            assert option in manual
    assert re.fullmatch(r"qremapctl \d\S+\n", offline("--version"))


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "a command is missing"),
        (["frobnicate"], "no command 'frobnicate'"),
        (["\x1b[2J"], r"no command '\x1b[2J'"),
        (["show"], "show needs PROFILE"),
        (["show", "a", "b"], "unexpected argument 'b'"),
        (["show", "\udcff"], "not UTF-8"),
        (["status", "--limit", "1"], "option '--limit'"),
        (["status", "--\x1b[2J"], r"option '--\x1b[2J'"),
        (["status", "--socket", "s", "--user"], "--socket excludes"),
        (["status", "--database", ""], "--database is empty"),
        (["jobs", "--limit", "-1"], "--limit needs a whole number"),
        (["jobs", "--owner", "no-such-user"], "no user 'no-such-user'"),
        (["choose", "p", "--allowed", "0,,1"], "--allowed needs"),
        (["learn", "p", "--cost", "nan"], "--cost needs a number, not"),
        (["learn", "p", "--state", "1e16"], "--state needs"),
        (["run"], "run needs"),
        (["--socket", "s", "run", "true"], "QREMAP_SOCKET"),
    ],
)
def test_mistakes_are_named(offline, arguments, message):
    assert message in offline.fails(2, *arguments)


def test_without_a_daemon_it_says_what_to_do(offline):
    message = offline.fails(3, "status")
    assert "nobody.sock" in message and "--user" in message
    assert "write tcp://head:7347" in offline.fails(3, "status", "--socket", "head:7347")


def test_a_stopped_daemon_times_out(ctl, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    assert "no answer" in ctl.fails(3, "status", "--timeout", 0.1)


def test_status(ctl, daemon, client):
    client.train("flow", steps=7)
    assert re.search(r"^Steps advised +7$", ctl("status"), re.M)
    by_environment = Ctl(daemon.folder, QREMAP_SOCKET=str(daemon.socket))
    assert by_environment.json("status")["pid"] == daemon.pid


def test_status_of_a_daemon_that_cannot_save(ctl, daemon, client):
    client.train("flow")
    moved = daemon.database.rename(daemon.folder / "moved")
    assert "status" in ctl.fails(6, "create", "grid", "--actions", 1)
    output, errors = ctl.finish(ctl.spawn("status"), 6)
    assert re.search(r"^Healthy +no$", output, re.M) and "removed or replaced" in errors
    assert "\nqremap_store_healthy 0\n" in ctl("metrics")
    moved.rename(daemon.database)


def test_profiles_over_several_pages(ctl, client):
    assert "No profiles" in ctl("profiles") and ctl.json("profiles") == {"profiles": []}
    names = [f"p{i:04}" for i in range(1100)]
    client.call_many("open", ({"profile": name} for name in names))
    assert ctl.names() == names
    assert [line.split()[0] for line in ctl("profiles").splitlines()] == ["PROFILE", *names]


def test_reset_and_delete(ctl, client):
    client.train(ODD_NAME)
    assert ctl("reset", ODD_NAME) == f"Reset {ODD_NAME}.\n"
    assert "Nothing has been learned" in ctl("show", ODD_NAME, "--details")
    assert ctl.json("delete", ODD_NAME) == {}
    for command in "show", "delete", "reset", "restore", "report", "export":
        assert "qremapctl profiles" in ctl.fails(4, command, ODD_NAME)


def test_create_passes_every_parameter(ctl):
    options = "--actions 3 --discount 0.5 --scale 0.5 --offset 2 --power 0.75 --bound 10 --growth 3"
    assert ctl.json("create", "grid", *options.split(), "--reset-value", -1)["parameters"] == {
        "actions": 3,
        "discount": 0.5,
        "step_size": {"scale": 0.5, "offset": 2, "power": 0.75},
        "bound": {"initial": 10, "growth": 3},
        "reset_value": -1,
    }
    assert "another name" in ctl.fails(1, "create", "grid", "--actions", 3)
    assert "power" in ctl.fails(2, "create", "other", "--actions", 3, "--power", 0.3)


def test_learn_choose_truncate_and_restore(ctl):
    ctl("create", "grid", "--actions", 3, "--scale", 0.5, "--power", 0, "--bound", 10)
    pair = ["grid", "--state", 2**53, "--action"]
    assert ctl.json("learn", *pair, 1, "--cost", -4, "--next", 8, "--allowed", "0,2")["q"] == -2
    assert ctl("choose", "grid", "--state", 2**53) == "1\n"
    assert ctl.json("choose", "grid", "--state", 2**53, "--allowed", "2") == {"action": 2}
    assert "next" in ctl.fails(2, "learn", *pair, 1, "--cost", 1)

    assert "qremapctl restore" in ctl("learn", *pair, 0, "--cost", 1e6, "--next", "none")
    assert "qremapctl restore" in ctl("show", "grid")
    assert ctl("choose", "grid", "--state", 2**53) == "0\n"
    ctl("restore", "grid")
    assert ctl("choose", "grid", "--state", 2**53) == "1\n"
    ctl.fails(1, "restore", "grid")


def test_show_tells_settled_decisions_from_open_ones(ctl, client):
    client.call("profile.create", profile="grid", actions=2)
    means = {(0, 0): 5, (0, 1): 1, (1, 0): 3, (1, 1): 3}
    client.call_many(
        "learn",
        (
            dict(profile="grid", state=state, action=action, cost=mean + (-1) ** i, next=None)
            for i in range(200)
            for (state, action), mean in means.items()
        ),
    )
    shown = ctl.json("show", "grid")
    assert shown["entries"] == client.profile("grid")["entries"]
    assert shown["settled"] == {"states": 1, "of": 2, "share_of_visits": 0.5}
    error = shown["entries"][1]["error"]
    assert re.search(rf"^ +0 +1 +200 +\S+ +{error:.5g} +best, settled", ctl("show", "grid"), re.M)


def test_show_lists_many_states_only_on_request(ctl, client):
    client.call("profile.create", profile="grid", actions=1)
    steps = (dict(profile="grid", state=i, action=0, cost=1, next=None) for i in range(1200))
    client.call_many("learn", steps)
    assert len(re.findall(" best *$", ctl("show", "grid"), re.M)) == 10
    assert len(re.findall(" best *$", ctl("show", "grid", "--all"), re.M)) == 1200
    assert len(ctl.json("show", "grid")["entries"]) == 1200


def read_map(text):
    """The marks of a printed map, by (column, row, panel) labels."""
    marks, panels, columns = {}, [""], []
    for line in text.split("When to remap:")[1].split("R remap")[0].splitlines():
        row, *parts = (part.split() for part in line.split("|"))
        if line.lstrip().startswith("["):
            panels = re.findall(r"\[(.*?)\]", line)
        elif parts and not row:
            columns = parts[0]
        for panel, part in zip(panels, parts if row else []):
            marks.update({(c, " ".join(row), panel): m for c, m in zip(columns, part) if m != "."})
    return marks


def test_the_map_shows_the_cheaper_action_of_every_state_met(ctl, client):
    client.train("flow", steps=1500)
    shown = ctl.json("show", "flow")
    assert {e["state"] for e in shown["entries"]} == {d["state"] for d in shown["map"]["decisions"]}
    expected = {}
    for decision in shown["map"]["decisions"]:
        labels = [a["labels"][i] for a, i in zip(shown["map"]["axes"], decision["levels"])]
        marks = "rR" if decision["remap"]["q"] < decision["stay"]["q"] else "-="
        expected[labels[0], labels[1], " / ".join(labels[2:])] = marks[decision["settled"]]
    text = ctl("show", "flow", "--details")
    assert read_map(text) == expected
    assert set(expected.values()) & set("rR") and set(expected.values()) & set("-=")
    assert "Truncations (sigma)" in text and "Bound on Q-values" in text and "Settled:" in text


def test_a_remap_profile_settles_with_experience(ctl, client):
    client.train("flow", steps=5)
    assert ctl.json("show", "flow")["settled"]["states"] == 0
    for _ in range(5):
        client.train("flow", steps=1000)
    settled = [d for d in ctl.json("show", "flow")["map"]["decisions"] if d["settled"]]
    assert any(decision["remap"]["error"] is None for decision in settled)
    for decision in settled:
        best, other = sorted((decision["stay"], decision["remap"]), key=lambda entry: entry["q"])
        assert best["q"] + best["error"] < other["q"] - (other["error"] or 0)


def test_lists_of_profiles_are_whole_as_json(ctl, client):
    client.train("flow", steps=5)
    [described] = client.call("profile.list")["profiles"]
    for command in "profiles", "metrics":
        [listed] = ctl.json(command)["profiles"]
        assert described["memory"] and described.items() <= listed.items()


def test_jobs(ctl, client):
    assert ctl("jobs") == "No jobs.\n"
    client.train("other", steps=1, unit="work")
    job = client.call("open", profile="flow", label="slurm 7")["job"]
    client.call("step", job=job, time=3, max=3, mean=2)
    client.call("remapped", job=job, cost=1)
    _, live, finished = ctl("jobs").splitlines()
    assert re.search(r"flow .* slurm 7 +live .* 1 +1 +4 s +1 s +1 s +50.0% +qremap *$", live)
    assert "closed" in finished and "~" in finished
    assert [j["profile"] for j in ctl.json("jobs", "other")["jobs"]] == ["other"]
    assert [j["lost_share"] for j in ctl.json("jobs", "--live")["jobs"]] == [0.5]
    assert "profile of that name" in ctl("jobs", "flwo")
    assert "older jobs" in ctl("jobs", "--limit", 1) and not ctl.json("jobs", "--limit", 2)["more"]


def test_watch_follows_jobs_across_a_restart(ctl, daemon):
    assert ctl("watch", "--count", 2, "--interval", 0.01).count("No jobs.") == 2
    watch = ctl.spawn("watch", "--json", "--interval", 0.02)
    try:
        assert json.loads(watch.stdout.readline())["jobs"] == []
        daemon.stop()
        assert "no daemon" in watch.stderr.readline()
        daemon.start().connect().train("flow", steps=5)
        frames = (json.loads(line)["jobs"] for line, _ in zip(watch.stdout, range(3000)))
        assert any(jobs and jobs[0]["steps"] == 5 for jobs in frames)
    finally:
        watch.terminate()
        ctl.finish(watch, -signal.SIGTERM)


def test_metrics(ctl, client):
    for _ in range(2):
        job = client.call("open", profile=ODD_NAME)["job"]
        client.call("step", job=job, time=3, max=3, mean=2)
    ctl("metrics", "-o", "qremap.prom")
    text = (ctl.folder / "qremap.prom").read_text()
    label = json.dumps(ODD_NAME, ensure_ascii=False)
    assert "\nqremap_steps_total 2\n" in text
    assert re.search(rf"_live_imbalance_seconds{{profile={re.escape(label)},uid=\S+ 2\n", text)
    assert ctl.json("metrics")["profiles"][0]["live"]["step_time"] == 6
    if not shutil.which("promtool"):
        pytest.skip("needs promtool")
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)


def test_output_that_cannot_be_written_is_an_error(ctl):
    assert "missing/x" in ctl.fails(1, "metrics", "-o", "missing/x")
    with open("/dev/full", "w") as full:
        assert "No space" in ctl.finish(ctl.spawn("status", stdout=full), 1)[1]


@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (1, 2), (0, 1, 2)])
def test_closed_standard_descriptors_harm_no_database(make_folder, closed):
    ctl = Ctl(make_folder(), "--user")
    ctl("create", "grid", "--actions", 2)
    ctl("learn", "grid", "--state", 1, "--action", 0, "--cost", 3, "--next", "none")
    export = ctl("export")

    def status(*arguments):
        process = ctl.spawn(*arguments, preexec_fn=lambda: [os.close(fd) for fd in closed])
        process.communicate(timeout=PATIENCE)
        return process.returncode

    assert status("show", "missing") == 4
    assert status("create", "grid", "--actions", 2) == 1
    assert status("import", "-") == 1
    assert status("watch", "--count", 2, "--interval", 0.01) == (1 in closed)
    assert status("export") == (1 in closed)
    assert status("export", "-o", "copy.json") == 0
    assert ctl("export") == (ctl.folder / "copy.json").read_text() == export


@needs_root
def test_users_see_their_own_and_admins_all(ctl, daemon):
    daemon.connect(4001).train("flow", steps=3)
    daemon.connect(4002).train("flow", steps=4)
    user = Ctl(ctl.folder, "--socket", daemon.socket, program=shutil.copy(QREMAPCTL, ctl.folder))
    assert [j["steps"] for j in user.json("jobs", user=4001)["jobs"]] == [3]
    assert "admins" in user.fails(5, "delete", "flow", "--owner", 4002, user=4001)
    assert "Permission denied" in user.fails(1, "backup", "copy.db", user=4001)
    assert [p["user"] for p in ctl.json("profiles")["profiles"]] == ["4001", "4002"]
    assert [j["steps"] for j in ctl.json("report", "flow", "--owner", 4001)["jobs"]] == [3]
    assert "--owner" in ctl.fails(4, "show", "flow") and "--owner" in ctl.fails(4, "export")
    ctl("import", "-", "--owner", "root", input=ctl("export", "--owner", 4002))
    assert [p["owner"] for p in ctl.json("profiles")["profiles"]] == [0, 4001, 4002]


def test_over_tcp(make_daemon, make_munged):
    munged, port = make_munged(), free_port()
    daemon = make_daemon(munged.tcp_config(port)).start()
    address = ["--socket", f"tcp://127.0.0.1:{port}"]
    ctl = Ctl(daemon.folder, *address, QREMAP_MUNGE_SOCKET=str(munged.socket))
    assert ctl.json("status")["pid"] == daemon.pid
    other_key = Ctl(daemon.folder, *address, QREMAP_MUNGE_SOCKET=str(make_munged().socket))
    assert "key" in other_key.fails(5, "status")


BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


@pytest.mark.skipif(not BASH_COMPLETION.exists(), reason="needs bash-completion")
@pytest.mark.parametrize(
    "line, offers",
    [
        ("re", ["report", "reset", "restore"]),
        ("comp", ["compare"]),
        ("compare --socket qremap.sock o", ["other"]),
        ("show --de", ["--details"]),
        ("--json sh", ["show"]),
        ("jobs --li", ["--live", "--limit"]),
        ("jobs --limit ", []),
        ("--socket qremap.sock show f", ["flow", r"flow\ 2"]),
        ("report --socket qremap.sock f", ["flow", r"flow\ 2"]),
        ("report -o qremapd.c", ["qremapd.conf"]),
        ("import qremapd.c", ["qremapd.conf"]),
        ("run --d", ["--database"]),
        ("run -- qremapctl sta", ["status"]),
    ],
)
def test_bash_completion(ctl, client, line, offers):
    client.call_many("open", [{"profile": "flow"}, {"profile": "flow 2"}, {"profile": "other"}])
    script = f"""
        source {BASH_COMPLETION}; source {TOP}/src/ctl/completion/qremapctl
        PATH={QREMAPCTL.parent}:$PATH COMP_LINE="qremapctl $1"; COMP_POINT=${{#COMP_LINE}}
        read -ra COMP_WORDS <<<"$COMP_LINE"; [[ $1 != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _qremapctl qremapctl 2>/dev/null; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    output = Ctl(ctl.folder, program="bash")("-c", script, "bash", line)
    assert [offer for offer in output.splitlines() if offer] == offers
