"""Purchases at each early stage, built through the services."""

from procurement.rules.questions import Answers
from procurement.selectors import defaults
from procurement.services import criteria, gates, offers, purchases, specs, team
from tests.cast import ROLES

REQUIRED_GATES = [1, 2, 3, 5, 6, 7, 8, 9]
ANSWERS = {
    "committed_yield": "88",
    "rejection_rate": "12",
    "recollection_payer": "The vendor above a threshold",
    "recollection_threshold": "15",
    "label_accuracy": "97.5",
    "sync_error": "6",
    "calibration_interval": "7",
    "streams": ["RGB video", "Joint states", "Actions", "Gripper state"],
    "robot": "Six-joint arm, absolute joint targets",
    "control_rate": "30",
    "camera_count": "2",
    "camera_rate": "30",
    "camera_height": "480",
    "rig_count": "12",
    "shifts": "2",
    "rig_utilisation": "70",
    "weekly_hours": "90",
    "operator_tenure": "11",
    "operator_hours": "600",
    "price_basis": "Per raw hour",
    "capture_rate": "40",
    "qa_rate": "5",
    "delivery_format": ["LeRobot"],
    "residency": "Ireland",
    "egress_payer": "The vendor",
    "consent_records": "For each person and episode",
    "reuse_rights": "None",
    "pilot_offered": "Yes",
    "pilot_hours": "50",
}


def started(cast, *, starter="teleoperated", title="Tote picking", **settings):
    purchase = purchases.start(
        actor=cast.lead, title=title, spec=defaults.starter(starter), **settings
    )
    for key, role in ROLES.items():
        team.set_roles(actor=cast.lead, purchase=purchase, person=cast[key], roles=[role])
    return purchase


def published(cast, **settings):
    purchase = started(cast, **settings)
    specs.publish(actor=cast.lead, purchase=purchase, revision=1)
    return purchase


def locked(cast, *, approach="pilot_first", **settings):
    """With gate levels locked. An approach that scores is locked by `scorecards`, with a rubric."""
    purchase = published(cast, approach=approach, **settings)
    criteria.lock(actor=cast.lead, purchase=purchase, required_gates=REQUIRED_GATES, rubric_hash="")
    return purchase


def offer(cast, purchase, name="Arcline Robotics", *, currency="USD", **values):
    """A received offer. A value of "" leaves that answer out."""
    added = offers.add_vendor(actor=cast.lead, purchase=purchase, name=name)
    answers = Answers(currency=currency, values=ANSWERS | values)
    offers.enter_answers(actor=cast.lead, offer=added, answers=answers)
    return added


def cleared_offer(cast, purchase, name="Arcline Robotics", **values):
    """A received offer that has passed all ten gates."""
    received = offer(cast, purchase, name, **values)
    gates.pass_several(actor=cast.lead, offer=received, gates=range(1, 11))
    return received


def with_limit(spec, key, value):
    content = spec.to_json()
    for section in content["sections"]:
        for requirement in section["requirements"]:
            if requirement["key"] == key:
                requirement["value"] = value
    return type(spec).parse(content)


def amended(cast, purchase, key="sync_error", value="5"):
    """Publish a version with one limit changed."""
    purchase.refresh_from_db()
    draft = purchase.spec_draft
    spec = with_limit(draft.document, key, value)
    draft = specs.save_draft(actor=cast.lead, purchase=purchase, spec=spec, revision=draft.revision)
    return specs.publish(
        actor=cast.lead, purchase=purchase, revision=draft.revision, reason="A faster policy"
    )
