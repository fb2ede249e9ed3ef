from django.urls import path

from procurement.api import counsel, flags, gates

patterns = [
    path("gates/", gates.GateCatalogue.as_view(), name="gate_catalogue"),
    path(
        "purchases/<int:purchase_id>/gate-assignments/",
        gates.Assignments.as_view(),
        name="gate_assignments",
    ),
    path(
        "purchases/<int:purchase_id>/counsel-gates/",
        counsel.CounselGates.as_view(),
        name="counsel_gates",
    ),
    path("purchases/<int:purchase_id>/gates/packet/", counsel.Packet.as_view(), name="gate_packet"),
    path("offers/<int:offer_id>/gates/", gates.Review.as_view(), name="gate_review"),
    path(
        "offers/<int:offer_id>/gates/reconfirmation/",
        gates.Reconfirmation.as_view(),
        name="gate_reconfirmation",
    ),
    path("offers/<int:offer_id>/gates/passes/", gates.Passes.as_view(), name="gate_passes"),
    path("offers/<int:offer_id>/gates/<int:number>/", gates.Judgement.as_view(), name="gate"),
    path(
        "offers/<int:offer_id>/gates/<int:number>/evidence/",
        gates.GateEvidence.as_view(),
        name="gate_evidence",
    ),
    path("offers/<int:offer_id>/evidence/", gates.OfferEvidence.as_view(), name="offer_evidence"),
    path("evidence/<int:evidence_id>/file/", gates.EvidenceFile.as_view(), name="evidence_file"),
    path(
        "evidence/<int:evidence_id>/removal/",
        gates.EvidenceRemoval.as_view(),
        name="evidence_removal",
    ),
    path("offers/<int:offer_id>/gates/yaml/", gates.Export.as_view(), name="gate_review_yaml"),
    path("offers/<int:offer_id>/gates/import/", gates.Import.as_view(), name="gate_import"),
    path("offers/<int:offer_id>/flags/", flags.Flags.as_view(), name="flags"),
    path("offers/<int:offer_id>/flags/<slug:key>/", flags.Decision.as_view(), name="flag"),
    path("offers/<int:offer_id>/standing/", flags.Standing.as_view(), name="offer_standing"),
]
