"""A dataset on the Hugging Face Hub, for `tengate inspect`."""

import hashlib
import os
import secrets
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from inspection import InspectionError, Limits
from inspection.hub import addresses, client, fetching
from inspection.steps.running import Progress
from inspection.steps.samples import Sample


class Download(NamedTuple):
    dataset: client.Dataset
    folder: Path
    sample: Sample | None
    seed: str

    @property
    def title(self) -> str:
        drawn = f" ({self.sample}, --seed {self.seed})" if self.sample else ""
        return f"{self.dataset}{drawn}"

    def to_json(self) -> dict[str, Any]:
        sample = self.sample and self.sample._asdict() | {"seed": self.seed}
        return self.dataset._asdict() | {"sample": sample, "folder": str(self.folder)}


def download(link: str, episodes: int | None, seed: str | None, tell: Progress | None) -> Download:
    """Into the user's cache, where a second run finds what the first one fetched."""
    dataset = client.pin(addresses.parse(link), None)
    folder = user_cache_path("tengate") / "hub" / dataset.repo / dataset.commit
    seed = seed or str(secrets.randbelow(10**6))
    # Apart, so that the files which a report counts and hashes are those of its own sample.
    drawn_by = hashlib.sha256(seed.encode()).hexdigest()[:12]
    folder /= f"sample-{episodes}-{drawn_by}" if episodes else "whole"
    limits = Limits(
        _limit("TENGATE_MAX_DELIVERY_BYTES", Limits.max_bytes),
        _limit("TENGATE_MAX_DELIVERY_FILES", Limits.max_files),
    )

    def progress(done: int, total: int, stage: str) -> None:
        if tell:
            tell(stage, done, total or 1)

    sample = fetching.fetch(
        dataset,
        folder,
        token=None,
        limits=limits,
        progress=progress,
        episodes=episodes,
        seed=seed,
    )
    return Download(dataset, folder, sample, seed)


def _limit(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal():
        raise InspectionError(f"{name} must be a whole number.")
    return int(value)
