"""The peers, each set up as well as we know how. Run as: models.py PEER TASK.npz ANSWERS.npz

A task's last user and last item stand for any that training has not seen. Nothing here sees a
test rating: what is tuned, is tuned on a tenth of the training ratings.
"""

import sys
import time
from collections.abc import Callable
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse

Task = SimpleNamespace
type Answers = dict[str, Any]
type Scorer = Callable[[Any], Any]  # user numbers → (users, items) scores

SWEEPS, BURN_IN, RANK, THREADS = 200, 40, 30, 2


def surprise_svd(task: Task) -> Answers:
    import pandas as pd
    from surprise import SVD, Dataset, Reader

    frame = pd.DataFrame({"user": task.users, "item": task.items, "rating": task.ratings})
    data = Dataset.load_from_df(frame, Reader(rating_scale=task.levels[[0, -1]]))
    model = SVD(random_state=0).fit(data.build_full_trainset())
    pairs = zip(task.asked_users.tolist(), task.asked_items.tolist(), strict=True)
    return {"rating": [model.predict(*pair).est for pair in pairs]}


def smurff_sweeps(task: Task) -> Answers:
    """A short run, for its times alone."""
    return smurff_bpmf(task, burn_in=20, sweeps=21)


def smurff_bpmf(task: Task, burn_in: int = BURN_IN, sweeps: int = SWEEPS) -> Answers:
    """With a fixed noise precision, which does better than its sampled one."""
    import smurff

    mean, spread = task.ratings.mean(), task.ratings.std()
    known = sparse.coo_matrix((task.ratings - mean, (task.users, task.items)), task.shape)
    pairs, places = np.unique([task.asked_users, task.asked_items], axis=1, return_inverse=True)
    session = smurff.TrainSession(
        priors=["normal", "normal"],
        num_latent=RANK,
        burnin=burn_in,
        nsamples=sweeps - burn_in,
        num_threads=THREADS,
        seed=1,
        verbose=0,
    )
    asked = sparse.coo_matrix((np.ones(pairs.shape[1]), tuple(pairs)), task.shape)
    session.addTrainAndTest(known, asked, smurff.FixedNoise(1.85 / spread**2))
    session.init()
    moments = [time.perf_counter()]
    while session.step():
        moments.append(time.perf_counter())
    predicted = {tuple(each.coords): each.pred_avg for each in session.getTestPredictions()}
    ratings = np.array([predicted[tuple(pair)] for pair in pairs.T.tolist()])[places.ravel()]
    # Burn-in sweeps alone, which spend nothing on the test pairs.
    return {"rating": mean + ratings, "sweep_seconds": np.diff(moments)[:burn_in]}


def _myfm_blocks(task: Task) -> list[Any]:
    """Each side's ids and, as in SVD++, what they rated: for training, and for the asked pairs."""
    from myfm import RelationBlock

    rated = _rated(task, slice(None))
    sides = [
        sparse.hstack([sparse.eye(m.shape[0]), m.multiply(m.sum(1).A.clip(1) ** -0.5)], "csr")
        for m in (rated, rated.T.tocsr())
    ]
    return [
        [RelationBlock(rows, side) for rows, side in zip(pairs, sides, strict=True)]
        for pairs in ((task.users, task.items), (task.asked_users, task.asked_items))
    ]


def _myfm_options(task: Task) -> dict[str, Any]:
    groups = [*task.shape.tolist(), *task.shape[::-1].tolist()]
    return {"n_iter": SWEEPS, "n_kept_samples": SWEEPS - BURN_IN, "group_shapes": groups}


def myfm_gaussian(task: Task) -> Answers:
    from myfm import MyFMRegressor

    known, asked = _myfm_blocks(task)
    model = MyFMRegressor(rank=16).fit(None, task.ratings, X_rel=known, **_myfm_options(task))
    return {"rating": model.predict(None, asked)}


def myfm_ordered_probit(task: Task) -> Answers:
    from myfm import MyFMOrderedProbit

    known, asked = _myfm_blocks(task)
    levels = np.searchsorted(task.levels, task.ratings - 1e-6)
    model, started = MyFMOrderedProbit(rank=32), time.perf_counter()
    model.fit(None, levels, X_rel=known, **_myfm_options(task))
    seconds, chances = time.perf_counter() - started, model.predict_proba(None, asked)
    return {"rating": chances @ task.levels, "distribution": chances, "seconds": seconds}


def _rated(task: Task, which: Any) -> Any:
    users, items = task.users[which], task.items[which]
    return sparse.csr_matrix((np.ones(len(users)), (users, items)), task.shape)


def _als(rated: Any, **options: float) -> Scorer:
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(random_state=0, num_threads=THREADS, **options)
        model.fit(rated, show_progress=False)
    return lambda users: model.user_factors[users] @ model.item_factors.T


def _ease(rated: Any, regularisation: float) -> Scorer:
    """Steck (2019), on the 4,000 most rated items."""
    popular = np.argsort(-rated.sum(0).A1)[:4_000]
    some = rated[:, popular]
    inverse = np.linalg.inv((some.T @ some).toarray() + regularisation * np.eye(len(popular)))
    weights = np.eye(len(popular)) - inverse / inverse.diagonal()

    def scores(users: Any) -> Any:
        result = np.full((len(users), rated.shape[1]), -1.0)
        result[:, popular] = some[users] @ weights
        return result

    return scores


def _lists(scorer: Scorer, rated: Any, users: Any) -> Any:
    """Users with no ratings get the most rated items."""
    lists = []
    for some in np.array_split(users, len(users) // 500 + 1):
        scores = scorer(some)
        scores[rated[some].sum(1).A1 == 0] = rated.sum(0).A1
        scores[rated[some].nonzero()] = scores[:, -1] = -np.inf
        top = np.argpartition(-scores, 10)[:, :10]
        lists.append(np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1))
    return np.concatenate(lists)


def _tuned(task: Task, train: Callable[..., Scorer], grid: list[dict[str, float]]) -> Answers:
    held = np.random.default_rng(0).random(len(task.users)) < 0.1
    kept, liked = _rated(task, ~held), _rated(task, held & (task.ratings >= task.liked_from))
    users, discounts = np.unique(liked.nonzero()[0]), 1 / np.log2(np.arange(10) + 2)
    ideal = discounts.cumsum()[np.minimum(np.diff(liked.indptr)[users], 10) - 1]

    def ndcg(options: dict[str, float]) -> float:
        hits = liked[users[:, None], _lists(train(kept, **options), kept, users)].toarray()
        return float(np.mean(hits @ discounts / ideal))

    rated, best = _rated(task, slice(None)), max(grid, key=ndcg) if grid else {}
    return {"lists": _lists(train(rated, **best), rated, task.test_users)}


def implicit_default(task: Task) -> Answers:
    return _tuned(task, _als, [])


def implicit_tuned(task: Task) -> Answers:
    grid = product((1, 3), (10, 20, 40, 80))
    return _tuned(task, _als, [{"factors": 64, "alpha": a, "regularization": r} for a, r in grid])


def ease_tuned(task: Task) -> Answers:
    return _tuned(task, _ease, [{"regularisation": each} for each in (100, 300, 1_000, 3_000)])


if __name__ == "__main__":
    peer, task_file, answers_file = sys.argv[1:]
    np.savez(answers_file, **globals()[peer](Task(**np.load(task_file))))
