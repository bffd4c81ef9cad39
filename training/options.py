"""What a user may choose about training. Imports nothing heavy: the command line reads it."""

from dataclasses import dataclass
from typing import Literal, get_args

from posterior.errors import InputError

Model = Literal["bpmf", "bpmf-plain"]
MODELS: tuple[Model, ...] = get_args(Model)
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

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f"There is no model {self.model!r}. Choose from {', '.join(MODELS)}.")
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, not {value}.")
