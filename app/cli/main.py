"""The entry point."""

import importlib
import pkgutil
from typing import Any

import click

from app.cli import commands
from app.errors import RefusalError
from posterior.errors import InputError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """What the user can mend gets a message, not a traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError, click.ClickException, click.exceptions.Exit:
            raise
        except (InputError, RefusalError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            from app.store.database import describe  # too slow to import every time

            # Such as a full disk or a lost server. Every driver's class for those has this name.
            if any(kind.__name__ == "OperationalError" for kind in type(error).__mro__):
                raise click.ClickException(f"The database failed: {describe(error)}") from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bayesrec")
def main() -> None:
    """A recommendation service that says how sure it is.

    Settings come from environment variables that start with BAYESREC_.
    """


for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    main.add_command(importlib.import_module(module.name).command)
