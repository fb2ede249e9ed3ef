from django.urls import include, path

from decisions.api import contracts, debriefs, decisions, new_purchases, records

of_purchase = [
    path("decision-readiness/", decisions.Readiness.as_view(), name="decision_readiness"),
    path("decisions/", decisions.Decisions.as_view(), name="decisions"),
    path("reopening/", decisions.Reopening.as_view(), name="reopening"),
    path("contracts/", contracts.Contracts.as_view(), name="contracts"),
    path("repeats/", contracts.RepeatPurchase.as_view(), name="purchase_repeat"),
    path("sharing/", new_purchases.Sharing.as_view(), name="purchase_share"),
    path("records/", records.Records.as_view(), name="records"),
    path("statements/", records.Statements.as_view(), name="statements"),
    path("activity/exports/", records.TrailExport.as_view(), name="trail_export"),
    path("activity/sheet/", records.TrailSheet.as_view(), name="trail_sheet"),
]
of_decision = [
    path("", decisions.OneDecision.as_view(), name="decision"),
    path("preview/", records.Preview.as_view(), name="decision_preview"),
    path("signatures/", decisions.Signatures.as_view(), name="signatures"),
    path("withdrawal/", decisions.Withdrawal.as_view(), name="decision_withdrawal"),
    path("signer-replacement/", decisions.SignerReplacement.as_view(), name="signer_replacement"),
]
urlpatterns = [
    path("purchases/", new_purchases.Purchases.as_view(), name="purchases"),
    path("purchases/<int:purchase_id>/", include(of_purchase)),
    path("decisions/<int:decision_id>/", include(of_decision)),
    path("records/<int:record_id>/", records.OneRecord.as_view(), name="record"),
    path("records/<int:record_id>/pdf/", records.RecordPdf.as_view(), name="record_pdf"),
    path("records/<int:record_id>/bundle/", records.Bundle.as_view(), name="record_bundle"),
    path("records/<int:record_id>/errata/", records.Errata.as_view(), name="erratum"),
    path("statements/<int:statement_id>/", records.OneStatement.as_view(), name="statement"),
    path(
        "statements/<int:statement_id>/pdf/", records.StatementPdf.as_view(), name="statement_pdf"
    ),
    path("offers/<int:offer_id>/debrief/", debriefs.OneDebrief.as_view(), name="debrief"),
    path(
        "offers/<int:offer_id>/debrief/preview/",
        debriefs.DebriefPreview.as_view(),
        name="debrief_preview",
    ),
    path("offers/<int:offer_id>/debrief/pdf/", debriefs.DebriefPdf.as_view(), name="debrief_pdf"),
    path(
        "offers/<int:offer_id>/further-orders/",
        contracts.FurtherOrders.as_view(),
        name="further_order",
    ),
    path(
        "offers/<int:offer_id>/gates/earlier/",
        contracts.EarlierGates.as_view(),
        name="earlier_gates",
    ),
    path(
        "earlier-evidence/<int:earlier_evidence_id>/",
        contracts.EarlierEvidenceFile.as_view(),
        name="earlier_evidence",
    ),
    path("verification/", records.Verification.as_view(), name="verification"),
    path("certificates/", records.Certificates.as_view(), name="certificates"),
]
