from django.urls import include, path

from pilots.api import (
    batches,
    deliveries,
    episodes,
    evidence,
    evidence_rows,
    lots,
    playback,
    reports,
    stages,
)

of_a_delivery = [
    path("", deliveries.OneDelivery.as_view(), name="delivery"),
    path("amendments/", deliveries.PlanAmendments.as_view(), name="plan_amendments"),
    path("batches/", batches.Batches.as_view(), name="batches"),
    path("breakdown/", stages.DeliveryBreakdown.as_view(), name="delivery_breakdown"),
    path("decision/", lots.LotDecision.as_view(), name="lot_decision"),
    path("episodes/", episodes.Episodes.as_view(), name="episodes"),
    path("evaluations/", evidence.Evaluations.as_view(), name="evaluations"),
    path("inspection/", deliveries.InspectionProgress.as_view(), name="inspection"),
    path(
        "inspection/cancellation/",
        deliveries.InspectionCancellation.as_view(),
        name="inspection_cancellation",
    ),
    path(
        "inspection/resumption/",
        deliveries.InspectionResumption.as_view(),
        name="inspection_resumption",
    ),
    path("joints/", deliveries.Joints.as_view(), name="delivery_joints"),
    path("label-audits/", evidence.LabelAudits.as_view(), name="label_audits"),
    path("loader-times/", evidence.LoaderTimes.as_view(), name="loader_times"),
    path("locations/", batches.Locations.as_view(), name="delivery_locations"),
    path("pipeline/", stages.Pipeline.as_view(), name="delivery_pipeline"),
    path("qa-sheets/", batches.QaSheets.as_view(), name="qa_sheets"),
    path("report/evidence/", reports.ReportAsEvidence.as_view(), name="report_evidence"),
    path("report/pdf/", reports.ReportPdf.as_view(), name="delivery_report_pdf"),
    path("report/sharing/", reports.ReportSharing.as_view(), name="report_sharing"),
    path("report/sheet/", reports.ReportSheet.as_view(), name="delivery_report_sheet"),
    path("trial-results/", evidence_rows.TrialRuns.as_view(), name="trial_results"),
    path("trials/", evidence.TrialSets.as_view(), name="trial_sets"),
    path("waivers/", evidence.Waivers.as_view(), name="waivers"),
]

urlpatterns = [
    path(
        "purchases/<int:purchase_id>/deliveries/",
        deliveries.Deliveries.as_view(),
        name="deliveries",
    ),
    path(
        "offers/<int:offer_id>/proposed-plan/",
        deliveries.ProposedPlan.as_view(),
        name="proposed_plan",
    ),
    path(
        "offers/<int:offer_id>/deliveries/",
        deliveries.OfferDeliveries.as_view(),
        name="offer_deliveries",
    ),
    path("deliveries/<int:delivery_id>/", include(of_a_delivery)),
    path("deliveries/<int:delivery_id>/review/", include("pilots.api.review_urls")),
    path("purchases/<int:purchase_id>/orders/", lots.Orders.as_view(), name="orders"),
    path("offers/<int:offer_id>/lots/", lots.Lots.as_view(), name="lots"),
    path("offers/<int:offer_id>/contract/end/", lots.ContractEnd.as_view(), name="contract_end"),
    path("episodes/<int:episode_id>/", episodes.OneEpisode.as_view(), name="episode"),
    path("episodes/<int:episode_id>/rulings/", episodes.Rulings.as_view(), name="episode_rulings"),
    path("episodes/<int:episode_id>/signals/", playback.Signals.as_view(), name="episode_signals"),
    path(
        "episodes/<int:episode_id>/videos/<int:number>/",
        playback.Video.as_view(),
        name="episode_video",
    ),
    path("batches/<int:batch_id>/", batches.OneBatch.as_view(), name="batch"),
    path("batches/<int:batch_id>/content/", batches.BatchContent.as_view(), name="batch_content"),
    path("loader-times/<int:entry_id>/", evidence.OneLoaderTime.as_view(), name="loader_time"),
]
