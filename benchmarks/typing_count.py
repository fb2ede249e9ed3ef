"""Fields and clicks of a five-vendor purchase: `python -m benchmarks.typing_count`.

It takes an empty workspace to a sealed record in Chromium, and exits 1 unless that needs at most
half of what 0.1.0 did.
"""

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

#: The same purchase in 0.1.0, counted alike through that version's pages.
BEFORE = 554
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


def count() -> Tally:
    from benchmarks import typing_purchase
    from tests.browser import BROWSERS
    from tests.system.installation import Workspace

    tally = Tally()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        workspace = Workspace(Path(folder))
        program = next(filter(None, map(shutil.which, BROWSERS)))
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        with workspace.serve() as installation, tally.counting():
            for stage in typing_purchase.stages(browser, installation, Path(folder)):
                tally.stage = stage
    return tally


def report(tally: Tally) -> None:
    print(f"{'':<22}{'Fields':>7}{'Clicks':>7}{'Both':>7}")
    for stage, each in {**tally.counts, "All": sum(tally.counts.values(), Counter())}.items():
        print(f"{stage:<22}{each['fields']:>7}{each['clicks']:>7}{each.total():>7}")


def main() -> int:
    open_scratch_workspace()  # The steps read the default questions and rubric.
    now = count()
    report(now)
    print(f"\n{now.total} against {BEFORE}: {now.total / BEFORE:.0%}")
    return int(now.total * 2 > BEFORE)


if __name__ == "__main__":
    sys.exit(main())
