"""Settings of the whole process. Only the two commands make them: a script's process is its author's."""

import ctypes
import gc
import os
import sys
import warnings

_M_ARENA_MAX = -8  # from malloc.h
_MANY_OBJECTS = 150_000
_FULL_EVERY = 4  # rounds
_ARRAY_LIBRARIES = ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")


def quieten_libraries() -> None:
    for library in _ARRAY_LIBRARIES:  # or POT imports each that is installed, which takes seconds
        os.environ.setdefault(f"POT_BACKEND_DISABLE_{library}", "1")
    # What matters of these is checked, and told in the program's own words.
    warnings.filterwarnings("ignore", module=r"openpyxl|scipy\.io|networkx|bs4|ot\.")
    warnings.filterwarnings("ignore", category=SyntaxWarning, module="<rule>")
    warnings.filterwarnings("ignore", "Glyph|constrained_layout|loadtxt|Duplicate variable")


def share_one_heap() -> None:
    """With glibc's heap for each thread, what one lane frees is lost to the others, and memory creeps up."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


class Collector:
    """Takes the place of Python's own garbage collection, because Qt objects must not die on a worker."""

    def __init__(self) -> None:
        self._modules = 0
        self._rounds = 0
        self._was_enabled = gc.isenabled()
        gc.disable()

    def retire(self) -> None:
        """Hand back to Python's own, on the interface thread."""
        gc.unfreeze()
        gc.collect()
        if self._was_enabled:
            gc.enable()

    def collect(self) -> None:
        """To be called now and then, on the interface thread."""
        self._rounds += 1
        has_grown = len(sys.modules) > self._modules or gc.get_count()[0] > _MANY_OBJECTS
        gc.collect(2 if has_grown or self._rounds % _FULL_EVERY == 0 else 1)
        if has_grown:  # a library was loaded or a loop compiled, and scanning all that again would stall
            self._modules = len(sys.modules)
            gc.freeze()
