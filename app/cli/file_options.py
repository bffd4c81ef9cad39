"""The options of every command that reads a file."""

import click

from app.cli.options import Decorator, gathered
from app.files.layout import Layout


def _column(role: str, holds: str) -> Decorator:
    return click.option(f"--{role}-column", metavar="NAME|NUMBER", help=f"The column of {holds}.")


_ANY_FILE = (
    click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
    click.option("--separator", metavar="TEXT", help="Between cells; `tab` and `space` work too."),
    click.option("--quotes/--no-quotes", default=None, help='Whether " encloses a cell.'),
    click.option("--encoding", metavar="NAME", help="Default: UTF-8, or UTF-16 with its mark."),
    click.option("--ids", type=click.Choice(["text", "numbers"]), help="Whether 7.0 means 7."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--skip-bad-rows", is_flag=True, help="Use the good rows, and list the others."),
)

file_options = gathered(
    "layout",
    Layout,
    click.option(
        "--scale",
        envvar="BAYESREC_SCALE",
        metavar="MIN:MAX[:STEP]",
        help="The rating scale. Default: the stored one, or else inferred.",
    ),
    _column("user", "user ids"),
    _column("item", "item ids"),
    _column("rating", "ratings"),
    _column("timestamp", "times, or `none`"),
    click.option(
        "--date-format",
        metavar="FORMAT",
        help="day-first, month-first, unix, excel, or a pattern such as %y/%m/%d.",
    ),
    *_ANY_FILE,
)

items_file_options = gathered(
    "layout",
    Layout,
    _column("item", "item ids"),
    _column("title", "titles, or `none`"),
    _column("categories", "categories, or `none`"),
    _column("hidden", "true or false for hidden, or `none`"),
    click.option("--category-separator", metavar="TEXT", help="Between an item's categories."),
    *_ANY_FILE,
)
