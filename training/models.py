"""Which learner each model's name stands for."""

from training.bpmf.learner import Bpmf
from training.learner import Learner
from training.options import Options
from training.workers import Workers


def learner_for(options: Options, workers: Workers) -> Learner:
    return Bpmf(options, workers, plain=options.model == "bpmf-plain")
