"""Do ten questions teach more than the ten most popular items do?

    python -m benchmarks.questions SPLITS_FOLDER [NAME…]

Each split is a folder with train.csv and test.csv. Its users are dealt into five folds. A model is
trained without a fold, whose users then arrive as newcomers. They are asked about ten items, and
answer those that they rated in train.csv. What the answers taught is scored on their ratings in
test.csv. The first fold is left out of the report: `--tune` uses it, with train.csv alone.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from app.files.layout import Layout
from app.files.ratings import load_ratings
from benchmarks import report
from posterior.arrays import Doubles, Indices
from posterior.questions import questions
from posterior.recommender import Recommender
from posterior.refresh import UserPosterior, refresh
from training.fit import fit
from training.metrics import LIST_LENGTH, list_metrics
from training.ratings import Ratings
from training.splits import Case, cases, split

ASKED, FOLDS, MOST_NEWCOMERS = 10, 5, 400  # the last, of one fold
type Newcomers = tuple[Recommender, list[Case]]


def answering(recommender: Recommender, case: Case, asked: Indices) -> UserPosterior:
    known = np.isin(case.rated, asked)
    return refresh(recommender.snapshot, case.rated[known], case.ratings[known])


def nothing(recommender: Recommender, case: Case) -> Indices:
    return case.rated[:0]


def most_popular(recommender: Recommender, case: Case) -> Indices:
    return np.argsort(-recommender.snapshot.exposure.popularity)[:ASKED].astype(np.int32)


def in_rounds(size: int) -> Callable[[Recommender, Case], Indices]:
    def interview(recommender: Recommender, case: Case) -> Indices:
        asked, left = case.rated[:0], np.arange(recommender.snapshot.unseen_item, dtype=np.int32)
        while len(asked) < ASKED:
            user = answering(recommender, case, asked)
            positions, _ = questions(recommender.snapshot, user, asked, left, size)
            asked, left = np.append(asked, left[positions]), np.delete(left, positions)
        return asked

    return interview


INTERVIEWS = {
    "none": nothing,
    "most popular": most_popular,
    "questions, all at once": in_rounds(ASKED),
    "questions, one by one": in_rounds(1),
}


def newcomers(train: Ratings, test: Ratings | None, fold: int) -> Newcomers:
    """A model that has not seen the fold's users, and those users, with items numbered by it.
    Without `test`, a fifth of the newcomers' own ratings stands in for it."""
    folds = np.random.default_rng(0).permutation(len(train.user_ids)) % FOLDS
    snapshot = fit(train.select(folds[train.users] != fold).compact())
    recommender = Recommender(snapshot)
    fold_of = dict(zip(train.user_ids, folds.tolist(), strict=True))
    if test is None:
        train, test = split(train, share=0.2)
    arriving = np.array([fold_of.get(user_id) == fold for user_id in test.user_ids])
    rows = np.append(recommender.rows(train.item_ids), np.int32(snapshot.unseen_item))
    found = [
        case._replace(rated=rows[case.rated], asked=rows[case.asked])
        for case in cases(train, test.select(arriving[test.users]))
    ]
    return recommender, found[:: len(found) // MOST_NEWCOMERS + 1]


def outcome(recommender: Recommender, case: Case, asked: Indices) -> list[float]:
    """Answers given, mean squared error, and NDCG@10, which is NaN if they liked nothing."""
    user, n_items = answering(recommender, case, asked), recommender.snapshot.unseen_item
    errors = recommender.predict(user, case.asked).rating - case.answers
    items = np.delete(np.arange(n_items + 1, dtype=np.int32), np.append(case.rated, n_items))
    shown = items[recommender.rank(user, items, LIST_LENGTH)[0]]
    liked = case.asked[case.answers >= recommender.liked_from]
    ndcg = list_metrics([shown], [liked], n_items)["ndcg_at_10"]
    return [len(user.items), float(np.mean(errors**2)), np.nan if ndcg is None else ndcg]


def compare(groups: list[Newcomers]) -> Iterator[list[object]]:
    """Every user counts once. A gain is over the most popular items, with its standard error."""
    outcomes = {
        name: np.array(
            [outcome(model, case, ask(model, case)) for model, found in groups for case in found]
        ).T
        for name, ask in INTERVIEWS.items()
    }
    _, popular_errors, popular_ndcg = outcomes["most popular"]
    for name, (answers, errors, ndcg) in outcomes.items():
        rmse = np.sqrt(errors.mean())
        rmse_gains = (popular_errors - errors) / (np.sqrt(popular_errors.mean()) + rmse)
        yield [
            *(name, len(answers), answers.mean(), f"{rmse:.4f}", _gain(rmse_gains)),
            *(f"{np.nanmean(ndcg):.4f}", _gain(ndcg - popular_ndcg)),
        ]


def _gain(gains: Doubles) -> str:
    gains = gains[~np.isnan(gains)]
    return f"{gains.mean():+.4f} ± {gains.std() / len(gains) ** 0.5:.4f}"


@click.command(help=__doc__)
@click.argument("splits", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--tune", is_flag=True, help="Use the first fold, and leave test.csv unread.")
def main(splits: Path, names: tuple[str, ...], tune: bool) -> None:
    for name in names or sorted(path.parent.name for path in splits.glob("*/train.csv")):
        train = load_ratings(splits / name / "train.csv", Layout())
        if tune:
            groups = [newcomers(train, None, 0)]
        else:
            test = load_ratings(splits / name / "test.csv", Layout())
            groups = [newcomers(train, test, fold) for fold in range(1, FOLDS)]
        with threadpool_limits(1, "blas"):
            header = [name, "Users", "Answers", "RMSE", "Gain", "NDCG@10", "Gain"]
            report.table(header, compare(groups))


if __name__ == "__main__":
    main()
