"""From one delivery's measurements to what each of its episodes would give a dataset."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from inspection.checks import Measured, stored_as
from inspection.checks.idle import Pauses, picture_pauses
from inspection.errors import InspectionError
from inspection.export.lags import camera_lags
from inspection.export.plan import Candidate, Item, Kind, Options, Origin, View
from inspection.measurement_types import STREAM_KINDS, CameraMeasurement, Clock, Rows
from inspection.signals.conventions import from_rows
from inspection.signals.stillness import Pause
from sheets.words import some

# More gaps than this share are bursts of a log's clock, and no dropped frames.
FEW_DROPS = 0.05


def prepare(candidates: Sequence[Candidate], options: Options) -> list[Item]:
    """Give the episodes that are left out too, since they help to measure a rig's lag."""
    items = [_item(candidate) for candidate in candidates]
    episodes = [candidate.measured for candidate in candidates]
    lags = camera_lags(episodes) if options.fix_lag else [{}] * len(items)
    alike: dict[object, list[tuple[Item, Measured]]] = defaultdict(list)
    for item, episode, own in zip(items, episodes, lags, strict=True):
        if not item.left_out:
            item.lags, item.may_blend = own, options.blend
            item.idle_ends = _idle_ends(episode) if options.trim_idle else (None, None)
            place = (item.origin, item.entry.source.get("folder", ""))
            channels = (frozenset(_names(episode, kind)) for kind in STREAM_KINDS)
            alike[place, item.entry.robot, *channels].append((item, episode))
    for members in alike.values():
        found = from_rows([episode.rows for _, episode in members])
        _describe(members, options, tuple(sorted(found.items())))
    return items


def _item(candidate: Candidate) -> Item:
    episode = candidate.measured
    left_out = candidate.left_out or _obstacle(episode)
    if not left_out and not episode.rows["hours"]:
        raise no_rate(candidate.origin)
    return Item(
        key=candidate.key,
        origin=candidate.origin,
        entry=episode.entry,
        fingerprint=episode.rows["fingerprint"],
        seconds=(episode.rows["hours"] or 0) * 3600,
        like=candidate.like,
        about=candidate.about,
        left_out=left_out,
    )


def no_rate(origin: Origin) -> InspectionError:
    return InspectionError(
        f"{origin.name} has no frame rate, and a dataset needs one. Give it as `fps`."
    )


def _obstacle(episode: Measured) -> str:
    """What keeps an episode out of any dataset, whoever has ruled it usable."""
    if not episode.readable:
        return episode.rows["error"]
    if episode.undecoded:
        return "its video has not been checked"
    streams = [stream for kind in STREAM_KINDS if (stream := episode.rows[kind])]
    if any(stream["not_finite"] for stream in streams):
        return "its state or action holds values that are not numbers"
    if not streams and not any(map(_shows_something, episode.cameras.values())):
        return "it holds no robot streams or video"
    return ""


def _shows_something(camera: CameraMeasurement) -> bool:
    """Told from the pictures, since datasets mark real cameras as placeholders.

    Depth is left out, since video of eight bits would spoil it.
    """
    if camera["absent"] or camera["depth"] or not camera.get("width"):
        return False
    return camera["black_frames"] < camera["frames"]


def _names(episode: Measured, kind: str) -> tuple[str, ...]:
    stream = episode.rows["state" if kind == "state" else "action"]
    return tuple(stream["names"]) if stream else ()


def _describe(
    members: list[tuple[Item, Measured]], options: Options, conventions: tuple[tuple[str, str], ...]
) -> None:
    seen = Counter(
        name
        for _, episode in members
        for name, camera in episode.cameras.items()
        if _shows_something(camera)
    )
    keys = _keys(sorted(seen))
    wanted = [name for name in keys if 2 * seen[name] > len(members)]
    unknown = []
    if options.cameras:
        spelled = _spellings(keys)
        unknown = [text for text in options.cameras if text not in spelled]
        wanted = sorted({spelled[text] for text in options.cameras if text in spelled})
    kinds: dict[Kind, Kind] = {}
    for item, episode in members:
        cameras = {n: each for n, each in episode.cameras.items() if _shows_something(each)}
        if lacking := [*unknown, *(name for name in wanted if name not in cameras)]:
            item.left_out = f"it has no pictures from camera {some(lacking)}"
            continue
        # Where no camera is common, each episode keeps its own, and they form separate groups.
        own = wanted or sorted(cameras)
        rows = episode.rows
        resampled = bool(rows["clock_kind"] or not rows["fps"])
        filmed_at = _set_rate(rows, cameras[own[0]]) if own and resampled else None
        kind = Kind(
            robot=item.entry.robot,
            state=_names(episode, "state"),
            action=_names(episode, "action"),
            views=tuple(View(n, keys[n], cameras[n]["width"], cameras[n]["height"]) for n in own),
            rate=round(rows["fps"] or filmed_at or rows["frames"] / item.seconds, 2),
            resampled=resampled,
            conventions=conventions,
        )
        item.kind = kinds.setdefault(kind, kind)
        item.frames = {name: cameras[name]["frames"] for name in own}


def _set_rate(rows: Rows, camera: CameraMeasurement) -> float | None:
    """The rate that a camera was set to, which a few dropped frames do not lower."""
    clock = next((each for each in rows["clocks"] if each["name"] == camera["name"]), Clock())
    gaps, steps, mean = clock.get("gaps", []), camera["frames"] - 1, camera["fps"]
    if not mean or not 0 < clock.get("gap_count", 0) <= min(len(gaps), FEW_DROPS * steps):
        return mean
    rest = steps / mean - sum(seconds for _, _, seconds in gaps)
    return (steps - len(gaps)) / rest if rest > 0 else mean


def require_cameras(wanted: Sequence[str], rows: Sequence[Rows]) -> None:
    """Refuses a name that no episode's camera has."""
    names = sorted({camera["name"] for each in rows for camera in each.get("cameras", [])})
    known = _spellings(_keys(names))
    if unknown := [name for name in wanted if name not in known]:
        others = f"Its cameras are {some(names, 10)}." if names else "It has no cameras."
        raise InspectionError(f"The delivery has no camera {some(unknown)}. {others}")


def _spellings(keys: dict[str, str]) -> dict[str, str]:
    """A camera goes by its name in the recording, its key in the dataset, or the key's end."""
    return {text: n for n, key in keys.items() for text in (key.rpartition(".")[2], key, n)}


def _keys(names: Sequence[str]) -> dict[str, str]:
    """LeRobot finds cameras by this prefix. A key is also the name of a folder."""
    keys: dict[str, str] = {}
    for name in names:
        key = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_.")[:100] or "camera"
        key = key if key.startswith("observation.image") else f"observation.images.{key}"
        while key.casefold() in map(str.casefold, keys.values()):
            key += "_2"
        keys[name] = key
    return keys


def _idle_ends(episode: Measured) -> tuple[int | None, int | None]:
    stored = stored_as(Pauses, episode.rows)
    of_rows = stored["pauses"] if stored else None
    pauses = picture_pauses(episode) if of_rows is None else [Pause(*each) for each in of_rows]
    if not pauses:
        return None, None
    starts, ends = pauses[0].first == 0, pauses[-1].last >= episode.rows["frames"] - 1
    if starts and ends and len(pauses) == 1:
        return None, None
    return pauses[0].last if starts else None, pauses[-1].first if ends else None
