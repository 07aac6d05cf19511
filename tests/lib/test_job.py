"""libqremap: what it tells the daemon, and what a job sees when the daemon misbehaves."""

import os
import random
import signal
import socket
import subprocess
import time

import pytest

from harness import BUILD, encode, wait_for
from library_harness import DAEMON, LOCAL, OFF, Job, calls_heard, environment, impostor, only_job
from library_harness import reply, run


def test_a_job_is_advised_by_the_daemon_and_saved_when_it_closes(daemon):
    with Job(daemon.socket) as job:
        remaps = job.follow(200)
        assert 10 <= remaps <= 40 and job.source == DAEMON
        assert job.call("close") == 0
        assert job.stderr() == ""
    daemon.kill()
    saved = only_job(daemon.start().connect())
    assert (saved["state"], saved["steps"], saved["remaps"]) == ("closed", 200, remaps)
    assert saved["remap_time"] == pytest.approx(0.5 * remaps)


def test_the_daemons_advice_wins_over_the_local_one(path):
    with impostor(path, lambda request: reply(request, {"remap": True})), Job(path) as job:
        assert [job.call("report_step", 1, 1, 1) for _ in range(5)] == [1] * 5


def test_the_library_times_steps_and_remaps(path):
    def script(job):
        time.sleep(0.05)
        job.call("step", 3, 2)
        time.sleep(0.1)
        job.call("remapped")

    start = time.monotonic()
    heard = calls_heard(path, script)
    step, cost = heard["step"][0]["time"], heard["remapped"][0]["cost"]
    assert step >= 0.05 and cost >= 0.1 and step + cost < time.monotonic() - start


def test_every_nth_step_reports_the_sums(path):
    heard = calls_heard(path, lambda job: [job.call("step", 3, 2) for _ in range(11)], every=4)
    assert [(step["max"], step["mean"]) for step in heard["step"]] == [(12, 8)] * 2


def test_numbers_arrive_exactly(path):
    generator = random.Random(1)
    times = [0, 1, 0.1, 1e-9, 0.99999999999, 2**53, 2.0**53 + 2, 1e100]
    times += [10 ** generator.uniform(-290, 100) for _ in range(200)]
    heard = calls_heard(path, lambda job: [job.call("report_step", each, 1, 1) for each in times])
    assert [step["time"] for step in heard["step"]] == times


def test_garbage_numbers_never_reach_the_daemon(daemon, client):
    with Job(daemon.socket) as job:
        for garbage in "nan", "inf", "-inf", "-1", "1e308":
            assert job.call("report_step", garbage, 1, 1) == 0
            job.call("report_step", 1, garbage, 1)
            job.call("step", 1, garbage)
            job.call("report_remap", garbage)
        job.call("report_step", 0, 0, 0)
        job.call("report_step", 1, 1, 2)
        job.call("report_step", 1e-320, 1e100, 1e-320)
        assert job.source == DAEMON and only_job(client)["steps"] == 13
    assert client.call("status")["counters"]["errors"] == 0


ARRAY_TASK = {"SLURM_JOB_ID": "12", "SLURM_ARRAY_JOB_ID": "9", "SLURM_ARRAY_TASK_ID": "4"}


@pytest.mark.parametrize(
    "variables, label",
    [
        ({}, None),
        ({"SLURM_JOB_ID": "812"}, "slurm 812"),
        ({"SLURM_JOB_ID": "812", "SLURM_STEP_ID": "3"}, "slurm 812.3"),
        (ARRAY_TASK, "slurm 9_4"),
        ({**ARRAY_TASK, "SLURM_STEP_ID": "0"}, "slurm 9_4.0"),
        ({"SLURM_JOB_ID": "812", "FLUX_JOB_ID": "ƒ2Ab"}, "flux ƒ2Ab"),
        ({"SLURM_JOB_ID": "9" * 1000}, "slurm " + "9" * 100),
        ({"SLURM_JOB_ID": "\udcff"}, None),
    ],
)
def test_the_schedulers_id_labels_the_job(path, variables, label):
    assert calls_heard(path, Job.step, **variables)["open"][0].get("label") == label


def test_the_environment_overrides_the_profile(daemon, client):
    with Job(daemon.socket, QREMAP_PROFILE='other "name" \\', QREMAP_DISABLE="0") as job:
        job.step()
    assert only_job(client)["profile"] == 'other "name" \\'


def test_the_environment_keeps_the_profiles_of_one_program_apart(path):
    def script(job):
        for profile in "particles", "fields", "particles":
            job.call("close")
            job.call("open", profile, 60)

    heard = calls_heard(path, script, profile="fields", QREMAP_PROFILE="big")
    assert [each["profile"] for each in heard["open"]] == ["big", "big.particles"] * 2


def test_a_program_without_standard_descriptors_cannot_write_into_the_socket(daemon):
    run([BUILD / "tests/lib/calls", "closed"], environment(daemon.socket, QREMAP_TIMEOUT="60"))


def test_the_environment_switches_qremap_off(path):
    def script(job):
        assert job.follow(100) == 0 and job.source == OFF and job.stderr() == ""

    assert calls_heard(path, script, QREMAP_DISABLE="1") == {}


def test_the_environment_overrides_the_timeout(path):
    with impostor(path, lambda _: b""), Job(path, timeout=1e6, QREMAP_TIMEOUT="0.05") as job:
        job.step()
        assert job.source == LOCAL


def test_a_bad_timeout_is_named_and_ignored(daemon):
    with Job(daemon.socket, QREMAP_TIMEOUT="5 ms") as job:
        assert job.source == DAEMON and "QREMAP_TIMEOUT" in job.warnings()[0]


@pytest.mark.parametrize("name", ["de_DE", "ps_AF"])
def test_the_locale_does_not_matter(daemon, client, tmp_path, name):
    """The decimal point of the first is a comma, and that of the second has two bytes."""
    if not os.path.exists(f"/usr/share/i18n/locales/{name}"):
        pytest.skip("needs the locales' sources")
    run(["localedef", "-i", name, "-f", "UTF-8", tmp_path / "foreign"], None)
    locale = {"LOCPATH": str(tmp_path), "LC_ALL": "foreign"}
    with Job(daemon.socket, QREMAP_TIMEOUT="30.5", **locale) as job:
        job.step()
        assert job.ask("learner_open", "custom", 2, '{"discount":0.5}') == "0 "
        assert job.ask("learner_learn", 0, 0, 0.25, -1) == "0 "
        assert job.call("close") == 0 and job.stderr() == ""
    assert only_job(client)["step_time"] == 1.01


@pytest.mark.parametrize(
    "address, cause",
    [("absent", "No such file"), ("x" * 200, "1 to 107 bytes"), ("qremapd.conf", "refused")],
)
def test_without_a_daemon_the_job_is_advised_and_told_once(make_daemon, address, cause):
    with Job(make_daemon().folder / address) as job:
        for _ in range(2):
            assert 5 <= job.follow(100) <= 20 and job.source == LOCAL
            time.sleep(0.3)
        assert job.call("close") == -1
        (warning,) = job.warnings()
        assert cause in warning


def test_a_refused_job_is_told_why(daemon):
    with Job(daemon.socket, profile="x" * 300) as job:
        assert job.follow(50) > 0 and job.source == LOCAL
        assert "(profile " in job.warnings()[0]


def test_the_local_advisor_carries_on_the_cycle(daemon, path):
    """After a kill, the advice is that of an advisor that has seen the whole run."""

    def advice(address, interruption):
        with Job(address) as job:
            for steps in 12, 12, 6:
                job.remap()
                for _ in range(steps):
                    job.step()
            interruption()
            return [job.step() for _ in range(30)]

    carried_on = advice(daemon.socket, daemon.kill)
    assert carried_on == advice(path, lambda: None)
    assert 1 in carried_on[:12]


def test_a_restarted_daemon_takes_over_at_the_next_remap(daemon):
    with Job(daemon.socket) as job:
        job.follow(30)
        daemon.kill()
        job.step()
        client = daemon.start().connect()
        wait_for(lambda: (job.step(), client.call("status")["jobs"])[1], "a new connection")
        client.call("sync")
        job.step()
        assert job.source == LOCAL
        wait_for(lambda: (job.remap(), job.source == DAEMON)[1], "the hand-over")
        job.follow(30)
        assert client.collect("job.list", "jobs", live=True)[0]["steps"] == 30
        assert job.call("close") == 0 and len(job.warnings()) == 1


def test_a_daemon_that_is_stopped_holds_up_neither_open_nor_close(daemon):
    with Job(daemon.socket, timeout=0.1) as closing:
        daemon.process.send_signal(signal.SIGSTOP)
        assert closing.call("close") == -1
        assert len(closing.warnings()) == 1
    with Job(daemon.socket, timeout=0.05) as opening:
        assert opening.follow(100) > 0 and opening.source == LOCAL
        daemon.process.send_signal(signal.SIGCONT)
        wait_for(lambda: (opening.remap(), opening.source == DAEMON)[1], "the hand-over")


def test_a_full_backlog_does_not_hold_up_the_job(path):
    with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as filler:
        listener.bind(str(path))
        listener.listen(0)
        filler.connect(str(path))
        with Job(path, timeout=0.01) as job:
            assert job.follow(50) > 0 and "accepts no connections" in job.warnings()[0]


def test_a_late_reply_is_not_taken_for_a_later_steps(path):
    steps = []

    def answer(request):
        steps.append(request)
        if len(steps) == 1:
            time.sleep(0.7)
        return reply(request, {"remap": len(steps) == 1})

    with impostor(path, answer), Job(path, timeout=0.5) as job:
        assert job.call("report_step", 1, 1, 1) == 0 and job.source == LOCAL
        wait_for(lambda: (job.remap(), job.source == DAEMON)[1], "the hand-over")
        assert [job.call("report_step", 1, 1, 1) for _ in range(3)] == [0] * 3


def test_a_daemon_that_is_always_slow_is_given_up(path):
    def answer(request):
        time.sleep(0.1)
        return reply(request, {"remap": False})

    with impostor(path, answer), Job(path, timeout=0.3) as job:
        assert LOCAL in [(job.step(), job.source)[1] for _ in range(8)]


def test_reconnection_backs_off(path):
    heard = []
    start = time.monotonic()
    with impostor(path, lambda _: b"?\n", heard=heard), Job(path) as job:
        while sum(request["method"] == "open" for request in heard) < 4:
            job.remap()
            job.step()
            time.sleep(0.01)
        assert time.monotonic() - start > 0.25 + 0.5 + 1
        assert len(job.warnings()) == 1


def refusal(request):
    error = {"code": -32602, "message": "no\x1b[2J\n\x9bsuch job"}
    return encode({"jsonrpc": "2.0", "id": request["id"], "error": error})


def hang_up(_):
    raise ConnectionError


NONSENSE = {
    "text": lambda _: b"HTTP/1.1 400 Bad Request\r\n",
    "binary": lambda _: bytes(range(256)),
    "endless": lambda _: b" " * 1_000_000,
    "nested": lambda _: b"[" * 10_000 + b"\n",
    "unfinished": lambda _: b'{"jsonrpc":"2.0"',
    "other id": lambda request: reply({"id": request["id"] + 1}, {"remap": True, "job": 1}),
    "twice": lambda request: 2 * reply(request, {"remap": True, "job": 1}),
    "wrong type": lambda request: reply(request, {"remap": "yes", "job": "one"}),
    "null": lambda request: reply(request, None),
    "refusal": refusal,
    "hang-up": hang_up,
}


@pytest.mark.parametrize("method", ["open", "step"])
@pytest.mark.parametrize("kind", NONSENSE)
def test_nonsense_leaves_the_advice_to_the_process(path, kind, method):
    with impostor(path, NONSENSE[kind], method), Job(path, timeout=0.05) as job:
        assert job.call("report_step", 1, 1, 1) == 0 and job.source == LOCAL
        assert 5 <= job.follow(100) <= 20
        assert job.stderr().count("\n") == 1 and job.stderr().strip().isprintable()


@pytest.mark.parametrize("reader", ["gone", "asleep"])
def test_the_warning_neither_kills_nor_blocks(path, reader):
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as output, open(write_end, "wb", buffering=0) as stderr:
        if reader == "gone":
            output.close()
        else:
            os.set_blocking(write_end, False)
            while stderr.write(bytes(4096)):
                pass
            os.set_blocking(write_end, True)
        with Job(path, stderr=stderr) as job:
            assert job.follow(50) > 0


@pytest.mark.parametrize("name", ["libqremap.so", "libqremap-mpi.so"])
def test_the_libraries_export_only_their_own_names_and_leave_the_process_alone(name):
    library = BUILD / "src/lib/.libs" / name
    if not library.exists():
        pytest.skip("needs MPI")

    def symbols(option):
        listing = subprocess.check_output(["nm", "--dynamic", option, library], text=True)
        return {line.split()[-1].split("@")[0] for line in listing.splitlines()}

    assert all(symbol.lower().startswith("qremap_") for symbol in symbols("--defined-only"))
    process_wide = {"exit", "_exit", "signal", "sigaction", "setlocale", "atexit", "setenv", "rand"}
    assert not symbols("--undefined-only") & (process_wide | {"json_set_alloc_funcs", "MPI_Abort"})
