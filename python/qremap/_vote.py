"""Tells the ranks that close a job whether another has left it through a failure."""

from __future__ import annotations

import sys
from array import array
from typing import Protocol


class Request(Protocol):
    def Wait(self) -> object:
        ...


class Communicator(Protocol):
    """An intracommunicator of mpi4py."""

    def py2f(self) -> int:
        ...

    def Dup(self) -> Communicator:
        ...

    def Free(self) -> None:
        ...

    def Iallreduce(self, own: array[int], total: array[int], /) -> Request:
        ...


# MPI may use the buffers of a vote that nobody waits for until the process ends.
UNFINISHED: list[object] = []


class Vote:
    """On a communicator of its own, since a failure may come between any two calls of the job."""

    def __init__(self, comm: Communicator) -> None:
        self._comm = comm.Dup()

    def all_can_close(self, has_failed: bool) -> bool:
        """Collective, but a rank that has failed does not wait: the others may never come."""
        if sys.modules["mpi4py.MPI"].Is_finalized():
            return False
        own, failures = array("i", [has_failed]), array("i", [0])
        request = self._comm.Iallreduce(own, failures)
        if has_failed:
            UNFINISHED.append((self._comm, request, own, failures))
            return False
        request.Wait()
        self._comm.Free()
        return failures[0] == 0
