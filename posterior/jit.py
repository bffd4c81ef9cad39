"""How the kernels are compiled.

Every kernel is serial and releases the GIL, so training runs it from a thread pool and the
service from any request. Each has one explicit signature, which is compiled (or read from
numba's cache) on import: a request never waits for the compiler.

numba does not notice an edit to a callee in another file. After changing `simd.py` or
`truncated_normal.py`, delete `posterior/__pycache__`.
"""

from collections.abc import Callable
from typing import Any, cast

from numba import njit, types

integer, real = types.int64, types.float64


def reads(dtype: str, dimensions: int = 1) -> Any:
    """A contiguous input, which may be a read-only memory map."""
    return types.Array(getattr(types, dtype), dimensions, "C", readonly=True)


def writes(dtype: str, dimensions: int = 1) -> Any:
    """A contiguous output."""
    return types.Array(getattr(types, dtype), dimensions, "C")


def kernel[Function: Callable[..., Any]](*arguments: Any) -> Callable[[Function], Function]:
    """Compile a function that Python calls."""
    compile_ = njit([arguments], nogil=True, cache=True, error_model="numpy")
    return cast(Callable[[Function], Function], compile_)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that only kernels call. It cannot allocate, so it counts no references."""
    compile_ = njit(forceinline=True, _nrt=False, error_model="numpy", no_cpython_wrapper=True)
    return cast(Function, compile_(function))
