"""The `tengate` command. Each module of `tengate.commands` holds one subcommand, `command`."""

import importlib
import pkgutil

import click

from tengate import commands


class LazyGroup(click.Group):
    """Imports only the subcommand that runs, so that `inspect` does not pay for Django."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name.replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        return module.command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tengate")
def main() -> None:
    """Buy robot training data on evidence, from acceptance spec to signed record.

    Exit 0: fine. Exit 1: what was checked falls short. Exit 2: the input could not be used.
    """
