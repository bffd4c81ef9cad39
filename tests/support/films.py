"""Generated ratings that are enough to calibrate on, and a model of them."""

from functools import cache
from typing import NamedTuple

from posterior.recommender import Recommender
from posterior.refresh import refresh
from training.fit import fit
from training.options import Options
from training.ratings import Ratings
from training.splits import split
from training.synthetic import generate


class Films(NamedTuple):
    known: Ratings
    test: Ratings
    recommender: Recommender

    def user(self, number):
        return refresh(self.recommender.snapshot, *self.known.by_user().row(number))


@cache
def films():
    known, test = split(generate(1_500, 900, per_user=50).ratings, share=0.2)
    return Films(known, test, Recommender(fit(known, Options(rank=14, sweeps=100))))
