from django.urls import path

from procurement.views import counsel, flags, gate_files, gate_passes, gates

patterns = [
    path("purchases/<int:purchase_id>/gates/", gates.grid, name="gates"),
    path("purchases/<int:purchase_id>/gates/assign/", gates.assign, name="gate_assign"),
    path("purchases/<int:purchase_id>/gates/passes/", gate_passes.pass_gates, name="gates_pass"),
    path("purchases/<int:purchase_id>/gates/packet/", counsel.packet, name="gate_packet"),
    path("offers/<int:offer_id>/gates/", gates.review, name="gate_review"),
    path("offers/<int:offer_id>/gates/reconfirm/", gates.reconfirm, name="gate_reconfirm"),
    path("offers/<int:offer_id>/gates/<int:number>/", gates.gate, name="gate"),
    path("offers/<int:offer_id>/gates/export/", gate_files.export, name="gate_export"),
    path("offers/<int:offer_id>/gates/import/", gate_files.load, name="gate_import"),
    path("evidence/<int:evidence_id>/remove/", gates.remove_evidence, name="evidence_remove"),
    path("offers/<int:offer_id>/flags/", flags.listing, name="flags"),
    path("offers/<int:offer_id>/flags/<slug:key>/", flags.flag, name="flag"),
]
