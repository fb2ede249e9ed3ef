"""A folder of video clips. An episode is one take: its views, and the files beside them."""

import hashlib
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode
from inspection.errors import InspectionError, cause
from inspection.files import inside, sample_digest
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import Description, Listing, naming, video
from inspection.readers.clip_grouping import ONLY_VIEW, about_equal
from inspection.readers.clip_listing import TakeSource, list_clips
from inspection.readers.side_streams import SideStreams, holds_joints, read_side_files
from inspection.readers.side_tables import TABLE_SUFFIXES, read_table
from inspection.readers.sources import ClipSource

# A log may begin or end a row or two apart from its video.
SPARE_ROWS = 2


class Probe(NamedTuple):
    """What a video file tells without being decoded. `fps` is its nominal rate."""

    frames: int
    fps: float | None
    times: Array
    pixels: int


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile

    def listing(self, files: list[str]) -> Listing:
        return list_clips(files, self.profile, self.describe)

    def describe(self, name: str) -> Description:
        """A video file as an episode of its own, or what a table says of its take."""
        if name.lower().endswith(TABLE_SUFFIXES):
            return self._describe_table(name)
        frames, fps, _, pixels = self._probe(name, clock=False)
        fps = self.profile.fps or fps
        hours = frames / fps / 3600 if fps else None
        source = ClipSource(file=name, fps=fps, pixels=pixels)
        entry = Entry(naming.clean(name), 0, "video", frames, hours, source=source)
        return {"entries": [entry.to_json()], "declared": {"fps": fps}}

    def _describe_table(self, name: str) -> Description:
        table = read_table(self.root, name)
        said = {
            key.rpartition(".")[2]: value[0]
            if isinstance(value, list) and len(value) == 1
            else value
            for key, value in table.notes.items()
        }
        if "texts" in said:
            said["instruction"] = said.pop("texts")
        fields = naming.provenance(said)
        if robot := naming.robot_of(said):
            fields["robot"] = robot
        if (success := naming.success_of(said)) is not None:
            fields["success"] = success
        return {"entries": [{"fields": fields, "joints": holds_joints(table)}], "declared": {}}

    def read(self, entry: Entry) -> Episode:
        source = cast(TakeSource, entry.source)
        # The first view gives the take its length.
        views = source.get("views") or [[ONLY_VIEW, source["file"]]]
        first = self._probe(views[0][1], clock=True)
        if not first.frames:
            raise InspectionError(f"{views[0][1]} holds no frames")
        episode = Episode(first.frames, self.profile.fps or first.fps)
        episode.warnings += source.get("warnings", [])
        side = read_side_files(self.root, dict(source.get("beside", [])), self.profile)
        episode.uninspected += side.uninspected
        paired = _add_joints(episode, side)
        for at, (view, name) in enumerate(views):
            camera = Camera(naming.clean(view), file=name, loose=not paired, own_rate=True)
            camera.depth = naming.is_depth(view if views[1:] else Path(name).stem)
            episode.cameras.append(camera)
            try:
                probe = self._probe(name, clock=True) if at else first
            except InspectionError as error:
                camera.absent = str(error)
                continue
            self._add_pictures(episode, camera, probe, f" of {camera.name}" * bool(views[1:]))
            is_short = at and not about_equal(self._seconds(probe), self._seconds(first))
            if is_short:
                camera.loose = True
                episode.warnings.append(
                    f"{name} lasts {self._seconds(probe):.1f} s, "
                    f"and {views[0][1]} {self._seconds(first):.1f} s"
                )
        episode.cameras.sort(key=lambda camera: naming.natural(camera.name))
        paths = [inside(self.root, c.file) for c in episode.cameras if not c.absent]
        episode.digest = partial(_digest, paths)
        return episode

    def _seconds(self, probe: Probe) -> float:
        return probe.frames / (self.profile.fps or probe.fps or 1)

    def _add_pictures(self, episode: Episode, camera: Camera, probe: Probe, of_view: str) -> None:
        frames, fps, times, _ = probe
        fps = self.profile.fps or fps
        if len(times) < frames:
            episode.faults.append(
                f"{camera.file} is cut short: it holds {len(times):,} of {frames:,} frames"
            )
        camera.pictures = partial(video.frames, inside(self.root, camera.file))
        if fps == episode.fps:
            episode.clocks[f"frame times{of_view}"] = times
        if frames != episode.frames or fps != episode.fps or camera.loose:
            camera.times = np.arange(frames) / (fps or 1)

    def _probe(self, name: str, *, clock: bool) -> Probe:
        """Without `clock`, the frames are counted only if the file does not state their number."""
        import av

        path = inside(self.root, name)
        try:
            with video.open_video(path) as container:
                stream = container.streams.video[0]
                fps = naming.rate(float(stream.guessed_rate or stream.average_rate or 0))
                tick, claimed = float(stream.time_base or 0), stream.frames
                pixels = stream.codec_context.width * stream.codec_context.height
                if claimed and not clock:
                    return Probe(claimed, fps, np.zeros(0), pixels)
                packets = []
                for packet in container.demux(stream):
                    packets += [(packet.pts, packet.is_discard)] * bool(packet.size)
                    beat()
        except (av.FFmpegError, InspectionError) as error:
            raise InspectionError(f"{name} cannot be read as video: {cause(error)}") from error
        # A clip trimmed without re-encoding keeps frames that are never shown.
        shown = sum(not hidden for _, hidden in packets)
        frames = max(claimed - (len(packets) - shown), shown)
        stamps = [pts for pts, hidden in packets if not hidden]
        times = np.sort([pts for pts in stamps if pts is not None]) * tick
        regular = np.arange(shown) / (fps or 1)
        if len(times) < shown or not shown or np.abs(times - times[0] - regular).max() <= tick:
            times = regular
        return Probe(frames, fps, times, pixels)


def _digest(paths: list[Path]) -> bytes:
    digests = sorted(map(sample_digest, paths))
    return hashlib.sha256(b"".join(digests)).digest() if digests[1:] else digests[0]


def _add_joints(episode: Episode, side: SideStreams) -> bool:
    """Returns whether rows and frames pair by index. The video still gives the hours."""
    stream = side.state or side.action
    if stream is None:
        return True
    episode.state, episode.action = side.state, side.action
    rows, frames, seconds = len(stream.values), episode.frames, episode.duration
    episode.frames, episode.seconds = rows, seconds
    times = None if side.clock is None or not seconds else _in_seconds(side.clock, seconds)
    if times is not None:
        episode.clocks["joint times"] = times
    if abs(rows - frames) <= SPARE_ROWS or not seconds:
        return True
    if times is None:
        episode.fps = rows / seconds
        multiple = round(rows / frames)
        if multiple < 2 or abs(rows - multiple * frames) > multiple * SPARE_ROWS:
            episode.warnings.append(
                f"{side.file} has {rows:,} rows for {frames:,} frames, and no clock. "
                "The rows were taken to span the video"
            )
    else:
        span = float(times[-1]) * rows / (rows - 1)
        episode.fps = rows / span
        if not about_equal(span, seconds):
            episode.warnings.append(
                f"{side.file} covers {span:.1f} s, and the video {seconds:.1f} s"
            )
    return False


def _in_seconds(clock: Array, seconds: float) -> Array | None:
    """From its first row, in the unit that best fits the video. None for a mere count of rows."""
    times = clock - clock[0]
    if not 0 < times[-1] < np.inf or (np.diff(times) == 1).all():
        return None
    unit = min((1, 1e3, 1e6, 1e9), key=lambda unit: abs(np.log(times[-1] / unit / seconds)))
    return times / unit
