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
from training.splits import cases
from training.workers import threads

OPTIONS = Options("bpmf-plain", rank=30, sweeps=200, threads=2)


def main(splits: Path) -> None:
    known, test = load_split(splits, "ml-1m")
    actual = np.concatenate([case.answers for case in cases(known, test)])
    smurff = peers.run("smurff_bpmf", known, test)
    errors = smurff["rating"].clip(known.scale.low, known.scale.high) - actual
    theirs = float(np.median(smurff["sweep_seconds"]))

    # Every sweep of a chain, with the hyperparameters, the noise and what is kept for serving.
    moments: list[float] = []
    constants = (np.ones((n, 1), "f") for n in (len(known.user_ids), len(known.item_ids) + 1))
    with threads(OPTIONS.threads) as workers:
        learner = Bpmf(OPTIONS, workers, plain=True)
        learner.fit(Stage(known, None, *constants), lambda _: moments.append(time.perf_counter()))
    ours = float(np.median(np.diff(moments)))
    rmse = evaluate(Recommender(fit(known, OPTIONS)), known, test)["rmse"]

    print(hardware())
    table(
        ("ml-1m", "Median sweep, ms", "Times as fast", "RMSE"),
        [
            ("SMURFF", 1e3 * theirs, 1.0, f"{np.sqrt(np.mean(errors**2)):.4f}"),
            ("bpmf-plain", 1e3 * ours, theirs / ours, f"{rmse:.4f}"),
        ],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
