"""VABMF beside PMF and its own ablations, scored through the serving code.

    python -m benchmarks.vabmf SPLITS_FOLDER [--split NAME]... [--model NAME]... [--device cuda]

The folder holds NAME/train.csv and NAME/test.csv for each split. Seconds are those of the whole
of `fit`, once PyTorch has been loaded and has run.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import torch
from torch import Tensor

from app.files.layout import Layout
from app.files.ratings import load_ratings
from benchmarks.report import hardware, table
from posterior.recommender import Recommender
from posterior.snapshot import Snapshot
from training.evaluation import evaluate
from training.fit import fit
from training.options import Options
from training.ratings import Ratings
from training.synthetic import generate
from training.vabmf.autoencoder import Encoder, Latents
from training.vabmf.learner import Vabmf
from training.vabmf.objective import AS_WRITTEN, Objective


def without(*terms: str) -> Objective:
    return Objective(without=frozenset(terms))


NO_AUTOENCODER, PMF = "no encoder or decoder", "PMF (no z)"
OBJECTIVES = {
    "VABMF": Objective(),
    "no decoder": without("reconstruction"),
    NO_AUTOENCODER: without("reconstruction"),
    "no user_doubt": without("user_doubt"),
    "no score_variance": without("score_variance"),
    "as written": AS_WRITTEN,
}
MODELS = (*OBJECTIVES, PMF)


def unencoded(encoder: Encoder, _users: Tensor, items: Tensor, counts: Tensor) -> Latents:
    """Plain variational Bayes: a free mean for each item, and a variance from its count."""
    return Latents(Objective.tau * items, -torch.outer(counts, encoder.log_evidence.exp()).log1p())


def trained(model: str, ratings: Ratings, options: Options) -> Snapshot:
    if model == PMF:
        return fit(ratings, replace(options, model="pmf", device="cpu"))
    with ExitStack() as changes:
        learner = partial(Vabmf, objective=OBJECTIVES[model])
        changes.enter_context(patch("training.fit.learner_for", learner))
        if model == NO_AUTOENCODER:
            changes.enter_context(patch.object(Encoder, "forward", unencoded))
        return fit(ratings, options)


def rows(folder: Path, models: tuple[str, ...], options: Options) -> Iterator[list[object]]:
    known = load_ratings(folder / "train.csv", Layout())
    test = load_ratings(folder / "test.csv", Layout(scale=str(known.scale)))
    for model in models:
        snapshot = trained(model, known, options)
        metrics, report = evaluate(Recommender(snapshot), known, test), snapshot.report
        latent = [report["diagnostics"].get(name, "") for name in ("kl_per_item", "active_units")]
        scores = [f"{metrics[name]:.4f}" for name in ("rmse", "log_loss")]
        yield [folder.name, model, *scores, *latent, report["seconds"]]


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", "splits", multiple=True, default=["ml-100k-u1", "ml-1m"])
@click.option("--model", "models", multiple=True, type=click.Choice(MODELS), default=MODELS)
@click.option("--device", default=Options.device)
@click.option("--threads", type=int)
def main(
    folder: Path, splits: tuple[str, ...], models: tuple[str, ...], device: str, threads: int | None
) -> None:
    options = Options("vabmf", threads=threads, device=device)
    fit(generate(100, 50, per_user=20).ratings, options)
    print(hardware(), *([] if device == "cpu" else [torch.cuda.get_device_name(device)]), sep="; ")
    header = ("Split", "Model", "RMSE", "Log loss", "KL an item", "Active units", "Seconds")
    table(header, (row for split in splits for row in rows(folder / split, models, options)))


if __name__ == "__main__":
    main()
