"""How many threads a fit gets."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController

LARGE = 1 << 25
"""The numbers in a matrix whose products outlast the waits between threads."""


def threads_for(numbers: int) -> AbstractContextManager[object]:
    """One, for a small fit. NumPy, SciPy and torch each keep a pool, whose idle threads spin and starve the others."""
    return _pools().limit(limits=1) if numbers < LARGE else nullcontext()


@cache
def _pools() -> ThreadpoolController:
    import_module("sklearn.linear_model")  # only pools that are loaded are found
    return ThreadpoolController()
