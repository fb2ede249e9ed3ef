"""Throwaway PostgreSQL, Redis and S3 on free loopback ports.

`python -m tests.servers pytest ...` runs pytest with DATABASE_URL and REDIS_URL pointing at them.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis

QUIET = {"stdout": subprocess.DEVNULL, "stdin": subprocess.DEVNULL}
S3_KEYS = {"accessKey": "tengate", "secretKey": "a throwaway secret"}


class Missing(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name):
    """Debian and Homebrew keep PostgreSQL's programs off the PATH."""
    places = [
        *Path("/usr/lib/postgresql").glob("*/bin"),
        *Path("/opt/homebrew/opt").glob("postgresql*/bin"),
    ]
    found = shutil.which(
        name, path=os.pathsep.join([*map(str, sorted(places, reverse=True)), os.environ["PATH"]])
    )
    if not found:
        raise Missing(f"{name} is not installed")
    return found


def wait_for(condition, what, seconds=120):
    """Polls until `condition()` gives something, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.1)
    return result


@contextmanager
def running(command, ping, stop=signal.SIGTERM, **options):
    def answers():
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} stopped with code {process.returncode}")
        try:
            ping()
        except (psycopg.OperationalError, redis.ConnectionError):
            return False
        return True

    with subprocess.Popen(command, **QUIET, **options) as process:
        try:
            wait_for(answers, command[0])
            yield
        finally:
            process.send_signal(stop)


@contextmanager
def postgres():
    # PostgreSQL refuses to run as root.
    owner = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
    port = free_port()
    url = f"postgres://tengate@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory(prefix="tengate-postgres-") as folder:
        if owner:
            shutil.chown(folder, owner["user"])
        create = ["-D", folder, "-U", "tengate", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run([program("initdb"), *create], check=True, **QUIET, **owner)
        settings = ["listen_addresses=127.0.0.1", "fsync=off", "log_min_messages=panic"]
        command = [program("postgres"), "-D", folder, "-p", str(port), "-k", folder]
        command += [f"--{setting}" for setting in settings]
        with running(command, lambda: psycopg.connect(url).close(), signal.SIGINT, **owner):
            yield url


@contextmanager
def redis_server():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with redis.Redis("127.0.0.1", port) as client, running(command, client.ping):
        yield f"redis://127.0.0.1:{port}/0"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def s3_server(folder):
    """A SeaweedFS that takes `S3_KEYS` and has no bucket yet. Yields its address."""
    identity = {"name": "tests", "credentials": [S3_KEYS], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{grpc}": free_port() for part in parts for grpc in ("", ".grpc")}
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 16,
        "volume.max": 100,
        "volume.minFreeSpace": 0,
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.ip.bind": "127.0.0.1",
        "s3.port.iceberg": 0,
    }
    command = [program("weed"), "server", *(f"-{name}={value}" for name, value in options.items())]
    with running(command, lambda: None, stop=signal.SIGKILL, cwd=folder):
        wait_for(lambda: listens(ports["s3.port"]), "SeaweedFS")
        yield f"http://127.0.0.1:{ports['s3.port']}"


def main(arguments):
    try:
        with postgres() as database, redis_server() as broker:
            env = os.environ | {"DATABASE_URL": database, "REDIS_URL": broker}
            return subprocess.run([sys.executable, "-m", *arguments], env=env).returncode
    except Missing as error:
        print(f"Not run on PostgreSQL and Redis: {error}.", file=sys.stderr)
        return 1 if os.environ.get("CI") else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
