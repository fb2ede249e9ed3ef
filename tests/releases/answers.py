"""What the API says about the kept workspace. It has to say the same after an upgrade."""

import json

from django.test import Client
from django.urls import reverse

from billing.models import Invoice
from pilots.models import DatasetCheck, Delivery
from procurement.models import Offer, Purchase, QuestionBank
from training.models import TrainingSet

GENERAL = "me my_mentions purchases vendors awards banks rubrics dataset_checks spend_totals"
#: The routes that are read for each of these rows.
ROUTES = [
    (
        Purchase.objects.all(),
        "purchase team activity amendments spec_versions spec_comments questions clarifications "
        "offers gate_assignments criteria ranking comparison scoring_rounds cost_assumptions "
        "open_datasets decisions records statements contracts orders deliveries trials "
        "probe_datasets purchase_messages",
    ),
    (Purchase.objects.filter(budget__isnull=False), "budget spend purchase_sharings"),
    (
        Offer.objects.all(),
        "offer offer_revisions offer_evidence gate_review flags offer_cost reconciliation "
        "proposal_files answer_requests evidence_requests earlier_gates offer_comments",
    ),
    (
        Offer.objects.filter(invoices__isnull=False),
        "annex purchase_order unbilled_lines training_sets consent_withdrawals",
    ),
    (Offer.objects.filter(debriefs__isnull=False), "debrief"),
    (
        Delivery.objects.all(),
        "delivery batches episodes inspection label_audits review review_settled review_rounds "
        "review_rubrics waivers copies lot_terms appeals lot_adjustments probes training_runs",
    ),
    (Invoice.objects.all(), "invoice"),
    (DatasetCheck.objects.all(), "dataset_check checked_episodes"),
    (QuestionBank.objects.all(), "bank"),
    (TrainingSet.objects.all(), "training_set"),
]


def api(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def gather(token):
    """By path, what the lead is told. An empty list would prove nothing, and is left out."""
    asked = [(name, []) for name in GENERAL.split()]
    for rows, names in ROUTES:
        for pk in rows.order_by("pk").values_list("pk", flat=True).distinct():
            asked += [(name, [pk]) for name in names.split()]
    found, unanswered = {}, {name for name, _ in asked}
    for name, arguments in asked:
        reply = api(token).get(path := reverse(f"api:{name}", args=arguments))
        assert reply.status_code < 500, path
        if reply.status_code == 200 and not _is_empty(reply.json()):
            found[path] = json.loads(reply.content, object_hook=_lasting)
            unanswered.discard(name)
    assert not unanswered, f"The example gives these nothing to say: {sorted(unanswered)}"
    return found


def _is_empty(answer):
    return not (answer.get("results", answer) if isinstance(answer, dict) else answer)


def _lasting(fields):
    """A backup leaves a training set's files out."""
    return {name: value for name, value in fields.items() if name != "has_files"}
