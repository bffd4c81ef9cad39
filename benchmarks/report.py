"""Results as Markdown, ready for the performance page."""

import os
import platform
from collections.abc import Iterable, Sequence

from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

from training.workers import usable_cpus

type Row = Sequence[object]


def table(header: Sequence[str], rows: Iterable[Row]) -> None:
    """Print a table. Rows from a generator appear as they are measured."""
    print()
    _line(header)
    _line(["---"] * len(header))
    for row in rows:
        _line(row)
    print(flush=True)


def figure(value: float) -> str:
    """Three significant digits, and never an exponent for a large number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def hardware() -> str:
    features = get_host_cpu_features()
    vectors = next((name for name in ("avx512f", "avx2", "neon") if features.get(name)), "no SIMD")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{usable_cpus()} cores of {get_host_cpu_name()} ({platform.machine()}, {vectors}), "
        f"{memory / 2**30:.0f} GiB of memory, "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def _line(cells: Row) -> None:
    texts = (figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
