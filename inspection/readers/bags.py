"""MCAP files, rosbag2 folders and ROS 1 bags. Each recording is one episode."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import cast

import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode, Picture
from inspection.errors import InspectionError
from inspection.files import VIDEO_SUFFIXES, inside, sample_digest
from inspection.profile import Profile
from inspection.readers import (
    Listing,
    bag_files,
    bag_pictures,
    bag_topics,
    naming,
    ros_messages,
    video,
)
from inspection.readers.bag_files import Recording
from inspection.readers.bag_streams import Clock, Track, Tracks, stream
from inspection.readers.mcap_records import Message, Topic
from inspection.readers.sources import BagSource, ClipSource

# A released name.
VIDEO_CODECS = bag_pictures.VIDEO_CODECS


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile

    def listing(self, files: list[str]) -> Listing:
        recordings = bag_files.recordings(self.root, files)
        beside = _videos_beside(recordings, files)
        return Listing(
            [
                Entry(
                    naming.clean(recording.name),
                    0,
                    recording.format,
                    0,
                    recording.seconds / 3600,
                    source=BagSource(
                        files=recording.files,
                        messages=recording.messages,
                        warnings=recording.warnings,
                        videos=[{"file": name} for name in names],
                        stem=PurePosixPath(recording.name).name,
                    ),
                    **naming.provenance(recording.said),
                    robot=naming.robot_of(recording.said),
                    success=naming.success_of(recording.said),
                )
                for recording, names in zip(recordings, beside, strict=True)
            ],
            files={
                *chain(*beside),
                *(name for recording in recordings for name in recording.files),
            },
        )

    def _messages(self, entry: Entry, faults: list[str], declared: set[Topic]) -> Iterator[Message]:
        for name in _source(entry)["files"]:
            yield from bag_files.messages(self.root, name, faults, declared)

    def read(self, entry: Entry) -> Episode:
        tracks, faults, declared = Tracks(self.profile), list[str](), set[Topic]()
        tracks.take(self._messages(entry, faults, declared))
        if faults and not tracks.count:
            raise InspectionError("; ".join(faults[:3]))
        logged_s = (tracks.last - tracks.first) / 1e9
        episode = Episode(tracks.count, self.profile.fps, seconds=logged_s, clock_kind="log time")
        episode.faults, episode.warnings = faults, list(_source(entry)["warnings"])
        self._count(episode, entry, tracks)
        episode.uninspected = bag_topics.uninspected(tracks, declared)
        states, actions, filmed = (
            tracks.with_role(role) for role in ("state", "action", "cameras")
        )
        if heard := [*states, *actions, *filmed]:
            clock = Clock(heard[0])
            episode.clock_kind = _clock_kind(heard)
            episode.state = stream(states, clock, self.profile.state_names, episode.clocks)
            episode.action = stream(actions, clock, self.profile.action_names, episode.clocks)
            _name_commands(episode)
            episode.cameras = [self._camera(entry, episode, track, clock) for track in filmed]
            times = (episode.state or episode.action or episode.cameras[0]).times
            assert times is not None
            episode.frames, episode.seconds = len(times), _span(times, logged_s)
        elif topics := sorted({naming.clean(topic.name) for topic in tracks.topics}):
            episode.warnings.append(f"its topics are {', '.join(topics[:12])}")
        episode.cameras += [self._beside(episode, clip, entry) for clip in _source(entry)["videos"]]
        episode.digest = partial(self._digest, entry)
        return episode

    def _count(self, episode: Episode, entry: Entry, tracks: Tracks) -> None:
        claimed = _source(entry)["messages"]
        if claimed is not None and claimed != tracks.count:
            problems = episode.faults if tracks.count < claimed else episode.warnings
            problems.append(
                f"the bag holds {tracks.count:,} messages, and its metadata says {claimed:,}"
            )
        for role, found in tracks.by_role.items():
            heard = {track.label for track in found if track.stamps or track.unreadable}
            for label in getattr(self.profile, role):
                if label not in heard:
                    episode.faults.append(f"the recording has no readable messages on {label}")
            for track in found:
                if track.damaged and track.read and not track.unreadable:
                    episode.faults.append(
                        f"{track.damaged:,} messages on {track.label} are damaged"
                    )

    def _camera(self, entry: Entry, episode: Episode, track: Track, clock: Clock) -> Camera:
        camera = Camera(track.label, partial(self._pictures, entry, track.topic))
        camera.times = episode.clocks[track.label] = clock.times(track)
        camera.depth = track.depth or naming.is_depth(track.label)
        camera.stamped = clock.stamped and clock.shares_stamps(track)
        # Stamps from another clock were aligned by guesswork, which a lag would only measure.
        camera.loose = track.stamped and not clock.shares_stamps(track)
        return camera

    def _pictures(self, entry: Entry, topic: Topic) -> Iterator[Picture]:
        messages = self._messages(entry, [], set())
        return bag_pictures.pictures(_shot(topic, d) for each, _, d in messages if each == topic)

    def _beside(self, episode: Episode, clip: ClipSource, entry: Entry) -> Camera:
        """A video beside the recording. Its start is unknown, unless it has a frame a row."""
        stem = PurePosixPath(clip["file"]).stem.removeprefix(_source(entry)["stem"]).strip("_-.")
        camera = Camera(
            naming.clean(stem) or "video", file=clip["file"], absent=clip.get("error", "")
        )
        if not camera.absent:
            camera.pictures = partial(video.frames, inside(self.root, clip["file"]))
            camera.depth = naming.is_depth(stem)
            camera.loose = episode.state is None or clip["frames"] != episode.frames
            own = np.arange(clip["frames"]) / (clip["fps"] or 30)
            camera.times = own if camera.loose else episode.row_times
        return camera

    def _digest(self, entry: Entry) -> bytes:
        """With the videos beside it, which may be all that tells two recordings apart."""
        source = _source(entry)
        videos = [clip["file"] for clip in source["videos"] if not clip.get("error")]
        try:
            paths = [inside(self.root, name) for name in [*source["files"], *videos]]
        except InspectionError:
            return b""
        return hashlib.sha256(b"".join(map(sample_digest, paths))).digest()


def _source(entry: Entry) -> BagSource:
    return cast(BagSource, entry.source)


def _shot(topic: Topic, data: memoryview) -> ros_messages.ImageMessage | None:
    try:
        return ros_messages.shot(topic, data)
    except ros_messages.DAMAGE:
        return None


def _videos_beside(recordings: list[Recording], files: list[str]) -> list[list[str]]:
    """For each recording, the videos that share its name, or a folder with it alone."""
    named = {recording.name: at for at, recording in enumerate(recordings)}
    housed: dict[str, list[int]] = defaultdict(list)
    for at, recording in enumerate(recordings):
        housed[recording.files[0].rpartition("/")[0]].append(at)
    beside: list[list[str]] = [[] for _ in recordings]
    for name in files:
        if name.lower().endswith(VIDEO_SUFFIXES):
            near = housed.get(name.rpartition("/")[0], [])
            # The longest first: `pick_2_top.mp4` belongs to `pick_2.mcap`, not to `pick.mcap`.
            stems = [name[: mark.start()] for mark in re.finditer("[._-]", name)][::-1]
            owners = near if len(near) == 1 else [named[s] for s in stems if s in named]
            if near and owners:
                beside[owners[0]].append(name)
    return beside


def _clock_kind(tracks: list[Track]) -> str:
    unstamped = [track.label for track in tracks if not track.stamped]
    if len(unstamped) == len(tracks):
        return "log time, for want of header stamps"
    return "header stamps" + (f", and log time for {', '.join(unstamped)}" if unstamped else "")


def _name_commands(episode: Episode) -> None:
    """An array of commands has no names. One as wide as the state is taken to be in its order."""
    state, action = episode.state, episode.action
    if state and action and len(state.names) == len(action.names) and action.names[0] == "0":
        action.names = state.names


def _span(times: Array, logged_s: float) -> float:
    """The clock's span, unless the clock jumps, when the log's own time is the better measure."""
    steps = np.diff(times)
    span = float(times[-1] - times[0])
    broken = len(steps) and (steps.min() < -1 or steps.max() > logged_s + 1)
    return logged_s if broken or span <= 0 else span
