"""The C libraries: where they are, their signatures, and Python's values as their arguments."""

from __future__ import annotations

import ctypes
import functools
import os
import weakref
from array import array
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, Callable, Iterable, Optional, Union

Address = Union[str, "os.PathLike[str]"]
# Each function's result, and then its arguments.
Signatures = dict[str, tuple[Any, ...]]

UNKNOWN = -1


class Options(ctypes.Structure):
    _fields_ = [
        ("socket", c_char_p),
        ("timeout", c_double),
        ("remap_cost", c_double),
        ("unit", c_int),
        ("every", c_int),
        ("ranks", c_int),
        ("steps", c_int),
        ("reserved", c_int * 14),
    ]


OPTIONS = ctypes.POINTER(Options)

JOB: Signatures = {
    "remapped": (None, c_void_p),
    "close": (c_int, c_void_p),
    "ask_plan": (c_int, c_void_p, c_double),
    "pause": (None, c_void_p),
    "resume": (None, c_void_p),
    "set_elapsed": (None, c_void_p, c_double),
    "set_steps": (None, c_void_p, c_int),
    "source": (c_int, c_void_p),
}
PLAIN: Signatures = {
    **JOB,
    "open": (c_void_p, c_char_p, OPTIONS),
    "step": (c_int, c_void_p, c_double, c_double),
    "step_only": (None, c_void_p, c_double, c_double),
    "step_loads": (c_int, c_void_p, c_void_p, c_int, c_int),
    "ask": (c_int, c_void_p, c_double, c_double, c_int, c_double),
    "weights": (None, c_void_p, c_void_p, c_int),
    "version": (c_char_p,),
    "learner_open": (c_void_p, c_char_p, c_int, c_char_p, OPTIONS),
    "learner_choose": (c_int, c_void_p, c_int64, c_void_p, c_int, c_double),
    "learner_learn": (c_int, c_void_p, c_int64, c_int, c_double, c_int64, c_void_p, c_int),
    "learner_error": (c_char_p, c_void_p),
    "learner_close": (c_int, c_void_p),
}
MPI: Signatures = {
    **JOB,
    "open_fortran": (c_void_p, c_int, c_char_p, OPTIONS),
    "step": (c_int, c_void_p, c_double),
    "step_only": (None, c_void_p, c_double),
    "ask": (c_int, c_void_p, c_double, c_int, c_double),
    "weight": (c_double, c_void_p),
    "elapsed": (c_double, c_void_p),
    "close_local": (c_int, c_void_p),
}


def load(name: str, prefix: str, signatures: Signatures) -> ctypes.CDLL:
    """The library that was installed with this module. Its functions lose their prefix."""
    here = Path(__file__).parent
    libdir = here / os.fsdecode((here / "libdir").read_bytes().rstrip(b"\n"))
    try:
        library = ctypes.CDLL(os.path.abspath(libdir / f"{name}.so.0"))
    except OSError as error:
        raise ImportError(f"qremap needs {name}: {error}") from None
    for function_name, (result, *arguments) in signatures.items():
        function = library[prefix + function_name]
        function.restype, function.argtypes = result, arguments
        setattr(library, function_name, function)
    return library


plain = load("libqremap", "qremap_", PLAIN)


@functools.cache
def mpi() -> ctypes.CDLL:
    """Loaded on first use, so that a program without a communicator needs no MPI."""
    return load("libqremap-mpi", "qremap_mpi_", MPI)


def version() -> str:
    return str(plain.version().decode())


# ctypes would cut a string at a NUL and wrap an integer around, both silently.


def text(value: Address) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{value!r} holds a NUL character")
    return encoded


def integer(value: int, code: str = "i") -> int:
    return array(code, [value])[0]


def vector(code: str, values: Iterable[float]) -> array[Any]:
    """A copy as a C array. A buffer of that very type, such as NumPy's, is copied in one go."""
    try:
        view = memoryview(values)  # type: ignore[arg-type]
    except TypeError:
        return array(code, values)
    if (view.format, view.ndim) == (code, 1):
        return array(code, view.tobytes())
    return array(code, iter(values))


def options(socket: Optional[Address], timeout: Optional[float], **others: float) -> Options:
    return Options(None if socket is None else text(socket), timeout or 0, **others)


class Owner:
    """Holds a C handle, which is NULL once closed. The libraries accept that."""

    def __init__(self, handle: Optional[int], free: Callable[[Optional[int]], int]) -> None:
        """`free` is for a handle that is dropped, or still open when Python exits."""
        self._handle = handle
        opener = os.getpid()  # a forked child must leave its parent's connection alone
        self._finalizer = weakref.finalize(self, lambda: os.getpid() == opener and free(handle))

    def _close_with(self, close: Callable[[Optional[int]], int]) -> bool:
        handle, self._handle = self._handle, None
        self._finalizer.detach()
        return close(handle) == 0

    def __reduce__(self) -> str:
        raise TypeError(f"a qremap.{type(self).__name__} cannot be copied or pickled")
