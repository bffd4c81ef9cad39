"""Options that several commands share, gathered into one record each."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from training.options import MODELS, OBJECTIVES, Options

type Command = Callable[..., None]
type Decorator = Callable[[Command], Command]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def gathered(name: str, record: Any, *options: Decorator) -> Decorator:
    """Add options named as a dataclass's fields, and pass the command that record as `name`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**given: Any) -> None:
            mine = {
                field.name: given.pop(field.name) for field in fields(record) if field.name in given
            }
            command(**given, **{name: record(**mine)})

        decorated: Command = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


seed_option = click.option("--seed", type=int, default=Options.seed, show_default=True)
threads_option = click.option(
    "--threads", type=int, help="Default: every processor that may be used."
)
device_option = click.option(
    "--device",
    default=Options.device,
    show_default=True,
    help="Where PyTorch trains: cpu, cuda or cuda:N.",
)
training_options = gathered(
    "options",
    Options,
    click.option("--model", type=click.Choice(MODELS), default=Options.model, show_default=True),
    click.option("--rank", type=int, help="The number of factors. Default: the model's own."),
    click.option("--sweeps", type=int, help="Passes over the ratings. Default: the model's own."),
    seed_option,
    threads_option,
    device_option,
    click.option(
        "--objective",
        type=click.Choice(OBJECTIVES),
        default=Options.objective,
        show_default=True,
        help="What VABMF minimises.",
    ),
)
