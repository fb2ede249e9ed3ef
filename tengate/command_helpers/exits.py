"""The exit codes that the commands share."""

import click

FALLS_SHORT = 1


class Unusable(click.ClickException):
    """The input could not be used: one message, no traceback, exit 2."""

    exit_code = 2


def unusable(cause: object) -> Unusable:
    """For a message that marks the names of settings with backticks."""
    from pilots.rules.figures import without_backticks

    return Unusable(without_backticks(str(cause)))
