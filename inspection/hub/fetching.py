"""Chooses the files to download: all of a dataset, or those of a sample of its episodes."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from posixpath import normpath
from typing import cast

from inspection.episodes import Entry
from inspection.errors import InspectionError
from inspection.files.archives import Limits
from inspection.hub import client
from inspection.hub.client import Dataset, Progress, Token
from inspection.readers.sources import LeRobotSource
from inspection.steps.checksums import LIST
from inspection.steps.listing import open_delivery
from inspection.steps.samples import Sample

#: LeRobot's metadata, and at the top the card, the licence and a sheet of episodes.
DESCRIPTIVE = re.compile(
    r"(.+/)?meta/.+|[^/]+\.(md|txt|csv|tsv|xlsx|jsonl?)|(licen[cs]e|copying)[^/]*", re.IGNORECASE
)


def fetch(
    dataset: Dataset,
    target: Path,
    *,
    token: Token,
    limits: Limits,
    progress: Progress,
    episodes: int | None = None,
    seed: str = "",
) -> Sample | None:
    """Download into `target`. Gives None if that is the whole dataset, else the sample."""
    progress(0, 0, "Listing the files")
    sizes = client.sizes(dataset, token)

    def download(names: Sequence[str]) -> None:
        _require_within(limits, dataset, {name: sizes[name] for name in names})
        client.download(dataset, names, target, token, progress)

    if not sizes:
        raise InspectionError(f"{dataset.repo} holds no files.")
    if episodes is None:
        download(list(sizes))
        return None
    if not any(f"/{name}".endswith("/meta/info.json") for name in sizes):
        raise InspectionError(
            f"A sample needs LeRobot v2 or v3, whose metadata says where each episode is. "
            f"{dataset.repo} is in another format, so check all of it."
        )
    # A list of checksums names the files that are left out, which would then count as missing.
    described = [name for name in sizes if DESCRIPTIVE.fullmatch(name) and not LIST.search(name)]
    download(described)
    listed = open_delivery(target, fingerprints=False).episodes
    if episodes >= len(listed):
        download(list(sizes))
        return None
    drawn = sorted(listed, key=lambda entry: _rank(seed, entry))[:episodes]
    # A file that the Hub lacks too is left for the checks to report.
    needed = {name for entry in drawn for name in _files(entry)} & sizes.keys()
    download(sorted({*described, *needed}))
    return Sample([entry.id for entry in sorted(drawn, key=lambda e: e.index)], len(listed))


def _rank(seed: str, entry: Entry) -> bytes:
    """The same in any version of Python. A larger sample holds each smaller one."""
    return hashlib.sha256(f"{seed}:{entry.id}".encode()).digest()


def _files(entry: Entry) -> Iterator[str]:
    source = cast(LeRobotSource, entry.source)
    if "data" in source:
        for name in (source["data"], *(clip["file"] for clip in source["videos"].values())):
            yield normpath(source.get("folder", "") + name)


def _require_within(limits: Limits, dataset: Dataset, sizes: Mapping[str, int]) -> None:
    total = sum(sizes.values())
    if len(sizes) > limits.max_files:
        over = f"{len(sizes):,} files, over the limit of {limits.max_files:,}"
    elif total > limits.max_bytes:
        over = f"{total / 1e6:,.1f} MB, over the limit of {limits.max_bytes / 1e6:,.1f} MB"
    else:
        return
    raise InspectionError(f"{dataset.repo} would take {over}. Take a sample of fewer episodes.")
