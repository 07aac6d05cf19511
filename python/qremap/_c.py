"""The C libraries: where they are, their signatures, and Python's values as their arguments."""

from __future__ import annotations

import ctypes
import functools
import os
import struct
import sys
from array import array
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, Iterable, Optional, Union

Address = Union[str, "os.PathLike[str]"]
# Each function's result, and then its arguments.
Signatures = dict[str, tuple[Any, ...]]

UNKNOWN = -1
MAX_KINDS = 8


class Options(ctypes.Structure):
    _fields_ = [
        ("socket", c_char_p),
        ("timeout", c_double),
        ("remap_cost", c_double),
        ("unit", c_int),
        ("every", c_int),
        ("ranks", c_int),
        ("steps", c_int),
        ("kinds", c_char_p),
        ("most", ctypes.POINTER(c_double)),
        ("reserved", c_int * 10),
    ]


OPTIONS = ctypes.POINTER(Options)
# struct qremap_step_options, as bytes: a ctypes.Structure takes longer to make than the call.
STEP_OPTIONS = struct.Struct("dii32x")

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
    "end_step": (c_int, c_void_p, c_void_p, c_void_p, c_int, c_void_p),
    "item_weights": (c_int, c_void_p, c_void_p, c_int),
    "step": (c_int, c_void_p, c_double, c_double),
    "step_only": (None, c_void_p, c_double, c_double),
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
    "end_step": (c_int, c_void_p, c_double, c_void_p, c_void_p),
    "item_weights": (c_int, c_void_p, c_void_p),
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


def address_of_mpi(path: str) -> Optional[int]:
    """Tells which MPI a loaded library calls: the process's own if it has one, else its own."""
    for scope in ctypes.CDLL(None), ctypes.CDLL(path):
        if hasattr(scope, "PMPI_Init"):
            return ctypes.cast(scope.PMPI_Init, c_void_p).value
    return None


def shares_mpi_with_mpi4py() -> bool:
    """Python keeps each module's libraries apart, so libqremap-mpi cannot see mpi4py's."""
    theirs = getattr(sys.modules.get("mpi4py.MPI"), "__file__", None)
    return theirs is None or address_of_mpi(theirs) == address_of_mpi(mpi()._name)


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
    if type(values) in (list, tuple):
        return array(code, values)
    view = buffer(values)
    if view is not None and (view.format, view.ndim) == (code, 1):
        return array(code, view.tobytes())
    return array(code, iter(values))


def rows_of_counts(rows: Iterable[Iterable[float]], kinds: int) -> array[float]:
    view = buffer(rows)
    if view is not None and view.format == "d" and (view.shape or ())[1:] == (kinds,):
        return array("d", view.tobytes())
    counts = array("d")
    for row in rows:
        values = vector("d", row)
        if len(values) != kinds:
            raise ValueError(f"{len(values)} counts were given for {kinds} kinds")
        counts += values
    return counts


def buffer(values: Any) -> Optional[memoryview]:
    try:
        return memoryview(values)
    except TypeError:
        return None


def options(socket: Optional[Address], timeout: Optional[float], **others: object) -> Options:
    return Options(None if socket is None else text(socket), timeout or 0, **others)


def step_options(
    seconds: Optional[float], steps: Optional[int], can_remap: bool
) -> Optional[bytes]:
    if can_remap and not seconds and not steps:
        return None
    return STEP_OPTIONS.pack(seconds or 0, integer(steps or 0), not can_remap)
