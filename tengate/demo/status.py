"""What the demo's notice says: how far the building has come, and what there is to see."""

from pathlib import Path
from typing import Literal

from django.conf import settings

from core.documents import Document


class Highlight(Document):
    title: str
    text: str
    path: str


class Status(Document):
    #: The purchase that the highlights are of.
    purchase: int
    state: Literal["filling", "complete", "stopped"] = "filling"
    #: What is being done, or why it stopped.
    note: str = ""
    highlights: tuple[Highlight, ...] = ()


def write(status: Status) -> None:
    """Whole or not at all, since a server may be reading it."""
    draft = _path().with_suffix(".draft")
    draft.write_text(status.model_dump_json(), "utf-8")
    draft.replace(_path())


def read() -> Status | None:
    """None in a workspace that is no demo."""
    try:
        return Status.model_validate_json(_path().read_bytes())
    except FileNotFoundError:
        return None


def _path() -> Path:
    return settings.DATA_DIR / "demo-status.json"
