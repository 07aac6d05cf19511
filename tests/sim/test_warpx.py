"""qremap-sim replay reads WarpX's LoadBalanceCosts table."""

import pytest
from sim_harness import CLEAN, CLEAN_LOADS, loads, lost_times, refusal, sim_json

OLDEST = "cost_box proc_box lev_box i_low_box j_low_box k_low_box".split()
CPU = [*OLDEST, "num_cells", "num_macro_particles"]
GPU = [*CPU, "particles_mem", "gpu_ID_box"]

# Each box is its cost, rank, level and corner.
STEPS = {
    0: [(1.5, 0, 0, 0, 0, 0), (0.5, 0, 0, -32, 0, 0), (1, 1, 1, 0, 0, 0)],
    1: [(2.5, 0, 0, 0, 0, 0), (0.25, 0, 0, -32, 0, 0), (0.25, 1, 1, 0, 0, 0)],
}


def table(steps, fields=CPU, separator=" ", finished=True):
    """Only a finished run has the header and the padding."""
    boxes = max(map(len, steps.values()))
    names = ["step()", "time(s)"]
    names += [f"{name}_{box}()" for box in range(boxes) for name in [*fields, "hostname_box"]]
    lines = [[f"{'' if i else '#'}[{i}]{name}" for i, name in enumerate(names)]] * finished
    for step, row in steps.items():
        cells = [str(step), f"{step * 1e-16:.14e}"]
        for box in row:
            cells += [f"{value:.14e}" for value in [*box, 1024, 77, 9, 0][: len(fields)]] + ["n01"]
        lines.append(cells + ["NaN"] * (len(names) - len(cells)) * finished)
    return "".join(separator.join(line) + "\n" for line in lines)


@pytest.mark.parametrize("fields", [OLDEST, CPU, GPU])
@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize("finished", [True, False])
def test_each_version_of_the_table(fields, separator, finished):
    assert loads("-", input=table(STEPS, fields, separator, finished)) == CLEAN_LOADS


@pytest.mark.parametrize("finished", [True, False])
def test_a_box_is_known_by_its_corner_and_keeps_its_first_rank(finished):
    steps = {1: [(1, 1, 0, 0, 0, 0), (2, 2, 0, 8, 0, 0)]}
    steps[2] = [(4, 1, 0, 0, 8, 0), (5, 1, 0, 8, 0, 0), (3, 0, 0, 0, 0, 0)]
    assert loads("-", input=table(steps, finished=finished)) == [(1, 2, 1), (2, 7, 4)]


def test_a_restart_appends_to_the_table():
    assert loads("-", input=table({0: STEPS[0]}) + table({1: STEPS[1]})) == CLEAN_LOADS


def test_the_curve_follows_morton_order():
    def row(work):
        return [(work(x, y), 0, 0, 8 * x, 8 * y, 0) for y in range(4) for x in range(4)]

    # Even over the quadrants of the grid, but not over its rows or columns.
    steps = {1: row(lambda x, y: 1), 2: row(lambda x, y: 4 * (x % 2) * (y % 2))}
    options = ("--mapper", "curve", "--ranks", 4, "--remap-cost", 1)
    assert lost_times(sim_json("replay", "-", *options, input=table(steps)))["best"] == 12 + 1


def timed(interval, stride, seconds):
    """Adds up the timers as WarpX does."""
    steps, costs = {}, [0, 0]
    for step in range(1, 121):
        kept = 0 if step % interval == 0 else 1 - 2 / interval
        costs = [kept * cost + seconds(step, box) for box, cost in enumerate(costs)]
        if step % stride == 0:
            steps[step] = [(cost, box, 0, 8 * box, 0, 0) for box, cost in enumerate(costs)]
    return table(steps)


@pytest.mark.parametrize("interval, stride", [(1, 1), (2, 1), (10, 1), (20, 7), (10, 30), (999, 1)])
def test_running_sums_become_single_steps(interval, stride):
    def seconds(step, box):
        return 1 + box * (1 + step % 3 * (stride == 1))

    read = loads("-", "--warpx-interval", interval, input=timed(interval, stride, seconds))
    steps = range(stride, 121, stride)
    assert read == [pytest.approx((t, seconds(t, 1), (1 + seconds(t, 1)) / 2)) for t in steps]


@pytest.mark.parametrize("interval, stride", [(10, 1), (40, 5), (100, 1), (999, 1)])
def test_running_sums_do_not_pass_for_single_steps(interval, stride):
    text = timed(interval, stride, lambda step, box: 1 + box + step % 3 / 50)
    message = refusal("-", input=text)
    assert "--warpx-interval" in message
    assert (f"it seems to be {interval})" in message) == (interval < 120)
    assert len(loads("-", "--warpx-interval", 0, input=text)) == 120 // stride


def test_the_interval_is_only_for_warpx():
    assert "no table of WarpX's" in refusal("-", "--warpx-interval", 10, input=CLEAN)


def test_work_that_grows_is_no_running_sum():
    assert len(loads("-", input=timed(1, 1, lambda step, box: 10 + step * box))) == 120


@pytest.mark.parametrize(
    "text, message",
    [
        (table(STEPS)[:-30], ":3: box 2 does not have its 9 fields"),
        (table({1: [(-1, 0, 0, 0, 0, 0)]}), ":2: 'cost_box' must be a number"),
        (table({1: [(1, 0.5, 0, 0, 0, 0)]}), ":2: 'proc_box' must be a whole number"),
        (table({1: [(1, 0, 0, 1e99, 0, 0)]}), ":2: a box's corner must be"),
        (table(STEPS) + table(STEPS), "already has a row for step 0"),
    ],
    ids=lambda value: repr(value[-12:]),
)
def test_malformed_input_names_the_place(text, message):
    assert message in refusal("-", input=text)
