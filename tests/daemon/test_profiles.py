"""Custom profiles, and looking after profiles of either kind."""

import contextlib
import copy
import json
import random
import sqlite3

import pytest

from harness import TOP, request


def fill(client, name, pairs):
    client.call("profile.create", profile=name, actions=2)
    steps = ({"state": 2**53 - n, "action": n % 2, "cost": n / 7} for n in range(pairs))
    client.call_many("learn", ({"profile": name, "next": 2**53, **step} for step in steps))


def export(client, name):
    pages = list(client.pages("profile.export", profile=name))
    return pages[0]["header"], [row for page in pages for row in page["rows"]]


def stage(client, name, header, rows):
    client.call("import.add", profile=name, header=header, rows=rows[:700])
    client.call("import.add", profile=name, rows=rows[700:])


def test_learn_follows_the_recursion_across_restarts(daemon, client):
    client.call(
        "profile.create",
        profile="p",
        actions=3,
        discount=0.9,
        step_size={"scale": 0.9, "offset": 2, "power": 0.8},
        bound={"initial": 1, "growth": 1.5},
        reset_value=0.25,
    )
    generator, table, visits, sigma = random.Random(5), {}, {}, 0
    for n in range(900):
        if n % 300 == 10:
            client = daemon.restart().connect()
        state, action = pair = generator.randrange(4), generator.randrange(3)
        cost, following = generator.uniform(-1, 4), generator.choice([None, 0, 1, 2, 3])
        allowed = generator.sample(range(3), generator.randint(1, 3))
        future = 0 if following is None else min(table.get((following, a), 0.25) for a in allowed)
        visits[pair] = visits.get(pair, 0) + 1
        old = table.get(pair, 0.25)
        table[pair] = old + 0.9 / (visits[pair] + 2) ** 0.8 * (cost + 0.9 * future - old)
        if truncated := abs(table[pair]) > 1.5**sigma:
            table, sigma = {}, sigma + 1
        step = {"state": state, "action": action, "cost": cost, "next": following}
        assert client.call("learn", profile="p", allowed=allowed, **step) == {
            "q": pytest.approx(table.get(pair, 0.25), rel=1e-12),
            "sigma": sigma,
            "truncated": truncated,
        }
    profile = client.profile("p")
    assert sigma >= 3 and profile["bound"] == pytest.approx(1.5**sigma)
    assert {(e["state"], e["action"]): e["visits"] for e in profile["entries"]} == visits


def test_choose_takes_the_cheapest_allowed_action_and_explores_within_them(client):
    def choices(**params):
        calls = [{"profile": "p", "state": 0, **params}] * 100
        return {result["action"] for result in client.call_many("choose", calls)}

    client.call("profile.create", profile="p", actions=4)
    for action, cost in enumerate([3, 1, 2, 4]):
        client.call("learn", profile="p", state=0, action=action, cost=cost, next=None)
    assert choices() == {1}
    assert choices(allowed=[3, 2, 0]) == {2}
    assert choices(allowed=[3, 0], explore=1) == {0, 3}
    assert client.profile("p")["updates"] == 4


def test_bad_parameters_of_custom_profiles_are_named(client):
    create = {"profile": "new", "actions": 2}
    learn = {"profile": "p", "state": 0, "action": 0, "cost": 1, "next": None}
    client.call("profile.create", profile="p", actions=2)
    for method, params, name in [
        ("profile.create", {**create, "actions": 0}, "actions"),
        ("profile.create", {**create, "discount": 1.1}, "discount"),
        ("profile.create", {**create, "step_size": 0.1}, "step_size"),
        ("profile.create", {**create, "step_size": {"power": 1.5}}, "step_size.power"),
        ("profile.create", {**create, "step_size": {"powder": 1}}, "step_size.powder"),
        ("profile.create", {**create, "bound": {"growth": 1}}, "bound.growth"),
        ("profile.create", {**create, "bound": {"initial": 1}, "reset_value": 2}, "reset_value"),
        ("learn", {**learn, "state": 2**53 + 1}, "state"),
        ("learn", {**learn, "state": -1}, "state"),
        ("learn", {**learn, "action": 2}, "action"),
        ("learn", {**learn, "cost": None}, "cost"),
        ("learn", {**learn, "next": 0.5}, "next"),
        ("learn", {key: learn[key] for key in learn if key != "next"}, "next"),
        ("learn", {**learn, "next": 1, "allowed": []}, "allowed"),
        ("learn", {**learn, "next": 1, "allowed": [0, 2]}, "allowed[1]"),
        ("learn", {**learn, "profile": "new"}, "profile"),
        ("choose", {"profile": "p", "state": 0, "explore": 1.5}, "explore"),
    ]:
        error = client.error(method, **params)
        assert error.code == -32602 and name in error.message, params
    (only,) = client.call("profile.list")["profiles"]
    assert only["updates"] == 0


def test_the_two_kinds_do_not_mix(client):
    fill(client, "custom", 1)
    client.train("remap")
    assert client.error("open", profile="custom").kind == "conflict"
    assert client.error("choose", profile="remap", state=0).kind == "conflict"
    assert client.error("profile.create", profile="remap", actions=2).kind == "exists"


def test_a_truncation_is_logged_and_can_be_undone_after_a_kill(daemon, client):
    def values():
        return [entry["q"] for entry in client.profile("p")["entries"]]

    fill(client, "p", 50)
    before = values()
    assert client.error("profile.restore", profile="p").kind == "conflict"
    wild = {"state": 2**53, "action": 0, "cost": 1e300, "next": None}
    assert client.call("learn", profile="p", **wild)["truncated"]
    client.call("sync")
    assert "profile 'p'" in daemon.log() and "truncated" in daemon.log()
    for expected in ([0] * 50, before):
        daemon.kill()
        client = daemon.start().connect()
        assert values() == expected
        if expected != before:
            client.call("profile.restore", profile="p")


def test_entries_get_error_bars_once_they_are_well_visited(client):
    fill(client, "p", 1)
    step = {"profile": "p", "state": 1, "action": 0, "next": None}
    client.call_many("learn", ({**step, "cost": n % 3} for n in range(2000)))
    rare, frequent = client.profile("p")["entries"]
    assert rare["error"] is None
    assert abs(frequent["q"] - 1) < frequent["error"] < 0.5


def test_pages_cover_a_table_once_and_in_the_same_order_after_a_restart(daemon, client):
    fill(client, "p", 1234)
    before = client.profile("p")
    assert [entry["state"] for entry in before["entries"]] == [2**53 - n for n in range(1234)]
    assert daemon.restart().connect().profile("p", limit=617) == before


def test_names_are_only_text(daemon, client):
    names = ["'; DROP TABLE profiles; --", "../../x", "%s%n", '<b>"\\', "é流😀", "a", "A", "1:a"]
    for name in names + ["é" * 127]:
        client.train(name, steps=1, label=name)
    client = daemon.restart().connect()
    listed = client.collect("profile.list", "profiles", limit=2)
    assert [row["profile"] for row in listed] == sorted(names + ["é" * 127], key=str.encode)
    assert all(job["label"] == job["profile"] for job in client.call("job.list")["jobs"])


def test_profiles_that_leave_memory_come_back_whole(client):
    names = [f"p{n}" for n in range(2500)]
    client.call_many("profile.create", ({"profile": name, "actions": 1} for name in names))
    step = {"state": 0, "action": 0, "cost": 1, "next": None}
    for _ in range(2):
        client.call_many("learn", ({"profile": name, **step} for name in names))
        client.call("sync")
    assert [row["updates"] for row in client.collect("profile.list", "profiles")] == [2] * 2500


def test_jobs_outlive_the_deletion_of_their_profile_and_do_not_bring_it_back(daemon, client):
    client.train("p")
    job = client.call("open", profile="p")["job"]
    client.drift(job, 100)
    daemon.connect().call("profile.delete", profile="p")
    assert any(client.drift(job, 100))
    assert client.error("profile.get", profile="p").kind == "not_found"
    fill(client, "p", 3)
    assert client.call("close", job=job)["steps"] == 200
    client = daemon.restart().connect()
    assert client.profile("p")["updates"] == 3
    assert client.call("job.list")["jobs"] == []
    status = client.call("status")
    assert (status["profiles"], status["pairs"]) == (1, 3)


@pytest.mark.parametrize("change", ["reset", "import"])
def test_jobs_learn_on_into_a_table_that_is_swapped_under_them(daemon, client, change):
    client.train("small", steps=30)
    job = client.call("open", profile="p")["job"]
    client.drift(job, 500)
    if change == "reset":
        client.call("profile.reset", profile="p")
    else:
        stage(client, "p", *export(client, "small"))
        client.call("import.commit", replace=True)
    swapped = client.profile("p")
    assert swapped["entries"] == ([] if change == "reset" else client.profile("small")["entries"])
    client.drift(job, 100)
    client.call("close", job=job)
    profile = client.profile("p")
    assert profile["updates"] > swapped["updates"]
    assert daemon.restart().connect().profile("p") == profile


def test_export_and_import_are_exact(client, make_daemon):
    client.train("remap", steps=500)
    fill(client, "custom", 1500)
    client.call("learn", profile="custom", state=0, action=0, cost=1e300, next=None)
    client.call("learn", profile="custom", state=2**53, action=0, cost=0.1, next=None)
    other = make_daemon().start()
    target = other.connect()
    for name in ("remap", "custom"):
        stage(target, name, *export(client, name))
    assert target.call("import.commit") == {"profiles": 2}
    other.kill()
    target = other.start().connect()
    for name in ("remap", "custom"):
        assert export(target, name) == export(client, name)
        assert target.profile(name) == client.profile(name)
    assert target.call("profile.restore", profile="custom")["sigma"] == 1


def test_an_export_of_version_0_1_imports_whole(daemon, client):
    flow, grid = json.loads((TOP / "tests/daemon/format-1-export.json").read_text())
    client.call("import.add", **{**flow, "rows": flow["rows"][1:]})
    assert "rows" in client.error("import.commit").message
    client.call_many("import.add", [flow, grid])
    client.call("import.commit")
    client = daemon.restart().connect()
    assert export(client, "grid") == (grid["header"], grid["rows"])
    upgraded = client.profile("flow")
    for name in ("runs", "updates", "sigma", "created", "used"):
        assert upgraded[name] == flow["header"][name]
    assert upgraded["encoding"] > flow["header"]["encoding"] and upgraded["entries"] == []
    assert any(upgraded["memory"].values())
    assert client.train("flow")["remaps"] > 0


@pytest.mark.parametrize("cure", ["reset", "import"])
def test_a_profile_of_a_later_encoding_can_be_exported_and_replaced(daemon, client, cure):
    client.train("p")
    header, rows = export(client, "p")
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        database.execute("""UPDATE profiles SET encoding = 999, memory = '{"later":1.5}'""")
    client = daemon.start().connect()
    assert export(client, "p") == ({**header, "encoding": 999, "memory": {"later": 1.5}}, rows)
    if cure == "reset":
        client.call("profile.reset", profile="p")
    else:
        stage(client, "p", header, rows)
        client.call("import.commit", replace=True)
    assert client.train("p")["remaps"] > 0
    assert len(daemon.restart().connect().call("job.list")["jobs"]) == 2


def test_an_export_is_one_snapshot(daemon, client):
    fill(client, "p", 1200)
    expected = export(client, "p")[1]
    pages = client.pages("profile.export", profile="p")
    first = next(pages)
    assert client.error("profile.export", profile="p", cursor=1).kind == "parameter"
    assert client.error("backup", cursor=first["cursor"]).kind == "parameter"
    daemon.connect().call("profile.delete", profile="p")
    assert first["rows"] + [row for page in pages for row in page["rows"]] == expected


SPOILERS = {
    "rows missing": lambda header, rows: rows.pop(),
    "a row too many": lambda header, rows: header.update(pairs=2),
    "a pair twice": lambda header, rows: rows.__setitem__(1, rows[0]),
    "a short row": lambda header, rows: rows[1].pop(),
    "a bad action": lambda header, rows: rows[1].__setitem__(1, 2),
    "text for a number": lambda header, rows: rows[1].__setitem__(4, "1"),
    "a newer format": lambda header, rows: header.update(format=2),
    "an unknown encoding": lambda header, rows: header.update(encoding=999),
    "an unknown member": lambda header, rows: header.update(colour=1),
    "other columns": lambda header, rows: header["columns"].reverse(),
    "bad parameters": lambda header, rows: header["parameters"].update(discount=2),
    "a bad epoch": lambda header, rows: header.update(epoch=0),
}


def test_an_import_is_all_or_nothing_even_when_its_errors_go_unread(client):
    fill(client, "p", 3)
    good = export(client, "p")
    for name, spoil in SPOILERS.items():
        header, rows = copy.deepcopy(good)
        spoil(header, rows)
        client.send(
            request("import.add", id=None, profile="a", header=good[0], rows=good[1]),
            request("import.add", id=None, profile="b", header=header, rows=rows),
            request("import.add", id=None, profile="c", header=good[0], rows=good[1]),
        )
        assert client.error("import.commit").code == -32602, name
    stage(client, "a", *good)
    stage(client, "p", *good)
    assert client.error("import.commit").kind == "exists"
    stage(client, "a", *good)
    client.call("import.abort")
    assert client.call("import.commit") == {"profiles": 0}
    stage(client, "a", *good)
    assert client.error("import.commit", colour=1).kind == "parameter"
    assert client.call("import.commit") == {"profiles": 1}
    client.call("profile.delete", profile="a")
    stage(client, "left at the end", *good)
    status = client.call("status")
    assert (status["profiles"], status["pairs"]) == (1, 3)
