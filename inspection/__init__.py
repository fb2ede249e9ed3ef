"""Reads robot recordings and checks their signals. Imports no Django.

`inspect(path)` checks a delivery in one call. It is composed of four steps, which a job queue
can also run apart. Whatever passes between them is JSON, so it can wait in a database.

1. `unpack(archive, into, limits)` extracts a zip or tar, within `Limits`.
2. `open_delivery(folder, profile)` detects the format and gives a `Delivery`: its `root`, what
   it `declared`, and an `Entry` for each episode (`to_json()`, `Entry.from_json()`).
3. `measure_rows(root, entries, profile)` and `measure_video(root, entries, profile)` each yield
   one measurement for each entry, in the order given, for any chunk of the entries. A bad
   episode never raises: its measurement says what was wrong. Video is decoded in a subprocess,
   so a decoder that crashes or hangs costs one episode.
4. `judge([(entry, rows, video), ...], profile=, urdf=, declared=)` gives the `Report`, whatever
   the order. `video` is None until it is measured, and the report is then provisional. Several
   batches are judged as one by giving their entries distinct `id` and `index` values.

Thresholds, the URDF, the joint mapping and the baseline act only in step 4, so changing them
needs no new measurement. The other fields of a `Profile` say how to read, and act in steps 2 and 3.

Beside them: `verify_files` hashes a delivery and checks the vendor's checksums, `read_signals` and
`write_preview` give a page one episode's plots and video, and `urdf_joints` lists a URDF's joints.

Input that cannot be used at all raises `InspectionError`, whose message is written for the user.
"""

import old_paths  # noqa: F401
from inspection.checks.findings import Finding, Lag
from inspection.checks.registry import CHECKS
from inspection.episodes import Entry
from inspection.errors import InspectionError
from inspection.files.archives import Limits, is_archive, unpack
from inspection.profile import Baseline, Joint, Profile, Robot, Thresholds
from inspection.readers.urdf import urdf_joints
from inspection.reports.report import EpisodeResult, Report
from inspection.steps.checksums import verify_files
from inspection.steps.judging import judge
from inspection.steps.listing import Delivery, open_delivery
from inspection.steps.measuring import measure_rows, measure_video
from inspection.steps.playback import read_signals, write_preview
from inspection.steps.running import inspect

__all__ = [
    "CHECKS",
    "Baseline",
    "Delivery",
    "Entry",
    "EpisodeResult",
    "Finding",
    "InspectionError",
    "Joint",
    "Lag",
    "Limits",
    "Profile",
    "Report",
    "Robot",
    "Thresholds",
    "inspect",
    "is_archive",
    "judge",
    "measure_rows",
    "measure_video",
    "open_delivery",
    "read_signals",
    "unpack",
    "urdf_joints",
    "verify_files",
    "write_preview",
]
