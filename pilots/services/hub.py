"""Batches and dataset checks whose recordings lie on the Hugging Face Hub.

Their `hub` field holds `repo`, `commit`, `licence` and `sample_size`, and once the files are
fetched the `sample` that was drawn.
"""

import re
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction

import inspection
from core import encryption
from core.errors import DomainError
from core.models import User
from inspection.files import read_text
from inspection.hub import addresses, client, fetching
from inspection.steps.samples import Sample
from pilots.models import Batch, DatasetCheck
from procurement.models import Evidence, Role
from procurement.services import gates as gate_services
from procurement.services import transactions

#: The gates on which a dataset's card and licence bear.
GATES = (7, 10)
PAPERS = re.compile(r"readme\.md|(licen[cs]e|copying)([.-][\w.-]{0,20})?", re.IGNORECASE)


def pinned(link: str, token: str, sample_size: int | None) -> dict[str, Any]:
    """The fields of a new batch or check. It asks the Hub, so call it outside any transaction."""
    _require_switched_on()
    try:
        # Never the server's own token, which would open its private datasets to every user.
        dataset = client.pin(addresses.parse(link), token or False)
    except inspection.InspectionError as error:
        raise DomainError.at("location", str(error)) from error
    return {
        "source": Batch.Source.HUB,
        "name": f"{dataset}, sample of {sample_size:,}" if sample_size else str(dataset),
        "hub": dataset._asdict() | {"sample_size": sample_size, "sample": None},
        "hub_token": token,
    }


def fetch(held: Batch | DatasetCheck, target: Path, seed: str, progress: client.Progress) -> None:
    """Sets `hub` and forgets the token, for the caller to save."""
    _require_switched_on()
    if encryption.is_encrypted(held.hub_token):
        raise encryption.WrongKey
    sample = fetching.fetch(
        _dataset(held),
        target,
        token=held.hub_token or False,
        limits=inspection.Limits(settings.MAX_DELIVERY_BYTES, settings.MAX_DELIVERY_FILES),
        progress=progress,
        episodes=held.hub["sample_size"],
        seed=seed,
    )
    shutil.rmtree(target / ".cache", ignore_errors=True)
    held.hub, held.hub_token = held.hub | {"sample": sample and sample._asdict()}, ""


def sample_of(held: Batch | DatasetCheck) -> Sample | None:
    return Sample(**drawn) if (drawn := held.hub.get("sample")) else None


def add_card_as_evidence(*, actor: User, batch: Batch, gates: Collection[int]) -> list[Evidence]:
    """One file, with the commit, the stated licence, the card and any licence text."""
    offer = batch.delivery.offer
    with transaction.atomic():
        transactions.begin(actor, offer.purchase, Role.LEAD)
    if not gates or not set(gates) <= set(GATES):
        raise DomainError.at("gates", "Choose gate 7, gate 10 or both.")
    dataset = _dataset(batch) if batch.hub and batch.path else None
    if dataset is None:
        raise DomainError("Only a batch that was downloaded from the Hub has a dataset card.")
    names = sorted(each.name for each in batch.root.glob("*") if PAPERS.fullmatch(each.name))
    if not names:
        raise DomainError(f"{dataset.repo} has no dataset card and no licence file on this server.")
    parts = [f"Dataset: {dataset}\nLicence that its card states: {dataset.licence or 'none'}"]
    try:
        parts += [f"===== {name} =====\n\n{read_text(batch.root, name)}" for name in names]
    except inspection.InspectionError as error:
        raise DomainError(f"{error}.") from error
    name = f"dataset-card-{dataset.repo.replace('/', '-')}-{dataset.commit[:7]}.txt"
    file = ContentFile("\n\n".join(parts).encode(), name)
    return [
        gate_services.add_evidence(actor=actor, offer=offer, gate=gate, upload=file)
        for gate in sorted(set(gates))
    ]


def _dataset(held: Batch | DatasetCheck) -> client.Dataset:
    return client.Dataset(*(held.hub[name] for name in client.Dataset._fields))


def _require_switched_on() -> None:
    if not settings.DELIVERY_HUB:
        raise DomainError.at(
            "location",
            "Links to the Hugging Face Hub are switched off. "
            "An administrator sets TENGATE_DELIVERY_HUB.",
        )
