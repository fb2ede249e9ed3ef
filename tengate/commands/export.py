"""`tengate export`: a delivery's usable episodes as a LeRobot v3.0 dataset."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sheets
from sheets.words import count
from tengate.command_helpers.exits import FALLS_SHORT, Unusable, unusable
from tengate.command_helpers.progress import progress_bar
from tengate.command_helpers.sheet_options import SHEET, answer_option, json_option, load

if TYPE_CHECKING:
    from inspection.export import HoldOut

FILE = click.Path(dir_okay=False, path_type=Path)
KEEP = (
    sheets.Column("episode_id", aliases=["episode", "id", "episode_index"], unique=True),
    sheets.Column("usable", "boolean", aliases=["keep", "included"], optional=True),
)
MOST_SHOWN = 10


@click.command(short_help="Write usable episodes as a LeRobot v3.0 dataset.")
@click.argument("path", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--fix-lag", is_flag=True, help="Remove each camera's measured lag.")
@click.option(
    "--no-blend",
    is_flag=True,
    help="With --fix-lag, never blend pictures, even if part of a second camera's lag stays.",
)
@click.option("--trim-idle", is_flag=True, help="Trim idle starts and ends to half a second.")
@click.option(
    "--keep",
    type=SHEET,
    help="Sheet of episodes to keep: column episode_id, and usable to overrule the checks.",
)
@click.option(
    "--hold-out",
    multiple=True,
    metavar="BY[=NAME]",
    help="Hold out by site, operator, task, rig or split. Repeat it to name several.",
)
@click.option(
    "--hold-out-percent",
    type=click.IntRange(1, 90),
    help="Share of hours to hold out, if no name is given. Default: 10.",
)
@click.option("--camera", "cameras", multiple=True, help="Only this camera. Can be repeated.")
@click.option("--group", type=click.IntRange(1), help="If robots differ, the group to write.")
@click.option("--merge", is_flag=True, help="If robots or units differ, write them all.")
@click.option("--task", help="The task for episodes without one.")
@click.option("--urdf", type=FILE, help="The robot's URDF, to check joint limits.")
@click.option("--fps", type=float, help="The frame rate, if the files don't state one.")
@click.option("--profile", type=FILE, help="A YAML or JSON file of layout, units and thresholds.")
@click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Processes to use. Default: one per core."
)
@click.option("--sheet", type=FILE, help="Also write the manifest as .csv or .xlsx.")
@answer_option
@json_option
def command(path: Path, out: Path, as_json: bool, **given: Any) -> None:
    """Inspect the delivery at PATH, and write its usable episodes to the new folder OUT.

    The delivery is never changed. After an interruption, run the same command again. Exits 1 if
    no episode is usable, or a usable one could not be written.
    """
    # The work is spread over processes. Idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from inspection import InspectionError
    from inspection.export import MixedRobots, NothingToExport, manifest, planning
    from inspection.export.output_folder import MANIFEST

    sheet = given["sheet"]
    if sheet:
        _check_sheet(sheet, path, out, given["keep"])
    try:
        summary = _export(path, out, given)
    except NothingToExport as error:
        left_out = list(manifest.left_out_rows(error.left_out))
        empty = {"episodes": 0, "hours": 0.0, "left_out": left_out, "shifts_ms": {}}
        lines = ["No episode can be exported.", *_left_out(left_out)]
        click.echo(json.dumps(empty) if as_json else "\n".join(lines))
        raise SystemExit(FALLS_SHORT) from None
    except MixedRobots as error:
        advice = "Choose one with --group N" + ", or write them all with --merge" * error.can_merge
        lines = [str(error), *(f"  {planning.line(group)}" for group in error.groups), f"{advice}."]
        raise Unusable("\n".join(lines)) from None
    except InspectionError as error:
        raise unusable(str(error).replace("as `fps`", "with --fps")) from error
    with (out / MANIFEST).open("rb") as file:
        left_out = list(manifest.read_rows(file, "left_out"))
    click.echo(json.dumps(_json(summary, left_out)) if as_json else _text(summary, left_out, out))
    if sheet:
        _write_sheet(out / MANIFEST, sheet)
    if summary["not_written"]:
        raise SystemExit(FALLS_SHORT)


def _check_sheet(sheet: Path, path: Path, out: Path, keep: Path | None) -> None:
    target = sheet.resolve()
    if sheet.suffix.lower() not in (".csv", ".xlsx"):
        raise Unusable("--sheet takes a name that ends in .csv or .xlsx.")
    if target.is_relative_to(path.resolve()):
        raise Unusable("The sheet must lie outside the delivery.")
    if keep and target == keep.resolve():
        raise Unusable("--sheet would overwrite the sheet of episodes to keep. Give another name.")
    if not (target.parent.is_dir() or target.parent == out.resolve()):
        raise Unusable(f"{sheet} cannot be written: its folder does not exist.")


def _export(path: Path, out: Path, given: dict[str, Any]) -> dict[str, Any]:
    from inspection import Profile
    from inspection.export import Options, export
    from inspection.readers.naming import clean
    from training.rules.set_rights import stated_rights

    if given["group"] and given["merge"]:
        raise Unusable("Give --group or --merge, not both.")
    if given["no_blend"] and not given["fix_lag"]:
        raise Unusable("Only --fix-lag blends pictures, so give it too or leave out --no-blend.")
    profile = Profile.load(given["profile"]) if given["profile"] else Profile()
    if given["fps"] is not None:
        if not 0.01 <= given["fps"] <= 100_000:
            raise Unusable("--fps must be a rate between 0.01 and 100,000.")
        profile = replace(profile, fps=given["fps"])
    options = Options(
        blend=not given["no_blend"],
        hold_out=_hold_out(given["hold_out"], given["hold_out_percent"]),
        task=clean(given["task"] or "") or Options.task,
        **{name: given[name] for name in ("fix_lag", "trim_idle", "cameras", "group", "merge")},
    )
    keep = load(given["keep"], KEEP, _kept, given["answers"]) if given["keep"] else None
    with progress_bar() as progress:
        return export(
            path,
            out,
            options,
            keep=keep,
            profile=profile,
            urdf=given["urdf"],
            rights=stated_rights,
            jobs=given["jobs"],
            progress=progress,
        )


def _kept(table: sheets.Table) -> dict[str, bool | None]:
    if not table.rows:
        raise Unusable("The sheet of episodes to keep lists none.")
    return {row["episode_id"]: row["usable"] for row in table.rows}


def _hold_out(texts: tuple[str, ...], percent: int | None) -> "HoldOut | None":
    from inspection.export.plan import HOLD_OUT_BY, HoldOut

    if not texts:
        if percent:
            raise Unusable("--hold-out-percent needs --hold-out, as in --hold-out operator.")
        return None
    parts = [text.partition("=") for text in texts]
    by = parts[0][0]
    if by not in HOLD_OUT_BY or any(other != by for other, _, _ in parts):
        raise Unusable(
            f"--hold-out takes one of {', '.join(HOLD_OUT_BY)}, as in site or site=Lyon."
        )
    if any(equals and not name.strip() for _, equals, name in parts):
        raise Unusable(f"--hold-out {by}= names no {by}.")
    names = tuple(name for _, _, name in parts if name)
    if names and percent:
        raise Unusable("Give names to hold out or --hold-out-percent, not both.")
    return HoldOut(by, names, percent / 100 if percent else HoldOut.share)


def _json(summary: dict[str, Any], left_out: list[dict[str, Any]]) -> dict[str, Any]:
    shown = ("hours", "shifts_ms", "lags", "fps", "splits", "held_out", "trimmed_s", "notes")
    counts = {"episodes": summary["total_episodes"], "frames": summary["total_frames"]}
    counts |= {name: summary[name] for name in ("videos_copied", "videos_encoded")}
    return counts | {"left_out": left_out} | {name: summary[name] for name in shown}


def _text(summary: dict[str, Any], left_out: list[dict[str, Any]], out: Path) -> str:
    from inspection.export import card

    lines = [f"{out}: {card.overview(summary)}", "", *card.changes(summary)]
    for lag in summary["lags"]:
        rig = f" on rig {lag['rig']}" if lag["rig"] else ""
        lines.append(f"  {lag['camera']}{rig}: {card.measured(lag)}. {card.outcome(lag)}")
    lines += filter(None, [card.held_out(summary), *summary["notes"]])
    return "\n".join([*lines, *_left_out(left_out)])


def _left_out(rows: list[dict[str, Any]]) -> list[str]:
    lines = [f"  Episode {row['id']}: {row['reason']}." for row in rows[:MOST_SHOWN]]
    if len(rows) > MOST_SHOWN:
        lines.append(f"  And {len(rows) - MOST_SHOWN:,} more, which --json lists.")
    return ["", f"Left out: {count(len(rows), 'episode')}", *lines] if rows else []


def _write_sheet(manifest: Path, target: Path) -> None:
    from inspection.export.manifest_sheet import sheet

    try:
        with manifest.open("rb") as file:
            target.write_bytes(sheet(file, excel=target.suffix.lower() == ".xlsx"))
    except OSError as error:
        raise Unusable(f"{target} cannot be written: {error.strerror}.") from error
