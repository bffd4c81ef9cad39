"""What a user may choose about training. Imports nothing heavy: the command line reads it."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from posterior.errors import InputError

Model = Literal["bpmf", "bpmf-plain", "vabmf", "pmf"]
ObjectiveName = Literal["variational", "as-written"]
MODELS: tuple[Model, ...] = get_args(Model)
OBJECTIVES: tuple[ObjectiveName, ...] = get_args(ObjectiveName)
RANGES = {"rank": (1, 254), "sweeps": (10, 100_000), "seed": (0, 2**32 - 1), "threads": (1, 1024)}


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the model."""

    model: Model = "bpmf"
    rank: int | None = None
    sweeps: int | None = None
    seed: int = 0
    threads: int | None = None  # None: all that this process may use
    device: str = "cpu"  # where PyTorch trains
    objective: ObjectiveName = "variational"  # VABMF's

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f"There is no model {self.model!r}. Choose from {', '.join(MODELS)}.")
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, not {value}.")
        if not re.fullmatch("cpu|cuda(:(0|[1-9][0-9]?))?", self.device):
            raise InputError(f"device must be cpu, cuda or cuda:N, not {self.device!r}.")
        if self.objective not in OBJECTIVES:
            raise InputError(
                f"objective must be {' or '.join(OBJECTIVES)}, not {self.objective!r}."
            )
        for name in ("device", "objective"):
            if self.model != "vabmf" and getattr(self, name) != getattr(Options, name):
                raise InputError(f"{name} applies to the model vabmf only, not to {self.model}.")
