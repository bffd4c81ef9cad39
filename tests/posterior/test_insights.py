"""Explanations, questions and similar items, on generated tastes and on real ones."""

import csv

import numpy as np
import pytest

from app.files.layout import Layout
from app.files.ratings import load_ratings
from posterior.explanations import explain
from posterior.questions import questions
from posterior.recommender import Recommender
from posterior.refresh import refresh
from posterior.similar import Similarity
from training.fit import fit
from training.options import Options
from training.synthetic import FILM_SHARES, SHOP_SHARES, generate

NONE = np.empty(0, np.int32)


@pytest.fixture(scope="module", params=[FILM_SHARES, SHOP_SHARES], ids=["films", "shop"])
def world(request):
    ratings, genres = generate(800, 200, per_user=40, n_genres=4, shares=request.param)
    recommender = Recommender(fit(ratings, Options(sweeps=40)))
    return recommender, ratings, genres[np.array(ratings.item_ids, int) - 1]


@pytest.mark.parametrize("strategy", ["best", "safe", "rating"])
def test_the_named_ratings_are_about_the_strongest_of_all(world, strategy):
    recommender, ratings, _ = world
    by_user, named, strongest = ratings.by_user(), 0, 0

    def score(rated, marks, item):
        user = refresh(recommender.snapshot, rated, marks)
        return recommender.rank(user, item, 1, strategy)[1][0]

    for row in np.flatnonzero(by_user.counts > 50)[:6]:
        rated, marks = by_user.row(row)
        user = refresh(recommender.snapshot, rated, marks)
        unrated = recommender.unrated(user)
        item = unrated[recommender.rank(user, unrated, 1, strategy)[0]]
        whole = score(rated, marks, item)
        effects = {i: whole - score(rated[rated != i], marks[rated != i], item) for i in rated}
        (reasons,) = explain(recommender, user, item, strategy)
        assert [r.effect for r in reasons] == pytest.approx([effects[r.item] for r in reasons])
        named += sum(reason.effect for reason in reasons)
        strongest += sum(sorted(effects.values())[-3:])
    assert named > 0.8 * strongest


def test_similar_items_share_a_genre(world):
    recommender, _, genres = world
    similarity, items = Similarity(recommender.snapshot), np.arange(len(genres), dtype=np.int32)
    shares = []
    for item in items:
        others = np.delete(items, item)
        shares.append(genres[others[similarity.nearest(item, others, 5)[0]]] == genres[item])
    assert np.mean(shares) > 0.7  # chance is 0.25


def test_questions_are_well_known_cover_the_genres_and_move_on_after_skips(world):
    recommender, _, genres = world
    snapshot, nobody = recommender.snapshot, recommender.user({})
    items, popularity = recommender.unrated(nobody), snapshot.exposure.popularity[:-1]
    asked, _ = questions(snapshot, nobody, NONE, items, 10)
    assert len(set(asked)) == 10
    assert popularity[asked].min() > np.median(popularity)
    assert len(set(genres[asked])) == 4

    by_fame, told, untold = items[np.argsort(-popularity)], 0, 0
    for genre in range(4):
        skipped = by_fame[genres[by_fame] == genre][:10:2]
        left = np.setdiff1d(items, skipped)
        told += (genres[left[questions(snapshot, nobody, skipped, left, 30)[0]]] == genre).sum()
        untold += (genres[left[questions(snapshot, nobody, NONE, left, 30)[0]]] == genre).sum()
    assert told < untold


def test_a_films_sequel_is_among_its_nearest(real_data):
    folder = real_data / "ml-latest-small"
    snapshot = fit(load_ratings(folder / "ratings.csv", Layout()), Options(sweeps=60))
    with (folder / "movies.csv").open(encoding="utf-8") as file:
        titles = {row["movieId"]: row["title"] for row in csv.DictReader(file)}
    similarity, items = Similarity(snapshot), np.arange(snapshot.unseen_item, dtype=np.int32)
    for film, sequel in {
        "1": "Toy Story 2",
        "260": "Empire Strikes Back",
        "858": "Godfather: Part II",
        "4896": "Chamber of Secrets",
    }.items():
        nearest, _ = similarity.nearest(snapshot.item_index[film], items, 11)
        assert any(sequel in titles[snapshot.item_ids[row]] for row in nearest)
