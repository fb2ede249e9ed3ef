import gc
import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tengate.command_helpers.exits import FALLS_SHORT, Unusable, unusable
from tengate.command_helpers.progress import progress_bar

if TYPE_CHECKING:
    from inspection import Profile, Report
    from pilots.rules.precheck import Precheck

FILE = click.Path(dir_okay=False, path_type=Path)
PROFILE_HEADER = (
    "# Proposed by tengate inspect. Check the joints, then pass this file as --profile.\n"
)


@click.command(short_help="Check a delivery of robot recordings.")
@click.argument("path", type=click.Path())
@click.option("--urdf", type=FILE, help="The robot's URDF, to check joint limits.")
@click.option("--fps", type=float, help="The frame rate, if the files don't state one.")
@click.option("--profile", type=FILE, help="A YAML or JSON file of layout, units and thresholds.")
@click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Processes to use. Default: one per core."
)
@click.option("--no-video", is_flag=True, help="Skip the video. The result is provisional.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
@click.option("--sheet", type=FILE, help="Write a row for each episode, as .csv or .xlsx.")
@click.option("--write-profile", type=FILE, help="Write the proposed profile, to check and reuse.")
@click.option("--write-manifest", type=FILE, help="Write the SHA-256 of every file.")
@click.option(
    "--spec", type=FILE, help="Judge by the buyer's acceptance file, or an exported spec."
)
@click.option(
    "--episode",
    "episodes",
    metavar="ID",
    multiple=True,
    help="Check only this episode, or 'last'. Can be repeated.",
)
@click.option(
    "--sample", type=click.IntRange(1), help="Download only this many episodes from the Hub."
)
@click.option("--seed", help="Seed for --sample. Default: random, and printed.")
def command(
    path: Path | str,
    urdf: Path | None,
    fps: float | None,
    profile: Path | None,
    jobs: int | None,
    no_video: bool,
    as_json: bool,
    sheet: Path | None,
    write_profile: Path | None,
    write_manifest: Path | None,
    spec: Path | None = None,
    episodes: tuple[str, ...] = (),
    sample: int | None = None,
    seed: str | None = None,
) -> None:
    """Check the delivery at PATH: a folder, a zip, a tar, one recording, or a link to the Hub.

    A link is hf://datasets/ORG/NAME[@REVISION], or the address of the dataset's page on Hugging
    Face. Set HF_TOKEN for a private one. --sample picks episodes of a LeRobot dataset at random.

    Reads LeRobot, RLDS, HDF5, Zarr, MCAP, ROS bags and folders of clips. Exits 1 if an episode is
    unusable, a camera's lag misses the tolerance, or a file fails the vendor's checksum.

    With --spec it exits 1 if the delivery would not pass: it misses a required limit or the
    yield, or a file fails its checksum.
    """
    # The work is spread over processes. Idle BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Little here is cyclic garbage. Looking for it among the imports would also copy them into
    # the forked worker.
    gc.disable()
    from inspection import InspectionError, Profile, inspect
    from inspection.hub.addresses import is_link
    from inspection.worker.memory import keep_freed_memory

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    keep_freed_memory()
    if write_manifest and (no_video or episodes):
        option = "--no-video" if no_video else "--episode"
        raise Unusable(f"A manifest needs every file to be read. Leave out {option}.")
    if sample and not is_link(str(path)):
        raise Unusable("--sample is for a dataset on the Hub. For a folder, use --episode.")
    if seed and not sample:
        raise Unusable("--seed draws a sample, so give --sample too.")
    if fps is not None and not 0.01 <= fps <= 100_000:
        raise Unusable("--fps must be a rate between 0.01 and 100,000.")
    for target in (sheet, write_profile, write_manifest):
        if target and not target.absolute().parent.is_dir():
            raise Unusable(f"{target} cannot be written: its folder does not exist.")
    options: dict[str, Any] = {"video": not no_video, "jobs": jobs, "only": episodes, "fork": True}
    check = download = None
    try:
        with progress_bar() as progress:
            options["progress"] = progress
            if is_link(str(path)):
                from tengate.command_helpers import hub_downloads

                download = hub_downloads.download(str(path), sample, seed, progress)
                # The Hub's client leaves threads and connections, which must not be forked.
                options |= {"sample": download.sample, "fork": False}
            path = download.folder if download else Path(path)
            if spec:
                check = _precheck(path, spec, profile=profile, fps=fps, urdf=urdf, **options)
                report = check.report
            else:
                settings = _with_rate(Profile.load(profile) if profile else Profile(), fps)
                report = inspect(path, profile=settings, urdf=urdf, **options)
    except InspectionError as error:
        raise unusable(error) from error
    name = download.title if download else path.absolute().name
    origin = {"hub": download.to_json()} if download else {}
    _print(report, check, name, origin, as_json=as_json)
    if sheet:
        _write(sheet, _sheet(report, excel=sheet.suffix.lower() == ".xlsx"))
    if write_profile:
        _write(write_profile, _profile(report, as_json=write_profile.suffix.lower() == ".json"))
    if write_manifest:
        _write(write_manifest, report.manifest.encode())
    if (check or report).falls_short:
        sys.exit(FALLS_SHORT)


def _precheck(
    path: Path,
    spec: Path,
    *,
    profile: Path | None,
    fps: float | None,
    urdf: Path | None,
    **options: Any,
) -> "Precheck":
    from importlib.metadata import version

    from core.errors import DomainError
    from inspection import Profile
    from inspection.steps.running import load_urdf, measure
    from pilots.rules import acceptance, precheck

    try:
        agreed = acceptance.load(spec)
    except DomainError as error:
        raise unusable(f"{spec} cannot be used. {error.message}") from error
    if agreed.tengate_version and (profile or urdf or fps):
        _warn("Your options replace the acceptance file's, so the buyer's verdict may differ.")
    if agreed.tengate_version not in ("", own := version("tengate")):
        _warn(f"The buyer runs Tengate {agreed.tengate_version} and this is {own}.")
    given = Profile.load(profile) if profile else Profile.from_json(agreed.profile)
    settings = _with_rate(given, fps)
    changes = {"profile": settings.to_json(), "urdf": load_urdf(urdf) if urdf else agreed.urdf}
    return precheck.judge(measure(path, settings, **options), agreed.model_copy(update=changes))


def _with_rate(profile: "Profile", fps: float | None) -> "Profile":
    return profile if fps is None else replace(profile, fps=fps)


def _warn(text: str) -> None:
    click.echo(f"Warning: {text}", err=True)


def _print(
    report: "Report", check: "Precheck | None", name: str, origin: dict[str, Any], *, as_json: bool
) -> None:
    from inspection.reports.summary import summary

    if check is None:
        click.echo(json.dumps(report.to_json() | origin) if as_json else summary(report, name))
        return
    from tengate.command_helpers import precheck_output

    if as_json:
        click.echo(json.dumps(report.to_json() | origin | precheck_output.as_json(check)))
    else:
        click.echo(f"{summary(report, name)}\n\n{precheck_output.as_text(check)}")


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
