"""Two camps with opposite tastes: users a1… like items A1… and dislike B1…; b1… the reverse."""

import csv

import numpy as np
import pytest

from posterior.scale import DEFAULT_SCALE
from training.fit import fit
from training.ratings import Ratings

ITEMS = [f"{camp}{number}" for camp in "AB" for number in range(1, 16)]
LIKES_A = {"A1": 5, "A2": 5, "A3": 5, "B1": 1, "B2": 1, "B3": 1}


def camp_rows():
    """(user, item, rating): 60 users, who each rate 18 of the 30 items."""
    rng = np.random.default_rng(0)
    return [
        (f"{camp}{number}", item, int(rng.integers(2)) + (4 if item[0] == camp.upper() else 1))
        for camp in "ab"
        for number in range(1, 31)
        for item in rng.choice(ITEMS, 18, replace=False).tolist()
    ]


def rated_by(user_id):
    return {item: rating for user, item, rating in camp_rows() if user == user_id}


def as_ratings(rows, scale=DEFAULT_SCALE):
    return Ratings.from_columns([(*zip(*rows, strict=True), None)], scale)


def write_csv(path, rows, header=("user_id", "item_id", "rating")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture(scope="session")
def camps_snapshot():
    return fit(as_ratings(camp_rows()))


@pytest.fixture
def camps_file(tmp_path):
    return write_csv(tmp_path / "camps.csv", camp_rows())


def unrated_by(user_id):
    return sorted(set(ITEMS) - set(rated_by(user_id)))


def as_visitor(ratings):
    return [{"item_id": item, "rating": rating} for item, rating in ratings.items()]


def ids(reply):
    return [entry["item_id"] for entry in reply["items"]]
