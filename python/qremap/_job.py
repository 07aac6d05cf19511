"""A job, with or without MPI: see qremap(3) and qremap_mpi(3)."""

from __future__ import annotations

import contextlib
import ctypes
import enum
import struct
import warnings
from typing import Iterable, Iterator, Literal, Mapping, Sequence, TypeVar, overload

from . import _c
from ._handle import PATIENCE, Owner
from ._vote import Communicator, Vote

Self = TypeVar("Self", bound="BaseJob")
Item = TypeVar("Item")
Unit = Literal["work", "seconds"]
UNITS = ("work", "seconds")
# Follows a rank's counts, since the library reads as many as rank 0 has kinds.
NO_COUNTS = _c.vector("d", [_c.UNKNOWN] * _c.MAX_KINDS).tobytes()


class Source(enum.Enum):
    """Who gave the latest advice."""

    OFF = 0
    LOCAL = 1
    DAEMON = 2


class Weights(list[Item]):
    """Weights of items. All are 1 unless `learned` is true."""

    def __init__(self, weights: Iterable[Item], learned: bool) -> None:
        super().__init__(weights)
        self.learned = learned


def known(value: float | None) -> float:
    return _c.UNKNOWN if value is None else value


def known_steps(steps: int | None) -> int:
    return _c.UNKNOWN if steps is None else _c.integer(steps)


class BaseJob(Owner):
    """What is alike with and without MPI. A step, plan or remap began when the last call ended."""

    _library: ctypes.CDLL

    def ask_plan(self, planned_load: float) -> bool:
        """Ends the working out of a mapping, under which the greatest load is `planned_load`.

        Returns whether to adopt it.
        """
        return bool(self._handle.call(self._library.ask_plan, planned_load))

    def remapped(self) -> None:
        """Ends a remap, advised or not."""
        self._handle.call(self._library.remapped)

    def set_elapsed(self, seconds: float) -> None:
        """Gives the time of the step, plan or remap that the next call ends. Local."""
        self._handle.call(self._library.set_elapsed, seconds)

    def set_steps(self, count: int) -> None:
        """Shorthand: gives `steps` for the next call that ends a step."""
        self._handle.call(self._library.set_steps, _c.integer(count))

    def pause(self) -> None:
        """Begins time that is to be left out. Local."""
        self._handle.call(self._library.pause)

    def resume(self) -> None:
        """Leaves out the time since the previous call. Local."""
        self._handle.call(self._library.resume)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves out the time of a block, such as that of output. Local."""
        self.pause()
        try:
            yield
        finally:
            self.resume()

    @property
    def source(self) -> Source:
        return Source(self._handle.call(self._library.source))

    def close(self) -> bool:
        """Returns whether the daemon confirmed that what it learned is on disk."""
        return self._handle.close(self._library.close)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        self.close()


class Job(BaseJob):
    """For a process that knows the loads of all its workers. Made by `open`."""

    _library = _c.plain

    def __init__(self, profile: bytes, options: _c.Options, kinds: int) -> None:
        super().__init__(self._library.open(profile, options), self._library.close)
        self._kinds, self._workers = kinds, 0

    def end_step(
        self,
        loads: Iterable[float] = (),
        counts: Iterable[Iterable[float]] | None = None,
        *,
        seconds: float | None = None,
        steps: int | None = None,
        can_remap: bool = True,
    ) -> bool:
        """Ends a step, given each worker's load and row of counts. Returns whether to remap."""
        values = _c.vector("d", loads)
        address, workers = values.buffer_info()
        rows = None if counts is None else _c.rows_of_counts(counts, self._kinds)
        if rows is not None and len(rows) != workers * self._kinds:
            raise ValueError(f"{workers} loads need as many rows of counts")
        self._workers = workers
        arguments = address, rows.buffer_info()[0] if rows else None, workers
        options = _c.step_options(seconds, steps, can_remap)
        return bool(self._handle.call(self._library.end_step, *arguments, options))

    def item_weights(self, workers: int | None = None) -> Weights[list[float]]:
        """For the coming remap, the weight of one item of each kind on each worker.

        `workers` is needed only before the first step.
        """
        count, kinds = self._workers if workers is None else _c.integer(workers), self._kinds
        weights = _c.vector("d", [1.0]) * (count * kinds)
        learned = self._handle.call(self._library.item_weights, weights.buffer_info()[0], count)
        rows = (weights[w * kinds : (w + 1) * kinds].tolist() for w in range(count))
        return Weights(rows, bool(learned))

    def step(self, max_load: float | None = None, mean_load: float | None = None) -> bool:
        """Shorthand for `end_step` with only the greatest and the mean load."""
        return bool(self._handle.call(self._library.step, known(max_load), known(mean_load)))

    def step_only(self, max_load: float | None = None, mean_load: float | None = None) -> None:
        """`step` where no remap can follow."""
        self._handle.call(self._library.step_only, known(max_load), known(mean_load))

    def step_loads(self, loads: Iterable[float], *, can_remap: bool = True) -> bool:
        """Shorthand for `end_step` without counts."""
        return self.end_step(loads, can_remap=can_remap)

    def ask(
        self,
        max_load: float | None = None,
        mean_load: float | None = None,
        *,
        steps_to_next: int | None = None,
        remap_cost: float | None = None,
    ) -> bool:
        """Whether to remap now, given the loads that the coming steps will have without it."""
        loads, steps = (known(max_load), known(mean_load)), known_steps(steps_to_next)
        return bool(self._handle.call(self._library.ask, *loads, steps, known(remap_cost)))

    def weights(self) -> list[float]:
        """For the coming remap, a factor on the work of each worker of the latest `end_step`."""
        weights = _c.vector("d", [1.0]) * self._workers
        self._handle.call(self._library.weights, *weights.buffer_info())
        return weights.tolist()


class MpiJob(BaseJob):
    """For the ranks of a communicator. Made by `open`. Calls are collective unless marked local."""

    def __init__(self, profile: bytes, options: _c.Options, kinds: int, comm: Communicator) -> None:
        self._library, self._kinds = _c.mpi(), kinds
        self._pack_counts = struct.Struct(f"{kinds}d").pack
        handle = None
        if _c.shares_mpi_with_mpi4py():
            handle = self._library.open_fortran(comm.py2f(), profile, options)
        super().__init__(handle, self._library.close_local)
        if handle is None:
            warnings.warn(
                "qremap will advise no remap: it needs an intracommunicator,"
                " from an mpi4py that was built with the same MPI as libqremap-mpi",
                RuntimeWarning,
                stacklevel=3,
            )
        else:
            self._vote = Vote(comm)

    def end_step(
        self,
        load: float | None = None,
        counts: Iterable[float] | None = None,
        *,
        seconds: float | None = None,
        steps: int | None = None,
        can_remap: bool = True,
    ) -> bool:
        """Ends a step, given this rank's load and count of each kind. Returns whether to remap."""
        row = None
        if counts is not None:
            try:
                row = self._pack_counts(*counts) + NO_COUNTS
            except struct.error:
                raise ValueError(
                    f"counts must be a number for each of {self._kinds} kinds"
                ) from None
        options = _c.step_options(seconds, steps, can_remap)
        return bool(self._handle.call(self._library.end_step, known(load), row, options))

    def item_weights(self) -> Weights[float]:
        """For the coming remap, the weight of one item of each kind on this rank."""
        weights = _c.vector("d", [1.0] * _c.MAX_KINDS)
        learned = self._handle.call(self._library.item_weights, weights.buffer_info()[0])
        return Weights(weights[: self._kinds], bool(learned))

    def step(self, load: float | None = None) -> bool:
        """Shorthand for `end_step` without counts."""
        return self.end_step(load)

    def step_only(self, load: float | None = None) -> None:
        """`step` where no remap can follow."""
        self.end_step(load, can_remap=False)

    def ask(
        self,
        load: float | None = None,
        *,
        steps_to_next: int | None = None,
        remap_cost: float | None = None,
    ) -> bool:
        """Whether to remap now, given this rank's load in the coming steps without it."""
        steps = known_steps(steps_to_next)
        return bool(self._handle.call(self._library.ask, known(load), steps, known(remap_cost)))

    def weight(self) -> float:
        """For the coming remap, a factor on all the work that this rank holds."""
        return float(self._handle.call(self._library.weight))

    def elapsed(self) -> float:
        """Seconds since this rank's step began. Local."""
        return float(self._handle.call(self._library.elapsed))

    def _close(self, address: int, has_failed: bool = False) -> int:
        """A failure may be one rank's alone, and a collective call would then hang."""
        together = self._vote.all_can_close(has_failed)
        return int((self._library.close if together else self._library.close_local)(address))

    def close(self) -> bool:
        """Returns whether the daemon confirmed that what it learned is on disk."""
        return self._handle.close(self._close)

    def __exit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        if exception is None or (isinstance(exception, SystemExit) and not exception.code):
            self.close()
        else:
            self._handle.close(lambda address: self._close(address, has_failed=True), PATIENCE)


@overload
def open(
    profile: str,
    comm: None = None,
    *,
    kinds: Sequence[str] = ...,
    most: Mapping[str, float] | None = ...,
    unit: Unit = ...,
    steps: int | None = ...,
    remap_cost: float | None = ...,
    every: int | None = ...,
    socket: _c.Address | None = ...,
    timeout: float | None = ...,
) -> Job:
    ...


@overload
def open(
    profile: str,
    comm: Communicator,
    *,
    kinds: Sequence[str] = ...,
    most: Mapping[str, float] | None = ...,
    unit: Unit = ...,
    steps: int | None = ...,
    remap_cost: float | None = ...,
    every: int | None = ...,
    socket: _c.Address | None = ...,
    timeout: float | None = ...,
) -> MpiJob:
    ...


def open(
    profile: str,
    comm: Communicator | None = None,
    *,
    kinds: Sequence[str] = (),
    most: Mapping[str, float] | None = None,
    unit: Unit = "work",
    steps: int | None = None,
    remap_cost: float | None = None,
    every: int | None = None,
    socket: _c.Address | None = None,
    timeout: float | None = None,
) -> Job | MpiJob:
    """Begins a job, and its first step. `profile` names what is learned.

    With `comm` it is collective, and only rank 0's arguments and environment count.
    The other arguments are the members of struct qremap_options.
    """
    if unit not in UNITS:
        raise ValueError(f"unit must be 'work' or 'seconds', not {unit!r}")
    names, room = kinds.split(",") if isinstance(kinds, str) else list(kinds), dict(most or {})
    if len(names) > _c.MAX_KINDS or any("," in name for name in names):
        raise ValueError(f"kinds must be at most {_c.MAX_KINDS} names without commas: {kinds!r}")
    if strangers := room.keys() - names:
        raise ValueError(f"most names {strangers.pop()!r}, which is not one of the kinds")
    options = _c.options(
        socket,
        timeout,
        remap_cost=remap_cost or 0,
        unit=UNITS.index(unit),
        every=_c.integer(every or 0),
        steps=_c.integer(steps or 0),
        kinds=_c.text(",".join(names)) or None,
        most=(ctypes.c_double * len(names))(*(room.get(n, 0) for n in names)) if room else None,
    )
    name = _c.text(profile)
    if comm is None:
        return Job(name, options, len(names))
    return MpiJob(name, options, len(names), comm)
