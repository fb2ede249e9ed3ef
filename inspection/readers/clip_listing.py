"""Lists a folder of clips as takes, each with its views and the files beside it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from posixpath import basename, commonpath, dirname
from typing import Any, cast

from inspection.episodes import Entry, Json, Uninspected
from inspection.errors import InspectionError
from inspection.files import VIDEO_SUFFIXES
from inspection.files.name_groups import without_numbers
from inspection.profile import Profile
from inspection.readers import Description, Listing, describe_each
from inspection.readers import clip_names as names
from inspection.readers.clip_grouping import ONLY_VIEW, Clip, Take, find_previews, find_takes
from inspection.readers.clip_names import split_view, stem, tokens
from inspection.readers.episode_sheet import SHEET
from inspection.readers.naming import clean, is_depth, natural
from inspection.readers.side_files import Owners
from inspection.readers.side_streams import file_role, label_of
from inspection.readers.side_tables import TABLE_SUFFIXES
from inspection.readers.sources import ClipSource
from inspection.readers.stream_roles import AUDIO_SUFFIXES
from sheets.words import count, some

Describe = Callable[[str], Description]
STREAM_SUFFIXES = (*TABLE_SUFFIXES, *AUDIO_SUFFIXES, ".pkl", ".pickle", ".mat", ".txt", ".gcsv")
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".exr")
# More files than this to a take are one for each frame, and are not opened.
MAX_BESIDE = 24
MAX_SHARED_TABLES = 20
PREVIEW = "It is a preview or an overlay, which adds no hours"
CORRECTION = "If that is wrong, set `{}` in the profile, or correct it on the pilot's Data page."


class TakeSource(ClipSource, total=False):
    """Lists, since databases do not keep the order of an object's keys."""

    # Each view's name and file.
    views: list[list[str]]
    # Each file beside the clips, and its label.
    beside: list[tuple[str, str]]
    warnings: list[str]


def list_clips(files: list[str], profile: Profile, describe: Describe) -> Listing:
    videos = sorted((name for name in files if name.lower().endswith(VIDEO_SUFFIXES)), key=natural)
    listing = describe_each("video", Path(), profile, videos, describe)
    # The folders that wrap all the clips are no part of an episode's name.
    wrapper = commonpath([dirname(name) for name in videos]).split("/")
    described = {_within(wrapper, entry.source["file"]): entry for entry in listing.entries}
    clips = [
        Clip(name, e.hours and e.hours * 3600, cast(ClipSource, e.source).get("pixels", 0))
        for name, e in described.items()
    ]
    previews = find_previews(clips, profile.clip_previews)
    others = {name: _within(wrapper, name) for name in files if name not in listing.files}
    originals = [clip for clip in clips if clip.name not in previews]
    folders = {*_take_folders(others)}
    if names.COUNTED_TAKE.search(wrapper[-1]):
        folders.add("")
    takes = find_takes(originals, profile.clip_grouping, folders)
    takes.sort(key=lambda take: natural(take.name))
    listing.entries = [_entry(take, described, wrapper[-1]) for take in takes]
    listing.set_aside = {described[name].source["file"]: PREVIEW for name in previews}
    listing.files -= listing.set_aside.keys()
    _warn_of_lost_views(takes, listing.entries)
    if takes:
        _add_side_files(listing, takes, others, describe)
    listing.notes += _notes(takes, sorted(previews, key=natural), profile)
    return listing


def _within(wrapper: list[str], name: str) -> str:
    """`name` without the folders that it shares with `wrapper`."""
    parts = name.split("/")
    pairs = enumerate(zip(parts[:-1], wrapper, strict=False))
    shared = next((at for at, (own, other) in pairs if own != other), None)
    return "/".join(parts[min(len(parts) - 1, len(wrapper)) if shared is None else shared :])


def _take_folders(others: dict[str, str]) -> Iterator[str]:
    """The folders that one table of joints lies in, or that a table is named after."""
    tables = [name for name in others.values() if name.lower().endswith(TABLE_SUFFIXES)]
    joints = Counter(dirname(n) for n in tables if file_role(basename(stem(n))) == "joints")
    yield from (folder for folder, number in joints.items() if number == 1 and folder)
    yield from (stem(name).partition("/")[2] or stem(name) for name in tables)


def _entry(take: Take, described: dict[str, Entry], wrapper: str) -> Entry:
    """The view of middle length comes first, and gives the take its hours."""
    ranked = sorted(take.views.items(), key=lambda view: view[1].seconds or 0)
    readable = [view for view in ranked if view[1].seconds]
    colour = [view for view in readable if not is_depth(view[0])] or readable or ranked
    first = colour[(len(colour) - 1) // 2]
    entry = described[first[1].name]
    source = TakeSource(**cast(ClipSource, entry.source))
    if len(ranked) > 1:
        ordered = [first, *(view for view in take.views.items() if view != first)]
        source["views"] = [[view, described[clip.name].source["file"]] for view, clip in ordered]
    return replace(entry, id=clean(take.name or wrapper or ONLY_VIEW), source=source)


def _warn_of_lost_views(takes: list[Take], entries: list[Entry]) -> None:
    """A take that is left with one view keeps that view's name."""
    views = Counter(view for take in takes if len(take.views) > 1 for view in take.views)
    usual = [view for view, number in views.items() if 2 * number > len(takes)]
    for take, entry in zip(takes, entries, strict=True):
        source, own = cast(TakeSource, entry.source), set(take.views)
        if len(own) == 1:
            parts = {split_view(stem(take.name))[1], *stem(take.name).split("/")}
            own = {next((view for view in usual if view in parts), "")}
        if (lost := [view for view in usual if view not in own]) and len(lost) < len(usual):
            source["warnings"] = [f"most takes have the view {some(lost)}, and this one does not"]
            source.setdefault("views", [[min(own), source["file"]]])


def _add_side_files(
    listing: Listing, takes: list[Take], others: dict[str, str], describe: Describe
) -> None:
    owners = Owners(takes)
    owned: dict[int | None, list[str]] = defaultdict(list)
    for file, name in others.items():
        if name.lower().endswith(STREAM_SUFFIXES) and not SHEET.search(name):
            owned[owners.owner(stem(name))].append(file)
    shared = _shared_joints(owned.pop(None, []), describe)
    pictures = _picture_folders(others, owners, takes)
    for at, entry in enumerate(listing.entries):
        source, skipped = cast(TakeSource, entry.source), pictures.get(at, [])
        files = sorted(owned.get(at, []), key=natural)
        if len(files) > MAX_BESIDE:
            files = _without_series(files, owners, skipped)
        if "error" in source:
            continue
        if files:
            source["beside"] = [(file, label_of(others[file], owners.words)) for file in files]
            listing.files.update(files)
        if skipped := skipped + shared:
            source["skipped"] = skipped
        for file in (file for file in files if file.lower().endswith(".json")):
            said = _described(file, describe).get("fields", {})
            fields: dict[str, Any] = said | {"labels": entry.labels | said.get("labels", {})}
            listing.entries[at] = entry = replace(entry, **fields)


def _described(table: str, describe: Describe) -> Json:
    """If the file cannot be read, reading the episode says why."""
    with suppress(InspectionError):
        return describe(table)["entries"][0]
    return {}


def _without_series(files: list[str], owners: Owners, skipped: list[Uninspected]) -> list[str]:
    series = Counter(map(without_numbers, files))
    for pattern in (pattern for pattern, number in series.items() if number > MAX_BESIDE):
        role: Any = file_role(label_of(pattern, owners.words))
        why = "a file for each frame is not read"
        skipped.append(Uninspected(pattern, "other" if role == "action" else role, why))
    return [file for file in files if series[without_numbers(file)] <= MAX_BESIDE][:MAX_BESIDE]


def _shared_joints(files: list[str], describe: Describe) -> list[Uninspected]:
    """Joints in files that belong to no single take may be those of any."""
    examples = {without_numbers(file): file for file in files}
    return [
        Uninspected(file, "joints", "its rows could not be matched to a clip")
        for file in list(examples.values())[:MAX_SHARED_TABLES]
        if not _is_of_one_take(file) and _may_hold_joints(file, describe)
    ]


def _may_hold_joints(file: str, describe: Describe) -> bool:
    if file_role(basename(stem(file))) == "joints":
        return True
    # A table of these kinds that is too large or damaged to read is likely to be a dataset.
    is_bulk = file.lower().endswith((".parquet", ".arrow"))
    is_table = file.lower().endswith(TABLE_SUFFIXES)
    return is_table and bool(_described(file, describe).get("joints", is_bulk))


def _is_of_one_take(file: str) -> bool:
    """Such a file has lost its clip, and says nothing of the other takes."""
    return basename(stem(file)).isdigit() or bool(names.COUNTED_TAKE.search(file))


def _picture_folders(
    others: dict[str, str], owners: Owners, takes: list[Take]
) -> dict[int, list[Uninspected]]:
    """A folder of stills is a stream if it is depth, or is named for a camera with no clip."""
    stills = Counter(dirname(n) for n in others.values() if n.lower().endswith(IMAGE_SUFFIXES))
    found: dict[int, list[Uninspected]] = defaultdict(list)
    for folder, number in stills.items():
        if number <= MAX_BESIDE or (at := owners.owner(folder)) is None:
            continue
        filmed = {word for clip in takes[at].views.values() for word in tokens(clip.name)}
        view = {*tokens(split_view(folder)[1])} - {"image", "images", "rgb", "color", "colour"}
        if is_depth(folder):
            found[at].append(Uninspected(f"{folder}/", "depth"))
        elif view - filmed and names.DERIVED.isdisjoint(tokens(folder)):
            found[at].append(Uninspected(f"{folder}/", "camera", "a folder of stills is not read"))
    return found


def _notes(takes: list[Take], previews: list[str], profile: Profile) -> Iterator[str]:
    guessed = profile.clip_grouping == "auto"
    if grouped := [take for take in takes if len(take.views) > 1]:
        clips = count(sum(len(take.views) for take in grouped), "clip")
        example = some([clip.name for clip in grouped[0].views.values()])
        text = f"{clips} count as the views of {count(len(grouped), 'episode')}, such as {example}."
        basis = f"That is a guess from their names and lengths. {CORRECTION}"
        yield f"{text} {basis.format('clip_grouping') if guessed else 'The profile says so.'}"
    elif guessed and (alike := _alike(takes)):
        yield (
            f"Clips of equal length, such as {some(alike)}, count as separate episodes. That is a "
            f"guess: their names do not mark them as views of one take. "
            f"{CORRECTION.format('clip_grouping')}"
        )
    if previews:
        text = f"Previews and overlays add no hours: {some(previews)}."
        basis = f"That is a guess from their names. {CORRECTION.format('clip_previews')}"
        yield f"{text} {basis if profile.clip_previews is None else 'The profile says so.'}"


def _alike(takes: list[Take]) -> list[str]:
    """Clips of one length that could be views: no word of theirs counts them as takes."""
    groups: dict[tuple[object, ...], list[str]] = defaultdict(list)
    for take in takes:
        (clip,) = take.views.values()
        if clip.seconds:
            groups[round(clip.seconds, 1), *names.COUNTED.findall(clip.name)].append(clip.name)
    alike = [group for group in groups.values() if len(group) > 1]
    return alike[0] if 2 * sum(map(len, alike)) > len(takes) else []
