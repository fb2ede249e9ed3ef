from django.urls import include, path

from decisions.views import (
    debriefs,
    further_orders,
    new_purchases,
    proposals,
    records,
    repeat_purchases,
    trail,
)

of_purchase = [
    path("decision/", proposals.overview, name="decision"),
    path("decision/propose/", proposals.propose, name="decision_propose"),
    path("decision/reopen/", proposals.reopen, name="decision_reopen"),
    path("decision/keep/", proposals.keep_record, name="decision_keep"),
    path("repeat/", repeat_purchases.start, name="purchase_repeat"),
    path("share/", new_purchases.share, name="purchase_share"),
    path("activity/", trail.activity, name="activity"),
    path("activity/sheet/", trail.sheet, name="trail_sheet"),
    path("activity/export/", trail.export, name="trail_export"),
]
of_decision = [
    path("further-order/", further_orders.show, name="further_order"),
    path("sign/", proposals.sign, name="decision_sign"),
    path("withdraw/", proposals.withdraw, name="decision_withdraw"),
    path("replace-signer/", proposals.replace_signer, name="decision_replace_signer"),
    path("preview/", records.preview, name="decision_preview"),
]
urlpatterns = [
    path("purchases/start/", new_purchases.start, name="purchase_start"),
    path("purchases/<int:purchase_id>/", include(of_purchase)),
    path("decisions/<int:decision_id>/", include(of_decision)),
    path("records/<int:record_id>/pdf/", records.pdf, name="record_pdf"),
    path("records/<int:record_id>/bundle/", records.bundle, name="record_bundle"),
    path("records/<int:record_id>/erratum/", records.erratum, name="record_erratum"),
    path("statements/<int:statement_id>/pdf/", records.statement, name="statement_pdf"),
    path("offers/<int:offer_id>/debrief/", debriefs.write, name="debrief"),
    path("offers/<int:offer_id>/debrief/pdf/", debriefs.pdf, name="debrief_pdf"),
    path("offers/<int:offer_id>/order-more/", further_orders.propose, name="order_more"),
    path(
        "offers/<int:offer_id>/gates/earlier/", repeat_purchases.earlier_gates, name="earlier_gates"
    ),
    path(
        "earlier-evidence/<int:earlier_evidence_id>/",
        repeat_purchases.earlier_evidence,
        name="earlier_evidence",
    ),
    path("verify/", records.verify, name="verify"),
    path("verify/certificates/", records.certificates, name="certificates"),
]
