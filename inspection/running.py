"""The four steps as one call."""

import tempfile
from pathlib import Path

from inspection.archives import is_archive, unpack
from inspection.delivery import open_delivery
from inspection.judging import judge
from inspection.measuring import measure_rows, measure_video
from inspection.profile import Profile
from inspection.report import Report


def inspect(path: Path | str, *, profile: Profile | None = None, video: bool = True) -> Report:
    """Check the delivery in a folder, zip or tar."""
    path = Path(path)
    with tempfile.TemporaryDirectory(prefix="tengate-") as scratch:
        folder = unpack(path, Path(scratch)) if is_archive(path) else path
        delivery = open_delivery(folder, profile, fingerprints=False)
        root, entries = delivery.root, delivery.episodes
        rows = list(measure_rows(root, entries, profile))
        videos = list(measure_video(root, entries, profile)) if video else [None] * len(entries)
    measured = zip(entries, rows, videos, strict=True)
    return judge(measured, profile=profile, declared=delivery.declared)
