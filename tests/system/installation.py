"""A whole installation in processes of its own, as an operator runs it.

It uses the embedded database and broker, or PostgreSQL and Redis where DATABASE_URL is set.
"""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import pytest
from uv import find_uv_bin

from tests.servers import redis_server, wait_for

ROOT = Path(__file__).parents[2]
TENGATE = str(Path(sys.executable).with_name("tengate"))


class Workspace:
    def __init__(self, folder, program=TENGATE):
        self.folder, self.program = folder, program
        inherited = ("TENGATE_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "PYTHONPATH")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
        self.env["TENGATE_DATA_DIR"] = str(folder / "data")

    def run(self, *arguments):
        """Run `tengate` to its end."""
        command = [self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )

    def python(self, code):
        """Run code with Django set up on this workspace, and return what it prints."""
        start = "from tengate.command_helpers.startup import open_workspace; open_workspace()\n"
        done = subprocess.run(
            [sys.executable, "-c", start + code],
            env=self.env,
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def serve(self, *options):
        log = self.folder / f"serve-{uuid.uuid4().hex}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [self.program, "serve", "--port", "0", *options],
                env=self.env,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        try:
            yield Installation(self, process, log)
        finally:
            process.terminate()
            process.wait()
            print(log.read_text())


class Installation:
    def __init__(self, workspace, process, log):
        self.workspace, self.process, self.log = workspace, process, log
        wait_for(lambda: "Ctrl+C" in log.read_text() or process.poll() is not None, "the server")
        assert process.poll() is None, log.read_text()
        self.url = re.search(r"Tengate is at (\S+)/", log.read_text())[1]
        link = re.search(r"\S+/accounts/join/\S+", log.read_text())
        self.setup_link = link[0] if link else None

    def processes(self, role=None):
        """The supervisor's descendants; or the processes of one role, then what they started.

        A queue has no worker while it has no work.
        """
        supervisor = psutil.Process(self.process.pid)
        if role is None:
            return supervisor.children(recursive=True)
        found, started = [], []
        for child in supervisor.children():
            with suppress(psutil.NoSuchProcess):
                if " ".join(child.cmdline()).split() == ["tengate", role]:
                    started += child.children(recursive=True)
                    found.append(child)
        return found + started

    def request(self, method, path, *, token=None, body=None, headers=None):
        """The status, and the body as JSON or bytes. A `body` that is not bytes goes as JSON."""
        headers = dict(headers or {})
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if body is not None and not isinstance(body, bytes):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        request = urllib.request.Request(self.url + path, body, headers, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            reply = direct.open(request, timeout=120)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            content = reply.read()
            is_json = reply.headers.get_content_type() == "application/json"
            return reply.status, json.loads(content) if is_json else content


@contextmanager
def empty_workspace(folder, program=TENGATE):
    workspace = Workspace(folder, program)
    with ExitStack() as stack:
        if url := os.environ.get("DATABASE_URL"):
            name = f"tengate_{uuid.uuid4().hex}"
            admin = stack.enter_context(psycopg.connect(url, autocommit=True))
            admin.execute(f"CREATE DATABASE {name}")
            stack.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
            workspace.env["DATABASE_URL"] = f"{url.rpartition('/')[0]}/{name}"
            workspace.env["REDIS_URL"] = stack.enter_context(redis_server())
        yield workspace


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """The `bin` folder of Tengate as the Dockerfile installs it, without the tests' packages."""
    last = re.findall(r"^RUN uv (sync .*)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[-1]
    folder = tmp_path_factory.mktemp("shipped")
    # uv would otherwise reuse a wheel that it built from earlier source.
    command = [find_uv_bin(), *last.split(), "--reinstall-package", "tengate"]
    place = {"UV_PROJECT_ENVIRONMENT": str(folder), "UV_PYTHON": sys.executable}
    done = subprocess.run(command, cwd=ROOT, env=os.environ | place, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not list(folder.glob("lib/*/site-packages/pytest"))
    return folder / "bin"


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace. Change its `env` before `with workspace.serve() as installation`."""
    with empty_workspace(tmp_path) as workspace:
        yield workspace


@pytest.fixture
def installation(workspace):
    with workspace.serve() as installation:
        yield installation
