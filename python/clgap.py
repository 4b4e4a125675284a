"""Marks name the parts of a program, so that clgap's reports can split its host time.

    for batch in batches:
        clgap.iteration("batch")
        with clgap.phase("parse"):
            data = parse(batch)

They do nothing unless the program is being recorded. This file needs only the standard library, so
it may be copied next to a script.
"""

import contextlib
import ctypes
import os
from typing import Callable

__all__ = ["iteration", "phase"]

_BEGIN, _END, _ITERATION = 1, 2, 3


def _find_recorder() -> Callable[[int, bytes], object]:
    lists = os.environ.get("OPENCL_LAYERS", "") + ":" + os.environ.get("LD_PRELOAD", "")
    for path in lists.split(":") if "CLGAP_SPOOL" in os.environ else []:
        if os.path.basename(path) == "libclgap_recorder.so":
            with contextlib.suppress(OSError, AttributeError):
                # PyDLL keeps the interpreter's lock, so that a mark hands it to no other thread.
                mark = ctypes.PyDLL(path).clgap_mark
                mark.restype = None
                return mark
    return lambda kind, name: None


_mark = _find_recorder()


def _encoded(name: object) -> bytes:
    return str(name).encode("utf-8", "replace")


class phase(contextlib.ContextDecorator):
    """A phase of this thread, as a context manager or a decorator. Phases nest."""

    def __init__(self, name: str) -> None:
        if callable(name):
            raise TypeError('a phase needs a name, as in @clgap.phase("parse")')
        self._name = _encoded(name)

    def __enter__(self) -> None:
        _mark(_BEGIN, self._name)

    def __exit__(self, *exception: object) -> None:
        _mark(_END, b"")


def iteration(name: str = "iteration") -> None:
    """An iteration of the loop `name` begins here, and the one before it has ended."""
    _mark(_ITERATION, _encoded(name))
