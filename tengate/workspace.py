"""The data folder, which holds all of an installation's state. Imports no Django."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def location() -> Path:
    folder = os.environ.get("TENGATE_DATA_DIR") or platformdirs.user_data_dir("tengate")
    return Path(folder).expanduser().resolve()


def prepare() -> Path:
    folder = location()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Linking never overwrites, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
