"""Locking and amending the plan of a sample or a pilot attempt."""

import json
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

import inspection
from core import canonical
from core.errors import DomainError
from core.models import User
from core.revisions import is_repeat
from pilots.models import Delivery
from pilots.rules import plan as rules
from pilots.rules.plan import Plan
from pilots.rules.tally import PAUSES
from pilots.services import chunks, relisting, results
from pilots.services.transactions import begin, log
from procurement.models import Offer, Role, Stage
from procurement.selectors import offer_eligibility
from procurement.services import transactions


def latest(offer: Offer, kind: str) -> Delivery | None:
    return offer.deliveries.filter(kind=kind).last()


def propose(offer: Offer, kind: str) -> Plan:
    """From the spec, or for another attempt from the last plan."""
    spec = offer.purchase.spec
    if spec is None:
        raise DomainError("Publish the spec first. The plan takes its thresholds from it.")
    earlier = latest(offer, kind)
    if earlier and earlier.spec_id == spec.pk:
        return rules.with_new_checks(earlier.plan, earlier.checks, spec.document)
    return (rules.for_sample if kind == Delivery.Kind.SAMPLE else rules.for_pilot)(spec.document)


def brought_up_to_date(delivery: Delivery) -> Plan:
    """The plan, with each threshold that an amendment of the spec has moved."""
    plan, spec = delivery.plan, delivery.purchase.spec
    if not (delivery.is_stale and spec):
        return plan
    old, new = (rules.for_pilot(each.document).thresholds for each in (delivery.spec, spec))
    moved = {name: value for name, value in new if value != getattr(old, name)}
    return plan.model_copy(update={"thresholds": plan.thresholds.model_copy(update=moved)})


@transaction.atomic
def lock(
    *,
    actor: User,
    offer: Offer,
    kind: str = Delivery.Kind.PILOT,
    plan: Plan | None = None,
    urdf: str | None = None,
    profile: inspection.Profile | None = None,
) -> Delivery:
    """Open an attempt. It replaces the one before, and takes over its URDF and profile."""
    purchase = offer.purchase
    stage = Stage.PILOT if kind == Delivery.Kind.PILOT else None
    transactions.begin(actor, purchase, Role.LEAD, stage=stage)
    offer.refresh_from_db()
    if kind not in (Delivery.Kind.SAMPLE, Delivery.Kind.PILOT):
        raise DomainError.at("kind", "A plan opens a sample or a pilot.")
    if excluded := offer_eligibility.eligibility(offer).excluded:
        raise DomainError(f"{offer} is out of the running. {'. '.join(excluded)}.")
    plan = plan or propose(offer, kind)
    assert purchase.spec is not None
    earlier = latest(offer, kind)
    if earlier:
        _supersede(actor, earlier)
    known = offer.deliveries.last() or Delivery()
    delivery = Delivery(
        offer=offer,
        kind=kind,
        number=earlier.number + 1 if earlier else 1,
        spec=purchase.spec,
        urdf=known.urdf if urdf is None else _checked(urdf),
        profile=profile.to_json() if profile else known.profile,
        locked_by=actor,
    )
    return open_delivery(actor, delivery, _with_requirements(plan, delivery))


def open_delivery(actor: User, delivery: Delivery, plan: Plan) -> Delivery:
    """Inside the caller's transaction."""
    delivery.planned, delivery.checks = plan.to_json(), delivery.checks or list(rules.CHECKS)
    delivery.save()
    results.recompute(delivery)
    log(
        actor,
        delivery,
        "plan.locked",
        f"locked the plan for {delivery.in_words}",
        seed_hash=canonical.hash_text(delivery.seed),
        **_hashes(delivery),
    )
    return delivery


@transaction.atomic
def amend(
    *,
    actor: User,
    delivery: Delivery,
    revision: int,
    reason: str,
    plan: Plan | None = None,
    urdf: str | None = None,
    profile: inspection.Profile | None = None,
) -> Delivery:
    """Change the plan, and bring it up to the spec in force. What has arrived is judged again."""
    begin(actor, delivery, Role.LEAD)
    reason = transactions.require_reason(reason)
    old, old_profile = delivery.plan, inspection.Profile.from_json(delivery.profile)
    was_stale, profile = delivery.is_stale, profile or old_profile
    if delivery.is_lot:
        fixed = {"thresholds": old.thresholds, "requirements": old.requirements}
        plan = (plan or old).model_copy(update=fixed)
    else:
        assert delivery.purchase.spec is not None
        plan = plan or brought_up_to_date(delivery)
        delivery.spec = delivery.purchase.spec
        plan = _with_requirements(plan, delivery)
    changes = rules.changes(old, plan)
    if urdf is not None and urdf != delivery.urdf:
        delivery.urdf = _checked(urdf)
        changes.append("URDF")
    if profile != old_profile:
        changes.append("profile")
    same = not changes and not was_stale
    if is_repeat(revision, delivery.revision, "This plan", unchanged=same):
        return delivery
    if same:
        raise DomainError("Nothing in the plan has changed.")
    delivery.planned, delivery.profile = plan.to_json(), profile.to_json()
    needed = {*plan.enforced, *plan.must_run, *[PAUSES] * (delivery.max_pause_s is not None)}
    added = needed - {*delivery.checks}
    delivery.checks = [*delivery.checks, *sorted(added)]
    delivery.revision += 1
    delivery.save()
    summary = f"the plan for {delivery.in_words} ({', '.join(changes) or 'reconfirmed'})"
    if delivery.kind == Delivery.Kind.PILOT:
        when = "after" if delivery.batches.exists() else "before"
        text = f"Changed {summary} {when} data arrived"
        transactions.amend(actor, delivery.purchase, stage=Stage.PILOT, summary=text, reason=reason)
    if relisting.regroups(old_profile, profile):
        relisting.list_clips_again(delivery)
    if added or profile.reading() != old_profile.reading():
        chunks.measure_again(delivery)
    chunks.judge_again(delivery)
    results.recompute(delivery)
    log(actor, delivery, "plan.amended", f"amended {summary}", reason=reason, **_hashes(delivery))
    return delivery


@transaction.atomic
def confirm_joints(
    *, actor: User, delivery: Delivery, joints: dict[str, inspection.Joint], revision: int
) -> Delivery:
    """Say which URDF joint each channel is, and in what unit. This describes; it amends nothing."""
    begin(actor, delivery, Role.LEAD)
    transactions.require_revision(revision, delivery.revision, "This plan")
    if not delivery.urdf:
        raise DomainError("The plan has no URDF. Amend it to add one.")
    if not joints:
        raise DomainError("Match at least one channel to a joint.")
    known = inspection.urdf_joints(delivery.urdf)
    for channel, each in joints.items():
        if channel not in delivery.report.get("channels", []):
            raise DomainError(f"The delivery has no channel named “{channel}”.")
        if each.joint not in known:
            raise DomainError(f"The URDF has no moving joint named “{each.joint}”.")
    profile = replace(inspection.Profile.from_json(delivery.profile), joints=joints)
    delivery.profile = profile.to_json()
    delivery.revision += 1
    delivery.save()
    chunks.judge_again(delivery)
    results.recompute(delivery)
    summary = f"confirmed the joints and units of {delivery.in_words}"
    log(actor, delivery, "plan.joints_confirmed", summary, **_hashes(delivery))
    return delivery


def _supersede(actor: User, earlier: Delivery) -> None:
    inputs = earlier.inputs
    if not (earlier.batches.exists() or inputs.labels or inputs.trials):
        raise DomainError(f"{earlier.as_subject} has no data yet. Use it, or amend its plan.")
    chunks.stop(earlier)
    earlier.state = Delivery.State.SUPERSEDED
    earlier.closed_by, earlier.closed_at = actor, timezone.now()
    earlier.save()


def _with_requirements(plan: Plan, delivery: Delivery) -> Plan:
    return plan.model_copy(update={"requirements": tuple(delivery.spec.document.requirements)})


def _checked(urdf: str) -> str:
    try:
        if urdf:
            inspection.urdf_joints(urdf)
    except inspection.InspectionError as error:
        raise DomainError.at("urdf", str(error)) from error
    return urdf


def _hashes(delivery: Delivery) -> dict[str, object]:
    profile = json.dumps(inspection.Profile.from_json(delivery.profile).to_json(), sort_keys=True)
    return {
        "plan": delivery.planned,
        "profile_hash": canonical.hash_text(profile),
        "urdf_hash": canonical.hash_text(delivery.urdf) if delivery.urdf else "",
    }
