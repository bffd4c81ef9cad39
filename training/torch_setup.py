"""Where PyTorch runs, and on how many threads."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from posterior.errors import InputError
from training.workers import usable_cpus


def device_named(name: str) -> torch.device:
    """`name` is cpu, cuda or cuda:N, as `Options` ensures."""
    found = torch.cuda.device_count() if name != "cpu" else 1
    if int(name.partition(":")[2] or 0) >= found:
        raise InputError(
            f"There is no device {name}: PyTorch {torch.__version__} finds {found} GPUs here."
        )
    return torch.device(name)


@contextmanager
def torch_threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or usable_cpus())
    try:
        yield
    finally:
        torch.set_num_threads(before)
