"""Installs the system packages that are missing, or prints the one command that does.

`system_packages.py run` covers the product, `test` its tests too, and `trials` everything. It runs
before the virtual environment exists, so it uses the standard library alone.
"""

from __future__ import annotations

import ctypes.util
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Need(NamedTuple):
    purpose: str
    present: Callable[[], object]
    apt: str
    dnf: str
    brew: str


def library(name: str) -> object:
    return ctypes.util.find_library(name) or list(Path("/opt/homebrew/lib").glob(f"lib{name}*"))


def program(*names: str) -> object:
    debian = [
        *Path("/usr/lib/postgresql").glob("*/bin"),
        *Path("/opt/homebrew/opt").glob("postgresql*/bin"),
    ]
    path = os.pathsep.join([os.environ["PATH"], *map(str, debian)])
    return any(shutil.which(name, path=path) for name in names)


def font(pattern: str) -> object:
    return program("fc-list") and subprocess.run(["fc-list", pattern], capture_output=True).stdout


RUN = [
    Need(
        "a virtual environment",
        lambda: program("uv") or importlib.util.find_spec("ensurepip"),
        "python3-venv",
        "",
        "",
    ),
    Need(
        "PDFs",
        lambda: library("pangoft2-1.0") and library("harfbuzz-subset") and program("fc-list"),
        "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fontconfig",
        "pango",
        "pango",
    ),
    Need(
        "the type of PDFs", lambda: font("Inter"), "fonts-inter", "rsms-inter-fonts", "font-inter"
    ),
    Need(
        "Chinese, Japanese and Korean in PDFs",
        lambda: font(":lang=ko"),
        "fonts-noto-cjk",
        "google-noto-sans-cjk-fonts",
        "font-noto-sans-cjk",
    ),
    Need(
        "Arabic, Hebrew, Thai, Devanagari and other scripts in PDFs",
        lambda: all(font(f":lang={language}") for language in ("ar", "he", "th", "hi", "ta", "am")),
        "fonts-noto-core",
        "default-fonts-other-sans",
        "font-noto-sans-arabic font-noto-sans-hebrew font-noto-sans-thai font-noto-sans-devanagari "
        "font-noto-sans-tamil font-noto-sans-ethiopic",
    ),
    Need(
        "emoji in PDFs",
        lambda: font(":lang=und-zsye:color=true"),
        "fonts-noto-color-emoji",
        "google-noto-color-emoji-fonts",
        "font-noto-color-emoji",
    ),
]
TEST = [
    Need(
        "browser tests",
        lambda: (
            os.environ.get("TENGATE_CHROMIUM")
            or program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
        ),
        # As a pattern, so that Ubuntu, which lacks it, still installs the rest.
        '"?exact-name(chromium-headless-shell)"',
        "chromium",
        "chromium",
    ),
    Need(
        "tests on PostgreSQL",
        lambda: program("initdb"),
        "postgresql",
        "postgresql-server",
        "postgresql@17",
    ),
    Need("tests on Redis", lambda: program("redis-server"), "redis-server", "redis", "redis"),
    Need("tests of PDFs", lambda: program("pdfsig"), "poppler-utils", "poppler-utils", "poppler"),
    Need("tests of timestamps", lambda: program("openssl"), "openssl", "openssl", "openssl"),
    Need(
        "tests of workbooks",
        lambda: program("localc") or (sys.platform == "darwin" and program("soffice")),
        "libreoffice-calc",
        "libreoffice-calc",
        "libreoffice",
    ),
]
TRIALS = [
    Need("the TLS proxy", lambda: program("nginx"), "nginx-light", "nginx", "nginx"),
    Need("health checks", lambda: program("curl"), "curl", "curl", "curl"),
]
SCOPES = {"run": RUN, "test": RUN + TEST, "trials": RUN + TEST + TRIALS}
INSTALL = {
    "apt": "apt-get update -qq && DEBIAN_FRONTEND=noninteractive "
    "apt-get install -y -qq --no-install-recommends",
    "dnf": "dnf install -y -q",
    "brew": "brew install",
}


def main(scope: str) -> int:
    missing = [need for need in SCOPES[scope] if not need.present()]
    if not missing:
        return 0
    purposes = "; ".join(need.purpose for need in missing)
    manager = next((name for name in INSTALL if shutil.which(name)), None)
    if manager is None:
        names = " ".join(need.apt for need in missing)
        print(f"Missing, for {purposes}. Install your system's packages for: {names}")
    else:
        install = f"{INSTALL[manager]} {' '.join(getattr(need, manager) for need in missing)}"
        elevate = [] if manager == "brew" or os.geteuid() == 0 else ["sudo", "-n"]
        print(f"Installing system packages for {purposes}.", flush=True)
        can_try = not elevate or shutil.which("sudo")
        if can_try and subprocess.run([*elevate, "sh", "-c", install]).returncode == 0:
            return 0
        sudo = "sudo " if elevate else ""
        print(f"That did not work here. Run this yourself:\n\n  {sudo}sh -c '{install}'\n")
    # Most of the product works without them, but CI must not pass on less.
    return 1 if os.environ.get("CI") else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
