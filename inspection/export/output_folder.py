"""The folder of a dataset while it is written, with what a later call can take up again."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from inspection.episodes import Json
from inspection.errors import InspectionError, cause
from inspection.export import manifest
from inspection.export.plan import NothingToExport

CHUNK_FILES = 1000
DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO_PATH = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
INFO, MANIFEST, CARD, SUMS = "meta/info.json", "manifest.json", "README.md", "SHA256SUMS"
UNFINISHED = ".tengate-unfinished"


class FolderBusy(InspectionError):
    """Another process is writing to the folder."""


def place(number: int) -> dict[str, int]:
    return dict(zip(("chunk_index", "file_index"), divmod(number, CHUNK_FILES), strict=True))


def video_path(key: str, number: int) -> str:
    return VIDEO_PATH.format(video_key=key, **place(number))


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    @property
    def work(self) -> Path:
        return self.path / UNFINISHED

    def finished(self) -> Json:
        """The summary of the finished dataset that it holds with all its files, or nothing."""
        with suppress(OSError, ValueError), (self.path / MANIFEST).open("rb") as file:
            listed = (
                line.partition("  ")[2] for line in (self.path / SUMS).read_text().splitlines()
            )
            if not self.work.exists() and all((self.path / name).is_file() for name in listed):
                return manifest.read_summary(file)
        return {}

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder, which must be empty or hold an unfinished export."""
        from filelock import FileLock, Timeout

        try:
            if self.path.exists() and not self.work.is_dir() and any(self.path.iterdir()):
                raise InspectionError(f"{self.path} is not empty. Choose a new folder.")
            is_new = not self.path.exists()
            self.work.mkdir(parents=True, exist_ok=True)
            try:
                with FileLock(self.work / "lock", timeout=0):
                    yield
            except Timeout:
                raise FolderBusy(f"Another export is writing to {self.path}.") from None
            except InspectionError as error:
                # Nothing is left behind unless it would save work.
                is_bare = all(each.name == "lock" for each in self.work.iterdir())
                if (is_bare or isinstance(error, NothingToExport)) and self._holds_only_work():
                    shutil.rmtree(self.work)
                    if is_new:
                        self.path.rmdir()
                raise
        except OSError as error:
            raise self.unwritable(cause(error)) from error

    def _holds_only_work(self) -> bool:
        return list(self.path.iterdir()) == [self.work]

    def unwritable(self, why: str) -> InspectionError:
        return InspectionError(f"{self.path} cannot be written: {why}.")

    def begin(self, plan_hash: str) -> None:
        """Keep the episodes that were written for this plan, and remove those of any other."""
        marker = self.work / "plan"
        is_same = marker.is_file() and marker.read_text() == plan_hash
        folders = [self.path / "meta", self.path / "data"]
        for folder in (
            folders if is_same else [self.work / "episodes", *folders, self.path / "videos"]
        ):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)
        marker.write_text(plan_hash)

    def finish(self) -> None:
        """The rename makes the dataset finished at one stroke."""
        shutil.rmtree(self.work.rename(self.work.with_suffix(".done")), ignore_errors=True)

    def staged(self, number: int, suffix: str) -> Path:
        return self.work / "episodes" / str(number // CHUNK_FILES) / f"{number}.{suffix}"

    def record(self, number: int) -> Json:
        return json.loads(self.staged(number, "json").read_bytes())

    def holds(self, number: int) -> bool:
        """Whether this episode was written whole. A power cut can leave a file empty."""
        try:
            videos = self.record(number)["videos"].values()
            sizes = [(self.path / each["file"]).stat().st_size == each["bytes"] for each in videos]
            return all(sizes) and self.staged(number, "npz").stat().st_size > 0
        except (OSError, ValueError):
            return False

    @contextmanager
    def replacing(self, target: Path) -> Iterator[Path]:
        """A file to write, which takes the place of `target` only if the block ends well."""
        part = self.work / f"{uuid.uuid4().hex}.part"
        try:
            yield part
            target.parent.mkdir(parents=True, exist_ok=True)
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)
