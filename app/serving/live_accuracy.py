"""Scoring new ratings against what was predicted just before they arrived.

A write only notes what a few of its users had rated. The predictions are made later from those
notes, away from any request.
"""

import random
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from app.serving.live_model import LiveModel, Model
from app.store import live_scores, ratings, state
from app.store.database import Database
from app.values import Rating

USERS_OF_A_WRITE = 10
MOST_WAITING = 30  # users; while so many wait to be scored, writes are not sampled


class Trial(NamedTuple):
    model_version: int
    known: dict[str, float]  # a user's ratings before the write
    new: dict[str, float]  # what the write says of other items


class Scorer:
    def __init__(self, database: Database, live_model: LiveModel) -> None:
        self._database, self._live_model = database, live_model
        self._waiting: deque[Trial] = deque()

    def sample(self, connection: Connection, rows: Sequence[Rating]) -> list[Trial]:
        """Call it before storing `rows`. Only a user's first rating of an item makes a trial."""
        if len(self._waiting) >= MOST_WAITING:
            return []
        if (version := state.head(connection).live_version) is None:
            return []
        user_ids = list({row[0] for row in rows})
        chosen = random.sample(user_ids, min(len(user_ids), USERS_OF_A_WRITE))
        trials = {each: Trial(version, ratings.of_user(connection, each), {}) for each in chosen}
        for user_id, item_id, rating, _ in rows:
            if (trial := trials.get(user_id)) and item_id not in trial.known:
                trial.new[item_id] = rating
        return [trial for trial in trials.values() if trial.new]

    def submit(self, trials: list[Trial]) -> None:
        """Call it once their ratings are stored."""
        self._waiting.extend(trials)

    def score_waiting(self) -> None:
        """Trials of a model that has since been replaced are dropped."""
        trials = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if not trials:
            return
        with self._database.read() as connection:
            version = state.head(connection).live_version
        model = self._live_model.get(version)
        scores = [_score(model, each) for each in trials if each.model_version == model.version]
        if scores:
            total = live_scores.Scores._make(map(sum, zip(*scores, strict=True)))
            with self._database.write() as connection:
                live_scores.add(connection, model.version, total)


def _score(model: Model, trial: Trial) -> live_scores.Scores:
    recommender, given = model.recommender, np.array(list(trial.new.values()))
    predicted = recommender.predict(recommender.user(trial.known), recommender.rows(trial.new))
    return live_scores.Scores(
        ratings=len(given),
        squared_error=float(np.square(given - predicted.rating).sum()),
        covered=int(((predicted.low <= given) & (given <= predicted.high)).sum()),
        stated=float(predicted.probability.sum()),
    )
