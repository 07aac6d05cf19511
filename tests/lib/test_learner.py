"""Custom profiles through libqremap."""

import pytest

from harness import BUILD, wait_for
from library_harness import Program, environment, impostor, reply, run

SETTINGS = '{"discount":0.5,"step_size":{"scale":0.5,"power":0},"bound":{"initial":10}}'


class Learner(Program):
    def __init__(self, address, actions=3, settings=SETTINGS, **variables):
        env = environment(address, QREMAP_TIMEOUT="60", **variables)
        super().__init__([BUILD / "tests/lib/calls"], env)
        self.call("open", "grid", actions, settings)

    def call(self, name, *words):
        result, self.error = self.ask(f"learner_{name}", *words).split(" ", 1)
        return int(result)


def q_values(client):
    return {(e["state"], e["action"]): e["q"] for e in client.profile("grid")["entries"]}


def test_learning_follows_the_recursion_and_is_saved(daemon):
    with Learner(daemon.socket) as learner:
        assert learner.call("learn", 2**53, 0, 4, -1) == 0
        assert learner.call("learn", 1, 2, 1, 2**53) == 0
        assert learner.call("learn", 1, 1, 1, 2**53, 0) == 0
        assert learner.call("choose", 1, 0) == 0
        assert learner.call("choose", 1, 0, 1, 2) == 2
        assert {learner.call("choose", 1, 1, 1, 2) for _ in range(50)} == {1, 2}
        assert learner.call("close") == 0
    daemon.kill()
    assert q_values(daemon.start().connect()) == {(2**53, 0): 2, (1, 2): 0.5, (1, 1): 1}


def test_a_truncation_is_reported(daemon):
    with Learner(daemon.socket) as learner:
        assert learner.call("learn", 0, 0, 1000, -1) == 1


@pytest.mark.parametrize(
    "call, field",
    [
        (("learn", 0, 0, "nan", 1), "cost"),
        (("learn", 0, 3, 1, 1), "action"),
        (("learn", 0, 0, 1, -2), "next"),
        (("choose", -1, 0), "state"),
        (("choose", 0, "inf"), "explore"),
        (("choose", 0, 0, 7), "allowed"),
    ],
)
def test_a_bad_call_is_named_and_the_next_one_works(daemon, call, field):
    with Learner(daemon.socket) as learner:
        assert learner.call(*call) == -1 and field in learner.error
        assert learner.call("learn", 0, 0, 1, 1) == 0 and learner.error == ""


@pytest.mark.parametrize(
    "settings, cause",
    [
        ('{"discount":2}', "discount"),
        ('{"discont":0.5}', "discont"),
        ("[1]", "JSON object"),
        ('{"discount":1e999}', "JSON object"),
    ],
)
def test_bad_settings_are_named(daemon, settings, cause):
    with Learner(daemon.socket, settings=settings) as learner:
        assert cause in learner.error
        assert learner.call("choose", 0, 0) == -1 and cause in learner.error


def test_calls_fail_while_the_daemon_is_away_and_go_on_with_the_same_table(daemon, client):
    with Learner(daemon.socket) as learner:
        learner.call("learn", 0, 0, 4, -1)
        daemon.stop()
        assert learner.call("choose", 0, 0) == -1 and learner.error
        daemon.start()
        wait_for(lambda: learner.call("learn", 0, 0, 4, -1) == 0, "a new connection")
        assert q_values(daemon.connect()) == {(0, 0): 3}


@pytest.mark.parametrize("learned_before, outcome", [(True, -1), (False, 0)])
def test_closing_fails_if_a_restart_may_have_lost_updates(daemon, learned_before, outcome):
    with Learner(daemon.socket) as learner:
        if learned_before:
            assert learner.call("learn", 0, 0, 4, -1) == 0
        daemon.kill()
        daemon.start()
        wait_for(lambda: learner.call("learn", 1, 0, 4, -1) == 0, "a new connection")
        assert learner.call("close") == outcome


@pytest.mark.parametrize("action, allowed", [(3, ()), (-1, ()), (2**32, ()), (1, (0, 2))])
def test_an_action_that_was_not_offered_is_never_returned(make_folder, action, allowed):
    path = make_folder() / "qremap.sock"
    with impostor(path, lambda request: reply(request, {"action": action}), "choose"):
        with Learner(path) as learner:
            assert learner.call("choose", 0, 0, *allowed) == -1 and "action" in learner.error


def test_the_environment_switches_learners_off(daemon, client):
    with Learner(daemon.socket, QREMAP_DISABLE="1") as learner:
        assert learner.call("choose", 0, 0) == -1 and "QREMAP_DISABLE" in learner.error
    assert client.call("status")["profiles"] == 0


def test_the_example_learns_to_leave_a_fresh_grid_and_replace_a_worn_one(daemon):
    env = environment(daemon.socket, QREMAP_TIMEOUT="60")
    lines = run([BUILD / "examples/learner"], env).splitlines()
    assert (lines[0], lines[-1]) == ("wear 1: nothing", "wear 7: regrid")
