"""The job that probes a delivery. Run again, it finds the same."""

import shutil
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from django.conf import settings

from core.errors import DomainError
from core.services.runs import Run
from inspection import Entry, InspectionError, Limits, Profile
from inspection.probe import SOURCES, Dataset, Located, ProbeFinding, Prober, open_dataset
from pilots.models import Delivery
from pilots.services import sources
from pilots.services.transactions import log
from training.models import Probe, ProbeDataset
from training.rules.probes import ProbeResult
from training.rules.set_rights import barred
from training.selectors import probes

EPISODES_A_REPORT = 25


def work(run: Run) -> None:
    probe = Probe.objects.filter(job=run.job, content__isnull=True).first()
    if probe is None:
        return
    try:
        with ExitStack() as stack:
            result = _result(run, probe, stack)
    except InspectionError as error:
        raise DomainError(str(error)) from error
    with run.fenced():
        probe.content = result.to_json()
        probe.save(update_fields=["content"])
        summary = f"finished a probe of {probe.delivery.in_words}"
        verdict = result.whole.words if result.whole else ""
        log(None, probe.delivery, "probe.finished", summary, probe=probe.pk, verdict=verdict)


def _result(run: Run, probe: Probe, stack: ExitStack) -> ProbeResult:
    run.progress(0, 0, "Opening the episodes")
    whole, parts = _delivered(probe.delivery)
    if not whole.episodes:
        raise DomainError("No usable episode whose consent stands is left to train on.")
    if not (probe.baseline or parts):
        raise DomainError(
            "This data has one batch, operator, rig and site, so there is no rest to compare "
            "with. Start a probe with a baseline."
        )
    reference = opened(probe.reference, stack)
    baseline = opened(probe.baseline, stack) if probe.baseline else None
    read = count()

    def on_episode() -> None:
        if (number := next(read)) % EPISODES_A_REPORT == 0:
            run.progress(0, 0, f"Reading episode {number + 1:,}")

    prober = Prober(reference, camera=probe.camera, on_episode=on_episode, barred=barred)
    stack.enter_context(prober)
    every = [part for found in parts.values() for part in found]
    if baseline:
        prober.require(baseline)
    prober.read_ahead([whole, *every])
    prober.require(whole)
    done = count()

    def finding(part: Dataset) -> ProbeFinding:
        run.progress(next(done), len(every) + bool(baseline), "Training")
        return prober.probe(part, baseline or whole.without(part))

    return ProbeResult(
        whole=finding(whole) if baseline else None,
        parts={kind: list(map(finding, found)) for kind, found in parts.items()},
        episodes=len(whole.episodes),
        notes=prober.notes,
    )


def _delivered(delivery: Delivery) -> tuple[Dataset, dict[str, list[Dataset]]]:
    """All its usable episodes, and their parts of each kind that it has several of."""
    profile = Profile.from_json(delivery.profile)
    roots = {batch.number: batch.root for batch in delivery.batches.all()}
    held: dict[int, list[Located]] = {}
    rows = probes.trainable(delivery).values_list("batch__number", "reading__entry")
    for number, entry in rows.iterator():
        held.setdefault(number, []).append(Located(roots[number], Entry.from_json(entry)))
    if missing := [number for number in held if not roots[number].exists()]:
        raise DomainError(f"The files of batch {missing[0]} are not on this worker's disk.")
    whole = Dataset(delivery.title, [each for found in held.values() for each in found], profile)
    parts = {"batch": [Dataset(str(number), found, profile) for number, found in held.items()]}
    parts |= {source: whole.by(source) for source in SOURCES}
    return whole, {kind: found for kind, found in parts.items() if len(found) > 1}


def opened(dataset: ProbeDataset, stack: ExitStack) -> Dataset:
    if dataset.file:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tengate-"))
        # Its ending tells its format.
        path = Path(scratch, "episodes" + "".join(Path(dataset.file.name).suffixes[-2:])[-20:])
        with dataset.file.content.open("rb") as content, path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
    else:
        path = sources.allowed_folder(dataset.folder)
    limits = Limits(settings.MAX_DELIVERY_BYTES, settings.MAX_DELIVERY_FILES)
    return open_dataset(path, dataset.name, Profile(), stack, limits)
