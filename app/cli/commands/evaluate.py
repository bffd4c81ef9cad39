import json
import tempfile
from pathlib import Path
from typing import Any

import click

from app.cli.file_options import file_options
from app.cli.options import EXISTING_FILE, json_option, training_options
from app.cli.output import print_table, progress_bar
from app.cli.split_options import Split, split_options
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
@split_options
@training_options
@file_options
@json_option
def command(file: Path, split: Split, options: Options, layout: Layout, as_json: bool) -> None:
    """Score a model on ratings that it has not seen, as it would be served."""
    from app.settings import load_settings
    from posterior.recommender import Recommender
    from posterior.snapshot import Snapshot
    from training.evaluation import evaluate
    from training.fit import fit

    liked_from = load_settings().liked_from
    known, test = split.load(file, layout, options.seed)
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
        f"tested on {metrics['test_ratings']:,} ratings by {metrics['test_users']:,} users.\n"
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
