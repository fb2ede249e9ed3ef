"""Stored sentences as pages and PDFs show them. Records and API answers keep their own words."""

import re

from pilots.rules import pipeline

#: LeRobot begins every camera's name so. A path, or a setting in backticks, needs the whole name.
CAMERA_PREFIX = re.compile(r"(?<![\w/.`-])observation\.images?\.(?=\w)(?![\w.-]*/)")
REWORDINGS = {
    r"The interval straddles the threshold\.": "Too close to the threshold to be sure.",
    r"No sensible number of (\w+) would settle it\.": r"More \1 are unlikely to settle it.",
    r"Trials of both the baseline and the candidate are needed\.": (
        "Needs trials of your policy, trained with and without this data."
    ),
    r"The review so far stands, with (.+?) to draw from\.": (
        r"The review sample must be extended to cover \1."
    ),
    r"Pictures cannot prove so tight a limit\.": "Video can’t confirm a limit this tight.",
    r": measured [^;]*; needs all of: .*?\. Missing: ": ": missing ",
}


def reworded(text: str) -> str:
    """A verdict's reason, or the note on a metric or a requirement."""
    for stored, shown in REWORDINGS.items():
        text = re.sub(stored, shown, text)
    return short_camera_names(pipeline.reworded(text))


def short_camera_names(text: str) -> str:
    return CAMERA_PREFIX.sub("", text)
