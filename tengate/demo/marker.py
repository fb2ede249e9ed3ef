"""The file that marks a data folder as a demo, and lists its invented people."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings


def write(emails: Iterable[str]) -> None:
    _path().write_text("\n".join(emails))


def emails() -> list[str]:
    return _path().read_text().split() if _path().exists() else []


def _path() -> Path:
    return settings.DATA_DIR / "demo-people"
