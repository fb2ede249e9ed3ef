"""The exit codes that the commands share."""

import click

FALLS_SHORT = 1


class Unusable(click.ClickException):
    """The input could not be used: one message, no traceback, exit 2."""

    exit_code = 2
