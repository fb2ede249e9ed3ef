"""What a page needs to show one episode: its signals to plot, and its cameras to play."""

from pathlib import Path

from inspection.episodes import Entry, Json
from inspection.errors import InspectionError, cause
from inspection.profile import Profile
from inspection.worker.client import Worker, WorkerLost


def read_signals(
    root: Path | str, entry: Entry, profile: Profile | None = None, points: int = 600
) -> Json:
    """At most `points` evenly spaced rows: `frames`, `seconds` and `channels`.

    Each channel has a `name`, and a `state` and an `action` that are lists, or None where it has
    no such stream. A value that is not a number is None too.
    """
    return _ask(root, profile, "signals", entry, points=points)


def write_preview(
    root: Path | str, entry: Entry, camera: str, target: Path | str, profile: Profile | None = None
) -> None:
    """Write one camera as an MP4 that browsers play, timed like `read_signals`' seconds."""
    target = Path(target).resolve()
    try:
        _ask(root, profile, "preview", entry, camera=camera, target=str(target))
    except InspectionError:
        target.unlink(missing_ok=True)
        raise


def _ask(
    root: Path | str, profile: Profile | None, action: str, entry: Entry, **arguments: object
) -> Json:
    try:
        with Worker(Path(root), profile or Profile()) as worker:
            return worker.ask(action, entry, **arguments)
    except (WorkerLost, InspectionError) as error:
        why = f"the decoder {error}" if isinstance(error, WorkerLost) else cause(error)
        raise InspectionError(f"Episode {entry.id} cannot be shown: {why}.") from error
