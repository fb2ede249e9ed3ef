"""The report as plain text for an email, and as rows for a sheet."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from inspection.checks.fact_types import CameraFacts, CoverageRow, Facts, Figure
from inspection.checks.registry import REGISTRY
from inspection.episodes import Json
from inspection.reports.not_inspected import ROLES, unread_rows
from inspection.reports.report import EpisodeResult, Report
from sheets.words import count, plural, some

Cell = str | int | float | bool | None
WIDTH = 88
MAX_REASONS = 4
FIGURE = re.compile(r"(?<![\w.])-?[0-9][0-9.,]*")
BACKTICKS = re.compile(r"`([^`]+)`")
VERDICTS = {
    "missed": "misses the tolerance of {:g} ms. Shifting the video would repair it",
    "met": "meets the tolerance of {:g} ms",
    "unproven": "too close to the tolerance of {:g} ms to tell from the video",
}


def summary(report: Report, name: str) -> str:
    lines = [f"{name}: {report.format}, {count(len(report.episodes), 'episode')}", ""]
    lines += _headline(report)
    sections = {
        "Time lost, by the first check that failed": _lost(report),
        "Camera lag (positive: the picture is older than the joints)": _lags(report),
        "Warnings": _warnings(report),
        "Not checked": _not_checked(report),
        "Delivery": _facts(report.facts),
        "Not inspected": _not_inspected(report.facts),
        "Notes": iter(report.notes),
        "Thresholds": _thresholds(report),
    }
    for title, items in sections.items():
        if body := [_wrap(item) for item in items]:
            lines += ["", title, *body]
    return "\n".join(lines)


def _title(check: str) -> str:
    return next((each.title for each in REGISTRY if each.name == check), check.capitalize())


def _wrap(item: str) -> str:
    item = BACKTICKS.sub(r"“\1”", item)
    indent = " " * (2 + len(item) - len(item.lstrip()))
    return textwrap.fill(
        item.strip(), WIDTH, initial_indent=indent, subsequent_indent=f"{indent}  ",
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def _time(hours: float) -> str:
    if hours >= 1:
        return f"{hours:,.2f} h"
    return f"{hours * 60:.1f} min" if hours * 60 >= 1 else f"{hours * 3600:.1f} s"


def _share(part: float, whole: float) -> str:
    """Never rounds a loss away to 100%, or a remainder to 0%."""
    share = part / whole if whole else 0
    return f"{min(max(share, 0.001), 0.999):.1%}" if 1e-9 < share < 1 - 1e-9 else f"{share:.0%}"


def _headline(report: Report) -> list[str]:
    usable = sum(episode.usable for episode in report.episodes)
    episodes = f"{usable:,} of {count(len(report.episodes), 'episode')}"
    hours, usable_hours = report.hours, report.usable_hours or 0
    if hours is None:
        lines = [f"Usable: {episodes}. The format has no rate: give --fps to count hours."]
    else:
        amounts = f"{_time(usable_hours)} of {_time(hours)} ({_share(usable_hours, hours)})"
        lines = [f"Usable: {amounts}, {episodes}."]
        if idle := report.idle_hours:
            rule = "" if report.thresholds.max_pause_s is not None else " Pauses count in full."
            lines.append(f"Idle: {_time(idle)} ({_share(idle, hours)}).{rule}")
        if untimed := sum(episode.hours is None for episode in report.episodes):
            lines.append(f"The hours leave out {count(untimed, 'episode')} with no known rate.")
    if copies := sum(e.usable and e.duplicate_of is not None for e in report.episodes):
        left = "" if hours is None else f"{_time(report.distinct_usable_hours or 0)}, "
        lines.append(f"Usable without copies: {left}{count(usable - copies, 'episode')}.")
    if failed := [e for e in report.episodes if e.usable and _warns(e, "success")]:
        marked = {e.index for e in failed}
        kept = [e for e in report.episodes if e.usable and e.duplicate_of is None]
        kept = [e for e in kept if e.index not in marked]
        left = "" if hours is None else f"{_time(sum(e.usable_hours or 0 for e in kept))}, "
        without = "copies and failed attempts" if copies else "failed attempts"
        lines.append(f"Usable without {without}: {left}{count(len(kept), 'episode')}.")
    if report.partial:
        lines.append("Some files were not inspected, and are not counted: see the notes.")
    warned = [e for e in report.episodes if e.usable and _warns(e, "completeness")]
    if warned:
        lines.append(
            f"In {count(len(warned), 'usable episode')}, a camera or joint stream was not "
            "inspected. A pilot counts those hours as unverified."
        )
    if report.provisional:
        lines.append("This is provisional, because the video was not decoded.")
    if any(lag and lag.verdict == "missed" for lag in report.camera_lag.values()):
        lines.append("The pictures are out of step with the joints throughout: see the camera lag.")
    if report.checksums_fail:
        lines.append("Some files do not match the vendor's checksums.")
    return lines


def _warns(episode: EpisodeResult, check: str) -> bool:
    return check in episode.checks and episode.checks[check].outcome == "warn"


def _not_inspected(facts: Facts) -> Iterator[str]:
    for name, kind, amount, why, _ in unread_rows(facts):
        yield f"{name} ({', '.join(filter(None, [kind.lower(), amount]))}). {why}"


def _lost(report: Report) -> Iterator[str]:
    for cause, hours in sorted(report.hours_lost.items(), key=lambda item: -item[1]):
        lost = [episode for episode in report.episodes if episode.cause == cause]
        paused = [e for e in report.episodes if cause == "idle" and e.usable and e.long_pause_hours]
        amount = f"{_time(hours)} in " if report.hours is not None else ""
        yield f"{_title(cause)}: {amount}{count(len(lost) + len(paused), 'episode')}"
        if paused:
            limit, ids = report.thresholds.max_pause_s, some([e.id for e in paused], 6)
            taken = f"Pauses beyond {limit:g} s take off {_time(report.long_pause_hours)}"
            yield f"  {plural(len(paused), 'Episode')} {ids}: {taken}. The rest is usable."
        yield from _reasons(lost, cause, len(report.episodes))


def _warnings(report: Report) -> Iterator[str]:
    for check in report.checks:
        if found := [e for e in report.episodes if _warns(e, check)]:
            yield f"{_title(check)}: {count(len(found), 'episode')}"
            yield from _reasons(found, check, len(report.episodes))


def _not_checked(report: Report) -> Iterator[str]:
    """Checks that ran on as much, and stopped for the same reasons, share their lines."""
    shares, unit = report.checked_share, "frames" if report.hours is None else "hours"
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for check in report.checks:
        if found := [e for e in report.episodes if e.checks[check].outcome == "not_checked"]:
            share = shares[check]
            extent = f"ran on {_share(share, 1)} of the {unit}" if share else "did not run"
            alike[extent, *_reasons(found, check, len(report.episodes))].append(_title(check))
    for (extent, *reasons), titles in alike.items():
        yield f"{', '.join(titles)}: {extent}"
        yield from reasons


def _reasons(episodes: list[EpisodeResult], check: str, total: int) -> Iterator[str]:
    """One example of each kind of reason. Reasons that differ only in figures are one kind."""
    kinds: dict[str, list[EpisodeResult]] = defaultdict(list)
    for episode in episodes:
        kinds[FIGURE.sub("#", episode.checks[check].reason)].append(episode)
    ranked = sorted(kinds.values(), key=lambda alike: -len(alike))
    for first, *others in ranked[:MAX_REASONS]:
        reason = first.checks[check].reason
        if any(other.checks[check].reason != reason for other in others):
            rest = "the others" if len(others) + 1 == total else some([e.id for e in others], 6)
            yield f"  Episode {first.id}: {reason} Similar in {rest}."
        elif len(others) + 1 == total:
            yield f"  {reason}"
        else:
            ids = some([episode.id for episode in (first, *others)], 6)
            yield f"  {plural(1 + len(others), 'Episode')} {ids}: {reason}"
    if left := sum(map(len, ranked[MAX_REASONS:])):
        yield f"  Other reasons in {count(left, 'episode')}: --sheet lists them all."


def _lags(report: Report) -> Iterator[str]:
    for name, lag in report.camera_lag.items():
        if lag:
            verdict = VERDICTS[lag.verdict].format(report.thresholds.sync_tolerance_ms)
            interval = f"95% interval {round(lag.low)} to {round(lag.high)}"
            basis = count(lag.episodes, "episode")
            yield f"{name}: {round(lag.ms)} ms ({interval}, from {basis}): {verdict}."
        elif not report.provisional and report.facts["cameras"][name]["episodes"]:
            yield f"{name}: no estimate."


def _against(fact: Figure, unit: str) -> str:
    measured, declared = fact["measured"], fact["declared"]
    if measured is None:
        return f"{declared:,g} {unit} declared, not measurable" if declared else ""
    claim = f" ({declared:,.10g} declared)" if declared not in (None, measured) else ""
    return f"{measured:,.10g} {unit}{claim}"


def _facts(facts: Facts) -> Iterator[str]:
    episodes = facts["episodes"]
    totals = (
        facts["robot"],
        _against(episodes, plural(episodes["measured"] or 0, "readable episode")),
        _against(facts["frames"], "frames"),
        _against(facts["rate_hz"], "Hz"),
    )
    yield f"{'; '.join(filter(None, totals))}."
    for name, camera in facts["cameras"].items():
        if camera["width"]["measured"]:
            yield f"Camera {name}: {_camera(camera)}."
    if streams := facts.get("streams"):
        held = (f"{ROLES[role].lower()} in {n['episodes']:,}" for role, n in streams.items())
        yield f"Episodes by stream: {', '.join(held)}."
    if lags := facts.get("action_lag_ms"):
        arms = ", ".join(f"{arm} {round(ms)} ms" for arm, ms in lags.items())
        yield f"Command-to-state lag: {arms}."
    yield from _coverage(facts["coverage"])
    if copies := facts["duplicates"]["episodes"]:
        yield f"Duplicates of earlier episodes, still counted above: {copies:,}."
    if (failed := facts.get("failed_attempts")) and failed["episodes"]:
        amount = f", {_time(failed['hours'])}" if failed["hours"] else ""
        yield f"Marked as failed: {count(failed['episodes'], 'episode')}{amount}."
    for overlap in facts["split_overlap"]:
        yield f"The splits {some(overlap['splits'])} share {count(overlap['episodes'], 'episode')}."
    if files := facts["files"]:
        yield from _files(files)


def _camera(camera: CameraFacts) -> str:
    width, height = camera["width"], camera["height"]
    text = f"{width['measured']}×{height['measured']}"
    if width["declared"] and (claim := f"{width['declared']}×{height['declared']}") != text:
        text += f" ({claim} declared)"
    if camera["other_sizes"]:
        text += f" and {count(camera['other_sizes'], 'other size')}"
    if camera["effective_hz"]:
        text += f", {camera['effective_hz']:.1f} new frames per second"
    return text


def _coverage(coverage: dict[str, list[CoverageRow]]) -> Iterator[str]:
    unstated = []
    for dimension, rows in coverage.items():
        if not (named := [row for row in rows if row["name"]]):
            unstated += [dimension] * (dimension != "split")
            continue
        if dimension == "split" and len(rows) == 1:
            continue
        timed = all(row["hours"] for row in rows)
        sizes = {row["name"]: row["hours"] if timed else row["episodes"] for row in rows}
        total = sum(sizes.values())
        shares = [
            f"{textwrap.shorten(row['name'], 40, placeholder='…')} "
            f"({sizes[row['name']] / total:.0%})"
            for row in named
        ]
        yield f"{count(len(named), dimension)}: {some(shares)}."
    if unstated:
        yield f"Not stated: {', '.join(unstated)}."


def _files(files: Json) -> Iterator[str]:
    sums = files["checksums"]
    if not sums["listed"]:
        yield "The vendor gave no checksums."
    else:
        problems = "".join(
            f" {k.title()}: {some(sums[k])}." for k in ("wrong", "missing") if sums[k]
        )
        yield f"Vendor's checksums: {sums['matched']:,} of {sums['listed']:,} match.{problems}"
    if sums["unusable_lists"]:
        yield f"No checksum could be read from {some(sums['unusable_lists'])}."
    yield f"{count(files['files'], 'file')}, {files['bytes'] / 1e6:,.1f} MB."
    yield f"Manifest SHA-256: {files['hash']}"


def _thresholds(report: Report) -> Iterator[str]:
    limits = report.thresholds
    pause = "" if limits.max_pause_s is None else f"; pause {limits.max_pause_s:g} s"
    yield (
        f"Gap {limits.max_gap_s:g} s; black, missing or frozen {limits.max_frozen_s:g} s; "
        f"effective rate {limits.min_rate_share:.0%} of declared; "
        f"joint margin {limits.limit_margin_share:.0%} of range; "
        f"desync {limits.max_desync_frames:g} {plural(limits.max_desync_frames, 'frame')}; "
        f"length at least {limits.length_factor:g} times off the median; "
        f"camera sync {limits.sync_tolerance_ms:g} ms{pause}."
    )


def sheet(report: Report) -> tuple[list[str], list[list[Cell]]]:
    """Headings, and a row for each episode."""
    about = ("task", "site", "operator", "rig", "split", "duplicate_of")
    headings = ["episode", "frames", "duration_s", "usable", "cause", *about]
    headings += [f"{check}{part}" for check in report.checks for part in ("", "_reason", "_frames")]
    headings += ["idle_s", "usable_s"]
    rows = []
    for episode in report.episodes:
        seconds = _seconds(episode.hours)
        row: list[Cell] = [episode.id, episode.frames, seconds, episode.usable, episode.cause]
        row += [getattr(episode, name) for name in about]
        for check in report.checks:
            found = episode.checks[check]
            frames = "; ".join(f"{first} to {last}" for first, last in found.frames)
            row += [found.outcome.replace("_", " "), found.reason, frames]
        rows.append([*row, _seconds(episode.idle_hours), _seconds(episode.usable_hours)])
    return headings, rows


def _seconds(hours: float | None) -> float | None:
    return None if hours is None else round(hours * 3600, 3)
