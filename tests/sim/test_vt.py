"""qremap-sim replay reads the JSON of DARMA's vt."""

import json
import random

import pytest
from sim_harness import CLEAN_LOADS, compress, loads, refusal, sim_json, write_files


def task(number, node, time, **entity):
    entity = {"id": number, "home": node, "migratable": True, "type": "object", **entity}
    return {"entity": entity, "node": node, "resource": "cpu", "time": time}


def rank_file(node, *times, **members):
    """Each of `times` is a phase, as a map from an object's id to its seconds."""
    phases = [
        {"communications": [], "id": step, "tasks": [task(n, node, s) for n, s in seconds.items()]}
        for step, seconds in enumerate(times)
    ]
    return {"phases": phases, "type": "LBDatafile", **members}


FILES = [rank_file(0, {1: 1.5, 2: 0.5}, {1: 2.5, 2: 0.25}), rank_file(1, {3: 1}, {3: 0.25})]


def write(folder, *files):
    return write_files(folder, *map(json.dumps, files))


@pytest.mark.parametrize(
    "save",
    [
        lambda file: json.dumps(file, separators=(",", ":")).encode(),
        lambda file: json.dumps(file, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda file: json.dumps({"a": 1, "b": None, "c": "]}", **file, "d": 2.5}).encode(),
        lambda file: json.dumps(file).replace('{"id"', '{"seq_id"').encode(),
        lambda file: compress(json.dumps(file).encode()),
    ],
)
def test_files_plain_and_compressed_in_any_order(save, tmp_path):
    paths = [tmp_path / f"data.{rank}.json" for rank in range(2)]
    for path, file in zip(paths, FILES):
        path.write_bytes(save(file))
    assert loads(*paths) == loads(*reversed(paths)) == CLEAN_LOADS


@pytest.mark.parametrize("pack", [bytes, compress])
def test_a_file_of_many_blocks(pack, tmp_path):
    rng = random.Random(1)
    times = [{n: rng.randrange(10**12) for n in range(rng.randrange(2, 9))} for _ in range(8000)]
    (tmp_path / "data").write_bytes(pack(json.dumps(rank_file(0, *times)).encode()))
    assert [step[1] for step in loads(tmp_path / "data")] == [sum(t.values()) for t in times]


def test_a_rank_without_tasks_counts(tmp_path):
    idle = {"phases": [{"id": 0}, {"id": 1, "tasks": []}]}
    assert loads(*write(tmp_path, *FILES, idle))[0] == (0, 2, 1)
    assert loads(*write(tmp_path, idle, FILES[1]))[0] == (0, 1, 0.5)


def test_a_rank_without_a_file_is_missed(tmp_path):
    paths = write(tmp_path, FILES[1])
    assert "give the file of every rank" in refusal(*paths)
    assert loads(*paths, "--ranks", 2)[0] == (0, 1, 0.5)


def test_ids_that_look_alike_are_told_apart():
    tasks = [task(2**60, 0, 1), task(2**60 + 1, 0, 1), task(5, 1, 1, collection_id=1)]
    tasks += [task(5, 1, 1, collection_id=2), *(task(0, n, 1, migratable=False) for n in (0, 1))]
    trace = sim_json("replay", "-", input=json.dumps({"phases": [{"id": 0, "tasks": tasks}]}))[
        "trace"
    ]
    assert (trace["objects"], trace["unmovable_objects"]) == (6, 2)


def identical(**phases):
    return {"phases": {"identical_to_previous": phases}}


def test_phases_that_are_identical_to_the_previous_one(tmp_path):
    sparse = rank_file(0, {1: 4}, {1: 6}, metadata=identical(list=[1], range=[[2, 5]]))
    sparse["phases"][1]["id"] = 4
    full = rank_file(1, *[{2: 2}] * 7)
    assert [step[1] for step in loads(*write(tmp_path, sparse, full))] == [4, 4, 4, 4, 6, 6, 2]


def one_task(**changes):
    return json.dumps({"phases": [{"id": 7, "tasks": [{**task(1, 0, 1), **changes}]}]}, indent=0)


@pytest.mark.parametrize(
    "text, message",
    [
        (one_task(time=-1), ':3: phase 7, task 1: "time" must be'),
        (one_task(time="1"), '"time" must be'),
        (one_task(node=0.5), '"node" must be'),
        (one_task(entity={}), '"entity" needs'),
        (one_task(entity={"id": 1, "migratable": 0}), '"migratable" must be'),
        (one_task().replace('"id": 7', '"id": -7'), "a phase needs a whole number"),
        (one_task().replace('"cpu"', "cpu"), ":14: not valid JSON"),
        (one_task()[:-1], "cut short"),
        (one_task() + one_task(), "more follows the end"),
        ('{"phases": [{"id": 0, "tasks": 3}]}', '"tasks" must be an array'),
        ('{"phases": [], 3: 4}', "expected '\"'"),
        ('{"type": "LBStatsfile", "phases": [{"id": 0}]}', "its type is 'LBStatsfile'"),
        ('{"steps": []}', 'no array "phases"'),
        (json.dumps(rank_file(0, {1: 1}, metadata=identical(list=[0]))), "follow one with data"),
        (json.dumps(rank_file(0, {1: 1}, metadata=identical(range=[[1, 2**50]]))), "at most"),
    ],
    ids=lambda value: repr(value[-12:]),
)
def test_malformed_input_names_the_cause(text, message):
    assert message in refusal("-", input=text)
