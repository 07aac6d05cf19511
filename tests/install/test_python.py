"""The installed Python module, in programs of its own, with and without mpi4py."""

import ast
import importlib.util
import re
import shutil
import textwrap

import pytest

from harness import TOP, wait_for
from library_harness import needs_mpi

needs_mpi4py = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="needs mpi4py")

PREAMBLE = """
import qremap
def show(*values):
    print(repr(values) + "\\n", end="", flush=True)
def raised(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
"""
WITH_MPI = "from mpi4py import MPI\ncomm = MPI.COMM_WORLD\n"


def run_python(installed, code, *options, ranks=None, **variables):
    program = installed.folder / "program.py"
    program.write_text(PREAMBLE + (WITH_MPI if ranks else "") + textwrap.dedent(code))
    return installed.python(*options, program, ranks=ranks, **variables)


def shown(installed, code, **options):
    """The values of each show(), sorted."""
    done = run_python(installed, code, **options)
    assert done.returncode == 0, done.stderr
    return sorted(map(ast.literal_eval, done.stdout.splitlines()))


def jobs(daemon):
    return daemon.connect().collect("job.list", "jobs")


DRIFT = """
    remaps = age = 0
    with qremap.open("drift", unit="seconds", every=1, remap_cost=0.5, steps=100) as job:
        for _ in range(100):
            age += 1
            job.set_elapsed(1 + age / 20)
            if job.step(1 + age / 20, 1):
                job.set_elapsed(0.5)
                job.remapped()
                remaps, age = remaps + 1, 0
        source = job.source.name
    show(remaps, source, job.source.name, job.step(2, 1))
"""


def test_a_job_is_advised_and_closed(installed, daemon):
    ((remaps, *rest),) = shown(installed, DRIFT, daemon=daemon)
    assert remaps > 5 and rest == ["DAEMON", "OFF", False]
    (job,) = jobs(daemon)
    assert (job["profile"], job["state"], job["steps"]) == ("drift", "closed", 100)
    assert (job["remaps"], job["remap_time"]) == (remaps, pytest.approx(remaps / 2))


def test_without_a_daemon_the_library_advises(installed):
    ((remaps, source, *_),) = shown(installed, DRIFT)
    assert remaps > 5 and source == "LOCAL"


def test_the_environment_chooses_a_rival_rule(installed, daemon):
    assert shown(installed, DRIFT, daemon=daemon, QREMAP_RULE="every:30")[0][0] == 3


@pytest.mark.parametrize("ending", ["", "del job", "with job: raise SystemExit"])
def test_a_job_closes_however_the_program_ends(ending, installed, daemon):
    shown(installed, f"job = qremap.open('left')\njob.step()\n{ending}", daemon=daemon)
    assert [(job["state"], job["steps"]) for job in jobs(daemon)] == [("closed", 1)]


# The same calls for both kinds of job: `loads(greatest)` gives the arguments for a mean of 1.
REGRIDS = """
    import time
    with job:
        for _ in range(5):
            job.set_elapsed(2)
            job.set_steps(2)
            job.step_only(*loads(1))
        job.end_step(seconds=3, steps=3, can_remap=False)
        soon_over = job.ask(*loads(1.5), steps_to_next=1, remap_cost=20)
        lasting = job.ask(*loads(1.5), steps_to_next=1000, remap_cost=20)
        job.set_elapsed(0.1)
        useless = job.ask_plan(1.5)
        with job.paused():
            time.sleep(0.3)
        job.step_only(*loads(1))
    show(soon_over, lasting, useless)
"""
PLAIN = """
    job = qremap.open("solver", every=1)
    loads = lambda greatest: (greatest, 1)
"""
COLLECTIVE = """
    job = qremap.open("solver", comm, every=1)
    loads = lambda greatest: [greatest if comm.rank else 2 - greatest]
"""


@pytest.mark.parametrize(
    "opening, ranks",
    [(PLAIN, None), pytest.param(COLLECTIVE, 2, marks=needs_mpi4py)],
    ids=["", "mpi"],
)
def test_regrids_plans_and_pauses(opening, ranks, installed, daemon):
    advice = shown(installed, opening + REGRIDS, ranks=ranks, daemon=daemon)
    assert advice == [(False, True, False)] * (ranks or 1)
    (job,) = jobs(daemon)
    assert job["steps"] == 14 and 13 <= job["step_time"] < 13.3


@pytest.mark.parametrize(
    "loads",
    [
        "[1 + d, 1 - d]",
        "iter((1 + d, 1 - d))",
        "array([1 + d, 9, 1 - d])[::2]",
        "array([1 + d, 1 - d], 'f')",
    ],
)
def test_weights_favour_the_worker_whose_load_grows(loads, installed, daemon):
    pytest.importorskip("numpy")
    code = f"""
        from numpy import array
        with qremap.open("solver", every=1) as job:
            for _ in range(6):
                for d in (age / 100 for age in range(20)):
                    job.set_elapsed(1 + d)
                    job.step_loads({loads})
                weights = job.weights()
                job.set_elapsed(1)
                job.remapped()
        show(*weights)
    """
    ((growing, shrinking),) = shown(installed, code, daemon=daemon)
    assert 0 < shrinking < 1 < growing


@needs_mpi4py
def test_each_rank_gets_its_weight(installed, daemon):
    code = """
        with qremap.open("solver", comm, every=1) as job:
            for _ in range(6):
                for d in (age / 100 for age in range(20)):
                    job.set_elapsed(1 + d)
                    job.step(1 - d if comm.rank else 1 + d)
                weight = job.weight()
                job.set_elapsed(1)
                job.remapped()
            show(comm.rank, weight, 0 < job.elapsed() < 60)
    """
    (_, growing, timed), (_, shrinking, _) = shown(installed, code, ranks=2, daemon=daemon)
    assert 0 < shrinking < 1 < growing and timed


# A cell costs 4 ms and a particle 1 ms. `give` and `weigh` suit the kind of job.
COSTS = """
    before = weigh()
    for cycle in range(20):
        rows = [[100 + (37 * cycle + 61 * r) % 100, 100 + (151 * cycle + 293 * r) % 400]
                for r in range(2)]
        for _ in range(10):
            give([4e-3 * cells + 1e-3 * particles for cells, particles in rows], rows)
        after = weigh()
        job.remapped()
    cell, particle = after if isinstance(job, qremap.MpiJob) else after[1]
    show(before.learned, after.learned, cell / particle)
"""
ROWS = """
    from numpy import array, asfortranarray
    job = qremap.open("costs", kinds=["cells", "particles"], every=1, most=%s)
    give = lambda loads, rows: job.end_step(loads, %s, seconds=1.5)
    weigh = lambda: job.item_weights(2)
"""
RANKS = """
    job = qremap.open("costs", comm, kinds=["cells", "particles"], every=1)
    give = lambda loads, rows: job.end_step(loads[comm.rank], rows[comm.rank], seconds=1.5)
    weigh = job.item_weights
"""
LEARNED = (False, True, pytest.approx(4, rel=0.05))


@pytest.mark.parametrize("rows", ["rows", "array(rows)", "asfortranarray(rows, float)"])
def test_the_costs_of_items_are_learned(rows, installed, daemon):
    pytest.importorskip("numpy")
    assert shown(installed, ROWS % (None, rows) + COSTS, daemon=daemon) == [LEARNED]


@needs_mpi4py
def test_each_rank_gets_the_costs_of_items(installed, daemon):
    assert shown(installed, RANKS + COSTS, ranks=2, daemon=daemon) == [LEARNED] * 2


def test_too_little_room_is_said_once(installed, daemon):
    pytest.importorskip("numpy")
    done = run_python(installed, ROWS % ({"particles": 50}, "rows") + COSTS, daemon=daemon)
    assert (done.returncode, done.stderr.count("more than `most`")) == (0, 1), done.stderr


def test_bad_arguments_raise_and_are_not_cut_to_fit(installed):
    code = """
        import copy
        job = qremap.open("solver")
        show(
            raised(qremap.open, "a\\0b"),
            raised(qremap.open, "solver", unit="ms"),
            raised(qremap.open, "solver", steps=2**32),
            raised(job.ask, steps_to_next=2**32),
            raised(job.step, "1", 1),
            raised(job.step_loads, [[1, 2]]),
            raised(copy.copy, job),
            raised(qremap.open, "solver", kinds=list("abcdefghi")),
            raised(qremap.open, "solver", kinds=["a,b"]),
            raised(qremap.open, "solver", kinds=["cells"], most={"cell": 1}),
            raised(job.end_step, [1], [[1]]),
            raised(qremap.open("solver", kinds="a,b").end_step, [1, 1], [[1, 2]]),
        )
    """
    causes = ["NUL", "'ms'", "Overflow", "Overflow", "TypeError", "TypeError", "copied"]
    causes += ["at most 8", "commas", "'cell'", "1 counts were given for 0 kinds", "rows"]
    assert all(cause in error for cause, error in zip(causes, *shown(installed, code), strict=True))


def test_a_learner(installed, daemon):
    code = """
        with qremap.Learner("own", 3, {"discount": 0.5}) as learner:
            for action, cost in enumerate([3, 1, 2]):
                learner.learn(2**40, action, cost, None)
            learner.learn(0, 0, 1, 2**40, allowed=[0])
            choices = learner.choose(2**40), learner.choose(2**40, [0, 2])
            refused = raised(learner.choose, 0, [7]), raised(learner.choose, 0, [])
        show(choices, refused, raised(learner.choose, 0))
    """
    ((choices, refused, closed),) = shown(installed, code, daemon=daemon)
    assert choices == (1, 2) and "closed" in closed
    assert all(error.startswith("LearnerError") and "allowed" in error for error in refused)
    table = {(e["state"], e["action"]): e["q"] for e in daemon.connect().profile("own")["entries"]}
    assert table[0, 0] == pytest.approx(1 + 0.5 * 3)


@needs_mpi4py
def test_the_example_runs(installed, daemon):
    done = run_python(
        installed, (TOP / "examples/python/solver.py").read_text(), ranks=2, daemon=daemon
    )
    (job,) = jobs(daemon)
    assert re.findall(r"(\d+) remaps", done.stdout) == [str(job["remaps"])] * 2
    assert (job["state"], job["ranks"], job["steps"]) == ("closed", 2, 200) and job["remaps"] > 0


@needs_mpi4py
def test_an_exception_on_one_rank_does_not_hang_the_job(installed, daemon):
    code = """
        with qremap.open("solver", comm) as job:
            job.step(1)
            1 / comm.rank
            comm.Barrier()
    """
    done = run_python(installed, code, "-m", "mpi4py", ranks=2, daemon=daemon)
    assert done.returncode != 0 and "ZeroDivisionError" in done.stderr
    wait_for(lambda: jobs(daemon)[0]["state"] == "closed")


@needs_mpi4py
@pytest.mark.parametrize("failing", [0, 1, "comm.rank"])
@pytest.mark.parametrize("then", ["comm.Barrier()", "pass"])
def test_a_caught_exception_leaves_no_rank_waiting(failing, then, installed, daemon):
    code = f"""
        try:
            with qremap.open("solver", comm) as job:
                for step in range(5):
                    job.end_step(1)
                1 / (comm.rank - {failing})
        except ZeroDivisionError:
            pass
        {then}
    """
    done = run_python(installed, code, ranks=2, daemon=daemon)
    assert (done.returncode, done.stderr) == (0, "")
    assert [job["state"] for job in jobs(daemon)] == ["closed"]


@needs_mpi4py
@pytest.mark.parametrize(
    "ending",
    [
        "with job: comm.rank and sys.exit()",
        "cycle = Solver(job); del job, cycle; comm.rank and gc.collect(); comm.Barrier()",
        "MPI.Finalize(); job.close()",
    ],
)
def test_ranks_may_end_in_different_ways(ending, installed, daemon):
    code = f"""
        import gc, sys
        class Solver:
            def __init__(self, job): self.job, self.itself = job, self
            def __del__(self): self.job.close()
        job = qremap.open("solver", comm)
        job.end_step(1)
        {ending}
    """
    shown(installed, code, ranks=2, daemon=daemon)
    assert [(job["state"], job["steps"]) for job in jobs(daemon)] == [("closed", 1)]


@needs_mpi4py
def test_the_build_for_the_other_mpi_warns_and_advises_nothing(installed, installed_mpich):
    code = """
        for each in comm, comm.Dup():
            with qremap.open("solver", each, kinds=["cells"]) as job:
                show(job.end_step(1, [5]), job.item_weights(), job.source.name)
    """
    module = installed_mpich.environment()["PYTHONPATH"]
    done = run_python(installed, code, ranks=2, PYTHONPATH=module)
    assert (done.returncode, done.stdout) == (0, "(False, [1.0], 'OFF')\n" * 4), done.stderr
    assert "same MPI" in done.stderr


@needs_mpi
def test_every_call_in_the_headers_is_bound_with_its_own_types(installed):
    """ctypes cannot check a signature against the header."""
    code = """
        from qremap import _c
        for prefix, table in ("qremap_", _c.PLAIN), ("qremap_mpi_", _c.MPI):
            for name, types in table.items():
                codes = ("P" if t is _c.OPTIONS else getattr(t, "_type_", "v") for t in types)
                show(prefix + name, "".join(codes))
    """
    codes = {"void": "v", "double": "d", "int64_t": "l", "int": "i", "enum": "i", "MPI_Comm": "?"}
    declared = {}
    for header in installed.prefix.glob("include/qremap/*.h"):
        pattern = r"(?m)^(\w[\w *]*?)(qremap_\w+)\(([^)]*)\);"
        for result, name, arguments in re.findall(pattern, header.read_text()):
            types = [result, *(arguments.split(",") if arguments != "void" else [])]
            declared[name] = "".join("P" if "*" in t else codes[t.split()[0]] for t in types)
    bound = {name: types.replace("z", "P") for name, types in shown(installed, code)}
    # The first takes a communicator of C, and the others are shorthands.
    for name in "mpi_open mpi_step mpi_step_only step_loads report_step report_remap".split():
        del declared["qremap_" + name]
    assert bound == declared


def test_a_type_checker_sees_the_module(installed):
    if not shutil.which("mypy"):
        pytest.skip("needs mypy")
    (installed.folder / "program.py").write_text("import qremap\nqremap.open('a').weight()\n")
    assert '"Job" has no attribute "weight"' in installed.run("mypy", "program.py").stdout
