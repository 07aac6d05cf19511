"""libqremap-mpi under a real mpirun. Each job has two handles, one on a sub-communicator."""

import json
import signal

import pytest

from harness import BUILD, PATIENCE, wait_for
from library_harness import DAEMON, LOCAL, OFF, Program, impostor, mpi_environment, mpirun
from library_harness import needs_mpi, reply

pytestmark = needs_mpi

RANKS = BUILD / "tests/lib/ranks"


class World(Program):
    """tests/lib/ranks. Every answer is checked for agreement within each communicator."""

    def __init__(self, command, size, address):
        super().__init__(command, mpi_environment(address))
        self.size = size
        self.jobs = 1 + min(size, 2)
        self.earlier_warnings = 0

    def open(self, address, timeout=PATIENCE, every=1):
        self.earlier_warnings = len(self.warnings())
        self.ask("open", address, timeout, every)

    def agreed(self, *command):
        """The views of the whole communicator and its halves."""
        ranks = json.loads(self.ask(*command))
        self.waits = max(sum(view.pop("waits", 0) for view in views) for views in ranks)
        assert len(ranks) == self.size
        for rank, (whole, half) in enumerate(ranks):
            assert whole == ranks[0][0] and half == ranks[rank % 2][1]
        return [ranks[0][0]] + [half for _, half in ranks[:2]]

    def sources(self, steps, mode="drift"):
        self.views = self.agreed("steps", steps, mode)
        return {int(digit) for view in self.views for digit in view["sources"]}

    def assert_sound_advice(self):
        """The best cycle has about 15 steps. A single rank is never out of balance."""
        for view in self.views:
            remaps = view["advice"].count("1")
            assert remaps <= len(view["advice"]) / 6 and (remaps >= 2 or self.size == 1)

    def close(self):
        """Whether all was saved."""
        return all(view["saved"] for view in self.agreed("close"))

    def assert_each_job_warned_once(self):
        expected = self.earlier_warnings + self.jobs
        wait_for(lambda: len(self.warnings()) >= expected, "mpirun to pass on the warnings")
        assert len(self.warnings()) == expected


@pytest.fixture(scope="module", params=[1, 4, 16])
def world(request, tmp_path_factory):
    size = request.param
    with World(mpirun(size, RANKS), size, tmp_path_factory.mktemp("mpi") / "unused") as running:
        yield running


@pytest.fixture
def path(make_folder):
    return make_folder() / "qremap.sock"


def test_the_daemon_advises_each_communicator_through_one_connection(world, daemon, client):
    world.open(daemon.socket)
    assert world.sources(60) == {DAEMON}
    world.assert_sound_advice()
    assert client.call("status")["connections"] == 1 + world.jobs
    assert world.close()
    (job,) = client.collect("job.list", "jobs", profile="whole")
    remaps = world.views[0]["advice"].count("1")
    assert (job["ranks"], job["steps"], job["remaps"]) == (world.size, 60, remaps)


@pytest.mark.parametrize("mode", ["drift", "nan", "all-nan", "no-load"])
def test_the_report_is_the_ranks_maximum_and_mean(world, path, mode):
    """On its third step, rank 0 is 0.04 s slower. In mode nan, the last rank passes NaN."""
    heard = []

    def answer(request):
        return reply(request, {"remap": request["id"] == 3})

    with impostor(path, answer, heard=heard):
        world.open(path)
        assert world.sources(3, mode) == {DAEMON}
        world.close()
    counted = {"drift": world.size, "nan": world.size - 1}.get(mode, 0)
    expected = {"job": 1, "time": 1.04}
    if counted:
        expected |= {"max": 1.04, "mean": 1 + 0.04 / counted}
    assert pytest.approx(expected) in [request["params"] for request in heard]
    assert {request["params"]["cost"] for request in heard if request["id"] == 4} == {2}
    assert [view["advice"] for view in world.views] == ["001"] * world.jobs


def test_every_nth_step(world, daemon, client):
    world.open(daemon.socket, every=5)
    world.sources(122)
    world.assert_sound_advice()
    assert all(step % 5 == 4 for step, digit in enumerate(world.views[0]["advice"]) if digit == "1")
    world.close()
    assert client.collect("job.list", "jobs", profile="whole")[0]["steps"] == 24


def test_an_absent_daemon(world, path):
    world.open(path)
    assert world.sources(60, "nan") == {LOCAL}
    assert not world.close()
    world.assert_each_job_warned_once()


def test_a_daemon_that_is_killed_and_restarted(world, daemon):
    world.open(daemon.socket)
    world.sources(5)
    daemon.kill()
    assert world.sources(60) == {LOCAL} and world.waits == 0
    world.assert_sound_advice()
    daemon.start()
    wait_for(lambda: world.sources(1, "unasked") == {DAEMON}, "the hand-over")
    assert world.close()
    world.assert_each_job_warned_once()


def test_a_stopped_daemon_delays_one_step_of_each_job(world, daemon):
    world.open(daemon.socket, timeout=1)
    assert world.sources(5) == {DAEMON}
    daemon.process.send_signal(signal.SIGSTOP)
    assert world.sources(60) == {LOCAL} and world.waits == 2
    world.assert_sound_advice()
    daemon.process.send_signal(signal.SIGCONT)
    wait_for(lambda: world.sources(1, "unasked") == {DAEMON}, "the hand-over")
    assert world.close()
    world.assert_each_job_warned_once()


def test_a_daemon_that_answers_nonsense(world, path):
    with impostor(path, lambda _: b"\xff{]\n"):
        world.open(path)
        world.sources(60)
        world.assert_sound_advice()
        world.close()
    world.assert_each_job_warned_once()


def test_only_the_first_ranks_environment_counts(daemon, client):
    """Rank 0 leads the whole and the even half; rank 1, which is switched off, the odd half."""
    others = [":", "-np", "3", "env", "QREMAP_DISABLE=1", "QREMAP_PROFILE=wrong", RANKS]
    with World(mpirun(1, RANKS, *others), 4, daemon.socket) as world:
        world.open(daemon.socket)
        world.sources(40)
        assert [set(view["sources"]) for view in world.views] == [
            {str(source)} for source in (DAEMON, DAEMON, OFF)
        ]
        assert "1" in world.views[0]["advice"] and "1" not in world.views[2]["advice"]
        world.close()
    assert {each["profile"] for each in client.collect("profile.list", "profiles")} == {
        "whole",
        "half",
    }
