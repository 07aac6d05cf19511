"""The life of a C handle, which threads, finalizers, signal handlers and forks may all meet."""

from __future__ import annotations

import atexit
import ctypes
import os
import threading
import weakref
from sys import is_finalizing
from typing import Callable, TypeVar

Result = TypeVar("Result")
Close = Callable[[int], int]

# The longest that the exit waits for another thread's call, which an absent rank may hold for ever.
PATIENCE = 5.0


class Handle(ctypes.c_void_p):
    """NULL once closed, which the libraries accept.

    ctypes reads the pointer as it enters C, so no finalizer or signal handler can free it between.
    """

    def __init__(self, address: int | None, close_alone: Close) -> None:
        super().__init__(address)
        self._address, self._close_alone = address, close_alone
        self._lock = threading.RLock()
        OPEN[id(self)] = self

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        # A thread that a fork or the exit has stopped may hold the lock for ever.
        if not self or is_finalizing():
            return function(None, *arguments)
        with self._lock:
            return function(self, *arguments)

    def close(self, close: Close, patience: float = -1) -> bool:
        """Only the first caller frees it, after any call that is under way."""
        if not self.forget() or self._address is None or is_finalizing():
            return False
        if not self._lock.acquire(timeout=patience):
            return False
        self._lock.release()
        return close(self._address) == 0

    def close_alone(self) -> None:
        """For moments that other ranks need not share."""
        self.close(self._close_alone, PATIENCE)

    def forget(self) -> bool:
        """Returns whether it was open."""
        self.value = None
        return OPEN.pop(id(self), None) is self


OPEN: dict[int, Handle] = {}


def for_each_open(action: Callable[[Handle], object]) -> None:
    for handle in OPEN.copy().values():
        action(handle)


# Registered on import, so that the program's own exit handlers run first.
atexit.register(for_each_open, Handle.close_alone)
# The connection is the parent's.
os.register_at_fork(after_in_child=lambda: for_each_open(Handle.forget))


class Owner:
    """Closes its handle when it is collected."""

    def __init__(self, address: int | None, close_alone: Close) -> None:
        self._handle = Handle(address, close_alone)
        # Unlike __del__, this runs before any __del__ of the same reference cycle. Ranks collect
        # cycles at different times, so the close() of one of those must not get to communicate.
        weakref.finalize(self, self._handle.close_alone).atexit = False

    def __reduce__(self) -> str:
        raise TypeError(f"a qremap.{type(self).__name__} cannot be copied or pickled")
