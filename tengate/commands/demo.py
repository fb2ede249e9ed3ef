import json
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

import click

from core.errors import DomainError
from tengate.command_helpers import startup
from tengate.command_helpers.exits import Unusable

if TYPE_CHECKING:
    from tengate.demo.building import Demo


@click.command(short_help="Fill an empty data folder with example purchases.")
@click.option("--json", "as_json", is_flag=True, help="Print accounts and paths as JSON.")
@click.option(
    "--serve",
    "port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Serve on this port as soon as there is something to see, and add the rest meanwhile.",
)
def command(as_json: bool, port: int | None) -> None:
    """Fill an empty data folder with invented people, vendors and purchases.

    Set TENGATE_DATA_DIR to a new folder and run this. Then run "tengate serve", unless you gave
    --serve.
    """
    if as_json and port is not None:
        raise Unusable("Give either --json or --serve.")
    # So that the processes which this one starts are ended with it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ExitStack() as building, ExitStack() as lock:
            lock.enter_context(startup.exclusive())
            demo = _begin(building)
            if port is not None:
                lock.close()
                sys.exit(_serve(demo, port, building))
            for step in building.enter_context(closing(demo.fill())):
                click.echo(f"{step}…", err=True)
    except DomainError as error:
        raise Unusable(error.message) from error
    if as_json:
        _print_json(demo)
    else:
        _print_accounts(demo)
        _print_record(demo)


def _begin(building: ExitStack) -> "Demo":
    startup.open_workspace(migrate=True)
    # Models can be imported only now.
    from core import access
    from tengate.demo import assistant, clock, keep_to_itself

    if access.is_set_up():
        raise Unusable(
            "This workspace already has people in it, and the demo fills only an empty one. "
            "Set TENGATE_DATA_DIR to a new folder."
        )
    click.echo("Building the demo's purchases…", err=True)
    recorder = building.enter_context(assistant.started())
    from tengate.demo.building import Demo

    keep_to_itself()
    building.enter_context(clock.adjustable())
    return Demo(recorder.archive)


def _serve(demo: "Demo", port: int, building: ExitStack) -> int:
    """Returns the server's exit code. It has a process of its own, and so the real time."""
    _print_accounts(demo)
    arguments = [sys.executable, "-P", "-m", "tengate", "serve", "--port", str(port)]
    with subprocess.Popen(arguments) as server:
        try:
            with suppress(KeyboardInterrupt):
                with building:
                    _fill_beside(server, demo)
                server.wait()
        finally:
            server.terminate()
    return server.returncode


def _fill_beside(server: subprocess.Popen[bytes], demo: "Demo") -> None:
    try:
        with closing(demo.fill()) as steps:
            if all(server.poll() is None for _ in steps):
                click.echo("\nThe demo is complete.")
                _print_record(demo)
    except DomainError as error:
        # A visitor may have changed the purchase that was being filled in.
        click.echo(f"\nThe rest of the demo was left out. {error.message}", err=True)


def _print_json(demo: "Demo") -> None:
    from decisions.exports import keys

    found = {
        "accounts": [
            {"role": it.role, "email": it.person.email, "password": it.password, "token": it.token}
            for it in demo.cast.accounts.values()
        ],
        "records": [str(demo.record_path)],
        "certificate": str(keys.certificate_path()),
    }
    click.echo(json.dumps(found, indent=2))


def _print_accounts(demo: "Demo") -> None:
    for account in demo.cast.accounts.values():
        click.echo(f"  {account.person.email:<24} {account.password}")
    click.echo("On this machine you need no password: the sign-in page has a button for each.")


def _print_record(demo: "Demo") -> None:
    from decisions.exports import keys

    check = f"tengate verify {demo.record_path} --trust {keys.certificate_path()}"
    click.echo(f"Check its signed record with: {check}")
