"""Fields and clicks of a five-vendor purchase: `python -m benchmarks.typing_count [SOURCE]`.

It serves an empty workspace from SOURCE (a checkout; by default this one) and takes it to a sealed
record in Chromium, by the shortest way that those pages offer. `--before SOURCE` counts that
checkout too, and exits 1 unless this one needs at most half as much.
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from playwright.sync_api import Locator, sync_playwright

from tests.decisions.make_sample import open_scratch_workspace

ROOT = Path(__file__).parents[1]
FIELDS = ("fill", "select_option", "set_input_files")
CLICKS = ("click", "check", "uncheck")
IS_THIS_PAGE = "link => link.href === location.href"


class Tally:
    """Counts what is done through Playwright. What would change nothing is not counted."""

    def __init__(self) -> None:
        self.stage = ""
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)

    @property
    def total(self) -> int:
        return sum(each.total() for each in self.counts.values())

    @contextmanager
    def counting(self) -> Iterator[None]:
        with ExitStack() as stack:
            for name in (*FIELDS, *CLICKS):
                stack.enter_context(mock.patch.object(Locator, name, self._counted(name)))
            yield

    def _counted(self, name: str) -> Callable[..., Any]:
        act = getattr(Locator, name)

        def counted(locator: Locator, *values: Any, **options: Any) -> Any:
            if not _changes_nothing(name, locator, values):
                self.counts[self.stage]["fields" if name in FIELDS else "clicks"] += 1
            return act(locator, *values, **options)

        return counted


def _changes_nothing(name: str, locator: Locator, values: tuple[Any, ...]) -> bool:
    if name in ("check", "uncheck"):
        return locator.is_checked() == (name == "check")
    if name == "click":
        return bool(locator.evaluate(IS_THIS_PAGE))
    return name != "set_input_files" and values == (locator.input_value(),)


def count(source: Path) -> Tally:
    from benchmarks import typing_purchase
    from tests.browser import BROWSERS
    from tests.system.installation import Workspace

    tally = Tally()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        workspace = Workspace(Path(folder))
        workspace.env |= {"PYTHONPATH": str(source.resolve()), "PYTHONDONTWRITEBYTECODE": "1"}
        program = next(filter(None, map(shutil.which, BROWSERS)))
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        with workspace.serve() as installation, tally.counting():
            for stage in typing_purchase.stages(browser, installation, Path(folder)):
                tally.stage = stage
    return tally


def report(source: Path, tally: Tally) -> None:
    print(f"\n{source}\n{'':<22}{'Fields':>7}{'Clicks':>7}{'Both':>7}")
    for stage, each in {**tally.counts, "All": sum(tally.counts.values(), Counter())}.items():
        print(f"{stage:<22}{each['fields']:>7}{each['clicks']:>7}{each.total():>7}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", type=Path, default=ROOT)
    parser.add_argument("--before", type=Path)
    arguments = parser.parse_args()
    open_scratch_workspace()  # The steps read the default questions and rubric.
    now = count(arguments.source)
    report(arguments.source, now)
    if not arguments.before:
        return 0
    before = count(arguments.before)
    report(arguments.before, before)
    print(f"\n{now.total} against {before.total}: {now.total / before.total:.0%}")
    return int(now.total * 2 > before.total)


if __name__ == "__main__":
    sys.exit(main())
