"""What people add to a delivery: audits, trials, loader time, waivers and rulings."""

import json
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.validators import URLValidator
from django.db import transaction

from core.documents import plain
from core.errors import DomainError
from core.models import User
from core.services.files import size_in_words, stored
from pilots.access import HANDLERS
from pilots.models import (
    Batch,
    Delivery,
    Episode,
    LabelAudit,
    LoaderTime,
    Ruling,
    TrialSet,
    Waiver,
)
from pilots.rules import audits, lot_terms, tables
from pilots.rules import trials as trial_rules
from pilots.rules.trials import TrialResults
from pilots.selectors import imported_evidence, policy_trials
from pilots.selectors.rulings import EXACT_REPEAT, RETURNED, effect
from pilots.services import results, rulings
from pilots.services.transactions import begin, begin_trials, log
from procurement import access
from procurement.models import Role
from procurement.services.transactions import require_reason
from sheets import Table

MOST_LOADER_HOURS = 1000
LONGEST_LINK = 1000


def read_label_audit(delivery: Delivery, table: Table) -> imported_evidence.Audit:
    """Refuses one that is too small, or that names other episodes than were drawn."""
    if not table.rows:
        raise DomainError("The sheet holds no labels.")
    audit = imported_evidence.weigh(delivery, tables.labels(table), audits.names(table))
    if audit.gap:
        raise DomainError(f"This audit cannot count. {audit.gap}")
    return audit


def add_label_audit(
    *, actor: User, delivery: Delivery, table: Table, file: File[Any]
) -> LabelAudit:
    """It takes the place of any audit before it. The same file again changes nothing."""
    with stored(file) as kept, transaction.atomic():
        begin(actor, delivery, *HANDLERS)
        if (latest := delivery.label_audits.last()) and latest.file.sha256 == kept.sha256:
            _require_current(latest)
            kept.content.delete(save=False)
            return latest
        read_label_audit(delivery, table)
        count = tables.labels(table)
        kept.save()
        audit = LabelAudit.objects.create(
            delivery=delivery,
            file=kept,
            added_by=actor,
            names=audits.names(table),
            **count.model_dump(),
        )
        results.recompute(delivery)
        summary = f"imported a label audit for {delivery.in_words}: "
        summary += f"{count.hits:,} of {count.total:,} right"
        log(actor, delivery, "labels.imported", summary, sha256=kept.sha256, count=count)
        return audit


def add_trials(
    *,
    actor: User,
    delivery: Delivery,
    trials: TrialResults,
    file: File[Any],
    batch: Batch | None = None,
    source: str = "",
    link: str = "",
) -> TrialSet:
    """With a batch or a source they are of that alone. They replace those of the same scope.

    On an accepted lot they change neither its verdict nor its payment.
    """
    trial_rules.require_both_policies(trials.overall)
    link = checked_link(link)
    with stored(file) as kept, transaction.atomic():
        begin_trials(actor, delivery, *HANDLERS)
        is_late = delivery.state == Delivery.State.ACCEPTED
        latest = delivery.trial_sets.filter(batch=batch, source=source).last()
        if latest and latest.file.sha256 == kept.sha256 and latest.results == trials:
            if not (latest.scope or is_late):
                _require_current(latest)
            if link in ("", latest.link):
                kept.content.delete(save=False)
                return latest
        if batch and not delivery.episodes.kept().filter(batch=batch).exists():
            raise DomainError.at("batch", f"Choose a batch of {delivery.in_words} that is open.")
        if batch and source:
            raise DomainError.at("source", "A probe is of a batch or of a source, not of both.")
        if source and source not in policy_trials.sources(delivery):
            message = "Name a site, rig or operator of this delivery, such as “site:Leeds”."
            raise DomainError.at("source", message)
        kept.save()
        added = TrialSet.objects.create(
            delivery=delivery,
            batch=batch,
            source=source,
            content=trials.to_json(),
            file=kept,
            added_by=actor,
            link=link,
            after_acceptance=is_late,
        )
        if not is_late:
            results.recompute(delivery)
        scope = f"{added.scope[0].lower()}{added.scope[1:]} of " if added.scope else ""
        summary = f"imported policy trials for {scope}{delivery.in_words}"
        facts = {"sha256": kept.sha256, "trials": trials.overall, "link": link}
        log(actor, delivery, "trials.imported", summary, **facts)
        return added


def checked_link(link: str) -> str:
    if len(link := link.strip()) > LONGEST_LINK:
        raise DomainError.at("link", f"The link to the run is over {LONGEST_LINK:,} characters.")
    try:
        if link:
            URLValidator(["http", "https"])(link)
    except ValidationError as error:
        message = "The link to the run must be a whole web address, such as https://example.com/1."
        raise DomainError.at("link", message) from error
    return link


def _require_current(row: LabelAudit | TrialSet) -> None:
    if later := imported_evidence.later_batch(row.delivery, row.added_at):
        name = str(later).lower()
        raise DomainError(f"This file was imported before {name} came, so leaves it out.")


def add_evaluations(
    *,
    actor: User,
    delivery: Delivery,
    candidate: File[Any],
    baseline: File[Any],
    batch: Batch | None = None,
    source: str = "",
    same_seed: bool = False,
    link: str = "",
) -> TrialSet:
    """Trials from the `eval_info.json` of each policy. The two are kept as one file."""
    contents = {}
    for arm, upload in (("candidate", candidate), ("baseline", baseline)):
        if upload.size > settings.MAX_SHEET_BYTES:
            limit = size_in_words(settings.MAX_SHEET_BYTES)
            raise DomainError.at(arm, f"This file is over the limit of {limit}.")
        contents[arm] = b"".join(upload.chunks())
    arms = [trial_rules.read_eval_info(content, arm) for arm, content in contents.items()]
    if contents["candidate"] == contents["baseline"]:
        raise DomainError.at("baseline", "This is the same file as the candidate's.")
    both = json.dumps({arm: json.loads(content) for arm, content in contents.items()})
    trials = trial_rules.from_rollouts(*arms, same_seed=same_seed)
    file = ContentFile(both.encode(), "evaluations.json")
    return add_trials(
        actor=actor,
        delivery=delivery,
        trials=trials,
        file=file,
        batch=batch,
        source=source,
        link=link,
    )


@transaction.atomic
def log_loader_time(
    *, actor: User, delivery: Delivery, hours: Decimal, note: str = ""
) -> LoaderTime:
    begin(actor, delivery, *HANDLERS)
    if not 0 <= hours <= MOST_LOADER_HOURS or hours != round(hours, 2):
        raise DomainError.at("hours", f"Give from 0 to {MOST_LOADER_HOURS:,} hours, to two places.")
    entry = LoaderTime.objects.create(delivery=delivery, hours=hours, note=note, logged_by=actor)
    results.recompute(delivery)
    summary = f"logged {plain(hours)} hours of loader time on {delivery.in_words}"
    log(actor, delivery, "loader.logged", summary, hours=hours, note=note)
    return entry


@transaction.atomic
def remove_loader_time(*, actor: User, entry: LoaderTime) -> None:
    delivery = entry.delivery
    begin(actor, delivery, *HANDLERS)
    if entry.logged_by != actor and not access.is_lead(actor, delivery.purchase):
        raise PermissionDenied("Only a lead can remove time that somebody else logged.")
    if not delivery.loader_times.filter(pk=entry.pk).delete()[0]:
        raise DomainError("This time is already removed.")
    results.recompute(delivery)
    summary = f"removed {plain(entry.hours)} hours of loader time from {delivery.in_words}"
    log(actor, delivery, "loader.removed", summary, hours=entry.hours)


@transaction.atomic
def waive(*, actor: User, delivery: Delivery, requirement: str, reason: str) -> Waiver:
    begin(actor, delivery, Role.LEAD)
    breach = next((each for each in delivery.inputs.breaches if each.key == requirement), None)
    if breach is None or breach.waiver:
        raise DomainError("You can only waive a required limit that is missed and not yet waived.")
    if requirement.startswith("pipeline-"):
        raise DomainError("A processing check cannot be waived.")
    if requirement.startswith(lot_terms.PREFIX):
        raise DomainError("You can't waive a contract term. Accept the lot with a reason instead.")
    measured = {each.requirement.key: each.to_json() for each in delivery.measured}
    waiver = Waiver.objects.create(
        delivery=delivery,
        requirement=requirement,
        description=breach.description,
        measured=measured.get(requirement),
        reason=require_reason(reason),
        made_by=actor,
    )
    results.recompute(delivery)
    summary = f"waived a requirement for {delivery.in_words}: {breach.description}"
    log(actor, delivery, "requirement.waived", summary, key=requirement, reason=waiver.reason)
    return waiver


@transaction.atomic
def overrule(*, actor: User, episode: Episode, usable: bool, reason: str) -> Ruling:
    """Replace the verdict on one episode, be it the checks' or the reviewers', with a person's."""
    delivery = episode.delivery
    begin(actor, delivery, *HANDLERS)
    episode.refresh_from_db(fields=["checked", "status", "cause", "rejected_in_review"])
    status = Episode.Status.USABLE if usable else Episode.Status.REJECTED
    found = effect(actor, delivery, delivery.episodes.filter(pk=episode.pk), usable)
    if EXACT_REPEAT in found.refused:
        raise DomainError("This episode is a repeat, and never counts. Rule on the first copy.")
    if RETURNED in found.refused:
        raise DomainError("This episode's batch was returned, so it never counts.")
    if found.unchanged:
        raise DomainError(f"This episode already counts as {status}.")
    [ruling] = rulings.record(actor, [episode], usable, require_reason(reason))
    results.recompute(delivery)
    summary = f"ruled episode {episode.name} of {delivery.in_words} {status}"
    log(actor, delivery, "episode.overruled", summary, episode=episode.pk, reason=ruling.reason)
    return ruling
