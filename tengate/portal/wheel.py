"""`tengate inspect` and `tengate send` as a wheel, so that a vendor runs the code that judges."""

import base64
import hashlib
import zipfile
from collections.abc import Iterator
from importlib import metadata
from io import BytesIO
from pathlib import Path

import tengate

#: Patterns under the folder that holds the packages. No setting and no data file is among them.
SOURCES = (
    "core/__init__.py",
    "core/documents.py",
    "core/errors.py",
    "core/rules/*.py",
    "inspection/**/*.py",
    "old_paths/*.py",
    "pilots/__init__.py",
    "pilots/rules/*.py",
    "procurement/__init__.py",
    "procurement/rules/*.py",
    "sheets/**/*.py",
    "tengate/__init__.py",
    "tengate/__main__.py",
    "tengate/cli.py",
    "tengate/command_helpers/*.py",
    "tengate/commands/__init__.py",
    "tengate/commands/inspect.py",
    "tengate/commands/send.py",
    "tengate/sending/*.py",
)
#: How the names start of the libraries that only the server uses.
SERVER_ONLY = (
    *("argon2", "celery", "django", "drf-", "gunicorn", "psycopg", "pyhanko", "redis"),
    *("setproctitle", "sqlalchemy", "waitress", "weasyprint", "whitenoise"),
)
TAG = "py3-none-any"


def file_name() -> str:
    return f"tengate-{metadata.version('tengate')}-{TAG}.whl"


def build() -> bytes:
    info = f"tengate-{metadata.version('tengate')}.dist-info"
    root = Path(tengate.__file__).parents[1]
    paths = sorted(path for pattern in SOURCES for path in root.glob(pattern))
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    texts = {
        "METADATA": _metadata(),
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: tengate",
            "Root-Is-Purelib: true",
            f"Tag: {TAG}",
        ],
        "entry_points.txt": ["[console_scripts]", "tengate = tengate.cli:main"],
    }
    files |= {f"{info}/{name}": "\n".join([*lines, ""]).encode() for name, lines in texts.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    wheel = BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return wheel.getvalue()


def _metadata() -> Iterator[str]:
    own = metadata.metadata("tengate")
    yield "Metadata-Version: 2.4"
    for name in ("Name", "Version", "License-Expression", "Requires-Python"):
        yield f"{name}: {own[name]}"
    for library in own.get_all("Requires-Dist") or ():
        if not library.startswith(SERVER_ONLY):
            yield f"Requires-Dist: {library}"


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
