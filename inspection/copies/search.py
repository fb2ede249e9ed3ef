"""Decides which episodes are copies, and of which. See docs/methods/copies.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from inspection.copies import index, matching
from inspection.copies.matching import Match, Trace
from inspection.copies.pairs import Evidence, Kind, Pair, Sketch, Stretch, View
from inspection.episodes import Array

# Shares of an episode's motion: matched in a copy, matched in a suspect, and repeated in a loop.
WHOLE = 0.95
MUCH = 0.5
LOOPED = 0.25
# The samples on either side of a match that a cut or a join blurs.
BLUR = 2
# A lasting difference up to this share of the motion is closer than a person can repeat a task.
CLOSE = 0.03
# Encoding and shrinking leave a lasting difference in pictures, up to this share.
SAME_PICTURES = 0.08
REPLAYED_STATES = 0.5
# A scripted task may well repeat a shorter cycle than this, in seconds.
LONG_CYCLE = 4
MOST_STRETCHES = 20


@dataclass(frozen=True)
class _Comparison:
    """Episode number `copy` laid over number `original`."""

    copy: int
    original: int
    pair: Pair
    # Whether they differ all along as two runs of one script do.
    variant: bool = False


def find(sketches: Sequence[Sketch]) -> dict[int, Pair]:
    """By the place of each copy or suspect. Of two equal episodes, the first is the original."""
    found = dict(_exact(sketches))
    rest = [at for at in range(len(sketches)) if at not in found or not found[at].certain]
    joints = [(at, view) for at in rest if (view := sketches[at].joints)]
    cameras = [(at, view) for at in rest for view in sketches[at].cameras]
    compared = [*_compare(sketches, joints, "joints"), *_compare(sketches, cameras, "pictures")]
    # Among many runs of a script, some are all but equal by chance.
    scripted = {at for each in compared if each.variant for at in (each.copy, each.original)}
    suspects = list(_replays(sketches, rest))
    for each in compared:
        if not each.variant and scripted.isdisjoint((each.copy, each.original)):
            suspects.append(each)
        elif not each.variant and each.pair.certain:
            suspects.append(replace(each, pair=replace(each.pair, certain=False)))
    suspects += (each for each in compared if each.variant and each.pair.difference < CLOSE / 3)
    by_copy: dict[int, list[Pair]] = defaultdict(list)
    for each in sorted(suspects, key=lambda each: (each.copy == each.original, each.original)):
        if not sketches[each.copy].earlier:
            certain = each.pair.certain and sketches[each.original].counted
            by_copy[each.copy].append(replace(each.pair, certain=certain))
    for at, pairs in by_copy.items():
        best = max(pairs, key=lambda pair: pair.certain)
        if best.certain or at not in found:
            found[at] = best
    return found


def _exact(sketches: Sequence[Sketch]) -> Iterator[tuple[int, Pair]]:
    firsts: dict[str, Sketch] = {}
    for at, sketch in enumerate(sketches):
        first = firsts.get(sketch.fingerprint)
        if first and not sketch.earlier:
            yield at, Pair(first.id, "exact", "fingerprint", certain=first.counted)
        if sketch.fingerprint and not (first and first.counted):
            firsts[sketch.fingerprint] = sketch


def _replays(sketches: Sequence[Sketch], among: list[int]) -> Iterator[_Comparison]:
    firsts: dict[str, int] = {}
    for at in among:
        sketch = sketches[at]
        if not sketch.actions or not sketch.joints:
            continue
        first = firsts.setdefault(sketch.actions, at)
        original = sketches[first]
        if first != at and original.joints and not sketch.earlier:
            apart = matching.difference(Trace(sketch.joints.trace), Trace(original.joints.trace))
            certain = apart < REPLAYED_STATES
            pair = Pair(original.id, "replayed", "actions", certain, difference=round(apart, 4))
            yield _Comparison(at, first, pair)
        if not original.counted:
            firsts[sketch.actions] = at


def _compare(
    sketches: Sequence[Sketch], views: list[tuple[int, View]], evidence: Evidence
) -> Iterator[_Comparison]:
    if not views:
        return
    marks = index.landmarks([view.trace for _, view in views])
    for later, sources in index.candidates(marks).items():
        at, view = views[later]
        if sketches[at].earlier:
            continue
        trace = Trace(view.trace, any_gain=evidence == "pictures")
        repeats = []
        if later in sources:
            repeats = matching.matches(trace, trace, index.alignments(marks, later, later))
        overlay = _Overlay(sketches, evidence, at, view, trace, repeats)
        if loop := overlay.on_itself():
            yield loop
        for source in sources:
            other, other_view = views[source]
            if other == at:
                continue
            original = Trace(other_view.trace, any_gain=trace.any_gain)
            found = matching.matches(trace, original, index.alignments(marks, later, source))
            if not found:
                continue
            result = overlay.on(other, other_view, original, found)
            if len(original) < len(trace) and not (result and result.pair.certain):
                # The earlier episode may be a part of this one.
                back = matching.matches(original, trace, index.alignments(marks, source, later))
                part = _Overlay(sketches, evidence, other, other_view, original, [])
                turned = part.on(at, view, trace, back)
                if turned and turned.pair.certain and not sketches[other].earlier:
                    result = turned
            if result:
                yield result


@dataclass(frozen=True)
class _Overlay:
    """One view of episode number `at`, with the stretches in which it repeats itself."""

    sketches: Sequence[Sketch]
    evidence: Evidence
    at: int
    view: View
    trace: Trace
    repeats: list[Match]

    def on_itself(self) -> _Comparison | None:
        sketch, step = self.sketches[self.at], self.view.step
        same = self._same(self.repeats)
        if (share := self._share(same)) < LOOPED:
            return None
        if self.evidence == "pictures":
            certain = sketch.joints is None
        else:
            certain = sketch.jumps or min(-m.shift for m in same) * step >= LONG_CYCLE
        return _Comparison(self.at, self.at, self._pair(None, "looped", certain, share, same))

    def on(self, other: int, view: View, source: Trace, found: list[Match]) -> _Comparison | None:
        sketch, original = self.sketches[self.at], self.sketches[other]
        same = self._same(found)
        share = self._share(same)
        if share >= WHOLE or (same and self._share(same + self._same(self.repeats)) >= WHOLE):
            kind: Kind = "altered"
            if _is_mirrored(self.view, view):
                kind = "mirrored"
            elif share < WHOLE or _overlap_in_source(same):
                kind = "looped"
            elif len(self.trace) < len(source) - 1:
                kind = "cut"
            # The same pictures beside other joints are a fault, but not the same episode.
            doubt = self.evidence == "pictures" and sketch.joints and original.joints
            certain = not doubt or kind == "mirrored"
            return _Comparison(self.at, other, self._pair(original.id, kind, certain, 1, same))
        if (rough := self._share(found)) >= WHOLE:
            pair = self._pair(original.id, "similar", False, rough, found)
            return _Comparison(self.at, other, pair, variant=True)
        # Runs of a script start alike, and then part.
        parted = any(
            abs(m.shift) < 1 and m.first <= BLUR and m.stop < min(len(self.trace), len(source))
            for m in found
        )
        if share >= MUCH and not parted:
            return _Comparison(
                self.at, other, self._pair(original.id, "similar", False, share, same)
            )
        return None

    def _same(self, found: list[Match]) -> list[Match]:
        if self.evidence == "pictures":
            return [match for match in found if match.difference < SAME_PICTURES]
        return [match for match in found if not match.lasting]

    def _share(self, found: list[Match]) -> float:
        if not found:
            return 0
        covered: Array = np.zeros(len(self.trace), bool)
        for match in found:
            covered[max(match.first - BLUR, 0) : match.stop + BLUR] = True
        return float(covered[self.trace.moving].mean())

    def _pair(
        self, original: str | None, kind: Kind, certain: bool, share: float, found: list[Match]
    ) -> Pair:
        stretches = []
        for match in sorted(found, key=lambda match: match.first)[:MOST_STRETCHES]:
            first = max(match.first, -match.shift)
            places = (first, match.stop + 1, first + match.shift)
            stretches.append(Stretch(*(round(place * self.view.step, 2) for place in places)))
        difference = round(max(match.difference for match in found), 4)
        return Pair(
            original, kind, self.evidence, certain, round(share, 3), difference, tuple(stretches)
        )


def _overlap_in_source(found: list[Match]) -> bool:
    spans = sorted((match.first + match.shift, match.stop + match.shift) for match in found)
    return any(start < end - BLUR for (_, end), (start, _) in pairwise(spans))


def _is_mirrored(one: View, other: View) -> bool:
    """Whether the two lean to opposite sides, across or down, by about as much."""
    halves = zip(np.reshape(one.tilt, (-1, 2)), np.reshape(other.tilt, (-1, 2)), strict=False)
    return any(np.linalg.norm(a + b) + 0.2 < np.linalg.norm(a - b) / 3 for a, b in halves)
