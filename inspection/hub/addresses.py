"""An address names a dataset and a revision. It never chooses the host that is asked."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from inspection.errors import InspectionError

NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,95}"
REPO = rf"datasets/(?P<repo>{NAME}/{NAME})"
REVISION = r"(?P<revision>refs/(?:pr|convert)/\w+|[\w.%+-]{1,200})"
FORMS = (
    re.compile(rf"hf://{REPO}(?:@{REVISION})?/?", re.ASCII),
    re.compile(
        rf"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/{REPO}"
        rf"(?:/(?:tree|commit)/{REVISION}|/viewer(?:/[^?#]*)?)?/?(?:[?#].*)?",
        re.ASCII,
    ),
)


class Address(NamedTuple):
    repo: str
    #: A branch, a tag or a commit. None for the default branch.
    revision: str | None = None

    def __str__(self) -> str:
        return f"hf://datasets/{self.repo}" + (f"@{self.revision}" if self.revision else "")


def is_link(text: str) -> bool:
    """A browser's address bar may leave out the scheme."""
    starts = ("hf://", "https://", "http://", "huggingface.co/", "www.huggingface.co/", "hf.co/")
    return text.strip().lower().startswith(starts)


def parse(text: str) -> Address:
    for form in FORMS:
        if match := form.fullmatch(text.strip()):
            revision = match["revision"] and unquote(match["revision"])
            if ".." not in f"{match['repo']} {revision}":
                return Address(match["repo"], revision)
    raise InspectionError(
        "Give a whole dataset on the Hugging Face Hub, as hf://datasets/ORG/NAME, with @REVISION "
        "if you like, or as the address of its page."
    )
