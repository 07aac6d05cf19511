"""libqremap-mpi under a real mpirun. Each job has two handles, one on a sub-communicator."""

import json
import signal

import pytest

from harness import BUILD, PATIENCE, wait_for
from library_harness import DAEMON, LOCAL, OFF, Program, impostor, mpi_environment, mpirun
from library_harness import needs_mpi, reply, serving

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
        self.earlier_warnings = len(self.job_warnings())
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

    def job_warnings(self):
        """Without those of the opening that the program tries before MPI_Init."""
        return [line for line in self.warnings() if "cannot open a job" not in line]

    def assert_each_job_warned_once(self):
        expected = self.earlier_warnings + self.jobs
        wait_for(lambda: len(self.job_warnings()) >= expected, "mpirun to pass on the warnings")
        assert len(self.job_warnings()) == expected


@pytest.fixture(scope="module", params=[1, 4, 16])
def world(request, tmp_path_factory):
    size = request.param
    with World(mpirun(size, RANKS), size, tmp_path_factory.mktemp("mpi") / "unused") as running:
        yield running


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
    costs = [request["params"]["cost"] for request in heard if request.get("id") == 4]
    assert costs == pytest.approx([2] * world.jobs)  # differences of the ranks' clock readings
    assert [view["advice"] for view in world.views] == ["001"] * world.jobs


def test_every_nth_step(world, daemon, client):
    world.open(daemon.socket, every=5)
    world.sources(242)  # a first remap, of unknown cost, waits for 15 to 20 reports
    world.assert_sound_advice()
    assert all(step % 5 == 4 for step, digit in enumerate(world.views[0]["advice"]) if digit == "1")
    world.close()
    assert client.collect("job.list", "jobs", profile="whole")[0]["steps"] == 48


def heard_from_whole(world, path, script, answer=lambda _: False):
    """The requests of the job on all ranks. answer(request) advises steps."""
    heard = []

    def handle(connection):
        requests = []
        for request in map(json.loads, connection.makefile("rb")):
            requests.append(request)
            if "id" in request:
                result = {"job": 1, "remap": answer(request)}
                connection.sendall(reply(request, result))
            if requests[0]["params"]["profile"] == "whole":
                heard.append(request)

    with serving(path, handle):
        world.open(path, every=0)
        script()
        assert world.close()
    return lambda method: [each["params"] for each in heard if each["method"] == method]


def test_short_steps_are_gathered_and_their_loads_summed(world, path):
    heard = heard_from_whole(world, path, lambda: world.sources(50, "short"))
    reports = heard("step")
    assert len(reports) < 15 and sum(each.get("steps", 1) for each in reports) == 50
    if world.size > 1:
        heaviest = [1 + 0.02 * age + 0.1 * (age % 2 == 0) for age in range(50)]
        peaks = [max(load, 1.1) for load in heaviest]
        assert (
            sum(heaviest) - 1e-6 < sum(each["max"] for each in reports) / 50e-6 < sum(peaks) + 1e-6
        )
    total = 50 * (world.size + 0.1) + 0.02 * sum(range(50))
    assert sum(each["mean"] for each in reports) == pytest.approx(50e-6 * total / world.size)


def test_ranks_agree_on_gathered_steps(world, daemon, client):
    world.open(daemon.socket, every=0)
    assert world.sources(300, "short") == {DAEMON} and world.close()
    (job,) = client.collect("job.list", "jobs", profile="whole")
    assert (job["steps"], job["remaps"]) == (300, world.views[0]["advice"].count("1"))
    assert job["remaps"] > 0 or world.size == 1


def test_waiting_for_the_slowest_ranks_gathered_steps_is_no_part_of_a_remap(world, path):
    def script():
        world.sources(50, "short")
        for steps in 0, 3:
            world.ask("remap_ahead", steps)

    assert heard_from_whole(world, path, script)("remapped")[1]["cost"] == pytest.approx(1)


def test_a_regrid_is_left_out_and_its_coming_loads_are_reduced(world, path):
    def script():
        world.sources(11, "regrid")
        assert world.views[0]["advice"] == "00001000010"

    heard = heard_from_whole(world, path, script, lambda request: request["method"] == "ask")
    ask = {"max": world.size, "mean": (world.size + 1) / 2, "steps_to_next": 5, "remap_cost": 3}
    assert heard("ask") == [{"job": 1, **ask}] * 2
    assert all(each["time"] < 1.1 * each.get("steps", 1) for each in heard("step"))
    assert all(each["can_remap"] is False for each in heard("step"))
    assert [each["cost"] for each in heard("remapped")] == pytest.approx([2, 2])


def test_a_plan_is_timed_on_the_slowest_rank_and_can_be_turned_down(world, path):
    def script():
        world.sources(2, "dry-run")
        assert world.views[0]["advice"] == "00"

    heard = heard_from_whole(world, path, script, lambda request: request["method"] == "step")
    plan = {"job": 1, "planning_time": 0.5, "planned_max": 1 + 0.001 * (world.size - 1)}
    assert heard("ask") == [pytest.approx(plan)] * 2
    assert [each["time"] for each in heard("step")] == pytest.approx([1, 1.02])


@pytest.mark.parametrize("present", [True, False])
def test_the_rising_rank_weighs_more_and_the_others_less(world, daemon, path, present):
    world.open(daemon.socket if present else path, every=1000)
    world.sources(12)
    first, *others = (whole for whole, _ in json.loads(world.ask("weights")))
    assert first > 1.01 if others else first == pytest.approx(1)
    assert all(0 < weight < 1 for weight in others)
    assert world.close() == present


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


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL])
def test_late_advice_goes_on_when_the_daemon_fails(world, daemon, fault):
    world.open(daemon.socket, timeout=1, every=0)
    assert world.sources(7) == {DAEMON}
    daemon.kill() if fault == signal.SIGKILL else daemon.process.send_signal(fault)
    world.sources(60)
    assert all(view["sources"][20:] == str(LOCAL) * 40 for view in world.views)
    world.assert_sound_advice()
    assert not world.close()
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
