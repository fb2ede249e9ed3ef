"""A folder of video clips, one an episode, with no robot streams."""

from functools import partial
from pathlib import Path

import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode
from inspection.errors import InspectionError, cause
from inspection.files import inside, sample_digest
from inspection.heartbeat import beat
from inspection.profile import Profile
from inspection.readers import Description, Listing, describe_each, naming, video
from inspection.readers.sources import ClipSource


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile

    def listing(self, files: list[str]) -> Listing:
        return describe_each("video", self.root, self.profile, files)

    def describe(self, name: str) -> Description:
        frames, fps, _ = self._probe(name, clock=False)
        fps = self.profile.fps or fps
        hours = frames / fps / 3600 if fps else None
        entry = Entry(
            naming.clean(name), 0, "video", frames, hours, source=ClipSource(file=name, fps=fps)
        )
        return {"entries": [entry.to_json()], "declared": {"fps": fps}}

    def read(self, entry: Entry) -> Episode:
        name = entry.source["file"]
        frames, fps, times = self._probe(name, clock=True)
        path = inside(self.root, name)
        episode = Episode(frames, self.profile.fps or fps, clocks={"frame times": times})
        if not frames:
            raise InspectionError(f"{name} holds no frames")
        if len(times) < frames:
            episode.faults.append(
                f"{name} is cut short: it holds {len(times):,} of {frames:,} frames"
            )
        pictures = partial(video.frames, path)
        episode.cameras = [Camera("video", pictures, file=name, depth=naming.is_depth(path.stem))]
        episode.digest = partial(sample_digest, path)
        return episode

    def _probe(self, name: str, *, clock: bool) -> tuple[int, float | None, Array]:
        """The number of frames, the nominal rate and the frames' times, without decoding."""
        import av

        path = inside(self.root, name)
        try:
            with video.open_video(path) as container:
                stream = container.streams.video[0]
                fps = naming.rate(float(stream.guessed_rate or stream.average_rate or 0))
                tick, claimed = float(stream.time_base or 0), stream.frames
                if claimed and not clock:
                    return claimed, fps, np.zeros(0)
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
        return frames, fps, times
