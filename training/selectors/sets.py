"""Which deliveries a training set can be made from, and their episodes as the writer takes them."""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from core.models import User
from inspection import Entry, Profile
from inspection.checks import Measured
from inspection.export import Candidate, Origin
from inspection.export.manifest import title_of
from pilots.models import Batch, CopyPair, Delivery, Episode
from pilots.rules import compliance_fields
from pilots.rules.tally import CAUSES
from pilots.selectors import episodes as delivered
from pilots.selectors import review_queue
from procurement.models import Offer
from procurement.rules.gates import Result
from sheets.words import count
from training.models import TrainingSet
from training.rules.set_rights import stated_rights
from training.selectors import withdrawals

Status = Episode.Status
#: The gates whose results say whether the data may be used.
RIGHTS_GATES = {7: "Provenance", 8: "Permissions"}
WITHDRAWN = "its consent was withdrawn"


def sources(offer: Offer) -> QuerySet[Delivery]:
    """Pilots, and lots that were not sent back. `has_recordings` is false for a QA sheet."""
    opened = Batch.objects.filter(delivery=OuterRef("pk"), state=Batch.State.LISTED)
    found = offer.deliveries.exclude(kind=Delivery.Kind.SAMPLE)
    return found.exclude(state=Delivery.State.SENT_BACK).annotate(
        has_recordings=Exists(opened.exclude(source=Batch.Source.SHEET))
    )


def with_recordings(offer: Offer) -> QuerySet[Delivery]:
    return sources(offer).filter(has_recordings=True)  # type: ignore[misc]


def whole_contract(offer: Offer) -> QuerySet[Delivery]:
    return with_recordings(offer).filter(state=Delivery.State.ACCEPTED)


def listed(offer: Offer) -> QuerySet[TrainingSet]:
    titles = Prefetch("deliveries", Delivery.objects.only("kind", "number"))
    return offer.training_sets.select_related("made_by", "job", "manifest").prefetch_related(titles)


def deliveries_of(training_set: TrainingSet) -> list[Delivery]:
    """They share the set's own offer, with its purchase and team."""
    found = training_set.offer.deliveries.filter(training_sets=training_set)
    return list(found.defer("urdf", "report"))


def blind_to(user: User, deliveries: Sequence[Delivery]) -> Delivery | None:
    """The first whose tasks this person may not see, since they have labels to audit there."""
    return next((each for each in deliveries if review_queue.is_blind(user, each)), None)


def labels(deliveries: Sequence[Delivery], by: str) -> list[str]:
    """The sites, operators, tasks or rigs of their usable episodes."""
    usable = Episode.objects.filter(delivered.is_usable(), delivery__in=deliveries)
    return sorted(set(usable.order_by().values_list(by, flat=True).distinct()) - {""})


def candidates(delivery: Delivery) -> list[Candidate]:
    """Every measured episode, with the reason where it may not be trained on."""
    offer, batches = delivery.offer, delivery.batches.filter(state=Batch.State.LISTED)
    origins = {batch.pk: _origin(delivery, batch) for batch in batches}
    usable = set(delivered.usable(delivery).values_list("pk", flat=True))
    barred = delivery.episodes.filter(withdrawals.covered(offer))
    withdrawn = set(barred.values_list("pk", flat=True))
    pairs = CopyPair.objects.filter(episode__delivery=delivery)
    originals = dict(pairs.values_list("episode", "original"))
    measured = delivery.episodes.filter(batch__in=origins, reading__rows__isnull=False)
    found = []
    for episode in measured.select_related("reading").iterator(500):
        reading = episode.reading
        assert reading.rows is not None
        entry = Entry.from_json(reading.entry)
        rights, denied = stated_rights(entry.labels)
        warnings = {n: f["reason"] for n, f in reading.findings.items() if f["outcome"] == "warn"}
        about: dict[str, object] = {**rights, "warnings": warnings}
        if episode.pk in withdrawn:
            left_out = WITHDRAWN
        else:
            left_out = denied if episode.pk in usable else _why_not_usable(episode)
        if episode.pk in usable and episode.checked != Status.USABLE:
            about["note"] = "A person ruled it usable."
        found.append(
            Candidate(
                key=str(episode.pk),
                origin=origins[episode.batch_id],
                measured=Measured(entry, reading.rows, reading.video),
                left_out=left_out,
                like=str(originals.get(episode.pk, "")),
                about=about,
            )
        )
    return found


def _why_not_usable(episode: Episode) -> str:
    if episode.checked == Status.REPEAT:
        return "it is a copy of another episode"
    if episode.cause in ("review", "ruling"):
        return f"it was {CAUSES[episode.cause].lower()}"
    if episode.cause:
        return f"it fails the {title_of(episode.cause)} check"
    return "a required check could not be run on it"


def _origin(delivery: Delivery, batch: Batch) -> Origin:
    about = {
        "vendor": str(delivery.offer),
        "delivery": delivery.title,
        "delivery_id": delivery.pk,
        "batch": batch.number,
        "record": delivery.contract.record if delivery.contract else "",
        "rights": " ".join(_rights(delivery.offer, batch)),
        "sha256": batch.sha256,
    }
    name = f"{delivery.title}, batch {batch.number}"
    return Origin(name, batch.root, Profile.from_json(delivery.profile), about)


def _rights(offer: Offer, batch: Batch) -> Iterator[str]:
    judged = {each.gate: each for each in offer.judgements.all()}
    for number, title in RIGHTS_GATES.items():
        gate = judged.get(number)
        note = f" ({gate.note})" if gate and gate.note else ""
        yield f"{title} gate: {Result(gate.result).label.lower() if gate else 'not judged'}{note}."
    for kind in compliance_fields.PERMISSIONS:
        said = compliance_fields.finding(kind, batch.papers)[1]
        yield f"{kind.capitalize()}: {said if kind in batch.papers else 'not stated in the data.'}"


def notes(delivery: Delivery) -> Iterator[str]:
    """What the dataset card should say of a delivery as it stands."""
    if delivery.is_lot and delivery.state == Delivery.State.OPEN:
        yield f"{delivery.title} had not been accepted when the set was written."
    if delivery.is_in_review:
        yield f"The review of {delivery.title.lower()} had not finished."
    if returned := delivery.episodes.filter(checked=Status.RETURNED).count():
        yield f"Returned batches of {delivery.title.lower()} held {count(returned, 'episode')}."
