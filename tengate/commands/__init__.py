"""One module for each subcommand of `tengate`, and the exit codes that they share."""

import click

FALLS_SHORT = 1


class Unusable(click.ClickException):
    """The input could not be used: one message, no traceback, exit 2."""

    exit_code = 2
