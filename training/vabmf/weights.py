"""Parameters that know how fast to move.

Adam moves every number by about its learning rate, whatever the number's size, and sizes here
differ a thousandfold and with the number of users. So each parameter has a *pace*, by which the
learning rate is multiplied.
"""

from typing import Any

from torch import Tensor, nn


class Weights(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._paces: list[float] = []

    def weight(self, start: Tensor, *, pace: float = 0.0, share: float = 0.0) -> nn.Parameter:
        """The pace is given outright, or as a share of the start's root mean square."""
        self._paces.append(pace + share * float(start.square().mean().sqrt()))
        return nn.Parameter(start.contiguous())

    def groups(self, rate: float) -> list[dict[str, Any]]:
        """For an optimiser: the parameters of this module and of those within it."""
        return [
            {"params": [parameter], "lr": rate * pace}
            for module in self.modules()
            if isinstance(module, Weights)
            for parameter, pace in zip(module.parameters(recurse=False), module._paces, strict=True)
        ]

    def squared_norm(self) -> Tensor:
        first, *others = (parameter.square().sum() for parameter in self.parameters())
        return sum(others, first)
