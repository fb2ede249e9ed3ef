"""The data folder, which holds all of an installation's state. Imports no Django."""

import os
from pathlib import Path

import platformdirs

from core.key_files import read_or_create


def location() -> Path:
    folder = os.environ.get("TENGATE_DATA_DIR") or platformdirs.user_data_dir("tengate")
    return Path(folder).expanduser().resolve()


def prepare() -> Path:
    folder = location()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    return read_or_create(folder / "secret-key")
