"""Makes cameras of the video files that `episode_files` found beside an episode's rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import cast

import numpy as np

from inspection.episodes import Camera, Episode, Picture, StreamRole, Uninspected
from inspection.errors import InspectionError, cause
from inspection.files import inside, sample_digest
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import naming, video
from inspection.readers.episode_files import SAME_TAKE, UNNAMED
from inspection.readers.sources import SideFiles

# A video that was started and stopped apart from the rows differs from them by so much.
SLACK_S = 0.5
SLACK_SHARE = 0.1
# Rates that differ by less are the same rate.
RATE_TOLERANCE = 0.1


@dataclass
class Videos:
    root: Path
    profile: Profile
    # The cameras that the recording declares, by the name that their files have.
    names: dict[str, str] = field(default_factory=dict)
    # Whether the layout's own exporter leaves out the last frame.
    one_frame_short: bool = False
    # A simulator's videos may be playbacks, at a pace of their own.
    simulated: bool = False

    def add(self, episode: Episode, source: SideFiles) -> None:
        unread = [
            Uninspected(n, cast(StreamRole, r), why) for n, r, why in source.get("unread", [])
        ]
        episode.uninspected += unread
        files = dict(source.get("videos", {}))
        if self.names:
            files = dict.fromkeys(self.names, "") | {k: file for k, file in files.items() if file}
        if any(each.role == "camera" for each in unread):
            # Pictures in a form that is not read are not missing.
            files = {label: file for label, file in files.items() if file}
        stored = {camera.name.rpartition("/")[2] for camera in episode.cameras}
        named = {*self.names.values(), *files} & {*self.profile.cameras}
        episode.cameras = [c for c in episode.cameras if not (c.absent and c.name in named)]
        for label, file in files.items():
            name = naming.clean(self.names.get(label, label))
            if name in stored - named or (stored - named and name == UNNAMED):
                episode.uninspected += [Uninspected(name, "other", SAME_TAKE)] * bool(file)
            elif self.profile.cameras and not {name, label} & named:
                why = "the profile's `cameras` leave it out"
                episode.uninspected += [Uninspected(name, "camera", why)] * bool(file)
            else:
                self._add(episode, Camera(name, file=file, depth=naming.is_depth(name)))
        if not episode.frames:
            raise InspectionError(next((c.absent for c in episode.cameras), "it has no frames"))

    def _add(self, episode: Episode, camera: Camera) -> None:
        try:
            if not camera.file:
                raise InspectionError(f"the video file of camera {camera.name} is missing")
            path = inside(self.root, camera.file)
            frames, fps = _length(path, camera.file)
        except InspectionError as error:
            camera.absent = str(error)
        else:
            camera.pictures = partial(video.frames, path)
            if not self._pair(episode, camera, path, frames, fps):
                episode.uninspected.append(Uninspected(camera.name, "other", SAME_TAKE))
                return
            if all(other.absent for other in episode.cameras):
                episode.digest = partial(sample_digest, path)
        episode.cameras.append(camera)

    def _pair(
        self, episode: Episode, camera: Camera, path: Path, frames: int, fps: float | None
    ) -> bool:
        """Settle which row each frame belongs to. False for a playback, which is no camera.

        A video that fits in no way pairs by index, and `structure` then gives both counts.
        """
        rows = episode.frames = episode.frames or frames
        if abs(frames - rows) <= 1:
            # Exporters write any rate into the file, so that counts only where no other is known.
            episode.fps = episode.fps or (None if episode.seconds else fps)
        slack = max(SLACK_S, SLACK_SHARE * (episode.duration or 0))
        row_rate = rows / episode.duration if episode.duration else None
        if frames == rows:
            return True
        if frames == rows - 1 and frames and self.one_frame_short:
            camera.times = episode.row_times[:frames]
        elif fps and row_rate and abs(fps / row_rate - 1) > RATE_TOLERANCE and frames != rows + 1:
            if abs(frames / fps - rows / row_rate) > slack:
                return not (self.simulated and camera.name == UNNAMED)
            camera.times, camera.loose = np.arange(frames) / fps, True
            if fps < row_rate:
                _time_apart(episode)
        elif 0 < frames - rows <= max(slack * (row_rate or 0), 1):
            camera.pictures = partial(_first, path, rows)
            if frames > rows + 1 or not (self.simulated or self.one_frame_short):
                episode.warnings.append(
                    f"camera {camera.name} has {frames:,} frames for {rows:,} rows, "
                    "and the spare ones were not checked"
                )
        elif self.simulated and camera.name == UNNAMED:
            return False
        return True


def _time_apart(episode: Episode) -> None:
    """As in a message log, each stream has its own rate, and a slower camera has lost nothing."""
    times, episode.seconds = episode.row_times, episode.duration
    for each in (episode.state, episode.action, *episode.cameras):
        if each is not None and each.times is None:
            each.times = times
    episode.fps = None


def _first(path: Path, count: int) -> Iterator[Picture]:
    return islice(video.frames(path), count)


def _length(path: Path, name: str) -> tuple[int, float | None]:
    """The number of frames and their rate, without decoding."""
    import av

    try:
        with video.open_video(path) as container:
            stream = container.streams.video[0]
            fps = naming.rate(float(stream.average_rate or stream.guessed_rate or 0))
            if frames := stream.frames:
                return frames, fps
            for packet in container.demux(stream):
                frames += bool(packet.size)
                beat()
            return frames, fps
    except (av.FFmpegError, InspectionError) as error:
        raise InspectionError(f"{name} cannot be read as video: {cause(error)}") from error
