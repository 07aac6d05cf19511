"""Tells the ranks that close a job whether another has left it through a failure."""

from __future__ import annotations

import ctypes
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


def keep_for_ever(*objects: object) -> None:
    """A global would not do: mpi4py finalizes MPI after Python has freed those."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(objects))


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
            keep_for_ever(self._comm, request, own, failures)  # MPI may still use them
            return False
        request.Wait()
        self._comm.Free()
        return failures[0] == 0
