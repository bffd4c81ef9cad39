"""Fits each model to the same ratings, and scores it on the same others."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from posterior.recommender import Recommender
from training.answers import Answers, served_answers
from training.baselines import BiasModel, popularity_answers
from training.comparison.linear import linear
from training.comparison.regressor import Regressor, fit_and_predict
from training.evaluation import score
from training.fit import fit
from training.learner import Progress, part_of
from training.metrics import Metrics
from training.options import MODELS, Model, Options
from training.ratings import Ratings
from training.splits import cases

LIST_METRICS = ("ndcg_at_10", "recall_at_10", "catalogue_coverage")


class Entry(NamedTuple):
    name: str
    train_seconds: float  # tuning and calibration included
    metrics: Metrics
    diagnostics: dict[str, Any]


class Trained(NamedTuple):
    answer: Callable[[], Answers]
    diagnostics: dict[str, Any]


class Contest:
    """Of the options, the seed and the threads apply to all, and the device to PyTorch's models."""

    def __init__(
        self, known: Ratings, test: Ratings, options: Options, liked_from: float | None = None
    ) -> None:
        self.known, self.test, self.options = known, test, options
        self.liked_from = known.scale.liked_from if liked_from is None else liked_from
        self.cases = cases(known, test)

    def run(self, names: Sequence[str], progress: Progress) -> list[Entry]:
        return [
            self._enter(name, part_of(progress, n / len(names), (n + 1) / len(names)))
            for n, name in enumerate(names)
        ]

    def _enter(self, name: str, progress: Progress) -> Entry:
        started = time.perf_counter()
        answer, diagnostics = self._train(name, progress)
        seconds = time.perf_counter() - started
        answers = answer()
        metrics = score(answers, self.known, self.cases, self.liked_from)
        if name in ("linear", "mlp"):
            for group in (metrics, *metrics["by_user_ratings"]):
                group.update(dict.fromkeys(LIST_METRICS))
        return Entry(name, seconds, metrics, diagnostics)

    def _train(self, name: str, progress: Progress) -> Trained:
        if name in MODELS:
            return self._servable(name, progress)
        if name == "linear":
            return self._regression(partial(linear, self.options), progress)
        if name == "mlp":
            from training.comparison.mlp import mlp

            return self._regression(partial(mlp, self.options), progress)
        if name == "bias":
            model = BiasModel.fit(self.known)
            return Trained(partial(model.answers, self.cases, self.liked_from), {})
        answers = popularity_answers(self.known, self.cases, self.liked_from)
        return Trained(lambda: answers, {})

    def _servable(self, model: Model, progress: Progress) -> Trained:
        device = self.options.device if model == "vabmf" else Options.device
        options = replace(self.options, model=model, device=device)
        snapshot = fit(self.known, options, progress, self.liked_from)
        answer = partial(served_answers, Recommender(snapshot, self.liked_from), self.cases)
        return Trained(answer, snapshot.report["diagnostics"])

    def _regression(self, regressor: Regressor, progress: Progress) -> Trained:
        """It makes no lists: the MLP would have to score every user with every item."""
        predictions, settings = fit_and_predict(
            regressor, self.known, self.test, self.options.seed, self.liked_from, progress
        )
        no_lists = [np.empty(0, np.int32)] * len(self.cases)
        return Trained(lambda: Answers(predictions, no_lists), settings)
