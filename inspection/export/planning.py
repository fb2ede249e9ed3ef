"""Joins prepared episodes into the plan of one dataset, or refuses where their robots differ."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from inspection.episodes import Json
from inspection.errors import InspectionError
from inspection.export import splits
from inspection.export.plan import TRAIN, Item, Kind, MixedRobots, NothingToExport, Options, Plan
from sheets.words import count, some

# Rates that differ by less are one rate. Streams with their own clocks are resampled anyway.
RATE_TOLERANCE, RESAMPLED_TOLERANCE = 0.02, 0.2
MOST_GROUPS = 20
#: What no dataset can mix. Other differences can be merged on request.
FIXED = ("state", "action", "cameras", "rate")


def make_plan(items: Sequence[Item], options: Options) -> Plan:
    _leave_out_repeats(items)
    groups = _groups([item for item in items if not item.left_out])
    if not groups:
        raise NothingToExport(list(items))
    notes = _settle(groups, options)
    chosen = [item for item in items if not item.left_out]
    held_out = splits.hold_out(items, options.hold_out, notes) if options.hold_out else []
    kind = _common(chosen)
    if untasked := sum(not (item.entry.task or item.left_out) for item in chosen):
        notes.append(f"The task of {count(untasked, 'episode')} is unknown: “{options.task}”.")
    kept = sorted((i for i in chosen if not i.left_out), key=lambda item: item.split != TRAIN)
    return Plan(kept, [item for item in items if item.left_out], kind, options, held_out, notes)


def _leave_out_repeats(items: Sequence[Item]) -> None:
    """Each delivery's own check may not have seen the others."""
    firsts: dict[str, Item] = {}
    for item in items:
        if item.fingerprint and not item.left_out:
            first = firsts.setdefault(item.fingerprint, item)
            if first is not item:
                item.left_out = f"it is a copy of episode {first.entry.id} of {first.origin.name}"
                item.like = first.key


def _kind(item: Item) -> Kind:
    assert item.kind is not None
    return item.kind


def _common(items: Sequence[Item]) -> Kind:
    """The first one's channels and cameras, at the usual rate of those whose rows are kept."""
    kinds = [_kind(item) for item in items]
    rate = median([kind.rate for kind in kinds if not kind.resampled] or [k.rate for k in kinds])
    is_whole = abs(round(rate) - rate) <= 0.01 * rate or all(kind.resampled for kind in kinds)
    known = {key: value for kind in set(kinds) for key, value in kind.conventions}
    return kinds[0]._replace(
        robot=", ".join(dict.fromkeys(filter(None, (kind.robot for kind in kinds)))),
        rate=max(round(rate), 1) if is_whole else round(rate, 2),
        conventions=tuple(sorted(known.items())),
    )


def _traits(kind: Kind) -> dict[str, str]:
    cameras = sorted(f"{view.key} at {view.width}×{view.height}" for view in kind.views)
    return {
        "robot": kind.robot,
        "state": f"{count(len(kind.state), 'channel')}: {_named(kind.state)}",
        "action": f"{count(len(kind.action), 'channel')}: {_named(kind.action)}",
        "cameras": ", ".join(cameras) or "none",
        "rate": f"{kind.rate:g} Hz",
        **{key.replace("_", " "): value for key, value in kind.conventions},
    }


def _named(channels: Sequence[str]) -> str:
    return some(channels, 8) if channels else "none"


def _differences(one: Kind, other: Kind) -> set[str]:
    """What one of them does not say is no difference. The order of channels is none either."""
    these, those = _traits(one), _traits(other)
    found = {
        name
        for name in these.keys() & those.keys()
        if these[name] and those[name] and these[name].casefold() != those[name].casefold()
    } - {"state", "action", "cameras", "rate"}
    tolerance = RESAMPLED_TOLERANCE if one.resampled or other.resampled else RATE_TOLERANCE
    fixed = {
        "state": sorted(one.state) != sorted(other.state),
        "action": sorted(one.action) != sorted(other.action),
        "cameras": these["cameras"] != those["cameras"],
        "rate": max(one.rate, other.rate) > min(one.rate, other.rate) * (1 + tolerance),
    }
    return found | {name for name, differs in fixed.items() if differs}


def _groups(items: Sequence[Item]) -> list[list[Item]]:
    """The largest first. No two kinds within a group differ."""
    alike: list[list[Kind]] = []
    places = {}
    for kind, _ in Counter(map(_kind, items)).most_common():
        fits = (at for at, k in enumerate(alike) if not any(_differences(kind, o) for o in k))
        places[kind] = next(fits, len(alike))
        if places[kind] == len(alike):
            alike.append([])
        # Measured rates vary from one episode to the next, and would make this list long.
        if not any(other._replace(rate=kind.rate) == kind for other in alike[places[kind]]):
            alike[places[kind]].append(kind)
    groups: list[list[Item]] = [[] for _ in alike]
    for item in items:
        groups[places[_kind(item)]].append(item)
    return sorted(groups, key=lambda group: -sum(item.seconds for item in group))


def _settle(groups: list[list[Item]], options: Options) -> list[str]:
    """Leave out the groups that were not chosen. Returns notes for the dataset card."""
    if options.group and options.group > len(groups):
        raise InspectionError(
            f"There is no group {options.group}: the episodes form {count(len(groups), 'group')}."
        )
    if len(groups) == 1:
        return []
    kinds = [_common(group) for group in groups]
    if options.group:
        for group, kind in zip(groups, kinds, strict=True):
            if group is not groups[options.group - 1]:
                names = sorted(_differences(kind, kinds[options.group - 1])) or ["rate"]
                for item in group:
                    item.left_out = f"it differs from the chosen group in {some(names, 8)}"
        return []
    shown = kinds[:MOST_GROUPS]
    differing = {name for kind in kinds for other in shown for name in _differences(kind, other)}
    names, can_merge = sorted(differing) or ["rate"], differing.isdisjoint(FIXED)
    described = [_described(n, groups[n - 1], kind, names) for n, kind in enumerate(shown, 1)]
    if options.merge and can_merge:
        return [
            f"Episodes that differ in {some(names, 8)} were merged on request, and not converted.",
            *map(line, described),
        ]
    message = f"The episodes form {len(groups)} groups, which differ in {some(names, 8)}."
    raise MixedRobots(message, described, can_merge)


def _described(number: int, group: list[Item], kind: Kind, names: list[str]) -> Json:
    traits = _traits(kind)
    return {
        "number": number,
        "episodes": len(group),
        "seconds": round(sum(item.seconds for item in group), 3),
        "origins": list(dict.fromkeys(item.origin.name for item in group)),
        "differences": [[name, traits.get(name) or "not known"] for name in names],
    }


def line(group: Json) -> str:
    """One of `MixedRobots.groups` in words."""
    traits = "; ".join(f"{name}: {value}" for name, value in group["differences"])
    size = f"{count(group['episodes'], 'episode')} of {some(group['origins'])}"
    return f"Group {group['number']}, {size}. {traits[0].upper()}{traits[1:]}."
