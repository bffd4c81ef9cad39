"""bayesrec from Python: a `Client` of the service, and `fit` and `load` for a notebook."""

from importlib import import_module
from typing import TYPE_CHECKING

from bayesrec.client import Client
from bayesrec.transport import ServiceError

__all__ = ["Client", "Model", "ServiceError", "fit", "load"]

if TYPE_CHECKING:
    from bayesrec.notebook import Model, fit, load
else:

    def __getattr__(name: str) -> object:
        """The notebook's names bring in the numerical stack, so they load on first use."""
        if name in __all__:
            return getattr(import_module("bayesrec.notebook"), name)
        raise AttributeError(f"module 'bayesrec' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
