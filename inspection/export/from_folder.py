"""Inspects one delivery and writes its usable episodes, in one call."""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from inspection.checks import Measured
from inspection.episodes import Entry, Json
from inspection.errors import InspectionError
from inspection.export.manifest import title_of
from inspection.export.output_folder import OutputFolder
from inspection.export.plan import Candidate, Options, Origin
from inspection.export.planning import make_plan
from inspection.export.preparing import no_rate, prepare, require_cameras
from inspection.export.writing import Workers, write_into
from inspection.files import walk
from inspection.files.archives import is_archive, unpack
from inspection.profile import Profile
from inspection.readers.episode_sheet import spellings
from inspection.readers.naming import clean
from inspection.reports.report import EpisodeResult
from inspection.steps.judging import judge
from inspection.steps.listing import list_delivery, root_of
from inspection.steps.measuring import MEASUREMENT_VERSION, rows_by, video_by
from inspection.steps.running import Progress, load_urdf
from inspection.worker.client import Worker
from sheets.words import some

#: From an episode's labels: what the manifest says of its rights, and why they bar it, if they do.
Rights = Callable[[Mapping[str, str]], tuple[Json, str]]


def export(
    path: Path | str,
    out: Path | str,
    options: Options | None = None,
    *,
    keep: Mapping[str, bool | None] | None = None,
    profile: Profile | None = None,
    urdf: Path | str | None = None,
    rights: Rights = lambda labels: ({}, ""),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Json:
    """Returns the manifest's summary. An interrupted call goes on where it stopped.

    With `keep`, only the episodes that it names are written. True overrules the checks, False
    leaves the episode out, and None lets the checks decide.
    """
    path, folder = Path(path), OutputFolder(Path(out).resolve())
    options, profile = options or Options(), profile or Profile()
    tell = progress or (lambda stage, done, total: None)
    root_of(path)
    path = path.resolve()
    if folder.path.is_relative_to(path) or path.is_relative_to(folder.path):
        raise InspectionError("The dataset's folder must lie outside the delivery.")
    description = None if urdf is None else load_urdf(Path(urdf))
    stamp = _hash(_stamp(path), profile.reading(), MEASUREMENT_VERSION)
    request = _hash(asdict(options), keep, profile.to_json(), description)
    about = {"source_stamp": stamp, "request": request}
    if (summary := folder.finished()).get("about") == about:
        return summary
    with folder.claimed(), Workers(jobs) as workers:
        source = _unpacked(path, folder.work / stamp, tell)
        origin = Origin(clean(path.name), root_of(source), profile, {"path": str(path)})
        pool = workers.pool(origin)
        tell("Listing episodes", 0, 1)
        delivery = list_delivery(source, pool.workers[-1])
        entries = delivery.episodes
        wanted = None if keep is None else _matched(keep, entries)
        rows = pool.measure(rows_by, entries, partial(tell, "Checking rows"))
        # Said before hours of decoding, and not after.
        if {row["hours"] for row in rows if "error" not in row} == {None}:
            raise no_rate(origin)
        require_cameras(options.cameras, rows)
        filmed = [entry for entry, row in zip(entries, rows, strict=True) if row.get("cameras")]
        remembered = partial(_video, folder, folder.work / stamp)
        seen = pool.measure(remembered, filmed, partial(tell, "Checking video"))
        videos = {entry.index: each for entry, each in zip(filmed, seen, strict=True)}
        triples = [(e, row, videos.get(e.index)) for e, row in zip(entries, rows, strict=True)]
        report = judge(triples, profile=profile, urdf=description, declared=delivery.declared)
        candidates = [
            _candidate(origin, Measured(*triple), result, wanted, rights)
            for triple, result in zip(triples, report.episodes, strict=True)
        ]
        plan = make_plan(prepare(candidates, options), options)
        plan = replace(plan, notes=[*plan.notes, *delivery.declared["notes"]])
        return write_into(folder, plan, origin.name, about, workers, tell)


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _stamp(path: Path) -> str:
    """Changes when any of the delivery's files does."""
    digest = hashlib.sha256(bytes(path))
    with suppress(OSError):
        for name in walk(path) if path.is_dir() else [""]:
            with suppress(OSError):
                found = (path / name).stat()
                digest.update(repr((name, found.st_size, found.st_mtime_ns)).encode())
    return digest.hexdigest()


def _unpacked(path: Path, work: Path, tell: Progress) -> Path:
    # A zipped replay buffer has a file for each frame, and is read as it is.
    if not is_archive(path) or path.name.endswith(".zarr.zip"):
        return path
    whole, part = work / "unpacked", work / "unpacking"
    if not whole.is_dir():
        tell("Unpacking", 0, 1)
        shutil.rmtree(part, ignore_errors=True)
        try:
            unpack(path, part)
        except InspectionError:
            shutil.rmtree(work, ignore_errors=True)
            raise
        part.rename(whole)
    return whole


def _video(folder: OutputFolder, work: Path, worker: Worker, entry: Entry) -> Any:
    """Decoding takes most of the time, so each episode's measurement is kept for a later call."""
    path = work / "video" / f"{entry.index}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    video = video_by(worker, entry)
    # An interrupt ends the decoder too, which is no fault of the episode.
    if "error" not in video:
        with folder.replacing(path) as part:
            part.write_text(json.dumps(video))
    return video


def _matched(keep: Mapping[str, bool | None], entries: list[Entry]) -> dict[str, bool | None]:
    """By the episodes' own ids, which people also write as a file's name or a bare number."""
    ids: dict[str, set[str]] = {}
    for entry in entries:
        for key in spellings(entry.id):
            ids.setdefault(key, set()).add(entry.id)
    wanted: dict[str, bool | None] = {}
    exact, unknown = {entry.id for entry in entries}, []
    for name, usable in keep.items():
        options = (ids[key] for key in spellings(name) if len(ids.get(key, ())) == 1)
        if found := {name} if name in exact else next(options, set()):
            own = min(found)
            if wanted.setdefault(own, usable) != usable:
                raise InspectionError(f"The episodes to keep name {own} twice, and disagree.")
        else:
            unknown.append(clean(name, 100))
    if unknown:
        raise InspectionError(
            f"Of the episodes to keep, the delivery has no single one named {some(unknown)}. "
            f"Its episodes are named {some([entry.id for entry in entries])}."
        )
    return wanted


def _candidate(
    origin: Origin,
    episode: Measured,
    result: EpisodeResult,
    keep: Mapping[str, bool | None] | None,
    rights: Rights,
) -> Candidate:
    about, barred = rights(episode.entry.labels)
    about["warnings"] = {n: f.reason for n, f in result.checks.items() if f.outcome == "warn"}
    ruled = None if keep is None else keep.get(result.id, False)
    failed = ""
    if not result.usable:
        cause = result.cause or "structure"
        failed = f"it fails the {title_of(cause)} check: {result.checks[cause].reason.rstrip('.')}"
    original = result.duplicate_of
    if ruled is False:
        left_out = "it is not among the episodes to keep"
    elif original and (keep is None or keep.get(original, False) is not False):
        left_out = f"it is a copy of episode {original}"
    elif ruled and failed:
        left_out, about = "", about | {"note": f"Kept on request, although {failed}."}
    else:
        left_out = failed
    like = original or (result.pair and result.pair.original) or ""
    return Candidate(result.id, origin, episode, barred or left_out, like, about)
