"""The dataset card: a README that says what the dataset holds and where it came from."""

import re
from collections.abc import Iterable, Sequence

from inspection.episodes import Json
from inspection.export.output_folder import MANIFEST, SUMS
from sheets.words import count, some

FRONT_MATTER = """---
task_categories:
- robotics
tags:
- LeRobot
configs:
- config_name: default
  data_files: data/*/*.parquet
---"""
OF_ORIGIN = {
    "name": "Source",
    "episodes": "Episodes",
    "vendor": "Vendor",
    "record": "Signed record",
    "rights": "Rights",
    "sha256": "SHA-256",
}


def card(summary: Json) -> str:
    parts = [FRONT_MATTER, f"# {_text(summary['name'])}", _text(overview(summary))]
    parts += _training(summary)
    origins = summary["origins"]
    shown = [key for key in OF_ORIGIN if any(key in origin for origin in origins)]
    rows = ([origin.get(key) or "–" for key in shown] for origin in origins)
    parts += ["## Sources", _table([OF_ORIGIN[key] for key in shown], rows)]
    parts += ["## Changes", *map(_text, changes(summary))]
    if summary["lags"]:
        headings = ["Source", "Rig", "Camera", "Measured lag (95% interval)", "Shift"]
        rows = (
            [lag["origin"], lag["rig"] or "All", lag["camera"], measured(lag), outcome(lag)]
            for lag in summary["lags"]
        )
        parts.append(_table(headings, rows))
    if summary["reasons"]:
        rows = ([sentence(each["reason"]), each["episodes"]] for each in summary["reasons"])
        parts += ["## Left out", _table(["Reason", "Episodes"], rows)]
    if summary["notes"]:
        parts += ["## Notes", "\n".join(f"- {_text(note)}" for note in summary["notes"])]
    parts += [
        "## Files",
        f"`{MANIFEST}` lists every episode with its source, rights and hashes, and every episode "
        f"that was left out. Check the files with `sha256sum -c {SUMS}`.",
    ]
    return "\n\n".join(parts) + "\n"


def overview(summary: Json) -> str:
    robot = f" of {summary['robot']}" if summary["robot"] else ""
    return (
        f"{count(summary['total_episodes'], 'episode')}{robot} in LeRobot v3.0: "
        f"{duration(summary['hours'])} at {summary['fps']:g} Hz, with "
        f"{count(len(summary['cameras']), 'camera')} and {count(summary['total_tasks'], 'task')}."
    )


def changes(summary: Json) -> list[str]:
    options, found = summary["options"], []
    if not options["fix_lag"]:
        found += ["Camera lag was not removed."] * bool(summary["cameras"])
    elif summary["shifts_ms"]:
        found.append(
            "Camera lag was removed: each row holds the state and action at the moment when its "
            "picture was taken, interpolated between the recorded rows."
        )
    else:
        found.append("No camera had a lag that was both clear and certain, so none was shifted.")
    if options["trim_idle"]:
        found.append(
            f"Trimming idle starts and ends removed {duration(summary['trimmed_s'] / 3600)}."
        )
    if copied := summary["videos_copied"]:
        found.append(f"Copied without loss: {count(copied, 'video')}.")
    if encoded := summary["videos_encoded"]:
        found.append(f"Encoded as H.264: {count(encoded, 'video')}.")
    return found or ["No lag was removed, and nothing was trimmed."]


def held_out(summary: Json) -> str:
    """Empty where nothing is held out."""
    if not summary["held_out"] or len(summary["splits"]) < 2:
        return ""
    split, by = summary["splits"][1], summary["options"]["hold_out"]["by"]
    first, stop = map(int, split["range"].split(":"))
    numbers = f"episodes {first} to {stop - 1}" if stop - first > 1 else f"episode {first}"
    names = some(summary["held_out"], 10)
    return f"Held out by {by}: {names}. That is {numbers} ({duration(split['hours'])})."


def train_command(summary: Json, root: str = ".") -> str:
    command = f"lerobot-train --dataset.repo_id=local/training-set --dataset.root={root}"
    if len(summary["splits"]) > 1:
        last = summary["splits"][0]["episodes"] - 1
        command += f' --dataset.episodes="[$(seq -s, 0 {last})]"'
    return f"{command} --policy.type=act --policy.push_to_hub=false"


def _training(summary: Json) -> list[str]:
    parts = ["## Training"]
    if words := held_out(summary):
        parts.append(f"{_text(words)} LeRobot ignores splits, so name the episodes to train on:")
    return [*parts, f"```sh\n{train_command(summary)}\n```"]


def measured(lag: Json) -> str:
    found = lag["measured"]
    return "{ms:.0f} ms ({low:.0f} to {high:.0f})".format(**found) if found else "Not measured"


def outcome(lag: Json) -> str:
    """Cameras share the rows, so all but one are moved by whole frames, or blended."""
    blended = lag["blended_episodes"]
    how = f"by blending neighbouring pictures in {count(blended, 'episode')}" if blended else ""
    if lag["not_removed"]:
        moved = f" The other cameras' shift moves it by {lag['shift_ms']:.0f} ms."
        kept = f" It is kept in step with the other cameras {how}."
        said = f"Not removed: {lag['not_removed']}."
        return said + (kept if how else moved * (abs(lag["shift_ms"]) >= 1))
    left = lag["measured"]["ms"] - lag["shift_ms"]
    rest = f", which is {abs(left):.0f} ms too {'little' if left > 0 else 'much'}"
    return f"{lag['shift_ms']:.0f} ms removed {how}".rstrip() + rest * (abs(left) >= 1)


def duration(hours: float) -> str:
    if hours >= 1:
        return f"{hours:,.1f} h"
    return f"{hours * 60:.1f} min" if hours >= 1 / 60 else f"{hours * 3600:.1f} s"


def sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:]


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """Vendors' and users' text must not become Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>|#&~]|\b_|_\b)", r"\\\1", " ".join(str(value).split()))
