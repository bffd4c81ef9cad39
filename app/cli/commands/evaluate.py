import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from app.cli.file_options import file_options
from app.cli.options import EXISTING_FILE, json_option, training_options
from app.cli.output import print_table, progress_bar
from app.files.layout import Layout
from training.options import Options

LABELS = {
    "rmse": "RMSE",
    "mae": "MAE",
    "log_loss": "log loss",
    "interval_probability": "90% intervals: stated probability",
    "interval_coverage": "90% intervals: observed coverage",
    "p_like_calibration_error": "p_like calibration error",
    "std_error_correlation": "correlation of std with error",
    "ndcg_at_10": "NDCG@10",
    "recall_at_10": "recall@10",
    "catalogue_coverage": "catalogue coverage",
}


@click.command("evaluate")
@click.argument("file", type=EXISTING_FILE)
@click.option("--test", "test_file", type=EXISTING_FILE, help="Train on FILE and test on this.")
@click.option(
    "--split",
    "split_by",
    type=click.Choice(["random", "time"]),
    help="Test on a random tenth of FILE (the default), or on its latest tenth.",
)
@training_options
@file_options
@json_option
def command(
    file: Path,
    test_file: Path | None,
    split_by: str | None,
    options: Options,
    layout: Layout,
    as_json: bool,
) -> None:
    """Score a model on ratings that it has not seen, as it would be served."""
    if test_file and split_by:
        raise click.UsageError("Give --test or --split, not both.")

    from app.files.ratings import load_ratings
    from app.settings import load_settings
    from posterior.recommender import Recommender
    from posterior.snapshot import Snapshot
    from training.evaluation import evaluate
    from training.fit import fit
    from training.splits import split

    liked_from, known = load_settings().liked_from, load_ratings(file, layout)
    if test_file:
        test = load_ratings(test_file, replace(layout, scale=str(known.scale)))
    else:
        known, test = split(known, by_time=split_by == "time", seed=options.seed)
    with tempfile.TemporaryDirectory() as folder, progress_bar("Training") as progress:
        fit(known, options, progress, liked_from).save(folder)
        snapshot = Snapshot.load(folder)
        metrics = evaluate(Recommender(snapshot, liked_from), known, test)
    metrics |= {"train_ratings": len(known), "train_seconds": snapshot.report["seconds"]}
    if as_json:
        click.echo(json.dumps(metrics, indent=1))
    else:
        _print_report(options.model, metrics)


def _print_report(model: str, metrics: dict[str, Any]) -> None:
    click.echo(
        f"Trained on {metrics['train_ratings']:,} ratings in {metrics['train_seconds']:.1f} s; "
        f"tested on {metrics['test_ratings']:,} of {metrics['test_users']:,} users.\n"
    )
    models = {model: metrics, **metrics["baselines"]}
    rows = [(label, *(each[name] for each in models.values())) for name, label in LABELS.items()]
    print_table(("", *models), rows)

    for name in ("rmse", "log_loss", "ndcg_at_10"):
        click.echo(f"\n{LABELS[name]}, by how many ratings the user had:")
        groups = zip(*(each["by_user_ratings"] for each in models.values()), strict=True)
        print_table(
            ("ratings", "tested", *models),
            [(_span(g[0]), g[0]["test_ratings"], *(each[name] for each in g)) for g in groups],
        )


def _span(group: dict[str, Any]) -> str:
    if group["to"] is None:
        return f"{group['from']} or more"
    return f"{group['from']} to {group['to']}" if group["to"] else "none"
