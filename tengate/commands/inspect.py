import gc
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tengate.command_helpers.exits import FALLS_SHORT, Unusable

if TYPE_CHECKING:
    from inspection import Report

FILE = click.Path(dir_okay=False, path_type=Path)
PROFILE_HEADER = (
    "# Proposed by `tengate inspect`. Check `joints`, then pass this file as --profile.\n"
)


@click.command(short_help="Check a delivery of robot recordings.")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--urdf", type=FILE, help="The robot's URDF, for the check of joint limits.")
@click.option("--fps", type=float, help="The frame rate, where the format has none.")
@click.option("--profile", type=FILE, help="A YAML or JSON file of layout, units and thresholds.")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Processes to use. Default: one a core.")
@click.option("--no-video", is_flag=True, help="Check the rows only. The result is provisional.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option("--sheet", type=FILE, help="Write a row for each episode, as .csv or .xlsx.")
@click.option("--write-profile", type=FILE, help="Write the proposed profile, to check and reuse.")
@click.option("--write-manifest", type=FILE, help="Write the SHA-256 of every file.")
def command(
    path: Path,
    urdf: Path | None,
    fps: float | None,
    profile: Path | None,
    jobs: int | None,
    no_video: bool,
    as_json: bool,
    sheet: Path | None,
    write_profile: Path | None,
    write_manifest: Path | None,
) -> None:
    """Check the delivery at PATH: a folder, a zip, a tar or one recording.

    Reads LeRobot, RLDS, HDF5, Zarr, MCAP, ROS bags and folders of clips. Exits 1 if an episode is
    unusable, a camera's lag misses the tolerance, or a file fails the vendor's checksum.
    """
    # The work is spread over processes. Idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Little here is cyclic garbage. Looking for it among the imports would also copy them into
    # the forked worker.
    gc.disable()
    from inspection import InspectionError, Profile, inspect
    from inspection.reports.summary import summary
    from inspection.worker.memory import keep_freed_memory

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    keep_freed_memory()
    if write_manifest and no_video:
        raise Unusable("A manifest needs every file to be read. Leave out --no-video.")
    for target in (sheet, write_profile, write_manifest):
        if target and not target.absolute().parent.is_dir():
            raise Unusable(f"{target} cannot be written: its folder does not exist.")
    try:
        settings = Profile.load(profile) if profile else Profile()
        if fps is not None:
            if not 0.01 <= fps <= 100_000:
                raise Unusable("--fps must be a rate between 0.01 and 100,000.")
            settings = replace(settings, fps=fps)
        with _progress() as progress:
            report = inspect(
                path,
                profile=settings,
                urdf=urdf,
                video=not no_video,
                jobs=jobs,
                progress=progress,
                fork=True,
            )
    except InspectionError as error:
        raise Unusable(str(error)) from error
    click.echo(json.dumps(report.to_json()) if as_json else summary(report, path.absolute().name))
    if sheet:
        _write(sheet, _sheet(report, excel=sheet.suffix.lower() == ".xlsx"))
    if write_profile:
        _write(write_profile, _profile(report, as_json=write_profile.suffix.lower() == ".json"))
    if write_manifest:
        _write(write_manifest, report.manifest.encode())
    if report.falls_short:
        sys.exit(FALLS_SHORT)


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None] | None]:
    """A bar on a terminal. It goes to standard error, and vanishes when the work is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task, current = bar.add_task(""), ""

        def show(stage: str, done: int, total: int) -> None:
            nonlocal current
            if stage != current:
                current = stage
                bar.reset(task, description=stage)
            bar.update(task, completed=done, total=total)

        yield show


def _sheet(report: "Report", *, excel: bool) -> bytes:
    import sheets
    from inspection.reports.summary import sheet

    headings, rows = sheet(report)
    if excel:
        return sheets.write_xlsx(sheets.Tab("Episodes", headings, rows))
    return sheets.write_csv(headings, rows)


def _profile(report: "Report", *, as_json: bool) -> bytes:
    import yaml

    document = report.proposed_profile.to_json()
    if as_json:
        return json.dumps(document, indent=2).encode()
    return (PROFILE_HEADER + yaml.safe_dump(document, sort_keys=False, allow_unicode=True)).encode()


def _write(target: Path, content: bytes) -> None:
    try:
        target.write_bytes(content)
    except OSError as error:
        raise Unusable(f"{target} cannot be written: {error.strerror}.") from error
