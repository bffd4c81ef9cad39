import json
import os
from pathlib import Path

import click

from app.cli.file_options import file_options
from app.cli.options import EXISTING_FILE, device_option, json_option, seed_option, threads_option
from app.cli.output import print_table, progress_bar
from app.cli.split_options import Split, split_options
from app.files.layout import Layout
from training.comparison.entrants import ENTRANTS, NEED_TORCH
from training.options import Options


def _check_output(_context: click.Context, _option: click.Parameter, path: Path) -> Path:
    """Before minutes of training, and so that no file of ratings is written over."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the report's name must end in .html.")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.BadParameter(f"{path.parent} is not a folder that can be written to.")
    return path


@click.command("compare")
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="comparison.html",
    show_default=True,
    callback=_check_output,
    help="Where to write the report.",
)
@click.option(
    "--skip",
    type=click.Choice(list(ENTRANTS)),
    multiple=True,
    help="Leave out; repeatable.",
)
@split_options
@seed_option
@threads_option
@device_option
@file_options
@json_option
def command(
    file: Path,
    output: Path,
    skip: tuple[str, ...],
    split: Split,
    seed: int,
    threads: int | None,
    device: str,
    layout: Layout,
    as_json: bool,
) -> None:
    """Fit every model to one split of FILE. Print a table, and write a report with plots."""
    from app.report.page import page
    from app.report.table import HEADER, ranked, row
    from app.settings import load_settings
    from training.comparison.contest import Contest
    from training.models import INSTALL_TORCH, has_torch

    options = Options("vabmf", seed=seed, threads=threads, device=device)
    names, notes = [name for name in ENTRANTS if name not in skip], []
    if with_torch := [name for name in names if name in NEED_TORCH]:
        if has_torch():
            from training.torch_setup import device_named

            device_named(device)
        else:
            names = [name for name in names if name not in with_torch]
            notes.append(f"Skipped {' and '.join(with_torch)}: no PyTorch. {INSTALL_TORCH}")
            click.echo(notes[-1], err=True)
    if not names:
        raise click.UsageError("No model is left to compare.")

    known, test = split.load(file, layout, seed)
    with progress_bar("Training") as progress:
        entries = Contest(known, test, options, load_settings().liked_from).run(names, progress)
    summary = (
        f"Trained on {len(known):,} ratings of {file.name} ({len(known.user_ids):,} users, "
        f"{len(known.item_ids):,} items) with seed {seed}. Tested on {len(test):,} ({split})."
    )
    if as_json:
        results = {entry.name: entry._asdict() for entry in entries}
        click.echo(json.dumps(results, indent=1))
    else:
        click.echo(f"{summary}\n")
        print_table(HEADER, [row(entry) for entry in ranked(entries)])
    output.write_text(page(file.name, [summary, *notes], entries), "utf-8", errors="replace")
    click.echo(f"\nWrote the report to {output}.", err=as_json)
