"""Which learner each model's name stands for."""

from importlib.util import find_spec

from posterior.errors import InputError
from training.bpmf.learner import Bpmf
from training.learner import Learner
from training.options import Options
from training.pmf import Pmf
from training.workers import Workers

INSTALL_TORCH = 'In a clone of bayesrec, run: pip install ".[vabmf]"'


def has_torch() -> bool:
    return find_spec("torch") is not None


def learner_for(options: Options, workers: Workers) -> Learner:
    if options.model == "pmf":
        return Pmf(options, workers)
    if options.model == "vabmf":
        if not has_torch():
            raise InputError(f"VABMF needs PyTorch, which is not installed. {INSTALL_TORCH}")
        from training.vabmf.learner import Vabmf

        return Vabmf(options, workers)
    return Bpmf(options, workers, plain=options.model == "bpmf-plain")
