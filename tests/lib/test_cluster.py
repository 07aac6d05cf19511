"""libqremap-mpi on ranks that SimGrid simulates. Their clock counts only sleeps and messages."""

import shutil

import pytest

from cluster_harness import build_cluster, play
from library_harness import needs_mpi, needs_plain_build, only_job

pytestmark = [
    needs_mpi,
    pytest.mark.skipif(not shutil.which("smpicc"), reason="needs SimGrid"),
    needs_plain_build,
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_cluster(tmp_path_factory.mktemp("cluster"))


def test_noisy_ranks_are_not_made_to_wait_for_each_other(program, daemon):
    """Waiting at every step would add 8%."""
    assert play(program, daemon.socket, 64, "grid", 150, 0.001, 0.05)["added"] < 0.01


def test_only_what_ranks_waited_for_is_counted(program, daemon, client):
    """The mean load is 1.05 steps and the overhead 0.2. The greatest load is about 1.22."""
    steps, seconds = 100, 0.02
    outcome = play(program, daemon.socket, 49, "ring", steps, seconds, 0.05, overhead=0.2)
    job = only_job(client)
    assert job["steps"] == steps
    assert job["step_time"] == pytest.approx(outcome["advised"], rel=0.005)
    waited = outcome["advised"] - steps * seconds * 1.25
    assert 0.5 * waited < job["imbalance_time"] < 1.05 * waited


@pytest.mark.parametrize("coupling, most_steps", [("grid", 8), ("lockstep", 4)])
def test_a_slow_rank_is_soon_relieved(program, daemon, coupling, most_steps):
    outcome = play(program, daemon.socket, 16, coupling, 30, 0.1, 0.03, excess=1)
    assert 0 < outcome["first_remap"] <= most_steps and outcome["added"] < -0.3


@pytest.mark.parametrize("short_steps", range(1100, 1108))
def test_advice_resumes_within_20_steps_when_they_turn_long(program, daemon, short_steps):
    outcome = play(program, daemon.socket, 4, "grid", 20, 1, 0, excess=2, short_steps=short_steps)
    assert outcome["remaps"] > 0


@pytest.mark.parametrize("rule, remaps", [("every:37", 2), ("threshold:37:1.5", 1)])
def test_a_rule_is_not_late(program, daemon, rule, remaps):
    outcome = play(program, daemon.socket, 9, "grid", 80, 0.02, 0.03, rule=rule, excess=1)
    assert (outcome["first_remap"], outcome["remaps"]) == (37, remaps)
