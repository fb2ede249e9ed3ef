"""RLDS datasets as TFDS stores them, read without TensorFlow."""

import hashlib
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from inspection.episodes import Array, Camera, Entry, Episode, Json, Picture, Stream, Uninspected
from inspection.errors import InspectionError
from inspection.files import inside, read_json
from inspection.heartbeat import beat
from inspection.limits import over_memory
from inspection.profile import Profile
from inspection.readers import CameraSize, Listing, naming, side_columns, tfrecord, unlisted, video
from inspection.readers.expansion import check_episodes
from inspection.readers.naming import NOT_INSPECTED, mapping, whole
from inspection.readers.sources import RldsSource
from inspection.readers.stream_roles import role_of
from sheets.words import some

SHARD = re.compile(r"(?:.*-)?(?P<split>[^-]+)\.tfrecord-(?P<number>[0-9]{1,9})-of-[0-9]+")
MAX_TENSOR_BYTES = 4 * video.MAX_SIDE**2
# A claim of more missing episodes than this is not listed one by one.
MAX_MISSING = 100_000
BOOKKEEPING = ("is_first", "is_last", "is_terminal")
DTYPES = re.compile(r"u?int(8|16|32|64)|float(16|32|64)|bool")


@dataclass(frozen=True)
class Feature:
    kind: str
    shape: tuple[int, ...]
    dtype: str
    encoding: str

    @property
    def is_picture(self) -> bool:
        pixels = len(self.shape) == 3 and self.shape[2] in (1, 3, 4) and self.dtype == "uint8"
        return self.kind == "image" or (pixels and min(self.shape[:2]) >= 8)


def leaves(node: Json, path: str = "", depth: int = 0) -> Iterator[tuple[str, Feature]]:
    """The features of `features.json`, under the keys that the records use."""
    node = mapping(node.get("content")) or node
    children = mapping(mapping(node.get("featuresDict")).get("features") or node.get("features"))
    inner = mapping(mapping(node.get("sequence")).get("feature") or node.get("feature"))
    if depth > 32:
        return
    if inner:
        yield from leaves(inner, path, depth + 1)
    for name, child in children.items():
        yield from leaves(mapping(child), f"{path}/{name}".lstrip("/"), depth + 1)
    for kind in ("image", "tensor", "text"):
        if kind in node:
            spec = mapping(node[kind])
            sides = mapping(spec.get("shape")).get("dimensions")
            shape = tuple(whole(side) for side in sides) if isinstance(sides, list) else ()
            yield path, Feature(kind, shape, str(spec.get("dtype")), str(spec.get("encoding")))


class Reader:
    def __init__(self, root: Path, profile: Profile) -> None:
        self.root, self.profile = root, profile
        features = dict(leaves(read_json(root, "features.json")))
        self.steps = {k[6:]: f for k, f in features.items() if k.startswith("steps/")}
        if not self.steps:
            raise InspectionError("features.json describes no `steps`, so this is not RLDS")
        self.cameras = profile.cameras or sorted(k for k, f in self.steps.items() if f.is_picture)
        numbers = sorted(
            k for k, f in self.steps.items() if f.kind == "tensor" and len(f.shape) < 2
        )
        observed = [key for key in numbers if key.startswith("observation")]
        self.state = profile.state or naming.choose_state(observed)
        self.action = profile.action or naming.choose_action(numbers)

    def listing(self, files: list[str]) -> Listing:
        listing = Listing([])
        claimed = self._claims(listing)
        shards = {
            (match["split"], int(match["number"])): name
            for name in files
            if (match := SHARD.fullmatch(name))
        }
        listing.files = set(shards.values())
        if odd := [n for n in files if ".tfrecord" in n and not SHARD.fullmatch(n)]:
            listing.notes.append(f"{NOT_INSPECTED}: {some(odd)}. TFDS names its shards otherwise.")
        splits = list(dict.fromkeys(split for split, _ in [*claimed, *shards]))
        counts = dict.fromkeys(splits, 0)
        missing = MAX_MISSING
        for split, number in sorted({*shards, *claimed}, key=lambda k: (splits.index(k[0]), k[1])):
            name = shards.get((split, number))
            found, problem = self._scan(name) if name else ([], "")
            expected = claimed.get((split, number), len(found) + bool(problem))
            if name is None:
                problem = f"shard {number} of the split {split} is missing"
            problem = problem or f"{name} holds {len(found)} of its {expected} episodes"
            lost = min(max(expected - len(found), 0), missing)
            missing -= lost
            check_episodes(len(listing.entries) + len(found) + lost)
            for at in [*found, *[None] * lost]:
                label = naming.clean(f"{split}/{counts[split]}")
                counts[split] += 1
                listing.entries.append(self._entry(label, split, name or "", at, problem))
        listing.declared |= {
            "episodes": sum(claimed.values()) or None,
            "cameras": {
                _short(key): _size(self.steps[key].shape)
                for key in self.cameras
                if key in self.steps
            },
        }
        return listing

    def _claims(self, listing: Listing) -> dict[tuple[str, int], int]:
        try:
            info = read_json(self.root, "dataset_info.json")
        except InspectionError as error:
            listing.notes.append(f"{error}, so a missing shard would go unnoticed.")
            return {}
        if (kind := info.get("fileFormat", "tfrecord")) != "tfrecord":
            raise InspectionError(f"its shards are {naming.clean(kind)}; only TFRecord can be read")
        return {
            (str(mapping(split).get("name")), number): whole(length)
            for split in naming.items(info.get("splits"))
            for number, length in enumerate(naming.items(mapping(split).get("shardLengths")))
        }

    def _scan(self, name: str) -> tuple[list[int], str]:
        found: list[int] = []
        try:
            with inside(self.root, name).open("rb") as file:
                for at in tfrecord.offsets(file):
                    found.append(at)
                    beat()
        except InspectionError as error:
            return found, f"{name} cannot be read in full: {error}"
        return found, ""

    def _entry(self, label: str, split: str, name: str, at: int | None, problem: str) -> Entry:
        split = naming.clean(split)
        if at is None:
            return unlisted(label, "rlds", problem, split=split)
        beat()
        try:
            features = self._example(name, at)
            frames, said = self._frames(features), self._said(features)
            success = _success(features, said)
        except InspectionError as error:
            return unlisted(label, "rlds", str(error), split=split)
        except MemoryError:
            return unlisted(label, "rlds", f"the episode's record {over_memory()}", split=split)
        hours = frames / self.profile.fps / 3600 if self.profile.fps else None
        fields: Json = {"robot": naming.robot_of(said), "success": success}
        fields |= naming.provenance(said) | {"split": split}
        return Entry(label, 0, "rlds", frames, hours, source=RldsSource(file=name, at=at), **fields)

    def _example(self, name: str, at: int) -> dict[str, memoryview]:
        try:
            with inside(self.root, name).open("rb") as file:
                return tfrecord.example(tfrecord.record(file, at))
        except InspectionError as error:
            raise InspectionError(f"{name} is damaged: {error}") from error

    def _frames(self, features: dict[str, memoryview]) -> int:
        for key, feature in sorted(self.steps.items(), key=lambda item: item[0] != "is_first"):
            if (raw := features.get(f"steps/{key}")) is not None and 0 not in feature.shape:
                found = tfrecord.values(raw)
                return len(found) // (1 if isinstance(found, list) else math.prod(feature.shape))
        raise InspectionError("the episode's record holds no steps")

    def _said(self, features: dict[str, memoryview]) -> Json:
        said: Json = {}
        for key, raw in sorted(features.items()):
            name = "task" if key.endswith("language_instruction") else _short(key)
            if (name == "task" or not key.startswith("steps/")) and len(
                found := tfrecord.values(raw)
            ):
                first = found[0]
                said.setdefault(
                    name, bytes(first) if isinstance(first, memoryview) else first.item()
                )
        return said

    def read(self, entry: Entry) -> Episode:
        features = self._example(entry.source["file"], cast(RldsSource, entry.source)["at"])
        episode = Episode(self._frames(features), self.profile.fps)
        if not episode.frames:
            raise InspectionError("the episode has no steps")
        stream = partial(self._stream, episode, features)
        episode.state = stream(self.state, self.profile.state_names)
        episode.action = stream(self.action, self.profile.action_names)
        if episode.action and episode.frames > 1:
            # RLDS gives the last step's action no meaning.
            episode.action.values = episode.action.values[:-1]
        if self.profile.clock and (clock := stream([self.profile.clock], [])):
            episode.clocks[self.profile.clock] = naming.seconds(clock.values[:, 0])
        said = self._said(features)
        for key in self.cameras:
            camera = Camera(_short(key), depth=naming.is_depth(key))
            camera.placeholder = said.get(f"has_{camera.name}") == 0
            if (raw := features.get(f"steps/{key}")) is None or key not in self.steps:
                camera.absent = f"the episode's record has no {naming.clean(key)}"
            else:
                camera.pictures = partial(self._pictures, self.steps[key], raw)
            episode.cameras.append(camera)
        episode.uninspected = [
            self._uninspected(episode, features, key)
            for key in sorted({*self.steps, *(k[6:] for k in features if k.startswith("steps/"))})
            if f"steps/{key}" in features and not self._is_read(key)
        ]
        shown = [features.get(f"steps/{key}", b"") for key in self.cameras]
        episode.digest = lambda: b"".join(hashlib.sha256(raw).digest() for raw in shown)
        return episode

    def _is_read(self, key: str) -> bool:
        used = (*self.state, *self.action, *self.cameras, self.profile.clock, *BOOKKEEPING)
        return key in used or key.endswith("language_instruction") or side_columns.is_success(key)

    def _uninspected(
        self, episode: Episode, features: dict[str, memoryview], key: str
    ) -> Uninspected:
        name, role, feature = naming.clean(key), role_of(key), self.steps.get(key)
        if role not in ("camera", "joints"):
            return Uninspected(name, role)
        if feature is None:
            return Uninspected(name, role, "features.json does not describe it in a known way")
        if feature.is_picture:
            return Uninspected(name, "other", "the profile leaves this camera out")
        if role == "camera" and len(feature.shape) == 3:
            return Uninspected(name, role, f"its pixels are {naming.clean(feature.dtype)}")
        if role == "camera" or not DTYPES.fullmatch(feature.dtype):
            return Uninspected(name, "other")
        read = [stream for stream in (episode.state, episode.action) if stream]
        # On an episode of its own, so that a fault in what no check reads fails nothing.
        with suppress(InspectionError, ValueError, zlib.error):
            spare = self._stream(Episode(episode.frames, None), features, [key], [])
            if spare and side_columns.repeats(spare.values, read):
                return side_columns.repeated_joints(name)
        return side_columns.spare_joints(name, self.profile)

    def _stream(
        self, episode: Episode, features: dict[str, memoryview], keys: list[str], given: list[str]
    ) -> Stream | None:
        columns: list[tuple[str, Array, list[str] | None]] = []
        for key in keys:
            if key not in self.steps or f"steps/{key}" not in features:
                episode.faults.append(f"the episode's record has no {naming.clean(key)}")
                continue
            feature, found = self.steps[key], tfrecord.values(features[f"steps/{key}"])
            if isinstance(found, list):
                found = np.concatenate([_tensor(feature, raw) for raw in found] or [np.zeros(0)])
            width = math.prod(feature.shape) or len(found) // episode.frames
            if len(found) == episode.frames * width:
                columns.append((key, found.astype(float).reshape(episode.frames, width), None))
            else:
                episode.faults.append(
                    f"{naming.clean(key)} has {len(found):,} numbers, "
                    f"not {width} for each of {episode.frames:,} steps"
                )
        return naming.join_columns(columns, given)

    def _pictures(self, feature: Feature, raw: memoryview) -> Iterator[Picture]:
        found = tfrecord.values(raw)
        if not isinstance(found, list):
            yield from found.astype(np.uint8).reshape(-1, *feature.shape)
        elif feature.kind == "image":
            yield from map(video.Images().decode, map(bytes, found))
        else:
            yield from (_tensor(feature, item).reshape(feature.shape) for item in found)


def _success(features: dict[str, memoryview], said: Json) -> bool | None:
    """By the episode's own mark, by any of its steps, or by DROID's folder for the recording."""
    own = naming.success_of({key.rpartition("/")[2]: value for key, value in said.items()})
    if own is not None:
        return own
    for key, raw in features.items():
        if (
            side_columns.is_success(key)
            and not isinstance(found := tfrecord.values(raw), list)
            and len(found)
        ):
            return bool((found > 0).any())
    folders = {"success", "failure"}.intersection(naming.clean(said.get("file_path")).split("/"))
    return "success" in folders if len(folders) == 1 else None


def _size(shape: tuple[int, ...]) -> CameraSize:
    return cast(CameraSize, dict(zip(("height", "width"), shape, strict=False)))


def _short(key: str) -> str:
    return naming.clean(key.removeprefix("observation/").removeprefix("episode_metadata/"))


def _tensor(feature: Feature, raw: memoryview) -> Array:
    """One step of a tensor that is stored as raw or zlib-compressed bytes."""
    if not DTYPES.fullmatch(feature.dtype):
        raise InspectionError(f"a tensor of type {naming.clean(feature.dtype)} holds no numbers")
    data = (
        zlib.decompressobj().decompress(raw, MAX_TENSOR_BYTES)
        if feature.encoding == "zlib"
        else raw
    )
    return np.frombuffer(data, feature.dtype)
