"""A progress bar on standard error, which vanishes when the work is done."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: Told the stage, how much of it is done, and its total.
Show = Callable[[str, int, int], None]


@contextmanager
def progress_bar(*, in_bytes: bool = False) -> Iterator[Show | None]:
    """None where standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import DownloadColumn, MofNCompleteColumn, Progress, TransferSpeedColumn

    amounts = (DownloadColumn(), TransferSpeedColumn()) if in_bytes else (MofNCompleteColumn(),)
    columns = (*Progress.get_default_columns(), *amounts)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task, current = bar.add_task(""), ""

        def show(stage: str, done: int, total: int) -> None:
            nonlocal current
            if stage != current:
                current = stage
                bar.reset(task, description=stage, completed=done)
            bar.update(task, completed=done, total=total)

        yield show
