"""Predictions and lists with default options, beside the peers, on each split of a folder.

    python -m benchmarks.accuracy SPLITS_FOLDER [SPLIT…] [--no-peers]

A split is a folder with train.csv and test.csv. `shop` is generated: seven in ten of its ratings
are the top mark, and its users have about five each.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from app.files.layout import Layout
from app.files.ratings import load_ratings
from benchmarks import peers
from benchmarks.report import hardware, table
from posterior.recommender import Recommender
from posterior.refresh import refresh
from posterior.snapshot import Snapshot
from training.answers import served_answers
from training.baselines import BiasModel
from training.evaluation import evaluate, score
from training.fit import fit
from training.metrics import Metrics, list_metrics
from training.ratings import Ratings
from training.splits import Case, cases, shortened, split
from training.synthetic import SHOP_SHARES, generate

RATING_PEERS = ("surprise_svd", "smurff_bpmf", "myfm_gaussian", "myfm_ordered_probit")
LIST_PEERS = ("implicit_default", "implicit_tuned", "ease_tuned")
MAIN = ("rmse", "log_loss", "ndcg_at_10")
HONESTY = ("interval_probability", "interval_coverage", "p_like_calibration_error")


def load_split(splits: Path, name: str) -> tuple[Ratings, Ratings]:
    if name == "shop":
        return split(generate(30_000, 3_000, per_user=5, shares=SHOP_SHARES, seed=1).ratings)
    known = load_ratings(splits / name / "train.csv", Layout())
    return known, load_ratings(splits / name / "test.csv", Layout(scale=str(known.scale)))


def served(known: Ratings) -> Recommender:
    with tempfile.TemporaryDirectory() as folder:
        fit(known).save(folder)
        return Recommender(Snapshot.load(folder))


def cells(metrics: Metrics, *names: str) -> list[str]:
    return ["" if metrics.get(name) is None else f"{metrics[name]:.4f}" for name in names]


def beside_peers(
    ours: Recommender, known: Ratings, test: Ratings, with_peers: bool
) -> Iterator[list[object]]:
    under_test, metrics = cases(known, test), evaluate(ours, known, test)
    extra = (*HONESTY, "std_error_correlation")
    yield ["bayesrec", *cells(metrics, *MAIN, *extra), ours.snapshot.report["seconds"]]
    for name, baseline in metrics["baselines"].items():
        yield [name, *cells(baseline, *MAIN, *extra), ""]

    actual = np.concatenate([case.answers for case in under_test])
    wanted = [case.asked[case.answers >= ours.liked_from] for case in under_test]
    for peer in (*RATING_PEERS, *LIST_PEERS) if with_peers else ():
        answers, theirs = peers.run(peer, known, test), {}
        if "lists" in answers:
            theirs = list_metrics(answers["lists"], wanted, len(known.item_ids))
        else:
            errors = answers["rating"].clip(known.scale.low, known.scale.high) - actual
            theirs["rmse"] = np.sqrt(np.mean(errors**2))
        if "distribution" in answers:
            chances = answers["distribution"][np.arange(len(actual)), known.scale.level_of(actual)]
            theirs["log_loss"] = -np.log(chances).mean()
        seconds = float(answers["seconds"]) if "seconds" in answers else ""
        yield [peer, *cells(theirs, *MAIN, *extra), seconds]


def left_out(retrained: Recommender, known: Ratings, test: Ratings) -> Iterator[list[object]]:
    """A tenth of the users are kept from training, and served by the refresh alone."""
    rng = np.random.default_rng(0)
    absent = rng.random(len(known.user_ids)) < 0.1
    absent_ids = {user_id for user_id, out in zip(known.user_ids, absent, strict=True) if out}
    theirs = test.select(np.array([each in absent_ids for each in test.user_ids])[test.users])
    others = known.select(~absent[known.users])
    ours, bias, whole = served(others), BiasModel.fit(others), cases(known, theirs)

    def row(label: object, some: list[Case], rival: Metrics) -> list[object]:
        metrics = score(served_answers(ours, some), known, some, ours.liked_from)
        return [label, *cells(metrics, *MAIN[:2], *HONESTY[:2]), *cells(rival, *MAIN[:2])]

    yield row("all; rival: retraining", whole, evaluate(retrained, known, theirs))
    for count in (1, 3, 5):
        short = [shortened(rng, case, count) for case in whole if len(case.rated) >= count]
        rival = score(bias.answers(short, ours.liked_from), known, short, ours.liked_from)
        yield row(f"{count}; rival: bias model", short, rival)


def by_time(known: Ratings, test: Ratings) -> Iterator[list[object]]:
    """The same ratings, with the latest tenth as the test."""
    columns = [
        (np.take(r.user_ids, r.users), np.take(r.item_ids, r.items), r.values, r.times)
        for r in (known, test)
    ]
    earlier, latest = split(Ratings.from_columns(columns, known.scale), by_time=True)
    metrics = evaluate(served(earlier), earlier, latest)
    for name, each in {"bayesrec": metrics, **metrics["baselines"]}.items():
        yield [name, *cells(each, *MAIN, *HONESTY)]


def shortlist_recall(ours: Recommender, under_test: list[Case]) -> float:
    """The share of the exact top 10 by predicted rating that the strategy `rating` finds."""
    found = []
    for case in under_test[:300]:
        user = refresh(ours.snapshot, case.rated, case.ratings)
        items = ours.unrated(user)
        ratings = ours.predict(user, items).rating
        found.append(ratings[ours.rank(user, items, 10, "rating")[0]] >= np.sort(ratings)[-10])
    return float(np.mean(found))


@click.command(help=__doc__)
@click.argument("splits", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--peers/--no-peers", "with_peers", default=True, help="They take most of the time.")
def main(splits: Path, names: tuple[str, ...], with_peers: bool) -> None:
    print(hardware())
    for name in names or [*sorted(each.parent.name for each in splits.glob("*/test.csv")), "shop"]:
        known, test = load_split(splits, name)
        ours, main_labels = served(known), ("RMSE", "Log loss", "NDCG@10")
        honesty = ("Interval states", "Interval covers", "p_like error")
        header = (name, *main_labels, *honesty, "std against error", "Seconds")
        table(header, beside_peers(ours, known, test, with_peers))
        header = ("Left out, with ratings", *main_labels[:2], *honesty[:2], "Rival's", "Rival's")
        table(header, left_out(ours, known, test))
        recall = shortlist_recall(ours, cases(known, test))
        print(f"The strategy `rating` finds {recall:.2%} of the exact top 10.")
        if known.times is not None and np.ptp(known.times) > 0:
            table(("Split by time", *main_labels, *honesty), by_time(known, test))


if __name__ == "__main__":
    main()
