"""A whole sweep of `bpmf-plain` beside one of SMURFF: the same model, rank 30, two threads.

python -m benchmarks.sweep SPLITS_FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.accuracy import load_split
from benchmarks.report import hardware, table
from posterior.recommender import Recommender
from training.bpmf.learner import Bpmf
from training.evaluation import evaluate
from training.fit import fit
from training.learner import Stage
from training.options import Options
from training.ratings import Ratings
from training.splits import cases
from training.workers import threads

OPTIONS = Options("bpmf-plain", rank=30, sweeps=200, threads=2)
ROUNDS = 7  # the two take turns, since a shared machine's speed drifts


def main(splits: Path) -> None:
    known, test = load_split(splits, "ml-1m")
    actual = np.concatenate([case.answers for case in cases(known, test)])
    smurff = peers.run("smurff_bpmf", known, test)["rating"].clip(known.scale.low, known.scale.high)
    their_rmse = np.sqrt(np.mean((smurff - actual) ** 2))
    our_rmse = evaluate(Recommender(fit(known, OPTIONS)), known, test)["rmse"]
    rounds = [
        (np.median(peers.run("smurff_sweeps", known, test)["sweep_seconds"]), our_sweep(known))
        for _ in range(ROUNDS)
    ]
    theirs, ours = np.array(rounds).T
    ratios = "{1:.1f} (from {0:.1f} to {2:.1f})".format(*np.percentile(theirs / ours, [0, 50, 100]))
    print(hardware())
    table(
        ("ml-1m", "Median sweep, ms", "Times as fast", "RMSE"),
        [
            ("SMURFF", 1e3 * float(np.median(theirs)), 1, f"{their_rmse:.4f}"),
            ("bpmf-plain", 1e3 * float(np.median(ours)), ratios, f"{our_rmse:.4f}"),
        ],
    )


def our_sweep(known: Ratings) -> float:
    """The median over a chain, with the hyperparameters, the noise and what is kept for serving."""
    moments: list[float] = []
    constants = (np.ones((n, 1), "f") for n in (len(known.user_ids), len(known.item_ids) + 1))
    with threads(OPTIONS.threads) as workers:
        learner = Bpmf(OPTIONS, workers, plain=True)
        learner.fit(Stage(known, None, *constants), lambda _: moments.append(time.perf_counter()))
    return float(np.median(np.diff(moments)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
