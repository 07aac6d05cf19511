"""One run of a program that may rebalance: see qremap(3) and qremap_mpi(3)."""

from __future__ import annotations

import contextlib
import ctypes
import enum
import warnings
from typing import Iterable, Iterator, Literal, Protocol, TypeVar, overload

from . import _c

Self = TypeVar("Self", bound="BaseJob")
Unit = Literal["work", "seconds"]
UNITS = ("work", "seconds")


class Communicator(Protocol):
    """An intracommunicator of mpi4py."""

    def py2f(self) -> int:
        ...


class Source(enum.Enum):
    """Who gave the latest advice."""

    OFF = 0
    LOCAL = 1
    DAEMON = 2


def known(value: float | None) -> float:
    return _c.UNKNOWN if value is None else value


def known_steps(steps: int | None) -> int:
    return _c.UNKNOWN if steps is None else _c.integer(steps)


class BaseJob(_c.Owner):
    """What is alike with and without MPI. A step, plan or remap began when the last call ended."""

    _library: ctypes.CDLL

    def ask_plan(self, planned_load: float) -> bool:
        """Ends the working out of a mapping, under which the greatest load is `planned_load`.

        Returns whether to adopt it.
        """
        return bool(self._library.ask_plan(self._handle, planned_load))

    def remapped(self) -> None:
        """Ends a remap, advised or not."""
        self._library.remapped(self._handle)

    def set_elapsed(self, seconds: float) -> None:
        """Gives the time of the step, plan or remap that the next call ends. Local."""
        self._library.set_elapsed(self._handle, seconds)

    def set_steps(self, count: int) -> None:
        """Makes the next call that ends a step end this many. All ranks must give the same."""
        self._library.set_steps(self._handle, _c.integer(count))

    def pause(self) -> None:
        """Begins time that is to be left out. Local."""
        self._library.pause(self._handle)

    def resume(self) -> None:
        """Leaves out the time since the previous call. Local."""
        self._library.resume(self._handle)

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
        return Source(self._library.source(self._handle))

    def close(self) -> bool:
        """Returns whether the daemon confirmed that what it learned is on disk."""
        return self._close_with(self._library.close)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, exception: type[BaseException] | None, *_: object) -> None:
        self.close()


class Job(BaseJob):
    """For a process that knows the loads of all its workers. Made by `open`."""

    _library = _c.plain

    def __init__(self, profile: bytes, options: _c.Options) -> None:
        super().__init__(self._library.open(profile, options), self._library.close)
        self._workers = 0

    def step(self, max_load: float | None = None, mean_load: float | None = None) -> bool:
        """Ends a step, and returns whether to remap."""
        return bool(self._library.step(self._handle, known(max_load), known(mean_load)))

    def step_only(self, max_load: float | None = None, mean_load: float | None = None) -> None:
        """Ends a step after which no remap can follow, unless `ask` advises one."""
        self._library.step_only(self._handle, known(max_load), known(mean_load))

    def step_loads(self, loads: Iterable[float], *, can_remap: bool = True) -> bool:
        """`step` or `step_only` with the load of every worker, which `weights` needs."""
        values = _c.vector("d", loads)
        address, self._workers = values.buffer_info()
        return bool(self._library.step_loads(self._handle, address, self._workers, bool(can_remap)))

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
        return bool(self._library.ask(self._handle, *loads, steps, known(remap_cost)))

    def weights(self) -> list[float]:
        """For the coming remap, a factor on the work of each worker of the latest `step_loads`."""
        weights = _c.vector("d", [1.0]) * self._workers
        self._library.weights(self._handle, *weights.buffer_info())
        return weights.tolist()


class MpiJob(BaseJob):
    """For the ranks of a communicator. Made by `open`. Calls are collective unless marked local."""

    def __init__(self, profile: bytes, options: _c.Options, comm: Communicator) -> None:
        self._library = _c.mpi()
        handle = self._library.open_fortran(comm.py2f(), profile, options)
        super().__init__(handle, self._library.close_local)
        if handle is None:
            warnings.warn(
                "qremap will advise no remap: it needs an intracommunicator,"
                " from an mpi4py that was built with the same MPI as libqremap-mpi",
                RuntimeWarning,
                stacklevel=3,
            )

    def step(self, load: float | None = None) -> bool:
        """Ends a step, of which `load` was this rank's share. Returns whether to remap."""
        return bool(self._library.step(self._handle, known(load)))

    def step_only(self, load: float | None = None) -> None:
        """Ends a step after which no remap can follow, unless `ask` advises one."""
        self._library.step_only(self._handle, known(load))

    def ask(
        self,
        load: float | None = None,
        *,
        steps_to_next: int | None = None,
        remap_cost: float | None = None,
    ) -> bool:
        """Whether to remap now, given this rank's load in the coming steps without it."""
        steps = known_steps(steps_to_next)
        return bool(self._library.ask(self._handle, known(load), steps, known(remap_cost)))

    def weight(self) -> float:
        """For the coming remap, a factor on all the work that this rank holds."""
        return float(self._library.weight(self._handle))

    def elapsed(self) -> float:
        """Seconds since this rank's step began. Local."""
        return float(self._library.elapsed(self._handle))

    def __exit__(self, exception: type[BaseException] | None, *_: object) -> None:
        # An exception may be this rank's alone, and a collective call would then hang it.
        self._close_with(self._library.close_local if exception else self._library.close)


@overload
def open(
    profile: str,
    comm: None = None,
    *,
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
    unit: Unit = "work",
    steps: int | None = None,
    remap_cost: float | None = None,
    every: int | None = None,
    socket: _c.Address | None = None,
    timeout: float | None = None,
) -> Job | MpiJob:
    """Begins a run, and its first step. `profile` names what is learned.

    With `comm` it is collective, and only rank 0's arguments and environment count.
    The other arguments are the members of struct qremap_options.
    """
    if unit not in UNITS:
        raise ValueError(f"unit must be 'work' or 'seconds', not {unit!r}")
    options = _c.options(
        socket,
        timeout,
        remap_cost=remap_cost or 0,
        unit=UNITS.index(unit),
        every=_c.integer(every or 0),
        steps=_c.integer(steps or 0),
    )
    name = _c.text(profile)
    return Job(name, options) if comm is None else MpiJob(name, options, comm)
