"""docker-compose.yml without containers: its own commands, environment and health checks.

Only what a container would supply is replaced: host names, ports, /data and /tmp. In front stands
deploy/nginx.conf, and beside it an S3 server and a mail server. All listen on loopback.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import psycopg

from tests.mail_server import SmtpServer
from tests.needs import missing
from tests.servers import QUIET, S3_KEYS, free_port, listens, program, running, s3_server, wait_for
from tests.system.installation import ROOT, Workspace

APPLICATION = ("web", "worker", "inspector", "scheduler")
ON_LOOPBACK = {"postgres": ["-h", "127.0.0.1", "-k", ""], "redis": ["--bind", "127.0.0.1"]}
#: PostgreSQL refuses to run as root.
NOT_ROOT = {"user": "nobody"} if os.geteuid() == 0 else {}


def compose_config(folder, settings):
    """`docker-compose config` on the example .env, with these settings added."""
    compose = shutil.which("docker-compose") or missing("docker-compose is not on PATH")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    lines = [f"{name}={value}\n" for name, value in settings.items()]
    (folder / ".env").write_text((ROOT / ".env.example").read_text() + "".join(lines))
    command = [compose, "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


def on_a_small_disk(folder, size):
    """Before a command: for it alone, the folder is an empty tmpfs, which goes when it ends."""
    mount = f'mount -t tmpfs -o size={size} tmpfs "$0" && exec "$@"'
    prefix = ["unshare", "--mount", "--map-root-user", "sh", "-c", mount, str(folder)]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        missing("This user may not mount a tmpfs in a namespace")
    return prefix


class MailServer:
    def __init__(self):
        self.port, self.received, self.server = free_port(), [], None

    async def handle_DATA(self, server, session, envelope):
        self.received.append(envelope)
        return "250 OK"

    def start(self):
        self.server = SmtpServer(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        self.server.start()

    def stop(self):
        if self.server:
            self.server.stop()
            self.server = None


class Stack:
    def __init__(self, folder, s3, shipped):
        self.shipped = shipped
        self.folder, self.processes, self.mail = folder, {}, MailServer()
        self.ports = {inside: free_port() for inside in (443, 5432, 6379, 8000)}
        self.url = f"https://127.0.0.1:{self.ports[443]}"
        self.certificate = folder / "certificate.pem"
        self.settings = {
            "TENGATE_URL": self.url,
            "POSTGRES_PASSWORD": secrets.token_hex(24),
            "REDIS_PASSWORD": secrets.token_hex(24),
            "EMAIL_URL": f"smtp://127.0.0.1:{self.mail.port}",
            "TENGATE_FILES_S3": "s3://files/tengate",
            "TENGATE_FILES_S3_ENDPOINT": s3,
            "TENGATE_FILES_S3_ACCESS_KEY": S3_KEYS["accessKey"],
            "TENGATE_FILES_S3_SECRET_KEY": S3_KEYS["secretKey"],
            "AWS_EC2_METADATA_DISABLED": "true",
            "TENGATE_JOB_HEARTBEAT_SECONDS": 1,
            "WEB_CONCURRENCY": 2,
            "INSPECTION_CONCURRENCY": 1,
        }
        config = compose_config(folder, self.settings)
        assert config.returncode == 0, config.stderr
        self.services = json.loads(config.stdout)["services"]
        self.bucket = boto3.resource(
            "s3",
            endpoint_url=s3,
            region_name="us-east-1",
            aws_access_key_id=S3_KEYS["accessKey"],
            aws_secret_access_key=S3_KEYS["secretKey"],
        ).Bucket("files")
        #: As `docker compose exec web`.
        self.exec = Workspace(folder, str(shipped / "tengate"))
        self.exec.env = self._environment("web")

    def up(self):
        self.bucket.create()
        self.mail.start()
        self._create_database()
        self.start("postgres", "redis")
        with psycopg.connect(self.exec.env["DATABASE_URL"], dbname="postgres") as admin:
            admin.autocommit = True
            admin.execute("CREATE DATABASE tengate")
        self._spawn("migrate")
        assert self.processes.pop("migrate").wait() == 0, self.log("migrate")
        self.start(*APPLICATION)

    def down(self):
        for name in self.processes.keys() - {"postgres"}:
            self.kill(name)
        if self.processes:
            self.stop("postgres")
        self.mail.stop()

    def start(self, *names, within=()):
        """`worker-2` is a second container of `worker`. `within` goes before the command."""
        for name in names:
            self._spawn(name, within)
        for name in names:
            wait_for(lambda name=name: self.is_healthy(name), f"{name} to be healthy")

    def stop(self, name):
        """With the signal that the service's image names. Returns the exit code."""
        process = self.processes.pop(name)
        process.send_signal(signal.SIGINT if name == "postgres" else signal.SIGTERM)
        return process.wait(60)

    def kill(self, name):
        """`kill -9` of everything in the container."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def is_healthy(self, name):
        assert self.processes[name].poll() is None, self.log(name)
        form, *words = (self._here(it, name) for it in self._service(name)["healthcheck"]["test"])
        command = ["sh", "-c", *words] if form == "CMD-SHELL" else [program(words[0]), *words[1:]]
        done = subprocess.run(command, env=self._environment(name), capture_output=True)
        return done.returncode == 0

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def database(self, **options):
        return psycopg.connect(self.exec.env["DATABASE_URL"], **options)

    def rows(self, query, *parameters):
        with self.database() as connection:
            return connection.execute(query, parameters).fetchall()

    @contextmanager
    def proxy(self):
        key = self.folder / "key.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        make += " -subj /CN=Trial -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", key, "-out", self.certificate]
        subprocess.run([*make.split(), *files], check=True, capture_output=True)
        server = (
            (ROOT / "deploy/nginx.conf")
            .read_text()
            .replace("listen 443", f"listen 127.0.0.1:{self.ports[443]}")
            .replace("127.0.0.1:8000", f"127.0.0.1:{self.ports[8000]}")
            .replace("/etc/ssl/tengate/fullchain.pem", str(self.certificate))
            .replace("/etc/ssl/tengate/privkey.pem", str(key))
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} http {{{scratch}{server}}}"
        )
        nginx = shutil.which("nginx") or missing("nginx is not on PATH")
        command = [nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "nginx.log"]
        with running(command, lambda: None):
            wait_for(lambda: listens(self.ports[443]), "nginx")
            yield

    def _service(self, name):
        return self.services[name.partition("-")[0]]

    def _here(self, text, name):
        text = re.sub(r"^/data\b|(?<!\S)/tmp/", lambda it: self._path(it[0], name), text)
        text = re.sub(r"(?<=@)(postgres|redis)(?=:)|^0\.0\.0\.0", "127.0.0.1", text)
        return re.sub(r"\b(5432|6379|8000)\b", lambda it: str(self.ports[int(it[0])]), text)

    def _path(self, inside, name):
        return f"{self.folder}/data" if inside == "/data" else f"{self.folder}/tmp-{name}/"

    def _environment(self, name):
        given = self._service(name)["environment"]
        return {
            "PATH": f"{self.shipped}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.folder),
            "PGDATA": str(self.folder / "postgres"),
            # The image does not run as root, and the trial may.
            "PYTHONWARNINGS": "ignore:You're running the worker with superuser privileges",
            **{key: self._here(value, name) for key, value in given.items()},
        }

    def _spawn(self, name, within=()):
        scratch = Path(self._path("/tmp/", name))
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        env = self._environment(name) | {"TMPDIR": str(scratch)}
        first, *rest = (self._here(word, name) for word in self._service(name)["command"])
        if name in ON_LOOPBACK:
            first, rest = program(first), [*rest, *ON_LOOPBACK[name]]
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [*within, first, *rest],
                env=env,
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **(NOT_ROOT if name == "postgres" else {}),
            )

    def _create_database(self):
        """What the postgres image does at its first start."""
        env = self._environment("postgres")
        Path(env["PGDATA"]).mkdir()
        if NOT_ROOT:
            shutil.chown(env["PGDATA"], NOT_ROOT["user"])
        (password := self.folder / "password").write_text(env["POSTGRES_PASSWORD"])
        command = [program("initdb"), "-U", env["POSTGRES_USER"], "-A", "scram-sha-256", "-N"]
        command += ["-E", "UTF8", "--no-locale", f"--pwfile={password}"]
        subprocess.run(command, env=env, cwd="/", check=True, **QUIET, **NOT_ROOT)


@contextmanager
def production(folder, shipped):
    if not shutil.which("weed"):
        missing("SeaweedFS (weed) is not on PATH")
    folder.chmod(0o755)
    (folder / "s3").mkdir()
    with ExitStack() as cleanup:
        stack = Stack(folder, cleanup.enter_context(s3_server(folder / "s3")), shipped)
        cleanup.callback(stack.down)
        stack.up()
        cleanup.enter_context(stack.proxy())
        yield stack
