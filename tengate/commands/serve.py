import ipaddress
import os
import socket
import sys

import click

from tengate.command_helpers import startup
from tengate.command_helpers.exits import Unusable

#: The defaults cap it, to stay under the 100 connections that PostgreSQL allows.
CORES = os.cpu_count() or 1


@click.command(short_help="Start Tengate.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=8000,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="0 picks a free one.",
)
@click.option(
    "--web-processes",
    envvar="WEB_CONCURRENCY",
    default=min(CORES, 8),
    type=click.IntRange(1),
    help="Web processes. Default: one per core, up to 8.",
)
@click.option(
    "--inspectors",
    envvar="INSPECTION_CONCURRENCY",
    default=min(CORES, 24),
    type=click.IntRange(1),
    help="Maximum inspection workers. Default: one per core, up to 24.",
)
def command(host: str, port: int, web_processes: int, inspectors: int) -> None:
    """Update the database, then run the web server, the workers and the scheduler.

    All data is kept in TENGATE_DATA_DIR, by default your user data folder.
    """
    with startup.exclusive(), _listen(host, port) as listener:
        _describe(listener, host)
        startup.open_workspace()
        # Models can be imported only now.
        from tengate.serving import child, readiness, supervisor

        # In a process of its own, or every later one would inherit the memory that it takes.
        migration = child.Child("migrate", _migrate)
        supervisor.preload()
        if code := migration.wait():
            sys.exit(code)
        running = supervisor.Supervisor(
            listener, web_processes=web_processes, inspectors=inspectors
        )
        running.run(on_ready=lambda: click.echo(readiness.greeting()))


def _migrate() -> None:
    from tengate.serving import readiness

    try:
        startup.open_workspace(migrate=True)
        readiness.prepare()
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Unusable(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --host or --port."
        ) from error


def _describe(listener: socket.socket, host: str) -> None:
    """Tell the settings, here and in each child, where the site can be reached."""
    bound, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(bound)
    name = socket.gethostname() if address.is_unspecified else f"[{host}]" if ":" in host else host
    os.environ["TENGATE_ON_LOOPBACK"] = str(address.is_loopback and "TENGATE_URL" not in os.environ)
    if "TENGATE_URL" not in os.environ:
        os.environ["TENGATE_URL"] = f"http://{name}:{port}"
        if address.is_unspecified:
            # Colleagues may use any of this machine's names. No link is built from that header.
            os.environ.setdefault("TENGATE_ALLOWED_HOSTS", "*")
