from django.urls import path

from procurement.api import gates

patterns = [
    path(
        "purchases/<int:purchase_id>/gate-assignments/",
        gates.Assignments.as_view(),
        name="gate_assignments",
    ),
    path(
        "purchases/<int:purchase_id>/gate-assignments/<int:number>/",
        gates.Assignment.as_view(),
        name="gate_assignment",
    ),
    path("offers/<int:offer_id>/gates/", gates.Review.as_view(), name="gate_review"),
    path(
        "offers/<int:offer_id>/gates/reconfirmation/",
        gates.Reconfirmation.as_view(),
        name="gate_reconfirmation",
    ),
    path("offers/<int:offer_id>/gates/<int:number>/", gates.Judgement.as_view(), name="gate"),
    path(
        "offers/<int:offer_id>/gates/<int:number>/evidence/",
        gates.GateEvidence.as_view(),
        name="gate_evidence",
    ),
    path("evidence/<int:evidence_id>/file/", gates.EvidenceFile.as_view(), name="evidence_file"),
]
