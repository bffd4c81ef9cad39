"""The options of every command that reads a file of ratings."""

import click

from app.cli.options import gathered
from app.files.layout import Layout

file_options = gathered(
    "layout",
    Layout,
    click.option(
        "--scale",
        envvar="BAYESREC_SCALE",
        metavar="MIN:MAX[:STEP]",
        help="The rating scale. Default: the stored one, or else inferred.",
    ),
)
